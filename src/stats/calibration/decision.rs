//! Decision curve analysis (Vickers and Elkin 2006).

use super::{Bin, Binned, Edges, Forecasts};
use crate::stats::Rows;

/// True positives per row, less false positives weighed by the threshold's odds. Acting on no one scores 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NetBenefit {
    pub threshold: f64,
    /// Acting where p ≥ threshold.
    pub model: f64,
    /// Acting on everyone.
    pub all: f64,
    /// The rows acted on.
    pub rows: u64,
}

/// Takes rising thresholds strictly between 0 and 1, and at least one row.
pub fn decision_curve(forecasts: Forecasts, rows: Rows, thresholds: &[f64]) -> Vec<NetBenefit> {
    // Bins are closed on the right, while a prediction equal to the threshold is acted on.
    let edges = Edges::at(thresholds.iter().map(|threshold| threshold.next_down()));
    let mut bins = Binned::empty_bins(&edges);
    for row in rows.iter() {
        let p = forecasts.p[row.at];
        bins[edges.find(p)].add(row, p, forecasts.y[row.at]);
    }
    let from = |first: usize| bins[first..].iter().fold(Bin::default(), Bin::join);
    let everyone = from(0);
    let points = thresholds.iter().enumerate().map(|(at, &threshold)| {
        let benefit =
            |acted: &Bin| (acted.events - threshold * acted.mass) / (1.0 - threshold) / everyone.mass;
        let acted = from(at + 1);
        NetBenefit { threshold, model: benefit(&acted), all: benefit(&everyone), rows: acted.rows }
    });
    points.collect()
}
