//! Parquet, read a column at a time.

mod cells;
mod checks;
mod leaf;
mod pages;
mod periods;

use std::fmt::Display;

use bytes::Bytes;
use itertools::Itertools;
use parquet::basic::Compression;
use parquet::column::reader::get_column_reader;
use parquet::file::metadata::{ParquetMetaDataReader, RowGroupMetaData};

use super::{damaged, numbered};
use crate::Error;
use crate::table::nested::{self, Tree};
use crate::table::{Table, limits};
use cells::Meaning;
use leaf::Leaf;
use pages::Pages;

pub fn read(file: Bytes) -> Result<Table, Error> {
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&file).map_err(broken)?;
    let (schema, groups) = (metadata.file_metadata().schema_descr(), metadata.row_groups());
    let rows = groups.iter().map(group_rows).fold(0, usize::saturating_add);
    limits::check_shape(rows, schema.num_columns())?;
    check_chunks(groups)?;
    let (mut names, mut trees, mut width) = (Vec::new(), Vec::new(), 0);
    let periods = periods::by_column(metadata.file_metadata());
    let leaves = (0..schema.num_columns()).chunk_by(|&index| schema.get_column_root_idx(index));
    for (field, indices) in &leaves {
        let (field, mut tree) = (&schema.root_schema().get_fields()[field], Tree::default());
        for index in indices {
            let column = schema.column(index);
            let meaning = periods
                .get(field.name())
                .map_or_else(|| Meaning::of(&column), |&period| Meaning::Period(period));
            let mut leaf = Leaf::new(&column, field, &mut tree, rows)?;
            for group in groups.iter().filter(|group| group.num_rows() > 0) {
                let end = leaf.rows + group_rows(group);
                let pages = Pages::new(&file, group.column(index), group_rows(group)).map_err(broken)?;
                leaf.read(get_column_reader(column.clone(), Box::new(pages)), meaning)?;
                if leaf.rows != end {
                    return Err(broken(format!("“{}” has the wrong number of rows", field.name())));
                }
            }
        }
        width += tree.width();
        names.push(field.name().to_owned());
        trees.push(tree);
        if !limits::fits(rows, width) {
            width = nested::make_room(trees.iter_mut(), 0, rows)?;
        }
    }
    let fields = names.into_iter().zip(trees.into_iter().map(|tree| tree.finish(rows)));
    let (columns, notes) = nested::flatten(fields.collect(), rows)?;
    numbered(columns, rows, notes)
}

fn broken(cause: impl Display) -> Error {
    damaged("Parquet", cause)
}

fn group_rows(group: &RowGroupMetaData) -> usize {
    group.num_rows().max(0).try_into().unwrap_or(usize::MAX)
}

fn check_chunks(groups: &[RowGroupMetaData]) -> Result<(), Error> {
    let mut chunks = groups.iter().flat_map(RowGroupMetaData::columns);
    let unpacked = chunks.clone().map(|chunk| chunk.uncompressed_size().unsigned_abs());
    limits::check_unpacked(unpacked.fold(0, u64::saturating_add))?;
    if chunks.any(|chunk| matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO)) {
        return Err(Error::new(
            "The Parquet file is compressed with Brotli or LZO. Save it with snappy, gzip, zstd or lz4.",
        ));
    }
    Ok(())
}
