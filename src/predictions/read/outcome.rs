//! Reads an outcome that is one of two things, and decides which of them is the event.

use std::sync::Arc;

use itertools::{Either, Itertools};

use super::screen::{Cells, Kept, Screen};
use super::trials::Trials;
use crate::predictions::labels::{Levels, OR, all_labels, is_pending, truth};
use crate::predictions::matching::level_in_name;
use crate::predictions::names::Name;
use crate::predictions::roles::{Notice, quoted};
use crate::predictions::{Label, codes};
use crate::settings::columns::{EMPTY_OUTCOME, EmptyOutcome, OUTCOME, POSITIVE};
use crate::settings::reading::NOT_MISSING;
use crate::stats::Ordered;
use crate::table::{Column, Kind, Values};
use crate::{Choice, Error};

/// More values than any list of classes has.
pub(super) const MOST_CLASSES: usize = 100_000;
const MOST_LABELS: usize = 12;
const FEWEST_OF_A_LABEL: usize = 10;
const NO_RESULT_WORDS: &str = "void voided push cancelled canceled postponed abandoned refunded unknown noresult notplayed unlabelled unlabeled";

pub(super) struct BinaryOutcome {
    /// The negative class, then the positive.
    pub names: [String; 2],
    levels: Option<Levels>,
    /// For each level; NaN for a slip.
    values: Vec<f64>,
    /// What an empty cell counts as.
    empty: f64,
    /// The rows, in order, whose value the user says means "not known", where other cells are empty and count as no event.
    unknown: Vec<u32>,
    trials: Option<Trials>,
    /// Where the outcome lists each row's labels.
    label: Option<Label>,
}

impl BinaryOutcome {
    fn new(names: [String; 2], values: Vec<f64>) -> Self {
        Self { names, levels: None, values, empty: f64::NAN, unknown: Vec::new(), trials: None, label: None }
    }

    /// `score` is the prediction, whose name and values may say which class it is about.
    pub fn read(screen: &mut Screen, score: Option<&Cells>) -> Result<Self, Error> {
        let unnamed = || Self::new(["0".into(), "1".into()], Vec::new());
        let Some(column) = screen.roles.column(&OUTCOME) else { return Ok(unnamed()) };
        screen.trials = Trials::read(screen, column, score)?;
        if screen.trials.is_some() {
            return Ok(Self { trials: screen.trials.clone(), ..unnamed() });
        }
        if let Some(label) = screen.roles.label.as_ref().filter(|label| label.listed(0).is_some()) {
            return Ok(Self::from_lists(screen, label));
        }
        let given = screen.roles.value(&POSITIVE);
        let levels = Levels::of_all(all_labels(column), screen.roles.table.rows()).joining(given);
        let empty = screen.roles.settings.get(&EMPTY_OUTCOME);
        if empty.is_none() && levels.marks_events(screen.roles.table.rows()) {
            return Err(about_empty_cells(format!(
                "“{}” is either “{}” or empty.",
                column.name(),
                levels.names[0]
            )));
        }
        if empty.is_none()
            && screen.roles.label.is_some()
            && score.is_some_and(|score| are_blanks_unlikely(&levels, score))
        {
            return Err(about_empty_cells(format!(
                "“{}” is often empty, mostly where its score is low.",
                column.name()
            )));
        }
        let mut outcome = match (by_convention(&levels, column), given) {
            (None, None) if levels.names.len() == 1 && empty.is_some() => {
                one_against_rest(&levels, Some(0), "")
            }
            (Some(mut usual), None) => {
                if score.is_some_and(|score| is_about_negative(&usual, &levels, score)) {
                    usual.flip();
                }
                usual
            }
            (Some(mut usual), Some(given)) if truth(given).is_some() => {
                if truth(given) == Some(false) {
                    usual.flip();
                }
                usual
            }
            (_, Some(given)) => one_against_rest(&levels, named_level(&levels, column, given)?, given),
            (None, None) => {
                let positive = by_evidence(screen, &levels, column, score)?;
                one_against_rest(&levels, Some(positive), "")
            }
        };
        if given.is_none() && levels.names.len() > 2 && !outcome.values.iter().any(|value| value.is_nan()) {
            drop_slips(&levels, &mut outcome);
        }
        check_the_rest(screen, &levels, column, &outcome)?;
        if let Some(score) = score.filter(|_| !screen.roles.is_given(&POSITIVE)) {
            check_synonyms(&levels, column, &outcome, score)?;
        }
        if let Some(score) = score.filter(|_| given.is_none()) {
            check_shares(screen, &levels, column, &outcome, score)?;
        }
        if empty == Some(EmptyOutcome::Negative) {
            outcome.empty = 0.0;
            let (codes, all) = (column.missing_values(), 0..screen.roles.table.rows() as u32);
            let (unknown, blank): (Vec<_>, Vec<_>) = all
                .filter(|&row| !codes.is_empty() && column.is_missing(row as usize))
                .partition(|&row| !column.stored(row as usize).is_empty());
            outcome.unknown = if blank.is_empty() { Vec::new() } else { unknown };
        }
        let fault = format!("neither {} nor {}", outcome.names[0], outcome.names[1]);
        outcome.levels = Some(levels);
        screen.require_outcome(column, &fault, |row| !outcome.at(row).is_nan());
        Ok(outcome)
    }

    /// Each cell lists the labels that its row has.
    fn from_lists(screen: &mut Screen, label: &Label) -> Self {
        let names = [format!("not {}", label.name()), label.name().into()];
        let outcome = Self { label: Some(label.clone()), ..Self::new(names, Vec::new()) };
        let rows = Arc::clone(&screen.layout.rows);
        rows.iter().positions(|&row| outcome.at(row).is_nan()).for_each(|case| screen.wait(case));
        outcome
    }

    /// 1 for the event, on a table row; NaN if there is no outcome. With trials, the share of events.
    pub fn at(&self, row: u32) -> f64 {
        if self.unknown.binary_search(&row).is_ok() {
            return f64::NAN;
        }
        if let Some(listed) = self.label.as_ref().and_then(|label| label.listed(row)) {
            return listed;
        }
        if let Some(trials) = &self.trials {
            return trials.rate(row);
        }
        self.levels
            .as_ref()
            .and_then(|levels| self.values.get(levels.at(row) as usize))
            .copied()
            .unwrap_or(self.empty)
    }

    pub fn gather(&self, kept: &Kept) -> Values {
        if let Some([outcomes, _]) = &kept.tallies {
            return Arc::clone(outcomes);
        }
        Arc::new(kept.known_rows().iter().map(|&row| self.at(row)).collect())
    }

    fn flip(&mut self) {
        self.names.reverse();
        self.values.iter_mut().for_each(|value| *value = 1.0 - *value);
    }
}

/// Where several words count as no event, one may say that there is no result at all.
fn check_the_rest(
    screen: &mut Screen,
    levels: &Levels,
    column: &Column,
    outcome: &BinaryOutcome,
) -> Result<(), Error> {
    let (roles, name, event) = (screen.roles, column.name(), &outcome.names[1]);
    let rest = levels
        .names
        .iter()
        .zip(&outcome.values)
        .filter(|(own, value)| **value == 0.0 && truth(own).is_none());
    let rest = rest.map(|(own, _)| own).collect_vec();
    if rest.len() < 2 {
        return Ok(());
    }
    let is_open = |own: &&&String| {
        (is_pending(own) || Name::new(own).is(NO_RESULT_WORDS))
            && !roles.settings.get(&NOT_MISSING).contains(&format!("{name}={own}"))
    };
    if let Some(open) = rest.iter().find(is_open) {
        let counted = Choice {
            label: format!("Count it as not “{event}”"),
            ..codes::means_itself(name, open, &roles.settings)
        };
        return Err(Error::new(format!("“{event}” is the event in “{name}”. What does “{open}” mean?"))
            .with_choices([codes::means_none(name, open, &roles.settings), counted]));
    }
    screen.notices.push(Notice::note(format!("{} all count as not “{event}”.", quoted(rest))));
    Ok(())
}

/// The labels whose rows have high predictions, highest first, if a wide gap parts several of them from the rest.
fn likely_events(levels: &Levels, score: &Cells) -> Option<String> {
    (3..=MOST_LABELS).contains(&levels.names.len()).then_some(())?;
    let common = (0..levels.names.len()).filter(|&level| levels.counts[level] >= FEWEST_OF_A_LABEL);
    let means = common
        .map(|level| (mean_score(score, |row| levels.at(row) == level as u32), level))
        .ordered_by(|a, b| b.0.total_cmp(&a.0))
        .collect_vec();
    let (gap, last) =
        means.windows(2).map(|pair| pair[0].0 - pair[1].0).zip(0..).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (last > 0 && gap > means[0].0 - means[last].0)
        .then(|| means[..=last].iter().map(|own| &levels.names[own.1]).join(OR))
}

/// Another label may mean the event too, as “charged off” does beside “default”.
fn check_synonyms(
    levels: &Levels,
    column: &Column,
    outcome: &BinaryOutcome,
    score: &Cells,
) -> Result<(), Error> {
    let event = &outcome.names[1];
    let is_one_of_many = levels
        .names
        .iter()
        .zip(&outcome.values)
        .filter(|(own, value)| **value == 0.0 && truth(own).is_none())
        .count()
        > 1;
    let all = is_one_of_many
        .then(|| likely_events(levels, score))
        .flatten()
        .filter(|all| all.split(OR).contains(&&**event));
    all.map_or(Ok(()), |all| {
        let message = format!(
            "Other values of “{}” have about as high predictions as “{event}” does. Which make the event?",
            column.name()
        );
        Err(Error::new(message).with_choices([positive_choice(&all), positive_choice(event)]))
    })
}

/// Numbers between 0 and 1 may be shares of an event, or small amounts of something whose chance was predicted.
fn check_shares(
    screen: &mut Screen,
    levels: &Levels,
    column: &Column,
    outcome: &BinaryOutcome,
    score: &Cells,
) -> Result<(), Error> {
    if outcome.values.iter().filter(|value| value.fract() > 0.0).nth(2).is_none() {
        return Ok(());
    }
    let mean = |of: fn(f64) -> f64| {
        let known = outcome.values.iter().zip(&levels.counts).filter(|(value, _)| !value.is_nan());
        known.map(|(&value, &count)| of(value) * count as f64).sum::<f64>() / levels.filled() as f64
    };
    let (predicted, name) = (mean_score(score, |row| levels.at(row) != Levels::MISSING), column.name());
    let any = mean(|value| f64::from(value > 0.0));
    if any < 0.95 && 3.0 * (predicted - any).abs() < (predicted - mean(|value| value)).abs() {
        return Err(Error::new(format!(
     "“{name}” is over 0 about as often as “{}” predicts, so it may be an amount. If it is, add a column that says whether there was any.", score.column.name()))
     .with_choices([Choice::new("It is a share of the event", [(POSITIVE.name, "1")])]));
    }
    screen
        .notices
        .push(Notice::note(format!("A value of “{name}” between 0 and 1 counts as that share of an event.")));
    Ok(())
}

/// Labels that are taken from a report are left blank where it does not mention them, which mostly means no.
fn are_blanks_unlikely(levels: &Levels, score: &Cells) -> bool {
    if levels.filled() * 10 > score.values.len() * 9 {
        return false;
    }
    let scored = (0..).zip(score.values.iter().copied()).filter(|(_, own)| own.is_finite());
    let (blank, filled): (Vec<f64>, Vec<f64>) = scored.partition_map(|(row, own)| {
        if levels.at(row) == Levels::MISSING { Either::Left(own) } else { Either::Right(own) }
    });
    let middle = filled.iter().sum::<f64>() / filled.len() as f64;
    let under =
        |scores: &[f64]| scores.iter().filter(|own| **own < middle).count() as f64 / scores.len() as f64;
    under(&blank) - under(&filled) > 0.05 + 1.5 / (blank.len().min(filled.len()) as f64).sqrt()
}

fn about_empty_cells(finding: String) -> Error {
    let message = format!("{finding} What does an empty cell mean?");
    Error::new(message).with_choices([
        Choice::new("The event did not happen", [(EMPTY_OUTCOME.name, EmptyOutcome::Negative)]),
        Choice::new("The outcome is not known yet", [(EMPTY_OUTCOME.name, EmptyOutcome::Waiting)]),
    ])
}

/// 0/1, −1/1, true/false, yes/no and their kin; numbers between 0 and 1 are draws or shares.
fn by_convention(levels: &Levels, column: &Column) -> Option<BinaryOutcome> {
    let values = levels.as_shares(|name| {
        let share =
            || name.parse().ok().filter(|share| column.kind() == Kind::Number && (0.0..=1.0).contains(share));
        truth(name).map(f64::from).or_else(share)
    });
    // Beside 1, a rare 2 is the other class and not a slip.
    let is_another_pair = values.len() == 2 && values.contains(&None);
    if is_another_pair || !levels.fit_but_for_slips(&values) {
        return None;
    }
    let name = |value: f64| {
        let commonest =
            values.iter().positions(|own| *own == Some(value)).max_by_key(|&level| levels.counts[level]);
        commonest.map_or(value.to_string(), |level| levels.names[level].clone())
    };
    let names = [name(0.0), name(1.0)];
    let values = values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect();
    Some(BinaryOutcome::new(names, values))
}

/// The positive class need not occur, so long as at most one other does.
fn named_level(levels: &Levels, column: &Column, given: &str) -> Result<Option<usize>, Error> {
    let found = levels.position(given);
    if found.is_none() && levels.names.len() > 1 {
        let message = format!(
            "The outcome “{}” is never “{given}”. It holds {}.",
            column.name(),
            quoted(&levels.names)
        );
        return Err(Error::new(message).with_choices(positive_choices(levels)));
    }
    Ok(found)
}

fn one_against_rest(levels: &Levels, positive: Option<usize>, absent_name: &str) -> BinaryOutcome {
    let name = positive.map_or(absent_name, |level| &levels.names[level]);
    let others = (0..levels.names.len()).filter(|&level| Some(level) != positive);
    let other =
        others.exactly_one().map_or_else(|_| format!("not {name}"), |level| levels.names[level].clone());
    let values = (0..levels.names.len()).map(|level| f64::from(Some(level) == positive)).collect();
    BinaryOutcome::new([other, name.into()], values)
}

/// With two class names and a few misspellings, the misspellings must not count as the negative class.
fn drop_slips(levels: &Levels, outcome: &mut BinaryOutcome) {
    let is_by_name = levels.names.iter().any(|name| {
        truth(name).is_none() && name.parse::<f64>().map_or(true, |value| !(0.0..=1.0).contains(&value))
    });
    if let Some((a, b)) =
        levels.main_pair().filter(|&(a, b)| is_by_name && outcome.values[a] != outcome.values[b])
    {
        outcome.names[0] = levels.names[if outcome.values[a] == 0.0 { a } else { b }].clone();
        (0..levels.names.len())
            .filter(|&level| level != a && level != b)
            .for_each(|level| outcome.values[level] = f64::NAN);
    }
}

/// Over all rows, so that no filter changes which class is the event.
fn mean_score(score: &Cells, belongs: impl Fn(u32) -> bool) -> f64 {
    let values = (0..).zip(score.values.iter()).filter(|&(row, value)| value.is_finite() && belongs(row));
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), (_, value)| (sum + value, count + 1.0));
    sum / count
}

/// `p0` alone is the probability of 0, unless the values say that it is only the first of several models.
fn is_about_negative(outcome: &BinaryOutcome, levels: &Levels, score: &Cells) -> bool {
    let Some(named) =
        level_in_name(levels, score.column.name()).filter(|&level| outcome.values[level] == 0.0)
    else {
        return false;
    };
    let is_named = |row: u32| levels.at(row) == named as u32;
    levels.names[named].parse::<f64>().is_err()
        || mean_score(score, is_named) > mean_score(score, |row| !is_named(row))
}

fn by_evidence(
    screen: &mut Screen,
    levels: &Levels,
    column: &Column,
    score: Option<&Cells>,
) -> Result<usize, Error> {
    let is_word = |level: &usize| levels.names[*level].parse::<f64>().is_err();
    if let Some(level) = score.and_then(|score| level_in_name(levels, score.column.name())).filter(is_word) {
        return Ok(level);
    }
    let gap = score.zip(levels.main_pair()).map(|(score, (a, b))| {
        let of = |level: usize| mean_score(score, |row| levels.at(row) == level as u32);
        (of(a) - of(b), a, b)
    });
    let Some((gap, a, b)) = gap.filter(|(gap, ..)| gap.abs() > 1e-9) else {
        return Err(Error::new(format!(
            "The outcome “{}” holds {}. Which of them is the prediction about? To check them all, \
             give one probability column for each class.",
            column.name(),
            quoted(&levels.names)
        ))
        .with_choices(score.and_then(|score| likely_events(levels, score)).map(|all| positive_choice(&all)))
        .with_choices(positive_choices(levels))
        .with_choices(
            // A third word may be "open" or "unknown".
            levels
                .names
                .iter()
                .filter(|_| levels.names.len() == 3)
                .map(|name| codes::means_none(column.name(), name, &screen.roles.settings)),
        ));
    };
    let (positive, other) = if gap > 0.0 { (a, b) } else { (b, a) };
    let text = format!(
        "“{}” is taken as the event, since its rows have the higher predictions.",
        levels.names[positive]
    );
    screen.notices.push(Notice::note(text).or(positive_choice(&levels.names[other])));
    Ok(positive)
}

pub(super) fn positive_choice(label: &str) -> Choice {
    Choice::new(format!("Count “{label}” as the event"), [(POSITIVE.name, label)])
}

fn positive_choices(levels: &Levels) -> impl Iterator<Item = Choice> {
    levels.names.iter().filter(|_| levels.names.len() <= 20).map(|name| positive_choice(name))
}
