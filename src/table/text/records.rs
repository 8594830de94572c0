//! Delimited text with every cell as it was written, for downloads that give the user's rows back.
//!
//! A table keeps the value of `0.50` and not its text, so the file is read again.

use super::delimited;
use super::split::{Record, Splitter};
use super::window::Window;
use crate::Error;
use crate::table::column::Texts;
use crate::table::header::is_comment;

pub struct Records {
    pub file: String,
    /// One for each field. A column with no name has an empty one.
    pub header: Vec<String>,
    entries: Vec<Entry>,
    cells: Texts,
}

struct Entry {
    line: u64,
    /// Why it may not have become a row.
    fault: Option<&'static str>,
}

impl Records {
    pub(in crate::table) fn read(file: &str, mut window: Window) -> Result<Self, Error> {
        let (delimiter, line, layout) = delimited::open(&mut window)?;
        let mut records =
            Self { file: file.into(), header: layout.names, entries: Vec::new(), cells: Texts::default() };
        delimited::stream(window, delimiter, line, &mut |splitter| {
            splitter.is_verbatim = true;
            records.fill(splitter, layout.first_line);
            Ok(())
        })?;
        Ok(records)
    }

    fn fill(&mut self, splitter: &mut Splitter, first_line: u64) {
        let (mut fields, width) = (Vec::new(), self.header.len());
        loop {
            let (line, start) = (splitter.line, splitter.at);
            let Some(record) = splitter.next(&mut fields) else { return };
            let mut fault = None;
            if record == Record::UnclosedQuote {
                fields = vec![splitter.text[start..splitter.at].trim_end_matches(['\r', '\n']).into()];
                fault = Some(delimited::UNCLOSED_QUOTE);
            } else if fields.iter().skip(width).any(|field| !field.trim().is_empty()) {
                let rest = fields.split_off(width - 1).join(&char::from(splitter.delimiter).to_string());
                fields.push(rest.into());
                fault = Some(crate::table::grid::TOO_MANY_FIELDS).filter(|_| !is_comment(fields[0].trim()));
            }
            if line >= first_line {
                (0..width).for_each(|at| self.cells.push(fields.get(at).map_or("", |field| field)));
                self.entries.push(Entry { line, fault });
            }
        }
    }

    /// The record that starts on a line.
    pub fn find(&self, line: u64) -> Option<usize> {
        self.entries.binary_search_by_key(&line, |entry| entry.line).ok()
    }

    pub fn cell(&self, record: usize, field: usize) -> &str {
        self.cells.get(record * self.header.len() + field)
    }

    /// The records that could not be rows: each one's place, line and fault. The last cell holds any surplus fields.
    pub fn broken(&self) -> impl Iterator<Item = (usize, u64, &'static str)> {
        self.entries.iter().enumerate().filter_map(|(at, entry)| Some((at, entry.line, entry.fault?)))
    }
}
