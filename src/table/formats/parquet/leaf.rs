//! One stored column of a Parquet file: single values, or lists that become a column for each element.

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::schema::types::ColumnDescriptor;

use super::broken;
use super::cells::{Meaning, push_int96};
use crate::Error;
use crate::table::column::{Builder, Column};
use crate::table::limits;

pub struct Leaf<'a> {
    column: &'a ColumnDescriptor,
    /// One for each place in a list.
    builders: Vec<Builder>,
    /// The rows begun, and the cells that the last of them has so far.
    pub rows: usize,
    place: usize,
    /// Lists of different lengths are not vectors.
    pub is_ragged: bool,
    /// The row whose list set the length.
    widened_at: Option<usize>,
    /// The file's rows, and the columns read before this one.
    shape: (usize, usize),
}

type Push<'a, T> = &'a dyn Fn(&mut Builder, &T, usize) -> Result<(), Error>;

impl<'a> Leaf<'a> {
    pub fn new(column: &'a ColumnDescriptor, shape: (usize, usize)) -> Self {
        Self {
            column,
            builders: vec![Builder::default()],
            rows: 0,
            place: 0,
            is_ragged: false,
            widened_at: None,
            shape,
        }
    }

    pub fn read(&mut self, reader: ColumnReader) -> Result<(), Error> {
        let meaning = Meaning::of(self.column);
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
            ColumnReader::FloatColumnReader(r) => self.read_plain(r, |to, &v| to.push_number(v.into())),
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
        while !self.is_ragged {
            let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
            let read = reader.read_records(BATCH, Some(&mut defined), Some(&mut repeated), &mut values);
            let (_, _, cells) = read.map_err(broken)?;
            if cells == 0 {
                break;
            }
            let mut values = values.iter();
            for index in 0..cells {
                let is_filled = defined.get(index).is_none_or(|&level| level == self.column.max_def_level());
                let value = is_filled.then(|| values.next()).flatten();
                self.next_place(repeated.get(index).is_none_or(|&level| level == 0))?;
                let builder = &mut self.builders[self.place - 1];
                match value {
                    Some(value) => push(builder, value, self.rows - 1)?,
                    None => builder.push(""),
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn next_place(&mut self, starts_row: bool) -> Result<(), Error> {
        if starts_row || self.rows == 0 {
            self.end_row();
            (self.rows, self.place) = (self.rows + 1, 0);
            if self.rows > self.shape.0 {
                return Err(broken("a column has too many rows"));
            }
        }
        if self.place == self.builders.len() {
            limits::check_shape(self.shape.0, self.shape.1 + self.place + 1)?;
            self.is_ragged |= self.widened_at.replace(self.rows).is_some_and(|row| row != self.rows);
            self.builders.push(Builder::default());
            (1..self.rows).for_each(|_| self.builders[self.place].push(""));
        }
        self.place += 1;
        Ok(())
    }

    /// Fills the rest of a row whose list is missing or short.
    #[inline]
    fn end_row(&mut self) {
        if self.rows > 0 && self.place < self.builders.len() {
            self.is_ragged |= self.place > 1;
            self.builders[self.place..].iter_mut().for_each(|builder| builder.push(""));
        }
    }

    /// `None` for ragged lists.
    pub fn finish(mut self, name: &str) -> Option<Vec<Column>> {
        self.end_row();
        let is_list = self.builders.len() > 1;
        let column = |(index, builder)| {
            Column::new(if is_list { format!("{name}_{index}") } else { name.to_owned() }, builder)
        };
        (!self.is_ragged).then(|| self.builders.into_iter().enumerate().map(column).collect())
    }
}
