//! How each kind of mark is drawn.

use std::collections::BTreeSet;

use super::geometry::{Frame, Spot};
use super::ruler::{self, Direction, Ruler};
use super::sketch::{Setting, Sketch};
use super::theme::{Colour, Pen, Theme};
use super::{Axis, Ink, Mark, MarkKind, Point, Tone, sparse, text};

pub(super) const RADIUS: f64 = 3.6;
/// The share of a category's room that its marks fill.
const FILL: f64 = 0.72;

/// The main plot or the strip. A point's key is its place along one axis, and its value lies along the other.
pub(super) struct Plot<'a> {
    pub frame: Frame,
    pub axes: (&'a Axis, &'a Axis),
    pub x: Ruler,
    pub y: Ruler,
    pub marks: &'a [Mark],
}

/// A mark's part of each category, when several stand side by side.
#[derive(Clone, Copy)]
struct Lane {
    offset: f64,
    width: f64,
}

/// The range of a mark's cell values.
pub(super) struct Shades {
    pub low: f64,
    pub high: f64,
}

impl Shades {
    pub fn of(mark: &Mark) -> Self {
        let values = mark.points.iter().filter_map(|point| point.value);
        let own = || values.fold((0.0, 0.0), |(low, high), value| (value.min(low), value.max(high)));
        let (low, high) = mark.shades.unwrap_or_else(own);
        // A diverging palette is even about 0.
        let high = high.max(-low);
        Self { low: if low < 0.0 { -high } else { low }, high }
    }

    fn strength(&self, value: f64) -> f64 {
        let palest = self.low.max(0.0);
        if self.high > palest {
            (value.max(self.low).min(self.high) - palest) / (self.high - palest)
        } else {
            0.0
        }
    }

    pub fn colour(&self, theme: Theme, value: f64) -> Colour {
        theme.shade(self.strength(value), self.low < 0.0)
    }
}

pub(super) fn fill(kind: MarkKind, ink: Ink, pen: Pen) -> Colour {
    pen.colour.faded(match (kind, ink) {
        (MarkKind::Band, Ink::Muted | Ink::Reference) => 0.2,
        (MarkKind::Band, _) => 0.17,
        (_, Ink::Muted | Ink::Reference) => 0.5,
        _ => 0.78,
    })
}

/// The stretches between gaps.
fn runs(mark: &Mark) -> impl Iterator<Item = &[Point]> {
    mark.points.chunk_by(|_, next| !next.after_gap)
}

impl Plot<'_> {
    pub fn values(&self) -> Direction {
        Direction::of_values(self.axes.1)
    }

    fn has_categories(&self) -> bool {
        self.axes.0.names().or(self.axes.1.names()).is_some()
    }

    pub fn split(&self, point: &Point) -> (f64, f64) {
        (self.values().other().of(point), self.values().of(point))
    }

    pub fn spot(&self, key: f64, value: f64) -> Spot {
        let (x, y) = if self.values() == Direction::Y { (key, value) } else { (value, key) };
        (self.x.pixel(x), self.y.pixel(y))
    }

    pub fn spot_of(&self, point: &Point) -> Spot {
        (self.x.pixel(point.x), self.y.pixel(point.y))
    }

    pub fn draw(&self, sketch: &mut Sketch) {
        let Frame { left, top, right, bottom } = self.frame;
        for (mark, lane) in self.marks.iter().zip(self.lanes()) {
            let pen = sketch.theme.pen(mark.ink);
            match mark.kind {
                MarkKind::Line | MarkKind::Steps => self.lines(sketch, mark),
                MarkKind::Dots | MarkKind::Scatter => self.dots(sketch, mark, lane),
                MarkKind::Trace => {
                    self.lines(sketch, mark);
                    self.dots(sketch, mark, lane);
                }
                MarkKind::Bars => self.bars(sketch, mark, lane),
                MarkKind::Band => self.band(sketch, mark),
                MarkKind::Cells => self.cells(sketch, mark),
                MarkKind::Level | MarkKind::Upright => {
                    for (x, y) in mark.points.iter().map(|point| self.spot_of(point)) {
                        let is_level = mark.kind == MarkKind::Level;
                        let ends = if is_level { [(left, y), (right, y)] } else { [(x, top), (x, bottom)] };
                        self.line(sketch, &ends, Pen { width: pen.width.min(1.5), ..pen });
                    }
                }
            }
        }
    }

    /// Bars, and dots with whiskers, stand side by side where they would hide each other in a category.
    fn lanes(&self) -> Vec<Lane> {
        let mut lanes = vec![Lane { offset: 0.0, width: FILL }; self.marks.len()];
        let is_bars = |mark: &Mark| mark.kind == MarkKind::Bars;
        let is_whiskers = |mark: &Mark| {
            mark.kind == MarkKind::Dots && mark.points.iter().any(|point| point.interval.is_some())
        };
        for is_rival in [is_bars, is_whiskers].into_iter().filter(|_| self.has_categories()) {
            let rivals: Vec<usize> = (0..lanes.len()).filter(|at| is_rival(&self.marks[*at])).collect();
            let mut taken = BTreeSet::new();
            let mut points = rivals.iter().flat_map(|at| &self.marks[*at].points);
            if points.any(|point| !taken.insert(self.split(point).0.to_bits())) {
                let width = FILL / rivals.len() as f64;
                for (n, at) in rivals.into_iter().enumerate() {
                    lanes[at] = Lane { offset: (n as f64 + 0.5) * width - FILL / 2.0, width };
                }
            }
        }
        lanes
    }

    fn line(&self, sketch: &mut Sketch, line: &[Spot], pen: Pen) {
        self.frame.clip_line(line).into_iter().for_each(|stretch| sketch.line(stretch, pen));
    }

    fn marker(&self, sketch: &mut Sketch, at: Spot, radius: f64, pen: Pen) {
        if self.frame.holds(at) {
            sketch.marker(at, radius, pen);
        }
    }

    fn whisker(&self, sketch: &mut Sketch, key: f64, point: &Point, colour: Colour) {
        if let Some((low, high)) = point.interval {
            let pen =
                Pen { colour: colour.faded(0.75 * colour.opacity), width: 1.3, ..sketch.theme.rule(1.0) };
            self.line(sketch, &[self.spot(key, low), self.spot(key, high)], pen);
        }
    }

    fn path(&self, points: &[Point], kind: MarkKind) -> Vec<Spot> {
        let mut path: Vec<Spot> = Vec::new();
        for (x, y) in points.iter().map(|point| self.spot_of(point)) {
            path.extend(path.last().filter(|_| kind == MarkKind::Steps).map(|last| (x, last.1)));
            path.push((x, y));
        }
        path
    }

    fn lines(&self, sketch: &mut Sketch, mark: &Mark) {
        let pen = sketch.theme.pen(mark.ink);
        let is_sparse = sparse::test(mark);
        for run in runs(mark) {
            for stretch in run.split(&is_sparse) {
                self.line(sketch, &self.path(stretch, mark.kind), pen);
            }
            for pair in run.windows(2).filter(|pair| pair.iter().any(&is_sparse)) {
                self.line(sketch, &self.path(pair, mark.kind), sparse::pen(pen));
            }
            // A lone point makes no line, and a finding must stand out from one.
            let marked = run.iter().filter(|point| run.len() == 1 || point.tone > Tone::Neutral);
            for point in marked.filter(|_| mark.kind != MarkKind::Trace) {
                self.marker(
                    sketch,
                    self.spot_of(point),
                    0.8 * RADIUS,
                    sketch.theme.pen_for(mark.ink, point.tone),
                );
            }
        }
    }

    fn dots(&self, sketch: &mut Sketch, mark: &Mark, lane: Lane) {
        let room = self.frame.width().max(self.frame.height()) / mark.points.len() as f64;
        let is_faint = mark.kind == MarkKind::Scatter;
        let radius = if is_faint { 2.0 } else { (0.3 * room).clamp(2.0, RADIUS) };
        let is_sparse = sparse::test(mark);
        for point in &mark.points {
            let (key, value) = self.split(point);
            let mut pen = sketch.theme.pen_for(mark.ink, point.tone);
            pen.colour.opacity = if is_faint { 0.5 } else { 1.0 };
            if is_sparse(point) {
                pen = sparse::pen(pen);
            }
            self.whisker(sketch, key + lane.offset, point, pen.colour);
            self.marker(sketch, self.spot(key + lane.offset, value), radius, pen);
        }
    }

    /// The part in view of the box around a key, between two values.
    fn column(&self, key: f64, width: f64, (from, to): (f64, f64)) -> Option<Frame> {
        let mut frame = Frame::spanning(self.spot(key - width / 2.0, from), self.spot(key + width / 2.0, to));
        let inset = if frame.width() > 4.0 && self.values() == Direction::Y { 0.5 } else { 0.0 };
        (frame.left, frame.right) = (frame.left + inset, (frame.right - inset).max(frame.left + 1.0));
        frame.overlap(self.frame)
    }

    fn bars(&self, sketch: &mut Sketch, mark: &Mark, lane: Lane) {
        let usual = if self.has_categories() { lane.width } else { ruler::spacing(mark, Direction::X) };
        for point in &mark.points {
            let (key, value) = self.split(point);
            let (key, pen) = (key + lane.offset, sketch.theme.pen_for(mark.ink, point.tone));
            if let Some(bar) = self.column(key, point.width.unwrap_or(usual), (0.0, value)) {
                sketch.rectangle(bar, fill(mark.kind, mark.ink, pen));
            }
            self.whisker(sketch, key, point, sketch.theme.text());
            if point.tone > Tone::Neutral {
                self.marker(sketch, self.spot(key, value), RADIUS, pen);
            }
        }
    }

    fn band(&self, sketch: &mut Sketch, mark: &Mark) {
        let colour = fill(mark.kind, mark.ink, sketch.theme.pen(mark.ink));
        for run in runs(mark) {
            let spans: Vec<_> = run
                .iter()
                .filter_map(|point| Some((self.split(point).0, point.width, point.interval?)))
                .collect();
            if self.has_categories() || spans.len() == 1 {
                // Nothing lies between categories, and one point has no neighbour to reach to.
                let usual = if self.has_categories() { FILL } else { (self.x.high - self.x.low) / 50.0 };
                let boxes = spans
                    .iter()
                    .filter_map(|(key, width, ends)| self.column(*key, width.unwrap_or(usual), *ends));
                boxes.for_each(|frame| sketch.rectangle(frame, colour));
            } else {
                let lower = spans.iter().map(|(key, _, ends)| self.spot(*key, ends.0));
                let upper = spans.iter().rev().map(|(key, _, ends)| self.spot(*key, ends.1));
                sketch.area(self.frame.clip_area(lower.chain(upper).collect()), colour);
            }
        }
    }

    fn cells(&self, sketch: &mut Sketch, mark: &Mark) {
        let (shades, theme) = (Shades::of(mark), sketch.theme);
        let usual =
            |axis: &Axis, direction| axis.names().map_or_else(|| ruler::spacing(mark, direction), |_| 1.0);
        let usual = (usual(self.axes.0, Direction::X), usual(self.axes.1, Direction::Y));
        for point in &mark.points {
            let (width, height) = (point.width.unwrap_or(usual.0), point.height.unwrap_or(usual.1));
            let corner =
                |side: f64| self.spot_of(&Point::new(point.x + side * width, point.y + side * height));
            let cell = Frame::spanning(corner(-0.5), corner(0.5)).overlap(self.frame);
            let (Some(cell), Some(value)) = (cell, point.value) else { continue };
            // Cells overlap slightly, or the paper would show through their smoothed edges.
            sketch.rectangle(
                Frame { right: cell.right + 0.4, bottom: cell.bottom + 0.4, ..cell },
                shades.colour(theme, value),
            );
            let label = mark.format.show(value);
            if cell.height() >= text::LINE && cell.width() >= text::width(&label) + 4.0 {
                let colour = if shades.strength(value).abs() > 0.62 { theme.paper() } else { theme.text() };
                sketch.text(cell.centre(), &label, colour, Setting::Middle);
            }
            if point.tone > Tone::Neutral {
                let at = ((cell.right - 7.0).max(cell.centre().0), (cell.top + 7.0).min(cell.centre().1));
                sketch.marker(at, 4.2, Pen { colour: theme.paper(), ..theme.pen_for(mark.ink, point.tone) });
                sketch.marker(at, 3.0, theme.pen_for(mark.ink, point.tone));
            }
        }
    }
}
