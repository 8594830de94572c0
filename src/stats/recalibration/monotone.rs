//! The methods that go by rank alone: isotonic regression, histogram binning and Venn-Abers.

use super::Curve;
use crate::stats::calibration::{Block, Forecasts, Isotonic, Tie, coarsen, ties};
use crate::stats::{Rows, sorted_by};

/// Venn-Abers refits once for each step of its map, so predictions are first pooled into this many.
const VENN_ABERS_STEPS: usize = 256;

/// Hands over the ties by rising p. A map of p cannot tell apart logits that round to the same p.
fn with_ties<T>(
    forecasts: Forecasts,
    rows: Rows,
    then: impl FnOnce(&mut dyn Iterator<Item = Tie>) -> T,
) -> T {
    let by_p = Forecasts::new(forecasts.p, forecasts.y);
    if rows.iter().is_sorted_by_key(|row| by_p.p[row.at]) {
        return then(&mut ties(by_p, rows));
    }
    then(&mut ties(by_p, rows.pick(&sorted_by(by_p.p, rows))))
}

/// At most this many blocks of about equal mass, and the edges between them. Edges lie halfway between
/// predictions, so that a last-digit difference in another language's exp() moves no row across one.
pub(super) fn equal_blocks(forecasts: Forecasts, rows: Rows, most: usize) -> (Vec<Block>, Vec<f64>) {
    let blocks = with_ties(forecasts, rows, |ties| coarsen(ties, rows.mass(), most));
    let halfway = |pair: &[Block]| ((pair[0].high + pair[1].low) / 2.0).min(pair[1].low.next_down());
    let edges = blocks.windows(2).map(halfway).collect();
    (blocks, edges)
}

pub(super) fn isotonic(forecasts: Forecasts, rows: Rows) -> Curve {
    let fit = with_ties(forecasts, rows, |ties| Isotonic::fit(ties.map(Block::from)));
    let mut points: Vec<(f64, f64)> =
        fit.0.iter().flat_map(|block| [(block.low, block.rate()), (block.high, block.rate())]).collect();
    points.dedup();
    let (knots, values) = points.into_iter().unzip();
    Curve::Lines { knots, values }
}

/// Zadrozny and Elkan (2001), with the ∛n bins that balance bias against noise.
pub(super) fn histogram(forecasts: Forecasts, rows: Rows) -> Curve {
    let (blocks, edges) =
        equal_blocks(forecasts, rows, (rows.effective_size().cbrt().round() as usize).clamp(1, 200));
    Curve::Steps { edges, values: blocks.iter().map(Block::rate).collect() }
}

/// Vovk, Petej and Fedorova (2015): isotonic fits p₀ and p₁ with the new row added as a non-event and as an
/// event, merged into p₁/(1 − p₀ + p₁).
pub(super) fn venn_abers(forecasts: Forecasts, rows: Rows) -> Curve {
    let (blocks, mut edges) = equal_blocks(forecasts, rows, VENN_ABERS_STEPS);
    let one_row = rows.mass() / rows.effective_size();
    let merged = |place: usize| {
        let [p0, p1] = [0.0, one_row].map(|event| {
            let mut joined = blocks.clone();
            joined[place].mass += one_row;
            joined[place].events += event;
            Isotonic::fit(joined).rate_at(blocks[place].low)
        });
        p1 / (1.0 - p0 + p1)
    };
    let mut values: Vec<f64> = (0..blocks.len()).map(merged).collect();
    let mut is_a_step = values.windows(2).map(|pair| pair[0] != pair[1]);
    edges.retain(|_| is_a_step.next() == Some(true));
    values.dedup();
    Curve::Steps { edges, values }
}
