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
pub use leak::{Screen, follows_true_class, rank_agreement};
pub use search::{Condition, Levels, Rule, Sides};
pub use signal::{Signal, are_near_duplicates, candidates, event_signals};
