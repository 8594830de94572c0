//! The error that all rows share, so that a group's own error can be told from it.

use crate::stats::{Rows, part_of, quantile_cuts, thinned};

const MOST_BINS: f64 = 30.0;
const ROWS_FOR_CUTS: usize = 20_000;

/// Moves predictions so that, over all rows, each equal-mass bin has the mean that was observed.
///
/// A bin's predictions shrink towards 0 or 1 in proportion. That keeps them within [0, 1] and in order,
/// so a group that sits at one end of a bin does not inherit an error from the binning.
pub struct Baseline {
    cuts: Vec<f64>,
    /// By bin: the intercept and the slope of the map.
    lines: Vec<(f64, f64)>,
}

impl Baseline {
    pub fn fit(p: &[f64], y: &[f64], rows: Rows) -> Self {
        let bins = ((rows.total() as f64).sqrt() / 5.0).clamp(2.0, MOST_BINS) as usize;
        let cuts = quantile_cuts(thinned(rows, ROWS_FOR_CUTS).iter().map(|&at| p[at as usize]), bins);
        let mut sums = vec![(0.0, 0.0, 0.0); cuts.len() + 1];
        for row in rows.iter() {
            let (mass, predicted, observed) = &mut sums[part_of(&cuts, p[row.at])];
            *mass += row.mass();
            *predicted += row.mass() * p[row.at];
            *observed += row.mass() * y[row.at];
        }
        let line = |(mass, predicted, observed): (f64, f64, f64)| {
            if observed < predicted {
                (0.0, observed / predicted)
            } else if predicted < mass {
                let slope = (mass - observed) / (mass - predicted);
                (1.0 - slope, slope)
            } else {
                (0.0, 1.0)
            }
        };
        Self { cuts, lines: sums.into_iter().map(line).collect() }
    }

    pub fn adjust(&self, p: f64) -> f64 {
        let (intercept, slope) = self.lines[part_of(&self.cuts, p)];
        (intercept + slope * p).clamp(0.0, 1.0)
    }
}
