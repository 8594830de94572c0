//! Turns the rows of a text file or a sheet into columns, accounting for every line that is not data.

use std::borrow::Cow;

use super::cell;
use super::column::{Builder, Column};
use super::header::{self, Schema};
use super::nested::{self, Branch, Tree, literal};
use super::remarks::{Lines, Problems};
use super::{Table, limits};
use crate::Error;

pub const TOO_MANY_FIELDS: &str = "more fields than the header";

pub struct Grid {
    layout: Schema,
    fields: Vec<Field>,
    lines: Lines,
    skipped: Problems,
    noted: Problems,
    /// Rows that are a footer, unless more data follows.
    held: Vec<(u64, Vec<Cow<'static, str>>)>,
    /// A row that began with "Total" turned out to be data, so later ones are too.
    totals_are_data: bool,
}

/// Collects one field of each row.
enum Field {
    Single(Builder),
    Nested(Tree),
}

impl Field {
    fn tree(&mut self) -> Option<&mut Tree> {
        match self {
            Self::Single(_) => None,
            Self::Nested(tree) => Some(tree),
        }
    }

    fn finish(self, rows: usize) -> Option<Branch> {
        match self {
            Self::Single(builder) => Some(Column::new(String::new(), builder).into()),
            Self::Nested(tree) => tree.finish(rows),
        }
    }
}

impl Grid {
    /// A footer is never longer than this many rows.
    const FOOTER: usize = 20;

    pub fn new(layout: Schema) -> Result<Self, Error> {
        limits::check_shape(0, layout.names.len())?;
        let field = |&is_nested| {
            if is_nested { Field::Nested(Tree::default()) } else { Field::Single(Builder::default()) }
        };
        Ok(Self {
            fields: layout.nested.iter().map(field).collect(),
            layout,
            lines: Lines::default(),
            skipped: Problems::default(),
            noted: Problems::default(),
            held: Vec::new(),
            totals_are_data: false,
        })
    }

    /// Takes the trimmed cells of any line, those above the data included.
    #[inline]
    pub fn push(&mut self, line: u64, cells: &[Cow<str>]) -> Result<(), Error> {
        let Some(first) = cells.iter().find(|text| !text.is_empty()) else { return Ok(()) };
        let header = self.layout.header.as_ref();
        if line < self.layout.first_line {
            if header.is_none_or(|header| line < header.line) {
                self.noted.add("Passed over the text above the table", line);
            }
        } else if header.is_some_and(|header| repeats(&header.cells, cells)) {
            self.noted.add("Passed over a repeat of the header", line);
        } else if header::is_comment(first) && (cells.len() != self.fields.len() || first.starts_with("# ")) {
            self.noted.add("Passed over a comment", line);
        } else if self.may_be_footer(first, cells) && self.held.len() < Self::FOOTER {
            self.held.push((line, cells.iter().map(|text| text.to_string().into()).collect()));
        } else {
            if !self.held.is_empty() {
                self.release_held()?;
            }
            self.push_data(line, cells)?;
        }
        Ok(())
    }

    /// Whether rows from this line on can go straight to their columns.
    pub fn takes_runs(&self, line: u64) -> bool {
        line >= self.layout.first_line && self.held.is_empty()
    }

    /// Whether a line is surely a whole row of data: no blank, comment, footer or repeat of the header.
    #[inline]
    pub fn is_ordinary(&self, cells: &[&str]) -> bool {
        let [first, rest @ ..] = cells else { return false };
        let is_number = first.as_bytes().first().is_some_and(u8::is_ascii_digit);
        let is_label = || {
            let is_alone = rest.iter().all(|text| text.is_empty());
            !first.is_empty() && !is_alone && !header::is_comment(first) && !is_total(first)
        };
        cells.len() == self.fields.len()
            && (is_number || is_label())
            && self.layout.header.as_ref().is_none_or(|header| header.cells[0] != *first)
    }

    /// Takes the cells of ordinary rows on consecutive lines, and says how many rows they make.
    /// Going column by column keeps each loop to one kind of cell.
    #[inline(never)]
    pub fn push_run(&mut self, first_line: u64, cells: &[&str]) -> Result<usize, Error> {
        let width = self.fields.len();
        let (first_row, rows) = (self.lines.rows(), cells.len() / width);
        self.lines.extend(first_line, rows);
        limits::check_shape(self.lines.rows(), width)?;
        for index in 0..width {
            let cells = cells.chunks_exact(width).map(|row| row[index]);
            match &mut self.fields[index] {
                Field::Single(builder) => builder.extend(cells),
                Field::Nested(_) => self.push_nested(index, first_row, &mut { cells })?,
            }
        }
        Ok(rows)
    }

    fn push_nested(
        &mut self,
        index: usize,
        first_row: usize,
        cells: &mut dyn Iterator<Item = &str>,
    ) -> Result<(), Error> {
        for (row, text) in (first_row..).zip(cells).filter(|(_, text)| !header::is_blank(text)) {
            let (Some(tree), Some(value)) = (self.fields[index].tree(), literal::parse(text)) else {
                let name = &self.layout.names[index];
                let reason =
                    format!("Read a cell of “{name}” as missing, as it is no list or map like the others");
                self.noted.add(&reason, self.lines.get(row));
                continue;
            };
            if !tree.push(row, &value)? {
                self.noted.add(nested::REPEATED_KEY, self.lines.get(row));
            }
        }
        let singles = self.layout.nested.iter().filter(|&&is_nested| !is_nested).count();
        nested::make_room(self.fields.iter_mut().filter_map(Field::tree), singles, self.lines.rows())
            .map(drop)
    }

    pub fn skip(&mut self, line: u64, reason: &str) {
        if line >= self.layout.first_line {
            self.skipped.add(reason, line);
        }
    }

    #[inline]
    fn may_be_footer(&self, first: &str, cells: &[Cow<str>]) -> bool {
        let is_alone = || self.fields.len() > 1 && cells.iter().skip(1).all(|text| text.is_empty());
        let is_prose = || {
            !cell::is_value(first) && !cell::is_missing(first) && (cells.len() == 1 || first.contains(' '))
        };
        !first.starts_with(|c: char| c.is_ascii_digit() && cells.len() > 1)
            && ((is_total(first) && !self.totals_are_data) || (is_alone() && is_prose()))
    }

    fn release_held(&mut self) -> Result<(), Error> {
        for (line, cells) in std::mem::take(&mut self.held) {
            self.totals_are_data |= cells.iter().any(|text| is_total(text));
            self.push_data(line, &cells)?;
        }
        Ok(())
    }

    #[inline]
    fn push_data(&mut self, line: u64, cells: &[Cow<str>]) -> Result<(), Error> {
        if cells.len() != self.fields.len() && !self.admits_ragged(line, cells) {
            return Ok(());
        }
        self.lines.extend(line, 1);
        for index in 0..self.fields.len() {
            let text = cells.get(index).map_or("", |text| text);
            match &mut self.fields[index] {
                _ if text.len() > limits::CELL_LENGTH => return Err(limits::long_cell(line)),
                Field::Single(builder) => builder.push(text),
                Field::Nested(_) => {
                    self.push_nested(index, self.lines.rows() - 1, &mut std::iter::once(text))?
                }
            }
        }
        limits::check_shape(self.lines.rows(), self.fields.len())
    }

    #[cold]
    fn admits_ragged(&mut self, line: u64, cells: &[Cow<str>]) -> bool {
        let named = self
            .layout
            .names
            .iter()
            .rposition(|name| !name.is_empty())
            .map_or(self.fields.len(), |at| at + 1);
        if cells.iter().skip(self.fields.len()).any(|text| !text.is_empty()) {
            self.skipped.add(TOO_MANY_FIELDS, line);
            return false;
        }
        if cells.len() < named {
            self.noted.add("Read the last cells of a short row as missing", line);
        }
        true
    }

    pub fn finish(mut self) -> Result<Table, Error> {
        self.held.iter().for_each(|(line, _)| self.noted.add("Passed over a total or a footer", *line));
        let mut notes: Vec<_> = self.noted.sentences().collect();
        if !self.layout.has_header() {
            notes.push("The file has no header, so its columns are named by their places.".to_owned().into());
        }
        let rows = self.lines.rows();
        let branches = self.fields.into_iter().map(|field| field.finish(rows));
        let (columns, left_out) =
            nested::flatten(self.layout.names.into_iter().zip(branches).collect(), rows)?;
        notes.extend(left_out);
        Table::new(columns, self.lines, self.skipped.0, notes)
    }
}

#[inline]
fn repeats(header: &[String], cells: &[Cow<str>]) -> bool {
    // A header of numbers could also be a row of data.
    header.len() == cells.len()
        && header.iter().zip(cells).all(|(name, text)| name == text)
        && !header.iter().all(|name| cell::is_value(name))
}

fn is_total(text: &str) -> bool {
    const WORDS: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(text.trim_end_matches(':')))
}
