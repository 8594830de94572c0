//! The cells that a column has in one file, and what they mean there.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use super::cells::Cells;
use super::notation::Notation;
use super::plain::Plain;
use super::{Builder, Kind, Numbers, times};
use crate::Error;
use crate::settings::Settings;
use crate::settings::reading::{DATE_ORDER, DECIMAL, Decimal};
use crate::table::Values;
use crate::table::cell::{self, date, number};

pub struct Part {
    pub cells: Arc<Cells>,
    pub kind: Kind,
    /// The decimal mark that the file's other columns prove.
    pub mark_elsewhere: OnceLock<Decimal>,
    pub names: Names,
    /// The cells before the user said that some values mean none, and those values.
    pub unblanked: Option<(Arc<Cells>, Vec<String>)>,
    notation: OnceLock<Notation>,
    /// The numbers last given out, shared for as long as someone holds them.
    lent: Mutex<(Decimal, Weak<Vec<f64>>)>,
}

/// Which of the words that usually mean "none" are names here.
#[derive(Clone, Default)]
pub struct Names {
    /// All of them, unless they stand among numbers or dates.
    pub are_strings: bool,
    /// Those that the user says are.
    given: Vec<String>,
}

impl Names {
    fn is_given(&self, text: &str) -> bool {
        self.given.iter().any(|name| name == text)
    }
}

impl Part {
    pub fn new(cells: Builder) -> Self {
        let names = Names { are_strings: cells.has_strings, given: Vec::new() };
        Self::of(cells.finish().into(), names)
    }

    fn of(mut cells: Arc<Cells>, names: Names) -> Self {
        let notation = OnceLock::new();
        if matches!(*cells, Cells::Numeric(_)) {
            let found = notation.get_or_init(|| Notation::of(&cells));
            // Settling the odd cells now lets every reader share the one column.
            if let (Some(Cells::Numeric(numeric)), Some(mark)) =
                (Arc::get_mut(&mut cells), found.mark(None, None))
                && !numeric.odd_rows.is_empty()
            {
                let mut values = std::mem::replace(&mut numeric.values, Plain::Whole(Vec::new())).values();
                numeric.patch(&mut values, &|text| found.read(text, mark));
                numeric.values = Plain::Any(values);
            }
        }
        let lent = Mutex::new((Decimal::Point, Weak::new()));
        let (kind, mark_elsewhere) = (kind_of(&cells, &names), OnceLock::new());
        Self { kind, cells, mark_elsewhere, names, unblanked: None, notation, lent }
    }

    /// A copy in which some values are missing and some words are names. `None` if there are neither.
    pub fn with_missing(&self, missing: &[String], names: &[String], settings: &Settings) -> Option<Self> {
        let as_code =
            |text: &String| number::Written::parse(text).and_then(|code| code.with_point.or(code.with_comma));
        let codes: Vec<f64> = missing.iter().filter_map(as_code).collect();
        // A fill value such as 9.96921e36 was a float32, and may be written with the digits of either width.
        let is_code = |value: f64| {
            let is_widened = |code: f64| {
                f64::from(code as f32) == value || (code.abs() >= 1e15 && (value / code - 1.0).abs() < 1e-7)
            };
            codes.iter().any(|&code| code == value || is_widened(code))
        };
        let mark = || self.mark(settings.get(&DECIMAL)).unwrap_or(Decimal::Point);
        let is_text = |text: &str| {
            let value = || number::Written::parse(text).filter(|_| !number::is_code(text))?.value(mark());
            missing.iter().any(|word| *word == cell::normalise(text))
                || (!codes.is_empty() && value().is_some_and(is_code))
        };
        let blanked = (!missing.is_empty()).then(|| self.cells.without(&is_text, &is_code)).flatten();
        let is_hidden = |name: &&String| {
            !name.is_empty()
                && self.means_missing(name)
                && self.cells.texts().iter().any(|text| text == *name)
        };
        let mut all = self.names.clone();
        all.given.extend(names.iter().filter(is_hidden).cloned());
        let mut unblanked = self.unblanked.clone();
        if !missing.is_empty() {
            unblanked
                .get_or_insert_with(|| (Arc::clone(&self.cells), Vec::new()))
                .1
                .extend_from_slice(missing);
        }
        (!missing.is_empty() || all.given.len() > self.names.given.len()).then(|| Self {
            unblanked,
            mark_elsewhere: self.mark_elsewhere.clone(),
            ..Self::of(blanked.map_or_else(|| Arc::clone(&self.cells), Arc::new), all)
        })
    }

    /// The same as text, if numbers would lose a mark that matters: version 1.10 is not 1.1, nor grade 3- a negative.
    pub fn as_versions(&self) -> Option<Self> {
        (self.kind == Kind::Number
            && self.cells.texts().iter().any(|text| number::is_tenth_minor(text) || text.ends_with('-')))
        .then(|| Self { kind: Kind::Text, ..Self::of(Arc::clone(&self.cells), self.names.clone()) })
    }

    /// The same as numbers, if it is digits that only look like codes: 0024 months are 24.
    pub fn as_lengths(&self) -> Option<Self> {
        let is_digits = |text: &str| cell::is_missing(text) || text.bytes().all(|byte| byte.is_ascii_digit());
        let are_most_digits = || {
            10 * self.cells.texts().iter().filter(|text| is_digits(text)).count()
                >= 9 * self.cells.texts().iter().count()
        };
        (self.kind == Kind::Text && holds_codes(&self.cells) && are_most_digits())
            .then(|| Self { kind: Kind::Number, ..Self::of(Arc::clone(&self.cells), self.names.clone()) })
    }

    fn mark(&self, chosen: Option<Decimal>) -> Option<Decimal> {
        self.notation().mark(chosen, self.mark_elsewhere.get().copied())
    }

    pub fn notation(&self) -> &Notation {
        self.notation.get_or_init(|| Notation::of(&self.cells))
    }

    pub fn numbers(&self, name: &str, settings: &Settings) -> Result<Numbers, Error> {
        let notation = self.notation();
        let mark = self.mark(settings.get(&DECIMAL)).ok_or_else(|| notation.question(name))?;
        let mut lent = self.lent.lock().unwrap_or_else(PoisonError::into_inner);
        let held = lent.1.upgrade().filter(|_| lent.0 == mark);
        let values = held.unwrap_or_else(|| self.cells.values(&|text| notation.read(text, mark)));
        *lent = (mark, Arc::downgrade(&values));
        Ok(Numbers { values, had_percent_sign: notation.percent })
    }

    pub fn times(&self, name: &str, settings: &Settings) -> Result<Option<Values>, Error> {
        match (self.kind, &*self.cells) {
            (Kind::Empty, _) => Ok(Some(vec![f64::NAN; self.cells.len()].into())),
            (Kind::Number, _) => Ok(times::from_numbers(&self.numbers(name, settings)?.values, name)),
            (_, Cells::Numeric(_)) => Ok(None),
            (_, cells) => times::from_text(cells, name, settings.get(&DATE_ORDER)),
        }
    }

    pub fn means_missing(&self, text: &str) -> bool {
        let is_usual = match self.kind {
            Kind::Text if self.names.are_strings => text.is_empty(),
            Kind::Text => cell::is_missing(text),
            _ => cell::is_missing(text) || cell::is_placeholder(text),
        };
        is_usual && !self.names.is_given(text)
    }

    pub fn is_missing(&self, row: usize) -> bool {
        match &*self.cells {
            Cells::Numeric(numeric) => {
                numeric.values.get(row).is_nan()
                    && numeric.odd_text(row).is_none_or(|text| self.means_missing(text))
            }
            cells => self.means_missing(&cells.text(row)),
        }
    }

    /// Adds a cell to another column, spelt so that it means the same away from this one's other cells.
    pub fn copy_cell(&self, row: usize, to: &mut Builder) {
        match &*self.cells {
            Cells::Numeric(numeric)
                if !numeric.values.get(row).is_nan() && numeric.odd_text(row).is_none() =>
            {
                to.push_number(numeric.values.get(row));
            }
            cells => {
                let text = cells.text(row);
                // Parsing is slow, and such cells need none.
                let is_plain = self.kind == Kind::Number
                    && !text.is_empty()
                    && text.bytes().all(|byte| byte.is_ascii_digit());
                to.has_strings |= self.kind == Kind::Text;
                if is_plain { to.push(&text) } else { to.push(&self.label(&text).unwrap_or_default()) }
            }
        }
    }

    /// A cell as a category's name.
    pub fn label(&self, text: &str) -> Option<String> {
        let as_number = || {
            let notation = self.notation();
            let value = notation.read(text, self.mark(None)?);
            (!value.is_nan() && !notation.percent).then(|| number::shortest(value))
        };
        let is_number = self.kind == Kind::Number && !number::is_long_whole(text);
        let name = || is_number.then(as_number).flatten().unwrap_or_else(|| cell::normalise(text));
        (!self.means_missing(text)).then(name)
    }
}

fn kind_of(cells: &Cells, names: &Names) -> Kind {
    /// Enough different cells to tell what most are.
    const SAMPLE: usize = 2000;
    let (mut numbers, mut dates, mut others, mut placeholders) = (cells.plain_rows(), 0, 0, 0);
    for (text, rows) in
        cells.written(SAMPLE).filter(|(text, _)| !cell::is_missing(text) || names.is_given(text))
    {
        *match () {
            _ if names.is_given(text) => &mut others,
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
        _ if cells
            .texts()
            .iter()
            .all(|text| text.is_empty() || (!names.are_strings && cell::is_missing(text))) =>
        {
            Kind::Empty
        }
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
