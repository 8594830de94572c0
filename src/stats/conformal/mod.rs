//! Split conformal prediction: scores, the threshold that guarantees coverage, and what chance does to it.

mod beta_binomial;
mod coverage;
mod sets;
mod threshold;

pub use coverage::{Coverage, CoverageDistribution, Sums, coverage_at_levels};
pub use sets::{SetRule, uniform};
pub(super) use threshold::first_that;
pub use threshold::{SortedScores, Threshold, rank, rows_needed};
