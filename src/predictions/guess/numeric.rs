//! Guesses predictions of a number, with their members, and the outcome that goes with them.

use itertools::Itertools;

use super::family::{self, Family, is_ordered, row_means, those, titles};
use super::profile::{Naming, Profile, dispersion, distance};
use super::survey::Survey;
use super::{bounds, outcome, quantiles, spread};
use crate::predictions::names::{MEMBER_WORDS, Name, PREDICTION_WORDS};
use crate::predictions::roles::Roles;
use crate::settings::columns::*;
use crate::{Choice, Error};

pub(super) const MEAN_WORDS: &str = "mean mu point loc fit";

/// Whole numbers with no more values than this may be classes.
const MOST_CLASSES: usize = 20;
/// Each of these columns is compared with all the others.
const MOST_PAIRED: usize = 10;

/// Reads the file as regression if its names say so and its outcome does not have two sides.
pub(super) fn by_name(survey: &Survey, roles: &mut Roles) -> bool {
    let quantity = outcome::named(survey, roles, |profile| profile.is_quantity());
    let numbers = survey.numbers_where(roles, |profile| !profile.is_named_outcome());
    if is_classification(survey, roles, &numbers, quantity) {
        return false;
    }
    let mut tried = roles.clone();
    if quantiles::ordered(&numbers, &mut tried) || !members(&numbers, &mut tried) {
        quantiles::wide(&numbers, &mut tried);
        bounds::guess(&numbers, &mut tried);
        tried.assign(&MEAN, mean(survey, &tried).map(Profile::title));
        spread::guess(survey, &mut tried);
    }
    let is_found = tried.has_prediction() && is_convincing(survey, &tried, quantity);
    if is_found {
        *roles = tried;
    }
    is_found
}

fn is_classification(
    survey: &Survey,
    roles: &Roles,
    numbers: &[&Profile],
    quantity: Option<&Profile>,
) -> bool {
    let has_probability = numbers.iter().any(|profile| {
        profile.is_named_probability() && !profile.name.is_numbered() && profile.lies_within(1.0)
    });
    if let Some(actual) = quantity {
        return has_probability && (actual.lies_within(1.0) || actual.is_whole());
    }
    let has_labels = outcome::named(survey, roles, |profile| profile.level_count() > 0).is_some();
    // In a handful of rows, a quantity can happen to take two values.
    let has_fractions = numbers.iter().filter(|profile| is_mean(profile)).all(|mean| mean.lies_within(1.0));
    has_probability || has_labels && (has_fractions || survey.sampled.len() > 10)
}

/// A bare prediction must not be a probability or a hard label. With no outcome, it needs a spread too.
fn is_convincing(survey: &Survey, tried: &Roles, quantity: Option<&Profile>) -> bool {
    let has_spread = tried.has_any(&[&MEMBER, &QUANTILE, &LOWER, &SD, &VARIANCE, &UNCERTAINTY, &EPISTEMIC]);
    let is_unbounded =
        centre(survey, tried).iter().any(|value| !value.is_nan() && !(0.0..=1.0).contains(value));
    let Some(actual) = quantity.or_else(|| outcome(survey, tried)) else {
        let are_logits = survey.all_of(tried, &[&MEMBER]).iter().any(|member| member.is_named_logit());
        return has_spread && is_unbounded && !are_logits;
    };
    let has_classes = actual.is_whole()
        && actual.level_count() <= MOST_CLASSES
        && survey.sampled.len() > 2 * actual.level_count();
    let is_hard_label = has_classes
        && survey.of(tried, &MEAN).is_some_and(|mean| mean.is_whole() && !mean.name.has(MEAN_WORDS));
    has_spread || !is_hard_label && (quantity.is_some() || is_unbounded)
}

/// With no telling name, the prediction is the first column that lies close to a named outcome.
pub(super) fn by_value(survey: &Survey, roles: &mut Roles) -> bool {
    let Some(actual) = outcome::named(survey, roles, |profile| profile.is_quantity()) else { return false };
    let is_no_label = |profile: &&Profile| !profile.is_whole() || actual.level_count() > MOST_CLASSES;
    roles.assign(&MEAN, close_to(survey, roles, actual).into_iter().find(is_no_label).map(Profile::title));
    spread::guess(survey, roles);
    roles.has(&MEAN)
}

/// Asks about two columns that lie close together, when no name says which is the prediction.
pub(super) fn unnamed_pair(survey: &Survey, roles: &Roles) -> Option<Error> {
    let quantities =
        survey.numbers_where(roles, |profile| profile.level_count() > MOST_CLASSES || !profile.is_whole());
    let (a, b) = quantities
        .into_iter()
        .take(MOST_PAIRED)
        .find_map(|profile| Some((profile.title(), close_to(survey, roles, profile).first()?.title())))?;
    let choice = |(mean, actual)| {
        Choice::new(format!("“{mean}” predicts “{actual}”"), [(MEAN.name, mean), (OUTCOME.name, actual)])
    };
    let message = format!("“{a}” and “{b}” look like a predicted number and its outcome. Which is which?");
    Some(Error::new(message).with_choices([(a, b), (b, a)].map(choice)))
}

/// Finds the mean for a spread that the user named.
pub(super) fn complete(survey: &Survey, roles: &mut Roles) {
    if roles.has_any(&[&SD, &VARIANCE]) {
        roles.assign(&MEAN, mean(survey, roles).map(Profile::title));
    }
}

/// The free columns that predict the outcome better than its own mean does.
pub(super) fn close_to<'a>(survey: &'a Survey, roles: &Roles, actual: &Profile) -> Family<'a> {
    let baseline = dispersion(&actual.numbers);
    survey.numbers_where(roles, |profile| {
        profile.title() != actual.title()
            && is_plain(profile)
            && distance(&profile.numbers, &actual.numbers) < baseline
    })
}

/// The middle of the prediction on the sampled rows.
pub(super) fn centre(survey: &Survey, roles: &Roles) -> Vec<f64> {
    let means = survey.all_of(roles, &[&MEAN, &MEMBER]);
    row_means(&if means.is_empty() { survey.all_of(roles, &[&QUANTILE, &LOWER, &UPPER]) } else { means })
}

/// A column named as the outcome, or else the one that lies closest to the prediction.
pub(super) fn outcome<'a>(survey: &'a Survey, roles: &Roles) -> Option<&'a Profile<'a>> {
    outcome::named(survey, roles, |profile| profile.has_numbers()).or_else(|| {
        let centre = centre(survey, roles);
        let columns = survey.numbers_where(roles, |profile| {
            profile.naming() > Naming::Prediction
                && is_plain(profile)
                && !is_mean(profile)
                && profile.is_quantity()
        });
        let gaps = columns.into_iter().map(|profile| (distance(&profile.numbers, &centre), profile));
        let reach = |profile: &Profile| 1.5 * dispersion(&profile.numbers).min(4.0 * dispersion(&centre));
        let near = gaps.filter(|(gap, profile)| *gap < reach(profile));
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, profile)| profile)
    })
}

/// Neither a bound, a spread nor a quantile.
fn is_plain(profile: &Profile) -> bool {
    !bounds::is_bound(&profile.name) && !profile.name.is_spread() && quantiles::stem(profile).is_none()
}

fn is_mean(profile: &Profile) -> bool {
    let is_named =
        profile.name.is(MEAN_WORDS) || profile.name.is("ymean ymu") || profile.is_named_prediction();
    is_named && is_plain(profile)
}

/// The column that the bounds are named after, or else the one most plainly named as a mean.
fn mean<'a>(survey: &'a Survey, roles: &Roles) -> Option<&'a Profile<'a>> {
    let numbers = survey.numbers_where(roles, |profile| !profile.is_named_outcome());
    let bound = roles.titles(&LOWER).into_iter().chain(roles.titles(&QUANTILE)).next();
    let stem = bound.map(|bound| bounds::stem(&Name::new(bound)));
    let of_bounds = numbers.iter().find(|profile| Some(profile.name.joined()) == stem.as_deref());
    let actual = outcome::named(survey, roles, |profile| profile.is_quantity());
    let close = actual.map(|actual| titles(&close_to(survey, roles, actual))).unwrap_or_default();
    let named = numbers.iter().filter(|profile| is_mean(profile)).min_by_key(|profile| {
        (
            profile.name.other_words(&[PREDICTION_WORDS, MEAN_WORDS, "y"]) > 0,
            !close.contains(&profile.title()),
        )
    });
    of_bounds.or(named).copied()
}

/// Numbered means, or columns beside their own mean, with any variances that are numbered alike.
fn members<'a>(numbers: &[&'a Profile<'a>], roles: &mut Roles) -> bool {
    let numbered = family::numbered(numbers);
    let is_members = |family: &&Family| {
        let first = family[0];
        is_plain(first)
            && (first.name.has(MEMBER_WORDS) || first.name.has(MEAN_WORDS) || first.is_named_prediction())
    };
    let soft = those(numbers, |profile| is_plain(profile) && !profile.is_whole());
    // The two ends of a symmetric interval also stand beside their mean.
    let with_mean =
        family::beside_their_mean(&soft).filter(|(_, others)| others.len() > 2 || !is_ordered(others));
    let found = numbered.iter().find(is_members).or(with_mean.as_ref().map(|(_, others)| others));
    let Some(means) = found.filter(|_| roles.is_open(&MEMBER)) else { return false };
    roles.assign(&MEMBER, titles(means));
    roles.restating.extend(with_mean.as_ref().map(|(mean, _)| mean.title().to_owned()));

    if let Some(spreads) =
        numbered.iter().find(|family| family[0].name.is_spread() && family.len() == means.len())
    {
        let partner = |mean: &&Profile| {
            spreads.iter().copied().find(|spread| spread.name.numbers().last() == mean.name.numbers().last())
        };
        let partners = means.iter().filter_map(partner).collect_vec();
        if partners.len() == means.len() {
            roles.assign(&MEMBER_VARIANCE, titles(&partners));
        }
    }
    true
}
