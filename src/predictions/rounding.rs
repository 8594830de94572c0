//! How much rounding a probability may show.

/// A probability this far outside 0 to 1 has only been rounded.
pub const ROUNDING: f64 = 0.001;

/// How far from 1 the probabilities of so many classes may sum, since rounding adds up over them.
pub fn sum_tolerance(classes: usize) -> f64 {
    (0.005 * classes as f64).clamp(0.02, 0.1) + 1e-9
}

pub(super) fn sums_to_one(sum: f64, classes: usize) -> bool {
    (sum - 1.0).abs() <= sum_tolerance(classes)
}
