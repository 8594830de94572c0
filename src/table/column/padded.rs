//! Collects a column that only some rows have a cell in.

use super::{Builder, Column};

#[derive(Default)]
pub struct Padded {
    cells: Builder,
    rows: usize,
    filled: usize,
}

impl Padded {
    /// Ready for exactly one cell, that of a row numbered from 0. `None` if it has that cell already.
    #[inline]
    pub fn at(&mut self, row: usize) -> Option<&mut Builder> {
        let gap = row.checked_sub(self.rows)?;
        if gap > 0 {
            self.cells.skip(gap);
        }
        (self.rows, self.filled) = (row + 1, self.filled + 1);
        Some(&mut self.cells)
    }

    pub fn filled(&self) -> usize {
        self.filled
    }

    pub fn has_strings(&self) -> bool {
        self.cells.has_strings
    }

    /// A column with no name yet.
    pub fn finish(mut self, rows: usize) -> Column {
        self.cells.skip(rows.saturating_sub(self.rows));
        Column::new(String::new(), self.cells)
    }
}
