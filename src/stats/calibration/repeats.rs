//! Errors that go with single predicted values, as in a lookup table, and cancel within any range of them.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::stats::tails::normal_above;
use crate::stats::{Check, Rows};

/// With fewer values the bins tell them apart already, and the normal law is too rough.
const VALUES: std::ops::RangeInclusive<usize> = 30..=900;
const ROWS_PER_VALUE: usize = 10;

/// The mean size of a value's error, taken as Gaussian, from the products of errors over pairs of rows that share a
/// value. Those average 0 if every value is right. `None` unless the values are few and repeat. `variance` is that of a
/// row's error if they are. Also gives how closely the errors at one value go together.
pub fn error_by_value(
    [predicted, y]: [&[f64]; 2],
    variance: &dyn Fn(usize) -> f64,
    rows: Rows,
    tolerance: f64,
) -> Option<(Check, f64)> {
    let mut sums = IndexMap::<u64, [f64; 6], FxBuildHasher>::default();
    for row in rows.iter() {
        let (p, weight) = (predicted[row.at], row.weight);
        let (error, variance) = (weight * (y[row.at] - p), weight * weight * variance(row.at));
        let terms = [error, error * error, weight, weight * weight, variance, variance * variance];
        sums.entry(p.to_bits())
            .or_default()
            .iter_mut()
            .zip(terms)
            .for_each(|(sum, term)| *sum += row.count * term);
        (sums.len() <= *VALUES.end()).then_some(())?;
    }
    (VALUES.contains(&sums.len()) && rows.total() as usize >= ROWS_PER_VALUE * sums.len()).then_some(())?;
    // Each value counts by its rows, and not by their square.
    let total = |term: fn(&[f64; 6]) -> f64, power: i32| {
        sums.values().map(|own| term(own) / own[2].powi(power)).filter(|own| own.is_finite()).sum::<f64>()
    };
    let (products, pairs) =
        (total(|own| own[0] * own[0] - own[1], 1), total(|own| own[2] * own[2] - own[3], 1));
    let variance = 2.0 * total(|own| own[4] * own[4] - own[5], 2);
    let square = products / pairs;
    let check = Check {
        effect: 0.8 * square.max(0.0).sqrt(),
        tolerance,
        // The sum is skewed, as a χ² is, so its size is discounted.
        p_value: normal_above(0.75 * products / variance.sqrt()),
    };
    (variance > 0.0).then(|| (check, square * total(|own| own[3], 0) / total(|own| own[1], 0)))
}
