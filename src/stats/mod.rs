//! The mathematics: slices in, plain structs out. Nothing here knows columns, settings or wording.

pub mod calibration;
pub mod conformal;
pub mod monitoring;
pub mod recalibration;
pub mod regression;
pub mod subgroups;
pub mod uncertainty;

mod association;
mod estimate;
mod exponential;
mod level;
mod logistic;
mod mean;
mod order;
pub mod random;
pub mod rating;
mod rows;
pub mod tails;

pub use association::{correlation, spread_misfit};
pub use estimate::{Defined, Estimate, Maybe, Undefined};
pub use exponential::exp;
pub use level::Level;
pub use logistic::{logit, sigmoid, softmax};
pub use mean::{mean, mean_with_interval, rate, rate_size, variance_of_sum};
pub use order::{kth_smallest, sorted_by};
pub use rows::{Row, Rows};
