//! The user's own rows, every one as it was written, with results added.

use std::borrow::Cow;
use std::sync::Arc;

use super::spreadsheet::number;
use crate::Error;
use crate::predictions::Predictions;
use crate::table::{Column, Records, Table};

/// The last column of a download. It is empty for a row that was used.
const NOTE_COLUMN: &str = "plumbline_note";

/// A cell of a download.
#[derive(Clone)]
pub enum Cell<'a> {
    Text(Cow<'a, str>),
    Number(f64),
}

impl Cell<'_> {
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => text.as_ref().into(),
            Self::Number(value) => number(*value).into(),
        }
    }
}

impl From<f64> for Cell<'_> {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<bool> for Cell<'_> {
    fn from(is_so: bool) -> Self {
        Self::Number(f64::from(is_so))
    }
}

pub const BLANK: Cell = Cell::Text(Cow::Borrowed(""));

pub type Results = Vec<Cell<'static>>;

/// A table row's results, if it has any, and why it was not used, if it was not.
type OfRow<'a> = dyn FnMut(usize) -> (Results, Option<Arc<str>>) + 'a;

/// Columns to put on the right of a table.
pub struct Added<'a> {
    table: &'a Table,
    names: Vec<String>,
    /// The table rows to write, where that is not all of them in order.
    only: Option<Vec<usize>>,
    of_row: Box<OfRow<'a>>,
}

impl<'a> Added<'a> {
    pub fn new(table: &'a Table, names: Vec<String>, of_row: Box<OfRow<'a>>) -> Self {
        Self { table, names, only: None, of_row }
    }

    /// Results for every case, with or without an outcome.
    pub fn to_cases(
        predictions: &'a Predictions,
        names: Vec<String>,
        mut of_case: Box<dyn FnMut(usize) -> Results + 'a>,
    ) -> Result<Self, Error> {
        let fates = predictions.fates()?;
        let of_row = move |row: usize| {
            (
                fates[row].case.map(|case| of_case(case as usize)).unwrap_or_default(),
                fates[row].reason.clone(),
            )
        };
        Ok(Self::new(&predictions.table, names, Box::new(of_row)))
    }

    pub fn only(self, rows: Vec<usize>) -> Self {
        Self { only: Some(rows), ..self }
    }

    /// Hands over the header and then each row. Returns how many unreadable lines it had to leave out.
    pub fn write(mut self, originals: &[Option<Records>], sink: &mut dyn FnMut(&[Cell])) -> u64 {
        let own = Own::new(self.table, originals);
        let mut header = own.header();
        for name in self.names.iter().map(String::as_str).chain([NOTE_COLUMN]) {
            // A downloaded file may be dropped again, and then has these columns already.
            let mut names = (1..).map(|copy| if copy == 1 { name.into() } else { format!("{name}_{copy}") });
            header.extend(names.find(|name| !header.contains(name)));
        }
        let mut cells: Vec<Cell> = header.iter().map(|name| Cell::Text(name.clone().into())).collect();
        sink(&cells);
        let mut finish = |cells: &mut Vec<Cell>, note: &str| {
            cells.resize(header.len() - 1, BLANK);
            cells.push(Cell::Text(note.to_owned().into()));
            sink(cells);
        };

        let whole = own.whole.filter(|_| self.only.is_none());
        let mut broken = whole.into_iter().flat_map(Records::broken).peekable();
        let problems = self.table.problems().iter().map(|problem| problem.count).sum();
        let left_out = if whole.is_none() && self.only.is_none() { problems } else { 0 };
        let rows = self.only.take().unwrap_or_else(|| (0..self.table.rows()).collect());
        for row in rows.into_iter().map(Some).chain([None]) {
            let line = row.map_or(u64::MAX, |row| self.table.line(row));
            while let Some((record, at, fault)) = broken.next_if(|&(_, at, _)| at <= line) {
                if let Some(file) = whole.filter(|_| at < line) {
                    finish(&mut record_cells(file, record).collect(), fault);
                }
            }
            let Some(row) = row else { break };
            let (results, note) = (self.of_row)(row);
            cells.clear();
            own.fill(row, &mut cells);
            cells.extend(results);
            finish(&mut cells, note.as_deref().unwrap_or_default());
        }
        left_out
    }
}

fn record_cells(file: &Records, record: usize) -> impl Iterator<Item = Cell<'_>> {
    (0..file.header.len()).map(move |field| Cell::Text(file.cell(record, field).into()))
}

/// The user's cells: from the file's text where there is one, and otherwise as its format stored them.
struct Own<'a> {
    table: &'a Table,
    originals: Vec<&'a Records>,
    /// The file that the table is, if it is only one.
    whole: Option<&'a Records>,
    /// By column and then by file, the field of the same name.
    fields: Vec<Vec<Option<usize>>>,
}

impl<'a> Own<'a> {
    fn new(table: &'a Table, files: &'a [Option<Records>]) -> Self {
        let originals: Vec<&Records> = files.iter().flatten().collect();
        let whole = originals.first().copied().filter(|_| files.len() == 1 && table.is_of_one_file());
        let field = |column: &Column, file: &Records| {
            let mut alike =
                (0..file.header.len()).filter(|&at| file.header[at].eq_ignore_ascii_case(column.name()));
            alike.next().filter(|_| alike.next().is_none())
        };
        let columns = table.columns().iter().filter(|_| whole.is_none());
        let fields =
            columns.map(|column| originals.iter().map(|file| field(column, file)).collect()).collect();
        Self { table, originals, whole, fields }
    }

    fn header(&self) -> Vec<String> {
        let of_table = || self.table.columns().iter().map(|column| column.name().to_owned()).collect();
        self.whole.map_or_else(of_table, |file| file.header.clone())
    }

    fn fill(&self, row: usize, cells: &mut Vec<Cell<'a>>) {
        if let Some(file) = self.whole {
            let record = file.find(self.table.line(row)).expect("every row starts a record of its file");
            return cells.extend(record_cells(file, record));
        }
        for (column, fields) in self.table.columns().iter().zip(&self.fields) {
            let as_written = || {
                let (name, line) = self.table.origin(column, row)?;
                let at = self.originals.iter().position(|file| file.file == name)?;
                Some(self.originals[at].cell(self.originals[at].find(line)?, fields[at]?).into())
            };
            cells.push(Cell::Text(as_written().unwrap_or_else(|| column.stored(row))));
        }
    }
}
