//! Split conformal prediction: scores, the threshold that guarantees coverage, and what chance does to it.

mod beta_binomial;
mod sets;
mod threshold;

pub use sets::{SetRule, uniform};
pub use threshold::{SortedScores, Threshold, rank, rows_needed};
