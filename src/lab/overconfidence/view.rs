//! Learning curves, and the reliability diagram at the reader's temperature.

use super::{Checkpoint, Overconfidence, SHEET, TEMPERATURE};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::lab::Grades;
use crate::lab::experiment::slider;
use crate::lab::parts::{line, tile};
use crate::lab::phrases::{count, moved, percent, score, unfinished};
use crate::lab::sheet::{with_download, with_opener};
use crate::settings::Settings;
use crate::stats::sigmoid;
use crate::view::calibration::Frame;
use crate::view::{Action, Finding, Heading, Panel, Table, TableRow, Tile, Tone, Value};

/// Changes smaller than these are not worth a verb.
const SLIGHT_ACCURACY: f64 = 0.03;
const SLIGHT_LOSS: f64 = 0.02;
const SLIGHT_ECE: f64 = 0.01;
/// Several standard errors of the accuracy on the test cases.
const CLEAR_GAP: f64 = 0.03;

pub fn training(run: &Overconfidence) -> Panel {
    let finding = if run.is_finished() { verdict(run) } else { unfinished(run.epoch, run.epochs, "epochs") };
    let accuracy = Axis::new("Accuracy", Format::Percent).range(0.4, 1.0);
    let from_zero = |label| Axis::new(label, Format::Score);
    let charts = [
        curves(run, "accuracy", "Is it right?", accuracy, |grades| grades.accuracy).mark(line(
            "Confidence",
            Ink::Series(1),
            run.checkpoints.iter().map(|at| (at.epoch as f64, at.test.confidence)),
        )),
        curves(run, "log-loss", "Are its probabilities good?", from_zero("Log loss"), |grades| {
            grades.log_loss
        }),
        curves(run, "ece", "Is it calibrated?", from_zero("ECE"), Grades::ece),
    ];
    let now = &run.latest().test;
    let tiles = [
        tile("Accuracy", now.accuracy, Format::Percent),
        tile("Confidence", now.confidence, Format::Percent),
        tile("Test log loss", now.log_loss, Format::Score),
    ];
    Panel::new("training", "")
        .finding(finding)
        .charts(charts)
        .tiles(tiles)
        .methods(&["accuracy", "log-loss", "ece"])
}

fn verdict(run: &Overconfidence) -> Finding {
    let (best, last) = (run.best(), run.latest());
    let (then, now) = (&best.test, &last.test);
    let text = if best.epoch == last.epoch {
        format!(
            "Early stopping would not have stopped before epoch {}. Accuracy is {}, log loss {} and ECE {}.",
            count(last.epoch),
            percent(now.accuracy),
            score(now.log_loss),
            score(now.ece()),
        )
    } else {
        format!(
            "From epoch {} to {}, accuracy {}, log loss {} and ECE {}.",
            count(best.epoch),
            count(last.epoch),
            moved(then.accuracy, now.accuracy, Format::Percent, SLIGHT_ACCURACY),
            moved(then.log_loss, now.log_loss, Format::Score, SLIGHT_LOSS),
            moved(then.ece(), now.ece(), Format::Score, SLIGHT_ECE),
        )
    };
    let (tone, judgement) = match now.confidence - now.accuracy {
        gap if gap > CLEAR_GAP => (Tone::Warning, "it is overconfident"),
        gap if gap < -CLEAR_GAP => (Tone::Neutral, "it is underconfident"),
        _ if now.accuracy < 0.55 => (Tone::Warning, "it has learnt nothing, so try more units or new data"),
        _ => (Tone::Neutral, "the two are close"),
    };
    Finding::new(tone, text).advice(format!(
        "On new cases the network is {} sure on average and right {} of the time: {judgement}.",
        percent(now.confidence),
        percent(now.accuracy),
    ))
}

fn curves(run: &Overconfidence, id: &str, title: &str, y: Axis, figure: fn(&Grades) -> f64) -> Chart {
    let series = |name, ink, grades: fn(&Checkpoint) -> &Grades| {
        let points = run.checkpoints.iter().map(|at| Point::new(at.epoch as f64, figure(grades(at))));
        Mark::new(MarkKind::Line, name, ink, points)
    };
    let (best, last) = (run.best(), run.latest());
    let caption = format!(
        "{} on test cases and {} on training cases at epoch {}.",
        y.format.show(figure(&last.test)),
        y.format.show(figure(&last.training)),
        count(last.epoch),
    );
    Chart::new(id, title, Axis::new("Epoch", Format::Count).log().range(1.0, run.epochs as f64), y)
        .shape(Shape::Small)
        .caption(caption)
        .mark(series("Test", Ink::Accent, |at| &at.test))
        .mark(series("Training", Ink::Muted, |at| &at.training))
        .mark(Mark::new(
            MarkKind::Upright,
            "Best epoch",
            Ink::Reference,
            [Point::new(best.epoch as f64, 0.0)],
        ))
}

pub fn temperature(run: &Overconfidence, settings: &Settings) -> Panel {
    let chosen = settings.get(&TEMPERATURE);
    let (raw, scaled) = (run.at_temperature(1.0), run.at_temperature(chosen));
    let finding = match run.is_finished() {
        true => effect(run, chosen, &raw, &scaled),
        false => unfinished(run.epoch, run.epochs, "epochs"),
    };
    let tile = |label, format: Format, term, figure: fn(&Grades) -> f64| {
        let detail = format!("as trained: {}", format.show(figure(&raw)));
        Tile::new(label, Value::Number(figure(&scaled)), format).term(term).detail(detail)
    };
    let panel = Panel::new("temperature", "Divide every logit by a temperature")
        .controls([slider(&TEMPERATURE, [0.5, 15.0, 0.1], settings)])
        .finding(with_opener(finding, SHEET))
        .tiles([
            tile("ECE", Format::Score, "ece", Grades::ece),
            tile("Log loss", Format::Score, "log-loss", |grades| grades.log_loss),
            tile("Accuracy", Format::Percent, "accuracy", |grades| grades.accuracy),
            tile("AUC", Format::Score, "auc", |grades| grades.auc),
        ])
        .charts([diagram(chosen, &raw, &scaled)])
        .table(cases(run, chosen));
    with_download(panel, SHEET).methods(&["temperature", "reliability", "noise-floor", "auc"])
}

/// The test cases whose logits are nearest to a few round ones.
fn cases(run: &Overconfidence, temperature: f64) -> Table {
    let logits = run.logits(&run.test, 1.0);
    let row = |wanted: f64| {
        let nearest = logits.iter().copied().min_by(|a, b| (a - wanted).abs().total_cmp(&(b - wanted).abs()));
        let logit = nearest.expect("there are test cases");
        TableRow::new(
            [logit, sigmoid(logit), logit / temperature, sigmoid(logit / temperature)].map(Value::Number),
        )
    };
    let headings = [
        Heading::number("Logit", Format::Number),
        Heading::number("Probability", Format::Percent),
        Heading::number("Logit ÷ T", Format::Number),
        Heading::number("New probability", Format::Percent),
    ];
    Table::new(
        "cases",
        "Three cases, which keep their order and their side of 50%",
        headings,
        [-3.0, 1.0, 6.0].map(row),
    )
}

fn effect(run: &Overconfidence, chosen: f64, raw: &Grades, scaled: &Grades) -> Finding {
    let finding = if chosen == 1.0 {
        let text = format!(
            "As trained, ECE is {}, where a calibrated model would show {} by chance.",
            score(raw.ece()),
            score(raw.binned.noise_mean()),
        );
        Finding::new(Tone::Neutral, text)
    } else {
        let text = format!(
            "At a temperature of {chosen}, ECE {} and log loss {}.",
            moved(raw.ece(), scaled.ece(), Format::Score, SLIGHT_ECE),
            moved(raw.log_loss, scaled.log_loss, Format::Score, SLIGHT_LOSS),
        );
        Finding::new(Tone::Neutral, text).advice(format!(
            "AUC {} and accuracy {}: dividing by one number changes no case’s rank.",
            moved(raw.auc, scaled.auc, Format::Score, 0.0),
            moved(raw.accuracy, scaled.accuracy, Format::Percent, 0.0),
        ))
    };
    let fitted = (100.0 * run.fitted_temperature()).round() / 100.0;
    let (label, value) = match chosen == fitted {
        true => ("Back to 1".into(), 1.0),
        false => (format!("Use the fitted temperature, {fitted}"), fitted),
    };
    finding.action(Action::new(label).set(&TEMPERATURE, value))
}

fn diagram(chosen: f64, raw: &Grades, scaled: &Grades) -> Chart {
    let frame = Frame::UNIT;
    let (x, y) = (frame.axis("Predicted probability"), frame.axis("Observed rate"));
    let chart = Chart::new("reliability", "Reliability diagram", x, y)
        .shape(Shape::Square)
        .caption(format!("ECE {}, by chance {}.", score(scaled.ece()), score(scaled.binned.noise_mean())))
        .mark(frame.chance_band(&scaled.binned))
        .mark(frame.diagonal("Perfect calibration"));
    if chosen == 1.0 {
        return chart.mark(frame.trace("As trained", Ink::Accent, &raw.binned));
    }
    chart.mark(frame.trace("As trained", Ink::Muted, &raw.binned)).mark(frame.trace(
        &format!("Temperature {chosen}"),
        Ink::Accent,
        &scaled.binned,
    ))
}
