//! Marginal consistency: being right on average, which is easy to reach and promises little.

mod mean;
mod online;
mod quantile;

use super::Experiment;
use super::experiment::Simulation;
use crate::settings::key::Defaulted;
use crate::settings::parse;

const MOST_ROWS: u32 = 5000;
const ROWS: Defaulted<u32> =
    Defaulted { name: "rows", default: "200", parse: parse::whole::<10, MOST_ROWS>, help: "Rows" };
const ROWS_SLIDER: [f64; 3] = [10.0, 2000.0, 10.0];

pub const EXPERIMENT: Experiment = Experiment {
    key: "marginal",
    title: "Right on average",
    introduction: "A model is marginally consistent if its predictions are right on average over everyone. \
                   One added number gets a simulated model there, for a mean or for a quantile, and a running \
                   correction does it on any sequence at all.",
    training_keys: &[],
    viewing_keys: &[&ROWS, &mean::BIAS, &quantile::QUANTILE, &online::SEQUENCE, &online::STEP],
    controls: |_| Vec::new(),
    recipe: &[
        "For the mean, each case has a true chance between 20% and 80%, and the model adds the bias to it. \
         Shifted predictions are not clipped, so the Brier score falls by exactly Δ².",
        "For the quantile, outcomes have exponential noise of mean 1, and the model predicts their mean.",
        "Online, 1,000 outcomes between 0 and 1 arrive in turn. After each, the running mean moves by the step \
         times its error. The tracked quantile moves up by 0.9 steps after a miss, and otherwise down by 0.1.",
    ],
    start: |_| Box::new(Simulation(&[mean::panel, quantile::panel, online::panel])),
};
