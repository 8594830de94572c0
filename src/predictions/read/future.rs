//! Asks about the latest outcomes of a number when all are 0, as they are where a table is filled in ahead.

use itertools::Itertools;

use crate::predictions::{Predictions, codes};
use crate::settings::columns::{OUTCOME, WHERE};
use crate::{Choice, Error};

const FEWEST_ROWS: usize = 4;
const LEVEL: f64 = 1e-6;
/// Zeros are no surprise where the predictions are under this share of their usual size, as at night.
const SMALL: f64 = 0.25;

pub(super) fn question(predictions: &Predictions) -> Option<Error> {
    let (roles, model, time) = (&predictions.roles, predictions.model.numeric()?, predictions.time.as_ref()?);
    let (times, y) = (&time.values[..predictions.known], &model.y);
    let cases = || (0..times.len()).filter(|&case| !times[case].is_nan());
    let by_time = |a: &usize, b: &usize| times[*a].total_cmp(&times[*b]);
    let last = cases().filter(|&case| y[case] != 0.0).max_by(by_time)?;
    let later = cases().filter(|&case| times[case] > times[last]).collect_vec();
    let outcome = roles
        .column(&OUTCOME)
        .filter(|own| later.len() >= FEWEST_ROWS && !codes::is_real(own, 0.0, roles))?;
    let zeros = cases().filter(|&case| y[case] == 0.0).count() - later.len();
    let share = (zeros + 1) as f64 / (times.len() - later.len() + 1) as f64;
    let (predicted, _) = predictions.model.predicted_and_observed();
    let size =
        |cases: &[usize]| cases.iter().map(|&case| predicted[case].abs()).sum::<f64>() / cases.len() as f64;
    (share.powf(later.len() as f64) < LEVEL && size(&later) > SMALL * size(&cases().collect_vec()))
        .then_some(())?;
    let (column, name) = (roles.find(&time.column).ok()?, outcome.name());
    let [first, last] =
        [cases().min_by(by_time)?, last].map(|case| column.text(predictions.table_rows[case] as usize));
    let unknown = match zeros {
        0 => codes::means_none(name, "0", &roles.settings),
        _ => {
            let others = roles.settings.get(&WHERE).into_iter().filter(|(own, _)| *own != time.column);
            let filter = others.chain([(time.column.clone(), format!("{first}..{last}"))]);
            Choice::new(
                "Leave those rows out",
                filter.map(|(own, value)| (WHERE.name, format!("{own}={value}"))),
            )
        }
    };
    let message =
        format!("“{name}” is 0 in all {} rows after {last}. Are those outcomes not known yet?", later.len());
    Some(Error::new(message).with_choices([unknown, codes::means_itself(name, "0", &roles.settings)]))
}
