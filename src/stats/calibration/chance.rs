//! What a bin's excess, Σ w·(y − p), would be if every y were drawn with probability p.

use statrs::function::beta::beta_reg;

use super::Bin;
use crate::stats::tails::normal_above;

/// Past this variance, in squared steps, a normal tail is as good as a binomial one even far out.
const NORMAL_FROM: f64 = 900.0;

pub(super) enum Chance {
    Normal { sd: f64 },
    Binomial(Binomial),
}

/// The excess is `step` × (X − its mean), where X counts the rarer outcome. The step is negative when
/// that is the non-event.
pub(super) struct Binomial {
    trials: f64,
    chance: f64,
    pub step: f64,
}

impl Chance {
    pub fn of(bin: &Bin) -> Self {
        let variance = bin.variance();
        let step = bin.step_sum / bin.independent_variance;
        let spread = variance / (step * step);
        // Clusters that add little keep the binomial, since a normal tail is too thin for rare events.
        if bin.independent_variance <= 0.0 || spread > NORMAL_FROM || spread > bin.rows as f64 / 4.0 + 1e-9 {
            return Self::Normal { sd: variance.sqrt() };
        }
        let rows = bin.rows as f64;
        let rarer = bin.expected.min(bin.mass - bin.expected) / step;
        let is_plain = bin.noise_mass * rows <= bin.mass * bin.mass * (1.0 + 1e-9)
            && variance == bin.independent_variance
            && rarer > 0.0;
        let (trials, chance) = if is_plain {
            // Matching the mean keeps whole numbers of events exact; the variance then sets the trials.
            let trials = (rarer * rarer / (rarer - spread).max(1e-300) - 1e-6).ceil().clamp(1.0, rows);
            (trials, (rarer / trials).min(1.0 - 1e-12))
        } else {
            let share = spread / rows;
            (rows, 2.0 * share / (1.0 + (1.0 - 4.0 * share).max(0.0).sqrt()))
        };
        Self::Binomial(Binomial { trials, chance, step: if bin.predicted() > 0.5 { -step } else { step } })
    }

    /// P(excess ≤ `seen`) and P(excess ≥ `seen`).
    pub fn tails(&self, seen: f64) -> (f64, f64) {
        match self {
            Self::Normal { sd } if *sd == 0.0 && seen == 0.0 => (1.0, 1.0),
            Self::Normal { sd } => (normal_above(-seen / sd), normal_above(seen / sd)),
            Self::Binomial(binomial) => {
                let Binomial { trials, chance, step } = *binomial;
                let count = trials * chance + seen / step;
                let fewer = at_least(trials - count, trials, 1.0 - chance);
                let more = at_least(count, trials, chance);
                if step > 0.0 { (fewer, more) } else { (more, fewer) }
            }
        }
    }
}

/// The binomial's upper tail, continued between whole numbers and past the number of trials.
pub(super) fn at_least(count: f64, trials: f64, chance: f64) -> f64 {
    match count {
        ..1e-9 => 1.0,
        _ if count >= trials => chance.powf(count),
        _ => beta_reg(count, trials - count + 1.0, chance),
    }
}

impl Binomial {
    /// Every value of the excess that is not vanishingly rare, by rising count, with its probability.
    pub fn outcomes(&self) -> Vec<(f64, f64)> {
        const NEGLIGIBLE: f64 = 1e-18;
        let (mean, odds) = (self.trials * self.chance, self.chance / (1.0 - self.chance));
        let ratio = |count: f64| odds * (self.trials - count) / (count + 1.0);
        let (mut count, mut height) = (mean.floor(), 1.0);
        while count > 0.0 && height > NEGLIGIBLE {
            count -= 1.0;
            height /= ratio(count);
        }
        let mut outcomes = Vec::new();
        while count <= self.trials && (count <= mean + 1.0 || height > NEGLIGIBLE) {
            outcomes.push((self.step * (count - mean), height));
            height *= ratio(count);
            count += 1.0;
        }
        let total: f64 = outcomes.iter().map(|(_, height)| height).sum();
        outcomes.iter_mut().for_each(|(_, height)| *height /= total);
        outcomes
    }

    /// The 2.5th and 97.5th percentiles of the excess.
    pub fn central_range(&self) -> (f64, f64) {
        let outcomes = self.outcomes();
        let percentile = |level: f64| {
            let mut passed = 0.0;
            let reached = outcomes.iter().find(|(_, probability)| {
                passed += probability;
                passed >= level
            });
            reached.map_or(0.0, |&(excess, _)| excess)
        };
        let ends = (percentile(0.025), percentile(0.975));
        (ends.0.min(ends.1), ends.0.max(ends.1))
    }
}
