//! What several analyses share: one sort, one split and the groups.

use std::sync::Arc;

use itertools::Itertools;

use super::Context;
use crate::Error;
use crate::predictions::{Grouping, Split};
use crate::settings::general::{CUT, GROUP, IGNORE, SEED};
use crate::stats::random::{Generator, generator};
use crate::stats::sorted_by;
use crate::table::Values;

/// A wide file can have dozens of text columns. The first few are shown, and the slice search sees them all.
const MOST_GUESSED_GROUPS: usize = 12;

impl Context {
    /// The cases with an outcome by rising probability. Filtering it sorts any subset.
    pub fn order(&self) -> Arc<Vec<u32>> {
        self.cached("order", || {
            let values = self.predictions.model.risk().map_or(&[][..], |event| event.ranking());
            sorted_by(values, self.predictions.rows())
        })
    }

    /// One prediction and one outcome for each case: the event's, or the number's.
    pub fn predicted_and_observed(&self) -> (Values, Values) {
        self.predictions.model.predicted_and_observed()
    }

    /// Use as `split.test.of(cx.predictions.rows())`.
    pub fn split(&self) -> Arc<Split> {
        let own = || self.cached("", || Split::new(&self.predictions, || self.random("split")));
        self.predictions.inherited_split().unwrap_or_else(own)
    }

    /// The group columns, given or guessed, in order.
    pub fn groups(&self) -> Vec<Arc<Grouping>> {
        self.group_columns().iter().filter_map(|column| self.grouping(column).ok()).collect()
    }

    /// The same with nothing pooled, for fits and tests. Their groups' names must not be shown.
    pub(super) fn exact_groups(&self) -> Vec<Arc<Grouping>> {
        self.group_columns().iter().filter_map(|column| self.exact_grouping(column).ok()).collect()
    }

    fn group_columns(&self) -> Vec<String> {
        let given = self.get(&GROUP);
        if !given.is_empty() {
            return given.iter().filter_map(|column| self.spelling(column)).unique().collect();
        }
        let mut searchable = self.searchable_columns();
        let ignored = self.get(&IGNORE);
        searchable.extend(
            self.predictions
                .roles
                .value(&crate::settings::columns::CLUSTER)
                .map(String::from)
                .filter(|own| !ignored.contains(own)),
        );
        let guessed = self.predictions.roles.groups.iter().filter(|column| searchable.contains(column));
        guessed
            .filter(|column| !super::subgroups::is_set_aside(self, column))
            .take(MOST_GUESSED_GROUPS)
            .cloned()
            .collect()
    }

    /// Any column as groups, cut as the settings say. Fails for an unknown column or too many groups.
    pub fn grouping(&self, column: &str) -> Result<Arc<Grouping>, Error> {
        let (exact, cx) = (self.exact_grouping(column)?, self.cases());
        if !self.is_pooled() {
            return Ok(exact);
        }
        let pooled = cx.cached(&format!("pooled {}", exact.column), || {
            cx.exact_grouping(column).map(|exact| cx.pooled_throughout(&exact))
        });
        Result::clone(&pooled)
    }

    pub(super) fn exact_grouping(&self, column: &str) -> Result<Arc<Grouping>, Error> {
        let column = self.predictions.column_name(column)?;
        let grouping = self.cases().cached(&format!("exact {column}"), || {
            let cuts =
                self.get(&CUT).into_iter().rfind(|(name, _)| self.spelling(name).as_deref() == Some(column));
            let uncut = || super::calibration::keeps_values(self, column).then(Vec::new);
            self.cases()
                .predictions
                .grouping(column, cuts.map(|(_, points)| points).or_else(uncut))
                .map(Arc::new)
        });
        Result::clone(&grouping)
    }

    /// The spare columns that `ignore` does not name.
    pub fn searchable_columns(&self) -> Vec<String> {
        let ignored = self.get(&IGNORE).iter().filter_map(|column| self.spelling(column)).collect_vec();
        let spare = self.predictions.spare_columns().into_iter().map(|column| column.name().to_owned());
        spare.filter(|column| !ignored.contains(column)).collect()
    }

    fn spelling(&self, column: &str) -> Option<String> {
        self.predictions.column_name(column).ok().map(String::from)
    }

    pub fn random(&self, purpose: &str) -> Generator {
        generator(self.get(&SEED), purpose)
    }

    pub(super) fn check_groups(&self) -> Result<(), Error> {
        let cut = self.get(&CUT).into_iter().map(|(column, _)| column);
        for column in self.get(&GROUP).into_iter().chain(cut).filter(|column| !column.is_empty()) {
            self.grouping(&column)?;
        }
        for column in self.get(&IGNORE).iter().filter(|column| !column.is_empty()) {
            self.predictions.column_name(column)?;
        }
        Ok(())
    }
}
