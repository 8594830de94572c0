//! Maps from a model's probabilities to better ones: fitting them, applying them and choosing among them.

mod choice;
mod classes;
mod curve;
mod groups;
mod method;
mod monotone;
mod multicalibration;
mod parametric;
mod temperature;
mod vector;

pub use choice::{Contest, Standing};
pub use classes::{ClassLogits, one_against_rest};
pub use curve::{Curve, Score};
pub use groups::{ByGroup, GroupColumn, most_telling_columns};
pub use method::Method;
pub use multicalibration::{Patch, Patched};
pub use parametric::platt;
pub use temperature::{Temperature, temperature};
pub use vector::VectorScaling;
