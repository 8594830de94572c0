//! The key to a chart's marks.

use super::geometry::Frame;
use super::marks::{self, RADIUS, Shades};
use super::sketch::Sketch;
use super::theme::Pen;
use super::{Chart, Drawing, Ink, Mark, MarkKind, Theme, Tone, sparse};

const SWATCH: Frame = Frame { left: 0.0, top: 0.0, right: 22.0, bottom: 14.0 };
const NARROW_SWATCH: Frame = Frame { right: 12.0, ..SWATCH };
const MOST_ENTRIES: usize = 24;

#[derive(Clone, Debug)]
pub struct LegendEntry {
    pub name: String,
    /// It holds no text.
    pub swatch: Drawing,
}

/// An entry for each name, for the shades of cells and for findings. A plot's only mark needs none.
pub fn legend(chart: &Chart, theme: Theme) -> Vec<LegendEntry> {
    let mut entries = Entries { theme, list: Vec::new() };
    for (_, marks) in chart.layers() {
        for mark in marks.iter().filter(|mark| !mark.name.is_empty() && !mark.points.is_empty()) {
            match mark.kind {
                MarkKind::Cells => entries.shades(mark),
                _ if marks.len() > 1 => {
                    let frame = frame(marks, &mark.name);
                    entries.add(&mark.name, frame, |sketch| swatch(sketch, mark, frame));
                }
                _ => {}
            }
        }
    }
    if let Some(mark) = chart.marks.iter().rfind(|mark| mark.points.iter().any(sparse::test(mark))) {
        entries.marker(&format!("Under {} rows", sparse::FEW_ROWS), sparse::pen(theme.pen(mark.ink)));
    }
    for (tone, ink, name) in
        [(Tone::Warning, Ink::Warning, "Warning"), (Tone::Critical, Ink::Critical, "Critical")]
    {
        let marks = chart.layers().flat_map(|(_, marks)| marks).filter(|mark| mark.ink != ink);
        if marks.flat_map(|mark| &mark.points).any(|point| point.tone == tone) {
            entries.marker(name, theme.pen(ink));
        }
    }
    entries.list
}

struct Entries {
    theme: Theme,
    list: Vec<LegendEntry>,
}

impl Entries {
    /// Marks of one name, such as a line and its band, share a swatch.
    fn add(&mut self, name: &str, frame: Frame, draw: impl FnOnce(&mut Sketch)) {
        if self.list.len() < MOST_ENTRIES && self.list.iter().all(|entry| entry.name != name) {
            let swatch = Drawing::blank(frame.width(), frame.height(), self.theme);
            self.list.push(LegendEntry { name: name.to_owned(), swatch });
        }
        if let Some(entry) = self.list.iter_mut().find(|entry| entry.name == name) {
            draw(&mut entry.swatch.sketch);
        }
    }

    fn marker(&mut self, name: &str, pen: Pen) {
        self.add(name, NARROW_SWATCH, |sketch| sketch.marker(NARROW_SWATCH.centre(), RADIUS, pen));
    }

    fn shades(&mut self, mark: &Mark) {
        let shades = Shades::of(mark);
        for (n, value) in [shades.low, shades.low.midpoint(shades.high), shades.high].into_iter().enumerate()
        {
            let shown = mark.format.show(value);
            let name = if n == 0 { format!("{}: {shown}", mark.name) } else { shown };
            self.add(&name, SWATCH, |sketch| sketch.rectangle(SWATCH, shades.colour(sketch.theme, value)));
        }
    }
}

/// Only lines and bands need a wide swatch.
fn frame(marks: &[Mark], name: &str) -> Frame {
    use MarkKind::{Bars, Dots, Scatter, Upright};
    let mut named = marks.iter().filter(|mark| mark.name == name);
    if named.all(|mark| matches!(mark.kind, Bars | Dots | Scatter | Upright)) {
        NARROW_SWATCH
    } else {
        SWATCH
    }
}

fn swatch(sketch: &mut Sketch, mark: &Mark, frame: Frame) {
    let (pen, (x, y)) = (sketch.theme.pen(mark.ink), frame.centre());
    let fill = marks::fill(mark.kind, mark.ink, pen);
    match mark.kind {
        MarkKind::Band | MarkKind::Cells => sketch.rectangle(frame, fill),
        MarkKind::Bars => sketch.rectangle(Frame { left: x - 6.0, right: x + 6.0, ..frame }, fill),
        MarkKind::Upright => sketch.line(vec![(x, frame.top), (x, frame.bottom)], pen),
        MarkKind::Dots => sketch.marker((x, y), RADIUS, pen),
        MarkKind::Scatter => sketch.marker((x, y), 2.5, pen),
        MarkKind::Line | MarkKind::Steps | MarkKind::Level | MarkKind::Trace => {
            sketch.line(vec![(frame.left, y), (frame.right, y)], pen);
        }
    }
    if mark.kind == MarkKind::Trace {
        sketch.marker((x, y), RADIUS, pen);
    }
}
