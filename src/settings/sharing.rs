//! Settings for links and report files.

use super::key::Spec;

pub(super) const KEYS: &[&dyn Spec] = &[];
