//! Recognises survival data: a follow-up time beside a status means that some rows left the study before
//! their outcome was known.

use super::profile::Profile;
use super::survey::Survey;
use crate::predictions::roles::{Notice, Roles};
use crate::settings::columns::{OUTCOME, PROBABILITY, TIME};
use crate::{Choice, Error};

/// Stops a guess, and only warns a user who named the outcome.
pub(super) fn check(survey: &Survey, roles: &mut Roles, is_guessed: bool) -> Result<(), Error> {
    let mut columns = survey.profiles.iter().filter(|profile| roles.value(&TIME) != Some(profile.title()));
    let Some(status) =
        survey.profiles.iter().find(|profile| is_status(profile) && !names_the_columns(profile, roles))
    else {
        return Ok(());
    };
    let Some(time) = columns.find(|profile| is_follow_up(profile, status)) else { return Ok(()) };
    let (status, time) = (status.title(), time.title());
    let Some(outcome) = [status, time].into_iter().find(|title| roles.value(&OUTCOME) == Some(title)) else {
        return Ok(());
    };
    let text = format!(
        "“{time}” and “{status}” look like censored survival data, which is not supported: a row that left \
         early would count as having no event."
    );
    if is_guessed {
        let go_on = Choice::new("No row is censored: go on", [(OUTCOME.name, outcome)]);
        let advice = "Give the outcome at a fixed horizon, for rows followed that long.";
        return Err(Error::new(format!("{text} {advice}")).with_choices([go_on]));
    }
    roles.notices.push(Notice::warning(text));
    Ok(())
}

fn is_status(profile: &Profile) -> bool {
    let name = &profile.name;
    let is_named = name.has("status censored censor cens fustat")
        || name.is("event events dead death died osevent delta");
    is_named && profile.sides.is_some()
}

/// A classifier has a column for each class, such as `.pred_good`. A survival model has none for "censored".
fn names_the_columns(status: &Profile, roles: &Roles) -> bool {
    let columns = roles.titles(&PROBABILITY);
    let mut labels = status.levels.iter().flat_map(|levels| &levels.names);
    !status.has_numbers() && labels.all(|label| columns.iter().any(|column| column.contains(label.as_str())))
}

/// Beside a plain `event`, a `time` that only rises is a log's clock.
fn is_follow_up(profile: &Profile, status: &Profile) -> bool {
    let name = &profile.name;
    let is_clock = profile.numbers.is_sorted() && status.name.is("event events");
    let is_named = name.is("time duration t os pfs") && !is_clock
        || name.has("futime tte followup survtime")
        || name.has("survival surv follow os pfs event") && name.has("time days months years");
    is_named && profile.always(|value| (0.0..1e5).contains(&value))
}
