//! The numbers of a column, in as little room as they allow. Ids and row numbers are seldom read, and often a table's largest part.

use super::storage::Chunks;
use crate::table::Values;

pub enum Plain {
    Any(Values),
    /// [`MISSING`] stands for NaN.
    Whole(Vec<i32>),
    /// Each row has one more than the row before.
    Counting(std::ops::Range<i32>),
}

const MISSING: i32 = i32::MIN;

fn narrowed(value: f64) -> i32 {
    if value.is_nan() { MISSING } else { value as i32 }
}

fn widened(value: i32) -> f64 {
    if value == MISSING { f64::NAN } else { value.into() }
}

impl Plain {
    pub fn new(values: Chunks<f64>) -> Self {
        let is_whole = |value: &f64| value.is_nan() || widened(narrowed(*value)).to_bits() == value.to_bits();
        if !values.slices().all(|own| own.iter().all(is_whole)) {
            return Self::Any(values.into_vec().into());
        }
        let whole = || values.slices().flatten().copied().map(narrowed);
        let first = whole().next().filter(|&first| first != MISSING);
        let range = first.and_then(|first| Some(first..first.checked_add(values.len() as i32)?));
        range.filter(|range| whole().eq(range.clone())).map_or_else(
            || {
                let mut all = Vec::with_capacity(values.len());
                all.extend(whole());
                Self::Whole(all)
            },
            Self::Counting,
        )
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Any(values) => values.len(),
            Self::Whole(values) => values.len(),
            Self::Counting(range) => range.len(),
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> f64 {
        match self {
            Self::Any(values) => values[row],
            Self::Whole(values) => widened(values[row]),
            Self::Counting(range) => f64::from(range.start) + row as f64,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = f64> {
        (0..self.len()).map(|row| self.get(row))
    }

    pub fn values(&self) -> Values {
        match self {
            Self::Any(values) => values.clone(),
            _ => Values::new(self.iter().collect()),
        }
    }
}
