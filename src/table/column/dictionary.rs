//! Codes a column's cells by their different values.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::cells::Cells;
use super::storage::{Chunks, Codes, Texts};

const NARROW: usize = 1 << u8::BITS;
const WIDE: usize = 1 << u16::BITS;

#[derive(Default)]
pub struct Dictionary {
    levels: IndexSet<Box<str>, FxBuildHasher>,
    /// Saves writing a typed number out as text each time.
    #[cfg(feature = "formats")]
    by_bits: rustc_hash::FxHashMap<u64, usize>,
    counts: Vec<usize>,
    /// The rows up to the first level that a byte cannot number, and those from there on.
    narrow: Chunks<u8>,
    wide: Chunks<u16>,
}

impl Dictionary {
    /// True if the value is new.
    #[inline]
    pub fn push(&mut self, text: &str) -> bool {
        let known = self.levels.get_index_of(text);
        let code = known.unwrap_or_else(|| self.add(text));
        self.push_code(code);
        known.is_none()
    }

    /// True if the value is new.
    #[cfg(feature = "formats")]
    pub fn push_number(&mut self, value: f64) -> bool {
        if let Some(&code) = self.by_bits.get(&value.to_bits()) {
            self.push_code(code);
            return false;
        }
        let text = crate::table::cell::number::shortest(value);
        let is_new = self.push(&text);
        self.by_bits.extend(self.levels.get_index_of(text.as_str()).map(|code| (value.to_bits(), code)));
        is_new
    }

    #[inline]
    fn push_code(&mut self, code: usize) {
        self.counts[code] += 1;
        if self.counts.len() <= NARROW {
            self.narrow.push(code as u8);
        } else {
            self.wide.push(code as u16);
        }
    }

    #[cold]
    fn add(&mut self, text: &str) -> usize {
        self.counts.push(0);
        self.levels.insert_full(text.into()).0
    }

    pub fn is_full(&self) -> bool {
        self.levels.len() == WIDE
    }

    /// Whether the level just added shows that other storage would suit the column better.
    pub fn is_outgrown(&self) -> bool {
        let is_number = |level: &&Box<str>| fast_float2::parse::<f64, _>(level.replace(',', ".")).is_ok();
        let mostly_numbers = || self.levels.iter().filter(is_number).count() > NARROW * 9 / 10;
        self.is_full() || (self.levels.len() == NARROW && mostly_numbers())
    }

    pub fn finish(self) -> Cells {
        let mut levels = Texts::default();
        self.levels.iter().for_each(|level| levels.push(level));
        let narrow = self.narrow.into_vec();
        let codes = if levels.len() <= NARROW {
            Codes::Narrow(narrow)
        } else {
            Codes::Wide(narrow.into_iter().map(u16::from).chain(self.wide.into_vec()).collect())
        };
        Cells::Coded { levels, counts: self.counts, codes }
    }
}
