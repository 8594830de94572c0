//! Sorted rows with equal predictions pooled, so that the order of a file never matters.

use super::Forecasts;
use crate::stats::Rows;

/// The rows that share one prediction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tie {
    pub p: f64,
    pub rows: u64,
    /// Σ w.
    pub mass: f64,
    /// Σ w².
    pub noise_mass: f64,
    /// Σ w·y.
    pub events: f64,
    /// Σ w·y², which differs from `events` only with draws.
    pub squares: f64,
    /// Σ w, then Σ w², over the rows with y = 0 and with y = 1.
    pub(super) classes: [(f64, f64); 2],
    /// How many places of the selection it spans.
    pub(super) places: usize,
}

/// Takes rows by rising [`Forecasts::ranking`].
pub fn ties<'a>(forecasts: Forecasts<'a>, sorted: Rows<'a>) -> impl Iterator<Item = Tie> + 'a {
    const BATCH: usize = 512;
    let ranking = forecasts.ranking();
    // Fetching a batch in a loop without branches lets the processor overlap its cache misses.
    let batches = (0..sorted.len()).step_by(BATCH).map(move |start| {
        let rows = (start..sorted.len().min(start + BATCH)).map(|place| sorted.nth(place));
        rows.map(|row| (row, ranking[row.at], forecasts.p[row.at], forecasts.y[row.at])).collect::<Vec<_>>()
    });
    let mut rows = batches.flatten().peekable();
    std::iter::from_fn(move || {
        let &(_, rank, p, _) = rows.peek()?;
        let mut tie = Tie { p, ..Tie::default() };
        while let Some((row, _, _, y)) = rows.next_if(|next| next.1 == rank) {
            let (mass, noise_mass) = (row.mass(), row.noise_mass());
            tie.rows += row.count as u64;
            tie.mass += mass;
            tie.noise_mass += noise_mass;
            tie.events += mass * y;
            tie.squares += mass * y * y;
            tie.places += 1;
            for (class, label) in tie.classes.iter_mut().zip([0.0, 1.0]) {
                let belongs = f64::from(y == label);
                *class = (class.0 + belongs * mass, class.1 + belongs * noise_mass);
            }
        }
        Some(tie)
    })
}
