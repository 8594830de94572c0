//! Groups and their faults in words.

use itertools::Itertools;

use crate::chart::Format;
use crate::predictions::Model;
use crate::report::Context;
use crate::report::subgroups::{Assessment, Conditions, Detail, Fault, Standing};
use crate::settings::parse;
use crate::stats::calibration::Direction;
use crate::view::calibration::direction_words;
use crate::view::words::counted;
use crate::view::{Finding, Tone, Value};

/// "age 18-25 and income low".
pub fn whom(conditions: &Conditions) -> String {
    conditions.0.iter().map(|(column, value)| condition(column, value)).join(" and ")
}

/// "region north", but "playoff = 1" and "grade = 3 to 5", since codes and a yes do not read as names.
pub fn condition(column: &str, value: &str) -> String {
    let are_numbers = value.split(" to ").all(|end| end.parse::<f64>().is_ok());
    let is_code = value.chars().count() == 1 || are_numbers || parse::switch(value).is_ok();
    format!("{column}{}{value}", if is_code { " = " } else { " " })
}

/// What the predicted and the observed are called, and how they and their difference are written.
pub struct Vocabulary {
    pub predicted: &'static str,
    pub observed: &'static str,
    pub gap: &'static str,
    pub value: Format,
    pub difference: Format,
    pub brier: &'static str,
}

impl Vocabulary {
    pub fn of(cx: &Context) -> Self {
        let (predicted, observed, gap, value, difference) = match cx.predictions.model {
            Model::Numeric(_) => {
                ("Predicted", "Observed", "Observed − predicted", Format::Number, Format::Number)
            }
            Model::Censored(_) | Model::Binary(_) => {
                ("Predicted", "Observed", "Observed − predicted", Format::Percent, Format::Points)
            }
            Model::Classes(_) | Model::TopLabel(_) => {
                ("Confidence", "Accuracy", "Accuracy − confidence", Format::Percent, Format::Points)
            }
        };
        let brier = if cx.predictions.model.classes().is_some() { "Top-label Brier" } else { "Brier" };
        Self { predicted, observed, gap, value, difference, brier }
    }
}

/// "risk understated".
pub(super) fn fault(cx: &Context, assessment: &Assessment) -> &'static str {
    match assessment.detail {
        Detail::Events { class: Some(_), .. } => "one class is off",
        Detail::Events { direction: Direction::Mixed, .. } => "miscalibrated",
        Detail::Events { direction, .. } => direction_words(cx, direction),
        Detail::Numbers { fault: Some(Fault::TooLow | Fault::Quantile { is_too_low: true, .. }), .. } => {
            "predictions too low"
        }
        Detail::Numbers { fault: Some(Fault::Slope(slope)), .. } => match slope {
            ..0.3 => "outcomes do not follow the predictions",
            ..1.0 => "predictions vary too much",
            _ => "predictions vary too little",
        },
        Detail::Numbers { fault: Some(Fault::TooHigh | Fault::Quantile { .. }), .. } => {
            "predictions too high"
        }
        Detail::Numbers { fault: Some(Fault::Overcovered), .. } => "intervals too wide",
        Detail::Numbers { .. } => "intervals miss too often",
    }
}

/// A quantile's name, and the share of outcomes that should lie above it, or else below.
pub(super) fn quantile_words(level: f64, is_above: bool) -> (String, String) {
    match level {
        0.5 => ("median".into(), "half".into()),
        _ => (
            format!("{} quantile", Format::Percent.show(level)),
            Format::Percent.show(if is_above { 1.0 - level } else { level }),
        ),
    }
}

pub(super) fn tone(assessment: &Assessment) -> Tone {
    match &assessment.detail {
        _ if assessment.standing != Standing::StandsOut => Tone::Neutral,
        Detail::Events { is_poor: true, .. } => Tone::Critical,
        _ => Tone::Warning,
    }
}

pub(super) fn badge(cx: &Context, assessment: &Assessment) -> Value {
    match assessment.standing {
        Standing::TooFew => Value::Badge(Tone::Neutral, "too few to tell".into()),
        Standing::Fine => Value::Badge(Tone::Good, "no clear fault".into()),
        Standing::LikeTheRest => Value::Badge(Tone::Neutral, "off, but one fix for all may do".into()),
        Standing::StandsOut => Value::Badge(tone(assessment), fault(cx, assessment).into()),
    }
}

/// A group's figures in one sentence. `noun` says which rows they come from.
pub fn finding(cx: &Context, conditions: &Conditions, assessment: &Assessment, noun: &str) -> Finding {
    let words = Vocabulary::of(cx);
    let whom = format!("{} ({})", whom(conditions), counted(assessment.rows, noun));
    let means = format!(
        "{} {}, {} {} for {whom}",
        words.predicted,
        words.value.show(assessment.predicted),
        words.observed.to_lowercase(),
        words.value.show(assessment.observed.value),
    );

    let text = match &assessment.detail {
        Detail::Events { class: Some((class, sums)), .. } => {
            let name = &cx.predictions.model.class_names()[*class];
            let figures = format!(
                ": it is predicted at {}, and {} is observed",
                words.value.show(sums.predicted()),
                words.value.show(sums.observed())
            );
            format!("The probability of “{name}” is off for {whom}{figures}.")
        }
        Detail::Events { binned, noise, direction, .. } => {
            let ece = format!(
                "ECE {}, against {} by chance",
                Format::Score.show(binned.ece()),
                Format::Score.show(*noise)
            );
            match direction {
                Direction::Understated | Direction::Overstated => format!("{means}: {ece}."),
                _ => format!("The model is {} for {whom}: {ece}.", fault(cx, assessment)),
            }
        }
        Detail::Numbers { fault: Some(Fault::Undercovered), coverage: Some(coverage), .. } => {
            format!(
                "The model's intervals cover only {} of outcomes for {whom}.",
                Format::Percent.show(coverage.value)
            )
        }
        Detail::Numbers { fault: Some(Fault::Overcovered), coverage: Some(coverage), .. } => format!(
            "The model's intervals cover {} of outcomes for {whom}, far more than they state.",
            Format::Percent.show(coverage.value)
        ),
        &Detail::Numbers { fault: Some(Fault::Quantile { level, is_too_low, share }), .. } => {
            let ((name, allowed), side) =
                (quantile_words(level, is_too_low), if is_too_low { "above" } else { "below" });
            format!(
                "{} of outcomes, not {allowed}, lie {side} the predicted {name} for {whom}.",
                Format::Percent.show(share)
            )
        }
        Detail::Numbers { fault: Some(Fault::Slope(slope)), .. } => format!(
            "For {whom}, outcomes move by {} for each unit of prediction, where they should move by 1.",
            Format::Number.show(*slope)
        ),
        Detail::Numbers { .. } => {
            format!("{means}: off by {} on average.", words.value.show(assessment.gap.value.abs()))
        }
    };
    Finding::new(tone(assessment), text).rows(assessment.rows)
}

pub(super) fn advice(assessment: &Assessment) -> &'static str {
    match assessment.detail {
        Detail::Events { .. } => {
            "One fix for everyone will not mend this. Recalibrate by group, or give the model what it is \
             missing about these rows."
        }
        Detail::Numbers { fault: Some(Fault::Undercovered), .. } => {
            "These rows need wider intervals. A conformal threshold for each group provides them."
        }
        Detail::Numbers { fault: Some(Fault::Overcovered), .. } => {
            "Narrower intervals would do for these rows. A conformal threshold for each group provides them."
        }
        Detail::Numbers { .. } => {
            "One shift for everyone will not mend this. Give the model what it is missing about these rows."
        }
    }
}
