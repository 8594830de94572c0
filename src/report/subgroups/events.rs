//! Assessing probabilities.

use std::borrow::Cow;
use std::cell::{LazyCell, OnceCell};

use super::assessment::{Assessment, Detail, Examiner, Standing};
use super::layout::GroupIndex;
use crate::report::Context;
use crate::report::censored::uneven_censoring;
use crate::stats::calibration::{Binned, Binning, Bins, Edges, Forecasts, Grade, Limits, Verdict};
use crate::stats::subgroups::Baseline;
use crate::stats::{Rows, StatResult, tails::normal_quantile};

/// To stand out, a group's ECE or its observed/expected ratio must exceed that of all rows by this factor.
const CLEARLY_WORSE: f64 = 1.25;
/// Fewer rows show a surprising case, and not a badly served group.
const FEWEST_ROWS: u64 = 5;

pub(super) struct Events<'a> {
    forecasts: Forecasts<'a>,
    rows: Rows<'a>,
    bins: Bins,
    limits: Limits,
    whole: Binned,
    overall: Verdict,
    /// Censoring follows the risk.
    is_uneven: bool,
    /// The predictions less the error that all rows share. Most files never need them.
    adjusted: OnceCell<Vec<f64>>,
}

impl<'a> Events<'a> {
    pub(super) fn new(cx: &Context, forecasts: Forecasts<'a>, rows: Rows<'a>, whole: Binned) -> Self {
        let (bins, limits) = (cx.bins(), cx.limits());
        let is_uneven = uneven_censoring(cx).is_some();
        let whole = if is_uneven { whole.summed() } else { whole };
        let overall = whole.judge(limits, 0.05);
        Self { forecasts, rows, bins, limits, whole, overall, is_uneven, adjusted: OnceCell::new() }
    }

    fn fair<'b>(&self, binned: &'b Binned) -> Cow<'b, Binned> {
        if self.is_uneven { Cow::Owned(binned.summed()) } else { Cow::Borrowed(binned) }
    }

    fn adjusted(&self) -> Forecasts<'_> {
        let Forecasts { p, y, .. } = self.forecasts;
        let adjusted = self.adjusted.get_or_init(|| {
            let baseline = Baseline::fit(p, y, self.rows);
            p.iter().map(|&p| baseline.adjust(p)).collect()
        });
        Forecasts { p: adjusted, logit: None, ..self.forecasts }
    }

    /// For flagged rows: the evidence that the error is their own, if it is.
    fn own_error(
        &self,
        binned: &Binned,
        left: impl FnOnce() -> StatResult<Binned>,
        level: f64,
    ) -> Option<f64> {
        if !self.overall.is_beyond_chance {
            return Some(evidence(binned));
        }
        let distortion = |binned: &Binned| binned.total.rarer_ratio().ln().abs();
        let is_worse = binned.ece() > CLEARLY_WORSE * self.whole.ece()
            || distortion(binned) > distortion(&self.whole) + CLEARLY_WORSE.ln();
        if !is_worse {
            return None;
        }
        let left = left().ok()?;
        let left = self.fair(&left);
        let verdict = left.judge(self.limits, level);
        let remains = if self.overall.is_miscalibrated() {
            verdict.is_miscalibrated()
        } else {
            verdict.is_beyond_chance
        };
        remains.then(|| evidence(&left))
    }

    /// `binned` decides and `shown` is displayed. `left` bins the same rows under the adjusted predictions.
    fn assessment(
        &self,
        binned: &Binned,
        shown: Binned,
        left: impl FnOnce() -> StatResult<Binned>,
        level: f64,
    ) -> Assessment {
        let binned = &self.fair(binned);
        let verdict = binned.judge(self.limits, level);
        let is_few = binned.total.rows < FEWEST_ROWS;
        let own = (verdict.is_miscalibrated() && !is_few).then(|| self.own_error(binned, left, level));
        Assessment {
            rows: binned.total.rows,
            predicted: binned.total.predicted(),
            observed: binned.total.observed_estimate(),
            gap: binned.total.gap_estimate(),
            standing: match own {
                Some(Some(_)) => Standing::StandsOut,
                Some(None) => Standing::LikeTheRest,
                None if is_few || verdict.grade == Grade::TooFew => Standing::TooFew,
                None => Standing::Fine,
            },
            p_value: verdict.p_value,
            evidence: match own {
                Some(own) => own.unwrap_or_else(|| evidence(binned)),
                None => -normal_quantile(verdict.p_value / 2.0),
            },
            detail: Detail::Events {
                noise: shown.noise_mean(),
                direction: verdict.direction,
                is_poor: verdict.grade == Grade::Poor,
                binned: shown,
                class: None,
            },
        }
    }
}

impl Examiner for Events<'_> {
    fn assess(&self, rows: Rows, level: f64) -> StatResult<Assessment> {
        let (binned, shown) =
            (Binned::for_verdicts(self.forecasts, rows)?, self.bins.sum(self.forecasts, rows)?);
        Ok(self.assessment(&binned, shown, || Binned::for_verdicts(self.adjusted(), rows), level))
    }

    fn overall_gap(&self) -> f64 {
        self.whole.total.gap()
    }

    fn assess_groups(&self, layout: &GroupIndex, level: f64) -> Vec<StatResult<Assessment>> {
        let edges = Edges::for_verdicts();
        let left = LazyCell::new(|| layout.binned(&edges, self.adjusted(), self.rows));
        let shown = LazyCell::new(|| match self.bins.binning {
            Binning::Width => layout.binned(&Edges::equal_width(self.bins.count), self.forecasts, self.rows),
            Binning::Mass => layout.map(self.rows, |rows| self.bins.sum(self.forecasts, rows)),
        });
        let assess = |(index, binned): (usize, StatResult<Binned>)| {
            let binned = binned?;
            let shown = binned.rebinned(self.bins, self.rows).map_or_else(|| shown[index].clone(), Ok)?;
            Ok(self.assessment(&binned, shown, || left[index].clone(), level))
        };
        layout.binned(&edges, self.forecasts, self.rows).into_iter().enumerate().map(assess).collect()
    }
}

/// The gap, or the ECE above its noise floor if that is more, in standard deviations of the gap.
fn evidence(binned: &Binned) -> f64 {
    let total = &binned.total;
    let error = total.gap().abs().max(binned.ece() - binned.noise_mean());
    error * total.mass / total.variance().max(f64::MIN_POSITIVE).sqrt()
}
