//! A chart as data, and the one place that calls plotters.

mod format;
mod spec;

pub use format::Format;
pub use spec::{Axis, Chart, Ink, Mark, MarkKind, Point, Scale, Shape, Tone};
