//! Phrases that several tabs share.

use itertools::Itertools;

use crate::chart::Format;
use crate::predictions::SplitSource;
use crate::report::Context;
use crate::report::metrics::Metric;
use crate::stats::recalibration::Method;

/// "1 row", "48,210 rows", "3 classes".
pub fn counted(count: u64, noun: &str) -> String {
    let ending = match noun {
        _ if count == 1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", Format::Count.show(count as f64))
}

/// With a capital first letter.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

/// "a", "a and b", "a, b and c".
pub fn listed<T: AsRef<str>>(items: &[T]) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Says which rows were fitted on, which judge, and where that split came from.
pub fn split_sentence(cx: &Context) -> String {
    let (split, rows) = (cx.cases().split(), cx.cases().predictions.rows());
    split_sentence_of(cx, [&split.calibration, &split.test].map(|part| part.of(rows).total()))
}

/// The same where only so many calibration and test rows can be used.
pub fn split_sentence_of(cx: &Context, [fitted, judged]: [u64; 2]) -> String {
    let split = cx.cases().split();
    let source = match &split.source {
        SplitSource::Column(column) => format!("as the column “{column}” divides them"),
        SplitSource::Files => "one file each".into(),
        SplitSource::Time => "split by time, with the earlier rows first".into(),
        SplitSource::Random => "split at random".into(),
    };
    format!(
        "Fitted on {} and judged on {}, {source}.",
        counted(fitted, "calibration row"),
        counted(judged, "test row"),
    )
}

/// Says which fit of the recalibration stands behind a guarantee, if one was asked for.
pub fn deployment_sentence(cx: &Context) -> Option<String> {
    Some(match cx.deployment()? {
        Ok(found) => format!(
            "Of the calibration rows, {} went to the recalibration and the rest to the threshold, since the \
             guarantee needs rows that no fit has seen. Use the recalibration in this tab’s download, not the \
             Recalibrate tab’s.",
            Format::Count.show(found.rows as f64)
        ),
        Err(reason) => {
            format!(
                "The recalibration could not be fitted ({reason}), so these are the predictions as given."
            )
        }
    })
}

/// The one fix for everyone, within a sentence: "Platt scaling", "a shift".
pub fn fix_words(cx: &Context) -> String {
    match (cx.one_fix(), cx.predictions.model.numeric()) {
        (Method::Scale, Some(_)) => "variance scaling".into(),
        (Method::Line, Some(_)) => "a straight line".into(),
        (_, Some(_)) => "a shift".into(),
        (method, None) => super::recalibration::in_sentence(method),
    }
}

/// A score's label within a sentence, where initials and names keep their capitals.
pub fn metric_words(metric: Metric) -> String {
    let keeps_case = metric.label.starts_with("Brier") || !metric.label.contains(char::is_lowercase);
    if keeps_case { metric.label.into() } else { metric.label.to_lowercase() }
}

/// Ends a verdict of "too few rows".
pub fn rows_would_do(rows: Option<u64>) -> String {
    rows.map_or("Collect more outcomes.".into(), |rows| format!("About {} would do.", counted(rows, "row")))
}

/// The names of the files behind a report. A folder may hold hundreds.
pub fn files_title<T: std::fmt::Display>(names: impl ExactSizeIterator<Item = T>) -> String {
    match names.len() {
        ..=4 => names.format(", ").to_string(),
        all => format!("{} and {} more", names.take(2).format(", "), all - 2),
    }
}

pub const SPIKE_ADVICE: &str = "Check whether that value is a cap, or a fallback for rows that the model could not score. If it is a grade’s, estimate it anew.";

pub const BY_VALUE_ADVICE: &str = "Each value may have been estimated from too few rows. Shrink the values towards their \
    neighbours, or refit them on more rows. If such rows are one case repeated, name its id as the “cluster”.";
