//! The panel on what the slice search found.

use super::phrases::{finding, whom};
use super::question::{doubted, with_question};
use super::table;
use crate::chart::Format;
use crate::report::Context;
use crate::report::subgroups::{CoverageSlices, Slice, Slices, survey};
use crate::settings::subgroups::TRUST;
use crate::view::words::{counted, listed};
use crate::view::{Action, Finding, Panel, Piece, Table, Tone};

const MOST_NAMED: usize = 8;

pub(super) fn panels(cx: &Context) -> Vec<Piece> {
    let slices = cx.section::<Slices>();
    let confirmed = slices.shown(cx);
    let errors = confirmed.iter().map(|slice| slice_finding(cx, slice));
    let findings = (errors.chain(nothing_found(&slices).filter(|_| confirmed.is_empty())))
        .chain(coverage_findings(cx, &cx.section::<CoverageSlices>()))
        .chain(set_aside_finding(cx, &slices.set_aside));
    let mut panel =
        findings.fold(Panel::new("slices", "What does a search find on its own?"), Panel::finding);
    if !confirmed.is_empty() {
        let rows = confirmed.iter().map(|slice| table::row(cx, &slice.conditions, &slice.assessment));
        let caption = "Found on one half of the rows; these figures come from the other half.";
        panel = panel.table(Table::new("slices", caption, table::headings(cx, "Slice"), rows));
    }
    let searched = match slices.searched.len() {
        0 => None,
        1..=MOST_NAMED => Some(listed(&slices.searched)),
        many => Some(counted(many as u64, "column")),
    };
    let note =
        searched.map(|columns| format!("The search tried rules of up to three conditions on {columns}."));
    vec![panel.notes(note).methods(&["slice-search", "leak"]).into()]
}

/// A slice that the table has already named is no new alarm.
fn slice_finding(cx: &Context, slice: &Slice) -> Finding {
    let survey = survey(cx);
    if !survey.as_ref().as_ref().is_ok_and(|survey| survey.singles_out(&slice.conditions)) {
        let finding = finding(cx, &slice.conditions, &slice.assessment, "held-out row");
        return with_question(cx, finding, &doubted(cx, &slice.conditions, true));
    }
    let text = format!(
        "With no guidance, the search also arrives at {}, and confirms it on {}.",
        whom(&slice.conditions),
        counted(slice.assessment.rows, "held-out row"),
    );
    Finding::new(Tone::Neutral, text).rows(slice.assessment.rows)
}

fn nothing_found(slices: &Slices) -> Option<Finding> {
    const NONE: &str = "The search found no slice that is predicted clearly worse than the rest.";
    match slices.tried {
        _ if slices.searched.is_empty() => Some(Finding::new(Tone::Neutral, "There is no column to search.")),
        0 => Some(Finding::new(Tone::Neutral, NONE)),
        tried => Some(Finding::new(Tone::Neutral, NONE).advice(format!(
            "{} looked weak on one half of the rows, but the other half did not bear that out.",
            counted(tried as u64, "rule")
        ))),
    }
}

fn coverage_findings(cx: &Context, slices: &CoverageSlices) -> Vec<Finding> {
    let target = Format::Percent.show(slices.target.value());
    let mut findings = Vec::new();
    for slice in &slices.confirmed {
        let text = format!(
            "Conformal coverage is {}, against a target of {target}, for {} ({}).",
            Format::Percent.show(slice.coverage.value),
            whom(&slice.conditions),
            counted(slice.rows, "held-out row"),
        );
        findings.push(with_question(
            cx,
            Finding::new(Tone::Warning, text).rows(slice.rows),
            &doubted(cx, &slice.conditions, true),
        ));
    }
    if let Some(first) = findings.first_mut() {
        first.advice =
            "The conformal guarantee is an average over all rows. Harder rows can fall short of it \
                        even when the model is calibrated for them."
                .into();
    }
    findings
}

pub(super) fn set_aside_finding(cx: &Context, columns: &[String]) -> Option<Finding> {
    let trusted = cx.get(&TRUST);
    let trust = |column: &String| {
        let action = Action::new(format!("Use {column} anyway"));
        trusted.iter().chain([column]).fold(action, |action, column| action.set(&TRUST, column))
    };
    let text = format!("Set aside for seeming to give the outcome away: {}.", listed(columns));
    let finding = Finding::new(Tone::Neutral, text).advice(
        "Anything recorded after the event makes even a perfect model look wrong. If a column was known in \
         advance, the model is missing something large.",
    );
    (!columns.is_empty()).then(|| columns.iter().take(MOST_NAMED).map(trust).fold(finding, Finding::action))
}
