//! Reads an outcome that counts events among trials. Each row becomes two cases: its events, and the rest.

use std::sync::Arc;

use super::screen::{Cells, Screen};
use super::subtotals;
use crate::predictions::names::Name;
use crate::predictions::roles::Notice;
use crate::settings::columns::*;
use crate::table::{Column, Values};
use crate::{Choice, Error};

/// As for `count`: the sum of all the rows stays within 64 bits.
const MOST: f64 = 1e11;

/// By table row.
#[derive(Clone)]
pub(super) struct Trials {
    events: Values,
    trials: Values,
}

impl Trials {
    /// `None` unless a column of trials or of non-events is named.
    pub fn read<'r>(
        screen: &mut Screen<'r>,
        outcome: &'r Column,
        score: Option<&Cells>,
    ) -> Result<Option<Self>, Error> {
        let roles = screen.roles;
        let Some(column) = roles.column(&TRIALS).or(roles.column(&NON_EVENTS)) else { return Ok(None) };
        if column.name() == outcome.name() {
            return Err(Error::new(format!(
                "“{}” cannot count both the events and the trials.",
                column.name()
            )));
        }
        let (mut events, mut trials) = (screen.cells(outcome)?, screen.cells(column)?);
        let is_count = |count: f64| (0.0..=MOST).contains(&count) && count.fract() == 0.0;
        let are_rates = events.iter().any(|own| own.fract() > 0.0);
        let is_in_percent = outcome.name().contains('%')
            && !outcome.numbers(&roles.settings)?.had_percent_sign
            || Name::new(outcome.name()).has("pct percent")
            || roles.settings.get(&SCALE) == Some(Scale::Percent)
                && roles.is_given(&SCALE)
                && !outcome.numbers(&roles.settings)?.had_percent_sign
            || are_whole_in_percent(&events.values, &trials.values);
        if are_rates && (is_in_percent || !events.iter().any(|own| own > 1.0)) {
            let whole = if is_in_percent { 100.0 } else { 1.0 };
            if !roles.has(&TRIALS) {
                return Err(Error::new(format!(
                    "“{}” holds rates, where “non-events” needs a count of events. Choose the column of counts as the outcome.",
                    outcome.name()
                )));
            }
            let counts = events
                .values
                .iter()
                .zip(trials.values.iter())
                .map(|(rate, trials)| (rate / whole * trials).round());
            events.values = Arc::new(counts.collect());
            screen.notices.push(Notice::note(format!(
                "“{}” holds rates from 0 to {whole}, so the events are that share of “{}”, to the nearest whole number.",
                outcome.name(),
                column.name()
            )));
        }
        let is_empty = |row: u32| outcome.is_missing(row as usize);
        match roles.settings.get(&EMPTY_OUTCOME) {
            Some(EmptyOutcome::Negative) => {
                let filled =
                    (0..).zip(events.values.iter()).map(|(row, &own)| if is_empty(row) { 0.0 } else { own });
                events.values = Arc::new(filled.collect());
            }
            None if events.rows.iter().any(|&row| is_empty(row)) && !events.values.contains(&0.0) => {
                let message = format!(
                    "“{}” has empty cells, and no zeros. What does an empty cell mean?",
                    outcome.name()
                );
                return Err(Error::new(message).with_choices([
                    Choice::new("There were no events", [(EMPTY_OUTCOME.name, EmptyOutcome::Negative)]),
                    Choice::new("The count is not known yet", [(EMPTY_OUTCOME.name, EmptyOutcome::Waiting)]),
                ]));
            }
            _ => {}
        }
        screen.require(&trials, "a whole number from 0 to 100 billion", is_count);
        screen.require_outcome(outcome, "not a count of events", |row| is_count(events.values[row as usize]));
        if !roles.has(&TRIALS) {
            let sums =
                trials.values.iter().zip(events.values.iter()).map(|(rest, events)| rest + events.max(0.0));
            trials.values = Arc::new(sums.collect());
        }
        score.map_or(Ok(()), |score| subtotals::leave_out(screen, [&events, &trials, score]))?;
        let too_many = format!("“{}” is over “{}”", outcome.name(), column.name());
        for case in 0..screen.cases() {
            if events.at(case) > trials.at(case) {
                screen.reject_value(case, &too_many);
            } else if trials.at(case) == 0.0 {
                screen.reject(case, &format!("“{}” is 0", column.name()));
            }
        }
        screen.notices.extend(roles.value(&WEIGHT).map(|weight| Notice::warning(format!(
"Every trial in a row gets the whole of that row’s “{weight}”. If it is a total over the row, as an exposure often is, divide it by the number of trials first."))));
        Ok(Some(Self { events: events.values, trials: trials.values }))
    }

    /// How many cases a row stands for, on average.
    pub fn mean_size(&self) -> f64 {
        self.trials.iter().filter(|trials| **trials > 0.0).sum::<f64>() / self.trials.len() as f64
    }

    /// A warning about a grade whose cases are in default already. `risks` are fractions.
    pub fn certain(&self, screen: &Screen, risks: &Cells) -> Option<Notice> {
        let rows = || risks.rows.iter().map(|&row| row as usize);
        let is_certain = |&row: &usize| risks.values[row] == 1.0 && self.events[row] == self.trials[row];
        let cases: f64 = rows().filter(is_certain).map(|row| self.trials[row]).sum();
        let rest = rows().filter(|&row| risks.values[row] < 1.0);
        let next =
            rest.max_by(|&a, &b| risks.values[a].total_cmp(&risks.values[b])).filter(|_| cases > 0.0)?;
        let (name, settings) = (risks.column.name(), &screen.roles.settings);
        let limit = risks.column.numbers(settings).ok()?.values[next];
        let filter = settings.raw(WHERE.name).iter().cloned().chain([format!("{name}=..{limit}")]);
        let text = format!(
            "Some rows have a “{name}” of 100%, and only events. If those cases were in default already, they flatter \
             the AUC, the Gini and the KS, and should be left out."
        );
        Some(Notice::warning(text).or(Choice::new("Leave them out", filter.map(|own| (WHERE.name, own)))))
    }

    /// NaN where there is none.
    pub fn rate(&self, row: u32) -> f64 {
        self.events[row as usize] / self.trials[row as usize]
    }

    /// The outcome and the count of each case of a row. One that waits for its outcome is a single case.
    pub fn cases(&self, row: u32) -> impl Iterator<Item = (f64, f64)> + use<> {
        let (events, trials) = (self.events[row as usize], self.trials[row as usize]);
        [(1.0, events), (0.0, trials - events.max(0.0))].into_iter().filter(|&(_, count)| count > 0.0)
    }
}

/// Refuses the roles that cannot go with trials.
pub(super) fn check(screen: &Screen, is_binary: bool) -> Result<(), Error> {
    let roles = screen.roles;
    let fault = match () {
        () if !roles.has_trials() => return Ok(()),
        () if roles.has(&TRIALS) && roles.has(&NON_EVENTS) => "Give “trials” or “non-events”, but not both.",
        () if roles.has(&COUNT) => {
            "The trials say how many cases a row stands for, so there can be no “count” as well."
        }
        () if !is_binary || roles.has(&RATING) => "Events among trials need one probability for each row.",
        () if roles.has(&POSITIVE) => {
            "The outcome counts events among trials, so it has no “positive” class."
        }
        () if !roles.has(&OUTCOME) => "Trials need an outcome: the column that counts the events among them.",
        () => return Ok(()),
    };
    Err(Error::new(fault)
        .with_choices([Choice::new("Use no trials", [(TRIALS.name, ""), (NON_EVENTS.name, "")])]))
}

/// Whether small rates give whole counts as percentages. As fractions, every count would then be near a multiple of 100.
fn are_whole_in_percent(rates: &[f64], trials: &[f64]) -> bool {
    let counts =
        || rates.iter().zip(trials).map(|(rate, trials)| rate * trials / 100.0).filter(|own| *own > 0.0);
    counts().count() >= 3 && counts().all(|own| own > 0.5 && (own - own.round()).abs() < 0.15)
}
