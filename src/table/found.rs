//! The tables that a file holds.

use super::Table;
use crate::Error;

/// One table of a file. Which of them to use, and how, is for the guess to say.
#[derive(Clone)]
pub struct Found {
    /// The file's name, or its path in a zip.
    pub file: String,
    pub sheet: Option<String>,
    /// It came with other files in a zip, so nobody said that it is wanted.
    pub is_zipped: bool,
    /// An error for a sheet with no rows, or for a zipped file that is no data. Damage refuses the whole file.
    pub table: Result<Table, Error>,
}

impl Found {
    pub fn new(file: &str, table: Table) -> Self {
        Self { file: file.to_owned(), sheet: None, is_zipped: false, table: Ok(table) }
    }

    /// The sheet's name, or else the file's.
    pub fn name(&self) -> &str {
        self.sheet.as_ref().unwrap_or(&self.file)
    }
}
