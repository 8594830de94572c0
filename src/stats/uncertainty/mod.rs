//! Splitting an ensemble's uncertainty, and abstaining on the least certain rows.

mod certify;
mod decomposition;
mod selective;

pub use certify::{RISK, Refusal, accuracy_threshold, coverage_threshold, rows_needed};
pub use decomposition::{Parts, entropy};
pub use selective::RiskCurve;
