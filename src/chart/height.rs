//! How tall a chart's plots are, alone or beside another chart.

use super::{Chart, Shape, text};

/// Room above a plot for its y axis's name, which lies flat so that it reads easily and costs no width.
pub(super) const HEADING: f64 = 26.0;
pub(super) const STRIP: f64 = 40.0;
/// Between the main plot and what heads the strip.
pub(super) const STRIP_GAP: f64 = 10.0;
/// Browsers refuse much taller canvases at a high pixel ratio.
const TALLEST_PLOT: f64 = 1400.0;
/// Categories further apart than this no longer read as one list.
const TALLEST_CATEGORY: f64 = 64.0;

/// The chart that shares a row with the one of this id, where two fit side by side.
pub fn neighbour<'a>(charts: &'a [Chart], id: &str) -> Option<&'a Chart> {
    let is_half = |chart: &Chart| matches!(chart.shape, Shape::Plain | Shape::Square);
    let rows = charts.split(|chart| !is_half(chart)).flat_map(|run| run.chunks(2));
    rows.filter(|row| row.iter().any(|chart| chart.id == id)).flatten().find(|chart| chart.id != id)
}

/// The widest that the labels beside a plot may be.
pub(super) fn label_room(width: f64) -> f64 {
    (0.4 * width).min(240.0)
}

pub(super) fn headroom(label: &str) -> f64 {
    if label.is_empty() { 8.0 } else { HEADING }
}

/// The height of the main plot. It grows so that the chart ends level with its neighbour.
pub(super) fn main_plot(chart: &Chart, neighbour: Option<&Chart>, width: f64) -> f64 {
    let own = alone(chart, width);
    let Some(other) = neighbour else { return own };
    let level = alone(other, width) + surroundings(other) - surroundings(chart);
    let most = chart.y.names().map_or(2.0 * own, |names| TALLEST_CATEGORY * names.len() as f64);
    level.min(most).max(own)
}

fn surroundings(chart: &Chart) -> f64 {
    let strip = chart.strip.as_ref().map_or(0.0, |(axis, _)| STRIP_GAP + headroom(&axis.label) + STRIP);
    headroom(&chart.y.label) + strip
}

fn alone(chart: &Chart, width: f64) -> f64 {
    let height = match (chart.y.names(), chart.shape) {
        (Some(names), _) => {
            let wraps = names.iter().any(|name| text::width(name) > label_room(width));
            let row = match names.len() {
                0..=5 => 40.0,
                count if wraps || count <= 8 => 30.0,
                _ => 22.0,
            };
            (row * names.len() as f64).clamp(60.0, TALLEST_PLOT)
        }
        (None, Shape::Plain) => (0.52 * width).clamp(180.0, 280.0),
        (None, Shape::Square) => (0.8 * (width - 50.0)).clamp(150.0, 310.0),
        (None, Shape::Wide) => (0.22 * width).clamp(160.0, 220.0),
        (None, Shape::Small) => (0.8 * (width - 50.0)).clamp(100.0, 200.0),
    };
    height.round()
}
