//! The other models in a file, and which of their cases match the main model's.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::labels::{Levels, all_labels};
use super::names::{LOGIT_WORDS, Name};
use super::roles::{PREDICTION_KEYS, Roles};
use super::{Model, Predictions, filter, read};
use crate::Error;
use crate::settings::columns::*;
use crate::settings::key::Spec;

/// The most rivals compared at once.
pub(super) const MOST_RIVALS: usize = 20;

/// Another model in the same file, of the same kind as the main one.
pub struct Rival {
    pub predictions: Predictions,
    /// (main case, rival case) for each case with an outcome that both predict; empty if they cannot be matched.
    pub pairs: Vec<(u32, u32)>,
}

impl Predictions {
    pub fn has_rivals(&self) -> bool {
        self.roles.has(&RIVAL) || self.stacked_models().len() > 1
    }

    /// The values of the model column, in file order.
    pub fn stacked_models(&self) -> Vec<String> {
        let found = self.roles.column(&MODEL).zip(filter::kept_rows(&self.roles).ok());
        found.map_or_else(Vec::new, |(column, rows)| Levels::new(all_labels(column), &rows).names)
    }

    /// Validates the other models, leaving out any that has no usable row. Not cached.
    pub fn rivals(&self) -> Vec<Rival> {
        self.try_rivals().flatten().collect()
    }

    /// Each other model, or why it cannot be read.
    pub fn try_rivals(&self) -> impl Iterator<Item = Result<Rival, Error>> {
        let in_columns = self.roles.values(&RIVAL).into_iter().map(|column| {
            let predictions = Predictions::new(self.roles_of_column(column)?)?;
            Ok(Rival { pairs: matched(self.known_rows(), predictions.known_rows()), predictions })
        });
        let stacked = self.stacked_models().into_iter().filter(|model| *model != self.name).map(|model| {
            let mut roles = self.roles.clone();
            roles.settings.set(PRIMARY.name, vec![model])?;
            let predictions = Predictions::new(roles)?;
            Ok(Rival { pairs: self.match_stacked(&predictions), predictions })
        });
        in_columns.chain(stacked).take(MOST_RIVALS)
    }

    fn roles_of_column(&self, column: &str) -> Result<Roles, Error> {
        let is_logit = Name::new(column).has(LOGIT_WORDS);
        let key: &dyn Spec = match &self.model {
            Model::Numeric(_) => &MEAN,
            Model::Binary(_)
                if is_logit
                    || self.roles.has(&LOGIT) && !read::looks_like_probability(&self.roles, column) =>
            {
                &LOGIT
            }
            Model::Binary(_) => &PROBABILITY,
            _ => {
                return Err(Error::new(
                    "With several classes, stack the rival models and name the model column.",
                ));
            }
        };
        let mut roles = self.roles.clone();
        let extras: [&dyn Spec; 9] = [
            &SD,
            &VARIANCE,
            &MEMBER_VARIANCE,
            &ALEATORIC,
            &EPISTEMIC,
            &UNCERTAINTY,
            &QUANTILE_LEVEL,
            &PREDICTED,
            &RIVAL,
        ];
        for cleared in PREDICTION_KEYS.iter().chain(&extras) {
            roles.settings.set(cleared.name(), Vec::new())?;
        }
        roles.assign(key, [column]);
        if let Model::Binary(binary) = &self.model {
            roles.assign(&POSITIVE, [&binary.names[1]]);
        }
        Ok(roles)
    }

    fn known_rows(&self) -> &[u32] {
        &self.table_rows[..self.known]
    }

    /// By the columns that name a case or, with none, by position. Matched cases must agree on the outcome.
    fn match_stacked(&self, rival: &Self) -> Vec<(u32, u32)> {
        let rows = [self.known_rows(), rival.known_rows()].concat();
        let ids = read::case_ids(&self.roles.columns(&ID), &rows);
        let (own, other) = ids.split_at(self.known);
        let pairs = if self.roles.has(&ID) && own.iter().all_unique() && other.iter().all_unique() {
            matched(own, other)
        } else {
            (0..self.known as u32).filter(|_| self.known == rival.known).map(|case| (case, case)).collect()
        };
        let Some(outcome) = self.roles.column(&OUTCOME).map(all_labels) else { return Vec::new() };
        let of = |model: &Self, case: u32| outcome.codes[model.table_rows[case as usize] as usize];
        if pairs.iter().all(|&(a, b)| of(self, a) == of(rival, b)) { pairs } else { Vec::new() }
    }
}

fn matched(own: &[u32], other: &[u32]) -> Vec<(u32, u32)> {
    if own == other {
        return (0..own.len() as u32).map(|case| (case, case)).collect();
    }
    let places: FxHashMap<u32, u32> = other.iter().copied().zip(0..).collect();
    own.iter().zip(0..).filter_map(|(key, case)| Some((case, *places.get(key)?))).collect()
}
