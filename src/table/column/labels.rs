//! Columns as categories.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cells::Cells;
use super::part::Part;

pub struct Labels {
    /// Trimmed, NFC, case kept, in order of first appearance. Numbers in shortest form: 1.0 is "1".
    pub names: Vec<String>,
    /// An index into `names`, or `Labels::MISSING`.
    pub codes: Rc<Vec<u32>>,
}

impl Labels {
    pub const MISSING: u32 = u32::MAX;

    pub(super) fn of(parts: &[Part], most: usize) -> Option<Self> {
        let mut names = Names { seen: IndexSet::default(), most };
        let mut codes = Vec::new();
        for part in parts {
            let more = names.code_rows(part)?;
            if codes.is_empty() { codes = more } else { codes.extend(more) }
        }
        Some(Self { names: names.seen.into_iter().collect(), codes: codes.into() })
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

    fn code_rows(&mut self, part: &Part) -> Option<Vec<u32>> {
        match &part.cells {
            Cells::Coded { levels, codes, .. } => {
                let by_level: Option<Vec<u32>> = levels.iter().map(|level| self.code(part, level)).collect();
                Some(codes.spread(&by_level?))
            }
            Cells::Texts(texts) => texts.iter().map(|text| self.code(part, text)).collect(),
            Cells::Numeric(numeric) => {
                let mut known = FxHashMap::default();
                let code_row = |(row, value): (usize, &f64)| {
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
                numeric.values.iter().enumerate().map(code_row).collect()
            }
        }
    }
}
