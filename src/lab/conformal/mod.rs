//! From scores to decisions: intervals, sets of classes, a threshold for each group, and abstaining.

mod abstention;
mod animals;
mod groups;
mod residuals;
mod sets;

use super::Experiment;
use super::experiment::{Simulation, between, slider};
use crate::settings::key::Defaulted;
use crate::settings::{Settings, parse};
use crate::stats::Level;
use crate::view::Control;

const ALPHA: Defaulted<Level> = Defaulted {
    name: "alpha",
    default: "0.1",
    parse: |text| between(text, 0.01, 0.5).and_then(|_| parse::level(text)),
    help: "Share allowed to miss, α",
};

pub const EXPERIMENT: Experiment = Experiment {
    key: "conformal",
    title: "Intervals, sets and abstention",
    introduction: "A simulated model’s past errors decide how much room its next predictions get: an interval \
                   around a number, a set of classes, or no answer at all.",
    training_keys: &[],
    viewing_keys: &[&ALPHA, &residuals::ROWS, &groups::MONDRIAN, &abstention::THRESHOLD],
    controls: |_| Vec::new(),
    recipe: &[
        "The model of a number predicts the true curve, and errs by Gaussian noise. Coverage is measured on \
         4,000 test rows. Where there are groups, 15% of deliveries are rural, with four times the noise, and \
         2,000 rows set the thresholds.",
        "The classifier has five random logits for each photo, scaled to make some photos easy and some hard. \
         The true class is drawn from its probabilities. Sets use the LAC score and 1,000 calibration photos.",
    ],
    start: |_| Box::new(Simulation(&[residuals::panel, sets::panel, groups::panel, abstention::panel])),
};

const TEST_ROWS: usize = 4000;

fn alpha_slider(settings: &Settings) -> Control {
    slider(&ALPHA, [0.01, 0.5, 0.01], settings)
}
