//! What differs between the reference and the recent rows.

use std::sync::Arc;

use itertools::Itertools;
use strum::AsRefStr;

use super::Timeline;
use super::group_shifts::{group_gap, group_mix};
use super::reading::Errors;
use super::reading::{Meter, Reading, reference_autocorrelation};
use crate::predictions::{Binary, Classes, Model, TopLabel};
use crate::report::recalibration::MOST_CLASSES;
use crate::report::{Context, calibration};
use crate::settings::columns::LEAD;
use crate::stats::calibration::{Binned, SHARE_OF_RATE, auc, slope};
use crate::stats::monitoring::{Line, Mix, change_p};
use crate::stats::tails::wilson;
use crate::stats::{
    Check, Defined, Estimate, Rows, StatResult, Undefined, kth_smallest, mean, part_of, quantile_cuts,
    sorted_by, thinned,
};

/// No log has more than nine aspects, and they share a 5% chance of a false alarm.
pub const LEVEL: f64 = 0.05 / 9.0;
/// The slope on predictions that wander, as a random walk's do, has the wider law of Dickey and Fuller.
const WANDERING: f64 = 1.5;
pub(super) const TOLERATED_COVERAGE: f64 = 0.04;
pub const TOLERATED_PSI: f64 = 0.1;
pub(super) const TOLERATED_DISCRIMINATION: f64 = 0.02;
/// As a share of the reference's slope.
const TOLERATED_SLOPE: f64 = 0.1;
const ROWS_FOR_DECILES: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, AsRefStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Aspect {
    /// The mean outcome or, with many classes, their mix.
    BaseRate,
    /// Observed less predicted.
    Gap,
    /// The distribution of the predictions.
    Scores,
    GroupMix,
    /// The same as `Gap`, in one group and not in the rest.
    GroupGap,
    /// The same for one class's probability.
    ClassGap,
    /// The slope of outcomes on predictions.
    Confidence,
    /// AUC; accuracy with many classes; correlation for a number.
    Discrimination,
    Coverage,
    /// The coverage of the model's own intervals.
    Intervals,
}

#[derive(Clone)]
pub struct Shift {
    pub aspect: Aspect,
    /// For a mix: the column and the value whose share `before` and `after` give. For a group's gap, the group.
    pub subject: Option<(String, String)>,
    pub before: StatResult<Estimate>,
    pub after: StatResult<Estimate>,
    pub psi: Option<f64>,
    /// By more than chance, and by enough to matter.
    pub has_moved: bool,
    /// The largest change that does not matter.
    pub tolerance: f64,
    /// Corrected for the number of groups or classes.
    pub p_value: f64,
}

impl Shift {
    fn between(
        aspect: Aspect,
        [before, after]: [StatResult<Estimate>; 2],
        tolerance: f64,
        widening: f64,
    ) -> Self {
        let test = |(&before, &after): (&Estimate, &Estimate)| {
            ((after.value - before.value).abs(), change_p(before, after, widening))
        };
        let (effect, p_value) = before.iter().zip(&after).next().map_or((0.0, 1.0), test);
        let has_moved = Check { effect, tolerance, p_value }.fails(LEVEL);
        Self { aspect, subject: None, before, after, psi: None, has_moved, tolerance, p_value }
    }

    fn of_mix(aspect: Aspect, mix: &Mix, [before, after]: [f64; 2], level: f64) -> Self {
        let (before, after, has_moved) = (
            Ok(before.into()),
            Ok(after.into()),
            Check { effect: mix.psi, tolerance: TOLERATED_PSI, p_value: mix.p_value }.fails(level),
        );
        Self {
            aspect,
            subject: None,
            before,
            after,
            psi: Some(mix.psi),
            has_moved,
            tolerance: TOLERATED_PSI,
            p_value: mix.p_value,
        }
    }

    pub(super) fn of_labels(
        aspect: Aspect,
        mix: &Mix,
        (column, names): (&str, &[String]),
        level: f64,
    ) -> Self {
        let changed = mix.most_changed();
        let subject = Some((column.to_owned(), names[changed].clone()));
        Self { subject, ..Self::of_mix(aspect, mix, mix.shares[changed], level) }
    }

    /// The slope has moved away from 1 or the gap away from 0, or discrimination has fallen.
    pub fn has_worsened(&self) -> bool {
        let strays_from = |ideal: f64| {
            let distance = |value: &StatResult<Estimate>| {
                value.as_ref().map_or(0.0, |found| (found.value - ideal).abs())
            };
            distance(&self.after) > distance(&self.before)
        };
        self.has_moved
            && match self.aspect {
                Aspect::Confidence => strays_from(1.0),
                Aspect::Gap | Aspect::GroupGap | Aspect::ClassGap => strays_from(0.0),
                Aspect::Discrimination | Aspect::Coverage => self.change() < 0.0,
                Aspect::BaseRate | Aspect::Scores | Aspect::GroupMix | Aspect::Intervals => false,
            }
    }

    /// Later less earlier; 0 where either is undefined.
    pub fn change(&self) -> f64 {
        self.after.iter().zip(&self.before).map(|(after, before)| after.value - before.value).sum()
    }
}

pub(super) fn area_under_curve(cx: &Context, cases: &[u32]) -> StatResult<Estimate> {
    let event =
        cx.predictions.model.event().ok_or(Undefined::new("the predictions are not probabilities"))?;
    let rows =
        Some(cx.predictions.rows().pick(cases)).filter(|rows| !rows.is_empty()).ok_or(Undefined::NO_ROWS)?;
    auc(event.forecasts(), rows.pick(&sorted_by(event.ranking(), rows)))
}

/// An AUC of 1 shows no spread, so the rule of three bounds it.
fn with_interval(cx: &Context, cases: &[u32]) -> StatResult<Estimate> {
    let (found, rows, (_, y)) =
        (area_under_curve(cx, cases)?, cx.predictions.rows().pick(cases), cx.predicted_and_observed());
    let rate = mean(rows, |case| y[case])?;
    let least = 1.0 - 3.0 / (rows.effective_size() * rate.min(1.0 - rate));
    Ok(if found.value == 1.0 { Estimate::between(1.0, least.max(0.0), 1.0) } else { found })
}

pub(super) fn tolerated_gap(rate: f64) -> f64 {
    (SHARE_OF_RATE * rate.min(1.0 - rate)).min(0.02)
}

/// The least change in a mean that matters: 2 points, a fifth of a rare rate or amount, or a tenth of a typical error.
pub(super) fn tolerated_change(reference: &Reading) -> f64 {
    match reference.errors {
        Errors::Events(_) => tolerated_gap(reference.observed.value),
        Errors::Numbers { squared, is_amount: true, .. } if reference.predicted > 0.0 => {
            (squared.sqrt() / 10.0).min(SHARE_OF_RATE * reference.predicted.max(reference.observed.value))
        }
        Errors::Numbers { squared, .. } => squared.sqrt() / 10.0,
    }
}

/// Every aspect except coverage, for the reference and the last `recent` mature cases, whose readings are
/// given. Only their means are used, which no setting changes, so the result outlives a change of α or bins.
pub(super) fn shifts(cx: &Context, recent: usize, readings: [&Reading; 2]) -> Arc<Vec<Shift>> {
    cx.cached(&recent.to_string(), || {
        let timeline = cx.section::<Timeline>();
        let cases = [&timeline.log.reference, &timeline.mature[timeline.mature.len() - recent..]];
        compare(cx, cases, readings, widening(cx))
    })
}

/// How much wider the reference's errors, where they persist over time, make every interval.
pub(super) fn widening(cx: &Context) -> f64 {
    reference_autocorrelation(cx).map_or(1.0, |found| found.widening_at(LEVEL))
}

pub(super) fn deciles(predicted: &[f64], rows: Rows) -> Vec<f64> {
    let sample = thinned(rows, ROWS_FOR_DECILES);
    if rows.count.is_none() {
        return quantile_cuts(sample.iter().map(|&case| predicted[case as usize]), 10);
    }
    let (rows, total) = (rows.pick(&sample), rows.pick(&sample).total());
    (1..10).filter_map(|tenth| kth_smallest(predicted, rows, (total * tenth).div_ceil(10))).dedup().collect()
}

/// What differs between any two sets of the cases with an outcome.
pub fn shifts_between(cx: &Context, cases: [&[u32]; 2]) -> StatResult<Vec<Shift>> {
    let meter = Meter::without_coverage(cx);
    Ok(compare(cx, cases, [&meter.read(cases[0])?, &meter.read(cases[1])?], 1.0))
}

/// The same for two subjects with censored outcomes, each allowing for its own censoring.
pub fn shifts_at_horizon(subjects: [&Context; 2]) -> StatResult<Vec<Shift>> {
    let [before, after] = subjects.map(|cx| cx.verdict_binned().defined().map(|binned| binned.total));
    let (totals, slopes) =
        ([before?, after?], subjects.map(|cx| cx.section::<calibration::Line>().slope.clone()));
    let tolerated = tolerated_gap(totals[0].observed());
    let tolerated_slope = slopes[0].as_ref().map_or(0.0, |slope| TOLERATED_SLOPE * slope.value.abs());
    let aspects = [
        (Aspect::BaseRate, totals.map(|total| Ok(total.observed_estimate())), tolerated),
        (Aspect::Gap, totals.map(|total| Ok(total.gap_estimate())), tolerated),
        (Aspect::Confidence, slopes, tolerated_slope),
        (Aspect::Discrimination, subjects.map(calibration::area_under_curve), TOLERATED_DISCRIMINATION),
    ];
    Ok(aspects.map(|(aspect, values, tolerance)| Shift::between(aspect, values, tolerance, 1.0)).into())
}

fn compare(cx: &Context, cases: [&[u32]; 2], readings: [&Reading; 2], widening: f64) -> Vec<Shift> {
    let between = |aspect, values, tolerance| Some(Shift::between(aspect, values, tolerance, widening));
    let sets = cases.map(|cases| cx.predictions.rows().pick(cases));
    let (model, tolerated) = (&cx.predictions.model, tolerated_change(readings[0]));
    let (predicted, y) = cx.predicted_and_observed();
    let observed = readings.map(|reading| Ok(reading.observed));
    // A constant tells no cases apart, and of that there is no doubt.
    let or_none = |found: [StatResult<Estimate>; 2], none: f64| {
        [0, 1].map(|side| match sets[side].iter().map(|row| predicted[row.at]).all_equal() {
            true => Ok(Estimate::between(none, none, none)),
            false => found[side].clone(),
        })
    };
    let (slopes, discrimination, base_rate) = match model {
        Model::Binary(Binary { event, .. }) => (
            sets.map(|rows| slope(event.forecasts(), rows)),
            or_none(cases.map(|cases| with_interval(cx, cases)), 0.5),
            between(Aspect::BaseRate, observed, tolerated),
        ),
        Model::Classes(Classes { top: event, .. }) | Model::TopLabel(TopLabel { top: event, .. }) => {
            (sets.map(|rows| slope(event.forecasts(), rows)), observed, class_mix(model, sets))
        }
        Model::Censored(_) => unreachable!("censored outcomes are compared at their horizon"),
        Model::Numeric(_) => {
            let lines = sets.map(|rows| Line::fit(&predicted, &y, rows));
            let each = |of: fn(&Line) -> Estimate| {
                lines.each_ref().map(|line| line.as_ref().map(of).map_err(Undefined::clone))
            };
            (
                each(|line| line.slope),
                or_none(each(|line| line.correlation), 0.0),
                between(Aspect::BaseRate, observed, tolerated),
            )
        }
    };
    let tolerated_slope = slopes[0].as_ref().map_or(0.0, |slope| TOLERATED_SLOPE * slope.value.abs());
    let wanders = model.numeric().is_some()
        && (cx.predictions.roles.has(&LEAD)
            || calibration::autocorrelation(cx, |case| predicted[case]).is_some());
    let of_slopes = widening * if wanders { WANDERING } else { 1.0 };
    let deciles = deciles(&predicted, sets[0]);
    let scores = Mix::new(sets, deciles.len() + 1, &|case| part_of(&deciles, predicted[case]));
    let shifts = [
        base_rate,
        between(Aspect::Gap, readings.map(|reading| Ok(reading.gap)), tolerated),
        Some(Shift::of_mix(Aspect::Scores, &scores, readings.map(|reading| reading.predicted), LEVEL)),
        group_mix(cx, sets),
        group_gap(cx, sets, tolerated, widening),
        class_gap(cx, sets, widening),
        Some(Shift::between(Aspect::Confidence, slopes, tolerated_slope, of_slopes)),
        Some(Shift::between(Aspect::Discrimination, discrimination, TOLERATED_DISCRIMINATION, of_slopes)),
    ];
    shifts.into_iter().flatten().collect()
}

/// `None` unless the model states intervals.
pub(super) fn own_intervals(cx: &Context, readings: [&Reading; 2]) -> Option<Shift> {
    let [before, after] = readings.map(|reading| match reading.errors {
        Errors::Numbers { interval_coverage, .. } => interval_coverage,
        Errors::Events(_) => None,
    });
    Some(Shift::between(Aspect::Intervals, [Ok(before?), Ok(after?)], TOLERATED_COVERAGE, widening(cx)))
}

fn class_mix(model: &Model, sets: [Rows; 2]) -> Option<Shift> {
    let names = Some(model.class_names()).filter(|names| !names.is_empty())?;
    let mix = Mix::new(sets, names.len(), &|case| model.true_class(case).unwrap_or(0));
    let shift = Shift::of_labels(Aspect::BaseRate, &mix, ("class", names), LEVEL);
    // A rare class can double and hardly move the PSI.
    let has_doubled = |class: &usize| {
        let ([before, after], sizes) = (mix.shares[*class], sets.map(|rows| rows.effective_size()));
        before.max(after) > 2.0 * before.min(after)
            && mix.p_value < LEVEL
            && change_p(wilson(before, sizes[0]), wilson(after, sizes[1]), 1.0) < LEVEL / names.len() as f64
    };
    Some(match (0..names.len()).find(has_doubled).filter(|_| !shift.has_moved) {
        Some(class) => Shift {
            subject: Some(("class".into(), names[class].clone())),
            before: Ok(mix.shares[class][0].into()),
            after: Ok(mix.shares[class][1].into()),
            has_moved: true,
            ..shift
        },
        None => shift,
    })
}

/// The class whose probability's mean error changed most surely. The top label hardly shows that of a rare one.
fn class_gap(cx: &Context, sets: [Rows; 2], widening: f64) -> Option<Shift> {
    let classes = cx.predictions.model.classes().filter(|own| own.names.len() <= MOST_CLASSES)?;
    let mut columns = calibration::ClassColumns::new(cx, classes);
    let shifts = classes.names.iter().enumerate().filter_map(|(class, name)| {
        let [before, after] = sets
            .map(|rows| Binned::for_verdicts(columns.against_rest(class, rows), rows).map(|own| own.total));
        let (before, after) = (before.ok()?, after.ok()?);
        let gaps = [before, after].map(|total| Ok(total.gap_estimate()));
        let own = Shift::between(Aspect::ClassGap, gaps, tolerated_gap(before.observed()), widening);
        let p_value = own.p_value.max(after.gap_p()) * classes.names.len() as f64;
        Some(Shift {
            subject: Some(("class".into(), name.clone())),
            has_moved: own.has_moved && p_value < LEVEL,
            p_value,
            ..own
        })
    });
    shifts.min_by(|a, b| b.has_worsened().cmp(&a.has_worsened()).then(a.p_value.total_cmp(&b.p_value)))
}
