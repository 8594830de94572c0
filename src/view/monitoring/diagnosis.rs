//! The panel on what moved, and on how the remedy fares.

use super::advice::{cause, measure, movement};
use super::series::when;
use crate::chart::Format;
use crate::report::Context;
use crate::report::monitoring::{
    Aspect, Diagnosis, NextStep, Refit, Remedy, Shift, Windows, diagnosis, remedy, worst_recent_group,
};
use crate::settings::monitoring::WATCH;
use crate::stats::Undefined;
use crate::view::subgroups;
use crate::view::words::counted;
use crate::view::{Action, Download, Finding, Heading, Panel, Tab, Table, TableRow, Tone, Value};

pub(super) fn panel(cx: &Context) -> Option<Panel> {
    let diagnosis = diagnosis(cx);
    let diagnosis = diagnosis.as_ref().as_ref().ok()?;
    let panel = Panel::new("diagnosis", "What moved, and would the fix work?").methods(&["diagnosis"]);
    let findings = [finding(cx, diagnosis)].into_iter().chain(worst_group(cx));
    let panel = findings.fold(panel, Panel::finding).table(shifts(cx, diagnosis));
    if diagnosis.next_step == NextStep::Nothing {
        return Some(panel);
    }
    let Ok(remedy) = &*remedy(cx) else { return Some(panel) };
    let can_export =
        remedy.noise.is_some() && remedy.refitted.is_ok() && diagnosis.next_step != NextStep::Adapt;
    let download =
        can_export.then(|| Download::file("recent-map", "The fix, fitted on all recent rows (JSON)"));
    Some(panel.finding(replay_finding(diagnosis, remedy)).table(trials(cx, remedy)).downloads(download))
}

fn finding(cx: &Context, diagnosis: &Diagnosis) -> Finding {
    let evidence = diagnosis.cause.and_then(|cause| diagnosis.moved(cause).or(diagnosis.moved(Aspect::Gap)));
    let Some(evidence) = evidence else {
        return Finding::new(
            Tone::Neutral,
            "No aspect has moved by more than chance and by enough to matter.",
        );
    };
    let psi = evidence.psi.map(|psi| format!(" (PSI {})", Format::Number.show(psi))).unwrap_or_default();
    let text = format!("{}: {}{psi}.", cause(cx, diagnosis), movement(cx, evidence));
    let ranking =
        diagnosis.shift(Aspect::Discrimination).filter(|shift| shift.before.is_ok() && shift.after.is_ok());
    let advice = match ranking.filter(|shift| shift.aspect != evidence.aspect) {
        Some(shift) if shift.has_moved && shift.change() < 0.0 => {
            format!(
                "Also, {}. That seems to come from the cases, and not from the model.",
                movement(cx, shift)
            )
        }
        Some(shift) => {
            format!("The model is not clearly worse at telling cases apart: {}.", movement(cx, shift))
        }
        None => String::new(),
    };
    Finding::new(Tone::Neutral, text).advice(advice).rows(diagnosis.recent.rows.min(diagnosis.reference.rows))
}

/// Decay often begins in one part of the traffic.
fn worst_group(cx: &Context) -> Option<Finding> {
    let worst = worst_recent_group(cx)?;
    let finding = subgroups::finding(cx, &worst.conditions, &worst.assessment, "recent row").advice(
        "That is clearly worse than the other recent rows, so one refit for everyone will not be enough.",
    );
    Some(match worst.conditions.0.len() {
        1 => finding.action(
            Action::new("Watch this group").set(&WATCH, worst.conditions.key()).go(Tab::Monitor, "monitor"),
        ),
        _ => finding,
    })
}

fn shifts(cx: &Context, diagnosis: &Diagnosis) -> Table {
    let rows = diagnosis.recent.rows.min(diagnosis.reference.rows);
    let row = |shift: &Shift| {
        let (name, format) = measure(cx, shift);
        let is_cause = diagnosis.cause == Some(shift.aspect);
        let verdict = match (is_cause, shift.has_moved) {
            (true, _) if diagnosis.next_step != NextStep::Nothing => {
                Value::Badge(Tone::Warning, "likely cause".into())
            }
            (_, true) => Value::Badge(Tone::Neutral, "moved".into()),
            _ if shift.before.is_err() || shift.after.is_err() => {
                Value::Badge(Tone::Neutral, "cannot tell".into())
            }
            _ => Value::Badge(Tone::Good, "no clear change".into()),
        };
        let [before, after] =
            [&shift.before, &shift.after].map(|value| Value::text(Value::of(value).show(format)));
        let psi = shift.psi.map(|psi| Value::of((psi * 1e3).round() / 1e3)).unwrap_or_default();
        TableRow::new([Value::text(title(shift.aspect)), verdict, Value::text(name), before, after, psi])
            .rows(rows)
    };
    let headings = ["Aspect", "Verdict", "Measured by", "Reference", "Recent"].map(Heading::text);
    let caption =
        format!("The reference against the rows since {}.", when(&cx.section::<Windows>(), diagnosis.since));
    let headings = headings.into_iter().chain([Heading::number("PSI", Format::Score).term("psi")]);
    Table::new("shifts", caption, headings, diagnosis.shifts.iter().map(row))
}

fn title(aspect: Aspect) -> &'static str {
    match aspect {
        Aspect::BaseRate => "Base rate",
        Aspect::Gap => "Mean error",
        Aspect::Scores => "Scores",
        Aspect::GroupMix => "Group mix",
        Aspect::Confidence => "Confidence",
        Aspect::Discrimination => "Discrimination",
        Aspect::Coverage => "Coverage",
    }
}

fn refit_name(refit: Refit) -> String {
    match refit {
        Refit::Temperature(value) => format!("A temperature of {}", Format::Number.show(value)),
        Refit::Platt => "A Platt map".into(),
        Refit::Vector => "Vector scaling".into(),
        Refit::Line { slope, intercept } => {
            format!(
                "A line with slope {} and intercept {}",
                Format::Number.show(slope),
                Format::Number.show(intercept)
            )
        }
    }
}

fn replay_finding(diagnosis: &Diagnosis, remedy: &Remedy) -> Finding {
    let [fixed, refitted] = remedy.coverage.each_ref().map(|share| Value::of(share).show(Format::Percent));
    let effect = match (&remedy.refitted, remedy.noise) {
        _ if diagnosis.next_step == NextStep::Adapt => {
            format!("A new threshold takes coverage from {fixed} to {refitted}")
        }
        (Err(reason), _) => {
            return Finding::new(Tone::Neutral, format!("The fix could not be tried: {reason}."));
        }
        (Ok((refit, trial)), Some(noise)) => {
            let [before, after, noise] =
                [remedy.unchanged.error, trial.error, noise].map(|ece| Format::Score.show(ece));
            format!("{} takes ECE from {before} to {after} (by chance: {noise})", refit_name(*refit))
        }
        (Ok((refit, trial)), None) => {
            let [before, after] = [remedy.unchanged.loss, trial.loss].map(|rmse| Format::Number.show(rmse));
            format!("{} takes RMSE from {before} to {after}", refit_name(*refit))
        }
    };
    let advice = match diagnosis.next_step {
        NextStep::Retrain => "That is a stopgap: it gives the model no new knowledge of the cases.",
        NextStep::Refit if remedy.has_failed() => {
            "The refit did not pay here. The drift may not have settled, or the rows may be too few."
        }
        _ => "",
    };
    Finding::new(Tone::Neutral, format!("{effect} on later rows.")).advice(advice).rows(remedy.judged_on)
}

fn trials(cx: &Context, remedy: &Remedy) -> Table {
    let (names, format) = match remedy.noise {
        Some(_) => (["ECE", subgroups::Vocabulary::of(cx).brier], Format::Score),
        None => (["Mean error", "RMSE"], Format::Number),
    };
    let headings = [
        Heading::text("Option"),
        Heading::number(names[0], format),
        Heading::number(names[1], format),
        Heading::number("Conformal coverage", Format::Percent),
    ];
    let refitted = remedy.refitted.as_ref().map(|(_, trial)| *trial).map_err(Undefined::clone);
    let [fixed, renewed] = remedy.coverage.each_ref().map(Value::of);
    let options = [
        ("Change nothing", Ok(remedy.unchanged), fixed),
        ("Refit the predictions", refitted, Value::Blank),
        ("Refit the threshold", Ok(remedy.unchanged), renewed),
    ];
    let rows = options.map(|(name, trial, coverage)| {
        let (error, loss) = (trial.clone().map(|trial| trial.error), trial.map(|trial| trial.loss));
        TableRow::new([Value::text(name), Value::of(error), Value::of(loss), coverage]).rows(remedy.judged_on)
    });
    let caption = format!(
        "Fitted on {} and judged on the other {}.",
        counted(remedy.fitted_on, "recent row"),
        Format::Count.show(remedy.judged_on as f64)
    );
    Table::new("remedies", caption, headings, rows)
}
