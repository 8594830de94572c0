//! Runs the statistics over predictions: one typed, cached section for each analysis.

pub mod calibration;
pub mod conformal;
pub mod monitoring;
pub mod recalibration;
pub mod regression;
pub mod subgroups;
pub mod uncertainty;

mod context;
mod figures;
mod session;
mod shared;

pub use context::{Context, Section};
pub use figures::{Figure, Figures, Scalar};
pub use session::Session;

use crate::Error;

fn check(cx: &Context) -> Result<(), Error> {
    cx.check_groups()?;
    calibration::check(cx)?;
    subgroups::check(cx)?;
    recalibration::check(cx)?;
    regression::check(cx)?;
    conformal::check(cx)?;
    uncertainty::check(cx)?;
    monitoring::check(cx)
}

/// Every scalar of the report.
pub fn figures(cx: &Context) -> Vec<Figure> {
    let mut out = Figures::default();
    out.add("data.rows", cx.predictions.rows_used());
    out.add("data.skipped", cx.predictions.rows_skipped());
    if cx.predictions.known > 0 {
        calibration::figures(cx, &mut out);
        regression::figures(cx, &mut out);
        subgroups::figures(cx, &mut out);
        recalibration::figures(cx, &mut out);
        conformal::figures(cx, &mut out);
        monitoring::figures(cx, &mut out);
    }
    uncertainty::figures(cx, &mut out);
    out.into_vec()
}
