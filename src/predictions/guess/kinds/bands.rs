//! Columns that bound a predicted number: pairs of lower and upper ends, and sets of quantiles.

use itertools::Itertools;

use crate::predictions::guess::evidence::family::{families, is_ordered, row_means, share_of_rows, those};
use crate::predictions::guess::evidence::words::*;
use crate::predictions::guess::evidence::{Family, Fit, Grade, Profile};
use crate::predictions::names::{Name, are_symmetric, around_number, quantile_levels};
use crate::predictions::roles::{Notice, Roles, spanned};
use crate::settings::columns::{LEVEL, LOWER, QUANTILE, UPPER};
use crate::stats::InOrder;
use crate::stats::Level;
use crate::{Choice, Error};

/// Every lower end is tried with every upper one.
const MOST_ENDS: usize = 200;

#[derive(Clone)]
pub struct Band<'a> {
    /// Whose it is. Empty if the names do not say.
    pub stem: String,
    /// The lowest first, and the highest last.
    pub columns: Family<'a>,
    pub form: Form<'a>,
    pub named: Grade,
    pub notice: Option<Notice>,
    pub doubt: Option<Error>,
}

#[derive(Clone)]
pub enum Form<'a> {
    Pair(Option<Level>),
    Quantiles(Vec<(&'a Profile<'a>, Level)>),
}

impl Band<'_> {
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        match &self.form {
            Form::Pair(level) => {
                let ends = [LOWER.name, UPPER.name]
                    .into_iter()
                    .zip(&self.columns)
                    .map(|(key, end)| (key, end.title().into()));
                ends.chain(level.map(|level| (LEVEL.name, level.to_string()))).collect()
            }
            Form::Quantiles(all) => all
                .iter()
                .map(|(column, level)| (QUANTILE.name, format!("{}@{level}", column.title())))
                .collect(),
        }
    }

    pub fn centre(&self) -> Vec<f64> {
        row_means(&self.columns)
    }

    /// The share of the sampled values that lie within its ends.
    pub fn covers(&self, values: &[f64]) -> f64 {
        let ends = self.columns[0].numbers.iter().zip(&self.columns[self.columns.len() - 1].numbers);
        let rows = ends
            .zip(values)
            .filter(|((low, high), value)| !low.is_nan() && !high.is_nan() && !value.is_nan());
        let (inside, all) = rows.fold((0.0, 0.0), |(inside, all), ((low, high), value)| {
            (inside + f64::from(low <= value && value <= high), all + 1.0)
        });
        inside / all
    }

    /// Named as an interval for the mean, which most outcomes may well miss.
    pub fn is_for_the_mean(&self) -> bool {
        let name = &self.columns[0].name;
        name.has("ci conf confidence mean") && !name.has("obs") && !name.has(PREDICTION_WORDS)
    }
}

pub fn find<'a>(numbers: &[&'a Profile<'a>], roles: &Roles) -> Vec<Band<'a>> {
    let usable = those(numbers, |column| !column.name.has(DERIVED_WORDS) && !column.name.has("bin bucket"));
    let mut all = quantile_sets(&usable);
    all.extend(intervals(&usable, roles));
    all.retain(|band| roles.is_open(if matches!(band.form, Form::Pair(_)) { &LOWER } else { &QUANTILE }));
    all
}

pub fn is_lower(name: &Name) -> bool {
    name.has(LOWER_WORDS) || is_lettered(name, "l")
}

pub fn is_upper(name: &Name) -> bool {
    name.has(UPPER_WORDS) || is_lettered(name, "u")
}

/// A day's low and high, beside its opening or closing price.
pub fn is_price_range(column: &Profile, numbers: &[&Profile]) -> bool {
    column.name.is("low high") && numbers.iter().any(|other| other.name.is("open close adjclose"))
}

/// `L95` and `U95`.
fn is_lettered(name: &Name, letter: &str) -> bool {
    name.words
        .iter()
        .tuple_windows()
        .any(|(own, next)| own == letter && next.parse().is_ok_and(|level: u8| level >= 50))
}

/// A name's stem, apart from the number that is its level.
fn stem_without_level(column: &Profile) -> String {
    let rest = around_number(&column.spelling)
        .map_or_else(|| column.spelling.clone(), |(before, _, after)| format!("{before} {after}"));
    Name::new(&rest).stem().concat()
}

/// The share that a bound's name states: the 90 of `lo-90` or `80%_lower`, but not the 1 of `model1_lower`.
fn stated(column: &Profile) -> Option<Level> {
    let (_, number, after) = around_number(&column.spelling)?;
    let value: f64 = number.replace([',', '_'], ".").parse().ok()?;
    let is_before_the_side = is_lower(&Name::new(after)) || is_upper(&Name::new(after));
    let is_share =
        value < 1.0 || after.starts_with('%') || !is_before_the_side || number.len() == 2 && value >= 50.0;
    Level::new(if value < 1.0 { value } else { value / 100.0 }).filter(|_| is_share)
}

/// The coverage that two ends state together: `lo-90` and `hi-90`, or `lower_5` and `upper_95`. `None` unless they
/// belong together.
pub fn level_of(lower: &Profile, upper: &Profile) -> Option<(String, Option<Level>)> {
    let whole = |column: &Profile| column.name.stem().concat();
    let is_count = |level: Level| {
        level.value() < 0.1 && around_number(&lower.spelling).is_some_and(|(_, number, _)| number.len() == 1)
    };
    match stated(lower).zip(stated(upper)).filter(|_| stem_without_level(lower) == stem_without_level(upper))
    {
        Some((low, high)) if low < high && low == high.complement() => {
            Some((stem_without_level(lower), Level::new(high.value() - low.value())))
        }
        Some((low, high)) if low == high && !is_count(low) => Some((stem_without_level(lower), Some(low))),
        _ => (whole(lower) == whole(upper)).then(|| (whole(lower), None)),
    }
}

/// Nobody gives only a 10% interval, but MAPIE's users name theirs by α.
pub fn as_coverage(level: Level, lower: &Profile) -> (Level, Option<Notice>) {
    let text = format!("The number in “{}” is taken as the share allowed to miss.", lower.title());
    let literal = Choice::new("It is the share covered", [(LEVEL.name, level)]);
    match level.value() < 0.5 {
        true => (level.complement(), Some(Notice::note(text).or(literal))),
        false => (level, None),
    }
}

fn intervals<'a>(numbers: &[&'a Profile<'a>], roles: &Roles) -> Vec<Band<'a>> {
    // A day's high and low are two things to forecast.
    let are_outcomes = numbers
        .iter()
        .any(|own| own.name.has("low high") && own.name.has(TRUTH_WORDS) || is_price_range(own, numbers));
    let ends = |test: fn(&Name) -> bool| {
        numbers
            .iter()
            .copied()
            .filter(move |end| test(&end.name) && !is_price_range(end, numbers))
            .filter(move |end| !(are_outcomes && end.name.has("low high")))
            .take(MOST_ENDS)
    };
    // Apart from its side, a partner has the very same words: `mean_ci_lower` does not go with `obs_ci_upper`.
    let words = |end: &Profile| {
        end.name.others(&[LOWER_WORDS, UPPER_WORDS, "l u"]).filter(|word| !Name::is_number(word)).join(" ")
    };
    let pair = |lower: &'a Profile<'a>| {
        let mut partners =
            ends(is_upper).filter(|upper| upper.place != lower.place && words(upper) == words(lower));
        partners.find_map(|upper| {
            let (stem, level) = level_of(lower, upper)?;
            let is_stated = level.is_some();
            (is_ordered(&[lower, upper]) || is_stated)
                .then_some(((stem, words(lower)), (level, lower, upper)))
        })
    };
    let mut sets = indexmap::IndexMap::<_, Vec<_>>::new();
    ends(is_lower).filter_map(pair).for_each(|(key, pair)| sets.entry(key).or_default().push(pair));
    let listed = families(numbers, &|end| Some(end.column.element()?.list.clone()));
    for ends in listed.into_iter().filter(|ends| ends.len() == 2 && is_ordered(ends)) {
        if ends[0].name.has("pi pis interval intervals bounds ci") {
            sets.insert(
                (stem_without_level(ends[0]), ends[0].title().into()),
                vec![(None, ends[0], ends[1])],
            );
        }
    }
    sets.into_iter().map(|((stem, _), pairs)| of_pairs(stem, pairs, roles)).collect()
}

/// Several intervals of one model, each with its level, become quantiles.
fn of_pairs<'a>(
    stem: String,
    mut pairs: Vec<(Option<Level>, &'a Profile<'a>, &'a Profile<'a>)>,
    roles: &Roles,
) -> Band<'a> {
    let mut notice = None;
    if roles.is_open(&LEVEL) && pairs.iter().all(|(level, ..)| level.is_some_and(|level| level.value() < 0.5))
    {
        for (level, lower, _) in &mut pairs {
            (*level, notice) = level
                .map(|level| as_coverage(level, lower))
                .map_or((None, None), |(level, notice)| (Some(level), notice));
        }
    }
    pairs.order_by_key(|(level, lower, _)| (*level, lower.place));
    let (level, lower, upper) = pairs[pairs.len() - 1];
    let as_quantiles = |&(level, lower, upper): &(Option<Level>, _, _)| {
        let tail = Level::new(level?.complement().value() / 2.0)?;
        Some([(lower, tail), (upper, tail.complement())])
    };
    let quantiles: Option<Vec<_>> = pairs.iter().map(as_quantiles).collect();
    let named = match () {
        () if lower.name.is("low") => Grade::Hint,
        () if stem.is_empty() => Grade::Plain,
        () if level.is_some() || lower.name.has(PREDICTION_WORDS) => Grade::Qualified,
        () => Grade::Silent,
    };
    let (columns, form) =
        match quantiles.filter(|all| all.len() > 1 && pairs.iter().map(|pair| pair.0).all_unique()) {
            Some(all) => {
                let rising = pairs.iter().rev().map(|pair| pair.1).chain(pairs.iter().map(|pair| pair.2));
                (rising.collect(), Form::Quantiles(all.concat()))
            }
            None => (vec![lower, upper], Form::Pair(level)),
        };
    Band { stem, columns, form, named, notice, doubt: None }
}

/// Whether a name marks its number as a quantile's level: `q10`, `p90`, `0.9` or `97.5%`.
pub fn is_quantile(column: &Profile) -> bool {
    around_number(&column.spelling).is_some_and(|(before, number, after)| {
        Name::new(before)
            .ends_with("q p quantile quantiles quant pct percentile perc tau exceedance exceed poe")
            || after.starts_with('%')
            || Name::new(after).has("th quantile percentile")
            || number.starts_with("0.")
            || number.starts_with('.')
    })
}

fn quantile_sets<'a>(numbers: &[&'a Profile<'a>]) -> Vec<Band<'a>> {
    let template = |column: &Profile| {
        let (before, _, after) = around_number(&column.spelling)?;
        (!is_lower(&column.name) && !is_upper(&column.name) && !column.name.is_spread())
            .then(|| format!("{before}#{after}").to_lowercase())
    };
    // A survey calls its answers q1, q2 and so on.
    let is_answer = |column: &Profile| column.is_whole() && !column.has_over(11) && column.numbers.len() > 20;
    let sets = families(numbers, &template);
    let in_a_set: rustc_hash::FxHashSet<usize> = sets.iter().flatten().map(|column| column.place).collect();
    let alone = those(numbers, |own| {
        own.name.has("q quantile")
            && !in_a_set.contains(&own.place)
            && template(own).is_some()
            && is_quantile(own)
            && !is_answer(own)
    });
    sets.into_iter()
        .chain(alone.into_iter().map(|column| vec![column]))
        .filter(|set| set.len() <= 1001)
        .filter_map(of_quantiles)
        .collect()
}

/// Leaves out a column that only shares the letter: `q1` beside `q05`, or one that has nothing to do with the rest.
fn without_strays(mut family: Family<'_>) -> Family<'_> {
    let digits = |column: &Profile| {
        around_number(&column.spelling).map_or(String::new(), |(_, number, _)| number.into())
    };
    let levels = quantile_levels(&family.iter().map(|column| &column.spelling).collect_vec());
    if !levels.is_some_and(|levels| are_symmetric(&levels))
        && family
            .iter()
            .map(|column| digits(column))
            .any(|number| number.len() > 1 && number.starts_with('0') && Name::is_number(&number))
    {
        family.retain(|column| digits(column).len() > 1 || digits(column) == "0");
    }
    let follows = |a: &Profile, b: &Profile| {
        a.place != b.place && Fit::of_number(a.trimmed(), b.trimmed()).is_forecast()
    };
    let has_partner = |column: &Profile| family.iter().take(20).any(|other| follows(column, other));
    let is_unrelated = |column: &Profile| {
        family.iter().take(20).all(|other| {
            other.place == column.place || Fit::of_number(column.trimmed(), other.trimmed()).lacks_skill()
        })
    };
    match family.len() > 3
        && family.len() <= 20
        && family.iter().filter(|column| has_partner(column)).count() > 2
    {
        true => those(&family, |column| !is_unrelated(column)),
        false => family,
    }
}

fn of_quantiles(family: Family<'_>) -> Option<Band<'_>> {
    let family = without_strays(family);
    let spellings = family.iter().map(|column| &column.spelling).collect_vec();
    let (stated, first) = (quantile_levels(&spellings), family[0]);
    let is_marked = family.iter().any(|column| is_quantile(column));
    let evenly = || {
        let are_quartiles =
            family.len() == 2 && family.iter().flat_map(|column| column.name.numbers()).eq(["1", "3"]);
        let level = |rank: usize| {
            if are_quartiles { rank as f64 / 2.0 - 0.25 } else { rank as f64 / (family.len() + 1) as f64 }
        };
        (1..=family.len()).map(|rank| Level::new(level(rank))).collect::<Option<Vec<_>>>()
    };
    let levels: Vec<Level> = stated.clone().or_else(|| {
        let is_named = first.name.has("q quantile quantiles")
            || first.name.has(PREDICTION_WORDS) && family.len() > 2 && !first.is_fraction();
        evenly().filter(|_| is_named && family.len() > 1)
    })?;
    let mut rising = family.into_iter().zip(levels).collect_vec();
    rising.order_by_key(|(_, level)| *level);
    let mut columns = rising.iter().map(|(column, _)| *column).collect_vec();
    // In energy and hydrology, P90 is the value that is exceeded nine times in ten.
    let falls = |values: &[f64]| values.is_sorted_by(|a, b| a >= b) && values.first() > values.last();
    let are_exceeded = is_marked
        && stated.is_some()
        && first.name.has("p exceedance exceed poe")
        && share_of_rows(&columns, &falls) > 0.95
        && !first.is_fraction();
    if are_exceeded {
        rising = rising.into_iter().rev().map(|(column, level)| (column, level.complement())).collect();
        columns.reverse();
    }
    let (lowest, highest) = (rising[0].1, rising[rising.len() - 1].1);
    let is_predicted = first.name.has(PREDICTION_WORDS);
    let is_sorted = || share_of_rows(&columns, &|values| values.is_sorted()) > 0.95;
    // Running totals, such as `spent_30` to `spent_90`, rise too.
    let is_set = match is_marked && stated.is_some() {
        true => is_ordered(&columns),
        false => (lowest == highest.complement() || is_predicted && highest.value() >= 0.5) && is_sorted(),
    };
    let stem = stem_without_level(first);
    let named = match () {
        () if columns.len() == 1 => Grade::Hint,
        () if stem.is_empty() => Grade::Plain,
        () if is_predicted || lowest == highest.complement() && first.name.has("q quantile") => {
            Grade::Qualified
        }
        () => Grade::Hint,
    };
    let notice = are_exceeded.then(|| {
        Notice::note(format!(
            "“{}” is the lowest, so each number is read as the chance of being exceeded.",
            columns[0].title()
        ))
    });
    let doubt = stated.is_none().then(|| {
        let names = spanned(&columns.iter().map(|column| column.title()).collect_vec());
        let label = format!("They run evenly from {lowest} to {highest}");
        Error::new(format!("{names} look like quantiles, but the names do not give their levels. For other levels than those \
             below, put each in its column's name, as in q0.1."))
            .with_choices([Choice::new::<&str>(label, [])])
    });
    is_set.then_some(Band { stem, columns, form: Form::Quantiles(rising), named, notice, doubt })
}
