//! What the report says about subgroups.

mod charts;
mod fairness;
mod groups;
mod headline;
mod phrases;
mod question;
mod slices;
mod table;
mod terms;
mod tradeoff;

pub(super) use headline::headline;
pub use phrases::{Vocabulary, condition, finding, whom};
pub(super) use question::{doubted, with_question};
pub(super) use terms::TERMS;

use super::{Action, Locked, Step};
use crate::report::Context;
use crate::settings::columns::PREDICTED;
use crate::settings::general::GROUP;
use table::Columns;

pub(super) fn steps(cx: &Context) -> Result<Vec<Step>, Locked> {
    if cx.predictions.spare_columns().is_empty() && cx.groups().is_empty() {
        let predicted = cx.predictions.roles.value(&PREDICTED);
        return Err(Locked {
            text: "This needs a column that describes each row, such as an age band, a region or a product."
                .into(),
            sample: Some("credit".into()),
            actions: predicted
                .map(|column| Action::new("Group by the predicted class").set(&GROUP, column))
                .into_iter()
                .collect(),
        });
    }
    Ok(vec![
        Step::quick("Testing each group", &["groups", "group-pairs", "group-diagrams"], |cx| {
            groups::panels(cx, Columns::Quick)
        }),
        Step::quick("Comparing error rates", &["fairness", "fairness-trade-off"], fairness::panels),
        Step::slow("Fitting each group's slope", &["groups", "group-pairs", "group-diagrams"], |cx| {
            groups::panels(cx, Columns::All)
        }),
        Step::slow("Searching for weak slices", &["slices"], slices::panels),
    ])
}
