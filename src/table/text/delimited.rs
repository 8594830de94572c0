//! Delimited text: finds the delimiter, then streams the records into a grid.

use std::borrow::Cow;

use super::plain;
use super::split::{NO_DELIMITER, Record, Splitter};
use super::window::Window;
use crate::Error;
use crate::table::grid::Grid;
use crate::table::header::{self, Layout, Row, is_value};
use crate::table::{Table, limits};

/// In order of preference: a rarer character is less likely to be there by chance.
const DELIMITERS: [u8; 6] = [b'\t', b';', b'|', b',', b' ', NO_DELIMITER];

pub fn read(mut window: Window) -> Result<Table, Error> {
    let (delimiter, mut line) = declared_delimiter(&mut window)?;
    let delimiter = delimiter.unwrap_or_else(|| likeliest_delimiter(&window));
    let mut grid = Grid::new(Layout::find(&sample(&window, delimiter, line, header::SAMPLE)))?;
    loop {
        let mut splitter = Splitter { text: &window.text, is_last: window.is_last, delimiter, at: 0, line };
        fill(&mut grid, &mut splitter)?;
        line = splitter.line;
        if window.is_last {
            return grid.finish();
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
            Some(Record::UnclosedQuote) => grid.skip(line, "a quote is never closed"),
            None => return Ok(()),
        }
    }
}

/// Takes Excel's `sep=;` line off the text. Also gives the number of the line that is then first.
fn declared_delimiter(window: &mut Window) -> Result<(Option<u8>, u64), Error> {
    let mut first = Splitter { text: &window.text, is_last: true, delimiter: NO_DELIMITER, at: 0, line: 1 };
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
    let mut splitter = Splitter { text: &window.text, is_last: window.is_last, delimiter, at: 0, line };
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
    let has_header = Layout::find(rows).has_header();
    // Any text at all is even as one column, and prose often is between its spaces.
    let doubt = if matches!(delimiter, NO_DELIMITER | b' ') { 0.25 } else { 0.0 };
    even.len() as f64 / rows.len().max(1) as f64 + clean as f64 / cells.len().max(1) as f64 - doubt
        + f64::from(u8::from(has_values)) * if has_header { 1.5 } else { 1.0 }
}
