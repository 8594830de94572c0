//! Numeric predictions as given: their rates, their bias, their intervals and the verdict.

use std::rc::Rc;

use super::bounds::{Bounds, centre};
use super::losses::{Loss, Losses, stated_quantiles};
use crate::predictions::Numeric;
use crate::report::Context;
use crate::stats::regression::{self, Rate, Verdict, equal_bins, gaussian_rates, judge, pinball};
use crate::stats::{Estimate, Level, Maybe, Rows, Undefined, mean, mean_with_interval, rate};

/// A bias under this share of the typical error changes squared error by under 1%.
const BIAS_THAT_MATTERS: f64 = 0.1;

/// How often outcomes fell at or under each quantile, by rising level. Either list may be empty.
pub struct Curves {
    pub stated: Vec<Rate>,
    pub gaussian: Vec<Rate>,
}

impl Curves {
    pub fn new(model: &Numeric, rows: Rows) -> Self {
        let y = &model.y;
        let stated = stated_quantiles(model).into_iter();
        let stated =
            stated.filter_map(|(level, q)| Rate::measure(rows, level.value(), |case| q[case] - y[case]).ok());
        let gaussian = model.mean.as_ref().zip(model.sd.as_ref()).map(|(mean, sd)| {
            let levels: Vec<f64> = (1..20).map(|step| f64::from(step) / 20.0).collect();
            gaussian_rates(rows, &levels, |case| (y[case] - mean[case]) / sd[case])
        });
        Self { stated: stated.collect(), gaussian: gaussian.unwrap_or_default() }
    }

    /// The curve with the most levels.
    pub fn finest(&self) -> &[Rate] {
        if self.stated.len() >= self.gaussian.len() { &self.stated } else { &self.gaussian }
    }
}

/// Whether the point prediction is only the median among the quantiles, which need not match the mean outcome.
pub fn is_median(model: &Numeric) -> bool {
    model.quantiles.iter().any(|q| q.level.value() == 0.5 && Some(&q.values) == model.mean.as_ref())
}

pub struct Assessment {
    pub curves: Curves,
    /// Absent when the model states no uncertainty that can be tested.
    pub verdict: Option<Verdict>,
    /// Mean outcome minus mean prediction.
    pub mean_shift: Maybe<Estimate>,
    pub rmse: Maybe<Estimate>,
    /// The shift is beyond chance and large enough to matter.
    pub is_biased: bool,
    /// The rows could have shown such a bias.
    pub could_show_bias: bool,
}

pub fn assessment(cx: &Context, model: &Numeric) -> Rc<Assessment> {
    cx.cached("", || {
        let rows = cx.predictions.rows();
        let curves = Curves::new(model, rows);
        let verdict = judge(&[&curves.stated, &curves.gaussian], cx.limits(), 0.05);
        let point = model.mean.as_ref().ok_or(Undefined::new("needs a point prediction"));
        let mean_shift = point.and_then(|point| regression::mean_shift(&model.y, point, rows));
        let rmse = Loss::Rmse.of(model, rows);
        let (mut is_biased, mut could_show_bias) = (false, false);
        if let (Ok(Estimate { value, interval: Some((low, high)) }), Ok(error)) = (&mean_shift, &rmse) {
            let is_beyond_chance = *low > 0.0 || *high < 0.0;
            is_biased =
                is_beyond_chance && value.abs() > BIAS_THAT_MATTERS * error.value && !is_median(model);
            could_show_bias = high.max(-low) <= 3.0 * BIAS_THAT_MATTERS * error.value;
        }
        Assessment { curves, verdict, mean_shift, rmse, is_biased, could_show_bias }
    })
}

pub fn losses(cx: &Context, model: &Numeric) -> Rc<Losses> {
    cx.cached("", || Losses::new(model, cx.predictions.rows()))
}

/// The model's own intervals on some rows.
pub struct Intervals {
    pub level: Option<Level>,
    pub coverage: Maybe<Estimate>,
    pub width: Maybe<f64>,
}

impl Intervals {
    pub fn new(bounds: &Bounds, y: &[f64], rows: Rows) -> Self {
        let coverage = rate(rows, |case| f64::from(bounds.covers(case, y[case])));
        Self { level: bounds.level, coverage, width: mean(rows, |case| bounds.width(case)) }
    }

    pub fn of(cx: &Context, model: &Numeric, rows: Rows) -> Option<Self> {
        Bounds::of(cx, model).map(|bounds| Self::new(&bounds, &model.y, rows))
    }
}

pub fn intervals(cx: &Context, model: &Numeric) -> Rc<Option<Intervals>> {
    cx.cached("", || Intervals::of(cx, model, cx.predictions.rows()))
}

/// The rows in which a higher quantile lies under a lower one, or the upper end under the lower.
pub fn crossed_rows(cx: &Context, model: &Numeric) -> u64 {
    let rows = cx.predictions.rows();
    let is_crossed = |case: usize| {
        model.quantiles.windows(2).any(|pair| pair[1].values[case] < pair[0].values[case])
            || model.interval.as_ref().is_some_and(|given| given.upper[case] < given.lower[case])
    };
    *cx.cached("crossed quantiles", || rows.pick(&rows.filter(is_crossed)).total())
}

/// One stated quantile on all rows.
pub struct QuantileFit {
    pub level: Level,
    pub rate: Rate,
    pub shift: Maybe<f64>,
    pub pinball: Maybe<f64>,
}

pub fn quantile_fits(cx: &Context, model: &Numeric) -> Rc<Vec<QuantileFit>> {
    cx.cached("", || {
        let (rows, assessment) = (cx.predictions.rows(), assessment(cx, model));
        let stated = stated_quantiles(model).into_iter().zip(&assessment.curves.stated);
        let fits = stated.map(|((level, q), &rate)| QuantileFit {
            level,
            rate,
            shift: regression::quantile_shift(&model.y, q, level, rows),
            pinball: mean(rows, |case| pinball(level.value(), model.y[case] - q[case])),
        });
        fits.collect()
    })
}

/// Rows with similar predictions: the value they share, and what was seen in them.
pub struct Seen {
    pub at: f64,
    pub seen: Estimate,
    pub rows: u64,
}

pub struct Profiles {
    /// The mean residual by predicted value.
    pub residuals: Vec<Seen>,
    /// The root mean squared error by the root of the mean predicted variance.
    pub spreads: Vec<Seen>,
    /// The root mean square of the standardised residuals: 1 when the spread is right on average.
    pub z_spread: Maybe<f64>,
}

pub fn profiles(cx: &Context, model: &Numeric) -> Rc<Profiles> {
    cx.cached("", || {
        let (rows, point) = (cx.predictions.rows(), centre(model));
        let bins = (rows.total() / 30).clamp(1, 10) as usize;
        let residual = |case: usize| model.y[case] - point[case];
        let parts = equal_bins(rows, bins, |case| point[case]);
        let residuals = parts.iter().map(|part| rows.pick(part)).filter_map(|rows| {
            let (at, seen) = (mean(rows, |case| point[case]).ok()?, mean_with_interval(rows, residual).ok()?);
            Some(Seen { at, seen, rows: rows.total() })
        });
        let spreads = model.sd.iter().flat_map(|sd| {
            equal_bins(rows, bins, |case| sd[case]).into_iter().filter_map(move |part| {
                let rows = rows.pick(&part);
                let at = mean(rows, |case| sd[case].powi(2)).ok()?.sqrt();
                Some(Seen { at, seen: Loss::Rmse.of(model, rows).ok()?, rows: rows.total() })
            })
        });
        let sd = model.sd.as_ref().ok_or(Undefined::new("needs a mean and a standard deviation"));
        let z_spread =
            sd.and_then(|sd| mean(rows, |case| (residual(case) / sd[case]).powi(2))).map(f64::sqrt);
        Profiles { residuals: residuals.collect(), spreads: spreads.collect(), z_spread }
    })
}
