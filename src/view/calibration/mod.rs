//! What the report says about calibration.

mod diagram;
mod phrases;

pub use diagram::{Frame, bin_controls, reliability};
pub use phrases::{autocorrelation_finding, direction_words};

use super::{Depth, Headline, Locked, Step, Term};
use crate::report::Context;

pub(super) const TERMS: &[Term] = &[];

pub(super) fn steps(_cx: &Context) -> Result<Vec<Step>, Locked> {
    Ok(Vec::new())
}

pub(super) fn headline(_cx: &Context, _depth: Depth) -> Headline {
    Headline::default()
}
