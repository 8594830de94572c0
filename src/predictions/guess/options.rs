//! What can keep the log-probabilities of a question's options from being read as classes.

use itertools::Itertools;

use super::candidate::Candidate;
use super::evidence::{Profile, Survey, family};
use super::further::is_topic;
use crate::predictions::codes;
use crate::predictions::labels::Levels;

use crate::predictions::roles::{Notice, Roles, reread};
use crate::settings::columns::{KIND, NORMALIZE, PROBABILITY, PredictionKind, SCALE, Scale};
use crate::settings::reading::MISSING;
use crate::{Choice, Error};

const MOST_OPTIONS: usize = 200;
const FEWEST_FIXED: usize = 20;
/// Chances that are further than this from a sum of 1 are not only rounded.
const SLACK: f64 = 0.02;

/// `options` are read as logits.
#[inline(never)]
pub fn check(options: &[&Profile], roles: &Roles) -> Result<(), Error> {
    let are_labels = roles.settings.get(&KIND) == Some(PredictionKind::Labels);
    if are_labels || !(2..=MOST_OPTIONS).contains(&options.len()) || roles.settings.get(&NORMALIZE).is_some()
    {
        return Ok(());
    }
    let (first, rows) = (options[0], family::rows(options).collect_vec());
    let is_common = |test: &dyn Fn(&[f64]) -> bool, share: f64| {
        rows.iter().filter(|own| test(own)).count() as f64 > (share * rows.len() as f64).max(3.0)
    };
    let mass = |row: &[f64], base: f64| {
        row.iter().filter(|own| !own.is_nan()).map(|own| base.powf(*own)).sum::<f64>()
    };
    let natural = |row: &[f64]| mass(row, std::f64::consts::E);
    let names = || options.iter().map(|own| own.title());
    let go_on = Choice::new("Scale each row’s chances to sum to 1", [(NORMALIZE.name, "yes")]);
    let is_in_base = |base: &f64| is_common(&|row| (mass(row, *base) - 1.0).abs() < 1e-3, 0.9);
    if let Some(base) = [2.0, 10.0]
        .into_iter()
        .find(is_in_base)
        .filter(|_| is_common(&|row| (natural(row) - 1.0).abs() > SLACK, 0.05))
    {
        return Err(Error::new(format!(
            "“{}” and its like are logarithms to the base {base}. Multiply them by {:.6}, to make them natural ones.",
            first.title(),
            base.ln()
        )));
    }
    let has_zeros = |own: &&Profile| own.numbers.contains(&0.0) && !codes::is_real(own.column, 0.0, roles);
    if is_common(&|row| row.contains(&0.0) && natural(row) > 1.2, 0.02) && options.iter().all(has_zeros) {
        let rules = roles.settings.get(&MISSING).into_iter().chain(names().map(|own| format!("{own}=0")));
        let message = "Many rows have a log-probability of exactly 0, which is certainty, beside other likely options. Does 0 stand for an option with no score?";
        return Err(Error::new(message).with_choices([
            Choice::new("Those options have no score", rules.map(|rule| (MISSING.name, rule))),
            go_on,
        ]));
    }
    // Questions with different numbers of options all have the first two.
    let is_top_few = (0..options.len()).filter(|&at| !is_common(&|row| row[at].is_nan(), 0.01)).count() < 2;
    let has_gap = |row: &[f64]| row.iter().any(|own| own.is_nan()) && natural(row) > 0.0;
    if is_top_few && is_common(&|row| has_gap(row) && natural(row) < 1.0 - SLACK, 0.05) {
        let mut as_given = reread(roles, "Check the top answer’s own probability", &PROBABILITY, names());
        as_given.settings.extend(
            [(KIND.name, PredictionKind::TopLabel.to_string()), (SCALE.name, Scale::Log.to_string())]
                .map(|(key, value)| (key.into(), value)),
        );
        let message = "Rows list only some of the options, whose chances sum to under 1. Scaling those up makes the model look surer than it is, if the rest went to other options. What should be checked?";
        return Err(Error::new(message).with_choices([as_given, go_on]));
    }
    Ok(())
}

/// Options that are lettered in another order on each row would be matched to the wrong scores.
#[inline(never)]
pub fn check_order(reading: &Candidate, survey: &Survey, roles: &Roles) -> Result<(), Error> {
    let is_shuffled = |own: &Profile| {
        let is_unsorted = |name: &String| {
            let letters =
                name.split(|own: char| !own.is_alphanumeric()).filter(|own| !own.is_empty()).collect_vec();
            letters.len() == reading.columns.len()
                && letters.iter().all(|own| own.len() == 1)
                && !letters.is_sorted()
        };
        own.name.starts_with("choices options")
            && !own.has_numbers()
            && own.levels().is_some_and(|levels| levels.names.iter().any(is_unsorted))
    };
    let lists = survey.free_where(roles, |own| {
        reading.columns.len() > 2
            && reading.outcome.first().is_some_and(|own| !own.has_numbers())
            && is_shuffled(own)
    });
    lists.first().map_or(Ok(()), |list| Err(Error::new(format!(
        "“{}” gives the options in another order on some rows. If the scores follow that order, name that list “labels”.", list.title()))))
}

/// A task that always lists its right option first would be mastered by a fix that favours that place.
#[inline(never)]
pub fn mind_fixed_places(reading: &Candidate, survey: &Survey, roles: &mut Roles) {
    let Some(answers) = reading.outcome.first().filter(|_| {
        reading.kind == PredictionKind::Classes && reading.columns.len() > 2 && roles.is_open(&KIND)
    }) else {
        return;
    };
    let codes = answers.codes();
    let is_fixed = |tasks: Vec<u32>| {
        let by_task =
            tasks.into_iter().zip(&codes).filter(|(_, code)| **code != Levels::MISSING).into_group_map();
        by_task.values().any(|own| own.len() >= FEWEST_FIXED && own.iter().all_equal())
    };
    let tasks = survey.free_where(roles, |own| is_topic(own, reading));
    if is_fixed(vec![0; codes.len()]) || tasks.iter().any(|task| is_fixed(task.codes())) {
        roles.assign(&KIND, [PredictionKind::TopLabel]);
        let text = "The right option is always in one place, in some task or in all. So the report is about the likeliest option.";
        roles.notices.push(
            Notice::note(text).or(Choice::new("Check every option", [(KIND.name, PredictionKind::Classes)])),
        );
    }
}
