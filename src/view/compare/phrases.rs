//! Differences in words.

use crate::chart::Format;
use crate::report::compare::{Contrast, Verdict};
use crate::report::metrics::{Metric, Scale};
use crate::view::words::metric_words;
use crate::view::{Heading, Tone, Value};

pub(super) fn difference_format(metric: Metric) -> Format {
    if metric.format == Format::Percent { Format::Points } else { Format::Number }
}

/// "Brier score", "mean squared error".
pub(super) fn measure(contrast: &Contrast) -> String {
    metric_words(contrast.metric.before_root())
}

/// A difference without its sign: "0.0130", "12.7 pts".
pub(super) fn size(metric: Metric, difference: f64) -> String {
    difference_format(metric).show(difference.abs()).trim_start_matches('+').into()
}

/// "0.1706 against 0.1836", with the rival's or the main model's first.
pub(super) fn scores(contrast: &Contrast, is_rival_first: bool) -> String {
    let show = |side: bool| contrast.metric.format.show(contrast.scores[usize::from(side)]);
    format!("{} against {}", show(is_rival_first), show(!is_rival_first))
}

/// "0.760 for “a”, 0.761 for “b”".
pub(super) fn named_scores(contrast: &Contrast, [main, rival]: [&str; 2]) -> String {
    let [own, theirs] = contrast.scores.map(|score| contrast.metric.format.show(score));
    format!("{own} for “{main}”, {theirs} for “{rival}”")
}

/// The better model's name, then the other's.
pub(super) fn ranked<'a>(contrast: &Contrast, [main, rival]: [&'a str; 2]) -> Option<[&'a str; 2]> {
    match contrast.verdict {
        Verdict::Better => Some([rival, main]),
        Verdict::Worse => Some([main, rival]),
        Verdict::Alike { .. } | Verdict::CannotTell { .. } => None,
    }
}

/// "0.0130 (0.0081 to 0.0179)", for a difference whose interval leaves out 0.
pub(super) fn margin(contrast: &Contrast) -> String {
    let (metric, (low, high)) = (contrast.metric, contrast.difference.interval.unwrap_or_default());
    let [value, least, most] =
        [contrast.difference.value, low.abs().min(high.abs()), low.abs().max(high.abs())]
            .map(|end| size(metric, end));
    format!("{value} ({least} to {most})")
}

pub(super) fn badge(verdict: Verdict) -> Value {
    let words = match verdict {
        Verdict::Better => "better",
        Verdict::Worse => "worse",
        Verdict::Alike { .. } => "alike",
        Verdict::CannotTell { .. } => "cannot tell",
    };
    Value::Badge(if verdict == Verdict::Better { Tone::Good } else { Tone::Neutral }, words.into())
}

pub(super) fn heading(metric: Metric) -> Heading {
    Heading::number(metric.label, metric.format).term(metric.term)
}

/// The axis of a chart of differences: "Difference in CRPS (left is better)".
pub(super) fn direction(metric: Metric) -> String {
    let side = if metric.scale == Scale::Share { "right" } else { "left" };
    format!("Difference in {} ({side} is better)", metric_words(metric.before_root()))
}
