//! Bytes to typed columns, plus a list of problems.

mod cell;
mod column;
mod combine;
#[cfg(feature = "formats")]
mod formats;
mod found;
mod grid;
mod header;
mod levels;
pub mod limits;
mod missing;
mod nested;
pub mod parts;
mod remarks;
mod source;
mod text;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Error;
pub use cell::date::{MONTHS, iso_period};
pub use cell::{MISSING_WORDS, PADDING, PLACEHOLDERS, is_value};
use column::Builder;
pub use column::{Column, Element, Kind, Labels, Numbers, names_versions};
#[cfg(feature = "formats")]
pub use formats::{frame, read_any};
pub use found::Found;
pub use parts::PART_COLUMN;
use remarks::Lines;
pub use remarks::{Note, Problem};
pub use source::{Failure, check_size, read, records};
pub use text::Records;

/// A column of numbers, shared and never copied.
pub type Values = Arc<Vec<f64>>;

/// At least one row and one column. Names are trimmed, NFC, not empty and unique. A copy shares its cells.
#[derive(Clone)]
pub struct Table {
    columns: Vec<Column>,
    lines: Lines,
    problems: Vec<Problem>,
    notes: Vec<Note>,
    keys: Vec<String>,
    /// Files were set side by side on no evidence but their lengths.
    pub is_by_order: bool,
}

impl Table {
    fn new(
        mut columns: Vec<Column>,
        lines: Lines,
        problems: Vec<Problem>,
        mut notes: Vec<Note>,
    ) -> Result<Self, Error> {
        columns.retain(|column| !column.name.is_empty() || column.kind() != Kind::Empty);
        if columns.first().is_none_or(|column| column.rows() == 0) {
            return Err(problems.first().map_or_else(no_rows, |Problem { reason, lines, .. }| {
                Error::new(format!(
                    "No line of the file could be read as a row. On line {}: {reason}.",
                    lines[0]
                ))
            }));
        }
        notes.extend(make_names_unique(&mut columns).map(Note::from));
        column::share_decimal_mark(&columns);
        Ok(Self { columns, lines, problems, notes, keys: Vec::new(), is_by_order: false })
    }

    pub fn rows(&self) -> usize {
        self.lines.rows()
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The line of its file on which a row starts, from 1. In a format without lines, the row's number.
    pub fn line(&self, row: usize) -> u64 {
        self.lines.get(row)
    }

    /// Where a row starts, for a message: "line 7", or among several files "line 7 of test.csv".
    pub fn place(&self, row: usize) -> String {
        self.lines.place(row).unwrap_or_default()
    }

    /// The same for one cell, which a join may have brought from another file.
    pub fn place_of(&self, column: &Column, row: usize) -> String {
        column.lines.as_ref().and_then(|lines| lines.place(row)).unwrap_or_else(|| self.place(row))
    }

    /// The file and line of a cell, where the table was made from several files.
    pub fn origin<'a>(&'a self, column: &'a Column, row: usize) -> Option<(&'a str, u64)> {
        column.lines.as_deref().unwrap_or(&self.lines).origin(row)
    }

    /// Whether its rows are those of one file, with nothing stacked or joined.
    pub fn is_of_one_file(&self) -> bool {
        self.lines.origin(0).is_none() && self.columns.iter().all(|column| column.lines.is_none())
    }

    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Sentences on what was done to read the file, such as title lines passed over.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// A copy with one more text column, whose value joins the labels of these: `sigma=0.1, C=2`.
    /// It is missing where they all are. Names that the table lacks are passed over.
    pub fn with_combined(&self, name: &str, columns: &[&str]) -> Self {
        let labelled = |name: &&str| {
            let column = &self.columns[self.position(name)?];
            Some((column.name(), column.labels(usize::MAX)?))
        };
        let columns: Vec<_> = columns.iter().filter_map(labelled).collect();
        let cell = |row: usize| {
            let mut text = String::new();
            for (name, labels) in &columns {
                if let Some(label) = labels.names.get(labels.code(row) as usize) {
                    text.extend([if text.is_empty() { "" } else { ", " }, name, "=", label]);
                }
            }
            text
        };
        self.with_column(name, (0..self.rows()).map(cell))
    }

    /// With a column's other rows emptied, or without the column if that leaves none.
    pub fn keeping(mut self, name: &str, is_kept: &dyn Fn(usize) -> bool) -> Self {
        let rows: Vec<u32> =
            (0..self.rows()).map(|row| if is_kept(row) { row as u32 } else { u32::MAX }).collect();
        match self.position(name) {
            Some(at) if rows.iter().all(|&row| row == u32::MAX) => _ = self.columns.remove(at),
            Some(at) => self.columns[at] = self.columns[at].take(&rows),
            None => {}
        }
        self
    }

    /// A copy with one more column, from a cell for each row.
    pub fn with_column(&self, name: &str, cells: impl IntoIterator<Item = String>) -> Self {
        let (mut table, mut column) = (self.clone(), Builder::default());
        cells.into_iter().for_each(|cell| column.push(&cell));
        let mut column = Column::new(name.to_owned(), column);
        column.is_added = true;
        table.columns.push(column);
        make_names_unique(&mut table.columns);
        table
    }

    fn lost_characters(&self, encoding: &str) -> Option<Note> {
        let lost = |column: &&Column| {
            column.has_lost_characters() || column.name.contains(char::REPLACEMENT_CHARACTER)
        };
        let name = self.columns.iter().find(lost)?.name();
        Some(Note::warning(format!(
            "Column “{name}” has bytes that are not {encoding}, shown as �, so values that differ only there count as one."
        )))
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name() == name)
    }
}

/// Names a nameless column by its place and numbers repeated names, with a note on the first repeat.
fn make_names_unique(columns: &mut [Column]) -> Option<String> {
    for (index, column) in columns.iter_mut().enumerate() {
        let name = cell::normalise(cell::trim(&column.name));
        column.name = if name.is_empty() { format!("column {}", index + 1) } else { name };
    }
    let mut taken: FxHashSet<String> = columns.iter().map(|column| column.name.clone()).collect();
    let mut uses = FxHashMap::<String, usize>::default();
    let mut note = None;
    for Column { name, .. } in columns {
        let count = uses.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            while !taken.insert(format!("{name} ({count})")) {
                *count += 1;
            }
            note.get_or_insert(format!(
                "Columns share the name “{name}”, so the second is “{name} ({count})”."
            ));
            *name = format!("{name} ({count})");
        }
    }
    note
}

fn no_rows() -> Error {
    Error::new("The file is empty: it has no rows of data.")
}
