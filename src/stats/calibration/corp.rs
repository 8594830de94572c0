//! CORP (Dimitriadis, Gneiting and Jordan 2021): the isotonic curve, and Brier = MCB − DSC + UNC.

use rand_distr::{Binomial, Distribution};

use super::{Block, Forecasts, Isotonic, Tie, coarsen, ties};
use crate::stats::Rows;
use crate::stats::random::Generator;

pub struct Corp {
    pub curve: Isotonic,
    /// Miscalibration: what the isotonic curve would take off the Brier score.
    pub mcb: f64,
    /// Discrimination: how far that curve beats the base rate.
    pub dsc: f64,
    /// Uncertainty: the Brier score of the base rate.
    pub unc: f64,
}

#[derive(Default)]
pub(super) struct CorpSums {
    curve: Isotonic,
    /// Σ w·y², and Σ w·((y − p)² − y²).
    squares: f64,
    rest: f64,
}

impl CorpSums {
    #[inline]
    pub fn add(&mut self, tie: &Tie) {
        self.curve.add((*tie).into());
        self.squares += tie.squares;
        self.rest += tie.p * (tie.p * tie.mass - 2.0 * tie.events);
    }

    pub fn finish(self) -> Corp {
        let sum = |part: fn(&Block) -> f64| self.curve.0.iter().map(part).sum::<f64>();
        let (mass, events) = (sum(|block| block.mass), sum(|block| block.events));
        let (by_curve, by_base_rate) = (explained(&self.curve), events * (events / mass));
        Corp {
            mcb: (self.rest + by_curve).max(0.0) / mass,
            dsc: (by_curve - by_base_rate).max(0.0) / mass,
            unc: (self.squares - by_base_rate).max(0.0) / mass,
            curve: self.curve,
        }
    }
}

/// How much of Σ w·y² the curve's rates account for.
fn explained(curve: &Isotonic) -> f64 {
    curve.0.iter().map(|block| block.events * block.rate()).sum()
}

/// What the isotonic curve and MCB would be if the model were calibrated and the rows independent.
pub struct CorpNoise {
    /// A prediction, and the range that holds the curve there 95 times in 100.
    pub band: Vec<(f64, (f64, f64))>,
    pub mcb: f64,
}

impl CorpNoise {
    /// Redraws the outcomes in a few hundred blocks, so that the cost does not grow with the rows.
    pub fn simulate(forecasts: Forecasts, sorted: Rows, random: &mut Generator) -> Self {
        const DRAWS: usize = 200;
        const STOPS: usize = 24;
        let mass = sorted.mass();
        let blocks = coarsen(ties(forecasts, sorted), mass, 512);
        let predicted = |block: &Block| (block.expected / block.mass).clamp(block.low, block.high);
        let last = blocks.len() - 1;
        let mut stops: Vec<f64> = (0..=STOPS).map(|stop| predicted(&blocks[stop * last / STOPS])).collect();
        stops.dedup();
        let mut heights = vec![Vec::with_capacity(DRAWS); stops.len()];
        let mut mcb = 0.0;
        for _ in 0..DRAWS {
            let mut curve = Isotonic::default();
            for block in &blocks {
                let (trials, p) =
                    ((block.mass * block.mass / block.noise_mass).round().max(1.0), predicted(block));
                let drawn = Binomial::new(trials as u64, p).map_or(0, |binomial| binomial.sample(random));
                let events = block.mass * drawn as f64 / trials;
                mcb += p * (p * block.mass - 2.0 * events);
                curve.add(Block { events, ..*block });
            }
            mcb += explained(&curve);
            heights.iter_mut().zip(&stops).for_each(|(heights, &stop)| heights.push(curve.rate_at(stop)));
        }
        let band = stops.into_iter().zip(heights).map(|(stop, mut heights)| {
            heights.sort_unstable_by(f64::total_cmp);
            (stop, (heights[DRAWS / 40], heights[DRAWS - 1 - DRAWS / 40]))
        });
        Self { band: band.collect(), mcb: (mcb / DRAWS as f64 / mass).max(0.0) }
    }
}
