//! What is measured on any stretch of the log.

use std::sync::Arc;

use super::Log;
use super::cycles::cyclic_errors;
use crate::report::Context;
use crate::report::calibration::overlap_widening;
use crate::report::conformal::{Scores, scores};
use crate::report::regression::given_interval;
use crate::settings::conformal::ALPHA;
use crate::stats::calibration::{Autocorrelation, Binned, autocorrelation};
use crate::stats::conformal::Threshold;
use crate::stats::monitoring::Coverage;
use crate::stats::monitoring::Cycle;
use crate::stats::{Estimate, Rows, StatResult, Undefined, mean, mean_with_interval, rate};
use crate::table::Values;

pub struct Reading {
    pub rows: u64,
    pub predicted: f64,
    pub observed: Estimate,
    /// Observed less predicted.
    pub gap: Estimate,
    pub errors: Errors,
    /// Under the static threshold.
    pub coverage: StatResult<Coverage>,
}

pub enum Errors {
    /// In the bins that are displayed.
    Events(Binned),
    Numbers {
        squared: f64,
        /// No outcome is negative.
        is_amount: bool,
        /// Of the model's own intervals.
        interval_coverage: Option<Estimate>,
    },
}

impl Reading {
    pub fn binned(&self) -> StatResult<&Binned> {
        match &self.errors {
            Errors::Events(binned) => Ok(binned),
            Errors::Numbers { .. } => Err(Undefined::new("the predictions are not probabilities")),
        }
    }

    /// The Brier score, or the mean squared error.
    pub fn squared_error(&self) -> f64 {
        match &self.errors {
            Errors::Events(binned) => binned.brier(),
            Errors::Numbers { squared, .. } => *squared,
        }
    }

    pub fn share_covered(&self) -> StatResult<Estimate> {
        self.coverage.as_ref().map(|coverage| coverage.share).map_err(Undefined::clone)
    }
}

/// The conformal threshold of the reference rows.
pub fn static_threshold(cx: &Context) -> Threshold {
    *cx.cached("monitoring", || {
        let (scores, rows) = (scores(cx), cx.predictions.rows());
        let reference = scores.usable(rows.pick(&cx.section::<Log>().whole_reference));
        Threshold::fit(scores.values(), rows.pick(&reference), cx.get(&ALPHA))
    })
}

/// The widening is at most so many times that of the calmest third of the reference.
const OVER_CALMEST: f64 = 2.5;

/// Errors that persist do so throughout. One outage makes the whole look so, and must not blunt every later test.
fn throughout(rows: Rows, times: &[f64], error: &dyn Fn(usize) -> f64) -> Option<Autocorrelation> {
    let whole = autocorrelation(rows, times, error)?;
    let cases = rows.filter(|_| true);
    let thirds = cases
        .chunks(cases.len().div_ceil(3))
        .map(|part| autocorrelation(rows.pick(part), times, error).map_or(1.0, |own| own.widening));
    let calm = thirds.fold(f64::INFINITY, f64::min);
    Some(Autocorrelation { widening: whole.widening.min(OVER_CALMEST * calm), ..whole })
}

/// Whether errors already persist over time in the reference, where no drift could explain it, by more than
/// any clusters allow for. Forecasts that overlap make them do so too.
pub(super) fn reference_autocorrelation(cx: &Context) -> Option<Autocorrelation> {
    *cx.cached("monitoring", || {
        let (log, (predicted, y)) = (cx.section::<Log>(), cx.predicted_and_observed());
        let (rows, error) =
            (cx.predictions.rows().pick(&log.reference), |case: usize| y[case] - predicted[case]);
        let weekly = cyclic_errors(cx, Cycle::WEEK);
        let usual = |case: usize| {
            weekly
                .as_ref()
                .map(|means| means[Cycle::WEEK.phase(log.times[case])])
                .filter(|own| !own.is_nan())
                .unwrap_or(0.0)
        };
        let found =
            [throughout(rows, &log.times, &|case| error(case) - usual(case)), overlap_widening(cx, &error)];
        found.into_iter().flatten().max_by(|a, b| a.widening.total_cmp(&b.widening))
    })
}

/// Holds what all readings share.
pub(super) struct Meter<'a> {
    cx: &'a Context,
    predicted: Values,
    observed: Values,
    conformal: Option<(Arc<Scores>, Threshold)>,
    /// If the rows have weights, the reference's coverage under them.
    weighted_coverage: Option<f64>,
}

impl<'a> Meter<'a> {
    pub fn new(cx: &'a Context) -> Self {
        let (scores, threshold, rows) = (scores(cx), static_threshold(cx), cx.predictions.rows());
        let weighted_coverage = rows.weight.and_then(|_| {
            let reference = scores.usable(rows.pick(&cx.section::<Log>().whole_reference));
            mean(rows.pick(&reference), |case| f64::from(threshold.covers(scores.value(case)))).ok()
        });
        Self { conformal: Some((scores, threshold)), weighted_coverage, ..Self::without_coverage(cx) }
    }

    /// For rows that need have no time.
    pub fn without_coverage(cx: &'a Context) -> Self {
        let (predicted, observed) = cx.predicted_and_observed();
        Self { cx, predicted, observed, conformal: None, weighted_coverage: None }
    }

    pub fn read(&self, cases: &[u32]) -> StatResult<Reading> {
        let rows = self.cx.predictions.rows().pick(cases);
        let conformal = self.conformal.as_ref().ok_or(Undefined::new("no threshold"));
        let coverage = conformal.and_then(|(scores, threshold)| {
            let counted = Coverage::new(scores.values(), rows, threshold)?;
            Ok(match self.weighted_coverage {
                Some(usual) => counted.allowing_for_weights(scores.values(), rows, threshold, usual),
                None => counted,
            })
        });
        let Some(event) = self.cx.predictions.model.event() else { return self.read_numbers(rows, coverage) };
        let binned = self.cx.bins().sum(event.forecasts(), rows)?;
        Ok(Reading {
            rows: binned.total.rows,
            predicted: binned.total.predicted(),
            observed: binned.total.observed_estimate(),
            gap: binned.total.gap_estimate(),
            errors: Errors::Events(binned),
            coverage,
        })
    }

    fn read_numbers(&self, rows: Rows, coverage: StatResult<Coverage>) -> StatResult<Reading> {
        let error = |at: usize| self.observed[at] - self.predicted[at];
        let interval_coverage = given_interval(self.cx)
            .and_then(|bounds| rate(rows, |at| f64::from(bounds.covers(at, self.observed[at]))).ok());
        Ok(Reading {
            rows: rows.total(),
            predicted: mean(rows, |at| self.predicted[at])?,
            observed: mean_with_interval(rows, |at| self.observed[at])?,
            gap: mean_with_interval(rows, error)?,
            errors: Errors::Numbers {
                squared: mean(rows, |at| error(at).powi(2))?,
                is_amount: rows.iter().all(|row| self.observed[row.at] >= 0.0),
                interval_coverage,
            },
            coverage,
        })
    }
}
