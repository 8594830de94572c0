//! Report JSON, and the checks on any stored snapshot, which may come from anyone.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Snapshot;
use crate::Error;
use crate::chart::Format;
use crate::view::Block;

const VERSION: u32 = 1;
/// In bytes.
pub const LARGEST_JSON: usize = 64_000_000;

pub(super) const NEWER: &str = "was made by a newer version of Plumbline. Reload this page to update it, \
    or ask the sender for the HTML report.";

#[derive(Serialize, Deserialize)]
struct ReportFile<Report> {
    /// The format's version. It comes first, and so marks the file as ours.
    plumbline: u32,
    report: Report,
}

pub fn json(snapshot: &Snapshot) -> String {
    let file = ReportFile { plumbline: VERSION, report: snapshot };
    serde_json::to_string(&file).expect("views have only text keys") + "\n"
}

pub fn is_report_json(first_bytes: &[u8]) -> bool {
    let start = first_bytes.iter().filter(|byte| byte.is_ascii_graphic()).take(13);
    start.eq(br#"{"plumbline":"#)
}

pub fn from_json(text: &str) -> Result<Snapshot, Error> {
    let failure = |problem: &str| Error::new(format!("This report file {problem}"));
    if text.len() > LARGEST_JSON {
        return Err(failure("is over 64 MB, which is more than the page can show."));
    }
    let text = text.trim_start_matches('\u{feff}');
    let damaged = |error| failure(&format!("is cut off or damaged ({error}). Export it again."));
    if serde_json::from_str::<ReportFile<serde::de::IgnoredAny>>(text).map_err(damaged)?.plumbline > VERSION {
        return Err(failure(NEWER));
    }
    let file: ReportFile<Snapshot> = serde_json::from_str(text).map_err(damaged)?;
    admit(file.report).map_err(|problem| failure(&problem))
}

pub(super) const MOST_POINTS: usize = 200_000;

/// Makes a snapshot read-only, and refuses one that would take the page long to draw.
pub(super) fn admit(mut snapshot: Snapshot) -> Result<Snapshot, String> {
    snapshot.freeze();
    snapshot.tabs = snapshot.tabs.into_iter().unique_by(|view| view.tab).collect();
    if snapshot.tabs.is_empty() {
        return Err("holds no section.".into());
    }
    let mut parts = snapshot.files.len()
        + snapshot.settings.len()
        + snapshot.assumed.len()
        + snapshot.summary.notices.len();
    parts += snapshot.panels().map(|panel| panel.blocks.len() + panel.methods.len()).sum::<usize>();
    let (mut charts, mut points, mut cells) = (0, 0, 0);
    for block in snapshot.blocks() {
        match block {
            Block::Finding(finding) => parts += finding.actions.len(),
            Block::Tiles(tiles) => parts += tiles.len(),
            Block::Table(table) => {
                parts += table.headings.len();
                cells +=
                    table.rows.iter().map(|row| row.cells.len().max(table.headings.len()) + 1).sum::<usize>();
            }
            Block::Charts(list) => {
                charts += list.len();
                let marks = list.iter().flat_map(|chart| chart.layers()).flat_map(|(_, marks)| marks);
                points += marks.map(|mark| 1 + mark.points.len()).sum::<usize>();
            }
            _ => {}
        }
    }
    let limits = [
        (parts, 10_000, "parts"),
        (charts, 400, "charts"),
        (points, MOST_POINTS, "points"),
        (cells, 500_000, "cells"),
    ];
    match limits.into_iter().find(|(count, most, _)| count > most) {
        Some((_, most, things)) => Err(format!(
            "holds over {} {things}, which is more than the page can show.",
            Format::Count.show(most as f64)
        )),
        None => Ok(snapshot),
    }
}
