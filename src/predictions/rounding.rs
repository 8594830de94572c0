//! How much rounding a probability may show.

/// A probability this far outside 0 to 1 has only been rounded.
pub(super) const ROUNDING: f64 = 0.001;

/// Allows for rounding, which adds up over the classes.
pub(super) fn sums_to_one(sum: f64, classes: usize) -> bool {
    (sum - 1.0).abs() <= (0.005 * classes as f64).clamp(0.02, 0.1) + 1e-9
}
