//! Points that arrive one by one, and whose noise changes on the way.

use std::ops::Range;

use super::{CURVE, Guarantee, SHIFT, STEP, predictions, scores};
use crate::lab::Sheet;
use crate::lab::grades::{average, coverage};
use crate::lab::learning::Data;
use crate::lab::worlds::Curve;
use crate::settings::{Settings, columns, monitoring};
use crate::stats::Rows;
use crate::stats::conformal::{Coverage, Threshold};
use crate::stats::monitoring::{Aci, OnlineThreshold};
use crate::stats::random::generator;
use crate::view::Tab;

pub const BEFORE: Range<usize> = 0..1000;
pub const AFTER: Range<usize> = 1000..3000;
/// How many points each stretch of the picture sums up.
pub const WINDOW: usize = 200;

/// How a rule fared at each point of the stream.
pub struct Replay {
    thresholds: Vec<f64>,
    hits: Vec<bool>,
}

impl Replay {
    fn new(mut rule: impl OnlineThreshold, scores: &[f64]) -> Self {
        let (thresholds, hits) = scores.iter().map(|&score| (rule.threshold(), rule.meet(score))).unzip();
        Self { thresholds, hits }
    }

    pub fn share(&self, points: Range<usize>) -> f64 {
        average(self.hits[points].iter().map(|&hit| f64::from(hit)))
    }

    /// The threshold that met a point, if it was finite.
    pub fn threshold(&self, point: usize) -> Option<f64> {
        Some(self.thresholds[point]).filter(|reach| reach.is_finite())
    }

    pub fn after_shift(&self) -> f64 {
        self.share(AFTER)
    }

    /// The share of the intervals after the shift that hold every number.
    pub fn unbounded(&self) -> f64 {
        average(self.thresholds[AFTER].iter().map(|&threshold| f64::from(threshold == f64::INFINITY)))
    }
}

impl Guarantee {
    fn stream(&self, settings: &Settings) -> Data {
        let shifted = Curve { noise: CURVE.noise * settings.get(&SHIFT), ..CURVE };
        let random = &mut generator(self.seed, "stream");
        Data::from_cases((0..AFTER.end).map(|at| if at < AFTER.start { CURVE } else { shifted }.case(random)))
    }

    pub(super) fn threshold(&self) -> Threshold {
        self.reference(self.latest()).threshold(self.alpha)
    }

    /// With the fixed threshold, and with ACI.
    pub fn replays(&self, settings: &Settings) -> [Replay; 2] {
        let (scores, reference) =
            (scores(&self.model, &self.stream(settings)), self.reference(self.latest()));
        let aci = Aci::new(&reference, settings.get(&STEP), self.alpha);
        [Replay::new(self.threshold(), &scores), Replay::new(aci, &scores)]
    }

    /// The fixed threshold's coverage after the shift, against what exchangeable points would show.
    pub(super) fn coverage_after(&self, fixed: &Replay) -> Coverage {
        let hits = &fixed.hits[AFTER];
        coverage(Rows::first(hits.len()), |at| hits[at], self.threshold(), self.alpha)
    }

    pub(super) fn stream_sheet(&self, settings: &Settings) -> Sheet {
        let calibration = self.population.select(&self.set(self.latest()));
        let parts = [("calibration", calibration), ("test", self.stream(settings))];
        Sheet::new(Tab::Monitor)
            .numbers("outcome", parts.iter().flat_map(|(_, data)| data.y.clone()))
            .numbers("prediction", parts.iter().flat_map(|(_, data)| predictions(&self.model, data)))
            .column("split", parts.iter().flat_map(|(name, data)| vec![name; data.rows()]))
            .setting(columns::TIME.name, columns::ROW_ORDER)
            .setting(monitoring::WINDOW.name, WINDOW)
    }
}
