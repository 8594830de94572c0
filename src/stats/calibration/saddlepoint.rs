//! The distribution of a sum of independent absolute values, such as n × ECE under a calibrated model.
//!
//! Simulation cannot reach the tiny levels that a thousand groups call for, so tails come from
//! Barndorff-Nielsen's saddlepoint formula, with Daniels's correction for sums that move in steps.

use std::f64::consts::{FRAC_2_PI, TAU};

use super::chance::Chance;
use crate::stats::tails::normal_above;

#[derive(Default)]
pub(super) struct AbsoluteSum {
    /// The sd of a centred normal, and how many copies of it enter.
    normals: Vec<(f64, f64)>,
    /// Values and their probabilities, the largest value first.
    discrete: Vec<Vec<(f64, f64)>>,
    /// The largest jump that one outcome makes.
    step: f64,
}

/// The cumulant generating function at a tilt, and its two derivatives.
#[derive(Clone, Copy, Default)]
struct Tilted {
    tilt: f64,
    cumulant: f64,
    mean: f64,
    variance: f64,
}

impl AbsoluteSum {
    pub fn add_normal(&mut self, sd: f64, copies: f64) {
        if sd > 0.0 {
            self.normals.push((sd, copies));
        }
    }

    pub fn add(&mut self, chance: &Chance) {
        let binomial = match chance {
            Chance::Normal { sd } => return self.add_normal(*sd, 1.0),
            Chance::Binomial(binomial) => binomial,
        };
        // Neighbouring values are merged at their mean, so a wide bin costs no more than a narrow one.
        let outcomes = binomial.outcomes();
        let width = binomial.step.abs() * (outcomes.len() as f64 / 64.0).max(0.5);
        let mut merged: Vec<(f64, f64)> = Vec::new();
        for (excess, probability) in outcomes {
            let place = (excess.abs() / width) as usize;
            merged.resize(merged.len().max(place + 1), (0.0, 0.0));
            merged[place].0 += probability * excess.abs();
            merged[place].1 += probability;
        }
        let kept = merged.into_iter().rev().filter(|&(_, probability)| probability > 0.0);
        self.discrete.push(kept.map(|(sum, probability)| (sum / probability, probability)).collect());
        self.step = self.step.max(binomial.step.abs());
    }

    pub fn mean(&self) -> f64 {
        let normal: f64 = self.normals.iter().map(|(sd, copies)| copies * sd * FRAC_2_PI.sqrt()).sum();
        normal + self.discrete.iter().flatten().map(|(value, probability)| value * probability).sum::<f64>()
    }

    /// P(sum ≥ `seen`). It is 1 up to the mean, where no test would care.
    pub fn tail(&self, seen: f64) -> f64 {
        let centre = self.at(0.0);
        if seen <= centre.mean * (1.0 + 1e-9) {
            return 1.0;
        }
        if centre.variance <= 0.0 {
            return 0.0;
        }
        let start = (seen - centre.mean) / centre.variance;
        self.tail_from(self.solve(start, |at| (at.mean - seen, at.variance)), seen)
    }

    /// The value whose tail is `level`, for a level well under a half.
    pub fn upper_quantile(&self, level: f64) -> f64 {
        let centre = self.at(0.0);
        if centre.variance <= 0.0 {
            return centre.mean;
        }
        let miss = |at: Tilted| {
            let slope = at.tilt * at.variance + 0.8 * at.variance.sqrt();
            (level.ln() - self.tail_from(at, at.mean).max(1e-300).ln(), slope)
        };
        self.solve(1.5 / centre.variance.sqrt(), miss).mean
    }

    /// Newton's method on a rising function of the tilt, which gives its value and slope, kept in a bracket.
    fn solve(&self, start: f64, function: impl Fn(Tilted) -> (f64, f64)) -> Tilted {
        // A sum of bounded terms has a largest value, which only an infinite tilt would reach.
        let steepest = if self.normals.is_empty() { 60.0 / self.step } else { f64::INFINITY };
        let (mut low, mut high) = (0.0, steepest);
        let mut at = self.at(start.min(if self.step > 0.0 { 2.0 / self.step } else { start }));
        for _ in 0..40 {
            let (value, slope) = function(at);
            *(if value < 0.0 { &mut low } else { &mut high }) = at.tilt;
            let next = at.tilt - value / slope;
            if (next - at.tilt).abs() <= 1e-4 * at.tilt || high - low <= 1e-3 * low {
                break;
            }
            let reach = high.min(8.0 * at.tilt);
            at = self.at(if next > low && next < reach { next } else { (low + reach) / 2.0 });
        }
        at
    }

    fn tail_from(&self, at: Tilted, seen: f64) -> f64 {
        let exponent = (at.tilt * seen - at.cumulant).max(0.0);
        let chernoff_bound = (-exponent).exp();
        let root = (2.0 * exponent).sqrt();
        let rate = if self.step > 0.0 { -(-at.tilt * self.step).exp_m1() / self.step } else { at.tilt };
        let deviate = root + (rate * at.variance.sqrt() / root).ln() / root;
        if deviate.is_finite() { normal_above(deviate).min(chernoff_bound) } else { chernoff_bound }
    }

    fn at(&self, tilt: f64) -> Tilted {
        let mut sum = Tilted { tilt, ..Tilted::default() };
        for &(sd, copies) in &self.normals {
            let x = sd * tilt;
            let below = normal_above(-x);
            let hazard = (-x * x / 2.0).exp() / TAU.sqrt() / below;
            sum.cumulant += copies * (x * x / 2.0 + (2.0 * below).ln());
            sum.mean += copies * sd * (x + hazard);
            sum.variance += copies * sd * sd * (1.0 - hazard * (x + hazard));
        }
        for values in &self.discrete {
            let largest = values[0].0;
            let (mut total, mut first, mut second) = (0.0, 0.0, 0.0);
            for &(value, probability) in values {
                let short = value - largest;
                let height = probability * (tilt * short).exp();
                total += height;
                first += height * short;
                second += height * short * short;
            }
            sum.cumulant += tilt * largest + total.ln();
            sum.mean += largest + first / total;
            sum.variance += (second / total - (first / total).powi(2)).max(0.0);
        }
        sum
    }
}
