//! The recommended method, by cross-validation within the calibration rows.

use std::sync::Arc;

use rand::RngExt;

use super::training::{Remainder, Training};
use super::{Fitted, change, fitted, global_fix, is_routine, judged, offered};
use crate::predictions::{Part, Predictions};
use crate::report::Context;
use crate::report::backtest::{Backtest, is_rating};
use crate::report::calibration::{overall, unskilled};
use crate::report::held_out::held_out_fault;
use crate::report::monitoring::{Alerts, Rule, require_log};
use crate::report::subgroups::{Group, is_one_groups_gap, survey};
use crate::stats::calibration::RowScores;
use crate::stats::recalibration::{Contest, Method, Standing};
use crate::stats::{Defined, Rows, StatResult, Undefined};

const FOLDS: usize = 5;
/// As a share of the log loss.
const LEAST_GAIN: f64 = 0.002;
const LEAST_ROWS: f64 = 20.0;
/// Cross-validation fits every method five times, so it takes a sample of very large files.
const MOST_ROWS: usize = 100_000;
/// Cox's regression takes a pass over the rows for each step, where the other fits pool them first.
const MOST_CENSORED_ROWS: usize = 40_000;
const MOST_CLASS_SCORES: usize = 250_000;

/// Why no fix is recommended, where cross-validation alone does not say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Veto {
    /// It would only flatten the predictions to the base rate.
    NoSkill,
    NoFault,
    WorseOnTest,
    ChangesNothing,
    /// One group makes the whole error, so a fix for everyone would spoil the other rows.
    SpoilsTheRest,
    /// All the rows together show no fault, but some grades or periods do,
    OnlyInBacktest,
    /// or the file's test rows,
    OnlyOnTest,
    /// or the latest rows,
    OnlyLately,
    /// or some group.
    OnlyInGroups,
}

pub struct Choice {
    /// The simplest method within noise of the best, unless that is vetoed.
    pub recommended: Method,
    pub veto: Option<Veto>,
    /// The one with the lowest Brier score.
    pub best: Method,
    standings: Vec<(Method, Standing)>,
    /// How many rows were cross-validated, if only a sample was.
    pub sampled: Option<u64>,
}

impl Choice {
    pub fn standing(&self, method: Method) -> Option<Standing> {
        self.standings.iter().find(|(entrant, _)| *entrant == method).map(|&(_, standing)| standing)
    }
}

pub fn choice(cx: &Context) -> Arc<StatResult<Choice>> {
    cx.cached("", || {
        global_fix(cx)?;
        let split = cx.split();
        let calibration = split.calibration.of(cx.predictions.rows());
        if calibration.effective_size() < LEAST_ROWS {
            return Err(Undefined::new(format!("choosing a fix needs {LEAST_ROWS} calibration rows")));
        }
        let sample = sample(cx, calibration);
        let rows = calibration.pick(&sample);
        let methods: Vec<Method> = offered(cx).into_iter().filter(|&method| is_routine(cx, method)).collect();
        let contest = cross_validate(cx, rows, &methods, &fitted(cx, Method::None)?)?;
        // Once a fault is established, doing nothing no longer wins a tie.
        let is_off = overall(cx)?.is_miscalibrated();
        let winner = methods[if is_off { contest.winner_from(1) } else { contest.winner() }];
        // The simplest fix may be too stiff for a fault that the best one mends.
        let best = methods[contest.best()];
        let of_winner = veto(cx, winner);
        let is_too_stiff = matches!(of_winner, Some(Veto::WorseOnTest | Veto::ChangesNothing))
            && best != Method::None
            && veto(cx, best).is_none();
        let (winner, veto) = if is_too_stiff { (best, None) } else { (winner, of_winner) };
        let veto = match veto {
            Some(Veto::NoFault) => partial_fault(cx).or(Some(Veto::NoFault)),
            None if winner == Method::None && !is_off => partial_fault(cx),
            veto => veto,
        };
        Ok(Choice {
            recommended: if veto.is_some() { Method::None } else { winner },
            veto,
            best,
            standings: methods
                .iter()
                .enumerate()
                .map(|(at, &method)| (method, contest.standing(at)))
                .collect(),
            sampled: (rows.len() < calibration.len()).then(|| rows.total()),
        })
    })
}

fn partial_fault(cx: &Context) -> Option<Veto> {
    match () {
        () if is_rating(cx) && cx.section::<Backtest>().has_finding() => Some(Veto::OnlyInBacktest),
        () if held_out_fault(cx).is_some() => Some(Veto::OnlyOnTest),
        () if require_log(cx).is_ok() && cx.section::<Alerts>().now(Rule::Calibration).is_some() => {
            Some(Veto::OnlyLately)
        }
        () => survey(cx)
            .defined()
            .is_ok_and(|all| !all.distinct_failures().is_empty())
            .then_some(Veto::OnlyInGroups),
    }
}

fn veto(cx: &Context, method: Method) -> Option<Veto> {
    if method == Method::None {
        return None;
    }
    let fails_a_group = || {
        let is_flagged = |group: &Group| group.assessment.is_flagged();
        method.uses_groups() && survey(cx).defined().is_ok_and(|survey| survey.groups.iter().any(is_flagged))
    };
    let is_mostly_a_gap =
        || cx.verdict_binned().defined().is_ok_and(|all| all.total.gap().abs() > 0.7 * all.ece());
    if unskilled(cx).is_some() {
        return Some(Veto::NoSkill);
    }
    if !overall(cx).ok()?.is_miscalibrated() && !fails_a_group() {
        return Some(Veto::NoFault);
    }
    if !method.uses_groups() && is_mostly_a_gap() && is_one_groups_gap(cx) {
        return Some(Veto::SpoilsTheRest);
    }
    let (before, after) = (judged(cx, Method::None), judged(cx, method));
    let (before, after) = (before.defined().ok()?, after.defined().ok()?);
    // A fix of one group or class need not lower an ECE that showed no fault, if it plainly lowers the Brier score.
    let is_plain_gain = || {
        change(cx, method)
            .defined()
            .is_ok_and(|found| found.brier.interval.is_some_and(|(_, high)| high < 0.0))
    };
    let raises_ece = after.verdict_ece > before.verdict_ece
        && (overall(cx).ok()?.event.is_miscalibrated()
            || after.verdict_ece > before.verdict_ece + cx.limits().excellent / 4.0
            || !is_plain_gain());
    let is_idle = (overall(cx).ok()?.event.tail.is_some() || after.verdict_ece > 0.85 * before.verdict_ece)
        && !method.uses_groups()
        && before
            .log_loss
            .iter()
            .zip(&after.log_loss)
            .any(|(before, after)| *after > (1.0 - LEAST_GAIN) * before);
    (after.brier > before.brier || raises_ece)
        .then_some(Veto::WorseOnTest)
        .or(is_idle.then_some(Veto::ChangesNothing))
}

fn sample(cx: &Context, rows: Rows) -> Vec<u32> {
    let most =
        most_rows(cx, if cx.predictions.model.censored().is_some() { MOST_CENSORED_ROWS } else { MOST_ROWS });
    let (share, mut random) = (most as f64 / rows.len() as f64, cx.random("cross-validation sample"));
    rows.filter(|_| random.random::<f64>() < share)
}

/// A method that cannot be fitted on a fold leaves that fold alone.
fn cross_validate(cx: &Context, rows: Rows, methods: &[Method], identity: &Fitted) -> StatResult<Contest> {
    let outcomes = cx.predictions.model.censored().map(|model| model.follow_up.outcomes(rows)).transpose()?;
    let mut contest = Contest::new(methods.len());
    for fold in Part::folds(rows, FOLDS, &mut cx.random("cross-validation")) {
        let held_out = fold.of(rows);
        let remainder = Remainder::new(rows, held_out, cx.predictions.known);
        let training = Training::new(cx, remainder.of(rows));
        let losses = |&method: &Method| {
            briers(
                &cx.predictions,
                training.fit(method).as_ref().unwrap_or(identity),
                held_out,
                outcomes.as_deref(),
            )
        };
        contest.add_fold(held_out, &methods.iter().map(losses).collect::<Vec<_>>());
    }
    Ok(contest)
}

/// Each row's Brier score under a map, by place in the selection. Censored rows come with `pseudo` values.
fn briers(predictions: &Predictions, fitted: &Fitted, rows: Rows, pseudo: Option<&[f64]>) -> Vec<f64> {
    let mapper = fitted.mapper();
    let cases = rows.iter().map(|row| row.at);
    if let Some(classes) = predictions.model.classes() {
        let mut scores = vec![0.0; classes.names.len()];
        let brier = |case: usize| {
            let are_logits = mapper.class_scores(&classes.scores, case, &mut scores);
            RowScores::new(&mut scores, are_logits, classes.y[case] as usize).brier
        };
        return cases.map(brier).collect();
    }
    let Some(forecasts) = predictions.model.risks() else { return Vec::new() };
    if let Some(y) = pseudo {
        // For an outcome of 0 or 1 this is (y − p)², and it is linear in y.
        let brier = |case: usize, p: f64| y[case] * (1.0 - 2.0 * p) + p * p;
        return cases.map(|case| brier(case, mapper.score(case, forecasts.score(case)).p)).collect();
    }
    cases.map(|case| (forecasts.y[case] - mapper.score(case, forecasts.score(case)).p).powi(2)).collect()
}

/// How many rows a trial of fixes may use: these, or fewer where each has many classes.
pub fn most_rows(cx: &Context, usual: usize) -> usize {
    let classes = cx.predictions.model.classes().map_or(1, |classes| classes.names.len());
    (MOST_CLASS_SCORES / classes).clamp(2_000, usual)
}
