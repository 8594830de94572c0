//! The shapes in which one JSON value holds a table.

use itertools::Itertools;

use super::records::Records;
use crate::Error;
use crate::table::nested::Value;

type Fields<'a> = [(std::borrow::Cow<'a, str>, Value<'a>)];

/// Adds the rows that a value holds, and says what was left out.
pub fn add_table(records: &mut Records, value: &Value) -> Result<Vec<String>, Error> {
    match value {
        Value::List(rows) => match rows.split_first() {
            Some((Value::List(names), rows)) if names.iter().all(|name| matches!(name, Value::Text(_))) => {
                add_lists(records, names, rows)?;
            }
            Some((Value::List(_), _)) => add_lists(records, &[], rows)?,
            _ => rows.iter().try_for_each(|row| records.push_object(next_line(records), row))?,
        },
        Value::Object(fields) => return add_object(records, fields, value),
        _ => records.push_object(1, value)?,
    }
    Ok(Vec::new())
}

/// A document's rows are numbered from 1, skipped ones included.
pub fn next_line(records: &Records) -> u64 {
    records.rows() as u64 + records.skipped.0.iter().map(|problem| problem.count).sum::<u64>() + 1
}

fn add_object(records: &mut Records, fields: &Fields, whole: &Value) -> Result<Vec<String>, Error> {
    let field = |wanted: &str| fields.iter().find(|(name, _)| name == wanted).map(|(_, value)| value);
    if let (Some(Value::List(names)), Some(Value::List(rows))) = (field("columns"), field("data")) {
        return add_lists(records, names, rows).map(|()| Vec::new());
    }
    let lists = fields.iter().filter_map(|(name, value)| match value {
        Value::List(items) => Some((name.as_ref(), items)),
        _ => None,
    });
    let rows = lists.clone().map(|(_, items)| items.len()).max().unwrap_or(0);
    let (columns, shorter): (Vec<_>, Vec<_>) = lists.partition(|(_, items)| items.len() == rows);
    match (&columns[..], fields) {
        ([(_, items)], _) if matches!(items.first(), Some(Value::Object(_))) => {
            items.iter().try_for_each(|row| records.push_object(next_line(records), row))?;
        }
        ([_, ..], _) => (0..rows).try_for_each(|row| {
            records.push(row as u64 + 1, columns.iter().map(|(name, items)| (*name, &items[row])))
        })?,
        ([], [(_, inner @ Value::Object(_))]) => return add_table(records, inner),
        _ if fields.iter().all(|(_, value)| matches!(value, Value::Object(_))) => {
            add_indexed(records, fields)?
        }
        _ => records.push_object(1, whole)?,
    }
    Ok(shorter
        .iter()
        .map(|(name, _)| format!("Left out “{name}”, as it does not have {rows} values."))
        .collect())
}

/// Rows as lists, under these names.
fn add_lists(records: &mut Records, names: &[Value], rows: &[Value]) -> Result<(), Error> {
    let width = match (names, rows.first()) {
        ([], Some(Value::List(first))) => first.len(),
        _ => names.len(),
    };
    let name = |index: usize| names.get(index).map_or(format!("column {}", index + 1).into(), Value::text);
    let names = (0..width).map(name).collect_vec();
    for (line, row) in (1..).zip(rows) {
        match row {
            Value::List(cells) if cells.len() == width => {
                records.push(line, names.iter().map(AsRef::as_ref).zip(cells))?
            }
            _ => records.skipped.add("not a list with a value for each column", line),
        }
    }
    Ok(())
}

/// An object of objects, as pandas writes by default (column, then index) or with `orient="index"`.
fn add_indexed(records: &mut Records, outer: &Fields) -> Result<(), Error> {
    let inner = outer.iter().filter_map(|(name, value)| match value {
        Value::Object(cells) => Some((name.as_ref(), cells)),
        _ => None,
    });
    let inner = inner.collect_vec();
    let Some((_, first)) = inner.first() else { return Ok(()) };
    let is_index =
        |fields: &Fields| fields.iter().all(|(key, _)| key.starts_with(|c: char| c.is_ascii_digit()));
    let same_keys =
        inner.iter().all(|(_, cells)| cells.iter().map(|cell| &cell.0).eq(first.iter().map(|cell| &cell.0)));
    let by_column =
        if is_index(first) == is_index(outer) { first.len() >= outer.len() } else { is_index(first) };
    if !(same_keys && by_column) {
        return (1..).zip(outer).try_for_each(|(line, (_, row))| records.push_object(line, row));
    }
    (0..first.len()).try_for_each(|row| {
        records.push(row as u64 + 1, inner.iter().map(|(name, cells)| (*name, &cells[row].1)))
    })
}
