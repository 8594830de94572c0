//! Report JSON rewritten so that it compresses well. Old links depend on [`expand`] staying as it is.
//!
//! Empty fields are left out. A list of `points` becomes an object of columns, with `interval` split into
//! `low` and `high`. A column of numbers may become text: their decimals, a colon, and the steps between them.

use itertools::Itertools;
use serde_json::{Map, Value};

use super::stored::MOST_POINTS;

const MOST_DECIMALS: i32 = 15;
const DEFAULTS: [(&str, &str); 4] =
    [("tone", "neutral"), ("scale", "linear"), ("ink", "accent"), ("shape", "plain")];

pub(super) fn squeeze(json: &str) -> String {
    let mut tree = serde_json::from_str(json).expect("it was just written");
    squeeze_tree(&mut tree);
    tree.to_string()
}

pub(super) enum Fault {
    /// [`squeeze`] cannot have written it.
    Malformed,
    TooManyPoints,
}

pub(super) fn expand(json: &[u8]) -> Result<String, Fault> {
    let (mut tree, mut points) = (serde_json::from_slice(json).map_err(|_| Fault::Malformed)?, 0);
    match expand_tree(&mut tree, &mut points) {
        Some(()) => Ok(tree.to_string()),
        None if points > MOST_POINTS => Err(Fault::TooManyPoints),
        None => Err(Fault::Malformed),
    }
}

fn is_default(key: &str, value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::Array(items) => items.is_empty(),
        Value::String(text) => text.is_empty() || DEFAULTS.contains(&(key, text.as_str())),
        _ => false,
    }
}

fn squeeze_tree(tree: &mut Value) {
    match tree {
        Value::Array(items) => items.iter_mut().for_each(squeeze_tree),
        Value::Object(fields) => {
            // An object with one field is a case of an enum, which needs its content.
            if fields.len() > 1 {
                fields.retain(|key, value| !is_default(key, value));
            }
            fields.values_mut().for_each(squeeze_tree);
            if let Some(Value::Array(points)) = fields.get("points") {
                fields.insert("points".into(), columns(points));
            }
        }
        _ => {}
    }
}

fn columns(points: &[Value]) -> Value {
    let column = |cell: &dyn Fn(&Value) -> &Value| {
        let cells: Vec<Value> = points.iter().map(|point| cell(point).clone()).collect();
        let (steps, plain) = (steps(&cells), Value::Array(cells));
        steps.filter(|steps| steps.len() < plain.to_string().len()).map_or(plain, Value::String)
    };
    let mut columns = Map::new();
    for key in points.iter().filter_map(Value::as_object).flat_map(Map::keys).unique() {
        if key == "interval" {
            columns.insert("low".into(), column(&|point| &point[key][0]));
            columns.insert("high".into(), column(&|point| &point[key][1]));
        } else {
            columns.insert(key.clone(), column(&|point| &point[key]));
        }
    }
    Value::Object(columns)
}

/// 0.25, 0.5 and 0.55 as `2:25,25,5`, if that gives every number back exactly.
fn steps(cells: &[Value]) -> Option<String> {
    let numbers: Vec<f64> = cells.iter().map(Value::as_f64).collect::<Option<_>>()?;
    (0..=MOST_DECIMALS).find_map(|decimals| {
        let scale = 10_i64.pow(decimals as u32) as f64;
        let whole = |number: &f64| (number * scale).round();
        let is_exact =
            numbers.iter().all(|number| whole(number).abs() < 1e15 && whole(number) / scale == *number);
        let wholes = [0].into_iter().chain(numbers.iter().map(|number| whole(number) as i64));
        is_exact.then(|| {
            format!("{decimals}:{}", wholes.tuple_windows().map(|(last, next)| next - last).join(","))
        })
    })
}

fn numbers(steps: &str) -> Option<Vec<Value>> {
    let (decimals, steps) = steps.split_once(':')?;
    let scale = 10_i64.checked_pow(decimals.parse().ok()?)? as f64;
    let mut whole = 0_i64;
    let number = |step: &str| {
        whole = whole.checked_add(step.parse().ok()?)?;
        Some(if scale == 1.0 { Value::from(whole) } else { Value::from(whole as f64 / scale) })
    };
    steps.split(',').map(number).collect()
}

fn expand_tree(tree: &mut Value, count: &mut usize) -> Option<()> {
    match tree {
        Value::Array(items) => items.iter_mut().try_for_each(|item| expand_tree(item, count)),
        Value::Object(fields) => fields.iter_mut().try_for_each(|(key, value)| match value {
            Value::Object(columns) if key == "points" => {
                *value = points(std::mem::take(columns), count)?;
                Some(())
            }
            _ => expand_tree(value, count),
        }),
        _ => Some(()),
    }
}

fn points(columns: Map<String, Value>, count: &mut usize) -> Option<Value> {
    let mut points: Vec<Map<String, Value>> = Vec::new();
    for (key, column) in columns {
        let cells = match column {
            Value::Array(cells) => cells,
            column => numbers(column.as_str()?)?,
        };
        // Each point repeats the key, so a long one would multiply the link's size.
        if key.len() > 32 {
            return None;
        }
        if cells.len() > points.len() {
            *count += cells.len() - points.len();
            if *count > MOST_POINTS {
                return None;
            }
            points.resize(cells.len(), Map::new());
        }
        for (point, cell) in points.iter_mut().zip(cells).filter(|(_, cell)| !cell.is_null()) {
            point.insert(key.clone(), cell);
        }
    }
    for point in &mut points {
        if let (Some(low), Some(high)) = (point.remove("low"), point.remove("high")) {
            point.insert("interval".into(), Value::Array(vec![low, high]));
        }
    }
    Some(points.into_iter().map(Value::Object).collect())
}
