//! The one verdict on predictions of a number. Every headline, colour and piece of advice on them reads it.

use super::profiles::Seen;
use std::sync::Arc;

use super::assessment::{assessment, is_median};
use super::parts::{
    Quarter, claims_by_part, curve, off_at_a_spike, off_at_an_end, off_by_value, off_for_its_size,
    off_for_its_spread, widths_vary,
};
use super::wild_rows;
use super::{Bounds, centre};
use crate::predictions::Numeric;
use crate::report::Context;
use crate::report::calibration::LEVEL;
use crate::settings::columns::ERROR;
use crate::stats::calibration::Grade;
use crate::stats::regression::{Claim, Fault, Line, Rate};
use crate::stats::tails::{Z_95, normal_above, widened_p};
use crate::stats::{
    Check, Clearance, Difference, Estimate, Rows, StatResult, Undefined, mean, mean_with_interval,
    size_given_likeness,
};

/// How the tests share the level. Those of means get little, since skewed errors make them too eager.
pub(super) const LEVEL_OF_CLAIMS: f64 = 0.6 * LEVEL;
const LEVEL_OF_PARTS: f64 = 0.2 * LEVEL;
const LEVEL_OF_MEANS: f64 = 0.09 * LEVEL;
const LEVEL_OF_CURVE: f64 = 0.02 * LEVEL;

/// A bias under this share of the typical error changes squared error by under 1%.
pub const BIAS_THAT_MATTERS: f64 = 0.1;
/// For rare counts and amounts, which that leaves too much room, a bias also matters over this share of the mean.
const SHARE_OF_MEAN: f64 = 0.2;
/// The share of the RMSE that a straight line must remove.
const CUT_THAT_MATTERS: f64 = 0.02;
/// A line removes twice that when its tilt moves predictions by twice this share of the RMSE.
const TILT_THAT_MATTERS: f64 = 0.14;
/// A line that takes less than this share off the error of the mean outcome finds no skill.
const LEAST_SKILL: f64 = 0.005;
/// An RMSE of this share of the mean's earns no all-clear.
const BARELY_BETTER: f64 = 0.99;
/// By how many standard deviations the most extreme predictions must be off. A skewed outcome's mean is not its middle.
const END_OF_MEANS: f64 = 0.5;
const END_OF_MIDDLES: f64 = 0.8;
/// As a share of the largest part.
const LEAST_PART: f64 = 0.1;
/// Gaussian errors have 1.25.
const MOST_RMSE_PER_MAE: f64 = 1.5;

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
    /// The mean error changes along the prediction, and not in a straight line.
    Curve,
    /// It is large for the size of the amounts in this part of the predictions.
    Small(usize),
    /// Many rows have this one prediction, and are far off.
    Spike(Seen),
    /// A few values are predicted many times each, and are off by so much on average.
    ByValue(f64),
    /// The few highest predictions are far off, or else the few lowest.
    End(Seen, bool),
    /// A claim fails within one quarter of the rows.
    Part(Quarter, Claim),
}

pub struct Overall {
    pub grade: Grade,
    pub flaw: Option<Flaw>,
    /// Of the test that is furthest from an all-clear; absent if nothing can be tested.
    pub clearance: Option<Clearance>,
    /// The largest bias and tilt that the rows allow, as a share of the RMSE.
    pub mean_bound: Option<f64>,
    pub is_biased: bool,
    /// Intervals of some widths cover too much, and others too little.
    pub do_widths_cross: bool,
    /// Despite a bias, half of the outcomes lie on each side, as they would of a median.
    pub may_be_median: bool,
    pub line: StatResult<Line>,
    /// The RMSE is hardly less, or no less, than that of always predicting the mean outcome.
    pub is_no_better: bool,
    /// Where the rows cannot tell, how many wild ones make most of the squared error.
    pub wild: usize,
}

pub fn overall(cx: &Context, model: &Numeric) -> Arc<Overall> {
    cx.cached("", || {
        let (found, rows) = (assessment(cx, model), cx.predictions.rows());
        let point = model.mean.as_ref().ok_or(Undefined::new("needs a point prediction"));
        let amounts = point.clone().ok().and_then(|point| amounts(&model.y, point, rows));
        // Amounts that lack their rare large values have too low a mean, and too small a standard error with it.
        let caution = amounts.map_or(1.0, |[predicted, observed]| (predicted / observed).clamp(1.0, 2.0));
        // The largest clusters may happen to err little.
        let least_error =
            found.rmse.iter().zip(&found.mean_shift).filter(|_| found.likeness > 0.0).map(|(rmse, shift)| {
                let spread = (rmse.value.powi(2) - shift.value.powi(2)).max(0.0).sqrt();
                spread / size_given_likeness(rows, found.likeness).sqrt() / Difference::normal(*shift).error
            });
        let caution = least_error.fold(caution, f64::max);
        let line = point.and_then(|point| Line::fit(&model.y, point, rows, found.widening.of_mean));
        // A skewed outcome moves the mean away from a perfect median.
        // The mean of a few fair draws varies too much, so it only explains ranks that have failed.
        let of_claims = found.verdict.map_or(Grade::Excellent, |verdict| verdict.grade);
        let is_mean_judged =
            !is_median(model) && (model.draws.is_none() || of_claims >= Grade::Miscalibrated);
        let rmse = found.rmse.as_ref().ok().map(|rmse| rmse.value).filter(|_| is_mean_judged);
        let error = |estimate: &Estimate| {
            estimate.interval.map_or(f64::INFINITY, |(low, high)| (high - low) / 2.0 / Z_95)
        };
        let middle = centre(model);
        let residual = |case: usize| model.y[case] - middle[case];
        let (mut clearances, mut is_biased, mut is_sloped, mut is_curved) = (Vec::new(), false, false, false);
        let mut mean_bound = None;
        if let (Some(rmse), Ok(shift)) = (rmse.map(|rmse| rmse.max(f64::MIN_POSITIVE)), &found.mean_shift) {
            let typical = typical_error(rows, &residual, rmse);
            let of_mean = amounts.map(|[a, b]| SHARE_OF_MEAN * a.min(b) / BIAS_THAT_MATTERS);
            let scale = of_mean.map_or(typical, |of_mean| of_mean.min(typical));
            let (effect, spread) = (shift.value.abs() / scale, caution * error(shift) / scale);
            let p_value = if effect > 0.0 { 2.0 * normal_above(effect / spread) } else { 1.0 };
            is_biased = Check { effect, tolerance: BIAS_THAT_MATTERS, p_value }.fails(LEVEL_OF_MEANS);
            clearances.push(Clearance::new(effect, spread, BIAS_THAT_MATTERS));
            let mut bound = clearances[0].bound * scale;
            if let Ok(line) = &line {
                let (effect, scale) = (1.0 - line.rmse / rmse, line.spread / typical);
                is_sloped = Check {
                    effect,
                    tolerance: CUT_THAT_MATTERS,
                    p_value: 2.0 * widened_p(line.p_value / 2.0, caution),
                }
                .fails(LEVEL_OF_MEANS);
                clearances.push(Clearance::new(
                    (line.slope.value - 1.0) * scale,
                    caution * error(&line.slope) * scale,
                    TILT_THAT_MATTERS,
                ));
                bound = bound.max(clearances[1].bound * typical);
                is_curved =
                    curve(cx, model, &found, typical).is_some_and(|check| check.fails(LEVEL_OF_CURVE));
            }
            mean_bound = Some(bound / rmse);
        }
        let (parts, limit) = (claims_by_part(cx, model, &found), 2.0 * cx.limits().excellent);
        let fails = |rate: &Rate| {
            let p_value = rate.p_value() * parts.len() as f64;
            Check { effect: rate.gap().abs(), tolerance: limit, p_value }.fails(LEVEL_OF_PARTS)
        };
        let fullest = parts.iter().map(|(_, claim)| claim.rate().size).fold(0.0, f64::max);
        let failed = parts
            .iter()
            .filter(|(_, claim)| fails(claim.rate()))
            .max_by_key(|(part, claim)| (!matches!(part, Quarter::End(_)), claim.gap().to_bits()));
        clearances.extend(
            (parts.iter().map(|(_, claim)| claim.rate()))
                // Tied predictions can leave a quarter with next to no rows.
                .filter(|rate| rate.size >= LEAST_PART * fullest)
                .map(|rate| Clearance { tolerance: limit, ..rate.clearance(limit) }),
        );
        clearances.extend(found.verdict.map(|verdict| verdict.clearance));
        let clearance = clearances.into_iter().reduce(Clearance::weaker);

        // A median or a midpoint need not have a slope of 1, so its line only explains claims that have failed, unless it is flat.
        let is_off = rmse.is_none() && of_claims >= Grade::Miscalibrated;
        // A tail's quantile, such as a value at risk, follows the spread of the outcome and not its level.
        let has_middle = model.mean.is_some()
            || model.interval.is_some()
            || model.quantiles.iter().any(|own| (0.25..=0.75).contains(&own.level.value()));
        let is_finite = || rows.iter().all(|row| middle[row.at].is_finite());
        let of_middle = (rmse.is_none() && (is_off || model.draws.is_none()) && has_middle && is_finite())
            .then(|| Line::fit(&model.y, &middle, rows, found.widening.of_mean).ok())
            .flatten();
        let is_middle_idle = of_middle
            .as_ref()
            .is_some_and(|own| may_be_flat(own) && own.rmse > (1.0 - LEAST_SKILL) * own.base_rmse);
        // With skewed outcomes, the middle of right intervals moves with their width, and the mean outcome need not.
        let is_of_width = || {
            !is_off
                && failed.is_none()
                && Bounds::of(cx, model).is_some_and(|bounds| widths_vary(&bounds, rows))
        };
        let of_middle = of_middle.filter(|own| {
            let limit = if is_off { 0.3 } else { 0.2 };
            own.slope.interval.is_some_and(|(_, high)| high < limit)
                && own.spread > if is_off { 0.3 } else { 0.1 } * own.base_rmse
                && !is_of_width()
        });
        // Predictions that hardly vary can run backwards, and cost little.
        let is_reversed = |own: &Line| {
            rmse.is_some()
                && own.p_value < LEVEL_OF_CURVE
                && own.slope.interval.is_some_and(|(_, high)| high < 0.0)
        };
        let telling = of_middle.or(line.clone().ok().filter(|own| is_sloped || is_reversed(own)));
        let (low, high) = telling.and_then(|line| line.slope.interval).unwrap_or((1.0, 1.0));
        let is_mostly_bias =
            is_biased
                && line.as_ref().ok().zip(found.mean_shift.as_ref().ok()).is_none_or(|(line, shift)| {
                    shift.value.abs() > (line.slope.value - 1.0).abs() * line.spread
                });
        let is_of_shape =
            found.verdict.is_some_and(|own| matches!(own.fault, Fault::Mixed | Fault::NotGaussian));
        let is_mostly_slope =
            is_sloped && !is_mostly_bias && line.iter().zip(rmse).any(|(line, rmse)| line.rmse < 0.95 * rmse);
        let small_part = || {
            rmse.filter(|_| wild_rows(rows, &model.y, &middle).is_empty())?;
            match amounts {
                Some([_, observed]) => off_for_its_size(cx, model, &found, SHARE_OF_MEAN, observed),
                None => off_for_its_spread(cx, model, &found),
            }
        };
        let is_most_of_the_bias = |part: &Seen| {
            let own = part.seen.value * part.rows as f64 / rows.total() as f64;
            found.mean_shift.as_ref().is_ok_and(|all| own / all.value > 0.5 && 2 * part.rows < rows.total())
        };
        let spike = || off_at_a_spike(cx, model, &found, typical_error(rows, &residual, rmse?));
        let end = || {
            (has_middle && is_finite()).then_some(())?;
            let typical =
                typical_error(rows, &residual, mean(rows, |case| residual(case).powi(2)).ok()?.sqrt());
            let size = self::amounts(&model.y, &middle, rows);
            let scale = |at: f64| typical * size.map_or(1.0, |[predicted, _]| (at / predicted).max(1.0));
            off_at_an_end(
                cx,
                model,
                &found,
                if rmse.is_some() { END_OF_MEANS } else { END_OF_MIDDLES },
                &scale,
            )
        };
        let flaw = match () {
            _ if high < 0.0 => Some(Flaw::Backwards),
            _ if low <= 0.0
                || telling
                    .is_some_and(|line| line.rmse > (1.0 - LEAST_SKILL) * line.base_rmse && high < 0.5) =>
            {
                Some(Flaw::NoSkill)
            }
            _ if is_mostly_slope => Some(Flaw::Slope),
            _ if let Some(seen) = spike().filter(|own| !is_biased || is_most_of_the_bias(own)) => {
                Some(Flaw::Spike(seen))
            }
            _ if let Some(&(part @ Quarter::OfWidth(_), claim)) = failed.filter(|_| is_of_shape) => {
                Some(Flaw::Part(part, claim))
            }
            _ if of_claims >= Grade::Miscalibrated => Some(Flaw::Claims),
            _ if is_sloped && !is_mostly_bias => Some(Flaw::Slope),
            _ if is_biased => Some(Flaw::Bias),
            _ if is_curved => Some(Flaw::Curve),
            _ if let Some(place) = small_part() => Some(Flaw::Small(place)),
            _ if failed.is_none_or(|own| matches!(own.0, Quarter::End(_)))
                && let Some((seen, is_highest)) = end() =>
            {
                Some(Flaw::End(seen, is_highest))
            }
            _ if let Some(&(part, claim)) = failed => Some(Flaw::Part(part, claim)),
            _ => rmse
                .and_then(|rmse| off_by_value(cx, model, &found, typical_error(rows, &residual, rmse)))
                .map(Flaw::ByValue),
        };
        let grade = match flaw {
            Some(Flaw::Backwards | Flaw::NoSkill) => Grade::Poor,
            Some(_) => of_claims.max(Grade::Miscalibrated),
            None if clearance.is_some_and(Clearance::is_clear) => of_claims,
            None => Grade::TooFew,
        };
        // A gain that is slight, and may be luck, is none.
        let base = line
            .as_ref()
            .map(|line| line.base_rmse * if may_be_flat(line) { 1.0 - LEAST_SKILL } else { 1.0 });
        let is_constant = || {
            let first = rows.iter().next().map(|row| middle[row.at]);
            (is_middle_idle || rows.iter().all(|row| Some(middle[row.at]) == first))
                && Bounds::of(cx, model).is_none_or(|bounds| !widths_vary(&bounds, rows))
        };
        let is_no_better = flaw != Some(Flaw::Bias)
            && !cx.predictions.roles.has(&ERROR)
            && rmse.map_or_else(is_constant, |rmse| {
                rmse > 0.0 && base.map_or(true, |base| rmse >= BARELY_BETTER * base)
            });
        let wild = if rmse.is_some() && grade == Grade::TooFew {
            wild_rows(rows, &model.y, &middle).len()
        } else {
            0
        };
        let line = of_middle.map_or(line, Ok);
        let may_be_median = (flaw == Some(Flaw::Bias) || flaw == Some(Flaw::Slope) && is_biased)
            && is_balanced(rows, &residual);
        let gaps =
            || parts.iter().filter(|own| matches!(own.0, Quarter::OfWidth(_))).map(|own| own.1.rate().gap());
        let do_widths_cross = gaps().any(|gap| gap > limit / 2.0) && gaps().any(|gap| gap < -limit / 2.0);
        Overall {
            do_widths_cross,
            grade,
            flaw,
            clearance,
            mean_bound,
            is_biased,
            may_be_median,
            line,
            is_no_better,
            wild,
        }
    })
}

fn may_be_flat(line: &Line) -> bool {
    line.slope
        .interval
        .is_none_or(|(low, _)| low <= 0.0 || line.rmse > (1.0 - LEAST_SKILL / 10.0) * line.base_rmse)
}

/// The mean prediction and the mean outcome, if both are positive and no outcome is negative.
pub fn amounts(y: &[f64], point: &[f64], rows: Rows) -> Option<[f64; 2]> {
    rows.iter().all(|row| y[row.at] >= 0.0).then_some(())?;
    Some([mean(rows, |case| point[case]).ok()?, mean(rows, |case| y[case]).ok()?])
        .filter(|[a, b]| a.min(*b) > 0.0)
}

/// The size of error that a bias is held against: the RMSE, unless a few wild errors have made that far from typical.
fn typical_error(rows: Rows, error: &dyn Fn(usize) -> f64, rmse: f64) -> f64 {
    let usual = mean(rows, |case| error(case).abs()).unwrap_or(rmse);
    rmse.min(MOST_RMSE_PER_MAE * usual).max(f64::MIN_POSITIVE)
}

/// Whether the errors' signs are within chance of even, on enough rows to show a bias that matters.
fn is_balanced(rows: Rows, error: &dyn Fn(usize) -> f64) -> bool {
    mean_sign(rows, error).is_some_and(|(low, high)| low < 0.0 && high > 0.0 && high - low < 0.15)
}

/// The interval for the mean of the errors' signs, which is 0 for a median.
pub fn mean_sign(rows: Rows, error: &dyn Fn(usize) -> f64) -> Option<(f64, f64)> {
    mean_with_interval(rows, |case| f64::from(error(case) > 0.0) - f64::from(error(case) < 0.0))
        .ok()?
        .interval
}
