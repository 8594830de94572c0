//! Columns as categories.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::cells::Cells;
use super::part::Part;
use super::storage::Codes;

pub struct Labels {
    /// Trimmed, NFC, case kept, in order of first appearance. Numbers in shortest form: 1.0 is "1".
    pub names: Vec<String>,
    rows: Lookup,
}

/// How a row's code is found.
enum Lookup {
    /// Through the column's own codes, which are shared.
    ByLevel(Arc<Codes>, Vec<u32>),
    ByRow(Vec<u32>),
}

impl Labels {
    pub const MISSING: u32 = u32::MAX;

    pub(super) fn of(parts: &[Arc<Part>], most: usize) -> Option<Self> {
        let mut names = Names { seen: IndexSet::default(), most };
        let mut lookups: Vec<Lookup> = parts.iter().map(|part| names.lookup(part)).collect::<Option<_>>()?;
        let rows = if lookups.len() == 1 {
            lookups.remove(0)
        } else {
            let codes = lookups
                .iter()
                .zip(parts)
                .flat_map(|(lookup, part)| (0..part.cells.len()).map(|row| lookup.code(row)));
            Lookup::ByRow(codes.collect())
        };
        Some(Self { names: names.seen.into_iter().collect(), rows })
    }

    /// An index into `names`, or `Labels::MISSING`.
    #[inline(always)]
    pub fn code(&self, row: usize) -> u32 {
        self.rows.code(row)
    }
}

impl Lookup {
    #[inline(always)]
    fn code(&self, row: usize) -> u32 {
        match self {
            Self::ByLevel(levels, codes) => codes[levels.get(row)],
            Self::ByRow(codes) => codes[row],
        }
    }
}

struct Names {
    seen: IndexSet<String, FxBuildHasher>,
    most: usize,
}

impl Names {
    fn code(&mut self, part: &Part, text: &str) -> Option<u32> {
        let Some(name) = part.label(text) else { return Some(Labels::MISSING) };
        let code = self.seen.insert_full(name).0;
        (code < self.most).then_some(code as u32)
    }

    fn lookup(&mut self, part: &Part) -> Option<Lookup> {
        match &*part.cells {
            Cells::Coded { levels, codes, .. } => {
                let by_level: Option<Vec<u32>> = levels.iter().map(|level| self.code(part, level)).collect();
                Some(Lookup::ByLevel(Arc::clone(codes), by_level?))
            }
            Cells::Texts(texts) => {
                texts.iter().map(|text| self.code(part, text)).collect::<Option<_>>().map(Lookup::ByRow)
            }
            Cells::Numeric(numeric) => {
                // Writing a number out is slow, so a column of too many is turned away before that.
                let values = numeric.values.iter().filter(|value| !value.is_nan());
                let mut distinct = FxHashSet::default();
                let mut new =
                    values.map(|value| (value + 0.0).to_bits()).filter(|&bits| distinct.insert(bits));
                if self.most < numeric.values.len() && new.nth(self.most).is_some() {
                    return None;
                }
                let mut known = FxHashMap::default();
                let code_row = |(row, value): (usize, f64)| {
                    if let Some(text) = numeric.odd_text(row) {
                        return self.code(part, text);
                    }
                    if let Some(&code) = known.get(&value.to_bits()) {
                        return Some(code);
                    }
                    let code = self.code(part, &numeric.text(row))?;
                    known.insert(value.to_bits(), code);
                    Some(code)
                };
                numeric.values.iter().enumerate().map(code_row).collect::<Option<_>>().map(Lookup::ByRow)
            }
        }
    }
}
