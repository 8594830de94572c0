//! What was read and how: kept in view above every tab.

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::report::Context;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// Rows used, counts summed.
    pub rows: u64,
    pub skipped: u64,
    /// Such as "binary" or "10 classes".
    pub kind: String,
    /// The guess in one line: the prediction and outcome columns, and the positive class.
    pub reading: String,
    /// Skipped rows, assumptions and other readings, some with one-click switches. Warnings should be
    /// seen at once; neutral ones may be folded. They quote cells and lines, so links leave them out.
    pub notices: Vec<Finding>,
}

pub fn summary(_cx: &Context) -> Summary {
    Summary::default()
}
