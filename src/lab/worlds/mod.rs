//! Simulated problems, whose truth is known.

mod curve;
mod plane;

pub use curve::Curve;
pub use plane::{Place, Plane};
