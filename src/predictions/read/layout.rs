//! Which rows make up each case. In a long file a case has a row for each member, class or quantile level.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Accounting;
use crate::predictions::filter::kept_rows;
use crate::predictions::labels::{Levels, all_labels};
use crate::predictions::roles::{Roles, quoted};
use crate::settings::columns::*;
use crate::stats::Level;
use crate::stats::Ordered;
use crate::table::Column;
use crate::{Choice, Error};

/// A layer has no row for this case.
pub(super) const ABSENT: u32 = u32::MAX;

pub(super) struct Layout {
    /// Each case's first table row.
    pub rows: Arc<Vec<u32>>,
    /// In a long file, each member's or level's name and its row for each case.
    pub layers: Vec<(String, Arc<Vec<u32>>)>,
    /// Which of the stacked models these rows belong to.
    pub model: Option<String>,
    /// Rows that belong to no case, by reason.
    pub left_out: Vec<(String, Vec<u32>)>,
    /// The rows that were filtered out, or are another model's.
    pub accounting: Accounting,
}

impl Layout {
    pub fn new(roles: &Roles) -> Result<Self, Error> {
        let mut rows = kept_rows(roles)?;
        let accounting =
            Accounting { filtered: (roles.table.rows() - rows.len()) as u64, ..Accounting::default() };
        let mut layout =
            Self { rows: Arc::default(), layers: Vec::new(), model: None, left_out: Vec::new(), accounting };
        if let Some((column, wanted)) = roles.settings.get(&OUTPUT_TYPE) {
            let types = Levels::new(all_labels(roles.find(&column)?), &rows);
            let message = || {
                Error::new(format!("No row has “{wanted}” in “{column}”."))
                    .with_choices([Choice::new("Guess the type", [(OUTPUT_TYPE.name, "")])])
            };
            let wanted = types.position(&wanted).ok_or_else(message)? as u32;
            layout.keep(&mut rows, |row| types.at(row) == wanted);
        }
        if let Some(column) = roles.column(&MODEL) {
            layout.keep_primary(roles, column, &mut rows)?;
        }
        if let Some(column) = roles.column(&QUANTILE_LEVEL) {
            layout.stack_levels(roles, column, rows)?;
        } else if let Some(column) = roles.column(&CLASS_ID) {
            layout.stack(roles, column, rows, "class")?;
        } else if let Some(column) = roles.column(&MEMBER_ID) {
            layout.stack(roles, column, rows, "member")?;
        } else {
            layout.rows = Arc::new(rows);
        }
        Ok(layout)
    }

    fn keep(&mut self, rows: &mut Vec<u32>, is_own: impl Fn(u32) -> bool) {
        let before = rows.len();
        rows.retain(|&row| is_own(row));
        self.accounting.others += (before - rows.len()) as u64;
    }

    fn leave_out(&mut self, rows: &mut Vec<u32>, reason: String, is_unusable: impl Fn(u32) -> bool) {
        let unusable: Vec<u32> = rows.extract_if(.., |row| is_unusable(*row)).collect();
        self.left_out.extend((!unusable.is_empty()).then_some((reason, unusable)));
    }

    fn keep_primary(&mut self, roles: &Roles, column: &Column, rows: &mut Vec<u32>) -> Result<(), Error> {
        let models = Levels::new(all_labels(column), rows);
        let wanted = roles.value(&PRIMARY).or(models.names.first().map(String::as_str)).unwrap_or_default();
        let primary = models.position(wanted).ok_or_else(|| {
            Error::new(format!(
                "“{}” has no model called “{wanted}”. It has {}.",
                column.name(),
                quoted(&models.names)
            ))
            .with_choices(
                models
                    .names
                    .iter()
                    .take(8)
                    .map(|name| Choice::new(format!("Report on “{name}”"), [(PRIMARY.name, name)])),
            )
        })?;
        self.leave_out(rows, format!("“{}” is empty", column.name()), |row| {
            models.at(row) == Levels::MISSING
        });
        self.keep(rows, |row| models.at(row) == primary as u32);
        self.model = Some(models.names[primary].clone());
        Ok(())
    }

    fn stack(&mut self, roles: &Roles, column: &Column, mut rows: Vec<u32>, noun: &str) -> Result<(), Error> {
        let members = Levels::new(all_labels(column), &rows);
        self.leave_out(&mut rows, format!("“{}” is empty", column.name()), |row| {
            members.at(row) == Levels::MISSING
        });
        let layers = self.pivot(roles, &rows, &members.names, |row| members.at(row) as usize, noun)?;
        // Rows that are matched only by their order cannot say which case a member lacks.
        for (name, layer) in members.names.iter().zip(&layers).filter(|_| !roles.has(&ID)) {
            if let Some(case) = layer.iter().position(|&row| row == ABSENT) {
                return Err(Error::new(format!(
                    "The rows do not line up: {} has no row for {noun} “{name}”. Choose the column that identifies a case.",
                    describe_case(roles, self.rows[case])
                )));
            }
        }
        self.layers = members.names.iter().cloned().zip(layers.into_iter().map(Arc::new)).collect();
        Ok(())
    }

    /// Forecasters submit different sets of levels. Those that most cases have are kept.
    fn stack_levels(&mut self, roles: &Roles, column: &Column, mut rows: Vec<u32>) -> Result<(), Error> {
        let values = column.numbers(&roles.settings)?.values;
        let is_percent = rows.iter().filter(|&&row| values[row as usize] > 1.0).count() * 2 > rows.len();
        let level =
            |row: u32| Level::of_quantile(values[row as usize] / if is_percent { 100.0 } else { 1.0 });
        self.leave_out(&mut rows, format!("“{}” is not a level between 0 and 1", column.name()), |row| {
            level(row).is_none()
        });
        let levels: Vec<Level> = rows.iter().filter_map(|&row| level(row)).unique().ordered().collect();
        let names: Vec<String> = levels.iter().map(Level::to_string).collect();
        let place = |row: u32| levels.partition_point(|&other| Some(other) < level(row));
        let layers = self.pivot(roles, &rows, &names, place, "level")?;
        for (name, mut layer) in names.into_iter().zip(layers) {
            if layer.iter().filter(|&&row| row != ABSENT).count() * 2 > layer.len() {
                self.layers.push((name, Arc::new(layer)));
            } else {
                layer.retain(|&row| row != ABSENT);
                self.left_out.push((format!("most forecasts lack the level {name}"), layer));
            }
        }
        if self.layers.is_empty() {
            return Err(Error::new(format!(
                "“{}” holds no quantile level that most forecasts share.",
                column.name()
            )));
        }
        Ok(())
    }

    /// Sets each case's first row, and returns each layer's row for each case.
    fn pivot(
        &mut self,
        roles: &Roles,
        rows: &[u32],
        names: &[String],
        layer_of: impl Fn(u32) -> usize,
        noun: &str,
    ) -> Result<Vec<Vec<u32>>, Error> {
        let cases = cases_of(&roles.columns(&ID), rows, &layer_of);
        let case_count = cases.iter().max().map_or(0, |&last| last as usize + 1);
        if case_count.saturating_mul(names.len()) > 20 * rows.len() + 1000 {
            return Err(Error::new(format!(
                "The rows do not line up: {} cases and {} {noun}s would need far more rows than there are. \
                 Check which columns name the case and the {noun}.",
                case_count,
                names.len()
            )));
        }
        // Each class's row may say whether that class happened.
        let outcome = roles
            .column(&OUTCOME)
            .map(all_labels)
            .filter(|labels| !roles.has(&CLASS_ID) || labels.names.len() > 2);
        let mut first = vec![ABSENT; case_count];
        let mut layers = vec![first.clone(); names.len()];
        for (&row, &case) in rows.iter().zip(&cases) {
            let (case, layer) = (case as usize, layer_of(row));
            let earlier = std::mem::replace(&mut layers[layer][case], row);
            let line = |row: u32| roles.table.line(row as usize);
            if earlier != ABSENT {
                return Err(Error::new(format!(
                    "The rows do not line up: {} has {noun} “{}” again on line {}. Choose the columns that \
                     tell cases apart.",
                    describe_case(roles, earlier),
                    names[layer],
                    line(row)
                )));
            }
            let code = |row: u32| {
                outcome
                    .as_ref()
                    .map(|labels| labels.code(row as usize))
                    .filter(|&code| code != Levels::MISSING)
            };
            if first[case] == ABSENT || code(first[case]).is_none() && code(row).is_some() {
                first[case] = row;
            } else if code(row).is_some() && code(row) != code(first[case]) {
                return Err(Error::new(format!(
                    "The rows do not line up: {} has another outcome on line {}. A case has one outcome.",
                    describe_case(roles, first[case]),
                    line(row)
                )));
            }
        }
        self.rows = Arc::new(first);
        Ok(layers)
    }
}

/// Each row's case in a long file. With nothing to name a case, the k-th row of each layer is case k.
pub(in crate::predictions) fn cases_of(
    ids: &[&Column],
    rows: &[u32],
    layer_of: &dyn Fn(u32) -> usize,
) -> Vec<u32> {
    if !ids.is_empty() {
        return case_ids(ids, rows);
    }
    let mut seen = FxHashMap::<usize, u32>::default();
    rows.iter().map(|&row| *seen.entry(layer_of(row)).and_modify(|count| *count += 1).or_default()).collect()
}

/// A number for each row, equal where all these columns are equal, from 0 in order of first appearance.
pub(in crate::predictions) fn case_ids(columns: &[&Column], rows: &[u32]) -> Vec<u32> {
    let mut ids = vec![0; rows.len()];
    for column in columns {
        let labels = all_labels(column);
        let mut refined = FxHashMap::default();
        for (id, &row) in ids.iter_mut().zip(rows) {
            let next = refined.len() as u32;
            *id = *refined.entry((*id, labels.code(row as usize))).or_insert(next);
        }
    }
    ids
}

/// How many different combinations of these columns the rows hold.
pub(in crate::predictions) fn case_count(columns: &[&Column], rows: &[u32]) -> usize {
    case_ids(columns, rows).into_iter().max().map_or(0, |last| last as usize + 1)
}

fn describe_case(roles: &Roles, row: u32) -> String {
    let ids = roles
        .columns(&ID)
        .into_iter()
        .map(|id| format!("{} = {}", id.name(), id.text(row as usize)))
        .join(", ");
    let line = roles.table.line(row as usize);
    if ids.is_empty() {
        format!("the case on line {line}")
    } else {
        format!("the case with {ids} (line {line})")
    }
}
