//! Excel workbooks, read cell by cell so that an empty corner of a sheet costs nothing.

use std::borrow::Cow;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use itertools::Itertools;

use super::damaged;
use crate::Error;
use crate::table::cell::{self, number::shortest};
use crate::table::grid::Grid;
use crate::table::header::{self, Layout, Row};
use crate::table::{Kind, Table, limits};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// Reads the visible sheet with the most numbers.
pub fn read(bytes: &[u8]) -> Result<Table, Error> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|error| damaged("xlsx", error))?;
    let sheets = workbook.sheets_metadata().iter();
    let visible =
        sheets.filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
    let numbers =
        |table: &Table| table.rows() * table.columns().iter().filter(|c| c.kind() == Kind::Number).count();
    let (mut best, mut filled) = (None::<(String, Table)>, Vec::new());
    for name in visible.map(|sheet| sheet.name.clone()).unique().collect_vec() {
        let Some(table) = read_sheet(&mut workbook, &name)? else { continue };
        filled.push(name.clone());
        if best.as_ref().is_none_or(|(_, best)| numbers(&table) > numbers(best)) {
            best = Some((name, table));
        }
    }
    let (name, mut table) =
        best.ok_or_else(|| Error::new("The workbook is empty: no sheet has rows of data."))?;
    if filled.len() > 1 {
        let others = filled.iter().filter(|other| **other != name).join("”, “");
        table.notes.push(
            format!(
                "Read the sheet “{name}” and not “{others}”. To read another, save it as a file of its own."
            )
            .into(),
        );
    }
    Ok(table)
}

fn read_sheet(workbook: &mut Workbook, name: &str) -> Result<Option<Table>, Error> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(|error| damaged("xlsx", error))?;
    let mut sheet = Sheet::default();
    let mut row = Row { line: 0, cells: Vec::new() };
    while let Some(cell) = reader.next_cell().map_err(|error| damaged("xlsx", error))? {
        let (line, column) = (u64::from(cell.get_position().0) + 1, cell.get_position().1 as usize);
        let text = text(cell.get_value());
        if line != row.line {
            sheet.push(std::mem::replace(&mut row, Row { line, cells: Vec::new() }))?;
        }
        if !text.is_empty() {
            limits::check_shape(sheet.rows, column.saturating_add(1))?;
            row.cells.resize(row.cells.len().max(column + 1), String::new());
            row.cells[column] = text;
        }
    }
    sheet.push(row)?;
    sheet.finish()
}

/// Holds a sheet's first rows until they show its layout.
#[derive(Default)]
struct Sheet {
    first: Vec<Row>,
    grid: Option<Grid>,
    width: usize,
    rows: usize,
    /// The first line with a cell to the right of the table.
    overhang: Option<u64>,
}

impl Sheet {
    fn push(&mut self, mut row: Row) -> Result<(), Error> {
        if row.cells.is_empty() {
            return Ok(());
        }
        self.rows += 1;
        let Some(grid) = &mut self.grid else {
            self.width = self.width.max(row.cells.len());
            self.first.push(row);
            return if self.first.len() < header::SAMPLE { Ok(()) } else { self.start() };
        };
        self.overhang = self.overhang.or((row.cells.len() > self.width).then_some(row.line));
        row.cells.resize(self.width, String::new());
        grid.push(row.line, &row.cells.into_iter().map(Cow::Owned).collect_vec())
    }

    fn start(&mut self) -> Result<(), Error> {
        self.first.iter_mut().for_each(|row| row.cells.resize(self.width, String::new()));
        self.grid = Some(Grid::new(Layout::find(&self.first))?);
        self.rows = 0;
        std::mem::take(&mut self.first).into_iter().try_for_each(|row| self.push(row))
    }

    fn finish(mut self) -> Result<Option<Table>, Error> {
        if !self.first.is_empty() {
            self.start()?;
        }
        let mut table = self.grid.and_then(|grid| grid.finish().ok());
        if let (Some(table), Some(line)) = (&mut table, self.overhang) {
            table
                .notes
                .push(format!("Passed over cells to the right of the table (first on line {line}).").into());
        }
        Ok(table)
    }
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::Int(value) => value.to_string(),
        DataRef::Float(value) => shortest(*value),
        DataRef::SharedString(text) => cell::trim(text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            cell::trim(text).to_owned()
        }
        DataRef::Bool(value) => value.to_string(),
        // Excel's calendar ends with the year 9999.
        DataRef::DateTime(time) if time.is_datetime() && (1.0..2_958_466.0).contains(&time.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let text = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
            text.trim_end_matches(" 00:00:00").to_owned()
        }
        DataRef::DateTime(duration) => shortest(duration.as_f64()),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}
