//! Exports for recalibration.

mod json;

pub use json::map_json;

use super::Export;

pub(super) const EXPORTS: &[Export] = &[];
