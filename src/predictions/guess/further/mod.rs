//! The roles beside the prediction and its outcome.

pub mod arms;
mod auxiliary;
mod entities;
mod forecasts;
mod groups;
mod mismatch;
mod rivals;
mod stacking;
mod uncertainty;
mod unresolved;

pub use groups::{is_topic, set_aside_outcomes};
pub use mismatch::check_one_of;

use super::candidate::Candidate;
use super::choose::Ranking;
use super::evidence::Survey;
use crate::Error;
use crate::predictions::roles::Roles;

/// Those that go by their own names and values, and so leave the competition.
pub fn before(survey: &Survey, roles: &mut Roles) {
    auxiliary::split(survey, roles);
    auxiliary::weight(survey, roles);
    uncertainty::columns(survey, roles);
}

/// Those that depend on the reading. Each step takes columns from those that the later ones see.
pub fn after(
    reading: &Candidate,
    ranking: &Ranking,
    survey: &Survey,
    roles: &mut Roles,
) -> Result<(), Error> {
    uncertainty::keep_own(reading, survey, roles)?;
    uncertainty::scale(reading, survey, roles)?;
    stacking::guess(reading, survey, roles)?;
    mismatch::check_scales(survey, roles)?;
    unresolved::check(reading, survey, roles)?;
    groups::set_aside_scores(reading, survey, roles);
    rivals::guess(reading, ranking, survey, roles);
    rivals::other_outcome(reading, ranking, survey, roles);
    match roles.has_trials() {
        true => {
            check_one_of("horizons", |name| name.has("horizon"), survey, roles)?;
            auxiliary::quarters(survey, roles);
        }
        false => auxiliary::count(reading, survey, roles)?,
    }
    forecasts::dates(reading, survey, roles);
    auxiliary::time(reading, survey, roles);
    mismatch::check_renaming(survey, roles)?;
    entities::guess(reading, survey, roles);
    entities::by_other_labels(reading, survey, roles);
    entities::rows_of_trials(reading, survey, roles);
    auxiliary::runs_of_errors(reading, survey, roles);
    groups::guess(reading, survey, roles);
    forecasts::series(reading, survey, roles)
}

/// The same for a file of errors, which has no other predictions to be rivals.
#[inline(never)]
pub fn beside_errors(reading: &Candidate, survey: &Survey, roles: &mut Roles) -> Result<(), Error> {
    stacking::guess(reading, survey, roles)?;
    auxiliary::time(reading, survey, roles);
    groups::guess(reading, survey, roles);
    Ok(())
}

/// The same for censored outcomes. A date is no clock there, since later rows have had less follow-up.
#[inline(never)]
pub fn beside_follow_up(reading: &Candidate, survey: &Survey, roles: &mut Roles) -> Result<(), Error> {
    stacking::guess(reading, survey, roles)?;
    auxiliary::count(reading, survey, roles)?;
    entities::guess(reading, survey, roles);
    groups::guess(reading, survey, roles);
    Ok(())
}
