//! Several files as one table.

use itertools::Itertools;

use super::column::{Builder, Column};
use super::{Problem, Table, limits, make_names_unique};
use crate::Error;

/// The name of a NumPy array that has none of its own.
pub(super) const BARE_ARRAY: &str = "array";

impl Table {
    /// The rows of tables with the same column names (in any order), one table after another, with a
    /// new last text column `source` that holds each table's name. Cells mean what they meant in their own file.
    pub fn stack(tables: Vec<(String, Table)>, source: &str) -> Result<Table, Error> {
        let mut sources = Builder::default();
        for (name, table) in &tables {
            (0..table.rows()).for_each(|_| sources.push(name.trim()));
        }
        let mut all = Self::fold(tables, |all, mut table| {
            let lacking = |a: &Table, b: &Table| {
                a.columns.iter().find(|column| b.position(column.name()).is_none()).map(|c| c.name.clone())
            };
            if let Some(name) = lacking(all, &table).or_else(|| lacking(&table, all)) {
                return Err(format!("only one has a column “{name}”. Give them the same columns"));
            }
            table.columns.sort_by_cached_key(|column| all.position(column.name()));
            all.columns.iter_mut().zip(table.columns).for_each(|(above, below)| above.append(below));
            all.lines.append(table.lines);
            Ok(())
        })?;
        all.columns.push(Column::new(source.to_owned(), sources));
        make_names_unique(&mut all.columns);
        Ok(all)
    }

    /// The columns of tables with the same number of rows, side by side (logits.npy and labels.npy).
    pub fn beside(mut tables: Vec<(String, Table)>) -> Result<Table, Error> {
        tables.iter_mut().for_each(|(file, table)| table.name_bare_array(file));
        let mut all = Self::fold(tables, |all, table| {
            if table.rows() != all.rows() {
                let (left, right) = (all.rows(), table.rows());
                return Err(format!("they have {left} and {right} rows. Give them one row for each case"));
            }
            all.columns.extend(table.columns);
            Ok(())
        })?;
        make_names_unique(&mut all.columns);
        Ok(all)
    }

    fn fold(
        tables: Vec<(String, Table)>,
        add: impl Fn(&mut Table, Table) -> Result<(), String>,
    ) -> Result<Table, Error> {
        let mut tables = tables.into_iter().update(|(file, table)| table.credit_remarks(file));
        let (first, mut all) = tables.next().ok_or_else(|| Error::new("There is no file to read."))?;
        for (file, mut table) in tables {
            all.problems.append(&mut table.problems);
            all.notes.append(&mut table.notes);
            add(&mut all, table)
                .map_err(|why| Error::new(format!("“{first}” and “{file}” do not fit together: {why}.")))?;
            limits::check_shape(all.rows(), all.columns.len())?;
        }
        Ok(all)
    }

    fn credit_remarks(&mut self, file: &str) {
        self.notes.iter_mut().for_each(|note| note.text = format!("{file}: {}", note.text));
        self.problems.iter_mut().for_each(|Problem { reason, .. }| *reason = format!("{reason} in {file}"));
    }

    fn name_bare_array(&mut self, file: &str) {
        let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
        let stem = name.trim_end_matches(".gz").trim_end_matches(".npy");
        if self.columns.iter().all(|column| column.name.split('_').next() == Some(BARE_ARRAY)) {
            for Column { name, element, .. } in &mut self.columns {
                let names = [name].into_iter().chain(element.as_mut().map(|element| &mut element.list));
                names.for_each(|name| name.replace_range(..BARE_ARRAY.len(), stem));
            }
        }
    }
}
