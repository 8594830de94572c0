//! What the report says about conformal prediction.

use super::{Control, Depth, Headline, Input, Locked, Step, Term};
use crate::report::Context;
use crate::report::conformal::Measure;
use crate::settings::conformal::ALPHA;

pub(super) const TERMS: &[Term] = &[];

pub(super) fn steps(_cx: &Context) -> Result<Vec<Step>, Locked> {
    Ok(Vec::new())
}

pub(super) fn headline(_cx: &Context, _depth: Depth) -> Headline {
    Headline::default()
}

pub fn alpha_control(cx: &Context) -> Control {
    let slider = Input::Slider { min: 0.01, max: 0.5, step: 0.01 };
    Control::new(&ALPHA, "Miss rate allowed (α)", slider, cx.get(&ALPHA))
}

pub fn size_label(measure: Measure) -> &'static str {
    match measure {
        Measure::SetSize => "Mean set size",
        Measure::Width => "Mean width",
        Measure::Deferred => "Share deferred",
    }
}
