//! A spare column as a few levels, for the slice search and the screen for leaks.

use std::sync::Arc;

use itertools::Itertools;

use crate::predictions::{Grouping, MISSING_GROUP};
use crate::report::Context;
use crate::stats::subgroups::{Condition, Levels};
use crate::stats::{Rows, correlation, part_of, quantile_cuts, thinned};
use crate::table::{Column, Kind};

const PARTS: usize = 12;
const ROWS_FOR_CUTS: usize = 20_000;
const MOST_LABELS: u64 = 2_000;

pub(super) struct Feature {
    pub column: String,
    coding: Coding,
}

enum Coding {
    Labels(Arc<Grouping>),
    Numbers(Ranges),
}

/// Level k holds (`cuts[k − 1]`, `cuts[k]`], and the last level holds missing values.
struct Ranges {
    cuts: Vec<f64>,
    values: Values,
}

#[derive(PartialEq)]
enum Values {
    /// The cuts are all the values there are.
    Few,
    Whole,
    Any,
}

impl Feature {
    /// `None` for a column that cannot define a slice, such as an identifier, a date or a constant.
    pub fn of(cx: &Context, name: &str) -> Arc<Option<Self>> {
        cx.cached(name, || {
            let column = cx.predictions.table.columns().iter().find(|column| column.name() == name)?;
            let coding = match column.kind() {
                Kind::Text => {
                    let most = (cx.predictions.rows().total() / 2).min(MOST_LABELS) as usize;
                    Coding::Labels(
                        cx.exact_grouping(name)
                            .ok()
                            .filter(|found| (2..=most).contains(&found.names.len()))?,
                    )
                }
                Kind::Number if counts_rows(column, cx.predictions.table.rows()) => return None,
                Kind::Number if sums_up_draws(cx, name) => return None,
                Kind::Number => {
                    Coding::Numbers(Ranges::of(&cx.predictions.numbers(name)?[..cx.predictions.known])?)
                }
                Kind::Date | Kind::Empty => return None,
            };
            Some(Self { column: name.to_owned(), coding })
        })
    }

    /// The level of each of these rows, in their order.
    pub fn levels(&self, cx: &Context, rows: Rows) -> Levels {
        match &self.coding {
            Coding::Labels(grouping) => Levels {
                codes: rows.iter().map(|row| grouping.codes[row.at]).collect(),
                count: grouping.names.len(),
                ordered: 0,
            },
            Coding::Numbers(ranges) => {
                let values = cx.predictions.numbers(&self.column).expect("the cuts came from these numbers");
                let (cuts, ordered) = (&ranges.cuts, ranges.count());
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
        match &self.coding {
            Coding::Labels(grouping) => grouping.names[usize::from(condition.low)].clone(),
            Coding::Numbers(ranges) => ranges.describe(condition.low.into(), condition.high.into()),
        }
    }
}

impl Ranges {
    fn of(values: &[f64]) -> Option<Self> {
        if let Some(cuts) = few_values(values) {
            let varies = cuts.len() > 1 || values.iter().any(|value| value.is_nan());
            return varies.then_some(Self { cuts, values: Values::Few });
        }
        let sample = thinned(Rows::first(values.len()), ROWS_FOR_CUTS).into_iter();
        let sample = sample.map(|case| values[case as usize]).filter(|value| !value.is_nan()).collect_vec();
        let cuts = rounded(&quantile_cuts(sample.iter().copied(), PARTS));
        if values.iter().any(|value| value.fract().abs() > 0.0) {
            return Some(Self { cuts, values: Values::Any });
        }
        let cuts = cuts.into_iter().map(f64::floor).dedup().collect();
        (!is_identifier(sample)).then_some(Self { cuts, values: Values::Whole })
    }

    fn count(&self) -> usize {
        self.cuts.len() + usize::from(self.values != Values::Few)
    }

    fn describe(&self, low: usize, high: usize) -> String {
        let from_to = |first: f64, last: f64| [first, last].iter().dedup().join(" to ");
        if low == self.count() {
            return MISSING_GROUP.into();
        }
        match (low.checked_sub(1).map(|below| self.cuts[below]), self.cuts.get(high)) {
            _ if self.values == Values::Few => from_to(self.cuts[low], self.cuts[high]),
            (Some(below), Some(&upper)) if self.values == Values::Whole => from_to(below + 1.0, upper),
            (Some(below), Some(upper)) => format!("over {below} to {upper}"),
            (Some(below), None) => format!("over {below}"),
            (None, Some(upper)) => format!("up to {upper}"),
            (None, None) => "(not missing)".into(),
        }
    }
}

/// Whether a column is the mean, spread or range of each row's own draws. Sorting by their luck would fault fair draws.
fn sums_up_draws(cx: &Context, name: &str) -> bool {
    let Some(draws) = cx.predictions.model.numeric().and_then(|model| model.draws.as_ref()) else {
        return false;
    };
    let Some(values) = cx.predictions.numbers(name) else { return false };
    let cases = (0..cx.predictions.known)
        .filter(|&case| values[case].is_finite())
        .take(ROWS_FOR_CUTS / 10)
        .collect_vec();
    let of = |value: &dyn Fn(usize) -> f64| cases.iter().copied().map(value).collect_vec();
    let summaries: [&dyn Fn(usize) -> f64; 4] =
        [&|case| draws.mean(case), &|case| draws.sd(case), &|case| draws.sd(case).powi(2), &|case| {
            draws.of(case)[draws.of(case).len() - 1] - draws.of(case)[0]
        }];
    let own = of(&|case| values[case]);
    summaries.into_iter().any(|summary| correlation(&own, &of(summary)).is_some_and(|found| found > 0.995))
}

/// Tells from a sample, since a long column of ids is held narrow, and would take far more room as numbers.
fn counts_rows(column: &Column, rows: usize) -> bool {
    let sample =
        || (0..rows).step_by(rows.div_ceil(ROWS_FOR_CUTS)).map(|row| column.text(row).parse::<u64>().ok());
    rows > 10 * PARTS && sample().tuple_windows().all(|(before, after)| before.is_some() && before < after)
}

/// Whole numbers that count the rows, or that never repeat although measurements this dense would.
fn is_identifier(mut sample: Vec<f64>) -> bool {
    const REPEATS_DUE: f64 = 10.0;
    if sample.is_sorted_by(|a, b| a < b) {
        return true;
    }
    radsort::sort(&mut sample);
    let repeats_due = (sample.len() as f64).powi(2) / 2.0 / (sample[sample.len() - 1] - sample[0]);
    repeats_due > REPEATS_DUE && sample.is_sorted_by(|a, b| a < b)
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
    seen.sort_unstable_by(f64::total_cmp);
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
