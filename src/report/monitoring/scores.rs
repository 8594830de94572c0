//! What the scores alone say, before outcomes arrive.

use std::ops::RangeInclusive;

use super::shifts::{TOLERATED_PSI, deciles};
use super::{Extras, FEWEST_ROWS, Timeline, Windows};
use crate::report::calibration::forecasts;
use crate::report::{Context, Section};
use crate::settings::monitoring::ROLLING;
use crate::stats::calibration::accuracy;
use crate::stats::monitoring::{
    Alert, Fault, Mix, Performance, SHARE_IF_STUCK, Severity, Shares, WindowSize, standing,
};
use crate::stats::recalibration::{Curve, Method};
use crate::stats::{
    Check, Defined, Rows, StatResult, Undefined, logit, mean, new_spike, part_of, sorted_by, thinned,
};

/// The chance that a year of stable windows raises a score alert.
const YEARLY_LEVEL: f64 = 0.01;
/// The PSI times the rows is about χ² with 9 degrees of freedom, and this much is all but sure to be seen.
const SURE_CHI_SQUARE: f64 = 60.0;
/// Predictions are stuck once their range between the outer deciles is under this share of the reference's, or
/// once many have come to share one value.
const STUCK: f64 = 0.2;
const ERRORS_IF_STUCK: f64 = 3.0;
const ROWS_FOR_CURVE: usize = 50_000;
const ROWS_FOR_ESTIMATES: usize = 5_000;

/// By window, on its rows with and without an outcome.
pub struct ScoreDrift {
    pub psi: Vec<StatResult<f64>>,
    pub(super) alerts: Vec<Option<Alert>>,
    /// The last window after the reference that has a PSI.
    pub latest: Option<usize>,
}

/// The rows of these windows, if they are enough to measure and to show.
fn scored(cx: &Context, timeline: &Timeline, places: RangeInclusive<usize>) -> StatResult<Vec<u32>> {
    let first = (places.start() + 1).saturating_sub(cx.get(&ROLLING) as usize);
    let cases = timeline.scored(first, *places.end());
    match cx.predictions.all_rows().pick(&cases).total() {
        0 => Err(Undefined::NO_ROWS),
        rows if rows < FEWEST_ROWS || cx.is_too_few(rows) => Err(Undefined::new("too few rows")),
        _ => Ok(cases),
    }
}

fn reference<'a>(cx: &'a Context, timeline: &'a Timeline) -> StatResult<Rows<'a>> {
    let rows = cx.predictions.rows().pick(&timeline.log.reference);
    match timeline.log.size {
        _ if rows.total() < FEWEST_ROWS => Err(Undefined::new("too few reference rows")),
        WindowSize::Rows(_) if rows.count.is_some() => {
            Err(Undefined::new("counted rows need calendar windows"))
        }
        _ => Ok(rows),
    }
}

/// Scores may follow the hour or the weekday. If the last window is unfinished, these are the reference's rows from
/// as early in their own windows.
fn reference_so_far(timeline: &Timeline) -> Option<Vec<u32>> {
    matches!(timeline.log.size, WindowSize::Calendar(_)).then_some(())?;
    let with_ages = |place: usize| {
        let start = timeline.periods[place].start;
        timeline
            .scored(place, place)
            .into_iter()
            .map(move |case| (case, timeline.log.times[case as usize] - start))
    };
    let last = timeline.periods.len().checked_sub(1)?;
    let elapsed = with_ages(last).map(|own| own.1).reduce(f64::max)?;
    let (early, late): (Vec<_>, Vec<_>) = (0..last)
        .filter(|&place| timeline.periods[place].is_reference())
        .flat_map(with_ages)
        .partition(|own| own.1 <= elapsed);
    (early.len() as u64 >= FEWEST_ROWS && 4 * late.len() > early.len())
        .then(|| early.into_iter().map(|own| own.0).collect())
}

/// How many times as much the reference's own windows differ as chance would have them. That allows for entities
/// that repeat with like scores, even where their errors are not alike and so no cluster is guessed.
fn design_effect(timeline: &Timeline, all: Rows, whole: &Shares, shares: &dyn Fn(Rows) -> Shares) -> f64 {
    let (mut statistic, mut freedom, mut windows) = (0.0, 0.0, 0.0);
    for place in (0..timeline.periods.len()).filter(|&place| timeline.periods[place].is_reference()) {
        let cases = timeline.scored(place, place);
        let rows = all.pick(&cases);
        if rows.total() >= FEWEST_ROWS {
            let own = Mix::between(whole, &shares(rows));
            (statistic, freedom, windows) = (statistic + own.statistic, freedom + own.freedom, windows + 1.0);
        }
    }
    if windows < 4.0 {
        return 1.0;
    }
    // Each window is part of the whole, which hides two of them in this statistic.
    let (ratio, error) = (statistic / freedom * windows / (windows - 2.0), (2.0 / freedom).sqrt());
    // An alert is far out in the tail, so an effect that is clearly there is taken at its upper bound.
    if ratio > 1.0 + 2.0 * error { ratio * (1.0 + 3.0 * error) } else { ratio.max(1.0) }
}

/// Whether these cases' certainties are all right, where guessing so would have been wrong several times. A season's last
/// forecasts are like that.
fn are_foregone(cx: &Context, reference: &[u32], cases: &[u32]) -> bool {
    let Ok(event) = forecasts(cx) else { return false };
    let rows = cx.predictions.all_rows();
    let certain = rows.pick(cases).filter(|case| case < cx.predictions.known && event.p[case].fract() == 0.0);
    let usual = mean(rows.pick(reference), |case| event.p[case]).unwrap_or(0.0);
    let certain = rows.pick(&certain);
    certain.iter().all(|row| event.y[row.at] == event.p[row.at])
        && certain.iter().map(|row| row.count * (event.p[row.at] - usual).abs()).sum::<f64>()
            >= ERRORS_IF_STUCK
}

impl Section for ScoreDrift {
    fn compute(cx: &Context) -> Self {
        let (timeline, (predicted, _)) = (cx.section::<Timeline>(), cx.predicted_and_observed());
        let (all, places) = (cx.predictions.all_rows(), 0..timeline.periods.len());
        let usual = timeline.scored_reference();
        let reference = reference(cx, &timeline).map(|_| all.pick(&usual));
        let cuts = reference.as_ref().map_or(Vec::new(), |&rows| deciles(&predicted, rows));
        let shares = |rows: Rows| Shares::new(rows, cuts.len() + 1, &|case| part_of(&cuts, predicted[case]));
        let whole = reference.map(shares);
        let effect = whole.as_ref().map_or(1.0, |whole| design_effect(&timeline, all, whole, &shares));
        let shares = |rows: Rows| shares(rows).thinned(effect);
        let before = whole.map(|whole| whole.thinned(effect));
        let so_far = reference_so_far(&timeline).map(|cases| shares(all.pick(&cases)));
        let measure = |places: RangeInclusive<usize>| {
            let own = so_far
                .as_ref()
                .filter(|_| places.start() + 1 == timeline.periods.len() && cx.get(&ROLLING) == 1);
            let (before, cases) = (own.unwrap_or(before.defined()?), scored(cx, &timeline, places)?);
            let now = shares(all.pick(&cases));
            Ok::<_, Undefined>((Mix::between(before, &now), now.size, cases))
        };
        // A probability must have narrowed on both scales, since rarer events alone narrow it on one.
        let spreads = |cuts: &[f64]| {
            let (low, high) = (cuts.first().unwrap_or(&0.0), cuts.last().unwrap_or(&0.0));
            [high - low, if forecasts(cx).is_ok() { logit(*high) - logit(*low) } else { high - low }]
        };
        let psi: Vec<StatResult<f64>> =
            places.clone().map(|place| Ok(measure(place..=place)?.0.psi)).collect();
        let test = |places: RangeInclusive<usize>, level: f64, share: f64| {
            let tolerance = share * TOLERATED_PSI;
            if places.start() == places.end() && *psi[*places.end()].as_ref().ok()? <= tolerance {
                return None;
            }
            let (mix, size, cases) = measure(places).ok()?;
            Check { effect: mix.psi, tolerance, p_value: mix.p_value }.fails(level).then(|| {
                let own = deciles(&predicted, all.pick(&cases));
                let (now, then) = (spreads(&own), spreads(&cuts));
                // A share near the limit must not flap, so half of it renews an alert.
                let least = SHARE_IF_STUCK * if share < 1.0 { 0.5 } else { 1.0 };
                let has_spike = || {
                    let samples = [&usual, &cases].map(|cases| thinned(all.pick(cases), ROWS_FOR_ESTIMATES));
                    new_spike(&predicted, all.pick(&samples[0]), all.pick(&samples[1]), least).is_some()
                };
                let is_stuck = (now[0] < STUCK * then[0] && now[1] < STUCK * then[1] || has_spike())
                    && !are_foregone(cx, &usual, &cases);
                let rows = SURE_CHI_SQUARE / mix.psi * all.pick(&cases).total() as f64 / size;
                Fault {
                    severity: if is_stuck { Severity::Critical } else { Severity::Warning },
                    effect: mix.psi,
                    rows_to_show: rows,
                    rows_to_grade: rows,
                }
            })
        };
        let size = |place: usize| match &timeline.periods[place] {
            period if period.is_reference() => 0,
            period => all.pick(&timeline.log.replayed[period.replayed.clone()]).total() + period.pending,
        };
        let sizes: Vec<u64> = places.clone().map(size).collect();
        let level = YEARLY_LEVEL / timeline.log.size.tests_a_year();
        let alerts = standing(&sizes, SURE_CHI_SQUARE / TOLERATED_PSI, level, &test);
        Self { latest: places.rev().find(|&place| sizes[place] > 0 && psi[place].is_ok()), psi, alerts }
    }
}

/// Accuracy, AUC and the Brier score by window: as the scores let one expect them, and as they turned out.
pub struct Estimates {
    pub expected: Vec<Performance>,
    pub actual: Vec<Performance>,
    /// For each of the three, over the judged windows that have both.
    pub records: [Option<Record>; 3],
}

#[derive(Clone, Copy, Default)]
pub struct Record {
    pub windows: u64,
    pub rows: u64,
    /// Means, with each window weighted by its rows. `miss` is the distance between the two.
    pub expected: f64,
    pub actual: f64,
    pub miss: f64,
}

impl Section for Estimates {
    fn compute(cx: &Context) -> Self {
        let (windows, extras) = (cx.section::<Windows>(), cx.section::<Extras>());
        let (timeline, all, is_binary) =
            (&windows.timeline, cx.predictions.all_rows(), cx.predictions.model.is_binary());
        let curve = reference(cx, timeline).and_then(|rows| {
            Curve::fit(Method::Beta, forecasts(cx)?, rows.pick(&thinned(rows, ROWS_FOR_CURVE)))
        });
        let expect = |place: usize| {
            let (forecasts, curve) = (forecasts(cx)?, curve.defined()?);
            let mut cases = scored(cx, timeline, place..=place)?;
            // The record compares like with like, though only some rows may get an outcome.
            if windows.all[place].judged().is_some() {
                cases.retain(|&case| (case as usize) < cx.predictions.known);
            }
            let cases = thinned(all.pick(&cases), ROWS_FOR_ESTIMATES);
            let sorted = sorted_by(forecasts.ranking(), all.pick(&cases));
            // A top label is always claimed to be right.
            let threshold = if is_binary { 0.5 } else { 0.0 };
            Ok(Performance::expected(forecasts, all.pick(&sorted), threshold, &|case| {
                curve.apply(forecasts.score(case)).p
            }))
        };
        let observe = |place: usize| {
            let reading =
                windows.all[place].reading.defined().ok().filter(|_| !windows.all[place].period.is_immature);
            let reading = reading.ok_or(Undefined::new("no outcomes yet"))?;
            let rows = all.pick(timeline.cases(place, windows.pooled));
            Ok(Performance {
                accuracy: if is_binary { accuracy(forecasts(cx)?, rows) } else { Ok(reading.observed.value) },
                auc: extras.auc[place].clone().map(|auc| auc.value),
                brier: Ok(reading.squared_error()),
            })
        };
        let each = |of: &dyn Fn(usize) -> StatResult<Performance>| -> Vec<Performance> {
            (0..windows.all.len()).map(|place| of(place).unwrap_or_else(Performance::undefined)).collect()
        };
        let (expected, actual) = (each(&expect), each(&observe));
        let records = [0, 1, 2].map(|score| {
            let mut record = Record::default();
            for (place, window) in windows.all.iter().enumerate() {
                if let (Some(reading), Ok(expected), Ok(actual)) =
                    (window.judged(), expected[place].each()[score], actual[place].each()[score])
                {
                    (record.windows, record.rows) = (record.windows + 1, record.rows + reading.rows);
                    let share = reading.rows as f64 / record.rows as f64;
                    record.expected += share * (expected - record.expected);
                    record.actual += share * (actual - record.actual);
                    record.miss += share * ((actual - expected).abs() - record.miss);
                }
            }
            (record.windows > 0).then_some(record)
        });
        Self { expected, actual, records }
    }
}
