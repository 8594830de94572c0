//! What became of every row.

use super::layout::{ABSENT, Layout};

/// Rows of the files, as they bear on one model. The parts add up to [`Accounting::read`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Accounting {
    pub used: u64,
    /// They lack only their outcome.
    pub waiting: u64,
    pub skipped: u64,
    pub filtered: u64,
    /// They hold another model's predictions, or another type of output.
    pub others: u64,
}

impl Accounting {
    pub fn read(&self) -> u64 {
        self.used + self.waiting + self.skipped + self.filtered + self.others
    }
}

impl Layout {
    /// How many rows some cases have between them.
    pub fn rows_of(&self, cases: impl Iterator<Item = usize>) -> u64 {
        let of_case =
            |case: usize| self.layers.iter().filter(|(_, rows)| rows[case] != ABSENT).count() as u64;
        if self.layers.is_empty() { cases.count() as u64 } else { cases.map(of_case).sum() }
    }
}
