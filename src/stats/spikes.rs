//! Single values that very many rows share, as a cap or a fallback makes.

use itertools::Itertools;

use super::{Rows, mean, sorted_by, thinned};

/// Real predictions may have so many at once: a floor, a cap and a fallback.
const MOST_SPIKES: usize = 3;
const TIMES_AS_COMMON: f64 = 4.0;
const LEAST_SHARE: f64 = 0.01;
const MOST_GRADES: usize = 30;
const FEWEST_ROWS: usize = 30;
const ROWS_TO_FIND: usize = 4000;

/// Each value, with its share, that over the `least` share of the rows have, and four times as many as have the fourth
/// commonest. The commonest comes first.
fn spikes(values: &[f64], rows: Rows, least: f64) -> Vec<(f64, f64)> {
    let (order, whole) = (sorted_by(values, rows), rows.mass());
    let ties = order.chunk_by(|&a, &b| values[a as usize] == values[b as usize]);
    let mut commonest = ties
        .map(|tie| (values[tie[0] as usize], rows.pick(tie).mass() / whole))
        .k_largest_by(MOST_SPIKES + 1, |a, b| a.1.total_cmp(&b.1))
        .collect_vec();
    let next = commonest.get(MOST_SPIKES).map_or(0.0, |own| own.1);
    commonest.retain(|own| own.1 > least.max(TIMES_AS_COMMON * next));
    commonest
}

/// The cases that have each such value, where they are enough to be tested alone.
pub fn cases_at_spikes(values: &[f64], rows: Rows) -> Vec<Vec<u32>> {
    let found = spikes(values, rows.pick(&thinned(rows, ROWS_TO_FIND)), LEAST_SHARE);
    let each = found.into_iter().map(|(value, _)| rows.filter(|at| values[at] == value));
    each.filter(|cases| cases.len() >= FEWEST_ROWS && cases.len() < rows.len()).collect()
}

/// The cases at each value, if there are only a few values, as on a rating scale.
pub fn cases_at_grades(values: &[f64], rows: Rows) -> Option<Vec<Vec<u32>>> {
    let grades = rows.iter().map(|row| values[row.at].to_bits()).unique().take(MOST_GRADES + 1).collect_vec();
    (2..=MOST_GRADES).contains(&grades.len()).then_some(())?;
    let place = |at: usize| grades.iter().position(|own| *own == values[at].to_bits()).unwrap_or(0) as u32;
    Some(rows.partition(grades.len(), place).into_iter().filter(|cases| cases.len() >= FEWEST_ROWS).collect())
}

/// The later rows' commonest value, if it is a spike that is four times as common as it was before.
pub fn new_spike(values: &[f64], before: Rows, after: Rows, least: f64) -> Option<f64> {
    let &(value, share) = spikes(values, after, least).first()?;
    let earlier = mean(before, |at| f64::from(values[at] == value)).unwrap_or(1.0);
    (share > TIMES_AS_COMMON * earlier).then_some(value)
}
