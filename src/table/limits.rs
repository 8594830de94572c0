//! How large a file may be, and what to say when it is larger.

use crate::Error;

pub const ROWS: usize = 50_000_000;
pub const COLUMNS: usize = 25_000;
pub const CELLS: usize = 250_000_000;
/// Bytes in one cell.
pub const CELL_LENGTH: usize = 1_000_000;
/// Bytes in one line, or in one JSON record.
pub const LINE_LENGTH: usize = 16_000_000;
/// Bytes of a file once it is unpacked.
pub const UNPACKED: u64 = 4_000_000_000;

const AGGREGATE: &str =
    "Keep only the columns you need, take a sample, or group equal rows and add a count column.";

pub(super) fn check_shape(rows: usize, columns: usize) -> Result<(), Error> {
    let (most, what) = match () {
        _ if columns > COLUMNS => (COLUMNS, "columns"),
        _ if rows > ROWS => (ROWS, "rows"),
        _ if rows.saturating_mul(columns) > CELLS => (CELLS, "cells"),
        _ => return Ok(()),
    };
    Err(Error::new(format!("The file is over the limit of {} {what}. {AGGREGATE}", spell(most as u64))))
}

pub(super) fn check_unpacked(bytes: u64) -> Result<(), Error> {
    if bytes <= UNPACKED {
        return Ok(());
    }
    Err(Error::new(format!("Unpacked, the file is over the limit of {} bytes. {AGGREGATE}", spell(UNPACKED))))
}

pub(super) fn long_cell(line: u64) -> Error {
    let most = spell(CELL_LENGTH as u64);
    Error::new(format!("Line {line} has a cell over the limit of {most} bytes. Leave that column out."))
}

pub(super) fn long_line(line: u64) -> Error {
    let most = spell(LINE_LENGTH as u64);
    Error::new(format!("Line {line} is over the limit of {most} bytes. Put each row on a line of its own."))
}

fn spell(count: u64) -> String {
    match count {
        1_000_000_000.. => format!("{} billion", count / 1_000_000_000),
        1_000_000.. => format!("{} million", count / 1_000_000),
        _ => format!("{},{:03}", count / 1000, count % 1000),
    }
}
