//! The conformal threshold: the ⌈(n + 1)(1 − α)⌉-th smallest of n calibration scores.
//!
//! Rows are repeated by their counts. Weights play no part, since the guarantee rests on ranks alone.

use super::beta_binomial;
use crate::stats::{Level, Rows, kth_smallest, select, sorted_by};

/// ⌈(n + 1)(1 − α)⌉, in exact arithmetic.
pub fn rank(rows: u64, alpha: Level) -> u64 {
    alpha.complement().ceil_of(rows + 1)
}

/// The fewest calibration rows that give a finite threshold: ⌈1/α⌉ − 1.
pub fn rows_needed(alpha: Level) -> u64 {
    first_that(1 << 40, |rows| rank(rows, alpha) <= rows)
}

/// The least number up to `most` that passes a test which, once passed, stays passed.
pub(in crate::stats) fn first_that(most: u64, passes: impl Fn(u64) -> bool) -> u64 {
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = low + (high - low) / 2;
        if passes(middle) { high = middle } else { low = middle + 1 }
    }
    low
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    /// Infinite when the rank exceeds the rows: then everything is covered.
    pub value: f64,
    pub rank: u64,
    /// How many calibration rows there were.
    pub rows: u64,
}

impl Threshold {
    pub fn fit(scores: &[f64], calibration: Rows, alpha: Level) -> Self {
        let blank = Self::of_rows(calibration.total(), alpha);
        Self { value: kth_smallest(scores, calibration, blank.rank).unwrap_or(blank.value), ..blank }
    }

    /// The same for scores that each count once.
    pub fn of_scores(mut scores: Vec<f64>, alpha: Level) -> Self {
        let blank = Self::of_rows(scores.len() as u64, alpha);
        Self { value: select(&mut scores, blank.rank).unwrap_or(blank.value), ..blank }
    }

    /// The rank alone, which is all that the law of coverage depends on.
    pub fn of_rows(rows: u64, alpha: Level) -> Self {
        Self { value: f64::INFINITY, rank: rank(rows, alpha), rows }
    }

    /// A score equal to the threshold is covered.
    pub fn covers(&self, score: f64) -> bool {
        score <= self.value
    }

    pub fn has_enough_rows(&self) -> bool {
        self.rank <= self.rows
    }

    /// The chance of covering no more than `covered` of `tested` rows that are exchangeable with the
    /// calibration rows. Tied scores can only make it smaller.
    pub fn chance_of_at_most(&self, covered: u64, tested: u64) -> f64 {
        if self.has_enough_rows() {
            beta_binomial::at_most(covered, tested, self.rank, self.rows)
        } else {
            f64::from(covered >= tested)
        }
    }

    /// The central range in which the coverage of `tested` such rows falls at least 95% of the time.
    pub fn band(&self, tested: u64) -> (f64, f64) {
        if tested == 0 {
            return (0.0, 1.0);
        }
        let quantile = |level: f64| {
            first_that(tested, |covered| self.chance_of_at_most(covered, tested) >= level) as f64
                / tested as f64
        };
        (quantile(0.025), quantile(0.975))
    }
}

/// Calibration scores in order, for those who need thresholds at many levels.
pub struct SortedScores {
    values: Vec<f64>,
    /// The running sum of the counts, where rows have counts.
    reached: Option<Vec<u64>>,
}

impl SortedScores {
    pub fn new(scores: &[f64], rows: Rows) -> Self {
        let order = sorted_by(scores, rows);
        let running = rows.pick(&order).iter().scan(0, |sum, row| {
            *sum += row.count as u64;
            Some(*sum)
        });
        Self {
            values: order.iter().map(|&at| scores[at as usize]).collect(),
            reached: rows.count.map(|_| running.collect()),
        }
    }

    pub fn rows(&self) -> u64 {
        self.rows_in_first(self.values.len())
    }

    /// The k-th smallest score, counting from 1: −∞ for k = 0, and +∞ past the end.
    pub fn kth(&self, k: u64) -> f64 {
        if k == 0 {
            return f64::NEG_INFINITY;
        }
        if k > self.rows() {
            return f64::INFINITY;
        }
        self.values[match &self.reached {
            Some(reached) => reached.partition_point(|&sum| sum < k),
            None => k as usize - 1,
        }]
    }

    pub fn threshold(&self, alpha: Level) -> Threshold {
        let blank = Threshold::of_rows(self.rows(), alpha);
        Threshold { value: self.kth(blank.rank), ..blank }
    }

    /// How many scores are no larger than `value`.
    pub fn at_most(&self, value: f64) -> u64 {
        self.rows_in_first(self.values.partition_point(|&score| score <= value))
    }

    fn rows_in_first(&self, places: usize) -> u64 {
        match &self.reached {
            Some(reached) if places > 0 => reached[places - 1],
            _ => places as u64,
        }
    }
}
