//! Abstention thresholds with a finite-sample guarantee. Rows with doubt at or under one are kept.
//!
//! The tests are exact binomial ones, so they use counts and not weights.

use crate::stats::conformal::first_that;
use crate::stats::tails::{binomial_at_least, binomial_at_most};
use crate::stats::{Level, Rows, kth_smallest};

/// The chance that a certified threshold misses its target.
pub const RISK: f64 = 0.05;

/// Each test keeps about this share of the rows more than the last.
const STEP: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    /// Even a flawless model would need this many rows.
    TooFewRows { needed: u64 },
    /// The first and strictest test failed, on these rows.
    NotAccurateEnough { kept: u64, wrong: u64 },
}

/// The least n with targetⁿ ≤ [`RISK`].
pub fn rows_needed(target: Level) -> u64 {
    (RISK.ln() / target.value().ln()).ceil() as u64
}

/// The loosest threshold at which kept rows are right at least `target` of the time, by fixed-sequence
/// testing (Angelopoulos and others 2021, Learn then Test). Takes rows by rising doubt.
pub fn accuracy_threshold(
    doubt: &[f64],
    sorted: Rows,
    is_wrong: impl Fn(usize) -> bool,
    target: Level,
) -> Result<f64, Refusal> {
    let (all, needed) = (sorted.total(), rows_needed(target));
    if all < needed {
        return Err(Refusal::TooFewRows { needed });
    }
    // At the bare minimum one early error would end the sequence, so it starts later where rows allow.
    // Where it starts depends on no outcome, so the guarantee stands.
    let mut next_test = needed.saturating_mul(3).min(all / 4).max(needed).max(all / 10);
    let (mut kept, mut wrong, mut passed) = (0, 0, None);
    let mut rows = sorted.iter().peekable();
    while let Some(row) = rows.next() {
        kept += row.count as u64;
        wrong += if is_wrong(row.at) { row.count as u64 } else { 0 };
        if rows.peek().is_some_and(|next| kept < next_test || doubt[next.at] == doubt[row.at]) {
            continue;
        }
        if binomial_at_most(wrong, kept, target.complement().value()) > RISK {
            break;
        }
        passed = Some(doubt[row.at]);
        next_test = kept + (all as f64 * STEP).ceil() as u64;
    }
    passed.ok_or(Refusal::NotAccurateEnough { kept, wrong })
}

/// The strictest threshold that keeps at least `target` of new rows: an order statistic's tolerance limit.
pub fn coverage_threshold(doubt: &[f64], rows: Rows, target: Level) -> Result<f64, Refusal> {
    let all = rows.total();
    let rank = first_that(all + 1, |rank| binomial_at_least(rank, all, target.value()) <= RISK);
    kth_smallest(doubt, rows, rank).ok_or(Refusal::TooFewRows { needed: rows_needed(target) })
}
