//! The mathematics of subgroups.

mod baseline;
mod bias;
mod fairness;
mod leak;
mod search;
mod signal;

pub use baseline::Baseline;
pub use bias::{bias_p, shortfall_p};
pub use fairness::{ErrorRates, implied_fpr, implied_ppv, widest_gap};
pub use leak::{Screen, follows_true_class};
pub use search::{Condition, Levels, Rule, Sides};
pub use signal::{Signal, are_near_duplicates, candidates, event_signals};

use super::Rows;

/// At most `most` of the positions, spread evenly and in order. The offset within each stretch varies,
/// so that rows which come in a repeating pattern are not all caught at the same phase.
pub fn thinned(rows: Rows, most: usize) -> Vec<u32> {
    const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;
    if rows.len() <= most {
        return rows.filter(|_| true);
    }
    let start = |stretch: usize| (stretch as u64 * rows.len() as u64 / most as u64) as usize;
    let place = |stretch: usize| {
        let length = (start(stretch + 1) - start(stretch)) as f64;
        start(stretch) + ((stretch as f64 * GOLDEN_RATIO).fract() * length) as usize
    };
    (0..most).map(|stretch| rows.nth(place(stretch)).at as u32).collect()
}

/// Rising cut points without repeats, which divide finite values into about `parts` equal parts.
pub fn quantile_cuts(values: impl Iterator<Item = f64>, parts: usize) -> Vec<f64> {
    let mut sorted: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    radsort::sort(&mut sorted);
    let mut cuts: Vec<f64> =
        (1..parts).filter_map(|part| sorted.get(part * sorted.len() / parts).copied()).collect();
    cuts.dedup();
    cuts
}

/// Which of the parts (`cuts[k − 1]`, `cuts[k]`] holds a value.
pub fn part_of(cuts: &[f64], value: f64) -> usize {
    cuts.partition_point(|&cut| cut < value)
}
