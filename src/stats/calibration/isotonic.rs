//! The best non-decreasing fit of outcomes to predictions, by pooling adjacent violators.

use super::Tie;

/// A run of neighbouring predictions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Block {
    /// The least and the greatest prediction in it.
    pub low: f64,
    pub high: f64,
    pub rows: u64,
    /// Σ w, Σ w², Σ w·p and Σ w·y.
    pub mass: f64,
    pub noise_mass: f64,
    pub expected: f64,
    pub events: f64,
}

impl Block {
    pub fn rate(&self) -> f64 {
        (self.events / self.mass).min(1.0)
    }

    pub fn followed_by(self, next: Self) -> Self {
        Self {
            low: self.low,
            high: next.high,
            rows: self.rows + next.rows,
            mass: self.mass + next.mass,
            noise_mass: self.noise_mass + next.noise_mass,
            expected: self.expected + next.expected,
            events: self.events + next.events,
        }
    }
}

impl From<Tie> for Block {
    fn from(Tie { p, rows, mass, noise_mass, events, .. }: Tie) -> Self {
        Self { low: p, high: p, rows, mass, noise_mass, expected: mass * p, events }
    }
}

/// Blocks with strictly rising rates.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Isotonic(pub Vec<Block>);

impl Isotonic {
    /// Takes blocks by rising prediction.
    pub fn fit(blocks: impl IntoIterator<Item = Block>) -> Self {
        let mut fit = Self::default();
        blocks.into_iter().for_each(|block| fit.add(block));
        fit
    }

    #[inline]
    pub fn add(&mut self, mut block: Block) {
        while let Some(last) = self.0.pop_if(|last| last.events * block.mass >= block.events * last.mass) {
            block = last.followed_by(block);
        }
        self.0.push(block);
    }

    /// The fitted rate of the block that holds this prediction.
    pub fn rate_at(&self, p: f64) -> f64 {
        self.0[self.0.partition_point(|block| block.high < p).min(self.0.len() - 1)].rate()
    }
}

/// Joins ties, which weigh `mass` in all, into at most `most` blocks of about equal mass.
pub fn coarsen(ties: impl Iterator<Item = Tie>, mass: f64, most: usize) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let (mut passed, mut current) = (0.0, 0);
    for tie in ties {
        let place = (((passed + tie.mass / 2.0) / mass * most as f64) as usize).min(most - 1);
        match blocks.last_mut() {
            Some(last) if place == current || last.high == tie.p => *last = last.followed_by(tie.into()),
            _ => blocks.push(tie.into()),
        }
        (passed, current) = (passed + tie.mass, place);
    }
    blocks
}
