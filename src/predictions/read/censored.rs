//! Reads a risk by a horizon, a follow-up time and a status.

use std::sync::Arc;

use super::GatherModel;
use super::binary::{LARGEST_LOGIT, falls_with};
use super::scale::to_probabilities;
use super::screen::{Cells, Screen};
use super::status::Status;
use crate::predictions::names::Name;
use crate::predictions::roles::{Notice, Roles, reread};
use crate::predictions::{Censored, Event, Model, Predictions, codes};
use crate::settings::columns::*;
use crate::settings::key::Spec;
use crate::stats::survival::{End, FollowUp};
use crate::stats::{Rows, complement, sigmoid};
use crate::table::Column;
use crate::{Choice, Error};

/// With fewer rows left at the horizon, the observed risk is unsteady.
const FEWEST_AT_RISK: u64 = 20;
/// In horizons. Past these, the two are likely to be on different clocks.
const EARLIEST_START: f64 = 2.0;
const LONGEST_FOLLOW_UP: f64 = 100.0;

/// With so few whole steps to the horizon, their rounding matters.
const FEWEST_STEPS: f64 = 10.0;
/// With up to so many, it may decide a verdict.
const MOST_STEPS: f64 = 24.0;

#[inline(never)]
pub(super) fn read<'r>(screen: &mut Screen<'r>) -> Result<GatherModel<'r>, Error> {
    let roles = screen.roles;
    let keys: [&dyn Spec; 3] = [&SURVIVAL, &LOGIT, &PROBABILITY];
    let score = keys.into_iter().find_map(|key| Some((key, roles.column(key)?)));
    let (Some((key, score)), Some(time), Some(outcome), Some(horizon), true) = (
        score,
        roles.column(&DURATION),
        roles.column(&OUTCOME),
        roles.settings.get(&HORIZON),
        screen.layout.layers.is_empty(),
    ) else {
        return Err(Error::new(
            "Censored outcomes need one risk or chance of surviving for each row, with a “duration”, an “outcome” and a \
             “horizon”.",
        ));
    };
    let (mut score, time, status) =
        (screen.cells(score)?, screen.cells(time)?, Status::read(outcome, roles)?);
    screen.require_outcome(outcome, "not a status", |row| status.at(row).is_some());
    check_empty(screen, &time, outcome)?;
    check_times(screen, &time, &status, horizon)?;
    let step = step_of(&time, horizon);
    screen.notices.extend(step.filter(|step| horizon <= FEWEST_STEPS * step).map(|step| Notice::warning(format!(
"“{}” is in whole units of {step}, and the horizon is only {horizon}. The figures take the times as exact. If they were \
rounded down, the observed risk is too high, and if up, too low.", time.column.name()))));
    // NaN where it is not known.
    let by_horizon = |row: u32| match (status.at(row), time.values[row as usize]) {
        (Some(End::Event), time) if time <= horizon => 1.0,
        (Some(end), time) if end == End::Competing || time >= horizon => 0.0,
        _ => f64::NAN,
    };
    let is_survival = roles.has(&SURVIVAL);
    if roles.has(&LOGIT) {
        screen.require(&score, "a number", |z| !z.is_nan());
        score.map(|z| z.clamp(-LARGEST_LOGIT, LARGEST_LOGIT));
    } else {
        let known = || (0..roles.table.rows() as u32).map(by_horizon).filter(|y| !y.is_nan());
        let rate = || (f64::from(is_survival) - known().sum::<f64>() / known().count() as f64).abs();
        to_probabilities(screen, std::slice::from_mut(&mut score), rate)?;
    }
    if is_survival {
        score.map(complement);
        if !status.competing.is_empty() {
            screen.notices.push(Notice::warning(format!(
                "One minus “{}” is taken as the risk of “{}” alone. That is wrong if it is the chance of no event of any kind.",
                score.column.name(),
                status.event
            )));
        }
    }
    if !roles.has(&POSITIVE) && !roles.has(&LOGIT) {
        status.confirm_event(&score.values, &|row| time.values[row] <= horizon)?;
    }
    // A status that is read the wrong way round shows most plainly with the times set aside.
    let at_any_time = |row: u32| status.at(row).map_or(f64::NAN, |end| f64::from(end == End::Event));
    // So does censoring that takes the high risks first, but the risks then still rise with the events.
    let rises = || falls_with(&score, |row| -by_horizon(row));
    if falls_with(&score, by_horizon)
        || status.competing.is_empty() && falls_with(&score, at_any_time) && !rises()
    {
        let doubt = backwards(roles, key, &score, &status);
        let is_given = roles.as_given().value(key) == roles.value(key);
        screen.notices.push(is_given.then(|| Notice::from(&doubt)).ok_or(doubt)?);
    }
    screen.notices.extend(status.notices.iter().cloned());
    let [weight, count] =
        [&WEIGHT, &COUNT].map(|key| roles.column(key).and_then(|column| screen.cells(column).ok()));
    Ok(Box::new(move |kept| {
        let ends: Vec<End> = kept.known_rows().iter().filter_map(|&row| status.at(row)).collect();
        let times = kept.values(&time);

        let [weight, count] = [weight, count].map(|cells| cells.map(|cells| kept.values(&cells)));
        let rows = Rows::weighted(kept.known, count.as_deref(), weight.as_deref());
        let follow_up = FollowUp::new(&times[..kept.known], &ends, horizon, rows);
        // `check` refuses rows that end before the horizon.
        let y = follow_up.outcomes(rows).unwrap_or_default();
        let (score, y) = (kept.values(&score), Arc::new(y));
        let risk = match roles.has(&LOGIT) {
            true => {
                Event { p: Arc::new(score.iter().copied().map(sigmoid).collect()), y, logit: Some(score) }
            }
            false => Event { p: score, y, logit: None },
        };
        let model = Censored {
            risk,
            follow_up: Arc::new(follow_up),
            horizon,
            step,
            event: status.event,
            competing: status.competing,
        };
        (Model::Censored(model), None)
    }))
}

/// The least time, if all the others are multiples of it, and few reach the horizon.
fn step_of(time: &Cells, horizon: f64) -> Option<f64> {
    let step = time.iter().filter(|own| *own > 0.0).fold(f64::INFINITY, f64::min);
    // A year may be 365 days or 366.
    let is_multiple =
        |own: f64| !(0.0..=2.0 * horizon).contains(&own) || (own / step - (own / step).round()).abs() < 0.02;
    ((1.0..=MOST_STEPS).contains(&(horizon / step)) && time.iter().all(is_multiple)).then_some(step)
}

/// Leaving out the rows that left early is the very bias that these methods avoid.
fn check_empty(screen: &Screen, time: &Cells, status: &Column) -> Result<(), Error> {
    let is_followed = |row: &&u32| status.is_missing(**row as usize) && time.values[**row as usize] > 0.0;
    let count = time.rows.iter().filter(is_followed).count();
    if count <= 5 || count * 50 <= time.rows.len() || screen.roles.settings.get(&EMPTY_OUTCOME).is_some() {
        return Ok(());
    }
    let message = format!(
        "{count} rows have a follow-up time, and no “{}”. What does an empty status mean?",
        status.name()
    );
    Err(Error::new(message).with_choices([
        Choice::new("The row is censored at its time", [(EMPTY_OUTCOME.name, EmptyOutcome::Negative)]),
        Choice::new("It is not known: leave the row out", [(EMPTY_OUTCOME.name, EmptyOutcome::Waiting)]),
    ]))
}

/// A row with a status needs a time, and a negative one is a fault in the file that could well touch the other rows too.
fn check_times(screen: &mut Screen, time: &Cells, status: &Status, horizon: f64) -> Result<(), Error> {
    let (roles, name) = (screen.roles, time.column.name());
    let is_skipping = roles.settings.get(&BAD_ROWS) == Some(BadRows::Skip);
    let mut negative = time.rows.iter().filter(|&&row| time.values[row as usize] < 0.0);
    if let Some(&row) = negative.next().filter(|_| !is_skipping) {
        let cell = time.column.text(row as usize);
        let message = format!(
            "The follow-up time “{name}” is negative in {} of the rows: line {} has “{cell}”. Follow-up runs from the \
             prediction to the event or the last contact, so check how it was worked out.",
            1 + negative.count(),
            roles.table.line(row as usize)
        );
        let as_code =
            cell.parse().is_ok_and(codes::is_code).then(|| codes::means_none(name, &cell, &roles.settings));
        let skip = Choice::new("Leave those rows out", [(BAD_ROWS.name, BadRows::Skip)]);
        return Err(Error::new(message).with_choices(as_code.into_iter().chain([skip])));
    }
    codes::check(time.column, &time.values, roles)?;
    let of_censored = time.rows.iter().filter(|&&row| status.at(row) == Some(End::Censored));
    let is_filler = |time: f64| {
        time == 0.0 || codes::is_code(time) && time > 2.0 * horizon || time == 99.0 && time > 5.0 * horizon
    };
    let (mut filler, mut filled, mut censored) = (0.0, 0, 0);
    for own in of_censored.map(|&row| time.values[row as usize]) {
        censored += 1;
        if is_filler(own) {
            (filler, filled) = (own, filled + 1);
        }
    }
    if filled > 5 && filled * 10 > censored * 9 {
        return Err(Error::new(format!(
            "“{name}” is {filler} for {filled} of the {censored} rows with no event. Those need the time of their last contact, in the same column."
        )));
    }
    let is_usable = |time: f64| (0.0..f64::INFINITY).contains(&time);
    let mut lacking = [0; 2];
    for (case, &row) in time.rows.iter().enumerate().filter(|&(case, _)| !is_usable(time.at(case))) {
        let Some(end) = status.at(row) else { continue };
        lacking[usize::from(end == End::Censored)] += 1;
        let fault = if time.column.is_missing(row as usize) { "empty" } else { "not a time of 0 or more" };
        screen.reject_cell(case, time.column, row, fault);
    }
    let is_bound = |&&row: &&u32| {
        let text = time.column.text(row as usize);
        text.starts_with(['>', '≥']) || text.ends_with('+')
    };
    if let Some(&row) = time
        .rows
        .iter()
        .filter(|&&row| time.values[row as usize].is_nan())
        .find(is_bound)
        .filter(|_| !is_skipping)
    {
        return Err(Error::new(format!(
            "“{name}” holds a bound, such as “{}” on line {}. Write it as a plain number, and mark that row as censored there.",
            time.column.text(row as usize),
            roles.table.line(row as usize)
        )));
    }
    // A time that only the events have, or only the others, would leave a biased sample.
    let [fewer, more] = [lacking[0].min(lacking[1]), lacking[0].max(lacking[1])];
    if more > 5 && more * 200 > time.rows.len() && fewer * 20 < more && !is_skipping {
        let whose = if lacking[1] == more { "are censored" } else { "had an event" };
        let message = format!(
            "“{name}” gives no time for {more} rows that {whose}. Leaving them out would bias the observed risk. Give each \
             row the time of its event or last contact, or {horizon} if it is known to have had no event by then."
        );
        return Err(Error::new(message)
            .with_choices([Choice::new("Leave them out all the same", [(BAD_ROWS.name, BadRows::Skip)])]));
    }

    Ok(())
}

fn backwards(roles: &Roles, key: &dyn Spec, score: &Cells, status: &Status) -> Error {
    let name = score.column.name();
    let is_survival = key.name() == SURVIVAL.name;
    let (other, meaning): (&dyn Spec, _) = if is_survival {
        (&PROBABILITY, "the risk of the event")
    } else {
        (&SURVIVAL, "the chance of surviving")
    };
    let message = format!(
        "Read as {}, “{name}” is {} for the rows with the event “{}”. Is it the other way round?",
        if is_survival { "a chance of surviving" } else { "a risk" },
        if is_survival { "higher" } else { "lower" },
        status.event
    );
    let is_given = roles.as_given().value(key) == Some(name);
    let choices = [
        (key.name() != LOGIT.name).then(|| reread(roles, format!("“{name}” is {meaning}"), other, [name])),
        status.swapped(),
        (!is_given).then(|| reread(roles, "It is read rightly", key, [name])),
    ];
    Error::new(message).with_choices(choices.into_iter().flatten())
}

/// Refuses a horizon that the rows in use do not reach, and warns when few do.
pub(super) fn check(predictions: &mut Predictions) -> Result<(), Error> {
    let roles = &predictions.roles;
    let Some(model) = predictions.model.censored() else {
        let unused = [HORIZON.name, CENSORED.name]
            .into_iter()
            .filter(|key| roles.settings.raw(key).iter().any(|own| !own.is_empty()));
        let notices = unused.map(|key| {
            let text = format!("“{key}” has no effect here, since the outcomes are not read as censored.");
            Notice::warning(text).or(Choice::new("Remove it", [(key, "")]))
        });
        predictions.notices.extend(notices.collect::<Vec<_>>());
        return Ok(());
    };
    let (name, horizon) = (roles.value(&DURATION).unwrap_or_default(), model.horizon);
    let last = (0..predictions.known).map(|case| model.follow_up.time(case)).fold(0.0, f64::max);
    if last < horizon || model.risk.y.is_empty() {
        let units = if Name::new(name).has("years months weeks days") {
            ""
        } else {
            ", and that it is in the same units"
        };
        return Err(Error::new(format!(
            "The horizon, {horizon}, is past the last follow-up: “{name}” ends at {last}, so the risk by then cannot be \
             observed. Check that the horizon is the time that the prediction is for{units}."
        )));
    }
    // Later rows have had less follow-up, so nothing may divide the rows by time.
    if let Some(time) = predictions.time.take() {
        let text = format!(
            "“{}” is not used as the time, since censored outcomes are not monitored. The follow-up time is the “duration”.",
            time.column
        );
        predictions.notices.push(Notice::warning(text).or(Choice::new("Remove it", [(TIME.name, "")])));
    }
    let [_, _, censored, survived] = model.follow_up.tally(predictions.rows());
    let times = predictions.numbers(name).unwrap_or_default();
    let times = || times.iter().take(predictions.known).copied();
    let (first, longest) = (times().fold(f64::INFINITY, f64::min), times().fold(0.0, f64::max));
    let advice = format!(
        "Check that the horizon is in the units of “{name}”, and that this is counted from each prediction."
    );
    if first > EARLIEST_START * horizon {
        return Err(Error::new(format!(
            "The horizon, {horizon}, is long before any follow-up ends: “{name}” starts at {first}. {advice}"
        )));
    }
    if longest > LONGEST_FOLLOW_UP * horizon {
        predictions.notices.push(Notice::warning(format!(
            "The horizon is under a hundredth of the longest follow-up. {advice}"
        )));
    }
    if survived < FEWEST_AT_RISK && censored > 0 {
        predictions.notices.push(Notice::warning(format!(
            "Fewer than {FEWEST_AT_RISK} rows are still at risk at the horizon, so the observed risk rests on very few."
        )));
    }
    Ok(())
}
