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

impl Problem {
    /// A sentence that ends with its lines.
    pub(super) fn sentence(&self, start: &str) -> Note {
        let listed = self.lines.iter().join(", ");
        Note::from(match self.count - self.lines.len() as u64 {
            0 if self.count == 1 => format!("{start} (line {listed})."),
            0 => format!("{start} (lines {listed})."),
            more => format!("{start} (lines {listed} and {more} more)."),
        })
    }
}

/// A sentence on what was done to read a file, with the other ways to read it.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub text: String,
    pub choices: Vec<Choice>,
    /// It may spoil the report, or be why there is none.
    pub is_warning: bool,
}

impl Note {
    pub fn warning(text: String) -> Self {
        Self { is_warning: true, ..text.into() }
    }
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self { text, choices: Vec::new(), is_warning: false }
    }
}

/// Lines counted by reason.
#[derive(Default)]
pub(super) struct Problems(pub Vec<Problem>);

impl Problems {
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
        self.0.iter().map(|problem| problem.sentence(&problem.reason))
    }
}

/// The file and line of each row, kept only for the rows that do not follow on from the one before.
#[derive(Clone, Default)]
pub struct Lines {
    jumps: Vec<Jump>,
    rows: usize,
    /// Empty while there is only one.
    files: Vec<String>,
}

#[derive(Clone, Copy)]
struct Jump {
    row: u32,
    file: u32,
    /// 0 for a row that a join found no match for.
    line: u64,
}

impl Lines {
    /// Adds rows on consecutive lines.
    #[inline]
    pub fn extend(&mut self, first: u64, rows: usize) {
        self.extend_in(0, first, rows);
    }

    #[inline]
    fn extend_in(&mut self, file: u32, line: u64, rows: usize) {
        let row = self.rows as u32;
        let follows = |last: &Jump| last.file == file && last.line + u64::from(row - last.row) == line;
        if !self.jumps.last().is_some_and(follows) {
            self.jumps.push(Jump { row, file, line });
        }
        self.rows += rows;
    }

    /// Names the file. False if it has a name already.
    pub fn credit(&mut self, file: &str) -> bool {
        let is_new = self.files.is_empty();
        self.files.extend(is_new.then(|| file.to_owned()));
        is_new
    }

    pub fn append(&mut self, below: &Self) {
        let (rows, files) = (self.rows as u32, self.files.len() as u32);
        self.jumps.extend(below.jumps.iter().map(|jump| Jump {
            row: rows + jump.row,
            file: files + jump.file,
            ..*jump
        }));
        self.files.extend_from_slice(&below.files);
        self.rows += below.rows;
    }

    /// The lines of these rows, of which some may lie past the end.
    pub fn take(&self, rows: &[u32]) -> Self {
        let mut taken = Self { files: self.files.clone(), ..Self::default() };
        for &row in rows {
            let (file, line) = if (row as usize) < self.rows { self.locate(row as usize) } else { (0, 0) };
            taken.extend_in(file, line, 1);
        }
        taken
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn get(&self, row: usize) -> u64 {
        self.locate(row).1
    }

    /// Such as "line 7", or "line 7 of test.csv". `None` for a row with no match.
    pub fn place(&self, row: usize) -> Option<String> {
        let (file, line) = self.locate(row);
        let file = self.files.get(file as usize).map(|file| format!(" of {file}")).unwrap_or_default();
        (line > 0).then(|| format!("line {line}{file}"))
    }

    /// `None` while there is only one file.
    pub fn origin(&self, row: usize) -> Option<(&str, u64)> {
        let (file, line) = self.locate(row);
        Some((self.files.get(file as usize)?, line))
    }

    fn locate(&self, row: usize) -> (u32, u64) {
        let jump = self.jumps[self.jumps.partition_point(|jump| jump.row as usize <= row) - 1];
        (jump.file, jump.line + (row - jump.row as usize) as u64)
    }
}
