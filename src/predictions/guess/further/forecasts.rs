//! Guesses what a forecast is of: its series, the time that it is for, when it was made, and how far ahead.

use std::sync::Arc;

use itertools::Itertools;

use crate::predictions::forecasts::date_ranks;
use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::family::{columns, holds, those, titles};
use crate::predictions::guess::evidence::{Family, Profile, Survey};
use crate::predictions::names::ORIGIN_WORDS;
use crate::predictions::read::{case_count, case_ids, first_of_runs};
use crate::predictions::roles::{COMBINED, FILE_COLUMN, Notice, Roles, quoted};
use crate::predictions::tables::hub::target_stem;
use crate::settings::columns::*;
use crate::table::{Column, Kind, Values};
use crate::{Choice, Error};

const LEAD_NAMES: &str = "h lead leads leadtime leadhours leaddays step steps ahead lag";

const CLOCK_NAMES: &str =
    "t time ds period week day month year targettime targetweek targetperiod timeidx timeindex timestep";
/// A rolling backtest numbers its origins under these names.
const BACKTEST_NAMES: &str = "fold window cvwindow windowid";
const SERIES_WORDS: &str =
    "series unique item sku location loc region state country store station site zone geo";
const CALENDAR_WORDS: &str = "date time ds day week epiweek month quarter year season period hour";

/// The column that is added where a file gives both dates, but no horizon.
const STEPS_AHEAD: &str = "(steps ahead)";

/// With fewer origins, taking each as one cluster would leave nothing to test or to split.
const FEWEST_ORIGINS: usize = 10;
const FEWEST_PATHS: usize = 3;
const MOST_LEADS: usize = 1000;
const MOST_CHOICES: usize = 8;

/// A hub's target may hold the horizon, as "2 wk ahead inc death" does.
fn is_lead(column: &Profile) -> bool {
    let says_ahead =
        || column.levels().is_some_and(|levels| levels.names.iter().any(|name| target_stem(name) != name));
    let is_named = column.name.has("horizon ahead") || column.name.is(LEAD_NAMES);
    column.column.kind() != Kind::Date && (is_named || column.name.is("target") && says_ahead())
}

fn is_calendar(column: &Profile) -> bool {
    column.column.kind() == Kind::Date || column.name.has(CALENDAR_WORDS)
}

/// Comes before the time is guessed, which is then the date that a forecast is for.
pub fn dates(reading: &Candidate, survey: &Survey, roles: &mut Roles) {
    let mut dates = survey.free_where(roles, |own| own.column.kind() == Kind::Date);
    let is_origin = |own: &&Profile| own.name.is_origin() || own.name.is(BACKTEST_NAMES);
    let are_counted = dates.is_empty() && reading.is_number();
    let is_repeated = || is_forecast_again(reading, survey);
    if are_counted {
        dates = Some(counted_dates(survey, roles, &is_repeated))
            .filter(|all| all.iter().any(is_origin))
            .unwrap_or_default();
    }
    let (origins, targets): (Family, Family) = dates.into_iter().partition(is_origin);
    let is_timed = !origins.is_empty() || !targets.is_empty() || roles.has(&TIME);
    if !reading.is_number() {
        return;
    }
    // A booking's `lead_time` is a feature. Horizons come about equally often.
    let is_meant = |own: &Profile| {
        let counts = own.levels().and_then(|levels| levels.counts.iter().minmax().into_option());
        let is_even = counts.is_some_and(|(least, most)| 2 * least >= *most);
        own.name.has("horizon") || roles.is_long_forecast() || is_even && (is_timed || is_repeated())
    };
    // One path has a horizon of its own on every row.
    let is_few = |own: &Profile| {
        own.level_count() <= MOST_LEADS
            && (own.level_count() <= survey.table.rows() / 2
                || own.name.has("horizon") && own.range().1 <= own.level_count() as f64 && own.is_whole())
    };
    let leads = survey.free_where(roles, |own| is_lead(own) && is_few(own) && is_meant(own));
    let lead = leads.into_iter().min_by_key(|own| !own.name.has("horizon"));
    roles.assign(&LEAD, lead.map(Profile::title));
    if !is_timed && roles.has(&LEAD) {
        let series = survey.free_where(roles, |own| own.name.has(SERIES_WORDS) && own.is_categorical());
        // Under any name, the count that settles the outcome is the time that it is of.
        let settles = |own: &Profile| {
            !holds(&series, own)
                && is_repeated()
                && has_one_outcome(reading, &[&series[..], &[own]].concat(), survey.sampled, roles)
        };
        let counts_time =
            |own: &Profile| own.is_whole() && own.has_over(4) && (own.name.is(CLOCK_NAMES) || settles(own));
        let clocks = survey.free_where(roles, counts_time);
        survey.fill(roles, &TIME, |own| holds(&clocks, own));
    }
    let target = targets.into_iter().min_by_key(|own| !own.name.has("target valid ds"));
    let target = survey.of(roles, &TIME).or(target);
    let precedes = |origin: &&&Profile| {
        let times = |own: &Profile| moments(own.column, roles);
        // A nowcast is for a date before its origin, and comes with its horizon.
        roles.has(&LEAD)
            || target.and_then(times).zip(times(origin)).is_some_and(|(target, origin)| {
                survey.sampled.iter().all(|&row| {
                    target[row as usize].partial_cmp(&origin[row as usize]).is_none_or(|order| order.is_ge())
                })
            })
    };
    let is_plain = |own: &&&Profile| {
        roles.has(&LEAD) || !own.name.has("made created run base initial snapshot vintage") || is_repeated()
    };
    let origin = origins.iter().filter(is_plain).find(precedes).map(|own| own.title());
    roles.assign(&ORIGIN, origin);
    if roles.has(&ORIGIN) {
        let is_readable = |own: &&Profile| own.level_count() > 1 && own.column.times(&roles.settings).is_ok();
        let target = target.or(survey.of(roles, &ORIGIN).filter(|_| are_counted));
        roles.assign(&TIME, target.filter(is_readable).map(Profile::title));
    }
}

/// Whether the same outcome, of many digits, comes on several rows, as where it is forecast at several horizons.
fn is_forecast_again(reading: &Candidate, survey: &Survey) -> bool {
    let rows = (0..survey.table.rows().min(survey.sampled.len()) as u32).collect_vec();
    reading.outcome.first().is_some_and(|own| {
        let is_fine = own.share(|y| (y * 10.0).fract() != 0.0) > 0.5 && own.has_over(20);
        is_fine && 2 * case_count(&[own.column], &rows) < rows.len()
    })
}

/// Whole numbers that stand for dates, as steps or epiweeks do.
fn counted_dates<'a>(survey: &'a Survey, roles: &Roles, is_repeated: &dyn Fn() -> bool) -> Family<'a> {
    let has_horizon = survey.profiles.iter().any(|own| own.name.has("horizon"));
    survey.free_where(roles, |own| {
        let is_named = own.name.is(CLOCK_NAMES)
            || own.name.is("origin cutoff")
            || own.name.has("date")
            || own.name.is(BACKTEST_NAMES) && has_horizon
            || (own.name.is(BACKTEST_NAMES) && survey.profiles.iter().any(is_lead)
                || own.name.has("vintage origin issue"))
                && is_repeated();
        is_named && own.is_whole() && own.has_over(4)
    })
}

/// Dates, or the numbers that stand for them.
fn moments(column: &Column, roles: &Roles) -> Option<Values> {
    column
        .times(&roles.settings)
        .ok()
        .flatten()
        .or_else(|| Some(column.numbers(&roles.settings).ok()?.values))
}

/// Comes after the groups.
pub fn series(reading: &Candidate, survey: &Survey, roles: &mut Roles) -> Result<(), Error> {
    if !reading.is_number() {
        return Ok(());
    }
    check_targets(reading, survey, roles)?;
    check_copies(survey, roles)?;
    check_pooling(reading, survey, roles)?;
    if !roles.has_any(&[&TIME, &LEAD, &ORIGIN]) && !roles.is_long_forecast() {
        return Ok(());
    }
    let (ids, moments) = (survey.all_of(roles, &[&ID]), survey.all_of(roles, &[&TIME, &ORIGIN, &LEAD]));
    let models = survey.of(roles, &MODEL).map_or(1, Profile::level_count);
    let could_be = |own: &Profile| {
        let is_named = !roles.is_long_forecast() && own.name.has(SERIES_WORDS) && own.is_categorical();
        (holds(&ids, own) || is_named)
            && (2..=survey.table.rows() / models / 2).contains(&own.level_count())
            && !holds(&moments, own)
            && !is_calendar(own)
            && own.title() != FILE_COLUMN
    };
    let mut found = survey.free_where(roles, could_be);
    found.extend(survey.of(roles, &CLUSTER).filter(|own| could_be(own)));
    let is_new = |(at, own): &(usize, &&Profile)| !found[..*at].iter().any(|other| own.is_recoding_of(other));
    // Where only a time says so, these are series if each has one row at a time, and there is a band to draw.
    let moments = [&found[..], &survey.all_of(roles, &[&TIME, &MODEL])].concat();
    let are_series = || {
        reading.columns.len() > 1 && case_count(&columns(&moments), survey.sampled) == survey.sampled.len()
    };
    if !roles.has_any(&[&LEAD, &ORIGIN]) && !roles.is_long_forecast() && !are_series() {
        return Ok(());
    }
    roles.assign(&SERIES, found.iter().enumerate().filter(is_new).map(|(_, own)| own.title()));
    clusters(reading, survey, roles);
    count_steps(roles);
    let lead = roles.value(&LEAD).filter(|lead| {
        roles
            .find(lead)
            .is_ok_and(|own| own.labels(1).is_none() && own.labels(survey.table.rows() / 2).is_some())
    });
    if let Some(lead) = lead.map(String::from) {
        roles.groups.retain(|group| *group != lead);
        roles.groups.insert(0, lead);
    }
    Ok(())
}

/// Forecasts of one outcome go together. Where no outcome is forecast twice, those made at one time do.
#[inline(never)]
fn clusters(reading: &Candidate, survey: &Survey, roles: &mut Roles) {
    if !roles.is_open(&CLUSTER) {
        return;
    }
    let all = survey.all_of(roles, &[&SERIES, &TIME, &ORIGIN, &LEAD]);
    let rows = distinct_rows(&all, reading, survey, roles);
    let forecasts = case_count(&columns(&all), &rows);
    let (of_outcome, of_origin) =
        (survey.all_of(roles, &[&SERIES, &TIME]), survey.all_of(roles, &[&SERIES, &ORIGIN]));
    let of_value = [&survey.all_of(roles, &[&SERIES])[..], &reading.outcome].concat();
    let count = |key: &Family| case_count(&columns(key), &rows);
    let (key, what) = match () {
        () if count(&of_outcome) < forecasts
            && roles.has_any(&[&LEAD, &ORIGIN])
            && has_one_outcome(reading, &of_outcome, &rows, roles) =>
        {
            (of_outcome, "of one outcome")
        }
        // What is forecast may have no date of its own, as a year's growth has not. Its value then names it.
        () if all.iter().any(|own| own.name.has(ORIGIN_WORDS))
            && reading.outcome.first().is_some_and(|own| !own.is_whole())
            && 3 * count(&of_value) < forecasts =>
        {
            (of_value, "of one outcome")
        }
        () if is_one_path(reading, survey, roles) => (survey.all_of(roles, &[&SERIES]), "of one series"),
        () if !roles.has_any(&[&LEAD, &ORIGIN]) => return,
        () if roles.has(&ORIGIN) && (FEWEST_ORIGINS..forecasts).contains(&count(&of_origin)) => {
            (of_origin, "made at one time")
        }
        () => return,
    };
    roles.clustered_by = titles(&key).into_iter().map(String::from).collect();
    let text = format!(
        "Forecasts {what}, which share {}, err together. Tests and intervals take them as one cluster.",
        quoted(&roles.clustered_by)
    );
    roles.notices.push(Notice::note(text).or(Choice::new("Take them as independent", [(CLUSTER.name, "")])));
}

/// Whether each of several series is forecast along one path, on which each error is much like the one before.
fn is_one_path(reading: &Candidate, survey: &Survey, roles: &Roles) -> bool {
    let series = survey.all_of(roles, &[&SERIES]);
    let Some(outcome) = reading.outcome.first().filter(|_| !series.is_empty() && !roles.is_long_forecast())
    else {
        return false;
    };
    let ids = case_ids(&columns(&series), survey.sampled);
    let errors = outcome.numbers.iter().zip(&*reading.centre).map(|(y, centre)| y - centre);
    let mut paths = vec![Vec::new(); ids.iter().max().map_or(0, |&last| last as usize + 1)];
    ids.iter()
        .zip(errors)
        .filter(|(_, error)| error.is_finite())
        .for_each(|(&id, error)| paths[id as usize].push(error));
    let total = |of: fn(&[f64]) -> f64| paths.iter().map(|path| of(path)).sum::<f64>();
    // Von Neumann's ratio, within each series: 2 for errors that are independent, whatever its bias.
    let steps = total(|path| path.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum());
    let spread = total(|path| {
        let mean = path.iter().sum::<f64>() / path.len() as f64;
        path.iter().map(|error| (error - mean).powi(2)).sum()
    });
    let has_one_origin = survey.of(roles, &ORIGIN).is_none_or(Profile::is_constant);
    has_one_origin && paths.len() >= FEWEST_PATHS && ids.len() >= 8 * paths.len() && steps < spread
}

/// One row for each combination of these columns and the outcome, among the rows of the type that is read.
fn distinct_rows(key: &[&Profile], reading: &Candidate, survey: &Survey, roles: &Roles) -> Vec<u32> {
    let output =
        roles.settings.get(&OUTPUT_TYPE).and_then(|(column, name)| Some((survey.named(&column)?, name)));
    let types = output.as_ref().map(|(column, _)| *column);
    let all = columns(&[key, &reading.outcome, types.as_slice()].concat());
    let mut rows = first_of_runs(&all, survey.table.rows());
    if let Some((levels, name)) = output.as_ref().and_then(|(column, name)| Some((column.levels()?, name))) {
        let wanted = levels.position(name);
        rows.retain(|&row| Some(levels.at(row) as usize) == wanted);
    }
    let (mut ids, mut seen) = (case_ids(&all, &rows).into_iter(), 0);
    rows.retain(|_| ids.next().filter(|&id| id == seen).inspect(|_| seen += 1).is_some());
    rows
}

/// Whether rows that agree in these columns nearly always agree in their outcome, and the outcomes differ otherwise.
fn has_one_outcome(reading: &Candidate, key: &[&Profile], rows: &[u32], roles: &Roles) -> bool {
    let Some(Ok(outcome)) = reading.outcome.first().map(|own| own.column.numbers(&roles.settings)) else {
        return false;
    };
    let (mut firsts, mut repeats, mut changes) = (vec![f64::NAN; rows.len()], 0, 0);
    for (case, &row) in case_ids(&columns(key), rows).into_iter().zip(rows) {
        let (first, value) = (&mut firsts[case as usize], outcome.values[row as usize]);
        if first.is_nan() {
            *first = value;
        } else if !value.is_nan() {
            (repeats, changes) = (repeats + 1, changes + usize::from(*first != value));
        }
    }
    !key.is_empty() && changes * 20 < repeats
}

/// Numbers each forecast by how many of the file's dates lie after its origin, up to its own.
#[inline(never)]
fn count_steps(roles: &mut Roles) {
    let times = |key| moments(roles.column(key)?, roles);
    let is_wanted = roles.is_open(&LEAD) && roles.has(&ORIGIN) && roles.value(&TIME) != roles.value(&ORIGIN);
    let Some((targets, origins)) = is_wanted.then(|| times(&TIME).zip(times(&ORIGIN))).flatten() else {
        return;
    };
    let rank = date_ranks(&targets);
    let place = |date: f64| rank(date) as i64;
    let steps = targets.iter().zip(origins.iter()).map(|(&target, &origin)| {
        if (target - origin).is_nan() { String::new() } else { (place(target) - place(origin)).to_string() }
    });
    roles.set_table(Arc::new(roles.table.with_column(STEPS_AHEAD, steps)));
    roles.assign(&LEAD, [STEPS_AHEAD]);
}

/// Asks about a column that parts forecasts of the very same outcome. They may be other models', or be of other things
/// than the outcome, and pooling would hide either.
fn check_pooling(reading: &Candidate, survey: &Survey, roles: &Roles) -> Result<(), Error> {
    let (may_be_models, model) = (roles.is_open(&MODEL), survey.all_of(roles, &[&MODEL]));
    if !roles.is_long_forecast() || !may_be_models && (model.is_empty() || roles.is_given(&ID)) {
        return Ok(());
    }
    let ids = survey.all_of(roles, &[&ID]);
    let could_be = |own: &Profile| {
        let is_moment = is_calendar(own)
            || is_lead(own)
            || own.name.has(ORIGIN_WORDS)
            || roles.value(&LEAD) == Some(own.title());
        // Series of rare events can have the same outcomes throughout.
        let is_series =
            own.name.has(SERIES_WORDS) || survey.table.keys().iter().any(|key| key == own.title());
        !is_moment
            && !is_series
            && !roles.is_filtered(own.title())
            && (may_be_models || own.title() != FILE_COLUMN)
    };
    let all = [&ids[..], &model].concat();
    let rows = distinct_rows(&all, reading, survey, roles);
    let forecasts = case_count(&columns(&all), &rows);
    let parts_forecasts = |own: &&Profile| {
        let others = those(&all, |other| other.place != own.place && !other.is_recoding_of(own));
        case_count(&columns(&others), &rows) * 10 < forecasts * 9
            && has_one_outcome(reading, &others, &rows, roles)
    };
    let Some(column) = those(&ids, could_be).into_iter().take(MOST_CHOICES).find(parts_forecasts) else {
        return Ok(());
    };
    let name = column.title();
    let models = titles(&model).into_iter().chain([name]).join(COMBINED);
    let as_models = Choice::new("They are models: report on one, and compare", [(MODEL.name, models)]);
    let (first, later) = if may_be_models { (Some(as_models), None) } else { (None, Some(as_models)) };
    let pooled = match may_be_models {
        true => Choice::new("Pool the rows", [(MODEL.name, "")]),
        false => Choice::new("Pool the rows", titles(&ids).into_iter().map(|id| (ID.name, id))),
    };
    let values = column.levels().into_iter().flat_map(|levels| &levels.names).take(MOST_CHOICES);
    let only =
        values.map(|value| roles.keeping(format!("The outcomes are those of “{value}”"), name, &[value]));
    let message =
        format!("The same outcome is forecast for several values of “{name}”. What are those values?");
    Err(Error::new(message).with_choices(first.into_iter().chain(only).chain(later).chain([pooled])))
}

/// scoringutils appends transformed copies of the forecasts, and says so in `scale`.
fn check_copies(survey: &Survey, roles: &Roles) -> Result<(), Error> {
    let ids = survey.all_of(roles, &[&ID]);
    let column = ids.into_iter().find(|own| own.name.is("scale") && !roles.is_filtered(own.title()));
    let Some((column, scales)) = column.and_then(|own| Some((own.title(), own.levels()?))) else {
        return Ok(());
    };
    if scales.position("natural").is_none() {
        return Ok(());
    }
    let only = scales
        .names
        .iter()
        .take(MOST_CHOICES)
        .map(|own| roles.keeping(format!("Score “{own}”"), column, &[own]));
    Err(Error::new(format!(
        "The forecasts come on several scales, {}. Which is to be scored?",
        quoted(&scales.names)
    ))
    .with_choices(only))
}

/// Asks which target a file of outcomes is for, if it does not say and several were forecast.
fn check_targets(reading: &Candidate, survey: &Survey, roles: &Roles) -> Result<(), Error> {
    let keys = survey.table.keys();
    let is_target = |own: &&Profile| own.name.is("target targetvariable targettype") && !own.has_numbers();
    let target =
        survey.profiles.iter().find(is_target).filter(|_| !keys.is_empty() && roles.is_long_forecast());
    let Some((target, outcome)) = target.zip(reading.outcome.first()) else { return Ok(()) };
    let name = target.title();
    let Some(levels) = target.levels().filter(|_| !keys.iter().any(|key| key == name)) else { return Ok(()) };
    let mut is_met = vec![false; levels.names.len()];
    for row in (0..survey.table.rows()).filter(|&row| !outcome.column.is_missing(row)) {
        is_met.get_mut(levels.at(row as u32) as usize).into_iter().for_each(|is_met| *is_met = true);
    }
    let met =
        levels.names.iter().zip(is_met).filter_map(|(name, is_met)| is_met.then_some(name)).collect_vec();
    let stems = met.iter().map(|name| target_stem(name)).unique().collect_vec();
    if stems.len() < 2 || roles.is_filtered(target.title()) {
        return Ok(());
    }
    let choice = |stem: &&str| {
        let own = met.iter().copied().filter(|own| target_stem(own) == *stem).collect_vec();
        roles.keeping(format!("It is “{stem}”"), name, &own)
    };
    let message = format!(
        "The forecasts are of {}, and the file of outcomes does not say which “{}” is. Which is it?",
        quoted(&stems),
        outcome.title()
    );
    Err(Error::new(message).with_choices(stems.iter().take(MOST_CHOICES).map(choice)))
}
