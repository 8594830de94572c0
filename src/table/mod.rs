//! Bytes to typed columns, plus a list of problems.
#![allow(unused_variables)]

use std::{borrow::Cow, io::Read, rc::Rc};

use crate::{Error, settings::Settings};

/// A column of numbers, shared and never copied.
pub type Values = Rc<Vec<f64>>;

pub enum Failure {
    Refused(Error),
    /// A format that only `read_any` reads.
    NeedsHeavyReader,
}

/// Streams the light formats.
pub fn read(source: impl Read) -> Result<Table, Failure> {
    todo!()
}

/// Reads every format.
#[cfg(feature = "formats")]
pub fn read_any(source: impl Read) -> Result<Table, Error> {
    todo!()
}

/// At least one row and one column. Names are trimmed, NFC, not empty and unique.
pub struct Table {}

/// Lines that could not become rows (too many fields, say), for one reason.
pub struct Problem {
    /// Completes "3 rows skipped: …".
    pub reason: String,
    pub count: u64,
    /// The first few.
    pub lines: Vec<u64>,
}

impl Table {
    pub fn rows(&self) -> usize {
        todo!()
    }
    pub fn columns(&self) -> &[Column] {
        todo!()
    }
    /// The line of its file on which a row starts, from 1.
    pub fn line(&self, row: usize) -> u64 {
        todo!()
    }
    pub fn problems(&self) -> &[Problem] {
        todo!()
    }
    /// Sentences on what was done to read the file, such as title lines passed over.
    pub fn notes(&self) -> &[String] {
        todo!()
    }
    /// The rows of tables with the same column names (in any order), one table after another, with a
    /// new last text column `source` that holds each table's name. Cells mean what they meant in their own file.
    pub fn stack(tables: Vec<(String, Table)>, source: &str) -> Result<Table, Error> {
        todo!()
    }
    /// The columns of tables with the same number of rows, side by side (logits.npy and labels.npy).
    pub fn beside(tables: Vec<(String, Table)>) -> Result<Table, Error> {
        todo!()
    }
}

/// What most of a column's filled cells are. A few stray cells do not change it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number,
    Date,
    Text,
    Empty,
}

pub struct Column {}

pub struct Numbers {
    /// NaN where the cell is missing or not a number; `inf` and `-inf` are kept. `35%` is 0.35.
    pub values: Values,
    /// The cells had percent signs, so they are already fractions.
    pub had_percent_sign: bool,
}

pub struct Labels {
    /// Trimmed, NFC, case kept, in order of first appearance. Numbers in shortest form: 1.0 is "1".
    pub names: Vec<String>,
    /// An index into `names`, or `Labels::MISSING`.
    pub codes: Rc<Vec<u32>>,
}

impl Labels {
    pub const MISSING: u32 = u32::MAX;
}

impl Column {
    pub fn name(&self) -> &str {
        todo!()
    }
    pub fn kind(&self) -> Kind {
        todo!()
    }
    /// Works on any kind; cheap (shares the column) for `Kind::Number`. Fails, with choices, only
    /// when the cells are ambiguous (1,234) and no setting settles it.
    pub fn numbers(&self, settings: &Settings) -> Result<Numbers, Error> {
        todo!()
    }
    /// Any kind as categories; `None`, quickly, when there are more than `most` different values.
    pub fn labels(&self, most: usize) -> Option<Labels> {
        todo!()
    }
    /// Seconds since 1970 UTC, NaN where missing or not a date. Number columns are read as epochs,
    /// yyyymmdd or years; `Ok(None)` for plain numbers that are none of these (step 1, 2, 3).
    /// Fails, with choices, when day-first and month-first both fit and no setting settles it.
    pub fn times(&self, settings: &Settings) -> Result<Option<Values>, Error> {
        todo!()
    }
    pub fn is_missing(&self, row: usize) -> bool {
        todo!()
    }
    /// The cell for previews, messages and downloads; empty when missing.
    pub fn text(&self, row: usize) -> Cow<'_, str> {
        todo!()
    }
}
