//! Tail probabilities and critical values that several analyses share.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};
use statrs::function::{beta::beta_reg, erf::erfc};

use super::Estimate;

/// The normal quantile that leaves 2.5% above it.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// P(Z > z) for a standard normal Z.
pub fn normal_above(z: f64) -> f64 {
    0.5 * erfc(z / std::f64::consts::SQRT_2)
}

/// The z with P(Z ≤ z) = `level`, for a level in [0, 1].
pub fn normal_quantile(level: f64) -> f64 {
    Normal::standard().inverse_cdf(level)
}

/// The t quantile that leaves 2.5% above it.
pub fn t_critical(freedom: f64) -> f64 {
    t_quantile(freedom, 0.975)
}

pub fn t_quantile(freedom: f64, level: f64) -> f64 {
    // Far out, statrs's inversion loses digits, while the first term of Fisher's expansion is exact to 1e-8.
    if freedom > 1e5 {
        let z = normal_quantile(level);
        return z + (z.powi(3) + z) / (4.0 * freedom);
    }
    StudentsT::new(0.0, 1.0, freedom).map_or(f64::INFINITY, |t| t.inverse_cdf(level))
}

/// P(T > t).
pub fn t_above(freedom: f64, t: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom.min(1e5)).map_or(0.5, |law| law.sf(t.min(1e10)))
}

/// P(X ≥ `events`) for X ~ Binomial(`trials`, `p`).
pub fn binomial_at_least(events: u64, trials: u64, p: f64) -> f64 {
    match events {
        0 => 1.0,
        _ if events > trials => 0.0,
        // The continued fraction in statrs gives up too early on counts this large.
        _ if events.min(trials - events) > 5000 && p > 0.0 && p < 1.0 => {
            normal_above(peizer_pratt((events - 1) as f64, trials as f64, p))
        }
        _ => beta_reg(events as f64, (trials - events + 1) as f64, p.clamp(0.0, 1.0)),
    }
}

/// The z with P(Z ≤ z) = P(X ≤ k), by Peizer and Pratt (1968). Its error falls as n to the power −3/2.
fn peizer_pratt(k: f64, n: f64, p: f64) -> f64 {
    let g = |x: f64| match 1.0 - x {
        gap if gap.abs() < 1e-3 => gap / 3.0 + gap * gap / 6.0,
        gap => (1.0 - x * x + 2.0 * x * x.ln()) / (gap * gap),
    };
    let q = 1.0 - p;
    let distance =
        k + 2.0 / 3.0 - (n + 1.0 / 3.0) * p + 0.02 * (q / (k + 1.0) - p / (n - k) + (q - 0.5) / (n + 1.0));
    let shape = 1.0 + q * g((k + 0.5) / (n * p)) + p * g((n - k - 0.5) / (n * q));
    distance * (shape / ((n + 1.0 / 6.0) * p * q)).sqrt()
}

/// P(X ≤ `events`) for X ~ Binomial(`trials`, `p`).
pub fn binomial_at_most(events: u64, trials: u64, p: f64) -> f64 {
    binomial_at_least(trials.saturating_sub(events), trials, 1.0 - p)
}

/// A share with Wilson's 95% interval, from a positive sample size.
pub fn wilson(share: f64, size: f64) -> Estimate {
    let pull = Z_95 * Z_95 / size;
    let centre = (share + pull / 2.0) / (1.0 + pull);
    let reach = (pull * share * (1.0 - share) + pull * pull / 4.0).max(0.0).sqrt() / (1.0 + pull);
    Estimate::between(share, (centre - reach).max(0.0).min(share), (centre + reach).min(1.0).max(share))
}

/// A one-sided p-value, had its standard error been this many times as large.
pub fn widened_p(p_value: f64, factor: f64) -> f64 {
    if factor > 1.0 && p_value < 0.5 {
        normal_above(-normal_quantile(p_value.max(1e-300)) / factor)
    } else {
        p_value
    }
}
