//! Turns the rows of a text file or a sheet into columns, accounting for every line that is not data.

use std::borrow::Cow;

use super::cell::{self, vector};
use super::column::{Builder, Column};
use super::header::{self, Layout};
use super::remarks::{Lines, Tally};
use super::{Table, limits};
use crate::Error;

pub struct Grid {
    layout: Layout,
    fields: Vec<Field>,
    /// The number of columns once vectors are spread out.
    width: usize,
    lines: Lines,
    skipped: Tally,
    noted: Tally,
    /// Rows that are a footer, unless more data follows.
    held: Vec<(u64, Vec<Cow<'static, str>>)>,
    /// A row that began with "Total" turned out to be data, so later ones are too.
    totals_are_data: bool,
}

/// Collects one field of each row: as one column, or as one for each element of its vectors.
enum Field {
    Single(Builder),
    Vector(Vec<Builder>),
}

impl Field {
    pub fn new(vector_length: Option<usize>) -> Self {
        match vector_length {
            Some(length) => Self::Vector((0..length).map(|_| Builder::default()).collect()),
            None => Self::Single(Builder::default()),
        }
    }

    pub fn extend<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        match self {
            Self::Single(builder) => builder.extend(cells),
            Self::Vector(builders) => cells.for_each(|text| push_vector(builders, text)),
        }
    }

    pub fn into_columns(self, name: &str) -> Vec<Column> {
        match self {
            Self::Single(builder) => vec![Column::new(name.to_owned(), builder)],
            Self::Vector(builders) => {
                let name = if name.is_empty() { "vector" } else { name };
                let column = |(index, builder)| Column::new(format!("{name}_{index}"), builder);
                builders.into_iter().enumerate().map(column).collect()
            }
        }
    }
}

/// A cell that is not a vector of the right length is a bad cell in each of the columns.
fn push_vector(builders: &mut [Builder], text: &str) {
    let elements: Vec<&str> = vector::elements(text).into_iter().flatten().collect();
    if elements.len() == builders.len() {
        builders.iter_mut().zip(elements).for_each(|(builder, element)| builder.push(element));
    } else {
        let bad = if cell::is_missing(text) { String::new() } else { format!("{} values", elements.len()) };
        builders.iter_mut().for_each(|builder| builder.push(&bad));
    }
}

impl Grid {
    /// A footer is never longer than this many rows.
    const FOOTER: usize = 20;

    pub fn new(layout: Layout) -> Result<Self, Error> {
        let width = layout.vectors.iter().map(|length| length.unwrap_or(1)).sum();
        limits::check_shape(0, width)?;
        Ok(Self {
            fields: layout.vectors.iter().copied().map(Field::new).collect(),
            layout,
            width,
            lines: Lines::default(),
            skipped: Tally::default(),
            noted: Tally::default(),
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
            if header.is_none_or(|header| header.line != line) {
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
        let rows = cells.len() / width;
        self.lines.extend(first_line, rows);
        limits::check_shape(self.lines.rows(), self.width)?;
        for (index, field) in self.fields.iter_mut().enumerate() {
            field.extend(cells.chunks_exact(width).map(|row| row[index]));
        }
        Ok(rows)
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
        for (index, field) in self.fields.iter_mut().enumerate() {
            let text = cells.get(index).map_or("", |text| text);
            if text.len() > limits::CELL_LENGTH {
                return Err(limits::long_cell(line));
            }
            field.extend(std::iter::once(text));
        }
        self.lines.extend(line, 1);
        limits::check_shape(self.lines.rows(), self.width)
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
            self.skipped.add("more fields than the header", line);
            return false;
        }
        if cells.len() < named {
            self.noted.add("Read the last cells of a short row as missing", line);
        }
        true
    }

    pub fn finish(mut self) -> Result<Table, Error> {
        self.held.iter().for_each(|(line, _)| self.noted.add("Passed over a total or a footer", *line));
        let mut notes: Vec<String> = self.noted.sentences().collect();
        if !self.layout.has_header() {
            notes.push("The file has no header, so its columns are named by their places.".to_owned());
        }
        let fields = self.fields.into_iter().zip(&self.layout.names);
        let columns = fields.flat_map(|(field, name)| field.into_columns(name)).collect();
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
