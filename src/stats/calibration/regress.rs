//! Logistic regression on up to three features, by damped Newton steps.

use crate::stats::{exp, sigmoid};

/// Unused features are 0.
pub type Vector = [f64; 3];

/// The fitted probability is σ(`offset` + coefficients · `features`).
#[derive(Clone, Copy)]
pub struct Example {
    pub features: Vector,
    pub offset: f64,
    /// In [0, 1].
    pub target: f64,
    pub mass: f64,
}

impl Example {
    fn score(&self, coefficients: Vector) -> f64 {
        self.offset + dot(self.features, coefficients)
    }

    pub fn fitted(&self, coefficients: Vector) -> f64 {
        sigmoid(self.score(coefficients))
    }
}

pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The log loss at some coefficients, with its gradient and its second derivatives.
#[derive(Default)]
pub struct Surface {
    loss: f64,
    gradient: Vector,
    curvature: [Vector; 3],
}

impl Surface {
    pub fn at(examples: &[Example], coefficients: Vector) -> Self {
        let mut sum = Self::default();
        for example in examples {
            let score = example.score(coefficients);
            let small = exp(-score.abs());
            let fitted = if score > 0.0 { 1.0 } else { small } / (1.0 + small);
            let bend = example.mass * small / ((1.0 + small) * (1.0 + small));
            sum.loss += example.mass * (score.max(0.0) - example.target * score + small.ln_1p());
            for (at, feature) in example.features.into_iter().enumerate() {
                sum.gradient[at] += example.mass * (fitted - example.target) * feature;
                for (entry, other) in sum.curvature[at].iter_mut().zip(example.features) {
                    *entry += bend * feature * other;
                }
            }
        }
        sum
    }

    /// Solves curvature × x = `right`. Directions in which the loss is flat get 0.
    pub fn solve(&self, mut right: Vector) -> Vector {
        let mut matrix = self.curvature;
        for pivot in 0..3 {
            let (row, size) = (matrix[pivot], matrix[pivot][pivot]);
            let scale =
                if size > 1e-13 * self.curvature[pivot][pivot] && size > 1e-300 { 1.0 / size } else { 0.0 };
            (matrix[pivot], right[pivot]) = (row.map(|entry| entry * scale), right[pivot] * scale);
            for other in (0..3).filter(|&other| other != pivot) {
                let factor = matrix[other][pivot];
                matrix[other] = [0, 1, 2].map(|at| matrix[other][at] - factor * matrix[pivot][at]);
                right[other] -= factor * right[pivot];
            }
        }
        right
    }
}

/// The coefficients of least log loss, starting from 0, where every example has its say. The caller
/// makes sure that a minimum exists.
pub fn fit(examples: &[Example]) -> Vector {
    let mass: f64 = examples.iter().map(|example| example.mass).sum();
    let mut coefficients = [0.0; 3];
    let mut here = Surface::at(examples, coefficients);
    for _ in 0..100 {
        let step = here.solve(here.gradient);
        let towards = |length: f64| [0, 1, 2].map(|at| coefficients[at] - length * step[at]);
        if dot(step, here.gradient) <= 1e-13 * here.loss.min(mass) {
            return towards(1.0);
        }
        let tries = (0..40).map(|halvings| towards(0.25f64.powi(halvings)));
        match tries.map(|next| (next, Surface::at(examples, next))).find(|(_, there)| there.loss < here.loss)
        {
            Some(better) => (coefficients, here) = better,
            None => break,
        }
    }
    coefficients
}
