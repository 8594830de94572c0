//! Guesses how a file stacks its rows: several models, members or files over the same cases.

use itertools::Itertools;

use super::family::{Family, titles};
use super::profile::Profile;
use super::survey::Survey;
use crate::Choice;
use crate::predictions::labels::all_labels;
use crate::predictions::read::case_ids;
use crate::predictions::roles::{FILE_COLUMN, Notice, Roles, quoted};
use crate::settings::columns::*;
use crate::table::Kind;

const MEMBER_NAMES: &str = "member memberid pass passid mcpass dropoutpass draw drawid sample sampleid mcsample seed run \
 ensemblemember replicate";
const MODEL_NAMES: &str = "model modelname modelid forecaster";
const MODEL_HINTS: &str =
    "model version variant method algorithm estimator classifier system source forecast forecaster";
const MOST_LAYERS: usize = 1000;

pub(super) fn guess(survey: &Survey, roles: &mut Roles) {
    if let Some(member) = member_column(survey, roles).map(Profile::title) {
        roles.assign(&MEMBER_ID, [member]);
        let text = format!(
            "Each value of “{member}” is taken as a member of one ensemble, whose mean is the prediction."
        );
        let as_models =
            Choice::new("Compare them as rival models", [(MEMBER_ID.name, ""), (MODEL.name, member)]);
        roles.notices.push(Notice::note(text).or(as_models));
    } else if let Some(model) = model_column(survey, roles) {
        roles.assign(&MODEL, [model.title()]);
        roles.notices.push(announce_models(roles, model));
    }
    survey.fill(roles, &SPLIT, |profile| profile.title() == FILE_COLUMN && profile.level_count() == 2);
    if roles.is_open(&ID) {
        let ids = match survey.all_of(roles, &[&MEMBER_ID, &MODEL]).first() {
            _ if roles.has(&QUANTILE_LEVEL) => describing_columns(survey, roles),
            Some(layers) => naming_columns(survey, roles, layers),
            None => Vec::new(),
        };
        roles.assign(&ID, titles(&ids));
    }
}

/// Quantile forecasts can be neither averaged as members nor pooled.
fn announce_models(roles: &Roles, model: &Profile) -> Notice {
    let (column, names) = (model.title(), model.levels.iter().flat_map(|levels| &levels.names));
    let notice = Notice::note(format!(
        "“{column}” names stacked models: {}. The report is about one, and compares it with the rest.",
        quoted(names)
    ));
    if !can_be_members(roles) {
        return notice;
    }
    let as_members =
        Choice::new("Treat them as members of one ensemble", [(MODEL.name, ""), (MEMBER_ID.name, column)]);
    notice.or(as_members).or(Choice::new("Pool the rows", [(MODEL.name, "")]))
}

pub(super) fn has_members(survey: &Survey, roles: &Roles) -> bool {
    member_column(survey, roles).is_some()
}

fn can_be_members(roles: &Roles) -> bool {
    !roles.has_any(&[&MEMBER, &QUANTILE, &CONFIDENCE, &LOWER])
}

fn member_column<'a>(survey: &'a Survey, roles: &Roles) -> Option<&'a Profile<'a>> {
    survey.find_for(roles, &MEMBER_ID, |profile| {
        let is_named = profile.name.is(MEMBER_NAMES) || profile.title() == FILE_COLUMN;
        is_named && can_be_members(roles) && repeats_cases(survey, roles, profile)
    })
}

/// In a forecast hub's file, the models need not cover the same cases.
fn model_column<'a>(survey: &'a Survey, roles: &Roles) -> Option<&'a Profile<'a>> {
    survey.find_for(roles, &MODEL, |profile| {
        let is_hub = profile.name.is(MODEL_NAMES) && roles.has(&QUANTILE_LEVEL) && profile.level_count() > 1;
        let is_named = profile.name.has(MODEL_HINTS) || profile.title() == FILE_COLUMN;
        is_hub || is_named && repeats_cases(survey, roles, profile)
    })
}

/// Whether each value of the column goes over the same cases: by their ids, or else by their run of outcomes.
fn repeats_cases(survey: &Survey, roles: &Roles, layers: &Profile) -> bool {
    let Some(levels) =
        layers.levels.as_ref().filter(|levels| (2..=MOST_LAYERS).contains(&levels.names.len()))
    else {
        return false;
    };
    let outcomes = roles.column(&OUTCOME).map(all_labels);
    let outcome = |&row: &u32| outcomes.as_ref().map(|labels| labels.code(row as usize));
    let ids = naming_columns(survey, roles, layers);
    if ids.is_empty() {
        let runs = survey.rows.iter().map(|row| (levels.at(*row), outcome(row))).into_group_map();
        return runs.values().all_equal() && runs.values().all(|run| run.len() > 1);
    }
    let cases = cases(survey, &ids);
    let with_outcomes = cases.iter().zip(survey.rows.iter().map(outcome));
    with_outcomes.unique().count() == cases.iter().unique().count()
}

fn cases(survey: &Survey, ids: &[&Profile]) -> Vec<u32> {
    case_ids(&ids.iter().map(|id| id.column).collect_vec(), &survey.rows)
}

/// The columns that could take part in naming a case: not measurements, and not unique to a row.
fn describing_columns<'a>(survey: &'a Survey, roles: &Roles) -> Family<'a> {
    let mut columns = survey.free_where(roles, |profile| {
        (profile.column.kind() != Kind::Number || profile.is_whole())
            && profile.level_count() > 1
            && !profile.name.is("type outputtype")
            && (!profile.is_named_prediction() || profile.name.has("date time week horizon"))
            && profile.column.labels(roles.table.rows() - 1).is_some()
    });
    columns.extend(survey.of(roles, &TIME));
    columns
}

/// One column, or else all the describing ones together, that names each case once within a layer and
/// again in the others.
fn naming_columns<'a>(survey: &'a Survey, roles: &Roles, layers: &'a Profile<'a>) -> Family<'a> {
    if roles.has(&ID) {
        return survey.all_of(roles, &[&ID]);
    }
    let mut columns = describing_columns(survey, roles);
    columns.retain(|profile| profile.title() != layers.title());
    let rows = survey.rows.len();
    let distinct =
        |ids: &[&Profile]| cases(survey, ids).into_iter().max().map_or(0, |last| last as usize + 1);
    // A few repeated or missing rows must not hide the layout: reading then names the case at fault.
    let names_cases = |ids: &Family<'a>| {
        let with_layers = [ids, &[layers][..]].concat();
        !ids.is_empty()
            && distinct(ids) * 4 <= rows * 3
            && distinct(&with_layers) * 10 >= rows * 9 - rows.min(10)
    };
    let fewest_values = rows / layers.level_count().max(1) / 2;
    let alone = columns.iter().filter(|profile| profile.level_count() >= fewest_values);
    alone.map(|profile| vec![*profile]).chain([columns.clone()]).find(names_cases).unwrap_or_default()
}
