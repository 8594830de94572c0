//! Spreads JSON records over fields, which may first appear in any record.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::Error;
use crate::table::nested::{self, Tree, Value};
use crate::table::remarks::{Lines, Problems};
use crate::table::{Table, limits};

#[derive(Default)]
pub struct Records {
    fields: IndexMap<String, Tree, FxBuildHasher>,
    /// The columns of all the fields.
    width: usize,
    lines: Lines,
    pub skipped: Problems,
    pub noted: Problems,
}

impl Records {
    pub fn rows(&self) -> usize {
        self.lines.rows()
    }

    pub fn push<'a>(
        &mut self,
        line: u64,
        fields: impl IntoIterator<Item = (&'a str, &'a Value<'a>)>,
    ) -> Result<(), Error> {
        let row = self.rows();
        self.lines.extend(line, 1);
        for (name, value) in fields {
            let known = self.fields.get_index_of(name);
            let index = known.unwrap_or_else(|| self.fields.insert_full(name.into(), Tree::default()).0);
            let tree = &mut self.fields[index];
            self.width -= tree.width();
            if !tree.push(row, value)? {
                self.noted.add(nested::REPEATED_KEY, line);
            }
            self.width += tree.width();
            if !limits::fits(row + 1, self.width) {
                self.width = nested::make_room(self.fields.values_mut(), 0, row + 1)?;
            }
        }
        limits::check_shape(self.rows(), self.width)
    }

    /// Takes an object as a row, and counts anything else as skipped.
    pub fn push_object(&mut self, line: u64, record: &Value) -> Result<(), Error> {
        let Value::Object(fields) = record else {
            self.skipped.add("not a JSON object", line);
            return Ok(());
        };
        self.push(line, fields.iter().map(|(name, value)| (name.as_ref(), value)))
    }

    pub fn finish(self) -> Result<Table, Error> {
        let rows = self.rows();
        let fields = self.fields.into_iter().map(|(name, tree)| (name, tree.finish(rows)));
        let (columns, left_out) = nested::flatten(fields.collect(), rows)?;
        Table::new(columns, self.lines, self.skipped.0, self.noted.sentences().chain(left_out).collect())
    }
}
