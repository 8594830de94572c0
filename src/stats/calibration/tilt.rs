//! Predictions that are too extreme or too timid: the score test of the calibration slope, from bins.

use super::regress::{self, Example};
use super::{Bin, Binned};
use crate::stats::logit;

/// Logits further than this from the middle pull no harder, so that a few sure predictions cannot decide.
const LONGEST_LEVER: f64 = 4.0;

impl Binned {
    /// Each bin's logit, from the centre at which a shift of all logits has no tilt.
    pub(super) fn levers(&self, bins: &[Bin]) -> Vec<f64> {
        let middle = logit(self.total.predicted());
        let lever = |bin: &Bin| (logit(bin.predicted()) - middle).clamp(-LONGEST_LEVER, LONGEST_LEVER);
        let (mut sum, mut whole) = (0.0, f64::MIN_POSITIVE);
        for bin in bins.iter().filter(|bin| bin.mass > 0.0) {
            let information = bin.expected * (1.0 - bin.predicted());
            (sum, whole) = (sum + information * lever(bin), whole + information);
        }
        bins.iter().map(|bin| lever(bin) - sum / whole).collect()
    }

    /// In standard deviations; negative if the predictions are too extreme. The variance is the larger of the
    /// expected and the seen, which keeps a normal tail safe with few events.
    pub fn tilt(&self) -> f64 {
        let (mut tilt, mut expected, mut seen) = (0.0, 0.0, 0.0);
        for (bin, lever) in self.bins.iter().zip(self.levers(&self.bins)) {
            tilt += lever * bin.excess();
            expected += lever * lever * bin.independent_variance;
            seen += lever * lever * bin.seen_variance;
        }
        if self.bins.len() < 2 || seen <= 0.0 {
            return 0.0;
        }
        tilt / (expected.max(seen) * (self.clustered_tilt / seen).max(1.0)).sqrt()
    }

    /// The mean distance between the predictions and the fitted logistic line: an ECE with next to no noise.
    pub fn line_error(&self) -> f64 {
        let example = |(bin, lever): (&Bin, f64)| Example {
            features: [1.0, lever, 0.0],
            offset: logit(bin.predicted()),
            target: bin.observed(),
            mass: bin.mass / self.total.mass,
        };
        let examples: Vec<Example> = self.bins.iter().zip(self.levers(&self.bins)).map(example).collect();
        let line = regress::fit(&examples);
        examples.iter().map(|bin| bin.mass * (bin.fitted(line) - bin.fitted([0.0; 3])).abs()).sum()
    }
}
