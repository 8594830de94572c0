//! Intervals from the quantile network, as they are and with a conformal correction, and how they fare.

use super::{GAP, Regression};
use crate::lab::grades::{average, coverage};
use crate::lab::learning::Data;
use crate::stats::Rows;
use crate::stats::conformal::{Coverage, Threshold};

/// Four stretches of x that hold equally many points.
pub const ZONES: [&str; 4] = ["far left", "near left", "near right", "far right"];

pub(super) fn zone(x: f64) -> usize {
    let half_way = GAP.midpoint(1.0);
    [-half_way, 0.0, half_way].partition_point(|&edge| edge < x)
}

#[derive(Clone, Copy, PartialEq)]
pub enum IntervalMethod {
    /// The outer quantiles, with no correction.
    Quantiles,
    /// The median, give or take one conformal threshold.
    Constant,
    /// The outer quantiles, each moved by one conformal threshold (Romano, Patterson and Candès 2019).
    Cqr,
}

impl IntervalMethod {
    fn start(self, [lower, median, upper]: [f64; 3]) -> (f64, f64) {
        if self == Self::Constant { (median, median) } else { (lower, upper) }
    }
}

pub struct Assessment {
    method: IntervalMethod,
    /// How far each end moves outwards.
    pub correction: f64,
    pub overall: Coverage,
    pub zones: [Coverage; 4],
    pub width: f64,
}

impl Assessment {
    pub fn interval(&self, quantiles: [f64; 3]) -> (f64, f64) {
        widened(self.method.start(quantiles), self.correction)
    }

    /// The zone with the least coverage, if that is under the target beyond chance and by enough to matter.
    pub fn failing_zone(&self) -> Option<usize> {
        let failing = (0..ZONES.len()).filter(|&at| self.zones[at].is_too_low(0.05 / ZONES.len() as f64));
        failing.min_by(|&a, &b| self.zones[a].share.value.total_cmp(&self.zones[b].share.value))
    }
}

/// An interval whose ends would cross is empty.
fn widened((lower, upper): (f64, f64), correction: f64) -> (f64, f64) {
    let middle = lower.midpoint(upper);
    ((lower - correction).min(middle), (upper + correction).max(middle))
}

impl Regression {
    pub fn assess(&self, method: IntervalMethod) -> Assessment {
        let starts = |data: &Data| self.quantiles(&data.x).into_iter().map(|case| method.start(case));
        let scores = |data: &Data| -> Vec<f64> {
            starts(data).zip(&data.y).map(|((lower, upper), y)| (lower - y).max(y - upper)).collect()
        };
        let threshold =
            Threshold::fit(&scores(&self.calibration), Rows::first(self.calibration.rows()), self.alpha);
        let correction = if method == IntervalMethod::Quantiles { 0.0 } else { threshold.value };
        let (scores, test) = (scores(&self.test), Rows::first(self.test.rows()));
        let coverage = |rows| coverage(rows, |at| scores[at] <= correction, threshold, self.alpha);
        let zones = test.partition(ZONES.len(), |at| zone(self.test.x[(at, 0)]) as u32);
        let widths = starts(&self.test).map(|start| widened(start, correction)).map(|(low, high)| high - low);
        Assessment {
            method,
            correction,
            overall: coverage(test),
            zones: std::array::from_fn(|at| coverage(test.pick(&zones[at]))),
            width: average(widths),
        }
    }
}
