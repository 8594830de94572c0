//! Decides which values of a status mean the event, a competing event, and censoring.

use itertools::Itertools;

use crate::predictions::codes;
use crate::predictions::labels::{Levels, all_labels, folded, truth};
use crate::predictions::names::Name;
use crate::predictions::roles::{Notice, Roles, quoted};
use crate::settings::columns::{CENSORED, COMPETING, POSITIVE};
use crate::settings::columns::{EMPTY_OUTCOME, EmptyOutcome};
use crate::stats::correlation;
use crate::stats::survival::End;
use crate::table::Column;
use crate::{Choice, Error};

const CENSORED_WORDS: &str = "care transferred moved administrative censored censor cens censoring alive living lost ltfu withdrawn withdrew dropout current performing active emigrated eventfree ned remission late grace delinquent ongoing";
const EVENT_WORDS: &str = "event dead death died deceased relapse relapsed recurrence recurred progression progressed \
    failure failed default defaulted churn churned";
const COMPETING_WORDS: &str = "competing compete other transplant transplanted prepaid prepayment";
/// Causes are numbered from 1, and higher numbers are as often codes for "not known".
const MOST_CAUSES: f64 = 6.0;
const MOST_ANSWERS: usize = 6;
const MOST_ROWS: usize = 20_000;
/// In standard errors.
const BEYOND_CHANCE: f64 = 3.0;

pub(super) struct Status {
    levels: Levels,
    /// For each level.
    ends: Vec<End>,
    is_empty_censored: bool,
    /// A column of its own for competing events, and whether each of its levels marks one.
    marks: Option<(Levels, Vec<bool>)>,
    /// The value of the event, and those of any competing events.
    pub event: String,
    pub competing: Vec<String>,
    pub notices: Vec<Notice>,
}

impl Status {
    pub fn read(column: &Column, roles: &Roles) -> Result<Self, Error> {
        let levels = Levels::of_all(all_labels(column), roles.table.rows()).joining(roles.value(&POSITIVE));
        let (names, title) = (&levels.names, column.name());
        let find = |key: &'static str, given: &str| {
            let by_truth =
                || names.iter().position(|name| truth(given).is_some() && truth(name) == truth(given));
            let found = levels.position(given).or_else(by_truth);
            let message = format!(
                "“{key}” is “{given}”, but the status “{title}” never is. It holds {}.",
                quoted(names)
            );
            // With no row censored or no event, the usual code need not occur.
            let is_usual = if key == CENSORED.name { given == "0" } else { names.len() == 1 };
            let choices = names
                .iter()
                .take(MOST_ANSWERS)
                .map(|name| Choice::new(format!("It is “{name}”"), [(key, name)]));
            if found.is_some() || is_usual {
                Ok(found)
            } else {
                Err(Error::new(message).with_choices(choices))
            }
        };
        let positive = roles.value(&POSITIVE).map(|given| find(POSITIVE.name, given)).transpose()?;
        let censored: Vec<usize> = match &roles.values(&CENSORED)[..] {
            [] => censored(column, &levels, positive.flatten())?,
            given => given.iter().map(|given| find(CENSORED.name, given)).flatten_ok().try_collect()?,
        };
        if let Some(both) = positive.flatten().filter(|level| censored.contains(level)) {
            return Err(Error::new(format!(
                "“{}” cannot mean both the event and a censored row.",
                names[both]
            ))
            .with_choices([Choice::new("Guess both", [(POSITIVE.name, ""), (CENSORED.name, "")])]));
        }
        let events = (0..names.len()).filter(|level| !censored.contains(level)).collect_vec();
        let is_settled = roles.has(&CENSORED) && roles.has(&POSITIVE);
        let with_event = |label: String, level: usize| {
            let censored = censored.iter().map(|&level| names[level].as_str());
            let censored = censored.pad_using(1, |_| "0").map(|name| (CENSORED.name, name));
            Choice::new(label, censored.chain([(POSITIVE.name, names[level].as_str())]))
        };
        let known = events.iter().copied().filter(|&level| is_an_event(&names[level], names)).collect_vec();
        let event = positive.unwrap_or_else(|| main_event(&events, &known, names));
        let count_as_event = |&level: &usize| with_event(format!("“{}” is the event", names[level]), level);
        let stray = events.iter().find(|&&level| Some(level) != event && !known.contains(&level));
        if let Some((&stray, event)) = stray.zip(event).filter(|_| !is_settled) {
            let (name, row) = (&names[stray], (0..).find(|&row| levels.at(row) == stray as u32).unwrap_or(0));
            let message = format!(
                "The status “{title}” holds the unknown value “{name}”, first on line {}. “{}” is the event. What does \
                 “{name}” mean?",
                roles.table.line(row as usize),
                names[event]
            );
            let also = censored.iter().chain([&stray]).map(|&level| (CENSORED.name, &names[level]));
            return Err(Error::new(message).with_choices([
                codes::means_none(title, name, &roles.settings),
                Choice::new("Such a row is censored", also),
                with_event("It is a competing event, as is any other value".into(), event),
            ]));
        }
        if event.is_none() && positive.is_none() && !events.is_empty() {
            let message = format!(
                "The status “{title}” holds {}. Which is the event that the prediction is about, and can a row with another value still have it?",
                quoted(names)
            );
            let both_ways = |&level: &usize| {
                let (name, rest) = (
                    &names[level],
                    quoted(events.iter().filter(|&&other| other != level).map(|&other| &names[other])),
                );
                let at_risk = (0..names.len())
                    .filter(|&other| other != level)
                    .map(|other| (CENSORED.name, &names[other]));
                [
                    with_event(format!("“{name}” is the event, and cannot follow {rest}"), level),
                    Choice::new(
                        format!("“{name}” is the event, and every other row is censored"),
                        at_risk.chain([(POSITIVE.name, name)]),
                    ),
                ]
            };
            let (competing, censored): (Vec<_>, Vec<_>) =
                events.iter().take(MOST_ANSWERS).map(both_ways).map(<(_, _)>::from).unzip();
            return Err(Error::new(message).with_choices(competing.into_iter().chain(censored)));
        }
        let others = events.iter().filter(|&&level| Some(level) != event).collect_vec();
        let end = |level: usize| match level {
            _ if censored.contains(&level) => End::Censored,
            _ if Some(level) == event => End::Event,
            _ => End::Competing,
        };
        let competing = others.iter().map(|&&level| names[level].clone()).collect_vec();
        let text = format!(
            "A row with the status {} counts as one that can no longer have the event.",
            quoted(&competing).replace("” and “", "” or “")
        );
        let as_censored =
            censored.iter().chain(others.iter().copied()).map(|&level| (CENSORED.name, &names[level]));
        let choices = others.iter().copied().take(MOST_ANSWERS).map(count_as_event);
        let choices = choices.chain([Choice::new("Such rows are censored", as_censored)]).collect();
        Ok(Self {
            ends: (0..names.len()).map(end).collect(),
            is_empty_censored: roles.settings.get(&EMPTY_OUTCOME) == Some(EmptyOutcome::Negative),
            event: event.map_or(roles.value(&POSITIVE).unwrap_or("1"), |level| &names[level]).into(),
            notices: (!competing.is_empty())
                .then(|| Notice { choices, ..Notice::note(text) })
                .into_iter()
                .collect(),
            competing: competing.into_iter().chain(roles.value(&COMPETING).map(String::from)).collect(),
            marks: roles.column(&COMPETING).map(|column| marks(column, roles)).transpose()?,
            levels,
        })
    }

    /// `None` for an empty cell, unless those are censored.
    pub fn at(&self, row: u32) -> Option<End> {
        if self.is_empty_censored && self.levels.at(row) == Levels::MISSING {
            return Some(End::Censored);
        }
        let is_marked =
            |(levels, marks): &(Levels, Vec<bool>)| marks.get(levels.at(row) as usize) == Some(&true);
        match *self.ends.get(self.levels.at(row) as usize)? {
            End::Censored if self.marks.as_ref().is_some_and(is_marked) => Some(End::Competing),
            end => Some(end),
        }
    }

    /// Asks when the risks follow a competing event more closely than the one that was guessed, and are nearer its rate.
    /// `risk` is by table row, and `is_in_time` says whether a row ended by the horizon.
    pub fn confirm_event(&self, risk: &[f64], is_in_time: &dyn Fn(usize) -> bool) -> Result<(), Error> {
        if self.competing.is_empty() {
            return Ok(());
        }
        let rows = (0..risk.len())
            .step_by(risk.len().div_ceil(MOST_ROWS))
            .filter(|&row| risk[row].is_finite())
            .collect_vec();
        let risks = rows.iter().map(|&row| risk[row]).collect_vec();
        let fit = |name: &String| {
            let level = self.levels.position(name)? as u32;
            let had = rows
                .iter()
                .map(|&row| f64::from(self.levels.at(row as u32) == level && is_in_time(row)))
                .collect_vec();
            Some((
                correlation(&risks, &had)?,
                (had.iter().sum::<f64>() / risks.iter().sum::<f64>()).ln().abs(),
            ))
        };
        let (closeness, distance) = fit(&self.event).unwrap_or((0.0, f64::INFINITY));
        let closeness = closeness.max(BEYOND_CHANCE / (rows.len() as f64).sqrt());
        let fits_better = |name: &&String| fit(name).is_some_and(|own| own.0 > closeness && own.1 < distance);
        let Some(other) = self.competing.iter().find(fits_better) else { return Ok(()) };
        let message = format!(
            "The risks fit the status “{other}” better than “{}”. Which event are they for?",
            self.event
        );
        Err(Error::new(message).with_choices(
            [other, &self.event]
                .map(|name| Choice::new(format!("“{name}” is the event"), [(POSITIVE.name, name)])),
        ))
    }

    /// The settings that swap the event with censoring, where those are all there is.
    pub fn swapped(&self) -> Option<Choice> {
        let [first, second] = &self.levels.names[..] else { return None };
        let (censored, event) = if *first == self.event { (first, second) } else { (second, first) };
        let label = format!("“{event}” is the event, and “{censored}” is censored");
        Some(Choice::new(label, [(CENSORED.name, censored), (POSITIVE.name, event)]))
    }
}

fn marks(column: &Column, roles: &Roles) -> Result<(Levels, Vec<bool>), Error> {
    let levels = Levels::of_all(all_labels(column), roles.table.rows());
    let marks = levels.names.iter().map(|name| {
        truth(name).or_else(|| crate::predictions::labels::says_dead(name)).ok_or_else(|| {
            Error::new(format!(
                "“{}” must say yes or no to a competing event, and holds “{name}”.",
                column.name()
            ))
        })
    });
    let marks = marks.try_collect()?;
    Ok((levels, marks))
}

/// 0, a word such as "alive", or in a column named `CNSR` or `censored`, every value but 0. Otherwise it asks.
fn censored(column: &Column, levels: &Levels, positive: Option<usize>) -> Result<Vec<usize>, Error> {
    let (name, names) = (Name::new(column.name()), &levels.names);
    let those = |test: &dyn Fn(&str) -> bool| {
        names.iter().positions(|name| test(name)).filter(|&level| Some(level) != positive).collect_vec()
    };
    let is_no = |label: &str| truth(label) == Some(false) && label != "-1";
    let is_word = |label: &str| {
        let words = Name::new(label);
        (words.has(CENSORED_WORDS) || words.has("end") && words.has("study follow followup"))
            && !words.has("not non")
            && (words.has("alive living censored") || events_affirmed(&words).all(|is_affirmed| !is_affirmed))
            || events_affirmed(&words).all_equal_value() == Ok(false)
            || label.starts_with("0:")
    };
    let (by_word, by_code) = (those(&is_word), those(&is_no));
    let is_reversed = name.has("cnsr censored") && names.iter().any(|label| is_no(label));
    // Some textbooks code the event as 1 in a column called `censor` or `cens`, and others the opposite.
    let is_unclear = name
        .has("censor cens censoring censorship alive survived surviving free no not non active retained")
        && positive.is_none();
    let found = match () {
        () if !by_word.is_empty() => [by_word, by_code].concat().into_iter().unique().collect(),
        () if is_reversed && positive.is_none_or(|level| is_no(&names[level])) => {
            those(&|label| !is_no(label))
        }
        () if is_unclear => Vec::new(),
        () if by_code.is_empty() && names.len() == 2 && positive.is_some() => those(&|_| true),
        () => by_code,
    };
    let has_only_events = names.len() == 1 && !is_unclear && (is_reversed || truth(&names[0]) == Some(true));
    let is_whole = found.len() == names.len() && names.len() > 1;
    if !found.is_empty() && !is_whole || has_only_events || names.is_empty() {
        return Ok(found);
    }
    let choice = |label: &String| Choice::new(format!("“{label}” is censored"), [(CENSORED.name, label)]);
    let none = (!names.iter().any(|label| is_no(label)))
        .then(|| Choice::new("No row is censored", [(CENSORED.name, "0")]));
    let message = format!(
        "The status “{}” holds {}. Which of them means that a row was censored, with no event?",
        column.name(),
        quoted(names)
    );
    Err(Error::new(message).with_choices(names.iter().take(MOST_ANSWERS).map(choice).chain(none)))
}

/// For each event that a status names, whether it happened. "No relapse" and "event-free" deny theirs, while "non-CV death"
/// and "died progression-free" are events of another kind.
fn events_affirmed(label: &Name) -> impl Iterator<Item = bool> {
    let words = &label.words;
    let is_denied = |at: usize| {
        words[..at].iter().any(|word| Name::among(word, "no not without"))
            || words[..at].last().is_some_and(|word| word == "non")
            || words.get(at + 1).is_some_and(|word| word == "free")
    };
    words.iter().positions(|word| Name::among(word, EVENT_WORDS)).map(move |at| !is_denied(at))
}

/// A word for some event, or the number of a cause that follows on from another.
fn is_an_event(label: &str, all: &[String]) -> bool {
    let follows = |cause: f64| all.iter().any(|other| other.parse() == Ok(cause - 1.0));
    let is_cause =
        |cause: f64| cause.fract() == 0.0 && (1.0..=MOST_CAUSES).contains(&cause) && follows(cause);
    let words = Name::new(label);
    truth(label) == Some(true)
        || label.parse().is_ok_and(is_cause)
        || words.has(EVENT_WORDS)
        || words.has(COMPETING_WORDS)
}

/// The only event, or else 1 or "event", or else the only known one that is not called competing.
fn main_event(events: &[usize], known: &[usize], names: &[String]) -> Option<usize> {
    let is_first =
        |level: &&usize| truth(&names[**level]) == Some(true) || folded(&names[**level]) == "event";
    let is_own = |level: &&usize| !Name::new(&names[**level]).has(COMPETING_WORDS);
    let is_clear = events.len() == known.len();
    let only = events.iter().exactly_one().ok().or_else(|| events.iter().filter(is_first).exactly_one().ok());
    only.or_else(|| known.iter().filter(is_own).exactly_one().ok().filter(|_| is_clear)).copied()
}
