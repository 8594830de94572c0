//! Exports for conformal.

use super::Export;

pub(super) const EXPORTS: &[Export] = &[];
