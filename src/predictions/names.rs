//! What column names say.

use itertools::Itertools;

use crate::stats::Level;

/// A name as lower-case words: `Democrat_WinProbability2` is democrat, win, probability and 2.
#[derive(Clone, Debug)]
pub(super) struct Name {
    pub words: Vec<String>,
    joined: String,
}

/// Words separated by spaces.
pub(super) type Vocabulary = &'static str;

pub(super) const PROBABILITY_WORDS: Vocabulary = "p pr prob probs proba probas probability probabilities pd phat risk \
    chance likelihood propensity pctr ctr pop softmax confidence conf";
pub(super) const PREDICTION_WORDS: Vocabulary = "pred preds predict predicted prediction predictions yhat ypred hat \
    forecast fitted estimate estimated decision guess output";
pub(super) const SD_WORDS: Vocabulary = "sd std stdev stddev sigma se stderr deviation";
pub(super) const MEMBER_WORDS: Vocabulary =
    "m member members model sample pass seed mc draw run net network ens ensemble dropout fold rep replicate";

impl Name {
    pub fn new(name: &str) -> Self {
        let mut words: Vec<String> = Vec::new();
        let mut last = ' ';
        for letter in name.chars() {
            let starts_word = !last.is_alphanumeric()
                || last.is_numeric() != letter.is_numeric()
                || last.is_lowercase() && letter.is_uppercase();
            match words.last_mut() {
                _ if !letter.is_alphanumeric() => {}
                Some(word) if !starts_word => word.extend(letter.to_lowercase()),
                _ => words.push(letter.to_lowercase().collect()),
            }
            last = letter;
        }
        Self { joined: words.concat(), words }
    }

    /// Whether the whole name, without its separators, is one of these.
    pub fn is(&self, names: Vocabulary) -> bool {
        names.split_whitespace().any(|name| name == self.joined)
    }

    /// Whether the name is one of these or has one as a word.
    pub fn has(&self, words: Vocabulary) -> bool {
        words.split_whitespace().any(|word| word == self.joined || self.words.iter().any(|own| own == word))
    }

    /// How many of its words are in none of these vocabularies: `actual_lag1` says more than `actual`.
    pub fn other_words(&self, vocabularies: &[&str]) -> usize {
        let is_known =
            |word: &str| vocabularies.iter().flat_map(|words| words.split_whitespace()).contains(&word);
        self.words.iter().filter(|word| !is_known(word)).count()
    }

    pub fn ends_with(&self, words: Vocabulary) -> bool {
        self.words.last().is_some_and(|last| words.split_whitespace().any(|word| word == last))
    }

    pub fn joined(&self) -> &str {
        &self.joined
    }

    pub fn is_variance(&self) -> bool {
        self.has("var variance") || self.joined.contains("sigma2")
    }

    pub fn is_sd(&self) -> bool {
        self.has(SD_WORDS) && !self.is_variance()
    }

    pub fn is_spread(&self) -> bool {
        self.is_sd() || self.is_variance()
    }

    /// Logits or log-probabilities. A margin is one only if the name says no more, unlike a profit margin.
    pub fn is_logit(&self) -> bool {
        self.has("logit logits logodds logprob logprobs")
            || self.has("log") && self.has("odds p prob probs proba probability softmax")
            || self.is("margin rawmargin")
    }

    pub fn is_numbered(&self) -> bool {
        self.numbers().next().is_some()
    }

    /// The name with each number replaced by `#`, which the columns of a numbered family share.
    pub fn pattern(&self) -> String {
        self.words.iter().map(|word| if is_number(word) { "#" } else { word }).join(" ")
    }

    pub fn numbers(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(String::as_str).filter(|word| is_number(word))
    }
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// What tells the names of a family apart: `.pred_cat` and `.pred_cow` give `cat` and `cow`.
pub(super) fn distinguishing_parts<T: AsRef<str>>(names: &[T]) -> Vec<String> {
    let names: Vec<Vec<char>> = names.iter().map(|name| name.as_ref().chars().collect()).collect();
    let Some(first) = names.first().filter(|_| names.len() > 1) else {
        return names.iter().map(String::from_iter).collect();
    };
    // Cutting inside a word or a number would turn cat and cow into at and ow.
    let may_cut =
        |name: &[char], at: usize| match (at.checked_sub(1).map(|before| name[before]), name.get(at)) {
            (Some(before), Some(&after)) => {
                !before.is_alphanumeric()
                    || !after.is_alphanumeric()
                    || before.is_numeric() != after.is_numeric()
                    || before.is_lowercase() && after.is_uppercase()
            }
            _ => true,
        };
    let shortest = names.iter().map(Vec::len).min().unwrap_or(0);
    let shared_start = |&n: &usize| names.iter().all(|name| name[..n] == first[..n] && may_cut(name, n));
    let start = (0..shortest).rev().find(shared_start).unwrap_or(0);
    let shared_end = |&n: &usize| {
        names.iter().all(|name| name.ends_with(&first[first.len() - n..]) && may_cut(name, name.len() - n))
    };
    let end = (0..shortest - start).rev().find(shared_end).unwrap_or(0);
    names.iter().map(|name| String::from_iter(&name[start..name.len() - end])).collect()
}

/// Columns for each member and class, such as `model0_cat`: `cells[member][class]` indexes the names given.
pub(super) struct Grid {
    pub members: Vec<String>,
    pub classes: Vec<String>,
    pub cells: Vec<Vec<usize>>,
}

impl Grid {
    /// Finds the two words that vary, if every pair of their values has exactly one column.
    pub fn new<T: AsRef<str>>(names: &[T]) -> Option<Self> {
        let names: Vec<Name> = names.iter().map(|name| Name::new(name.as_ref())).collect();
        let width = names.iter().map(|name| name.words.len()).all_equal_value().ok()?;
        let values = |place: usize| names.iter().map(|name| name.words[place].clone()).unique().collect_vec();
        let (first, second) = (0..width).filter(|&place| values(place).len() > 1).collect_tuple()?;
        let follows_member_word =
            |place: usize| place > 0 && Name::new(&names[0].words[place - 1]).is(MEMBER_WORDS);
        let is_numbered = |place: usize| is_number(&names[0].words[place]);
        let rank = |place: usize| (follows_member_word(place), is_numbered(place));
        let (member, class) = if rank(second) > rank(first) { (second, first) } else { (first, second) };
        let (members, classes) = (values(member), values(class));
        if members.len() * classes.len() != names.len() {
            return None;
        }
        let places =
            names.iter().enumerate().map(|(at, name)| ((&name.words[member], &name.words[class]), at));
        let places: rustc_hash::FxHashMap<_, _> = places.collect();
        let row = |member| classes.iter().map(|class| places.get(&(member, class)).copied()).collect();
        let cells = members.iter().map(row).collect::<Option<_>>()?;
        Some(Self { members, classes, cells })
    }
}

/// Splits the setting `COLUMN@0.1`.
pub(super) fn quantile_at(setting: &str) -> (&str, Option<Level>) {
    let split = setting
        .rsplit_once('@')
        .and_then(|(column, level)| Some((column.trim(), Level::of_quantile(level.trim().parse().ok()?)?)));
    split.map_or((setting, None), |(column, level)| (column, Some(level)))
}

/// The last number in a name, as written, with what stands before and after it: `q_0.05` or `lo-90`.
pub(super) fn around_number(name: &str) -> Option<(&str, &str, &str)> {
    let end = name.rfind(|letter: char| letter.is_ascii_digit())? + 1;
    let digits = |text: &str| text.trim_end_matches(|letter: char| letter.is_ascii_digit()).len();
    let mut start = digits(&name[..end]);
    let whole = name[..start]
        .strip_suffix(['.', ','])
        .or_else(|| name[..start].strip_suffix('_').filter(|whole| &whole[digits(whole)..] == "0"));
    if let Some(whole) = whole.filter(|whole| whole.is_empty() || digits(whole) < whole.len()) {
        start = digits(whole);
    }
    Some((&name[..start], &name[start..end], &name[end..]))
}

/// The levels that a family of names states: `q0.1`, `q10`, `p90`, `q025`, `97.5%` or `median`.
pub(super) fn quantile_levels<T: AsRef<str>>(names: &[T]) -> Option<Vec<Level>> {
    let written = |name: &str| match around_number(name) {
        Some((_, number, _)) => Some(number.replace([',', '_'], ".")),
        None => Name::new(name).has("median").then(|| "median".into()),
    };
    let written: Vec<String> = names.iter().map(|name| written(name.as_ref())).collect::<Option<_>>()?;
    // Q1 and Q3 are quartiles or percentiles, and the names do not say which.
    if written.len() > 1 && written.iter().all(|number| ["1", "2", "3"].contains(&number.as_str())) {
        return None;
    }
    let has_percent = written.iter().any(|number| number.parse().is_ok_and(|value: f64| value >= 1.0));
    let level = |number: &String| match number.parse::<f64>() {
        Err(_) => Level::new(0.5),
        Ok(value) if number.len() > 2 && is_number(number) => {
            Level::new(value / 10_f64.powi(number.len() as i32))
        }
        Ok(value) => Level::new(if has_percent { value / 100.0 } else { value }),
    };
    written.iter().map(level).collect::<Option<Vec<_>>>().filter(|levels| levels.iter().all_unique())
}
