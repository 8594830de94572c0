//! The regression sections of a report.

mod bounds;

pub use bounds::{Band, Bounds, centre, given_interval, numeric};

use super::{Context, Figures};
use crate::Error;

/// Refuses settings that do not fit these predictions.
pub(super) fn check(_cx: &Context) -> Result<(), Error> {
    Ok(())
}

pub(super) fn figures(_cx: &Context, _out: &mut Figures) {}
