//! Merged cells, whose value fills their range.

use calamine::Dimensions;

use crate::stats::InOrder;
use crate::table::header::Row;
use crate::table::limits;

pub struct Merges {
    /// The ranges still to come, the topmost last.
    waiting: Vec<Dimensions>,
    /// Those that the rows have reached, with their values.
    open: Vec<(Dimensions, String)>,
}

impl Merges {
    pub fn new(mut ranges: Vec<Dimensions>) -> Self {
        ranges.order_by_key(|range| std::cmp::Reverse(range.start));
        Self { waiting: ranges, open: Vec::new() }
    }

    /// Takes a sheet's rows that are not blank, from the top.
    pub fn fill(&mut self, row: &mut Row) {
        let index = row.line - 1;
        self.open.retain(|(range, _)| u64::from(range.end.0) >= index);
        while let Some(range) = self.waiting.pop_if(|range| u64::from(range.start.0) <= index) {
            let value = row.cell(range.start.1 as usize);
            // A title or a footnote is merged across the table, and would pass for a header or a row.
            let is_banner = range.end.1 > range.start.1 && row.filled() == 1;
            if u64::from(range.start.0) == index && !value.is_empty() && !is_banner {
                self.open.push((range, value.to_owned()));
            }
        }
        for (range, value) in &self.open {
            let columns = range.start.1 as usize..(range.end.1 as usize).min(limits::COLUMNS) + 1;
            row.cells.resize(row.cells.len().max(columns.end), String::new());
            columns.for_each(|column| row.cells[column].clone_from(value));
        }
    }
}
