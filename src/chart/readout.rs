//! What pointing at a chart, or stepping through it with the keyboard, reads out.

use std::collections::BTreeMap;

use super::geometry::{self, Spot};
use super::marks::Plot;
use super::ruler::Direction;
use super::{Axis, Format, Ink, Mark, MarkKind, Point, Tone};

const MOST_LINES: usize = 14;

/// Everything the chart says at one place. `x` and `y` are in CSS pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    pub x: f64,
    pub y: f64,
    pub title: String,
    pub lines: Vec<String>,
    /// Every point that it describes.
    spots: Vec<Spot>,
}

impl Stop {
    pub(super) fn distance(&self, from: Spot) -> f64 {
        self.spots.iter().map(|spot| geometry::distance(from, *spot)).fold(f64::INFINITY, f64::min)
    }
}

impl Mark {
    /// False for unnamed marks and for straight guides, which have nothing to read out or tabulate.
    pub fn is_data(&self) -> bool {
        let is_diagonal = self.kind == MarkKind::Line && self.ink == Ink::Reference && self.points.len() <= 2;
        !(self.name.is_empty() || is_diagonal || matches!(self.kind, MarkKind::Level | MarkKind::Upright))
    }
}

/// Left to right, or top to bottom for categories. Marks that share a place share a stop.
pub(super) fn stops(plots: &[Plot]) -> Vec<Stop> {
    let mut stops = BTreeMap::<(usize, [i64; 2]), (Stop, Option<u64>)>::new();
    for (layer, plot) in plots.iter().enumerate() {
        // The marks on top come first, and so give the stop its place.
        let marks = plot.marks.iter().rev().filter(|mark| mark.is_data());
        for (mark, point) in marks.flat_map(|mark| mark.points.iter().map(move |point| (mark, point))) {
            let (x, y) = match (mark.kind, point.interval) {
                (MarkKind::Band, Some((low, high))) => plot.spot(plot.split(point).0, low.midpoint(high)),
                _ => plot.spot_of(point),
            };
            let (along, across) = if plot.values() == Direction::Y { (x, y) } else { (y, x) };
            let frame = plot.frame;
            let spot = (x.clamp(frame.left, frame.right), y.clamp(frame.top, frame.bottom));
            if !frame.holds(if plot.values() == Direction::Y { (x, spot.1) } else { (spot.0, y) }) {
                continue;
            }
            let stands_alone = matches!(mark.kind, MarkKind::Cells | MarkKind::Scatter);
            let place = [along, if stands_alone { across } else { 0.0 }].map(|pixel| (pixel * 1e4) as i64);
            let (stop, rows) = stops.entry((layer, place)).or_insert_with(|| {
                let title = title(plot, mark, point);
                (Stop { x: spot.0, y: spot.1, title, lines: Vec::new(), spots: Vec::new() }, point.rows)
            });
            if stop.lines.len() < MOST_LINES {
                stop.lines.push(line(plot, mark, point));
                stop.spots.push(spot);
                *rows = rows.filter(|rows| point.rows.is_none_or(|other| other == *rows));
            }
        }
    }
    let finish = |(mut stop, rows): (Stop, Option<u64>)| {
        stop.lines.extend(rows.map(|rows| format!("Rows: {}", Format::Count.show(rows as f64))));
        stop
    };
    stops.into_values().map(finish).collect()
}

fn title(plot: &Plot, mark: &Mark, point: &Point) -> String {
    let named = |axis: &Axis, value| match axis.label.as_str() {
        "" => axis.show(value),
        label => format!("{label}: {}", axis.show(value)),
    };
    let (x, y) = (named(plot.axes.0, point.x), named(plot.axes.1, point.y));
    match plot.values() {
        _ if mark.kind == MarkKind::Cells => format!("{x}, {y}"),
        Direction::Y => x,
        Direction::X => y,
    }
}

fn line(plot: &Plot, mark: &Mark, point: &Point) -> String {
    let axis = if plot.values() == Direction::Y { plot.axes.1 } else { plot.axes.0 };
    let value = axis.show(plot.split(point).1);
    let interval = point.interval.map(|(low, high)| format!("{} to {}", axis.show(low), axis.show(high)));
    let figure = match (mark.kind, interval) {
        (MarkKind::Cells, _) => mark.format.show(point.value.unwrap_or(f64::NAN)),
        (MarkKind::Band, Some(interval)) => interval,
        (_, Some(interval)) => format!("{value} ({interval})"),
        (_, None) => value,
    };
    let tone = match point.tone {
        Tone::Warning => ", warning",
        Tone::Critical => ", critical",
        Tone::Good | Tone::Neutral => "",
    };
    format!("{}: {figure}{tone}", mark.name)
}
