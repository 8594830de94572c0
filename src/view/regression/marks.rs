//! Marks and phrases that the regression, conformal and uncertainty views share.

use crate::chart::{Format, Ink, Mark, MarkKind, Point};
use crate::report::Context;
use crate::stats::Estimate;
use crate::stats::regression::Histogram;
use crate::view::Value;

/// A share that someone chose, without a needless decimal: "90%", "97.5%".
pub fn nominal(share: f64) -> String {
    percent(share).replace(".0%", "%")
}

pub fn percent(share: f64) -> String {
    Format::Percent.show(share)
}

pub fn number(value: f64) -> String {
    Format::Number.show(value)
}

/// Each bin's share of the rows.
pub fn bars(name: &str, ink: Ink, histogram: &Histogram) -> Mark {
    let filled = histogram.bars.iter().enumerate().filter(|(_, bar)| bar.rows > 0);
    let grid = histogram.grid;
    let points =
        filled.map(|(bin, bar)| Point::new(grid.middle(bin), bar.share).width(grid.width).rows(bar.rows));
    Mark::new(MarkKind::Bars, name, ink, points)
}

pub fn estimate_at(x: f64, estimate: Estimate) -> Point {
    Point::new(x, estimate.value).interval(estimate.interval)
}

/// A dashed line across the chart.
pub fn level(name: &str, y: f64) -> Mark {
    Mark::new(MarkKind::Level, name, Ink::Reference, [Point::new(0.0, y)])
}

/// A dashed line up the chart.
pub fn upright(name: &str, x: f64) -> Mark {
    Mark::new(MarkKind::Upright, name, Ink::Reference, [Point::new(x, 0.0)])
}

/// The line y = x between two values.
pub fn diagonal(name: &str, low: f64, high: f64) -> Mark {
    Mark::new(MarkKind::Line, name, Ink::Reference, [low, high].map(|end| Point::new(end, end)))
}

/// A case's place among the rows of the file, counting from 1.
pub fn row_number(cx: &Context, case: usize) -> Value {
    Value::of(u64::from(cx.predictions.table_rows[case]) + 1)
}
