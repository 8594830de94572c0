//! A column as subgroups.

use itertools::Itertools;

use super::Predictions;
use super::labels::{Levels, natural_order};
use super::roles::find;
use crate::Error;
use crate::settings::columns::PREDICTED;
use crate::stats::{Ordered, Rows, kth_smallest, part_of};
use crate::table::Column;

pub const MISSING_GROUP: &str = "(missing)";

/// The most values that a group column may have.
const MOST_GROUPS: usize = 10_000;

/// A numeric column with more values than this is cut into ranges.
const MOST_UNCUT: usize = 20;

/// Every case in exactly one group. Each group has at least one case, though perhaps none with an outcome.
pub struct Grouping {
    pub column: String,
    /// In natural order, with `(missing)` last. Ranges of a cut column read "over 25 to 40".
    pub names: Vec<String>,
    /// By case, an index into `names`.
    pub codes: Vec<u16>,
    /// For a numeric column that was cut: group k holds values in (`cuts[k − 1]`, `cuts[k]`].
    pub cuts: Option<Vec<f64>>,
    /// Two spellings that were taken as one value, if any were.
    pub merged: Option<[String; 2]>,
}

impl Grouping {
    /// A case's index into `names`.
    #[inline]
    pub fn code(&self, case: usize) -> u32 {
        self.codes[case].into()
    }
}

impl Predictions {
    /// The table's spelling of a column's name.
    pub fn column_name(&self, given: &str) -> Result<&str, Error> {
        find(&self.table, given).map(Column::name)
    }

    /// A numeric column is cut at `cuts` or, if it has many values, at its quartiles. An empty list of cuts keeps
    /// every value, and so does the predicted class, whose numbers are names.
    pub fn grouping(&self, column: &str, cuts: Option<Vec<f64>>) -> Result<Grouping, Error> {
        let column = find(&self.table, column)?;
        if cuts.as_ref().is_some_and(|cuts| cuts.len() >= MOST_GROUPS) {
            return Err(Error::new(format!("“{}” can be cut into 10,000 groups at most.", column.name())));
        }
        let is_cut = match &cuts {
            Some(cuts) => !cuts.is_empty(),
            None => {
                self.roles.value(&PREDICTED) != Some(column.name()) && column.labels(MOST_UNCUT).is_none()
            }
        };
        match is_cut.then(|| self.numbers(column.name())).flatten() {
            Some(values) => Ok(by_range(
                column.name(),
                &values,
                cuts.unwrap_or_else(|| quartiles(&values, self.all_rows())),
            )),
            None if is_cut && cuts.is_some() => {
                Err(Error::new(format!("“{}” cannot be cut, since it does not hold numbers.", column.name())))
            }
            None => by_value(column, &self.table_rows),
        }
    }
}

fn by_value(column: &Column, table_rows: &[u32]) -> Result<Grouping, Error> {
    let labels = column.labels(MOST_GROUPS).ok_or_else(|| {
        Error::new(format!(
            "“{}” has more than 10,000 different values, which is the limit for groups. Group by a coarser column.",
            column.name()
        ))
    })?;
    let levels = Levels::new(labels, table_rows);
    let order =
        (0..levels.names.len()).ordered_by(|&a, &b| natural_order(&levels.names[a], &levels.names[b]));
    let mut names = Vec::new();
    let mut code_of_level = vec![0; levels.names.len()];
    for level in order.filter(|&level| levels.names[level] != MISSING_GROUP) {
        code_of_level[level] = names.len() as u16;
        names.push(levels.names[level].clone());
    }
    let missing = names.len() as u16;
    if let Some(level) = levels.names.iter().position(|name| name == MISSING_GROUP) {
        code_of_level[level] = missing;
    }
    let code = |&row: &u32| code_of_level.get(levels.at(row) as usize).copied().unwrap_or(missing);
    let codes: Vec<u16> = table_rows.iter().map(code).collect();
    names.extend(codes.contains(&missing).then(|| MISSING_GROUP.into()));
    Ok(Grouping { column: column.name().into(), names, codes, cuts: None, merged: levels.merged })
}

/// Rounded to as few figures as keep them apart, so that a group's name is its exact definition.
fn quartiles(values: &[f64], rows: Rows) -> Vec<f64> {
    let filled = rows.filter(|at| values[at].is_finite());
    let rows = rows.pick(&filled);
    let at_quarter = |quarter: u64| kth_smallest(values, rows, (rows.total() * quarter).div_ceil(4));
    let exact: Vec<f64> = (1..4).filter_map(at_quarter).dedup().collect();
    let spread = exact.last().zip(exact.first()).map_or(0.0, |(high, low)| high - low);
    let rounded = |decimals: usize| -> Vec<f64> {
        exact.iter().map(|cut| format!("{cut:.decimals$e}").parse().unwrap_or(*cut)).collect()
    };
    let is_close = |cuts: &Vec<f64>| {
        cuts.is_sorted_by(|a, b| a < b)
            && cuts.iter().zip(&exact).all(|(a, b)| (a - b).abs() <= spread / 100.0)
    };
    (2..16).map(rounded).find(is_close).unwrap_or(exact)
}

fn by_range(column: &str, values: &[f64], mut cuts: Vec<f64>) -> Grouping {
    let mut is_used = vec![false; cuts.len() + 1];
    values.iter().filter(|value| !value.is_nan()).for_each(|&value| is_used[part_of(&cuts, value)] = true);
    // An empty range joins the next one up, or the one below if it is at the top.
    let top = is_used.iter().rposition(|&used| used);
    cuts = (0..top.unwrap_or(0)).filter(|&at| is_used[at]).map(|at| cuts[at]).collect();
    let name = |at: usize| match (at.checked_sub(1).map(|below| cuts[below]), cuts.get(at)) {
        (None, None) => "any".into(),
        (None, Some(high)) => format!("up to {high}"),
        (Some(low), None) => format!("over {low}"),
        (Some(low), Some(high)) => format!("over {low} to {high}"),
    };
    let mut names: Vec<String> = (0..=cuts.len()).filter(|_| top.is_some()).map(name).collect();
    let missing = names.len();
    let codes = values
        .iter()
        .map(|&value| if value.is_nan() { missing } else { part_of(&cuts, value) } as u16)
        .collect();
    names.extend(values.iter().any(|value| value.is_nan()).then(|| MISSING_GROUP.into()));
    Grouping { column: column.into(), names, codes, cuts: Some(cuts), merged: None }
}
