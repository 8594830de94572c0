//! A fitted map as JSON, with all that another program needs to apply it.

use serde_json::{Value, json};

use crate::predictions::{Grouping, MISSING_GROUP, Model};
use crate::report::Context;
use crate::report::recalibration::{Fitted, Map};
use crate::stats::recalibration::{Method, Patch};

/// What a row's cell must be to belong to a group.
pub(super) enum Membership<'a> {
    Missing,
    Is(&'a str),
    /// Above the first and up to the second, where they are given.
    Between(Option<f64>, Option<f64>),
}

impl<'a> Membership<'a> {
    pub fn of(grouping: &'a Grouping, code: u32) -> Self {
        let code = code as usize;
        match &grouping.cuts {
            _ if grouping.names[code] == MISSING_GROUP => Self::Missing,
            Some(cuts) => {
                Self::Between(code.checked_sub(1).map(|below| cuts[below]), cuts.get(code).copied())
            }
            None => Self::Is(&grouping.names[code]),
        }
    }
}

/// Whether the map takes logits, as the file gives them, rather than probabilities.
pub(super) fn takes_logits(model: &Model) -> bool {
    match model {
        Model::Classes(classes) => classes.scores.are_logits,
        Model::Binary(_) | Model::TopLabel(_) | Model::Numeric(_) => {
            model.event().is_some_and(|event| event.logit.is_some())
        }
    }
}

pub fn map_json(cx: &Context, fitted: &Fitted) -> Value {
    let model = &cx.predictions.model;
    let mut map = json!({
        "version": 1,
        "method": fitted.method.as_ref(),
        "input": if takes_logits(model) { "logit" } else { "probability" },
        "formula": formula(fitted.method, model.classes().is_some()),
        "calibration_rows": fitted.rows,
    });
    match model {
        Model::Binary(binary) => map["positive"] = json!(binary.names[1]),
        Model::Classes(classes) => map["classes"] = json!(classes.names),
        Model::TopLabel(_) | Model::Numeric(_) => {}
    }
    match &*fitted.map {
        Map::One(curve) => map["parameters"] = json!(curve),
        Map::Vector(scaling) => map["parameters"] = json!(scaling),
        Map::OneAgainstRest(curves) => map["parameters"] = json!(curves),
        Map::ByGroup(by_group) => {
            let groups = by_group.own.iter().map(|(codes, _, curve)| {
                let conditions = by_group.family.iter().copied().zip(codes.iter().copied());
                json!({ "where": conditions_json(fitted, conditions), "parameters": curve })
            });
            map["parameters"] = json!(by_group.fallback);
            map["groups"] = groups.collect();
        }
        Map::Patched(patched) => {
            map["parameters"] = json!(patched.base);
            map["patches"] = patched.patches.iter().map(|patch| patch_json(fitted, patch)).collect();
        }
    }
    map
}

fn patch_json(fitted: &Fitted, patch: &Patch) -> Value {
    json!({
        "where": conditions_json(fitted, patch.groups.iter().copied()),
        "p": { "above": patch.above, "up_to": patch.up_to },
        "shift": patch.shift,
    })
}

fn conditions_json(fitted: &Fitted, conditions: impl Iterator<Item = (usize, u32)>) -> Value {
    let condition = |(column, code): (usize, u32)| {
        let grouping = &fitted.groups[column];
        match Membership::of(grouping, code) {
            Membership::Missing => json!({ "column": grouping.column, "is": null }),
            Membership::Is(value) => json!({ "column": grouping.column, "is": value }),
            Membership::Between(above, up_to) => {
                json!({ "column": grouping.column, "above": above, "up_to": up_to })
            }
        }
    };
    conditions.map(condition).collect()
}

/// In words and symbols, where p is the probability and z its logit.
fn formula(method: Method, has_classes: bool) -> String {
    if let Some(within) = method.within_groups() {
        return formula(within, has_classes)
            + ", with the row's group's parameters, or else the general ones";
    }
    let formula = match (method, has_classes) {
        (Method::Temperature, true) => "softmax(z / temperature)",
        (Method::Vector, _) => "softmax(scales * z + biases)",
        (Method::Platt | Method::Isotonic, true) => {
            return formula(method, false)
                + ", for each class's p with its own parameters; then divide by the sum";
        }
        (Method::Temperature, _) => "sigmoid(z / temperature)",
        (Method::Shift, _) => "p + shift, clipped to [0, 1]",
        (Method::Platt, _) => "sigmoid(slope * z + intercept)",
        (Method::Beta, _) => "sigmoid(a * ln(p) - b * ln(1 - p) + c)",
        (Method::Isotonic, _) => "interpolate p linearly between knots and values, flat outside them",
        (Method::Histogram | Method::VennAbers, _) => "values[the number of edges below p]",
        (Method::Multicalibration, _) => {
            "sigmoid(slope * z + intercept + the shift of every patch that covers the row)"
        }
        _ => "unchanged",
    };
    formula.into()
}
