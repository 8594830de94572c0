//! Faults that lie wholly in a few of the recent rows, so that the model itself is as it was.

use itertools::Itertools;

use super::bias::BiasRule;
use super::shifts::{Aspect, Shift, area_under_curve, shifts_between, widening};
use super::status::LEVEL_OF_DECLINES;
use super::{Alerts, FEWEST_ROWS};
use crate::report::Context;
use crate::report::calibration::{ClassColumns, forecasts};
use crate::report::recalibration::MOST_CLASSES;
use crate::stats::calibration::Binned;
use crate::stats::monitoring::change_p;
use crate::stats::{cases_at_grades, mean, mean_with_interval, new_spike, thinned};

/// As a ratio of variances.
const FAILING: f64 = 2.0;
const LOST_AUC: f64 = 0.15;

const MANY_VALUES: usize = 100;

const MOST_ROWS: usize = 50_000;
/// A value that fewer of the recent rows share is no fallback.
const LEAST_SHARE: f64 = 0.03;

fn is_worse(shifts: &[Shift]) -> bool {
    let of_all = [Aspect::Gap, Aspect::Confidence, Aspect::Discrimination];
    shifts.iter().any(|shift| of_all.contains(&shift.aspect) && shift.has_worsened())
}

pub(super) struct Recent<'a> {
    cx: &'a Context,
    reference: Vec<u32>,
    recent: Vec<u32>,
    /// The recent rows as a whole have got worse.
    is_worse: bool,
}

impl<'a> Recent<'a> {
    pub fn new(cx: &'a Context, cases: [&[u32]; 2], shifts: &[Shift]) -> Self {
        let [reference, recent] = cases.map(|own| thinned(cx.predictions.rows().pick(own), MOST_ROWS));
        Self { cx, reference, recent, is_worse: is_worse(shifts) }
    }

    /// Whether the later half of the recent predictions take only a few values, where the reference's took many.
    pub fn is_rounded(&self) -> bool {
        let (rows, (predicted, _)) = (self.cx.predictions.rows(), self.cx.predicted_and_observed());
        let values = |cases: &[u32]| {
            cases.iter().map(|&case| predicted[case as usize].to_bits()).unique().take(MANY_VALUES).count()
        };
        let later = &self.recent[self.recent.len() / 2..];
        later.len() >= 2 * MANY_VALUES
            && cases_at_grades(&predicted, rows.pick(later)).is_some()
            && values(&self.reference) == MANY_VALUES
    }

    /// Rows that are chosen by their prediction, as under a cap, rank less well however sound they are.
    fn is_sound_without(&self, is_left_out: &dyn Fn(usize) -> bool, must_rank: bool) -> bool {
        let rest = self.cx.predictions.rows().pick(&self.recent).filter(|case| !is_left_out(case));
        2 * rest.len() > self.recent.len()
            && shifts_between(self.cx, [&self.reference, &rest]).is_ok_and(|mut shifts| {
                shifts.retain(|shift| must_rank || shift.aspect != Aspect::Discrimination);
                !is_worse(&shifts)
            })
    }

    /// Whether the newest predictions know their outcomes, as the reference's did not: many numbers equal them, or scores part them fully.
    pub fn is_copied(&self) -> bool {
        let (rows, (predicted, y)) = (self.cx.predictions.rows(), self.cx.predicted_and_observed());
        let newest = &self.recent[self.recent.len().saturating_sub(3 * MANY_VALUES)..];
        if self.cx.predictions.model.numeric().is_none() {
            let auc = |cases: &[u32]| area_under_curve(self.cx, cases).map_or(0.0, |own| own.value);
            let events: f64 = newest.iter().map(|&case| y[case as usize]).sum();
            return events.min(newest.len() as f64 - events) >= 20.0
                && auc(newest) > 0.999
                && auc(&self.reference) < 0.95;
        }
        let share = |cases: &[u32]| {
            mean(rows.pick(cases), |case| f64::from(predicted[case] == y[case] && y[case] != 0.0))
                .unwrap_or(0.0)
        };
        share(newest) > 0.15 && share(&self.reference) < 0.02
    }

    /// A class that the newest rows give no chance, though it still comes true and the reference predicted it.
    pub fn lost_class(&self) -> Option<usize> {
        let (classes, rows) = (
            self.cx.predictions.model.classes().filter(|own| own.names.len() <= MOST_CLASSES)?,
            self.cx.predictions.rows(),
        );
        let mut columns = ClassColumns::new(self.cx, classes);
        let mut sums = |class: usize, cases: &[u32]| {
            let own = columns.against_rest(class, rows.pick(cases));
            [own.p, own.y].map(|values| cases.iter().map(|&case| values[case as usize]).sum::<f64>())
        };
        (0..classes.names.len()).find(|&class| {
            let [expected, events] = sums(class, &self.recent[self.recent.len() / 2..]);
            expected < 1e-3 && events >= 5.0 && sums(class, &self.reference)[0] >= 5.0
        })
    }

    /// Whether the fault is that of rows which have come to share one prediction.
    pub fn has_fallback(&self) -> bool {
        let (rows, (predicted, _)) = (self.cx.predictions.rows(), self.cx.predicted_and_observed());
        self.is_worse
            && new_spike(&predicted, rows.pick(&self.reference), rows.pick(&self.recent), LEAST_SHARE)
                .is_some_and(|value| self.is_sound_without(&|case| predicted[case] == value, false))
    }

    /// The column and the value of a group that the reference does not have, if it has a fault and the other rows have none.
    pub fn faulty_newcomer(&self) -> Option<(String, String)> {
        let (rows, (predicted, y)) = (self.cx.predictions.rows(), self.cx.predicted_and_observed());
        let groups = self.cx.groups();
        let loss =
            |cases: &[u32]| mean(rows.pick(cases), |case| (y[case] - predicted[case]).powi(2)).unwrap_or(0.0);
        let changes = groups.iter().flat_map(|grouping| {
            let [before, after] = [&self.reference, &self.recent]
                .map(|cases| rows.pick(cases).partition(grouping.names.len(), |case| grouping.code(case)));
            let is_new = |&code: &usize| {
                before[code].is_empty()
                    && after[code].len() as u64 >= FEWEST_ROWS
                    && !self.cx.is_too_few(after[code].len() as u64)
            };
            let new = (0..after.len()).filter(is_new).collect_vec();
            let faulty = new.iter().filter(|&&code| {
                self.is_worse || self.is_off(&after[code], LEVEL_OF_DECLINES / new.len() as f64)
            });
            faulty.map(|&code| (grouping, code, loss(&after[code]))).collect_vec()
        });
        let (grouping, code, _) = changes.max_by(|a, b| a.2.total_cmp(&b.2))?;
        self.is_sound_without(&|case| grouping.code(case) as usize == code, true)
            .then(|| (grouping.column.clone(), grouping.names[code].clone()))
    }

    /// The group in which the model has surely lost much of its skill, while the other rows have kept theirs.
    pub fn failed_group(&self) -> Option<(String, String)> {
        let (rows, groups) = (self.cx.predictions.rows(), self.cx.groups());
        let level = LEVEL_OF_DECLINES / groups.iter().map(|own| own.names.len()).sum::<usize>() as f64;
        groups.iter().find_map(|grouping| {
            let sets = [&self.reference, &self.recent].map(|cases| rows.pick(cases));
            let [before, after] =
                sets.map(|rows| rows.partition(grouping.names.len(), |case| grouping.code(case)));
            let has_failed = |&code: &usize| {
                let own = [&before[code][..], &after[code]];
                let others = || sets.map(|rows| rows.filter(|case| grouping.code(case) as usize != code));
                own.iter()
                    .all(|cases| cases.len() as u64 >= FEWEST_ROWS && !self.cx.is_too_few(cases.len() as u64))
                    && self.has_lost_skill(own, &others, level) == Some(true)
            };
            let code = (0..after.len()).find(has_failed)?;
            Some((grouping.column.clone(), grouping.names[code].clone()))
        })
    }

    /// A number's errors vary far more, and its outcomes do not. Or the AUC has fallen, and the probabilities are now off.
    fn has_lost_skill(
        &self,
        own: [&[u32]; 2],
        others: &dyn Fn() -> [Vec<u32>; 2],
        level: f64,
    ) -> Option<bool> {
        let rows = self.cx.predictions.rows();
        let Some(model) = self.cx.predictions.model.numeric() else {
            self.is_off(own[1], level).then_some(())?;
            let fall = |sets: [&[u32]; 2]| {
                Some(
                    area_under_curve(self.cx, sets[0]).ok()?.value
                        - area_under_curve(self.cx, sets[1]).ok()?.value,
                )
            };
            let (fallen, others) = (fall(own)?, others());
            return Some(fallen > LOST_AUC && fall([&others[0], &others[1]])? < fallen / 3.0);
        };
        let (y, point) = (&model.y, model.mean.as_ref()?);
        let error = |case: usize| y[case] - point[case];
        let variance = |cases: &[u32], value: &dyn Fn(usize) -> f64| {
            let centre = mean(rows.pick(cases), value).ok()?;
            mean_with_interval(rows.pick(cases), |case| (value(case) - centre).powi(2)).ok()
        };
        let growth = |sets: [&[u32]; 2], value: &dyn Fn(usize) -> f64| {
            Some(variance(sets[1], value)?.value / variance(sets[0], value)?.value)
        };
        let (grown, others) = (growth(own, &error).filter(|own| *own > FAILING)?, others());
        let usual = growth([&others[0], &others[1]], &error)?.max(growth(own, &|case| y[case])?);
        Some(
            grown > FAILING * usual
                && change_p(variance(own[0], &error)?, variance(own[1], &error)?, widening(self.cx)) < level,
        )
    }

    /// Whether these cases alone would raise the alert on the ECE, or on a number's mean error.
    fn is_off(&self, cases: &[u32], level: f64) -> bool {
        let (rows, rules) = (self.cx.predictions.rows(), self.cx.section::<Alerts>().rules);
        let fault = match forecasts(self.cx) {
            Ok(all) => Binned::for_verdicts(all, rows.pick(cases))
                .ok()
                .and_then(|own| rules.ece_fault(&own, level, 1.0)),
            Err(_) => BiasRule::new(self.cx, rows.pick(&self.reference), &rules)
                .and_then(|rule| rule.fault(rows.pick(cases), level, 1.0)),
        };
        fault.is_some()
    }
}
