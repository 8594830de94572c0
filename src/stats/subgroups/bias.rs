//! Tests for a group of numeric predictions or of intervals.

use crate::stats::{Row, Rows, mean, tails, variance_of_sum};

/// The two-sided p-value of a t test that the mean residual is 0.
///
/// The variance is never taken as less than `pooled_variance`, that of all rows. With skewed errors, a
/// small group that happens to hold no large one has both a shifted mean and a small variance of its own.
pub fn bias_p(rows: Rows, residual: impl Fn(usize) -> f64, pooled_variance: f64) -> f64 {
    let Ok(bias) = mean(rows, &residual) else { return 1.0 };
    let (own, units) = variance_of_sum(rows, |at| residual(at) - bias);
    let pooled = pooled_variance * rows.iter().map(Row::noise_mass).sum::<f64>();
    let t = bias.abs() * rows.mass() / (own * units / (units - 1.0)).max(pooled).sqrt();
    if t.is_nan() { 1.0 } else { 2.0 * tails::t_above(units - 1.0, t) }
}

/// The chance of coverage this low if each row is covered with probability `target`. It is the exact
/// binomial tail, at the effective sample size where there are weights or clusters.
pub fn shortfall_p(rows: Rows, is_covered: impl Fn(usize) -> bool, target: f64) -> f64 {
    let Ok(share) = mean(rows, |at| f64::from(is_covered(at))) else { return 1.0 };
    let mut size = rows.effective_size();
    if rows.cluster.is_some() {
        let (variance, _) = variance_of_sum(rows, |at| f64::from(is_covered(at)) - target);
        size = size.min(target * (1.0 - target) * rows.mass().powi(2) / variance);
    }
    let trials = size.round();
    tails::binomial_at_most((share * trials - 1e-6).ceil() as u64, trials as u64, target)
}
