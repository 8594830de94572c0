//! Comparing the values of outcomes, groups and filters.

use std::cmp::{Ordering, Reverse};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::codes::is_code;
use super::names::Name;
use crate::stats::InOrder;
use crate::table::{Column, Labels};
use crate::unicode::composed;

/// What two spellings of one value have in common: letter case and Unicode form are set aside.
pub fn folded(label: &str) -> String {
    let lower = composed(label.trim()).to_lowercase();
    // Σ and İ each have two lower cases, and programs differ in which they give.
    if lower.is_ascii() { lower } else { lower.replace('ς', "σ").replace("i\u{307}", "i") }
}

/// Whether a value as the user typed it names this label: `1.0` names `1`, and `YES` names `yes`.
pub(super) fn same(typed: &str, label: &str) -> bool {
    folded(typed) == folded(label)
        || !label.starts_with("00") && typed.parse::<f64>().is_ok_and(|number| number.to_string() == label)
}

/// Whether a label is one of the usual words for "it happened" or "it did not".
pub fn truth(label: &str) -> Option<bool> {
    match folded(label).trim_end_matches('.') {
        "1" | "1.0" | "+1" | "true" | "t" | "yes" | "y" | "positive" | "pos" | "wahr" | "ja" | "vrai"
        | "oui" | "correct" => Some(true),
        "0" | "0.0" | "-1" | "false" | "f" | "no" | "n" | "negative" | "neg" | "falsch" | "nein" | "faux"
        | "non" | "wrong" | "incorrect" => Some(false),
        _ => None,
    }
}

/// Whether a column says if each prediction was right, by its name or by its words.
pub(super) fn says_if_right(name: &Name, levels: &Levels) -> bool {
    levels.names.iter().all(|label| truth(label).is_some())
        && (name.has("correct iscorrect correctness hit right accuracy acc exactmatch em")
            || levels.names.iter().any(|label| folded(label) == "correct"))
}

/// The same for a column of a table with so many rows.
pub(super) fn is_grade(column: &Column, rows: usize) -> bool {
    column
        .labels(4)
        .is_some_and(|labels| says_if_right(&Name::new(column.name()), &Levels::of_all(labels, rows)))
}

/// Every value of a column as a category.
pub(super) fn all_labels(column: &Column) -> Labels {
    column.labels(usize::MAX).expect("no column has that many values")
}

/// Between the labels that together make an event.
pub(super) const OR: &str = " or ";

/// Words of degree, least first.
const DEGREES: [&[&str]; 5] = [
    &["very low"],
    &["low", "small", "young", "mild"],
    &["medium", "middle", "mid", "moderate"],
    &["high", "large", "old", "severe"],
    &["very high"],
];

/// Numbers by size, then words of degree, then text with the numbers inside it by size: 2 before 10, `low`
/// before `high`, and `age 9` before `age 10`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    let runs = |text: &str| -> Vec<(u128, String)> {
        let runs = text.chars().chunk_by(char::is_ascii_digit);
        let runs = runs.into_iter().map(|(_, run)| run.collect::<String>());
        runs.map(|run| (run.parse().unwrap_or(u128::MAX), run.to_lowercase())).collect()
    };
    let degree = |text: &str| {
        let is_among = |words: &&[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        DEGREES.iter().position(is_among).unwrap_or(DEGREES.len())
    };
    match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(a), Ok(b)) => a.total_cmp(&b),
        (Ok(_), Err(_)) => Ordering::Less,
        (Err(_), Ok(_)) => Ordering::Greater,
        _ => degree(a).cmp(&degree(b)).then_with(|| runs(a).cmp(&runs(b))),
    }
}

/// The values that some rows of a column take, with spellings that differ only in case merged.
pub struct Levels {
    /// The commonest spelling of each, in order of first appearance in the file.
    pub names: Vec<String>,
    pub counts: Vec<usize>,
    /// Two spellings that were merged, if any were.
    pub merged: Option<[String; 2]>,
    labels: Labels,
    level_of_label: Vec<u32>,
}

impl Levels {
    pub const MISSING: u32 = Labels::MISSING;

    pub fn new(labels: Labels, rows: &[u32]) -> Self {
        Self::merging(labels, rows.iter().copied(), folded)
    }

    /// Over all of a table's rows, so that no filter changes what is decided from them.
    pub fn of_all(labels: Labels, rows: usize) -> Self {
        Self::merging(labels, 0..rows as u32, folded)
    }

    /// For class names, where a single letter keeps its case: a character recogniser has both `a` and `A`.
    pub fn of_classes(labels: Labels, rows: usize) -> Self {
        Self::merging(labels, 0..rows as u32, class_key)
    }

    fn merging(labels: Labels, rows: impl Iterator<Item = u32>, key: fn(&str) -> String) -> Self {
        let mut uses = vec![0_usize; labels.names.len()];
        for row in rows {
            if let Some(count) = uses.get_mut(labels.code(row as usize) as usize) {
                *count += 1;
            }
        }
        let mut spellings: Vec<Vec<usize>> = Vec::new();
        let mut by_key = FxHashMap::default();
        let mut level_of_label = vec![Self::MISSING; uses.len()];
        for label in (0..uses.len()).filter(|&label| uses[label] > 0) {
            let level = *by_key.entry(key(&labels.names[label])).or_insert(spellings.len());
            spellings.resize_with(by_key.len(), Vec::new);
            spellings[level].push(label);
            level_of_label[label] = level as u32;
        }
        spellings.iter_mut().for_each(|same| same.order_by_key(|&label| Reverse(uses[label])));
        let name = |label: usize| labels.names[label].clone();
        Self {
            names: spellings.iter().map(|same| name(same[0])).collect(),
            counts: spellings.iter().map(|same| same.iter().map(|&label| uses[label]).sum()).collect(),
            merged: spellings.iter().find(|same| same.len() > 1).map(|same| [name(same[0]), name(same[1])]),
            labels,
            level_of_label,
        }
    }

    /// A table row's index into `names`, or [`Levels::MISSING`].
    #[inline(always)]
    pub fn at(&self, row: u32) -> u32 {
        let label = self.labels.code(row as usize);
        self.level_of_label.get(label as usize).copied().unwrap_or(Self::MISSING)
    }

    /// Makes one level of those that `typed` names as “won or overtime win”, under that name.
    pub fn joining(mut self, typed: Option<&str>) -> Self {
        let typed = typed.filter(|typed| self.position(typed).is_none() && typed.contains(OR));
        let parts =
            typed.and_then(|typed| typed.split(OR).map(|own| self.position(own)).collect::<Option<Vec<_>>>());
        let Some((typed, parts)) = typed.zip(parts) else { return self };
        let others = (0..self.names.len()).filter(|level| !parts.contains(level)).collect_vec();
        for level in self.level_of_label.iter_mut().filter(|level| **level != Self::MISSING) {
            *level = others.binary_search(&(*level as usize)).unwrap_or(others.len()) as u32;
        }
        let joined = parts.iter().unique().map(|&level| self.counts[level]).sum();
        self.counts = others.iter().map(|&level| self.counts[level]).chain([joined]).collect();
        self.names = others.iter().map(|&level| self.names[level].clone()).chain([typed.into()]).collect();
        self
    }

    /// The values before any were merged.
    pub fn spellings(&self) -> &Labels {
        &self.labels
    }

    pub fn position(&self, typed: &str) -> Option<usize> {
        let exactly = self.names.iter().position(|name| name == typed);
        exactly.or_else(|| self.names.iter().position(|name| same(typed, name)))
    }

    pub fn filled(&self) -> usize {
        self.counts.iter().sum()
    }

    /// Whether only the events are recorded: there is one value, which does not say no, and many rows lack it.
    pub fn marks_events(&self, rows: usize) -> bool {
        matches!(&self.names[..], [only] if truth(only) != Some(false))
            && self.filled() > 1
            && (rows - self.filled()) * 20 > rows.max(100)
    }

    /// The two commonest levels, if all the others are slips.
    pub fn main_pair(&self) -> Option<(usize, usize)> {
        let rank = |&level: &usize| (self.is_code(level), Reverse(self.counts[level]), level);
        let (a, b) = (0..self.names.len()).k_smallest_by_key(2, rank).collect_tuple()?;
        let (a, b) = (a.min(b), a.max(b));
        self.nearly_all(|level| level == a || level == b).then_some((a, b))
    }

    /// Whether a level is a code that may mean "none", such as −100 beside two or more labels.
    pub fn is_code(&self, level: usize) -> bool {
        self.names.len() > 2 && self.names[level].parse().is_ok_and(is_code)
    }

    /// Whether the levels that fail a test are codes, or few enough to be slips: a twentieth of the cells at most.
    pub fn nearly_all(&self, test: impl Fn(usize) -> bool) -> bool {
        let strays = (0..self.names.len()).filter(|&level| !test(level) && !self.is_code(level));
        strays.map(|level| self.counts[level]).sum::<usize>() * 20 <= self.filled()
    }

    /// Each level as a share of an event. Beside 0, −1 may mean anything: a loss beside a draw, or "not known".
    pub fn as_shares(&self, share: impl Fn(&str) -> Option<f64>) -> Vec<Option<f64>> {
        let count = |label: &str| self.position(label).map_or(0, |level| self.counts[level]);
        let is_zero_a_slip = count("0") * 20 <= self.filled() && count("0") < count("-1");
        let odd_one = (count("0") > 0 && count("-1") > 0).then_some(if is_zero_a_slip { "0" } else { "-1" });
        self.names.iter().map(|name| share(name).filter(|_| odd_one != Some(name))).collect()
    }

    /// Whether the levels with no value, on a scale of 0 to 1, are slips. In a short file that has both 0
    /// and 1, a single odd cell is one too.
    pub fn fit_but_for_slips(&self, values: &[Option<f64>]) -> bool {
        let strays = values.iter().zip(&self.counts).filter(|(value, _)| value.is_none());
        let is_one_slip = strays.map(|(_, count)| count).sum::<usize>() == 1 && self.filled() > 3;
        let has_both = values.contains(&Some(0.0)) && values.contains(&Some(1.0));
        is_one_slip && has_both || self.nearly_all(|level| values[level].is_some())
    }
}

/// What predicted and true labels have in common when they are one class: `LABEL_1` is 1, and among yes and no
/// words, so is `POSITIVE`.
pub(super) fn class_keys(labels: &[&String]) -> impl Fn(&str) -> String + use<> {
    fn bare(label: &str) -> &str {
        label.strip_prefix("LABEL_").filter(|number| Name::is_number(number)).unwrap_or(label)
    }
    let has = |wanted: &str| labels.iter().any(|label| bare(label) == wanted);
    let is_yes_or_no = labels.iter().all(|label| truth(bare(label)).is_some()) && !(has("0") && has("-1"));
    move |label| match truth(bare(label)).filter(|_| is_yes_or_no) {
        Some(truth) => u8::from(truth).to_string(),
        None => class_key(bare(label)),
    }
}

/// Whether a label says that the outcome is still to come.
pub(super) fn is_pending(label: &str) -> bool {
    Name::new(label).is("pending unresolved unsettled open tbd ongoing inprogress scheduled upcoming")
}

/// An option's letter may be written as `B`, `B.` or `(B)`.
fn class_key(label: &str) -> String {
    let letter = Some(label.trim_matches(['(', ')', '.', ':', ' ']))
        .filter(|own| own.len() == 1 && own.starts_with(char::is_alphabetic));
    let label = letter.unwrap_or(label);
    if label.chars().count() == 1 { label.to_owned() } else { folded(label) }
}

/// For a vital status. "Alive or dead of another cause" is a no.
pub(super) fn says_dead(label: &str) -> Option<bool> {
    let words = Name::new(label);
    let is_alive = words.has("alive living");
    (is_alive || words.has("dead died deceased")).then_some(!is_alive)
}
