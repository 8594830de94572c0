//! Guesses the lower and upper ends of prediction intervals.

use itertools::Itertools;

use super::family::is_ordered;
use super::profile::Profile;
use super::survey::Survey;
use crate::predictions::names::{Name, around_number};
use crate::predictions::roles::{Notice, Roles};
use crate::settings::columns::{LEVEL, LOWER, QUANTILE, UPPER};
use crate::stats::Level;

const LOWER_WORDS: &str = "lower lo low lwr lb lcl";
const UPPER_WORDS: &str = "upper hi high upr ub ucl up";

/// Prophet also bounds its trend and each seasonal term, and statsmodels the mean, so these stems come first.
const MAIN_STEMS: [&str; 8] = ["obsci", "pi", "yhat", "pred", "prediction", "forecast", "y", ""];
const PROPHET_LEVEL: f64 = 0.8;

struct Pair<'a> {
    stem: String,
    level: Option<Level>,
    lower: &'a str,
    upper: &'a str,
}

impl<'a> Pair<'a> {
    fn new(lower: &Profile<'a>, numbers: &[&Profile<'a>]) -> Option<Self> {
        let (own, level) = (stem(&lower.name), stated_level(lower));
        let is_upper = |upper: &&&Profile| {
            upper.name.has(UPPER_WORDS)
                && stem(&upper.name) == own
                && stated_level(upper) == level
                && is_ordered(&[lower, upper])
        };
        let upper = numbers.iter().find(is_upper)?.title();
        Some(Self { stem: own, level, lower: lower.title(), upper })
    }

    fn as_quantiles(&self) -> Option<[String; 2]> {
        let tail = Level::new(self.level?.complement().value() / 2.0)?;
        Some([format!("{}@{tail}", self.lower), format!("{}@{}", self.upper, tail.complement())])
    }
}

/// Several intervals of one model, each with its level, become quantiles.
pub(super) fn guess(numbers: &[&Profile], roles: &mut Roles) -> bool {
    let has_prices = numbers.iter().any(|profile| profile.name.is("open close adjclose"));
    let lowers = numbers
        .iter()
        .filter(|profile| profile.name.has(LOWER_WORDS) && !(has_prices && profile.name.is("low")));
    let mut pairs = lowers.filter_map(|lower| Pair::new(lower, numbers)).collect_vec();
    if !pairs.is_empty() && roles.is_open(&LEVEL) && pairs.iter().all(|pair| is_alpha(pair.level)) {
        roles.notices.push(alpha_notice(pairs[0].lower));
        pairs.iter_mut().for_each(|pair| pair.level = pair.level.map(Level::complement));
    }
    let Some(main) = pairs.iter().min_by_key(|pair| !MAIN_STEMS.contains(&pair.stem.as_str())) else {
        return false;
    };
    roles.restating.extend(pairs.iter().flat_map(|pair| [pair.lower.into(), pair.upper.into()]));
    let own =
        pairs.iter().filter(|pair| pair.stem == main.stem).sorted_by_key(|pair| pair.level).collect_vec();
    let ends: Option<Vec<_>> = own.iter().map(|pair| pair.as_quantiles()).collect();
    if let Some(ends) = ends.filter(|ends| ends.len() > 1 && roles.is_open(&QUANTILE)) {
        roles.assign(&QUANTILE, ends.concat());
        return true;
    }
    let widest = own[own.len() - 1];
    roles.assign(&LOWER, [widest.lower]);
    roles.assign(&UPPER, [widest.upper]);
    roles.assign(&LEVEL, widest.level);
    if main.stem == "yhat" && roles.is_open(&LEVEL) {
        roles.assign(&LEVEL, [PROPHET_LEVEL]);
        let text = "The intervals are taken to be 80% ones, which is Prophet's default. Set “level” if yours differ.";
        roles.notices.push(Notice::note(text));
    }
    roles.has(&LOWER)
}

/// Finds the other end, and the level, of an interval that the user named.
pub(super) fn complete(survey: &Survey, roles: &mut Roles) {
    for (given, key, words) in [(&LOWER, &UPPER, UPPER_WORDS), (&UPPER, &LOWER, LOWER_WORDS)] {
        if roles.has(given) {
            survey.fill(roles, key, |profile| profile.has_numbers() && profile.name.has(words));
        }
    }
    let [lower, upper] = [&LOWER, &UPPER].map(|key| survey.of(roles, key).and_then(stated_level));
    let mut level = lower.filter(|_| lower == upper && roles.is_open(&LEVEL));
    if is_alpha(level) {
        roles.notices.push(alpha_notice(&roles.titles(&LOWER).concat()));
        level = level.map(Level::complement);
    }
    roles.assign(&LEVEL, level);
}

/// Nobody gives only a 10% interval, but MAPIE's users name theirs by α.
fn is_alpha(level: Option<Level>) -> bool {
    level.is_some_and(|level| level.value() < 0.5)
}

fn alpha_notice(lower: &str) -> Notice {
    Notice::note(format!(
        "The number in “{lower}” is taken as the share allowed to miss. If it is not, set “level”."
    ))
}

pub(super) fn is_bound(name: &Name) -> bool {
    name.has(LOWER_WORDS) || name.has(UPPER_WORDS)
}

/// A bound's name without its side and level: `ARIMA-lo-90` gives `arima`.
pub(super) fn stem(name: &Name) -> String {
    match name.words.iter().rposition(|word| is_bound(&Name::new(word))) {
        Some(0) => name.words[1..].iter().filter(|word| word.parse::<u32>().is_err()).join(""),
        Some(side) => name.words[..side].concat(),
        None => name.joined().to_owned(),
    }
}

/// The coverage that a bound's name states: the 90 of `lo-90` or `ci90_lower`, but not the 1 of `model1_lower`.
fn stated_level(profile: &Profile) -> Option<Level> {
    let (_, number, after) = around_number(profile.title())?;
    let value: f64 = number.parse().ok().filter(|_| !is_bound(&Name::new(after)) || number.len() == 2)?;
    Level::new(if value < 1.0 { value } else { value / 100.0 }).filter(|_| !(1.0..10.0).contains(&value))
}
