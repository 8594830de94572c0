//! Guesses the split, weights, counts and the time.

use crate::predictions::names::Name;
use itertools::Itertools;

use crate::predictions::Side;
use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::family::{columns, holds};
use crate::predictions::guess::evidence::{Fit, Profile, Survey, distance};
use crate::predictions::labels::truth;
use crate::predictions::read::case_count;
use crate::predictions::roles::{FILE_COLUMN, Notice, Roles, quoted};
use crate::settings::columns::*;
use crate::settings::key::Spec;
use crate::stats::Ordered;
use crate::table::Kind;
use crate::{Choice, Error};

const MOST_PARTS: usize = 12;

pub fn split(survey: &Survey, roles: &mut Roles) {
    let is_named = |column: &Profile| {
        column.name.has("split set subset partition dataset stage phase role sample part")
            || column.title() == FILE_COLUMN
    };
    survey.fill(roles, &SPLIT, |column| {
        let is_flag = Side::of(column.title(), "yes") != Side::Neither
            && !column.name.is("test training")
            && column.has_usual_sides();
        let levels = Some(column).filter(|own| own.column.kind() == Kind::Text || is_flag);
        let levels = levels.and_then(Profile::levels);
        let Some(levels) = levels.filter(|levels| levels.names.len() <= MOST_PARTS) else { return false };
        if levels.names.iter().all(|name| truth(name).is_some()) {
            return is_flag && levels.names.len() == 2;
        }
        let sides = levels.names.iter().map(|name| Side::named(name)).collect_vec();
        let is_all_sides = levels.nearly_all(|level| sides[level] != Side::Neither);
        let has_test = sides.contains(&Side::Test);
        if column.title() != FILE_COLUMN && are_datasets(&levels.names, &sides) {
            return false;
        }
        !sides.iter().filter(|&&side| side != Side::Neither).all_equal()
            && (is_all_sides && (is_named(column) || has_test)
                || is_named(column) && has_test && column.title() != FILE_COLUMN)
    });
    let looks_meant = |column: &Profile| {
        column.name.is("split partition") && (2..=MOST_PARTS).contains(&column.level_count())
    };
    if let Some(column) = survey.find_for(roles, &SPLIT, looks_meant) {
        roles.notices.push(Notice::note(format!(
            "“{}” is not used as the split, since {} do not say which rows are for calibration and which for testing.",
            column.title(),
            quoted(column.levels().iter().flat_map(|levels| &levels.names))
        )));
    }
}

/// Whether the two sides are parts of different things, as `boolq_valid` and `sciq_test` are.
fn are_datasets(labels: &[impl AsRef<str>], sides: &[Side]) -> bool {
    let subject = |label: &str| {
        let name = Name::new(label);
        let words =
            name.others(&["set data split part fold held hold out final inner outer internal external"]);
        words.filter(|word| !Name::is_number(word) && Side::named(word) == Side::Neither).join(" ")
    };
    let [fitted, judged] = [Side::Calibration, Side::Test].map(|side| {
        labels.iter().zip(sides).filter(|own| *own.1 == side).map(|own| subject(own.0.as_ref())).collect_vec()
    });
    [&fitted, &judged].iter().all(|own| !own.is_empty() && !own.contains(&String::new()))
        && !fitted.iter().any(|own| judged.contains(own))
}

/// A plain `weight` is as often a patient's or a parcel's, so it is only offered.
pub fn weight(survey: &Survey, roles: &mut Roles) {
    survey.fill(roles, &WEIGHT, |column| {
        column.name.has("weight weights wt")
            && column.name.has("sample sampling case row importance survey instance")
            && is_positive(column)
    });
}

fn is_positive(column: &Profile) -> bool {
    column.has_numbers() && column.range().0 >= 0.0
}

fn offer(roles: &mut Roles, key: &dyn Spec, column: &Profile, label: &str) {
    let text = format!("The column “{}” is not used as a {}.", column.title(), key.name());
    roles.notices.push(Notice::note(text).or(Choice::new(label, [(key.name(), column.title())])));
}

/// Rows that were aggregated repeat their predictions, and no two are alike. A count beside predictions that all
/// differ is as often a feature.
pub fn count(reading: &Candidate, survey: &Survey, roles: &mut Roles) -> Result<(), Error> {
    if let Some(column) = survey.find_for(roles, &WEIGHT, |own| {
        (own.name.is("weight weights wt w") || own.name.has("ipw iptw ipsw svy")) && is_positive(own)
    }) {
        if follows_from_outcome(column, reading) {
            let name = column.title();
            let message = format!(
                "“{name}” follows from the outcome, as a weight does when one outcome was sampled down. Do the rows count by it?"
            );
            return Err(Error::new(message).with_choices([
                Choice::new("Weight the rows by it", [(WEIGHT.name, name)]),
                Choice::new("Count each row once", [(WEIGHT.name, "")]),
            ]));
        }
        offer(roles, &WEIGHT, column, "Weight the rows by it");
    }
    let is_count = |column: &Profile| {
        column.name.is("n count counts cnt freq frequency nrows rows rowcount numrows obligors nobligors npatients nsubjects ncases")
            && column.is_whole()
            && is_positive(column)
    };
    if let Some(trials) = trials(reading, survey, roles) {
        let name = trials.title();
        let message = format!(
            "“{}” looks like a rate among “{name}”. Does each row stand for that many cases?",
            reading.outcome[0].title()
        );
        return Err(Error::new(message).with_choices(count_choices(name, reading)));
    }
    let named = survey.find_for(roles, &COUNT, is_count).filter(|own| own.range() != (1.0, 1.0));
    if let Some(count) = named.filter(|_| reading.is_number() && is_a_rate(reading) && !roles.is_given(&MEAN))
        && let [score] = &reading.columns[..]
        && score.is_fraction()
    {
        let (rate, name) = (reading.outcome[0].title(), count.title());
        let as_trials = [(PROBABILITY.name, score.title()), (OUTCOME.name, rate), (TRIALS.name, name)];
        return Err(Error::new(format!(
            "“{rate}” may be a rate of events among “{name}” cases, as in a reliability table. Is it?"
        ))
        .with_choices([
            Choice::new("Yes", as_trials),
            Choice::new("No: it is a number, and each row counts once", [(COUNT.name, "")]),
        ]));
    }
    // Under any other name, such as `customers`, only the shape of a short table can show it.
    let could_be = |own: &Profile| own.is_whole() && is_positive(own) && !own.is_index && own.has_over(4);
    let is_short =
        (if is_a_rate(reading) { 3 } else { 10 }..=survey.sampled.len()).contains(&survey.table.rows());
    let Some(column) = named.or_else(|| survey.find_for(roles, &COUNT, could_be).filter(|_| is_short)) else {
        return Ok(());
    };
    let (score, name) = (reading.columns[0], column.title());
    let rows = (0..survey.table.rows() as u32).collect_vec();
    let distinct = |family: Vec<&Profile>| case_count(&columns(&family), &rows);
    let others = survey.free_where(roles, |own| own.place != column.place);
    let has_measures = others.iter().any(|own| own.has_numbers() && own.has_over(50));
    let repeats = distinct(vec![score]) * 4 <= rows.len() * 3;
    let keys = || {
        [
            &reading.columns[..1],
            &reading.outcome,
            &others,
            &survey.all_of(roles, &[&SPLIT, &TIME, &MODEL, &DURATION]),
        ]
        .concat()
    };
    let is_shares = is_a_rate(reading);
    let is_event = reading.kind != PredictionKind::Number;
    let [counted, once] = count_choices(name, reading);
    let is_aggregated = is_event && !has_measures && repeats && distinct(keys()) == rows.len();
    let is_asked = match named {
        Some(_) => is_event && (is_shares || !has_measures && column.name.is("count")),
        None if is_shares && is_event => {
            column.name.has("obligors trials accounts loans customers patients cases total")
        }
        None => is_aggregated && others.iter().all(|own| own.level_count() <= rows.len() / 4),
    };
    if is_aggregated && named.is_some() && !is_shares {
        roles.assign(&COUNT, [name]);
        roles
            .notices
            .push(Notice::note(format!("Each row stands for as many rows as “{name}” says.")).or(once));
    } else if is_asked {
        let message =
            format!("Does “{name}” say how many identical rows each row stands for, or is it a feature?");
        return Err(Error::new(message).with_choices([counted, once]));
    } else if named.is_some() {
        offer(roles, &COUNT, column, &counted.label);
    }
    Ok(())
}

/// Whether it is over twice as high, on average, for one of two outcomes.
fn follows_from_outcome(weight: &Profile, reading: &Candidate) -> bool {
    let Some(sides) = reading.outcome.first().and_then(|outcome| outcome.sides()) else { return false };
    let mean = |side: f64| {
        let own =
            weight.numbers.iter().zip(&sides.values).filter(|(weight, y)| **y == side && !weight.is_nan());
        own.clone().map(|(weight, _)| weight).sum::<f64>() / own.count() as f64
    };
    (mean(0.0) / mean(1.0)).ln().abs() > 0.6 && Fit::either_way(&weight.numbers, &sides.values).has_skill()
}

fn is_a_rate(reading: &Candidate) -> bool {
    reading.outcome.first().is_some_and(|own| own.is_fraction() && own.sides().is_none())
}

/// A rate stands for events and non-events, which a ranking must tell apart, and not for copies of one row.
fn count_choices(name: &str, reading: &Candidate) -> [Choice; 2] {
    [
        match &reading.outcome[..] {
            [rate]
                if is_a_rate(reading)
                    && reading.columns[0].is_fraction()
                    && reading.kind == PredictionKind::Binary =>
            {
                Choice::new(
                    format!("“{}” is the rate of events among that many cases", rate.title()),
                    [(TRIALS.name, name), (OUTCOME.name, rate.title())],
                )
            }
            _ => Choice::new("Repeat each row that often", [(COUNT.name, name)]),
        },
        Choice::new("Count each row once", [(COUNT.name, "")]),
    ]
}

/// A column of which an outcome between 0 and 1 is a share: their product is another column of whole numbers.
fn trials<'a>(reading: &Candidate, survey: &'a Survey, roles: &Roles) -> Option<&'a Profile<'a>> {
    let is_rate = |own: &&&Profile| !reading.is_number() && own.is_fraction() && own.sides().is_none();
    let rate = reading.outcome.first().filter(is_rate)?;
    let counts = survey.numbers_where(roles, |own| own.is_whole() && is_positive(own) && own.range().1 > 1.0);
    let counts = &counts[..counts.len().min(MOST_PARTS)];
    survey.find_for(roles, &COUNT, |trials| {
        holds(counts, trials) && {
            let events = rate.numbers.iter().zip(&trials.numbers).map(|(rate, n)| rate * n).collect_vec();
            counts
                .iter()
                .any(|own| own.place != trials.place && distance(&events, &own.numbers) < 0.02 * own.mean())
        }
    })
}

pub fn time(reading: &Candidate, survey: &Survey, roles: &mut Roles) {
    let is_named = |column: &Profile| column.name.has("date time timestamp datetime ts ds day epoch");
    // Seconds since 1970 or, under a plain name, a spreadsheet's days since 1900.
    let is_epoch = |column: &Profile| {
        let is_large = is_named(column) && column.share(|value| value.abs() > 1e7) > 0.9;
        (is_large || column.name.has("date datetime timestamp"))
            && column.column.times(&roles.settings).is_ok_and(|times| times.is_some())
    };
    let dates = survey.free_where(roles, |column| {
        (column.column.kind() == Kind::Date || is_epoch(column))
            && column.column.labels(1).is_none()
            && !column.name.has("birth dob birthdate born")
    });
    let (of_events, clocks): (Vec<_>, Vec<_>) =
        dates.into_iter().partition(|date| follows_outcome(date, reading, survey));
    for date in of_events {
        roles.restating.push(date.title().into());
        let text = format!(
            "“{}” is not used as the time, since whether a row has one depends on its outcome.",
            date.title()
        );
        roles.notices.extend(roles.is_open(&TIME).then(|| Notice::note(text)));
    }
    // The time that matters is that of the prediction.
    let remoteness = |column: &Profile| match &column.name {
        name if column.has_numbers() && name.has("year month week weekday hour quarter") => 4,
        name if name.is_of_another_time() => 3,
        name if name.has("scored scoring predicted prediction inference request") || name.is("filedate") => 0,
        _ => 2 - u8::from(is_named(column)),
    };
    let clocks = clocks
        .into_iter()
        .ordered_by_key(|column| (column.fullness() < 0.9, remoteness(column)))
        .collect_vec();
    let Some(&column) = clocks.first().filter(|_| roles.is_open(&TIME)) else { return };
    match column.column.times(&roles.settings) {
        Ok(_) if column.fullness() < 0.5 => offer(roles, &TIME, column, "Use it, though most rows lack it"),
        Ok(_) => {
            roles.assign(&TIME, [column.title()]);
            if let Some(other) = clocks.get(1).filter(|other| remoteness(other) == remoteness(column)) {
                offer(roles, &TIME, other, "Use it instead");
            }
        }
        Err(doubt) => {
            let notice = Notice::from(&doubt);
            roles
                .notices
                .push(Notice { text: format!("The time column is not used yet. {doubt}"), ..notice });
        }
    }
}

/// A date that mostly the events have, such as the day of a default.
fn follows_outcome(date: &Profile, reading: &Candidate, survey: &Survey) -> bool {
    let has_date =
        survey.sampled.iter().map(|&row| f64::from(!date.column.is_missing(row as usize))).collect_vec();
    reading.outcome.first().and_then(|outcome| outcome.sides()).is_some_and(|sides| {
        let share = |side: f64| {
            let rows = has_date
                .iter()
                .zip(&sides.values)
                .filter(|(_, own)| **own == side)
                .map(|(has, _)| *has)
                .collect_vec();
            rows.iter().sum::<f64>() / rows.len() as f64
        };
        (share(0.0) - share(1.0)).abs() > 0.3 && Fit::either_way(&has_date, &sides.values).has_skill()
    })
}

/// A year and the number of its quarter name one period of a backtest together.
pub fn quarters(survey: &Survey, roles: &mut Roles) {
    let period = &crate::settings::compare::PERIOD;
    let find = |names: &'static str, most: usize| {
        survey.find_for(roles, period, |own| {
            own.name.is(names) && own.has_numbers() && (2..=most).contains(&own.level_count())
        })
    };
    if let Some((year, quarter)) = find("year", 15).zip(find("quarter qtr", 4)) {
        let both = roles.combine(&[year.title(), quarter.title()]);
        roles.assign(period, [&both]);
        roles.restating.push(both);
    }
}

/// Rows in the order of time may have no date, and then nothing allows for errors that persist.
pub fn runs_of_errors(reading: &Candidate, survey: &Survey, roles: &mut Roles) {
    let is_open = reading.is_number()
        && roles.is_open(&TIME)
        && roles.is_open(&CLUSTER)
        && survey.sampled.len() == survey.table.rows();
    let Some(y) = reading.outcome.first().map(|own| &own.numbers).filter(|y| is_open && y.len() > 50) else {
        return;
    };
    let errors = y.iter().zip(&*reading.centre).map(|(y, mean)| y - mean).collect_vec();
    let is_sorted = |values: &[f64]| values.is_sorted() || values.iter().rev().is_sorted();
    if !is_sorted(y)
        && !is_sorted(&errors)
        && Fit::of_number(&errors[1..], &errors[..errors.len() - 1]).strength > 0.7
    {
        let text = "Each row’s error is much like that of the row above, so the rows are not independent, and the margins of error are too narrow.";
        roles.notices.push(
            Notice::warning(text).or(Choice::new("The rows are in time order", [(TIME.name, "(row order)")])),
        );
    }
}
