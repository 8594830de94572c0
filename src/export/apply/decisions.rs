//! A saved decision rule, or the fixes of several labels.

use std::sync::Arc;

use itertools::Itertools;
use rand::RngExt;
use serde_json::Value;

use super::Rule;
use super::probabilities::{self, Groups, numbers};
use crate::Error;
use crate::export::recalibration::Test;
use crate::export::rows::{Cell, Results};
use crate::export::rules::{Case, DRAW_COLUMN, Decision, Kind};
use crate::predictions::find_column;
use crate::settings::Settings;
use crate::settings::columns::{LOGIT, PROBABILITY};
use crate::settings::general::SEED;
use crate::stats::conformal::uniform;
use crate::stats::random::generator;
use crate::table::{Table, Values};

pub(in crate::export) struct Bound {
    decision: Decision,
    export: &'static str,
    /// Each with whether it is a binary model's.
    maps: Vec<(probabilities::Bound, bool)>,
    terms: Vec<Values>,
    /// The column that chooses the cut, and what each group's cells must pass.
    groups: Option<(Groups, Vec<Test>)>,
    draws: Option<Values>,
    stream: u64,
}

impl Bound {
    pub fn new(file: &Value, table: &Table, settings: &Settings) -> Result<Self, Error> {
        let (decision, saved) = Decision::from_file(file)?;
        let fitted: Vec<String> =
            saved.iter().flat_map(|own| &own.reads).flat_map(|own| own.scores.columns.clone()).collect();
        let bind = |at: usize| {
            let own = for_one_map(settings, &fitted, at, saved.len())?;
            Ok((probabilities::Bound::new(&decision.maps[at], table, &own)?, saved[at].positive.is_some()))
        };
        let maps = (0..saved.len()).map(bind).collect::<Result<_, Error>>()?;
        let read = |column: &str| numbers(find_column(table, column)?, &decision.notation.missing, settings);
        let conditions = decision.conditions();
        let groups = conditions.first().map(|first| {
            let column = Groups::new(
                find_column(table, &first.column)?,
                &decision.group_columns[&first.column],
                settings,
            )?;
            Ok::<_, Error>((column, conditions.iter().map(|own| own.test.clone()).collect()))
        });
        Ok(Self {
            export: crate::export::find(&decision.export)?.name,
            maps,
            terms: decision.terms.iter().map(|term| read(&term.column)).try_collect()?,
            groups: groups.transpose()?,
            draws: read(DRAW_COLUMN).ok().filter(|_| decision.kind == Kind::AdaptiveSet),
            stream: generator(settings.get(&SEED), "conformal sets").random(),
            decision,
        })
    }

    pub fn is_deferred(&self, row: usize) -> Option<bool> {
        Some(matches!(self.apply(row).ok()?.first()?, Cell::Number(1.0)))
    }

    fn group(&self, row: usize) -> Option<usize> {
        let (column, tests) = self.groups.as_ref()?;
        tests.iter().position(|test| column.meets(row, test))
    }
}

/// Columns that the user names for several maps are dealt out among them.
fn for_one_map(settings: &Settings, fitted: &[String], at: usize, maps: usize) -> Result<Settings, Error> {
    let mut own = settings.clone();
    for key in [&PROBABILITY, &LOGIT] {
        let given = probabilities::in_order_of(fitted, settings.get(key));
        if !given.len().is_multiple_of(maps) {
            return Err(Error::new(format!(
                "The rule takes {maps} scores, and “{}” names {}.",
                key.name,
                given.len()
            )));
        }
        let width = given.len() / maps;
        own.set_key(key, given[at * width..][..width].to_vec())?;
    }
    Ok(own)
}

impl Rule for Bound {
    fn export(&self) -> &'static str {
        self.export
    }

    fn title(&self) -> String {
        if self.decides() { "the saved rule" } else { "each label's saved map" }.into()
    }

    fn decides(&self) -> bool {
        self.decision.kind != Kind::Recalibrate
    }

    fn columns(&self) -> Vec<String> {
        let of_terms = self.decision.terms.iter().map(|term| term.column.clone());
        self.maps.iter().flat_map(|(map, _)| map.columns()).chain(of_terms).unique().collect()
    }

    fn result_names(&self) -> Vec<String> {
        self.decision.results.clone()
    }

    fn apply(&self, row: usize) -> Result<Results, Arc<str>> {
        let of_map = |(map, is_binary): &(probabilities::Bound, bool)| {
            map.probabilities(row).map(|p| if *is_binary { vec![1.0 - p[0], p[0]] } else { p })
        };
        let each = self.maps.iter().map(of_map).collect_vec();
        // A label's probability needs no other label's.
        if let Some(fault) = each.iter().find_map(|own| own.clone().err())
            && (self.decides() || each.iter().all(Result::is_err))
        {
            return Err(fault);
        }
        let probabilities = each.into_iter().map(Result::unwrap_or_default).collect_vec();
        let terms: Vec<f64> = self
            .decision
            .terms
            .iter()
            .zip(&self.terms)
            .map(|(own, cells)| own.of(cells[row]))
            .try_collect()?;
        let draw = self.draws.as_ref().map(|draws| draws[row]).filter(|draw| (0.0..=1.0).contains(draw));
        let draw = draw.unwrap_or_else(|| uniform(self.stream, row));
        Ok(self.decision.decide(&Case {
            probabilities: &probabilities,
            terms: &terms,
            group: self.group(row),
            draw,
        }))
    }

    fn falls_back(&self, row: usize) -> bool {
        self.maps.iter().any(|(map, _)| map.falls_back(row))
    }

    fn lacks_cut(&self, row: usize) -> bool {
        self.groups.is_some() && self.group(row).is_none()
    }
}
