//! A fitted map in standard SQL: an expression for one probability, and a query for several classes.
//!
//! Only CASE, EXP and LN do the arithmetic, since databases disagree on GREATEST and on NULLs within it.

mod classes;
mod curve;

use itertools::Itertools;

use super::json::{Membership, takes_logits};
use super::provenance;
use crate::Error;
use crate::predictions::{Grouping, Model, Predictions};
use crate::report::Context;
use crate::report::recalibration::{Fitted, Map};
use crate::settings::columns::{CONFIDENCE, LOGIT, PROBABILITY};
use crate::stats::recalibration::{ByGroup, Curve, Patch};
use crate::table::{Kind, MISSING_WORDS};
use curve::{Input, literal, number, quoted, sigmoid};

/// Finding the top logit takes a comparison for every pair of classes.
const MOST_CLASSES: usize = 30;

pub(super) fn text(cx: &Context, fitted: &Fitted) -> Result<String, Error> {
    let writer = Writer { predictions: &cx.predictions, fitted };
    let body = match &cx.predictions.model {
        Model::Classes(classes) if classes.names.len() > MOST_CLASSES => {
            return Err(Error::new(format!(
                "SQL is written for up to {MOST_CLASSES} classes. Take the Python or the JSON."
            )));
        }
        Model::Classes(classes) => writer.query(classes),
        Model::Binary(_) | Model::TopLabel(_) | Model::Numeric(_) => writer.expression(),
    };
    Ok(format!("-- {}\n{body}\n", provenance(fitted)))
}

struct Writer<'a> {
    predictions: &'a Predictions,
    fitted: &'a Fitted,
}

impl Writer<'_> {
    fn expression(&self) -> String {
        let is_logit = takes_logits(&self.predictions.model);
        let ranking = self.predictions.model.event().map_or(&[][..], |event| event.ranking());
        let stand_in = if is_logit { "logit" } else { "probability" };
        let (column, help) = match self.column_holding(&|case| ranking[case]) {
            Some(column) => (column, String::new()),
            None => (
                stand_in.into(),
                format!("-- No one column holds the model's {stand_in}: supply it under that name.\n"),
            ),
        };
        let input = Input { sql: column, is_logit };
        help + &match &*self.fitted.map {
            Map::One(curve) => input.through(curve),
            Map::ByGroup(map) => self.by_group(map, |curve| input.through(curve)),
            Map::Patched(patched) => {
                let Curve::Platt { slope, intercept } = patched.base else {
                    unreachable!("patches follow Platt scaling")
                };
                let (z, size) = input.z();
                let patches = patched.patches.iter().map(|patch| self.patch(patch, &input.p())).join("");
                let shifts: f64 = patched.patches.iter().map(|patch| patch.shift.abs()).sum();
                let score = format!("{} * {z} + {}{patches}", number(slope), number(intercept));
                sigmoid(&score, slope.abs() * size + intercept.abs() + shifts)
            }
            Map::Vector(_) | Map::OneAgainstRest(_) => {
                unreachable!("these maps are for three or more classes")
            }
        }
    }

    fn patch(&self, patch: &Patch, p: &str) -> String {
        let groups =
            patch.groups.iter().map(|&(column, code)| self.membership(&self.fitted.groups[column], code));
        let test = groups.chain([between(p, patch.above, patch.up_to)]).join(" AND ");
        format!("\n  + CASE WHEN {test} THEN {} ELSE 0.0 END", number(patch.shift))
    }

    fn by_group(&self, map: &ByGroup, write: impl Fn(&Curve) -> String) -> String {
        let branch = |(codes, _, curve): &(Vec<u32>, u64, Curve)| {
            let mut tests = map
                .family
                .iter()
                .zip(codes)
                .map(|(&column, &code)| self.membership(&self.fitted.groups[column], code));
            format!("  WHEN {}\n    THEN {}\n", tests.join(" AND "), write(curve))
        };
        if map.own.is_empty() {
            return write(&map.fallback);
        }
        format!("CASE\n{}  ELSE {}\nEND", map.own.iter().map(branch).join(""), write(&map.fallback))
    }

    fn membership(&self, grouping: &Grouping, code: u32) -> String {
        let column = quoted(&grouping.column, '"');
        let mut columns = self.predictions.table.columns().iter();
        let holds_numbers =
            columns.any(|column| column.name() == grouping.column && column.kind() == Kind::Number);
        match Membership::of(grouping, code) {
            Membership::Between(above, up_to) => between(&column, above, up_to),
            Membership::Missing if holds_numbers => format!("{column} IS NULL"),
            Membership::Missing => {
                let words = MISSING_WORDS.map(literal).join(", ");
                format!("COALESCE(LOWER(TRIM({column})), '') IN ({words})")
            }
            Membership::Is(value)
                if holds_numbers
                    && value
                        .parse::<f64>()
                        .is_ok_and(|read| read.is_finite() && read.to_string() == value) =>
            {
                format!("{column} = {value}")
            }
            Membership::Is(value) => format!("LOWER(TRIM({column})) = LOWER({})", literal(value)),
        }
    }

    /// The file's own column for these values, as fractions, if it has one.
    fn column_holding(&self, value: &dyn Fn(usize) -> f64) -> Option<String> {
        let roles = &self.predictions.roles;
        [roles.values(&LOGIT), roles.values(&PROBABILITY), roles.values(&CONFIDENCE)]
            .into_iter()
            .flatten()
            .find_map(|name| {
                let cells = self.predictions.numbers(name)?;
                let holds =
                    |divisor: f64| cells.iter().enumerate().all(|(case, cell)| cell / divisor == value(case));
                let column = quoted(name, '"');
                if holds(1.0) { Some(column) } else { holds(100.0).then(|| format!("({column} / 100.0)")) }
            })
    }
}

fn between(value: &str, above: Option<f64>, up_to: Option<f64>) -> String {
    let tests = [(">", above), ("<=", up_to)]
        .map(|(sign, bound)| bound.map(|bound| format!("{value} {sign} {}", number(bound))));
    if tests == [None, None] { format!("{value} IS NOT NULL") } else { tests.iter().flatten().join(" AND ") }
}
