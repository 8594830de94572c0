//! The flexible calibration curve, and its distance from the diagonal (Austin and Steyerberg 2019).

use crate::stats::calibration::regress::{Vector, dot};
use crate::stats::calibration::{Forecasts, Pooled};
use crate::stats::tails::Z_95;
use crate::stats::{Estimate, Rows, Spline, StatResult, exp, logit, percentiles, sigmoid, sorted_by};

/// The 95th percentiles of χ² with 2 and with 3 degrees of freedom.
const CHI_SQUARED_95: [f64; 2] = [5.991_464_547_107_979, 7.814_727_903_251_179];
/// Intervals are worked out on this many quantiles of the risk, and for this many curves.
const GRID: usize = 100;

/// The scale on which a calibrated model's curve is a straight line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    Logit,
    /// ln(−ln(1 − p)), the scale of proportional hazards.
    LogLog,
}

impl Link {
    /// Finite, even at 0 and 1.
    pub fn of(self, p: f64) -> f64 {
        match self {
            Self::Logit => logit(p),
            Self::LogLog => (-(-p.clamp(f64::EPSILON, 1.0 - f64::EPSILON)).ln_1p()).ln(),
        }
    }

    pub fn risk(self, x: f64) -> f64 {
        match self {
            Self::Logit => sigmoid(x),
            Self::LogLog => -(-exp(x)).exp_m1(),
        }
    }
}

/// With x = link(p), the observed risk has the link a + b·x + c·bend(x).
#[derive(Clone, Debug)]
pub struct Flexible {
    pub link: Link,
    /// Risks are clamped to this first.
    pub range: (f64, f64),
    pub spline: Spline,
    /// a, b and c.
    pub coefficients: Vector,
    pub covariance: [Vector; 3],
}

/// The mean, the median and the 90th percentile of |curve − prediction|.
#[derive(Clone, Copy, Debug)]
pub struct Distances {
    pub ici: Estimate,
    pub e50: Estimate,
    pub e90: Estimate,
}

impl Flexible {
    /// By logistic regression. Takes rows by rising ranking, and their pools.
    pub fn logistic(forecasts: Forecasts, sorted: Rows, pooled: &Pooled) -> StatResult<Self> {
        pooled.require_overlap()?;
        let spline = Spline::new(sorted, &|at| forecasts.z(at));
        let (coefficients, covariance) =
            pooled.regress(forecasts, sorted, &|z| ([1.0, z, spline.bend(z)], 0.0));
        Ok(Self { link: Link::Logit, range: (0.0, 1.0), spline, coefficients, covariance })
    }

    fn features(&self, p: f64) -> Vector {
        let x = self.link.of(p.clamp(self.range.0, self.range.1));
        [1.0, x, self.spline.bend(x)]
    }

    /// The observed risk where p is predicted, with its pointwise 95% interval.
    pub fn at(&self, p: f64) -> Estimate {
        let features = self.features(p);
        let variance = dot(features, self.covariance.map(|row| dot(row, features)));
        let (centre, reach) = (dot(features, self.coefficients), Z_95 * variance.max(0.0).sqrt());
        let [value, low, high] = [centre, centre - reach, centre + reach].map(|x| self.link.risk(x));
        Estimate::between(value, low, high)
    }

    /// Takes rows by rising p.
    pub fn distances(&self, p: &[f64], sorted: Rows) -> Distances {
        let gap = |p: f64| (self.link.risk(dot(self.features(p), self.coefficients)) - p).abs();
        let gaps: Vec<f64> = sorted.iter().map(|row| gap(p[row.at])).collect();
        let count = sorted.count.map(|_| sorted.iter().map(|row| row.count).collect());
        let weight = sorted.weight.map(|_| sorted.iter().map(|row| row.weight).collect());
        let values = summary(&gaps, Rows::weighted(gaps.len(), count.as_ref(), weight.as_ref()));
        let levels: Vec<f64> = (0..GRID).map(|step| (step as f64 + 0.5) / GRID as f64).collect();
        let ranges = self.ranges(&percentiles(sorted, &|at| p[at], &levels));
        let [ici, e50, e90] = [0, 1, 2].map(|at| {
            let (value, (low, high)) = (values[at], ranges[at]);
            Estimate::between(value, low.min(value), high.max(value))
        });
        Distances { ici, e50, e90 }
    }

    /// The least and the most of each distance over the curves within 1.96 standard errors of this one, which for a
    /// smooth function is Wald's interval. A distance is never negative, so noise inflates it: the range starts at 0
    /// unless the diagonal itself is rejected. A percentile bootstrap never would.
    fn ranges(&self, risks: &[f64]) -> [(f64, f64); 3] {
        let (root, features) = (cholesky(self.covariance), risks.iter().map(|&p| self.features(p)));
        let features: Vec<Vector> = features.collect();
        let mut ranges = [(f64::INFINITY, 0.0_f64); 3];
        for direction in (0..GRID).map(on_sphere) {
            let curve = [0, 1, 2].map(|at| self.coefficients[at] + Z_95 * dot(root[at], direction));
            let gap = |(features, p): (&Vector, &f64)| (self.link.risk(dot(*features, curve)) - p).abs();
            let gaps: Vec<f64> = features.iter().zip(risks).map(gap).collect();
            for (range, value) in ranges.iter_mut().zip(summary(&gaps, Rows::first(gaps.len()))) {
                *range = (range.0.min(value), range.1.max(value));
            }
        }
        let mut standardised = [0.0; 3];
        for at in (0..3).filter(|&at| root[at][at] > 0.0) {
            let gap = self.coefficients[at] - [0.0, 1.0, 0.0][at];
            standardised[at] = (gap - dot(root[at], standardised)) / root[at][at];
        }
        let critical = CHI_SQUARED_95[usize::from(!self.spline.is_straight())];
        let is_rejected = dot(standardised, standardised) > critical;
        ranges.map(|(low, high)| (if is_rejected { low } else { 0.0 }, high))
    }
}

fn summary(gaps: &[f64], rows: Rows) -> [f64; 3] {
    let mean = rows.iter().map(|row| row.mass() * gaps[row.at]).sum::<f64>() / rows.mass();
    let quantiles = percentiles(rows.pick(&sorted_by(gaps, rows)), &|at| gaps[at], &[0.5, 0.9]);
    [mean, quantiles[0], quantiles[1]]
}

/// One of `GRID` points that lie evenly on the unit sphere, along Fibonacci's spiral.
fn on_sphere(step: usize) -> Vector {
    let height = 1.0 - (2 * step + 1) as f64 / GRID as f64;
    let (sine, cosine) = (step as f64 * std::f64::consts::PI * (3.0 - 5.0_f64.sqrt())).sin_cos();
    let radius = (1.0 - height * height).sqrt();
    [radius * cosine, radius * sine, height]
}

/// The lower triangle L with L·Lᵀ = `matrix`. A direction with no variance gets a column of zeros.
fn cholesky(matrix: [Vector; 3]) -> [Vector; 3] {
    let mut root = [[0.0; 3]; 3];
    for column in 0..3 {
        let size = (matrix[column][column] - dot(root[column], root[column])).max(0.0).sqrt();
        for row in (column + 1..3).filter(|_| size > 0.0) {
            root[row][column] = (matrix[row][column] - dot(root[row], root[column])) / size;
        }
        root[column][column] = size;
    }
    root
}
