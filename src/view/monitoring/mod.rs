//! What the report says about monitoring.

mod adapting;
mod advice;
mod alerts;
mod changes;
mod cycles;
mod diagnosis;
mod over_time;
mod scores;
mod series;
mod status;
mod terms;

pub(super) use advice::movement;
pub(super) use status::headline;
pub(super) use terms::TERMS;

use super::tabs::pieces;
use super::{Action, Locked, Step};
use crate::report::Context;
use crate::settings::columns::{ROW_ORDER, TIME};

pub(super) fn steps(cx: &Context) -> Result<Vec<Step>, Locked> {
    if cx.predictions.time.is_none() {
        return Err(Locked {
            text: "This needs a date or time column, which says when each prediction was made.".into(),
            sample: Some("clicks".into()),
            actions: vec![Action::new("My rows are in time order").set(&TIME, ROW_ORDER)],
        });
    }
    Ok(vec![
        Step::quick("Replaying the log", &["monitor"], |cx| vec![status::panel(cx).into()]),
        Step::quick("Dating the changes", &["changes"], |cx| pieces([changes::panel(cx)])),
        Step::quick("Trying the remedies", &["diagnosis"], |cx| pieces([diagnosis::panel(cx)])),
        Step::quick("Reading the scores", &["scores"], |cx| pieces([scores::panel(cx)])),
        Step::quick("Listing the alerts", &["alerts", "production"], alerts::panels),
        Step::slow("Adapting the threshold", &["adapting", "featureless"], adapting::panels),
        Step::slow("Scoring each window", &["windows"], |cx| pieces([over_time::panel(cx)])),
    ])
}
