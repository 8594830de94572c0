//! What to do, by trial: each refit is fitted on the earlier half of the recent rows and judged on the later.

use std::sync::Arc;

use itertools::Itertools;

use super::shifts::{TOLERATED_DISCRIMINATION, tolerated_gap};
use super::{Alerts, Aspect, Diagnosis, Log, Timeline, diagnosis, static_threshold};
use crate::predictions::Model;
use crate::report::calibration::forecasts;
use crate::report::conformal::scores;
use crate::report::metrics::{BRIER, Metric, NLL};
use crate::report::recalibration::{is_routine, most_rows, offered};
use crate::report::regression::{centre, fitting_loss, methods};
use crate::report::subgroups::{Group, Survey};
use crate::report::{Context, Fix};
use crate::settings::columns::LEAD;
use crate::settings::conformal::ALPHA;
use crate::stats::calibration::{Binned, auc};
use crate::stats::conformal::Threshold;
use crate::stats::monitoring::Coverage;
use crate::stats::recalibration::{Contest, Method};
use crate::stats::{
    Check, Defined, Difference, Estimate, Rows, StatResult, Undefined, mean, sorted_by, thinned,
};

/// Each half is thinned to these rows, or fewer with many classes.
const MOST_ROWS: usize = 50_000;
/// A plain gain is this share of the loss, or as many nats of the log loss, and beyond chance at this level.
const GAIN_THAT_MATTERS: f64 = 0.01;
/// A loss of up to this many times the reference's is as good.
const AS_BEFORE: f64 = 1.07;
const LEVEL: f64 = 0.005;
const NEARLY_ALL: f64 = 0.98;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NextStep {
    Nothing,
    /// Something is off, but no remedy paid on the later rows.
    Wait,
    /// The predictions hold, but the conformal threshold no longer does.
    Adapt,
    Refit,
    Retrain,
}

/// A method's predictions on the later rows.
pub struct Tried {
    pub method: Method,
    /// The ECE in the verdict's bins, or for a number the mean error.
    pub error: f64,
    pub loss: f64,
    pub is_plain_gain: bool,
    /// The ECE by chance.
    pub noise: f64,
    /// The mean outcome: with many classes, the accuracy.
    observed: f64,
    /// Observed less predicted.
    gap: f64,
    /// For a fix by group.
    auc: Option<f64>,
    by_row: Vec<f64>,
}

pub struct Remedy {
    pub fitted_on: u64,
    pub judged_on: u64,
    pub metric: Metric,
    /// The later rows' ECE by chance, for probabilities.
    pub noise: Option<f64>,
    /// Leaving the model alone, and then every refit that could be fitted, simplest first.
    pub tried: Vec<Tried>,
    /// Of those that paid, the simplest within noise of the best.
    chosen: Option<usize>,
    /// Under the static threshold, and under one fitted on the earlier half.
    pub coverage: [StatResult<Estimate>; 2],
}

impl Remedy {
    pub fn refit(&self) -> Option<&Tried> {
        self.chosen.map(|place| &self.tried[place])
    }

    /// Only a fix by group can change the order of the predictions.
    fn restores_ranking(&self, diagnosis: &Diagnosis) -> bool {
        let ranking = diagnosis
            .shift(Aspect::Discrimination)
            .and_then(|shift| Some((shift.before.clone().ok()?, shift.change())));
        self.refit().and_then(|refit| refit.auc).zip(ranking).is_some_and(|(auc, (before, change))| {
            auc >= before.value - TOLERATED_DISCRIMINATION.max(-change / 3.0)
        })
    }

    /// Only a fix for each class can change which class leads.
    fn restores_accuracy(&self, cx: &Context, diagnosis: &Diagnosis) -> bool {
        let (usual, now) = (diagnosis.reference.observed.value, self.tried[0].observed);
        let needed = usual - TOLERATED_DISCRIMINATION.max((usual - now) / 3.0);
        cx.predictions.model.classes().is_some()
            && self.refit().is_some_and(|refit| refit.observed >= needed && refit.observed > now)
    }

    /// Whether the refit of a number brings its errors back to the size that they had.
    fn restores_errors(&self, cx: &Context) -> bool {
        let (model, log) = (&cx.predictions.model, cx.section::<Log>());
        let usual = || fitting_loss(cx).of(model, cx.predictions.rows().pick(&log.reference));
        let refit = self.refit().filter(|own| model.numeric().is_some() && own.is_plain_gain);
        refit.is_some_and(|own| usual().is_ok_and(|usual| own.loss <= AS_BEFORE * usual.value))
    }
}

pub fn remedy(cx: &Context) -> Arc<StatResult<Remedy>> {
    cx.cached("", || {
        let (diagnosis, timeline, rows) = (diagnosis(cx), cx.section::<Timeline>(), cx.predictions.rows());
        let diagnosis = diagnosis.defined()?;
        let halves = halves(&timeline.log, recent_cases(&timeline, diagnosis));
        let halves = [halves.0, halves.1].map(|cases| thinned(rows.pick(&cases), most_rows(cx, MOST_ROWS)));
        let [earlier, later] = halves.each_ref().map(|cases| rows.pick(cases));
        let (given, scores) = (&cx.predictions.model, scores(cx));
        let metric = if given.numeric().is_some() { fitting_loss(cx) } else { BRIER };
        let refit = |method: Method| {
            let model = Fix::fit(cx, method, earlier).ok()?.model(&cx.predictions, later);
            judge(given, method, &model, metric, later).ok()
        };
        // A refit could only move a constant to the base rate, which is no remedy.
        // One group may have moved alone. That can cost the whole its discrimination, though each group keeps its own.
        let is_changed = given.is_binary() && diagnosis.cause.is_some();
        let by_group = Some(Method::GroupShift).filter(|method| is_changed && offered(cx).contains(method));
        let refits = candidates(cx)
            .into_iter()
            .chain(by_group)
            .filter(|_| !diagnosis.is_stuck && !diagnosis.has_one_outcome)
            .filter_map(refit);
        let tried =
            [judge(given, Method::None, given, metric, later)?].into_iter().chain(refits).collect_vec();
        // A shift for everyone gains by luck alone where only the spread has moved.
        let needs_plain_gain = diagnosis.is_of_spread(cx);
        // A fix of one class need not lower the top label's ECE, if it plainly lowers the Brier score.
        let pays = |&place: &usize| {
            let (own, as_given) = (&tried[place], &tried[0]);
            // A temperature is the simplest, and so wins a tie, but it cannot mend a mean error.
            let leaves_gap = own.method == Method::Temperature
                && given.is_binary()
                && (diagnosis.cause == Some(Aspect::BaseRate)
                    || own.gap.abs() > tolerated_gap(own.observed).max(as_given.gap.abs() / 2.0));
            // Errors of groups can cancel in the ECE of the whole.
            let mends_a_group = own.method.uses_groups() && diagnosis.has_worsened(Aspect::GroupGap);
            // The errors of an amount grow with it, so noise can hide that only a line mends them.
            let is_too_stiff = own.method == Method::Shift
                && tried.iter().any(|line| line.method == Method::Line && line.loss < 0.95 * own.loss);
            !leaves_gap
                && !is_too_stiff
                && own.loss < as_given.loss
                && (!needs_plain_gain || own.is_plain_gain)
                && (given.numeric().is_some()
                    || own.error < as_given.error
                    || own.is_plain_gain
                    || mends_a_group)
        };
        let paying = (1..tried.len()).filter(pays).collect_vec();
        let mut contest = Contest::new(paying.len());
        contest.add_fold(later, &paying.iter().map(|&place| tried[place].by_row.clone()).collect_vec());
        let renewed = Threshold::fit(scores.values(), rows.pick(&scores.usable(earlier)), cx.get(&ALPHA));
        let covered = |threshold| Coverage::new(scores.values(), later, &threshold).map(|found| found.share);
        Ok(Remedy {
            fitted_on: earlier.total(),
            judged_on: later.total(),
            metric,
            noise: forecasts(cx)
                .and_then(|all| Binned::for_verdicts(all, later))
                .ok()
                .map(|all| all.noise_mean()),
            chosen: simplest(&contest, paying.len(), mean(later, metric.by_case(given)?)?)
                .map(|place| paying[place]),
            tried,
            coverage: [static_threshold(cx), renewed].map(covered),
        })
    })
}

/// The first entrant within noise of the best, or with nearly all its gain over the loss `as_given`.
fn simplest(contest: &Contest, entrants: usize, as_given: f64) -> Option<usize> {
    (0..entrants).find(|&place| {
        let (own, best) = (contest.standing(place), contest.standing(contest.best()).loss);
        own.loss - best <= own.error.max((1.0 - NEARLY_ALL) * (as_given - best))
    })
}

/// The fixes for everyone that these predictions allow.
fn candidates(cx: &Context) -> Vec<Method> {
    let Some(model) = cx.predictions.model.numeric() else {
        // These two do what isotonic regression does.
        let is_tried = |&method: &Method| {
            is_routine(cx, method)
                && !method.uses_groups()
                && !matches!(method, Method::VennAbers | Method::Histogram)
        };
        return offered(cx).into_iter().skip(1).filter(is_tried).collect();
    };
    let line = (model.mean.is_some() && model.inner_quantiles().is_empty() && model.draws.is_none())
        .then_some(Method::Line);
    methods(model).into_iter().skip(1).filter(|&method| method != Method::Line).chain(line).collect()
}

fn judge(given: &Model, method: Method, model: &Model, metric: Metric, rows: Rows) -> StatResult<Tried> {
    let (before, after) = (metric.by_case(given)?, metric.by_case(model)?);
    let change = Difference::paired(rows, &before, &after)?;
    let scale = if metric == NLL { 1.0 } else { mean(rows, &before)? };
    let gain =
        Check { effect: -change.value, tolerance: GAIN_THAT_MATTERS * scale, p_value: change.p_value() };
    let (error, noise, observed, gap) = match (model.event(), model.numeric()) {
        (Some(event), _) => Binned::for_verdicts(event.forecasts(), rows)
            .map(|all| (all.ece(), all.noise_mean(), all.total.observed(), all.total.gap()))?,
        (_, Some(model)) => {
            let point = centre(model);
            (mean(rows, |case| model.y[case] - point[case])?, 0.0, 0.0, 0.0)
        }
        _ => return Err(Undefined::NO_ROWS),
    };
    let (loss, by_row) = (metric.of(model, rows)?.value, rows.iter().map(|row| after(row.at)).collect());
    let ranked = model.event().filter(|_| method.uses_groups());
    let auc =
        ranked.and_then(|event| auc(event.forecasts(), rows.pick(&sorted_by(event.ranking(), rows))).ok());
    let auc = auc.map(|found| found.value);
    Ok(Tried { method, error, noise, loss, is_plain_gain: gain.fails(LEVEL), observed, gap, auc, by_row })
}

/// No remedy is advised that did not pay in its own trial.
pub fn next_step(cx: &Context) -> NextStep {
    let (diagnosis, remedy) = (diagnosis(cx), remedy(cx));
    let (Ok(diagnosis), remedy) = (&*diagnosis, remedy.defined().ok()) else { return NextStep::Nothing };
    let is_restored = remedy.is_some_and(|remedy| {
        remedy.restores_accuracy(cx, diagnosis)
            || remedy.restores_ranking(diagnosis)
            || diagnosis.has_lost_touch(cx) && remedy.restores_errors(cx)
            || diagnosis.is_reversed(cx) && remedy.refit().is_some()
    });
    let is_low = diagnosis.moved(Aspect::Coverage).is_some();
    let covers_more =
        |remedy: &Remedy| matches!(&remedy.coverage, [Ok(old), Ok(new)] if new.value > old.value);
    // The trial takes no account of forecasts that overlap, and their outcomes are meant to move.
    let is_gain_enough = diagnosis.cause.is_some() && !cx.predictions.roles.has(&LEAD);
    match remedy.and_then(Remedy::refit) {
        _ if diagnosis.has_lost_touch(cx) && !is_restored => NextStep::Retrain,
        // A fix for everyone would leave that group wrong, and spoil the rest.
        _ if diagnosis.faulty_group.is_some()
            || cx.predictions.model.numeric().is_some() && diagnosis.cause == Some(Aspect::GroupGap) =>
        {
            NextStep::Wait
        }
        Some(refit) if diagnosis.is_off || is_restored || refit.is_plain_gain && is_gain_enough => {
            NextStep::Refit
        }
        _ if is_low
            && (!diagnosis.is_off || diagnosis.is_of_spread(cx))
            && remedy.is_some_and(covers_more) =>
        {
            NextStep::Adapt
        }
        _ if is_low || diagnosis.is_off => NextStep::Wait,
        _ => NextStep::Nothing,
    }
}

/// The refit that is advised, or offered as a stopgap.
pub fn advised_method(cx: &Context) -> Option<Method> {
    let is_wanted = matches!(next_step(cx), NextStep::Refit | NextStep::Retrain)
        && !diagnosis(cx).defined().ok()?.is_past_refitting(cx);
    remedy(cx).defined().ok()?.refit().filter(|_| is_wanted).map(|refit| refit.method)
}

/// The ECE that the refit left in its trial, if that is over the warning limit by more than chance.
pub fn error_left(cx: &Context) -> Option<f64> {
    let remedy = remedy(cx);
    let remedy = remedy.defined().ok()?;
    let refit = remedy.refit().filter(|_| remedy.noise.is_some())?;
    Some(refit.error).filter(|&error| error > cx.section::<Alerts>().rules.ece_warning + 2.0 * refit.noise)
}

/// The model favours some classes more than it did, though their mix is the same.
pub fn has_class_bias(cx: &Context) -> bool {
    let is_new = |diagnosis: &Diagnosis| {
        diagnosis.cause.is_some() && !diagnosis.has_new_class_mix(cx) && diagnosis.misplaced_class.is_none()
    };
    cx.predictions.model.classes().is_some()
        && next_step(cx) == NextStep::Refit
        && advised_method(cx).is_some_and(|method| method != Method::Temperature)
        && diagnosis(cx).defined().is_ok_and(is_new)
}

/// The advised refit, fitted on all the recent rows. Where none is advised, it changes nothing.
pub fn recent_fix(cx: &Context) -> StatResult<(Method, Fix)> {
    let (diagnosis, timeline) = (diagnosis(cx), cx.section::<Timeline>());
    let rows = cx.predictions.rows().pick(recent_cases(&timeline, diagnosis.defined()?));
    let method = advised_method(cx).unwrap_or(Method::None);
    Ok((method, Fix::fit(cx, method, rows)?))
}

/// The group that fares clearly worst on the recent rows, where those call for a fix. For probabilities.
pub fn worst_recent_group(cx: &Context) -> Option<Group> {
    if matches!(next_step(cx), NextStep::Nothing | NextStep::Adapt) {
        return None;
    }
    let (diagnosis, timeline) = (diagnosis(cx), cx.section::<Timeline>());
    let rows = cx.predictions.rows().pick(recent_cases(&timeline, diagnosis.defined().ok()?));
    Survey::of_forecasts(cx, forecasts(cx).ok()?, rows, None).ok()?.into_worst()
}

fn recent_cases<'a>(timeline: &'a Timeline, diagnosis: &Diagnosis) -> &'a [u32] {
    timeline.judged(diagnosis.since, timeline.periods.len() - 1)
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
