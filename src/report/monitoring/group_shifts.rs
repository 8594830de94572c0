//! What differs among the groups between two sets of rows: their mix, and their errors.

use crate::stats::new_spike;
use std::sync::Arc;

use super::FEWEST_ROWS;
use super::shifts::{Aspect, LEVEL, Shift, tolerated_gap};
use crate::predictions::Grouping;
use crate::report::Context;
use crate::settings::columns::LEAD;
use crate::settings::compare::PERIOD;
use crate::stats::monitoring::SHARE_IF_STUCK;
use crate::stats::monitoring::{Mix, change, change_p};
use crate::stats::{Check, Estimate, Rows, mean, mean_with_interval, thinned};

const ROWS_FOR_SPIKES: usize = 50_000;

fn mix_of(grouping: &Grouping, sets: [Rows; 2]) -> Mix {
    Mix::new(sets, grouping.names.len(), &|case| grouping.codes[case] as usize)
}

fn groups(cx: &Context) -> Vec<Arc<Grouping>> {
    let period = cx.get(&PERIOD).unwrap_or_default();
    let mut groups = cx.groups();
    groups.retain(|grouping| cx.predictions.column_name(&period) != Ok(&grouping.column));
    groups
}

/// The group column whose mix changed most.
pub(super) fn group_mix(cx: &Context, sets: [Rows; 2]) -> Option<Shift> {
    let mut groups = groups(cx);
    // The first dates of any set of forecasts have only short horizons.
    groups.retain(|grouping| cx.predictions.roles.value(&LEAD) != Some(&grouping.column));
    let shifts = groups.iter().map(|grouping| {
        let labels = (grouping.column.as_str(), &grouping.names[..]);
        Shift::of_labels(Aspect::GroupMix, &mix_of(grouping, sets), labels, LEVEL / groups.len() as f64)
    });
    shifts.max_by(|a, b| {
        (a.has_moved, a.psi).partial_cmp(&(b.has_moved, b.psi)).unwrap_or(std::cmp::Ordering::Equal)
    })
}

/// How far the gap would have moved if only the mix had, with every group keeping the gap it had in the
/// reference. A group that is new keeps its recent gap.
pub(super) fn gap_change_from_mix(cx: &Context, grouping: &Grouping, cases: [&[u32]; 2]) -> f64 {
    let (predicted, y) = cx.predicted_and_observed();
    let sets = cases.map(|cases| cx.predictions.rows().pick(cases));
    let [earlier, later] = sets.map(|rows| rows.partition(grouping.names.len(), |case| grouping.code(case)));
    let gap = |cases: &[u32]| mean(sets[0].pick(cases), |case| y[case] - predicted[case]);
    let part = |(code, [before, after]): (usize, &[f64; 2])| {
        (after - before) * gap(&earlier[code]).or_else(|_| gap(&later[code])).unwrap_or(0.0)
    };
    mix_of(grouping, sets).shares.iter().enumerate().map(part).sum()
}

/// The group whose mean error changed most unlike everyone's. It has moved if it changed, and the other rows did
/// not go half as far with it. Groups that move in opposite directions leave no trace in the whole.
pub(super) fn group_gap(cx: &Context, sets: [Rows; 2], tolerance: f64, widening: f64) -> Option<Shift> {
    let ((predicted, y), groups) = (cx.predicted_and_observed(), groups(cx));
    let gap = |rows: Rows| {
        let is_enough = rows.total() >= FEWEST_ROWS && !cx.is_too_few(rows.total());
        is_enough.then(|| mean_with_interval(rows, |case| y[case] - predicted[case]).ok())?
    };
    let gaps = |cases: [&[u32]; 2]| Some([gap(sets[0].pick(cases[0]))?, gap(sets[1].pick(cases[1]))?]);
    groups.first()?;
    let (overall, mut tried) = (gap(sets[1])?.value - gap(sets[0])?.value, Vec::new());
    for grouping in &groups {
        let [earlier, later] =
            sets.map(|rows| rows.partition(grouping.names.len(), |case| grouping.code(case)));
        let own = |code: usize| Some((grouping, code, gaps([&earlier[code], &later[code]])?));
        tried.extend((0..grouping.names.len()).filter_map(own));
    }
    // Of two groups, each is as unlike the whole as the other, so the distance from no change counts too.
    let claim = |[before, after]: [Estimate; 2]| {
        let own = change(before, after);
        let half_width = own.interval.map_or(f64::INFINITY, |(low, high)| (high - low) / 2.0);
        own.value.abs().min(2.0 * (own.value - overall).abs()) / half_width.max(f64::MIN_POSITIVE)
    };
    let &(grouping, code, [before, after]) = tried.iter().max_by(|a, b| claim(a.2).total_cmp(&claim(b.2)))?;
    let rest = sets.map(|rows| rows.filter(|case| grouping.code(case) as usize != code));
    let [own, others] = [[before, after], gaps([&rest[0], &rest[1]])?].map(|[a, b]| change(a, b));
    // A group of rare events moves by less than the rest do, for the same change in its odds.
    let rate = |cases: &[u32]| {
        mean(sets[0].pick(cases), |case| predicted[case]).ok().filter(|_| cx.predictions.model.is_binary())
    };
    let rates = rate(&sets[0].filter(|case| grouping.code(case) as usize == code)).zip(rate(&rest[0]));
    let scale = rates.map_or(1.0, |(own, rest)| (own * (1.0 - own) / (rest * (1.0 - rest))).min(1.0));
    let others = Estimate {
        value: scale * others.value,
        interval: others.interval.map(|(low, high)| (scale * low, scale * high)),
    };
    let tolerance = rates.map_or(tolerance, |(own, _)| tolerance.min(tolerated_gap(own)));
    let p_value = change_p(before, after, widening).max(change_p(others, own, widening));
    let check = Check { effect: own.value.abs(), tolerance, p_value };
    Some(Shift {
        aspect: Aspect::GroupGap,
        subject: Some((grouping.column.clone(), grouping.names[code].clone())),
        before: Ok(before),
        after: Ok(after),
        psi: None,
        tolerance,
        p_value: p_value * tried.len() as f64,
        has_moved: check.fails(LEVEL / tried.len() as f64) && others.value / own.value < 0.5,
    })
}

/// A group in which many of the later half of the recent predictions have come to share one value.
pub(super) fn stuck_group(cx: &Context, [reference, recent]: [&[u32]; 2]) -> Option<(String, String)> {
    let (rows, (predicted, _)) = (cx.predictions.rows(), cx.predicted_and_observed());
    let samples =
        [reference, &recent[recent.len() / 2..]].map(|cases| thinned(rows.pick(cases), ROWS_FOR_SPIKES));
    groups(cx).iter().find_map(|grouping| {
        let [before, after] = samples
            .each_ref()
            .map(|cases| rows.pick(cases).partition(grouping.names.len(), |case| grouping.code(case)));
        let everyone = rows.pick(&samples[1]);
        let is_stuck = |&code: &usize| {
            let is_its_own = |value: f64| {
                let others = everyone.filter(|case| grouping.code(case) as usize != code);
                let share = |cases: &[u32]| {
                    mean(rows.pick(cases), |case| f64::from(predicted[case] == value)).unwrap_or(0.0)
                };
                share(&others) < share(&after[code]) / 2.0
            };
            let [before, after] = [&before[code], &after[code]].map(|cases| rows.pick(cases));
            before.len().min(after.len()) as u64 >= FEWEST_ROWS
                && !cx.is_too_few(after.total())
                && new_spike(&predicted, before, after, SHARE_IF_STUCK).is_some_and(is_its_own)
        };
        let (stuck, others): (Vec<usize>, Vec<usize>) = (0..grouping.names.len()).partition(is_stuck);
        let is_judged = |&code: &usize| before[code].len().min(after[code].len()) as u64 >= FEWEST_ROWS;
        let code = *stuck.first().filter(|_| others.iter().any(is_judged))?;
        Some((grouping.column.clone(), grouping.names[code].clone()))
    })
}
