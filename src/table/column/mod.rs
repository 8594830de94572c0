//! One column, read as numbers, labels or times on demand.

mod builder;
mod cells;
mod dictionary;
mod labels;
mod notation;
mod padded;
mod part;
mod plain;
#[cfg(feature = "formats")]
mod precision;
mod shortcuts;
mod storage;
mod times;

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;

use super::Values;
use super::remarks::Lines;
use crate::{Error, settings::Settings};
pub(super) use builder::Builder;
pub use labels::Labels;
pub(super) use padded::Padded;
use part::Part;
#[cfg(feature = "formats")]
pub(super) use precision::Precision;
pub(super) use storage::Texts;

/// What most of a column's filled cells are. A few stray cells do not change it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number,
    Date,
    Text,
    Empty,
}

/// A copy shares its cells.
#[derive(Clone)]
pub struct Column {
    pub(super) name: String,
    pub(super) element: Option<Element>,
    /// It was worked out from other columns, and is not in the file.
    pub is_added: bool,
    /// Where its cells are from, if it was joined on from another file.
    pub(super) lines: Option<Arc<Lines>>,
    /// One for each file that the table was stacked from.
    parts: Vec<Arc<Part>>,
    /// The row after each part's last.
    ends: Vec<usize>,
}

/// A column's place in the list, vector, array or map that it came from.
#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    /// The name that its siblings share: its own, with the first index or the label taken out.
    pub list: String,
    /// That index or label.
    pub key: String,
}

#[derive(Clone)]
pub struct Numbers {
    /// NaN where the cell is missing or not a number; `inf` and `-inf` are kept. `35%` is 0.35.
    pub values: Values,
    /// The cells had percent signs, so they are already fractions.
    pub had_percent_sign: bool,
}

pub fn names_versions(column: &str) -> bool {
    has_word(column, &["version", "release", "build", "icd", "code"])
}

fn has_word(column: &str, words: &[&str]) -> bool {
    column.to_lowercase().split(|letter: char| !letter.is_alphabetic()).any(|word| words.contains(&word))
}

impl Column {
    pub(super) fn new(name: String, cells: Builder) -> Self {
        let part = Part::new(cells);
        let ends = vec![part.cells.len()];
        Self {
            name: String::new(),
            element: None,
            is_added: false,
            lines: None,
            ends,
            parts: vec![part.into()],
        }
        .named(name, None)
    }

    pub(super) fn named(mut self, name: String, element: Option<Element>) -> Self {
        if names_versions(&name) || has_word(&name, &["grade", "rating"]) && !has_word(&name, &["date"]) {
            self.parts
                .iter_mut()
                .for_each(|part| _ = part.as_versions().map(|versions| *part = versions.into()));
        }
        if has_word(&name, &["months", "days", "weeks", "years"]) {
            self.parts
                .iter_mut()
                .for_each(|part| _ = part.as_lengths().map(|lengths| *part = lengths.into()));
        }
        Self { name, element, ..self }
    }

    /// The same cells under another name.
    pub fn called(&self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self.clone() }
    }

    pub fn element(&self) -> Option<&Element> {
        self.element.as_ref()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn kind(&self) -> Kind {
        let mut kinds = self.parts.iter().map(|part| part.kind).filter(|&kind| kind != Kind::Empty);
        let first = kinds.next().unwrap_or(Kind::Empty);
        if kinds.all(|kind| kind == first) { first } else { Kind::Text }
    }

    /// Works on any kind. A column of many different numbers is shared; any other is made when asked
    /// for, and shared while it is held. Fails, with choices, only when the cells are ambiguous (1,234)
    /// and no setting settles it.
    pub fn numbers(&self, settings: &Settings) -> Result<Numbers, Error> {
        let parts: Vec<_> = self.parts.iter().map(|part| part.numbers(&self.name, settings)).try_collect()?;
        let filled = || parts.iter().zip(&self.parts).filter(|(_, part)| part.kind != Kind::Empty);
        let had_percent_sign =
            filled().next().is_some() && filled().all(|(numbers, _)| numbers.had_percent_sign);
        Ok(Numbers { values: join(parts.into_iter().map(|part| part.values).collect()), had_percent_sign })
    }

    /// Any kind as categories; `None`, quickly, when there are more than `most` different values.
    pub fn labels(&self, most: usize) -> Option<Labels> {
        Labels::of(&self.parts, most)
    }

    /// Seconds since 1970 UTC, NaN where missing or not a date. Number columns are read as epochs,
    /// yyyymmdd or years; `Ok(None)` for plain numbers that are none of these (step 1, 2, 3), and for text.
    /// Fails, with choices, when day-first and month-first both fit and no setting settles it.
    pub fn times(&self, settings: &Settings) -> Result<Option<Values>, Error> {
        let parts: Vec<_> = self.parts.iter().map(|part| part.times(&self.name, settings)).try_collect()?;
        Ok(parts.into_iter().collect::<Option<_>>().filter(|_| self.kind() != Kind::Empty).map(join))
    }

    pub fn is_missing(&self, row: usize) -> bool {
        let (part, row) = self.locate(row);
        part.is_missing(row)
    }

    /// The cell for previews and messages; empty when missing.
    pub fn text(&self, row: usize) -> Cow<'_, str> {
        let (part, row) = self.locate(row);
        Some(part.cells.text(row)).filter(|text| !part.means_missing(text)).unwrap_or_default()
    }

    /// The word, such as `NA`, for which a cell of a text column counts as missing.
    pub fn missing_word(&self, row: usize) -> Option<Cow<'_, str>> {
        let (part, row) = self.locate(row);
        Some(part.cells.text(row))
            .filter(|text| part.kind == Kind::Text && !text.is_empty() && part.means_missing(text))
    }

    /// The cell as its file had it, even where it means none. A number is in its shortest form.
    pub fn stored(&self, row: usize) -> Cow<'_, str> {
        let (part, row) = self.locate(row);
        part.unblanked.as_ref().map_or(&part.cells, |(cells, _)| cells).text(row)
    }

    /// The values that the user says mean none.
    pub fn missing_values(&self) -> Vec<String> {
        let lists = self.parts.iter().filter_map(|part| part.unblanked.as_ref());
        lists.flat_map(|(_, values)| values.iter().cloned()).collect()
    }

    pub fn rows(&self) -> usize {
        self.ends[self.ends.len() - 1]
    }

    pub(super) fn empty(rows: usize) -> Self {
        Padded::default().finish(rows)
    }

    /// The cells of one column after another's, with no name yet.
    pub(super) fn stack<'a>(columns: impl Iterator<Item = &'a Self>) -> Self {
        let parts = columns.flat_map(|column| &column.parts).cloned().collect_vec();
        let mut rows = 0;
        let ends = parts.iter().map(|part| {
            rows += part.cells.len();
            rows
        });
        Self { name: String::new(), element: None, is_added: false, lines: None, ends: ends.collect(), parts }
    }

    /// The cells of these rows. Those past the end are empty.
    pub(super) fn take(&self, rows: &[u32]) -> Self {
        let mut cells = Builder::default();
        for &row in rows {
            if (row as usize) < self.rows() {
                self.copy_cell(row as usize, &mut cells)
            } else {
                cells.push("")
            }
        }
        let lines = self.lines.as_ref().map(|lines| lines.take(rows).into());
        Self { element: self.element.clone(), lines, ..Self::new(self.name.clone(), cells) }
    }

    pub(super) fn copy_cell(&self, row: usize, to: &mut Builder) {
        let (part, row) = self.locate(row);
        part.copy_cell(row, to);
    }

    /// Makes some values missing, and some words that usually mean "none" names.
    pub(super) fn set_missing(&mut self, missing: &[String], names: &[String], settings: &Settings) {
        for part in &mut self.parts {
            if let Some(changed) = part.with_missing(missing, names, settings) {
                *part = changed.into();
            }
        }
    }

    /// Whether its format marked the cells as strings.
    pub(super) fn has_strings(&self) -> bool {
        self.parts.iter().any(|part| part.names.are_strings)
    }

    /// Whether decoding had to replace some of its bytes.
    pub(super) fn has_lost_characters(&self) -> bool {
        self.parts.iter().any(|part| part.cells.texts().contains(char::REPLACEMENT_CHARACTER))
    }

    #[inline]
    fn locate(&self, row: usize) -> (&Part, usize) {
        let index = self.ends.partition_point(|&end| end <= row);
        (&self.parts[index], row - index.checked_sub(1).map_or(0, |before| self.ends[before]))
    }
}

/// Lets a column of cells such as 1,234 follow the decimal mark of the others, where they all agree.
pub(super) fn share_decimal_mark(columns: &[Column]) {
    let numeric = columns.iter().flat_map(|column| &column.parts).filter(|part| part.kind == Kind::Number);
    if let Ok(mark) = numeric.filter_map(|part| part.notation().proven).all_equal_value() {
        columns.iter().flat_map(|column| &column.parts).for_each(|part| _ = part.mark_elsewhere.set(mark));
    }
}

fn join(parts: Vec<Values>) -> Values {
    match parts.as_slice() {
        [only] => only.clone(),
        _ => parts.iter().map(|part| part.as_slice()).collect_vec().concat().into(),
    }
}
