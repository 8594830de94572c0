//! Ways to put an interval around a number: a Gaussian ensemble, quantiles, and two conformal corrections.

mod intervals;
mod view;

use ndarray::Array2;

pub use intervals::{Assessment, IntervalMethod, ZONES};

use super::experiment::{between, slider};
use super::learning::{Data, Ensemble, Loss, Model, spread};
use super::worlds::Curve;
use super::{Experiment, Progress, Run, Sheet};
use crate::settings::general::SEED;
use crate::settings::key::Defaulted;
use crate::settings::{Settings, conformal, parse};
use crate::stats::Level;
use crate::stats::random::generator;
use crate::stats::uncertainty::Parts;
use crate::view::{Panel, Tab};

const ROWS: Defaulted<u32> =
    Defaulted { name: "rows", default: "600", parse: parse::whole::<20, 1000>, help: "Training points" };
const NOISE: Defaulted<f64> =
    Defaulted { name: "noise", default: "0.25", parse: |text| between(text, 0.05, 0.5), help: "Noise" };
const NOISE_RATIO: Defaulted<f64> = Defaulted {
    name: "noise-ratio",
    default: "8",
    parse: |text| between(text, 1.0, 20.0),
    help: "Noise at the right ÷ at the left",
};
const ALPHA: Defaulted<Level> = Defaulted {
    name: "alpha",
    default: "0.1",
    parse: |text| between(text, 0.02, 0.5).and_then(|_| parse::level(text)),
    help: "Share allowed to miss, α",
};

pub const EXPERIMENT: Experiment = Experiment {
    key: "regression",
    title: "Intervals around a number",
    introduction: "Simulated points follow a curve, with a gap in the middle and noise that can grow from \
                   left to right. Networks learn the spread as well as the curve, and conformal prediction \
                   then sets the size of their intervals.",
    training_keys: &[&ROWS, &NOISE, &NOISE_RATIO, &ALPHA],
    viewing_keys: &[],
    controls: |settings| {
        vec![
            slider(&ROWS, [20.0, 1000.0, 20.0], settings),
            slider(&NOISE, [0.05, 0.5, 0.05], settings),
            slider(&NOISE_RATIO, [1.0, 20.0, 1.0], settings),
            slider(&ALPHA, [0.02, 0.5, 0.01], settings),
        ]
    },
    recipe: &[
        "y = 0.8 sin 4x, plus Gaussian noise whose standard deviation averages the chosen noise and changes along a \
         straight line. No point has an x between −0.35 and 0.35.",
        "Five networks each give a mean and a standard deviation, and minimise the Gaussian log loss. A sixth \
         gives the quantiles at α/2, ½ and 1 − α/2, and minimises the sum of their pinball losses. Each sees \
         16 fixed random waves of x, has 24 hidden ReLU units, and takes 600 steps of Adam.",
        "Both conformal methods start from the quantile network, and are fitted on 1,000 calibration points. \
         Coverage is measured on 2,000 test points. Neither set has points in the gap, so the guarantee says \
         nothing about it.",
    ],
    start: |settings| Box::new(Regression::new(settings)),
};

const GAP: f64 = 0.35;
const MEMBERS: usize = 5;
const STEPS: usize = 600;
const STEPS_AT_A_TIME: usize = 30;
const RATE: f64 = 0.015;
const ENSEMBLE_SHEET: &str = "ensemble";
const QUANTILE_SHEET: &str = "quantiles";

pub struct Regression {
    pub curve: Curve,
    alpha: Level,
    training: Data,
    calibration: Data,
    test: Data,
    ensemble: Ensemble,
    quantile_network: Model,
    steps: usize,
}

fn levels(alpha: Level) -> [f64; 3] {
    [alpha.value() / 2.0, 0.5, 1.0 - alpha.value() / 2.0]
}

impl Regression {
    pub fn new(settings: &Settings) -> Self {
        let (seed, alpha) = (settings.get(&SEED), settings.get(&ALPHA));
        let curve = Curve { noise: settings.get(&NOISE), noise_ratio: settings.get(&NOISE_RATIO), gap: GAP };
        let draw = |rows, purpose| curve.draw(rows, &mut generator(seed, purpose));
        let pinball = Curve::design(Loss::Pinball(levels(alpha)));
        Self {
            curve,
            alpha,
            training: draw(settings.get(&ROWS) as usize, "training"),
            calibration: draw(1000, "calibration"),
            test: draw(2000, "test"),
            ensemble: Ensemble::new(Curve::design(Loss::Gaussian), MEMBERS, seed, "member"),
            quantile_network: Model::new(pinball, generator(seed, "quantiles")),
            steps: 0,
        }
    }

    fn is_finished(&self) -> bool {
        self.steps == STEPS
    }

    /// The ensemble's variances and mean for each input.
    pub fn gaussians(&self, x: &Array2<f64>) -> Vec<(Parts, f64)> {
        let members = self.ensemble.predict(x);
        let case = |row| {
            let gaussian = |outputs: &Array2<f64>| (outputs[(row, 0)], spread(outputs[(row, 1)]).powi(2));
            let (mut means, mut variances): (Vec<_>, Vec<_>) = members.iter().map(gaussian).unzip();
            Parts::of_numbers(&mut means, &mut variances)
        };
        (0..x.nrows()).map(case).collect()
    }

    /// The three quantiles for each input, sorted in case they cross.
    fn quantiles(&self, x: &Array2<f64>) -> Vec<[f64; 3]> {
        let outputs = self.quantile_network.predict(x);
        let case = |row| {
            let mut quantiles = [0, 1, 2].map(|at| outputs[(row, at)]);
            quantiles.sort_by(f64::total_cmp);
            quantiles
        };
        (0..x.nrows()).map(case).collect()
    }

    fn ensemble_sheet(&self) -> Sheet {
        let members = self.ensemble.predict(&self.test.x);
        let mut sheet = Sheet::new(Tab::Uncertainty).numbers("outcome", self.test.y.clone());
        for (outputs, number) in members.iter().zip(1..) {
            sheet = sheet.numbers(&format!("mean_{number}"), outputs.column(0).to_vec());
        }
        for (outputs, number) in members.iter().zip(1..) {
            let variances = outputs.column(1).mapv(|output| spread(output).powi(2));
            sheet = sheet.numbers(&format!("variance_{number}"), variances);
        }
        sheet.column("zone", self.test.x.iter().map(|&x| ZONES[intervals::zone(x)]))
    }

    fn quantile_sheet(&self) -> Sheet {
        let parts = [("calibration", &self.calibration), ("test", &self.test)];
        let quantiles = parts.map(|(_, data)| self.quantiles(&data.x)).concat();
        let outcomes = parts.iter().flat_map(|(_, data)| data.y.clone());
        let mut sheet = Sheet::new(Tab::Conformal).numbers("outcome", outcomes);
        for (at, level) in levels(self.alpha).into_iter().enumerate() {
            sheet = sheet.numbers(&format!("q{}", level as f32), quantiles.iter().map(|case| case[at]));
        }
        sheet
            .column("zone", parts.iter().flat_map(|(_, data)| &data.x).map(|&x| ZONES[intervals::zone(x)]))
            .column("split", parts.iter().flat_map(|(name, data)| vec![name; data.rows()]))
            .setting(conformal::ALPHA.name, self.alpha)
    }
}

impl Run for Regression {
    fn advance(&mut self, _: &Settings) -> Option<Progress> {
        if self.is_finished() {
            return None;
        }
        let rate = RATE * (1.0 - self.steps as f64 / STEPS as f64);
        self.ensemble.train(&self.training, STEPS_AT_A_TIME, rate);
        self.quantile_network.train(&self.training, STEPS_AT_A_TIME, rate);
        self.steps += STEPS_AT_A_TIME;
        Some(Progress::new("Training the networks", self.steps, STEPS))
    }

    fn panels(&self, _: &Settings) -> Vec<Panel> {
        view::panels(self)
    }

    fn sheet(&self, _: &Settings, name: &str) -> Option<Sheet> {
        match name {
            ENSEMBLE_SHEET => Some(self.ensemble_sheet()),
            QUANTILE_SHEET => Some(self.quantile_sheet()),
            _ => None,
        }
    }
}
