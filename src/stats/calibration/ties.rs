//! Sorted rows with equal predictions pooled, so that the order of a file never matters.

use super::{Forecasts, is_decided};
use crate::stats::{Row, Rows};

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

impl Tie {
    #[inline]
    fn add(&mut self, row: Row, y: f64) {
        let (mass, noise_mass) = (row.mass(), row.noise_mass());
        self.rows += row.count as u64;
        self.mass += mass;
        self.noise_mass += noise_mass;
        self.events += mass * y;
        self.squares += mass * y * y;
        self.places += 1;
        if is_decided(y) {
            let [negative, positive] = &mut self.classes;
            *negative = (negative.0 + (1.0 - y) * mass, negative.1 + (1.0 - y) * noise_mass);
            *positive = (positive.0 + y * mass, positive.1 + y * noise_mass);
        }
    }
}

/// Takes rows by rising [`Forecasts::ranking`].
pub fn ties<'a>(forecasts: Forecasts<'a>, sorted: Rows<'a>) -> impl Iterator<Item = Tie> + 'a {
    Ties { forecasts, sorted, batch: Vec::new(), batch_start: 0, place: 0 }
}

struct Ties<'a> {
    forecasts: Forecasts<'a>,
    sorted: Rows<'a>,
    /// The rows from `batch_start` on.
    batch: Vec<Fetched>,
    batch_start: usize,
    place: usize,
}

#[derive(Clone, Copy)]
struct Fetched {
    row: Row,
    rank: f64,
    p: f64,
    y: f64,
}

impl Ties<'_> {
    #[inline]
    fn peek(&mut self) -> Option<Fetched> {
        if self.place == self.batch_start + self.batch.len() {
            self.fetch();
        }
        self.batch.get(self.place - self.batch_start).copied()
    }

    /// Sorted rows lie scattered, and a loop that does nothing else lets the processor overlap its cache misses.
    #[inline(never)]
    fn fetch(&mut self) {
        const BATCH: usize = 512;
        let (Forecasts { p, y, .. }, ranking, sorted) =
            (self.forecasts, self.forecasts.ranking(), self.sorted);
        let rows = (self.place..sorted.len().min(self.place + BATCH)).map(|place| sorted.nth(place));
        self.batch_start = self.place;
        self.batch.clear();
        self.batch.extend(rows.map(|row| Fetched { row, rank: ranking[row.at], p: p[row.at], y: y[row.at] }));
    }
}

impl Iterator for Ties<'_> {
    type Item = Tie;

    #[inline]
    fn next(&mut self) -> Option<Tie> {
        let first = self.peek()?;
        let mut tie = Tie { p: first.p, ..Tie::default() };
        while let Some(Fetched { row, y, .. }) = self.peek().filter(|next| next.rank == first.rank) {
            tie.add(row, y);
            self.place += 1;
        }
        Some(tie)
    }
}
