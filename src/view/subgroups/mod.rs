//! What the report says about subgroups.

mod charts;
mod fairness;
mod groups;
mod headline;
mod phrases;
mod slices;
mod table;
mod terms;
mod tradeoff;

pub(super) use headline::headline;
pub use phrases::{Vocabulary, condition, whom};
pub(super) use terms::TERMS;

use super::{Locked, Step};
use crate::report::Context;
use table::Columns;

pub(super) fn steps(cx: &Context) -> Result<Vec<Step>, Locked> {
    if cx.predictions.spare_columns().is_empty() && cx.groups().is_empty() {
        return Err(Locked {
            text: "This needs a column that describes each row, such as an age band, a region or a product."
                .into(),
            sample: Some("credit".into()),
            actions: Vec::new(),
        });
    }
    Ok(vec![
        Step::quick("Testing each group", |cx| groups::panels(cx, Columns::Quick)),
        Step::quick("Comparing error rates", fairness::panels),
        Step::slow("Fitting each group's slope", |cx| groups::panels(cx, Columns::All)),
        Step::slow("Searching for weak slices", slices::panels),
    ])
}
