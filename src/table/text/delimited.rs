//! Delimited text: finds the delimiter, then streams the records into a grid.

use std::borrow::Cow;

use super::plain;
use super::split::{NO_DELIMITER, Record, Splitter};
use super::window::Window;
use crate::Error;
use crate::table::grid::Grid;
use crate::table::header::{self, Row, Schema, is_value};
use crate::table::{Table, limits};

/// In order of preference: a rarer character is less likely to be there by chance.
const DELIMITERS: [u8; 6] = [b'\t', b';', b'|', b',', b' ', NO_DELIMITER];

pub(super) const UNCLOSED_QUOTE: &str = "a quote is never closed";

pub fn read(mut window: Window) -> Result<Table, Error> {
    let (delimiter, line, layout) = open(&mut window)?;
    let mut grid = Grid::new(layout)?;
    stream(window, delimiter, line, &mut |splitter| fill(&mut grid, splitter))?;
    grid.finish()
}

/// The delimiter, the number of the first line, and where the table lies.
pub(super) fn open(window: &mut Window) -> Result<(u8, u64, Schema), Error> {
    let (delimiter, line) = declared_delimiter(window)?;
    let delimiter = delimiter.unwrap_or_else(|| likeliest_delimiter(window));
    Ok((delimiter, line, Schema::find(&sample(window, delimiter, line, header::SAMPLE))))
}

/// Lets `take` use up the whole records of each stretch of the text.
pub(super) fn stream(
    mut window: Window,
    delimiter: u8,
    mut line: u64,
    take: &mut dyn FnMut(&mut Splitter) -> Result<(), Error>,
) -> Result<(), Error> {
    loop {
        let mut splitter = Splitter::new(&window.text, window.is_last, delimiter, line);
        take(&mut splitter)?;
        line = splitter.line;
        if window.is_last {
            return Ok(());
        }
        if window.text.len() - splitter.at > limits::LINE_LENGTH {
            return Err(limits::long_line(line));
        }
        window.advance(splitter.at)?;
    }
}

/// Hands over every whole record that is left: runs of plain lines together, and the others one by one.
#[inline(never)]
fn fill(grid: &mut Grid, splitter: &mut Splitter) -> Result<(), Error> {
    let (mut run, mut fields) = (Vec::new(), Vec::new());
    loop {
        let line = splitter.line;
        if grid.takes_runs(line) {
            let rest = &splitter.text[splitter.at..];
            let length = plain::split(rest, splitter.delimiter, |cells| grid.is_ordinary(cells), &mut run);
            if length > 0 {
                splitter.at += length;
                splitter.line += grid.push_run(line, &run)? as u64;
                continue;
            }
        }
        match splitter.next(&mut fields) {
            Some(Record::Fields) => grid.push(line, &fields)?,
            Some(Record::UnclosedQuote) => grid.skip(line, UNCLOSED_QUOTE),
            None => return Ok(()),
        }
    }
}

/// Takes Excel's `sep=;` line off the text. Also gives the number of the line that is then first.
fn declared_delimiter(window: &mut Window) -> Result<(Option<u8>, u64), Error> {
    let mut first = Splitter::new(&window.text, true, NO_DELIMITER, 1);
    first.next(&mut Vec::new());
    match window.text[..first.at].trim_start_matches('"').as_bytes() {
        &[b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, ..]
            if delimiter.is_ascii() && delimiter != b'"' =>
        {
            window.advance(first.at)?;
            Ok((Some(delimiter), 2))
        }
        _ => Ok((None, 1)),
    }
}

/// The first records that are not blank.
fn sample(window: &Window, delimiter: u8, line: u64, most: usize) -> Vec<Row> {
    let mut splitter = Splitter::new(&window.text, window.is_last, delimiter, line);
    let (mut rows, mut fields, mut line) = (Vec::new(), Vec::new(), line);
    while let Some(record) = splitter.next(&mut fields).filter(|_| rows.len() < most) {
        if record == Record::Fields && fields.iter().any(|field| !field.is_empty()) {
            rows.push(Row { line, cells: fields.drain(..).map(Cow::into_owned).collect() });
        }
        line = splitter.line;
    }
    rows
}

fn likeliest_delimiter(window: &Window) -> u8 {
    let scored = DELIMITERS
        .map(|delimiter| (delimiter, fit(&sample(window, delimiter, 1, header::SAMPLE), delimiter)));
    scored
        .into_iter()
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .map_or(b',', |best| best.0)
}

/// How much the rows look like a table: of one width, with values in them and no other delimiter, under a header.
fn fit(rows: &[Row], delimiter: u8) -> f64 {
    let width = header::usual_width(rows);
    if width <= 1 && delimiter != NO_DELIMITER {
        return 0.0;
    }
    let even: Vec<&Row> = rows.iter().filter(|row| row.cells.len() == width).collect();
    let cells: Vec<&String> = even.iter().rev().flat_map(|row| &row.cells).take(500).collect();
    let clean = cells.iter().filter(|text| !text.contains(['\t', ';', '|', ',']) || is_value(text)).count();
    let has_values = cells.iter().any(|text| is_value(text));
    let has_header = Schema::find(rows).has_header();
    // Any text at all is even as one column, and prose often is between its spaces.
    let doubt = if matches!(delimiter, NO_DELIMITER | b' ') { 0.25 } else { 0.0 };
    even.len() as f64 / rows.len().max(1) as f64 + clean as f64 / cells.len().max(1) as f64 - doubt
        + f64::from(u8::from(has_values)) * if has_header { 1.5 } else { 1.0 }
}
