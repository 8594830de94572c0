//! Progress, as the page shows it.

use serde::{Deserialize, Serialize};

/// Work that is about to start, or under way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub label: String,
    /// The share of the job that is done, where that is known.
    pub done: Option<f64>,
    /// Only searches and cross-validation remain.
    pub is_extra: bool,
}

impl Stage {
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), done: None, is_extra: false }
    }
}
