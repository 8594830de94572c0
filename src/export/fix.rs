//! The fix that comes before a conformal threshold or an abstention rule.

use serde_json::{Value, json};

use super::{recalibration, regression};
use crate::report::{Context, Fix};
use crate::settings::recalibration::RECALIBRATE;
use crate::stats::recalibration::Method;

pub(super) fn to_json(cx: &Context, method: Method, fix: &Fix) -> Value {
    match (fix, cx.predictions.model.numeric()) {
        (Fix::Probabilities(fitted), _) => recalibration::map_json(cx, fitted),
        (Fix::Numbers(adjustment), model) => {
            json!(model.map(|model| regression::map_json(cx, method, adjustment, model)))
        }
    }
}

/// Sets `recalibration` in a rule's file, null if there is none, and says which fit it is.
pub(super) fn add_to(file: &mut Value, cx: &Context) {
    file["recalibration"] = Value::Null;
    let Some(Ok(deployment)) = cx.deployment() else { return };
    file["recalibration"] = to_json(cx, cx.get(&RECALIBRATE), &deployment.fix);
    file["recalibration_note"] = json!(format!(
        "This recalibration was fitted on half of the calibration rows ({}), and the threshold on the rest. The \
         guarantee holds only with it, not with the one fitted on all of them that the Recalibrate tab exports.",
        deployment.rows
    ));
}
