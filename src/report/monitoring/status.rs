//! The status of a log: the alerts on its windows, and the one on its recent rows.

use super::{Alerts, Aspect, NextStep, ScoreDrift, Severity, Shift, Windows, diagnosis, next_step};
use crate::Error;
use crate::report::Context;
use crate::stats::Defined;

/// The recent rows are tested again on every run, so this is far under the level of the diagnosis.
pub(super) const LEVEL_OF_DECLINES: f64 = 5e-5;
/// A class's mean error is a decline when it is over this many times what matters to the diagnosis.
const OF_A_CLASS: f64 = 2.0;

/// A plain turn for the worse that the alerts on all the rows can miss: in one group, in one class, or in skill.
pub fn decline(cx: &Context) -> Option<Shift> {
    let (found, alerts) = (diagnosis(cx), cx.section::<Alerts>());
    let found = found.defined().ok()?;
    let is_over = |shift: &Shift, limit: f64| shift.after.as_ref().is_ok_and(|gap| gap.value.abs() > limit);
    let matters = |shift: &&Shift| match shift.aspect {
        Aspect::GroupGap => is_over(shift, alerts.bias_limit.unwrap_or(alerts.rules.ece_warning)),
        Aspect::ClassGap => is_over(shift, OF_A_CLASS * shift.tolerance),
        Aspect::Discrimination => next_step(cx) == NextStep::Retrain,
        _ => false,
    };
    let worse = || found.shifts.iter().filter(|shift| shift.has_worsened());
    // Predictions that have come to share one value are evidence of their own.
    let plain = worse().filter(|shift| shift.p_value < LEVEL_OF_DECLINES).find(matters);
    let newcomer = found.faulty_group.as_ref().and(found.shift(Aspect::GroupMix));
    newcomer.or(plain).or_else(|| worse().find(|_| found.is_stuck)).cloned()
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
