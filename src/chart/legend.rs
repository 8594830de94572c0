//! The key to a chart's marks.

use super::geometry::Frame;
use super::marks::{self, RADIUS, Shades};
use super::sketch::Sketch;
use super::{Chart, Drawing, Ink, Mark, MarkKind, Theme, Tone, sparse};

const SWATCH: Frame = Frame { left: 0.0, top: 0.0, right: 22.0, bottom: 14.0 };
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
                _ if marks.len() > 1 => entries.add(&mark.name, |sketch| swatch(sketch, mark)),
                _ => {}
            }
        }
    }
    if let Some(mark) = chart.marks.iter().rfind(|mark| mark.points.iter().any(sparse::test(mark))) {
        let pen = sparse::pen(theme.pen(mark.ink));
        let name = format!("Under {} rows", sparse::FEW_ROWS);
        entries.add(&name, |sketch| sketch.marker(SWATCH.centre(), RADIUS, pen));
    }
    for (tone, ink, name) in
        [(Tone::Warning, Ink::Warning, "Warning"), (Tone::Critical, Ink::Critical, "Critical")]
    {
        let marks = chart.layers().flat_map(|(_, marks)| marks).filter(|mark| mark.ink != ink);
        if marks.flat_map(|mark| &mark.points).any(|point| point.tone == tone) {
            entries.add(name, |sketch| sketch.marker(SWATCH.centre(), RADIUS, theme.pen(ink)));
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
    fn add(&mut self, name: &str, draw: impl FnOnce(&mut Sketch)) {
        if self.list.len() < MOST_ENTRIES && self.list.iter().all(|entry| entry.name != name) {
            let swatch = Drawing::blank(SWATCH.width(), SWATCH.height(), self.theme);
            self.list.push(LegendEntry { name: name.to_owned(), swatch });
        }
        if let Some(entry) = self.list.iter_mut().find(|entry| entry.name == name) {
            draw(&mut entry.swatch.sketch);
        }
    }

    fn shades(&mut self, mark: &Mark) {
        let shades = Shades::of(mark);
        for (n, value) in [shades.low, shades.low.midpoint(shades.high), shades.high].into_iter().enumerate()
        {
            let shown = mark.format.show(value);
            let name = if n == 0 { format!("{}: {shown}", mark.name) } else { shown };
            self.add(&name, |sketch| sketch.rectangle(SWATCH, shades.colour(sketch.theme, value)));
        }
    }
}

fn swatch(sketch: &mut Sketch, mark: &Mark) {
    let (pen, (x, y)) = (sketch.theme.pen(mark.ink), SWATCH.centre());
    let fill = marks::fill(mark.kind, mark.ink, pen);
    match mark.kind {
        MarkKind::Band | MarkKind::Cells => sketch.rectangle(SWATCH, fill),
        MarkKind::Bars => sketch.rectangle(Frame { left: x - 6.0, right: x + 6.0, ..SWATCH }, fill),
        MarkKind::Upright => sketch.line(vec![(x, SWATCH.top), (x, SWATCH.bottom)], pen),
        MarkKind::Dots => sketch.marker((x, y), RADIUS, pen),
        MarkKind::Scatter => sketch.marker((x, y), 2.5, pen),
        MarkKind::Line | MarkKind::Steps | MarkKind::Level | MarkKind::Trace => {
            sketch.line(vec![(SWATCH.left, y), (SWATCH.right, y)], pen);
        }
    }
    if mark.kind == MarkKind::Trace {
        sketch.marker((x, y), RADIUS, pen);
    }
}
