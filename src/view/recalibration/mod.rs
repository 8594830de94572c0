//! What the report says about recalibration.

use super::{Depth, Headline, Locked, Step, Term};
use crate::report::Context;

pub(super) const TERMS: &[Term] = &[];

pub(super) fn steps(_cx: &Context) -> Result<Vec<Step>, Locked> {
    Ok(Vec::new())
}

pub(super) fn headline(_cx: &Context, _depth: Depth) -> Headline {
    Headline::default()
}
