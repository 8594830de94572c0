//! Exports for recalibration.

use super::Export;

pub(super) const EXPORTS: &[Export] = &[];
