//! The log replayed under the static threshold and the two adaptive ones.

use std::iter::Sum;
use std::sync::Arc;

use itertools::Itertools;
use strum::AsRefStr;

use super::Timeline;
use super::reading::static_threshold;
use crate::report::Context;
use crate::report::conformal::{Scores, scores};
use crate::settings::conformal::ALPHA;
use crate::settings::monitoring::{GAMMA, STEP};
use crate::stats::conformal::SortedScores;
use crate::stats::monitoring::{Aci, Featureless, OnlineThreshold, Tracker};
use crate::stats::{Rows, StatResult, Undefined, mean};

/// Each repeat of a counted row moves the threshold, so each is a step of the replay.
const MOST_STEPS: u64 = 30_000_000;

#[derive(Clone, Copy, Debug, PartialEq, AsRefStr)]
#[strum(serialize_all = "lowercase")]
pub enum ThresholdRule {
    Static,
    Tracking,
    Aci,
}

impl ThresholdRule {
    pub const ALL: [Self; 3] = [Self::Static, Self::Tracking, Self::Aci];
}

/// Sums over replayed rows. Thresholds and sizes are summed where they are finite.
#[derive(Clone, Copy, Default)]
pub struct ReplaySums {
    pub rows: u64,
    covered: u64,
    unbounded: u64,
    thresholds: (f64, u64),
    sizes: (f64, u64),
}

pub struct Run {
    pub method: ThresholdRule,
    pub by_period: Vec<ReplaySums>,
    pub total: ReplaySums,
    /// The most that long-run coverage can differ from its target.
    pub bound: StatResult<f64>,
}

pub struct Adapting {
    pub step: f64,
    /// In the order of [`ThresholdRule::ALL`].
    pub runs: [Run; 3],
    pub featureless: Featureless,
    /// The model's own mean error and mean squared error on the same rows.
    pub model_errors: (f64, f64),
}

impl ReplaySums {
    pub fn coverage(&self) -> StatResult<f64> {
        average((self.covered as f64, self.rows), "no rows")
    }

    /// The share of rows whose threshold was infinite.
    pub fn unbounded(&self) -> StatResult<f64> {
        average((self.unbounded as f64, self.rows), "no rows")
    }

    pub fn threshold(&self) -> StatResult<f64> {
        average(self.thresholds, "no finite threshold")
    }

    pub fn size(&self) -> StatResult<f64> {
        average(self.sizes, "no bounded prediction")
    }
}

fn average((sum, count): (f64, u64), reason: &'static str) -> StatResult<f64> {
    if count > 0 { Ok(sum / count as f64) } else { Err(Undefined::new(reason)) }
}

impl<'a> Sum<&'a Self> for ReplaySums {
    fn sum<I: Iterator<Item = &'a Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            rows: a.rows + b.rows,
            covered: a.covered + b.covered,
            unbounded: a.unbounded + b.unbounded,
            thresholds: (a.thresholds.0 + b.thresholds.0, a.thresholds.1 + b.thresholds.1),
            sizes: (a.sizes.0 + b.sizes.0, a.sizes.1 + b.sizes.1),
        })
    }
}

pub fn adapting(cx: &Context) -> Arc<StatResult<Adapting>> {
    cx.cached("", || {
        let (timeline, scores, alpha) = (cx.section::<Timeline>(), scores(cx), cx.get(&ALPHA));
        let mut rows = cx.predictions.rows();
        rows.weight = None;
        let (whole_reference, later) =
            (rows.pick(&timeline.log.whole_reference), rows.pick(&timeline.mature));
        if later.total() > MOST_STEPS {
            return Err(Undefined::new(format!("a replay takes at most {MOST_STEPS} rows, counts included")));
        }
        let scored = scores.usable(whole_reference);
        let (reference, score) = (rows.pick(&scored), |case: usize| scores.value(case));
        // An unbounded interval scores −∞, which says nothing of the scale of the scores.
        let finite = reference.filter(|case| score(case).is_finite());
        let middle = mean(rows.pick(&finite), score).map_err(|_| Undefined::new("no reference rows"))?;
        let variance = mean(rows.pick(&finite), |case| (score(case) - middle).powi(2))?;
        let step = cx.get(&STEP).unwrap_or_else(|| Tracker::default_step(variance));
        let (sorted, mut fixed) = (SortedScores::new(scores.values(), reference), static_threshold(cx));
        // An infinite threshold could never come down, so with too few rows tracking starts at the largest score.
        let start = Some(fixed.value.min(sorted.kth(sorted.rows()))).filter(|start| start.is_finite());
        let mut tracker = Tracker::new(start.unwrap_or(middle), step, alpha);
        let mut aci = Aci::new(&sorted, cx.get(&GAMMA), alpha);
        let replay = Replay { timeline: &timeline, scores: &scores, rows };
        let mut runs = [
            replay.run(ThresholdRule::Static, &mut fixed),
            replay.run(ThresholdRule::Tracking, &mut tracker),
            replay.run(ThresholdRule::Aci, &mut aci),
        ];
        let steps =
            Some(runs[0].total.rows).filter(|&steps| steps > 0).ok_or(Undefined::new("no later rows"))?;
        let all_scores =
            reference.iter().chain(later.iter()).map(|row| score(row.at)).filter(|score| !score.is_nan());
        let range = all_scores.minmax().into_option().map_or(0.0, |(low, high)| high - low);
        let range =
            Some(range).filter(|range| range.is_finite()).ok_or(Undefined::new("some scores are infinite"));
        runs[1].bound = range.map(|range| tracker.bound(range, steps));
        runs[2].bound = Ok(aci.bound(steps));
        let (predicted, y) = cx.predicted_and_observed();
        let error = |case: usize| y[case] - predicted[case];
        let model_errors = (mean(later, error)?, mean(later, |case| error(case).powi(2))?);
        Ok(Adapting {
            step,
            runs,
            featureless: Featureless::replay(&y, whole_reference, later, alpha)?,
            model_errors,
        })
    })
}

struct Replay<'a> {
    timeline: &'a Timeline,
    scores: &'a Scores,
    rows: Rows<'a>,
}

impl Replay<'_> {
    fn run(&self, method: ThresholdRule, online: &mut dyn OnlineThreshold) -> Run {
        let periods = self.timeline.periods.iter();
        let by_period: Vec<ReplaySums> =
            periods.map(|period| self.tally(&self.timeline.mature[period.mature.clone()], online)).collect();
        let bound = Err(Undefined::new("none once the rows drift"));
        Run { method, total: by_period.iter().sum(), by_period, bound }
    }

    fn tally(&self, cases: &[u32], online: &mut dyn OnlineThreshold) -> ReplaySums {
        let add_if_finite = |(sum, count): &mut (f64, u64), value: f64| {
            if value.is_finite() {
                (*sum, *count) = (*sum + value, *count + 1);
            }
        };
        let mut tally = ReplaySums::default();
        for row in self.rows.pick(cases).iter().filter(|row| !self.scores.value(row.at).is_nan()) {
            for _ in 0..row.count as u64 {
                let threshold = online.threshold();
                tally.rows += 1;
                tally.covered += u64::from(online.meet(self.scores.value(row.at)));
                tally.unbounded += u64::from(threshold == f64::INFINITY);
                add_if_finite(&mut tally.thresholds, threshold);
                add_if_finite(&mut tally.sizes, self.scores.size(row.at, threshold));
            }
        }
        tally
    }
}
