//! Guesses how a file stacks its rows: several models, members or files over the same cases.

use itertools::Itertools;

use super::survey::{Profile, Survey, titles};
use crate::Choice;
use crate::predictions::labels::all_labels;
use crate::predictions::read::case_ids;
use crate::predictions::roles::{FILE_COLUMN, Notice, Roles, quoted};
use crate::settings::columns::*;
use crate::table::Kind;

const MEMBER_NAMES: &str =
    "member memberid pass passid mcpass dropoutpass draw sample mcsample seed run ensemblemember replicate";
const MODEL_NAMES: &str = "model modelname modelid forecaster";
const MODEL_HINTS: &str =
    "model version variant method algorithm estimator classifier system source forecast forecaster";

pub(super) fn guess(survey: &Survey, roles: &mut Roles) {
    if let Some(member) = member_column(survey, roles) {
        roles.assign(&MEMBER_ID, [member.title()]);
        let as_models =
            Choice::new("Compare them as rival models", [(MEMBER_ID.name, ""), (MODEL.name, member.title())]);
        let text = format!(
            "Each value of “{}” is taken as a member of one ensemble, whose mean is the prediction.",
            member.title()
        );
        roles.notices.push(Notice::note(text).or(as_models));
    } else if let Some(model) = model_column(survey, roles) {
        roles.assign(&MODEL, [model.title()]);
        let names = model.levels.as_ref().map(|levels| quoted(&levels.names)).unwrap_or_default();
        let notice = Notice::note(format!(
            "“{}” names stacked models: {names}. The report is about one, and compares it with the rest.",
            model.title()
        ));
        let as_members = Choice::new(
            "Treat them as members of one ensemble",
            [(MODEL.name, ""), (MEMBER_ID.name, model.title())],
        );
        roles.notices.push(notice.or(as_members).or(Choice::new("Pool the rows", [(MODEL.name, "")])));
    }
    if survey.free(roles).iter().any(|profile| profile.title() == FILE_COLUMN && profile.level_count() == 2) {
        roles.assign(&SPLIT, [FILE_COLUMN]);
    }
    if roles.is_open(&ID) {
        let ids = match survey.of(roles, &MEMBER_ID).or(survey.of(roles, &MODEL)) {
            _ if roles.has(&QUANTILE_LEVEL) => describing_columns(survey, roles),
            Some(layers) => naming_columns(survey, roles, layers),
            None => Vec::new(),
        };
        roles.assign(&ID, titles(&ids));
    }
}

pub(super) fn has_members(survey: &Survey, roles: &Roles) -> bool {
    member_column(survey, roles).is_some()
}

fn member_column<'a, 't>(survey: &'a Survey<'t>, roles: &Roles) -> Option<&'a Profile<'t>> {
    let is_member = |profile: &&Profile| {
        (profile.name.is(MEMBER_NAMES) || profile.title() == FILE_COLUMN)
            && repeats_cases(survey, roles, profile)
    };
    let is_possible = roles.is_open(&MEMBER_ID)
        && !roles.has(&MEMBER)
        && !roles.has(&QUANTILE)
        && !roles.has(&CONFIDENCE)
        && !roles.has(&LOWER);
    survey.free(roles).into_iter().filter(|_| is_possible).find(is_member)
}

fn model_column<'a, 't>(survey: &'a Survey<'t>, roles: &Roles) -> Option<&'a Profile<'t>> {
    let is_model = |profile: &&Profile| {
        let is_hub = profile.name.is(MODEL_NAMES) && roles.has(&QUANTILE_LEVEL) && profile.level_count() > 1;
        is_hub
            || (profile.name.has(MODEL_HINTS) || profile.title() == FILE_COLUMN)
                && repeats_cases(survey, roles, profile)
    };
    survey.free(roles).into_iter().filter(|_| roles.is_open(&MODEL)).find(is_model)
}

/// Whether each value of the column goes over the same cases: by their ids, or else by their run of outcomes.
fn repeats_cases(survey: &Survey, roles: &Roles, layers: &Profile) -> bool {
    let Some(levels) = layers.levels.as_ref().filter(|levels| (2..=1000).contains(&levels.names.len()))
    else {
        return false;
    };
    let outcomes = roles.column(&OUTCOME).map(|column| all_labels(column).codes);
    let outcome = |row: u32| outcomes.as_ref().map(|codes| codes[row as usize]);
    let ids = naming_columns(survey, roles, layers);
    if !ids.is_empty() {
        let cases = case_ids(&ids.iter().map(|id| id.column).collect_vec(), &survey.rows);
        return cases.iter().zip(&survey.rows).map(|(case, &row)| (case, outcome(row))).unique().count()
            == cases.iter().unique().count();
    }
    let mut runs = vec![Vec::new(); levels.names.len()];
    survey.rows.iter().for_each(|&row| {
        runs.get_mut(levels.at(row) as usize).into_iter().for_each(|run| run.push(outcome(row)))
    });
    runs.iter().all_equal() && runs[0].len() > 1
}

/// The free columns that could take part in naming a case: not measurements, and not unique to a row.
fn describing_columns<'a, 't>(survey: &'a Survey<'t>, roles: &Roles) -> Vec<&'a Profile<'t>> {
    let describes = |profile: &&Profile| {
        let is_label = profile.column.kind() != Kind::Number || profile.is_whole();
        is_label
            && profile.column.labels(roles.table.rows() - 1).is_some()
            && profile.level_count() > 1
            && !profile.name.is("type outputtype")
            && !profile.is_named_prediction()
    };
    let mut columns = survey.free(roles).into_iter().filter(describes).collect_vec();
    columns.extend(survey.of(roles, &TIME));
    columns
}

/// One column, or else all the describing ones together, that names each case once within a layer and again in the others.
fn naming_columns<'a, 't>(survey: &'a Survey<'t>, roles: &Roles, layers: &Profile) -> Vec<&'a Profile<'t>> {
    if roles.has(&ID) {
        return survey.all_of(roles, &ID);
    }
    let mut columns = describing_columns(survey, roles);
    columns.retain(|profile| profile.title() != layers.title());
    let distinct = |columns: &[&Profile]| {
        let ids = case_ids(&columns.iter().map(|profile| profile.column).collect_vec(), &survey.rows);
        ids.into_iter().max().map_or(0, |last| last as usize + 1)
    };
    // A few repeated or missing rows must not hide the layout: reading then names the case at fault.
    let names_cases = |ids: &Vec<&Profile>| {
        let rows = survey.rows.len();
        !ids.is_empty()
            && distinct(ids) * 4 <= rows * 3
            && distinct(&[ids, &[layers][..]].concat()) * 10 >= rows * 9 - rows.min(10)
    };
    let alone = columns
        .iter()
        .filter(|profile| profile.level_count() >= survey.rows.len() / layers.level_count().max(1) / 2)
        .map(|profile| vec![*profile]);
    alone.chain([columns.clone()]).find(names_cases).unwrap_or_default()
}
