//! What the report says about monitoring.

mod adapting;
mod advice;
mod alerts;
mod diagnosis;
mod over_time;
mod series;
mod status;
mod terms;

pub(super) use advice::movement;
pub(super) use status::headline;
pub(super) use terms::TERMS;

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
        Step::quick("Replaying the log", |cx| vec![status::panel(cx).into()]),
        Step::quick("Trying the remedies", |cx| diagnosis::panel(cx).into_iter().map(Into::into).collect()),
        Step::quick("Listing the alerts", alerts::panels),
        Step::slow("Adapting the threshold", adapting::panels),
        Step::slow("Scoring each window", |cx| over_time::panel(cx).into_iter().map(Into::into).collect()),
    ])
}
