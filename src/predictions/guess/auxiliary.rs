//! Guesses the columns beside the prediction: the split, the time, weights, counts and uncertainty.

use itertools::Itertools;

use super::outcome::centre;
use super::survey::{Profile, Survey, share_of_rows};
use crate::Choice;
use crate::predictions::Side;
use crate::predictions::roles::{FILE_COLUMN, Notice, Roles};
use crate::settings::columns::*;
use crate::settings::key::Spec;
use crate::stats::spread_misfit;
use crate::table::Kind;

/// The first free column that passes a test, while the key is open.
fn first<'a, 't>(
    survey: &'a Survey<'t>,
    roles: &Roles,
    key: &dyn Spec,
    test: impl Fn(&Profile) -> bool,
) -> Option<&'a Profile<'t>> {
    survey.free(roles).into_iter().find(|profile| test(profile)).filter(|_| roles.is_open(key))
}

pub(super) fn split(survey: &Survey, roles: &mut Roles) {
    let is_split = |profile: &Profile| {
        profile.levels.as_ref().filter(|levels| levels.names.len() <= 12).is_some_and(|levels| {
            let sides = levels.names.iter().map(|name| Side::named(name)).collect_vec();
            let is_named = profile.name.has("split set subset partition dataset stage phase role sample")
                || profile.title() == FILE_COLUMN;
            levels.nearly_all(|level| sides[level] != Side::Neither)
                && sides.iter().filter(|&&side| side != Side::Neither).dedup().count() > 1
                && (is_named || sides.contains(&Side::Test))
        })
    };
    roles.assign(&SPLIT, first(survey, roles, &SPLIT, is_split).map(Profile::title));
}

/// A plain `weight` is as often a patient's or a parcel's, so it is only offered.
pub(super) fn weight(survey: &Survey, roles: &mut Roles) {
    let is_positive = |profile: &Profile| profile.share(|value| value >= 0.0) == 1.0;
    let is_weight = |profile: &Profile| {
        is_positive(profile)
            && profile.name.has("weight weights wt")
            && profile.name.has("sample sampling case row importance survey instance")
    };
    roles.assign(&WEIGHT, first(survey, roles, &WEIGHT, is_weight).map(Profile::title));
    if let Some(column) = first(survey, roles, &WEIGHT, |profile| {
        is_positive(profile) && profile.name.is("weight weights wt w")
    }) {
        let choice = Choice::new("Weight the rows by it", [(WEIGHT.name, column.title())]);
        roles.notices.push(
            Notice::warning(format!("The column “{}” is not used as a weight.", column.title())).or(choice),
        );
    }
}

/// Rows that were aggregated repeat their predictions. Without that sign, a count is only offered.
pub(super) fn count(survey: &Survey, roles: &mut Roles) {
    let is_count = |profile: &Profile| {
        profile.name.is("n count counts cnt freq frequency nrows rows rowcount numrows")
            && profile.is_whole()
            && profile.share(|value| value >= 0.0) == 1.0
    };
    let Some(column) = first(survey, roles, &COUNT, is_count) else { return };
    let repeats = survey
        .of(roles, &PROBABILITY)
        .is_some_and(|p| p.filled().map(f64::to_bits).unique().count() * 4 <= p.filled().count() * 3);
    if repeats {
        roles.assign(&COUNT, [column.title()]);
        let text = format!("Each row stands for as many rows as “{}” says.", column.title());
        roles.notices.push(Notice::note(text).or(Choice::new("Count each row once", [(COUNT.name, "")])));
    } else {
        let choice = Choice::new("Repeat each row that often", [(COUNT.name, column.title())]);
        roles.notices.push(
            Notice::warning(format!("The column “{}” is not used as a count.", column.title())).or(choice),
        );
    }
}

pub(super) fn time(survey: &Survey, roles: &mut Roles) {
    let is_named = |profile: &Profile| profile.name.has("date time timestamp datetime ts ds day epoch");
    let is_time = |profile: &&Profile| {
        let is_epoch = || {
            is_named(profile)
                && profile.share(|value| value.abs() > 1e7) > 0.9
                && profile.column.times(&roles.settings).is_ok_and(|times| times.is_some())
        };
        (profile.column.kind() == Kind::Date || is_epoch())
            && profile.level_count() > 1
            && !profile.name.has("birth dob birthdate born")
    };
    let found = survey.free(roles).into_iter().filter(is_time).min_by_key(|profile| !is_named(profile));
    let Some(profile) = found.filter(|_| roles.is_open(&TIME)) else { return };
    match profile.column.times(&roles.settings) {
        Ok(_) => roles.assign(&TIME, [profile.title()]),
        Err(doubt) => {
            let text = format!("The time column is not used yet. {doubt}");
            roles.notices.push(Notice { text, is_warning: true, choices: doubt.choices().to_vec() });
        }
    }
}

pub(super) fn uncertainty(survey: &Survey, roles: &mut Roles) {
    let named = |words: &'static str| {
        move |profile: &Profile| {
            profile.name.has(words)
                && !profile.numbers.is_empty()
                && profile.numbers.iter().all(|&value| value > -1e-6)
        }
    };
    roles.assign(
        &ALEATORIC,
        first(survey, roles, &ALEATORIC, named("aleatoric aleatory expectedentropy")).map(Profile::title),
    );
    roles.assign(
        &EPISTEMIC,
        first(survey, roles, &EPISTEMIC, named("epistemic mutualinformation mutualinfo bald"))
            .map(Profile::title),
    );
    let as_spread = [&VARIANCE, &SD]
        .into_iter()
        .find_map(|key| survey.of(roles, key))
        .filter(|profile| profile.name.has("total") && roles.has(&EPISTEMIC));
    let total = first(survey, roles, &UNCERTAINTY, named("uncertainty unc predictiveentropy")).or(as_spread);
    roles.assign(&UNCERTAINTY, total.map(Profile::title));
}

/// Ready-made uncertainty about a number is a variance or a standard deviation. The evidence, in order:
/// the user's own reading of the column, its name, how its parts add up, and how it fits the errors.
pub(super) fn uncertainty_scale(survey: &Survey, roles: &mut Roles) {
    let parts = [&UNCERTAINTY, &ALEATORIC, &EPISTEMIC]
        .into_iter()
        .filter_map(|key| survey.of(roles, key))
        .filter(|part| !part.numbers.is_empty())
        .collect_vec();
    let Some(main) = parts.first().filter(|_| roles.has(&MEAN)) else { return };
    let adds_up = |power: i32| {
        parts.len() == 3
            && share_of_rows(&parts, |v| {
                (v[0].powi(power) - v[1].powi(power) - v[2].powi(power)).abs() <= 0.01 * v[0].powi(power)
            }) > 0.9
    };
    let fits_as_sd = || {
        let Some(actual) = survey.of(roles, &OUTCOME) else { return false };
        let errors = actual
            .numbers
            .iter()
            .zip(centre(survey, roles))
            .map(|(y, mean)| y - mean)
            .zip(main.numbers.iter().copied())
            .collect_vec();
        spread_misfit(errors.iter().copied())
            < spread_misfit(errors.iter().map(|(error, variance)| (*error, variance.sqrt())))
    };
    let is_sd = match () {
        () if roles.value(&SD) == Some(main.title()) => true,
        () if roles.value(&VARIANCE) == Some(main.title()) || main.name.is_variance() => false,
        () => main.name.is_sd() || !adds_up(1) && (adds_up(2) || fits_as_sd()),
    };
    roles.assign(&UNCERTAINTY_AS, [if is_sd { Spread::Sd } else { Spread::Variance }.as_ref()]);
}
