//! Grid lines and the labels beside and under a plot.

use super::geometry::Frame;
use super::ruler::Ruler;
use super::sketch::{Setting, Sketch};
use super::text::{self, LINE};
use super::{Axis, ticks};

const GAP: f64 = 7.0;
const GRID: f64 = 0.08;
const LONGEST_UPWARDS: f64 = 90.0;

/// An axis's labels, fitted to the room there is: each value with its lines of text.
pub(super) struct Labels {
    entries: Vec<(f64, Vec<String>)>,
    is_upwards: bool,
    has_grid: bool,
}

/// Every category, or every n-th when each would get fewer pixels than this.
fn thinned(names: &[String], length: f64, least: f64) -> impl Iterator<Item = (f64, &String)> {
    let stride = (least * names.len() as f64 / length).ceil().max(1.0) as usize;
    names.iter().enumerate().step_by(stride).map(|(at, name)| (at as f64, name))
}

impl Labels {
    fn numbers(ticks: Vec<ticks::Tick>, room: f64) -> Self {
        let entries = ticks.into_iter().map(|(at, label)| (at, vec![text::cut(&label, room)])).collect();
        Self { entries, is_upwards: false, has_grid: true }
    }

    pub fn beside(axis: &Axis, ruler: &Ruler, room: f64) -> Self {
        let Some(names) = axis.names() else {
            let ticks = ticks::ticks(axis, ruler, (ruler.length() / 30.0).min(8.0) as usize);
            let is_crowded =
                ticks.windows(2).any(|pair| (ruler.pixel(pair[0].0) - ruler.pixel(pair[1].0)).abs() < LINE);
            return Self::numbers(ticks.into_iter().step_by(if is_crowded { 2 } else { 1 }).collect(), room);
        };
        let lines = if ruler.length() / names.len() as f64 >= 2.0 * LINE { 2 } else { 1 };
        let entries =
            thinned(names, ruler.length(), LINE).map(|(at, name)| (at, text::wrap(name, room, lines)));
        Self { entries: entries.collect(), is_upwards: false, has_grid: true }
    }

    pub fn under(axis: &Axis, ruler: &Ruler) -> Self {
        let length = ruler.length();
        let Some(names) = axis.names() else {
            let is_clear = |ticks: &Vec<ticks::Tick>| {
                ticks.windows(2).all(|pair| {
                    let needed = text::width(&pair[0].1).midpoint(text::width(&pair[1].1)) + 10.0;
                    ruler.pixel(pair[1].0) - ruler.pixel(pair[0].0) >= needed
                })
            };
            let mut choices =
                (3..=(length / 44.0) as usize).rev().map(|most| ticks::ticks(axis, ruler, most));
            return Self::numbers(
                choices.find(is_clear).unwrap_or_else(|| ticks::ticks(axis, ruler, 2)),
                length,
            );
        };
        let widest = names.iter().map(|name| text::width(name)).fold(0.0, f64::max);
        let room = length / names.len() as f64 - 4.0;
        let is_whole = |name: &String| text::wrap(name, room, 2).iter().all(|line| !line.contains('…'));
        let is_upwards = widest > 30.0 && !names.iter().all(is_whole);
        let entries = match is_upwards {
            true => thinned(names, length, LINE)
                .map(|(at, name)| (at, vec![text::cut(name, LONGEST_UPWARDS)]))
                .collect(),
            false if widest > 30.0 => {
                thinned(names, length, 0.0).map(|(at, name)| (at, text::wrap(name, room, 2))).collect()
            }
            false => {
                thinned(names, length, widest + 4.0).map(|(at, name)| (at, vec![name.clone()])).collect()
            }
        };
        Self { entries, is_upwards, has_grid: false }
    }

    /// The room they need beside a plot.
    pub fn width(&self) -> f64 {
        self.entries.iter().flat_map(|entry| &entry.1).map(|line| text::width(line)).fold(0.0, f64::max) + GAP
    }

    /// The room they need under a plot.
    pub fn height(&self) -> f64 {
        let lines = self.entries.iter().map(|entry| entry.1.len()).max().unwrap_or(0);
        if self.is_upwards { self.width() } else { GAP + lines as f64 * LINE }
    }

    pub fn draw_beside(&self, sketch: &mut Sketch, ruler: &Ruler, frame: Frame) {
        let theme = sketch.theme;
        for (value, lines) in &self.entries {
            let y = ruler.pixel(*value);
            sketch.line(vec![(frame.left, y), (frame.right, y)], theme.rule(GRID));
            for (n, line) in lines.iter().enumerate() {
                let down = (n as f64 - 0.5 * (lines.len() - 1) as f64) * (LINE - 1.0);
                sketch.text((frame.left - GAP, y + down), line, theme.quiet_text(), Setting::End);
            }
        }
    }

    /// Upright grid lines, and the base line.
    pub fn draw_grid(&self, sketch: &mut Sketch, ruler: &Ruler, frame: Frame) {
        for (value, _) in self.entries.iter().filter(|_| self.has_grid) {
            let x = ruler.pixel(*value);
            sketch.line(vec![(x, frame.top), (x, frame.bottom)], sketch.theme.rule(GRID));
        }
        sketch.line(vec![(frame.left, frame.bottom), (frame.right, frame.bottom)], sketch.theme.rule(0.4));
    }

    pub fn draw_under(&self, sketch: &mut Sketch, ruler: &Ruler, top: f64, full_width: f64) {
        let colour = sketch.theme.quiet_text();
        for (value, lines) in &self.entries {
            let x = ruler.pixel(*value);
            for (n, line) in lines.iter().enumerate() {
                if self.is_upwards {
                    sketch.text((x, top + GAP), line, colour, Setting::Upwards);
                } else {
                    let half = text::width(line) / 2.0;
                    let at = (x.min(full_width - half).max(half), top + GAP + (n as f64 + 0.4) * LINE);
                    sketch.text(at, line, colour, Setting::Middle);
                }
            }
        }
    }
}
