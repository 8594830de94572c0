//! Dividing the cases into calibration rows and test rows.

use crate::stats::Rows;

/// Cases with an outcome: those to fit on and those to judge on. Either may be empty.
pub struct Split {
    pub calibration: Part,
    pub test: Part,
    pub source: SplitSource,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SplitSource {
    Column(String),
    /// Two files.
    Files,
    /// The earlier half and the later.
    Time,
    /// A seeded half.
    Random,
}

/// Some of the cases, in rising order. A case with a count can be in two parts, with a share in each.
#[derive(Clone, Default)]
pub struct Part {
    pub cases: Vec<u32>,
    /// By case, where the part has its own share of the counts.
    count: Option<Vec<f64>>,
}

impl Part {
    /// This part of `whole`, which gives the weights, the clusters and any undivided counts.
    pub fn of<'a>(&'a self, whole: Rows<'a>) -> Rows<'a> {
        let mut rows = whole.pick(&self.cases);
        rows.count = self.count.as_deref().or(whole.count);
        rows
    }

    /// Deals rows into random folds of near-equal size: whole clusters together, counts binomially.
    /// The result does not depend on which fold is used for what.
    pub fn folds(rows: Rows, folds: usize, random: &mut crate::stats::random::Generator) -> Vec<Part> {
        todo!()
    }
}
