//! The predictions that sets and intervals are made from: as given, or recalibrated first.

use std::sync::Arc;

use crate::predictions::{Model, Numeric, Part, Split};
use crate::report::regression::{Adjustment, numeric};
use crate::report::{Context, Section, recalibration};
use crate::settings::recalibration::RECALIBRATE;
use crate::stats::Maybe;
use crate::stats::recalibration::Method;
use crate::table::Values;

/// Fills a slice with a case's class probabilities.
pub(super) type Probabilities = Arc<dyn Fn(usize, &mut [f64]) + Send + Sync>;

pub(super) enum Source<'a> {
    Classes(Probabilities),
    TopLabel { confidence: Values, is_right: Values },
    Numeric(&'a Numeric),
}

pub enum Map {
    Probabilities(Arc<recalibration::Fitted>),
    /// With the model that it gives.
    Numbers(Adjustment, Numeric),
}

/// A recalibration fitted on half of the calibration rows. Scores of rows that it has seen would be too small.
pub struct Recalibrated {
    pub map: Map,
    pub rows: u64,
    /// The other half, and the test rows.
    pub(super) rest: Arc<Split>,
}

/// `None` when no recalibration is asked for.
pub struct Beforehand(pub Option<Maybe<Recalibrated>>);

impl Section for Beforehand {
    fn compute(cx: &Context) -> Self {
        let method = cx.get(&RECALIBRATE);
        Self((method != Method::None).then(|| recalibrate(cx, method)))
    }
}

impl Beforehand {
    pub fn fitted(&self) -> Option<&Recalibrated> {
        self.0.as_ref()?.as_ref().ok()
    }
}

fn recalibrate(cx: &Context, method: Method) -> Maybe<Recalibrated> {
    let (rows, split) = (cx.predictions.rows(), cx.split());
    let mut halves = Part::folds(split.calibration.of(rows), 2, &mut cx.random("conformal halves"));
    let rest =
        Split { calibration: halves.swap_remove(1), test: split.test.clone(), source: split.source.clone() };
    let rows = halves[0].of(rows);
    let map = match numeric(cx) {
        Some(model) => {
            let adjustment = Adjustment::fit(model, method, rows)?;
            let adjusted = adjustment.apply(model);
            Map::Numbers(adjustment, adjusted)
        }
        None => Map::Probabilities(Arc::new(recalibration::fit(cx, method, rows)?)),
    };
    Ok(Recalibrated { map, rows: rows.total(), rest: Arc::new(rest) })
}

impl<'a> Source<'a> {
    pub(super) fn new(cx: &'a Context, map: Option<&'a Map>) -> Self {
        let predictions = &cx.predictions;
        let fitted = match map {
            Some(Map::Numbers(_, adjusted)) => return Self::Numeric(adjusted),
            Some(Map::Probabilities(fitted)) => Some(Arc::clone(fitted)),
            None => None,
        };
        let mapped = |given: &Values| match &fitted {
            Some(fitted) => {
                Arc::new((0..given.len()).map(|case| fitted.probability(predictions, case)).collect())
            }
            None => Arc::clone(given),
        };
        match &predictions.model {
            Model::Binary(binary) => {
                let p = mapped(&binary.event.p);
                Self::Classes(Arc::new(move |case, out| (out[0], out[1]) = (1.0 - p[case], p[case])))
            }
            Model::Classes(classes) => {
                let (predictions, scores) = (Arc::clone(predictions), classes.scores.clone());
                Self::Classes(Arc::new(move |case, out| match &fitted {
                    Some(fitted) => fitted.probabilities(&predictions, case, out),
                    None => scores.probabilities(case, out),
                }))
            }
            Model::TopLabel(label) => {
                Self::TopLabel { confidence: mapped(&label.top.p), is_right: Arc::clone(&label.top.y) }
            }
            Model::Numeric(model) => Self::Numeric(model),
        }
    }
}
