//! The status of a log: the alerts on its windows, and the one on its recent rows.

use super::{Alerts, Aspect, Log, NextStep, ScoreDrift, Severity, Shift, Windows, diagnosis, next_step};
use crate::Error;
use crate::report::Context;
use crate::settings::monitoring::ECE_WARNING;
use crate::stats::Defined;

/// The recent rows are tested again on every run, so this is far under the level of the diagnosis.
pub(super) const LEVEL_OF_DECLINES: f64 = 5e-5;
/// A class's mean error is a decline when it is over this many times what matters to the diagnosis.
const OF_A_CLASS: f64 = 2.0;
/// The same for a group, which gives the usual warning limit unless its events are rare.
const OF_A_GROUP: f64 = 2.5;
const FEWEST_WILD: usize = 3;

/// A plain turn for the worse that the alerts on the windows can miss.
pub enum Decline {
    /// The column and the value of a group that the model has come to fail.
    Group(String, String),
    Shift(Shift),
    /// So many of the later rows have wild errors, where the reference has none.
    Wild(u64),
    /// The newest predictions are copies of their outcomes.
    Copies,
}

pub fn decline(cx: &Context) -> Option<Decline> {
    let (found, alerts, log) = (diagnosis(cx), cx.section::<Alerts>(), cx.section::<Log>());
    let found = found.defined().ok()?;
    let is_over = |shift: &Shift, limit: f64| shift.after.as_ref().is_ok_and(|gap| gap.value.abs() > limit);
    let matters = |shift: &&Shift| match shift.aspect {
        Aspect::GroupGap if cx.predictions.model.is_binary() && cx.raw(ECE_WARNING.name).is_empty() => {
            is_over(shift, OF_A_GROUP * shift.tolerance)
        }
        Aspect::GroupGap => is_over(shift, alerts.bias_limit.unwrap_or(alerts.rules.ece_warning)),
        Aspect::ClassGap => is_over(shift, OF_A_CLASS * shift.tolerance),
        Aspect::Discrimination => next_step(cx) == NextStep::Retrain,
        _ => false,
    };
    let worse = || found.shifts.iter().filter(|shift| shift.has_worsened());
    let plain = worse().filter(|shift| shift.p_value < LEVEL_OF_DECLINES).find(matters);
    // Predictions that have come to share one value are evidence of their own.
    let shift = plain.or_else(|| worse().find(|_| found.is_stuck)).cloned().map(Decline::Shift);
    let is_late = |&case: &u32| {
        log.replayed.get(log.replayed.len() / 3).is_some_and(|&start| log.time(case) > log.time(start))
    };
    let wild = (log.wild.len() >= FEWEST_WILD && log.wild.iter().all(is_late))
        .then_some(Decline::Wild(log.wild.len() as u64));
    found
        .faulty_group
        .clone()
        .map(|(column, value)| Decline::Group(column, value))
        .or(shift)
        .or(wild)
        .or(found.is_copied.then_some(Decline::Copies))
}

/// The worst alert that is up.
pub fn status(cx: &Context) -> Option<Severity> {
    cx.section::<Alerts>().worst().or_else(|| decline(cx).map(|_| Severity::Warning))
}

/// Says why there is nothing to monitor, if so.
pub fn require_log(cx: &Context) -> Result<(), Error> {
    cx.require_uncensored("Monitoring")?;
    cx.require_one_label("Monitoring")?;
    if cx.predictions.time.is_none() {
        return Err(Error::new(
            "Monitoring needs to know when each prediction was made. Name that column with “time”, or set \
             “time” to “(row order)” if the rows are in time order.",
        ));
    }
    let has_any = || cx.section::<Windows>().latest().or(cx.section::<ScoreDrift>().latest).is_some();
    if cx.predictions.known == 0 || !has_any() {
        return Err(Error::new(
            "There is nothing to monitor: no window after the reference can be judged yet.",
        ));
    }
    Ok(())
}

pub fn latest_alert(cx: &Context) -> Result<Option<Severity>, Error> {
    require_log(cx).map(|()| status(cx))
}
