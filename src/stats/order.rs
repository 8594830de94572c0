//! Sorting rows, order statistics, and cutting at them.

use super::Rows;

/// The rows' positions by rising value; ties keep their order. Values must not be NaN.
pub fn sorted_by(values: &[f64], rows: Rows) -> Vec<u32> {
    // Adding 0.0 turns −0.0 into 0.0, which a radix sort would otherwise tell apart.
    let mut keyed: Vec<(f32, u32)> =
        rows.iter().map(|row| (values[row.at] as f32 + 0.0, row.at as u32)).collect();
    // Sorting on the rounded value takes half the passes and memory; the few runs it leaves tied are mended.
    radsort::sort_by_key(&mut keyed, |&(key, _)| key);
    for run in keyed.chunk_by_mut(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
        run.sort_by(|a, b| (values[a.1 as usize] + 0.0).total_cmp(&(values[b.1 as usize] + 0.0)));
    }
    keyed.iter().map(|&(_, at)| at).collect()
}

/// The k-th smallest value, counting from 1, with each row repeated by its count. Weights play no part.
pub fn kth_smallest(values: &[f64], rows: Rows, k: u64) -> Option<f64> {
    if k == 0 || k > rows.total() {
        return None;
    }
    if rows.count.is_none() {
        let mut picked: Vec<f64> = rows.iter().map(|row| values[row.at]).collect();
        return Some(*picked.select_nth_unstable_by(k as usize - 1, f64::total_cmp).1);
    }
    let order = sorted_by(values, rows);
    let mut seen = 0;
    let found = rows.pick(&order).iter().find(|row| {
        seen += row.count as u64;
        seen >= k
    });
    found.map(|row| values[row.at])
}

/// Rising cut points without repeats, which divide finite values into about `parts` equal parts.
pub fn quantile_cuts(values: impl Iterator<Item = f64>, parts: usize) -> Vec<f64> {
    let mut sorted: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    radsort::sort(&mut sorted);
    let mut cuts: Vec<f64> =
        (1..parts).filter_map(|part| sorted.get(part * sorted.len() / parts).copied()).collect();
    cuts.dedup();
    cuts
}

/// Which of the parts (`cuts[k − 1]`, `cuts[k]`] holds a value.
pub fn part_of(cuts: &[f64], value: f64) -> usize {
    cuts.partition_point(|&cut| cut < value)
}
