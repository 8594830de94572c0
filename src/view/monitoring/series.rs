//! The frame that every chart over time shares.

use std::ops::Range;

use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape, Tone};
use crate::report::monitoring::{Severity, Window, Windows};
use crate::stats::Estimate;
use crate::stats::monitoring::{Span, WindowSize};
use crate::view::words::counted;

const MOST_POINTS: usize = 366;
/// With more windows than this, markers would run together.
const MOST_MARKERS: usize = 45;

/// The latest windows, as many as a chart can show.
pub(super) struct Series<'a> {
    pub windows: &'a Windows,
    places: Range<usize>,
    filled: usize,
}

impl<'a> Series<'a> {
    pub fn new(windows: &'a Windows) -> Self {
        let filled = (0..windows.all.len()).rev().filter(|&place| windows.all[place].reading.is_ok());
        let (filled, first) = filled.take(MOST_POINTS).fold((0, 0), |(count, _), place| (count + 1, place));
        Self { windows, places: first..windows.all.len(), filled }
    }

    pub fn x_axis(&self) -> Axis {
        match self.windows.timeline.is_dated {
            true => Axis::new("Date", Format::Date),
            false => Axis::new("Row, in time order", Format::Count),
        }
    }

    pub fn chart(&self, id: &str, title: &str, y: Axis, caption: &str) -> Chart {
        let is_cut = self.windows.all[..self.places.start].iter().any(|window| window.reading.is_ok());
        let cut =
            if is_cut { format!(" Only the last {MOST_POINTS} windows are drawn.") } else { String::new() };
        Chart::new(id, title, self.x_axis(), y).shape(Shape::Wide).caption(format!("{caption}{cut}"))
    }

    /// Marks where the reference ends, if it is in view.
    pub fn with_reference(&self, chart: Chart) -> Chart {
        let shown = &self.windows.all[self.places.clone()];
        let first = shown.iter().position(|window| window.replayed().is_some()).filter(|&place| place > 0);
        first.into_iter().fold(chart, |chart, place| {
            let end = Point::new(shown[place - 1].period.start.midpoint(shown[place].period.start), 0.0);
            chart.mark(Mark::new(MarkKind::Upright, "End of the reference", Ink::Muted, [end]))
        })
    }

    /// A point for each window that has a value. Lines break at those that have none.
    pub fn points(&self, value: impl Fn(usize, &Window) -> Option<(Estimate, Tone)>) -> Vec<Point> {
        let (mut points, mut after_gap) = (Vec::new(), false);
        for place in self.places.clone() {
            let window = &self.windows.all[place];
            let point = value(place, window).map(|(estimate, tone)| {
                let point = Point::new(window.period.start, estimate.value).interval(estimate.interval);
                Point { after_gap, ..point.rows(window.rows()).tone(tone) }
            });
            after_gap = point.is_none() && !points.is_empty();
            points.extend(point);
        }
        points
    }

    pub fn line(&self, name: &str, ink: Ink, value: impl Fn(usize, &Window) -> Option<f64>) -> Mark {
        self.toned_line(name, ink, |place, window| Some((value(place, window)?, Tone::Neutral)))
    }

    /// A point that carries an alert, or stands alone, needs a marker to be seen.
    pub fn toned_line(
        &self,
        name: &str,
        ink: Ink,
        value: impl Fn(usize, &Window) -> Option<(f64, Tone)>,
    ) -> Mark {
        let points =
            self.points(|place, window| value(place, window).map(|(value, tone)| (value.into(), tone)));
        let needs_markers = points.iter().any(|point| point.after_gap || point.tone > Tone::Neutral);
        let kind =
            if needs_markers || self.filled <= MOST_MARKERS { MarkKind::Trace } else { MarkKind::Line };
        Mark::new(kind, name, ink, points)
    }

    pub fn band(&self, name: &str, range: impl Fn(&Window) -> Option<(f64, f64, f64)>) -> Mark {
        let points = self.points(|_, window| {
            range(window).map(|(value, low, high)| (Estimate::between(value, low, high), Tone::Neutral))
        });
        Mark::new(MarkKind::Band, name, Ink::Muted, points)
    }
}

pub(super) fn level(name: &str, ink: Ink, y: f64) -> Mark {
    Mark::new(MarkKind::Level, name, ink, [Point::new(0.0, y)])
}

pub(super) fn tone(severity: Option<Severity>) -> Tone {
    match severity {
        None => Tone::Neutral,
        Some(Severity::Warning) => Tone::Warning,
        Some(Severity::Critical) => Tone::Critical,
    }
}

/// "day", or "500 rows".
pub(super) fn size_words(size: WindowSize) -> String {
    match size {
        WindowSize::Calendar(span) => span.as_ref().into(),
        WindowSize::Rows(rows) => counted(rows, "row"),
    }
}

/// "2026-03-01"; "2026-03" for a month and "2026" for a year; or "row 2,001".
pub(super) fn when(windows: &Windows, place: usize) -> String {
    let period = &windows.all[place].period;
    let shortened = |ending: &str| period.label.strip_suffix(ending).unwrap_or(&period.label).to_owned();
    match windows.timeline.size {
        _ if !windows.timeline.is_dated => format!("row {}", Format::Count.show(period.start)),
        WindowSize::Calendar(Span::Year) => shortened("-01-01"),
        WindowSize::Calendar(Span::Month | Span::Quarter) => shortened("-01"),
        _ => period.label.clone(),
    }
}
