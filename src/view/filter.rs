//! What the filter offers for one column.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::words::counted;
use crate::chart::Format;
use crate::predictions::{Offer, offers};
use crate::settings::Settings;
use crate::table::{Column, Kind, Table};

/// The search finds the rest.
const MOST_VALUES: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facet {
    pub columns: Vec<String>,
    /// The one that the rest is about. It is empty if none is chosen.
    pub column: String,
    /// The least and greatest number or date, as a range would name them.
    pub extent: Option<[String; 2]>,
    /// Values for `where`, and their labels.
    pub values: Vec<(String, String)>,
    pub note: String,
}

/// Offers the values of `column` that contain `query`.
pub fn facet(table: &Table, settings: &Settings, column: &str, query: &str) -> Facet {
    let columns = table.columns().iter().map(|column| column.name().to_owned()).collect();
    let Some(column) = table.columns().iter().find(|own| own.name() == column) else {
        return Facet { columns, ..Facet::default() };
    };
    let (offers, more) = offers(column, table.rows(), query, MOST_VALUES);
    let extent = extent(column, settings);
    let note = match (offers.iter().all(|offer| offer.value.is_empty()), more) {
        (true, _) if extent.is_some() => {
            "To keep one number or date, give it as both ends of the range.".into()
        }
        (true, _) if offers.is_empty() => "No value contains that.".into(),
        (_, 0) => String::new(),
        (_, more) => format!("Search to find {}.", counted(more as u64, "more value")),
    };
    let value = |offer: Offer| (format!("{}={}", column.name(), offer.value), label(&offer));
    Facet {
        columns,
        column: column.name().into(),
        extent,
        values: offers.into_iter().map(value).collect(),
        note,
    }
}

fn label(Offer { value, spellings, rows }: &Offer) -> String {
    let name = match &spellings[..] {
        [] => "Empty cells".into(),
        [only] if only != value => format!("only “{only}”"),
        spellings => spellings.iter().join(" or "),
    };
    format!("{name} ({})", counted(*rows as u64, "row"))
}

fn extent(column: &Column, settings: &Settings) -> Option<[String; 2]> {
    let (cells, write): (_, fn(f64) -> String) = match column.kind() {
        Kind::Number => (column.numbers(settings).ok().map(|numbers| numbers.values), |end| end.to_string()),
        Kind::Date => (column.times(settings).ok().flatten(), |end| Format::Date.show(end)),
        Kind::Text | Kind::Empty => return None,
    };
    // Cells that could be read in two ways have no extent yet. A range on them puts the question.
    let finite = cells.iter().flat_map(|cells| cells.iter()).copied().filter(|cell| cell.is_finite());
    let ends = finite.minmax().into_option();
    Some(ends.map(|(least, most)| [least, most].map(write)).unwrap_or_default())
}
