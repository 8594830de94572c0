//! The other models in a file, and which of their cases match the main model's.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::labels::{Levels, all_labels};
use super::names::Name;
use super::roles::{PREDICTION_KEYS, Roles, quoted, reread};
use super::{Model, Predictions, filter, read};
use crate::settings::columns::*;
use crate::settings::key::Spec;
use crate::{Choice, Error};

/// The most rivals compared at once.
const MOST_RIVALS: usize = 20;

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

    /// Validates the other models, and says in a sentence each why any is left out. Not cached.
    pub fn rivals(&self) -> (Vec<Rival>, Vec<String>) {
        let columns = self.roles.values(&RIVAL).into_iter().map(|column| (column.to_owned(), false));
        let stacked = self.stacked_models().into_iter().filter(|model| *model != self.name);
        let mut all = columns.chain(stacked.map(|model| (model, true)));
        let read = |(name, is_stacked): (String, bool)| {
            let rival = if is_stacked { self.stacked_rival(&name) } else { self.rival_in(&name) };
            rival.map_err(|error| format!("“{name}” is left out. {error}"))
        };
        let (rivals, mut remarks): (Vec<_>, Vec<_>) =
            all.by_ref().take(MOST_RIVALS).map(read).partition_result();
        let rest = all.map(|(name, _)| name).collect_vec();
        if !rest.is_empty() {
            remarks.push(format!(
                "At most {MOST_RIVALS} rivals are compared, which leaves out {}.",
                quoted(rest)
            ));
        }
        (rivals, remarks)
    }

    /// The settings that make a rival the main model, and the main model a rival.
    pub fn switch_to(&self, rival: &str) -> Choice {
        let (label, rivals) = ("Report on this model", self.roles.values(&RIVAL));
        let Some(key) = self.key_for(rival).filter(|_| rivals.contains(&rival)) else {
            return Choice::new(label, [(PRIMARY.name, rival)]);
        };
        let main = PREDICTION_KEYS.iter().flat_map(|key| self.roles.titles(*key)).exactly_one().ok();
        let others = main.into_iter().chain(rivals).filter(|other| *other != rival).collect_vec();
        let others = if others.is_empty() { vec![""] } else { others };
        let mut choice = reread(&self.roles, label, key, [rival]);
        choice.settings.extend(others.into_iter().map(|other| (RIVAL.name.into(), other.into())));
        choice
    }

    /// How a rival's column is read. One column cannot rival several classes.
    fn key_for(&self, column: &str) -> Option<&'static dyn Spec> {
        let is_logit = || {
            Name::new(column).is_logit()
                || self.roles.has(&LOGIT) && !read::looks_like_probability(&self.roles, column)
        };
        match &self.model {
            Model::Numeric(_) => Some(&MEAN),
            Model::Binary(_) => Some(if is_logit() { &LOGIT } else { &PROBABILITY }),
            _ => None,
        }
    }

    fn rival_in(&self, column: &str) -> Result<Rival, Error> {
        let predictions = Predictions::new(self.roles_of_column(column)?)?;
        Ok(Rival { pairs: matched(self.known_rows(), predictions.known_rows()), predictions })
    }

    fn stacked_rival(&self, model: &str) -> Result<Rival, Error> {
        let mut roles = self.roles.clone();
        roles.settings.set(PRIMARY.name, vec![model.into()])?;
        let predictions = Predictions::new(roles)?;
        Ok(Rival { pairs: self.match_stacked(&predictions), predictions })
    }

    fn roles_of_column(&self, column: &str) -> Result<Roles, Error> {
        let advice = "With several classes, stack the rival models and name the model column.";
        let key = self.key_for(column).ok_or_else(|| Error::new(advice))?;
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
        let of = |model: &Self, case: u32| outcome.code(model.table_rows[case as usize] as usize);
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
