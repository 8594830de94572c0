//! The rule that grades predicted quantiles, and names what is wrong with them.

use super::{Rate, largest_gap};
use crate::stats::Clearance;
use crate::stats::calibration::{Grade, Limits};
use crate::stats::tails::normal_quantile;

/// An interval that is less far short of its coverage may be one-sided by design.
const FAR_OFF: f64 = 0.15;

/// The way in which predicted quantiles are wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    TooNarrow,
    TooWide,
    TooHigh,
    TooLow,
    /// Too narrow at some levels, and too wide at others.
    Mixed,
    /// Every stated level holds, but errors of many standard deviations come too often.
    HeavyTails,
    /// The standard deviations are right on average, but the errors are not Gaussian.
    NotGaussian,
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
    // Where ties hide the gaps on one side, those on the other pass for a fault of width that no interval shows.
    let misses = || central_intervals(quantiles).map(|interval| -interval.gap());
    let narrowness =
        narrowness.filter(|&own| misses().next().is_none() || misses().any(|miss| miss / own > 0.5));
    let height = side(|_| true).unwrap_or(0.0);
    if narrowness.unwrap_or(0.0).abs().max(height.abs()) < largest_gap(quantiles) / 4.0 {
        return Fault::Mixed;
    }
    // Wrong tails around a right median are no shift.
    let shift = |rate: &Rate| {
        let moved = normal_quantile((rate.nominal + rate.gap()).clamp(1e-3, 1.0 - 1e-3));
        (moved - normal_quantile(rate.nominal)) * height.signum()
    };
    let largest = quantiles.iter().map(shift).fold(0.0, f64::max);
    let has_right_middle = quantiles.iter().any(|rate| {
        rate.nominal == 0.5 && shift(rate) < largest / 8.0 && rate.observed.value - rate.strict < FAR_OFF
    });
    match narrowness.filter(|narrowness| narrowness.abs() >= height.abs()) {
        Some(narrowness) if narrowness > 0.0 => Fault::TooNarrow,
        Some(_) if central_intervals(quantiles).any(misses_twice_as_often) => Fault::Mixed,
        Some(_) => Fault::TooWide,
        None if has_right_middle => Fault::Mixed,
        None if height > 0.0 => Fault::TooHigh,
        None => Fault::TooLow,
    }
}

/// Beside wide inner intervals such a gap is small, but "too wide" would invite trust in the outer ones.
fn misses_twice_as_often(interval: Rate) -> bool {
    -interval.gap() > 1.0 - interval.nominal && interval.p_value() < 1e-3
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

/// A statement that can be tested, with how often it held.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    Quantile(Rate),
    Interval(Rate),
}

impl Claim {
    pub fn rate(&self) -> &Rate {
        let (Self::Quantile(rate) | Self::Interval(rate)) = self;
        rate
    }

    /// The size of its gap.
    pub fn gap(&self) -> f64 {
        self.rate().gap().abs()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    pub grade: Grade,
    pub fault: Fault,
    /// The claim with the largest gap, among those that fail if any do.
    pub worst: Claim,
    /// Of the claim that is furthest from being cleared.
    pub clearance: Clearance,
}

/// Grades one or more sets of quantiles by their rates and those of the central intervals between them.
/// Right quantiles are called miscalibrated with probability at most `level`.
pub fn judge(curves: &[&[Rate]], limits: Limits, level: f64) -> Option<Verdict> {
    let claims = |curve: &[Rate]| -> Vec<Claim> {
        let intervals = central_intervals(curve).map(Claim::Interval);
        curve.iter().copied().map(Claim::Quantile).chain(intervals).collect()
    };
    let each: Vec<Vec<Claim>> = curves.iter().map(|curve| claims(curve)).collect();
    let all = each.concat();
    let (grade, worst, clearance) = grade(&all, limits, level)?;
    let (curve, _) = curves.iter().zip(&each).find(|(_, claims)| claims.contains(&worst))?;
    // A shift would show in the median before it did in an interval.
    let has_sound_median =
        curve.iter().any(|rate| rate.nominal == 0.5 && rate.p_value() > level / all.len() as f64);
    let fault = match (fault(curve), worst) {
        (Fault::TooHigh | Fault::TooLow, Claim::Interval(_)) if has_sound_median => Fault::Mixed,
        // Chance gaps at sound levels must not outvote the one that fails.
        (Fault::TooHigh, Claim::Quantile(own)) if own.gap() < 0.0 => Fault::TooLow,
        (Fault::TooLow, Claim::Quantile(own)) if own.gap() > 0.0 => Fault::TooHigh,
        (fault, _) => fault,
    };
    Some(Verdict { grade, fault, worst, clearance })
}

/// Grades an interval by its coverage alone, since it need not promise to miss equally on both sides. The rates of
/// its `ends` only name the fault: one that misses too often, and nearly always on one side, is out of place.
pub fn judge_interval(coverage: Rate, ends: &[Rate], limits: Limits, level: f64) -> Option<Verdict> {
    let (grade, worst, clearance) = grade(&[Claim::Interval(coverage)], limits, level)?;
    // Ties can explain a high coverage, but not an end that lies further out than any central interval needs.
    let is_far_out = |end: &&Rate| {
        end.gap() * (end.nominal - 0.5) > 0.0 && end.matters(limits.excellent) && end.p_value() < level / 4.0
    };
    if grade < Grade::Miscalibrated
        && coverage.observed.value > coverage.nominal + limits.excellent
        && coverage.gap() == 0.0
        && let Some(&end) = ends.iter().find(is_far_out)
    {
        return Some(Verdict {
            grade: Grade::Miscalibrated,
            fault: Fault::TooWide,
            worst: Claim::Quantile(end),
            clearance,
        });
    }
    let few = (1.0 - coverage.nominal) / 8.0;
    let fault = match ends {
        _ if coverage.gap() >= 0.0 => Fault::TooWide,
        _ if coverage.gap() > -FAR_OFF => Fault::TooNarrow,
        [_, upper] if 1.0 - upper.observed.value < few => Fault::TooHigh,
        [lower, _] if lower.strict < few => Fault::TooLow,
        _ => Fault::TooNarrow,
    };
    Some(Verdict { grade, fault, worst, clearance })
}

fn grade(claims: &[Claim], limits: Limits, level: f64) -> Option<(Grade, Claim, Clearance)> {
    let clearance =
        claims.iter().map(|claim| claim.rate().clearance(limits.excellent)).reduce(Clearance::weaker)?;
    let fails = |claim: &&Claim| {
        claim.rate().matters(limits.excellent) && claim.rate().p_value() < level / claims.len() as f64
    };
    let by_gap = |a: &&Claim, b: &&Claim| a.gap().total_cmp(&b.gap());
    if let Some(&worst) = claims.iter().filter(fails).max_by(by_gap) {
        return Some((
            if worst.gap() > limits.poor { Grade::Poor } else { Grade::Miscalibrated },
            worst,
            clearance,
        ));
    }
    let worst = *claims.iter().max_by(by_gap)?;
    let grade = match !clearance.is_clear() {
        true => Grade::TooFew,
        false if worst.gap() <= limits.excellent => Grade::Excellent,
        false => Grade::Good,
    };
    Some((grade, worst, clearance))
}
