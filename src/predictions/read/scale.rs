//! Decides, from all of a column's values, whether its probabilities are fractions or percentages.

use super::screen::{Cells, Screen};
use crate::predictions::roles::{Notice, Roles, find, reread};
use crate::settings::columns::{LOGIT, RATING, SCALE, Scale};
use crate::{Choice, Error};

/// How a column's numbers fall.
#[derive(Default)]
pub(super) struct Tally {
    pub filled: usize,
    pub negative: usize,
    /// Strictly between 0 and 1.
    inside: usize,
    /// Over 1, up to 100.
    above_one: usize,
    above_hundred: usize,
    not_whole: usize,
    largest: f64,
    sum: f64,
    sum_to_one: f64,
}

impl Tally {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut tally = Self::default();
        for value in values.filter(|value| value.is_finite()) {
            tally.filled += 1;
            tally.negative += usize::from(value < 0.0);
            tally.inside += usize::from(value > 0.0 && value < 1.0);
            tally.above_one += usize::from(value > 1.0 && value <= 100.0);
            tally.above_hundred += usize::from(value > 100.0);
            tally.not_whole += usize::from(value != value.trunc());
            if (0.0..=100.0).contains(&value) {
                tally.largest = tally.largest.max(value);
                tally.sum += value;
                tally.sum_to_one += value.min(1.0);
            }
        }
        tally
    }

    /// More than a slip or two.
    pub fn is_many(&self, count: usize) -> bool {
        count > 1 && count * 20 > self.filled
    }

    pub fn is_within_one(&self) -> bool {
        !self.is_many(self.negative + self.above_one + self.above_hundred)
    }
}

pub(in crate::predictions) fn looks_like_probability(roles: &Roles, column: &str) -> bool {
    let numbers = find(&roles.table, column).and_then(|column| column.numbers(&roles.settings));
    numbers.is_ok_and(|numbers| Tally::of(numbers.values.iter().copied()).is_within_one())
}

/// Brings the cells to fractions, and leaves out those that are no probability. `base_rate` is how often
/// the event happens, which settles cases that the values alone leave open.
pub(super) fn to_probabilities(
    screen: &mut Screen,
    cells: &mut [Cells],
    base_rate: impl FnOnce() -> f64,
) -> Result<(), Error> {
    let is_percent = match screen.roles.settings.get(&SCALE) {
        _ if cells.iter().all(|cells| cells.had_percent_sign) => false,
        Some(scale) => scale == Scale::Percent,
        None => decide(screen, cells, base_rate)?,
    };
    for cells in cells {
        if is_percent && !cells.had_percent_sign {
            cells.map(from_percent);
        }
        screen.require(cells, if is_percent { "between 0 and 100" } else { "between 0 and 1" }, |p| {
            (0.0..=1.0).contains(&p)
        });
    }
    Ok(())
}

/// Gives the same number as typing the fraction would: 7 / 100 in `f64` may fall on the other side of a bin edge from 0.07.
pub(super) fn from_percent(value: f64) -> f64 {
    let scaled = (value * 1e9).round();
    if scaled / 1e9 == value { scaled / 1e11 } else { value / 100.0 }
}

fn decide(screen: &mut Screen, cells: &[Cells], base_rate: impl FnOnce() -> f64) -> Result<bool, Error> {
    let tally = Tally::of(cells.iter().flat_map(Cells::iter));
    let (roles, name) = (screen.roles, cells[0].column.name());
    let as_rating = reread(roles, format!("Fit a probability to “{name}”"), &RATING, [name]);
    let as_scale = |label: &str, scale: Scale| Choice::new(label, [(SCALE.name, scale.as_ref())]);
    let (as_fraction, as_percent) = (
        as_scale("Read it as fractions, skipping the rest", Scale::Fraction),
        as_scale("Read it as percentages", Scale::Percent),
    );
    let example = |is_odd: fn(f64) -> bool| {
        let found = cells[0].iter().position(is_odd).map(|case| cells[0].rows[case] as usize);
        found.map_or_else(String::new, |row| {
            format!(" (line {} holds {})", roles.table.line(row), cells[0].column.text(row))
        })
    };
    if tally.is_many(tally.negative) {
        let message = format!(
            "“{name}” has many negative values{}, so it is not a probability. Is it a logit?",
            example(|value| value < 0.0)
        );
        return Err(Error::new(message).with_choices([
            reread(roles, "Read it as logits", &LOGIT, [name]),
            as_rating,
            as_fraction,
        ]));
    }
    if tally.is_many(tally.above_hundred) {
        let message = format!(
            "“{name}” is a score{}, not a probability. One can be fitted to it.",
            example(|value| value > 100.0)
        );
        return Err(Error::new(message).with_choices([as_rating]));
    }
    if tally.above_one == 0 || tally.above_one == 1 && tally.inside > 0 {
        return Ok(false);
    }
    let rate = base_rate();
    let misfit = |sum: f64| (rate.max(0.5 / tally.filled as f64) / (sum / tally.filled as f64)).ln().abs();
    let (fraction_misfit, percent_misfit) = (misfit(tally.sum_to_one), misfit(tally.sum / 100.0));
    let is_mostly_above = tally.above_one > tally.inside;
    if is_mostly_above && tally.largest <= 10.0 && (tally.not_whole == 0 || percent_misfit > 1.2) {
        let message = format!(
            "“{name}” runs up to {}, so it looks like a score, not a probability. One can be fitted to it.",
            tally.largest
        );
        return Err(Error::new(message).with_choices([as_rating, as_percent]));
    }
    if is_mostly_above || percent_misfit + 1.0 < fraction_misfit && tally.above_one > 2 {
        let text = format!("“{name}” is read as percentages, since it runs up to {}.", tally.largest);
        screen.notices.push(Notice::note(text).or(as_rating));
        return Ok(true);
    }
    if tally.is_many(tally.above_one) && tally.above_one > 2 {
        let message = format!(
            "“{name}” mixes values under 1 with many over 1{}. Are they percentages?",
            example(|value| value > 1.0)
        );
        return Err(Error::new(message).with_choices([as_percent, as_fraction, as_rating]));
    }
    Ok(false)
}
