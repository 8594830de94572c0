//! The rows that `where` keeps.

use itertools::Itertools;

use super::groups::MISSING_GROUP;
use super::labels::{Levels, all_labels};
use super::roles::{Roles, quoted};
use crate::settings::columns::WHERE;
use crate::{Choice, Error};

/// Table rows, rising. A row must match one of the values given for each column named.
pub(super) fn kept_rows(roles: &Roles) -> Result<Vec<u32>, Error> {
    let mut rows: Vec<u32> = (0..roles.table.rows() as u32).collect();
    let filters = roles.settings.get(&WHERE);
    for name in filters.iter().map(|(column, _)| column).unique() {
        let column = roles.find(name)?;
        let levels = Levels::new(all_labels(column), &rows);
        let values = || filters.iter().filter(|(column, _)| column == name).map(|(_, value)| value);
        let level = |value: &String| match levels.position(value) {
            Some(level) => Ok(level as u32),
            None if value.is_empty() || value == MISSING_GROUP => Ok(Levels::MISSING),
            None => Err(nothing_left(format!(
                "No row is left with “{value}” in the column “{name}”, which holds {}.",
                quoted(&levels.names)
            ))),
        };
        let wanted: Vec<u32> = values().map(level).try_collect()?;
        rows.retain(|&row| wanted.contains(&levels.at(row)));
    }
    if rows.is_empty() {
        return Err(nothing_left("No row passes the filter.".into()));
    }
    Ok(rows)
}

fn nothing_left(message: String) -> Error {
    Error::new(message).with_choices([Choice::new("Remove the filter", [(WHERE.name, "")])])
}
