//! The cases as a log: the reference, then the rest in time order.

use std::sync::Arc;

use crate::predictions::{Grouping, SplitSource};
use crate::report::{Context, Section};
use crate::settings::monitoring::WATCH;
use crate::stats::{Rows, sorted_by};
use crate::table::Values;
use crate::{Choice, Error};

/// Lists are by rising time, with ties in file order.
pub struct Log {
    pub times: Values,
    pub is_calendar: bool,
    /// The cases that the static threshold is fitted on, whichever group is watched.
    pub whole_reference: Vec<u32>,
    /// The reference is the calibration rows, and not the earliest fifth.
    pub is_reference_given: bool,
    /// The watched group's part of the reference. Any without a time come first.
    pub reference: Vec<u32>,
    /// The watched group's other cases with a time and an outcome.
    pub replayed: Vec<u32>,
    /// Its cases with a time, whose outcome has not arrived.
    pub pending: Vec<u32>,
    /// How many rows were left out for having no time.
    pub untimed: u64,
}

/// The column and the code of the group to monitor, if it is not everyone.
pub(super) fn watched(cx: &Context) -> Result<Option<(Arc<Grouping>, u32)>, Error> {
    let Some((column, value)) = cx.get(&WATCH) else { return Ok(None) };
    let found = cx.exact_grouping(&column).and_then(|grouping| {
        match grouping.names.iter().position(|name| *name == value) {
            Some(code) => Ok(Some((grouping, code as u32))),
            None => Err(Error::new(format!(
                "There is no group to watch with “{value}” in the column “{column}”."
            ))),
        }
    });
    found.map_err(|error| error.with_choices([Choice::new("Watch all rows", [(WATCH.name, "")])]))
}

impl Section for Log {
    fn compute(cx: &Context) -> Self {
        let time = cx.predictions.time.as_ref().expect("only predictions with a time are monitored");
        let (times, all, known) = (&time.values, cx.predictions.all_rows(), cx.predictions.rows());
        let split = cx.split();
        let is_reference_given = matches!(split.source, SplitSource::Column(_) | SplitSource::Files)
            && !split.calibration.cases.is_empty();
        let (whole_reference, mut replayed, candidates) = if is_reference_given {
            let (calibration, test) = (split.calibration.of(known), split.test.of(known));
            let mut reference = calibration.filter(|case| times[case].is_nan());
            reference.extend(in_time_order(times, calibration));
            (reference, in_time_order(times, test), test)
        } else {
            let mut earliest = in_time_order(times, known);
            let later = earliest.split_off(places_in_first_fifth(known.pick(&earliest)));
            (earliest, later, known)
        };
        let mut pending = in_time_order(times, all.pick(&all.filter(|case| case >= cx.predictions.known)));
        let mut reference = whole_reference.clone();
        if let Ok(Some((grouping, code))) = watched(cx) {
            for cases in [&mut reference, &mut replayed, &mut pending] {
                cases.retain(|&case| grouping.code(case as usize) == code);
            }
        }
        Self {
            times: Arc::clone(times),
            is_calendar: time.is_calendar,
            whole_reference,
            is_reference_given,
            reference,
            replayed,
            pending,
            untimed: known.pick(&candidates.filter(|case| times[case].is_nan())).total(),
        }
    }
}

impl Log {
    pub fn time(&self, case: u32) -> f64 {
        self.times[case as usize]
    }

    /// How many of these cases, in the log's order, come before a time or have none.
    pub(super) fn places_before(&self, cases: &[u32], time: f64) -> usize {
        cases.partition_point(|&case| self.time(case).is_nan() || self.time(case) < time)
    }
}

/// Leaves out the rows that have no time.
fn in_time_order(times: &[f64], rows: Rows) -> Vec<u32> {
    let timed = rows.filter(|case| !times[case].is_nan());
    if timed.is_sorted_by_key(|&case| times[case as usize]) {
        timed
    } else {
        sorted_by(times, rows.pick(&timed))
    }
}

/// A row with a count stays whole.
fn places_in_first_fifth(rows: Rows) -> usize {
    let mut wanted = (rows.total() / 5).max(1) as f64;
    let is_taken = |count: f64| {
        wanted -= count;
        wanted + count > 0.0
    };
    rows.iter().map(|row| row.count).map(is_taken).take_while(|&is_taken| is_taken).count()
}
