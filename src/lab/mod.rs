//! The Lab: seeded experiments that train small networks, and answer with the dashboard's own panels.
//!
//! Each experiment has a folder, with its settings and its run in `mod.rs` and its wording in `view.rs`.
//! A run advances in short steps and knows no clock, so its caller decides when to draw and when to stop.

pub mod active_learning;
pub mod guarantee;
pub mod learning;
pub mod overconfidence;
pub mod regression;
pub mod two_kinds;
pub mod worlds;

mod bench;
mod experiment;
mod grades;
mod link;
mod phrases;
mod protocol;
mod sheet;

pub use bench::{Bench, EXPERIMENTS};
pub use experiment::{Experiment, Progress, Run};
pub use grades::Grades;
pub use link::Link;
pub use protocol::{Job, Reply};
pub use sheet::Sheet;
