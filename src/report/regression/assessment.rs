//! Numeric predictions as given: their rates, their bias and the verdict.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::centre;
use super::losses::stated_quantiles;
use super::stated::Intervals;
use super::verdict::LEVEL_OF_CLAIMS;
use crate::predictions::Numeric;
use crate::report::Context;
use crate::report::calibration::autocorrelation;
use crate::report::forecasts::quantile_rate;
use crate::report::metrics::RMSE;
use crate::stats::calibration::Grade;
use crate::stats::regression::{self, Claim, Fault, Rate, Verdict, gaussian_rates, judge, judge_interval};
use crate::stats::tails::normal_quantile;
use crate::stats::{Estimate, Rows, StatResult, Undefined, likeness, mean};

/// Standard deviations within these multiples of the errors may be right, and only the shape wrong.
const NEAR_RIGHT_SPREAD: RangeInclusive<f64> = 0.8..=1.25;

/// How often outcomes fell at or under each quantile, by rising level. Either list may be empty.
pub struct Curves {
    pub stated: Vec<Rate>,
    pub gaussian: Vec<Rate>,
}

impl Curves {
    pub fn new(model: &Numeric, rows: Rows) -> Self {
        let stated = stated_quantiles(model).into_iter();
        let stated = stated.filter_map(|(level, q)| quantile_rate(model, level, q, rows).ok());
        Self { stated: stated.collect(), gaussian: gaussian_curve(model, 1.0, rows) }
    }

    /// The curve with the most levels.
    pub fn finest(&self) -> &[Rate] {
        if self.stated.len() >= self.gaussian.len() { &self.stated } else { &self.gaussian }
    }
}

/// With every standard deviation multiplied by `factor`.
fn gaussian_curve(model: &Numeric, factor: f64, rows: Rows) -> Vec<Rate> {
    let Some((mean, sd)) = model.mean.as_ref().zip(model.sd.as_ref()) else { return Vec::new() };
    let levels: Vec<f64> = (1..20).map(|step| f64::from(step) / 20.0).collect();
    gaussian_rates(rows, &levels, |case| (model.y[case] - mean[case]) / (factor * sd[case]))
}

/// Whether the point prediction is only the median among the quantiles, which need not match the mean outcome.
pub fn is_median(model: &Numeric) -> bool {
    let median = model.quantiles.iter().find(|quantile| quantile.level.value() == 0.5);
    median
        .zip(model.mean.as_ref())
        .is_some_and(|(median, mean)| Arc::ptr_eq(&median.values, mean) || median.values == *mean)
}

pub struct Assessment {
    pub curves: Curves,
    /// Absent when the model states no uncertainty that can be tested.
    pub verdict: Option<Verdict>,
    /// The verdict is that the intervals or quantiles that the model states are wrong.
    pub do_bounds_fail: bool,
    /// Mean outcome minus mean prediction.
    pub mean_shift: StatResult<Estimate>,
    pub rmse: StatResult<Estimate>,
    /// The root mean square of the standardised residuals: 1 when the spread is right on average.
    pub z_spread: StatResult<f64>,
    pub widening: Widening,
    /// Of the errors within a cluster.
    pub likeness: f64,
}

/// How many times wider errors that persist over time make a confidence interval. 1 if they do not persist.
#[derive(Clone, Copy)]
pub struct Widening {
    pub of_mean: f64,
    pub of_rates: f64,
}

impl Widening {
    fn new(cx: &Context, model: &Numeric) -> Self {
        let of =
            |value: &dyn Fn(usize) -> f64| autocorrelation(cx, value).map_or(1.0, |found| found.widening);
        let (y, point) = (&model.y, centre(model));
        // Runs of outcomes on one side stand for the middle quantiles, and runs far from the centre for the tails.
        let is_far = |case: usize| match (&model.interval, &model.sd) {
            (Some(given), _) => !(given.lower[case]..=given.upper[case]).contains(&y[case]),
            (None, sd) => sd.as_ref().is_some_and(|sd| (y[case] - point[case]).abs() > sd[case]),
        };
        let of_sides = of(&|case| f64::from(y[case] <= point[case]));
        Self {
            of_mean: of(&|case| y[case] - point[case]),
            of_rates: of_sides.max(of(&|case| f64::from(is_far(case)))),
        }
    }
}

pub fn assessment(cx: &Context, model: &Numeric) -> Arc<Assessment> {
    cx.cached("", || {
        let (rows, widening) = (cx.predictions.rows(), Widening::new(cx, model));
        let mut curves = Curves::new(model, rows);
        for rate in curves.stated.iter_mut().chain(&mut curves.gaussian) {
            *rate = rate.widened(widening.of_rates);
        }
        let point = model.mean.as_ref().ok_or(Undefined::new("needs a point prediction"));
        let mean_shift = point.and_then(|point| regression::mean_shift(&model.y, point, rows));
        let mean_shift = mean_shift.map(|shift| shift.widened(widening.of_mean));
        let (rmse, z_spread) = (RMSE.of(&cx.predictions.model, rows), z_spread(model, rows));
        let found = verdict(cx, model, &curves, widening);
        let do_bounds_fail = found.is_some_and(|own| own.1);
        let verdict = found.map(|(verdict, _)| match z_spread {
            _ if do_bounds_fail => verdict,
            Ok(factor) if is_of_skew(model, verdict, rows) => {
                let of_width = if factor > 1.0 { Fault::TooNarrow } else { Fault::TooWide };
                let fault = if NEAR_RIGHT_SPREAD.contains(&factor) { Fault::NotGaussian } else { of_width };
                Verdict { fault, ..verdict }
            }
            Ok(factor) if is_of_shape(cx, model, verdict, factor) => {
                Verdict { fault: Fault::NotGaussian, ..verdict }
            }
            Ok(factor) if verdict.grade < Grade::Miscalibrated => {
                // Few real errors are Gaussian so far out, so with about the right spread it takes ten times the misses.
                let excess = if factor > *NEAR_RIGHT_SPREAD.end() { 0.002 } else { 0.009 };
                far_tail(model, rows, widening, excess).map_or(verdict, |rate| Verdict {
                    grade: Grade::Miscalibrated,
                    fault: Fault::HeavyTails,
                    worst: Claim::Interval(rate),
                    ..verdict
                })
            }
            _ => verdict,
        });
        let likeness = point_likeness(model, rows, &mean_shift);
        Assessment { curves, verdict, mean_shift, rmse, z_spread, widening, likeness, do_bounds_fail }
    })
}

fn point_likeness(model: &Numeric, rows: Rows, shift: &StatResult<Estimate>) -> f64 {
    let (point, shift) = (centre(model), shift.as_ref().map_or(0.0, |own| own.value));
    likeness(rows, &|case| model.y[case] - point[case] - shift)
}

/// The rate of the Gaussian 99.9% interval, if outcomes fall outside it far too often. No stated level shows that.
fn far_tail(model: &Numeric, rows: Rows, widening: Widening, excess: f64) -> Option<Rate> {
    let (point, sd) = model.mean.as_ref().zip(model.sd.as_ref())?;
    let reach = normal_quantile(0.9995);
    let rate =
        Rate::measure(rows, 0.999, |case| reach * sd[case] - (model.y[case] - point[case]).abs()).ok()?;
    Some(rate.widened(widening.of_rates)).filter(|rate| rate.gap() < -excess && rate.p_value() < 1e-4)
}

fn z_spread(model: &Numeric, rows: Rows) -> StatResult<f64> {
    let gaussian = model.mean.as_ref().zip(model.sd.as_ref());
    let (point, sd) = gaussian.ok_or(Undefined::new("needs a mean and a standard deviation"))?;
    mean(rows, |case| ((model.y[case] - point[case]) / sd[case]).powi(2)).map(f64::sqrt)
}

/// With whether it finds a fault in the model's own intervals or quantiles, which come before its standard deviations.
fn verdict(cx: &Context, model: &Numeric, curves: &Curves, widening: Widening) -> Option<(Verdict, bool)> {
    let has_quantiles = !model.inner_quantiles().is_empty() || cx.predictions.roles.are_bounds_quantiles();
    let has_both = model.sd.is_some() && !curves.stated.is_empty();
    let (limits, level) = (cx.limits(), LEVEL_OF_CLAIMS / if has_both { 2.0 } else { 1.0 });
    // The ends of an interval are tested as quantiles only where the file says that they are.
    let of_stated = match model.interval.as_ref().filter(|_| !has_quantiles) {
        Some(_) => Intervals::of(cx, model, cx.predictions.rows()).and_then(|given| {
            judge_interval(given.rate?.widened(widening.of_rates), &curves.stated, limits, level)
        }),
        None => judge(&[&curves.stated], limits, level),
    };
    match (of_stated, judge(&[&curves.gaussian], limits, level)) {
        (Some(own), _) if own.grade >= Grade::Miscalibrated => Some((own, true)),
        (Some(own), Some(other)) => Some((
            Verdict {
                grade: own.grade.max(other.grade),
                clearance: own.clearance.weaker(other.clearance),
                ..other
            },
            false,
        )),
        (own, other) => Some((own.or(other)?, false)),
    }
}

/// Whether a Gaussian's quantiles are out of place by far more than the mean error accounts for, as with skewed outcomes.
fn is_of_skew(model: &Numeric, verdict: Verdict, rows: Rows) -> bool {
    let Some((point, sd)) = model.mean.as_ref().zip(model.sd.as_ref()) else { return false };
    let sign = match verdict.fault {
        _ if verdict.grade < Grade::Miscalibrated => return false,
        Fault::TooHigh => -1.0,
        Fault::TooLow => 1.0,
        _ => return false,
    };
    // A shift of one standard deviation moves a quantile's rate by 0.4 at most.
    let explained = mean(rows, |case| 0.4 * sign * (model.y[case] - point[case]) / sd[case]);
    model.inner_quantiles().is_empty() && explained.is_ok_and(|gap| gap < verdict.worst.gap() / 3.0)
}

/// Whether a Gaussian of the wrong width would keep most of its gap even with the best standard deviations.
fn is_of_shape(cx: &Context, model: &Numeric, verdict: Verdict, factor: f64) -> bool {
    let is_of_width = verdict.grade >= Grade::Miscalibrated
        && matches!(verdict.fault, Fault::TooNarrow | Fault::TooWide | Fault::Mixed);
    let rescaled =
        || judge(&[&gaussian_curve(model, factor, cx.predictions.rows())], cx.limits(), LEVEL_OF_CLAIMS);
    is_of_width
        && model.inner_quantiles().is_empty()
        && NEAR_RIGHT_SPREAD.contains(&factor)
        && rescaled().is_some_and(|after| {
            after.grade >= Grade::Miscalibrated && after.worst.gap() > verdict.worst.gap() / 2.0
        })
}
