//! The Recalibrate tab for numeric outcomes.

use std::sync::Arc;

use super::charts::gaps;
use super::marks::{number, percent};
use super::method_control;
use crate::chart::{Chart, Format};
use crate::predictions::Numeric;
use crate::report::Context;
use crate::report::regression::{
    Flaw, JudgedFix, fitting_loss, methods, overall, recommended, shifts_below_zero, trial,
    would_spoil_the_rest,
};
use crate::settings::recalibration::RECALIBRATE;

use crate::report::metrics::{CRPS, Metric, NLL, PINBALL, RMSE};
use crate::stats::recalibration::Method;
use crate::stats::regression::largest_gap;
use crate::view::words::{metric_words, split_sentence};
use crate::view::{Action, Download, Finding, Heading, Panel, Tab, Table, TableRow, Tone, Value};

pub fn method_name(method: Method) -> &'static str {
    match method {
        Method::None => "Leave it alone",
        Method::Scale => "Variance scaling",
        Method::Line => "A straight line",
        _ => "Shift",
    }
}

/// What a fix did to the proper score and to the intervals, on the test rows.
pub(super) fn effect(cx: &Context, model: &Numeric, method: Method) -> Option<String> {
    let trials = [Method::None, method].map(|method| trial(cx, model, method));
    let [Ok(before), Ok(after)] = trials.each_ref().map(Arc::as_ref) else { return None };
    let loss = fitting_loss(cx);
    let of = |trial: &JudgedFix| Value::of(trial.losses.get(loss)).show(Format::Number);
    let label = metric_words(loss);
    let mut text = format!(
        "{} takes the {label} on test rows from {} to {}",
        match method {
            Method::Shift if !model.quantiles.is_empty() => "Shifting each quantile",
            Method::Shift if model.interval.is_some() => "Shifting each bound",
            Method::Shift => "A shift",
            _ => method_name(method),
        },
        of(before),
        of(after)
    );
    let coverage = |trial: &JudgedFix| Some(percent(trial.intervals.as_ref()?.coverage.as_ref().ok()?.value));
    if let Some((before, after)) = coverage(before).zip(coverage(after)) {
        text += &format!(", and interval coverage from {before} to {after}");
    }
    Some(text + ".")
}

pub(super) fn choice(cx: &Context, model: &Numeric) -> Panel {
    let (best, chosen) = (recommended(cx, model), cx.get(&RECALIBRATE));
    let panel = Panel::new("regression-fix", "Can a simple fix help?").methods(&["shift-and-scale"]);
    if !fitting_loss(cx).applies_to(&cx.predictions.model) {
        let text = "An interval can be adjusted only when its level is known.";
        let action = Action::new("State the level").go(Tab::Calibration, "quantile-calibration");
        return panel.finding(Finding::new(Tone::Neutral, text).action(action));
    }
    if let Err(reason) = &*trial(cx, model, Method::Shift) {
        let text = format!("No fix can be fitted and judged: there are {reason}.");
        return panel.finding(Finding::new(Tone::Neutral, text)).note(split_sentence(cx));
    }
    let shown = [chosen, best].into_iter().find(|&method| method != Method::None).unwrap_or(fullest(model));
    let downloads = [
        Download::file("adjusted-rows", "Adjusted predictions (CSV)"),
        Download::file("adjustment", "The fix (JSON)"),
    ];
    panel
        .finding(advice(cx, model, best, chosen))
        .controls([method_control(cx, "Fix to apply")])
        .charts(before_and_after(cx, model, shown))
        .table(table(cx, model, best))
        .downloads(downloads.into_iter().filter(|_| chosen != Method::None))
        .note(split_sentence(cx))
}

fn advice(cx: &Context, model: &Numeric, best: Method, chosen: Method) -> Finding {
    let fitted = trial(cx, model, best);
    let (Some(text), Ok(fitted)) = (effect(cx, model, best).filter(|_| best != Method::None), &*fitted)
    else {
        return no_gain(cx, model, chosen);
    };
    let shift = number(fitted.adjustment.shift);
    let advice = match best {
        Method::Line => format!(
            "Multiply each prediction by {}, then add {shift}.",
            number(fitted.adjustment.mean_factor)
        ),
        Method::Scale => format!(
            "Add {shift} to each mean and multiply each standard deviation by {}.",
            number(fitted.adjustment.sd_factor)
        ),
        _ if fitted.pinballs.is_empty() => format!("Add {shift} to each prediction."),
        _ => "Add to each quantile its own shift, as listed below.".into(),
    };
    let finding = Finding::new(Tone::Neutral, text).advice(advice);
    if chosen == best {
        finding
    } else {
        finding.action(Action::new("Apply it").set(&RECALIBRATE, best.as_ref()))
    }
}

fn fullest(model: &Numeric) -> Method {
    methods(model).pop().unwrap_or(Method::Shift)
}

/// A proper score can barely move while the stated levels are put right, which some users need.
fn no_gain(cx: &Context, model: &Numeric, chosen: Method) -> Finding {
    let flaw = overall(cx, model).flaw;
    let is_off = flaw == Some(Flaw::Claims);
    let method = fullest(model);
    let gap =
        |method| (*trial(cx, model, method)).as_ref().ok().map(|trial| largest_gap(trial.curves.finest()));
    let closes_gap = gap(Method::None).zip(gap(method)).is_some_and(|(before, after)| after < 0.7 * before);
    let Some(effect) =
        effect(cx, model, method).filter(|_| is_off && closes_gap && !shifts_below_zero(cx, model))
    else {
        let text = match flaw {
            None => "No fix for everyone is called for: taken together, these rows show no clear fault.",
            Some(Flaw::NoSkill) => {
                "No fix is recommended: it would only flatten the predictions to the mean."
            }
            Some(Flaw::Backwards) => "No fix is recommended: check the sign of the predictions first.",
            Some(_) if would_spoil_the_rest(cx, model) => {
                "No fix for everyone is recommended: one group makes the bias, so it would spoil the other rows."
            }
            Some(_) if method == Method::Shift && shifts_below_zero(cx, model) => {
                "No fix is recommended: a shift would make many predictions negative. For an error of proportion, set “transform” to log."
            }
            Some(_) => "No simple fix did clearly better, both in cross-validation and on the test rows.",
        };
        return Finding::new(Tone::Neutral, text)
            .advice("For intervals with a guarantee, see the Conformal tab.");
    };
    let text = "No fix clearly lowers the loss in cross-validation, but one brings the stated levels nearer the truth.";
    let mut finding = Finding::new(Tone::Neutral, text).advice(effect);
    finding
        .actions
        .extend((chosen != method).then(|| Action::new("Apply it").set(&RECALIBRATE, method.as_ref())));
    finding
}

fn before_and_after(cx: &Context, model: &Numeric, method: Method) -> Option<Chart> {
    let trials = [Method::None, method].map(|method| trial(cx, model, method));
    let [Ok(before), Ok(after)] =
        trials.each_ref().map(|trial| (**trial).as_ref().map(|trial| trial.curves.finest()))
    else {
        return None;
    };

    let caption = format!(
        "The largest gap goes from {} to {} of rows. The range is for the test rows alone; a fitted fix \
         adds noise of its own.",
        percent(largest_gap(before)),
        percent(largest_gap(after))
    );
    (!after.is_empty()).then(|| gaps(before, (method_name(method), after)).caption(caption))
}

fn table(cx: &Context, model: &Numeric, best: Method) -> Table {
    let shown: Vec<Metric> = [RMSE, PINBALL, CRPS, NLL]
        .into_iter()
        .filter(|loss| loss.applies_to(&cx.predictions.model))
        .collect();
    let has_intervals = model.interval.is_some() || model.sd.is_some();
    let mut headings = vec![Heading::text("Method")];
    headings.extend(shown.iter().map(|&loss| Heading::number(loss.label, Format::Number).term(loss.term)));
    if has_intervals {
        headings.extend([
            Heading::number("Interval coverage", Format::Percent),
            Heading::number("Mean width", Format::Number),
        ]);
    }
    let proper = fitting_loss(cx);
    headings.push(Heading::number(format!("{} change", proper.before_root().label), Format::Number));
    let row = |method: Method| {
        let mut cells = vec![Value::text(method_name(method))];
        match &*trial(cx, model, method) {
            Ok(trial) => {
                cells.extend(
                    shown
                        .iter()
                        .map(|&loss| Value::of(trial.losses.get(loss).clone().map(|found| found.value))),
                );
                cells.extend(
                    trial
                        .intervals
                        .iter()
                        .flat_map(|found| [Value::of(&found.coverage), Value::of(&found.width)]),
                );
                cells.push(if method == Method::None { Value::Blank } else { Value::of(&trial.change) });
            }
            Err(reason) => cells.resize(headings.len(), Value::Undefined(reason.to_string())),
        }
        TableRow::new(cells)
            .action(Action::new("Apply").set(&RECALIBRATE, method.as_ref()))
            .marked(method == best)
    };
    let rows: Vec<TableRow> = methods(model).into_iter().map(row).collect();
    Table::new("regression-fixes", "Each fix on the test rows", headings, rows)
}
