//! The one verdict on predictions of a number. Every headline, colour and piece of advice on them reads it.

use std::sync::Arc;

use super::assessment::{Assessment, assessment, is_median};
use super::{Bounds, centre};
use crate::predictions::Numeric;
use crate::report::Context;
use crate::report::calibration::LEVEL;
use crate::stats::calibration::Grade;
use crate::stats::regression::{Claim, Line, Rate, equal_bins};
use crate::stats::tails::{Z_95, normal_above};
use crate::stats::{Check, Clearance, Estimate, Maybe, Rows, Undefined};

/// How the tests share the level. Those of means get little, since skewed errors make them too eager.
pub(super) const LEVEL_OF_CLAIMS: f64 = 0.6 * LEVEL;
const LEVEL_OF_PARTS: f64 = 0.2 * LEVEL;
const LEVEL_OF_MEANS: f64 = 0.1 * LEVEL;

/// A bias under this share of the typical error changes squared error by under 1%.
const BIAS_THAT_MATTERS: f64 = 0.1;
/// The share of the RMSE that a straight line must remove.
const CUT_THAT_MATTERS: f64 = 0.02;
/// A line removes twice that when its tilt moves predictions by twice this share of the RMSE.
const TILT_THAT_MATTERS: f64 = 0.14;
const PARTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    /// Outcomes fall as the predictions rise.
    Backwards,
    /// The predictions vary, and the outcomes do not follow.
    NoSkill,
    /// That of [`Assessment::verdict`].
    Claims,
    Slope,
    Bias,
    /// A claim fails within one quarter of the predictions, counted from the lowest.
    Part(usize, Claim),
}

pub struct Overall {
    pub grade: Grade,
    pub flaw: Option<Flaw>,
    /// Of the test that is furthest from an all-clear; absent if nothing can be tested.
    pub clearance: Option<Clearance>,
    /// The largest bias and tilt that the rows allow, as a share of the RMSE.
    pub mean_bound: Option<f64>,
    pub is_biased: bool,
    pub line: Maybe<Line>,
    /// The RMSE is no less than that of always predicting the mean outcome.
    pub is_no_better: bool,
}

pub fn overall(cx: &Context, model: &Numeric) -> Arc<Overall> {
    cx.cached("", || {
        let (found, rows) = (assessment(cx, model), cx.predictions.rows());
        let point = model.mean.as_ref().ok_or(Undefined::new("needs a point prediction"));
        let line = point.and_then(|point| Line::fit(&model.y, point, rows, found.widening.of_mean));
        // A skewed outcome moves the mean away from a perfect median.
        let rmse = found.rmse.as_ref().ok().map(|rmse| rmse.value).filter(|_| !is_median(model));
        let error = |estimate: &Estimate| {
            estimate.interval.map_or(f64::INFINITY, |(low, high)| (high - low) / 2.0 / Z_95)
        };
        let (mut clearances, mut is_biased, mut is_sloped) = (Vec::new(), false, false);
        if let (Some(rmse), Ok(shift)) = (rmse.map(|rmse| rmse.max(f64::MIN_POSITIVE)), &found.mean_shift) {
            let (effect, spread) = (shift.value.abs() / rmse, error(shift) / rmse);
            let p_value = if effect > 0.0 { 2.0 * normal_above(effect / spread) } else { 1.0 };
            is_biased = Check { effect, tolerance: BIAS_THAT_MATTERS, p_value }.fails(LEVEL_OF_MEANS);
            clearances.push(Clearance::new(effect, spread, BIAS_THAT_MATTERS));
            if let Ok(line) = &line {
                let (effect, scale) = (1.0 - line.rmse / rmse, line.spread / rmse);
                is_sloped = Check { effect, tolerance: CUT_THAT_MATTERS, p_value: line.p_value }
                    .fails(LEVEL_OF_MEANS);
                clearances.push(Clearance::new(
                    (line.slope.value - 1.0) * scale,
                    error(&line.slope) * scale,
                    TILT_THAT_MATTERS,
                ));
            }
        }
        let mean_bound = clearances.iter().map(|own| own.bound).reduce(f64::max);
        let (parts, limit) = (claims_by_part(cx, model, &found), 2.0 * cx.limits().excellent);
        let fails = |rate: &Rate| {
            let p_value = rate.p_value() * parts.len() as f64;
            Check { effect: rate.gap().abs(), tolerance: limit, p_value }.fails(LEVEL_OF_PARTS)
        };
        let failed = parts
            .iter()
            .filter(|(_, claim)| fails(claim.rate()))
            .max_by(|a, b| a.1.gap().total_cmp(&b.1.gap()));
        clearances.extend(
            parts.iter().map(|(_, claim)| Clearance { tolerance: limit, ..claim.rate().clearance(limit) }),
        );
        clearances.extend(found.verdict.map(|verdict| verdict.clearance));
        let clearance = clearances.into_iter().reduce(Clearance::weaker);

        let of_claims = found.verdict.map_or(Grade::Excellent, |verdict| verdict.grade);
        let (low, high) = line.as_ref().ok().and_then(|line| line.slope.interval).unwrap_or((1.0, 1.0));
        let is_mostly_bias =
            is_biased
                && line.as_ref().ok().zip(found.mean_shift.as_ref().ok()).is_none_or(|(line, shift)| {
                    shift.value.abs() > (line.slope.value - 1.0).abs() * line.spread
                });
        let flaw = match () {
            _ if is_sloped && high < 0.0 => Some(Flaw::Backwards),
            _ if is_sloped && low <= 0.0 => Some(Flaw::NoSkill),
            _ if of_claims >= Grade::Miscalibrated => Some(Flaw::Claims),
            _ if is_sloped && !is_mostly_bias => Some(Flaw::Slope),
            _ if is_biased => Some(Flaw::Bias),
            _ => failed.map(|&(part, claim)| Flaw::Part(part, claim)),
        };
        let grade = match flaw {
            Some(Flaw::Backwards | Flaw::NoSkill) => Grade::Poor,
            Some(_) => of_claims.max(Grade::Miscalibrated),
            None if clearance.is_some_and(Clearance::is_clear) => of_claims,
            None => Grade::TooFew,
        };
        let base = line.as_ref().map(|line| line.base_rmse);
        let is_no_better = rmse.is_some_and(|rmse| rmse > 0.0 && base.map_or(true, |base| rmse >= base));
        Overall { grade, flaw, clearance, mean_bound, is_biased, line, is_no_better }
    })
}

/// The model's interval and its middle quantile, within each quarter of the predictions.
fn claims_by_part(cx: &Context, model: &Numeric, found: &Assessment) -> Vec<(usize, Claim)> {
    if found.verdict.is_none() {
        return Vec::new();
    }
    let (rows, point, y, bounds) = (cx.predictions.rows(), centre(model), &model.y, Bounds::of(cx, model));
    let quantiles = model.inner_quantiles();
    let middle = quantiles.get(quantiles.len() / 2);
    let measure = |rows: Rows, level: f64, margin: &dyn Fn(usize) -> f64| {
        Some(Rate::measure(rows, level, margin).ok()?.widened(found.widening.of_rates))
    };
    let mut claims = Vec::new();
    for (place, part) in equal_bins(rows, PARTS, |case| point[case]).iter().enumerate() {
        let rows = rows.pick(part);
        let covered = bounds
            .as_ref()
            .and_then(|own| measure(rows, own.level?.value(), &|case| own.margin(case, y[case])));
        let under =
            middle.and_then(|own| measure(rows, own.level.value(), &|case| own.values[case] - y[case]));
        claims.extend(
            [covered.map(Claim::Interval), under.map(Claim::Quantile)]
                .into_iter()
                .flatten()
                .map(|claim| (place, claim)),
        );
    }
    claims
}
