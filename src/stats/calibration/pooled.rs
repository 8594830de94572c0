//! Rows boiled down to a few thousand weighted logits, so that a fit costs one pass however many steps it takes.
//!
//! Events and non-events are pooled apart, each at its mean logit. A likelihood then errs only by the
//! variance within a cell, which moves a fitted slope by about one part in a million.

use super::{Forecasts, is_decided};
use crate::stats::{Row, Rows};

const CELLS: usize = 4096;

/// Rows with one outcome and nearly the same logit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pool {
    pub z: f64,
    /// 0 or 1. A draw is shared between the two.
    pub y: f64,
    /// Σ w.
    pub mass: f64,
    /// Σ w².
    pub noise_mass: f64,
}

impl Pool {
    /// Until the pool is finished, `z` holds a weighted sum.
    #[inline]
    fn add(&mut self, row: Row, share: f64, value: f64) {
        self.z += share * row.mass() * value;
        self.mass += share * row.mass();
        self.noise_mass += share * row.noise_mass();
    }
}

#[derive(Clone, Debug, Default)]
pub struct Pooled(pub Vec<Pool>);

impl Pooled {
    pub fn new(forecasts: Forecasts, rows: Rows) -> Self {
        if rows.len() <= CELLS {
            let halves = rows.iter().flat_map(|row| {
                let (z, y) = (forecasts.z(row.at), forecasts.y[row.at]);
                [(0.0, 1.0 - y), (1.0, y)].map(|(y, share)| Pool {
                    z,
                    y,
                    mass: share * row.mass(),
                    noise_mass: share * row.noise_mass(),
                })
            });
            return Self(halves.filter(|pool| pool.mass > 0.0).collect());
        }
        match forecasts.logit {
            // Squashing keeps one wild logit from crowding all the others into a few cells.
            Some(_) => Self::in_cells(forecasts, rows, |z| z, |z| z / (32.0 + z.abs()), |z| z),
            // The bits of a positive number are nearly its logarithm, for free.
            None => Self::in_cells(forecasts, rows, odds, |odds| (odds.to_bits() as i64) as f64, f64::ln),
        }
    }

    /// Averages `measure` of each row's ranking within equal steps of `key`, which must rise with it.
    fn in_cells(
        forecasts: Forecasts,
        rows: Rows,
        measure: impl Fn(f64) -> f64,
        key: impl Fn(f64) -> f64,
        to_logit: fn(f64) -> f64,
    ) -> Self {
        let ranking = forecasts.ranking();
        let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
        for value in rows.iter().map(|row| ranking[row.at]) {
            (least, most) =
                (if value < least { value } else { least }, if value > most { value } else { most });
        }
        let first = key(measure(least));
        let scale = CELLS as f64 / (key(measure(most)) - first).max(f64::MIN_POSITIVE * CELLS as f64);
        let mut cells = vec![[0.0, 1.0].map(|y| Pool { y, ..Pool::default() }); CELLS];
        for row in rows.iter() {
            let (value, y) = (measure(ranking[row.at]), forecasts.y[row.at]);
            let cell = &mut cells[(((key(value) - first) * scale) as usize).min(CELLS - 1)];
            if is_decided(y) {
                cell[usize::from(y == 1.0)].add(row, 1.0, value);
            } else {
                cell[0].add(row, 1.0 - y, value);
                cell[1].add(row, y, value);
            }
        }
        let pools = cells.into_iter().flatten().filter(|pool| pool.mass > 0.0);
        Self(pools.map(|pool| Pool { z: to_logit(pool.z / pool.mass), ..pool }).collect())
    }

    /// The mass of the non-events and of the events.
    pub fn masses(&self) -> [f64; 2] {
        [0.0, 1.0].map(|y| self.0.iter().filter(|pool| pool.y == y).map(|pool| pool.mass).sum())
    }

    /// The least and the greatest logit of the non-events and of the events.
    pub fn ranges(&self) -> [(f64, f64); 2] {
        [0.0, 1.0].map(|y| {
            let pools = self.0.iter().filter(|pool| pool.y == y);
            pools.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), pool| {
                (low.min(pool.z), high.max(pool.z))
            })
        })
    }

    pub fn is_constant(&self) -> bool {
        let [negative, positive] = self.ranges();
        negative.1.max(positive.1) - negative.0.min(positive.0) < 1e-9
    }
}

fn odds(p: f64) -> f64 {
    let p = p.clamp(f64::EPSILON, 1.0 - f64::EPSILON);
    p / (1.0 - p)
}
