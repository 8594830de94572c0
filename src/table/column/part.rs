//! The cells that a column has in one file, and what they mean there.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use super::cells::Cells;
use super::notation::Notation;
use super::{Kind, Numbers, times};
use crate::Error;
use crate::settings::Settings;
use crate::settings::reading::{DATE_ORDER, DECIMAL, Decimal};
use crate::table::Values;
use crate::table::cell::{self, date, number};

pub struct Part {
    pub cells: Cells,
    pub kind: Kind,
    /// The decimal mark that the file's other columns prove.
    pub mark_elsewhere: Option<Decimal>,
    notation: OnceLock<Notation>,
    /// The numbers last given out, shared for as long as someone holds them.
    lent: Mutex<(Decimal, Weak<Vec<f64>>)>,
}

impl Part {
    pub fn new(mut cells: Cells) -> Self {
        let notation = OnceLock::new();
        if matches!(cells, Cells::Numeric(_)) {
            let found = notation.get_or_init(|| Notation::of(&cells));
            // Settling the odd cells now lets every reader share the one column.
            if let (Cells::Numeric(numeric), Some(mark)) = (&mut cells, found.mark(None, None)) {
                let mut values = std::mem::take(&mut numeric.values);
                numeric.patch(&mut values, &|text| found.read(text, mark));
                numeric.values = values;
            }
        }
        let lent = Mutex::new((Decimal::Point, Weak::new()));
        Self { kind: kind_of(&cells), cells, mark_elsewhere: None, notation, lent }
    }

    pub fn notation(&self) -> &Notation {
        self.notation.get_or_init(|| Notation::of(&self.cells))
    }

    pub fn numbers(&self, name: &str, settings: &Settings) -> Result<Numbers, Error> {
        let notation = self.notation();
        let mark = notation.mark(settings.get(&DECIMAL), self.mark_elsewhere);
        let mark = mark.ok_or_else(|| notation.question(name))?;
        let mut lent = self.lent.lock().unwrap_or_else(PoisonError::into_inner);
        let held = lent.1.upgrade().filter(|_| lent.0 == mark);
        let values = held.unwrap_or_else(|| self.cells.values(&|text| notation.read(text, mark)));
        *lent = (mark, Arc::downgrade(&values));
        Ok(Numbers { values, had_percent_sign: notation.percent })
    }

    pub fn times(&self, name: &str, settings: &Settings) -> Result<Option<Values>, Error> {
        match (self.kind, &self.cells) {
            (Kind::Empty, _) => Ok(Some(vec![f64::NAN; self.cells.len()].into())),
            (Kind::Number, _) => Ok(times::from_numbers(&self.numbers(name, settings)?.values, name)),
            (_, Cells::Numeric(_)) => Ok(None),
            (_, cells) => times::from_text(cells, name, settings.get(&DATE_ORDER)),
        }
    }

    pub fn means_missing(&self, text: &str) -> bool {
        cell::is_missing(text) || (self.kind != Kind::Text && cell::is_placeholder(text))
    }

    pub fn is_missing(&self, row: usize) -> bool {
        match &self.cells {
            Cells::Numeric(numeric) => {
                numeric.values[row].is_nan()
                    && numeric.odd_text(row).is_none_or(|text| self.means_missing(text))
            }
            cells => self.means_missing(&cells.text(row)),
        }
    }

    /// A cell as a category's name.
    pub fn label(&self, text: &str) -> Option<String> {
        let as_number = || {
            let notation = self.notation();
            let value = notation.read(text, notation.mark(None, self.mark_elsewhere)?);
            (!value.is_nan() && !notation.percent).then(|| number::shortest(value))
        };
        let is_number = self.kind == Kind::Number && !number::is_long_whole(text);
        let name = || is_number.then(as_number).flatten().unwrap_or_else(|| cell::normalise(text));
        (!self.means_missing(text)).then(name)
    }
}

fn kind_of(cells: &Cells) -> Kind {
    /// Enough different cells to tell what most are.
    const SAMPLE: usize = 2000;
    let (mut numbers, mut dates, mut others, mut placeholders) = (cells.plain_rows(), 0, 0, 0);
    for (text, rows) in cells.written(SAMPLE).filter(|(text, _)| !cell::is_missing(text)) {
        *match () {
            _ if cell::is_placeholder(text) => &mut placeholders,
            _ if number::Written::parse(text).is_some() => &mut numbers,
            _ if date::Written::parse(text).is_some() => &mut dates,
            _ => &mut others,
        } += rows;
    }
    match () {
        _ if numbers > dates + others && !holds_codes(cells) => Kind::Number,
        _ if dates > numbers + others => Kind::Date,
        _ if numbers + dates + others + placeholders > 0 => Kind::Text,
        _ if cells.texts().iter().all(cell::is_missing) => Kind::Empty,
        _ => Kind::Text,
    }
}

/// Whether the column is of whole numbers, some with leading zeros.
fn holds_codes(cells: &Cells) -> bool {
    let has_fractions = || match cells {
        Cells::Numeric(numeric) => numeric.mark.is_some(),
        _ => cells.texts().iter().any(|text| text.contains(['.', ','])),
    };
    cells.texts().iter().any(number::is_code) && !has_fractions()
}
