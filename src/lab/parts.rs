//! Marks, tiles and draws that many experiments need.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::report::Scalar;
use crate::settings::Settings;
use crate::settings::general::SEED;
use crate::stats::calibration::{Binned, Edges, Forecasts};
use crate::stats::random::{Generator, generator};
use crate::stats::{Estimate, Rows, mean_with_interval};
use crate::view::calibration::Frame;
use crate::view::{Finding, Tile, Tone, Value};

pub fn stream(settings: &Settings, purpose: &str) -> Generator {
    generator(settings.get(&SEED), purpose)
}

pub fn normal(random: &mut Generator) -> f64 {
    random.sample(StandardNormal)
}

/// 1 with this chance, and otherwise 0.
pub fn toss(chance: f64, random: &mut Generator) -> f64 {
    f64::from(random.random::<f64>() < chance)
}

/// Evenly spaced numbers, both ends included.
pub fn steps(low: f64, high: f64, count: u32) -> impl Iterator<Item = f64> + Clone {
    (0..=count).map(move |step| low + (high - low) * f64::from(step) / f64::from(count))
}

/// The mean of independent values, with its 95% interval.
pub fn estimate(values: &[f64]) -> Estimate {
    mean_with_interval(Rows::first(values.len()), |at| values[at]).expect("there are values")
}

pub fn binned(p: &[f64], y: &[f64], bins: usize) -> Binned {
    Binned::new(Forecasts::new(p, y), Rows::first(y.len()), &Edges::equal_width(bins))
        .expect("there are rows")
}

pub fn tile(label: &str, value: impl Scalar, format: Format) -> Tile {
    Tile::new(label, Value::of(value), format)
}

pub fn says(text: impl Into<String>) -> Finding {
    Finding::new(Tone::Neutral, text)
}

pub fn mark(kind: MarkKind, name: &str, ink: Ink, points: impl IntoIterator<Item = (f64, f64)>) -> Mark {
    Mark::new(kind, name, ink, points.into_iter().map(|(x, y)| Point::new(x, y)))
}

pub fn line(name: &str, ink: Ink, points: impl IntoIterator<Item = (f64, f64)>) -> Mark {
    mark(MarkKind::Line, name, ink, points)
}

/// Dots with whiskers, one on each of the x axis's categories.
pub fn whiskers(name: &str, ink: Ink, estimates: impl IntoIterator<Item = Estimate>) -> Mark {
    let point = |(own, at): (Estimate, u8)| Point::new(at.into(), own.value).interval(own.interval);
    Mark::new(MarkKind::Dots, name, ink, estimates.into_iter().zip(0..).map(point))
}

pub fn categories(label: &str, names: &[&str]) -> Axis {
    Axis::categories(label, names.iter().map(ToString::to_string).collect())
}

/// A reliability diagram with nothing on it but the diagonal.
pub fn diagram(id: &str, title: &str) -> Chart {
    let frame = Frame::UNIT;
    Chart::new(id, title, frame.axis("Predicted probability"), frame.axis("Observed rate"))
        .shape(Shape::Square)
        .mark(frame.diagonal("Perfect calibration"))
}
