//! Guesses columns with a score for each class, and the column of labels that goes with them.

use itertools::Itertools;

use super::family::{self, Family, families, share_of_rows, those, titles};
use super::outcome;
use super::profile::{Naming, Profile};
use super::survey::Survey;
use crate::Error;
use crate::predictions::matching::Matching;
use crate::predictions::names::{Grid, MEMBER_WORDS};
use crate::predictions::read::sums_to_one;
use crate::predictions::roles::{Notice, Roles, quoted};
use crate::settings::columns::*;

/// A column whose values are the classes of some scores.
pub(super) struct Labelling<'a> {
    pub column: &'a Profile<'a>,
    /// How often the highest-scoring class is its label.
    hits: f64,
    /// The scores' columns are named for its labels.
    is_by_name: bool,
}

impl<'a> Labelling<'a> {
    fn new(survey: &Survey, scores: &[&Profile], classes: &[&str], column: &'a Profile<'a>) -> Option<Self> {
        let levels =
            column.levels.as_ref().filter(|levels| column.is_categorical() && levels.filled() > 0)?;
        let matching = Matching::new(levels, classes)?;
        let top = |row: usize| {
            let values = scores.iter().map(|score| score.numbers.get(row).copied().unwrap_or(f64::NAN));
            values.position_max_by(f64::total_cmp)
        };
        let labels = survey.codes(levels).into_iter().map(|code| matching.classes.get(code as usize));
        let hits = labels.enumerate().filter_map(|(row, class)| Some(*class? == top(row))).collect_vec();
        let hits = hits.iter().filter(|&&hit| hit).count() as f64 / hits.len().max(1) as f64;
        Some(Self { column, hits, is_by_name: matching.assumption.is_none() })
    }

    /// With no telling name, the scores must predict it, or be named for its words.
    fn is_convincing(&self, classes: usize) -> bool {
        let is_predicted = self.hits > 1.2 / classes as f64 && self.column.level_count() > 1;
        self.column.naming() > Naming::Silent || is_predicted || self.is_by_name && !self.column.has_numbers()
    }
}

/// The column of labels that the scores predict best, short of the one that merely repeats their top class.
pub(super) fn outcome<'a>(survey: &'a Survey, roles: &Roles, family: &[&Profile]) -> Option<Labelling<'a>> {
    let names = titles(family);
    let grid = Grid::new(&names).filter(|_| roles.has(&MEMBER));
    let (scores, classes) = match &grid {
        Some(grid) => (first_member(grid, family), grid.classes.iter().map(String::as_str).collect()),
        None => (family.to_vec(), names.clone()),
    };
    let is_given = !roles.is_open(&OUTCOME);
    let is_likely = |column: &&Profile| {
        let is_counter = column.is_index() || column.name.has(MEMBER_WORDS) || column.name.is("case");
        is_given || column.is_named_outcome() || column.naming() > Naming::Prediction && !is_counter
    };
    let columns = outcome::candidates(survey, roles).into_iter().filter(is_likely);
    let rank = |found: &Labelling| (found.column.is_named_outcome(), found.hits < 1.0);
    columns
        .filter(|column| !names.contains(&column.title()))
        .filter_map(|column| Labelling::new(survey, &scores, &classes, column))
        .filter(|found| is_given || found.is_convincing(classes.len()))
        .min_by(|a, b| rank(b).cmp(&rank(a)).then(b.hits.total_cmp(&a.hits)))
}

/// One indicator for each class must not pass for the column of labels.
pub(super) fn refuse_one_hot(
    survey: &Survey,
    roles: &Roles,
    found: &Profile,
    classes: usize,
) -> Result<(), Error> {
    let indicators = survey.free_where(roles, |profile| profile.is_hard());
    let is_one_hot = |family: &Family| {
        family.len() == classes
            && titles(family).contains(&found.title())
            && share_of_rows(family, |values| values.iter().sum::<f64>() == 1.0) == 1.0
    };
    match family::by_first_word(&indicators).into_iter().find(is_one_hot).filter(|_| classes > 2) {
        Some(family) => Err(Error::new(format!(
            "The outcome is one-hot encoded in {}. Add one column that holds each row's class, such as their argmax.",
            quoted(titles(&family))
        ))),
        None => Ok(()),
    }
}

fn first_member<'a>(grid: &Grid, family: &[&'a Profile<'a>]) -> Family<'a> {
    grid.cells[0].iter().map(|&at| family[at]).collect()
}

/// Columns for each member and class.
pub(super) fn member_grid(survey: &Survey, roles: &mut Roles) -> bool {
    let numbers = survey.numbers_where(roles, |profile| profile.name.words.len() > 2 || !profile.is_whole());
    let by_stem = families(&numbers, |profile| {
        let words = &profile.name.words;
        (words.len() > 2).then(|| format!("{} {}", words[0], words.len()))
    });
    let is_grid = |family: &Family| {
        let Some(grid) = Grid::new(&titles(family)) else { return false };
        let (first, classes) =
            (first_member(&grid, family), grid.classes.iter().map(String::as_str).collect_vec());
        let is_labels = |labels: &Profile| Labelling::new(survey, &first, &classes, labels).is_some();
        let are_logits = || {
            first.iter().all(|profile| !profile.lies_within(1.0))
                && outcome::named(survey, roles, is_labels).is_some()
        };
        sum_to_one(survey, &first) || first[0].is_named_logit() || are_logits()
    };
    let found = family::numbered(&numbers).into_iter().chain(by_stem).find(is_grid);
    roles.assign(&MEMBER, titles(&found.unwrap_or_default()));
    roles.has(&MEMBER)
}

fn sum_to_one(survey: &Survey, family: &[&Profile]) -> bool {
    let share =
        |total: f64| share_of_rows(family, |row| sums_to_one(row.iter().sum::<f64>() / total, row.len()));
    let least = if survey.is_small() { 0.6 } else { 0.9 };
    !family.iter().all(|profile| profile.is_hard()) && (share(1.0) >= least || share(100.0) >= least)
}

/// Neighbouring columns whose means sum to 1, whatever their names: caret names them for the classes alone.
fn runs_summing_to_one<'a>(numbers: &[&'a Profile<'a>]) -> Vec<Family<'a>> {
    let means = numbers.iter().map(|profile| profile.mean()).collect_vec();
    let run_from = |start: usize| {
        let sums = means[start..].iter().scan(0.0, |sum, mean| {
            *sum += mean;
            Some(*sum)
        });
        let last = sums.positions(|sum| sums_to_one(sum, 2) || sums_to_one(sum / 100.0, 2)).last()?;
        (last > 0).then(|| numbers[start..=start + last].to_vec())
    };
    (0..numbers.len().min(50)).filter_map(run_from).collect()
}

pub(super) fn probabilities(survey: &Survey, roles: &mut Roles) -> bool {
    let numbers =
        survey.numbers_where(roles, |profile| profile.lies_within(100.0) && !profile.is_named_outcome());
    let by_last_word = families(&numbers, |profile| profile.name.words.last().cloned());
    let runs =
        runs_summing_to_one(&those(&numbers, |profile| !profile.is_hard() || profile.level_count() == 1));
    // Two columns that sum to 1 are often one side's chance and the other's, each with its own outcome.
    let has_one_outcome = |pair: &Family| {
        outcome(survey, roles, pair).is_some_and(|labels| labels.is_by_name || pair[0].name.is_numbered())
    };
    let is_classes =
        |family: &Family| sum_to_one(survey, family) && (family.len() > 2 || has_one_outcome(family));
    let all = [family::numbered(&numbers), family::by_first_word(&numbers), by_last_word, runs].concat();
    // Probabilities that are plainly named for the classes are those, and reading says if they do not add up.
    let is_named_for_classes = |family: &Family| {
        let is_telling = |labels: Labelling| {
            labels.is_by_name && (labels.column.level_count() > 2 || !labels.column.has_numbers())
        };
        let is_probability = |profile: &&Profile| profile.is_named_probability() && !profile.is_named_logit();
        family.iter().all(is_probability) && outcome(survey, roles, family).is_some_and(is_telling)
    };
    let found = all
        .iter()
        .find(|family| is_classes(family))
        .or_else(|| all.iter().find(|family| is_named_for_classes(family)));
    roles.assign(&PROBABILITY, found.map(|family| titles(family)).unwrap_or_default());
    roles.has(&PROBABILITY)
}

pub(super) fn logits(survey: &Survey, roles: &mut Roles) -> bool {
    let numbers = survey.numbers_where(roles, |_| true);
    let named = those(&numbers, |profile| profile.is_named_logit());
    let is_classes = |family: &Family| {
        let labels = outcome(survey, roles, family);
        let is_binary = labels.as_ref().is_none_or(|labels| labels.column.level_count() <= 2);
        if family[0].name.has(MEMBER_WORDS) && is_binary {
            false
        } else if family[0].is_named_logit() {
            family.len() > 2 || labels.is_some() || outcome::named(survey, roles, |_| true).is_none()
        } else {
            (!is_binary || family.len() == 2)
                && labels.is_some_and(|labels| prove_logits(family, &labels, &numbers))
        }
    };
    let all = [family::numbered(&named), family::by_first_word(&named), family::numbered(&numbers)].concat();
    let Some(family) = all.into_iter().find(is_classes).filter(|_| roles.is_open(&LOGIT)) else {
        return false;
    };
    if !family[0].is_named_logit() {
        let text =
            format!("{} are read as logits, since they have negative values.", quoted(titles(&family)));
        roles.notices.push(Notice::note(text));
    }
    roles.assign(&LOGIT, titles(&family));
    true
}

/// Numbered features look just like unnamed logits, so these must predict the labels, with no probability in sight.
fn prove_logits(family: &[&Profile], labels: &Labelling, numbers: &[&Profile]) -> bool {
    let names = titles(family);
    family.iter().all(|profile| profile.range().0 < 0.0)
        && labels.hits > (1.4 / family.len() as f64).max(0.1)
        && !numbers.iter().any(|other| other.is_named_probability() && !names.contains(&other.title()))
}
