//! A quick look at one column: its name, a sample of its numbers and, when asked, its categories.

use std::cell::OnceCell;

use itertools::Itertools;

use super::naming::{Grade, Naming};
use crate::Error;
use crate::predictions::labels::{Levels, truth};
use crate::predictions::names::Name;
use crate::predictions::{codes, rounding};
use crate::settings::Settings;
use crate::table::{Column, Kind};

/// A column with more values than this is not looked at as categories.
const MOST_LEVELS: usize = 25_000;
const MOST_LEVELS_OF_FRACTIONS: usize = 200;
const MOST_FALSE_WORDS: usize = 100;

pub struct Profile<'a> {
    pub column: &'a Column,
    /// Its position in the table.
    pub place: usize,
    /// Its name, or the plainer one that a known layout gives it.
    pub spelling: String,
    pub name: Name,
    pub naming: Naming,
    /// On the sampled rows, NaN where missing or a fill value. Empty unless the column holds numbers.
    pub numbers: Vec<f64>,
    /// Why its numbers cannot be read without a setting.
    pub doubt: Option<Error>,
    /// A row number, an identifier or a calendar year.
    pub is_index: bool,
    counts: Counts,
    sampled: &'a [u32],
    table_rows: usize,
    levels: OnceCell<Option<Levels>>,
    sides: OnceCell<Option<Sides>>,
    trimmed: OnceCell<Vec<f64>>,
}

/// How the sampled numbers fall.
#[derive(Default)]
struct Counts {
    filled: usize,
    whole: usize,
    halves: usize,
    within_one: usize,
    within_hundred: usize,
    range: Option<(f64, f64)>,
}

/// A column as 0 and 1 on the sampled rows.
pub struct Sides {
    pub values: Vec<f64>,
    /// 0/1, yes/no and their kin. Otherwise the sides are only names, and the second is arbitrarily 1.
    pub are_usual: bool,
}

impl<'a> Profile<'a> {
    pub fn new(
        (place, column): (usize, &'a Column),
        spelling: String,
        (sampled, table_rows): (&'a [u32], usize),
        settings: &Settings,
    ) -> Self {
        let read = (column.kind() == Kind::Number).then(|| column.numbers(settings));
        let (mut numbers, doubt): (Vec<f64>, _) = match read {
            Some(Ok(numbers)) => (sampled.iter().map(|&row| numbers.values[row as usize]).collect(), None),
            Some(Err(doubt)) => (Vec::new(), Some(doubt)),
            None => (Vec::new(), None),
        };
        let name = Name::new(&spelling);
        if let Some(code) =
            codes::far_outside(&numbers).filter(|code| *code < 0.0 || !name.has("obligors trials"))
        {
            numbers.iter_mut().filter(|value| **value == code).for_each(|value| *value = f64::NAN);
        }
        let counts = Counts::of(&numbers);
        let is_counter = numbers.len() > 5
            && numbers.iter().zip(sampled).map(|(value, &row)| value - f64::from(row)).all_equal();
        let naming = Naming::new(&name);
        let is_id = name.ends_with("id index idx row rowid rownames ids")
            && naming.outcome < Grade::Qualified
            && !name.has("pred predicted prediction class");
        let is_nameless = name.is_placeholder() || name.is("x obs observation");
        let is_unnamed_counter = numbers.len() >= 20
            && numbers[0] <= f64::from(sampled[0]) + 1.0
            && naming.outcome <= Grade::Silent
            && naming.prediction <= Grade::Silent;
        let is_year = name.ends_with("year")
            && counts.range.is_some_and(|(low, high)| low > 1800.0 && high < 2200.0)
            && !name.has("pred predicted actual true");
        Self {
            column,
            place,
            is_index: counts.filled > 0
                && counts.whole == counts.filled
                && (is_id || is_year || is_counter && (is_nameless || is_unnamed_counter)),
            spelling,
            name,
            naming,
            numbers,
            doubt,
            counts,
            sampled,
            table_rows,
            levels: OnceCell::new(),
            sides: OnceCell::new(),
            trimmed: OnceCell::new(),
        }
    }

    pub fn title(&self) -> &'a str {
        self.column.name()
    }

    /// Over all rows. Absent for continuous numbers and for too many values.
    pub fn levels(&self) -> Option<&Levels> {
        let read = || {
            let is_continuous = (self.counts.filled - self.counts.halves) * 20 > self.counts.filled;
            let most = if is_continuous { MOST_LEVELS_OF_FRACTIONS } else { MOST_LEVELS };
            Some(Levels::of_all(self.column.labels(most)?, self.table_rows))
        };
        self.levels.get_or_init(read).as_ref()
    }

    pub fn level_count(&self) -> usize {
        self.levels().map_or(usize::MAX, |levels| levels.names.len())
    }

    /// Each sampled row's level, if there are levels.
    pub fn codes(&self) -> Vec<u32> {
        self.levels().map_or_else(Vec::new, |levels| self.sampled.iter().map(|&row| levels.at(row)).collect())
    }

    /// Present if it has two sides, slips and codes for "none" apart.
    pub fn sides(&self) -> Option<&Sides> {
        let read = || {
            let could =
                self.column.kind() == Kind::Text || self.mostly(self.counts.halves) && !self.has_over(8);
            let levels = could.then(|| self.levels())??;
            let is_marked = |&row: &u32| f64::from(levels.at(row) != Levels::MISSING);
            match self.marks_events() {
                true => Some(Sides { values: self.sampled.iter().map(is_marked).collect(), are_usual: true }),
                false => Sides::new(levels, self.sampled),
            }
        };
        self.sides.get_or_init(read).as_ref()
    }

    pub fn has_usual_sides(&self) -> bool {
        self.sides().is_some_and(|sides| sides.are_usual)
    }

    /// The numbers with the outer fiftieth at each end pulled in, so that a few do not decide a fit.
    pub fn trimmed(&self) -> &[f64] {
        self.trimmed.get_or_init(|| trimmed(&self.numbers))
    }

    pub fn filled(&self) -> impl Iterator<Item = f64> + Clone {
        self.numbers.iter().copied().filter(|value| !value.is_nan())
    }

    /// Whether the sample has more than this many different numbers.
    pub fn has_over(&self, count: usize) -> bool {
        self.filled().map(f64::to_bits).unique().nth(count).is_some()
    }

    pub fn has_numbers(&self) -> bool {
        self.counts.filled > 0
    }

    /// The share of the sampled rows on which it has a value.
    pub fn fullness(&self) -> f64 {
        let filled = self.sampled.iter().filter(|&&row| !self.column.is_missing(row as usize));
        filled.count() as f64 / self.sampled.len() as f64
    }

    /// The share of the sampled numbers that pass a test; 0 if there are none.
    pub fn share(&self, test: impl Fn(f64) -> bool) -> f64 {
        self.filled().filter(|&value| test(value)).count() as f64 / self.counts.filled.max(1) as f64
    }

    pub fn mean(&self) -> f64 {
        self.filled().sum::<f64>() / self.counts.filled as f64
    }

    pub fn range(&self) -> (f64, f64) {
        self.counts.range.unwrap_or_default()
    }

    /// On all rows, since a sample can miss a rare event.
    pub fn is_constant(&self) -> bool {
        self.counts.range.is_none_or(|(low, high)| low == high)
            && self.level_count() <= 1
            && !self.marks_events()
    }

    /// One value, such as 1 or X, on some rows and nothing on the others.
    fn marks_events(&self) -> bool {
        self.levels().is_some_and(|levels| {
            levels.marks_events(self.table_rows)
                && (self.naming.outcome > Grade::Silent || truth(&levels.names[0]).is_some())
        })
    }

    /// Gives it another name for the guess.
    pub fn respell(&mut self, spelling: String) {
        self.name = Name::new(&spelling);
        (self.naming, self.spelling) = (Naming::new(&self.name), spelling);
    }

    fn mostly(&self, count: usize) -> bool {
        let (filled, others) = (self.counts.filled, self.counts.filled - count);
        filled > 0 && (others * 20 <= filled || others == 1 && filled > 2)
    }

    /// From 0 to 1, but for a few slips.
    pub fn is_fraction(&self) -> bool {
        self.mostly(self.counts.within_one)
    }

    /// From 0 to 100, but for a few slips. Fractions pass too.
    pub fn is_within_hundred(&self) -> bool {
        self.mostly(self.counts.within_hundred)
    }

    pub fn is_whole(&self) -> bool {
        self.has_numbers() && self.counts.whole == self.counts.filled
    }

    /// Only 0 and 1.
    pub fn is_hard(&self) -> bool {
        self.is_whole() && self.counts.within_one == self.counts.filled
    }

    /// Text, or whole numbers with few enough values to be classes.
    pub fn is_categorical(&self) -> bool {
        (self.column.kind() == Kind::Text || self.mostly(self.counts.whole)) && self.levels().is_some()
    }

    /// Never above 0, and named as the logarithm of a probability.
    pub fn is_log_probability(&self) -> bool {
        self.name.is_log_probability() && self.range().1 <= rounding::ROUNDING
    }

    /// Whether two columns hold the same thing, perhaps under other labels.
    pub fn is_recoding_of(&self, other: &Self) -> bool {
        if self.has_numbers() && distance(&self.numbers, &other.numbers) == 0.0 && !self.is_constant() {
            return true;
        }
        if !self.is_categorical() || !other.is_categorical() {
            return false;
        }
        let pairs = self.codes().into_iter().zip(other.codes());
        let pairs =
            pairs.filter(|(a, b)| *a != Levels::MISSING && *b != Levels::MISSING).unique().collect_vec();
        (2..=self.sampled.len() / 2).contains(&pairs.len())
            && pairs.iter().map(|pair| pair.0).all_unique()
            && pairs.iter().map(|pair| pair.1).all_unique()
    }
}

/// The p of `logP`, `pKa` or `pIC50` is no probability, as the values of some column with that word show. It becomes a
/// letter that means nothing, in every name that has the word.
pub fn respell_false_p(profiles: &mut [Profile]) {
    let word = |own: &Profile| {
        let (spelling, counts) = (&own.spelling, &own.counts);
        let (_, high) =
            counts.range.filter(|own| own.1 > 1.0 && counts.within_one * 10 < counts.filled * 9)?;
        let is_p_scale = spelling.starts_with('p')
            && spelling[1..].starts_with(|next: char| next.is_ascii_uppercase())
            && high < 20.0;
        if is_p_scale {
            let word = spelling.split(|letter: char| !letter.is_alphanumeric()).next()?;
            return Some((word.to_owned(), format!("ρ{}", word[1..].to_lowercase())));
        }
        ["logp", "log_p"].into_iter().find_map(|word| {
            let start = spelling.to_ascii_lowercase().find(word)?;
            let (word, rest) = spelling[start..].split_at(word.len());
            (!rest.starts_with(|next: char| next.is_ascii_lowercase()))
                .then(|| (word.to_owned(), format!("{}ρ", &word[..3])))
        })
    };
    for (word, plain) in profiles.iter().filter_map(word).unique().take(MOST_FALSE_WORDS).collect_vec() {
        for profile in profiles.iter_mut() {
            let halves = profile.spelling.split_once(&word);
            if let Some((front, back)) = halves.filter(|own| !own.1.starts_with(char::is_lowercase)) {
                profile.respell(format!("{front}{plain}{back}"));
            }
        }
    }
}

impl Counts {
    fn of(numbers: &[f64]) -> Self {
        let mut counts = Self::default();
        for &value in numbers.iter().filter(|value| !value.is_nan()) {
            counts.filled += 1;
            counts.whole += usize::from(value == value.trunc());
            counts.halves += usize::from(2.0 * value == (2.0 * value).trunc());
            counts.within_one +=
                usize::from((-rounding::ROUNDING..=1.0 + rounding::ROUNDING).contains(&value));
            counts.within_hundred += usize::from((-rounding::ROUNDING..=100.1).contains(&value));
            let (low, high) = counts.range.unwrap_or((value, value));
            counts.range = Some((low.min(value), high.max(value)));
        }
        counts
    }
}

impl Sides {
    fn new(levels: &Levels, sampled: &[u32]) -> Option<Self> {
        let mut values =
            levels.as_shares(|name| truth(name).map(f64::from).or((name == "0.5").then_some(0.5)));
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

fn trimmed(numbers: &[f64]) -> Vec<f64> {
    let mut finite = numbers.iter().copied().filter(|value| value.is_finite()).collect_vec();
    let (outer, last) = (finite.len() / 50, finite.len().saturating_sub(1));
    let mut at = |rank: usize| *finite.select_nth_unstable_by(rank, f64::total_cmp).1;
    match (outer > 0).then(|| (at(outer), at(last - outer))) {
        Some((low, high)) if low < high => numbers.iter().map(|value| value.clamp(low, high)).collect(),
        _ => numbers.to_vec(),
    }
}

/// The mean distance between two columns, on the rows where both are finite; NaN if there are none.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    let gaps = a.iter().zip(b).map(|(a, b)| (a - b).abs()).filter(|gap| gap.is_finite());
    let (sum, count) = gaps.fold((0.0, 0.0), |(sum, count), gap| (sum + gap, count + 1.0));
    sum / count
}
