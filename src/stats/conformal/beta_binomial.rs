//! How many of m test scores fall at or under the k-th smallest of n calibration scores.
//!
//! The count is beta-binomial(m, k, n + 1 − k). It is at most x exactly when the k + x smallest of all the
//! scores include k or more calibration scores, so its tail is a hypergeometric one. That form is short to
//! sum and near normal when long, however unequal m and n are.

use crate::stats::tails::normal_above;

/// Above this variance the normal tail is right to three figures, and the sum would be long.
const NORMAL_VARIANCE: f64 = 1e6;

/// Terms this far under the largest no longer matter.
const NEGLIGIBLE: f64 = 1e-40;

/// P(at most `covered` of `tested` rows are covered), for 1 ≤ `rank` ≤ `rows`.
pub(super) fn at_most(covered: u64, tested: u64, rank: u64, rows: u64) -> f64 {
    if covered >= tested {
        return 1.0;
    }
    hypergeometric_at_least(rank as f64, rank as f64 + covered as f64, rows as f64, tested as f64)
}

/// P(`wanted` or more marked items among `draws`), drawing from `marked` + `others` without replacement.
fn hypergeometric_at_least(wanted: f64, draws: f64, marked: f64, others: f64) -> f64 {
    let all = marked + others;
    let mean = draws * marked / all;
    let variance = mean * others / all * (all - draws) / (all - 1.0);
    if variance > NORMAL_VARIANCE {
        return normal_above((wanted - 0.5 - mean) / variance.sqrt());
    }
    // Terms are taken relative to the central one, since factorials of large counts keep too few digits.
    let next_over = |x: f64| (marked - x) * (draws - x) / ((x + 1.0) * (others - draws + x + 1.0));
    let (least, most) = ((draws - others).max(0.0), draws.min(marked));
    let centre = mean.round().clamp(least, most);
    let (mut tail, mut total) = (0.0, 0.0);
    let mut add = |x: f64, term: f64| {
        total += term;
        tail += if x >= wanted { term } else { 0.0 };
    };
    add(centre, 1.0);
    let (mut x, mut term) = (centre, 1.0);
    while x < most && term > NEGLIGIBLE && x + 1.0 > x {
        term *= next_over(x);
        x += 1.0;
        add(x, term);
    }
    (x, term) = (centre, 1.0);
    while x > least && term > NEGLIGIBLE && x - 1.0 < x {
        x -= 1.0;
        term /= next_over(x);
        add(x, term);
    }
    tail / total
}
