//! Settings that say how cells are read.

use super::key::Spec;

pub(super) const KEYS: &[&dyn Spec] = &[];
