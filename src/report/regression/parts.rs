//! Tests within parts of the rows, for faults that cancel out over all of them.

use statrs::function::gamma::gamma_ur;

use super::assessment::Assessment;
use super::profiles::Seen;
use super::profiles::profiles;
use super::{Bounds, centre};
use crate::predictions::{Numeric, Quantile};
use crate::report::Context;
use crate::report::forecasts::{coverage, quantile_rate};
use crate::settings::columns::LEAD;
use crate::stats::Z_CLEAR;
use crate::stats::calibration::error_by_value;
use crate::stats::regression::{Claim, Rate, equal_bins};
use crate::stats::tails::normal_above;
use crate::stats::{
    Check, Difference, Rows, StatResult, cases_at_spikes, mean, mean_with_interval, size_given_likeness,
};
use itertools::Itertools;

const QUARTERS: usize = 4;
const ROWS_AT_AN_END: usize = 50;
/// How far under its level the coverage at an end must be.
const FAR_SHORT: f64 = 0.3;
/// Two ends that are off the same way cancel in the interval between them.
const TESTED_LEVELS: [f64; 5] = [0.1, 0.25, 0.5, 0.75, 0.9];
/// Widths that differ by less than this share are one width, but for rounding.
const LEAST_VARIATION: f64 = 0.05;
/// The share of the typical error that a bias along the prediction must reach. Removing it cuts the RMSE by 2%.
const CURVE_THAT_MATTERS: f64 = 0.2;

/// The share of the typical error by which the rows at one value must be off.
const SPIKE_THAT_MATTERS: f64 = 0.4;

/// A quarter of the rows, counted from the lowest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quarter {
    OfPrediction(usize),
    OfWidth(usize),
    /// No quarter, but a hundredth, by its name.
    End(&'static str),
}

/// The model's interval and a few of its quantiles in each quarter of the predictions, and the interval in each quarter
/// of its widths.
pub(super) fn claims_by_part(cx: &Context, model: &Numeric, found: &Assessment) -> Vec<(Quarter, Claim)> {
    if found.verdict.is_none() {
        return Vec::new();
    }
    let (rows, point, y, bounds) = (cx.predictions.rows(), centre(model), &model.y, Bounds::of(cx, model));
    let quantiles = model.inner_quantiles();
    let widened = |rate: StatResult<Rate>| Some(rate.ok()?.widened(found.widening.of_rates));
    let covered = |rows: Rows| {
        let own = bounds.as_ref()?;
        let rate = match &model.interval {
            Some(given) => coverage(model, given, rows),
            None => Rate::measure(rows, own.level?.value(), |case| own.margin(case, y[case])),
        };
        widened(rate).map(Claim::Interval)
    };
    let nearest = |level: f64| {
        (0..quantiles.len()).min_by(|&a, &b| {
            (quantiles[a].level.value() - level).abs().total_cmp(&(quantiles[b].level.value() - level).abs())
        })
    };
    let tested = TESTED_LEVELS.into_iter().filter_map(nearest).dedup().map(|at| &quantiles[at]).collect_vec();
    let under = |rows: Rows, own: &Quantile| {
        widened(quantile_rate(model, own.level, &own.values, rows)).map(Claim::Quantile)
    };
    let pooled = |case: usize, level: f64| Some(model.draws.as_ref()?.pooled_quantile(case, y[case], level));
    // The median of a rare count is 0 nearly everywhere, so the other quantiles help to order the rows.
    let height = |case: usize| {
        Some(tested.iter().map(|own| own.values[case]).sum::<f64>() / tested.len() as f64)
            .filter(|own| own.is_finite())
            .unwrap_or(point[case])
    };
    let each_claim = |rows: Rows| {
        [covered(rows)].into_iter().chain(tested.iter().map(|own| under(rows, own))).collect_vec()
    };
    // A quarter whose few clusters happen to miss little shows too little spread, so its rows count no more than all rows do.
    let overall = if rows.cluster.is_some() { each_claim(rows) } else { Vec::new() };
    let mut claims = Vec::new();
    for (place, part) in equal_bins(rows, QUARTERS, |case| pooled(case, 0.5).unwrap_or_else(|| height(case)))
        .iter()
        .enumerate()
    {
        let share = rows.pick(part).mass() / rows.mass();
        let capped = |(at, claim): (usize, Option<Claim>)| {
            let most = overall
                .get(at)
                .copied()
                .flatten()
                .map_or(f64::INFINITY, |all: Claim| share * all.rate().size);
            let cap = |own: Rate| own.widened((own.size / most).max(1.0).sqrt());
            Some(match claim? {
                Claim::Interval(own) => Claim::Interval(cap(own)),
                Claim::Quantile(own) => Claim::Quantile(cap(own)),
            })
        };
        claims.extend(
            each_claim(rows.pick(part))
                .into_iter()
                .enumerate()
                .filter_map(capped)
                .map(|claim| (Quarter::OfPrediction(place), claim)),
        );
    }
    let far_short = |name: &'static str, cases: Option<&Vec<u32>>| {
        let claim = covered(rows.pick(cases.filter(|own| own.len() >= ROWS_AT_AN_END / 2)?))?;
        (claim.rate().gap() < -FAR_SHORT).then_some((Quarter::End(name), claim))
    };

    if bounds.is_some() {
        let by_height = slivers(cx, &|case| pooled(case, 0.5).unwrap_or_else(|| height(case)));
        claims.extend(
            [
                far_short("very lowest predictions", by_height.first()),
                far_short("very highest predictions", by_height.last()),
            ]
            .into_iter()
            .flatten(),
        );
    }
    // An infinite interval always covers, which is no fault.
    let are_finite = |bounds: &Bounds| rows.iter().all(|row| bounds.width(row.at).is_finite());
    if let Some(bounds) = bounds.as_ref().filter(|bounds| are_finite(bounds) && widths_vary(bounds, rows)) {
        let width = |case: usize| {
            pooled(case, 0.75)
                .zip(pooled(case, 0.25))
                .map_or_else(|| bounds.width(case), |(high, low)| high - low)
        };
        claims.extend(far_short("very narrowest intervals", slivers(cx, &width).first()));
        let parts = equal_bins(rows, QUARTERS, width);
        // Ties leave fewer parts, and the last is still the widest.
        let each = parts.iter().enumerate().map(|(place, part)| {
            (if place > 0 && place + 1 == parts.len() { QUARTERS - 1 } else { place }, part)
        });
        claims.extend(
            each.filter_map(|(place, part)| Some((Quarter::OfWidth(place), covered(rows.pick(part))?))),
        );
    }
    claims
}

/// The rows in hundredths of some value, or in parts of 50. None for too few, or for forecasts, where one series' surprise can fill a part.
fn slivers(cx: &Context, value: &dyn Fn(usize) -> f64) -> Vec<Vec<u32>> {
    let rows = cx.predictions.rows();
    let bins = (rows.len() / ROWS_AT_AN_END).min(100);
    if bins < 20 || cx.predictions.roles.has(&LEAD) { Vec::new() } else { equal_bins(rows, bins, value) }
}

pub(super) fn widths_vary(bounds: &Bounds, rows: Rows) -> bool {
    let mut widths = rows.iter().map(|row| bounds.width(row.at));
    widths.next().is_some_and(|first| widths.any(|width| (width / first - 1.0).abs() > LEAST_VARIATION))
}

/// Whether the mean error changes along the prediction, by a chi-squared test over its tenths. The effect is the root
/// mean square of their means less its noise, as a share of `scale`.
pub(super) fn curve(cx: &Context, model: &Numeric, found: &Assessment, scale: f64) -> Option<Check> {
    let (profiles, rmse) = (profiles(&cx.unpooled(), model), found.rmse.as_ref().ok()?.value);
    let all = profiles.residuals.iter().map(|part| part.rows as f64).sum::<f64>();
    let (mut statistic, mut squares) = (0.0, 0.0);
    let (rows, point) = (cx.predictions.rows(), centre(model));
    let clustered = if found.likeness > 0.0 {
        equal_bins(rows, profiles.residuals.len(), |case| point[case])
    } else {
        Vec::new()
    };
    for (place, part) in profiles.residuals.iter().enumerate() {
        let size = clustered
            .get(place)
            .map_or(part.rows as f64, |own| size_given_likeness(rows.pick(own), found.likeness));
        // With skewed errors, a part's own standard error is too small just when its mean is far off.
        let error = Difference::normal(part.seen).error.max(rmse / size.sqrt());
        let error = error * found.widening.of_mean;
        statistic += (part.seen.value / error).powi(2);
        squares += (part.seen.value.powi(2) - error * error) * part.rows as f64 / all;
    }
    (statistic > 0.0 && statistic.is_finite()).then(|| Check {
        effect: squares.max(0.0).sqrt() / scale,
        tolerance: CURVE_THAT_MATTERS,
        p_value: gamma_ur(profiles.residuals.len() as f64 / 2.0, statistic / 2.0),
    })
}

/// For amounts: the part of the predictions that is furthest off for its own size, if it surely is by over this share.
/// Large items hide such a fault in small ones from every test in the units of the RMSE.
pub(super) fn off_for_its_size(
    cx: &Context,
    model: &Numeric,
    found: &Assessment,
    share: f64,
    mean_amount: f64,
) -> Option<usize> {
    let sure = |part: &Seen| {
        let (predicted, observed) = (part.at, part.at + part.seen.value);
        let error =
            Difference::normal(part.seen).error * found.widening.of_mean * (predicted / observed).max(1.0);
        // No amount is negative, so there the gap is held against the mean of all.
        let size = if predicted < 0.0 { mean_amount / 2.0 } else { predicted.min(observed) };
        (size > 0.0).then(|| (part.seen.value.abs() - Z_CLEAR * error) / size).filter(|sure| *sure > share)
    };
    let profiles = profiles(&cx.unpooled(), model);
    let parts = profiles.residuals.iter().enumerate().filter_map(|(place, part)| Some((place, sure(part)?)));
    parts.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(place, _)| place)
}

/// For outcomes of both signs: a part whose mean error is surely over the spread of its own errors.
pub(super) fn off_for_its_spread(cx: &Context, model: &Numeric, found: &Assessment) -> Option<usize> {
    profiles(&cx.unpooled(), model).residuals.iter().position(|part| {
        let error = Difference::normal(part.seen).error * found.widening.of_mean;
        error > 0.0 && part.seen.value.abs() - Z_CLEAR * error > error * (part.rows as f64).sqrt()
    })
}

/// The rows that share one prediction, as at a cap or a fallback, if they are surely off. `scale` is the typical error.
pub(super) fn off_at_a_spike(cx: &Context, model: &Numeric, found: &Assessment, scale: f64) -> Option<Seen> {
    let (rows, point) = (cx.predictions.rows(), centre(model));
    cases_at_spikes(&point, rows).iter().find_map(|cases| {
        let rows = rows.pick(cases);
        let seen = mean_with_interval(rows, |case| model.y[case] - point[case]).ok()?;
        let error =
            Difference::normal(seen).error.max(scale / size_given_likeness(rows, found.likeness).sqrt());
        let is_off = seen.value.abs() - Z_CLEAR * error * found.widening.of_mean > SPIKE_THAT_MATTERS * scale;
        is_off.then(|| Seen { at: point[cases[0] as usize], seen, rows: rows.total() })
    })
}

/// The mean size of the errors of a lookup table's values, if it matters. `scale` is the typical error.
pub(super) fn off_by_value(cx: &Context, model: &Numeric, found: &Assessment, scale: f64) -> Option<f64> {
    let (rows, point) = (cx.predictions.rows(), model.mean.as_ref()?);
    // Rows of one entity or one stretch of time share their prediction and their luck.
    (rows.cluster.is_none() && found.widening.of_mean == 1.0 && !cx.predictions.roles.has(&LEAD))
        .then_some(())?;
    let square = |case: usize| (model.y[case] - point[case]).powi(2);
    let (check, _) = error_by_value([point, &model.y], &square, rows, SPIKE_THAT_MATTERS * scale)?;
    check.fails(normal_above(Z_CLEAR)).then_some(check.effect)
}

/// The rows with the lowest or the highest predictions, if they are surely off by over this `share` of their own errors'
/// spread. `scale` gives the typical error at a prediction. With whether they are the highest.
pub(super) fn off_at_an_end(
    cx: &Context,
    model: &Numeric,
    found: &Assessment,
    share: f64,
    scale: &dyn Fn(f64) -> f64,
) -> Option<(Seen, bool)> {
    let (rows, point) = (cx.predictions.rows(), centre(model));
    let parts = slivers(cx, &|case| point[case]);
    [(parts.last()?, true), (parts.first()?, false)].into_iter().find_map(|(cases, is_highest)| {
        let own = Some(rows.pick(cases))
            .filter(|own| own.len() >= ROWS_AT_AN_END / 2 && own.len() * 10 < rows.len())?;
        let (at, seen) = (
            mean(own, |case| point[case]).ok()?,
            mean_with_interval(own, |case| model.y[case] - point[case]).ok()?,
        );
        let spread =
            mean(own, |case| (model.y[case] - point[case] - seen.value).powi(2)).ok()?.sqrt().max(scale(at));
        let error =
            Difference::normal(seen).error.max(spread / size_given_likeness(own, found.likeness).sqrt());
        (seen.value.abs() - Z_CLEAR * error * found.widening.of_mean > share * spread)
            .then(|| (Seen { at, seen, rows: own.total() }, is_highest))
    })
}
