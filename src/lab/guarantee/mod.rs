//! What a conformal guarantee promises: coverage on average over calibration sets, if nothing shifts.

mod redraws;
mod stream;
mod stream_view;

use rand::RngExt;
use statrs::distribution::Beta;

pub use stream::Replay;

use super::experiment::{between, slider};
use super::learning::{Data, Loss, Model};
use super::worlds::Curve;
use super::{Experiment, Progress, Run, Sheet};
use crate::settings::general::SEED;
use crate::settings::key::Defaulted;
use crate::settings::{Settings, conformal, monitoring, parse};
use crate::stats::conformal::{SortedScores, Threshold};
use crate::stats::random::generator;
use crate::stats::{Level, Rows};
use crate::view::Panel;

const ROWS: Defaulted<u32> =
    Defaulted { name: "rows", default: "100", parse: parse::whole::<10, 1000>, help: "Calibration points" };
const DRAWS: Defaulted<u32> =
    Defaulted { name: "draws", default: "1", parse: parse::whole::<1, MOST_DRAWS>, help: "Calibration sets" };
const SHIFT: Defaulted<f64> = Defaulted {
    name: "shift",
    default: "1.6",
    parse: |text| between(text, 0.5, 3.0),
    help: "Noise after ÷ noise before",
};
const STEP: Defaulted<f64> = Defaulted {
    name: "step",
    default: monitoring::GAMMA.default,
    parse: |text| between(text, 0.0001, 0.1),
    help: "ACI’s step, γ",
};
const ACI: Defaulted<bool> = Defaulted {
    name: "aci",
    default: "no",
    parse: parse::switch,
    help: "Adaptive conformal inference (ACI)",
};

pub const EXPERIMENT: Experiment = Experiment {
    key: "guarantee",
    title: "What a guarantee means",
    introduction: "A network predicts a simulated curve, and a random calibration set decides how wide its \
                   90% intervals are. Another set would give another width, and so another coverage.",
    training_keys: &[&ROWS],
    viewing_keys: &[&DRAWS, &SHIFT, &ACI, &STEP],
    controls: |settings| vec![slider(&ROWS, [10.0, 1000.0, 10.0], settings)],
    recipe: &[
        "One network is trained on 300 points of y = 0.8 sin 4x plus Gaussian noise. The score is the distance \
         from its prediction to the outcome.",
        "Calibration sets are drawn with replacement from a population of 20,000 other points, and a set’s \
         coverage is measured on that whole population. With n points and the k-th smallest score as the \
         threshold, it follows Beta(k, n + 1 − k), up to steps of 1 in 20,000.",
        "The stream is 3,000 fresh points, met with the latest calibration set. The noise is multiplied from \
         point 1,001 on. After each point, ACI moves its level by the step times α less the miss.",
    ],
    start: |settings| Box::new(Guarantee::new(settings)),
};

const CURVE: Curve = Curve { noise: 0.25, noise_ratio: 1.0, gap: 0.0 };
const POPULATION: u32 = 20_000;
const MOST_DRAWS: u32 = 10_000;
const SHEET: &str = "predictions";

pub struct Guarantee {
    seed: u64,
    rows: usize,
    alpha: Level,
    model: Model,
    population: Data,
    scores: Vec<f64>,
    sorted: SortedScores,
    /// Of each calibration set drawn so far. There is at least one.
    pub coverages: Vec<f64>,
}

fn predictions(model: &Model, data: &Data) -> Vec<f64> {
    model.predict(&data.x).column(0).to_vec()
}

fn scores(model: &Model, data: &Data) -> Vec<f64> {
    predictions(model, data).iter().zip(&data.y).map(|(mean, y)| (y - mean).abs()).collect()
}

impl Guarantee {
    pub fn new(settings: &Settings) -> Self {
        let seed = settings.get(&SEED);
        let mut model = Model::new(Curve::design(Loss::Gaussian), generator(seed, "network"));
        let training = CURVE.draw(300, &mut generator(seed, "training"));
        // One small network is trained within a single step.
        for rate in [0.015, 0.005, 0.001] {
            model.train(&training, 100, rate);
        }
        let population = CURVE.draw(POPULATION as usize, &mut generator(seed, "population"));
        let scores = scores(&model, &population);
        let mut run = Self {
            seed,
            rows: settings.get(&ROWS) as usize,
            alpha: Settings::default().get(&conformal::ALPHA),
            sorted: SortedScores::new(&scores, Rows::first(scores.len())),
            model,
            population,
            scores,
            coverages: Vec::new(),
        };
        run.redraw();
        run
    }

    /// The rows of the population in a calibration set, counting sets from 0.
    fn set(&self, number: usize) -> Vec<usize> {
        let mut random = generator(self.seed, &format!("calibration {number}"));
        (0..self.rows).map(|_| random.random_range(0..POPULATION) as usize).collect()
    }

    fn reference(&self, number: usize) -> SortedScores {
        let scores: Vec<f64> = self.set(number).into_iter().map(|row| self.scores[row]).collect();
        SortedScores::new(&scores, Rows::first(self.rows))
    }

    fn latest(&self) -> usize {
        self.coverages.len() - 1
    }

    fn redraw(&mut self) {
        let threshold = self.reference(self.coverages.len()).threshold(self.alpha);
        self.coverages.push(self.sorted.at_most(threshold.value) as f64 / f64::from(POPULATION));
    }

    /// How coverage is distributed over calibration sets.
    pub fn law(&self) -> Beta {
        let Threshold { rank, rows, .. } = Threshold::of_rows(self.rows as u64, self.alpha);
        Beta::new(rank as f64, (rows + 1 - rank) as f64).expect("ten points are enough for 90%")
    }
}

impl Run for Guarantee {
    fn advance(&mut self, settings: &Settings) -> Option<Progress> {
        let wanted = settings.get(&DRAWS) as usize;
        self.coverages.truncate(wanted);
        let drawn = self.coverages.len();
        if drawn == wanted {
            return None;
        }
        // The histogram fills ever faster, so that both its first bars and its last shape can be seen.
        for _ in 0..(drawn / 3).clamp(1, wanted - drawn) {
            self.redraw();
        }
        let progress = Progress::new("Drawing calibration sets", self.coverages.len(), wanted);
        Some(Progress { lingers: self.coverages.len() < wanted, ..progress })
    }

    fn panels(&self, settings: &Settings) -> Vec<Panel> {
        vec![redraws::panel(self), stream_view::panel(self, settings)]
    }

    fn sheet(&self, settings: &Settings, name: &str) -> Option<Sheet> {
        (name == SHEET).then(|| self.stream_sheet(settings))
    }
}
