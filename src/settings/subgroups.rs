//! Settings for subgroups.

use super::key::Spec;

pub(super) const KEYS: &[&dyn Spec] = &[];
