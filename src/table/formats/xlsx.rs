//! Excel workbooks, read cell by cell so that an empty corner of a sheet costs nothing.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use itertools::Itertools;

use super::damaged;
use super::merges::Merges;
use crate::Error;
use crate::table::cell::{self, number::shortest};
use crate::table::grid::Grid;
use crate::table::header::{self, Row, Schema};
use crate::table::{Found, Note, Table, limits, no_rows};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// Reads every visible sheet that is not blank.
pub fn read(file: &str, bytes: &[u8]) -> Result<Vec<Found>, Error> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(broken)?;
    let sheets = workbook.sheets_metadata().iter();
    let visible =
        sheets.filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
    let (mut found, mut cells) = (Vec::new(), 0);
    for name in visible.map(|sheet| sheet.name.clone()).unique().collect_vec() {
        let about = |error: Error| error.about(&format!("Sheet “{name}”"));
        let sheet = read_sheet(&mut workbook, &name).map_err(about)?;
        cells += sheet.rows as u64 * sheet.width as u64;
        limits::check_cells(cells)?;
        if sheet.rows > 0 {
            found.push(Found {
                file: file.to_owned(),
                table: sheet.finish().map_err(about)?,
                sheet: Some(name),
                is_zipped: false,
            });
        }
    }
    if found.is_empty() {
        Err(Error::new("The workbook is empty: no sheet has rows of data."))
    } else {
        Ok(found)
    }
}

fn broken(cause: XlsxError) -> Error {
    damaged("xlsx", cause)
}

fn read_sheet(workbook: &mut Workbook, name: &str) -> Result<Sheet, Error> {
    let mut merges = Merges::new(workbook.merge_cells_by_sheet_name(name).map_err(broken)?);
    let mut reader = workbook.worksheet_cells_reader(name).map_err(broken)?;
    let mut sheet = Sheet::default();
    let mut row = Row { line: 0, cells: Vec::new() };
    let mut end_row = |sheet: &mut Sheet, mut row: Row| {
        if row.cells.is_empty() {
            return Ok(());
        }
        merges.fill(&mut row);
        sheet.push(row)
    };
    while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(broken)? {
        let (line, column) = (u64::from(cell.pos.0) + 1, cell.pos.1 as usize);
        let text = text(&cell.value);
        if line != row.line {
            end_row(&mut sheet, std::mem::replace(&mut row, Row { line, cells: Vec::new() }))?;
        }
        if cell.formula.is_some() {
            sheet.formulas.entry(column).or_default().add(line, &cell.value);
        }
        if !text.is_empty() {
            limits::check_shape(sheet.rows, column.saturating_add(1))?;
            row.cells.resize(row.cells.len().max(column + 1), String::new());
            row.cells[column] = text;
        }
    }
    end_row(&mut sheet, row)?;
    Ok(sheet)
}

/// The formulas of one column. A program that writes them cannot work them out: it saves nothing, or 0.
#[derive(Default)]
struct Formulas {
    first_line: Option<u64>,
    empty: usize,
    zero: usize,
    others: usize,
}

impl Formulas {
    fn add(&mut self, line: u64, value: &DataRef) {
        self.first_line.get_or_insert(line);
        *match value {
            DataRef::Empty => &mut self.empty,
            DataRef::Float(0.0) | DataRef::Int(0) => &mut self.zero,
            _ => &mut self.others,
        } += 1;
    }

    fn note(&self, column: &str) -> Option<Note> {
        let how = match self {
            Self { empty: 1.., .. } => "were saved without their values",
            Self { zero: 2.., others: 0, .. } => "all give 0, as they do when saved without their values",
            _ => return None,
        };
        Some(Note::warning(format!(
            "Column “{column}” has formulas that {how} (first on line {}). Open the workbook in a spreadsheet \
             program, and save it again.",
            self.first_line?
        )))
    }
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
    formulas: BTreeMap<usize, Formulas>,
    names: Vec<String>,
}

impl Sheet {
    fn push(&mut self, mut row: Row) -> Result<(), Error> {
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
        let layout = Schema::find(&self.first);
        self.names.clone_from(&layout.names);
        self.grid = Some(Grid::new(layout)?);
        self.rows = 0;
        std::mem::take(&mut self.first).into_iter().try_for_each(|row| self.push(row))
    }

    /// The inner error is that of a sheet with no rows of data, which another sheet may make up for.
    fn finish(mut self) -> Result<Result<Table, Error>, Error> {
        if !self.first.is_empty() {
            self.start()?;
        }
        let name = |index: usize| self.names.get(index).filter(|name| !name.is_empty()).cloned();
        let unsaved = self.formulas.iter().filter_map(|(&index, formulas)| {
            formulas.note(&name(index).unwrap_or_else(|| format!("column {}", index + 1)))
        });
        let overhang = self
            .overhang
            .map(|line| format!("Passed over cells to the right of the table (first on line {line})."));
        let notes = unsaved.chain(overhang.map(Note::from)).collect_vec();
        match self.grid.map_or_else(|| Err(no_rows()), Grid::finish) {
            Ok(table) => Ok(Ok(table.with_notes(notes))),
            Err(error) if error != no_rows() => Err(error),
            Err(_) => Ok(Err(Error::new(
                notes.first().map_or("The sheet is empty: it has no rows of data.", |note| &note.text),
            ))),
        }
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
