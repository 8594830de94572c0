//! The mathematics: slices in, plain structs out. Nothing here knows columns, settings or wording.

pub mod calibration;
pub mod conformal;
pub mod decision;
pub mod forecasts;
pub mod monitoring;
pub mod recalibration;
pub mod regression;
pub mod subgroups;
pub mod survival;
pub mod uncertainty;
pub mod validation;

mod association;
mod check;
mod difference;
mod estimate;
mod exponential;
pub mod lanes;
mod level;
mod logistic;
mod mean;
mod order;
pub mod pooling;
pub mod random;
pub mod rating;
mod rows;
mod sampling;
mod spikes;
mod spline;
pub mod tails;

pub use association::{correlation, spread_misfit};
pub use check::{Check, Clearance, Z_CLEAR, two_figures};
pub use difference::Difference;
pub use estimate::{Defined, Estimate, StatResult, Undefined};
pub use exponential::exp;
pub use level::Level;
pub use logistic::{complement, finite_logits, logit, sigmoid, softmax, top_label};
pub use mean::{
    clustered_variance, few_clusters_factor, hoeffding_reach, independent_rows, likeness, mean,
    mean_with_interval, rate, rate_size, size_given_likeness, units_in_variance, variance_of_sum,
};
pub use order::{InOrder, Ordered, kth_smallest, part_of, percentiles, quantile_cuts, select, sorted_by};
pub use rows::{Row, Rows};
pub use sampling::thinned;
pub use spikes::{cases_at_grades, cases_at_spikes, new_spike};
pub use spline::Spline;
