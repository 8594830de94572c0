//! An experiment's numbers as one tidy list, for an answer key.

use itertools::Itertools;

use crate::report::Figure;
use crate::view::{Block, Panel, Value};

/// Each tile as `panel.label`, and each number of a table as `panel.heading`, sliced by its row.
pub fn figures(panels: &[Panel]) -> Vec<Figure> {
    let mut all = Vec::new();
    for panel in panels {
        let mut add = |label: &str, slice: String, value: &Value| {
            let interval = if let Value::Estimate(_, low, high) = *value { Some((low, high)) } else { None };
            let name = format!("{}.{}", panel.id, slug(label));
            all.extend(value.number().map(|value| Figure {
                name,
                slice,
                value: Some(value),
                interval,
                note: String::new(),
            }));
        };
        for block in &panel.blocks {
            match block {
                Block::Tiles(tiles) => {
                    tiles.iter().for_each(|tile| add(&tile.label, String::new(), &tile.value))
                }
                Block::Table(table) => {
                    let first = &table.headings[0];
                    for row in &table.rows {
                        let slice = format!(
                            "{}={}",
                            slug(&first.label),
                            row.cells[0].show(first.format.unwrap_or_default())
                        );
                        for (cell, heading) in row.cells.iter().zip(&table.headings).skip(1) {
                            add(&heading.label, slice.clone(), cell);
                        }
                    }
                }
                _ => {}
            }
        }
    }
    all
}

/// "Hoeffding’s bound" gives `hoeffdings_bound`.
fn slug(label: &str) -> String {
    let label = label.replace('’', "").to_lowercase();
    label.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).join("_")
}
