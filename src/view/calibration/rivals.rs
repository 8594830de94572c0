//! Several models side by side.

use super::{Frame, score};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point};
use crate::report::Context;
use crate::report::calibration::{Contender, Rivals};
use crate::stats::Defined;
use crate::stats::calibration::Binned;
use crate::view::words::listed;
use crate::view::{Action, Finding, Heading, Panel, Tab, Table, TableRow, Tone, Value};

/// More curves than this cannot be told apart; the tables hold every model.
const MOST_CURVES: usize = 6;

pub(super) fn panel(cx: &Context) -> Option<Panel> {
    let rivals = cx.section::<Rivals>();
    let (models, panel) = (&rivals.models, Panel::new("models", "The models side by side"));
    if models.len() < 2 {
        return (!rivals.remarks.is_empty()).then(|| panel.notes(rivals.remarks.clone()));
    }
    let panel = panel
        .finding(finding(models))
        .charts([curves(cx, models)].into_iter().chain(difference_chart(models)))
        .table(scores(cx, models))
        .table(differences(models))
        .notes(rivals.remarks.clone())
        .methods(&["paired-difference", "corp"]);
    Some(panel)
}

pub(super) fn headline(cx: &Context) -> Option<Finding> {
    let rivals = cx.section::<Rivals>();
    (rivals.models.len() > 1).then(|| {
        finding(&rivals.models).action(Action::new("Compare the models").go(Tab::Calibration, "models"))
    })
}

fn finding(models: &[Contender]) -> Finding {
    let main = &models[0].name;
    let best = models.iter().min_by(|a, b| a.brier.total_cmp(&b.brier)).unwrap_or(&models[0]);
    let clearly = |is_better: bool| -> Vec<String> {
        let differs = |model: &&Contender| {
            model.differences.as_ref().is_ok_and(|by| by.is_clear && (by.brier.value < 0.0) == is_better)
        };
        models.iter().filter(differs).map(|model| format!("“{}”", model.name)).collect()
    };
    let clause = |names: Vec<String>, word: &str| match names.len() {
        0 => None,
        1 => Some(format!("{} is {word}", names[0])),
        2..=4 => Some(format!("{} are {word}", listed(&names))),
        many => Some(format!("{many} are {word}")),
    };
    let clauses: Vec<String> =
        [clause(clearly(true), "better"), clause(clearly(false), "worse")].into_iter().flatten().collect();
    let advice = match clauses.as_slice() {
        _ if models.iter().all(|model| model.differences.is_err()) => {
            "The models’ rows cannot be matched, so the differences are not tested.".into()
        }
        [] => format!(
            "No model differs from “{main}”, which the rest of the report describes, by more than chance allows."
        ),
        _ => format!(
            "Beside “{main}”, which the rest of the report describes, {} beyond chance.",
            listed(&clauses)
        ),
    };
    let text = format!(
        "Of {} models, “{}” has the lowest Brier score, {}.",
        models.len(),
        best.name,
        score(best.brier)
    );
    Finding::new(Tone::Neutral, text).advice(advice)
}

fn curves(cx: &Context, models: &[Contender]) -> Chart {
    let shown = &models[..models.len().min(MOST_CURVES)];
    let frame = Frame::around(cx, &shown.iter().map(|model| &model.drawn).collect::<Vec<&Binned>>());
    let which = if shown.len() < models.len() {
        format!("The first {MOST_CURVES} models’")
    } else {
        "Each model’s".into()
    };
    let chart = frame.chart(cx, "model-reliability", "Reliability of each model").mark(frame.diagonal(""));
    let chart = chart.caption(format!(
        "{which} observed rate against its predictions, in bins of equal rows. Nearer the diagonal is better."
    ));
    shown.iter().zip(0..).fold(chart, |chart, (model, series)| {
        chart.mark(frame.trace(&model.name, Ink::Series(series), &model.drawn))
    })
}

fn difference_chart(models: &[Contender]) -> Option<Chart> {
    let paired: Vec<_> = models
        .iter()
        .filter_map(|model| Some((&model.name, model.differences.as_ref().ok()?)))
        .take(20)
        .collect();
    let points = paired.iter().zip(0..).map(|((_, by), place)| {
        Point::new(by.brier.value, f64::from(place)).interval(by.brier.interval).rows(by.rows)
    });
    let names = Axis::categories("", paired.iter().map(|(name, _)| name.to_string()).collect());
    let chart = Chart::new(
        "model-differences",
        format!("Brier score against “{}”", models[0].name),
        Axis::new("Difference (left is better)", Format::Signed),
        names,
    )
    .caption("Differences on the same rows, with 95% intervals. One that crosses 0 may be luck.")
    .mark(Mark::new(MarkKind::Upright, "", Ink::Reference, [Point::new(0.0, 0.0)]))
    .mark(Mark::new(MarkKind::Dots, "Difference", Ink::Accent, points));
    (!paired.is_empty()).then_some(chart)
}

fn scores(cx: &Context, models: &[Contender]) -> Table {
    let row = |(place, model): (usize, &Contender)| {
        let (binned, corp) = (&model.binned, &model.ranked.corp);
        let numbers = [
            binned.total.rows as f64,
            binned.ece(),
            binned.noise_mean(),
            model.brier,
            corp.mcb,
            corp.dsc,
            model.log_loss,
        ];
        let cells = [Value::text(&model.name)]
            .into_iter()
            .chain(numbers.map(Value::of))
            .chain([Value::of(&model.ranked.auc)]);
        let row = TableRow::new(cells).rows(binned.total.rows).marked(place == 0);
        if place > 0 { row.action(cx.predictions.switch_to(&model.name).into()) } else { row }
    };
    let scores = [
        ("ECE", "ece"),
        ("By chance", "noise-floor"),
        ("Brier", "brier"),
        ("MCB", "corp"),
        ("DSC", "corp"),
        ("Log loss", "log-loss"),
        ("AUC", "auc"),
    ];
    let headings = [Heading::text("Model"), Heading::number("Rows", Format::Count)]
        .into_iter()
        .chain(scores.map(|(label, term)| Heading::number(label, Format::Score).term(term)));
    Table::new("models", "Each model on its own rows", headings, models.iter().enumerate().map(row))
}

fn differences(models: &[Contender]) -> Table {
    let row = |model: &Contender| {
        let by = model.differences.defined();
        let cells = [
            Value::text(&model.name),
            Value::of(by.as_ref().map_or(0, |by| by.rows)),
            Value::of(by.clone().map(|by| by.brier)),
            Value::of(by.clone().map(|by| by.log_loss)),
            Value::of(by.clone().and_then(|by| by.auc.clone())),
        ];
        TableRow { rows: by.ok().map(|by| by.rows), ..TableRow::new(cells) }
    };
    let headings = [Heading::text("Model"), Heading::number("Shared rows", Format::Count)].into_iter().chain(
        ["Brier", "Log loss", "AUC"]
            .map(|label| Heading::number(label, Format::Signed).term("paired-difference")),
    );
    let caption = format!("Each model less “{}”, on the rows that both predict", models[0].name);
    Table::new("model-differences", caption, headings, models[1..].iter().map(row))
}
