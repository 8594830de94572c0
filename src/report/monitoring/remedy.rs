//! Backing the advice: each fix is fitted on the earlier half of the recent rows and judged on the later.

use std::sync::Arc;

use itertools::Itertools;

use super::reading::Meter;
use super::{Aspect, Diagnosis, Log, NextStep, Timeline, diagnosis};
use crate::predictions::Model;
use crate::report::Context;
use crate::report::calibration::forecasts;
use crate::report::conformal::scores;
use crate::report::recalibration::{Fitted, fit, is_routine, usual_method};
use crate::report::subgroups::{Group, Survey};
use crate::settings::conformal::ALPHA;
use crate::stats::conformal::Threshold;
use crate::stats::monitoring::{Coverage, Line};
use crate::stats::recalibration::Method;
use crate::stats::{Defined, Estimate, Maybe, Rows, mean};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refit {
    Temperature(f64),
    Platt,
    Vector,
    /// Prediction × slope + intercept.
    Line {
        slope: f64,
        intercept: f64,
    },
}

/// The predictions on the later rows.
#[derive(Clone, Copy)]
pub struct LaterScores {
    /// The ECE, or for a number the mean error.
    pub error: f64,
    /// The Brier score, or for a number the RMSE.
    pub loss: f64,
}

pub struct Remedy {
    pub fitted_on: u64,
    pub judged_on: u64,
    /// The later rows' ECE by chance, for probabilities.
    pub noise: Option<f64>,
    pub unchanged: LaterScores,
    pub refitted: Maybe<(Refit, LaterScores)>,
    /// Under the static threshold, and under one fitted on the earlier half.
    pub coverage: [Maybe<Estimate>; 2],
}

impl Remedy {
    /// The refit was tried, and did no better on the later rows than changing nothing.
    pub fn has_failed(&self) -> bool {
        self.refitted.as_ref().is_ok_and(|(_, trial)| trial.loss >= self.unchanged.loss)
    }
}

pub fn remedy(cx: &Context) -> Arc<Maybe<Remedy>> {
    cx.cached("", || {
        let (diagnosis, timeline) = (diagnosis(cx), cx.section::<Timeline>());
        let diagnosis = diagnosis.defined()?;
        let (earlier, later) = halves(&timeline.log, recent_cases(&timeline, diagnosis));
        let (as_is, scores, rows) = (Meter::new(cx).read(&later)?, scores(cx), cx.predictions.rows());
        let (earlier, later) = (rows.pick(&earlier), rows.pick(&later));
        let threshold = Threshold::fit(&scores.values, rows.pick(&scores.usable(earlier)), cx.get(&ALPHA));
        let (unchanged, refitted) = match as_is.binned() {
            Ok(binned) => (
                LaterScores { error: binned.ece(), loss: binned.brier() },
                recalibrate(cx, diagnosis, earlier, later),
            ),
            Err(_) => (
                LaterScores { error: as_is.gap.value, loss: as_is.squared_error().sqrt() },
                straighten(cx, earlier, later),
            ),
        };
        Ok(Remedy {
            fitted_on: earlier.total(),
            judged_on: later.total(),
            noise: as_is.binned().ok().map(|binned| binned.noise_mean()),
            unchanged,
            refitted,
            coverage: [
                as_is.share_covered(),
                Coverage::new(&scores.values, later, &threshold).map(|new| new.share),
            ],
        })
    })
}

/// The recalibration that the diagnosis calls for, fitted on all the recent rows.
pub fn recent_fix(cx: &Context) -> Maybe<Fitted> {
    let (diagnosis, timeline) = (diagnosis(cx), cx.section::<Timeline>());
    let diagnosis = diagnosis.defined()?;
    fit(cx, method(cx, diagnosis), cx.predictions.rows().pick(recent_cases(&timeline, diagnosis)))
}

/// The group that fares clearly worst on the recent rows, where those call for a fix. For probabilities.
pub fn worst_recent_group(cx: &Context) -> Option<Group> {
    let survey = |focus: Option<usize>| {
        let (diagnosis, timeline) = (diagnosis(cx), cx.section::<Timeline>());
        let diagnosis = diagnosis.as_ref().as_ref().ok()?;
        if focus.is_none() && !matches!(diagnosis.next_step, NextStep::Refit | NextStep::Retrain) {
            return None;
        }
        let rows = cx.predictions.rows().pick(recent_cases(&timeline, diagnosis));
        Survey::of_forecasts(cx, forecasts(cx).ok()?, rows, focus).ok()
    };
    // Pooled windows may move the start of the recent rows, which must not lose the reader this finding.
    let exact = cx.is_pooled().then(|| worst_recent_group(&cx.unpooled())).flatten();
    match exact.filter(|exact| !cx.is_too_few(exact.assessment.rows)) {
        Some(exact) => survey(Some(exact.origin))?.into_showing(&exact),
        None => survey(None)?.into_worst(),
    }
}

fn recent_cases<'a>(timeline: &'a Timeline, diagnosis: &Diagnosis) -> &'a [u32] {
    &timeline.log.replayed[timeline.periods[diagnosis.since].replayed.start..]
}

/// Cuts where the time changes, since rows with one time may be in any order, even sorted by outcome.
/// Without such a cut near the middle, alternate rows go to each half.
fn halves(log: &Log, cases: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let changes = (cases.len() / 5..=cases.len() * 4 / 5)
        .filter(|&cut| cut > 0 && log.time(cases[cut - 1]) < log.time(cases[cut]));
    match changes.min_by_key(|cut| cut.abs_diff(cases.len() / 2)) {
        Some(cut) => (cases[..cut].to_vec(), cases[cut..].to_vec()),
        None => cases.iter().copied().tuples::<(u32, u32)>().unzip(),
    }
}

/// A temperature cannot move the base rate, so it serves only where confidence is the cause.
fn method(cx: &Context, diagnosis: &Diagnosis) -> Method {
    match cx.predictions.model {
        Model::Classes(_) if diagnosis.has_new_class_mix(cx) && is_routine(cx, Method::Vector) => {
            Method::Vector
        }
        Model::Binary(_)
            if diagnosis.cause == Some(Aspect::Confidence) && diagnosis.moved(Aspect::BaseRate).is_none() =>
        {
            Method::Temperature
        }
        Model::Binary(_) | Model::TopLabel(_) | Model::Numeric(_) | Model::Classes(_) => usual_method(cx),
    }
}

fn recalibrate(
    cx: &Context,
    diagnosis: &Diagnosis,
    earlier: Rows,
    later: Rows,
) -> Maybe<(Refit, LaterScores)> {
    let fitted = fit(cx, method(cx, diagnosis), earlier)?;
    let binned = cx.bins().sum(fitted.apply(&cx.predictions, later).forecasts(), later)?;
    let other = if fitted.method == Method::Vector { Refit::Vector } else { Refit::Platt };
    Ok((
        fitted.temperature().map_or(other, Refit::Temperature),
        LaterScores { error: binned.ece(), loss: binned.brier() },
    ))
}

fn straighten(cx: &Context, earlier: Rows, later: Rows) -> Maybe<(Refit, LaterScores)> {
    let (predicted, y) = cx.predicted_and_observed();
    let line = Line::fit(&predicted, &y, earlier)?;
    let (slope, intercept) = (line.slope.value, line.intercept);
    let error = |case: usize| y[case] - slope * predicted[case] - intercept;
    let trial =
        LaterScores { error: mean(later, error)?, loss: mean(later, |case| error(case).powi(2))?.sqrt() };
    Ok((Refit::Line { slope, intercept }, trial))
}
