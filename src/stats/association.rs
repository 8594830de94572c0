//! Rough measures of how two columns go together, for guessing what they are.

/// Pearson's correlation; `None` if either side is constant.
pub fn correlation(a: &[f64], b: &[f64]) -> Option<f64> {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let (mean_a, mean_b) = (mean(a), mean(b));
    let sum =
        |term: fn(f64, f64) -> f64| a.iter().zip(b).map(|(a, b)| term(a - mean_a, b - mean_b)).sum::<f64>();
    Some(sum(|a, b| a * b) / (sum(|a, _| a * a) * sum(|_, b| b * b)).sqrt()).filter(|r| r.is_finite())
}

/// How far (error, standard deviation) pairs are from Gaussian in scale: the size of the logarithm of the
/// factor by which the deviations would have to change. It rests on the median, so outliers do not move it.
pub fn spread_misfit(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    const MEDIAN_OF_ABSOLUTE_NORMAL: f64 = 0.674_489_750_196_081_7;
    let mut ratios: Vec<f64> =
        pairs.map(|(error, sd)| (error / sd).abs()).filter(|ratio| !ratio.is_nan()).collect();
    if ratios.is_empty() {
        return f64::INFINITY;
    }
    let middle = ratios.len() / 2;
    (*ratios.select_nth_unstable_by(middle, f64::total_cmp).1 / MEDIAN_OF_ABSOLUTE_NORMAL).ln().abs()
}
