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

/// From a window and its place.
type Getter<'a, T> = &'a dyn Fn(usize, &Window) -> Option<T>;

/// The latest windows, as many as a chart can show.
pub(super) struct Series<'a> {
    pub windows: &'a Windows,
    places: Range<usize>,
    filled: usize,
    /// Rows without an outcome count too.
    has_waiting: bool,
}

impl<'a> Series<'a> {
    /// Of figures that need outcomes, which immature windows do not show.
    pub fn new(windows: &'a Windows) -> Self {
        Self::of(windows, false)
    }

    pub fn with_waiting(windows: &'a Windows) -> Self {
        Self::of(windows, true)
    }

    fn of(windows: &'a Windows, has_waiting: bool) -> Self {
        let mut series = Self { windows, places: 0..windows.all.len(), filled: 0, has_waiting };
        let filled = series.places.clone().rev().filter(|&place| series.rows(&windows.all[place]) > 0);
        (series.filled, series.places.start) =
            filled.take(MOST_POINTS).fold((0, 0), |(count, _), place| (count + 1, place));
        series
    }

    fn rows(&self, window: &Window) -> u64 {
        match window.period.is_immature {
            _ if self.has_waiting => window.rows() + window.period.pending,
            true => 0,
            false => window.rows(),
        }
    }

    /// Between a window and the one before, if both are in view.
    pub fn before(&self, place: usize) -> Option<Point> {
        let start = |place: usize| self.windows.all[place].period.start;
        (place > self.places.start).then(|| Point::new(start(place - 1).midpoint(start(place)), 0.0))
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
        let is_later = |window: &Window| window.judged().is_some() || window.period.is_immature;
        let end = self.windows.all.iter().position(is_later).and_then(|place| self.before(place));
        end.into_iter().fold(chart, |chart, end| {
            chart.mark(Mark::new(MarkKind::Upright, "End of the reference", Ink::Muted, [end]))
        })
    }

    /// A point for each window that has a value. Lines break at those that have none.
    pub fn points(&self, value: Getter<(Estimate, Tone)>) -> Vec<Point> {
        let (mut points, mut after_gap) = (Vec::new(), false);
        for place in self.places.clone() {
            let window = &self.windows.all[place];
            let point = value(place, window).filter(|_| self.rows(window) > 0).map(|(estimate, tone)| {
                let point = Point::new(window.period.start, estimate.value).interval(estimate.interval);
                Point { after_gap, ..point.rows(self.rows(window)).tone(tone) }
            });
            after_gap = point.is_none() && !points.is_empty();
            points.extend(point);
        }
        points
    }

    pub fn line(&self, name: &str, ink: Ink, value: Getter<f64>) -> Mark {
        self.toned_line(name, ink, &|place, window| Some((value(place, window)?, Tone::Neutral)))
    }

    /// A point that carries an alert, or stands alone, needs a marker to be seen.
    pub fn toned_line(&self, name: &str, ink: Ink, value: Getter<(f64, Tone)>) -> Mark {
        let points =
            self.points(&|place, window| value(place, window).map(|(value, tone)| (value.into(), tone)));
        let needs_markers = points.iter().any(|point| point.after_gap || point.tone > Tone::Neutral);
        let kind =
            if needs_markers || self.filled <= MOST_MARKERS { MarkKind::Trace } else { MarkKind::Line };
        Mark::new(kind, name, ink, points)
    }

    pub fn band(&self, name: &str, range: Getter<(f64, f64, f64)>) -> Mark {
        let points = self.points(&|place, window| {
            range(place, window)
                .map(|(value, low, high)| (Estimate::between(value, low, high), Tone::Neutral))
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
    match windows.timeline.log.size {
        _ if !windows.timeline.is_dated => format!("row {}", Format::Count.show(period.start)),
        WindowSize::Calendar(Span::Year) => shortened("-01-01"),
        WindowSize::Calendar(Span::Month | Span::Quarter) => shortened("-01"),
        _ => period.label.clone(),
    }
}
