//! Progress, as the page shows it.

use serde::{Deserialize, Serialize};

use super::Step;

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

    /// Before the step at this place.
    pub fn before(steps: &[Step], place: usize) -> Self {
        Self {
            label: steps[place].label.into(),
            done: (place > 0).then(|| place as f64 / steps.len() as f64),
            is_extra: steps[place..].iter().all(|step| step.is_slow),
        }
    }
}
