//! Finds the outcome column that goes with a prediction.

use itertools::Itertools;

use super::family::{Family, titles};
use super::profile::{Naming, OUTCOME_WORDS, Profile};
use super::survey::Survey;
use super::{censoring, classes, event, numeric, stacking, top_label};
use crate::predictions::names::Grid;
use crate::predictions::roles::{Roles, quoted};
use crate::settings::columns::*;
use crate::table::Kind;
use crate::{Choice, Error};

/// Past this many columns, a button for each is no help.
const MOST_CHOICES: usize = 6;

/// The columns that could be the outcome: the given one, or every free one.
pub(super) fn candidates<'a>(survey: &'a Survey, roles: &Roles) -> Family<'a> {
    if roles.is_open(&OUTCOME) { survey.free(roles) } else { survey.all_of(roles, &[&OUTCOME]) }
}

/// The given outcome, or else the free column most plainly named as one, if it passes a test.
pub(super) fn named<'a>(
    survey: &'a Survey,
    roles: &Roles,
    fits: impl Fn(&Profile) -> bool,
) -> Option<&'a Profile<'a>> {
    let is_given = !roles.is_open(&OUTCOME);
    candidates(survey, roles)
        .into_iter()
        .filter(|column| (is_given || column.is_named_outcome()) && fits(column))
        // Beside an actual value, a target is what was hoped for.
        .min_by_key(|column| (column.name.other_words(&[OUTCOME_WORDS, "y"]), column.name.has("target")))
}

pub(super) fn guess(survey: &Survey, roles: &mut Roles) -> Result<(), Error> {
    let is_guessed = roles.is_open(&OUTCOME);
    if is_guessed {
        let found = best(survey, roles)?.or_else(|| named(survey, roles, |_| true));
        roles.assign(&OUTCOME, found.map(Profile::title));
    }
    if !roles.has(&OUTCOME) && roles.needs_outcome() && !stacking::has_members(survey, roles) {
        return Err(missing(survey, roles));
    }
    censoring::check(survey, roles, is_guessed)
}

fn best<'a>(survey: &'a Survey, roles: &Roles) -> Result<Option<&'a Profile<'a>>, Error> {
    let scores = survey.all_of(roles, &[&PROBABILITY, &LOGIT, &RATING]);
    let members = survey.all_of(roles, &[&MEMBER]);
    let grid = Grid::new(&titles(&members));
    if scores.len() > 1 || grid.is_some() {
        let class_count = grid.map_or(scores.len(), |grid| grid.classes.len());
        let Some(found) = classes::outcome(survey, roles, &[scores, members].concat()) else {
            return Ok(None);
        };
        classes::refuse_one_hot(survey, roles, found.column, class_count)?;
        return Ok(Some(found.column));
    }
    if roles.has(&CONFIDENCE) {
        return Ok(top_label::outcome(survey, roles));
    }
    if let [score] = scores[..] {
        let p = event::as_probabilities(score, roles.has(&LOGIT));
        return Ok(event::outcome(survey, roles, &p)?.map(|fit| fit.column));
    }
    let is_regression =
        roles.has(&MEMBER_VARIANCE) || named(survey, roles, |column| column.is_quantity()).is_some();
    if !members.is_empty() && !is_regression {
        let fit = event::outcome(survey, roles, &mean_probability(&members))?;
        if let Some(fit) = fit.filter(|fit| fit.column.naming() > Naming::Silent || fit.skill > -0.5) {
            return Ok(Some(fit.column));
        }
    }
    Ok(numeric::outcome(survey, roles))
}

fn mean_probability(members: &[&Profile]) -> Vec<f64> {
    let are_logits = members.iter().any(|member| !member.lies_within(100.0));
    let each = members.iter().map(|member| event::as_probabilities(member, are_logits)).collect_vec();
    let mean = |row: usize| each.iter().filter_map(|p| p.get(row)).sum::<f64>() / each.len() as f64;
    (0..each[0].len()).map(mean).collect()
}

fn missing(survey: &Survey, roles: &Roles) -> Error {
    let others = survey.free_where(roles, |profile| profile.column.kind() != Kind::Date);
    let remedy = match others.len() {
        0 => "Add one".to_owned(),
        _ => format!(
            "None of {} fits the prediction. Name one as “outcome”, or add one",
            quoted(titles(&others))
        ),
    };
    let message = format!(
        "There is no outcome column. {remedy} that says what really happened in each row, such as 0 or 1."
    );
    let offered = if others.len() <= MOST_CHOICES { others } else { Vec::new() };
    Error::new(message).with_choices(offered.into_iter().map(choose))
}

pub(super) fn choose(profile: &Profile) -> Choice {
    Choice::new(format!("The outcome is “{}”", profile.title()), [(OUTCOME.name, profile.title())])
}
