//! Every group, assessed at a level corrected for how many there are.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::LEVEL_FOR_EACH;
use super::assessment::{Assessment, Examiner, Standing, examiner};
use super::events::Events;
use super::layout::{Conditions, GroupIndex};
use crate::report::Context;
use crate::report::conformal::fitted;
use crate::report::regression::{centre, numeric};
use crate::stats::calibration::{Binned, Forecasts, slope};
use crate::stats::{
    Estimate, Maybe, Ordered, Rows, Undefined, mean, mean_with_interval, part_of, quantile_cuts, rate,
};

pub struct Group {
    /// Its place in the layout, and so in [`slopes`] and [`conformal_coverage`].
    pub index: usize,
    pub conditions: Conditions,
    pub assessment: Assessment,
}

pub struct Survey {
    pub layout: Arc<GroupIndex>,
    /// Those that have rows, in the layout's order.
    pub groups: Vec<Group>,
    /// Observed less predicted, over all the rows.
    pub overall_gap: f64,
}

impl Survey {
    fn new(layout: Arc<GroupIndex>, examiner: &dyn Examiner) -> Self {
        let level = LEVEL_FOR_EACH / layout.group_count() as f64;
        let assessments = examiner.assess_groups(&layout, level);
        let groups = layout.conditions().zip(assessments).enumerate().filter_map(
            |(index, (conditions, assessment))| {
                Some(Group { index, conditions, assessment: assessment.ok()? })
            },
        );
        Self { groups: groups.collect(), overall_gap: examiner.overall_gap(), layout }
    }

    /// The groups under other probabilities than the file's, on some of the rows.
    pub fn of_forecasts(cx: &Context, forecasts: Forecasts, rows: Rows) -> Maybe<Self> {
        let examiner = Events::new(cx, forecasts, rows, Binned::for_verdicts(forecasts, rows)?);
        Ok(Self::new(cx.section(), &examiner))
    }

    /// Whether a group with just these conditions, in any order, stands out.
    pub fn singles_out(&self, conditions: &Conditions) -> bool {
        let is_same = |other: &Conditions| other.0.iter().ordered().eq(conditions.0.iter().ordered());
        self.groups
            .iter()
            .any(|group| group.assessment.standing == Standing::StandsOut && is_same(&group.conditions))
    }

    /// The groups, worst first.
    pub fn ranked(&self) -> Vec<&Group> {
        self.groups.iter().ordered_by(|a, b| a.assessment.by_concern(&b.assessment)).collect()
    }

    /// The groups that stand out, worst first, without those that share a condition with a worse one.
    /// One weak group drags down every group that contains it, and those are not further findings.
    pub fn distinct_failures(&self) -> Vec<&Group> {
        let mut named = FxHashSet::default();
        let mut failures = self.ranked();
        failures.retain(|&group| {
            let is_new = !group.conditions.0.iter().any(|condition| named.contains(condition));
            let is_kept = is_new && group.assessment.standing == Standing::StandsOut;
            named.extend(group.conditions.0.iter().filter(|_| is_kept));
            is_kept
        });
        failures
    }
}

pub fn survey(cx: &Context) -> Arc<Maybe<Survey>> {
    cx.cached("", || Ok(Survey::new(cx.section(), &*examiner(cx)?)))
}

/// Rows with like predictions of a number.
pub struct Stretch {
    pub rows: u64,
    pub predicted: f64,
    pub error: Estimate,
}

/// One group's mean error along its predictions, in up to ten parts of equal size.
pub fn error_profile(cx: &Context, group: &Group) -> Vec<Stretch> {
    let Some(model) = numeric(cx) else { return Vec::new() };
    let (rows, centre) = (cx.predictions.rows(), centre(model));
    let cases = cx.section::<GroupIndex>().cases(rows, group.index);
    let rows = rows.pick(&cases);
    let cuts =
        quantile_cuts(rows.iter().map(|row| centre[row.at]), (rows.total() / 30).clamp(1, 10) as usize);
    let stretch = |cases: &Vec<u32>| {
        let rows = rows.pick(cases);
        Some(Stretch {
            rows: rows.total(),
            predicted: mean(rows, |at| centre[at]).ok()?,
            error: mean_with_interval(rows, |at| model.y[at] - centre[at]).ok()?,
        })
    };
    rows.partition(cuts.len() + 1, |at| part_of(&cuts, centre[at]) as u32)
        .iter()
        .filter_map(stretch)
        .collect()
}

/// Each group's calibration slope; empty for predictions of a number.
pub fn slopes(cx: &Context) -> Arc<Vec<Maybe<Estimate>>> {
    cx.cached("group slopes", || {
        let Some(event) = cx.predictions.model.event() else { return Vec::new() };
        cx.section::<GroupIndex>().map(cx.predictions.rows(), |rows| slope(event.forecasts(), rows))
    })
}

/// Each group's conformal coverage on its test rows.
pub fn conformal_coverage(cx: &Context) -> Arc<Vec<Maybe<Estimate>>> {
    cx.cached("group coverage", || {
        let fitted = fitted(cx);
        cx.section::<GroupIndex>().map(fitted.design.test(), |rows| {
            rate(rows, |case| f64::from(fitted.covered(case) == Some(true)))
                .map_err(|_| Undefined::new("no test rows"))
        })
    })
}
