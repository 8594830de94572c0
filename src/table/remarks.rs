//! What reading has to tell the user: where rows came from, and which lines did not become rows.

use itertools::Itertools;

use crate::Choice;

/// Lines that could not become rows (too many fields, say), for one reason.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// Completes "3 rows skipped: …".
    pub reason: String,
    pub count: u64,
    /// The first few.
    pub lines: Vec<u64>,
}

/// A sentence on what was done to read a file, with the other ways to read it.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub text: String,
    pub choices: Vec<Choice>,
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self { text, choices: Vec::new() }
    }
}

/// Lines counted by reason.
#[derive(Default)]
pub(super) struct Tally(pub Vec<Problem>);

impl Tally {
    const LINES_KEPT: usize = 5;

    pub fn add(&mut self, reason: &str, line: u64) {
        match self.0.iter_mut().find(|problem| problem.reason == reason) {
            Some(problem) => {
                problem.count += 1;
                problem.lines.extend((problem.lines.len() < Self::LINES_KEPT).then_some(line));
            }
            None => self.0.push(Problem { reason: reason.to_owned(), count: 1, lines: vec![line] }),
        }
    }

    /// Each reason as a sentence that ends with its lines.
    pub fn sentences(&self) -> impl Iterator<Item = Note> {
        let texts = self.0.iter().map(|Problem { reason, count, lines }| {
            let listed = lines.iter().join(", ");
            match count - lines.len() as u64 {
                0 if *count == 1 => format!("{reason} (line {listed})."),
                0 => format!("{reason} (lines {listed})."),
                more => format!("{reason} (lines {listed} and {more} more)."),
            }
        });
        texts.map(Note::from)
    }
}

/// The line of each row, kept only for the rows that do not follow on from the one before.
#[derive(Clone, Default)]
pub(super) struct Lines {
    jumps: Vec<(usize, u64)>,
    rows: usize,
}

impl Lines {
    /// Adds rows on consecutive lines.
    #[inline]
    pub fn extend(&mut self, first: u64, rows: usize) {
        if self.jumps.last().is_none_or(|&(row, line)| line + (self.rows - row) as u64 != first) {
            self.jumps.push((self.rows, first));
        }
        self.rows += rows;
    }

    pub fn append(&mut self, below: Self) {
        self.jumps.extend(below.jumps.iter().map(|&(row, line)| (self.rows + row, line)));
        self.rows += below.rows;
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn get(&self, row: usize) -> u64 {
        let (start, line) = self.jumps[self.jumps.partition_point(|&(start, _)| start <= row) - 1];
        line + (row - start) as u64
    }
}
