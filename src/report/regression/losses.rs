//! The losses that a numeric model's columns allow.

use crate::predictions::{Model, Numeric};
use crate::report::Context;
use crate::report::metrics::{Metric, NLL, PINBALL, RMSE};
use crate::stats::{Estimate, InOrder, Level, Rows, StatResult};
use crate::table::Values;

/// The levels of the two ends of a central interval.
pub(super) fn end_levels(coverage: Level) -> Option<(Level, Level)> {
    Level::new(coverage.complement().value() / 2.0).map(|low| (low, low.complement()))
}

/// The quantiles that can be tested and shifted: all but those at the levels 0 and 1.
pub fn stated_quantiles(model: &Numeric) -> Vec<(Level, &Values)> {
    scored_quantiles(model).into_iter().filter(|(level, _)| level.is_inner()).collect()
}

/// The quantile columns, and the ends of an interval of known level, by rising level.
pub fn scored_quantiles(model: &Numeric) -> Vec<(Level, &Values)> {
    let mut stated: Vec<(Level, &Values)> = model.quantiles.iter().map(|q| (q.level, &q.values)).collect();
    if let Some(given) = &model.interval
        && let Some((low, high)) = given.level.and_then(end_levels)
    {
        stated.extend([(low, &given.lower), (high, &given.upper)]);
    }
    stated.order_by_key(|&(level, _)| level);
    stated.dedup_by_key(|&mut (level, _)| level);
    stated
}

/// The proper score that judges the most of what the model states, by which fixes are chosen.
pub fn fitting_loss(cx: &Context) -> Metric {
    let model = &cx.predictions.model;
    let do_bounds_fail = model.numeric().is_some_and(|own| super::assessment(cx, own).do_bounds_fail);
    if do_bounds_fail { [PINBALL, NLL] } else { [NLL, PINBALL] }
        .into_iter()
        .find(|loss| loss.applies_to(model))
        .unwrap_or(RMSE)
}

/// Every loss of one model on some rows.
pub struct Losses(Vec<(Metric, StatResult<Estimate>)>);

impl Losses {
    pub fn new(model: &Model, rows: Rows) -> Self {
        Self(Metric::all_for(model).map(|loss| (loss, loss.of(model, rows))).collect())
    }

    pub fn get(&self, loss: Metric) -> &StatResult<Estimate> {
        self.iter().find(|(own, _)| *own == loss).expect("it is a loss of a number").1
    }

    pub fn iter(&self) -> impl Iterator<Item = (Metric, &StatResult<Estimate>)> {
        self.0.iter().map(|(loss, value)| (*loss, value))
    }
}
