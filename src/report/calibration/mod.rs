//! The calibration sections of a report.

use std::rc::Rc;

use super::{Context, Figures};
use crate::Error;
use crate::predictions::Event;
use crate::settings::calibration::{BINNING, BINS, EXCELLENT, POOR};
use crate::stats::calibration::{self, Autocorrelation, Binned, Binning, Bins, Forecasts, Limits};
use crate::stats::{Maybe, Undefined};

impl Event {
    pub fn forecasts(&self) -> Forecasts<'_> {
        Forecasts { p: &self.p, y: &self.y, logit: self.logit.as_deref().map(Vec::as_slice) }
    }
}

impl Context {
    pub fn bins(&self) -> Bins {
        Bins { count: self.get(&BINS) as usize, binning: self.get(&BINNING) }
    }

    pub fn limits(&self) -> Limits {
        Limits { excellent: self.get(&EXCELLENT), poor: self.get(&POOR) }
    }

    /// Every case with an outcome, in the bins that the settings ask for.
    pub fn binned(&self) -> Rc<Maybe<Binned>> {
        self.cached("calibration", || bin_all(self, self.bins()))
    }
}

fn forecasts(cx: &Context) -> Maybe<Forecasts<'_>> {
    let event = cx.predictions.model.event();
    event.map(Event::forecasts).ok_or_else(|| Undefined::new("the predictions are not probabilities"))
}

fn bin_all(cx: &Context, bins: Bins) -> Maybe<Binned> {
    let (forecasts, rows) = (forecasts(cx)?, cx.predictions.rows());
    let edges = match bins.binning {
        Binning::Width => bins.edges(forecasts.p, rows),
        Binning::Mass => bins.edges(forecasts.p, rows.pick(&cx.order())),
    };
    Binned::new(forecasts, rows, &edges)
}

/// Whether these residuals persist over the time column. Clusters, where given, already allow for that.
pub fn autocorrelation(cx: &Context, residual: impl Fn(usize) -> f64) -> Option<Autocorrelation> {
    let time = cx.predictions.time.as_ref().filter(|_| cx.predictions.cluster.is_none())?;
    calibration::autocorrelation(cx.predictions.rows(), &time.values, residual)
}

/// Refuses settings that do not fit these predictions.
pub(super) fn check(cx: &Context) -> Result<(), Error> {
    let Limits { excellent, poor } = cx.limits();
    if excellent > poor {
        return Err(Error::new(format!(
            "“ece-excellent” ({excellent}) must not be above “ece-poor” ({poor})."
        )));
    }
    Ok(())
}

pub(super) fn figures(cx: &Context, out: &mut Figures) {
    if let Ok(binned) = &*cx.binned() {
        out.add("calibration.ece", binned.ece_estimate());
    }
}
