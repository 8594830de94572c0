//! The Calibration tab for numeric outcomes.

use super::charts;
use super::marks::{nominal, number, percent};
use super::verdict::{self, bias_sentence, evidence, loss_label, loss_term, loss_tiles, loss_words};
use crate::chart::{Format, Shape};
use crate::predictions::Numeric;
use crate::report::Context;

use crate::report::regression::{
    Entry, Loss, QuantileFit, assessment, crossed_rows, intervals, is_median, profiles, quantile_fits,
    rivalry,
};
use crate::settings::columns::LEVEL;
use crate::stats::regression::hoeffding_bound;

use crate::view::conformal::alpha_control;
use crate::view::words::counted;
use crate::view::{Action, Control, Finding, Heading, Input, Panel, Tab, Table, TableRow, Tone, Value};

pub(super) fn calibration(cx: &Context, model: &Numeric) -> Panel {
    let found = assessment(cx, model);
    let mut finding = verdict::verdict(cx, model);
    // A bare point prediction's evidence is its bias, which has the next panel.
    let is_bare = found.verdict.is_none() && model.interval.is_none();
    finding.text += &if is_bare { ".".into() } else { format!(". {}", evidence(cx, model)) };
    if finding.tone >= Tone::Warning {
        finding.advice = verdict::remedy(cx, model).into();
    }
    let mut controls = Vec::new();
    match &model.interval {
        Some(given) if given.level.is_none() => {
            finding.advice = "Say what share of outcomes the intervals were meant to hold.".into();
            controls.push(Control::new(&LEVEL, "Stated coverage", Input::Text("such as 0.9".into()), ""));
        }
        None if model.sd.is_some() => controls.push(alpha_control(cx)),
        None if model.quantiles.is_empty() => {
            let action = Action::new("Add intervals").go(Tab::Conformal, "conformal");
            finding = finding
                .advice("These predictions state no uncertainty, so only their bias can be judged.")
                .action(action);
        }
        _ => {}
    }
    let charts = [
        charts::quantile_curve("quantile-calibration", &found.curves),
        charts::pit_histogram(&found.curves, cx.predictions.rows().total()),
    ];

    let panel = Panel::new("quantile-calibration", "Is the stated uncertainty right?")
        .finding(finding)
        .controls(controls);
    let panel = panel.tiles(verdict::tiles(cx, model)).charts(charts.into_iter().flatten());
    let methods: &[&str] = if found.verdict.is_some() { &["quantile-calibration", "pit"] } else { &[] };
    crossings(cx, model)
        .into_iter()
        .chain(verdict::persistence(cx, model))
        .fold(panel, Panel::finding)
        .methods(methods)
}

fn crossings(cx: &Context, model: &Numeric) -> Option<Finding> {
    let crossed = Some(crossed_rows(cx, model)).filter(|&rows| rows > 0)?;
    let text = format!(
        "Quantiles cross in {} ({}): a higher level has a lower value.",
        counted(crossed, "row"),
        percent(crossed as f64 / cx.predictions.rows_used() as f64)
    );
    let advice = "They are judged as they stand, and an interval whose ends cross is empty. Sorting each row's quantiles never raises the pinball loss.";
    Some(Finding::new(Tone::Warning, text).advice(advice))
}

pub(super) fn bias(cx: &Context, model: &Numeric) -> Option<Panel> {
    let (found, profiles) = (assessment(cx, model), profiles(cx, model));
    let (shift, point) = (found.mean_shift.as_ref().ok()?, model.mean.as_ref()?);
    let advice = match shift.interval {
        _ if is_median(model) => {
            "The prediction is a median, so a skewed outcome gives a gap even when it is right.".into()
        }
        Some((low, high)) if low <= 0.0 && high >= 0.0 => "That is within chance.".into(),
        _ => format!(
            "Adding {} to every prediction would lower the mean squared error by {}.",
            number(shift.value),
            number(shift.value.powi(2))
        ),
    };
    let finding =
        Finding::new(if found.is_biased { Tone::Warning } else { Tone::Neutral }, bias_sentence(&found))
            .advice(advice);
    let spreads =
        found.z_spread.as_ref().ok().and_then(|&z_spread| charts::spreads(&profiles.spreads, z_spread));
    let bound = hoeffding_bound(&model.y, point, cx.predictions.rows())
        .map(|bound| format!("All values lie in [0, 1], so by Hoeffding's inequality the true gap is within {} of this one, with 95% confidence.", number(bound)));
    let panel = Panel::new("bias", "Are the predictions right on average?").finding(finding);
    let shape = if spreads.is_some() { Shape::Plain } else { Shape::Wide };
    let residuals = charts::residuals("residuals", &profiles.residuals).map(|chart| chart.shape(shape));
    Some(panel.charts(residuals.into_iter().chain(spreads)).notes(bound).methods(&["mean-consistency"]))
}

pub(super) fn scores(cx: &Context, model: &Numeric) -> Option<Panel> {
    let tiles = loss_tiles(cx, model);
    let mut terms: Vec<&str> = tiles.iter().filter_map(|tile| tile.term.as_deref()).collect();
    terms.dedup();
    let panel = Panel::new("regression-scores", "How good are the predictions?").methods(&terms);
    let note = "Lower is better. Each is best used to compare models on the same rows.";
    (!tiles.is_empty()).then(|| panel.tiles(tiles.clone()).note(note))
}

pub(super) fn quantiles(cx: &Context, model: &Numeric) -> Option<Panel> {
    let fits = quantile_fits(cx, model);
    let headings = [
        Heading::text("Quantile"),
        Heading::number("Outcomes at or under", Format::Percent),
        Heading::number("Gap", Format::Points).term("quantile-consistency"),
        Heading::number("Shift that closes it", Format::Number),
        Heading::number("Pinball loss", Format::Number).term("pinball"),
    ];
    let row = |fit: &QuantileFit| {
        let (name, gap) =
            (Value::text(nominal(fit.rate.nominal)), fit.rate.observed.value - fit.rate.nominal);
        TableRow::new([
            name,
            Value::of(fit.rate.observed),
            Value::of(gap),
            Value::of(&fit.shift),
            Value::of(&fit.pinball),
        ])
    };
    let has_ties = fits.iter().any(|fit| fit.rate.observed.value - fit.rate.strict > 0.005);
    let ties = has_ties.then(|| "Some outcomes equal their quantile. The rates count them, but the verdict ignores any gap that such ties explain.".to_owned());
    let table = Table::new("quantiles", "Each quantile, on all rows", headings, fits.iter().map(row));
    (!fits.is_empty()).then(|| {
        Panel::new("quantiles", "Each quantile")
            .table(table)
            .notes(ties)
            .methods(&["quantile-consistency"])
            .folded()
    })
}

pub(super) fn rivals(cx: &Context, model: &Numeric) -> Option<Panel> {
    let rivalry = cx.predictions.has_rivals().then(|| rivalry(cx, model))?;
    let (label, main) = (loss_label(rivalry.loss), &rivalry.entries[0]);
    let is_shown = |loss: &Loss| rivalry.entries.iter().any(|entry| entry.losses.get(*loss).is_ok());
    let shown: Vec<Loss> = main.losses.iter().map(|(loss, _)| loss).filter(is_shown).collect();
    let has_intervals = intervals(cx, model).is_some();
    let mut headings = vec![Heading::text("Model"), Heading::number("Rows", Format::Count)];
    headings.extend(
        shown.iter().map(|&loss| Heading::number(loss_label(loss), Format::Number).term(loss_term(loss))),
    );
    headings.extend(has_intervals.then(|| Heading::number("Interval coverage", Format::Percent)));
    headings.push(Heading::number(format!("{label} minus that of {}", main.name), Format::Number));
    let row = |entry: &Entry| {
        let mut cells = vec![Value::text(&entry.name), Value::of(entry.rows)];
        cells.extend(shown.iter().map(|&loss| {
            entry.losses.get(loss).as_ref().map_or(Value::Blank, |found| Value::of(found.value))
        }));
        cells.extend(
            has_intervals
                .then(|| entry.intervals.as_ref().map_or(Value::Blank, |found| Value::of(&found.coverage))),
        );
        cells.push(entry.difference.as_ref().map_or(Value::Blank, Value::of));
        TableRow::new(cells).rows(entry.rows).marked(entry.difference.is_none())
    };
    let differences = rivalry
        .entries
        .iter()
        .filter_map(|entry| Some((&entry.name, *entry.difference.as_ref()?.as_ref().ok()?)));
    let label = loss_words(rivalry.loss);
    let text = match differences.min_by(|a, b| a.1.value.total_cmp(&b.1.value)) {
        None => "The models cannot be compared case by case, so each is scored on its own rows.".into(),
        Some((name, gap)) => match gap.interval {
            Some((low, _)) if low > 0.0 => format!(
                "{} has the lowest {label}, {} under that of the next best, {name}.",
                main.name,
                number(gap.value)
            ),
            Some((_, high)) if high < 0.0 => {
                format!("{name} beats {} on {label}, by {}.", main.name, number(-gap.value))
            }
            _ => format!(
                "{} and its best rival, {name}, are within chance of each other on {label}.",
                main.name
            ),
        },
    };
    let table = Table::new(
        "regression-rivals",
        "Differences use the cases that both models predict",
        headings,
        rivalry.entries.iter().map(row),
    );
    Some(
        Panel::new("regression-rivals", "Which model is best?")
            .finding(Finding::new(Tone::Neutral, text))
            .table(table),
    )
}
