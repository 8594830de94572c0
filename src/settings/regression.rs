//! Settings for regression.

use super::key::Spec;

pub(super) const KEYS: &[&dyn Spec] = &[];
