//! A spare column as a few levels, for the slice search and the screen for leaks.

use std::rc::Rc;

use crate::predictions::{Grouping, MISSING_GROUP};
use crate::report::Context;
use crate::stats::Rows;
use crate::stats::subgroups::{Condition, Levels, part_of, quantile_cuts, thinned};
use crate::table::Kind;

const PARTS: usize = 12;
const ROWS_FOR_CUTS: usize = 20_000;
const MOST_LABELS: usize = 2_000;

pub(super) struct Feature {
    pub column: String,
    coding: Coding,
}

enum Coding {
    Labels(Rc<Grouping>),
    /// Level k holds (`cuts[k − 1]`, `cuts[k]`], and one more holds missing values. With `are_values`, the
    /// cuts are all the values there are.
    Numbers {
        cuts: Vec<f64>,
        are_values: bool,
    },
}

impl Feature {
    /// `None` for a column that cannot define a slice, such as an identifier or a date.
    pub fn of(cx: &Context, name: &str) -> Rc<Option<Self>> {
        cx.cached(name, || {
            let column = cx.predictions.table.columns().iter().find(|column| column.name() == name)?;
            let coding = match column.kind() {
                Kind::Text => {
                    Coding::Labels(cx.grouping(name).ok().filter(|found| found.names.len() <= MOST_LABELS)?)
                }
                Kind::Number => Coding::of_numbers(&cx.predictions.numbers(name)?[..cx.predictions.known])?,
                Kind::Date | Kind::Empty => return None,
            };
            Some(Self { column: name.to_owned(), coding })
        })
    }

    /// The level of each of these rows, in their order.
    pub fn levels(&self, cx: &Context, rows: Rows) -> Levels {
        match &self.coding {
            Coding::Labels(grouping) => Levels {
                codes: rows.iter().map(|row| grouping.codes[row.at] as u16).collect(),
                count: grouping.names.len(),
                ordered: 0,
            },
            Coding::Numbers { cuts, are_values } => {
                let values = cx.predictions.numbers(&self.column).expect("the cuts came from these numbers");
                let ordered = cuts.len() + usize::from(!are_values);
                let level = |value: f64| if value.is_nan() { ordered } else { part_of(cuts, value) } as u16;
                Levels {
                    codes: rows.iter().map(|row| level(values[row.at])).collect(),
                    count: ordered + 1,
                    ordered,
                }
            }
        }
    }

    /// The values that a condition admits: "north", "up to 25", "over 25 to 40".
    pub fn describe(&self, condition: Condition) -> String {
        let (low, high) = (usize::from(condition.low), usize::from(condition.high));
        match &self.coding {
            Coding::Labels(grouping) => grouping.names[low].clone(),
            Coding::Numbers { cuts, are_values } if low == cuts.len() + usize::from(!are_values) => {
                MISSING_GROUP.into()
            }
            Coding::Numbers { cuts, are_values: true } if low == high => cuts[low].to_string(),
            Coding::Numbers { cuts, are_values: true } => format!("{} to {}", cuts[low], cuts[high]),
            Coding::Numbers { cuts, .. } => match (low.checked_sub(1), cuts.get(high)) {
                (Some(below), Some(upper)) => format!("over {} to {upper}", cuts[below]),
                (Some(below), None) => format!("over {}", cuts[below]),
                (None, Some(upper)) => format!("up to {upper}"),
                (None, None) => "(not missing)".into(),
            },
        }
    }
}

impl Coding {
    fn of_numbers(values: &[f64]) -> Option<Self> {
        if let Some(cuts) = few_values(values) {
            return Some(Self::Numbers { cuts, are_values: true });
        }
        let numbers_the_rows = values.windows(2).all(|pair| pair[0] < pair[1] && pair[1].fract() == 0.0);
        if numbers_the_rows {
            return None;
        }
        let sample = thinned(Rows::first(values.len()), ROWS_FOR_CUTS);
        let exact = quantile_cuts(sample.iter().map(|&case| values[case as usize]), PARTS);
        Some(Self::Numbers { cuts: rounded(&exact), are_values: false })
    }
}

/// The different values, rising, if there are no more than there would be parts.
fn few_values(values: &[f64]) -> Option<Vec<f64>> {
    let mut seen: Vec<f64> = Vec::new();
    for value in values.iter().filter(|value| !value.is_nan()) {
        if !seen.contains(value) {
            seen.push(value + 0.0);
        }
        if seen.len() > PARTS {
            return None;
        }
    }
    seen.sort_by(f64::total_cmp);
    Some(seen)
}

/// Drops the digits that are finer than the space between cuts, so that a rule is exactly what it reads as.
fn rounded(cuts: &[f64]) -> Vec<f64> {
    let round = |(place, &cut): (usize, &f64)| {
        let neighbours = [place.wrapping_sub(1), place + 1].map(|other| cuts.get(other));
        let space = neighbours.into_iter().flatten().map(|other| (other - cut).abs()).reduce(f64::min);
        let Some(power) = space.map(|space| (space / 3.0).log10().floor()) else { return cut };
        format!("{}e{power}", (cut / 10f64.powf(power)).round() + 0.0).parse().unwrap_or(cut)
    };
    cuts.iter().enumerate().map(round).collect()
}
