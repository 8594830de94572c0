//! The verdict on numeric predictions, and their headline figures.

use super::marks::{nominal, number, percent};
use crate::chart::Format;
use crate::predictions::Numeric;
use crate::report::Context;
use crate::report::regression::{Assessment, Loss, assessment, intervals, is_median, losses};
use crate::stats::calibration::Grade;
use crate::stats::regression::{Fault, Rate, Verdict};
use crate::view::{Finding, Tile, Tone, Value};

/// A few words, with no full stop.
pub(super) fn verdict(cx: &Context, model: &Numeric) -> Finding {
    let found = assessment(cx, model);
    let (tone, text) = match found.verdict {
        Some(Verdict { grade: Grade::Excellent, .. }) => (Tone::Good, "Well calibrated overall".into()),
        Some(Verdict { grade: Grade::Good, .. }) => {
            (Tone::Good, "Calibrated, as far as these rows can show".into())
        }
        Some(Verdict { grade: Grade::TooFew, .. }) => (Tone::Neutral, "Too few rows to tell".into()),
        Some(Verdict { grade, fault, .. }) => {
            let (tone, far) =
                if grade == Grade::Poor { (Tone::Critical, "far ") } else { (Tone::Warning, "") };
            let text = match fault {
                Fault::TooNarrow => format!("Overconfident: intervals are {far}too narrow"),
                Fault::TooWide => format!("Underconfident: intervals are {far}too wide"),
                Fault::TooHigh => format!("Miscalibrated: predictions run {far}too high"),
                Fault::TooLow => format!("Miscalibrated: predictions run {far}too low"),
            };
            (tone, text)
        }
        None => match &found.mean_shift {
            Ok(shift) if found.is_biased => (
                Tone::Warning,
                format!("Biased: predictions run too {}", if shift.value > 0.0 { "low" } else { "high" }),
            ),
            _ if model.interval.is_some() => {
                (Tone::Neutral, "Intervals with no stated level to judge them by".into())
            }
            _ if found.could_show_bias => (Tone::Good, "No clear bias overall".into()),
            _ => (Tone::Neutral, "Too few rows to tell".into()),
        },
    };
    Finding::new(tone, text)
}

/// The numbers behind the verdict, in a sentence or two.
pub(super) fn evidence(cx: &Context, model: &Numeric) -> String {
    let found = assessment(cx, model);
    let coverage = (*intervals(cx, model)).as_ref().and_then(|given| {
        let share = percent(given.coverage.as_ref().ok()?.value);
        Some(match given.level {
            Some(level) => format!("The {} intervals hold {share} of outcomes.", nominal(level.value())),
            None => format!("The intervals hold {share} of outcomes."),
        })
    });
    let rates = found.curves.stated.iter().chain(&found.curves.gaussian);
    let worst = rates.max_by(|a, b| a.gap().abs().total_cmp(&b.gap().abs())).map(|rate: &Rate| {
        let share = percent(rate.observed.value);
        format!(
            "The quantile furthest off is the {}, with {share} of outcomes at or under it.",
            nominal(rate.nominal)
        )
    });
    let sentences: Vec<String> = coverage.into_iter().chain(worst).collect();
    if sentences.is_empty() { bias_sentence(&found) } else { sentences.join(" ") }
}

pub(super) fn bias_sentence(found: &Assessment) -> String {
    let (Ok(shift), Ok(error)) = (&found.mean_shift, &found.rmse) else { return String::new() };
    let side = if shift.value < 0.0 { "below" } else { "above" };
    let (gap, error) = (number(shift.value.abs()), number(error.value));
    format!("Outcomes average {gap} {side} the predictions, beside a typical error (RMSE) of {error}.")
}

pub(super) fn loss_label(loss: Loss) -> &'static str {
    match loss {
        Loss::Mae => "MAE",
        Loss::Rmse => "RMSE",
        Loss::Crps => "CRPS",
        Loss::Nll => "Log loss",
        Loss::Pinball => "Pinball loss",
        Loss::IntervalScore => "Interval score",
    }
}

pub(super) fn loss_term(loss: Loss) -> &'static str {
    match loss {
        Loss::Mae | Loss::Rmse => "point-error",
        Loss::Crps => "crps",
        Loss::Nll => "gaussian-log-loss",
        Loss::Pinball => "pinball",
        Loss::IntervalScore => "interval-score",
    }
}

/// The model's own intervals, then its error and its bias.
pub(super) fn tiles(cx: &Context, model: &Numeric) -> Vec<Tile> {
    let found = assessment(cx, model);
    let mut tiles = Vec::new();
    if let Some(given) = &*intervals(cx, model) {
        let stated = given
            .level
            .map_or("level not stated".into(), |level| format!("stated: {}", nominal(level.value())));
        let is_about_width = found.verdict.is_some_and(|verdict| {
            verdict.grade >= Grade::Miscalibrated
                && matches!(verdict.fault, Fault::TooNarrow | Fault::TooWide)
        });
        let tile = Tile::new("Interval coverage", Value::of(&given.coverage), Format::Percent)
            .detail(format!("{stated}; width {}", Value::of(&given.width).show(Format::Number)))
            .tone(if is_about_width { verdict(cx, model).tone } else { Tone::Neutral });
        tiles.push(tile.term("coverage"));
    }
    if model.mean.is_some() {
        tiles.push(Tile::new("RMSE", Value::of(&found.rmse), Format::Number).term("point-error"));
    }
    if model.mean.is_some() && !is_median(model) {
        let tile = Tile::new("Mean gap", Value::of(&found.mean_shift), Format::Number)
            .detail("outcome − prediction");
        tiles.push(
            tile.tone(if found.is_biased { Tone::Warning } else { Tone::Neutral }).term("mean-consistency"),
        );
    }
    tiles
}

/// Every loss that the columns allow.
pub(super) fn loss_tiles(cx: &Context, model: &Numeric) -> Vec<Tile> {
    let losses = losses(cx, model);
    let tile =
        |(loss, value)| Tile::new(loss_label(loss), Value::of(value), Format::Number).term(loss_term(loss));
    losses.iter().filter(|(_, value)| value.is_ok()).map(tile).collect()
}
