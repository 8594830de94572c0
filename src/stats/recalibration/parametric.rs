//! Platt scaling (Platt 1999) and beta calibration (Kull, Silva Filho and Flach 2017).

use super::Curve;
use crate::stats::Rows;
use crate::stats::calibration::regress::{self, Example, Vector};
use crate::stats::calibration::{Pooled, softplus};

/// Platt's targets, (N₊ + 1)/(N₊ + 2) and 1/(N₋ + 2), keep the fit finite on separable rows. N is
/// counted in effective rows, so the scale of the weights does not matter.
fn fit(pooled: &Pooled, rows: Rows, fixed_slope: f64, features: impl Fn(f64) -> Vector) -> Vector {
    let [negatives, positives] = pooled.masses();
    let per_mass = rows.effective_size() / (negatives + positives);
    let targets = [1.0 / (negatives * per_mass + 2.0), 1.0 - 1.0 / (positives * per_mass + 2.0)];
    let examples = pooled.0.iter().map(|pool| Example {
        features: features(pool.z),
        offset: fixed_slope * pool.z,
        target: targets[pool.y as usize],
        mass: pool.mass,
    });
    regress::fit(&examples.collect::<Vec<_>>())
}

/// A constant prediction gets the slope 0, and so the base rate.
pub fn platt(pooled: &Pooled, rows: Rows) -> Curve {
    let varies = f64::from(!pooled.is_constant());
    let [intercept, slope, _] = fit(pooled, rows, 0.0, |z| [1.0, varies * z, 0.0]);
    Curve::Platt { slope, intercept }
}

/// Platt's intercept alone. It mends the mean as adding to p does, but takes no probability to 0 or 1.
pub(super) fn logit_shift(pooled: &Pooled, rows: Rows) -> Curve {
    let [intercept, ..] = fit(pooled, rows, 1.0, |_| [1.0, 0.0, 0.0]);
    Curve::Platt { slope: 1.0, intercept }
}

/// A negative a or b would let the map fall, so that term is dropped and the rest fitted again.
pub(super) fn beta(pooled: &Pooled, rows: Rows) -> Curve {
    let mut used = [f64::from(!pooled.is_constant()); 2];
    loop {
        let [c, a, b] = fit(pooled, rows, 0.0, |z| [1.0, -used[0] * softplus(-z), used[1] * softplus(z)]);
        match [a, b].iter().position(|&coefficient| coefficient < 0.0) {
            Some(term) => used[term] = 0.0,
            None => return Curve::Beta { a, b, c },
        }
    }
}
