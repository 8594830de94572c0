//! The formats whose readers are too heavy for the page's first download.

mod archive;
mod arrays;
mod json;
mod npy;
mod parquet;
mod xlsx;

use std::fmt::Display;
use std::io::Read;

use jiff::{SignedDuration, civil};

use super::column::Column;
use super::remarks::Lines;
use super::source::{self, Format, unreadable};
use super::{Note, Table, limits, text};
use crate::Error;

/// Reads every format.
pub fn read_any(mut source: impl Read) -> Result<Table, Error> {
    match source::open(&mut source)? {
        (Format::Zip, mut bytes) => archive::read(&hold(&mut bytes)?),
        (format, mut bytes) => read_unzipped(format, &mut bytes),
    }
}

fn read_unzipped(format: Format, bytes: &mut dyn Read) -> Result<Table, Error> {
    match format {
        Format::Text => match text::open(bytes)? {
            window if text::is_json(&window.text) => json::read(window),
            window => text::delimited::read(window),
        },
        Format::Parquet => parquet::read(hold(bytes)?.into()),
        Format::Npy => arrays::read_one(bytes),
        Format::Zip | Format::Gzip => {
            Err(Error::new("The file is an archive in an archive. Unpack it first."))
        }
    }
}

/// The whole file, for the formats that keep their index at the end.
fn hold(bytes: &mut dyn Read) -> Result<Vec<u8>, Error> {
    let mut all = Vec::new();
    bytes.take(limits::HELD as u64 + 1).read_to_end(&mut all).map_err(unreadable)?;
    limits::check_held(all.len() as u64)?;
    all.shrink_to_fit();
    Ok(all)
}

fn damaged(format: &str, cause: impl Display) -> Error {
    let cause: String = cause.to_string().lines().next().unwrap_or_default().chars().take(160).collect();
    Error::new(format!("The {format} file is damaged or cut short ({cause}). Save or copy it again."))
}

/// A table from a format without lines, whose rows are numbered from 1.
fn numbered(columns: Vec<Column>, rows: usize, notes: Vec<Note>) -> Result<Table, Error> {
    let mut lines = Lines::default();
    lines.extend(1, rows);
    Table::new(columns, lines, Vec::new(), notes)
}

/// A time since 1970 in ISO form, without the clock at midnight. Empty when it is off the calendar.
fn iso_time(nanoseconds: i128) -> String {
    let since = SignedDuration::try_from_nanos_i128(nanoseconds);
    match since.and_then(|since| civil::date(1970, 1, 1).at(0, 0, 0, 0).checked_add(since).ok()) {
        Some(time) if time.time() == civil::Time::midnight() => time.date().to_string(),
        Some(time) => time.to_string(),
        None => String::new(),
    }
}

const NANOSECONDS_A_DAY: i128 = 86_400_000_000_000;
