//! A quick look at every column: its name, its categories and a sample of its numbers.

use itertools::Itertools;

use crate::Error;
use crate::predictions::labels::{Levels, truth};
use crate::predictions::names::{LOGIT_WORDS, Name, PREDICTION_WORDS, PROBABILITY_WORDS};
use crate::predictions::roles::Roles;
use crate::settings::{Settings, key::Spec};
use crate::table::{Column, Kind, Table};

const SAMPLE_ROWS: usize = 2000;

/// A column with more values than this is not looked at as categories.
const MOST_LEVELS: usize = 25_000;

pub(super) struct Survey<'t> {
    pub profiles: Vec<Profile<'t>>,
    /// The table rows that pass the filter.
    pub rows: Vec<u32>,
    /// Some of those, spread over the file.
    pub sampled: Vec<u32>,
}

pub(super) struct Profile<'t> {
    pub column: &'t Column,
    pub name: Name,
    /// On the sampled rows, NaN where missing. Empty unless the column holds numbers.
    pub numbers: Vec<f64>,
    /// Over all rows. Absent for continuous numbers and for too many values.
    pub levels: Option<Levels>,
    /// Why its numbers cannot be read without a setting.
    pub doubt: Option<Error>,
}

impl<'t> Survey<'t> {
    pub fn new(table: &'t Table, rows: Vec<u32>, settings: &Settings) -> Self {
        // The golden ratio spreads the sample without falling in step with a file that repeats itself.
        let place =
            |step: usize| ((step as f64 * 0.618_033_988_749_895).fract() * rows.len() as f64) as usize;
        let sampled = match rows.len() {
            ..=SAMPLE_ROWS => rows.clone(),
            _ => (0..SAMPLE_ROWS).map(|step| rows[place(step)]).sorted().dedup().collect(),
        };
        let profiles =
            table.columns().iter().map(|column| Profile::new(column, &rows, &sampled, settings)).collect();
        Self { profiles, rows, sampled }
    }

    /// The columns that have no role yet.
    pub fn free(&self, roles: &Roles) -> Vec<&Profile<'t>> {
        let taken = roles.taken();
        self.profiles.iter().filter(|profile| !taken.contains(profile.title())).collect()
    }

    /// The free columns of numbers, row counters aside.
    pub fn free_numbers(&self, roles: &Roles) -> Vec<&Profile<'t>> {
        self.free(roles)
            .into_iter()
            .filter(|profile| profile.filled().next().is_some() && !profile.is_index())
            .collect()
    }

    pub fn named(&self, title: &str) -> Option<&Profile<'t>> {
        self.profiles.iter().find(|profile| profile.title() == title)
    }

    pub fn of(&self, roles: &Roles, key: &dyn Spec) -> Option<&Profile<'t>> {
        self.named(roles.value(key)?)
    }

    pub fn all_of(&self, roles: &Roles, key: &dyn Spec) -> Vec<&Profile<'t>> {
        roles.values(key).into_iter().filter_map(|title| self.named(title)).collect()
    }

    /// Each sampled row's level.
    pub fn codes<'a>(&'a self, levels: &'a Levels) -> impl Iterator<Item = u32> + 'a {
        self.sampled.iter().map(|&row| levels.at(row))
    }

    /// The column as 0 and 1 on the sampled rows, if it has two sides. For sides that are just names, the
    /// second is arbitrarily 1 and the flag is false.
    pub fn as_event(&self, profile: &Profile) -> Option<(Vec<f64>, bool)> {
        let levels = profile.levels.as_ref().filter(|levels| !levels.names.is_empty())?;
        let usual = |name: &String| truth(name).map(f64::from).or((name == "0.5").then_some(0.5));
        let values = levels.names.iter().map(usual).collect_vec();
        let strays: usize = values
            .iter()
            .zip(&levels.counts)
            .filter(|(value, _)| value.is_none())
            .map(|(_, count)| count)
            .sum();
        let has_both = values.contains(&Some(0.0)) && values.contains(&Some(1.0));
        let is_usual = strays * 20 <= levels.filled() || strays == 1 && has_both && levels.filled() > 3;
        let values = if is_usual {
            values
        } else {
            let (a, b) = levels.main_pair()?;
            (0..values.len()).map(|level| [a, b].contains(&level).then_some(f64::from(level == b))).collect()
        };
        let value = |code: u32| values.get(code as usize).copied().flatten().unwrap_or(f64::NAN);
        Some((self.codes(levels).map(value).collect(), is_usual))
    }
}

impl<'t> Profile<'t> {
    fn new(column: &'t Column, rows: &[u32], sampled: &[u32], settings: &Settings) -> Self {
        let read = (column.kind() == Kind::Number).then(|| column.numbers(settings));
        let (numbers, doubt) = match read {
            Some(Ok(numbers)) => (sampled.iter().map(|&row| numbers.values[row as usize]).collect(), None),
            Some(Err(doubt)) => (Vec::new(), Some(doubt)),
            None => (Vec::new(), None),
        };
        let is_continuous = numbers.iter().filter(|value: &&f64| (*value * 2.0).fract().abs() > 0.0).count()
            * 20
            > numbers.len();
        let labels = column.labels(if is_continuous { 200 } else { MOST_LEVELS });
        Self {
            column,
            name: Name::new(column.name()),
            numbers,
            levels: labels.map(|labels| Levels::new(labels, rows)),
            doubt,
        }
    }

    pub fn title(&self) -> &'t str {
        self.column.name()
    }

    pub fn filled(&self) -> impl Iterator<Item = f64> + Clone {
        self.numbers.iter().copied().filter(|value| !value.is_nan())
    }

    /// The share of the sampled numbers that pass a test; 0 if there are none.
    pub fn share(&self, test: impl Fn(f64) -> bool) -> f64 {
        self.filled().filter(|&value| test(value)).count() as f64 / self.filled().count().max(1) as f64
    }

    pub fn mean(&self) -> f64 {
        self.filled().sum::<f64>() / self.filled().count() as f64
    }

    /// Whether all but a few slips lie from 0 to `top`.
    pub fn lies_within(&self, top: f64) -> bool {
        let (outside, filled) =
            (self.filled().filter(|value| !(0.0..=top).contains(value)).count(), self.filled().count());
        filled > 0 && (outside * 20 <= filled || outside == 1 && filled > 2)
    }

    pub fn is_whole(&self) -> bool {
        self.share(|value| value.fract() == 0.0) == 1.0
    }

    pub fn is_hard(&self) -> bool {
        self.share(|value| value == 0.0 || value == 1.0) == 1.0
    }

    pub fn level_count(&self) -> usize {
        self.levels.as_ref().map_or(usize::MAX, |levels| levels.names.len())
    }

    /// Text, or whole numbers with few enough values to be classes.
    pub fn is_categorical(&self) -> bool {
        self.levels.is_some()
            && (self.column.kind() == Kind::Text || self.share(|value| value.fract() == 0.0) >= 0.95)
    }

    /// A row number or an identifier.
    pub fn is_index(&self) -> bool {
        let is_nameless = ["column #", "unnamed #", "x", "", "#"].contains(&self.name.pattern().as_str());
        let is_named = self.name.is("index idx id row rowid rownames")
            || self.name.words.last().is_some_and(|word| word == "id");
        self.is_whole()
            && (is_named
                || is_nameless
                    && self.numbers.len() > 2
                    && self.numbers.iter().map(|value| value.to_bits()).all_unique())
    }

    pub fn is_named_probability(&self) -> bool {
        self.name.has(PROBABILITY_WORDS) && !self.name.has("value pval")
    }

    pub fn is_named_logit(&self) -> bool {
        self.name.has(LOGIT_WORDS)
            && (self.name.has("log")
                || !self.name.has("odds margin")
                || self.name.is("margin rawmargin logodds"))
            || self.name.is("z decisionfunction")
    }

    pub fn is_named_prediction(&self) -> bool {
        self.name.has(PREDICTION_WORDS)
    }
}

pub(super) fn titles<'t>(profiles: &[&Profile<'t>]) -> Vec<&'t str> {
    profiles.iter().map(|profile| profile.title()).collect()
}

/// The sets of two or more columns that share a key, largest first and otherwise in file order.
pub(super) fn families<'a, 't>(
    profiles: &[&'a Profile<'t>],
    key: impl Fn(&Profile) -> Option<String>,
) -> Vec<Vec<&'a Profile<'t>>> {
    let mut found = indexmap::IndexMap::<String, Vec<&Profile>>::new();
    for profile in profiles {
        key(profile).into_iter().for_each(|key| found.entry(key).or_default().push(profile));
    }
    found
        .into_values()
        .filter(|family| family.len() > 1)
        .sorted_by_key(|family| std::cmp::Reverse(family.len()))
        .collect()
}

pub(super) fn numbered_families<'a, 't>(profiles: &[&'a Profile<'t>]) -> Vec<Vec<&'a Profile<'t>>> {
    families(profiles, |profile| profile.name.numbers().next().map(|_| profile.name.pattern()))
}

/// The share of the sampled rows, among those where no column is missing, whose values pass a test.
pub(super) fn share_of_rows(family: &[&Profile], test: impl Fn(&[f64]) -> bool) -> f64 {
    let rows = (0..family[0].numbers.len())
        .map(|row| family.iter().map(|profile| profile.numbers[row]).collect_vec());
    let results = rows
        .filter(|values| !values.iter().any(|value| value.is_nan()))
        .map(|values| test(&values))
        .collect_vec();
    results.iter().filter(|&&passed| passed).count() as f64 / results.len().max(1) as f64
}

/// The mean of the family, row by row.
pub(super) fn row_means(family: &[&Profile]) -> Vec<f64> {
    let mean =
        |row: usize| family.iter().map(|profile| profile.numbers[row]).sum::<f64>() / family.len() as f64;
    (0..family.iter().map(|profile| profile.numbers.len()).min().unwrap_or(0)).map(mean).collect()
}

/// The column, if any, that is the mean of the others.
pub(super) fn mean_column(family: &[&Profile]) -> Option<usize> {
    // If one column is the mean of the others, it is also the mean of all.
    let means = row_means(family);
    let spread = |profile: &Profile| {
        let gaps = profile.numbers.iter().zip(&means).map(|(value, mean)| (value - mean).abs());
        gaps.filter(|gap| !gap.is_nan()).sum::<f64>()
    };
    let spreads = family.iter().map(|profile| spread(profile)).collect_vec();
    let typical = spreads.iter().sum::<f64>() / spreads.len() as f64;
    spreads
        .iter()
        .position_min_by(|a, b| a.total_cmp(b))
        .filter(|&at| family.len() > 2 && spreads[at] < 0.03 * typical)
}

/// The pairs of values in which neither is missing.
pub(super) fn paired(a: &[f64], b: &[f64]) -> (Vec<f64>, Vec<f64>) {
    a.iter().zip(b).filter(|(a, b)| a.is_finite() && b.is_finite()).unzip()
}
