//! Sorting rows, order statistics, and cutting at them.

use std::cmp::Ordering;
use std::vec::IntoIter;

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
        return select(&mut rows.iter().map(|row| values[row.at]).collect::<Vec<_>>(), k);
    }
    let order = sorted_by(values, rows);
    let mut seen = 0;
    let found = rows.pick(&order).iter().find(|row| {
        seen += row.count as u64;
        seen >= k
    });
    found.map(|row| values[row.at])
}

/// The k-th smallest of these values, which it leaves in another order.
pub fn select(values: &mut [f64], k: u64) -> Option<f64> {
    (1..=values.len() as u64)
        .contains(&k)
        .then(|| *values.select_nth_unstable_by(k as usize - 1, f64::total_cmp).1)
}

/// The quantiles at these rising levels, interpolated as R and NumPy do by default. Takes at least one row, by rising
/// value. Counts repeat a row, and so do weights, once scaled to a mean of 1.
pub fn percentiles(sorted: Rows, value: &dyn Fn(usize) -> f64, levels: &[f64]) -> Vec<f64> {
    let total = sorted.total() as f64;
    let scale = total / sorted.mass();
    // Moves on to the row that holds a rank, counted from 0.
    let seek = |(place, below): &mut (usize, f64), rank: f64| {
        while *place + 1 < sorted.len() && *below + sorted.nth(*place).mass() * scale < rank + 0.5 {
            *below += sorted.nth(*place).mass() * scale;
            *place += 1;
        }
        value(sorted.nth(*place).at)
    };
    let mut cursor = (0, 0.0);
    let quantile = |level: &f64| {
        let rank = level * (total - 1.0);
        let low = seek(&mut cursor, rank.floor());
        low + rank.fract() * (seek(&mut cursor.clone(), rank.ceil()) - low)
    };
    levels.iter().map(quantile).collect()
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

/// A stable sort for short lists. Each use of the standard one adds its own copy to the download; these share one.
pub trait InOrder<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> InOrder<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        for (a, b) in swaps(self.len(), &|a, b| compare(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }
}

/// The swaps that sort a list.
#[inline(never)]
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut sources: Vec<usize> = (0..len).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    let mut swaps = Vec::new();
    for start in 0..len {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swaps.push((place, source));
            place = source;
        }
        sources[place] = place;
    }
    swaps
}

/// [`InOrder`] for iterators.
pub trait Ordered: Iterator + Sized {
    fn ordered_by(self, compare: impl Fn(&Self::Item, &Self::Item) -> Ordering) -> IntoIter<Self::Item> {
        let mut items: Vec<Self::Item> = self.collect();
        items.order_by(compare);
        items.into_iter()
    }

    fn ordered_by_key<K: Ord>(self, key: impl Fn(&Self::Item) -> K) -> IntoIter<Self::Item> {
        self.ordered_by(|a, b| key(a).cmp(&key(b)))
    }

    fn ordered(self) -> IntoIter<Self::Item>
    where
        Self::Item: Ord,
    {
        self.ordered_by(Ord::cmp)
    }
}

impl<I: Iterator> Ordered for I {}
