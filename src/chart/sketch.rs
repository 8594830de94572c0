//! The few shapes that every chart is made of, in CSS pixels.

use itertools::Itertools;

use super::geometry::{self, Frame, Spot};
use super::text;
use super::theme::{Colour, Marker, Pen, Theme};

/// Far more than any real chart has. Past it, shapes are dropped rather than the page frozen.
const MOST_SHAPES: usize = 60_000;
/// Lines of a greater total length are a scribble, in which dashes could not be seen.
const MOST_DASHED: f64 = 25_000.0;

#[derive(Clone, Debug)]
pub(super) enum Stroke {
    Line(Vec<Spot>, Colour, f64),
    Area(Vec<Spot>, Colour),
    Disc(Spot, f64, Colour),
    Text(Spot, String, Colour, Setting),
}

/// How text lies against its spot, on which it is always centred crosswise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Setting {
    Start,
    Middle,
    End,
    /// Reads upwards and ends at the spot.
    Upwards,
    Title,
}

#[derive(Clone, Debug)]
pub(super) struct Sketch {
    pub theme: Theme,
    pub strokes: Vec<Stroke>,
    dashed: f64,
}

impl Sketch {
    pub fn new(theme: Theme) -> Self {
        Self { theme, strokes: Vec::new(), dashed: 0.0 }
    }

    fn push(&mut self, stroke: Stroke) {
        if self.strokes.len() < MOST_SHAPES {
            self.strokes.push(stroke);
        }
    }

    pub fn line(&mut self, line: Vec<Spot>, pen: Pen) {
        let length: f64 = line.iter().tuple_windows().map(|(from, to)| geometry::distance(*from, *to)).sum();
        let is_dashed = !pen.dash.is_empty() && length > 0.0 && self.dashed + length < MOST_DASHED;
        self.dashed += if is_dashed { length } else { 0.0 };
        for piece in if is_dashed { geometry::dashes(&line, pen.dash) } else { vec![line] } {
            self.push(Stroke::Line(piece, pen.colour, pen.width));
        }
    }

    pub fn area(&mut self, outline: Vec<Spot>, colour: Colour) {
        if outline.len() > 2 {
            self.push(Stroke::Area(outline, colour));
        }
    }

    pub fn rectangle(&mut self, frame: Frame, colour: Colour) {
        self.area(frame.corners(), colour);
    }

    pub fn text(&mut self, at: Spot, text: &str, colour: Colour, setting: Setting) {
        if !text.is_empty() {
            self.push(Stroke::Text(at, text::printable(text), colour, setting));
        }
    }

    pub fn marker(&mut self, (x, y): Spot, radius: f64, pen: Pen) {
        let around =
            |offsets: &[Spot]| offsets.iter().map(|(dx, dy)| (x + dx * radius, y + dy * radius)).collect();
        let mut strokes = |lines: [[Spot; 2]; 2]| {
            lines.iter().for_each(|ends| self.push(Stroke::Line(around(ends), pen.colour, 0.45 * radius)));
        };
        match pen.marker {
            Marker::Cross => strokes([[(-1.0, -1.0), (1.0, 1.0)], [(-1.0, 1.0), (1.0, -1.0)]]),
            Marker::Plus => strokes([[(-1.3, 0.0), (1.3, 0.0)], [(0.0, -1.3), (0.0, 1.3)]]),
            Marker::Disc => self.push(Stroke::Disc((x, y), radius, pen.colour)),
            Marker::Ring => {
                self.push(Stroke::Disc((x, y), 1.1 * radius, pen.colour));
                self.push(Stroke::Disc((x, y), 0.65 * radius, self.theme.paper()));
            }
            Marker::Square => {
                self.area(around(&[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)]), pen.colour)
            }
            Marker::Wedge => self.area(around(&[(-1.2, -0.8), (1.2, -0.8), (0.0, 1.3)]), pen.colour),
            Marker::Triangle => self.area(around(&[(-1.4, 1.0), (1.4, 1.0), (0.0, -1.5)]), pen.colour),
            Marker::Diamond => {
                self.area(around(&[(-1.5, 0.0), (0.0, -1.5), (1.5, 0.0), (0.0, 1.5)]), pen.colour)
            }
        }
    }

    /// Adds another sketch, moved right and down.
    pub fn place(&mut self, other: Sketch, (right, down): Spot) {
        for mut stroke in other.strokes {
            let spots = match &mut stroke {
                Stroke::Line(spots, ..) | Stroke::Area(spots, _) => spots.as_mut_slice(),
                Stroke::Disc(spot, ..) | Stroke::Text(spot, ..) => std::slice::from_mut(spot),
            };
            spots.iter_mut().for_each(|spot| *spot = (spot.0 + right, spot.1 + down));
            self.push(stroke);
        }
    }
}
