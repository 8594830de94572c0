//! Settings for uncertainty.

use super::key::Spec;

pub(super) const KEYS: &[&dyn Spec] = &[];
