//! What a network minimises. Each is a score that the dashboard reports, and only its slope is needed here.

use ndarray::Array2;

use crate::stats::calibration::softplus;
use crate::stats::sigmoid;

/// Keeps the Gaussian log loss bounded below.
const LEAST_SPREAD: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
pub enum Loss {
    /// The log loss of one logit.
    Logistic,
    /// The Gaussian log loss of a mean, and of a second output that [`spread`] turns into a standard deviation.
    Gaussian,
    /// The sum of the pinball losses of three quantiles, at these levels.
    Pinball([f64; 3]),
}

pub fn spread(output: f64) -> f64 {
    softplus(output) + LEAST_SPREAD
}

impl Loss {
    pub fn outputs(self) -> usize {
        match self {
            Self::Logistic => 1,
            Self::Gaussian => 2,
            Self::Pinball(levels) => levels.len(),
        }
    }

    /// The slope of the mean loss along each output.
    pub fn slopes(self, outputs: &Array2<f64>, y: &[f64]) -> Array2<f64> {
        let mut slopes = Vec::with_capacity(outputs.len());
        for (row, &y) in y.iter().enumerate() {
            let output = |column: usize| outputs[(row, column)];
            match self {
                Self::Logistic => slopes.push(sigmoid(output(0)) - y),
                Self::Gaussian => {
                    let sd = spread(output(1));
                    let z = (y - output(0)) / sd;
                    slopes.extend([-z / sd, (1.0 - z * z) / sd * sigmoid(output(1))]);
                }
                Self::Pinball(levels) => {
                    slopes.extend((0..levels.len()).map(|at| f64::from(y < output(at)) - levels[at]));
                }
            }
        }
        Array2::from_shape_vec(outputs.dim(), slopes).expect("each output has a slope") / y.len() as f64
    }
}
