//! Takes small groups, bins and windows out of a snapshot, with whatever quotes them.

use std::collections::BTreeSet;

use super::Snapshot;
use super::small_cells::{Cell, Ledger};
use super::withhold_chart::withhold_points;
use crate::settings::calibration::CLASS;
use crate::settings::subgroups::FOCUS;
use crate::view::{Block, Panel, Table, words};

pub(super) fn withhold(snapshot: &mut Snapshot, minimum: u64) {
    snapshot.minimum = minimum;
    let total = snapshot.summary.rows;
    let mut ledger = Ledger::new(minimum, std::mem::take(&mut snapshot.has_groups));
    let mut panels: Vec<&mut Panel> = snapshot.tabs.iter_mut().flat_map(|view| &mut view.panels).collect();
    let mut lost_cells = Vec::new();
    for panel in &mut panels {
        let mut lost = false;
        for block in &mut panel.blocks {
            match block {
                Block::Table(table) => lost |= withhold_rows(table, &mut ledger),
                Block::Charts(charts) => charts.retain_mut(|chart| {
                    let outcome = withhold_points(chart, total, &mut ledger);
                    lost |= outcome.lost_some;
                    !outcome.lost_all
                }),
                _ => {}
            }
        }
        lost_cells.push(lost);
    }
    let quotes =
        Quotes { minimum, names: ledger.secret_names(), covers: ledger.cover_names(), sizes: ledger.sizes };
    for (panel, lost_cells) in panels.into_iter().zip(lost_cells) {
        let before = panel.clone();
        if total < minimum || quotes.names_one(&panel.title) {
            (panel.title, panel.blocks) = (String::new(), Vec::new());
        }
        panel.blocks.retain_mut(|block| quotes.keep(block));
        if lost_cells || *panel != before {
            let rows = words::counted(minimum, "row");
            panel.blocks.push(Block::Note(format!("This link withholds what rests on fewer than {rows}.")));
        }
    }
    // Only these can go without changing the figures that the original file gives back.
    let only_opens = |key: &str| [FOCUS.name, CLASS.name].contains(&key);
    snapshot.settings.retain(|(key, value)| !(only_opens(key) && quotes.names_one(value)));
}

/// Whether any row went.
fn withhold_rows(table: &mut Table, ledger: &mut Ledger) -> bool {
    let format = table.headings.first().and_then(|heading| heading.format).unwrap_or_default();
    let cells = table.rows.iter().map(|row| {
        let name = row.cells.first().map(|cell| cell.show(format)).unwrap_or_default();
        row.rows.map(|rows| Cell::named(rows, name, &row.group))
    });
    let withheld = ledger.withhold(cells.collect());
    table.rows.iter_mut().for_each(|row| row.group.clear());
    let mut flags = withheld.iter();
    table.rows.retain(|_| flags.next() != Some(&true));
    withheld.contains(&true)
}

/// Recognises sentences and tiles that speak of a withheld group.
struct Quotes {
    minimum: u64,
    names: Vec<String>,
    /// A chart of such a group alone would give back what its row in a table held.
    covers: Vec<String>,
    sizes: BTreeSet<u64>,
}

impl Quotes {
    fn names_one(&self, text: &str) -> bool {
        self.names.iter().any(|name| quotes(text, name))
    }

    fn counts_one(&self, rows: Option<u64>) -> bool {
        rows.is_some_and(|rows| rows < self.minimum || self.sizes.contains(&rows))
    }

    /// Takes out the parts that quote one, and says whether anything is left.
    fn keep(&self, block: &mut Block) -> bool {
        match block {
            Block::Finding(finding) => {
                !(self.counts_one(finding.rows)
                    || self.names_one(&finding.text)
                    || self.names_one(&finding.advice))
            }
            Block::Tiles(tiles) => {
                tiles.retain(|tile| {
                    let words = [&tile.label, &tile.value.show(tile.format), &tile.detail];
                    !self.counts_one(tile.rows) && !words.iter().any(|text| self.names_one(text))
                });
                !tiles.is_empty()
            }
            Block::Charts(charts) => {
                charts.retain(|chart| {
                    !self.names.iter().chain(&self.covers).any(|name| quotes(&chart.title, name))
                });
                for chart in charts.iter_mut() {
                    chart.marks.retain(|mark| !self.names_one(&mark.name));
                    if self.names_one(&chart.caption) {
                        chart.caption.clear();
                    }
                }
                !charts.is_empty()
            }
            Block::Table(table) => {
                table.rows.retain(|row| {
                    !row.cells.iter().any(|cell| self.names_one(&cell.show(Default::default())))
                });
                !table.rows.is_empty() && !self.names_one(&table.caption)
            }
            Block::Note(note) => !self.names_one(note),
            Block::Controls(_) | Block::Downloads(_) => false,
        }
    }
}

/// Whether the text holds this name or number whole, and not as part of a longer one.
pub(super) fn quotes(text: &str, name: &str) -> bool {
    let joins = |neighbour: Option<char>| neighbour.is_some_and(|c| c.is_alphanumeric() || c == '_');
    let is_whole =
        |(at, _)| !joins(text[..at].chars().next_back()) && !joins(text[at + name.len()..].chars().next());
    !name.is_empty() && text.match_indices(name).any(is_whole)
}
