//! Columns that are the members of one ensemble, and not rival models.

use itertools::Itertools;

use super::draws::{are_draws, draws_notice};
use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::family::{self, go_together, holds, is_ordered, those, titles};
use crate::predictions::guess::evidence::words::*;
use crate::predictions::guess::evidence::{Family, Fit, Grade, Profile, Survey, distance};
use crate::predictions::names::Name;
use crate::predictions::roles::{Notice, Roles, spanned};
use crate::settings::columns::*;
use crate::settings::key::Spec;
use crate::{Choice, Error};

/// So many numbered columns that are named as samples are no features.
const MANY_DRAWS: usize = 10;

pub struct Found<'a> {
    pub members: Family<'a>,
    /// A column that holds their mean.
    mean: Option<&'a Profile<'a>>,
    named: Grade,
    are_draws: bool,
}

/// Numbered columns that are named as members, and any columns that stand beside their own mean.
pub fn find<'a>(numbers: &[&'a Profile<'a>], survey: &Survey, roles: &Roles) -> Vec<Found<'a>> {
    if !roles.is_open(&MEMBER) {
        return Vec::new();
    }
    let outcomes =
        survey.outcomes(roles, |column| column.naming.outcome > Grade::Silent && column.name.is_numbered());
    let has_own_outcomes = |family: &Family| {
        let has_one =
            |member: &&&Profile| outcomes.iter().take(50).any(|own| own.name.is_subject_of(&member.name));
        family.iter().take(50).filter(has_one).count() > 1
    };
    let numbered = family::numbered(numbers).into_iter().filter_map(|members| {
        let name = &members[0].name;
        let are_draws =
            are_draws(name, members.len(), roles) || roles.is_open(&KIND) && are_exchangeable(&members);
        // Draws may come sorted, or under the name of what they forecast.
        let as_draws =
            are_draws && (roles.has(&KIND) || members.len() >= MANY_DRAWS && !name.has(DERIVED_WORDS));
        let named = grade(&members).or(as_draws.then_some(Grade::Qualified)).filter(|_| {
            (says_member(name) || as_draws || go_together(&members)) && !has_own_outcomes(&members)
        })?;
        let means = family::row_means(&members);
        let reach = 0.03 * distance(&members[0].numbers, &means);
        let mut others =
            numbers.iter().filter(|other| other.name.pattern() != members[0].name.pattern()).take(200);
        Some(Found {
            mean: others.find(|other| distance(&other.numbers, &means) < reach).copied(),
            members,
            named,
            are_draws,
        })
    });
    let mut found = numbered.collect_vec();
    let sets = [
        those(numbers, |own| own.naming.prediction >= Grade::Silent),
        those(numbers, |own| own.naming.prediction > Grade::Silent),
    ];
    // Two ends of a symmetric interval also stand beside their mean, and so do two rival models.
    let with_mean =
        (sets.iter().filter(|set| set.len() <= 200).filter_map(|set| family::beside_their_mean(set)))
            // A blend of the others lies close to their mean, and is no member.
            .filter(|(_, others)| {
                !others.iter().any(|own| {
                    !own.name.is_numbered() && own.name.has("ensemble blend blended weighted stacked")
                })
            })
            .find(|(_, others)| {
                let are_alike =
                    || others[0].name.pattern() == others[1].name.pattern() && !is_ordered(others);
                (others.len() > 2 || are_alike()) && go_together(others)
            });
    if let Some((mean, members)) =
        with_mean.filter(|(_, members)| !found.iter().any(|own| holds(&own.members, members[0])))
    {
        found.push(Found {
            named: mean.naming.prediction.max(Grade::Hint),
            mean: Some(mean),
            members,
            are_draws: false,
        });
    }
    found
}

/// Many columns with no name but a number, as R and pandas write a matrix, that differ only by chance. Neighbouring
/// steps of a series would be more alike than distant ones.
fn are_exchangeable(family: &[&Profile]) -> bool {
    let is_nameless = family[0].name.others(&["v x column"]).all(Name::is_number);
    let likeness = |a: usize, b: usize| Fit::of_number(family[a].trimmed(), family[b].trimmed());
    let are_alike = || {
        let (near, far) = (likeness(0, 1), likeness(0, family.len() - 1));
        near.has_skill()
            && far.has_skill()
            && near.is_on_scale
            && far.is_on_scale
            && (1.0 - far.strength) < 1.5 * (1.0 - near.strength)
    };
    is_nameless && family.len() >= 2 * MANY_DRAWS && are_alike() && go_together(family)
}

fn says_member(name: &Name) -> bool {
    name.has(MEMBER_WORDS) && !name.has("model models")
}

/// A number with a unit of time after it, as in `pd_12m`.
fn is_of_horizon(name: &Name) -> bool {
    name.ends_with("h d w m mo q y yr")
        && name.words.iter().rev().nth(1).is_some_and(|word| Name::is_number(word))
}

/// Two numbered models or predictions are more often rivals. `sales_m1` is a month.
fn grade(family: &[&Profile]) -> Option<Grade> {
    let (first, name) = (family[0], &family[0].name);
    let generic = [MEMBER_WORDS, PREDICTION_WORDS, PROBABILITY_WORDS, MEAN_WORDS, LOGIT_WORDS, FILLER_WORDS];
    let is_bare = name.others(&generic).all(Name::is_number);
    let says_member = says_member(name);
    let says_prediction = name.has("model models") || first.naming.prediction >= Grade::Qualified;
    let is_sorted =
        family::share_of_rows(family, &|row| row.is_sorted_by(|a, b| a < b)) > 0.95 && family.len() > 2;
    match () {
        () if is_of_horizon(name) => None,
        () if first.naming.prediction == Grade::Against || is_sorted && first.numbers.len() >= 10 => None,
        () if is_bare && (says_member || says_prediction && (family.len() > 2 || name.has(MEAN_WORDS))) => {
            Some(Grade::Plain)
        }
        () if says_member && (says_prediction || name.has("member seed draw dropout")) => {
            Some(Grade::Qualified)
        }
        () => None,
    }
}

impl<'a> Found<'a> {
    /// `key` is the one under which a single member would be read.
    pub fn propose(&self, kind: PredictionKind, centre: Vec<f64>, key: &dyn Spec) -> Candidate<'a> {
        let names = titles(&self.members);
        let mut own = Candidate::new(kind, self.members.clone(), self.named, centre)
            .with(&MEMBER, &names)
            .with(&KIND, [kind]);
        own.support += 0.25;
        own.restating.extend(self.mean);
        let mut text = format!(
            "{} are taken as members of one ensemble, whose mean is the prediction.",
            spanned(&names)
        );
        text.extend(
            self.mean.map(|mean| format!(" “{}” is that mean, so it is not a member.", mean.title())),
        );
        let rivals =
            names[1..].iter().copied().chain(self.mean.map(Profile::title)).map(|name| (RIVAL.name, name));
        let as_rivals =
            Choice::new("Compare them as rival models", [(key.name(), names[0])].into_iter().chain(rivals));
        own.notices.push(Notice::note(text).or(as_rivals));
        if family::share_of_rows(&self.members, &|row| row.iter().filter(|own| **own != 0.0).count() == 1)
            > 0.95
        {
            let message = format!(
                "Each row has a value in only one of {}, and 0 in the rest, as folds do. Put each row's own value in one column.",
                spanned(&names)
            );
            own.doubt = Some(
                Error::new(message)
                    .with_choices([Choice::new("They are members: average them", [(KIND.name, kind)])]),
            );
        }
        own
    }

    /// The same columns as samples of a number, if they are named so.
    pub fn as_draws(&self, members: &Candidate<'a>) -> Option<Candidate<'a>> {
        let names = titles(&self.members);
        let notices = vec![draws_notice(&spanned(&names))];
        self.are_draws
            .then(|| Candidate { settings: Vec::new(), notices, ..members.clone() }.with(&DRAW, &names))
    }
}

/// Among models of one outcome, the report is first about the one in use, and about held-out predictions.
pub fn preference(name: &Name) -> f64 {
    0.2 * f64::from(name.has("champion production prod incumbent current final"))
        + 0.3 * f64::from(name.has("oof oos cv holdout heldout"))
}
