//! The one verdict on a model's probabilities. Every headline, colour and piece of advice on them reads it.

use itertools::Itertools;

use super::{ClassColumns, Classwise, LEVEL};
use crate::report::Context;
use crate::report::backtest::Tester;
use crate::report::censored::{uneven_censoring, unrounded};
use crate::report::recalibration::MOST_CLASSES;
use crate::report::subgroups::autocorrelation;
use crate::settings::calibration::ASSET_CORRELATION;
use crate::stats::calibration::{Bin, Binned, Edges, Forecasts, Grade, Verdict, error_by_value};
use crate::stats::tails::{binomial_at_least, widened_p};
use crate::stats::{
    Check, Defined, Rows, StatResult, cases_at_grades, cases_at_spikes, quantile_cuts, thinned,
};

/// The part of the level that goes to the classes, where there is a score for each.
pub(super) const LEVEL_OF_CLASSES: f64 = 0.4 * LEVEL;

/// The variance that censoring adds is itself estimated, so its tests keep a margin.
const LEVEL_IF_CENSORED: f64 = 0.8 * LEVEL;

const LEVEL_OF_CERTAINTY: f64 = 0.01 * LEVEL;
const LEVEL_OF_SPIKES: f64 = 0.02 * LEVEL;
const LEVEL_OF_NARROW_BINS: f64 = 0.04 * LEVEL;
/// A value that over this share of the rows have is held to half the limit.
const LARGE_SPIKE: f64 = 0.05;
const NARROW_BINS: usize = 30;
const ROWS_FOR_CUTS: usize = 5_000;
const FEWEST_SURPRISES: f64 = 5.0;
/// Rows whose errors go together more closely than this are copies of one case.
const COPIES: f64 = 0.3;
/// Any probability may have been rounded to this.
const FINEST_STEP: f64 = 0.001;

#[derive(Clone, Copy)]
pub struct Overall {
    pub grade: Grade,
    /// On the positive class, or on the top label being right.
    pub event: Verdict,
    /// How many classes are miscalibrated. They are counted only if the top label is not.
    pub faulty_classes: usize,
    /// How many have too few rows to rule a fault out.
    pub undecided_classes: usize,
    /// The mean error of single predicted values or narrow ranges of them, where that alone shows a fault.
    pub by_value: Option<f64>,
    /// The rows that share one very common prediction, where that alone shows a fault. With the class, unless it is the top label's.
    pub spike: Option<(Bin, Option<usize>)>,
    /// There is a fault, but none if the follow-up times were rounded.
    pub may_be_rounding: bool,
}

impl Overall {
    pub fn is_miscalibrated(&self) -> bool {
        self.grade >= Grade::Miscalibrated
    }
}

fn of_event(cx: &Context) -> StatResult<Verdict> {
    let level = match &cx.predictions.model {
        model if model.classes().is_some() => LEVEL - LEVEL_OF_CLASSES,
        model if model.censored().is_some() => LEVEL_IF_CENSORED,
        _ => LEVEL,
    };
    let binned = cx.verdict_binned();
    let binned =
        if uneven_censoring(cx).is_some() { binned.defined()?.summed() } else { binned.defined()?.clone() };
    let verdict = judge(cx, &binned, level);
    let tail =
        (!verdict.is_miscalibrated()).then(|| *cx.cached("certainty", || false_certainty(cx))).flatten();
    Ok(tail.map_or(verdict, |_| Verdict { grade: Grade::Miscalibrated, tail, ..verdict }))
}

/// Whether a fault goes away if follow-up times in whole units were rounded in one of the usual ways.
#[inline(never)]
fn may_be_rounding(cx: &Context) -> Option<bool> {
    let (forecasts, rows) = (super::risks(cx).ok()?, cx.predictions.rows());
    let is_sound = |follow_up| {
        let binned = Binned::for_verdicts(Forecasts { follow_up: Some(follow_up), ..forecasts }, rows);
        binned.is_ok_and(|own| !judge(cx, &own, LEVEL_IF_CENSORED).is_miscalibrated())
    };
    Some(unrounded(cx)?.iter().any(is_sound))
}

/// The rows with a probability of exactly 0, or of 1, if they are wrong more often than rounding can explain.
fn false_certainty(cx: &Context) -> Option<Bin> {
    let (event, rows) = (cx.predictions.model.event()?, cx.predictions.rows());
    let mut ends = [Bin::default(); 2];
    (ends[1].low, ends[1].high) = (1.0, 1.0);
    // The nearest that any other prediction comes to either end.
    let mut step = 1.0_f64;
    for row in rows.iter() {
        match event.p[row.at] {
            p @ (0.0 | 1.0) => ends[p as usize].add(row, p, event.y[row.at]),
            p => step = if p < step || 1.0 - p < step { p.min(1.0 - p) } else { step },
        }
    }
    let is_off = |end: &Bin| {
        let (size, wrong) = (rows.effective_size() * end.mass / rows.mass(), end.gap().abs());
        let is_on_grid =
            || rows.iter().take(1000).all(|row| ((event.p[row.at] / step + 0.5).fract() - 0.5).abs() < 1e-3);
        let allowed = if step >= FINEST_STEP && is_on_grid() { step.min(0.1) } else { FINEST_STEP } / 2.0;
        wrong * size >= FEWEST_SURPRISES
            && binomial_at_least((wrong * size) as u64, size.ceil() as u64, allowed)
                < LEVEL_OF_CERTAINTY / cx.label_count() as f64
    };
    let has_draws = || rows.iter().any(|row| event.y[row.at].fract() != 0.0);
    ends.into_iter().filter(|end| end.rows > 0 && end.excess() != 0.0).find(is_off).filter(|_| !has_draws())
}

fn fault_by_value(cx: &Context) -> Option<f64> {
    let rows = Some(cx.predictions.rows()).filter(|rows| rows.cluster.is_none())?;
    let Forecasts { p, y, .. } = super::forecasts(cx).ok()?;
    let (check, likeness) =
        error_by_value([p, y], &|case| p[case] * (1.0 - p[case]), rows, cx.limits().excellent)?;
    (likeness < COPIES && check.fails(LEVEL_OF_CERTAINTY / cx.label_count() as f64) && widening(cx).is_none())
        .then_some(check.effect)
}

/// Opposite errors at nearby predictions, as in a short scorecard, cancel in fixed bins. These bins follow the predictions.
fn fault_in_narrow_bins(cx: &Context, tolerance: f64) -> Option<f64> {
    let (forecasts, rows) = (super::forecasts(cx).ok()?, cx.predictions.rows());
    let sample = thinned(rows, ROWS_FOR_CUTS);
    let cuts = quantile_cuts(sample.iter().map(|&case| forecasts.p[case as usize]), NARROW_BINS);
    let binned = Binned::new(forecasts, rows, &Edges::at(cuts)).ok()?;
    let error = (binned.ece().powi(2) - binned.noise_mean().powi(2)).sqrt();
    let verdict = (error > tolerance).then(|| judge(cx, &binned, LEVEL_OF_NARROW_BINS))?;
    (verdict.is_miscalibrated() && verdict.tail.is_none()).then_some(error)
}

/// A fallback or one grade can be far off, and be diluted by its neighbours in any bin.
fn fault_at_a_spike(cx: &Context) -> Option<(Bin, Option<usize>)> {
    let (forecasts, rows) = (super::risks(cx).ok()?, cx.predictions.rows());
    let spikes = cases_at_grades(forecasts.p, rows).unwrap_or_else(|| cases_at_spikes(forecasts.p, rows));
    let widening = widening(cx).unwrap_or(1.0);
    let fails = |own: &Bin, tests: usize| {
        let p_value = 2.0 * widened_p(own.gap_p() / 2.0, widening) * (spikes.len() * tests) as f64;
        let tolerance = cx.limits().poor / if own.mass > LARGE_SPIKE * rows.mass() { 2.0 } else { 1.0 };
        let tolerance = if own.is_ratio_far_off() { 0.0 } else { tolerance };
        Check { effect: own.gap().abs(), tolerance, p_value }.fails(LEVEL_OF_SPIKES / cx.label_count() as f64)
    };
    let total = |forecasts: Forecasts, rows: Rows| Some(Binned::for_verdicts(forecasts, rows).ok()?.total);
    let mut each = spikes.iter().map(|cases| rows.pick(cases));
    let of_event = each.clone().filter_map(|rows| total(forecasts, rows)).find(|own| fails(own, 1));
    of_event.map(|own| (own, None)).or_else(|| {
        let classes = cx.predictions.model.classes()?;
        each.find_map(|rows| {
            let (mut columns, count) = (ClassColumns::new(cx, classes), classes.names.len());
            let is_one_value = |own: &Forecasts| rows.iter().map(|row| own.p[row.at]).all_equal();
            (0..count).find_map(|class| {
                let own = Some(columns.against_rest(class, rows)).filter(is_one_value)?;
                Some((total(own, rows).filter(|own| fails(own, count))?, Some(class)))
            })
        })
    })
}

/// How many times wider a stated asset correlation makes the tests.
pub fn correlation_widening(cx: &Context) -> Option<f64> {
    cx.get(&ASSET_CORRELATION).filter(|_| cx.predictions.model.is_binary())?;
    *cx.cached("asset correlation", || Tester::new(cx).of_correlation())
}

fn widening(cx: &Context) -> Option<f64> {
    autocorrelation(cx)
        .map(|found| found.widening)
        .into_iter()
        .chain(correlation_widening(cx))
        .reduce(f64::max)
}

/// Allows for errors that go together, and for the number of labels.
pub(in crate::report) fn judge(cx: &Context, binned: &Binned, level: f64) -> Verdict {
    let widened = widening(cx).map(|own| binned.widened(own));
    widened.as_ref().unwrap_or(binned).judge(cx.limits(), level / cx.label_count() as f64)
}

pub fn overall(cx: &Context) -> StatResult<Overall> {
    let event = of_event(cx)?;
    let mut overall = Overall {
        grade: event.grade,
        event,
        faulty_classes: 0,
        undecided_classes: 0,
        by_value: None,
        spike: None,
        may_be_rounding: false,
    };
    if event.is_miscalibrated() && *cx.cached("rounding", || may_be_rounding(cx) == Some(true)) {
        let event = Verdict { grade: Grade::TooFew, is_ratio_off: false, tail: None, ..event };
        return Ok(Overall { grade: Grade::TooFew, event, may_be_rounding: true, ..overall });
    }
    if !event.is_miscalibrated() {
        let classes = cx.section::<Classwise>();
        overall.undecided_classes =
            classes.0.iter().filter(|class| class.verdict.grade == Grade::TooFew).count();
        for class in classes.0.iter().filter(|class| class.verdict.is_miscalibrated()) {
            overall.grade = overall.grade.max(class.verdict.grade);
            overall.faulty_classes += 1;
        }
        overall.by_value = *cx.cached("by value", || {
            fault_by_value(cx).or_else(|| fault_in_narrow_bins(cx, event.clearance.tolerance))
        });
        overall.spike = *cx.cached("spike", || fault_at_a_spike(cx));
        if overall.by_value.is_some() || overall.spike.is_some() {
            overall.grade = overall.grade.max(Grade::Miscalibrated);
        }
    }
    Ok(overall)
}

/// `None` if the verdict must wait for a pass over very many classes.
pub fn overall_so_far(cx: &Context) -> Option<Overall> {
    let is_slow = cx.predictions.model.classes().is_some_and(|classes| classes.names.len() > MOST_CLASSES);
    (!is_slow || of_event(cx).ok()?.is_miscalibrated()).then(|| overall(cx).ok())?
}
