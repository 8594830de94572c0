//! Wording that the experiments share. Every verb is chosen by the numbers beside it.

use crate::chart::Format;
use crate::view::{Finding, Tone};

pub fn percent(share: f64) -> String {
    Format::Percent.show(share)
}

pub fn score(value: f64) -> String {
    Format::Score.show(value)
}

pub fn count(count: usize) -> String {
    Format::Count.show(count as f64)
}

/// "rose from 0.360 to 1.310". A change within `slight` is none to speak of.
pub fn moved(from: f64, to: f64, format: Format, slight: f64) -> String {
    let (before, after) = (format.show(from), format.show(to));
    match to - from {
        _ if before == after => format!("stayed at {after}"),
        change if change > slight => format!("rose from {before} to {after}"),
        change if change < -slight => format!("fell from {before} to {after}"),
        _ => format!("barely moved ({before} to {after})"),
    }
}

/// Stands in for a finding until the run is over.
pub fn unfinished(done: usize, all: usize, unit: &str) -> Finding {
    Finding::new(Tone::Neutral, format!("{} of {} {unit} so far.", count(done), count(all)))
}
