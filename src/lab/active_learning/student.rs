//! An ensemble that chooses its own labels from a pool.

use itertools::Itertools;
use rand::RngExt;

use super::PLANE;
use crate::lab::grades::average;
use crate::lab::learning::{Data, Design, Ensemble, Loss, Votes};
use crate::lab::worlds::Plane;
use crate::stats::Rows;
use crate::stats::calibration::{Forecasts, accuracy};
use crate::stats::random::{Generator, generator};

const DESIGN: Design = Design {
    inputs: 2,
    waves: Some((16, 2.5)),
    hidden: &[16],
    dropout: 0.0,
    loss: Loss::Logistic,
    batch: 24,
};
const MEMBERS: usize = 4;
const FIRST_LABELS: usize = 10;
const LABELS_PER_ROUND: usize = 5;
const STEPS_PER_ROUND: usize = 30;
const RATE: f64 = 0.03;

/// How many labels a student has at a stage.
pub fn labels(stage: usize) -> usize {
    FIRST_LABELS + stage * LABELS_PER_ROUND
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    /// BALD (Houlsby, Huszár, Ghahramani and Lengyel 2011).
    Information,
    Entropy,
    Random,
}

impl Strategy {
    pub const ALL: [Self; 3] = [Self::Information, Self::Entropy, Self::Random];
}

pub struct Problem {
    /// In random order. A student sees an outcome only after asking for it.
    pub pool: Data,
    test: Data,
}

impl Problem {
    pub fn new(noise: f64, seed: u64, trial: u32) -> Self {
        let random = &mut generator(seed, &format!("pool {trial}"));
        let mut draw = |rows: usize, noise: f64| {
            Data::from_cases((0..rows).map(|_| {
                let place = match random.random_bool(noise) {
                    true => PLANE.in_noise(random),
                    false => Plane::somewhere(random, |place| !PLANE.is_noisy(place)),
                };
                PLANE.label(place, random)
            }))
        };
        Self { test: draw(300, 0.0), pool: draw(400, noise) }
    }
}

pub struct Student {
    strategy: Strategy,
    ensemble: Ensemble,
    random: Generator,
    /// Rows of the pool, in the order in which they were labelled.
    pub labelled: Vec<usize>,
    /// On the test points, after each stage.
    pub accuracies: Vec<f64>,
}

impl Student {
    pub fn new(strategy: Strategy, seed: u64, trial: u32) -> Self {
        Self {
            strategy,
            ensemble: Ensemble::new(DESIGN, MEMBERS, seed, &format!("trial {trial} member")),
            random: generator(seed, &format!("choices {trial}")),
            labelled: (0..FIRST_LABELS).collect(),
            accuracies: Vec::new(),
        }
    }

    /// One stage: asks for labels unless this is the first, trains, and is tested.
    pub fn study(&mut self, problem: &Problem) {
        if !self.accuracies.is_empty() {
            self.choose(problem);
        }
        self.ensemble.train(&problem.pool.select(&self.labelled), STEPS_PER_ROUND, RATE);
        let (votes, rows) = (self.votes(&problem.test), Rows::first(problem.test.rows()));
        let right = accuracy(Forecasts::new(&votes.mean, &problem.test.y), rows);
        self.accuracies.push(right.expect("there are test points"));
    }

    fn choose(&mut self, problem: &Problem) {
        let open = self.unlabelled(problem);
        let parts = || self.votes(&problem.pool.select(&open)).parts.into_iter();
        let worth: Vec<f64> = match self.strategy {
            Strategy::Information => parts().map(|parts| parts.epistemic).collect(),
            Strategy::Entropy => parts().map(|parts| parts.total).collect(),
            Strategy::Random => open.iter().map(|_| self.random.random()).collect(),
        };
        let best = open.into_iter().zip(worth).k_largest_by(LABELS_PER_ROUND, |a, b| a.1.total_cmp(&b.1));
        self.labelled.extend(best.map(|(row, _)| row));
    }

    pub fn unlabelled(&self, problem: &Problem) -> Vec<usize> {
        (0..problem.pool.rows()).filter(|row| !self.labelled.contains(row)).collect()
    }

    pub fn votes(&self, data: &Data) -> Votes {
        Votes::of_logits(&self.ensemble.predict(&data.x))
    }

    /// The share of its own choices up to a stage, from 1, that lie in the noise.
    pub fn waste(&self, problem: &Problem, stage: usize) -> f64 {
        let chosen = problem.pool.select(&self.labelled[FIRST_LABELS..labels(stage)]);
        average(Plane::places(&chosen).map(|place| f64::from(PLANE.is_noisy(place))))
    }
}
