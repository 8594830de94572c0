//! Guesses a probability of one event, its outcome, and the rivals or members beside it.

use itertools::Itertools;

use super::outcome::{self, naming};
use super::survey::{Profile, Survey, mean_column, numbered_families, paired, titles};
use crate::predictions::names::MEMBER_WORDS;
use crate::predictions::rivals::MOST_RIVALS;
use crate::predictions::roles::{Notice, Roles, quoted, reread};
use crate::settings::columns::*;
use crate::settings::key::Spec;
use crate::stats::{correlation, sigmoid};
use crate::{Choice, Error};

/// The sampled values on a scale of 0 to 1.
pub(super) fn as_probabilities(profile: &Profile, is_logit: bool) -> Vec<f64> {
    let (low, high) = profile.filled().minmax().into_option().unwrap_or_default();
    let change = |value: f64| match () {
        () if is_logit => sigmoid(value),
        () if profile.lies_within(1.0) => value.clamp(0.0, 1.0),
        () if profile.lies_within(100.0) && high > 10.0 => value / 100.0,
        () => (value - low) / (high - low),
    };
    profile.numbers.iter().map(|&value| change(value)).collect()
}

/// The Brier skill of probabilities for a column: 1 is perfect and 0 is no better than the base rate.
/// `None` if the column does not have two sides. Sides that are only names are tried both ways.
pub(super) fn skill(survey: &Survey, p: &[f64], outcome: &Profile) -> Option<f64> {
    let (y, is_usual) = survey.as_event(outcome)?;
    let (p, y) = paired(p, &y);
    let rate = y.iter().sum::<f64>() / y.len() as f64;
    let loss = |flip: f64| p.iter().zip(&y).map(|(p, y)| (p - (flip - y).abs()).powi(2)).sum::<f64>();
    let best = if is_usual { loss(0.0) } else { loss(0.0).min(loss(1.0)) };
    let baseline: f64 = y.iter().map(|y| (y - rate).powi(2)).sum();
    // A sample can miss a rare event altogether, so the baseline never falls to 0.
    Some(if y.is_empty() { -1e9 } else { 1.0 - best / baseline.max(0.05) })
}

/// Whether the column is 1 exactly where the probability passes some threshold.
fn is_thresholded(survey: &Survey, p: &[f64], profile: &Profile) -> bool {
    let Some((y, _)) = survey.as_event(profile) else { return false };
    let (p, y) = paired(p, &y);
    let range =
        |side: f64| p.iter().zip(&y).filter(|(_, y)| **y == side).map(|(p, _)| *p).minmax().into_option();
    match (range(0.0), range(1.0)) {
        (Some(negative), Some(positive)) => {
            negative.1 <= positive.0 && negative.0 < positive.1 || positive.1 < negative.0
        }
        (Some(negative), None) => negative.1 < 0.5 && profile.level_count() == 1,
        _ => false,
    }
}

/// The usual names come first; then a column that is not just the hard prediction; then the best scored.
fn ranked_outcomes<'a, 't>(
    survey: &'a Survey<'t>,
    roles: &Roles,
    p: &[f64],
    own: &str,
) -> Vec<((bool, bool, bool), f64, &'a Profile<'t>)> {
    let rank = |profile: &'a Profile<'t>| {
        let is_usual = survey.as_event(profile)?.1;
        let is_hard = is_thresholded(survey, p, profile);
        let bonus = 0.25 * f64::from(naming(profile) == 1) + 0.25 * f64::from(is_usual);
        let is_prediction = naming(profile) < 0 && roles.is_open(&OUTCOME);
        let is_unlikely = is_prediction
            || !is_usual
                && crate::predictions::Side::named(&profile.levels.as_ref()?.names[0])
                    != crate::predictions::Side::Neither;
        (!is_unlikely && profile.title() != own).then_some(())?;
        Some((
            (naming(profile) == 2, profile.level_count() > 1, !is_hard || survey.sampled.len() < 20),
            skill(survey, p, profile)? + bonus,
            profile,
        ))
    };
    let ranked = outcome::candidates(survey, roles).into_iter().filter_map(rank);
    ranked.sorted_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))).collect()
}

/// Asks when a second column, with other values, fits as well as the best.
pub(super) fn outcome<'a, 't>(
    survey: &'a Survey<'t>,
    roles: &Roles,
    p: &[f64],
) -> Result<Option<&'a Profile<'t>>, Error> {
    let ranked = ranked_outcomes(survey, roles, p, "");
    let Some(&(rank, score, best)) = ranked.first() else { return Ok(None) };
    let agreement = |other: &Profile| {
        let (a, b) = paired(&survey.as_event(best)?.0, &survey.as_event(other)?.0);
        correlation(&a, &b)
    };
    let is_tied = |&&(other_rank, other_score, other): &&(_, f64, &Profile)| {
        other_rank == rank && score - other_score < 0.005 && agreement(other).is_some_and(|r| r.abs() < 0.999)
    };
    let Some((_, _, other)) = ranked.iter().skip(1).find(is_tied) else { return Ok(Some(best)) };
    let message = format!(
        "“{}” and “{}” fit the prediction equally well. Which is the outcome?",
        best.title(),
        other.title()
    );
    Err(Error::new(message).with_choices([outcome::choose(best), outcome::choose(other)]))
}

/// A column that might be the prediction.
struct Candidate<'a, 't> {
    profile: &'a Profile<'t>,
    is_logit: bool,
    /// 2 for a probability's name, 1 for a vaguer one such as `score`.
    naming: u8,
    /// For the outcome that suits it best.
    skill: Option<f64>,
}

fn candidates<'a, 't>(survey: &'a Survey<'t>, roles: &Roles) -> Vec<Candidate<'a, 't>> {
    let candidate = |profile: &'a Profile<'t>| {
        let is_logit = profile.is_named_logit()
            && !profile.is_hard()
            && (!profile.is_named_probability() || !profile.lies_within(1.0));
        let is_vague = profile.is_named_prediction() || profile.name.has("score model");
        let naming = if is_logit || profile.is_named_probability() { 2 } else { u8::from(is_vague) };
        let has_two_sides = profile.is_hard()
            || survey.as_event(profile).is_some_and(|(_, is_usual)| is_usual && profile.level_count() > 1);
        let fits = is_logit
            || profile.lies_within(100.0)
                && !(naming == 0 && profile.share(|value| value > 10.0) == 0.0 && !profile.lies_within(1.0));
        (fits && outcome::naming(profile) < 2 && (naming == 2 || !has_two_sides)).then_some(())?;
        let p = as_probabilities(profile, is_logit);
        let skill = ranked_outcomes(survey, roles, &p, profile.title())
            .first()
            .and_then(|(.., outcome)| skill(survey, &p, outcome));
        Some(Candidate { profile, is_logit, naming, skill })
    };
    survey.free_numbers(roles).into_iter().filter_map(candidate).collect()
}

impl Candidate<'_, '_> {
    fn is_fraction(&self) -> bool {
        self.is_logit || self.profile.lies_within(1.0)
    }

    /// A column with no telling name must score like a forecast, and more so if it would be a percentage.
    fn is_plausible(&self) -> bool {
        let least = match (self.naming, self.is_fraction()) {
            (2, _) | (1, true) => -1.0,
            (0, false) => -0.1,
            _ => -0.25,
        };
        self.skill.is_some_and(|skill| skill > least)
    }

    fn key(&self) -> &'static dyn Spec {
        if self.is_logit { &LOGIT } else { &PROBABILITY }
    }
}

pub(super) fn guess(survey: &Survey, roles: &mut Roles) -> Result<bool, Error> {
    let mut all = candidates(survey, roles);
    all.retain(|candidate| roles.is_open(candidate.key()));
    if roles.is_open(&MEMBER) && members(&all, roles) {
        return Ok(true);
    }
    let standing = |candidate: &&Candidate| {
        let (is_named, is_sure) = (candidate.naming == 2, candidate.is_plausible());
        std::cmp::Reverse((
            is_named && (is_sure || candidate.is_fraction()),
            is_sure,
            candidate.is_fraction(),
            candidate.naming,
        ))
    };
    let is_possible = |candidate: &&Candidate| {
        candidate.naming == 2
            || candidate.is_plausible()
            || candidate.is_fraction() && (candidate.skill.is_some() || all.len() == 1)
    };
    if let Some(best) = all.iter().filter(is_possible).min_by_key(standing) {
        roles.assign(best.key(), [best.profile.title()]);
        return Ok(true);
    }
    score_in_doubt(survey, roles).map_or(Ok(false), Err)
}

/// Numbered members, or columns that stand beside their own mean.
fn members(all: &[Candidate], roles: &mut Roles) -> bool {
    let is_alike = |candidate: &&Candidate| candidate.is_fraction() && !candidate.profile.is_hard();
    let alike = all.iter().filter(is_alike).map(|candidate| candidate.profile).collect_vec();
    let numbered = numbered_families(&alike).into_iter().find(|family| {
        family[0].name.has(MEMBER_WORDS)
            || family.len() > 2
                && family[0].name.words.len() == 2
                && (family[0].is_named_probability() || family[0].is_named_prediction())
    });
    let named = alike.iter().copied().filter(|profile| profile.is_named_probability()).collect_vec();
    let with_mean = [alike, named]
        .into_iter()
        .find_map(|mut family| Some((family.remove(mean_column(&family)?), family)));
    let mean = with_mean.as_ref().map(|(mean, _)| mean.title());
    let Some(family) = with_mean.map(|(_, family)| family).or(numbered) else { return false };
    let names = titles(&family);
    roles.assign(&MEMBER, &names);
    roles.restating.extend(mean.map(String::from));
    let remark =
        mean.map(|mean| format!(" “{mean}” is that mean, so it is not a member.")).unwrap_or_default();
    let mut as_rivals = reread(roles, "Compare them as rival models", &PROBABILITY, &names[..1]);
    as_rivals
        .settings
        .extend(names[1..].iter().chain(&mean).map(|name| (RIVAL.name.to_owned(), name.to_string())));
    let text = format!(
        "{} are taken as members of one ensemble, whose mean is the prediction.{remark}",
        quoted(&names)
    );
    roles.notices.push(Notice::note(text).or(as_rivals));
    true
}

/// A score beside a two-sided outcome may be a logit or just a ranking, and only the user knows.
fn score_in_doubt(survey: &Survey, roles: &Roles) -> Option<Error> {
    let numbers = survey
        .free_numbers(roles)
        .into_iter()
        .filter(|profile| survey.as_event(profile).is_none() && naming(profile) < 2)
        .collect_vec();
    let is_named = |profile: &&Profile| {
        profile.name.has("score rating grade rank decile points") || profile.is_named_prediction()
    };
    let score =
        numbers.iter().copied().find(is_named).or_else(|| numbers.iter().copied().exactly_one().ok())?;
    ranked_outcomes(survey, roles, &as_probabilities(score, false), score.title()).first()?;
    let (low, high) = score.filled().minmax().into_option()?;
    let name = score.title();
    let mut choices: Vec<Choice> =
        vec![reread(roles, format!("Fit a probability to “{name}”"), &RATING, [name])];
    if low < 0.0 {
        choices.insert(0, reread(roles, "Read it as logits", &LOGIT, [name]));
    } else if high <= 100.0 {
        let mut as_percent = reread(roles, "Read it as percentages", &PROBABILITY, [name]);
        as_percent.settings.push((SCALE.name.into(), Scale::Percent.as_ref().into()));
        choices.push(as_percent);
    }
    Some(
        Error::new(format!("“{name}” is not a probability: it has values from {low} to {high}. What is it?"))
            .with_choices(choices),
    )
}

pub(super) fn rivals(survey: &Survey, roles: &mut Roles) {
    let main = [survey.all_of(roles, &PROBABILITY), survey.all_of(roles, &LOGIT)].concat();
    let ([main], Some(outcome)) = (&main[..], survey.of(roles, &OUTCOME)) else { return };
    if !roles.is_open(&RIVAL) || roles.has(&MEMBER_ID) {
        return;
    }
    let p = as_probabilities(main, roles.has(&LOGIT));
    let y = survey.as_event(outcome).map(|(y, _)| y).unwrap_or_default();
    let link = |a: &[f64], b: &[f64]| {
        let (a, b) = paired(a, b);
        correlation(&a, &b).unwrap_or(0.0)
    };
    let is_main_named = main.is_named_probability() || main.is_named_logit();
    let mut rivals = Vec::new();
    for candidate in candidates(survey, roles) {
        let own = as_probabilities(candidate.profile, candidate.is_logit);
        let is_same_scale =
            candidate.is_logit || roles.has(&LOGIT) || candidate.is_fraction() == main.lies_within(1.0);
        let is_convincing =
            candidate.naming > 0 || !is_main_named || candidate.skill.is_some_and(|skill| skill > 0.0);
        if link(&own, &p).abs() > 0.9999 && (outcome::distance(&own, &p) < 1e-3 || link(&own, &p) < 0.0) {
            roles.restating.push(candidate.profile.title().into());
        } else if candidate.is_plausible()
            && is_same_scale
            && is_convincing
            && link(&own, &y) * link(&p, &y) > 0.0
            && !candidate.profile.is_hard()
        {
            rivals.push(candidate.profile.title());
        }
    }
    rivals.truncate(MOST_RIVALS);
    announce_rivals(roles, main.title(), &rivals);
}

pub(super) fn announce_rivals(roles: &mut Roles, main: &str, rivals: &[&str]) {
    if !rivals.is_empty() {
        roles.assign(&RIVAL, rivals);
        let mut as_members =
            reread(roles, "Treat them all as members of one ensemble", &MEMBER, [main].iter().chain(rivals));
        as_members.settings.push((RIVAL.name.into(), String::new()));
        let text = format!("The report is about “{main}”. It is compared with {}.", quoted(rivals));
        roles.notices.push(Notice::note(text).or(as_members));
    }
}
