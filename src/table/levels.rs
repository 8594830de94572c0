//! A header of two rows, as pandas writes for columns with two levels, and as people do with merged cells.

use itertools::Itertools;

use super::header::{Row, is_value};

/// How many rows may lie above it.
const TITLES: usize = 20;

pub struct Levels {
    /// The upper row's index, and that of the first row below the header.
    pub start: usize,
    pub end: usize,
    /// Such as `probability.cat`.
    pub names: Vec<String>,
}

/// Looks no further down than the first row that passes for data, which may be the lower of the two.
pub fn find(rows: &[Row], first_data: usize, width: usize) -> Option<Levels> {
    (0..first_data.min(TITLES))
        .rev()
        .find_map(|start| at(rows, start, width).filter(|levels| levels.end >= first_data))
}

fn at(rows: &[Row], start: usize, width: usize) -> Option<Levels> {
    let [upper, lower, third, ..] = &rows[start..] else { return None };
    if lower.line != upper.line + 1
        || [upper, lower].iter().any(|row| row.cells.len() != width || row.is_remark())
    {
        return None;
    }
    // pandas gives the names of the index a row of their own.
    let index_width = third.cells.iter().take_while(|text| !text.is_empty() && !is_value(text)).count();
    let has_index_row = (1..width).contains(&index_width) && third.filled() == index_width;
    let end = start + 2 + usize::from(has_index_row);
    let data = rows.get(end)?;
    let pairs = (0..width).map(|index| match (name(upper, index), name(lower, index)) {
        _ if has_index_row && index < index_width => (third.cell(index), ""),
        (above, below) if above == below => (above, ""),
        pair => pair,
    });
    let pairs = pairs.collect_vec();
    let spans = |index: usize| {
        let is_same = |other: Option<&(&str, &str)>| other.is_some_and(|other| other.0 == pairs[index].0);
        !pairs[index].0.is_empty()
            && (is_same(pairs.get(index + 1)) || is_same(pairs.get(index.wrapping_sub(1))))
    };
    let (spanned, single): (Vec<_>, Vec<_>) = (0..width).partition(|&index| spans(index));
    let valued = || (0..width).filter(|&index| is_value(data.cell(index)));
    let is_words = valued().next().is_some() && valued().all(|index| !is_value(pairs[index].1));
    // Classes or quantiles name the lower level with numbers. The columns beside them then have no lower name.
    let is_blank_beside = !single.is_empty()
        && single.iter().all(|&index| !is_value(pairs[index].1))
        && single.iter().any(|&index| is_value(data.cell(index)));
    let lower_repeats = || !pairs.iter().map(|pair| pair.1).filter(|name| !name.is_empty()).all_unique();
    let is_header = match spanned.is_empty() {
        true => {
            is_words
                && valued().all(|index| !pairs[index].1.is_empty())
                && (has_index_row || lower_repeats())
                && valued().filter(|&index| !pairs[index].0.is_empty()).count() > 1
        }
        false => is_words || has_index_row || is_blank_beside,
    };
    let names =
        pairs.iter().map(|&(above, below)| [above, below].iter().filter(|name| !name.is_empty()).join("."));
    let names = names.collect_vec();
    let are_distinct = names.iter().filter(|name| !name.is_empty()).all_unique();
    (is_header && are_distinct).then_some(Levels { start, end, names })
}

/// pandas reads an empty name back as `Unnamed: 2_level_1`, and then writes that.
fn name(row: &Row, index: usize) -> &str {
    Some(row.cell(index)).filter(|name| !name.starts_with("Unnamed: ")).unwrap_or_default()
}
