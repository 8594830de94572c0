//! Finds the tables in a JSON object that holds several, such as `val` and `test`.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::document::{Fields, is_index, split_form};
use crate::table::nested::Value;

/// More are the records of one table, each under its own key.
const MOST_PARTS: usize = 100;

/// What a value would give if it were read as a table.
struct Outline<'a> {
    /// None for rows that are plain lists.
    names: FxHashSet<&'a str>,
    rows: usize,
}

/// The indices of the fields that are tables with much the same columns. None if the object is itself the table.
pub fn find(fields: &Fields) -> Vec<usize> {
    let tables = fields
        .iter()
        .enumerate()
        .filter_map(|(index, (_, value))| Some((index, outline(value)?)))
        .collect_vec();
    let Some((_, longest)) = tables.iter().max_by_key(|(_, table)| table.rows) else { return Vec::new() };
    let is_alike = |table: &Outline| {
        let fewer = table.names.len().min(longest.names.len());
        table.names.intersection(&longest.names).count() * 2 >= fewer
            && table.names.is_empty() == longest.names.is_empty()
    };
    let parts = tables.iter().filter(|(_, table)| is_alike(table)).collect_vec();
    let indices = parts.iter().map(|(index, _)| *index).collect_vec();
    let are_even = parts.iter().all(|(_, table)| table.rows == longest.rows);
    let own_length = length(&fields[indices[0]].1);
    let mut others = (0..fields.len())
        .filter(|index| indices.binary_search(index).is_err())
        .map(|index| length(&fields[index].1));
    // Columns are as long as each other, and records are more than the values in each.
    let are_columns =
        are_even && (longest.names.is_empty() || others.any(|length| length >= own_length.max(longest.rows)));
    let are_records = parts.len() > MOST_PARTS || (are_even && parts.len() > longest.rows);
    if are_columns || are_records { Vec::new() } else { indices }
}

pub fn length(value: &Value) -> usize {
    match value {
        Value::List(items) => items.len(),
        Value::Object(fields) => fields.len(),
        _ => 0,
    }
}

fn keys<'a>(fields: &'a Fields) -> FxHashSet<&'a str> {
    fields.iter().map(|(name, _)| name.as_ref()).collect()
}

/// None unless all the cells are strings.
fn header<'a>(cells: &'a [Value]) -> FxHashSet<&'a str> {
    let name = |cell: &'a Value| if let Value::Text(name) = cell { Some(name.as_ref()) } else { None };
    cells.iter().map(name).collect::<Option<_>>().unwrap_or_default()
}

fn outline<'a>(value: &'a Value) -> Option<Outline<'a>> {
    let fields = match value {
        Value::List(rows) => {
            let names = match rows.first()? {
                Value::Object(first) => keys(first),
                Value::List(first) => header(first),
                _ => return None,
            };
            return Some(Outline { names, rows: rows.len() });
        }
        Value::Object(fields) => fields,
        _ => return None,
    };
    if let Some((names, rows)) = split_form(fields) {
        return Some(Outline { names: header(names), rows: rows.len() });
    }
    let rows = fields.iter().map(|(_, value)| length(value)).max()?;
    let is_column = |value: &Value| match value {
        Value::Object(cells) => cells.len() == rows && is_index(cells),
        _ => length(value) == rows,
    };
    let mut columns = fields.iter().filter(|(_, value)| is_column(value));
    match (columns.next(), columns.next()) {
        _ if rows == 0 => None,
        _ if is_index(fields) => match &fields[0].1 {
            Value::Object(first) => Some(Outline { names: keys(first), rows: fields.len() }),
            _ => None,
        },
        (Some(_), Some(_)) => Some(Outline { names: keys(fields), rows }),
        // Such as the rows under `data`. A single list of numbers is one record's vector.
        (Some((_, only)), None) => outline(only),
        _ => None,
    }
}
