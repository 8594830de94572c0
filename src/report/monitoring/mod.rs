//! The monitoring sections of a report.

mod adapting;
mod alerts;
mod bias;
mod changes;
mod confined;
mod cut_off;
mod cycles;
mod diagnosis;
mod group_shifts;
mod log;
mod maturity;
mod reading;
mod remedy;
mod scores;
mod shifts;
mod size;
mod status;
mod timeline;
mod windows;

pub use adapting::{Adapting, ReplaySums, Run, ThresholdRule, adapting};
pub use alerts::{Alerts, Rule};
pub use changes::{Changes, Symptom};
pub use cycles::{Pattern, Recurring, pattern};
pub use diagnosis::{Diagnosis, diagnosis, short_intervals};
pub use log::Log;
pub use reading::{Errors, Reading, static_threshold};
pub use remedy::{
    NextStep, Remedy, Tried, advised_method, error_left, has_class_bias, next_step, recent_fix, remedy,
    worst_recent_group,
};
pub use scores::{Estimates, Record, ScoreDrift};
pub use shifts::{Aspect, LEVEL, Shift, TOLERATED_PSI, shifts_at_horizon, shifts_between};
pub use status::{Decline, decline, latest_alert, require_log, status};
pub use timeline::{Period, Timeline};
pub use windows::{Extras, Window, Windows, immature_bias, latest_by_group};

pub use crate::stats::monitoring::Severity;

use super::calibration::{class_brier, event_brier_name};
use super::{Context, Facet, Figures, Scope};
use crate::Error;
use crate::stats::{Defined, Estimate, StatResult, Undefined};

/// Fewer rows than this are not tested. It is five for each decile, as Pearson's test asks.
const FEWEST_ROWS: u64 = 50;

/// Refuses settings that do not fit these predictions.
pub(super) fn check(cx: &Context) -> Result<(), Error> {
    if cx.predictions.time.is_none() || cx.predictions.known == 0 {
        return Ok(());
    }
    log::watched(cx)?;
    timeline::check(cx)
}

pub(super) fn figures(cx: &Context, out: &mut Figures) {
    if !out.wants("monitoring.") {
        return;
    }
    if cx.predictions.time.is_none() {
        return;
    }
    let status = latest_alert(cx).map_err(|_| Undefined::new("no window can be judged yet"));
    out.add("monitoring.alert", status.map(Severity::code));
    out.add("monitoring.change_timestamp", cx.section::<Changes>().timestamp(&cx.section()));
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
    let (drift, estimates) = (cx.section::<ScoreDrift>(), cx.section::<Estimates>());
    let is_event = cx.predictions.model.event().is_some();
    for (place, window) in windows.all.iter().enumerate() {
        let slice = Scope::of(Facet::Window, &window.period.label);
        let mut add = |name: &str, value: StatResult<Estimate>| {
            out.add_for(&format!("monitoring.{name}"), &slice, value);
        };
        let reading = || window.reading.defined();
        let whole = |value: u64| Ok((value as f64).into());
        add("rows", whole(window.rows()));
        add("pending", whole(window.period.pending));
        add("is_reference", whole(window.period.is_reference().into()));
        add("is_immature", whole(window.period.is_immature.into()));
        let alert = |rule: Rule| alerts.at(rule, place).filter(|_| window.judged().is_some());
        add("score_psi", drift.psi[place].clone().map(Into::into));
        add("score_alert", whole(alerts.scores[place].is_some().into()));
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
            add("ece_alert", whole(Severity::code(alert(Rule::Calibration))));
            let names = ["estimated_accuracy", "estimated_auc", "estimated_brier"];
            for (name, value) in names.into_iter().zip(estimates.expected[place].each()) {
                add(name, value.clone().map(Into::into));
            }
        } else {
            add("bias_alert", whole(Severity::code(alert(Rule::Calibration))));
            add("rmse", reading().map(|reading| reading.squared_error().sqrt().into()));
        }
        add("coverage", reading().and_then(Reading::share_covered));
        add("size", extras.size[place].clone().map(Into::into));
        add("coverage_alert", whole(alert(Rule::Coverage).is_some().into()));
    }
}
