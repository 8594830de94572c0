//! Finds where a table starts among the first rows of a text file or a sheet, and what its columns are.

use itertools::Itertools;

use super::nested::literal;
use super::{cell, levels};
use crate::stats::Ordered;

/// How many rows the layout is judged from.
pub const SAMPLE: usize = 200;
/// How many columns are looked at to tell a header from data.
const COLUMNS_JUDGED: usize = 40;

/// A row that is not blank.
#[derive(Clone)]
pub struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

pub struct Schema {
    /// Empty for a column without a name.
    pub names: Vec<String>,
    pub header: Option<Row>,
    /// Lines before this one are titles, comments or the header.
    pub first_line: u64,
    /// For each column, whether it holds lists or maps.
    pub nested: Vec<bool>,
}

impl Schema {
    pub fn find(rows: &[Row]) -> Self {
        let shape = Shape::of(rows);
        let first_data = rows.iter().position(|row| shape.is_data(row));
        if let Some(levels) = first_data.and_then(|first| levels::find(rows, first, shape.width)) {
            let (header, first_line) = (rows[levels.start].clone(), rows[levels.end - 1].line + 1);
            return Self::new(levels.names, Some(header), first_line, &rows[levels.end..]);
        }
        let header = match first_data {
            Some(first) => {
                shape.best_header(&rows[..first]).or(is_numeric_header(&rows[first..]).then_some(first))
            }
            None => shape.best_header(rows),
        };
        let body = &rows[header.map_or(first_data.unwrap_or(0), |index| index + 1)..];
        let header = header.map(|index| rows[index].clone());
        let names = match &header {
            Some(header) => names(header, body, shape.width),
            None => vec![String::new(); shape.width],
        };
        let first_line = header.as_ref().map_or(body.first().map_or(1, |row| row.line), |row| row.line + 1);
        Self::new(names, header, first_line, body)
    }

    fn new(names: Vec<String>, header: Option<Row>, first_line: u64, body: &[Row]) -> Self {
        let nested = (0..names.len()).map(|index| is_nested(body, index)).collect();
        Self { names, header, first_line, nested }
    }

    pub fn has_header(&self) -> bool {
        self.header.is_some()
    }
}

impl Row {
    pub fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", String::as_str)
    }

    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|text| !text.is_empty()).count()
    }

    /// A comment, or a line such as `Model: forest`.
    pub fn is_remark(&self) -> bool {
        self.is_comment() || self.cell(0).ends_with(':')
    }

    fn is_comment(&self) -> bool {
        is_comment(self.cell(0))
    }
}

pub fn is_comment(first_cell: &str) -> bool {
    (first_cell.starts_with('#') && !cell::is_missing(first_cell)) || first_cell.starts_with("//")
}

/// The commonest number of fields. Titles come first, so later rows win a tie.
pub fn usual_width(rows: &[Row]) -> usize {
    let mut widths = rows.iter().filter(|row| !row.is_comment()).map(|row| row.cells.len()).collect_vec();
    if widths.is_empty() {
        widths.extend(rows.last().map(|row| row.cells.len()));
    }
    // Rows of values outvote any number of lines of prose.
    let votes =
        |row: &Row| if row.cells.iter().take(COLUMNS_JUDGED).any(|text| is_value(text)) { 3 } else { 1 };
    let votes = rows.iter().map(|row| (row.cells.len(), votes(row))).into_grouping_map().sum();
    widths.into_iter().max_by_key(|width| votes[width]).unwrap_or(0)
}

/// A number, a date, a list or a map.
pub fn is_value(text: &str) -> bool {
    cell::is_value(text) || literal::parse(text).is_some()
}

pub fn is_blank(text: &str) -> bool {
    cell::is_missing(text) || cell::is_placeholder(text)
}

/// What the rows of data look like.
struct Shape {
    width: usize,
    /// How many cells are filled in most rows.
    filled: usize,
    /// The columns that hold numbers or dates.
    valued: Vec<usize>,
}

impl Shape {
    fn of(rows: &[Row]) -> Self {
        let width = usual_width(rows);
        let even = rows.iter().filter(|row| row.cells.len() == width).collect_vec();
        let later = &even[(even.len() / 2).max(even.len().saturating_sub(30))..];
        let holds_values = |&index: &usize| {
            let cells = later.iter().map(|row| row.cell(index)).filter(|text| !is_blank(text));
            cells.map(|text| if is_value(text) { 2 } else { -1 }).sum::<i32>() > 0
        };
        let ends = (0..width).filter(|index| index.min(&(width - 1 - index)) < &(COLUMNS_JUDGED / 2));
        let filled = later.iter().map(|row| row.filled()).ordered().nth(later.len() / 2).unwrap_or(0);
        Self { width, filled, valued: ends.filter(holds_values).collect() }
    }

    /// How many of the row's cells are words where the data has values.
    fn words(&self, row: &Row) -> usize {
        self.valued
            .iter()
            .map(|&index| row.cell(index))
            .filter(|text| !is_blank(text) && !is_value(text))
            .count()
    }

    fn is_data(&self, row: &Row) -> bool {
        let values = self.valued.iter().filter(|&&index| is_value(row.cell(index))).count();
        let is_setting = row.cell(0).ends_with(':') || (row.filled() <= 2 && self.filled > 3);
        values > 0 && self.words(row) == 0 && row.cells.len() >= self.width && !is_setting
    }

    /// The row most like a header: a cell for each column, words above the values, no gap below.
    fn best_header(&self, rows: &[Row]) -> Option<usize> {
        let is_wide = |row: &Row| {
            let unnamed_index = usize::from(self.filled > 2 || row.cell(0).is_empty());
            row.filled() + unnamed_index >= self.filled || (row.filled() > 1 && row.cells.len() == self.width)
        };
        let last_gap =
            rows.windows(2).rposition(|pair| pair[1].line > pair[0].line + 1).map_or(0, |at| at + 1);
        let rank = |&(index, row): &(usize, &Row)| {
            let is_plain = !row.is_remark();
            let is_near = !self.valued.is_empty() && index >= last_gap;
            let fits = row.cells.len().abs_diff(self.width) <= 1;
            // Of several comments, only the last can be the header that NumPy's savetxt writes.
            let place = if row.is_comment() { index } else { rows.len() - index };
            (is_plain, fits, row.filled().min(self.filled), self.words(row), is_near, place)
        };
        let could_be =
            |(_, row): &(usize, &Row)| is_wide(row) && (!row.is_comment() || self.fits_comment(row));
        rows.iter().enumerate().filter(could_be).max_by_key(rank).map(|(index, _)| index)
    }

    fn fits_comment(&self, row: &Row) -> bool {
        row.cells.len() == self.width || (row.cell(0) == "#" && row.cells.len() == self.width + 1)
    }
}

/// Whether the first row names its columns with rising numbers: classes 0, 1, 2 or levels 0.1, 0.9.
fn is_numeric_header(rows: &[Row]) -> bool {
    let [first, body @ ..] = rows else { return false };
    let number = |text: &str| text.parse::<f64>().ok();
    let below = |index| body.iter().map(move |row| row.cell(index));
    let (numbers, words): (Vec<_>, Vec<_>) =
        (0..first.cells.len()).partition(|&index| number(first.cell(index)).is_some());
    if numbers.len() < 2 || !numbers.iter().map(|&index| number(first.cell(index))).is_sorted_by(|a, b| a < b)
    {
        return false;
    }
    let counts_up = numbers.iter().enumerate().all(|(count, &index)| first.cell(index) == count.to_string());
    let all_fractions = |&index: &usize| below(index).all(|text| text.contains(['.', ',']));
    let names_labels = |&index: &usize| {
        body.len() >= 10
            && below(index).all(|text| text != first.cell(index))
            && below(index).unique().count() * 3 <= body.len()
    };
    let has_index = first.cell(0).is_empty() && body.first().is_some_and(|row| row.cell(0) == "0");
    (counts_up && !body.is_empty() && (has_index || numbers.iter().any(all_fractions)))
        || (!words.is_empty()
            && words.iter().all(names_labels)
            && numbers.len() + words.len() > 2
            && counts_up)
}

fn names(header: &Row, body: &[Row], width: usize) -> Vec<String> {
    let mut names = header.cells.clone();
    if names[0] == "#" && names.len() == width + 1 {
        names.remove(0);
    } else if let Some(name) = names[0].strip_prefix("# ") {
        names[0] = name.to_owned();
    }
    let even = || body.iter().filter(|row| row.cells.len() == width);
    let has_row_names =
        even().any(|row| !row.cell(width - 1).is_empty()) && even().map(|row| row.cell(0)).all_unique();
    if names.len() + 1 == width && has_row_names {
        names.insert(0, String::new());
    }
    names
}

fn is_nested(body: &[Row], index: usize) -> bool {
    let filled = || body.iter().map(|row| row.cell(index)).filter(|text| !is_blank(text));
    let nested = filled().filter(|text| literal::parse(text).is_some()).count();
    nested > 0 && nested * 10 >= filled().count() * 9
}
