//! A quick look at one column: its name, its categories and a sample of its numbers.

use itertools::Itertools;

use crate::Error;
use crate::predictions::labels::{Levels, truth};
use crate::predictions::names::{Name, PREDICTION_WORDS, PROBABILITY_WORDS};
use crate::settings::Settings;
use crate::table::{Column, Kind};

/// A column with more values than this is not looked at as categories.
const MOST_LEVELS: usize = 25_000;
const MOST_LEVELS_OF_FRACTIONS: usize = 200;

pub(super) const OUTCOME_WORDS: &str = "label labels target targets outcome actual actuals truth true obs observed \
     groundtruth gold oracle observation";
const OUTCOME_HINTS: &str = "y class event result response correct default defaulted won win clicked click \
    churn churned died death fraud converted survived";

pub(super) struct Profile<'a> {
    pub column: &'a Column,
    pub name: Name,
    /// On the sampled rows, NaN where missing. Empty unless the column holds numbers.
    pub numbers: Vec<f64>,
    /// Over all rows. Absent for continuous numbers and for too many values.
    pub levels: Option<Levels>,
    /// Present if it has two sides, slips apart.
    pub sides: Option<Sides>,
    /// Why its numbers cannot be read without a setting.
    pub doubt: Option<Error>,
    /// It goes up by 1 on every row, as the `Obs` column of SAS does.
    is_counter: bool,
}

/// A column as 0 and 1 on the sampled rows.
pub(super) struct Sides {
    pub values: Vec<f64>,
    /// 0/1, yes/no and their kin. Otherwise the sides are only names, and the second is arbitrarily 1.
    pub are_usual: bool,
}

/// How much a name says "this is what happened".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Naming {
    Prediction,
    Silent,
    Hint,
    Outcome,
}

impl<'a> Profile<'a> {
    pub fn new(column: &'a Column, rows: &[u32], sampled: &[u32], settings: &Settings) -> Self {
        let (numbers, doubt): (Vec<f64>, _) = match (column.kind() == Kind::Number)
            .then(|| column.numbers(settings))
        {
            Some(Ok(numbers)) => (sampled.iter().map(|&row| numbers.values[row as usize]).collect(), None),
            Some(Err(doubt)) => (Vec::new(), Some(doubt)),
            None => (Vec::new(), None),
        };
        let fractions = numbers.iter().filter(|&&value| (value * 2.0).fract().abs() > 0.0).count();
        let most = if fractions * 20 > numbers.len() { MOST_LEVELS_OF_FRACTIONS } else { MOST_LEVELS };
        let levels = column.labels(most).map(|labels| Levels::new(labels, rows));
        let sides = levels.as_ref().and_then(|levels| Sides::new(levels, sampled));
        let mut offsets = numbers.iter().zip(sampled).map(|(value, &row)| value - f64::from(row));
        let is_counter = numbers.len() > 5 && offsets.all_equal();
        Self { column, name: Name::new(column.name()), numbers, levels, sides, doubt, is_counter }
    }

    pub fn title(&self) -> &'a str {
        self.column.name()
    }

    pub fn filled(&self) -> impl Iterator<Item = f64> + Clone {
        self.numbers.iter().copied().filter(|value| !value.is_nan())
    }

    pub fn has_numbers(&self) -> bool {
        self.filled().next().is_some()
    }

    /// The share of the sampled numbers that pass a test; 0 if there are none.
    pub fn share(&self, test: impl Fn(f64) -> bool) -> f64 {
        self.filled().filter(|&value| test(value)).count() as f64 / self.filled().count().max(1) as f64
    }

    /// Whether there are numbers, and all pass a test.
    pub fn always(&self, test: impl Fn(f64) -> bool) -> bool {
        self.has_numbers() && self.filled().all(test)
    }

    pub fn mean(&self) -> f64 {
        self.filled().sum::<f64>() / self.filled().count() as f64
    }

    pub fn range(&self) -> (f64, f64) {
        self.filled().minmax().into_option().unwrap_or_default()
    }

    /// Whether all but a few slips lie from 0 to `top`.
    pub fn lies_within(&self, top: f64) -> bool {
        let filled = self.filled().count();
        let outside = self.filled().filter(|value| !(0.0..=top).contains(value)).count();
        filled > 0 && (outside * 20 <= filled || outside == 1 && filled > 2)
    }

    pub fn is_whole(&self) -> bool {
        self.always(|value| value.fract() == 0.0)
    }

    /// Only 0 and 1.
    pub fn is_hard(&self) -> bool {
        self.always(|value| value == 0.0 || value == 1.0)
    }

    pub fn has_usual_sides(&self) -> bool {
        self.sides.as_ref().is_some_and(|sides| sides.are_usual)
    }

    /// Numbers that are not just two sides.
    pub fn is_quantity(&self) -> bool {
        self.has_numbers() && (self.sides.is_none() || !self.has_usual_sides() && !self.is_whole())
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
        let is_named = self.name.is("index idx id row rowid rownames") || self.name.ends_with("id");
        let is_nameless = ["column #", "unnamed #", "x", "", "#"].contains(&self.name.pattern().as_str());
        let never_repeats = || self.numbers.len() > 2 && self.filled().map(f64::to_bits).all_unique();
        (is_named || is_nameless && never_repeats()) && self.is_whole()
    }

    pub fn is_named_probability(&self) -> bool {
        self.name.has(PROBABILITY_WORDS) && !self.name.has("value pval")
    }

    pub fn is_named_logit(&self) -> bool {
        self.name.is_logit() || self.name.is("z decisionfunction")
    }

    pub fn is_named_prediction(&self) -> bool {
        self.name.has(PREDICTION_WORDS)
    }

    pub fn is_named_outcome(&self) -> bool {
        self.naming() == Naming::Outcome
    }

    pub fn naming(&self) -> Naming {
        let name = &self.name;
        if self.is_named_prediction() || self.is_named_probability() && !name.has("true actual observed") {
            Naming::Prediction
        } else if self.is_counter && name.is("obs observation") || name.has("obs") && name.has("ci pi") {
            Naming::Silent
        } else if name.is("y ytest yval class gt") || name.has(OUTCOME_WORDS) {
            Naming::Outcome
        } else if name.has(OUTCOME_HINTS) {
            Naming::Hint
        } else {
            Naming::Silent
        }
    }
}

impl Sides {
    fn new(levels: &Levels, sampled: &[u32]) -> Option<Self> {
        let usual = |name: &String| truth(name).map(f64::from).or((name == "0.5").then_some(0.5));
        let mut values = levels.names.iter().map(usual).collect_vec();
        let are_usual = !values.is_empty() && levels.fit_but_for_slips(&values);
        if !are_usual {
            let (first, second) = levels.main_pair()?;
            values.fill(None);
            (values[first], values[second]) = (Some(0.0), Some(1.0));
        }
        let value = |&row: &u32| values.get(levels.at(row) as usize).copied().flatten().unwrap_or(f64::NAN);
        Some(Self { values: sampled.iter().map(value).collect(), are_usual })
    }
}

/// The pairs of values in which neither is missing.
pub(super) fn paired(a: &[f64], b: &[f64]) -> (Vec<f64>, Vec<f64>) {
    a.iter().zip(b).filter(|(a, b)| a.is_finite() && b.is_finite()).unzip()
}

/// The mean distance between two columns, on the rows that both fill.
pub(super) fn distance(a: &[f64], b: &[f64]) -> f64 {
    let (a, b) = paired(a, b);
    a.iter().zip(&b).map(|(a, b)| (a - b).abs()).sum::<f64>() / a.len() as f64
}

/// The mean distance of a column from its own mean.
pub(super) fn dispersion(values: &[f64]) -> f64 {
    let filled = values.iter().copied().filter(|value| value.is_finite()).collect_vec();
    let mean = filled.iter().sum::<f64>() / filled.len() as f64;
    distance(&filled, &vec![mean; filled.len()])
}
