//! Weighted means and rates, with intervals that respect weights and clusters.

use rustc_hash::FxHashMap;

use super::{Estimate, Rows, StatResult, Undefined, tails};

/// The weighted mean of `value(position)`.
pub fn mean(rows: Rows, value: impl Fn(usize) -> f64) -> StatResult<f64> {
    let (sum, mass) = rows
        .iter()
        .fold((0.0, 0.0), |(sum, mass), row| (sum + row.mass() * value(row.at), mass + row.mass()));
    if mass > 0.0 { Ok(sum / mass) } else { Err(Undefined::NO_ROWS) }
}

/// Estimates the variance of Σ weight × residual, for residuals of mean zero, with the number of
/// independent units behind it. Residuals are summed within each cluster before squaring.
pub fn variance_of_sum(rows: Rows, residual: impl Fn(usize) -> f64) -> (f64, f64) {
    let Some(cluster) = rows.cluster else {
        let squares = rows.iter().map(|row| row.noise_mass() * residual(row.at).powi(2)).sum();
        return (squares, rows.effective_size());
    };
    let mut sums = FxHashMap::<u32, f64>::default();
    // Squares are accumulated as the sums grow, so that the result never depends on the map's order.
    let mut squares = 0.0;
    for row in rows.iter() {
        let sum = sums.entry(cluster[row.at]).or_default();
        let step = row.mass() * residual(row.at);
        squares += step * (2.0 * *sum + step);
        *sum += step;
    }
    (squares.max(0.0), sums.len() as f64)
}

/// Satterthwaite's degrees of freedom for [`variance_of_sum`]: the number of units if they are alike and Gaussian, and
/// fewer where some are far larger.
pub fn units_in_variance(rows: Rows, residual: &dyn Fn(usize) -> f64) -> f64 {
    let mut sums = vec![
        0.0;
        rows.cluster.map_or(0, |codes| rows
            .iter()
            .map(|row| codes[row.at] as usize + 1)
            .max()
            .unwrap_or(0))
    ];
    let mut units = Vec::new();
    for row in rows.iter() {
        match rows.cluster {
            Some(codes) => sums[codes[row.at] as usize] += row.mass() * residual(row.at),
            None => units.push((row.count, row.weight * residual(row.at))),
        }
    }
    units.extend(sums.into_iter().map(|sum| (1.0, sum)));
    let moment = |power: i32| units.iter().map(|(count, own)| count * own.powi(power)).sum::<f64>();
    3.0 * moment(2).powi(2) / moment(4)
}

/// What a variance summed over G clusters is multiplied by, so that a normal interval from it is Student's with
/// G − 1 degrees of freedom.
pub fn few_clusters_factor(clusters: f64) -> f64 {
    let freedom = (clusters - 1.0).max(1.0);
    (tails::t_critical(freedom) / tails::Z_95).powi(2) * (freedom + 1.0) / freedom
}

/// [`variance_of_sum`] for a normal interval, allowing for how few the clusters are.
pub fn clustered_variance(rows: Rows, residual: &dyn Fn(usize) -> f64) -> f64 {
    let (variance, clusters) = variance_of_sum(rows, residual);
    variance * few_clusters_factor(clusters)
}

/// The weighted mean with its 95% t interval. A single row or cluster gives no interval.
pub fn mean_with_interval(rows: Rows, value: impl Fn(usize) -> f64) -> StatResult<Estimate> {
    let centre = mean(rows, &value)?;
    let (variance, units) = variance_of_sum(rows, |at| value(at) - centre);
    if units < 2.0 || !variance.is_finite() {
        return Ok(centre.into());
    }
    let error = (variance * units / (units - 1.0)).sqrt() / rows.mass();
    let reach = tails::t_critical(units - 1.0) * error;
    Ok(Estimate::between(centre, centre - reach, centre + reach))
}

/// The weighted mean of a value in [0, 1], with Wilson's 95% interval at the effective sample size.
/// Clusters shrink that size by their design effect.
pub fn rate(rows: Rows, value: impl Fn(usize) -> f64) -> StatResult<Estimate> {
    let share = mean(rows, &value)?;
    Ok(tails::wilson(share, rate_size(rows, share, value)))
}

/// How many independent, equally weighted rows would measure this share as precisely.
pub fn rate_size(rows: Rows, share: f64, value: impl Fn(usize) -> f64) -> f64 {
    let mut size = rows.effective_size();
    if rows.cluster.is_some() {
        let (variance, clusters) = variance_of_sum(rows, |at| value(at) - share);
        let clustered = if variance > 0.0 {
            share * (1.0 - share) * rows.mass().powi(2) / variance / few_clusters_factor(clusters)
        } else {
            clusters
        };
        size = size.min(clustered.max(1.0));
    }
    size
}

/// How many independent rows a finite-sample bound may count on: Kish's size, of whole clusters if there are any.
pub fn independent_rows(rows: Rows) -> f64 {
    rows.mass().powi(2) / variance_of_sum(rows, |_| 1.0).0
}

/// Hoeffding's 95% bound on the error of a mean of values from −1 to 1: √(2 ln(2/δ) / n).
pub fn hoeffding_reach(rows: Rows) -> f64 {
    (2.0 * (2.0_f64 / 0.05).ln() / independent_rows(rows)).sqrt()
}

/// The correlation of two residuals of mean zero in one cluster. Large clusters count by their rows, and not by their pairs.
pub fn likeness(rows: Rows, residual: &dyn Fn(usize) -> f64) -> f64 {
    let Some(cluster) = rows.cluster else { return 0.0 };
    let mut sums = vec![[0.0; 4]; rows.iter().map(|row| cluster[row.at] as usize + 1).max().unwrap_or(0)];
    for row in rows.iter() {
        let (sum, own) = (&mut sums[cluster[row.at] as usize], residual(row.at));
        let terms = [row.mass(), row.noise_mass(), row.mass() * own, row.noise_mass() * own * own];
        sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    }
    sums.retain(|own| own[0] > 0.0);
    let over_pairs =
        |at: usize| sums.iter().map(|own| (own[at] * own[at] - own[at + 1]) / own[0]).sum::<f64>();
    let variance = mean(rows, |at| residual(at).powi(2)).unwrap_or(0.0);
    Some(over_pairs(2) / over_pairs(0) / variance)
        .filter(|own| own.is_finite())
        .map_or(0.0, |own| own.clamp(0.0, 1.0))
}

/// Kish's effective size of rows whose residuals are so alike within a cluster. A sandwich estimate hangs on the few
/// largest clusters, and is far too small whenever they happen to err little. This does not.
pub fn size_given_likeness(rows: Rows, likeness: f64) -> f64 {
    let of_clusters = if likeness > 0.0 { likeness / independent_rows(rows) } else { 0.0 };
    1.0 / (of_clusters + (1.0 - likeness) / rows.effective_size())
}
