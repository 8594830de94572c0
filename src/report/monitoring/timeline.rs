//! The log cut into periods.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use strum::VariantArray;

use super::Log;
use crate::report::{Context, Section};
use crate::settings::monitoring::WINDOW;
use crate::stats::Ordered;
use crate::stats::Rows;
use crate::stats::monitoring::{Span, WindowSize};
use crate::{Choice, Error};

const MOST_PERIODS: u64 = 50_000;
/// The default is the shortest span that gives a number of periods in this range, with this many rows in a
/// typical one. Failing that, it is a round number of rows or, in a log too short
/// for that, the longest such span.
const READABLE_PERIODS: Range<u64> = 4..130;
const ENOUGH_ROWS: u64 = 100;

#[derive(Clone)]
pub struct Period {
    /// Its first day or, where that would not tell periods apart, the number of its first row.
    pub label: String,
    /// The same as a number: seconds, or the row's number.
    pub start: f64,
    /// Places in the log's lists of the same names.
    pub reference: Range<usize>,
    pub replayed: Range<usize>,
    /// How many rows are waiting for their outcome.
    pub pending: u64,
    /// It has taken in neighbours that were too small to share.
    pub is_pool: bool,
}

impl Period {
    /// A period that has both kinds of row is judged on its replayed ones.
    pub fn is_reference(&self) -> bool {
        self.replayed.is_empty() && !self.reference.is_empty()
    }
}

pub struct Timeline {
    pub log: Arc<Log>,
    pub size: WindowSize,
    /// Periods start at dates, and not at row numbers.
    pub is_dated: bool,
    /// Empty periods too.
    pub periods: Vec<Period>,
}

pub(super) fn check(cx: &Context) -> Result<(), Error> {
    let Some(size) = cx.get(&WINDOW) else { return Ok(()) };
    let log = cx.section::<Log>();
    let refuse = |message: String| {
        Err(Error::new(message)
            .with_choices([Choice::new("Choose a window to suit the file", [(WINDOW.name, "")])]))
    };
    let periods = match size {
        WindowSize::Calendar(_) if !log.is_calendar => {
            return refuse(format!(
                "“window” cannot be “{size}”, as the times are not dates. Give a number of rows."
            ));
        }
        WindowSize::Calendar(span) => period_count(&log, span),
        WindowSize::Rows(rows) => {
            (cx.predictions.rows().pick(&log.replayed).total() / rows).min(log.replayed.len() as u64)
        }
    };
    if periods > MOST_PERIODS {
        return refuse(format!(
            "A “window” of “{size}” makes {periods} windows, and the most is {MOST_PERIODS}."
        ));
    }
    Ok(())
}

impl Section for Timeline {
    fn compute(cx: &Context) -> Self {
        let (log, rows) = (cx.section::<Log>(), cx.predictions.all_rows());
        let size = cx.get(&WINDOW).unwrap_or_else(|| default_size(&log, rows));
        let (periods, is_dated) = match size {
            WindowSize::Calendar(span) => (by_calendar(&log, rows, span), true),
            WindowSize::Rows(count) => by_rows(&log, rows, count),
        };
        let periods = if cx.is_pooled() { pooled(cx, &log, &periods) } else { periods };
        Self { log, size, is_dated, periods }
    }
}

/// Small periods join their neighbours, under the name of the largest. The reference stays apart from the rest.
fn pooled(cx: &Context, log: &Log, periods: &[Period]) -> Vec<Period> {
    let total =
        |cases: &[u32], places: &Range<usize>| cx.predictions.rows().pick(&cases[places.clone()]).total();
    let (early, late) =
        periods.split_at(periods.iter().take_while(|period| period.replayed.is_empty()).count());
    let pool = |periods: &[Period], rows: &dyn Fn(&Period) -> u64| {
        let join = |run: &&[Period]| {
            let (first, last) = (&run[0], &run[run.len() - 1]);
            Period {
                reference: first.reference.start..last.reference.end,
                replayed: first.replayed.start..last.replayed.end,
                pending: run.iter().map(|period| period.pending).sum(),
                is_pool: run.len() > 1,
                ..run.iter().max_by_key(|period| rows(period)).unwrap_or(first).clone()
            }
        };
        cx.runs(periods, rows).iter().map(join).collect_vec()
    };
    let mut all = pool(early, &|period| total(&log.reference, &period.reference));
    all.extend(pool(late, &|period| total(&log.replayed, &period.replayed)));
    all.retain(|period| !period.is_reference() || !cx.is_too_few(total(&log.reference, &period.reference)));
    all
}

impl Timeline {
    /// The cases of a period, pooled with those of the same kind in the `pooled` − 1 periods before it.
    pub(super) fn cases(&self, place: usize, pooled: usize) -> &[u32] {
        let (first, last) = (&self.periods[(place + 1).saturating_sub(pooled)], &self.periods[place]);
        match () {
            _ if last.is_reference() => &self.log.reference[first.reference.start..last.reference.end],
            _ if last.replayed.is_empty() => &[],
            _ => &self.log.replayed[first.replayed.start..last.replayed.end],
        }
    }
}

/// The numbers of the periods from the first time to the last.
fn period_numbers(log: &Log, span: Span) -> Range<i64> {
    let timed_reference = &log.reference[log.places_before(&log.reference, f64::NEG_INFINITY)..];
    let lists = [timed_reference, &log.replayed, &log.pending];
    let ends = lists.into_iter().flat_map(|cases| [cases.first(), cases.last()]).flatten();
    let numbers = ends.map(|&case| span.period(log.time(case))).minmax();
    numbers.into_option().map_or(0..0, |(first, last)| first..last + 1)
}

fn period_count(log: &Log, span: Span) -> u64 {
    let numbers = period_numbers(log, span);
    (numbers.end - numbers.start) as u64
}

fn default_size(log: &Log, rows: Rows) -> WindowSize {
    let is_readable = |span: &Span| log.is_calendar && READABLE_PERIODS.contains(&period_count(log, *span));
    let is_filled = |span: &Span| {
        let periods = by_calendar(log, rows, *span).into_iter().filter(|period| !period.is_reference());
        let sizes = periods.map(|period| rows.pick(&log.replayed[period.replayed]).total() + period.pending);
        let sizes = sizes.ordered().collect_vec();
        sizes.get(sizes.len() / 2).is_some_and(|&median| median >= ENOUGH_ROWS)
    };
    // Hours come last, since a few days of rows read better by the day.
    let mut spans = Span::VARIANTS[1..].iter().chain(&Span::VARIANTS[..1]).copied().filter(is_readable);
    let replayed = rows.pick(&log.replayed).total();
    let is_short = replayed < READABLE_PERIODS.start * ENOUGH_ROWS;
    let longest = || Span::VARIANTS.iter().copied().rfind(is_readable).filter(|_| is_short);
    match spans.find(is_filled).or_else(longest) {
        Some(span) => WindowSize::Calendar(span),
        None => WindowSize::Rows(round_up((replayed / 30).max(ENOUGH_ROWS))),
    }
}

/// To 1, 2 or 5 times a power of ten.
fn round_up(rows: u64) -> u64 {
    let unit = 10u64.pow(rows.ilog10());
    [unit, 2 * unit, 5 * unit].into_iter().find(|&round| round >= rows).unwrap_or(10 * unit)
}

fn by_calendar(log: &Log, rows: Rows, span: Span) -> Vec<Period> {
    let period = |number: i64| {
        let (start, end) = (span.start(number), span.start(number + 1));
        let within = |cases: &[u32]| log.places_before(cases, start)..log.places_before(cases, end);
        Period {
            label: span.label(start),
            start,
            reference: within(&log.reference),
            replayed: within(&log.replayed),
            pending: rows.pick(&log.pending[within(&log.pending)]).total(),
            is_pool: false,
        }
    };
    period_numbers(log, span).map(period).collect()
}

/// Counts from the first replayed row, and says whether dates can name the periods.
fn by_rows(log: &Log, rows: Rows, size: u64) -> (Vec<Period>, bool) {
    let mut periods: Vec<Period> = Vec::new();
    let (mut before, mut filled) = (rows.pick(&log.reference).total(), size);
    for (place, row) in rows.pick(&log.replayed).iter().enumerate() {
        if filled >= size {
            let (label, start) = ((before + 1).to_string(), (before + 1) as f64);
            periods.push(Period {
                label,
                start,
                reference: 0..0,
                replayed: place..place,
                pending: 0,
                is_pool: false,
            });
            filled = 0;
        }
        periods.last_mut().expect("the first row opens a period").replayed.end = place + 1;
        (before, filled) = (before + row.count as u64, filled + row.count as u64);
    }
    let starts = periods.iter().map(|period| log.time(log.replayed[period.replayed.start])).collect_vec();
    for row in rows.pick(&log.pending).iter() {
        let place = starts.partition_point(|&start| start <= log.times[row.at]).saturating_sub(1);
        if let Some(period) = periods.get_mut(place) {
            period.pending += row.count as u64;
        }
    }
    let is_dated = log.is_calendar && starts.iter().map(|&start| Span::Day.period(start)).all_unique();
    if is_dated {
        for (period, start) in periods.iter_mut().zip(starts) {
            (period.label, period.start) = (Span::Day.label(start), start);
        }
    }
    (periods, is_dated)
}
