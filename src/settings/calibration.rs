//! Settings for calibration.

use super::key::Spec;

pub(super) const KEYS: &[&dyn Spec] = &[];
