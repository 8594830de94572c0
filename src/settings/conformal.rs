//! Settings for conformal.

use super::key::Spec;

pub(super) const KEYS: &[&dyn Spec] = &[];
