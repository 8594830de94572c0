//! Collects a column cell by cell, moving to the storage that suits what has come so far.

use super::cells::{Cells, Numeric};
use super::dictionary::Dictionary;
use super::plain::Plain;
#[cfg(feature = "formats")]
use super::precision::Precision;
use super::storage::{Chunks, Texts};
use crate::Error;
use crate::settings::reading::Decimal;
use crate::table::cell::{self, number};
use crate::table::limits;

#[derive(Default)]
pub struct Builder {
    state: State,
    /// The cells come from a format that tells a string from a null, so "NA" among words is a name.
    pub(super) has_strings: bool,
    #[cfg(feature = "formats")]
    precision: Option<Precision>,
}

enum State {
    Coded(Dictionary),
    Numeric(NumericBuilder),
    Texts(Texts),
}

impl Default for State {
    fn default() -> Self {
        Self::Coded(Dictionary::default())
    }
}

impl Builder {
    /// Takes a trimmed cell.
    pub fn push(&mut self, text: &str) {
        self.extend(std::iter::once(text));
    }

    /// Takes trimmed cells. Choosing the storage once for many of them keeps the loops tight.
    pub fn extend<'a>(&mut self, mut cells: impl Iterator<Item = &'a str>) {
        loop {
            let is_outgrown = match &mut self.state {
                State::Coded(dictionary) => {
                    cells.any(|text| dictionary.push(text) && dictionary.is_outgrown())
                }
                State::Numeric(numeric) => cells.any(|text| !numeric.push(text) && numeric.is_outgrown()),
                State::Texts(texts) => return cells.for_each(|text| texts.push(text)),
            };
            if !is_outgrown {
                return;
            }
            self.move_on();
        }
    }

    /// Adds empty cells.
    pub fn skip(&mut self, rows: usize) {
        self.extend(std::iter::repeat_n("", rows));
    }

    /// Takes a trimmed string, as the cell of a row numbered from 0.
    pub fn push_string(&mut self, text: &str, row: usize) -> Result<(), Error> {
        if text.len() > limits::CELL_LENGTH {
            return Err(limits::long_cell(row as u64 + 1));
        }
        self.has_strings = true;
        self.push(text);
        Ok(())
    }

    /// Takes a number that was stored in fewer bits than an `f64` has.
    #[cfg(feature = "formats")]
    #[inline]
    pub fn push_narrow(&mut self, value: f64, precision: Precision) {
        self.precision = Some(precision);
        self.push_number(value);
    }

    /// The same for many, choosing the storage once.
    #[cfg(feature = "formats")]
    pub fn extend_narrow(&mut self, mut values: impl Iterator<Item = f64>, precision: Precision) {
        while let Some(value) = values.next() {
            self.push_narrow(value, precision);
            if let State::Numeric(numeric) = &mut self.state {
                return values.for_each(|value| numeric.values.push(value));
            }
        }
    }

    /// Takes a number from a format that stores numbers as such.
    #[inline]
    pub fn push_number(&mut self, value: f64) {
        let outgrown = match &mut self.state {
            State::Coded(dictionary) => dictionary.push_number(value) && dictionary.is_outgrown(),
            State::Numeric(numeric) => {
                numeric.mark.get_or_insert(Decimal::Point);
                return numeric.values.push(value);
            }
            State::Texts(texts) => return texts.push(&number::shortest(value)),
        };
        if outgrown {
            self.move_on();
        }
    }

    /// Takes a whole number, keeping every digit of one too long for an `f64`.
    #[cfg(feature = "formats")]
    pub fn push_whole(&mut self, value: i128) {
        match i64::try_from(value) {
            Ok(small) if small.unsigned_abs() < 10_u64.pow(number::EXACT_DIGITS as u32) => {
                self.push_number(small as f64)
            }
            _ => self.push(&value.to_string()),
        }
    }

    #[cold]
    fn move_on(&mut self) {
        let to_numbers = matches!(&self.state, State::Coded(dictionary) if !dictionary.is_full());
        let cells = std::mem::take(&mut self.state).finish();
        let rows = (0..cells.len()).map(|row| cells.text(row));
        self.state = if to_numbers {
            let mut numeric = NumericBuilder::default();
            rows.for_each(|text| _ = numeric.push(&text));
            State::Numeric(numeric)
        } else {
            State::Texts(rows.collect())
        };
    }

    pub(super) fn finish(self) -> Cells {
        let cells = self.state.finish();
        #[cfg(feature = "formats")]
        if let Some(precision) = self.precision {
            return precision.shorten(cells);
        }
        cells
    }
}

impl State {
    fn finish(self) -> Cells {
        match self {
            State::Coded(dictionary) => dictionary.finish(),
            State::Texts(texts) => Cells::Texts(texts),
            State::Numeric(NumericBuilder { values, mark, odd_rows, odd_texts, .. }) => {
                Cells::Numeric(Numeric { values: Plain::new(values), mark, odd_rows, odd_texts })
            }
        }
    }
}

#[derive(Default)]
struct NumericBuilder {
    values: Chunks<f64>,
    mark: Option<Decimal>,
    odd_rows: Vec<u32>,
    odd_texts: Texts,
    /// Holds a cell while its decimal comma becomes a point.
    scratch: Vec<u8>,
}

impl NumericBuilder {
    /// False if the cell had to be kept as written.
    #[inline]
    fn push(&mut self, text: &str) -> bool {
        let value = self.plain(text).or_else(|| cell::is_missing(text).then_some(f64::NAN));
        if value.is_none() {
            self.odd_rows.push(self.values.len() as u32);
            self.odd_texts.push(text);
        }
        self.values.push(value.unwrap_or(f64::NAN));
        value.is_some()
    }

    /// The value of a cell that can mean nothing else, and whose text the value can give back.
    #[inline]
    fn plain(&mut self, text: &str) -> Option<f64> {
        let digits = text.strip_prefix('-').unwrap_or(text);
        if digits.bytes().all(|byte| byte.is_ascii_digit()) {
            let exact = (1..=number::EXACT_DIGITS).contains(&digits.len()) && !number::is_code(digits);
            let size =
                exact.then(|| digits.bytes().fold(0, |sum, byte| sum * 10 + i64::from(byte - b'0')))?;
            return Some(if digits.len() < text.len() { -size } else { size } as f64);
        }
        if self.mark.is_none() {
            self.mark = number::Written::parse(text)?.proves();
        }
        match self.mark? {
            Decimal::Point => fast_float2::parse(text).ok(),
            Decimal::Comma => {
                self.scratch.clear();
                self.scratch.extend(text.bytes().map(|byte| match byte {
                    b',' => b'.',
                    b'.' => b',',
                    _ => byte,
                }));
                fast_float2::parse(&self.scratch).ok()
            }
        }
    }

    fn is_outgrown(&self) -> bool {
        self.odd_rows.len() * 3 > self.values.len()
    }
}
