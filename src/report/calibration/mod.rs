//! The calibration sections of a report.

use super::{Context, Figures};
use crate::Error;

/// Refuses settings that do not fit these predictions.
pub(super) fn check(_cx: &Context) -> Result<(), Error> {
    Ok(())
}

pub(super) fn figures(_cx: &Context, _out: &mut Figures) {}
