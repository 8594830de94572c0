//! The rule that turns a binned result into a grade.

use super::{Bin, Binned};

/// Observed over expected outside this range matters, however small the ECE.
const TOLERATED_RATIO: std::ops::RangeInclusive<f64> = 0.8..=1.25;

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
    /// Within chance, on enough rows to rule out a poor model.
    Good,
    /// Within chance, but so might a poor model be.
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
    /// The tests of the gap and of the ECE together, by Bonferroni.
    pub p_value: f64,
    pub is_beyond_chance: bool,
    /// The rarer outcome's observed over expected count is beyond chance and outside 0.8 to 1.25.
    pub is_ratio_off: bool,
}

impl Verdict {
    pub fn is_miscalibrated(&self) -> bool {
        self.grade >= Grade::Miscalibrated
    }
}

impl Binned {
    /// Grades the rows. A calibrated model is called miscalibrated with probability at most `level`.
    pub fn judge(&self, limits: Limits, level: f64) -> Verdict {
        let (ece, gap_p) = (self.ece(), self.total.gap_p());
        let p_value = (2.0 * gap_p.min(self.ece_p())).min(1.0);
        let is_beyond_chance = p_value < level;
        let is_ratio_off = 2.0 * gap_p < level && !TOLERATED_RATIO.contains(&self.total.rarer_ratio());
        let grade = if is_ratio_off || (is_beyond_chance && exceeds(ece, limits.excellent)) {
            if exceeds(ece, limits.poor) { Grade::Poor } else { Grade::Miscalibrated }
        } else if !self.could_show_a_fault(limits) {
            Grade::TooFew
        } else if !exceeds(ece, limits.excellent) {
            Grade::Excellent
        } else {
            Grade::Good
        };
        Verdict { grade, direction: self.direction(), p_value, is_beyond_chance, is_ratio_off }
    }

    /// The intervals rule out both a poor ECE and a doubled rate of the rarer outcome.
    fn could_show_a_fault(&self, limits: Limits) -> bool {
        let predicted = self.total.predicted();
        let (low, high) = self.total.gap_estimate().interval.unwrap_or((-1.0, 1.0));
        let rules_out_doubling = if predicted <= 0.5 { high < predicted } else { -low < 1.0 - predicted };
        rules_out_doubling && self.ece_estimate().interval.is_some_and(|(_, high)| high <= limits.poor)
    }

    /// Whichever accounts for most of the error: one sign throughout, or a change of sign in the middle.
    pub fn direction(&self) -> Direction {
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
            _ if tilt > 0.0 => Direction::Overconfident,
            _ => Direction::Underconfident,
        }
    }
}

impl Bin {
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
