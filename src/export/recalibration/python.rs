//! A fitted map as a Python module that needs only the standard library.

use itertools::Itertools;
use serde_json::Value;

use super::json::{map_json, takes_logits};
use super::provenance;
use crate::predictions::Model;
use crate::report::Context;
use crate::report::recalibration::{Fitted, Map};
use crate::stats::recalibration::Method;
use crate::table::MISSING_WORDS;

/// Each is included if the code before it calls it.
const HELPERS: &[(&str, &str)] = &[
    (
        "_parameters(",
        r#"def _parameters(row):
    """The parameters of the row's group. Small and unseen groups get the general ones."""
    return next((group["parameters"] for group in GROUPS if _belongs(row, group["where"])), PARAMETERS)"#,
    ),
    (
        "_belongs(",
        r##"def _belongs(row, conditions):
    return all(_meets(row[condition["column"]], condition) for condition in conditions)


def _meets(cell, condition):
    text = str(cell).strip().lower()
    if cell is None or str(cell) == "NaT" or text in MISSING:
        return condition.get("is", "") is None
    if "is" not in condition:
        return _within(float(cell), condition)
    if condition["is"] is None:
        return False
    try:
        # 1.0 and 1 are one group, but the codes 007 and 7 are two.
        if "." in text and float(text) == float(condition["is"]):
            return True
    except ValueError:
        pass
    return text == condition["is"].lower()"##,
    ),
    (
        "_within(",
        r#"def _within(value, bounds):
    above, up_to = bounds["above"], bounds["up_to"]
    return (above is None or value > above) and (up_to is None or value <= up_to)"#,
    ),
    (
        "_finite(",
        r#"def _finite(logits):
    floor = min(z for z in logits if z > -math.inf) + math.log(2.0**-52)
    return [max(z, floor) for z in logits]"#,
    ),
    (
        "_softmax(",
        r#"def _softmax(logits):
    top = max(logits)
    weights = [math.exp(z - top) for z in logits]
    total = sum(weights)
    return [weight / total for weight in weights]"#,
    ),
    (
        "_logit(",
        r#"def _logit(p):
    p = min(max(p, 2.0**-52), 1 - 2.0**-52)
    return math.log(p / (1 - p))"#,
    ),
    (
        "_sigmoid(",
        r#"def _sigmoid(z):
    return 0.0 if z < -700 else 1 / (1 + math.exp(-z))"#,
    ),
];

pub(super) fn module(cx: &Context, fitted: &Fitted) -> String {
    let (map, model) = (map_json(cx, fitted), &cx.predictions.model);
    let mut functions = match model {
        Model::Classes(_) => for_classes(fitted, takes_logits(model)),
        Model::Binary(_) | Model::TopLabel(_) | Model::Numeric(_) => {
            for_one_probability(fitted, takes_logits(model))
        }
    };
    for (call, helper) in HELPERS {
        if functions.iter().any(|function| function.contains(call)) {
            functions.push(helper.to_string());
        }
    }
    let code = functions.join("\n\n\n");
    let imports = ["bisect", "math"].into_iter().filter(|module| code.contains(&format!("{module}.")));
    let constants =
        ["positive", "classes", "parameters", "groups", "patches"].into_iter().filter_map(|key| {
            map.get(key).map(|value| format!("{} = {}", key.to_uppercase(), literal(value, true)))
        });
    let head = [
        format!("\"\"\"{}\"\"\"", provenance(fitted)),
        imports.map(|module| format!("import {module}")).join("\n"),
        constants
            .chain(
                code.contains(" in MISSING")
                    .then(|| format!("MISSING = {}", literal(&MISSING_WORDS.into(), false))),
            )
            .join("\n"),
    ];
    format!("{}\n\n\n{code}\n", head.iter().filter(|part| !part.is_empty()).join("\n\n"))
}

/// JSON's strings and numbers are valid Python, so the user's text stays text.
fn literal(value: &Value, is_outermost: bool) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Array(items) if is_outermost && items.iter().any(Value::is_object) => {
            format!("[\n{}]", items.iter().map(|item| format!("    {},\n", literal(item, false))).join(""))
        }
        Value::Array(items) => format!("[{}]", items.iter().map(|item| literal(item, false)).join(", ")),
        Value::Object(fields) => {
            format!(
                "{{{}}}",
                fields.iter().map(|(key, field)| format!("\"{key}\": {}", literal(field, false))).join(", ")
            )
        }
        _ => value.to_string(),
    }
}

const ROW_HELP: &str = " `row` maps the group columns' names to this row's values.";

fn for_one_probability(fitted: &Fitted, takes_logit: bool) -> Vec<String> {
    let (input, noun) = if takes_logit { ("z", "logit") } else { ("p", "probability, from 0 to 1,") };
    let (p, z) = if takes_logit { ("_sigmoid(z)", "z") } else { ("p", "_logit(p)") };
    let (row, help) = if fitted.method.uses_groups() { (", row", ROW_HELP) } else { ("", "") };
    let body = match &*fitted.map {
        Map::ByGroup(_) => format!("return _curve({input}, **_parameters(row))"),
        Map::Patched(_) => format!(
            "shifts = [\n        patch[\"shift\"] for patch in PATCHES if _belongs(row, patch[\"where\"]) and _within({p}, patch[\"p\"])\n    ]\n    \
             return _sigmoid(PARAMETERS[\"slope\"] * {z} + PARAMETERS[\"intercept\"] + sum(shifts))"
        ),
        _ => format!("return _curve({input}, **PARAMETERS)"),
    };
    let main = format!(
        "def recalibrate({input}{row}):\n    \"\"\"Takes the model's {noun} and returns the recalibrated probability.{help}\"\"\"\n    {body}"
    );
    let curve = body.contains("_curve(").then(|| curve(fitted.method, input, p, z));
    [main].into_iter().chain(curve).collect()
}

fn for_classes(fitted: &Fitted, takes_logits: bool) -> Vec<String> {
    let input = if takes_logits { "logits" } else { "probabilities" };
    let (probabilities, logits) = if takes_logits {
        ("_softmax(logits)", "_finite(logits)")
    } else {
        ("list(probabilities)", "[math.log(max(p, 2.0**-52)) for p in probabilities]")
    };
    let (row, help) = if fitted.method.uses_groups() { (", row", ROW_HELP) } else { ("", "") };
    let cooled = |parameters: &str| {
        format!(
            "temperature = {parameters}[\"temperature\"]\n    return _softmax([z / temperature for z in {logits}])"
        )
    };
    let body = match &*fitted.map {
        _ if fitted.method == Method::None => format!("return {probabilities}"),
        Map::ByGroup(_) => cooled("_parameters(row)"),
        Map::Vector(_) => format!(
            "each = zip({logits}, PARAMETERS[\"scales\"], PARAMETERS[\"biases\"])\n    \
             return _softmax([scale * z + bias for z, scale, bias in each])"
        ),
        Map::OneAgainstRest(_) => format!(
            "mapped = [_curve(p, **own) for p, own in zip({probabilities}, PARAMETERS)]\n    total = sum(mapped)\n    \
             return [p / total if total > 0 else 1 / len(mapped) for p in mapped]"
        ),
        _ => cooled("PARAMETERS"),
    };
    let main = format!(
        "def recalibrate({input}{row}):\n    \"\"\"Takes the model's {input} in the order of CLASSES, and returns recalibrated probabilities.{help}\"\"\"\n    {body}"
    );
    let curve = body.contains("_curve(").then(|| curve(fitted.method, "p", "p", "_logit(p)"));
    [main].into_iter().chain(curve).collect()
}

/// `p` and `z` are expressions in `input` for the probability and its logit.
fn curve(method: Method, input: &str, p: &str, z: &str) -> String {
    let define = |name: &str, value: &str| {
        if name == value { String::new() } else { format!("{name} = {value}\n    ") }
    };
    let (parameters, body) = match method.within_groups().unwrap_or(method) {
        Method::Shift => (", shift", format!("return min(max({p} + shift, 0.0), 1.0)")),
        Method::Temperature => (", temperature", format!("return _sigmoid({z} / temperature)")),
        Method::Platt => (", slope, intercept", format!("return _sigmoid(slope * {z} + intercept)")),
        Method::Beta => (
            ", a, b, c",
            define("z", z)
                + "softplus = max(z, 0.0) + math.log1p(math.exp(-abs(z)))  # -ln(1 - p)\n    \
                   return _sigmoid(a * (z - softplus) + b * softplus + c)",
        ),
        Method::Isotonic => (
            ", knots, values",
            define("p", p)
                + "at = bisect.bisect_left(knots, p)\n    if at == 0:\n        return values[0]\n    \
                   if at == len(knots):\n        return values[-1]\n    \
                   onward = (p - knots[at - 1]) / (knots[at] - knots[at - 1])\n    \
                   return values[at - 1] + onward * (values[at] - values[at - 1])",
        ),
        Method::Histogram | Method::VennAbers => {
            (", edges, values", format!("return values[bisect.bisect_left(edges, {p})]"))
        }
        _ => ("", format!("return {p}")),
    };
    format!("def _curve({input}{parameters}):\n    {body}")
}
