//! The back-tests of a rating grade: is its predicted rate too low for the events seen?

use statrs::function::beta::beta_reg;

use super::Bin;
use super::chance::at_least;
use crate::stats::tails::normal_above;

/// One-sided p-values; small ones say that the risk is understated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GradeTests {
    /// P(X ≥ events) for X ~ Binomial(rows, predicted rate).
    pub binomial: f64,
    /// P(rate ≤ predicted) for rate ~ Beta(events + ½, rows − events + ½).
    pub jeffreys: f64,
}

impl GradeTests {
    /// Weights and clusters shrink the rows, and the events with them, to the effective sample size.
    pub fn new(grade: &Bin) -> Self {
        let (size, p) = (grade.effective_size(), grade.predicted());
        let events = grade.observed() * size;
        let variance = size * p * (1.0 - p);
        // statrs's continued fraction stops early on very large grades, where the normal is as good.
        if variance > 1e4 {
            let beyond = |count: f64| {
                let z = (count - size * p) / variance.sqrt();
                normal_above(z - (1.0 - 2.0 * p) / variance.sqrt() * (z * z - 1.0).min(100.0) / 6.0)
            };
            return Self { binomial: beyond(events - 0.5), jeffreys: beyond(events) };
        }
        Self { binomial: at_least(events, size, p), jeffreys: beta_reg(events + 0.5, size - events + 0.5, p) }
    }
}
