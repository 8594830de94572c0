//! The Lab: seeded experiments that train small networks, and answer with the dashboard's own panels.
//!
//! An experiment that trains has its settings and its run in `mod.rs`, and its wording in `view.rs`. One that
//! only simulates has a file for each panel.
//! A run advances in short steps and knows no clock, so its caller decides when to draw and when to stop.

pub mod active_learning;
pub mod guarantee;
pub mod learning;
pub mod overconfidence;
pub mod regression;
pub mod two_kinds;
pub mod worlds;

mod bench;
mod conformal;
mod deployment;
mod ensembles;
mod exchangeability;
mod experiment;
mod figures;
mod forecasts;
mod grades;
mod link;
mod marginal;
mod parts;
mod phrases;
mod protocol;
mod recalibrators;
mod sheet;

pub use bench::{Bench, EXPERIMENTS, experiment};
pub use experiment::{Experiment, Progress, Run};
pub use figures::figures;
pub use grades::Grades;
pub use link::Link;
pub use protocol::{Job, Reply};
pub use sheet::Sheet;
