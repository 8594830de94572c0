//! Finds the columns that match the rows of two tables.
//!
//! A key is the set of columns whose values, taken together, the tables have most of in common. A column that
//! only repeats in both adds none, and one that differs loses some, so neither becomes part of it.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::links::{Link, NONE};
use crate::table::Table;

/// Each set of columns that is tried costs a pass over both tables.
const MOST_PASSES: usize = 60;

/// Some linked columns, and the rows that they match. Everything in pairs is for the left table, then the right.
#[derive(Clone)]
pub struct Key<'a> {
    pub links: Vec<&'a Link<'a>>,
    /// Each row's value, among those that both tables have, or `NONE`.
    pub values: [Vec<u32>; 2],
    /// The rows with each of those values.
    counts: Vec<[u32; 2]>,
    pub matched: [usize; 2],
}

impl<'a> Key<'a> {
    pub fn of(links: impl IntoIterator<Item = &'a Link<'a>>, rows: [usize; 2]) -> Self {
        let none = Self {
            links: Vec::new(),
            values: rows.map(|rows| vec![0; rows]),
            counts: vec![rows.map(|rows| rows as u32)],
            matched: rows,
        };
        links.into_iter().fold(none, |key, link| key.with(link))
    }

    pub fn with(&self, link: &'a Link<'a>) -> Self {
        let (mut seen, mut counts) = (FxHashMap::default(), Vec::<[u32; 2]>::new());
        let mut values = [0, 1].map(|side| {
            let value = |(&old, &code): (&u32, &u32)| {
                if old == NONE || code == NONE {
                    return NONE;
                }
                let value = *seen.entry((old, code)).or_insert_with(|| {
                    counts.push([0; 2]);
                    counts.len() as u32 - 1
                });
                counts[value as usize][side] += 1;
                value
            };
            self.values[side].iter().zip(&link.codes[side]).map(value).collect_vec()
        });
        let is_common = |count: &[u32; 2]| !count.contains(&0);
        let mut next = 0..;
        let kept = counts
            .iter()
            .map(|count| if is_common(count) { next.next().unwrap_or(NONE) } else { NONE })
            .collect_vec();
        values
            .iter_mut()
            .flatten()
            .for_each(|value| *value = kept.get(*value as usize).copied().unwrap_or(NONE));
        counts.retain(is_common);
        let matched = [0, 1].map(|side| counts.iter().map(|count| count[side] as usize).sum());
        Self { links: self.links.iter().copied().chain([link]).collect(), values, counts, matched }
    }

    /// The different values that both tables have.
    pub fn common(&self) -> usize {
        self.counts.len()
    }

    /// Whether more than a few stray values repeat on this side.
    pub fn repeats(&self, side: usize) -> bool {
        self.counts.iter().filter(|count| count[side] > 1).count() * 10 > self.common()
    }

    pub fn tells_rows_apart(&self) -> bool {
        self.common() > 0 && !(self.repeats(0) && self.repeats(1))
    }

    /// A row of each table, with a value that repeats in both.
    pub fn clash(&self) -> Option<[usize; 2]> {
        let value = self.counts.iter().position(|count| count[0] > 1 && count[1] > 1)? as u32;
        Some(self.values.each_ref().map(|values| values.iter().position(|&own| own == value).unwrap_or(0)))
    }

    /// Whether it matches each row to the one in the same place.
    pub fn is_row_order(&self) -> bool {
        self.values[0] == self.values[1] && self.common() == self.values[0].len()
    }

    pub fn uses(&self, link: &Link) -> bool {
        self.links.iter().any(|own| (0..2).any(|side| std::ptr::eq(own.columns[side], link.columns[side])))
    }

    /// The rows of the joined table in each of the two: every left row, once for each match that it has.
    pub fn rows(&self) -> [Vec<u32>; 2] {
        let (mut first, mut next) =
            (vec![Table::NO_ROW; self.common()], vec![Table::NO_ROW; self.values[1].len()]);
        for (row, &value) in self.values[1].iter().enumerate().rev().filter(|(_, value)| **value != NONE) {
            next[row] = std::mem::replace(&mut first[value as usize], row as u32);
        }
        let pairs = self.values[0].iter().enumerate().flat_map(|(row, &value)| {
            let start = first.get(value as usize).copied().unwrap_or(Table::NO_ROW);
            let after = |&row: &u32| next.get(row as usize).copied().filter(|&row| row != Table::NO_ROW);
            std::iter::successors(Some(start), after).map(move |other| (row as u32, other))
        });
        <(Vec<u32>, Vec<u32>)>::into(pairs.unzip())
    }

    /// Whether the column differs among the rows that have one value of the key. If not, it only describes them.
    fn varies(&self, link: &Link) -> bool {
        (0..2).any(|side| {
            let mut first = vec![NONE; self.common()];
            let mut filled = self.values[side]
                .iter()
                .zip(&link.codes[side])
                .filter(|(value, code)| **value != NONE && **code != NONE);
            filled.any(|(&value, &code)| {
                ![NONE, code].contains(&std::mem::replace(&mut first[value as usize], code))
            })
        })
    }
}

/// The best key among these columns, and then any others that could be meant. None if no set tells rows apart.
pub fn find<'a>(links: &[&'a Link<'a>], rows: [usize; 2]) -> Vec<Key<'a>> {
    let mut search = Search { best: None, passes: MOST_PASSES };
    search.extend(&Key::of([], rows), links);
    let Some(mut key) = search.best else { return Vec::new() };
    let mut rivals = Vec::new();
    for &link in links {
        if key.uses(link) || link.common == 0 {
            continue;
        }
        let narrower = key.with(link);
        if narrower.matched == key.matched {
            // A few rows may still be told apart by it.
            key = if narrower.common() > key.common() { narrower } else { key };
        } else if key.varies(link) && narrower.common() * 5 > key.common() {
            // Such as the one target that has outcomes, of several that are forecast.
            let is_selector = link.is_date() || link.distinct.contains(&1) || key.clash().is_some();
            if is_selector && narrower.common() * 5 >= key.common() * 4 {
                key = narrower
            } else {
                rivals.push(narrower)
            }
        } else if narrower.common() * 2 < key.common() && link.common * 10 >= key.common() * 9 {
            rivals.extend(Some(Key::of([link], rows)).filter(|other| !other.repeats(0) && !other.repeats(1)));
        }
    }
    [key].into_iter().chain(rivals).collect()
}

struct Search<'a> {
    best: Option<Key<'a>>,
    passes: usize,
}

impl<'a> Search<'a> {
    /// Tries each larger set, depth first, while it matches enough rows to beat the best.
    fn extend(&mut self, key: &Key<'a>, links: &[&'a Link<'a>]) {
        for (index, &link) in links.iter().enumerate().filter(|(_, link)| link.common > 0 && !key.uses(link))
        {
            let best = self.best.as_ref().map_or(0, Key::common);
            if self.passes == 0 || key.matched[0].min(key.matched[1]) <= best {
                return;
            }
            self.passes -= 1;
            let larger = key.with(link);
            let adds_nothing =
                (larger.common(), larger.matched) == (key.common(), key.matched) && !key.links.is_empty();
            if larger.tells_rows_apart() && larger.common() > best {
                self.best = Some(larger.clone());
            }
            if !adds_nothing {
                self.extend(&larger, &links[index + 1..]);
            }
        }
    }
}
