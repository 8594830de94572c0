//! Settings for recalibration.

use super::key::Spec;

pub(super) const KEYS: &[&dyn Spec] = &[];
