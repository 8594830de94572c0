//! Guesses predictions of a number: a mean and spread, bounds, quantiles or members.

use itertools::Itertools;

use super::binary::announce_rivals;
use super::outcome::{self, distance, naming};
use super::survey::{Profile, Survey, families, mean_column, numbered_families, share_of_rows, titles};
use crate::predictions::names::{MEMBER_WORDS, Name, around_number, quantile_levels};
use crate::predictions::rivals::MOST_RIVALS;
use crate::predictions::roles::{Notice, Roles};
use crate::settings::columns::*;
use crate::stats::Level;

const LOWER_WORDS: &str = "lower lo low lwr lb lcl";
const UPPER_WORDS: &str = "upper hi high upr ub ucl up";
const MEAN_WORDS: &str = "mean mu point loc fit";

/// Numbers that are not just two sides.
pub(super) fn is_quantity<'a>(survey: &'a Survey) -> impl Fn(&Profile) -> bool + 'a {
    |profile| {
        profile.filled().next().is_some()
            && survey.as_event(profile).is_none_or(|(_, is_usual)| !is_usual && !profile.is_whole())
    }
}

/// Forecast hubs write a row for each level.
pub(super) fn long_quantiles(survey: &Survey, roles: &mut Roles) -> bool {
    let numbers = survey.free_numbers(roles);
    let levels = survey.of(roles, &QUANTILE_LEVEL).or_else(|| level_column(survey, roles));
    let is_value = |profile: &&Profile| profile.name.is("value values") || profile.is_named_prediction();
    let Some((levels, values)) = levels.zip(numbers.into_iter().find(is_value)) else { return false };
    roles.assign(&QUANTILE_LEVEL, [levels.title()]);
    roles.assign(&QUANTILE, [values.title()]);
    roles.has(&QUANTILE)
}

fn level_column<'a, 't>(survey: &'a Survey<'t>, roles: &Roles) -> Option<&'a Profile<'t>> {
    let is_levels = |profile: &&Profile| {
        profile.name.is("quantile quantiles quantilelevel level tau q outputtypeid percentile")
            && profile.level_count() * 2 <= survey.rows.len()
            && (profile.share(|level| level > 0.0 && level < 1.0) > 0.5 || profile.name.is("percentile"))
    };
    survey.free(roles).into_iter().find(is_levels).filter(|_| roles.is_open(&QUANTILE_LEVEL))
}

/// Reads the file as regression if its names say so and its outcome does not have two sides.
pub(super) fn by_name(survey: &Survey, roles: &mut Roles) -> bool {
    let has_quantity = outcome::named(survey, roles, is_quantity(survey));
    let numbers = survey.free_numbers(roles).into_iter().filter(|profile| naming(profile) < 2).collect_vec();
    let has_probability = numbers.iter().any(|profile| {
        profile.lies_within(1.0) && profile.is_named_probability() && profile.name.numbers().next().is_none()
    });
    let has_two_sides = outcome::named(survey, roles, |profile| {
        !is_quantity(survey)(profile) && profile.filled().count() + profile.level_count().min(1) > 0
    })
    .is_some();
    let is_share_or_class = |actual: &Profile| actual.lies_within(1.0) || actual.is_whole();
    let is_within_one =
        numbers.iter().filter(|profile| is_mean(profile)).all(|profile| profile.lies_within(1.0));
    if has_probability && has_quantity.is_none_or(is_share_or_class)
        || has_quantity.is_none() && has_two_sides && (is_within_one || survey.sampled.len() > 10)
    {
        return false;
    }
    let mut tried = roles.clone();
    let has_spread =
        members(&numbers, &mut tried) || quantiles(&numbers, &mut tried) | bounds(&numbers, &mut tried);
    if !tried.has(&MEMBER) {
        let mean = mean(survey, &tried);
        tried.assign(&MEAN, mean.map(Profile::title));
        spread(survey, &mut tried);
    }
    let is_rich = has_spread
        || tried.has(&SD)
        || tried.has(&VARIANCE)
        || tried.has(&UNCERTAINTY)
        || tried.has(&EPISTEMIC);
    let centre = outcome::centre(survey, &tried);
    let is_unbounded = centre.iter().any(|value| !(0.0..=1.0).contains(value) && !value.is_nan());
    let is_hard_labels = |actual: &Profile| {
        survey.of(&tried, &MEAN).is_some_and(|mean| {
            mean.is_whole()
                && actual.is_whole()
                && actual.level_count() <= 20
                && !mean.name.has(MEAN_WORDS)
                && survey.sampled.len() > 2 * actual.level_count()
        })
    };
    let is_found = tried.has_prediction()
        && match has_quantity.or_else(|| outcome(survey, &tried, &centre)) {
            Some(actual) => is_rich || !is_hard_labels(actual) && (has_quantity.is_some() || is_unbounded),
            None => {
                is_rich
                    && is_unbounded
                    && !tried
                        .values(&MEMBER)
                        .iter()
                        .any(|member| survey.named(member).is_some_and(Profile::is_named_logit))
            }
        };
    if is_found {
        *roles = tried;
    }
    is_found
}

/// With no telling name, the prediction is the column that lies closest to a named outcome.
pub(super) fn by_value(survey: &Survey, roles: &mut Roles) -> bool {
    let Some(actual) = outcome::named(survey, roles, is_quantity(survey)) else { return false };
    let close = close_to(survey, roles, actual)
        .into_iter()
        .find(|profile| !profile.is_whole() || actual.level_count() > 20);
    roles.assign(&MEAN, close.map(Profile::title));
    spread(survey, roles);
    roles.has(&MEAN)
}

/// The free columns that predict the outcome better than its own mean does.
fn close_to<'a, 't>(survey: &'a Survey<'t>, roles: &Roles, actual: &Profile) -> Vec<&'a Profile<'t>> {
    let baseline = distance(&actual.numbers, &vec![actual.mean(); actual.numbers.len()]);
    let is_close = |profile: &&Profile| {
        profile.title() != actual.title()
            && distance(&profile.numbers, &actual.numbers) < baseline
            && is_plain(profile)
    };
    survey.free_numbers(roles).into_iter().filter(is_close).collect()
}

/// Neither a bound, a spread nor a quantile.
fn is_plain(profile: &Profile) -> bool {
    let name = &profile.name;
    !name.has(LOWER_WORDS)
        && !name.has(UPPER_WORDS)
        && !name.is_sd()
        && !name.is_variance()
        && quantile_stem(profile).is_none()
}

fn is_mean(profile: &Profile) -> bool {
    is_plain(profile)
        && (profile.name.is(MEAN_WORDS) || profile.is_named_prediction() || profile.name.is("ymean ymu"))
}

fn mean<'a, 't>(survey: &'a Survey<'t>, roles: &Roles) -> Option<&'a Profile<'t>> {
    let numbers = survey.free_numbers(roles);
    let bound = roles
        .value(&LOWER)
        .or(roles.value(&QUANTILE))
        .map(|name| stem(&Name::new(name.split('@').next().unwrap_or(name))));
    let of_bounds =
        numbers.iter().find(|profile| Some(profile.name.joined()) == bound.as_deref() && naming(profile) < 2);
    of_bounds.or_else(|| numbers.iter().find(|profile| is_mean(profile))).copied()
}

fn spread(survey: &Survey, roles: &mut Roles) {
    if roles.has(&MEAN) && roles.is_open(&SD) && roles.is_open(&VARIANCE) {
        let numbers = survey
            .free_numbers(roles)
            .into_iter()
            .filter(|profile| profile.share(|value| value >= 0.0) > 0.9)
            .collect_vec();
        match numbers.iter().find(|profile| profile.name.is_sd() || profile.name.is("scale")) {
            Some(sd) => roles.assign(&SD, [sd.title()]),
            None => roles.assign(
                &VARIANCE,
                numbers
                    .iter()
                    .find(|profile| {
                        profile.name.is_variance()
                            && profile.name.numbers().all(|_| profile.name.is("sigma2"))
                    })
                    .map(|profile| profile.title()),
            ),
        }
    }
}

fn members(numbers: &[&Profile], roles: &mut Roles) -> bool {
    let numbered = numbered_families(numbers);
    let is_spread = |family: &&Vec<&Profile>| family[0].name.is_variance() || family[0].name.is_sd();
    let is_members = |family: &&Vec<&Profile>| {
        let name = &family[0].name;
        !is_spread(family)
            && is_plain(family[0])
            && (name.has(MEMBER_WORDS) || name.has(MEAN_WORDS) || family[0].is_named_prediction())
    };
    let plain =
        numbers.iter().copied().filter(|profile| is_plain(profile) && !profile.is_whole()).collect_vec();
    let with_mean = mean_column(&plain);
    let beside_mean = with_mean.map(|mean| {
        plain.iter().enumerate().filter(|(at, _)| *at != mean).map(|(_, profile)| *profile).collect_vec()
    });
    let is_symmetric = |family: &Vec<&Profile>| family.len() == 2 && is_ordered(family);
    let Some(means) = numbered
        .iter()
        .find(is_members)
        .cloned()
        .or(beside_mean.filter(|family| !is_symmetric(family)))
        .filter(|_| roles.is_open(&MEMBER))
    else {
        return false;
    };
    roles.assign(&MEMBER, titles(&means));
    roles.restating.extend(with_mean.map(|mean| plain[mean].title().to_owned()));
    if let Some(variances) = numbered.iter().filter(is_spread).find(|family| family.len() == means.len()) {
        let partner = |mean: &&Profile| {
            variances.iter().find(|variance| variance.name.numbers().last() == mean.name.numbers().last())
        };
        let partners: Option<Vec<_>> = means.iter().map(partner).map(Option::<&&Profile>::copied).collect();
        roles.assign(&MEMBER_VARIANCE, titles(&partners.unwrap_or_default()));
    }
    true
}

/// What stands around the level in a quantile's name.
fn quantile_stem(profile: &Profile) -> Option<String> {
    let (before, number, after) = around_number(profile.title())?;
    let (is_fraction, last) =
        (number.starts_with("0.") || number.starts_with('.'), Name::new(before).words.pop());
    let is_marked = last
        .is_some_and(|word| Name::new(&word).is("q p quantile quant pct percentile perc tau"))
        || after.starts_with('%')
        || Name::new(after).has("th quantile percentile");
    (is_marked || is_fraction).then(|| format!("{before}#{after}").to_lowercase())
}

fn is_ordered(family: &[&Profile]) -> bool {
    share_of_rows(family, |values| values.first() <= values.last()) >= 0.75
}

fn quantiles<'a>(numbers: &[&'a Profile<'a>], roles: &mut Roles) -> bool {
    let alone = numbers
        .iter()
        .filter(|profile| quantile_stem(profile).is_some() && profile.name.has("q quantile"))
        .map(|profile| vec![*profile]);
    let with_levels = |mut family: Vec<&'a Profile<'a>>| {
        let has_middle = quantile_levels(&titles(&family))?.iter().any(|level| *level == level.complement());
        family.extend(numbers.iter().find(|profile| !has_middle && profile.name.has("median")));
        let levels = quantile_levels(&titles(&family))?;
        let (levels, family): (Vec<Level>, Vec<&Profile>) =
            levels.into_iter().zip(family).sorted_by_key(|(level, _)| *level).unzip();
        is_ordered(&family).then(|| {
            family
                .iter()
                .zip(levels)
                .map(|(profile, level)| format!("{}@{level}", profile.title()))
                .collect_vec()
        })
    };
    let found = families(numbers, quantile_stem).into_iter().chain(alone).find_map(with_levels);
    found.map(|quantiles| roles.assign(&QUANTILE, quantiles)).is_some() && roles.has(&QUANTILE)
}

/// A bound's name without its side and level: `ARIMA-lo-90` gives `arima`.
fn stem(name: &Name) -> String {
    let is_side = |word: &String| Name::new(word).is(LOWER_WORDS) || Name::new(word).is(UPPER_WORDS);
    match name.words.iter().rposition(is_side) {
        Some(0) => name.words[1..].iter().filter(|word| word.parse::<u32>().is_err()).join(""),
        Some(side) => name.words[..side].concat(),
        None => name.joined().to_owned(),
    }
}

/// The coverage that a bound's name states: the 90 of `lo-90`.
fn stated_level(profile: &Profile) -> Option<Level> {
    let (_, number, after) = around_number(profile.title())?;
    let value: f64 =
        number.parse().ok().filter(|_| !Name::new(after).has(LOWER_WORDS) || number.len() == 2)?;
    Level::new(if value < 1.0 { value } else { value / 100.0 }).filter(|level| level.value() >= 0.1)
}

fn bounds(numbers: &[&Profile], roles: &mut Roles) -> bool {
    let pair = |lower: &&Profile| -> Option<(String, Option<Level>, String, String)> {
        let fits = |upper: &&&Profile| {
            upper.name.has(UPPER_WORDS)
                && stem(&upper.name) == stem(&lower.name)
                && stated_level(upper) == stated_level(lower)
                && is_ordered(&[lower, upper])
        };
        let upper = numbers.iter().find(fits).filter(|_| lower.name.has(LOWER_WORDS))?;
        Some((stem(&lower.name), stated_level(lower), lower.title().into(), upper.title().into()))
    };
    let pairs = numbers.iter().filter_map(pair).collect_vec();
    // Prophet also bounds its trend and each seasonal term.
    let Some((main, ..)) = pairs.iter().min_by_key(|(stem, ..)| {
        !["yhat", "pred", "prediction", "forecast", "y", ""].contains(&stem.as_str())
    }) else {
        return false;
    };
    let own =
        pairs.iter().filter(|(stem, ..)| stem == main).sorted_by_key(|(_, level, ..)| *level).collect_vec();
    roles.restating.extend(pairs.iter().flat_map(|(_, _, lower, upper)| [lower.clone(), upper.clone()]));
    if own.len() > 1 && own.iter().all(|(_, level, ..)| level.is_some()) && roles.is_open(&QUANTILE) {
        let ends = own.iter().filter_map(|(_, level, lower, upper)| {
            let tail = Level::new(level.as_ref()?.complement().value() / 2.0)?;
            Some([format!("{lower}@{tail}"), format!("{upper}@{}", tail.complement())])
        });
        roles.assign(&QUANTILE, ends.flatten().collect_vec());
        return true;
    }
    let (_, level, lower, upper) = own[own.len() - 1];
    let is_prophet = main == "yhat" && level.is_none() && roles.is_open(&LEVEL);
    roles.assign(&LOWER, [lower]);
    roles.assign(&UPPER, [upper]);
    roles.assign(&LEVEL, level.or(Level::new(0.8).filter(|_| is_prophet)));
    roles.notices.extend(is_prophet.then(|| Notice::note("The intervals are taken to be 80% ones, which is Prophet's default. Set “level” if yours differ.")));
    roles.has(&LOWER)
}

/// Fills in what the user's own numeric roles cannot do without.
pub(super) fn complete(survey: &Survey, roles: &mut Roles) {
    if roles.has(&LOWER) != roles.has(&UPPER) {
        let (key, words) = if roles.has(&LOWER) { (&UPPER, UPPER_WORDS) } else { (&LOWER, LOWER_WORDS) };
        roles.assign(
            key,
            survey
                .free_numbers(roles)
                .into_iter()
                .find(|profile| profile.name.has(words))
                .map(Profile::title),
        );
    }
    roles.assign(
        &LEVEL,
        survey.of(roles, &LOWER).and_then(stated_level).filter(|_| {
            roles.has(&UPPER)
                && survey.of(roles, &UPPER).and_then(stated_level)
                    == survey.of(roles, &LOWER).and_then(stated_level)
        }),
    );
    if roles.has(&SD) || roles.has(&VARIANCE) {
        roles.assign(&MEAN, mean(survey, roles).map(Profile::title));
    }
    if roles.values(&QUANTILE).len() == 1 && quantile_levels(&roles.values(&QUANTILE)).is_none() {
        roles.assign(&QUANTILE_LEVEL, level_column(survey, roles).map(Profile::title));
    }
}

/// A column named as the outcome, or else the one that lies closest to the prediction.
pub(super) fn outcome<'a, 't>(
    survey: &'a Survey<'t>,
    roles: &Roles,
    centre: &[f64],
) -> Option<&'a Profile<'t>> {
    let is_candidate = |profile: &&Profile| {
        naming(profile) >= 0 && is_plain(profile) && !is_mean(profile) && is_quantity(survey)(profile)
    };
    let typical = centre.iter().filter(|value| value.is_finite()).sum::<f64>()
        / centre.iter().filter(|value| value.is_finite()).count() as f64;
    let nearest = || {
        let free = survey
            .free_numbers(roles)
            .into_iter()
            .filter(is_candidate)
            .map(|profile| (distance(&profile.numbers, centre), profile));
        let is_near = |(gap, profile): &(f64, &Profile)| {
            *gap < 1.5
                * distance(&profile.numbers, &vec![profile.mean(); centre.len()])
                    .min(4.0 * distance(centre, &vec![typical; centre.len()]))
        };
        free.filter(is_near).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, profile)| profile)
    };
    outcome::named(survey, roles, |profile| profile.filled().next().is_some()).or_else(nearest)
}

pub(super) fn rivals(survey: &Survey, roles: &mut Roles) {
    let Some((mean, actual)) = survey.of(roles, &MEAN).zip(survey.of(roles, &OUTCOME)) else { return };
    if roles.is_open(&RIVAL) && !roles.has(&MEMBER_ID) {
        let close = close_to(survey, roles, actual)
            .into_iter()
            .filter(|profile| distance(&profile.numbers, &actual.numbers) > 0.0);
        announce_rivals(roles, mean.title(), &titles(&close.take(MOST_RIVALS).collect_vec()));
    }
}
