//! The slice search: find rules on one half of the rows, and confirm them on the other.

use std::rc::Rc;

use itertools::Itertools;

use super::assessment::{Assessment, Standing, examiner};
use super::feature::Feature;
use super::layout::Conditions;
use super::screening::is_set_aside;
use super::{LEVEL_FOR_EACH, TOLERATED_SHORTFALL};
use crate::predictions::Part;
use crate::report::conformal::fitted;
use crate::report::regression::{centre, given_interval, is_median, numeric};
use crate::report::{Context, Section};
use crate::stats::subgroups::{
    Baseline, Levels, Rule, Sides, Signal, candidates, event_signals, shortfall_p, thinned,
};
use crate::stats::{Estimate, Level, Rows, mean, rate};

/// The search looks at no more rows than this, and at fewer when there are many columns.
const MOST_ROWS: usize = 50_000;
const MOST_CELLS: usize = 1_000_000;
const LEAST_ROWS: usize = 2_000;
/// Coverage slices are a family apart, which they share with the Conformal tab's flags.
const COVERAGE_LEVEL: f64 = 0.01;

pub struct Slice {
    pub conditions: Conditions,
    /// On the confirming half alone.
    pub assessment: Assessment,
}

/// The slices that are predicted clearly worse than the rest, worst first.
pub struct Slices {
    pub searched: Vec<String>,
    pub set_aside: Vec<String>,
    /// How many rules were put to the confirming half.
    pub tried: usize,
    pub confirmed: Vec<Slice>,
}

pub struct CoverageSlice {
    pub conditions: Conditions,
    /// In the confirming half of the test rows.
    pub rows: u64,
    pub coverage: Estimate,
}

/// The slices that conformal prediction covers too rarely, worst first.
pub struct CoverageSlices {
    pub target: Level,
    pub confirmed: Vec<CoverageSlice>,
}

impl Section for Slices {
    fn compute(cx: &Context) -> Self {
        let (set_aside, features) = screened(cx);
        let searched = features.iter().flat_map(|feature| &**feature).map(|feature| feature.column.clone());
        let mut slices = Self { searched: searched.collect(), set_aside, tried: 0, confirmed: Vec::new() };
        let Some(found) = Found::among(cx, &features, cx.predictions.rows(), |rows| signals(cx, rows)) else {
            return slices;
        };
        let Ok(examiner) = examiner(cx) else { return slices };
        slices.tried = found.rules.len();
        for (conditions, cases) in found.rules {
            let rows = found.unseen.of(cx.predictions.rows()).pick(&cases);
            let assessment = examiner.assess(rows, LEVEL_FOR_EACH / slices.tried as f64).ok();
            let confirmed = assessment.filter(|assessment| assessment.standing == Standing::StandsOut);
            slices.confirmed.extend(confirmed.map(|assessment| Slice { conditions, assessment }));
        }
        slices.confirmed.sort_by(|a, b| a.assessment.by_concern(&b.assessment));
        slices
    }
}

impl Section for CoverageSlices {
    fn compute(cx: &Context) -> Self {
        let fitted = fitted(cx);
        let (test, target) = (fitted.design.test(), fitted.alpha.complement());
        let is_covered = |case: usize| fitted.covered(case) == Some(true);
        let share_covered = |case: usize| f64::from(is_covered(case));
        // The threshold's own noise moves every slice alike, so none is held to more than all rows reach.
        let usual = mean(test, share_covered).unwrap_or(0.0).min(target.value());
        let misses = |rows: Rows| vec![miss_signal(rows, &is_covered, target.value())];
        let mut confirmed = Vec::new();
        if let Some(found) = Found::among(cx, &screened(cx).1, test, misses) {
            let level = COVERAGE_LEVEL / found.rules.len() as f64;
            for (conditions, cases) in found.rules {
                let rows = found.unseen.of(test).pick(&cases);
                if let Ok(coverage) = rate(rows, share_covered)
                    && coverage.value < usual - TOLERATED_SHORTFALL
                    && shortfall_p(rows, is_covered, usual) < level
                {
                    confirmed.push(CoverageSlice { conditions, rows: rows.total(), coverage });
                }
            }
        }
        confirmed.sort_by(|a, b| a.coverage.value.total_cmp(&b.coverage.value));
        Self { target, confirmed }
    }
}

/// The columns that are set aside, and the features of the rest.
fn screened(cx: &Context) -> (Vec<String>, Vec<Rc<Option<Feature>>>) {
    let (set_aside, rest): (Vec<_>, Vec<_>) =
        cx.searchable_columns().into_iter().partition(|column| is_set_aside(cx, column));
    (set_aside, rest.iter().map(|column| Feature::of(cx, column)).collect())
}

/// Rules from one half of some rows, each with the cases of the other half that it selects.
struct Found {
    unseen: Part,
    rules: Vec<(Conditions, Vec<u32>)>,
}

impl Found {
    /// `None` when there is nothing to confirm.
    fn among(
        cx: &Context,
        features: &[Rc<Option<Feature>>],
        rows: Rows,
        signals: impl FnOnce(Rows) -> Vec<Signal>,
    ) -> Option<Self> {
        let features: Vec<&Feature> = features.iter().flat_map(|feature| &**feature).collect();
        let most = MOST_CELLS.checked_div(features.len())?.clamp(LEAST_ROWS, MOST_ROWS);
        let (seen, unseen) =
            Part::folds(rows, 2, &mut cx.random("slice search")).into_iter().collect_tuple()?;
        let sample = thinned(seen.of(rows), most);
        let sample = seen.of(rows).pick(&sample);
        let levels: Vec<Levels> = features.iter().map(|feature| feature.levels(cx, sample)).collect();
        let locate = |rule: Rule| {
            let (mut conditions, mut cases) = (Vec::new(), unseen.cases.clone());
            for condition in rule.conditions {
                let feature = features[condition.feature];
                let mut codes = feature.levels(cx, rows.pick(&cases)).codes.into_iter();
                cases.retain(|_| codes.next().is_some_and(|code| condition.admits(code)));
                conditions.push((feature.column.clone(), feature.describe(condition)));
            }
            (Conditions(conditions), cases)
        };
        let rules: Vec<_> = candidates(&levels, &signals(sample)).into_iter().map(locate).collect();
        (!rules.is_empty()).then_some(Self { unseen, rules })
    }
}

/// What to search for in the predictions as given.
fn signals(cx: &Context, rows: Rows) -> Vec<Signal> {
    if let Some(event) = cx.predictions.model.event() {
        return event_signals(&event.p, &event.y, rows, &Baseline::fit(&event.p, &event.y, rows)).into();
    }
    let Some(model) = numeric(cx) else { return Vec::new() };
    let centre = centre(model);
    let error = |at: usize| match model.y[at] - centre[at] {
        error if is_median(model) && error != 0.0 => error.signum(),
        error => error,
    };
    let bias = model.mean.as_ref().map(|_| Signal::of_errors(rows, &error, Sides::Both));
    let misses = given_interval(cx).map(|bounds| {
        miss_signal(rows, &|at| bounds.covers(at, model.y[at]), bounds.level.map_or(1.0, Level::value))
    });
    bias.into_iter().chain(misses).collect()
}

fn miss_signal(rows: Rows, is_covered: &dyn Fn(usize) -> bool, target: f64) -> Signal {
    Signal::of_errors(rows, &|at| target - f64::from(is_covered(at)), Sides::Above)
}
