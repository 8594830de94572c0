//! Coverage on test rows, against what exchangeable rows would show.

use super::{SortedScores, Threshold};
use crate::stats::{Estimate, Level, Maybe, Rows, mean, rate_size, tails::wilson};

/// A shortfall matters once misses are this many times as common as allowed: 12% at α = 0.1.
/// Without it, large files would flag every group.
const MISSES_THAT_MATTER: f64 = 1.2;

/// The sample sizes that decide how far chance moves the coverage of some test rows.
#[derive(Clone, Debug)]
pub struct Law {
    /// For each threshold that the test rows meet: its calibration rows, and its share of the test rows.
    strata: Vec<(u64, f64)>,
    /// The effective number of test rows.
    tested: u64,
    /// The share of information that clusters leave, taken to hold for the calibration rows too.
    independence: f64,
}

impl Law {
    /// The central 95% of coverage.
    pub fn band(&self, alpha: Level) -> (f64, f64) {
        self.single_threshold(alpha).band(self.tested)
    }

    /// The chance of a coverage no higher than `share`.
    pub fn chance_of_at_most(&self, share: f64, alpha: Level) -> f64 {
        let covered = (share * self.tested as f64 - 1e-6).ceil() as u64;
        self.single_threshold(alpha).chance_of_at_most(covered, self.tested)
    }

    /// One threshold whose coverage has about the mean and variance of the mixture. With one stratum
    /// and no clusters it is that stratum's own, so the law is exact.
    fn single_threshold(&self, alpha: Level) -> Threshold {
        let (mut expected, mut spread) = (0.0, 0.0);
        for &(rows, share) in &self.strata {
            let own = Threshold::of_rows(rows, alpha);
            expected += share * own.rank as f64 / (rows + 1) as f64;
            spread += if own.has_enough_rows() { share * share / rows as f64 } else { 0.0 };
        }
        if spread == 0.0 {
            return Threshold::of_rows(0, alpha);
        }
        let most = self.strata.iter().map(|&(rows, _)| rows).sum::<u64>().max(1);
        let rows = ((self.independence / spread).round() as u64).clamp(1, most);
        let rank = ((expected * (rows + 1) as f64).round() as u64).clamp(1, rows);
        Threshold { value: f64::INFINITY, rank, rows }
    }
}

#[derive(Clone, Debug)]
pub struct Coverage {
    /// The weighted share covered, with Wilson's interval.
    pub share: Estimate,
    /// One-sided, against under-coverage.
    pub p_value: f64,
    pub law: Law,
    falls_short: bool,
}

impl Coverage {
    /// `stratum` gives each test row's index into `thresholds`.
    pub fn measure(
        test: Rows,
        is_covered: impl Fn(usize) -> bool,
        thresholds: &[Threshold],
        stratum: impl Fn(usize) -> usize,
        alpha: Level,
    ) -> Maybe<Self> {
        let hit = |at| f64::from(is_covered(at));
        let share = mean(test, hit)?;
        let size = rate_size(test, share, hit);
        let mut masses = vec![1.0; thresholds.len()];
        if thresholds.len() > 1 {
            masses.fill(0.0);
            test.iter().for_each(|row| masses[stratum(row.at)] += row.mass());
        }
        let whole: f64 = masses.iter().sum();
        let strata = thresholds.iter().zip(masses).filter(|(_, mass)| *mass > 0.0);
        let law = Law {
            strata: strata.map(|(threshold, mass)| (threshold.rows, mass / whole)).collect(),
            tested: size.round().max(1.0) as u64,
            independence: size / test.effective_size(),
        };
        Ok(Self {
            share: wilson(share, size),
            p_value: law.chance_of_at_most(share, alpha),
            law,
            falls_short: 1.0 - share > (MISSES_THAT_MATTER * alpha.value()).min(alpha.value() + 0.02),
        })
    }

    /// Under the target both beyond chance, at this test level, and by enough to matter.
    pub fn is_too_low(&self, level: f64) -> bool {
        self.falls_short && self.p_value < level
    }
}

/// The weighted share of test rows covered at each α, which must fall. `calibration` gives each stratum's rows.
pub fn coverage_at_levels<'a>(
    scores: &[f64],
    calibration: impl Iterator<Item = Rows<'a>>,
    test: Rows,
    stratum: impl Fn(usize) -> usize,
    alphas: &[Level],
) -> Vec<f64> {
    let ladder = |rows| {
        let sorted = SortedScores::new(scores, rows);
        alphas.iter().map(|&alpha| sorted.threshold(alpha).value).collect()
    };
    let ladders: Vec<Vec<f64>> = calibration.map(ladder).collect();
    let mut first_covered = vec![0.0; alphas.len() + 1];
    for row in test.iter() {
        first_covered[ladders[stratum(row.at)].partition_point(|&limit| limit < scores[row.at])] +=
            row.mass();
    }
    let whole = test.mass();
    let running = first_covered[..alphas.len()].iter().scan(0.0, |sum, mass| {
        *sum += mass;
        Some(*sum / whole)
    });
    running.collect()
}
