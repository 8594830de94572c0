//! How well a probability fits each two-sided column, and so which of them is its outcome.

use itertools::Itertools;

use super::outcome;
use super::profile::{Naming, Profile, paired};
use super::survey::Survey;
use crate::Error;
use crate::predictions::Side;
use crate::predictions::roles::Roles;
use crate::settings::columns::OUTCOME;
use crate::stats::{correlation, sigmoid};

/// Two outcomes whose skill differs by less than this fit equally well.
const TIE: f64 = 0.005;

/// The sampled values on a scale of 0 to 1.
pub(super) fn as_probabilities(profile: &Profile, is_logit: bool) -> Vec<f64> {
    let (low, high) = profile.range();
    let values = profile.numbers.iter().copied();
    if is_logit {
        values.map(sigmoid).collect()
    } else if profile.lies_within(1.0) {
        values.map(|p| p.clamp(0.0, 1.0)).collect()
    } else if profile.lies_within(100.0) && high > 10.0 {
        values.map(|percent| percent / 100.0).collect()
    } else {
        values.map(|score| (score - low) / (high - low)).collect()
    }
}

/// A column that might be the outcome of some probabilities.
pub(super) struct Fit<'a> {
    pub column: &'a Profile<'a>,
    /// The Brier skill: 1 is perfect, and 0 is no better than the base rate.
    pub skill: f64,
    /// It is one side exactly where the probability passes some threshold.
    is_thresholded: bool,
    /// The skill, with a bonus for a hinting name and for the usual sides.
    merit: f64,
}

impl<'a> Fit<'a> {
    /// Sides that are only names are tried both ways.
    fn new(column: &'a Profile<'a>, p: &[f64]) -> Option<Self> {
        let sides = column.sides.as_ref()?;
        let (p, y) = paired(p, &sides.values);
        let rate = y.iter().sum::<f64>() / y.len() as f64;
        let loss = |flip: f64| p.iter().zip(&y).map(|(p, y)| (p - (flip - y).abs()).powi(2)).sum::<f64>();
        let least = if sides.are_usual { loss(0.0) } else { loss(0.0).min(loss(1.0)) };
        // A sample can miss a rare event altogether, so the baseline never falls to 0.
        let baseline = y.iter().map(|y| (y - rate).powi(2)).sum::<f64>().max(0.05);
        let skill = if y.is_empty() { f64::MIN } else { 1.0 - least / baseline };
        let bonus = 0.25 * (f64::from(column.naming() == Naming::Hint) + f64::from(sides.are_usual));
        Some(Self { column, skill, is_thresholded: is_thresholded(&p, &y), merit: skill + bonus })
    }

    fn differs_from(&self, other: &Self) -> bool {
        let both = self.column.sides.as_ref().zip(other.column.sides.as_ref());
        let agreement =
            both.map(|(a, b)| paired(&a.values, &b.values)).and_then(|(a, b)| correlation(&a, &b));
        agreement.is_some_and(|agreement| agreement.abs() < 0.999)
    }
}

fn is_thresholded(p: &[f64], y: &[f64]) -> bool {
    let range =
        |side: f64| p.iter().zip(y).filter(|(_, y)| **y == side).map(|(p, _)| p).minmax().into_option();
    range(0.0)
        .zip(range(1.0))
        .is_some_and(|((lowest, highest), (from, to))| highest <= from && lowest < to || to < lowest)
}

/// The columns that could be the outcome, best first, each with its rank.
///
/// The hard prediction goes last, provided that some other column is predicted at all, since a perfect
/// model looks just the same. Then come the usual names, then columns that vary, and then merit decides.
fn ranked<'a>(survey: &'a Survey, roles: &Roles, p: &[f64], own: &str) -> Vec<([bool; 3], Fit<'a>)> {
    let is_likely = |column: &&Profile| {
        let names_a_split = || {
            let first = column.levels.as_ref().and_then(|levels| levels.names.first());
            !column.has_usual_sides() && first.is_some_and(|name| Side::named(name) != Side::Neither)
        };
        !roles.is_open(&OUTCOME) || column.naming() > Naming::Prediction && !names_a_split()
    };
    let columns = outcome::candidates(survey, roles).into_iter().filter(|column| column.sides.is_some());
    let columns = columns.filter(|column| column.title() != own).filter(is_likely);
    let fits = columns.filter_map(|column| Fit::new(column, p)).collect_vec();
    let has_real_outcome = fits.iter().any(|fit| !fit.is_thresholded && fit.skill > 0.0);
    let rank = |fit: &Fit| {
        let is_named = fit.column.is_named_outcome();
        let is_hard = fit.is_thresholded && has_real_outcome && !(is_named && survey.is_small());
        [!is_hard, is_named, fit.column.level_count() > 1]
    };
    let ranked = fits.into_iter().map(|fit| (rank(&fit), fit));
    ranked.sorted_by(|a, b| b.0.cmp(&a.0).then(b.1.merit.total_cmp(&a.1.merit))).collect()
}

/// The best outcome for the probabilities that the column `own` gives.
pub(super) fn best_fit<'a>(survey: &'a Survey, roles: &Roles, p: &[f64], own: &str) -> Option<Fit<'a>> {
    ranked(survey, roles, p, own).into_iter().next().map(|(_, fit)| fit)
}

/// Asks when a second column, with other values, fits as well as the best.
pub(super) fn outcome<'a>(survey: &'a Survey, roles: &Roles, p: &[f64]) -> Result<Option<Fit<'a>>, Error> {
    let mut ranked = ranked(survey, roles, p, "").into_iter();
    let Some((top, best)) = ranked.next() else { return Ok(None) };
    let tied =
        ranked.find(|(rank, fit)| *rank == top && best.merit - fit.merit < TIE && fit.differs_from(&best));
    let Some((_, other)) = tied else { return Ok(Some(best)) };
    let message = format!(
        "“{}” and “{}” fit the prediction equally well. Which is the outcome?",
        best.column.title(),
        other.column.title()
    );
    Err(Error::new(message).with_choices([best.column, other.column].map(outcome::choose)))
}
