//! From a table and settings to predictions that cannot be invalid.
#![allow(unused_variables)]

mod groups;
mod model;
mod split;

use std::rc::Rc;

pub use groups::Grouping;
pub use model::*;
pub use split::{Part, Split, SplitSource};

use crate::{
    Error,
    settings::Settings,
    stats::Rows,
    table::{Column, Table, Values},
};

/// Validated predictions. Every per-case slice is indexed alike: the `known` cases with an outcome come
/// first, in file order, and those still waiting for one follow. Outcome slices stop at `known`.
pub struct Predictions {
    pub table: Rc<Table>,
    /// Each case's (first) row in the table.
    pub table_rows: Vec<u32>,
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
}

pub struct Time {
    pub column: String,
    /// NaN where a case has none.
    pub values: Values,
    /// Values are seconds since 1970 UTC; otherwise they only give an order (steps, row order).
    pub is_calendar: bool,
}

/// Another model in the same file, of the same kind as the main one.
pub struct Rival {
    pub predictions: Predictions,
    /// (main case, rival case) for each case with an outcome that both predict; empty if they cannot be matched.
    pub pairs: Vec<(u32, u32)>,
}

impl Predictions {
    /// The cases with an outcome, with their counts, weights and clusters.
    pub fn rows(&self) -> Rows<'_> {
        todo!()
    }
    /// Every case, with or without an outcome.
    pub fn all_rows(&self) -> Rows<'_> {
        todo!()
    }
    /// The columns with no role, which may define groups and slices.
    pub fn spare_columns(&self) -> Vec<&Column> {
        todo!()
    }
    /// A numeric column by case, NaN where missing; `None` for other columns.
    pub fn numbers(&self, column: &str) -> Option<Values> {
        todo!()
    }
    pub fn has_rivals(&self) -> bool {
        todo!()
    }
    /// Validates the other models. Not cached.
    pub fn rivals(&self) -> Vec<Rival> {
        todo!()
    }
    pub fn new(table: Rc<Table>, settings: &Settings) -> Result<Self, Error> {
        todo!()
    }
}
