//! Parquet, read a column at a time.

mod cells;
mod checks;
mod leaf;
mod pages;

use std::fmt::Display;

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::column::reader::get_column_reader;
use parquet::file::metadata::{ParquetMetaDataReader, RowGroupMetaData};
use parquet::schema::types::SchemaDescriptor;

use super::{damaged, numbered};
use crate::Error;
use crate::table::{Table, limits};
use leaf::Leaf;
use pages::Pages;

pub fn read(file: Bytes) -> Result<Table, Error> {
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&file).map_err(broken)?;
    let (schema, groups) = (metadata.file_metadata().schema_descr(), metadata.row_groups());
    let rows = groups.iter().map(group_rows).fold(0, usize::saturating_add);
    limits::check_shape(rows, schema.num_columns())?;
    check_chunks(groups)?;
    let (mut columns, mut notes) = (Vec::new(), Vec::new());
    for (index, column) in schema.columns().iter().enumerate() {
        let Some(name) = name(schema, index) else { continue };
        let mut leaf = Leaf::new(column, (rows, columns.len()));
        leaf.is_ragged = column.max_rep_level() > 1;
        for group in groups.iter().filter(|group| group.num_rows() > 0) {
            let end = leaf.rows + group_rows(group);
            let pages = Pages::new(&file, group.column(index), group_rows(group)).map_err(broken)?;
            leaf.read(get_column_reader(column.clone(), Box::new(pages)))?;
            if leaf.rows != end && !leaf.is_ragged {
                return Err(broken(format!("“{name}” has the wrong number of rows")));
            }
        }
        match leaf.finish(&name) {
            Some(read) => columns.extend(read),
            None => notes.push(format!("Left out “{name}”, as its lists are nested or differ in length.")),
        }
    }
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

/// A leaf's path without the levels that only build a list. `None` for the bookkeeping of a Spark vector.
fn name(schema: &SchemaDescriptor, index: usize) -> Option<String> {
    let (column, root) = (schema.column(index), schema.get_column_root(index));
    let parts = column.path().parts();
    if root.is_group()
        && root.get_fields().iter().map(|field| field.name()).eq(["type", "size", "indices", "values"])
    {
        return (parts.get(1)? == "values").then(|| root.name().to_owned());
    }
    let builds_list = |part: &str| {
        column.max_rep_level() > 0 && matches!(part, "list" | "element" | "item" | "array" | "bag")
    };
    let named = parts.iter().enumerate().filter(|(depth, part)| *depth == 0 || !builds_list(part));
    Some(named.map(|(_, part)| part.as_str()).collect::<Vec<_>>().join("."))
}
