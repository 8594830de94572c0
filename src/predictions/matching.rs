//! Which class column belongs to which label of the outcome.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::labels::{Levels, natural_order, truth};
use super::names::{Name, PREDICTION_WORDS, PROBABILITY_WORDS, distinguishing_parts};
use crate::stats::Ordered;

pub(super) struct Matching {
    /// For each level of the outcome, its column.
    pub classes: Vec<Option<usize>>,
    /// The labels are not in the columns' names, so this is what was assumed.
    pub assumption: Option<&'static str>,
}

/// The classes that some columns are named for: `.pred_cat` and `.pred_cow` give `cat` and `cow`.
pub(crate) fn class_names<T: AsRef<str>>(columns: &[T]) -> Vec<String> {
    let parts = distinguishing_parts(columns);
    if parts.iter().all_unique() { parts } else { columns.iter().map(|name| name.as_ref().into()).collect() }
}

/// The class that a name such as `.pred_cat` or `proba_0` ends or starts with.
pub(super) fn level_in_name(levels: &Levels, column: &str) -> Option<usize> {
    let rest = Name::new(column)
        .others(&[PROBABILITY_WORDS, PREDICTION_WORDS, "y class of is score logit"])
        .join("");
    let with_ending = |ending: &str| {
        levels.names.iter().position(|label| {
            !rest.is_empty() && Name::new(label).joined().strip_prefix(&rest) == Some(ending)
        })
    };
    // `churn_probability` is about “Churned”.
    ["", "ed", "d"].into_iter().take(if rest.len() > 3 { 3 } else { 1 }).find_map(with_ending)
}

/// For each class column, which of the outcome's columns is named for the same class, if all are.
pub(super) fn indicator_order<A: AsRef<str>, B: AsRef<str>>(
    columns: &[A],
    outcomes: &[B],
) -> Option<Vec<usize>> {
    let places: FxHashMap<String, usize> =
        class_names(outcomes).iter().map(|name| name.to_lowercase()).zip(0..).collect();
    class_names(columns).iter().map(|name| places.get(&name.to_lowercase()).copied()).collect()
}

impl Matching {
    /// The reading that places the most rows, names first; `None` if it leaves more than slips unplaced.
    /// `given` is the user's label for each column, or empty.
    pub fn new(levels: &Levels, columns: &[String], given: &[&str]) -> Option<Self> {
        if given.len() == columns.len() {
            let own = Self::by_name(&levels.names, given);
            return levels.nearly_all(|level| own.classes[level].is_some()).then_some(own);
        }
        let names = class_names(columns);
        // Numbered columns count in their numbers' order, wherever they stand in the file.
        let is_numbered = names.iter().all(|name| name.parse::<u32>().is_ok());
        let number = |class: &usize| names[*class].parse::<u32>().ok().filter(|_| is_numbered);
        let order = (0..names.len()).ordered_by_key(number).collect_vec();
        let shortened = Some(class_names(&levels.names)).filter(|parts| *parts != levels.names);
        let readings = [
            Some(Self::by_name(&levels.names, columns)),
            Some(Self::by_name(&levels.names, &names)),
            // `.pred_Class1` and the label `Class1` both come down to 1.
            shortened
                .map(|parts| Self::by_name(&parts, &names))
                .filter(|found| found.is_in_names(levels, columns)),
            Self::by_first_letters(&levels.names, &names),
            Some(Self::by_position(levels, &order, 0, "by position, counting from 0")),
            Some(Self::by_position(levels, &order, 1, "by position, counting from 1")),
            is_numbered.then(|| Self::by_letter(levels, &order)).flatten(),
            ((is_numbered || is_sign(levels)) && labelled(levels).count() == names.len())
                .then(|| Self::sorted(levels, &order)),
        ];
        let placed = |reading: &Self| -> usize {
            reading
                .classes
                .iter()
                .zip(&levels.counts)
                .filter_map(|(class, count)| class.and(Some(count)))
                .sum()
        };
        let best = readings.into_iter().flatten().min_by_key(|reading| Reverse(placed(reading)))?;
        levels.nearly_all(|level| best.classes[level].is_some()).then_some(best)
    }

    /// By name, if every column has its label, however many rows have another.
    pub fn beside_new_classes(levels: &Levels, columns: &[String]) -> Option<Self> {
        Some(Self::by_name(&levels.names, &class_names(columns)))
            .filter(|own| own.classes.iter().flatten().count() == columns.len())
    }

    /// Exactly, or else apart from case, punctuation and the wording of yes and no.
    fn by_name<T: AsRef<str>>(labels: &[String], names: &[T]) -> Self {
        let loose = |name: &str| match truth(name).filter(|_| names.len() == 2) {
            Some(truth) => u8::from(truth).to_string(),
            None => Name::new(name).joined().to_owned(),
        };
        let exact: FxHashMap<&str, usize> = names.iter().map(T::as_ref).zip(0..).collect();
        let mut similar: FxHashMap<String, usize> =
            names.iter().map(|name| loose(name.as_ref())).zip(0..).collect();
        if similar.len() < names.len() {
            similar.clear();
        }
        let class = |label: &String| {
            // Dropping the sign of −1 would make it class 1.
            let may_be_loose = names.len() == 2 || label.parse::<f64>().is_err();
            exact.get(label.as_str()).or_else(|| similar.get(&loose(label)).filter(|_| may_be_loose)).copied()
        };
        Self { classes: labels.iter().map(class).collect(), assumption: None }
    }

    /// `H` for `home`, or `neg` for `negative`, if every word picks out one.
    fn by_first_letters(labels: &[String], names: &[String]) -> Option<Self> {
        let words = |all: &[String]| -> Option<Vec<String>> {
            let is_word = |name: &String| name.starts_with(char::is_alphabetic);
            (all.len() <= 50 && all.iter().all(is_word))
                .then(|| all.iter().map(|name| name.to_lowercase()).collect())
        };
        let (labels, names) = (words(labels)?, words(names)?);
        let class = |label: &String| {
            names
                .iter()
                .positions(|name| name.starts_with(label) || label.starts_with(name))
                .exactly_one()
                .ok()
        };
        let classes = labels.iter().map(class).collect_vec();
        classes
            .iter()
            .flatten()
            .all_unique()
            .then_some(Self { classes, assumption: Some("by their first letters") })
    }

    fn is_in_names(&self, levels: &Levels, columns: &[String]) -> bool {
        let is_in =
            |label: &String, class: usize| columns[class].to_lowercase().contains(&label.to_lowercase());
        levels
            .names
            .iter()
            .zip(&self.classes)
            .all(|(label, class)| class.is_none_or(|class| is_in(label, class)))
    }

    fn by_position(levels: &Levels, order: &[usize], first: usize, assumption: &'static str) -> Self {
        let class = |label: &String| order.get(label.parse::<usize>().ok()?.checked_sub(first)?).copied();
        Self { classes: levels.names.iter().map(class).collect(), assumption: Some(assumption) }
    }

    /// The options of a question, of which the last may never be right.
    fn by_letter(levels: &Levels, order: &[usize]) -> Option<Self> {
        let class = |label: &String| match label.trim_matches(['(', ')']).as_bytes() {
            [letter @ b'A'..=b'Z'] => order.get(usize::from(letter - b'A')).copied(),
            _ => None,
        };
        let classes: Vec<Option<usize>> = levels.names.iter().map(class).collect();
        let is_meant = classes.iter().all(Option::is_some) && classes.contains(&order.first().copied());
        is_meant.then_some(Self { classes, assumption: Some("in the order of the letters") })
    }

    fn sorted(levels: &Levels, order: &[usize]) -> Self {
        let labels = &levels.names;
        let is_text = labels.iter().any(|label| label.parse::<f64>().is_err());
        let compare = |a: &String, b: &String| if is_text { a.cmp(b) } else { natural_order(a, b) };
        let mut classes = vec![None; labels.len()];
        for (level, &class) in
            labelled(levels).ordered_by(|&a, &b| compare(&labels[a], &labels[b])).zip(order)
        {
            classes[level] = Some(class);
        }
        Self { classes, assumption: Some("in sorted order, as scikit-learn lists them") }
    }
}

/// −1 is a class only beside 0 and 1 alone, as a negative sentiment is.
fn is_sign(levels: &Levels) -> bool {
    levels.names.len() == 3 && ["-1", "0", "1"].iter().all(|label| levels.position(label).is_some())
}

/// The levels that are classes.
fn labelled(levels: &Levels) -> impl Iterator<Item = usize> {
    let is_sign = is_sign(levels);
    (0..levels.names.len()).filter(move |&level| is_sign || !levels.is_code(level))
}
