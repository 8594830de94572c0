//! Inputs for the tests of calibration and recalibration.
#![allow(dead_code, reason = "each test program uses its own share of these")]

use std::fmt::Write;

use plumbline::stats::calibration::{Binning, Bins, Forecasts, Limits};
use plumbline::stats::random::{Generator, generator};
use plumbline::stats::{Rows, sigmoid, softmax};
use rand::RngExt;
use rand_distr::StandardNormal;

pub const BINS: Bins = Bins { count: 15, binning: Binning::Width };
pub const LIMITS: Limits = Limits { excellent: 0.02, poor: 0.1 };
pub const PLAIN: [(&str, &str); 2] = [("probability", "p"), ("outcome", "y")];
pub const CLASSES: [(&str, &str); 4] =
    [("logit", "logit_0"), ("logit", "logit_1"), ("logit", "logit_2"), ("outcome", "y")];

pub fn with<'a>(base: &[(&'a str, &'a str)], more: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    [base, more].concat()
}

pub fn csv(header: &str, rows: usize, mut line: impl FnMut(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |mut text, row| {
        writeln!(text, "{}", line(row)).unwrap();
        text
    })
}

fn uniform(row: usize) -> f64 {
    ((row * 104_729 + 13) % 1009) as f64 / 1009.0
}

pub fn side(row: usize) -> &'static str {
    ["calibration", "test"][row % 2]
}

/// Whole-number arithmetic, so that the reference values could be computed on the same rows in Python.
pub fn reference(rows: usize) -> String {
    csv("p,y,q,split", rows, |row| {
        let p = ((row * 7919) % 997 + 1) as f64 / 999.0;
        let rival = (p + ((row * 31) % 101 + 1) as f64 / 103.0) / 2.0;
        format!("{p},{},{rival},{}", u8::from(uniform(row) < 0.2 + 0.7 * p), side(row))
    })
}

pub fn reference_classes() -> String {
    csv("logit_0,logit_1,logit_2,y,split", 400, |row| {
        let z = [(37, 101, 20.0), (53, 103, 25.0), (71, 107, 30.0)]
            .map(|(step, cycle, scale)| (row * step % cycle) as f64 / scale);
        let class = draw_class(&mut [z[0] / 1.5, z[1] / 1.5 + 0.5, z[2] / 1.5], uniform(row));
        format!("{},{},{},{class},{}", z[0], z[1], z[2], side(row))
    })
}

pub fn draw_class(logits: &mut [f64], mut uniform: f64) -> usize {
    softmax(logits);
    let passed = logits.iter().take_while(|&&p| {
        uniform -= p;
        uniform >= 0.0
    });
    passed.count().min(logits.len() - 1)
}

pub fn normal(random: &mut Generator) -> f64 {
    random.sample(StandardNormal)
}

/// Logits are normal with this mean and sd, and the true logit is `slope` times the model's plus `bias`.
#[derive(Clone, Copy, Debug)]
pub struct World {
    pub mean: f64,
    pub sd: f64,
    pub slope: f64,
    pub bias: f64,
}

pub const COMMON: World = World { mean: -0.5, sd: 1.5, slope: 1.0, bias: 0.0 };
/// About 2% events.
pub const RARE: World = World { mean: -4.2, sd: 0.8, slope: 1.0, bias: 0.0 };

pub struct Sample {
    pub p: Vec<f64>,
    pub y: Vec<f64>,
    pub truth: Vec<f64>,
}

impl World {
    pub fn sample(self, rows: usize, random: &mut Generator) -> Sample {
        let logits: Vec<f64> = (0..rows).map(|_| self.mean + self.sd * normal(random)).collect();
        let truth: Vec<f64> = logits.iter().map(|z| sigmoid(self.slope * z + self.bias)).collect();
        let y = truth.iter().map(|&chance| f64::from(random.random_bool(chance))).collect();
        Sample { p: logits.into_iter().map(sigmoid).collect(), y, truth }
    }

    pub fn csv(self, rows: usize, seed: u64) -> String {
        let sample = self.sample(rows, &mut generator(seed, "file"));
        csv("p,y", rows, |row| format!("{},{}", sample.p[row], sample.y[row]))
    }
}

impl Sample {
    pub fn forecasts(&self) -> Forecasts<'_> {
        Forecasts::new(&self.p, &self.y)
    }

    pub fn rows(&self) -> Rows<'static> {
        Rows::first(self.p.len())
    }
}

/// The share of seeded trials in which something happens.
pub fn share(trials: usize, mut happens: impl FnMut(&mut Generator) -> bool) -> f64 {
    let mut random = generator(1, "trials");
    (0..trials).filter(|_| happens(&mut random)).count() as f64 / trials as f64
}

/// Files on which some statistic has no value.
pub const DEGENERATE: &[&str] = &[
    "p,y\n.3,1\n",
    "p,y\n.3,0\n.6,0\n.2,0\n.7,0\n",
    "p,y\n.3,1\n.6,1\n.2,1\n.7,1\n",
    "p,y\n.5,1\n.5,0\n.5,1\n.5,0\n.5,0\n.5,1\n.5,1\n.5,0\n",
    "p,y\n0,0\n1,1\n0,0\n1,1\n0,0\n1,1\n1,1\n0,0\n",
    "p,y\n0,1\n1,0\n0,1\n1,0\n0,1\n1,0\n1,0\n0,1\n",
    "p,y\n0,0\n0,0\n0,1\n0,0\n",
    "p,y\n1,1\n1,1\n1,1\n1,1\n",
    "p,y\n.1,0\n.2,0\n.3,0\n.4,0\n.6,1\n.7,1\n.8,1\n.9,1\n",
    "p,y\n1e-300,0\n1e-200,0\n1e-310,1\n.9999999999999999,1\n.5,.5\n.5,0\n",
];
