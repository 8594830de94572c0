//! Guesses a predicted class with its confidence.

use std::cmp::Reverse;

use super::outcome;
use super::profile::Profile;
use super::survey::Survey;
use crate::predictions::labels::{folded, truth};
use crate::predictions::roles::Roles;
use crate::settings::columns::*;

pub(super) fn guess(survey: &Survey, roles: &mut Roles) -> bool {
    let numbers = survey.numbers_where(roles, |profile| {
        profile.lies_within(1.0) && !profile.is_hard()
            || profile.is_named_probability() && profile.lies_within(100.0)
    });
    let is_score = |profile: &&&Profile| {
        profile.is_named_probability() || profile.is_named_prediction() || profile.name.has("score")
    };
    let has_label = survey.profiles.iter().any(|profile| is_predicted_label(survey, profile));
    let found = (numbers.iter().find(|profile| has_label && profile.name.is("score")))
        .or(numbers.iter().find(|profile| is_confidence(profile)))
        .or(numbers.iter().find(is_score));
    let Some(confidence) = found.filter(|_| roles.is_open(&CONFIDENCE)) else { return false };
    let right = || survey.free_where(roles, says_if_right).first().copied();
    let Some(actual) = outcome(survey, roles).or_else(right) else { return false };
    if says_if_right(actual) {
        if is_confidence(confidence) {
            roles.assign(&CONFIDENCE, [confidence.title()]);
            roles.assign(&PREDICTED, [""]);
            roles.assign(&OUTCOME, [actual.title()]);
        }
    } else if let Some(predicted) =
        predicted(survey, roles).filter(|label| is_about(confidence, label, actual))
    {
        roles.assign(&CONFIDENCE, [confidence.title()]);
        roles.assign(&PREDICTED, [predicted.title()]);
    }
    roles.has(&CONFIDENCE)
}

/// Finds the predicted class for a confidence that the user named.
pub(super) fn complete(survey: &Survey, roles: &mut Roles) {
    if roles.has(&CONFIDENCE) && !survey.of(roles, &OUTCOME).is_some_and(says_if_right) {
        roles.assign(&PREDICTED, predicted(survey, roles).map(Profile::title));
    }
}

/// The labels that the predicted ones match best or, with none predicted, whether each was right.
pub(super) fn outcome<'a>(survey: &'a Survey, roles: &Roles) -> Option<&'a Profile<'a>> {
    let columns = outcome::candidates(survey, roles).into_iter();
    let Some(predicted) = predicted(survey, roles) else {
        let two_sided = columns.filter(|column| column.has_usual_sides());
        return two_sided.min_by_key(|column| Reverse((says_if_right(column), column.naming())));
    };
    columns
        .filter(|column| {
            column.is_categorical() && column.title() != predicted.title() && !says_if_right(column)
        })
        .map(|column| ((column.is_named_outcome(), agreement(survey, predicted, column)), column))
        .filter(|(rank, _)| *rank > (false, 0))
        .max_by_key(|(rank, _)| *rank)
        .map(|(_, column)| column)
}

fn predicted<'a>(survey: &'a Survey, roles: &Roles) -> Option<&'a Profile<'a>> {
    let is_label = |profile: &Profile| {
        let is_named =
            profile.is_named_prediction() || profile.name.is("top1 argmax toplabel topclass answer");
        is_named && profile.is_categorical() && !profile.is_named_probability() && !profile.name.has("score")
    };
    survey
        .of(roles, &PREDICTED)
        .or_else(|| survey.find_for(roles, &PREDICTED, is_label))
        .or_else(|| survey.find_for(roles, &PREDICTED, |profile| is_predicted_label(survey, profile)))
}

/// PyCaret 2 and Hugging Face call their prediction `label`, with the `score` of that class beside it.
fn is_predicted_label(survey: &Survey, label: &Profile) -> bool {
    let classes = label.level_count() as f64;
    let is_truth = |other: &Profile| {
        other.title() != label.title()
            && other.level_count() == label.level_count()
            && agreement(survey, label, other) as f64 * classes > survey.sampled.len() as f64
    };
    let is_its_score =
        |score: &Profile| score.name.is("score") && score.always(|p| (1.0 / classes..=1.0).contains(&p));
    label.name.is("label") && survey.profiles.iter().any(is_its_score) && survey.profiles.iter().any(is_truth)
}

/// Whether the score belongs to the predicted class. With two classes, it then never falls under a half.
fn is_about(score: &Profile, predicted: &Profile, actual: &Profile) -> bool {
    if predicted.sides.is_none() || actual.sides.is_none() && actual.level_count() > 2 {
        return true;
    }
    let half = if score.lies_within(1.0) { 0.5 } else { 50.0 };
    score.always(|value| value >= half) && (predicted.level_count() == 2 || is_confidence(score))
}

fn is_confidence(profile: &Profile) -> bool {
    profile.name.has("confidence conf certainty")
        || profile.name.has("max top top1") && profile.is_named_probability()
        || profile.name.is("predictionscore")
}

fn says_if_right(profile: &Profile) -> bool {
    profile.name.has("correct iscorrect hit right accuracy acc")
        && profile.levels.as_ref().is_some_and(|levels| levels.names.iter().all(|name| truth(name).is_some()))
}

/// On how many sampled rows two columns hold the same label.
fn agreement(survey: &Survey, a: &Profile, b: &Profile) -> usize {
    let label = |profile: &Profile, row: u32| {
        let text = folded(&profile.column.text(row as usize));
        let side = truth(&text).filter(|_| a.has_usual_sides() && b.has_usual_sides());
        let text = side.map_or(text, |side| u8::from(side).to_string());
        text.parse::<f64>().map_or(text, |number| number.to_string())
    };
    survey.sampled.iter().filter(|&&row| label(a, row) == label(b, row)).count()
}
