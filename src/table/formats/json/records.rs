//! Spreads JSON records over columns, which may first appear in any record.

use std::fmt::Write;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::value::Json;
use crate::Error;
use crate::table::column::{Builder, Column};
use crate::table::formats::push_text;
use crate::table::remarks::{Lines, Tally};
use crate::table::{Table, limits};

#[derive(Default)]
pub struct Records {
    /// Each column, and how many rows it has.
    columns: IndexMap<String, (Builder, usize), FxBuildHasher>,
    lines: Lines,
    /// The name of the value being read.
    path: String,
    pub skipped: Tally,
    pub noted: Tally,
}

impl Records {
    pub fn rows(&self) -> usize {
        self.lines.rows()
    }

    pub fn push<'a>(
        &mut self,
        line: u64,
        fields: impl IntoIterator<Item = (&'a str, &'a Json<'a>)>,
    ) -> Result<(), Error> {
        for (name, value) in fields {
            self.path.clear();
            self.path.push_str(name);
            self.spread(line, value)?;
        }
        self.lines.extend(line, 1);
        limits::check_shape(self.rows(), self.columns.len())
    }

    /// Takes an object as a row, and counts anything else as skipped.
    pub fn push_object(&mut self, line: u64, record: &Json) -> Result<(), Error> {
        let Json::Object(fields) = record else {
            self.skipped.add("not a JSON object", line);
            return Ok(());
        };
        self.push(line, fields.iter().map(|(name, value)| (name.as_ref(), value)))
    }

    fn spread(&mut self, line: u64, value: &Json) -> Result<(), Error> {
        let (row, stem) = (self.rows(), self.path.len());
        let is_word = |item: &Json| matches!(item, Json::Text(text) if !text.is_empty() && text.parse::<f64>().is_err());
        match value {
            Json::Object(fields) => fields.iter().try_for_each(|(name, value)| {
                self.path.truncate(stem);
                self.path.extend([".", name]);
                self.spread(line, value)
            }),
            Json::List(items) if items.iter().all(is_word) => {
                self.spread(line, &Json::Text(items.iter().map(Json::text).join(", ").into()))
            }
            Json::List(items) => items.iter().enumerate().try_for_each(|(index, item)| {
                let member = if matches!(item, Json::List(_)) { "m" } else { "" };
                self.path.truncate(stem);
                _ = write!(self.path, "_{member}{index}");
                self.spread(line, item)
            }),
            // A null must not make a column beside those of the list or object that it stands in for.
            Json::Text(text) if text.is_empty() => Ok(()),
            Json::Text(text) => self.cell(line)?.map_or(Ok(()), |builder| push_text(builder, text, row)),
            Json::Number(value) => {
                self.cell(line).map(|cell| cell.into_iter().for_each(|builder| builder.push_number(*value)))
            }
        }
    }

    /// The column at `path`, ready for this row's cell. `None` if it has that cell already.
    fn cell(&mut self, line: u64) -> Result<Option<&mut Builder>, Error> {
        let row = self.rows();
        let known = self.columns.get_index_of(&self.path);
        let index =
            known.unwrap_or_else(|| self.columns.insert_full(self.path.clone(), Default::default()).0);
        limits::check_shape(row, self.columns.len())?;
        let (builder, filled) = &mut self.columns[index];
        if *filled > row {
            self.noted.add("Kept the first value of a key that a record repeats", line);
            return Ok(None);
        }
        (*filled..row).for_each(|_| builder.push(""));
        *filled = row + 1;
        Ok(Some(builder))
    }

    pub fn finish(self) -> Result<Table, Error> {
        let rows = self.rows();
        let columns = self.columns.into_iter().map(|(name, (mut builder, filled))| {
            (filled..rows).for_each(|_| builder.push(""));
            Column::new(name, builder)
        });
        Table::new(columns.collect(), self.lines, self.skipped.0, self.noted.sentences().collect())
    }
}
