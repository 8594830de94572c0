//! The rule that turns a binned result into a grade.

use super::{Bin, Binned};
use crate::stats::tails::{Z_95, normal_above, widened_p};
use crate::stats::{Check, Clearance};

/// An error over this share of the rarer outcome's rate matters, however small it is.
pub const SHARE_OF_RATE: f64 = 0.2;

/// How the tests of the overall gap, the slope and the ECE share a verdict's level.
const SHARES: [f64; 3] = [0.5, 0.2, 0.3];

/// The share of the level that a fault among the most extreme predictions gets besides, and their least share of rows.
const SHARE_OF_TAILS: f64 = 0.01;
const LEAST_TAIL: f64 = 0.01;
const FEWEST_IN_TAIL: u64 = 30;
/// A tail is also off if its rarer outcome comes this many times too often or too seldom. The gap must then be more
/// than rounding to three places could make, or this share of the whole file's rarer outcome.
const TAIL_RATIO: f64 = 1.75;
const LEAST_GAP: f64 = 0.001;
const SURE: f64 = 0.05;
const MISTAKE_RATIO: f64 = 4.0 / 3.0;
const ROUNDING_GAP: f64 = 0.005;
/// Predictions may be rounded to twentieths or tenths too.
const COARSE_STEPS: [f64; 2] = [0.05, 0.1];
const SHARE_OF_OUTCOMES: f64 = 0.1;

/// Whether an error is over a limit by more than rounding: 0.34 − 0.29 is not over 0.05.
pub fn exceeds(error: f64, limit: f64) -> bool {
    error > limit + 1e-12
}

/// An ECE under `excellent` is too small to matter, and one over `poor` is serious.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub excellent: f64,
    pub poor: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Excellent,
    /// No fault is found, on enough rows to rule out twice the error that matters.
    Good,
    /// No fault is found, but one of that size could hide.
    TooFew,
    Miscalibrated,
    Poor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The event happens more often than predicted.
    Understated,
    Overstated,
    /// Predictions are too extreme.
    Overconfident,
    Underconfident,
    Mixed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    pub grade: Grade,
    pub direction: Direction,
    /// The three tests together, by Bonferroni.
    pub p_value: f64,
    pub is_beyond_chance: bool,
    /// The overall gap is beyond chance, and over a fifth of the rarer outcome's rate.
    pub is_ratio_off: bool,
    /// The highest or the lowest predictions, or a range between them, if only they show the fault.
    pub tail: Option<Bin>,
    pub is_tail_inner: bool,
    /// Of the ECE.
    pub clearance: Clearance,
}

impl Verdict {
    pub fn is_miscalibrated(&self) -> bool {
        self.grade >= Grade::Miscalibrated
    }
}

impl Binned {
    /// Of the overall gap, the slope and the ECE. They share `level`, so each fails at that.
    pub fn checks(&self, tolerance: f64, level: f64) -> [Check; 3] {
        let p_values = [self.total.gap_p(), 2.0 * normal_above(self.tilt().abs()), self.ece_p()];
        let line_error =
            if p_values[1] / SHARES[1] < level { self.line_error().min(self.ece()) } else { 0.0 };
        let effects = [self.total.gap().abs(), line_error, self.ece()];
        // The slack is that of `exceeds`.
        let tolerance = tolerance + 1e-12;
        [0, 1, 2].map(|test| Check {
            effect: effects[test],
            tolerance,
            p_value: p_values[test] / SHARES[test],
        })
    }

    /// Grades rows in the bins of [`Binned::for_verdicts`]. A calibrated model is called miscalibrated with
    /// probability at most `level`.
    pub fn judge(&self, limits: Limits, level: f64) -> Verdict {
        let loose = self.allowing_for_rounding();
        let (ece, gap, tilt) = (self.ece(), loose.total.gap(), loose.tilt());
        let of_rate = |rate: f64| SHARE_OF_RATE * rate.min(1.0 - rate);
        let relative = of_rate(self.total.observed());
        let tolerance = limits.excellent.min(relative);
        let checks = loose.checks(tolerance, level);
        let (is_shifted, is_tilted, line_error) =
            (checks[0].fails(level), checks[1].fails(level), checks[1].effect);
        let clearance = self.clearance(if relative > 0.0 {
            tolerance
        } else {
            limits.excellent.min(of_rate(self.total.predicted()))
        });
        let is_off = is_shifted || is_tilted || checks[2].fails(level);
        let has_more_mistakes =
            (!is_off).then(|| loose.misjudges_mistakes(2.0 * SHARE_OF_TAILS * level)).flatten();
        let is_off = is_off || has_more_mistakes.is_some();
        let tail = (!is_off).then(|| self.failed_tail(limits.poor, SHARE_OF_TAILS * level)).flatten();
        let grade = match is_off || tail.is_some() {
            true if exceeds(ece, limits.poor) => Grade::Poor,
            true => Grade::Miscalibrated,
            false if !clearance.is_clear() => Grade::TooFew,
            false if exceeds(ece, tolerance) => Grade::Good,
            false => Grade::Excellent,
        };
        // A test that failed says more than the signs of noisy bins.
        let is_mostly_tilt = is_tilted && gap.abs() < 0.7 * line_error;
        let direction = match self.direction(tilt) {
            _ if has_more_mistakes == Some(true) => Direction::Overconfident,
            _ if has_more_mistakes == Some(false) => Direction::Underconfident,
            _ if is_mostly_tilt && tilt < 0.0 => Direction::Overconfident,
            _ if is_mostly_tilt => Direction::Underconfident,
            Direction::Mixed if is_shifted && gap > 0.0 => Direction::Understated,
            Direction::Mixed if is_shifted => Direction::Overstated,
            direction => direction,
        };
        let p_value = checks.iter().map(|check| check.p_value).fold(1.0, f64::min);
        let is_ratio_off = is_shifted && gap.abs() > relative;
        Verdict {
            grade,
            direction,
            p_value,
            is_beyond_chance: p_value < level,
            is_ratio_off,
            tail,
            is_tail_inner: tail.is_some_and(|own| self.is_inner(&own)),
            clearance,
        }
    }

    /// An accurate model's mistakes are rare events, however common the event is. Gives whether there are too many, if
    /// they are off by a third on both sides of a half, among all the predictions or among the surest.
    fn misjudges_mistakes(&self, level: f64) -> Option<bool> {
        let mistakes = |cut: f64| {
            let side = |test: &dyn Fn(f64) -> bool| {
                self.bins.iter().filter(|bin| test(bin.predicted())).copied().reduce(|a, b| a.join(&b))
            };
            let (low, high) = (side(&|p| p <= cut)?, side(&|p| p > 1.0 - cut)?);
            let counts = [low.events + high.mass - high.events, low.expected + high.mass - high.expected];
            Some((
                counts.map(|own| own.max(0.0)),
                low.variance() + high.variance(),
                low.excess() * high.excess() < 0.0,
            ))
        };
        let ([all, _], ..) = mistakes(0.5)?;
        let widening = self.total.variance() / self.total.independent_variance;
        [0.5, SURE].into_iter().find_map(|cut| {
            let ([made, promised], variance, is_on_both_sides) = mistakes(cut)?;
            // The root of a count has a nearly normal law.
            let z = 2.0 * (made.sqrt() - promised.sqrt()) * (promised / variance / widening).sqrt();
            let matters = !(1.0 / MISTAKE_RATIO..=MISTAKE_RATIO).contains(&(made / promised))
                && (made - promised).abs() > SHARE_OF_OUTCOMES * all;
            (is_on_both_sides && matters && 2.0 * normal_above(z.abs()) < level).then_some(made > promised)
        })
    }

    fn is_inner(&self, run: &Bin) -> bool {
        let mass = |is_beyond: &dyn Fn(&Bin) -> bool| {
            self.bins.iter().filter(|bin| is_beyond(bin)).map(|bin| bin.mass).sum::<f64>()
        };
        mass(&|bin| bin.low < run.low).min(mass(&|bin| bin.high > run.high)) >= LEAST_TAIL * self.total.mass
    }

    /// People act on the few most extreme predictions, and review the few doubtful ones. Either can be far off and hardly move the ECE.
    fn failed_tail(&self, tolerance: f64, level: f64) -> Option<Bin> {
        let join =
            |sum: &mut Option<Bin>, bin: &Bin| Some(*sum.insert(sum.map_or(*bin, |sum| sum.join(bin))));
        let bins = self.allowing_for_rounding().bins;
        let tails = bins.iter().scan(None, join).chain(bins.iter().rev().scan(None, join));
        let widening = (self.total.variance() / self.total.independent_variance).sqrt();
        let fails = |tail: &Bin| {
            let (effect, share) = (tail.gap().abs(), tail.mass / self.total.mass);
            let p_value = || 4.0 * self.bins.len() as f64 * widened_p(tail.gap_p() / 2.0, widening);
            let rarer = self.total.events.min(self.total.mass - self.total.events);
            let is_ratio_off = !(1.0 / TAIL_RATIO..=TAIL_RATIO).contains(&tail.rarer_ratio())
                && (effect > LEAST_GAP || tail.excess().abs() > SHARE_OF_OUTCOMES * rarer);
            (LEAST_TAIL..1.0).contains(&share)
                && tail.rows >= FEWEST_IN_TAIL
                && (effect > tolerance && share < 0.5 || is_ratio_off)
                && p_value() < level
        };
        let inner = bins.get(1..bins.len() - 1).unwrap_or_default();
        let runs = (0..inner.len()).flat_map(|first| inner[first..].iter().scan(None, join));
        let is_far_off = |run: &Bin| {
            (run.gap().abs() > tolerance || run.is_ratio_far_off())
                && fails(run)
                && self.is_inner(run)
                && inner.len().pow(2) as f64 * widened_p(run.gap_p() / 2.0, widening) < level
        };
        let by_excess = |a: &Bin, b: &Bin| a.excess().abs().total_cmp(&b.excess().abs());
        let strength = |run: &Bin| run.excess().powi(2) / run.variance();
        let by_strength = |a: &Bin, b: &Bin| strength(a).total_cmp(&strength(b));
        let both = [runs.filter(is_far_off).max_by(by_strength), tails.filter(fails).max_by(by_excess)];
        let found = both.into_iter().flatten().max_by(by_strength)?;
        self.bins
            .iter()
            .filter(|bin| found.low <= bin.low && bin.high <= found.high)
            .copied()
            .reduce(|a, b| a.join(&b))
    }

    /// A prediction of exactly 0 may be a rounded one, of up to half the next value. The same goes for 1.
    fn allowing_for_rounding(&self) -> Self {
        let (mut loose, last) = (self.clone(), self.bins.len() - 1);
        for (end, next, certain) in [(0, last.min(1), 0.0), (last, last.saturating_sub(1), 1.0)] {
            let (step, bin) = ((self.bins[next].predicted() - certain).abs(), &mut loose.bins[end]);
            if bin.predicted() == certain {
                let is_a_grid = COARSE_STEPS.iter().any(|own| (own - step).abs() < 1e-9);
                let most = if is_a_grid { step / 2.0 } else { ROUNDING_GAP };
                bin.loosen(bin.gap().abs().min(most).min(if next == end { 1.0 } else { step / 2.0 }));
                loose.total.expected += bin.expected - self.bins[end].expected;
                loose.total.independent_variance += bin.independent_variance;
                loose.total.step_sum += bin.step_sum;
            }
        }
        loose
    }

    /// Noise raises the ECE on average, so a one-sided 99% bound on it is cautious already, unless the bins are few.
    /// Then the bound on the gap takes over.
    fn clearance(&self, tolerance: f64) -> Clearance {
        let Bin { mass, noise_mass, .. } = self.total;
        let variance = |bin: &Bin| bin.variance().max(bin.seen_variance);
        let within: f64 = self.bins.iter().map(variance).sum();
        // One row more keeps rows that happen to show no spread from claiming certainty.
        let step = if self.total.step_sum > 0.0 {
            self.total.step_sum / self.total.independent_variance
        } else {
            noise_mass / mass
        };
        let error = (within.max(variance(&self.total)) + step * step).sqrt() / mass;
        let noise = self.bins.iter().map(|bin| 0.8 * variance(bin).sqrt()).sum::<f64>() / mass;
        let of_gap = Clearance::new(self.total.gap(), error, tolerance);
        Clearance {
            bound: of_gap.bound.max(self.ece() + 2.326 * error).min(1.0),
            by_chance: of_gap.by_chance.max(noise + 3.5 * error),
            tolerance,
        }
    }

    /// Whichever accounts for most of the error: one sign throughout, or a change of sign in the middle. A bump
    /// there looks like such a change too, so the `slope`, in standard errors, must agree.
    fn direction(&self, slope: f64) -> Direction {
        let too_extreme = |middle: f64| -> f64 {
            self.bins
                .iter()
                .map(|bin| if bin.predicted() < middle { bin.excess() } else { -bin.excess() })
                .sum()
        };
        let tilts = [too_extreme(0.5), too_extreme(self.total.predicted())];
        let tilt = if tilts[0].abs() > tilts[1].abs() { tilts[0] } else { tilts[1] };
        let (shift, error) = (self.total.excess(), self.ece() * self.total.mass);
        match () {
            _ if shift.abs().max(tilt.abs()) < error / 2.0 => Direction::Mixed,
            _ if shift.abs() >= 0.9 * tilt.abs() && shift > 0.0 => Direction::Understated,
            _ if shift.abs() >= 0.9 * tilt.abs() => Direction::Overstated,
            _ if tilt > 0.0 && slope <= -Z_95 => Direction::Overconfident,
            _ if tilt <= 0.0 && slope >= Z_95 => Direction::Underconfident,
            _ => Direction::Mixed,
        }
    }
}

impl Bin {
    /// Whether the rarer outcome comes far too often or too seldom, by more than rounding could make.
    pub fn is_ratio_far_off(&self) -> bool {
        !(1.0 / TAIL_RATIO..=TAIL_RATIO).contains(&self.rarer_ratio())
            && self.gap().abs() > LEAST_GAP
            && self.predicted().fract() > 0.0
    }
    /// Observed over expected for whichever outcome is predicted less often, so that the choice of the
    /// positive class cannot change a verdict.
    pub fn rarer_ratio(&self) -> f64 {
        if self.predicted() <= 0.5 {
            self.events / self.expected
        } else {
            (self.mass - self.events) / (self.mass - self.expected)
        }
    }
}
