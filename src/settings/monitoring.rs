//! Settings for monitoring.

use super::key::Spec;

pub(super) const KEYS: &[&dyn Spec] = &[];
