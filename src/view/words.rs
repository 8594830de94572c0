//! Phrases that several tabs share.

use crate::chart::Format;
use crate::predictions::SplitSource;
use crate::report::Context;

/// "1 row", "48,210 rows", "3 classes".
pub fn counted(count: u64, noun: &str) -> String {
    let ending = match noun {
        _ if count == 1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", Format::Count.show(count as f64))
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
    let (split, rows) = (cx.split(), cx.predictions.rows());
    let source = match &split.source {
        SplitSource::Column(column) => format!("as the column “{column}” divides them"),
        SplitSource::Files => "one file each".into(),
        SplitSource::Time => "the earlier half and the later".into(),
        SplitSource::Random => "a seeded random half each".into(),
    };
    format!(
        "Fitted on {} and judged on {}, {source}.",
        counted(split.calibration.of(rows).total(), "calibration row"),
        counted(split.test.of(rows).total(), "test row"),
    )
}
