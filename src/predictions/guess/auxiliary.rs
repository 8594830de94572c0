//! Guesses the columns beside the prediction: the split, weights, counts and the time.

use itertools::Itertools;

use super::profile::Profile;
use super::survey::Survey;
use crate::Choice;
use crate::predictions::Side;
use crate::predictions::roles::{FILE_COLUMN, Notice, Roles};
use crate::settings::columns::*;
use crate::settings::key::Spec;
use crate::table::Kind;

pub(super) fn split(survey: &Survey, roles: &mut Roles) {
    survey.fill(roles, &SPLIT, |profile| {
        let Some(levels) = profile.levels.as_ref().filter(|levels| levels.names.len() <= 12) else {
            return false;
        };
        let sides = levels.names.iter().map(|name| Side::named(name)).collect_vec();
        let is_named = profile.name.has("split set subset partition dataset stage phase role sample")
            || profile.title() == FILE_COLUMN;
        levels.nearly_all(|level| sides[level] != Side::Neither)
            && !sides.iter().filter(|&&side| side != Side::Neither).all_equal()
            && (is_named || sides.contains(&Side::Test))
    });
}

/// A plain `weight` is as often a patient's or a parcel's, so it is only offered.
pub(super) fn weight(survey: &Survey, roles: &mut Roles) {
    let is_positive = |profile: &Profile| profile.always(|value| value >= 0.0);
    survey.fill(roles, &WEIGHT, |profile| {
        profile.name.has("weight weights wt")
            && profile.name.has("sample sampling case row importance survey instance")
            && is_positive(profile)
    });
    let is_plain = |profile: &Profile| profile.name.is("weight weights wt w") && is_positive(profile);
    if let Some(column) = survey.find_for(roles, &WEIGHT, is_plain) {
        offer(roles, &WEIGHT, column, "Weight the rows by it");
    }
}

/// Rows that were aggregated repeat their predictions. Without that sign, a vaguer name than `count` is
/// only offered.
pub(super) fn count(survey: &Survey, roles: &mut Roles) {
    let is_count = |profile: &Profile| {
        profile.name.is("n count counts cnt freq frequency nrows rows rowcount numrows")
            && profile.always(|value| value >= 0.0 && value.fract() == 0.0)
    };
    let Some(column) = survey.find_for(roles, &COUNT, is_count) else { return };
    let repeats = |p: &Profile| p.filled().map(f64::to_bits).unique().count() * 4 <= p.filled().count() * 3;
    let scores = survey.all_of(roles, &[&PROBABILITY, &LOGIT, &CONFIDENCE]);
    if scores.first().is_some_and(|score| column.name.is("count") || repeats(score)) {
        roles.assign(&COUNT, [column.title()]);
        let text = format!("Each row stands for as many rows as “{}” says.", column.title());
        roles.notices.push(Notice::note(text).or(Choice::new("Count each row once", [(COUNT.name, "")])));
    } else {
        offer(roles, &COUNT, column, "Repeat each row that often");
    }
}

fn offer(roles: &mut Roles, key: &dyn Spec, column: &Profile, label: &str) {
    let text = format!("The column “{}” is not used as a {}.", column.title(), key.name());
    roles.notices.push(Notice::warning(text).or(Choice::new(label, [(key.name(), column.title())])));
}

pub(super) fn time(survey: &Survey, roles: &mut Roles) {
    let is_named = |profile: &Profile| profile.name.has("date time timestamp datetime ts ds day epoch");
    // Seconds since 1970 or, under a plain name, a spreadsheet's days since 1900.
    let is_epoch = |profile: &Profile| {
        let is_large = is_named(profile) && profile.share(|value| value.abs() > 1e7) > 0.9;
        (is_large || profile.name.has("date datetime timestamp"))
            && profile.column.times(&roles.settings).is_ok_and(|times| times.is_some())
    };
    let times = survey.free_where(roles, |profile| {
        (profile.column.kind() == Kind::Date || is_epoch(profile))
            && profile.level_count() > 1
            && !profile.name.has("birth dob birthdate born")
    });
    let found = times.into_iter().min_by_key(|profile| !is_named(profile));
    let Some(profile) = found.filter(|_| roles.is_open(&TIME)) else { return };
    match profile.column.times(&roles.settings) {
        Ok(_) => roles.assign(&TIME, [profile.title()]),
        Err(doubt) => {
            let notice = Notice::warning(format!("The time column is not used yet. {doubt}"));
            roles.notices.push(Notice { choices: doubt.choices().to_vec(), ..notice });
        }
    }
}
