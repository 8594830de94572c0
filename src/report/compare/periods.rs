//! One model against itself, across the values of the `period` column.

use crate::stats::Ordered;
use crate::stats::monitoring::Span;
use std::sync::Arc;

use itertools::Itertools;

use super::sequence::{are_dated, in_time_order};
use crate::predictions::find_column;
use crate::predictions::{Grouping, MISSING_GROUP};
use crate::report::backtest::is_rating;
use crate::report::metrics::{Metric, Scale};
use crate::report::monitoring::{Aspect, LEVEL, Shift, shifts_at_horizon, shifts_between};
use crate::report::subject::Subject;
use crate::report::{Context, calibration};
use crate::settings::compare::PERIOD;
use crate::settings::document::{DOCUMENT, Preset};
use crate::settings::general::CUT;
use crate::stats::{
    Check, Defined, Difference, Estimate, InOrder, StatResult, Undefined, mean_with_interval,
};
use crate::{Choice, Error};

const MOST_PERIODS: usize = 60;
/// A score must move by this share of itself to matter.
const TOLERATED_CHANGE: f64 = 0.02;

pub struct Period {
    pub name: String,
    pub cx: Context,
}

/// Every value is a period, unless `cut` names the column.
pub(super) fn grouping(cx: &Context) -> Result<Option<Arc<Grouping>>, Error> {
    let found = cx.cached("", || {
        let column = cx.get(&PERIOD).or_else(|| cx.predictions.roles.value(&PERIOD).map(String::from)).or_else(|| backtest_period(cx.cases()));
        let Some(column) = column else { return Ok(by_year(cx.cases()).map(|years| cx.pooled_in_order(&Arc::new(years)))) };
if column.is_empty() { return Ok(None); }
        let column = cx.predictions.column_name(&column)?;
        let cut = cx.get(&CUT).into_iter().rfind(|(name, _)| cx.predictions.column_name(name) == Ok(column));
        let grouping = cx.predictions.grouping(column, Some(cut.map(|(_, cuts)| cuts).unwrap_or_default()))?;
        match grouping.names.len() {
            ..=MOST_PERIODS => Ok(Some(cx.pooled_in_order(&Arc::new(earliest_first(grouping))))),
            many => Err(Error::new(format!(
                "“{column}” has {many} values, and at most {MOST_PERIODS} periods are compared. Choose a coarser \
                 column, or make it the “time” and use the Monitor tab."
            ))),
        }
    });
    let without = Choice::new("Compare no periods", [(PERIOD.name, "")]);
    Result::clone(&found).map_err(|error: Error| error.with_choices([without]))
}

/// With its codes in order of time, so that a small period is pooled with the next. Rows with none come first.
fn earliest_first(column: Grouping) -> Grouping {
    let names: Vec<&str> =
        column.names.iter().map(String::as_str).filter(|name| *name != MISSING_GROUP).collect();
    // Ranges are in order already, though their names may hold years.
    let dated = if column.cuts.is_some() {
        (0..names.len()).collect()
    } else {
        in_time_order(&names, crate::table::names_versions(&column.column))
    };
    let order: Vec<usize> = (names.len()..column.names.len()).chain(dated).collect();
    let mut places = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&code, place)| places[code] = place);
    Grouping {
        names: order.iter().map(|&code| column.names[code].clone()).collect(),
        codes: column.codes.iter().map(|&code| places[usize::from(code)]).collect(),
        ..column
    }
}

pub fn period_column(cx: &Context) -> Option<Arc<Grouping>> {
    grouping(cx).ok().flatten()
}

fn names_periods(column: &str) -> bool {
    const NAMES: [&str; 10] =
        ["year", "quarter", "period", "release", "version", "vintage", "cohort", "season", "snapshot", "fy"];
    column.to_lowercase().split(|c: char| !c.is_alphanumeric()).any(|word| NAMES.contains(&word))
}

fn is_backtested(cx: &Context) -> bool {
    cx.predictions.roles.has_trials() || cx.get(&DOCUMENT) == Some(Preset::Rating) || is_rating(cx)
}

/// Where each case has a date of its own, a backtest's periods are the years.
fn by_year(cx: &Context) -> Option<Grouping> {
    let time = cx.predictions.time.as_ref().filter(|time| time.is_calendar && is_backtested(cx))?;
    let year = |time: &f64| (!time.is_nan()).then(|| Span::Year.period(*time));
    let years = time.values.iter().map(year).unique().ordered().collect_vec();
    let name = |year: &Option<i64>| {
        year.map_or(MISSING_GROUP.into(), |year| {
            Span::Year.label(Span::Year.start(year)).replace("-01-01", "")
        })
    };
    (2..=MOST_PERIODS).contains(&years.iter().flatten().count()).then(|| Grouping {
        column: time.column.clone(),
        names: years.iter().map(name).collect(),
        codes: time.values.iter().map(|time| years.partition_point(|own| *own < year(time)) as u16).collect(),
        cuts: None,
        merged: None,
    })
}

/// A table of trials, a rating scale, or a file whose backtest is asked for, is tested by period: by a column that is named so, or holds dates or years.
fn backtest_period(cx: &Context) -> Option<String> {
    is_backtested(cx).then_some(())?;
    let has_few = |column: &String| {
        let found = cx.predictions.grouping(column, Some(Vec::new()));
        found.is_ok_and(|found| (2..=MOST_PERIODS).contains(&found.names.len()))
    };
    let time = cx.predictions.time.as_ref().map(|time| time.column.clone());
    let is_dated = |column: &String| {
        let is_few =
            find_column(&cx.predictions.table, column).is_ok_and(|own| own.labels(MOST_PERIODS).is_some());
        is_few && cx.predictions.grouping(column, Some(Vec::new())).is_ok_and(|found| are_dated(&found.names))
    };
    let (named, others): (Vec<_>, Vec<_>) =
        cx.searchable_columns().into_iter().partition(|column| names_periods(column));
    let all = named
        .into_iter()
        .chain(time)
        .chain(others.into_iter().filter(is_dated))
        .filter(has_few)
        .collect_vec();
    // A year can hide a bad quarter.
    let count =
        |column: &&String| cx.predictions.grouping(column, Some(Vec::new())).map_or(0, |own| own.names.len());
    let finer = all.iter().filter(|own| {
        is_dated(&all[0])
            && is_dated(own)
            && Some(*own) == cx.predictions.time.as_ref().map(|time| &time.column)
    });
    all.first().into_iter().chain(finer).rev().max_by_key(count).cloned()
}

/// A column whose name says that it holds periods, and that has a few.
pub fn likely_period(cx: &Context) -> Option<String> {
    let is_named = |column: &&String| names_periods(column);
    let has_few = |column: &&String| {
        cx.exact_grouping(column)
            .is_ok_and(|found| found.cuts.is_none() && (2..=12).contains(&found.names.len()))
    };
    let time = cx.predictions.time.as_ref().filter(|time| !time.is_calendar).map(|time| time.column.clone());
    cx.searchable_columns().iter().chain(&time).filter(is_named).find(has_few).cloned()
}

/// In order, without those that have no outcome.
pub fn periods(cx: &Context) -> Vec<Period> {
    let Ok(Some(column)) = grouping(cx) else { return Vec::new() };
    let period = |(code, name): (usize, &String)| {
        let on_its_rows = || {
            // Asked for again, so that the cache learns which settings these rows depend on.
            let column = grouping(cx).ok().flatten().ok_or(Undefined::NO_ROWS)?;
            let is_in = |case: usize| column.code(case) as usize == code;
            let own = cx.predictions.restricted(cx.predictions.model.clone(), &cx.split(), &is_in);
            if own.rows().is_empty() { Err(Undefined::NO_ROWS) } else { Ok(Arc::new(own)) }
        };
        Some(Period { name: name.clone(), cx: cx.about(Subject::Period(code), &on_its_rows).ok()? })
    };
    let mut periods = column
        .names
        .iter()
        .enumerate()
        .filter(|(_, name)| *name != MISSING_GROUP)
        .filter_map(period)
        .collect_vec();
    if column.cuts.is_none() {
        by_dates(&mut periods);
    }
    periods
}

/// Dates overrule names, where each period is over before the middle of the next.
fn by_dates(periods: &mut Vec<Period>) {
    let span = |period: &Period| {
        let (time, rows) = (period.cx.predictions.time.as_ref()?, period.cx.predictions.rows());
        let (first, last) =
            rows.iter().map(|row| time.values[row.at]).filter(|at| !at.is_nan()).minmax().into_option()?;
        time.is_calendar.then_some((first.midpoint(last), last))
    };
    let Some(spans) = periods.iter().map(span).collect::<Option<Vec<_>>>() else { return };
    let mut dated = spans.into_iter().zip(0..periods.len()).collect_vec();
    dated.order_by(|a, b| a.0.0.total_cmp(&b.0.0));
    if dated.windows(2).all(|pair| pair[0].0.1 < pair[1].0.0) {
        let mut taken = periods.drain(..).map(Some).collect_vec();
        periods.extend(dated.into_iter().filter_map(|(_, at)| taken[at].take()));
    }
}

/// From one period to the next. Their cases differ, so nothing is paired.
pub struct Change {
    pub metric: Metric,
    pub scores: [f64; 2],
    /// The later less the earlier, with its 95% interval.
    pub difference: Estimate,
    /// The score's test shares 5% with those of the shifts.
    pub is_worse: bool,
    pub is_better: bool,
    pub shifts: Vec<Shift>,
    /// The ECE has fallen by half, whatever single aspects did.
    is_nearer: bool,
}

impl Change {
    /// Whether the model discriminates less, or its slope or its mean gap has moved away from the ideal.
    pub fn has_lost(&self, aspect: Aspect) -> bool {
        self.shifts.iter().any(|shift| shift.aspect == aspect && shift.has_worsened())
    }

    /// A higher loss alone may only mean harder cases.
    pub fn has_decayed(&self) -> bool {
        self.has_lost(Aspect::Discrimination)
            || !self.is_nearer && self.shifts.iter().any(Shift::has_worsened)
    }
}

/// How many times wider values that persist over time, or an asset correlation, make a period's intervals.
fn widening(period: &Period, value: &dyn Fn(usize) -> f64) -> f64 {
    let over_time = calibration::autocorrelation(&period.cx, value).map_or(1.0, |found| found.widening);
    over_time.max(calibration::correlation_widening(&period.cx).unwrap_or(1.0))
}

/// What has moved, allowing for errors that persist within either period.
fn shifts(cx: &Context, periods: [&Period; 2]) -> StatResult<Vec<Shift>> {
    if cx.predictions.model.censored().is_some() {
        return shifts_at_horizon(periods.map(|period| &period.cx));
    }
    let cases = periods.map(|period| period.cx.predictions.rows().filter(|_| true));
    let (predicted, y) = cx.predicted_and_observed();
    let [first, second] = periods.map(|period| widening(period, &|case| y[case] - predicted[case]));
    let mut shifts = shifts_between(cx, [&cases[0], &cases[1]])?;
    for shift in shifts.iter_mut().filter(|shift| shift.psi.is_none() && first.max(second) > 1.0) {
        if let (Ok(before), Ok(after)) = (&shift.before, &shift.after) {
            let [before, after] = [before, after].map(|own| own.widened(first.max(second)));
            shift.has_moved &= Difference::unpaired(before, after).p_value() < LEVEL;
        }
    }
    Ok(shifts)
}

pub(super) fn score(metric: Metric, period: &Period) -> StatResult<Estimate> {
    if period.cx.predictions.model.censored().is_some() {
        return metric.of(&period.cx.predictions.model, period.cx.predictions.rows());
    }
    let (rows, by_case) = (period.cx.predictions.rows(), metric.by_case(&period.cx.predictions.model)?);
    let found = mean_with_interval(rows.pick(&rows.filter(|case| !by_case(case).is_nan())), &by_case)?;
    let found = found.widened(widening(period, &|case| {
        Some(by_case(case)).filter(|loss| !loss.is_nan()).unwrap_or(found.value)
    }));
    if found.value.is_finite() { Ok(found) } else { Err(Undefined::new("a loss is infinite")) }
}

pub fn change(cx: &Context, earlier: &Period, later: &Period) -> Arc<StatResult<Change>> {
    later.cx.cached(&earlier.name, || {
        let both =
            |&metric: &Metric| Some((metric, [score(metric, earlier).ok()?, score(metric, later).ok()?]));
        let scored = Metric::proper_for(&cx.predictions.model).iter().find_map(both);
        let (metric, [before, after]) =
            scored.ok_or(Undefined::new(match cx.predictions.model.censored() {
                Some(_) => "one of them has no row that is followed until the horizon",
                None => "no proper score is finite in both",
            }))?;
        let error = |period: &Period| {
            let binned = period.cx.verdict_binned();
            binned.defined().map_or(f64::NAN, |own| {
                (own.ece().powi(2) - own.noise_mean().powi(2)).max(own.total.gap().powi(2)).sqrt()
            })
        };
        let difference = Difference::unpaired(before, after);
        let harm = if metric.scale == Scale::Share { -difference.value } else { difference.value };
        let moved = |effect| Check {
            effect,
            tolerance: TOLERATED_CHANGE * before.value.abs(),
            p_value: difference.p_value(),
        };
        Ok(Change {
            metric,
            scores: [before.value, after.value],
            difference: difference.estimate(calibration::LEVEL),
            is_worse: moved(harm).fails(LEVEL),
            is_better: moved(-harm).fails(LEVEL),
            shifts: shifts(cx, [earlier, later])?,
            is_nearer: error(later) < error(earlier) / 2.0,
        })
    })
}
