//! Guesses the roles that the user did not give.
//!
//! Each of the [`kinds`] proposes whole readings from the [`evidence`], [`choose`] takes one or asks, and the
//! [`further`] columns get their roles beside it. All of it looks at the whole table, so no filter changes it.

mod candidate;
mod choose;
mod contest;
mod derived;
mod evidence;
mod further;
mod kinds;
pub mod layouts;
mod options;
mod refusal;
mod survival;
mod suspicion;
mod tokens;
mod withdrawn;

pub use survival::named_unit;

use std::sync::Arc;

use super::roles::{Notice, Roles};
use crate::Error;
use crate::settings::Settings;
use crate::settings::columns::*;
use crate::table::Table;
use candidate::Candidate;
use choose::Ranking;
use evidence::{Grade, Survey};
use layouts::KnownLayout;

/// The roles, as far as they could be worked out, and the question or fault that stopped the guess, if any.
pub fn guess(table: Arc<Table>, given: &Settings) -> (Roles, Result<(), Error>) {
    guess_knowing(layouts::KNOWN, table, given)
}

/// The same with other layouts, so that a test can show that the general rules hold with none.
pub fn guess_knowing(
    known: &[KnownLayout],
    table: Arc<Table>,
    given: &Settings,
) -> (Roles, Result<(), Error>) {
    let mut roles = Roles::new(table, given.clone());
    let result = complete(known, &mut roles)
        .map_err(|error| withdrawn::explain(known, &roles, given).unwrap_or(error));
    (roles, result)
}

fn complete(known: &[KnownLayout], roles: &mut Roles) -> Result<(), Error> {
    let inputs = derived::add(roles);
    roles.resolve()?;
    roles.check_one_kind()?;
    let table = Arc::clone(&roles.table);
    let (sampled, recognised) = (Survey::sample(&table), layouts::recognise(known, &table));
    let survey =
        Survey::new(&table, recognised.spellings(&table), &sampled, &roles.settings).with_inputs(&inputs);
    roles.restating.extend(recognised.set_aside(&table));
    recognised.settle(roles);
    further::before(&survey, roles);
    refusal::unreadable(&survey, roles)?;

    let proposed = kinds::propose(&survey, roles);
    if let Some(reading) = kinds::errors::find(&proposed, &survey, roles) {
        reading.apply(roles);
        return further::beside_errors(&reading, &survey, roles);
    }

    let alone = proposed.iter().filter(|own| own.outcome.is_empty()).rev();
    let alone = alone.max_by(|a, b| a.standing().total_cmp(&b.standing()));
    // Two columns with no telling name, or with the same hint as two teams' scores have, do not
    // displace a named prediction whose outcome is missing.
    let is_displaced = |best: &Candidate| {
        (best.named <= Grade::Silent
            || best.named == Grade::Hint && best.outcome[0].naming.prediction == Grade::Hint)
            && alone.is_some_and(|own| {
                let is_its_level = own.value(&QUANTILE_LEVEL) == Some(best.columns[0].title());
                own.named >= Grade::Qualified && best.outcome_named <= Grade::Hint || is_its_level
            })
    };
    let mut ranking = Ranking::new(proposed.clone());
    if ranking.best(&survey, roles).is_some_and(is_displaced) {
        let is_named =
            |own: &&Candidate| own.named >= Grade::Qualified && own.outcome_named >= Grade::Qualified;
        ranking = Ranking::new(proposed.iter().filter(is_named).cloned().collect());
    }
    let is_beside_labels = |best: &Candidate| {
        best.named <= Grade::Hint
            && (best.is_number() && best.named <= Grade::Silent
                || best.columns[0].is_whole() && !best.fit.is_forecast())
            && refusal::has_hard_labels(&survey, roles)
    };
    let best = ranking.best(&survey, roles).filter(|best| !is_displaced(best) && !is_beside_labels(best));
    if survival::complete(best.or(alone), &survey, roles)? {
        return Ok(());
    }
    let Some(reading) = best.or(alone) else { return Err(refusal::no_prediction(&survey, roles)) };

    let given = roles.clone();
    // The Columns panel shows the likeliest reading even while it is in question.
    reading.apply(roles);
    recognised.complete(roles);
    if reading.columns[0].name.is_log_probability() {
        options::check(&survey.all_of(roles, &[&LOGIT]), roles)?;
        options::check_order(reading, &survey, roles)?;
        options::mind_fixed_places(reading, &survey, roles);
    }
    refusal::expects_counts(reading, &survey, &given)?;

    refusal::lists_labels_by_row(reading, &survey, roles)?;
    refusal::lacks_classes(reading, &survey, &given)?;
    refusal::takes_one_token(reading, &survey, &given)?;
    refusal::takes_options_singly(reading, &survey, &given)?;
    refusal::takes_one_of_a_pair(reading, &survey, &given)?;
    further::arms::check(reading, &ranking, &survey, roles, &given)?;
    match (best, &reading.doubt) {
        (Some(best), _) => ranking.confirm(best, &survey, &given)?,
        (None, Some(doubt)) if !given.has_prediction() && !roles.needs_outcome() => {
            return Err(Error::new(doubt.to_string()).with_choices(reading.answers("", &survey, &given)));
        }
        (None, _) => refusal::name_unfit_outcome(reading, &survey, roles),
    }
    roles.notices.extend(reading.doubt.iter().filter(|_| best.is_some()).map(Notice::from));
    further::after(reading, &ranking, &survey, roles)?;
    if !roles.has(&OUTCOME) && roles.needs_outcome() {
        return Err(refusal::no_outcome(reading, &survey, roles));
    }
    Ok(())
}
