//! Which periods have enough of their outcomes to be judged.

use itertools::Itertools;

use super::cut_off::count_awaited;
use super::shifts::tolerated_gap;
use super::{Log, Period};
use crate::report::Context;
use crate::settings::monitoring::MATURITY;
use crate::stats::tails::{binomial_at_most, normal_above};
use crate::stats::{Check, Difference, Rows, mean, mean_with_interval};

/// A period is immature if its share of known outcomes is under this part of the usual share, and beyond chance at
/// this level. If only non-events are late, a mature period's rate is then too high by a twentieth at most.
const NEARLY_ALL: f64 = 0.95;
const SHORTFALL_OF_NUMBERS: f64 = 0.003;
const LEVEL: f64 = 0.01;
pub(super) const LEVEL_IF_OFF: f64 = 1e-4;

/// A share of known outcomes counts as settled once it has held for this many periods.
const PERIODS_TO_SETTLE: usize = 8;

/// Gives the least mean error that the immature periods already prove, if they prove one.
pub(super) fn mark_immature(cx: &Context, log: &Log, periods: &mut [Period]) -> Option<f64> {
    let rows = cx.predictions.all_rows();
    let chosen_by_score = count_awaited(cx, log, periods);
    let share = usual_share(log, rows, periods);
    let mut partial = mark_under(cx, log, periods, share);
    if cx.get(&MATURITY).is_some() {
        return None;
    }
    if mark_thinning_end(cx, log, periods, share) {
        partial = half_known(log, rows, periods);
    }
    // Where half are labelled, the periods that happen to reach a half are no fair sample of them.
    let with_share = |least: f64| {
        let reaches = |own: &&Period| own.known(log, rows) as f64 > least * own.awaited as f64;
        periods.iter().filter(|own| own.is_immature).filter(reaches).collect_vec()
    };
    let settled = |periods: &[&Period]| settled_share(cx, log, share, periods);
    if let Some(settled) = settled(&partial.iter().map(|&place| &periods[place]).collect_vec())
        .or_else(|| settled(&with_share(1.0 / 3.0)))
        .or_else(|| settled(&with_share(0.0)))
    {
        partial = mark_under(cx, log, periods, settled);
    }
    let cases = |places: &[usize]| {
        places
            .iter()
            .filter(|&&at| periods[at].is_immature)
            .flat_map(|&at| periods[at].all_cases(log))
            .collect_vec()
    };
    let known = rows.pick(&cases(&chosen_by_score)).filter(|case| case < cx.predictions.known);
    gap_whatever_comes(cx, &cases(&partial)).or_else(|| gap_whatever_comes(cx, &known))
}

/// Marks the periods that fall short of a share. Gives the places of those that are half known even so.
fn mark_under(cx: &Context, log: &Log, periods: &mut [Period], usual_share: f64) -> Vec<usize> {
    let rows = cx.predictions.all_rows();
    let shortfall = tolerated_shortfall(cx, usual_share);
    for period in periods.iter_mut() {
        let own = period.known(log, rows);
        let share = own as f64 / (own + period.awaited) as f64;
        let is_short = || match cx.get(&MATURITY) {
            Some(needed) => share < needed,
            None => {
                usual_share - share > shortfall
                    && binomial_at_most(own, own + period.awaited, usual_share) < LEVEL
            }
        };
        period.is_immature = period.awaited > 0 && !period.is_reference() && (own == 0 || is_short());
    }
    half_known(log, rows, periods)
}

fn half_known(log: &Log, rows: Rows, periods: &[Period]) -> Vec<usize> {
    periods
        .iter()
        .positions(|period| period.is_immature && period.known(log, rows) >= period.awaited)
        .collect()
}

/// Where events are rare and are the late ones, a few waiting rows can be all of them. The same goes for the largest
/// values of a number, such as a duration.
fn tolerated_shortfall(cx: &Context, usual_share: f64) -> f64 {
    let rows = cx.predictions.all_rows();
    let rate = cx.predictions.model.event().and_then(|event| mean(rows, |case| event.p[case]).ok());
    rate.map_or(SHORTFALL_OF_NUMBERS, tolerated_gap).min((1.0 - NEARLY_ALL) * usual_share)
}

/// Marks the last periods if, together, they have fewer outcomes than those before, though no single one shows it.
fn mark_thinning_end(cx: &Context, log: &Log, periods: &mut [Period], usual: f64) -> bool {
    let (rows, mut sums) = (cx.predictions.all_rows(), vec![(0.0, 0.0)]);
    for period in periods.iter() {
        let (known, last) = (period.known(log, rows) as f64, sums[sums.len() - 1]);
        // An outage says nothing of the periods after it. One that only just fell short must count, or the rest would look fuller.
        let is_outage = period.is_immature
            && binomial_at_most(known as u64, known as u64 + period.awaited, usual) < LEVEL_IF_OFF;
        sums.push(if is_outage { last } else { (last.0 + known, last.1 + known + period.awaited as f64) });
    }
    let (first, mut end) =
        (periods.iter().rposition(Period::is_reference).map_or(1, |last| last + 1), periods.len());
    let shortfall = tolerated_shortfall(cx, share(&sums[end]));
    loop {
        let sides = |cut: usize| (sums[cut], (sums[end].0 - sums[cut].0, sums[end].1 - sums[cut].1));
        let chance = |cut: usize| match sides(cut) {
            (early, late) if late.1 > 0.0 && share(&early) - share(&late) > shortfall => {
                fall_p(&early, &late)
            }
            _ => 1.0,
        };
        let (likeliest, least) = (first..end)
            .map(|cut| (cut, chance(cut)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or((end, 1.0));
        let is_telling = || {
            least < LEVEL && lack_their_events(cx, log, usual, &periods[likeliest..end].iter().collect_vec())
        };
        if least >= LEVEL_IF_OFF && !is_telling() {
            return end < periods.len();
        }
        // The start is unsure, and one that is too late would let biased periods through.
        let start = (first..end).find(|&cut| chance(cut) <= 40.0 * least).unwrap_or(first);
        // A period that happens to have no row waiting is as biased as its neighbours.
        periods[start..end]
            .iter_mut()
            .for_each(|period| period.is_immature |= period.awaited > 0 || !period.replayed.is_empty());
        end = start;
    }
}

/// How many rows have an outcome, and how many there are.
type Count = (f64, f64);

fn share(&(known, all): &Count) -> f64 {
    known.max(1.0) / all.max(1.0)
}

/// The one-sided p-value that the share is lower in the later rows.
fn fall_p(early: &Count, late: &Count) -> f64 {
    let pooled = share(&(early.0 + late.0, early.1 + late.1));
    normal_above(
        (share(early) - share(late)) / (pooled * (1.0 - pooled) * (1.0 / early.1 + 1.0 / late.1)).sqrt(),
    )
}

/// The share that the older of these periods have kept, if their outcomes seem lost at random and not late. Late ones
/// would be fewer in older periods, and late events or non-events would leave waiting rows with other predictions.
fn settled_share(cx: &Context, log: &Log, usual: f64, periods: &[&Period]) -> Option<f64> {
    let older = Some(&periods[..periods.len() / 2]).filter(|older| older.len() >= PERIODS_TO_SETTLE)?;
    let (rows, (predicted, _)) = (cx.predictions.all_rows(), cx.predicted_and_observed());
    let count = |periods: &[&Period]| -> Count {
        let known = periods.iter().map(|own| own.known(log, rows)).sum::<u64>();
        (known as f64, (known + periods.iter().map(|own| own.awaited).sum::<u64>()) as f64)
    };
    let (early, late) = older.split_at(older.len() / 2);
    let mean_of =
        |cases: Vec<&[u32]>| mean_with_interval(rows.pick(&cases.concat()), |case| predicted[case]).ok();
    let known = mean_of(older.iter().map(|own| &log.replayed[own.replayed.clone()]).collect())?;
    let waiting = mean_of(older.iter().map(|own| &log.pending[own.waiting.clone()]).collect())?;
    let is_level = fall_p(&count(early), &count(late)) > LEVEL;
    (is_level
        && !lack_their_events(cx, log, usual, periods)
        && (Difference::unpaired(known, waiting).p_value() > LEVEL || is_one_groups_loss(cx, log, older)))
    .then(|| share(&count(older)))
}

/// Whether one group has stopped getting outcomes, and makes nearly all the rows that wait.
fn is_one_groups_loss(cx: &Context, log: &Log, periods: &[&Period]) -> bool {
    let cases = periods.iter().flat_map(|own| own.all_cases(log)).collect_vec();
    let rows = cx.predictions.all_rows().pick(&cases);
    let waiting = |rows: Rows| rows.filter(|case| case >= cx.predictions.known).len();
    let in_all = waiting(rows);
    cx.groups().iter().any(|grouping| {
        let parts = rows.partition(grouping.names.len(), |case| grouping.code(case));
        parts.iter().any(|own| 10 * waiting(rows.pick(own)) > 9 * own.len().max(in_all))
    })
}

/// Whether these periods are short of about as many events as they are of outcomes, as when the events are the late ones.
fn lack_their_events(cx: &Context, log: &Log, usual: f64, periods: &[&Period]) -> bool {
    let Some(event) = cx.predictions.model.event() else { return false };
    let cases = periods.iter().map(|own| &log.replayed[own.replayed.clone()]).collect_vec().concat();
    let rows = cx.predictions.all_rows().pick(&cases);
    let (known, awaited) = (rows.total() as f64, periods.iter().map(|own| own.awaited).sum::<u64>() as f64);
    let lack =
        mean_with_interval(rows, |case| event.p[case] - event.y[case]).ok().and_then(|lack| lack.interval);
    lack.is_some_and(|(low, high)| {
        low > 0.0 && (low / 2.0..2.0 * high).contains(&(usual - share(&(known, known + awaited))))
    })
}

/// The share of known outcomes in the fifth of the log that has most. Where only a sample is ever labelled, it is that
/// share. If it falls from the first fifth on, even the earliest outcomes are still arriving, and all are to be expected.
fn usual_share(log: &Log, rows: Rows, periods: &[Period]) -> f64 {
    let counts =
        periods.iter().map(|period| (period.known(log, rows), period.awaited)).filter(|own| own.0 > 0);
    let counts = counts.collect_vec();
    let in_periods: u64 = counts.iter().map(|own| own.0).sum();
    let all = rows.pick(&log.reference).total() + rows.pick(&log.replayed).total();
    let fifth = counts.iter().map(|own| own.0 + own.1).sum::<u64>().div_ceil(5).max(1);
    // A reference that has no periods counts as whole only if the file gives it.
    let given = if log.is_reference_given { (all - in_periods) as f64 } else { 0.0 };
    let mut fifths = vec![(given, given)];
    for (known, pending) in counts {
        fifths.extend(fifths.last().filter(|last| last.1 >= fifth as f64).map(|_| (0.0, 0.0)));
        let last = fifths.last_mut().expect("it starts with one");
        *last = (last.0 + known as f64, last.1 + (known + pending) as f64);
    }
    match &fifths[..] {
        [first, second, third, ..] if fall_p(first, second) < LEVEL && fall_p(second, third) < LEVEL => 1.0,
        _ => {
            fifths.iter().filter(|own| 2.0 * own.1 >= fifth as f64).map(share).reduce(f64::max).unwrap_or(1.0)
        }
    }
}

/// The mean error of these cases however their missing outcomes turn out, if it matters even so.
fn gap_whatever_comes(cx: &Context, cases: &[u32]) -> Option<f64> {
    let (event, rows) = (cx.predictions.model.event()?, cx.predictions.all_rows().pick(cases));
    [(0.0, 1.0), (1.0, -1.0)].into_iter().find_map(|(missing, sign)| {
        let outcome = |case: usize| if case < cx.predictions.known { event.y[case] } else { missing };
        let (gap, rate) = (
            Difference::paired(rows, &|case| event.p[case], &outcome).ok()?,
            mean(rows, |case| event.p[case]).ok()?,
        );
        Check { effect: sign * gap.value, tolerance: tolerated_gap(rate), p_value: gap.p_value() }
            .fails(LEVEL_IF_OFF)
            .then_some(gap.value)
    })
}
