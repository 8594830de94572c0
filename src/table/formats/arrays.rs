//! NumPy arrays as columns: which axis holds the rows, and what the columns are called.

use std::io::Read;

use itertools::{Itertools, iproduct};

use super::archive::Archive;
use super::npy::Array;
use super::numbered;
use crate::Error;
use crate::table::column::{Column, Element};
use crate::table::combine::BARE_ARRAY;
use crate::table::{Table, limits};

pub fn read_one(bytes: &mut dyn Read) -> Result<Table, Error> {
    let array = Array::read_header(bytes)?;
    let mut collected = Collected::new(&[&array]);
    collected.add(BARE_ARRAY, &array, bytes)?;
    collected.finish()
}

pub fn read_many(archive: &mut Archive) -> Result<Table, Error> {
    let mut arrays = Vec::new();
    for (index, path) in archive.entries.clone() {
        if let Some(name) = path.strip_suffix(".npy") {
            arrays.push((index, name.to_owned(), Array::read_header(&mut archive.entry(index)?)?));
        }
    }
    let mut collected = Collected::new(&arrays.iter().map(|(_, _, array)| array).collect_vec());
    for (index, name, _) in &arrays {
        let mut bytes = archive.entry(*index)?;
        collected.add(name, &Array::read_header(&mut bytes)?, &mut bytes)?;
    }
    collected.finish()
}

struct Collected {
    rows: usize,
    blocks: Vec<Block>,
    width: usize,
    /// Each completes "Left out …".
    left_out: Vec<String>,
}

/// The columns of one array.
struct Block {
    name: String,
    /// The lengths of the axes other than the rows'.
    across: Vec<usize>,
    columns: Vec<Column>,
}

impl Collected {
    /// The rows are the length that most arrays share, or the longest of those.
    fn new(arrays: &[&Array]) -> Self {
        let shapes =
            arrays.iter().filter(|array| array.fields.is_ok()).map(|array| &array.shape).collect_vec();
        let longest_offered = |shape: &[usize]| match *shape {
            [first, second, _] => Some(first.max(second)),
            _ => shape.first().copied(),
        };
        let offered = shapes.iter().filter_map(|shape| longest_offered(shape)).unique();
        let sharing =
            |rows: usize| shapes.iter().filter(|shape| shape.iter().take(2).contains(&rows)).count();
        // A list of class names shares its length with the logits too, so it takes a longer length to win a tie.
        let rows = offered.max_by_key(|&rows| (sharing(rows).min(2), rows)).unwrap_or(0);
        Self { rows, blocks: Vec::new(), width: 0, left_out: Vec::new() }
    }

    fn add(&mut self, name: &str, array: &Array, bytes: &mut dyn Read) -> Result<(), Error> {
        let (rows, shape) = (self.rows, array.shape.iter().join(" × "));
        let row_axis =
            array.shape.iter().position(|&length| length == rows).filter(|_| array.shape.len() <= 3);
        let (Ok(fields), Some(row_axis)) = (&array.fields, row_axis) else {
            self.left_out.push(match array.fields {
                Err(holds) => format!("“{name}”, as it holds {holds}"),
                _ if array.shape.is_empty() => format!("“{name}”, as it is a single value"),
                _ if array.shape.len() > 3 => format!("“{name}”, as it has more than three axes"),
                _ => format!("“{name}”, as its shape ({shape}) does not have {rows} rows"),
            });
            return Ok(());
        };
        if matches!(array.shape[..], [first, second, _] if first == rows && second == rows) {
            return Err(Error::new(format!(
                "“{name}” is {shape}, so it is ambiguous which axis holds the rows and which the members. \
                 Leave out one member, or save each member as an array of its own."
            )));
        }
        let mut across = array.shape.clone();
        across.remove(row_axis);
        self.width += across.iter().product::<usize>() * fields.len();
        limits::check_shape(rows, self.width)?;
        let names = fields.iter().map(|(field, _)| field.clone()).cycle();
        let columns =
            names.zip(array.read_columns(bytes, row_axis)?).map(|(name, cells)| Column::new(name, cells));
        self.blocks.push(Block { name: name.to_owned(), across, columns: columns.collect() });
        Ok(())
    }

    fn finish(self) -> Result<Table, Error> {
        let mut notes = self.left_out.iter().map(|what| format!("Left out {what}.")).collect_vec();
        if self.blocks.is_empty() && !notes.is_empty() {
            return Err(Error::new(format!("The file has no array that can be read. {}", notes.join(" "))));
        }
        let singles =
            self.blocks.iter().filter(|block| block.across.is_empty()).flat_map(|block| &block.columns);
        let class_counts =
            singles.filter_map(|column| Some(column.labels(limits::COLUMNS)?.names.len())).collect_vec();
        let named = self.blocks.into_iter().flat_map(|block| block.into_named(&class_counts, &mut notes));
        let columns = named.collect();
        numbered(columns, self.rows, notes.into_iter().map(Into::into).collect())
    }
}

impl Block {
    fn into_named(mut self, class_counts: &[usize], notes: &mut Vec<String>) -> Vec<Column> {
        let name = &self.name;
        let [outer, inner] = self.across[..] else {
            for (index, column) in
                self.columns.iter_mut().enumerate().filter(|(_, column)| column.name.is_empty())
            {
                column.name = if self.across.is_empty() { name.clone() } else { format!("{name}_{index}") };
                column.element =
                    self.across.first().map(|_| Element { list: name.clone(), key: index.to_string() });
            }
            return self.columns;
        };
        let swapped = self.has_members_last(outer, inner, class_counts);
        let (members, classes) = if swapped { (inner, outer) } else { (outer, inner) };
        notes.push(format!("Read “{name}” as {members} members with {classes} classes each."));
        let places = iproduct!(0..outer, 0..inner).map(|(a, b)| if swapped { (b, a) } else { (a, b) });
        let sorted = places.zip(self.columns).sorted_by_key(|(place, _)| *place);
        sorted
            .map(|((member, class), column)| {
                let element = Element { list: format!("{name}_{class}"), key: member.to_string() };
                column.named(format!("{name}_m{member}_{class}"), Some(element))
            })
            .collect()
    }

    /// Classes come last, unless the other axis is the one that sums to 1 or is as long as the labels are many.
    fn has_members_last(&self, outer: usize, inner: usize, class_counts: &[usize]) -> bool {
        let sums_to_one = |count: usize, stride: usize| {
            let cells = self.columns.iter().step_by(stride).take(count).filter(|column| column.rows() > 0);
            (cells.map(|column| column.text(0).parse().unwrap_or(f64::NAN)).sum::<f64>() - 1.0).abs() < 1e-3
        };
        let fits_labels = class_counts.contains(&outer) && !class_counts.contains(&inner);
        inner > 0 && !sums_to_one(inner, 1) && (sums_to_one(outer, inner) || fits_labels)
    }
}
