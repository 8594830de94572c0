//! What column names say.

use itertools::Itertools;

use crate::stats::Level;

/// A name as lower-case words: `Democrat_WinProbability2` is democrat, win, probability and 2.
#[derive(Clone, Debug)]
pub struct Name {
    pub words: Vec<String>,
    joined: String,
}

/// Words separated by spaces.
pub type Vocabulary = &'static str;

pub const PROBABILITY_WORDS: Vocabulary = "p pr prob probs proba probas probability probabilities pd phat risk \
    chance likelihood propensity pctr softmax confidence conf certainty msp surv probabilité probabilite probabilidad \
    probabilidade probabilità wahrscheinlichkeit";
pub const PREDICTION_WORDS: Vocabulary = "pred preds predict predicted prediction predictions yhat hat forecast \
    forecasts forecasted fcst fitted scored prognose vorhersage prévision prédiction prédit predicción prediccion \
    predicho previsto previsão previsao";
pub const ORIGIN_WORDS: Vocabulary = "forecast fcst reference origin cutoff issue issued init initial made created run base snapshot vintage asof";
pub const SD_WORDS: Vocabulary = "sd std stdev stddev sigma se stderr deviation";
pub const MEMBER_WORDS: Vocabulary = "m member members model sample samples pass seed mc draw draws run net network ens ensemble dropout fold rep replicate";

/// Words that people run together, as in `ypred` and `winprob`.
const FRONT_HALVES: Vocabulary = "y q i pred predicted true actual win class max log mean target";
const BACK_HALVES: Vocabulary = "pred preds prediction prob probs proba probability risk true test score label labels class value values lower upper obs sim";

/// Chinese, Japanese and Korean put no spaces between words.
const UNSPACED: [(&str, &str); 4] = [
    ("预测 預測 予測 예측", " predicted "),
    ("真实 真實 实际 實際 実測 実績 正解 실제", " actual "),
    ("概率 機率 確率 확률", " probability "),
    ("标签 標籤 ラベル", " label "),
];

impl Name {
    pub fn new(name: &str) -> Self {
        let translate = |name: String, (words, plain): &(&str, &str)| {
            words.split(' ').fold(name, |name, word| name.replace(word, plain))
        };
        let name = UNSPACED.iter().filter(|_| !name.is_ascii()).fold(name.to_owned(), translate);
        let mut words: Vec<String> = Vec::new();
        let (mut last, mut letters) = (' ', name.chars().peekable());
        while let Some(letter) = letters.next() {
            // In `XGBRegressor`, the last capital of a run starts a word.
            let ends_capitals = || words.last().is_some_and(|word| word.len() > 1) && last.is_uppercase();
            let starts_word = !last.is_alphanumeric()
                || last.is_numeric() != letter.is_numeric()
                || letter.is_uppercase()
                    && (last.is_lowercase()
                        || ends_capitals()
                            && letters.peek().is_some_and(|next| next.is_lowercase() && *next != 's'));
            match words.last_mut() {
                _ if !letter.is_alphanumeric() => {}
                Some(word) if !starts_word => word.extend(letter.to_lowercase()),
                _ => words.push(letter.to_lowercase().collect()),
            }
            last = letter;
        }
        let halves = |word: String| {
            let is_cut =
                |front: &&str| word.strip_prefix(front).is_some_and(|back| Self::among(back, BACK_HALVES));
            match FRONT_HALVES.split(' ').find(is_cut) {
                Some(front) => vec![front.to_owned(), word[front.len()..].to_owned()],
                None => vec![word],
            }
        };
        Self { joined: words.concat(), words: words.into_iter().flat_map(halves).collect() }
    }

    /// Whether a word is in a vocabulary. Every name of a wide file is looked up in many, so this does not split it.
    pub fn among(word: &str, words: &str) -> bool {
        let (all, Some(&first)) = (words.as_bytes(), word.as_bytes().first()) else { return false };
        memchr::memchr_iter(first, all).any(|at| {
            (at == 0 || all[at - 1] == b' ')
                && all.get(at + word.len()).is_none_or(|after| *after == b' ')
                && all[at..].starts_with(word.as_bytes())
        })
    }

    pub fn is_number(word: &str) -> bool {
        word.bytes().all(|byte| byte.is_ascii_digit())
    }

    /// Whether the whole name, without its separators, is one of these.
    pub fn is(&self, names: Vocabulary) -> bool {
        Self::among(&self.joined, names)
    }

    /// Whether the name is one of these or has one as a word.
    pub fn has(&self, words: Vocabulary) -> bool {
        self.words.iter().any(|own| Self::among(own, words)) || self.words.len() > 1 && self.is(words)
    }

    /// Its words that are in none of these vocabularies.
    pub fn others<'n>(&'n self, vocabularies: &[&str]) -> std::vec::IntoIter<&'n str> {
        let is_other = |word: &&str| !vocabularies.iter().any(|words| Self::among(word, words));
        self.words.iter().map(String::as_str).filter(is_other).collect_vec().into_iter()
    }

    /// How many of its words another name has too.
    pub fn words_shared_with(&self, other: &Self) -> usize {
        self.words.iter().filter(|word| other.words.contains(word)).count()
    }

    pub fn starts_with(&self, words: Vocabulary) -> bool {
        self.words.first().is_some_and(|first| Self::among(first, words))
    }

    pub fn ends_with(&self, words: Vocabulary) -> bool {
        self.words.last().is_some_and(|last| Self::among(last, words))
    }

    pub fn joined(&self) -> &str {
        &self.joined
    }

    /// For a date: that of something other than the prediction.
    pub fn is_of_another_time(&self) -> bool {
        self.has("label labeled labelled outcome resolved settled updated signup joined registered due maturity expiry")
    }

    /// For a date: that on which a forecast was made.
    pub fn is_origin(&self) -> bool {
        (self.has(ORIGIN_WORDS) || self.is("fold asofdate")) && !self.has("target valid end for")
    }

    pub fn is_variance(&self) -> bool {
        // In `var1.pred`, it is short for "variable".
        let is_variable =
            self.starts_with("var") && self.ends_with(PREDICTION_WORDS) && Self::is_number(&self.words[1])
                || self.has("dep dependent indep independent");
        self.has("var variance") && !is_variable
            || self.joined.contains("sigma2")
            || self.has(SD_WORDS) && self.has("sq squared")
    }

    pub fn is_sd(&self) -> bool {
        self.has(SD_WORDS) && !self.is_variance()
    }

    pub fn is_spread(&self) -> bool {
        self.is_sd() || self.is_variance()
    }

    /// Logits or log-probabilities. A margin is one only if the name says no more, unlike a profit margin.
    pub fn is_logit(&self) -> bool {
        self.has("logit logits logodds")
            || self.has("log") && self.has("odds softmax")
            || self.is_log_probability()
            || self.is("margin rawmargin")
    }

    /// The chance of having had no event, and not the risk of one.
    pub fn is_survival(&self) -> bool {
        let is_endpoint =
            self.has("os pfs dfs rfs efs mfs css") || self.starts_with("s") && self.is_numbered();
        (self.has("surv survival survive survives surviving survprob psurv alive free") || is_endpoint)
            && !self.has("risk hazard cif incidence death mortality failure")
    }

    pub fn is_log_probability(&self) -> bool {
        self.has("logp logps lnp loglik logliks loglikelihood loglikelihoods")
            || self.has("log ln")
                && self.has("p prob probs proba probability probabilities likelihood likelihoods")
    }

    /// What a reader or pandas calls a column that has no heading.
    pub fn is_placeholder(&self) -> bool {
        self.is_numbered() && self.starts_with("column unnamed")
    }

    /// The 2 of `actual_h2`.
    pub fn horizon(&self) -> Option<&str> {
        let is_it = |(word, number): &(&String, &String)| {
            Self::among(word, "h horizon lead") && Self::is_number(number)
        };
        self.words.iter().tuple_windows().find(is_it).map(|(_, number)| number.as_str())
    }

    pub fn is_numbered(&self) -> bool {
        self.numbers().next().is_some()
    }

    pub fn ends_with_a_number(&self) -> bool {
        self.words.last().is_some_and(|last| Self::is_number(last))
    }

    /// The name with each number replaced by `#`, which the columns of a numbered family share.
    pub fn pattern(&self) -> String {
        self.words.iter().map(|word| if Self::is_number(word) { "#" } else { word }).join(" ")
    }

    pub fn numbers(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(String::as_str).filter(|word| Self::is_number(word))
    }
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
pub struct Grid {
    pub members: Vec<String>,
    pub classes: Vec<String>,
    pub cells: Vec<Vec<usize>>,
}

impl Grid {
    /// Finds the two words that vary, if every pair of their values has exactly one column.
    pub fn new<T: AsRef<str>>(names: &[T]) -> Option<Self> {
        if names.len() < 4 {
            return None;
        }
        let names: Vec<Name> = names.iter().map(|name| Name::new(name.as_ref())).collect();
        let width = names.iter().map(|name| name.words.len()).all_equal_value().ok()?;
        let values = |place: usize| names.iter().map(|name| name.words[place].clone()).unique().collect_vec();
        let (first, second) = (0..width).filter(|&place| values(place).len() > 1).collect_tuple()?;
        let follows_member_word =
            |place: usize| place > 0 && Name::new(&names[0].words[place - 1]).is(MEMBER_WORDS);
        let is_numbered = |place: usize| Name::is_number(&names[0].words[place]);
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

/// The last number in a name, as written, with what stands before and after it: `q_0.05` or `lo-90`. The horizon of
/// `q10_h1` comes after it.
pub(super) fn around_number(name: &str) -> Option<(&str, &str, &str)> {
    let last_digit = |text: &str| text.rfind(|letter: char| letter.is_ascii_digit());
    let front = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let is_horizon = front.len() < name.len() && Name::new(front).ends_with("h horizon step lead t day week");
    let end = last_digit(front).filter(|_| is_horizon).or(last_digit(name))? + 1;
    let digits = |text: &str| text.trim_end_matches(|letter: char| letter.is_ascii_digit()).len();
    let mut start = digits(&name[..end]);
    let whole = name[..start].strip_suffix(['.', ',']).or_else(|| {
        name[..start].strip_suffix('_').filter(|whole| {
            matches!((&whole[digits(whole)..], &name[start..end]), ("0", _) | ("2" | "97", "5"))
        })
    });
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
    let numbers = || written.iter().filter_map(|number| number.parse::<f64>().ok());
    let is_whole = written.iter().all(|number| Name::is_number(number));
    // Q1 to Q3 or q1 to q9 count the quantiles, and the names do not say how they are spaced.
    if written.len() > 1
        && is_whole
        && numbers().all(|value| value <= written.len().max(3) as f64 && written.len() < 50)
    {
        return None;
    }
    // q01 and q09 are symmetric only as tenths, whatever lies between them.
    let is_tenth = |number: &String| number.len() == 2 && number.starts_with('0');
    if written.iter().all(is_tenth)
        && numbers().minmax().into_option().is_some_and(|(a, b)| a < b && a + b == 10.0)
    {
        return numbers().map(|tenths| Level::of_quantile(tenths / 10.0)).collect();
    }
    let has_percent = numbers().any(|value| value > 1.0) || is_whole;
    // `q005` with `q095` is a padded pair of percentages, and `q005` with `q995` is not.
    let is_padded =
        numbers().minmax().into_option().is_some_and(|(low, high)| low < high && low + high == 100.0);
    let has_thousandths = !is_padded
        && written.iter().any(|number| number.len() > 2 && Name::is_number(number) && number != "100");
    let is_all_long = written.iter().all(|number| number.len() > 2);
    let level = |number: &String| match number.parse::<f64>() {
        Err(_) => Level::new(0.5),
        Ok(value)
            if number.len() > 2
                && Name::is_number(number)
                && has_thousandths
                && (number != "100" || is_all_long) =>
        {
            Level::of_quantile(value / 10_f64.powi(number.len() as i32))
        }
        Ok(value) => Level::of_quantile(if has_percent { value / 100.0 } else { value }),
    };
    let plain =
        written.iter().map(level).collect::<Option<Vec<_>>>().filter(|levels| levels.iter().all_unique());
    // A name may have lost the point of its level, as 0.9 has in `q09`, or the 0 as well, as in `q9`.
    let restored = |start: &str| {
        let level =
            |number: &String| Level::of_quantile(format!("0.{}", number.strip_prefix(start)?).parse().ok()?);
        written
            .iter()
            .map(level)
            .collect::<Option<Vec<_>>>()
            .filter(|levels| is_whole && are_symmetric(levels))
    };
    plain
        .clone()
        .filter(|levels| are_symmetric(levels))
        .or_else(|| restored("0"))
        .or_else(|| restored(""))
        .or(plain)
}

/// Whether there are several levels, each once, and each with its complement.
pub(super) fn are_symmetric(levels: &[Level]) -> bool {
    let all: rustc_hash::FxHashSet<Level> = levels.iter().copied().collect();
    all.len() == levels.len().max(2) && levels.iter().all(|own| all.contains(&own.complement()))
}
