//! Weights that depend on the outcome, as when non-events are sampled down.
//!
//! Σw²p(1 − p) takes a row's weight as fixed whichever way it turns out, so it is then far from the variance.

use super::{Bin, Edges, Forecasts};
use crate::stats::Rows;

/// In standard deviations.
const BEYOND_CHANCE: f64 = 3.0;

/// For the non-events and the events of one bin: Σ 1, Σ w and Σ w².
type Moments = [[f64; 3]; 2];

fn moments(forecasts: Forecasts, rows: Rows, edges: &Edges) -> Vec<Moments> {
    let mut bins = vec![Moments::default(); edges.count()];
    for row in rows.iter() {
        let y = forecasts.y[row.at];
        for (sums, share) in bins[edges.find(forecasts.p[row.at])].iter_mut().zip([1.0 - y, y]) {
            sums[0] += share * row.count;
            sums[1] += share * row.mass();
            sums[2] += share * row.noise_mass();
        }
    }
    bins
}

/// Whether events and non-events with like predictions differ in weight, by a stratified permutation test.
pub(super) fn weights_follow_outcome(forecasts: Forecasts, rows: Rows, edges: &Edges) -> bool {
    if rows.weight.is_none() {
        return false;
    }
    let (mut excess, mut variance) = (0.0, 0.0);
    for [others, events] in moments(forecasts, rows, edges) {
        let [count, mass, squares] = [0, 1, 2].map(|power| others[power] + events[power]);
        if count > 1.0 {
            excess += events[1] - events[0] * mass / count;
            // The floor keeps rounding among equal weights from passing for a difference.
            let scatter = (squares - mass * mass / count).max(1e-9 * squares);
            variance += events[0] * others[0] / count * scatter / (count - 1.0);
        }
    }
    excess * excess > BEYOND_CHANCE * BEYOND_CHANCE * variance
}

/// For a row with the prediction p, w₁(1 − p) + w₀p, where w₁ and w₀ are the weights of the events and non-events in its
/// bin. Under a calibrated model the sandwich Σw²(y − p)² has the mean Σ w·p(1 − p) times this. The sandwich itself is
/// 0 in a bin with no event. `None` if the weights do not follow the outcome.
fn steps<'e>(forecasts: Forecasts, rows: Rows, edges: &'e Edges) -> Option<impl Fn(f64) -> f64 + use<'e>> {
    if !weights_follow_outcome(forecasts, rows, &Edges::for_verdicts()) {
        return None;
    }
    let moments = moments(forecasts, rows, edges);
    let sum = |side: usize, power: usize| moments.iter().map(|bin| bin[side][power]).sum::<f64>();
    let usual = [0, 1].map(|side| sum(side, 2) / sum(side, 1));
    Some(move |p: f64| {
        let bin = moments[edges.find(p)];
        // One row of the usual weight stands in where the bin has none of that outcome.
        let [other, event] =
            [0, 1].map(|side| (bin[side][2] + usual[side] * usual[side]) / (bin[side][1] + usual[side]));
        event * (1.0 - p) + other * p
    })
}

/// Gives each bin the variance of its excess under such weights.
pub(super) fn allow_for_sampling(bins: &mut [Bin], forecasts: Forecasts, rows: Rows, edges: &Edges) {
    let Some(step) = steps(forecasts, rows, edges) else { return };
    bins.iter_mut().for_each(|bin| (bin.independent_variance, bin.step_sum) = (0.0, 0.0));
    for row in rows.iter() {
        let p = forecasts.p[row.at];
        let (bin, step) = (&mut bins[edges.find(p)], step(p));
        let variance = row.mass() * p * (1.0 - p) * step;
        bin.independent_variance += variance;
        bin.step_sum += variance * step;
    }
}

/// The variance of Σ w·factor(p)·(y − p) under such weights.
pub(super) fn sampled_variance(forecasts: Forecasts, rows: Rows, factor: fn(f64) -> f64) -> Option<f64> {
    let edges = rows.weight.map(|_| Edges::for_verdicts())?;
    let step = steps(forecasts, rows, &edges)?;
    let term = |p: f64| factor(p).powi(2) * p * (1.0 - p) * step(p);
    Some(rows.iter().map(|row| row.mass() * term(forecasts.p[row.at])).sum())
}
