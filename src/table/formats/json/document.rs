//! The shapes in which one JSON value holds a table.

use itertools::Itertools;

use super::parts::{self, length};
use super::records::Records;
use crate::Error;
use crate::table::Table;
use crate::table::formats::stack_parts;
use crate::table::nested::Value;
use crate::table::parts::{Piece, by_name};

pub type Fields<'a> = [(std::borrow::Cow<'a, str>, Value<'a>)];

pub fn read(document: &Value) -> Result<Table, Error> {
    let Value::Object(fields) = document else { return read_whole(document) };
    if let [(_, inner @ Value::Object(_))] = fields.as_slice() {
        return read(inner);
    }
    let name = |index: usize| fields[index].0.as_ref();
    let pieces = fields.iter().map(|(name, value)| Piece {
        name,
        rows: if let Value::List(items) = value { items.len() } else { 0 },
    });
    let (mut tables, mut used) = (Vec::new(), Vec::new());
    if let Some(named) = by_name(&pieces.collect_vec()) {
        for part in named {
            let mut records = Records::default();
            let notes =
                add_columns(&mut records, part.pieces.iter().map(|&(index, name)| (name, &fields[index].1)))?;
            tables.push((part.name, finish(records, notes)?));
            used.extend(part.pieces.iter().map(|&(index, _)| index));
        }
    } else if split_form(fields).is_none() {
        used = parts::find(fields);
        tables = used
            .iter()
            .map(|&index| read(&fields[index].1).map(|table| (name(index), table)))
            .try_collect()?;
    }
    if tables.is_empty() {
        return read_whole(document);
    }
    // pandas describes its table in `schema`.
    let is_left_out =
        |&index: &usize| length(&fields[index].1) > 0 && name(index) != "schema" && !used.contains(&index);
    stack_parts(&tables, &(0..fields.len()).filter(is_left_out).map(name).collect_vec())
}

fn read_whole(value: &Value) -> Result<Table, Error> {
    let mut records = Records::default();
    let notes = add_table(&mut records, value)?;
    finish(records, notes)
}

fn finish(records: Records, notes: Vec<String>) -> Result<Table, Error> {
    Ok(records.finish()?.with_notes(notes.into_iter().map(Into::into)))
}

/// Adds the rows that a value holds, and says what was left out.
fn add_table(records: &mut Records, value: &Value) -> Result<Vec<String>, Error> {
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

/// The names and the rows of pandas' `orient="split"`.
pub fn split_form<'a>(fields: &'a Fields<'a>) -> Option<(&'a [Value<'a>], &'a [Value<'a>])> {
    let list = |wanted: &str| match fields.iter().find(|(name, _)| name == wanted)? {
        (_, Value::List(items)) => Some(items.as_slice()),
        _ => None,
    };
    list("columns").zip(list("data"))
}

fn add_object(records: &mut Records, fields: &Fields, whole: &Value) -> Result<Vec<String>, Error> {
    if let Some((names, rows)) = split_form(fields) {
        add_lists(records, names, rows)?;
    } else if fields.iter().any(|(_, value)| matches!(value, Value::List(_))) {
        return add_columns(records, fields.iter().map(|(name, value)| (name.as_ref(), value)));
    } else if fields.iter().all(|(_, value)| matches!(value, Value::Object(_))) {
        add_indexed(records, fields)?;
    } else {
        records.push_object(1, whole)?;
    }
    Ok(Vec::new())
}

/// The longest lists among these fields, as columns.
fn add_columns<'a>(
    records: &mut Records,
    fields: impl Iterator<Item = (&'a str, &'a Value<'a>)>,
) -> Result<Vec<String>, Error> {
    let lists = fields
        .filter_map(|(name, value)| if let Value::List(items) = value { Some((name, items)) } else { None });
    let lists = lists.collect_vec();
    let rows = lists.iter().map(|(_, items)| items.len()).max().unwrap_or(0);
    let (columns, shorter): (Vec<_>, Vec<_>) = lists.into_iter().partition(|(_, items)| items.len() == rows);
    match columns[..] {
        [(_, items)] if matches!(items.first(), Some(Value::Object(_))) => {
            items.iter().try_for_each(|row| records.push_object(next_line(records), row))?;
        }
        _ => (0..rows).try_for_each(|row| {
            records.push(row as u64 + 1, columns.iter().map(|(name, items)| (*name, &items[row])))
        })?,
    }
    Ok(shorter
        .iter()
        .map(|(name, _)| format!("Left out “{name}”, as it does not have {rows} values."))
        .collect())
}

/// Whether its keys are row numbers or dates.
pub fn is_index(fields: &Fields) -> bool {
    fields.iter().all(|(key, _)| key.starts_with(|c: char| c.is_ascii_digit()))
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
