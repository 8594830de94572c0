//! Columns that may give the outcome away.
//!
//! Rows chosen by their outcome look miscalibrated under any model, but so do rows that the model fails badly. So only a
//! column that restates the outcome or the error is set aside, and findings on the other suspects carry the question.

use super::feature::Feature;
use crate::predictions::Model;
use crate::report::Context;
use crate::report::regression::{Bounds, centre};
use crate::settings::general::GROUP;
use crate::settings::subgroups::TRUST;
use crate::stats::subgroups::{Levels, Screen, follows_true_class, rank_agreement};
use crate::stats::{Rows, thinned};

const MOST_ROWS: usize = 30_000;
/// A column is suspect when it explains more than this share of the variance of the errors. Predicting
/// 50% for two halves whose rates are 31% and 69% comes just under it.
const EVENT_ERRORS: f64 = 0.15;
/// A forgotten feature can explain far more of a number's errors, and more again of their size.
const NUMERIC_ERRORS: f64 = 0.5;
const NUMERIC_ERROR_SIZES: f64 = 0.7;

/// A column restates what it follows this closely in rank, or the errors of probabilities if it explains this much.
const RESTATED_RANKS: f64 = 0.98;
const RESTATED_ERRORS: f64 = 0.85;
const ROWS_FOR_RANKS: usize = 5000;

/// Whether a column restates the outcome or the error, and the user has neither named it as a group nor trusted it.
pub fn is_set_aside(cx: &Context, column: &str) -> bool {
    !is_among(cx, &cx.get(&GROUP), column) && !is_trusted(cx, column) && reveals(cx, column) == Reveals::All
}

/// Whether a column is suspect, and only the guess has made it a group.
pub fn is_in_question(cx: &Context, column: &str) -> bool {
    !is_among(cx, &cx.get(&GROUP), column) && is_suspect(cx, column)
}

/// Whether the user has said that a column was known when the prediction was made.
pub fn is_trusted(cx: &Context, column: &str) -> bool {
    is_among(cx, &cx.get(&TRUST), column)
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
    let is_horizon = cx.predictions.roles.value(&crate::settings::columns::LEAD) == Some(column);
    !is_trusted(cx, column) && !is_horizon && reveals(cx, column) != Reveals::Little
}

/// How much a column tells about the outcome, beyond what the prediction tells.
#[derive(Clone, Copy, PartialEq)]
enum Reveals {
    Little,
    Much,
    All,
}

fn reveals(cx: &Context, column: &str) -> Reveals {
    let cx = cx.cases();
    *cx.cached(&format!("reveals {column}"), || {
        let Some(feature) = &*Feature::of(cx, column) else { return Reveals::Little };
        if cx.predictions.numbers(column).is_some_and(|values| restates_by_rank(cx, &values)) {
            return Reveals::All;
        }
        let sample = thinned(cx.predictions.rows(), MOST_ROWS);
        let rows = cx.predictions.rows().pick(&sample);
        screen(cx, rows, &feature.levels(cx, rows))
    })
}

/// Whether numbers put the rows in the order of the outcome, the error or its size, far more closely than the
/// prediction does. Ranks see through any scale, and through a few wild errors.
fn restates_by_rank(cx: &Context, values: &[f64]) -> bool {
    let (rows, (predicted, y)) = (cx.predictions.rows(), cx.predicted_and_observed());
    let sample = thinned(rows, ROWS_FOR_RANKS);
    let cases = rows.pick(&sample).filter(|case| !values[case].is_nan());
    let of =
        |value: &dyn Fn(usize) -> f64| cases.iter().map(|&case| value(case as usize)).collect::<Vec<_>>();
    let (column, error) = (of(&|case| values[case]), |case: usize| y[case] - predicted[case]);
    [of(&|case| y[case]), of(&error), of(&|case| error(case).abs())].iter().any(|target| {
        let own = rank_agreement(&column, target);
        own > RESTATED_RANKS && 1.0 - own < 0.1 * (1.0 - rank_agreement(&of(&|case| predicted[case]), target))
    })
}

fn screen(cx: &Context, rows: Rows, levels: &Levels) -> Reveals {
    let model = &cx.predictions.model;
    let much_if = |is_suspect: bool| if is_suspect { Reveals::Much } else { Reveals::Little };
    let (event, classes) = match model {
        Model::Numeric(model) => {
            let centre = centre(model);
            let (screen, error) = (Screen::new(&centre, rows), |at: usize| model.y[at] - centre[at]);
            // 1 at either end of the interval, and 0 in its middle.
            let reach = Bounds::of(cx, model)
                .map(|bounds| move |at: usize| 1.0 - 2.0 * bounds.margin(at, model.y[at]) / bounds.width(at));
            if reach.is_some_and(|reach| screen.marks_threshold(levels, &reach))
                || screen.marks_threshold(levels, &|at| error(at).abs())
            {
                return Reveals::All;
            }
            return much_if(
                screen.explained(levels, error) > NUMERIC_ERRORS
                    || screen.explained(levels, |at| error(at).abs()) > NUMERIC_ERROR_SIZES,
            );
        }
        Model::Binary(binary) => (&binary.event, None),
        Model::Censored(model) => (&model.risk, None),
        Model::Classes(classes) => (&classes.top, Some((&classes.y, &classes.predicted))),
        Model::TopLabel(label) => {
            (&label.top, label.labels.as_ref().map(|labels| (&labels.y, &labels.predicted)))
        }
    };
    let screen = Screen::new(&event.p, rows);
    let explained = screen.explained(levels, |at| event.y[at] - event.p[at]);
    if explained > RESTATED_ERRORS
        || model.event().is_some() && screen.follows_decision(levels, &event.p, &event.y)
        || classes.is_some_and(|(truth, predicted)| follows_true_class(rows, levels, truth, predicted))
    {
        return Reveals::All;
    }
    much_if(
        explained > EVENT_ERRORS
            || (model.is_binary() && screen.rules_out_an_outcome(levels, &event.p, &event.y)),
    )
}
