//! Codes a column's cells by their different values.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::cells::Cells;
use super::shortcuts::{Key, Shortcuts};
use super::storage::{Chunks, Codes, Texts};

const NARROW: usize = 1 << u8::BITS;
const WIDE: usize = 1 << u16::BITS;

#[derive(Default)]
pub struct Dictionary {
    levels: IndexSet<Box<str>, FxBuildHasher>,
    shortcuts: Shortcuts,
    counts: Vec<usize>,
    /// The rows up to the first level that a byte cannot number, and those from there on.
    narrow: Chunks<u8>,
    wide: Chunks<u16>,
}

impl Dictionary {
    /// True if the value is new.
    #[inline]
    pub fn push(&mut self, text: &str) -> bool {
        let key = Key::of_text(text.as_bytes());
        match key.and_then(|key| self.shortcuts.get(key)) {
            Some(code) => self.push_code(code),
            None => self.push_in_full(text, key),
        }
    }

    /// True if the value is new.
    #[inline]
    pub fn push_number(&mut self, value: f64) -> bool {
        let key = Key::of_number(value);
        match self.shortcuts.get(key) {
            Some(code) => self.push_code(code),
            None => self.push_in_full(&crate::table::cell::number::shortest(value), Some(key)),
        }
    }

    #[inline(never)]
    fn push_in_full(&mut self, text: &str, key: Option<Key>) -> bool {
        let code = self.levels.get_index_of(text).unwrap_or_else(|| {
            self.counts.push(0);
            self.levels.insert_full(text.into()).0
        }) as u16;
        if let Some(key) = key {
            self.shortcuts.put(key, code);
        }
        self.push_code(code)
    }

    #[inline]
    fn push_code(&mut self, code: u16) -> bool {
        if self.counts.len() <= NARROW {
            self.narrow.push(code as u8);
        } else {
            self.wide.push(code);
        }
        let count = &mut self.counts[usize::from(code)];
        *count += 1;
        *count == 1
    }

    pub fn is_full(&self) -> bool {
        self.levels.len() == WIDE
    }

    /// Whether the level just added shows that other storage would suit the column better.
    pub fn is_outgrown(&self) -> bool {
        let is_number = |level: &str| fast_float2::parse::<f64, _>(level.replace(',', ".")).is_ok();
        let mostly_numbers = || self.levels.iter().filter(|level| is_number(level)).count() > NARROW * 9 / 10;
        self.is_full() || (self.levels.len() == NARROW && mostly_numbers())
    }

    pub fn finish(self) -> Cells {
        let levels: Texts = self.levels.iter().collect();
        let narrow = self.narrow.into_vec();
        let codes = if levels.len() <= NARROW {
            Codes::Narrow(narrow)
        } else {
            Codes::Wide(narrow.into_iter().map(u16::from).chain(self.wide.into_vec()).collect())
        };
        Cells::Coded { levels, counts: self.counts, codes: codes.into() }
    }
}
