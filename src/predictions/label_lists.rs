//! Outcomes that list each row's labels: `toxic, threat`, `Edema|Mass` or `[0, 2]`.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::labels::truth;
use super::names::Name;
use crate::stats::quantile_cuts;
use crate::table::{Column, Values};

/// They say that a row has no label.
const NONE_WORDS: &str = "none set nofinding nofindings nolabel nolabels nogenreslisted notags";

/// A label's name may have so many commas of its own.
const MOST_PARTS: usize = 4;
/// These part labels only where every part is one.
const JOINERS: [&str; 12] = [" ", "\n", "\t", "+", "/", "&", " and ", "，", "、", "#", "-", "_"];
const UNKNOWN: u32 = u32::MAX;
const ROWS_TRIED: usize = 5000;
const FEWEST_BARE: usize = 30;
/// Of rows that are unlabelled at random, half have a top score over the median of the rest.
const SURE_IF_UNLABELLED: f64 = 0.4;

/// A name without its letter case, separators and brackets. `C++` and `C#` stay apart.
pub(super) fn key(name: &str) -> String {
    name.to_lowercase().replace(|letter: char| letter.is_whitespace() || "_-.,'\"()[]{}".contains(letter), "")
}

/// Whether these columns are the places of one list of label numbers.
pub(super) fn are_label_numbers(columns: &[&Column]) -> bool {
    let passes_one = |column: &&Column| {
        column
            .labels(usize::MAX)
            .is_some_and(|own| own.names.iter().any(|name| name.parse().is_ok_and(|code: f64| code > 1.0)))
    };
    columns.iter().all(|column| column.element().is_some()) && columns.iter().take(2).any(passes_one)
}

pub(super) struct Lists {
    /// By row, an index into `lists`.
    codes: Vec<u32>,
    /// The places of the labels in each different cell. `None` for an empty cell.
    lists: Vec<Option<Vec<usize>>>,
    /// What is listed but has no score.
    pub strays: Vec<String>,
    /// The numbers run from 1, though the scores' own run from 0.
    pub counts_from_one: bool,
    /// They could run from 0 or from 1, since neither the lowest nor the highest is ever listed.
    is_start_open: bool,
}

impl Lists {
    /// One column, or the places of one list, on these rows.
    pub fn new(names: &[String], columns: &[&Column], rows: &[u32]) -> Self {
        let (mut seen, mut cells) = (FxHashMap::<String, u32>::default(), Vec::new());
        let mut code = |&row: &u32| {
            // Lists of label numbers are padded with a negative one.
            let is_padding = |own: &Column| {
                own.element().is_some()
                    && own.stored(row as usize).parse().is_ok_and(|number: f64| number < 0.0)
            };
            let filled = columns.iter().filter(|own| !own.is_missing(row as usize) && !is_padding(own));
            *seen.entry(filled.map(|own| own.stored(row as usize)).join(";")).or_insert_with_key(|cell| {
                cells.push(cell.clone());
                cells.len() as u32 - 1
            })
        };
        let codes = rows.iter().map(&mut code).collect();
        if let Some(lists) = multi_hot(&cells, names.len()) {
            return Self { codes, lists, strays: Vec::new(), counts_from_one: false, is_start_open: false };
        }
        let mut places: FxHashMap<String, usize> = names.iter().map(|name| key(name)).zip(0..).collect();
        let numbers = cells
            .iter()
            .flat_map(|cell| cell.split([',', ';', '|', ' ']))
            .filter_map(|word| key(word).parse().ok());
        let is_own_order =
            names.iter().enumerate().all(|(at, name)| name.parse().map_or(true, |own: usize| own == at));
        let range: Option<(usize, usize)> =
            numbers.minmax().into_option().filter(|own| is_own_order && own.0 > 0);
        let counts_from_one = range.is_some_and(|(_, high)| high == names.len());
        let is_start_open = range.is_some_and(|(_, high)| high < names.len());
        if is_own_order {
            // A code such as 401.9 is a name.
            places.retain(|name, at| !Name::is_number(name) || names[*at].contains('.'));
            places.extend((0..names.len()).map(|at| ((at + usize::from(counts_from_one)).to_string(), at)));
        }
        // The scores' names have lost what they all begin with, which the listed labels may keep.
        let listed = cells
            .iter()
            .flat_map(|cell| cell.split([',', ';', '|']))
            .map(key)
            .filter(|own| !own.is_empty())
            .collect_vec();
        let start = listed.first().and_then(|first| {
            places.keys().filter_map(|name| first.strip_suffix(name)).min_by_key(|start| start.len())
        });
        if let Some(start) = start.filter(|start| listed.iter().all(|own| own.starts_with(start))) {
            places = places.iter().map(|(name, &at)| (format!("{start}{name}"), at)).collect();
        }
        let mut strays = Vec::new();
        let lists = cells
            .iter()
            .map(|cell| (!cell.is_empty()).then(|| parse(cell, names, &places, &mut strays)))
            .collect();
        Self { codes, lists, strays: strays.into_iter().unique().collect(), counts_from_one, is_start_open }
    }

    /// Where the start is open, takes the one that gives the listed labels the higher scores. Those are by label and row.
    pub fn settle_start(&mut self, scores: &dyn Fn() -> Option<Vec<Values>>) {
        let Some(scores) = self.is_start_open.then(scores).flatten() else { return };
        let listed = (0..self.codes.len())
            .flat_map(|row| self.at(row).into_iter().flatten().map(move |&at| (at, row)));
        let gains =
            listed.map(|(at, row)| at.checked_sub(1).map(|below| scores[below][row] - scores[at][row]));
        let gain: Option<f64> = gains.filter(|gain| gain.is_none_or(f64::is_finite)).sum();
        self.counts_from_one = gain.is_some_and(|gain| gain > 0.0);
        if self.counts_from_one {
            self.lists.iter_mut().flatten().flatten().for_each(|at| *at -= 1);
        }
    }

    /// `None` for an empty cell.
    pub fn at(&self, row: usize) -> Option<&[usize]> {
        self.lists.get(self.codes[row] as usize)?.as_deref()
    }

    /// Marks the rows whose labels are not known, whatever an empty cell means.
    pub fn set_unknown(&mut self, is_unknown: &dyn Fn(usize) -> bool) {
        self.codes
            .iter_mut()
            .enumerate()
            .filter(|(row, _)| is_unknown(*row))
            .for_each(|(_, code)| *code = UNKNOWN);
    }

    pub fn is_unknown(&self, row: usize) -> bool {
        self.codes[row] == UNKNOWN
    }

    fn has(&self, list: Option<&[usize]>) -> bool {
        (0..self.codes.len()).any(|row| !self.is_unknown(row) && self.at(row) == list)
    }

    pub fn has_empty_cells(&self) -> bool {
        self.has(None)
    }

    /// Whether the rows that list no label are many, and the model is about as sure of a label for them as for the rest.
    pub fn may_be_unlabelled(&self, scores: &dyn Fn() -> Option<Vec<Values>>) -> bool {
        let rows = (0..self.codes.len()).step_by(self.codes.len().div_ceil(ROWS_TRIED).max(1));
        let (bare, listed): (Vec<usize>, Vec<usize>) = rows
            .filter(|&row| !self.is_unknown(row))
            .partition(|&row| self.at(row).is_none_or(<[_]>::is_empty));
        let is_many = bare.len() >= FEWEST_BARE.max(listed.len() / 20) && listed.len() >= FEWEST_BARE;
        is_many.then(scores).flatten().is_some_and(|scores| {
            let top = |&row: &usize| scores.iter().map(|own| own[row]).fold(f64::NEG_INFINITY, f64::max);
            let median = quantile_cuts(listed.iter().map(top), 2);
            let sure = bare.iter().filter(|row| median.first().is_some_and(|&cut| top(row) > cut)).count();
            sure as f64 > SURE_IF_UNLABELLED * bare.len() as f64
        })
    }

    /// Takes a cell such as `[]` for an empty one.
    pub fn blank_the_empty(&mut self) {
        self.lists
            .iter_mut()
            .for_each(|list| _ = list.take_if(|own| own.is_empty() && self.strays.is_empty()));
    }

    /// Whether some cell says in so many words that its row has no label.
    pub fn spells_out_none(&self) -> bool {
        self.strays.is_empty() && self.has(Some(&[]))
    }

    /// How many different labels are listed anywhere.
    pub fn labels_seen(&self) -> usize {
        self.lists.iter().flatten().flatten().unique().count()
    }
}

fn parse(
    cell: &str,
    names: &[String],
    places: &FxHashMap<String, usize>,
    strays: &mut Vec<String>,
) -> Vec<usize> {
    let (items, mut found) = (cell.split([',', ';', '|']).collect_vec(), Vec::new());
    // Two labels may differ only in their marks, as 96.04 and 960.4 do.
    let place = |text: &str| {
        let (found, written) =
            (*places.get(&key(text))?, text.trim_matches(|letter| " '\"[]{}".contains(letter)));
        let is_twin = |name: &String| name == written && key(name) == key(&names[found]);
        Some(if names[found] == written { found } else { names.iter().position(is_twin).unwrap_or(found) })
    };
    let (mut rest, separators) = (&items[..], cell.matches([',', ';', '|']).collect_vec());
    while let Some(first) = rest.first() {
        // The numbers 1 and 2 are not the number 12, with a comma or a space between them.
        let is_numbers = first.split_whitespace().all(|word| Name::is_number(&key(word)));
        // Nor are two labels a third that is named like both, unless its name has that very separator.
        let is_one = |parts: usize, label: usize| {
            rest[..parts].iter().any(|part| place(part).is_none())
                || parts == 1
                || names[label].contains(separators[items.len() - rest.len()])
                    && !first.trim_end().ends_with(['"', '\''])
        };
        let whole = |parts: usize| {
            Some((
                parts,
                place(&rest[..parts].concat()).filter(|&label| !is_numbers && is_one(parts, label))?,
            ))
        };
        let longest = (1..=rest.len().min(MOST_PARTS)).rev().find_map(whole);
        let words = || {
            let by = |joiner: &&str| {
                first
                    .split(joiner)
                    .filter(|word| !key(word).is_empty())
                    .map(place)
                    .collect::<Option<Vec<_>>>()
            };
            JOINERS.iter().find_map(by)
        };
        match longest.map(|(_, place)| vec![place]).or_else(words) {
            Some(places) => found.extend(places),
            None if Name::among(&key(first), NONE_WORDS) => {}
            None => strays.push(first.trim_matches(|letter| " '\"[]{}".contains(letter)).into()),
        }
        rest = &rest[longest.map_or(1, |(parts, _)| parts)..];
    }
    found
}

/// Cells such as `0,1,0,1`, if each has a 0 or a 1 for every label.
fn multi_hot(cells: &[String], labels: usize) -> Option<Vec<Option<Vec<usize>>>> {
    let read = |cell: &String| {
        let flags = cell
            .split([',', ';', '|', ' '])
            .filter(|flag| !flag.is_empty())
            .map(truth)
            .collect::<Option<Vec<bool>>>()?;
        (flags.len() == labels || cell.is_empty())
            .then(|| (!cell.is_empty()).then(|| flags.into_iter().positions(|flag| flag).collect()))
    };
    cells.iter().map(read).collect()
}
