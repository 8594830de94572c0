//! The panel on what moved, and on how the remedy fares.

use super::advice::{cause, measure, method_words, movement};
use super::series::when;
use crate::chart::Format;
use crate::report::Context;
use crate::report::monitoring::{
    Aspect, Diagnosis, NextStep, Remedy, Shift, Tried, Windows, advised_method, diagnosis, has_class_bias,
    next_step, remedy, worst_recent_group,
};
use crate::settings::monitoring::WATCH;
use crate::view::words::{counted, metric_words};
use crate::view::{Action, Download, Finding, Heading, Panel, Tab, Table, TableRow, Tone, Value};
use crate::view::{recalibration, regression, subgroups};

pub(super) fn panel(cx: &Context) -> Option<Panel> {
    let diagnosis = diagnosis(cx);
    let diagnosis = diagnosis.as_ref().as_ref().ok()?;
    let panel = Panel::new("diagnosis", "What moved, and would the fix work?").methods(&["diagnosis"]);
    let findings = [finding(cx, diagnosis)].into_iter().chain(worst_group(cx));
    let panel = findings.fold(panel, Panel::finding).table(shifts(cx, diagnosis));
    if next_step(cx) == NextStep::Nothing || diagnosis.is_stuck {
        return Some(panel);
    }
    let Ok(remedy) = &*remedy(cx) else { return Some(panel) };
    let whom =
        cx.get(&WATCH).map(|(column, value)| format!(" for {}", subgroups::condition(&column, &value)));
    let label = format!("The refit{}, fitted on all recent rows (JSON)", whom.unwrap_or_default());
    let download = advised_method(cx).map(|_| Download::file("recent-map", label));
    Some(panel.finding(replay_finding(cx, remedy)).table(trials(cx, remedy)).downloads(download))
}

fn finding(cx: &Context, diagnosis: &Diagnosis) -> Finding {
    let evidence = diagnosis.cause.and_then(|cause| {
        diagnosis
            .moved(cause)
            .or(diagnosis.moved(Aspect::Gap))
            .or(diagnosis.shifts.iter().find(|shift| shift.has_moved))
    });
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
        Some(shift)
            if has_class_bias(cx) || diagnosis.is_stuck || diagnosis.moved(Aspect::GroupGap).is_some() =>
        {
            format!("With that, {}.", movement(cx, shift))
        }
        Some(shift) if shift.has_moved && shift.change() < 0.0 => {
            format!(
                "Also, {}. The cases may have got harder, or the model may have lost an input.",
                movement(cx, shift)
            )
        }
        Some(shift) => {
            format!("The model is not clearly worse at telling cases apart: {}.", movement(cx, shift))
        }
        None => String::new(),
    };
    let finding = Finding::new(Tone::Neutral, text)
        .advice(advice)
        .rows(diagnosis.recent.rows.min(diagnosis.reference.rows));
    match evidence.subject.as_ref().filter(|_| evidence.aspect == Aspect::GroupGap) {
        Some((column, value)) => finding.action(watch(format!("{column}={value}"))),
        None => finding,
    }
}

fn watch(group: String) -> Action {
    Action::new("Watch this group").set(&WATCH, group).go(Tab::Monitor, "monitor")
}

/// Decay often begins in one part of the traffic.
fn worst_group(cx: &Context) -> Option<Finding> {
    let worst = worst_recent_group(cx)?;
    let finding = subgroups::finding(cx, &worst.conditions, &worst.assessment, "recent row").advice(
        "That is clearly worse than the other recent rows, so one refit for everyone will not be enough.",
    );
    Some(match worst.conditions.0.len() {
        1 => finding.action(watch(worst.conditions.key())),
        _ => finding,
    })
}

fn shifts(cx: &Context, diagnosis: &Diagnosis) -> Table {
    let rows = diagnosis.recent.rows.min(diagnosis.reference.rows);
    let row = |shift: &Shift| {
        let (name, format) = measure(cx, shift);
        let is_cause = diagnosis.cause == Some(shift.aspect);
        let verdict = match (is_cause, shift.has_moved) {
            (true, _) if next_step(cx) != NextStep::Nothing => {
                Value::Badge(Tone::Warning, "likely cause".into())
            }
            (_, true) => Value::Badge(Tone::Neutral, "moved".into()),
            _ if shift.before.is_err() || shift.after.is_err() => {
                Value::Badge(Tone::Neutral, "cannot tell".into())
            }
            _ if shift.aspect == Aspect::Coverage => Value::Badge(Tone::Good, "no clear fall".into()),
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
        Aspect::GroupGap => "One group’s error",
        Aspect::Confidence => "Confidence",
        Aspect::Discrimination => "Discrimination",
        Aspect::Coverage => "Coverage",
        Aspect::Intervals => "Stated intervals",
        Aspect::ClassGap => "One class’s error",
    }
}

fn replay_finding(cx: &Context, remedy: &Remedy) -> Finding {
    let [fixed, renewed] = remedy.coverage.each_ref().map(|share| Value::of(share).show(Format::Percent));
    let (step, given) = (next_step(cx), &remedy.tried[0]);
    let text = match remedy.refit() {
        _ if step == NextStep::Adapt => {
            format!("On later rows, a new threshold takes coverage from {fixed} to {renewed}.")
        }
        Some(refit) if step != NextStep::Wait => {
            let [before, after] = [given.loss, refit.loss].map(|loss| remedy.metric.format.show(loss));
            let ece = (remedy.noise.is_some() && refit.error < given.error).then(|| {
                let [before, after, noise] =
                    [given.error, refit.error, refit.noise].map(|ece| Format::Score.show(ece));
                format!(", and ECE from {before} to {after} (by chance: {noise})")
            });
            let (method, metric) = (method_words(cx, refit.method), metric_words(remedy.metric));
            format!(
                "On later rows, {method} takes {metric} from {before} to {after}{}.",
                ece.unwrap_or_default()
            )
        }
        _ => "No refit did clearly better on later rows than leaving the model alone.".into(),
    };
    let is_stopgap = step == NextStep::Retrain && remedy.refit().is_some();
    let advice =
        if is_stopgap { "That is a stopgap: it gives the model no new knowledge of the cases." } else { "" };
    Finding::new(Tone::Neutral, text).advice(advice).rows(remedy.judged_on)
}

fn trials(cx: &Context, remedy: &Remedy) -> Table {
    let (error, format, name): (_, _, fn(_) -> &'static str) = match remedy.noise {
        Some(_) => ("ECE", Format::Score, recalibration::name),
        None => ("Mean error", Format::Number, regression::method_name),
    };
    let headings = [
        Heading::text("Option"),
        Heading::number(error, format),
        Heading::number(remedy.metric.label, remedy.metric.format),
        Heading::number("Conformal coverage", Format::Percent),
    ];
    let row = |name: &str, tried: &Tried, coverage: Value, is_advised: bool| {
        let cells = [Value::text(name), Value::of(tried.error), Value::of(tried.loss), coverage];
        TableRow::new(cells).rows(remedy.judged_on).marked(is_advised)
    };
    let ([fixed, renewed], advised) = (remedy.coverage.each_ref().map(Value::of), advised_method(cx));
    let given = &remedy.tried[0];
    let refits = remedy.tried[1..]
        .iter()
        .map(|own| row(name(own.method), own, Value::Blank, advised == Some(own.method)));
    let threshold = row("A new conformal threshold", given, renewed, next_step(cx) == NextStep::Adapt);
    let rows = [row(name(given.method), given, fixed, false)].into_iter().chain(refits).chain([threshold]);
    let caption = format!(
        "Fitted on {} and judged on {} later ones.",
        counted(remedy.fitted_on, "recent row"),
        Format::Count.show(remedy.judged_on as f64)
    );
    Table::new("remedies", caption, headings, rows)
}
