//! Each fix fitted on the calibration rows and judged on the test rows, and the choice among them.

use std::sync::Arc;

use super::adjustment::{Adjustment, methods};
use super::assessment::Curves;
use super::losses::{Losses, fitting_loss, stated_quantiles};
use super::stated::Intervals;
use super::verdict::{Flaw, amounts, overall};
use crate::predictions::{Model, Numeric, Part, centre};
use crate::report::Context;
use crate::report::calibration::LEVEL;
use crate::report::metrics::{Metric, NLL};
use crate::report::subgroups::is_one_groups_gap;
use crate::stats::recalibration::Method;
use crate::stats::regression::{largest_gap, pinball};
use crate::stats::{Difference, Estimate, Rows, StatResult, Undefined, mean};

/// A fix must take this share off the loss, or this many nats off the log loss, to be worth having.
const GAIN_THAT_MATTERS: f64 = 0.005;

/// A model on the test rows.
pub struct JudgedFix {
    pub adjustment: Adjustment,
    pub losses: Losses,
    pub intervals: Option<Intervals>,
    pub curves: Curves,
    /// For each stated quantile.
    pub pinballs: Vec<StatResult<f64>>,
    /// The proper score minus that of the model as given.
    pub change: StatResult<Estimate>,
}

pub fn adjustment(cx: &Context, model: &Numeric, method: Method) -> StatResult<Adjustment> {
    Adjustment::fit(model, method, cx.split().calibration.of(cx.predictions.rows()))
}

pub fn trial(cx: &Context, model: &Numeric, method: Method) -> Arc<StatResult<JudgedFix>> {
    cx.cached(method.as_ref(), || {
        let split = cx.split();
        let test = split.test.of(cx.predictions.rows());
        if test.is_empty() {
            return Err(Undefined::new("no test rows"));
        }
        let adjustment = adjustment(cx, model, method)?;
        let adjusted = adjustment.apply(model);
        let pinballs = stated_quantiles(&adjusted).into_iter();
        let pinballs =
            pinballs.map(|(level, q)| mean(test, |case| pinball(level.value(), model.y[case] - q[case])));
        let fixed = Model::Numeric(adjusted.clone());
        Ok(JudgedFix {
            adjustment,
            losses: Losses::new(&fixed, test),
            intervals: Intervals::of(cx, &adjusted, test),
            curves: Curves::new(&adjusted, test),
            pinballs: pinballs.collect(),
            change: change(fitting_loss(cx), [&cx.predictions.model, &fixed], test),
        })
    })
}

fn change(loss: Metric, [before, after]: [&Model; 2], rows: Rows) -> StatResult<Estimate> {
    Ok(Difference::paired(rows, &loss.by_case(before)?, &loss.by_case(after)?)?.estimate(LEVEL))
}

/// The simplest method that no other beats beyond noise, by two-fold cross-validation in the calibration rows.
/// None for a model with no fault or no skill, or if that method does worse on the test rows.
pub fn recommended(cx: &Context, model: &Numeric) -> Method {
    *cx.cached("regression", || {
        let flaw = overall(cx, model).flaw;
        // A shift or a wider spread would only hide predictions that run backwards.
        let is_hopeless = flaw == Some(Flaw::Backwards) && !methods(model).contains(&Method::Line);
        if is_hopeless || matches!(flaw, None | Some(Flaw::NoSkill)) || would_spoil_the_rest(cx, model) {
            return Method::None;
        }
        let (rows, split) = (cx.predictions.rows(), cx.split());
        let folds = Part::folds(split.calibration.of(rows), 2, &mut cx.random("regression folds"));
        let folds = [folds[0].of(rows), folds[1].of(rows)];
        let better = |best, method| {
            if beats(model, fitting_loss(cx), [method, best], folds).unwrap_or(false) { method } else { best }
        };
        let winner = methods(model).into_iter().reduce(better).unwrap_or(Method::None);
        let is_proportional = winner == Method::Shift
            && methods(model).contains(&Method::Line)
            && (flaw == Some(Flaw::Slope) || shifts_below_zero(cx, model));
        let winner = match winner {
            _ if is_proportional => Method::Line,
            Method::Shift if shifts_below_zero(cx, model) => Method::None,
            winner => winner,
        };
        let largest_gap = |fix: &JudgedFix| largest_gap(fix.curves.finest());
        let before = (*trial(cx, model, Method::None)).as_ref().map_or(1.0, largest_gap);
        let does_worse = |fix: &JudgedFix| {
            fix.change.as_ref().is_ok_and(|change| change.value > 0.0)
                || matches!(flaw, Some(Flaw::Claims | Flaw::Part(..)))
                    && largest_gap(fix) > before + cx.limits().excellent
        };
        if (*trial(cx, model, winner)).as_ref().is_ok_and(does_worse) { Method::None } else { winner }
    })
}

/// Whether the fault is a bias that one group makes.
pub fn would_spoil_the_rest(cx: &Context, model: &Numeric) -> bool {
    overall(cx, model).flaw == Some(Flaw::Bias) && is_one_groups_gap(cx)
}

/// Whether a shift would make many predictions of an amount negative. The error is then one of proportion.
pub fn shifts_below_zero(cx: &Context, model: &Numeric) -> bool {
    let (rows, point) = (cx.predictions.rows(), centre(model));
    let shift = adjustment(cx, model, Method::Shift).map_or(0.0, |fix| fix.shift);
    let is_lost = |case: usize| f64::from(point[case] >= 0.0 && point[case] + shift < 0.0);
    !cx.predictions.roles.is_on_log_scale()
        && amounts(&model.y, &point, rows).is_some()
        && mean(rows, is_lost).is_ok_and(|share| share > 0.02)
}

fn beats(
    model: &Numeric,
    loss: Metric,
    [method, best]: [Method; 2],
    [one, other]: [Rows; 2],
) -> StatResult<bool> {
    let (mut gain, mut squared_reach) = (0.0, 0.0);
    for (fit, judge) in [(one, other), (other, one)] {
        let adjusted =
            |method| Adjustment::fit(model, method, fit).map(|found| Model::Numeric(found.apply(model)));
        let change = change(loss, [&adjusted(best)?, &adjusted(method)?], judge)?;
        let (low, high) = change.interval.ok_or(Undefined::NO_ROWS)?;
        gain -= change.value / 2.0;
        squared_reach += ((high - low) / 4.0).powi(2);
    }
    let given = Model::Numeric(model.clone());

    let scale = if loss == NLL { 1.0 } else { mean(one, loss.by_case(&given)?)? };
    Ok(gain > squared_reach.sqrt().max(GAIN_THAT_MATTERS * scale))
}
