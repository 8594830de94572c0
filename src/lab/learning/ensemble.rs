//! Several networks that differ only by chance, and what several classifiers say together.

use ndarray::Array2;

use super::{Data, Design, Model};
use crate::stats::random::generator;
use crate::stats::sigmoid;
use crate::stats::uncertainty::Parts;

/// A deep ensemble (Lakshminarayanan, Pritzel and Blundell 2017).
#[derive(Clone)]
pub struct Ensemble(pub Vec<Model>);

impl Ensemble {
    /// Each member has its own waves, first weights and batches.
    pub fn new(design: Design, members: usize, seed: u64, purpose: &str) -> Self {
        let member = |number| Model::new(design, generator(seed, &format!("{purpose} {number}")));
        Self((0..members).map(member).collect())
    }

    pub fn train(&mut self, data: &Data, steps: usize, rate: f64) {
        self.0.iter_mut().for_each(|member| member.train(data, steps, rate));
    }

    pub fn predict(&self, x: &Array2<f64>) -> Vec<Array2<f64>> {
        self.0.iter().map(|member| member.predict(x)).collect()
    }
}

/// The probabilities of class 1 from members or dropout passes, and what follows from them for each case.
pub struct Votes {
    pub members: Vec<Vec<f64>>,
    pub mean: Vec<f64>,
    pub parts: Vec<Parts>,
}

impl Votes {
    pub fn of_logits(logits: &[Array2<f64>]) -> Self {
        let members: Vec<Vec<f64>> =
            logits.iter().map(|logits| logits.iter().copied().map(sigmoid).collect()).collect();
        let (mut classes, mut scratch) = (Vec::new(), Vec::new());
        let case = |at: usize| {
            classes.clear();
            classes.extend(members.iter().flat_map(|p| [1.0 - p[at], p[at]]));
            let mut mean = [0.0; 2];
            let parts = Parts::of_classes(&classes, &mut mean, &mut scratch);
            (mean[1], parts)
        };
        let (mean, parts) = (0..members[0].len()).map(case).unzip();
        Self { members, mean, parts }
    }
}
