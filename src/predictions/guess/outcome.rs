//! Finds the outcome column that goes with a prediction.

use itertools::Itertools;

use super::survey::{Profile, Survey, paired, row_means, titles};
use super::{binary, classes, numeric};
use crate::predictions::names::{Grid, quantile_at};
use crate::predictions::roles::{Notice, Roles, quoted};
use crate::settings::columns::*;
use crate::settings::key::Spec;
use crate::table::Kind;
use crate::{Choice, Error};

/// How much a name says "this is what happened": 2 for the usual names, 1 for hints, −1 for a prediction.
pub(super) fn naming(profile: &Profile) -> i8 {
    let name = &profile.name;
    if profile.is_named_prediction() || profile.is_named_probability() && !name.has("true actual observed") {
        -1
    } else if name.is("y ytest yval class gt")
        || name.has("label labels target targets outcome actual actuals truth true obs observed groundtruth")
    {
        2
    } else {
        i8::from(name.has("y class event result response correct default defaulted won win clicked click churn churned died death fraud converted survived"))
    }
}

/// The given outcome, or else the best-named of the free columns that pass a test.
pub(super) fn named<'a, 't>(
    survey: &'a Survey<'t>,
    roles: &Roles,
    fits: impl Fn(&Profile) -> bool,
) -> Option<&'a Profile<'t>> {
    if !roles.is_open(&OUTCOME) {
        return survey.of(roles, &OUTCOME).filter(|profile| fits(profile));
    }
    survey.free(roles).into_iter().find(|profile| naming(profile) == 2 && fits(profile))
}

/// The columns that could be the outcome: the given one, or every free one.
pub(super) fn candidates<'a, 't>(survey: &'a Survey<'t>, roles: &Roles) -> Vec<&'a Profile<'t>> {
    if roles.is_open(&OUTCOME) { survey.free(roles) } else { survey.all_of(roles, &OUTCOME) }
}

pub(super) fn guess(survey: &Survey, roles: &mut Roles) -> Result<(), Error> {
    let was_open = roles.is_open(&OUTCOME);
    if was_open {
        let by_name = || named(survey, roles, |_| true);
        let found = best(survey, roles)?.or_else(by_name);
        roles.assign(&OUTCOME, found.map(Profile::title));
    }
    let is_optional = [&MEMBER as &dyn Spec, &MEMBER_ID, &ALEATORIC, &EPISTEMIC, &UNCERTAINTY]
        .iter()
        .any(|key| roles.has(*key));
    if !roles.has(&OUTCOME) && !is_optional && !super::stacking::has_members(survey, roles) {
        return Err(missing(survey, roles));
    }
    check_censoring(survey, roles, was_open)
}

fn best<'a, 't>(survey: &'a Survey<'t>, roles: &Roles) -> Result<Option<&'a Profile<'t>>, Error> {
    let scores =
        [survey.all_of(roles, &PROBABILITY), survey.all_of(roles, &LOGIT), survey.all_of(roles, &RATING)]
            .concat();
    let members = survey.all_of(roles, &MEMBER);
    if scores.len() > 1 || Grid::new(&titles(&members)).is_some() {
        return Ok(classes::outcome(survey, roles, &[scores, members].concat()));
    }
    if roles.has(&CONFIDENCE) {
        return Ok(classes::top_label_outcome(survey, roles));
    }
    if let [score] = scores[..] {
        return binary::outcome(survey, roles, &binary::as_probabilities(score, roles.has(&LOGIT)));
    }
    if !members.is_empty()
        && !roles.has(&MEMBER_VARIANCE)
        && named(survey, roles, numeric::is_quantity(survey)).is_none()
    {
        let are_logits = members.iter().any(|member| !member.lies_within(100.0));
        let each = members.iter().map(|member| binary::as_probabilities(member, are_logits)).collect_vec();
        let mean = (0..each[0].len())
            .map(|row| each.iter().filter_map(|p| p.get(row)).sum::<f64>() / each.len() as f64)
            .collect_vec();
        let is_plausible = |found: &&Profile| {
            naming(found) > 0 || binary::skill(survey, &mean, found).is_some_and(|skill| skill > -0.5)
        };
        if let Some(found) = binary::outcome(survey, roles, &mean)?.filter(is_plausible) {
            return Ok(Some(found));
        }
    }
    Ok(numeric::outcome(survey, roles, &centre(survey, roles)))
}

/// The middle of a numeric prediction on the sampled rows.
pub(super) fn centre(survey: &Survey, roles: &Roles) -> Vec<f64> {
    let of = |keys: &[&dyn Spec]| -> Vec<&Profile> {
        keys.iter()
            .flat_map(|key| roles.values(*key))
            .filter_map(|name| survey.named(quantile_at(name).0))
            .collect()
    };
    let columns = [of(&[&MEAN, &MEMBER]), of(&[&QUANTILE, &LOWER, &UPPER])]
        .into_iter()
        .find(|columns| !columns.is_empty());
    row_means(&columns.unwrap_or_default())
}

/// The mean distance between two columns, on the rows that both fill.
pub(super) fn distance(a: &[f64], b: &[f64]) -> f64 {
    let (a, b) = paired(a, b);
    a.iter().zip(&b).map(|(a, b)| (a - b).abs()).sum::<f64>() / a.len() as f64
}

fn missing(survey: &Survey, roles: &Roles) -> Error {
    let others =
        survey.free(roles).into_iter().filter(|profile| profile.column.kind() != Kind::Date).collect_vec();
    let remark = match others.len() {
        0 => "Add one".to_owned(),
        _ => format!(
            "None of {} fits the prediction. Name one as “outcome”, or add one",
            quoted(titles(&others))
        ),
    };
    let message = format!(
        "There is no outcome column. {remark} that says what really happened in each row, such as 0 or 1."
    );
    Error::new(message)
        .with_choices(others.iter().filter(|_| others.len() <= 6).map(|profile| choose(profile)))
}

pub(super) fn choose(profile: &Profile) -> Choice {
    Choice::new(format!("The outcome is “{}”", profile.title()), [(OUTCOME.name, profile.title())])
}

/// A follow-up time beside a status means that some rows left the study before their outcome was known.
fn check_censoring(survey: &Survey, roles: &mut Roles, is_guessed: bool) -> Result<(), Error> {
    let is_status = |profile: &&Profile| {
        (profile.name.has("status censored censor cens fustat")
            || profile.name.is("event events dead death died osevent delta"))
            && survey.as_event(profile).is_some()
    };
    let is_follow_up = |profile: &&Profile| {
        let is_named = profile.name.is("time duration t os pfs") && !profile.numbers.is_sorted()
            || profile.name.has("futime tte followup survtime")
            || profile.name.has("survival surv follow os pfs event")
                && profile.name.has("time days months years");
        is_named
            && profile.share(|value| (0.0..1e5).contains(&value)) == 1.0
            && roles.value(&TIME) != Some(profile.title())
    };
    let Some((status, time)) =
        survey.profiles.iter().find(is_status).zip(survey.profiles.iter().find(is_follow_up))
    else {
        return Ok(());
    };
    let Some(outcome) = survey
        .of(roles, &OUTCOME)
        .filter(|outcome| [status.title(), time.title()].contains(&outcome.title()))
    else {
        return Ok(());
    };
    let text = format!(
        "“{}” and “{}” look like censored survival data, which is not supported: a row that left early would count as having no event.",
        time.title(),
        status.title()
    );
    if !is_guessed {
        roles.notices.push(Notice::warning(text));
        return Ok(());
    }
    let go_on = Choice::new("No row is censored: go on", [(OUTCOME.name, outcome.title())]);
    Err(Error::new(text + " Give the outcome at a fixed horizon, for rows followed that long.")
        .with_choices([go_on]))
}
