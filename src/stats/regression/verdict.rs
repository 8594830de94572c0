//! The rule that grades predicted quantiles, and names what is wrong with them.

use super::Rate;
use crate::stats::calibration::{Grade, Limits};
use crate::stats::tails::wilson;

/// The way in which predicted quantiles are wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    TooNarrow,
    TooWide,
    TooHigh,
    TooLow,
}

/// Whether the spread or the position accounts for more of the gaps in these quantiles' rates.
fn fault(quantiles: &[Rate]) -> Fault {
    let side = |is_on_side: fn(f64) -> bool| {
        let gaps: Vec<f64> =
            quantiles.iter().filter(|rate| is_on_side(rate.nominal)).map(Rate::gap).collect();
        (!gaps.is_empty()).then(|| gaps.iter().sum::<f64>() / gaps.len() as f64)
    };
    let narrowness =
        side(|level| level < 0.5).zip(side(|level| level > 0.5)).map(|(low, high)| (low - high) / 2.0);
    let height = side(|_| true).unwrap_or(0.0);
    match narrowness.filter(|narrowness| narrowness.abs() >= height.abs()) {
        Some(narrowness) if narrowness > 0.0 => Fault::TooNarrow,
        Some(_) => Fault::TooWide,
        None if height > 0.0 => Fault::TooHigh,
        None => Fault::TooLow,
    }
}

/// The central intervals between symmetric pairs of these quantiles, which must be in rising order.
fn central_intervals(quantiles: &[Rate]) -> impl Iterator<Item = Rate> {
    quantiles.iter().filter(|low| low.nominal < 0.5).filter_map(|low| {
        let high = quantiles.iter().find(|high| (low.nominal + high.nominal - 1.0).abs() < 1e-9)?;
        let (within, strictly) = (high.observed.value - low.strict, high.strict - low.observed.value);
        Some(Rate::new(
            high.nominal - low.nominal,
            within.max(0.0),
            strictly.max(0.0),
            low.size.min(high.size),
        ))
    })
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    pub grade: Grade,
    pub fault: Fault,
    /// The largest gap in any quantile's or central interval's rate.
    pub gap: f64,
}

/// Grades one or more sets of quantiles by their rates and those of the central intervals between them.
/// Right quantiles are called miscalibrated with probability at most `level`.
pub fn judge(curves: &[&[Rate]], limits: Limits, level: f64) -> Option<Verdict> {
    let of_curve = |curve: &[Rate]| curve.iter().copied().chain(central_intervals(curve)).collect::<Vec<_>>();
    let largest = |rates: &[Rate]| rates.iter().map(|rate| rate.gap().abs()).fold(0.0, f64::max);
    let tested: Vec<Vec<Rate>> = curves.iter().map(|curve| of_curve(curve)).collect();
    let (worst, rates) = curves
        .iter()
        .zip(&tested)
        .filter(|(curve, _)| !curve.is_empty())
        .max_by(|a, b| largest(a.1).total_cmp(&largest(b.1)))?;
    let (gap, all) = (largest(rates), tested.concat());
    let fails = |rate: &Rate| rate.matters(limits.excellent) && rate.p_value() < level / all.len() as f64;
    let might_be_poor = |rate: &Rate| {
        let (low, high) = wilson(rate.nominal + rate.gap(), rate.size).interval.unwrap_or((0.0, 1.0));
        (rate.nominal - low).max(high - rate.nominal) > limits.poor
    };
    let grade = match all.iter().any(fails) {
        true if gap > limits.poor => Grade::Poor,
        true => Grade::Miscalibrated,
        false if all.iter().any(might_be_poor) => Grade::TooFew,
        false if gap <= limits.excellent => Grade::Excellent,
        false => Grade::Good,
    };
    Some(Verdict { grade, fault: fault(worst), gap })
}
