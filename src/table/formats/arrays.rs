//! NumPy arrays as columns: which axis holds the rows, and what the columns are called.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use itertools::{Itertools, iproduct};

use super::archive::Archive;
use super::npy::Array;
use super::{hold, numbered, stack_parts};
use crate::Error;
use crate::stats::Ordered;
use crate::table::column::{Builder, Column, Element};
use crate::table::combine::BARE_ARRAY;
use crate::table::parts::{self, Piece};
use crate::table::source::unreadable;
use crate::table::{Table, limits};

/// An `.npy` file: one array, or several that were saved to it in turn. Those of one form are batches of rows.
pub fn read_one(bytes: &mut dyn Read) -> Result<Table, Error> {
    let mut array = Array::read_header(bytes)?;
    let mut start = Vec::new();
    if let Some(size) = array.single_row_size() {
        start = hold(bytes)?;
        if start.len() > size {
            array.keep_single_row();
        }
    }
    let mut bytes = BufReader::new(Cursor::new(start).chain(bytes));
    let (mut collected, mut arrays) = (Collected::default(), 1);
    loop {
        let mut runs = collected.runs.iter();
        match runs.position(|run| array.continues(&run.first, run.row_axis)) {
            Some(run) => collected.extend(run, Some(&array), &mut bytes)?,
            None => {
                let name = match collected.runs.len() {
                    0 => BARE_ARRAY.to_owned(),
                    earlier => format!("{BARE_ARRAY}{}", earlier + 1),
                };
                // An array that is not read cannot be stepped over, so nothing can be said of the rest.
                if !collected.add(&name, shared_rows(&[&array]), array, &mut bytes)? {
                    return Err(collected.unreadable());
                }
            }
        }
        if bytes.fill_buf().map_err(unreadable)?.is_empty() {
            let note = format!(
                "Read all {arrays} arrays of the file. Those of one form are rows, one after another."
            );
            return Ok(collected.finish()?.with_notes((arrays > 1).then(|| note.into())));
        }
        (array, arrays) = (Array::read_header(&mut bytes)?, arrays + 1);
        if array.single_row_size().is_some() {
            array.keep_single_row();
        }
    }
}

pub fn read_many(archive: &mut Archive) -> Result<Table, Error> {
    let entries = archive.entries.clone();
    let arrays: Vec<_> =
        entries.iter().map(|(index, _)| Array::read_header(&mut archive.entry(*index)?)).try_collect()?;
    let names = entries.iter().map(|(_, path)| path.trim_end_matches(".npy")).collect_vec();
    let mut read = |chosen: &[(usize, &str)]| {
        let rows = shared_rows(&chosen.iter().map(|&(place, _)| &arrays[place]).collect_vec());
        let mut collected = Collected::default();
        for &(place, name) in chosen {
            let mut bytes = archive.entry(entries[place].0)?;
            if collected.add(name, rows, Array::read_header(&mut bytes)?, &mut bytes)? {
                // An archive checks its checksum only at the end.
                io::copy(&mut bytes, &mut io::sink()).map_err(unreadable)?;
            }
        }
        collected.finish()
    };
    let pieces = names.iter().zip(&arrays).map(|(name, array)| Piece { name, rows: shared_rows(&[array]) });
    let Some(parts) = parts::by_name(&pieces.collect_vec()) else {
        return read(&names.into_iter().enumerate().collect_vec());
    };
    let (mut tables, mut cells) = (Vec::new(), 0);
    for part in &parts {
        let table = read(&part.pieces)?;
        cells += table.rows() as u64 * table.columns().len() as u64;
        limits::check_cells(cells)?;
        tables.push((part.name, table));
    }
    let is_used = |place: usize| parts.iter().flat_map(|part| &part.pieces).any(|&(used, _)| used == place);
    stack_parts(
        &tables,
        &(0..names.len()).filter(|&place| !is_used(place)).map(|place| names[place]).collect_vec(),
    )
}

/// The rows are the length that most arrays share, or the longest of those.
fn shared_rows(arrays: &[&Array]) -> usize {
    let shapes = arrays.iter().filter(|array| array.fields.is_ok()).map(|array| &array.shape).collect_vec();
    let longest_offered = |shape: &[usize]| match *shape {
        [first, second, _] if first > 1 => Some(first.max(second)),
        _ => shape.first().copied(),
    };
    let offered = shapes.iter().filter_map(|shape| longest_offered(shape)).unique();
    let sharing = |rows: usize| shapes.iter().filter(|shape| shape.iter().take(2).contains(&rows)).count();
    // A list of class names shares its length with the logits too, so it takes a longer length to win a tie.
    offered.max_by_key(|&rows| (sharing(rows).min(2), rows)).unwrap_or(0)
}

#[derive(Default)]
struct Collected {
    runs: Vec<Run>,
    width: usize,
    /// Each completes "Left out …".
    left_out: Vec<String>,
}

/// An array, and any that continue its rows.
struct Run {
    name: String,
    first: Array,
    row_axis: usize,
    rows: usize,
    builders: Vec<Builder>,
}

/// The columns of one array.
struct Block {
    name: String,
    /// The lengths of the axes other than the rows'.
    across: Vec<usize>,
    columns: Vec<Column>,
}

impl Collected {
    /// False if the array was left out, and so not read.
    fn add(&mut self, name: &str, rows: usize, array: Array, bytes: &mut dyn Read) -> Result<bool, Error> {
        let shape = array.shape.iter().join(" × ");
        let row_axis =
            array.shape.iter().position(|&length| length == rows).filter(|_| array.shape.len() <= 3);
        let (Ok(fields), Some(row_axis)) = (&array.fields, row_axis) else {
            self.left_out.push(match array.fields {
                Err(holds) => format!("“{name}”, as it holds {holds}"),
                _ if array.shape.is_empty() => format!("“{name}”, as it is a single value"),
                _ if array.shape.len() > 3 => format!("“{name}”, as it has more than three axes"),
                _ => format!("“{name}”, as its shape ({shape}) does not have {rows} rows"),
            });
            return Ok(false);
        };
        if matches!(array.shape[..], [first, second, _] if first == rows && second == rows) {
            return Err(Error::new(format!(
                "“{name}” is {shape}, so it is ambiguous which axis holds the rows and which the members. \
                 Leave out one member, or save each member as an array of its own."
            )));
        }
        let width = across(&array, row_axis).iter().product::<usize>() * fields.len();
        self.width += width;
        limits::check_shape(rows, self.width)?;
        let builders = (0..width).map(|_| Builder::default()).collect();
        self.runs.push(Run { name: name.to_owned(), first: array, row_axis, rows: 0, builders });
        self.extend(self.runs.len() - 1, None, bytes).map(|()| true)
    }

    /// Reads the rows of a run's first array, or of one that continues it.
    fn extend(&mut self, run: usize, array: Option<&Array>, bytes: &mut dyn Read) -> Result<(), Error> {
        let run = &mut self.runs[run];
        let array = array.unwrap_or(&run.first);
        run.rows = run.rows.saturating_add(array.shape[run.row_axis]);
        limits::check_shape(run.rows, self.width)?;
        array.read_rows(bytes, run.row_axis, &mut run.builders)
    }

    fn unreadable(&self) -> Error {
        Error::new(format!("The file has an array that cannot be read: {}.", self.left_out.join("; ")))
    }

    fn finish(mut self) -> Result<Table, Error> {
        let Some(rows) = self.runs.iter().map(|run| run.rows).max() else { return Err(self.unreadable()) };
        let (runs, shorter): (Vec<_>, Vec<_>) = self.runs.into_iter().partition(|run| run.rows == rows);
        self.left_out
            .extend(shorter.iter().map(|run| format!("“{}”, as it does not have {rows} rows", run.name)));
        let mut notes = self.left_out.iter().map(|what| format!("Left out {what}.")).collect_vec();
        let blocks = runs.into_iter().map(Block::new).collect_vec();
        let singles = blocks.iter().filter(|block| block.across.is_empty()).flat_map(|block| &block.columns);
        let class_counts =
            singles.filter_map(|column| Some(column.labels(limits::COLUMNS)?.names.len())).collect_vec();
        let named = blocks.into_iter().flat_map(|block| block.into_named(&class_counts, &mut notes));
        let columns = named.collect();
        numbered(columns, rows, notes.into_iter().map(Into::into).collect())
    }
}

fn across(array: &Array, row_axis: usize) -> Vec<usize> {
    [&array.shape[..row_axis], &array.shape[row_axis + 1..]].concat()
}

impl Block {
    fn new(run: Run) -> Self {
        let names = run.first.fields.iter().flatten().map(|(field, _)| field.clone()).cycle();
        let columns = names.zip(run.builders).map(|(name, cells)| Column::new(name, cells)).collect();
        Self { name: run.name, across: across(&run.first, run.row_axis), columns }
    }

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
        let sorted = places.zip(self.columns).ordered_by_key(|(place, _)| *place);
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
