//! Spark's vectors, in which each row is either dense or a size with indices and values.

use itertools::Itertools;

use super::Branch;
use crate::table::column::{Builder, Column};

pub fn is_spark_vector(branch: &Branch) -> bool {
    let has = |name| branch.field(name).is_some();
    let is_part = |(name, _): &(String, _)| matches!(name.as_str(), "type" | "size" | "indices" | "values");
    let is_whole = |column: &Column| column.text(0).is_empty() || column.text(0).parse::<u32>().is_ok();
    branch.fields.iter().all(is_part)
        && branch.field("values").is_some_and(Branch::is_list)
        && (has("type") || has("size") && has("indices"))
        && branch.field("type").is_none_or(|kind| kind.single().is_some_and(is_whole))
}

/// The list that the vectors mean. `None` if there is no room for it, or if an index lies outside its vector.
pub fn dense(mut branch: Branch, rows: usize, room: &mut usize) -> Option<Branch> {
    let whole = |column: &Column, row: usize| column.text(row).parse::<usize>().ok();
    let size = branch.field("size").and_then(Branch::single);
    let sizes = (0..rows).map(|row| whole(size?, row)).collect_vec();
    let Some(&widest) = sizes.iter().flatten().max() else {
        return branch.fields.drain(..).find(|(name, _)| name == "values").map(|(_, values)| values);
    };
    let list = |name| branch.field(name).and_then(Branch::singles).unwrap_or_default();
    let (indices, values) = (list("indices"), list("values"));
    // In a text file, the dense rows are plain lists.
    let plain = branch.items.iter().map(Branch::single).collect::<Option<Vec<_>>>()?;
    let width = widest.max(values.len()).max(plain.len());
    *room = (*room + indices.len() + values.len() + plain.len()).checked_sub(width)?;
    let mut builders = (0..width).map(|_| Builder::default()).collect_vec();
    let mut sources = vec![None; width];
    for (row, size) in sizes.into_iter().enumerate() {
        sources.fill(None);
        let filled = |list: &[&Column]| (0..list.len()).filter(|&at| !list[at].is_missing(row)).collect_vec();
        for at in filled(&plain) {
            sources[at] = Some(plain[at]);
        }
        for at in filled(&values) {
            let place = match size {
                Some(size) => whole(indices.get(at)?, row).filter(|&index| index < size)?,
                None => at,
            };
            sources[place] = Some(values[at]);
        }
        for (place, (builder, source)) in builders.iter_mut().zip(&sources).enumerate() {
            match source {
                Some(column) => column.copy_cell(row, builder),
                None => builder.push(if place < size.unwrap_or(0) { "0" } else { "" }),
            }
        }
    }
    let items = builders.into_iter().map(|cells| Column::new(String::new(), cells).into()).collect();
    Some(Branch { items, ..Branch::default() })
}
