//! Cuts delimited text into records and fields.
//!
//! Beyond RFC 4180, it takes any line end, spaces around quotes, runs of spaces as one delimiter and
//! unquoted vectors, and it loses only one line to a quote that is never closed.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr2_iter};

use crate::table::cell::trim;
use crate::table::limits::CELL_LENGTH;
use crate::table::nested::literal;

/// A delimiter that never occurs within a line, for files of one column.
pub const NO_DELIMITER: u8 = b'\n';

pub struct Splitter<'a> {
    pub text: &'a str,
    /// Nothing follows `text`.
    pub is_last: bool,
    pub delimiter: u8,
    /// Where the next record starts.
    pub at: usize,
    pub line: u64,
    /// Fields keep their outer spaces.
    pub is_verbatim: bool,
}

#[derive(PartialEq)]
pub enum Record {
    Fields,
    UnclosedQuote,
}

enum Quoted<'a> {
    /// The field, and the place after it.
    Closed(Cow<'a, str>, usize),
    /// The quotes are part of the text, as in `"Big" Apple`.
    Literal,
    Unclosed,
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a str, is_last: bool, delimiter: u8, line: u64) -> Self {
        Self { text, is_last, delimiter, at: 0, line, is_verbatim: false }
    }

    /// Puts the next record's trimmed fields in `fields`. `None` when no whole record is left.
    pub fn next(&mut self, fields: &mut Vec<Cow<'a, str>>) -> Option<Record> {
        fields.clear();
        let bytes = self.text.as_bytes();
        bytes.get(self.at)?;
        let (mut start, mut breaks) = (self.at, 0);
        loop {
            let spaces = start;
            start = self.skip_spaces(spaces);
            let mut end = self.field_end(start);
            let mut field = Cow::Borrowed(match self.is_verbatim && self.delimiter != b' ' {
                true => &self.text[spaces..end],
                false => trim(&self.text[start..end]),
            });
            match bytes.get(start) {
                Some(b'"') => match self.quoted(start)? {
                    Quoted::Closed(inside, after) => {
                        breaks += line_breaks(&bytes[start..after]);
                        (field, end) = (inside, after);
                    }
                    Quoted::Literal => {}
                    Quoted::Unclosed => {
                        return self.end_record(self.line_end(start), breaks, Record::UnclosedQuote);
                    }
                },
                Some(b'[') => {
                    end = self.vector_end(start).unwrap_or(end);
                    field = trim(&self.text[start..end]).into();
                }
                _ => {}
            }
            fields.push(field);
            let next = if self.delimiter == b' ' { self.skip_spaces(end) } else { end };
            if matches!(bytes.get(next), None | Some(b'\n' | b'\r')) {
                return self.end_record(next, breaks, Record::Fields);
            }
            start = end + 1;
        }
    }

    fn end_record(&mut self, end: usize, breaks: u64, record: Record) -> Option<Record> {
        self.at = match self.text.as_bytes()[end..] {
            [] | [b'\r'] | [b'\r', b'\r'] if !self.is_last => return None,
            [] => end,
            // Python's csv module doubles the carriage return on Windows.
            [b'\r', b'\r', b'\n', ..] => end + 3,
            [b'\r', b'\n', ..] => end + 2,
            _ => end + 1,
        };
        self.line += 1 + breaks;
        Some(record)
    }

    #[inline]
    fn skip_spaces(&self, from: usize) -> usize {
        from + self.text.as_bytes()[from..].iter().take_while(|&&byte| byte == b' ').count()
    }

    #[inline]
    fn ends_field(&self, byte: u8) -> bool {
        byte == self.delimiter || byte == b'\n' || byte == b'\r'
    }

    #[inline]
    fn field_end(&self, from: usize) -> usize {
        from + self.text.as_bytes()[from..].iter().take_while(|&&byte| !self.ends_field(byte)).count()
    }

    fn line_end(&self, from: usize) -> usize {
        memchr2(b'\n', b'\r', &self.text.as_bytes()[from..]).map_or(self.text.len(), |offset| from + offset)
    }

    /// The end of the field, if nothing but spaces lie between `from` and it.
    fn bare_end(&self, from: usize) -> Option<usize> {
        let end = if self.delimiter == b' ' { from } else { self.skip_spaces(from) };
        self.text.as_bytes().get(end).is_none_or(|&byte| self.ends_field(byte)).then_some(end)
    }

    fn vector_end(&self, open: usize) -> Option<usize> {
        let inside = &self.text.as_bytes()[open + 1..];
        let close = open + 1 + inside.iter().position(|byte| matches!(byte, b']' | b'[' | b'\n' | b'\r'))?;
        literal::parse(&self.text[open..=close]).and_then(|_| self.bare_end(close + 1))
    }

    /// `None` when the text ends before the field does.
    fn quoted(&self, open: usize) -> Option<Quoted<'a>> {
        let bytes = self.text.as_bytes();
        let (mut from, mut escaped) = (open + 1, false);
        while let Some(offset) = memchr(b'"', &bytes[from..]) {
            let quote = from + offset;
            let after = self.bare_end(quote + 1);
            // Spark escapes a quote with a backslash, where others double it.
            let backslashed = bytes[quote - 1] == b'\\' && after.is_none();
            if backslashed && !self.is_doubled_inside(quote) {
                (from, escaped) = (quote + 1, true);
            } else if bytes.get(quote + 1) == Some(&b'"') {
                (from, escaped) = (quote + 2, true);
            } else {
                let inside = &self.text[open + 1..quote];
                let inside = if self.is_verbatim { inside } else { trim(inside) };
                return Some(match after {
                    Some(end) if escaped => Quoted::Closed(unescape(inside).into(), end),
                    Some(end) => Quoted::Closed(inside.into(), end),
                    None if self.line_end(open) > quote => Quoted::Literal,
                    None => Quoted::Unclosed,
                });
            }
        }
        (self.is_last || bytes.len() - open > CELL_LENGTH).then_some(Quoted::Unclosed)
    }

    fn is_doubled_inside(&self, quote: usize) -> bool {
        self.text.as_bytes().get(quote + 1) == Some(&b'"') && self.bare_end(quote + 2).is_none()
    }
}

fn unescape(inside: &str) -> String {
    inside.replace(if inside.contains("\"\"") { "\"\"" } else { "\\\"" }, "\"")
}

fn line_breaks(bytes: &[u8]) -> u64 {
    let is_break = |&at: &usize| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n');
    memchr2_iter(b'\n', b'\r', bytes).filter(is_break).count() as u64
}
