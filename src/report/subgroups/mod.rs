//! The subgroups sections of a report.

mod assessment;
mod classes;
mod events;
mod fairness;
mod feature;
mod layout;
mod numbers;
mod persistence;
mod screening;
mod search;
mod slices;
mod survey;

pub use assessment::{Assessment, Detail, Fault, Standing};
pub use fairness::{Fairness, Gap, fairness, threshold};
pub use layout::{Conditions, GroupIndex, Pooled};
pub use screening::{is_in_question, is_set_aside, is_suspect, is_trusted, usable_columns};
pub use slices::{CoverageSlices, Slice, Slices};
pub use survey::{
    Group, Survey, conformal_coverage, error_profile, is_one_groups_gap, rebinned_for_diagram, slopes, survey,
};

use std::sync::Arc;

use super::calibration::{class_brier, event_brier_name};
use super::{Context, Figures, Scope, calibration};
use crate::Error;
use crate::settings::subgroups::{COMPARE_BY, TRUST};
use crate::stats::Rows;
use crate::stats::calibration::Autocorrelation;
use crate::stats::subgroups::ErrorRates;

/// The table of groups and the slice search share a 5% chance of a false alarm.
const LEVEL_FOR_EACH: f64 = 0.025;
/// Coverage must fall short by more than this to matter.
pub(super) const TOLERATED_SHORTFALL: f64 = 0.02;

/// Refuses settings that do not fit these predictions.
pub(super) fn check(cx: &Context) -> Result<(), Error> {
    if let Some(column) = cx.get(&COMPARE_BY).filter(|column| !column.is_empty()) {
        cx.grouping(&column)?;
    }
    for column in cx.get(&TRUST).iter().filter(|column| !column.is_empty()) {
        cx.predictions.column_name(column)?;
    }
    Ok(())
}

/// Whether the errors persist over time.
pub fn autocorrelation(cx: &Context) -> Arc<Option<Autocorrelation>> {
    cx.cached("", || {
        let (predicted, y) = cx.predicted_and_observed();
        calibration::autocorrelation(cx, |case| y[case] - predicted[case])
    })
}

pub(super) fn figures(cx: &Context, out: &mut Figures) {
    if !out.wants("subgroups. slices.") {
        return;
    }
    let Ok(survey) = &*survey(cx) else { return };
    let slopes = if out.wants("subgroups.slope") { slopes(cx) } else { Arc::default() };
    let wants_rates =
        out.wants("subgroups.selection_rate subgroups.tpr subgroups.fpr subgroups.ppv subgroups.threshold");
    let rates = if wants_rates { error_rates(cx, &survey.layout) } else { Vec::new() };
    let by_group = || survey.layout.map(cx.predictions.rows(), |rows| class_brier(cx, rows));
    let briers = if out.wants("subgroups.brier") { by_group() } else { Vec::new() };
    let outcomes =
        super::validation::outcomes(cx).filter(|_| out.wants("subgroups.auc subgroups.observed_expected"));
    let validated = outcomes.map_or_else(Vec::new, |outcomes| {
        let of = |sorted: Rows| (outcomes.auc(sorted), outcomes.observed_expected(sorted));
        survey.layout.map(cx.predictions.rows().pick(&outcomes.order()), of)
    });
    for group in &survey.groups {
        let slice = group.conditions.scope();
        assessment_figures(cx, "subgroups", &slice, &group.assessment, out);
        if let Some(Some(brier)) = briers.get(group.index) {
            out.add_for("subgroups.brier", &slice, brier);
        }
        if let Some(slope) = slopes.get(group.index) {
            out.add_for("subgroups.slope", &slice, slope);
        }
        if let Some((auc, ratio)) = validated.get(group.index) {
            out.add_for("subgroups.auc", &slice, auc);
            out.add_for("subgroups.observed_expected", &slice, ratio);
        }
        if let Some(rates) = rates.get(group.index) {
            out.add_for("subgroups.selection_rate", &slice, &rates.selection_rate);
            out.add_for("subgroups.tpr", &slice, &rates.tpr);
            out.add_for("subgroups.fpr", &slice, &rates.fpr);
            out.add_for("subgroups.ppv", &slice, &rates.ppv);
        }
    }
    if !rates.is_empty() {
        out.add("subgroups.threshold", threshold(cx));
    }
    if !out.wants("slices.") {
        return;
    }
    for slice in &cx.section::<Slices>().confirmed {
        assessment_figures(cx, "slices", &slice.conditions.scope(), &slice.assessment, out);
    }
    for slice in &cx.section::<CoverageSlices>().confirmed {
        out.add_for("slices.conformal_coverage", &slice.conditions.scope(), slice.coverage);
    }
}

/// Empty unless the model is binary and there are groups.
fn error_rates(cx: &Context, layout: &GroupIndex) -> Vec<ErrorRates> {
    let Some(binary) = cx.predictions.model.binary() else { return Vec::new() };
    let (event, threshold) = (&binary.event, threshold(cx));
    layout.map(cx.predictions.rows(), |rows| ErrorRates::new(&event.p, &event.y, rows, threshold))
}

fn assessment_figures(cx: &Context, prefix: &str, slice: &Scope, assessment: &Assessment, out: &mut Figures) {
    let name = |figure: &str| format!("{prefix}.{figure}");
    out.add_for(&name("rows"), slice, assessment.rows);
    out.add_for(&name("predicted"), slice, assessment.predicted);
    out.add_for(&name("observed"), slice, assessment.observed);
    out.add_for(&name("gap"), slice, assessment.gap);
    match &assessment.detail {
        Detail::Events { binned, noise, .. } => {
            out.add_for(&name("ece"), slice, binned.ece_estimate());
            out.add_for(&name("ece_noise"), slice, noise);
            out.add_for(&name(event_brier_name(cx)), slice, binned.brier());
        }
        Detail::Numbers { rmse, coverage, .. } => {
            out.add_for(&name("rmse"), slice, rmse);
            if let Some(coverage) = coverage {
                out.add_for(&name("coverage"), slice, coverage);
            }
        }
    }
    out.add_for(&name("p_value"), slice, assessment.p_value);
    out.add_for(&name("flagged"), slice, assessment.is_flagged());
    out.add_for(&name("stands_out"), slice, assessment.standing == Standing::StandsOut);
}
