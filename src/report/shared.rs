//! What several analyses share: one sort, one split and the groups.
#![allow(unused_variables)]

use std::rc::Rc;

use super::Context;
use crate::Error;
use crate::predictions::{Grouping, Split};
use crate::settings::general::SEED;
use crate::stats::random::{Generator, generator};

impl Context {
    /// The cases with an outcome by rising probability (or point prediction). Filtering it sorts any subset.
    pub fn order(&self) -> Rc<Vec<u32>> {
        todo!()
    }

    /// Use as `split.test.of(cx.predictions.rows())`.
    pub fn split(&self) -> Rc<Split> {
        todo!()
    }

    /// The group columns, given or guessed, in order.
    pub fn groups(&self) -> Vec<Rc<Grouping>> {
        todo!()
    }

    /// Any column as groups, cut as the settings say. Fails for an unknown column or too many groups.
    pub fn grouping(&self, column: &str) -> Result<Rc<Grouping>, Error> {
        todo!()
    }

    /// The spare columns that `ignore` does not name.
    pub fn searchable_columns(&self) -> Vec<String> {
        todo!()
    }

    pub fn random(&self, purpose: &str) -> Generator {
        generator(self.get(&SEED), purpose)
    }

    pub(super) fn check_groups(&self) -> Result<(), Error> {
        todo!()
    }
}
