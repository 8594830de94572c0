//! The monitoring sections of a report.

mod adapting;
mod diagnosis;
mod log;
mod reading;
mod remedy;
mod shifts;
mod timeline;
mod windows;

pub use adapting::{Adapting, ReplaySums, Run, ThresholdRule, adapting};
pub use diagnosis::{Diagnosis, NextStep, diagnosis};
pub use log::Log;
pub use reading::{Errors, Reading, reference_autocorrelation, static_threshold};
pub use remedy::{LaterScores, Refit, Remedy, recent_fix, remedy, worst_recent_group};
pub use shifts::{Aspect, LEVEL, Shift, shifts_between};
pub use timeline::{Period, Timeline};
pub use windows::{Alerts, Extras, Window, Windows, latest_by_group};

pub use crate::stats::monitoring::Severity;

use super::calibration::{class_brier, event_brier_name};
use super::{Context, Facet, Figures, Scope};
use crate::Error;
use crate::stats::{Defined, Estimate, Maybe};

/// Refuses settings that do not fit these predictions.
pub(super) fn check(cx: &Context) -> Result<(), Error> {
    if cx.predictions.time.is_none() || cx.predictions.known == 0 {
        return Ok(());
    }
    log::watched(cx)?;
    timeline::check(cx)
}

/// The place of the latest window that has outcomes, or why there is none to report on.
pub fn latest_window(cx: &Context) -> Result<usize, Error> {
    if cx.predictions.time.is_none() {
        return Err(Error::new(
            "Monitoring needs to know when each prediction was made. Name that column with “time”, or set \
             “time” to “(row order)” if the rows are in time order.",
        ));
    }
    let latest = (cx.predictions.known > 0).then(|| cx.section::<Windows>().latest()).flatten();
    latest.ok_or_else(|| {
        Error::new("There is nothing to monitor: no row after the reference has a time and an outcome.")
    })
}

/// The worst alert of the latest window that has outcomes.
pub fn latest_alert(cx: &Context) -> Result<Option<Severity>, Error> {
    let latest = latest_window(cx)?;
    Ok(cx.section::<Alerts>().worst(latest))
}

pub(super) fn figures(cx: &Context, out: &mut Figures) {
    if cx.predictions.time.is_none() {
        return;
    }
    window_figures(cx, out);
    let adapting = adapting(cx);
    for (place, method) in ThresholdRule::ALL.into_iter().enumerate() {
        let slice = Scope::of(Facet::Method, method);
        let run = adapting.defined().map(|adapting| &adapting.runs[place]);
        out.add_for("monitoring.long_run_coverage", &slice, run.clone().and_then(|run| run.total.coverage()));
        out.add_for("monitoring.long_run_size", &slice, run.clone().and_then(|run| run.total.size()));
        out.add_for("monitoring.unbounded", &slice, run.clone().and_then(|run| run.total.unbounded()));
        out.add_for("monitoring.long_run_bound", &slice, run.and_then(|run| run.bound.clone()));
    }
    for shift in diagnosis(cx).iter().flat_map(|diagnosis| &diagnosis.shifts) {
        let slice = Scope::of(Facet::Aspect, shift.aspect);
        out.add_for("monitoring.reference", &slice, &shift.before);
        out.add_for("monitoring.recent", &slice, &shift.after);
        out.add_for("monitoring.moved", &slice, shift.has_moved);
        if let Some(psi) = shift.psi {
            out.add_for("monitoring.psi", &slice, psi);
        }
    }
}

fn window_figures(cx: &Context, out: &mut Figures) {
    let (windows, alerts, extras) = (cx.section::<Windows>(), cx.section::<Alerts>(), cx.section::<Extras>());
    let is_event = cx.predictions.model.event().is_some();
    for (place, window) in windows.all.iter().enumerate() {
        let slice = Scope::of(Facet::Window, &window.period.label);
        let mut add = |name: &str, value: Maybe<Estimate>| {
            out.add_for(&format!("monitoring.{name}"), &slice, value);
        };
        let reading = || window.reading.defined();
        let whole = |value: u64| Ok((value as f64).into());
        add("rows", whole(window.rows()));
        add("pending", whole(window.period.pending));
        add("is_reference", whole(window.period.is_reference().into()));
        add("predicted", reading().map(|reading| reading.predicted.into()));
        add("observed", reading().map(|reading| reading.observed));
        if is_event {
            let binned = || reading().and_then(Reading::binned);
            add("ece", binned().map(|binned| binned.ece().into()));
            add("ece_noise", binned().map(|binned| binned.noise_mean().into()));
            add(event_brier_name(cx), binned().map(|binned| binned.brier().into()));
            let rows = cx.predictions.rows().pick(windows.timeline.cases(place, windows.pooled));
            if let Some(brier) = class_brier(cx, rows) {
                add("brier", reading().and(brier).map(Into::into));
            }
            add("auc", extras.auc[place].clone());
            add("ece_alert", whole(alerts.ece[place].map_or(0, |severity| severity as u64)));
        } else {
            add("rmse", reading().map(|reading| reading.squared_error().sqrt().into()));
        }
        add("coverage", reading().and_then(Reading::share_covered));
        add("size", extras.size[place].clone().map(Into::into));
        add("coverage_alert", whole(alerts.coverage[place].is_some().into()));
    }
}
