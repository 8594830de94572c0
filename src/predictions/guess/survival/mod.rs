//! Risks by a horizon, beside a follow-up time and a status.
//!
//! Such a file also fits as binary, or as a prediction of the time, and both readings are wrong. So this one does not
//! compete with the others: it overturns whichever of them won.

mod competing;
mod follow_up;
mod horizon;
mod risks;

pub use horizon::{are_for_other_times, named_unit};

use super::candidate::Candidate;
use super::evidence::{Grade, Survey};
use super::further;
use crate::predictions::roles::{Notice, Roles};
use crate::settings::columns::*;
use crate::{Choice, Error};

/// Fills in every role if the outcomes are censored, and says whether they are. `other` is the reading that won.
pub fn complete(other: Option<&Candidate>, survey: &Survey, roles: &mut Roles) -> Result<bool, Error> {
    let kind = roles.settings.get(&KIND);
    if kind.is_some_and(|kind| kind != PredictionKind::Survival)
        || !roles.is_open(&DURATION) && !roles.has(&DURATION)
    {
        return Ok(false);
    }
    let is_asked = kind.is_some() || roles.has_any(&[&DURATION, &HORIZON, &SURVIVAL, &CENSORED, &COMPETING]);
    let sign = follow_up::sign(other, survey);
    let Some(sign) = sign.or(is_asked.then(follow_up::Sign::default)) else { return Ok(false) };
    let given = roles.clone();
    let go_on = other
        .filter(|other| !is_asked && sign.status.is_none_or(|status| other.columns[0].place != status.place))
        .map(|other| {
            let mut go_on = other.choice("No row is censored: go on", survey, &given);
            let status = sign.status.filter(|_| other.outcome.is_empty() && given.is_open(&OUTCOME));
            go_on.settings.extend(status.map(|status| (OUTCOME.name.into(), status.title().into())));
            go_on.settings.push((DURATION.name.into(), String::new()));
            go_on
        });
    let mut risks = risks::candidates(survey, &given, sign.time);
    if !is_asked && !given.is_open(&OUTCOME) && (risks.is_empty() || !sign.is_strong || !sign.is_outcome) {
        let text = format!(
            "{} A row that left early counts here as having no event, or not at all.",
            sign.statement()
        );
        let choices = sign.time.zip(sign.status).map(|(time, status)| {
            Choice::new(
                "Read them as censored",
                [(DURATION.name, time.title()), (OUTCOME.name, status.title())],
            )
        });
        let notice = Notice { choices: choices.into_iter().collect(), ..Notice::warning(text) };
        roles.notices.extend(sign.is_outcome.then_some(notice));
        return Ok(false);
    }
    if risks.is_empty() && other.is_none() && !is_asked {
        return Ok(false);
    }
    let opening = if is_asked { String::new() } else { sign.statement() + " " };
    let ask = |error: Error| {
        Error::new(format!("{opening}{error}"))
            .with_choices(error.choices().iter().cloned().chain(go_on.clone()))
    };
    if risks.is_empty() {
        return Err(ask(risks::missing(&given).with_choices(risks::percentages(survey, &given, sign.time))));
    }
    let (time, status) = follow_up::choose(&sign, &risks, survey, &given).map_err(ask)?;
    roles.assign(&DURATION, [time.title()]);
    roles.assign(&OUTCOME, [status.title()]);
    risks.retain(|risk| risk.place != time.place && risk.place != status.place);
    further::check_one_of(
        "endpoints",
        |name| name.is("paramcd param endpoint etype outcometype"),
        survey,
        roles,
    )
    .map_err(ask)?;
    follow_up::check_entry(time, survey, roles).map_err(ask)?;
    let is_sure = is_asked || sign.is_strong && sign.is_outcome;
    let risk = horizon::settle(&risks, time, is_sure, survey, roles).map_err(ask)?;
    competing::check_causes(risk, status, roles).map_err(ask)?;
    competing::find_competing(status, survey, roles).map_err(ask)?;
    risks::assign(risk, &risks, status, roles);
    roles.assign(&POSITIVE, horizon::cause(risk, status));
    follow_up::set_aside(status, survey, roles);
    let mut reading =
        Candidate::new(PredictionKind::Survival, vec![risk], Grade::Plain, risk.numbers.clone());
    reading.outcome = vec![status];
    further::beside_follow_up(&reading, survey, roles)?;
    Ok(true)
}
