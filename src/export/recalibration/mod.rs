//! Taking a fix home: the recalibrated rows, and the map as JSON, Python and SQL.

mod json;
mod python;
mod sql;

pub use json::map_json;

use super::Export;
use super::rows::{cases, in_file_order};
use super::spreadsheet::number;
use crate::Error;
use crate::chart::Format;
use crate::predictions::Model;
use crate::report::Context;
use crate::report::recalibration::{Fitted, fitted, selected};

pub(super) const EXPORTS: &[Export] = &[
    Export {
        name: "recalibrated-rows",
        file_name: "recalibrated.csv",
        help: "The rows, with or without an outcome, with recalibrated probabilities added",
        make: |cx| Ok(rows(cx, &fix(cx)?)),
    },
    Export {
        name: "map-json",
        file_name: "recalibration.json",
        help: "The fitted recalibration map as JSON",
        make: |cx| Ok(format!("{:#}\n", map_json(cx, &fix(cx)?))),
    },
    Export {
        name: "map-python",
        file_name: "recalibrate.py",
        help: "The fitted recalibration map as a Python function with no dependencies",
        make: |cx| Ok(python::module(cx, &fix(cx)?)),
    },
    Export {
        name: "map-sql",
        file_name: "recalibrate.sql",
        help: "The fitted recalibration map in SQL",
        make: |cx| sql::text(cx, &fix(cx)?),
    },
];

fn fix(cx: &Context) -> Result<Fitted, Error> {
    let method = selected(cx);
    fitted(cx, method)
        .map_err(|reason| Error::new(format!("“{}” cannot be fitted: {reason}.", method.as_ref())))
}

/// The first line of generated code. It holds none of the user's text.
fn provenance(fitted: &Fitted) -> String {
    let rows = Format::Count.show(fitted.rows as f64);
    format!("Recalibration by Plumbline: {}, fitted on {rows} rows.", fitted.method.as_ref())
}

fn rows(cx: &Context, fitted: &Fitted) -> String {
    let predictions = &cx.predictions;
    let fixed = fitted.apply(predictions, predictions.all_rows());
    let names: Vec<String> = match &fixed.model {
        Model::Classes(classes) => classes.names.iter().map(|name| format!("recalibrated_{name}")).collect(),
        Model::TopLabel(_) => vec!["recalibrated_confidence".into()],
        Model::Binary(_) | Model::Numeric(_) => vec!["recalibrated_probability".into()],
    };
    let mut probabilities = vec![0.0; names.len()];
    cases(predictions, in_file_order(predictions), &names, |case| {
        match fixed.model.classes() {
            Some(classes) => classes.scores.probabilities(case, &mut probabilities),
            None => probabilities[0] = fixed.forecasts().p[case],
        }
        probabilities.iter().copied().map(number).collect()
    })
}
