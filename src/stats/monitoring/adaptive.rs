//! Conformal thresholds that learn from their own misses. Their guarantees hold for any sequence of scores.

use crate::stats::Level;
use crate::stats::conformal::{SortedScores, Threshold};

pub trait OnlineThreshold {
    /// The next score is covered if it is no larger than this.
    fn threshold(&self) -> f64;

    fn learn(&mut self, is_miss: bool);

    /// Meets the next score, and says whether it was covered.
    fn meet(&mut self, score: f64) -> bool {
        let is_covered = score <= self.threshold();
        self.learn(!is_covered);
        is_covered
    }
}

/// The static threshold learns nothing.
impl OnlineThreshold for Threshold {
    fn threshold(&self) -> f64 {
        self.value
    }

    fn learn(&mut self, _is_miss: bool) {}
}

/// Quantile tracking: q ← q + step·(miss − α).
pub struct Tracker {
    threshold: f64,
    step: f64,
    alpha: f64,
}

impl Tracker {
    pub fn new(start: f64, step: f64, alpha: Level) -> Self {
        Self { threshold: start, step, alpha: alpha.value() }
    }

    /// A tenth of the scores' standard deviation, or a small step if they are all alike.
    pub fn default_step(variance: f64) -> f64 {
        if variance > 0.0 && variance.is_finite() { variance.sqrt() / 10.0 } else { 0.01 }
    }

    /// The most that the miss rate can differ from α after `rows` scores, when they and the start lie
    /// within a range this long.
    pub fn bound(&self, range: f64, rows: u64) -> f64 {
        (range + self.step) / (self.step * rows as f64)
    }
}

impl OnlineThreshold for Tracker {
    fn threshold(&self) -> f64 {
        self.threshold
    }

    fn learn(&mut self, is_miss: bool) {
        self.threshold += self.step * (f64::from(is_miss) - self.alpha);
    }
}

/// Adaptive conformal inference (Gibbs and Candès 2021): αₜ ← αₜ + γ·(α − miss), never clipped.
pub struct Aci<'a> {
    reference: &'a SortedScores,
    alpha: f64,
    gamma: f64,
    /// αₜ is worked out from these counts, so that rounding errors do not pile up.
    seen: u64,
    missed: u64,
}

impl<'a> Aci<'a> {
    pub fn new(reference: &'a SortedScores, gamma: f64, alpha: Level) -> Self {
        Self { reference, alpha: alpha.value(), gamma, seen: 0, missed: 0 }
    }

    /// The most that the miss rate can differ from α after `rows` scores.
    pub fn bound(&self, rows: u64) -> f64 {
        (self.alpha.max(1.0 - self.alpha) + self.gamma) / (self.gamma * rows as f64)
    }
}

impl OnlineThreshold for Aci<'_> {
    fn threshold(&self) -> f64 {
        // Keeps a product that should be whole from being rounded up to the next rank.
        const DUST: f64 = 1e-7;
        let level = self.alpha + self.gamma * (self.seen as f64 * self.alpha - self.missed as f64);
        self.reference.kth(((self.reference.rows() + 1) as f64 * (1.0 - level) - DUST).ceil() as u64)
    }

    fn learn(&mut self, is_miss: bool) {
        self.seen += 1;
        self.missed += u64::from(is_miss);
    }
}
