//! Guesses which other columns are models of the same outcome.

use super::binary::{self, Candidate, Sign};
use super::event::as_probabilities;
use super::numeric;
use super::profile::{Profile, distance, paired};
use super::survey::Survey;
use crate::predictions::roles::{Notice, Roles, quoted, reread};
use crate::settings::columns::*;
use crate::stats::correlation;

pub(super) fn guess(survey: &Survey, roles: &mut Roles) {
    let (Some(outcome), true) = (survey.of(roles, &OUTCOME), roles.is_open(&RIVAL) && !roles.has(&MEMBER_ID))
    else {
        return;
    };
    let [main] = survey.all_of(roles, &[&PROBABILITY, &LOGIT, &MEAN])[..] else { return };
    let rivals = if roles.has(&MEAN) {
        of_number(survey, roles, main, outcome)
    } else {
        of_event(survey, roles, main)
    };
    if rivals.is_empty() {
        return;
    }
    roles.assign(&RIVAL, &rivals);
    let all = [main.title()].into_iter().chain(rivals.iter().copied());
    let mut as_members = reread(roles, "Treat them all as members of one ensemble", &MEMBER, all);
    as_members.settings.push((RIVAL.name.into(), String::new()));
    let text = format!("The report is about “{}”. It is compared with {}.", main.title(), quoted(&rivals));
    roles.notices.push(Notice::note(text).or(as_members));
}

/// A rival follows the main model, as a residual does not. Prophet's trend is only a part of its forecast.
fn of_number<'a>(survey: &'a Survey, roles: &Roles, main: &Profile, outcome: &Profile) -> Vec<&'a str> {
    let is_rival = |profile: &&Profile| {
        let (own, mean) = paired(&profile.numbers, &main.numbers);
        correlation(&own, &mean).is_some_and(|link| link > 0.3)
            && distance(&profile.numbers, &outcome.numbers) > 0.0
            && !profile.name.is("trend")
    };
    numeric::close_to(survey, roles, outcome).into_iter().filter(is_rival).map(Profile::title).collect()
}

/// A copy of the prediction, or its complement, only restates it.
fn of_event<'a>(survey: &'a Survey, roles: &mut Roles, main: &Profile) -> Vec<&'a str> {
    let is_logit = roles.has(&LOGIT);
    let p = as_probabilities(main, is_logit);
    let mut rivals = Vec::new();
    for candidate in binary::candidates(survey, roles) {
        let (own, p) = paired(&as_probabilities(candidate.profile, candidate.is_logit), &p);
        let link = correlation(&own, &p);
        let is_same_scale =
            candidate.is_logit || is_logit || candidate.is_fraction() == main.lies_within(1.0);
        if link.is_some_and(|link| link < -0.9999 || link > 0.9999 && distance(&own, &p) < 1e-3) {
            roles.restating.push(candidate.profile.title().into());
        } else if is_same_scale && is_forecast(&candidate, main) && goes_along(&candidate, link, own.len()) {
            rivals.push(candidate.profile.title());
        }
    }
    rivals
}

fn is_forecast(candidate: &Candidate, main: &Profile) -> bool {
    let is_sibling = main.name.is_numbered() && candidate.profile.name.pattern() == main.name.pattern();
    // Beside a column that is named as a probability, one that is not must earn its place.
    let is_convincing = candidate.sign > Sign::None
        || !main.is_named_probability() && !main.is_named_logit()
        || candidate.skill.is_some_and(|skill| skill > 0.0);
    !candidate.profile.is_hard() && (is_sibling || candidate.is_plausible() && is_convincing)
}

/// Models of one outcome rise and fall together. A constant baseline, or a few rows, can only go by name.
fn goes_along(candidate: &Candidate, link: Option<f64>, rows: usize) -> bool {
    let is_named = candidate.sign == Sign::Clear;
    link.map_or(is_named, |link| {
        let fisher_z = link.atanh() * (rows as f64 - 3.0).max(0.0).sqrt();
        fisher_z > 2.0 || is_named && link > 0.0 && rows < 30
    })
}
