//! What a fitted map does on the test rows.

use std::sync::Arc;

use super::training::by_rising_prediction;
use super::{Fitted, fitted};
use crate::predictions::{Classes, Model};
use crate::report::Context;
use crate::report::calibration::{RowScores, forecasts};
use crate::stats::calibration::{Binned, Forecasts, accuracy, auc, log_loss};
use crate::stats::recalibration::Method;
use crate::stats::{Estimate, Maybe, Rows, Undefined, mean, mean_with_interval, sorted_by, top_label};

/// A map's results by case, filled in for the test rows only.
pub(super) struct Outputs {
    p: Vec<f64>,
    y: Arc<Vec<f64>>,
    /// Kept when the model gave logits and the map gives them back, so that nothing is clipped.
    logit: Option<Vec<f64>>,
    /// With three or more classes: the Brier score and the log loss over all of them.
    class_losses: Option<Vec<[f64; 2]>>,
}

impl Outputs {
    fn new(cx: &Context, fitted: &Fitted, rows: Rows) -> Maybe<Self> {
        let (given, mapper, cases) = (forecasts(cx)?, fitted.mapper(), cx.predictions.known);
        let event = match &cx.predictions.model {
            Model::Classes(classes) => return Ok(Self::of_classes(classes, fitted, rows, cases)),
            model => model.event().ok_or(Undefined::NO_ROWS)?,
        };
        let (mut p, mut logit) = (vec![0.0; cases], given.logit.map(|_| vec![0.0; cases]));
        for row in rows.iter() {
            let score = mapper.score(row.at, given.score(row.at));
            p[row.at] = score.p;
            match (&mut logit, score.logit) {
                (Some(logit), Some(z)) => logit[row.at] = z,
                _ => logit = None,
            }
        }
        Ok(Self { p, y: Arc::clone(&event.y), logit, class_losses: None })
    }

    fn of_classes(classes: &Classes, fitted: &Fitted, rows: Rows, cases: usize) -> Self {
        let (mut p, mut y, mut losses) = (vec![0.0; cases], vec![0.0; cases], vec![[0.0; 2]; cases]);
        let (mapper, mut scores) = (fitted.mapper(), vec![0.0; classes.names.len()]);
        for row in rows.iter() {
            let (are_logits, truth) =
                (mapper.class_scores(classes, row.at, &mut scores), classes.y[row.at] as usize);
            let scored = RowScores::new(&mut scores, are_logits, truth);
            let (top, confidence) = top_label(&scores);
            (p[row.at], y[row.at], losses[row.at]) =
                (confidence, f64::from(top == truth), [scored.brier, scored.loss]);
        }
        Self { p, y: Arc::new(y), logit: None, class_losses: Some(losses) }
    }

    pub fn forecasts(&self) -> Forecasts<'_> {
        Forecasts { p: &self.p, y: &self.y, logit: self.logit.as_deref() }
    }

    fn brier(&self, case: usize) -> f64 {
        self.class_losses
            .as_ref()
            .map_or_else(|| (self.y[case] - self.p[case]).powi(2), |losses| losses[case][0])
    }
}

pub(super) fn on_test_rows<T>(
    cx: &Context,
    method: Method,
    measure: impl FnOnce(&Outputs, Rows) -> Maybe<T>,
) -> Maybe<T> {
    let (split, fitted) = (cx.split(), fitted(cx, method)?);
    let test = split.test.of(cx.predictions.rows());
    if test.is_empty() {
        return Err(Undefined::new("no test rows"));
    }
    measure(&Outputs::new(cx, &fitted, test)?, test)
}

pub struct Judged {
    pub binned: Binned,
    pub brier: f64,
    pub log_loss: f64,
    pub accuracy: Maybe<f64>,
}

pub fn judged(cx: &Context, method: Method) -> Arc<Maybe<Judged>> {
    let judge = |outputs: &Outputs, test: Rows| {
        let forecasts = outputs.forecasts();
        let binned = cx.bins().sum(forecasts, test)?;
        let (brier, log_loss) = match &outputs.class_losses {
            Some(losses) => (mean(test, |case| losses[case][0])?, mean(test, |case| losses[case][1])?),
            None => (binned.brier(), log_loss(forecasts, test)?.value),
        };
        let is_binary = matches!(cx.predictions.model, Model::Binary(_));
        let accuracy = if is_binary { accuracy(forecasts, test) } else { Ok(binned.total.observed()) };
        Ok(Judged { binned, brier, log_loss, accuracy })
    };
    cx.cached(method.as_ref(), || on_test_rows(cx, method, judge))
}

pub fn test_auc(cx: &Context, method: Method) -> Arc<Maybe<Estimate>> {
    let measure = |outputs: &Outputs, test: Rows| {
        let mapped = outputs.forecasts();
        // Most maps keep the order, and then the shared sort still holds.
        let mut order = by_rising_prediction(cx, forecasts(cx)?, test);
        if !order.is_sorted_by_key(|&case| mapped.ranking()[case as usize]) {
            order = sorted_by(mapped.ranking(), test);
        }
        auc(mapped, test.pick(&order))
    };
    cx.cached(&format!("test AUC {}", method.as_ref()), || on_test_rows(cx, method, measure))
}

/// One method beside leaving the model alone.
pub struct Change {
    /// In the bins that diagrams use.
    pub before: Binned,
    pub after: Binned,
    /// The new predictions as if they were outcomes of the old, which traces the map's average.
    pub moved: Binned,
    /// The Brier score after, less before, with its paired interval.
    pub brier: Estimate,
}

pub fn change(cx: &Context, method: Method) -> Arc<Maybe<Change>> {
    let measure = |after: &Outputs, test: Rows| {
        let (before, bins) = (Outputs::new(cx, &fitted(cx, Method::None)?, test)?, cx.diagram_bins());
        let edges = bins.edges(&before.p, test);
        Ok(Change {
            before: Binned::new(before.forecasts(), test, &edges)?,
            after: bins.sum(after.forecasts(), test)?,
            moved: Binned::new(Forecasts::new(&before.p, &after.p), test, &edges)?,
            brier: mean_with_interval(test, |case| after.brier(case) - before.brier(case))?,
        })
    };
    cx.cached(method.as_ref(), || on_test_rows(cx, method, measure))
}
