//! Guesses the probability or logit of one event, or the members that give it.

use std::cmp::Reverse;

use itertools::Itertools;

use super::event::{as_probabilities, best_fit};
use super::family::{self, those, titles};
use super::profile::Profile;
use super::survey::Survey;
use crate::Error;
use crate::predictions::names::MEMBER_WORDS;
use crate::predictions::roles::{Notice, Roles, quoted, reread};
use crate::settings::columns::*;
use crate::settings::key::Spec;

/// How much a name says "this is a probability".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sign {
    None,
    /// Such as `score`.
    Vague,
    Clear,
}

/// A column that might be the prediction.
pub(super) struct Candidate<'a> {
    pub profile: &'a Profile<'a>,
    pub is_logit: bool,
    pub sign: Sign,
    /// For the outcome that suits it best.
    pub skill: Option<f64>,
}

impl<'a> Candidate<'a> {
    fn new(survey: &Survey, roles: &Roles, profile: &'a Profile<'a>) -> Option<Self> {
        let is_logit = profile.is_named_logit()
            && !profile.is_hard()
            && !(profile.is_named_probability() && profile.lies_within(1.0));
        let sign = if is_logit || profile.is_named_probability() || profile.name.is("pct percent") {
            Sign::Clear
        } else if profile.is_named_prediction() || profile.name.has("score model pct percent") {
            Sign::Vague
        } else {
            Sign::None
        };
        let could_be_percent = profile.lies_within(100.0) && (sign > Sign::None || profile.range().1 > 10.0);
        let is_on_scale = is_logit || profile.lies_within(1.0) || could_be_percent;
        let has_two_sides = profile.is_hard() || profile.has_usual_sides() && profile.level_count() > 1;
        if !is_on_scale || profile.is_named_outcome() || has_two_sides && sign < Sign::Clear {
            return None;
        }
        let fit = best_fit(survey, roles, &as_probabilities(profile, is_logit), profile.title());
        Some(Self { profile, is_logit, sign, skill: fit.map(|fit| fit.skill) })
    }

    /// Not a percentage.
    pub fn is_fraction(&self) -> bool {
        self.is_logit || self.profile.lies_within(1.0)
    }

    /// A column with no telling name must score like a forecast, and more so if it would be a percentage.
    pub fn is_plausible(&self) -> bool {
        let least = match (self.sign, self.is_fraction()) {
            (Sign::Clear, _) | (Sign::Vague, true) => -1.0,
            (Sign::None, false) => -0.1,
            _ => -0.25,
        };
        self.skill.is_some_and(|skill| skill > least)
    }

    /// Of equals, the first in the file wins.
    fn standing(&self) -> impl Ord + use<> {
        let is_sure = self.sign == Sign::Clear && (self.is_plausible() || self.is_fraction());
        let is_forecast = self.skill.is_some_and(|skill| skill > -0.15);
        Reverse((is_sure, self.is_plausible(), is_forecast, self.is_fraction(), self.sign))
    }

    fn key(&self) -> &'static dyn Spec {
        if self.is_logit { &LOGIT } else { &PROBABILITY }
    }
}

pub(super) fn candidates<'a>(survey: &'a Survey, roles: &Roles) -> Vec<Candidate<'a>> {
    let numbers = survey.numbers_where(roles, |_| true);
    numbers.into_iter().filter_map(|profile| Candidate::new(survey, roles, profile)).collect()
}

pub(super) fn guess(survey: &Survey, roles: &mut Roles) -> Result<bool, Error> {
    let mut all = candidates(survey, roles);
    all.retain(|candidate| roles.is_open(candidate.key()));
    if roles.is_open(&MEMBER) && members(&all, roles) {
        return Ok(true);
    }
    let is_possible = |candidate: &&Candidate| {
        let has_no_better = candidate.is_fraction() && (candidate.skill.is_some() || all.len() == 1);
        candidate.sign == Sign::Clear || candidate.is_plausible() || has_no_better
    };
    match all.iter().filter(is_possible).min_by_key(|candidate| candidate.standing()) {
        Some(best) => {
            roles.assign(best.key(), [best.profile.title()]);
            Ok(true)
        }
        None => score_in_doubt(survey, roles).map_or(Ok(false), Err),
    }
}

/// Columns that stand beside their own mean, or else numbered members.
fn members(all: &[Candidate], roles: &mut Roles) -> bool {
    let soft = all.iter().filter(|candidate| candidate.is_fraction() && !candidate.profile.is_hard());
    let soft = soft.map(|candidate| candidate.profile).collect_vec();
    let with_mean = family::beside_their_mean(&soft)
        .or_else(|| family::beside_their_mean(&those(&soft, |profile| profile.is_named_probability())));
    let is_members = |family: &Vec<&Profile>| {
        let first = family[0];
        let is_plain =
            first.name.words.len() == 2 && (first.is_named_probability() || first.is_named_prediction());
        first.name.has(MEMBER_WORDS) || is_plain && family.len() > 2
    };
    let (mean, family) = match (with_mean, family::numbered(&soft).into_iter().find(is_members)) {
        (Some((mean, family)), _) => (Some(mean.title()), family),
        (None, Some(family)) => (None, family),
        (None, None) => return false,
    };
    let names = titles(&family);
    roles.assign(&MEMBER, &names);
    roles.restating.extend(mean.map(String::from));

    let members = match &names[..] {
        [first, _, _, .., last] => format!("The {} columns “{first}” to “{last}”", names.len()),
        few => quoted(few),
    };
    let mut text = format!("{members} are taken as members of one ensemble, whose mean is the prediction.");
    text.extend(mean.map(|mean| format!(" “{mean}” is that mean, so it is not a member.")));
    let key: &dyn Spec = if family[0].lies_within(1.0) { &PROBABILITY } else { &LOGIT };
    let mut as_rivals = reread(roles, "Compare them as rival models", key, &names[..1]);
    let rivals = names[1..].iter().chain(&mean);
    as_rivals.settings.extend(rivals.map(|name| (RIVAL.name.to_owned(), name.to_string())));
    roles.notices.push(Notice::note(text).or(as_rivals));
    true
}

/// A score beside a two-sided outcome may be a logit or just a ranking, and only the user knows.
fn score_in_doubt(survey: &Survey, roles: &Roles) -> Option<Error> {
    let numbers =
        survey.numbers_where(roles, |profile| profile.sides.is_none() && !profile.is_named_outcome());
    let is_named = |profile: &&&Profile| {
        profile.name.has("score rating grade rank decile points") || profile.is_named_prediction()
    };
    let score = numbers.iter().find(is_named).or(numbers.iter().exactly_one().ok())?;
    let (name, (low, high)) = (score.title(), score.range());
    best_fit(survey, roles, &as_probabilities(score, false), name)?;

    let mut choices = vec![reread(roles, format!("Fit a probability to “{name}”"), &RATING, [name])];
    if low < 0.0 {
        choices.insert(0, reread(roles, "Read it as logits", &LOGIT, [name]));
    } else if high <= 100.0 {
        let mut as_percent = reread(roles, "Read it as percentages", &PROBABILITY, [name]);
        as_percent.settings.push((SCALE.name.into(), Scale::Percent.as_ref().into()));
        choices.push(as_percent);
    }
    let (low, high) = ((low * 100.0).floor() / 100.0, (high * 100.0).ceil() / 100.0);
    let message = format!("“{name}” is not a probability: it runs from {low} to {high}. What is it?");
    Some(Error::new(message).with_choices(choices))
}
