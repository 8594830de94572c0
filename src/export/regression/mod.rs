//! Numeric predictions after their fix, and the fix itself.

use serde_json::{Value, json};

use super::Export;
use super::rows::{cases, in_file_order};
use super::spreadsheet::number;
use crate::Error;
use crate::predictions::Numeric;
use crate::report::Context;
use crate::report::regression::{Adjustment, adjustment, numeric};
use crate::settings::recalibration::RECALIBRATE;
use crate::stats::recalibration::Method;
use crate::table::Values;

pub(super) const EXPORTS: &[Export] = &[
    Export {
        name: "adjusted-rows",
        file_name: "adjusted-rows.csv",
        help: "Every row with its numeric predictions after the fix that recalibrate names",
        make: rows,
    },
    Export {
        name: "adjustment",
        file_name: "adjustment.json",
        help: "That fix: what to add to each numeric prediction, and the factor on its sd",
        make: |cx| chosen(cx).map(|(adjustment, model)| format!("{:#}\n", map_json(cx, &adjustment, model))),
    },
];

fn chosen(cx: &Context) -> Result<(Adjustment, &Numeric), Error> {
    let model = numeric(cx).ok_or_else(|| Error::new("This export is for predictions of a number."))?;
    let method = cx.get(&RECALIBRATE);
    if method == Method::None {
        return Err(Error::new("There is no fix to export. Set “recalibrate” to shift, scale or line."));
    }
    let fitted = adjustment(cx, model, method);
    Ok((fitted.map_err(|reason| Error::new(format!("The fix cannot be fitted: {reason}.")))?, model))
}

fn rows(cx: &Context) -> Result<String, Error> {
    let (adjustment, model) = chosen(cx)?;
    let adjusted = adjustment.apply(model);
    let (lower, upper) = adjusted.interval.as_ref().map(|given| (&given.lower, &given.upper)).unzip();
    let named =
        [("mean", adjusted.mean.as_ref()), ("sd", adjusted.sd.as_ref()), ("lower", lower), ("upper", upper)];
    let named = named.into_iter().filter_map(|(name, values)| Some((format!("adjusted_{name}"), values?)));
    let quantiles = adjusted.quantiles.iter().map(|q| (format!("adjusted_q{}", q.level), &q.values));
    let (names, columns): (Vec<String>, Vec<&Values>) = named.chain(quantiles).unzip();
    let cells = |case: usize| columns.iter().map(|values| number(values[case])).collect();
    Ok(cases(&cx.predictions, in_file_order(&cx.predictions), &names, cells))
}

/// Parts that the model lacks are null.
pub(super) fn map_json(cx: &Context, adjustment: &Adjustment, model: &Numeric) -> Value {
    let (lower, upper) = model.interval.as_ref().map(|given| adjustment.end_shifts(given)).unzip();
    let quantiles = adjustment
        .quantile_shifts
        .iter()
        .map(|(level, shift)| json!({ "level": level.value(), "add": shift }));
    json!({
        "format": "plumbline-adjustment",
        "version": 1,
        "method": cx.get(&RECALIBRATE).as_ref(),
        "multiply_mean_by": model.mean.as_ref().map(|_| adjustment.mean_factor),
        "add_to_mean": model.mean.as_ref().map(|_| adjustment.shift),
        "multiply_sd_by": model.sd.as_ref().map(|_| adjustment.sd_factor),
        "add_to_lower": lower,
        "add_to_upper": upper,
        "quantiles": quantiles.collect::<Vec<_>>(),
    })
}
