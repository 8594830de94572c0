//! The distribution of a number over rows, for charts.

use itertools::Itertools;

use crate::stats::pooling::runs;
use crate::stats::{Rows, part_of, thinned};

/// A sorted sample of the finite values: enough to place bins, at a cost that does not grow with the rows.
pub struct Sketch(Vec<f64>);

const SKETCH_SIZE: usize = 4096;

impl Sketch {
    /// `None` when no value is finite.
    pub fn new(rows: Rows, value: impl Fn(usize) -> f64) -> Option<Self> {
        let sample = thinned(rows, SKETCH_SIZE).into_iter().map(|at| value(at as usize));
        let values: Vec<f64> =
            sample.filter(|value| value.is_finite()).sorted_unstable_by(f64::total_cmp).collect();
        (!values.is_empty()).then_some(Self(values))
    }

    pub fn quantile(&self, level: f64) -> f64 {
        self.0[((self.0.len() as f64 * level).ceil() as usize).clamp(1, self.0.len()) - 1]
    }

    /// Cuts into at most `bins` bins of near-equal size, closed on the right. Ties stay together, and
    /// where there are few values, such as set sizes, each has its own bin.
    pub fn cuts(&self, bins: usize) -> Vec<f64> {
        let values = self.0.iter().copied().dedup().take(bins + 1).collect_vec();
        if values.len() <= bins {
            return values[..values.len() - 1].to_vec();
        }
        let cuts = (1..bins).map(|bin| self.quantile(bin as f64 / bins as f64));
        cuts.dedup().filter(|&cut| cut < self.quantile(1.0)).collect()
    }

    /// The whole range, less any tail so long that it would squeeze the rest into a corner.
    /// Its ends are the `least`-th of the `rows` from either side.
    pub fn range(&self, rows: u64, least: u64) -> (f64, f64) {
        let inset =
            (((least - 1) * self.0.len() as u64).div_ceil(rows.max(1)) as usize).min((self.0.len() - 1) / 2);
        let (first, last) = (self.0[inset], self.0[self.0.len() - 1 - inset]);
        let (low, high) = (self.quantile(0.025), self.quantile(0.975));
        let slack = if high > low { (high - low) / 2.0 } else { f64::INFINITY };
        (first.max(low - slack), last.min(high + slack))
    }
}

/// The rows in each of at most `bins` near-equal bins of a value, lowest first. Empty bins are left out.
pub fn equal_bins(rows: Rows, bins: usize, value: impl Fn(usize) -> f64) -> Vec<Vec<u32>> {
    let cuts = Sketch::new(rows, &value).map(|sketch| sketch.cuts(bins)).unwrap_or_default();
    let mut parts = rows.partition(cuts.len() + 1, |at| part_of(&cuts, value(at)) as u32);
    parts.retain(|part| !part.is_empty());
    parts
}

/// Bins of equal width. Values beyond either end go in the end bins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub low: f64,
    pub width: f64,
    pub bins: usize,
}

impl Grid {
    pub fn new((low, high): (f64, f64), bins: usize) -> Self {
        let width = high / bins as f64 - low / bins as f64;
        if width > 0.0 {
            return Self { low, width, bins };
        }
        let width = if low == 0.0 { 1.0 } else { low.abs() / 10.0 };
        Self { low: low - width / 2.0, width, bins: 1 }
    }

    /// Bins centred on the whole numbers from 0 to `highest`, or on runs of them if they would exceed `most`.
    pub fn of_whole_numbers(highest: usize, most: usize) -> Self {
        let run = (highest + 1).div_ceil(most);
        Self { low: -0.5, width: run as f64, bins: (highest + 1).div_ceil(run) }
    }

    pub fn bin(self, value: f64) -> usize {
        (((value - self.low) / self.width) as usize).min(self.bins - 1)
    }

    pub fn middle(self, bin: usize) -> f64 {
        self.low + (bin as f64 + 0.5) * self.width
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bar {
    /// Of the whole weight.
    pub share: f64,
    pub rows: u64,
}

/// The rows under each index below `bins`. Other indices count towards the whole only.
pub fn tally(rows: Rows, bins: usize, bin: impl Fn(usize) -> usize) -> Vec<Bar> {
    let (mut tallies, whole) = (vec![Bar::default(); bins], rows.mass());
    for row in rows.iter() {
        if let Some(tally) = tallies.get_mut(bin(row.at)) {
            tally.share += row.mass();
            tally.rows += row.count as u64;
        }
    }
    tallies.iter_mut().filter(|tally| tally.rows > 0).for_each(|tally| tally.share /= whole);
    tallies
}

/// With each run of small bars added to the tallest among them.
pub fn pooled(bars: &[Bar], least: u64) -> Vec<Bar> {
    let gather = |run: &[Bar]| {
        let sum =
            Bar { share: run.iter().map(|bar| bar.share).sum(), rows: run.iter().map(|bar| bar.rows).sum() };
        let tallest = run.iter().position_max_by_key(|bar| bar.rows).filter(|_| sum.rows >= least);
        (0..run.len()).map(move |at| if Some(at) == tallest { sum } else { Bar::default() })
    };
    runs(bars, least, |bar| bar.rows).into_iter().flat_map(gather).collect()
}

#[derive(Clone, Debug, PartialEq)]
pub struct Histogram {
    pub grid: Grid,
    pub bars: Vec<Bar>,
}

impl Histogram {
    /// Infinite values are in no bar. No bar has fewer than `least` rows.
    pub fn on(grid: Grid, rows: Rows, least: u64, value: impl Fn(usize) -> f64) -> Self {
        let bin =
            |at| Some(value(at)).filter(|value| value.is_finite()).map_or(grid.bins, |value| grid.bin(value));
        Self { grid, bars: pooled(&tally(rows, grid.bins, bin), least) }
    }

    /// Over the values' own range; `None` when no value is finite.
    pub fn new(rows: Rows, bins: usize, least: u64, value: impl Fn(usize) -> f64) -> Option<Self> {
        Some(Self::on(
            Grid::new(Sketch::new(rows, &value)?.range(rows.total(), least), bins),
            rows,
            least,
            value,
        ))
    }
}
