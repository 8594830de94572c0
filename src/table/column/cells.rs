//! The three ways in which a column holds its cells.

use std::borrow::Cow;
use std::sync::Arc;

use super::plain::Plain;
use super::storage::{Codes, Texts};
use crate::settings::reading::Decimal;
use crate::table::{Values, cell::number::shortest};

pub enum Cells {
    /// Few different values, each kept once as it was written.
    Coded {
        levels: Texts,
        counts: Vec<usize>,
        codes: Arc<Codes>,
    },
    Numeric(Numeric),
    Texts(Texts),
}

/// Mostly plain numbers. The odd cells, whose text says more than an `f64` can, are kept as written.
pub struct Numeric {
    pub values: Plain,
    /// The decimal mark of the plain cells, unless all are whole.
    pub mark: Option<Decimal>,
    pub odd_rows: Vec<u32>,
    pub odd_texts: Texts,
}

impl Numeric {
    pub fn odd_text(&self, row: usize) -> Option<&str> {
        self.odd_rows.binary_search(&(row as u32)).ok().map(|index| self.odd_texts.get(index))
    }

    pub fn text(&self, row: usize) -> Cow<'_, str> {
        match (self.odd_text(row), self.values.get(row)) {
            (Some(text), _) => text.into(),
            (None, value) if value.is_nan() => "".into(),
            (None, value) if self.mark == Some(Decimal::Comma) => shortest(value).replace('.', ",").into(),
            (None, value) => shortest(value).into(),
        }
    }

    /// Gives the odd cells their values. It copies the column only if that is shared.
    pub fn patch(&self, values: &mut Values, read: &dyn Fn(&str) -> f64) {
        for (&row, text) in self.odd_rows.iter().zip(self.odd_texts.iter()) {
            let (row, value) = (row as usize, read(text));
            if value.to_bits() != values[row].to_bits() {
                Values::make_mut(values)[row] = value;
            }
        }
    }
}

impl Cells {
    pub fn len(&self) -> usize {
        match self {
            Self::Coded { codes, .. } => codes.len(),
            Self::Numeric(numeric) => numeric.values.len(),
            Self::Texts(texts) => texts.len(),
        }
    }

    pub fn text(&self, row: usize) -> Cow<'_, str> {
        match self {
            Self::Coded { levels, codes, .. } => levels.get(codes.get(row)).into(),
            Self::Numeric(numeric) => numeric.text(row),
            Self::Texts(texts) => texts.get(row).into(),
        }
    }

    /// The cells that are kept as written.
    pub fn texts(&self) -> &Texts {
        match self {
            Self::Coded { levels: texts, .. } | Self::Texts(texts) => texts,
            Self::Numeric(numeric) => &numeric.odd_texts,
        }
    }

    /// Up to about `most` of the written cells, evenly spread, each with the rows that it stands for.
    pub fn written(&self, most: usize) -> impl Iterator<Item = (&str, usize)> {
        let texts = self.texts();
        let step = if matches!(self, Self::Coded { counts, .. } if counts.len() <= most) {
            1
        } else {
            texts.len().div_ceil(most).max(1)
        };
        (0..texts.len()).step_by(step).map(move |index| match self {
            Self::Coded { counts, .. } => (texts.get(index), counts[index] * step),
            _ => (texts.get(index), step),
        })
    }

    /// The rows that are held as plain numbers, missing ones included.
    pub fn plain_rows(&self) -> usize {
        match self {
            Self::Numeric(numeric) => numeric.values.len() - numeric.odd_rows.len(),
            _ => 0,
        }
    }

    /// A copy in which some written cells, and some plain numbers, are empty. `None` if there are none such.
    pub fn without(&self, is_text: &dyn Fn(&str) -> bool, is_number: &dyn Fn(f64) -> bool) -> Option<Self> {
        let has_number = matches!(self, Self::Numeric(numeric) if numeric.values.iter().any(is_number));
        if !has_number && !self.texts().iter().any(is_text) {
            return None;
        }
        let texts = self.texts().iter().map(|text| if is_text(text) { "" } else { text }).collect();
        Some(match self {
            Self::Coded { counts, codes, .. } => {
                Self::Coded { levels: texts, counts: counts.clone(), codes: Arc::clone(codes) }
            }
            Self::Texts(_) => Self::Texts(texts),
            Self::Numeric(Numeric { values, mark, odd_rows, .. }) => {
                let values = values.iter().map(|value| if is_number(value) { f64::NAN } else { value });
                let values = Plain::Any(Values::new(values.collect()));
                Self::Numeric(Numeric { values, mark: *mark, odd_rows: odd_rows.clone(), odd_texts: texts })
            }
        })
    }

    /// A value for each row, with `read` giving those of the written cells.
    pub fn values(&self, read: &dyn Fn(&str) -> f64) -> Values {
        match self {
            Self::Coded { levels, codes, .. } => {
                codes.spread(&levels.iter().map(read).collect::<Vec<_>>()).into()
            }
            Self::Numeric(numeric) => {
                let mut values = numeric.values.values();
                numeric.patch(&mut values, read);
                values
            }
            Self::Texts(texts) => texts.iter().map(read).collect::<Vec<_>>().into(),
        }
    }
}
