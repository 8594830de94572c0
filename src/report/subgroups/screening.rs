//! Setting aside columns that give the outcome away.
//!
//! Rows chosen by their outcome look miscalibrated under any model, so such columns must not define groups.

use super::feature::Feature;
use crate::predictions::Model;
use crate::report::Context;
use crate::report::regression::centre;
use crate::settings::general::GROUP;
use crate::settings::subgroups::TRUST;
use crate::stats::subgroups::{Levels, Screen, follows_true_class};
use crate::stats::{Rows, thinned};

const MOST_ROWS: usize = 30_000;
/// A column is suspect when it explains more than this share of the variance of the errors. Predicting
/// 50% for two halves whose rates are 31% and 69% comes just under it.
const EVENT_ERRORS: f64 = 0.15;
/// A forgotten feature can explain far more of a number's errors, and more again of their size.
const NUMERIC_ERRORS: f64 = 0.5;
const NUMERIC_ERROR_SIZES: f64 = 0.7;

/// Whether a column reveals the outcome, and the user has neither named it as a group nor trusted it.
pub fn is_set_aside(cx: &Context, column: &str) -> bool {
    !is_among(cx, &cx.get(&GROUP), column) && is_suspect(cx, column)
}

/// The spare columns that could define groups, without identifiers, dates and leaks.
pub fn usable_columns(cx: &Context) -> Vec<String> {
    let is_usable = |column: &String| Feature::of(cx, column).is_some() && !is_set_aside(cx, column);
    cx.searchable_columns().into_iter().filter(is_usable).collect()
}

fn is_among(cx: &Context, names: &[String], column: &str) -> bool {
    names.iter().any(|name| cx.predictions.column_name(name) == Ok(column))
}

/// Whether a column reveals the outcome, and the user has not vouched for it.
pub fn is_suspect(cx: &Context, column: &str) -> bool {
    !is_among(cx, &cx.get(&TRUST), column) && reveals_outcome(cx, column)
}

/// Whether a column tells suspiciously much about the outcome, beyond what the prediction tells.
fn reveals_outcome(cx: &Context, column: &str) -> bool {
    let cx = cx.cases();
    *cx.cached(&format!("reveals {column}"), || {
        let Some(feature) = &*Feature::of(cx, column) else { return false };
        let sample = thinned(cx.predictions.rows(), MOST_ROWS);
        let rows = cx.predictions.rows().pick(&sample);
        fails_a_screen(&cx.predictions.model, rows, &feature.levels(cx, rows))
    })
}

fn fails_a_screen(model: &Model, rows: Rows, levels: &Levels) -> bool {
    let (event, classes) = match model {
        Model::Numeric(model) => {
            let centre = centre(model);
            let (screen, error) = (Screen::new(&centre, rows), |at: usize| model.y[at] - centre[at]);
            return screen.explained(levels, error) > NUMERIC_ERRORS
                || screen.explained(levels, |at| error(at).abs()) > NUMERIC_ERROR_SIZES;
        }
        Model::Binary(binary) => (&binary.event, None),
        Model::Classes(classes) => (&classes.top, Some((&classes.y, &classes.predicted))),
        Model::TopLabel(label) => {
            (&label.top, label.labels.as_ref().map(|labels| (&labels.y, &labels.predicted)))
        }
    };
    let screen = Screen::new(&event.p, rows);
    screen.explained(levels, |at| event.y[at] - event.p[at]) > EVENT_ERRORS
        || (model.is_binary() && screen.rules_out_an_outcome(levels, &event.p, &event.y))
        || classes.is_some_and(|(truth, predicted)| follows_true_class(rows, levels, truth, predicted))
}
