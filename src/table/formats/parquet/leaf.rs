//! One stored column of a Parquet file: single values, or those at one depth of some lists.

use parquet::basic::{ConvertedType, Repetition};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::schema::types::{ColumnDescriptor, Type};

use super::broken;
use super::cells::{Meaning, push_int96};
use crate::Error;
use crate::table::column::{Builder, Precision};
use crate::table::nested::{Step, Tree};

pub struct Leaf<'a> {
    column: &'a ColumnDescriptor,
    /// That of the file's field, which other leaves may share.
    tree: &'a mut Tree,
    /// The place of the last value.
    path: Vec<Step<'a>>,
    /// The rows begun.
    pub rows: usize,
    file_rows: usize,
}

type Push<'a, T> = &'a dyn Fn(&mut Builder, &T, usize) -> Result<(), Error>;

impl<'a> Leaf<'a> {
    pub fn new(
        column: &'a ColumnDescriptor,
        field: &'a Type,
        tree: &'a mut Tree,
        file_rows: usize,
    ) -> Result<Self, Error> {
        let path =
            path(field, &column.path().parts()[1..]).ok_or_else(|| broken("its schema is not a tree"))?;
        // A column is there though all its cells are null.
        if column.max_rep_level() == 0 {
            tree.place(&path, file_rows)?;
        }
        Ok(Self { column, tree, path, rows: 0, file_rows })
    }

    pub fn read(&mut self, reader: ColumnReader, meaning: Meaning) -> Result<(), Error> {
        match reader {
            ColumnReader::BoolColumnReader(r) => {
                self.read_plain(r, |to, &v| to.push(if v { "true" } else { "false" }))
            }
            ColumnReader::Int32ColumnReader(r) => {
                self.read_plain(r, |to, &v| meaning.push_integer(to, v.into(), v.cast_unsigned().into()))
            }
            ColumnReader::Int64ColumnReader(r) => {
                self.read_plain(r, |to, &v| meaning.push_integer(to, v.into(), v.cast_unsigned()))
            }
            ColumnReader::Int96ColumnReader(r) => self.read_plain(r, push_int96),
            ColumnReader::FloatColumnReader(r) => {
                self.read_plain(r, |to, &v| to.push_narrow(v.into(), Precision::Single))
            }
            ColumnReader::DoubleColumnReader(r) => self.read_plain(r, |to, &v| to.push_number(v)),
            ColumnReader::ByteArrayColumnReader(r) => {
                self.read_values(r, &|to, v, row| meaning.push_bytes(to, v.data(), row))
            }
            ColumnReader::FixedLenByteArrayColumnReader(r) => {
                self.read_values(r, &|to, v, row| meaning.push_bytes(to, v.data(), row))
            }
        }
    }

    fn read_plain<T: DataType>(
        &mut self,
        reader: ColumnReaderImpl<T>,
        push: impl Fn(&mut Builder, &T::T),
    ) -> Result<(), Error> {
        self.read_values(reader, &|builder, value, _| {
            push(builder, value);
            Ok(())
        })
    }

    fn read_values<T: DataType>(
        &mut self,
        mut reader: ColumnReaderImpl<T>,
        push: Push<T::T>,
    ) -> Result<(), Error> {
        const BATCH: usize = 1024;
        loop {
            let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
            let read = reader.read_records(BATCH, Some(&mut defined), Some(&mut repeated), &mut values);
            let (_, _, cells) = read.map_err(broken)?;
            if cells == 0 {
                break;
            }
            let mut values = values.iter();
            for index in 0..cells {
                let is_filled = defined.get(index).is_none_or(|&level| level == self.column.max_def_level());
                self.advance(repeated.get(index).map_or(0, |&level| level as usize))?;
                let Some(value) = is_filled.then(|| values.next()).flatten() else { continue };
                if let Some(cells) = self.tree.place(&self.path, self.file_rows)? {
                    let builder =
                        cells.at(self.rows - 1).ok_or_else(|| broken("two columns have one name"))?;
                    push(builder, value, self.rows - 1)?;
                }
            }
        }
        Ok(())
    }

    /// Moves to the next item of the list at this depth, or to the next row at depth 0.
    #[inline]
    fn advance(&mut self, depth: usize) -> Result<(), Error> {
        self.rows += usize::from(depth == 0);
        if !(1..=self.file_rows).contains(&self.rows) {
            return Err(broken("a column has the wrong number of rows"));
        }
        let indices = self
            .path
            .iter_mut()
            .filter_map(|step| if let Step::Item(index) = step { Some(index) } else { None });
        for (own, index) in (1..).zip(indices) {
            *index = if own > depth { 0 } else { *index + usize::from(own == depth) };
        }
        Ok(())
    }
}

/// The way from a field to its first value, without the names of the levels that only build a list or a map.
fn path<'a>(field: &'a Type, names: &'a [String]) -> Option<Vec<Step<'a>>> {
    let is_repeated = |level: &Type| {
        level.get_basic_info().has_repetition() && level.get_basic_info().repetition() == Repetition::REPEATED
    };
    let (mut steps, mut parent, mut in_list) = (Vec::new(), field, false);
    steps.extend(is_repeated(field).then_some(Step::Item(0)));
    for name in names {
        let siblings = parent.is_group().then(|| parent.get_fields())?;
        let level = siblings.iter().find(|level| level.name() == name)?;
        let kind = parent.get_basic_info().converted_type();
        let is_list = is_repeated(level)
            && matches!(kind, ConvertedType::LIST | ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE);
        let is_element = in_list && siblings.len() == 1;
        steps.extend((!is_list && !is_element).then_some(Step::Field(name)));
        steps.extend(is_repeated(level).then_some(Step::Item(0)));
        (parent, in_list) = (level, is_list);
    }
    Some(steps)
}
