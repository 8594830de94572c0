//! A fitted map, and applying it to the cases.

use std::sync::Arc;

use crate::predictions::{Classes, Grouping, Model, Predictions};
use crate::stats::recalibration::{
    ByGroup, Curve, GroupColumn, Method, Patched, Score, VectorScaling, one_against_rest,
};
use crate::stats::{softmax, top_label};

/// With three or more classes, a curve is a temperature (or the identity) for all the logits.
#[derive(Debug, PartialEq)]
pub enum Map {
    One(Curve),
    ByGroup(ByGroup),
    Patched(Patched),
    Vector(VectorScaling),
    OneAgainstRest(Vec<Curve>),
}

#[derive(Clone)]
pub struct Fitted {
    pub method: Method,
    pub map: Arc<Map>,
    /// The columns that the map's indices refer to.
    pub groups: Vec<Arc<Grouping>>,
    /// How many rows it was fitted on.
    pub rows: u64,
}

impl Fitted {
    /// The recalibrated probability of every case's event and, for those with an outcome, whether it
    /// happened. With three or more classes the event is that the new top label is right.
    pub fn event(&self, predictions: &Predictions) -> (Vec<f64>, Vec<f64>) {
        let (cases, mapper) = (0..predictions.table_rows.len(), self.mapper());
        match &predictions.model {
            Model::Classes(classes) => {
                let (mut out, mut right) = (vec![0.0; classes.names.len()], Vec::new());
                let confidences = cases.map(|case| {
                    mapper.probabilities(classes, case, &mut out);
                    let (top, confidence) = top_label(&out);
                    right.extend(classes.y.get(case).map(|&truth| f64::from(truth as usize == top)));
                    confidence
                });
                (confidences.collect(), right)
            }
            model => model.event().map_or_else(Default::default, |event| {
                let forecasts = event.forecasts();
                (cases.map(|case| mapper.score(case, forecasts.score(case)).p).collect(), event.y.to_vec())
            }),
        }
    }

    /// For a binary or top-label model.
    pub fn probability(&self, predictions: &Predictions, case: usize) -> f64 {
        let event = predictions.model.event().expect("maps are fitted only to probabilities");
        self.mapper().score(case, event.forecasts().score(case)).p
    }

    /// For three or more classes.
    pub fn probabilities(&self, predictions: &Predictions, case: usize, out: &mut [f64]) {
        if let Model::Classes(classes) = &predictions.model {
            self.mapper().probabilities(classes, case, out);
        }
    }

    pub fn temperature(&self) -> Option<f64> {
        if let Map::One(curve) = &*self.map { curve.temperature() } else { None }
    }

    pub(super) fn mapper(&self) -> Mapper<'_> {
        Mapper { map: &self.map, columns: group_columns(&self.groups) }
    }
}

pub(super) fn group_columns(groups: &[Arc<Grouping>]) -> Vec<GroupColumn<'_>> {
    groups.iter().map(|grouping| GroupColumn { codes: &grouping.codes, size: grouping.names.len() }).collect()
}

pub(super) struct Mapper<'a> {
    map: &'a Map,
    columns: Vec<GroupColumn<'a>>,
}

impl Mapper<'_> {
    #[inline]
    pub fn score(&self, case: usize, score: Score) -> Score {
        match self.map {
            Map::One(curve) => curve.apply(score),
            Map::ByGroup(map) => map.curve(&self.columns, case).apply(score),
            Map::Patched(map) => map.apply(&self.columns, case, score),
            Map::Vector(_) | Map::OneAgainstRest(_) => score,
        }
    }

    /// Fills `out` with the new scores, and says whether they are logits.
    pub fn class_scores(&self, classes: &Classes, case: usize, out: &mut [f64]) -> bool {
        let temperature = match self.map {
            Map::OneAgainstRest(curves) => {
                classes.scores.probabilities(case, out);
                one_against_rest(curves, out);
                return false;
            }
            Map::Vector(scaling) => {
                classes.scores.logits(case, out);
                scaling.apply(out);
                return true;
            }
            Map::ByGroup(map) => map.curve(&self.columns, case).temperature(),
            Map::One(curve) | Map::Patched(Patched { base: curve, .. }) => curve.temperature(),
        };
        match temperature {
            Some(temperature) => {
                classes.scores.logits(case, out);
                out.iter_mut().for_each(|logit| *logit /= temperature);
            }
            None => classes.scores.as_given(case, out),
        }
        temperature.is_some() || classes.scores.are_logits
    }

    fn probabilities(&self, classes: &Classes, case: usize, out: &mut [f64]) {
        if self.class_scores(classes, case, out) {
            softmax(out);
        }
    }
}
