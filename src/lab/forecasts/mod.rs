//! What calibration is, how it is measured, and what an overall figure hides.

mod ece;
mod groups;
mod skill;

use super::Experiment;
use super::experiment::Simulation;

pub const EXPERIMENT: Experiment = Experiment {
    key: "forecasts",
    title: "Calibration",
    introduction: "Simulated forecasters give probabilities for events whose true chances are known, so every \
                   gap between what they said and what happened has a known cause.",
    training_keys: &[],
    viewing_keys: &[&skill::MODEL, &ece::BINS, &ece::ROWS, &groups::GROUP, &groups::THRESHOLD],
    controls: |_| Vec::new(),
    recipe: &[
        "The 5,000 days have a chance of staying dry of 20%, 40%, 60%, 80% or 95%, which averages 80%.",
        "The forecaster whose ECE is summed is perfect: each outcome is drawn with the very chance that it gave.",
        "Of 12,000 borrowers, 60% live in the city, 33% in towns and 7% in the country. The model has the true \
         chance of default for the first two, and a logit that is too low by 1 for the third.",
    ],
    start: |_| Box::new(Simulation(&[skill::panel, ece::panel, groups::panel])),
};
