//! Which groups, bins and windows to withhold so that none can be worked out from a total.

use std::collections::{BTreeMap, BTreeSet};

use crate::report::subgroups::Conditions;

/// A table's row or a chart's point that sums up some of the user's rows.
pub(super) struct Cell {
    rows: u64,
    /// Empty for a bin or a window in a chart.
    name: String,
    /// As settings name its group, such as `age=young & income=low`; empty if it is none.
    key: String,
    sums: Vec<Sum>,
}

/// A set of cells that add up to something the report may show. Narrower ones sort first, and are settled first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Sum {
    /// The values of one column, with those of the other columns held.
    Over {
        column: String,
        held: BTreeSet<(String, String)>,
    },
    GridColumn(u64),
    GridRow(u64),
    Whole,
}

impl Cell {
    /// One table may hold the groups of several columns, and pairs of them. Young people of low income add up
    /// with the other ages of low income, and with the other incomes of the young.
    pub fn named(rows: u64, name: String, group: &[(String, String)]) -> Self {
        // A stored report may come from anyone, and no real group has more columns.
        let group = &group[..group.len().min(4)];
        let over = |(column, _): &(String, String)| Sum::Over {
            column: column.clone(),
            held: group.iter().filter(|(other, _)| other != column).cloned().collect(),
        };
        let key = Conditions(group.to_vec()).key();
        Self { rows, name, key, sums: group.iter().map(over).chain([Sum::Whole]).collect() }
    }

    pub fn in_grid(rows: u64, x: f64, y: f64) -> Self {
        let sums = vec![Sum::GridColumn(x.to_bits()), Sum::GridRow(y.to_bits())];
        Self { rows, name: String::new(), key: String::new(), sums }
    }
}

/// What has been withheld so far in a report.
#[derive(Default)]
pub(super) struct Ledger {
    pub minimum: u64,
    has_groups: bool,
    /// The sizes of named cells that went only to cover a small one.
    pub sizes: BTreeSet<u64>,
    small_names: BTreeSet<String>,
    large_names: BTreeSet<String>,
    cover_names: BTreeSet<String>,
}

impl Ledger {
    pub fn new(minimum: u64, has_groups: bool) -> Self {
        Self { minimum, has_groups, ..Self::default() }
    }

    /// Says which of these to withhold. `None` stands for one that sums up no rows, and always stays.
    pub fn withhold(&mut self, cells: Vec<Option<Cell>>) -> Vec<bool> {
        let mut withheld = to_withhold(&cells, self.minimum);
        if !self.has_groups && withheld.contains(&true) {
            // There is no telling which of the named cells would give a small one away.
            let is_named = |cell: &Option<Cell>| cell.as_ref().is_some_and(|cell| !cell.name.is_empty());
            withheld.iter_mut().zip(&cells).for_each(|(goes, cell)| *goes |= is_named(cell));
        }
        for (cell, withheld) in cells.into_iter().zip(&withheld) {
            let Some(cell) = cell.filter(|cell| !cell.name.is_empty()) else { continue };
            if cell.rows < self.minimum {
                self.small_names.extend([cell.name, cell.key]);
            } else {
                self.sizes.extend(withheld.then_some(cell.rows));
                self.cover_names.extend(withheld.then(|| cell.name.clone()));
                self.large_names.extend([cell.name, cell.key]);
            }
        }
        withheld
    }

    /// The names that only small groups bear.
    pub fn secret_names(&self) -> Vec<String> {
        telling(self.small_names.difference(&self.large_names))
    }

    /// The names of the groups that went only to cover a small one.
    pub fn cover_names(&self) -> Vec<String> {
        telling(self.cover_names.iter())
    }
}

/// Bare numbers and initials would match too much else.
fn telling<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    names.filter(|name| name.chars().count() > 2 && name.contains(char::is_alphabetic)).cloned().collect()
}

/// Marks the cells under the minimum. Where a sum hides just one cell, or fewer rows than the minimum,
/// subtraction would give that away, so the next smallest goes too. That may expose another sum.
fn to_withhold(cells: &[Option<Cell>], minimum: u64) -> Vec<bool> {
    let is_small = |cell: &Option<Cell>| cell.as_ref().is_some_and(|cell| cell.rows < minimum);
    let mut withheld: Vec<bool> = cells.iter().map(is_small).collect();
    let mut sums = BTreeMap::<&Sum, Vec<(usize, &Cell)>>::new();
    for (at, cell) in cells.iter().enumerate().filter_map(|(at, cell)| Some((at, cell.as_ref()?))) {
        cell.sums.iter().for_each(|sum| sums.entry(sum).or_default().push((at, cell)));
    }
    loop {
        let before = withheld.clone();
        for members in sums.values() {
            let hidden = members.iter().filter(|(at, _)| withheld[*at]).map(|(_, cell)| cell.rows);
            let hidden: Vec<u64> = hidden.filter(|rows| *rows > 0).collect();
            let shown = members.iter().filter(|(at, _)| !withheld[*at]);
            if (hidden.len() == 1 || (1..minimum).contains(&hidden.into_iter().fold(0, u64::saturating_add)))
                && let Some((next, _)) = shown.min_by_key(|(_, cell)| (cell.rows, &cell.name))
            {
                withheld[*next] = true;
            }
        }
        if withheld == before {
            return withheld;
        }
    }
}
