//! Which groups, bins and windows to withhold so that none can be worked out from a total.

use std::collections::{BTreeMap, BTreeSet};

/// The sum of all the cells of a table or a mark. It sorts last, so that narrower sums are settled first.
const WHOLE: &str = "\u{10ffff}";

/// A table's row or a chart's point that sums up some of the user's rows.
pub(super) struct Cell {
    rows: u64,
    /// Empty for a bin or a window in a chart.
    name: String,
    /// Each stands for a set of cells that add up to something the report may show.
    sums: Vec<String>,
}

impl Cell {
    /// One table may hold the groups of several columns, and pairs of them. "age young and income low" adds
    /// up with the other ages of low income, and with the other incomes of the young.
    pub fn named(rows: u64, name: String) -> Self {
        let terms: Vec<&str> = name.split(" & ").flat_map(|part| part.split(" and ")).collect();
        let siblings = |varied: usize| {
            let mut pattern = terms.clone();
            let term = terms[varied];
            pattern[varied] =
                term.split_once(['=', ':']).or(term.split_once(' ')).map_or(WHOLE, |(column, _)| column);
            pattern.join("\n")
        };
        let sums =
            (0..terms.len().min(4)).map(siblings).filter(|sum| sum != WHOLE).chain([WHOLE.into()]).collect();
        Self { rows, name, sums }
    }

    pub fn in_grid(rows: u64, x: f64, y: f64) -> Self {
        Self { rows, name: String::new(), sums: vec![format!("x {x}"), format!("y {y}")] }
    }
}

/// What has been withheld so far in a report.
#[derive(Default)]
pub(super) struct Ledger {
    pub minimum: u64,
    /// The sizes of named cells that went only to cover a small one.
    pub sizes: BTreeSet<u64>,
    small_names: BTreeSet<String>,
    large_names: BTreeSet<String>,
    cover_names: BTreeSet<String>,
}

impl Ledger {
    pub fn new(minimum: u64) -> Self {
        Self { minimum, ..Self::default() }
    }

    /// Says which of these to withhold. `None` stands for one that sums up no rows, and always stays.
    pub fn withhold(&mut self, cells: Vec<Option<Cell>>) -> Vec<bool> {
        let withheld = to_withhold(&cells, self.minimum);
        for (cell, withheld) in cells.into_iter().zip(&withheld) {
            let Some(cell) = cell.filter(|cell| !cell.name.is_empty()) else { continue };
            if cell.rows < self.minimum {
                self.small_names.insert(cell.name);
            } else {
                self.sizes.extend(withheld.then_some(cell.rows));
                self.cover_names.extend(withheld.then(|| cell.name.clone()));
                self.large_names.insert(cell.name);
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
    let mut sums = BTreeMap::<&str, Vec<(usize, &Cell)>>::new();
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
