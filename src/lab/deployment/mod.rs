//! A deployed click model that goes wrong: noticing it, finding the cause, and mending it.

mod diagnosis;
mod windows;

use std::ops::Range;

use rand::RngExt;

use super::Experiment;
use super::experiment::Simulation;
use super::parts::{binned, normal, stream, toss};
use crate::settings::Settings;
use crate::stats::calibration::Binned;
use crate::stats::conformal::Threshold;
use crate::stats::{Level, Rows, sigmoid};

pub const EXPERIMENT: Experiment = Experiment {
    key: "deployment",
    title: "After deployment",
    introduction: "A simulated model predicts clicks on the web and in an app, 1,000 times a day for four weeks. \
                   It starts out right, with sets of outcomes that aim to cover 91%. Then the app is redesigned.",
    training_keys: &[],
    viewing_keys: &[&windows::WINDOW, &diagnosis::REMEDY],
    controls: |_| Vec::new(),
    recipe: &[
        "The first week sets the conformal threshold. From the third week on, the chance of a click in the app, \
         which has half of the traffic, is 13.5 points higher than the model says.",
        "A window raises an alert if its ECE is over 0.05 or its coverage under 86%, and chance would do as badly \
         less than once in 1,000 windows. Remedies are fitted on the third week and judged on the fourth.",
    ],
    start: |_| Box::new(Simulation(&[windows::panel, diagnosis::panel])),
};

const DAY: usize = 1000;
const WEEK: usize = 7 * DAY;
const TARGET: f64 = 0.91;
const BINS: usize = 15;

/// The rows of a week, counting from 1.
fn week(number: usize) -> Range<usize> {
    (number - 1) * WEEK..number * WEEK
}

#[derive(Clone)]
struct Log {
    p: Vec<f64>,
    y: Vec<f64>,
    is_app: Vec<bool>,
}

impl Log {
    fn new(settings: &Settings) -> Self {
        let random = &mut stream(settings, "clicks");
        let view = |row| {
            let (p, is_app) = (sigmoid(-2.4 + 0.7 * normal(random)), random.random::<bool>());
            let redesign = if is_app && row >= week(3).start { 0.135 } else { 0.0 };
            (p, toss(p + redesign, random), is_app)
        };
        let (p, y, is_app) = (0..4 * WEEK).map(view).collect();
        Self { p, y, is_app }
    }

    /// One less the probability of what happened.
    fn scores(&self, rows: Range<usize>) -> Vec<f64> {
        rows.map(|at| (self.y[at] - self.p[at]).abs()).collect()
    }

    fn threshold(&self, rows: Range<usize>) -> Threshold {
        let alpha = Level::new(TARGET).expect("it is between 0 and 1").complement();
        Threshold::fit(&self.scores(rows.clone()), Rows::first(rows.len()), alpha)
    }

    fn covered(&self, rows: Range<usize>, threshold: Threshold) -> u64 {
        self.scores(rows).into_iter().filter(|&score| threshold.covers(score)).count() as u64
    }

    fn binned(&self, rows: Range<usize>) -> Binned {
        binned(&self.p[rows.clone()], &self.y[rows], BINS)
    }
}
