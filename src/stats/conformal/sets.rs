//! Scores for sets of classes: LAC (Sadinle, Lei, Wasserman 2019), APS (Romano, Sesia, Candès 2020) and
//! RAPS (Angelopoulos, Bates, Malik, Jordan 2021).

use rand::{RngExt, SeedableRng};

use crate::stats::random::Generator;
use crate::stats::{InOrder, complement, lanes};

const CLASS_BITS: u64 = (1 << 24) - 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SetRule {
    /// 1 − p of the class.
    Lac,
    /// The mass ranked above the class, plus u·p, plus `penalty` for each place past `free_ranks`.
    /// With no penalty this is APS. Tied classes are ranked in their given order.
    Adaptive { penalty: f64, free_ranks: u32 },
}

/// The row's own uniform number, the same whenever it is asked for.
pub fn uniform(stream: u64, row: usize) -> f64 {
    Generator::seed_from_u64(stream.wrapping_add(row as u64)).random()
}

impl SetRule {
    /// The score of one class. `ranked` is scratch space.
    pub fn score(self, p: &[f64], u: f64, class: usize, ranked: &mut Vec<u64>) -> f64 {
        if self == Self::Lac {
            return complement(p[class]);
        }
        // The same walk as for a set, so that calibrating and predicting round alike.
        let mut found = 0.0;
        self.walk(p, u, p[class], ranked, |other, score| {
            if other == class {
                found = score;
            }
        });
        found
    }

    /// Visits each class whose score is at most its threshold. `limits` holds one, or one for each class.
    pub fn members(
        self,
        p: &[f64],
        u: f64,
        limits: &[f64],
        ranked: &mut Vec<u64>,
        mut visit: impl FnMut(usize),
    ) {
        let threshold = |class: usize| limits[class.min(limits.len() - 1)];
        let highest = if let [only] = limits { *only } else { lanes::largest(limits) };
        if self == Self::Lac {
            // Rounding is slow, and most of a thousand classes are nowhere near.
            for (class, &own) in p.iter().enumerate() {
                if own >= 1.0 - highest - 1e-9 && complement(own) <= threshold(class) {
                    visit(class);
                }
            }
            return;
        }
        // A class and those below it hold at most K·p, so one with less than this has more than the
        // threshold above it. Leaving those out spares sorting a thousand classes for a set of three.
        let floor = (p.iter().sum::<f64>() - highest - 1e-9) / p.len() as f64;
        self.walk(p, u, floor, ranked, |class, score| {
            if score <= threshold(class) {
                visit(class);
            }
        });
    }

    /// Scores the classes whose probability reaches `floor`, likeliest first.
    fn walk(self, p: &[f64], u: f64, floor: f64, ranked: &mut Vec<u64>, mut visit: impl FnMut(usize, f64)) {
        let Self::Adaptive { penalty, free_ranks } = self else { return };
        ranked.clear();
        // Whole numbers sort several times faster. Each holds its probability's leading bits and then its class, and the
        // second sort only mends near ties.
        let key = |(class, own): (usize, &f64)| !(own + 0.0).to_bits() & !CLASS_BITS | class as u64;
        let class = |key: &u64| (key & CLASS_BITS) as usize;
        ranked.extend(p.iter().enumerate().filter(|(_, own)| **own >= floor).map(key));
        ranked.sort_unstable();
        for run in ranked.chunk_by_mut(|a, b| a | CLASS_BITS == b | CLASS_BITS).filter(|run| run.len() > 1) {
            run.order_by(|a, b| (p[class(b)] + 0.0).total_cmp(&(p[class(a)] + 0.0)));
        }
        let mut above = 0.0;
        for (rank, class) in (1u32..).zip(ranked.iter().map(class)) {
            let own = p[class];
            visit(class, above + u * own + penalty * f64::from(rank.saturating_sub(free_ranks)));
            above += own;
        }
    }
}
