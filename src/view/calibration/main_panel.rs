//! The first panel of the tab: the verdict, the scores and the reliability diagram.

use super::verdict::Judgement;
use super::{Frame, autocorrelation_finding, bin_controls, percent, reliability, score};
use crate::chart::{Format, Shape};
use crate::predictions::Model;
use crate::report::Context;
use crate::report::calibration::{Scores, area_under_curve};
use crate::report::subgroups::autocorrelation;
use crate::settings::calibration::{AXES, EXCELLENT, POOR};
use crate::stats::Defined;
use crate::stats::calibration::{Bin, Binned};
use crate::view::words::counted;
use crate::view::{Control, Finding, Heading, Input, Panel, Table, TableRow, Tile, Value, censored};

pub(super) fn panel(cx: &Context) -> Option<Panel> {
    let (binned, drawn) = (cx.binned(), cx.diagram_binned());
    let (binned, drawn) = (binned.defined().ok()?, drawn.defined().ok()?);
    let judgement = Judgement::new(cx, binned)?;
    let axes = Input::one([("linear", "Linear"), ("log", "Log")]);
    let axes =
        Control::new(&AXES, "Axes", axes, if Frame::around(cx, &[drawn]).is_log { "log" } else { "linear" });
    let panel =
        Panel::new("calibration", "Do the probabilities match what happened?").finding(judgement.in_full());
    let panel = persistence(cx)
        .into_iter()
        .chain(censored::warnings(cx))
        .fold(panel, Panel::finding)
        .tiles(tiles(cx, binned, &judgement))
        .charts([reliability(cx, "reliability", "Reliability diagram", drawn, Shape::Square)])
        .controls(bin_controls(cx).into_iter().chain([axes]))
        .notes(notes(cx, binned))
        .methods(&["reliability", "ece", "noise-floor", "calibration-verdict", "mce", "brier"])
        .methods(if cx.predictions.model.censored().is_some() {
            &["auc", "censoring"]
        } else {
            &["log-loss", "auc", "accuracy"]
        });
    Some(panel)
}

pub fn persistence(cx: &Context) -> Option<Finding> {
    cx.predictions.model.event()?;
    autocorrelation(cx).map(autocorrelation_finding)
}

fn tiles(cx: &Context, binned: &Binned, judgement: &Judgement) -> Vec<Tile> {
    let shown = cx.shown_bins().unwrap_or_else(|_| binned.clone());
    let (scores, noise, worst) = (cx.section::<Scores>(), binned.noise(), shown.worst());
    let auc = area_under_curve(cx);
    let is_binary = cx.predictions.model.is_risk();
    let tile = |label: &str, value: Value, term: &str, detail: String| {
        Tile::new(label, value, Format::Score).term(term).detail(detail)
    };
    let by_chance = format!("by chance: {}, rarely over {}", score(noise.mean), score(noise.high));
    let in_worst_bin = format!("at {}, on {}", percent(worst.predicted()), counted(worst.rows, "row"));
    let base = scores.base_brier.map(|base| format!("the base rate scores {}", score(base)));
    let rule = if is_binary { "deciding at 50%" } else { "of the top label" };
    let mut tiles = vec![
        tile("ECE", Value::of(binned.ece_estimate()), "ece", by_chance).tone(judgement.ece_tone()),
        tile("Largest gap (MCE)", Value::of(shown.mce()), "mce", in_worst_bin).rows(worst.rows),
        tile("Brier score", Value::of(&scores.brier), "brier", base.unwrap_or_default()),
        tile(
            "Log loss",
            Value::of(scores.log_loss.clone().map(|loss| loss.value)),
            "log-loss",
            String::new(),
        ),
        tile(
            "AUC",
            Value::of(auc),
            "auc",
            if is_binary { "" } else { "telling right labels from wrong" }.into(),
        ),
        Tile::new("Accuracy", Value::of(&scores.accuracy), Format::Percent).term("accuracy").detail(rule),
    ];
    if cx.predictions.model.censored().is_some() {
        tiles.retain(|tile| !matches!(tile.term.as_deref(), Some("log-loss" | "accuracy")));
    }
    if let Some(ratio) = judgement.ratio_tile().filter(|_| judgement.leads_with_ratio()) {
        tiles.insert(0, ratio);
    }
    tiles
}

fn notes(cx: &Context, binned: &Binned) -> Vec<String> {
    let (scores, predictions) = (cx.section::<Scores>(), &cx.predictions);
    let mut notes = vec![match &predictions.model {
        Model::Binary(_) if predictions.roles.has_trials() => {
            "Each trial counts as one row, and each probability is the chance of an event in one.".into()
        }
        Model::Binary(binary) => {
            format!("Each probability is the chance that the outcome is “{}”.", binary.names[1])
        }
        Model::Censored(model) => censored::meaning(cx, model),
        Model::Classes(_) => {
            "The diagram, ECE and AUC describe the top label. The Brier score and log loss use every class."
                .into()
        }
        Model::TopLabel(_) | Model::Numeric(_) => {
            "Every figure is of the top label being right, since the file has no other probabilities.".into()
        }
    }];
    if cx.diagram_bins() != cx.bins() {
        notes[0] +=
            " Events are rare, so the diagram uses bins with equal rows; the ECE keeps bins of equal width.";
    }
    if predictions.weight.is_some() || predictions.cluster.is_some() {
        let cause = match (&predictions.weight, &predictions.cluster) {
            (Some(_), Some(_)) => "weights and clusters",
            (Some(_), None) => "weights",
            _ => "clusters",
        };
        let (rows, effective) =
            (counted(binned.total.rows, "row"), Format::Count.show(binned.total.effective_size()));
        notes.push(format!(
            "With the {cause}, {rows} have an effective sample size of {effective}. \
             Intervals and tests allow for that."
        ));
    }
    if scores.draws > 0 {
        notes.push(format!(
            "AUC and accuracy leave out {} with an outcome between 0 and 1.",
            counted(scores.draws, "row")
        ));
    }
    match scores.log_loss {
        Ok(loss) if loss.clipped > 0 => notes.push(format!(
            "In {}, what happened had been given no chance at all. The log loss would be infinite, so it \
             clips there at 2.2e−16.",
            counted(loss.clipped, "row")
        )),
        _ => {}
    }
    notes
}

/// The numbers behind the ECE, and the limits of the verdict.
pub(super) fn bins(cx: &Context) -> Option<Panel> {
    let binned = cx.shown_bins().ok()?;
    let row = |bin: &Bin| {
        let cells = [
            Value::text(format!("{} to {}", percent(bin.low), percent(bin.high))),
            Value::of(bin.rows),
            Value::of(bin.predicted()),
            Value::of(bin.observed_estimate()),
            Value::of(bin.gap()),
        ];
        TableRow::new(cells).rows(bin.rows)
    };
    let headings = [
        Heading::text("Bin"),
        Heading::number("Rows", Format::Count),
        Heading::number("Predicted", Format::Percent),
        Heading::number("Observed", Format::Percent),
        Heading::number("Gap", Format::Points),
    ];
    let rows = binned.bins.iter().map(row);
    let limit = |max: f64| Input::Slider { min: 0.0, max, step: 0.005 };
    let limits = [
        Control::new(&EXCELLENT, "Excellent up to", limit(0.1), cx.get(&EXCELLENT)),
        Control::new(&POOR, "Poor over", limit(0.3), cx.get(&POOR)),
    ];
    let table = Table::new("bins", "The bins behind the ECE; empty ones are left out", headings, rows);
    Some(
        Panel::new("bins", "The bins, and the limits of the verdict")
            .table(table)
            .controls(limits)
            .methods(&["calibration-verdict"])
            .folded(),
    )
}
