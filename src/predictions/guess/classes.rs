//! Guesses columns with a score for each class, or a top label with its confidence.

use itertools::Itertools;

use super::outcome::{self, naming};
use super::survey::{Profile, Survey, families, numbered_families, share_of_rows, titles};
use crate::predictions::labels::{folded, truth};
use crate::predictions::names::{Grid, MEMBER_WORDS};
use crate::predictions::read::{class_names, match_classes, sums_to_one};
use crate::predictions::roles::{Notice, Roles, quoted};
use crate::settings::columns::*;

/// How often the highest-scoring class is the column's label; `None` if its labels are not these classes.
/// The flag says that the columns are named for the labels.
fn agreement(
    survey: &Survey,
    family: &[&Profile],
    classes: &[String],
    labels: &Profile,
) -> Option<(f64, bool)> {
    let levels =
        labels.levels.as_ref().filter(|levels| labels.is_categorical() && !levels.names.is_empty())?;
    let matching = match_classes(levels, classes)?;
    let top = |row: usize| {
        family
            .iter()
            .take(classes.len())
            .map(|profile| profile.numbers.get(row))
            .position_max_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal))
    };
    let hits = survey
        .codes(levels)
        .enumerate()
        .filter_map(|(row, code)| Some(*matching.classes.get(code as usize)? == top(row)))
        .collect_vec();
    Some((
        hits.iter().filter(|&&hit| hit).count() as f64 / hits.len().max(1) as f64,
        matching.assumption.is_none(),
    ))
}

/// The column of labels that the scores predict best, short of the one that merely repeats their top class.
pub(super) fn outcome<'a, 't>(
    survey: &'a Survey<'t>,
    roles: &Roles,
    family: &[&Profile],
) -> Option<&'a Profile<'t>> {
    let names = titles(family);
    let grid = Grid::new(&names).filter(|_| roles.has(&MEMBER));
    let first_member =
        grid.as_ref().map_or(family.to_vec(), |grid| grid.cells[0].iter().map(|&at| family[at]).collect());
    let classes = grid.map_or_else(|| class_names(&names), |grid| grid.classes);
    let is_open = roles.is_open(&OUTCOME);
    let scored =
        outcome::candidates(survey, roles).into_iter().filter_map(|profile| {
            let is_auxiliary =
                profile.is_index() || profile.name.has(MEMBER_WORDS) || profile.name.is("case");
            (!names.contains(&profile.title())
                && (!is_open || naming(profile) == 2 || naming(profile) >= 0 && !is_auxiliary))
                .then_some(())?;
            let (share, is_named) = agreement(survey, &first_member, &classes, profile)?;
            let is_telling = share > 1.2 / classes.len() as f64 && profile.level_count() > 1;
            (!is_open || naming(profile) > 0 || is_telling || is_named && profile.numbers.is_empty())
                .then_some(((naming(profile) == 2, share < 1.0), share, profile))
        });
    scored.min_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))).map(|(.., profile)| profile)
}

/// Columns for each member and class.
pub(super) fn member_grid(survey: &Survey, roles: &mut Roles) -> bool {
    let numbers = survey
        .free_numbers(roles)
        .into_iter()
        .filter(|profile| !profile.is_whole() || profile.name.words.len() > 2)
        .collect_vec();
    let by_stem = families(&numbers, |profile| {
        (profile.name.words.len() > 2)
            .then(|| format!("{} {}", profile.name.words[0], profile.name.words.len()))
    });
    let is_grid = |family: &Vec<&Profile>| {
        Grid::new(&titles(family)).is_some_and(|grid| {
            let first = grid.cells[0].iter().map(|&at| family[at]).collect_vec();
            let is_labelled = outcome::named(survey, roles, |labels| {
                agreement(survey, &first, &grid.classes, labels).is_some()
            })
            .is_some();
            sums_to_one_mostly(&first)
                || first[0].is_named_logit()
                || is_labelled && first.iter().all(|profile| !profile.lies_within(1.0))
        })
    };
    let found = numbered_families(&numbers)
        .into_iter()
        .chain(by_stem)
        .find(is_grid)
        .filter(|_| roles.is_open(&MEMBER));
    found.map(|family| roles.assign(&MEMBER, titles(&family))).is_some()
}

fn sums_to_one_mostly(family: &[&Profile]) -> bool {
    let to = |total: f64| {
        share_of_rows(family, |values| sums_to_one(values.iter().sum::<f64>() / total, values.len()))
    };
    let least = if family[0].numbers.len() < 20 { 0.6 } else { 0.9 };
    !family.iter().all(|profile| profile.is_hard()) && (to(1.0) >= least || to(100.0) >= least)
}

/// Neighbouring columns whose means sum to 1, whatever their names: caret names them for the classes alone.
fn runs_summing_to_one<'a, 't>(numbers: &[&'a Profile<'t>]) -> Vec<Vec<&'a Profile<'t>>> {
    let means = numbers.iter().map(|profile| profile.mean()).collect_vec();
    let run_from = |start: usize| {
        let mut sum = 0.0;
        let is_whole = |mean: &f64| {
            sum += mean;
            sums_to_one(sum, 2) || sums_to_one(sum / 100.0, 2)
        };
        let length = means[start..].iter().positions(is_whole).last()? + 1;
        (length > 1).then(|| numbers[start..start + length].to_vec())
    };
    (0..numbers.len().min(50)).filter_map(run_from).collect()
}

pub(super) fn probabilities(survey: &Survey, roles: &mut Roles) -> bool {
    let numbers = survey
        .free_numbers(roles)
        .into_iter()
        .filter(|profile| profile.lies_within(100.0) && naming(profile) < 2)
        .collect_vec();
    let by_start = families(&numbers, |profile| profile.name.words.first().cloned());
    let by_end = families(&numbers, |profile| profile.name.words.last().cloned());
    let soft = numbers
        .iter()
        .copied()
        .filter(|profile| !profile.is_hard() || profile.level_count() == 1)
        .collect_vec();
    let all = [numbered_families(&numbers), by_start, by_end, runs_summing_to_one(&soft)].concat();
    // Two columns that sum to 1 are often one side's chance and the other's, each with its own outcome.
    let is_classes = |family: &Vec<&Profile>| {
        let is_named = |labels| {
            agreement(survey, family, &class_names(&titles(family)), labels)
                .is_some_and(|(_, is_named)| is_named)
        };
        sums_to_one_mostly(family)
            && (family.len() > 2
                || outcome(survey, roles, family)
                    .is_some_and(|labels| is_named(labels) || family[0].name.numbers().next().is_some()))
    };
    let found = all.into_iter().find(is_classes).filter(|_| roles.is_open(&PROBABILITY));
    found.map(|family| roles.assign(&PROBABILITY, titles(&family))).is_some()
}

pub(super) fn logits(survey: &Survey, roles: &mut Roles) -> bool {
    let numbers = survey.free_numbers(roles);
    let named = numbers.iter().copied().filter(|profile| profile.is_named_logit()).collect_vec();
    let by_start = families(&named, |profile| profile.name.words.first().cloned());
    let is_classes = |family: &Vec<&Profile>| {
        let labels = outcome(survey, roles, family);
        if family[0].name.has(MEMBER_WORDS) && labels.is_none_or(|labels| labels.level_count() <= 2) {
            return false;
        }
        if family[0].is_named_logit() {
            return family.len() > 2 || labels.is_some() || outcome::named(survey, roles, |_| true).is_none();
        }
        // Unnamed columns must prove themselves, since numbered features look just the same.
        let is_signed = family.iter().all(|profile| profile.share(|value| value < 0.0) > 0.0);
        let fits = |labels: &Profile| {
            let share = agreement(survey, family, &class_names(&titles(family)), labels)
                .map_or(0.0, |(share, _)| share);
            (labels.level_count() > 2 || family.len() == 2) && share > (1.4 / family.len() as f64).max(0.1)
        };
        is_signed
            && labels.is_some_and(fits)
            && !numbers
                .iter()
                .any(|profile| profile.is_named_probability() && !titles(family).contains(&profile.title()))
    };
    let all = [numbered_families(&named), by_start, numbered_families(&numbers)].concat();
    let Some(family) = all.into_iter().find(is_classes).filter(|_| roles.is_open(&LOGIT)) else {
        return false;
    };
    if !family[0].is_named_logit() {
        roles.notices.push(Notice::note(format!(
            "{} are read as logits, since they have negative values.",
            quoted(titles(&family))
        )));
    }
    roles.assign(&LOGIT, titles(&family));
    true
}

/// On the sampled rows, whether two columns hold the same label.
fn matches(survey: &Survey, a: &Profile, b: &Profile) -> Vec<bool> {
    let label = |profile: &Profile, row: u32| {
        let text = folded(&profile.column.text(row as usize));
        text.parse::<f64>().map_or(text, |number| number.to_string())
    };
    survey.sampled.iter().map(|&row| label(a, row) == label(b, row)).collect()
}

fn predicted_label<'a, 't>(survey: &'a Survey<'t>, roles: &Roles) -> Option<&'a Profile<'t>> {
    let is_label = |profile: &&Profile| {
        profile.is_categorical()
            && (profile.is_named_prediction() || profile.name.is("top1 argmax toplabel topclass"))
            && !profile.is_named_probability()
            && !profile.name.has("score")
    };
    survey
        .of(roles, &PREDICTED)
        .or_else(|| survey.free(roles).into_iter().find(is_label).filter(|_| roles.is_open(&PREDICTED)))
}

pub(super) fn top_label_outcome<'a, 't>(survey: &'a Survey<'t>, roles: &Roles) -> Option<&'a Profile<'t>> {
    let free = outcome::candidates(survey, roles);
    let Some(predicted) = predicted_label(survey, roles) else {
        let two_sided =
            free.into_iter().filter(|profile| survey.as_event(profile).is_some_and(|(_, is_usual)| is_usual));
        return two_sided.min_by_key(|profile| (!says_if_right(profile), -naming(profile)));
    };
    let others = free.into_iter().filter(|profile| {
        profile.is_categorical() && profile.title() != predicted.title() && !says_if_right(profile)
    });
    let hits = |profile: &Profile| matches(survey, predicted, profile).into_iter().filter(|&hit| hit).count();
    others
        .map(|profile| (naming(profile) == 2, hits(profile), profile))
        .filter(|(is_named, hits, _)| *is_named || *hits > 0)
        .max_by_key(|(is_named, hits, _)| (*is_named, *hits))
        .map(|(.., profile)| profile)
}

fn says_if_right(profile: &Profile) -> bool {
    profile.name.has("correct iscorrect hit right accuracy acc")
        && profile.levels.as_ref().is_some_and(|levels| levels.names.iter().all(|name| truth(name).is_some()))
}

pub(super) fn top_label(survey: &Survey, roles: &mut Roles) -> bool {
    let numbers = survey
        .free_numbers(roles)
        .into_iter()
        .filter(|profile| {
            profile.lies_within(1.0) && !profile.is_hard()
                || profile.is_named_probability() && profile.lies_within(100.0)
        })
        .collect_vec();
    let is_confidence = |profile: &&Profile| {
        profile.name.has("confidence conf certainty")
            || profile.name.has("max top top1") && profile.is_named_probability()
            || profile.name.is("predictionscore")
    };
    let is_score = |profile: &&Profile| profile.is_named_probability() || profile.name.has("score");
    let found =
        numbers.iter().copied().find(is_confidence).or_else(|| numbers.iter().copied().find(is_score));
    let Some((confidence, actual)) = found.filter(|_| roles.is_open(&CONFIDENCE)).zip(
        top_label_outcome(survey, roles)
            .or_else(|| survey.free(roles).into_iter().find(|profile| says_if_right(profile))),
    ) else {
        return false;
    };
    let is_top_label = match predicted_label(survey, roles) {
        _ if says_if_right(actual) => is_confidence(&confidence),
        None => false,
        Some(predicted)
            if predicted.level_count().max(actual.level_count()) > 2 && survey.as_event(actual).is_none()
                || survey.as_event(predicted).is_none() =>
        {
            true
        }
        // With two classes, a score that never falls under a half, whichever is predicted, belongs to the predicted one.
        Some(predicted) => {
            let half = if confidence.lies_within(1.0) { 0.5 } else { 50.0 };
            confidence.share(|value| value >= half) == 1.0
                && (predicted.level_count() == 2 || is_confidence(&confidence))
        }
    };
    if is_top_label {
        roles.assign(&CONFIDENCE, [confidence.title()]);
        if says_if_right(actual) {
            roles.assign(&PREDICTED, [""]);
            roles.assign(&OUTCOME, [actual.title()]);
        }
    }
    is_top_label
}

pub(super) fn complete_top_label(survey: &Survey, roles: &mut Roles) {
    if roles.has(&CONFIDENCE) && !survey.of(roles, &OUTCOME).is_some_and(says_if_right) {
        roles.assign(&PREDICTED, predicted_label(survey, roles).map(Profile::title));
    }
}
