//! Thresholds fitted on the calibration rows: one for all, or one for each class or group.

use std::sync::Arc;

use super::scores::{Measure, Region, Scores, chosen_score, scores_by};
use crate::Error;
use crate::predictions::{Grouping, Predictions, Split};
use crate::report::Context;
use crate::settings::columns::OUTCOME;
use crate::settings::conformal::{ALPHA, BY_CLASS, MONDRIAN, Score};
use crate::stats::conformal::Threshold;
use crate::stats::decision::{REACH, cut_above};
use crate::stats::{Level, Rows};

/// Who shares a threshold.
#[derive(Clone)]
pub enum Strata {
    Pooled,
    Classes,
    Groups(Arc<Grouping>),
}

/// All that conformal prediction needs before α is known.
pub struct Design {
    pub scores: Arc<Scores>,
    pub strata: Strata,
    predictions: Arc<Predictions>,
    split: Arc<Split>,
    /// The calibration cases of each stratum, and the test cases, without draws. `None` where the split has just those.
    calibration: Vec<Option<Vec<u32>>>,
    test: Option<Vec<u32>>,
}

pub struct Fitted {
    pub design: Arc<Design>,
    pub alpha: Level,
    /// By stratum.
    pub thresholds: Vec<Threshold>,
    limits: Vec<f64>,
}

pub fn design(cx: &Context) -> Arc<Design> {
    design_for(cx, chosen_score(cx))
}

pub(super) fn design_for(cx: &Context, score: Score) -> Arc<Design> {
    cx.cached(score.as_ref(), || Design::new(cx, score))
}

pub fn fitted(cx: &Context) -> Arc<Fitted> {
    cx.cached("", || Fitted::new(design(cx), cx.get(&ALPHA)))
}

fn is_outcome(cx: &Context, column: &str) -> bool {
    cx.predictions.column_name(column).is_ok_and(|name| cx.predictions.roles.value(&OUTCOME) == Some(name))
}

impl Strata {
    pub(super) fn chosen(cx: &Context) -> Result<Self, Error> {
        let has_sets = cx.predictions.model.scores_each_class();
        match cx.get(&MONDRIAN).as_deref() {
            None | Some("") => Ok(Self::Pooled),
            Some(BY_CLASS) if has_sets => Ok(Self::Classes),
            Some(column) if !is_outcome(cx, column) => cx.exact_grouping(column).map(Self::Groups),
            Some(_) if has_sets => Ok(Self::Classes),
            Some(column) => Err(Error::new(format!(
                "“{column}” is the outcome, which a new row does not have yet. Give “mondrian” a group column."
            ))),
        }
    }
}

impl Design {
    fn new(cx: &Context, score: Score) -> Self {
        let cx = &cx.deployed();
        let (scores, split) = (scores_by(cx, score), cx.split());
        let predictions = Arc::clone(&cx.predictions);
        let strata = Strata::chosen(cx).unwrap_or(Strata::Pooled);
        let rows = cx.predictions.rows();
        let has_draws = scores.has_draws();
        let [calibration, test] =
            [&split.calibration, &split.test].map(|part| has_draws.then(|| scores.usable(part.of(rows))));
        let mut design = Self { scores, strata, predictions, split, calibration: Vec::new(), test };
        design.calibration = match design.named_strata() {
            Some((_, names)) => {
                let cases = calibration.as_ref().unwrap_or(&design.split.calibration.cases);
                rows.pick(cases)
                    .partition(names.len(), |case| design.stratum(case) as u32)
                    .into_iter()
                    .map(Some)
                    .collect()
            }
            None => vec![calibration],
        };
        design
    }

    /// What the strata are of (a column, or "class") and their names, unless all rows share a threshold.
    pub fn named_strata(&self) -> Option<(&str, &[String])> {
        match &self.strata {
            Strata::Pooled => None,
            Strata::Classes => Some((BY_CLASS, self.predictions.model.class_names())),
            Strata::Groups(grouping) => Some((&grouping.column, &grouping.names)),
        }
    }

    /// The stratum of a case that has a score.
    pub fn stratum(&self, case: usize) -> usize {
        match &self.strata {
            Strata::Pooled => 0,
            Strata::Classes => self.predictions.model.true_class(case).unwrap_or(0),
            Strata::Groups(grouping) => grouping.codes[case] as usize,
        }
    }

    /// The calibration rows of each stratum.
    pub fn calibration(&self) -> impl Iterator<Item = Rows<'_>> {
        let rows = self.split.calibration.of(self.predictions.rows());
        self.calibration.iter().map(move |cases| cases.as_ref().map_or(rows, |cases| rows.pick(cases)))
    }

    /// How many calibration and test rows are left out as draws.
    pub fn draws(&self) -> u64 {
        let rows = self.predictions.rows();
        let used = self.calibration().map(Rows::total).sum::<u64>() + self.test().total();
        self.split.calibration.of(rows).total() + self.split.test.of(rows).total() - used
    }

    /// The test rows, without draws.
    pub fn test(&self) -> Rows<'_> {
        let rows = self.split.test.of(self.predictions.rows());
        self.test.as_ref().map_or(rows, |cases| rows.pick(cases))
    }
}

impl Fitted {
    pub(super) fn new(design: Arc<Design>, alpha: Level) -> Self {
        let thresholds: Vec<Threshold> =
            design.calibration().map(|rows| design.scores.threshold(rows, alpha)).collect();
        let limits = thresholds.iter().map(|threshold| threshold.value).collect();
        Self { design, alpha, thresholds, limits }
    }

    /// The same for use elsewhere: each limit on a probability lies between neighbouring scores, and not on one.
    pub fn with_cuts(&self) -> Self {
        let (design, mut near) = (Arc::clone(&self.design), vec![Vec::new(); self.limits.len()]);
        let further = self.limits.iter().map(|limit| limit + 4.0 * REACH).collect();
        let mut cut =
            Self { design, alpha: self.alpha, thresholds: self.thresholds.clone(), limits: further };
        for case in (0..self.design.predictions.table_rows.len())
            .filter(|&case| self.limits_of(case).iter().any(|own| own.is_finite()))
        {
            self.design.scores.scores_within(case, cut.limits_of(case), &mut |class, score| {
                let stratum = if matches!(self.design.strata, Strata::Classes) {
                    class
                } else {
                    self.design.stratum(case)
                };
                near[stratum].extend((score > self.limits[stratum]).then_some(score));
            });
        }
        let reach = if self.design.scores.measure == Measure::Width { 0.0 } else { REACH };
        let between = |(limit, near): (&f64, Vec<f64>)| cut_above(*limit, reach, &mut near.into_iter());
        cut.limits = self.limits.iter().zip(near).map(between).collect();
        cut
    }

    /// By stratum.
    pub fn limits(&self) -> &[f64] {
        &self.limits
    }

    /// Whether every threshold has too few rows, so that nothing is ruled out.
    pub fn is_vacuous(&self) -> bool {
        !self.thresholds.iter().any(Threshold::has_enough_rows)
    }

    /// Whether a case's outcome is in its set or interval. `None` for a draw, or with no outcome.
    pub fn covered(&self, case: usize) -> Option<bool> {
        let scores = &self.design.scores;
        let score = &(case < scores.cases()).then(|| scores.value(case)).filter(|score| !score.is_nan())?;
        Some(self.thresholds[self.design.stratum(case)].covers(*score))
    }

    pub fn size(&self, case: usize) -> f64 {
        self.design.scores.size_within(case, self.limits_of(case))
    }

    pub fn region(&self, case: usize) -> Region {
        self.design.scores.region_within(case, self.limits_of(case))
    }

    fn limits_of(&self, case: usize) -> &[f64] {
        match &self.design.strata {
            Strata::Groups(grouping) => std::slice::from_ref(&self.limits[grouping.codes[case] as usize]),
            _ => &self.limits,
        }
    }
}
