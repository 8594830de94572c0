//! Faults that follow the day of the week, or the time of day.

use itertools::Itertools;

use super::reading::Meter;
use super::shifts::tolerated_change;
use super::{Log, Timeline};
use crate::report::Context;
use crate::report::regression::{given_interval, is_median, numeric};
use crate::stats::monitoring::Cycle;
use crate::stats::thinned;

const MOST_ROWS: usize = 200_000;
/// How far from what it should be a phase's share of outcomes must lie, and from another phase's.
const SHARE_THAT_MATTERS: f64 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub enum Recurring {
    MeanError,
    /// The share of outcomes above the median, or below it. A skewed outcome's mean error grows with its level.
    Above,
    Below,
    /// Of the model's own intervals.
    Coverage,
}

#[derive(Clone, Copy)]
pub struct Pattern {
    pub measure: Recurring,
    /// The phases with the lowest and the highest value, and those values.
    pub extremes: [(usize, f64); 2],
}

/// The mean in each phase, if those differ beyond chance over the whole log.
fn by_phase(cx: &Context, cycle: Cycle, value: &dyn Fn(usize) -> f64) -> Option<Vec<f64>> {
    let (timeline, rows) = (cx.section::<Timeline>(), cx.predictions.rows());
    let log = Some(&timeline.log).filter(|log| log.is_calendar)?;
    let cases = [&log.reference[..], &timeline.mature].concat();
    cycle.means(rows.pick(&thinned(rows.pick(&cases), MOST_ROWS)), &log.times, value)
}

fn key(cycle: Cycle) -> &'static str {
    if cycle == Cycle::WEEK { "weekly" } else { "daily" }
}

pub(super) fn cyclic_errors(cx: &Context, cycle: Cycle) -> Option<Vec<f64>> {
    let (predicted, y) = cx.predicted_and_observed();
    Option::clone(&cx.cached(key(cycle), || by_phase(cx, cycle, &|case| y[case] - predicted[case])))
}

/// What follows a cycle by enough to matter, if anything does.
pub fn pattern(cx: &Context, cycle: Cycle) -> Option<Pattern> {
    let cx = &cx.unpooled();
    *cx.cached(key(cycle), || {
        let (predicted, y) = cx.predicted_and_observed();
        let of = |measure: Recurring, means: Option<Vec<f64>>| {
            let means = means?.into_iter().enumerate().filter(|(_, mean)| !mean.is_nan());
            Some(Pattern {
                measure,
                extremes: means.minmax_by(|a, b| a.1.total_cmp(&b.1)).into_option()?.into(),
            })
        };
        let range = |own: &Pattern| own.extremes[1].1 - own.extremes[0].1;
        let share = |measure, test: &dyn Fn(usize) -> bool| {
            of(measure, by_phase(cx, cycle, &|case| f64::from(test(case))))
                .filter(|own| range(own) > SHARE_THAT_MATTERS)
        };
        let is_over_half = |own: &Pattern| own.extremes[1].1 > 0.5 + SHARE_THAT_MATTERS;
        let of_level = match numeric(cx) {
            Some(model) if is_median(model) => {
                let above = share(Recurring::Above, &|case| y[case] > predicted[case]).filter(is_over_half);
                above.or_else(|| {
                    share(Recurring::Below, &|case| y[case] < predicted[case]).filter(is_over_half)
                })
            }
            Some(model) if model.mean.is_none() => None,
            _ => of(Recurring::MeanError, cyclic_errors(cx, cycle)).filter(|own| {
                let reference = Meter::without_coverage(cx).read(&cx.section::<Log>().reference);
                reference.is_ok_and(|reference| range(own) > 2.0 * tolerated_change(&reference))
            }),
        };
        of_level.or_else(|| {
            let bounds = given_interval(cx)?;
            let level = bounds.level?.value();
            share(Recurring::Coverage, &|case| bounds.covers(case, y[case]))
                .filter(|own| own.extremes[0].1 < level - SHARE_THAT_MATTERS)
        })
    })
}
