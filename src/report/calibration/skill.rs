//! Whether the predictions have anything to do with the outcomes beside them.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Scores, area_under_curve};
use crate::predictions::Model;
use crate::report::Context;
use crate::settings::columns::WHERE;
use crate::stats::tails::wilson;
use crate::stats::{Defined, Estimate, Rows, mean};

/// A class is taken for another only on this many rows.
const LEAST_SWAPPED: f64 = 10.0;

/// Calibrated predictions with less than this share of the outcome's standard deviation have an AUC under about 0.62.
const LEAST_SPREAD: f64 = 0.2;
const SLIGHT_AUC: f64 = 0.57;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unskilled {
    /// It ranks no better than chance.
    Chance,
    /// It ranks a little better than chance, and scores far worse than the base rate would.
    Slight,
    /// It ranks worse than chance.
    Backwards,
    /// Some classes are predicted well, but under one another's names.
    Misaligned,
    /// The labels may be good, but the confidence is no higher for right ones than for wrong ones.
    Confidence,
}

/// Only where the rows rule out a useful model.
pub fn unskilled(cx: &Context) -> Option<Unskilled> {
    *cx.cached("", || {
        let rows = cx.predictions.rows();
        if is_narrowed(cx) {
            return None;
        }
        match &cx.predictions.model {
            // A Brier score barely moves with rare events however well they are ranked, so these go by AUC.
            Model::Binary(_) | Model::Censored(_) => {
                let auc = area_under_curve(cx).ok()?;
                let is_bold = || {
                    let total = cx.verdict_binned().defined().map(|binned| binned.total);
                    total.is_ok_and(|all| {
                        all.squared_error / all.mass - all.gap().powi(2)
                            > 1.1 * all.observed() * (1.0 - all.observed())
                    })
                };
                let is_slight = || auc.interval.is_some_and(|(_, high)| high < SLIGHT_AUC) && is_bold();
                // A model that promises little needs many rows to be shown to have nothing.
                let is_shown = |found: &Unskilled| {
                    *found != Unskilled::Chance
                        || !has_little_spread(cx)
                        || auc.interval.is_none_or(|(_, high)| high < SLIGHT_AUC)
                };
                by_auc(auc, rows.total())
                    .filter(is_shown)
                    .or_else(|| is_slight().then_some(Unskilled::Slight))
            }
            Model::Classes(classes) => {
                let scores = cx.section::<Scores>();
                let (base, brier) = scores.base_brier.zip(scores.brier.clone().ok())?;
                by_labels(rows, &classes.y, &classes.predicted, classes.names.len())
                    .filter(|&found| found == Unskilled::Misaligned || (base > 0.0 && brier > 0.995 * base))
            }
            Model::TopLabel(label) => {
                let of_labels = label
                    .labels
                    .as_ref()
                    .and_then(|own| by_labels(rows, &own.y, &own.predicted, own.names.len()));
                let of_confidence = || by_auc(area_under_curve(cx).ok()?, rows.total());
                of_labels.or_else(|| of_confidence().map(|_| Unskilled::Confidence))
            }
            Model::Numeric(_) => None,
        }
    })
}

/// The mean prediction and its standard deviation.
fn spread(cx: &Context) -> Option<(f64, f64)> {
    let (event, rows) = (cx.predictions.model.risk()?, cx.predictions.rows());
    let usual = mean(rows, |case| event.p[case]).ok()?;
    Some((usual, mean(rows, |case| (event.p[case] - usual).powi(2)).ok()?.sqrt()))
}

fn has_little_spread(cx: &Context) -> bool {
    spread(cx)
        .is_some_and(|(usual, sd)| sd < LEAST_SPREAD * (usual * (1.0 - usual)).sqrt() && sd < usual / 2.0)
}

/// Whether a filter has left rows that no model could tell apart: with like predictions, or of one class.
fn is_narrowed(cx: &Context) -> bool {
    let predictions = &cx.predictions;
    let mut classes = predictions.rows().iter().map(|row| predictions.model.true_class(row.at));
    predictions.roles.has(&WHERE)
        && predictions.model.risk().is_some()
        && (has_little_spread(cx) || classes.all_equal_value().is_ok_and(|class| class.is_some()))
}

fn by_auc(auc: Estimate, rows: u64) -> Option<Unskilled> {
    match auc.interval {
        Some((_, high)) if high < 0.5 && auc.value < 0.45 => Some(Unskilled::Backwards),
        Some((low, high)) => (auc.value < 0.51 || low <= 0.5)
            .then_some(Unskilled::Chance)
            .filter(|_| high < 0.65 && high - low < 0.3),
        None if auc.value == 0.0 => Some(Unskilled::Backwards).filter(|_| rows >= 20),
        // Every prediction is the same.
        None => (auc.value == 0.5).then_some(Unskilled::Chance),
    }
}

/// From the confusion matrix. Chance is the agreement of two independent labellings, as in Cohen's kappa.
fn by_labels(rows: Rows, truth: &[u32], predicted: &[u32], classes: usize) -> Option<Unskilled> {
    let (mut sizes, mut mistakes) = (vec![[0.0; 2]; classes], FxHashMap::<(u32, u32), f64>::default());
    let size = rows.effective_size();
    let (scale, mut right) = (size / rows.mass(), 0.0);
    for row in rows.iter() {
        let (pair, mass) = ((truth[row.at], predicted[row.at]), scale * row.mass());
        sizes[pair.0 as usize][0] += mass;
        sizes[pair.1 as usize][1] += mass;
        *(if pair.0 == pair.1 { &mut right } else { mistakes.entry(pair).or_default() }) += mass;
    }
    // With one true class, no labelling can agree with it by more than chance.
    sizes.iter().filter(|[truth, _]| *truth > 0.0).nth(1)?;
    let swapped = mistakes.iter().filter(|&(&(truth, predicted), &both)| {
        both >= LEAST_SWAPPED && 2.0 * both > sizes[truth as usize][0].max(sizes[predicted as usize][1])
    });
    let (from, to): (Vec<u32>, Vec<u32>) = swapped.map(|(pair, _)| *pair).unzip();
    if from.iter().any(|class| to.contains(class)) {
        return Some(Unskilled::Misaligned);
    }
    let chance = sizes.iter().map(|[truth, predicted]| truth * predicted).sum::<f64>() / (size * size);
    let (low, high) = wilson((right / size).min(1.0), size).interval?;
    (low <= chance && high < chance + 0.15 * (1.0 - chance)).then_some(Unskilled::Chance)
}
