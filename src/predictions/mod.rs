//! From a table and settings to predictions that cannot be invalid.
//!
//! [`guess`] completes the settings into [`Roles`], and [`Predictions::new`] reads the rows under them.

mod across;
mod codes;
mod counterparts;
mod filter;
mod forecasts;
mod groups;
mod guess;
mod kinds;
mod label_lists;
mod labels;
pub(crate) mod matching;
mod matrix;
mod memo;
mod model;
mod multilabel;
pub(crate) mod names;
mod read;
mod rivals;
mod roles;
mod rounding;
mod split;
pub mod tables;

use std::sync::Arc;

pub use filter::{Offer, offers};
pub use forecasts::AllCases;
pub use groups::{Grouping, MISSING_GROUP};
pub use guess::{guess, guess_knowing, layouts, named_unit};
pub use kinds::centre;
pub use labels::{folded, natural_order, truth};
pub use model::*;
pub use multilabel::{Label, Multilabel};
pub use read::{Accounting, LARGEST_LOGIT, Skipped, may_be_unlisted};
pub use rivals::{Pairing, Rivals};
pub use roles::find as find_column;
pub use roles::{FILE_COLUMN, Notice, PREDICTION_KEYS, Roles, abridged, quoted, reread, spanned};
pub use rounding::{ROUNDING, sum_tolerance};
pub use split::{Part, Side, Split, SplitSource};

use crate::stats::Rows;
use crate::table::{Column, Kind, Values};

/// Validated predictions. Every per-case slice is indexed alike: the `known` cases with an outcome come
/// first, in file order, and those still waiting for one follow. Outcome slices stop at `known`.
#[derive(Clone)]
pub struct Predictions {
    pub roles: Roles,
    pub table: Arc<crate::table::Table>,
    /// Each case's (first) row in the table.
    pub table_rows: Arc<Vec<u32>>,
    /// How many cases have an outcome. 0 only for ensembles and ready-made uncertainty.
    pub known: usize,
    /// The model's name: its column, or its value in the model column.
    pub name: String,
    pub model: Model,
    pub ensemble: Option<Ensemble>,
    pub given_uncertainty: Option<GivenUncertainty>,
    /// Positive and finite.
    pub weight: Option<Values>,
    /// Whole and positive.
    pub count: Option<Values>,
    pub cluster: Option<Vec<u32>>,
    pub time: Option<Time>,
    /// Where the split column puts each case.
    pub sides: Option<Vec<Side>>,
    /// The rows that no figure uses, by reason.
    pub skipped: Vec<Skipped>,
    pub accounting: Accounting,
    /// What was assumed while reading. Those of the guess are in `roles`.
    pub notices: Vec<Notice>,
    /// For a period, a fix or a comparison: the rows that may be judged, and their split.
    selection: Option<(Arc<Part>, Arc<Split>)>,
}

#[derive(Clone)]
pub struct Time {
    pub column: String,
    /// NaN where a case has none.
    pub values: Values,
    /// Values are seconds since 1970 UTC; otherwise they only give an order (steps, row order).
    pub is_calendar: bool,
    /// The rows of the table that could not be used, each with its time, rising.
    pub unused: Vec<(f64, u32)>,
}

impl Predictions {
    /// The cases to judge, with their counts, weights and clusters: as read, all those with an outcome.
    pub fn rows(&self) -> Rows<'_> {
        let known = self.first(self.known);
        self.selection.as_ref().map_or(known, |(part, _)| part.of(known))
    }

    /// Another model of the same cases, to be judged on some of them.
    pub fn with_model(&self, model: Model, rows: Part, split: Split) -> Self {
        Self { model, selection: Some((Arc::new(rows), Arc::new(split))), ..self.clone() }
    }

    /// The same on those of its rows that pass a test, each on the side of the split where it was.
    pub fn restricted(&self, model: Model, split: &Split, keep: &dyn Fn(usize) -> bool) -> Self {
        let [calibration, test] =
            [&split.calibration, &split.test].map(|part| Part::among(part.of(self.rows()), keep));
        self.with_model(
            model,
            Part::among(self.rows(), keep),
            Split { calibration, test, source: split.source.clone() },
        )
    }

    pub fn inherited_split(&self) -> Option<Arc<Split>> {
        self.selection.as_ref().map(|(_, split)| Arc::clone(split))
    }

    /// Every case, with or without an outcome.
    pub fn all_rows(&self) -> Rows<'_> {
        self.first(self.table_rows.len())
    }

    pub(crate) fn first(&self, cases: usize) -> Rows<'_> {
        let mut rows = Rows::weighted(cases, self.count.as_deref(), self.weight.as_deref());
        rows.cluster = self.cluster.as_deref();
        rows
    }

    /// The rows behind the figures, counts summed.
    pub fn rows_used(&self) -> u64 {
        if self.known > 0 { self.rows().total() } else { self.all_rows().total() }
    }

    pub fn rows_skipped(&self) -> u64 {
        self.skipped.iter().map(|skipped| skipped.count).sum()
    }

    /// The columns that may define groups and slices: those with no role, and the predicted label.
    pub fn spare_columns(&self) -> Vec<&Column> {
        let mut taken = self.roles.taken();
        taken.retain(|column| Some(*column) != self.roles.value(&crate::settings::columns::PREDICTED));
        let is_spare = |column: &&Column| column.kind() != Kind::Empty && !taken.contains(column.name());
        self.table.columns().iter().filter(is_spare).collect()
    }

    /// A numeric column by case, NaN where missing; `None` for other columns.
    pub fn numbers(&self, column: &str) -> Option<Values> {
        let column = self.roles.find(column).ok().filter(|column| column.kind() == Kind::Number)?;
        Some(read::gather(&column.numbers(&self.roles.settings).ok()?.values, &self.table_rows))
    }
}
