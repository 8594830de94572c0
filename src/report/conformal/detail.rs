//! What the Conformal tab adds to the headline: every level, every score, and coverage by size and prediction.

use std::sync::Arc;

use super::evaluation::{BINS_LEVEL, Evaluation, Slice, flag};
use super::fitted::{Fitted, design, design_for};
use super::scores::{Measure, available, chosen_score};
use crate::report::{Context, Section};
use crate::settings::conformal::{ALPHA, Score};
use crate::stats::conformal::{CoverageDistribution, coverage_at_levels};
use crate::stats::regression::{Grid, Histogram, Sketch, tally};
use crate::stats::{Level, Rows, StatResult, part_of};

const BARS: usize = 24;
const BINS: usize = 8;

pub struct Target {
    pub wanted: f64,
    pub achieved: f64,
    /// The central 95% of what exchangeable rows would achieve.
    pub band: (f64, f64),
}

/// Targets from 5% to 99%. Empty without test rows.
pub struct Curve(pub Vec<Target>);

impl Section for Curve {
    fn compute(cx: &Context) -> Self {
        let design = design(cx);
        let Some(distribution) = distribution(cx) else { return Self(Vec::new()) };
        let percents = [95, 90, 80, 70, 60, 50, 40, 30, 25, 20, 15, 10, 5, 2, 1];
        let alphas: Vec<Level> =
            percents.iter().filter_map(|&alpha| Level::new(f64::from(alpha) / 100.0)).collect();
        let stratum = |case| design.stratum(case);
        let achieved =
            coverage_at_levels(design.scores.values(), design.calibration(), design.test(), stratum, &alphas);
        let target = |(alpha, achieved): (Level, f64)| Target {
            wanted: alpha.complement().value(),
            achieved,
            band: distribution.band(alpha),
        };
        Self(alphas.into_iter().zip(achieved).map(target).collect())
    }
}

/// Only clusters make it depend on α, so without them the curve outlasts a change of α.
fn distribution(cx: &Context) -> Option<CoverageDistribution> {
    let design = design(cx);
    let test = design.test();
    if test.cluster.is_some() {
        return cx
            .section::<Evaluation>()
            .overall
            .coverage
            .clone()
            .ok()
            .map(|coverage| coverage.distribution);
    }
    let tested = tally(test, design.calibration().count(), |case| design.stratum(case));
    let strata = design.calibration().zip(tested).map(|(rows, tested)| (rows.total(), tested.share));
    (!test.is_empty()).then(|| CoverageDistribution::new(strata, test.effective_size()))
}

/// The scores of all calibration rows.
pub struct ScoreHistogram(pub Option<Histogram>);

impl Section for ScoreHistogram {
    fn compute(cx: &Context) -> Self {
        let design = design(cx);
        let cases: Vec<u32> = design.calibration().flat_map(Rows::iter).map(|row| row.at as u32).collect();
        let rows = design.calibration().next().map(|rows| rows.pick(&cases));
        Self(
            rows.and_then(|rows| {
                Histogram::new(rows, BARS, cx.least_rows(), |case| design.scores.value(case))
            }),
        )
    }
}

/// The distribution of set sizes or widths on the test rows.
pub struct Sizes(pub Option<Histogram>);

impl Section for Sizes {
    fn compute(cx: &Context) -> Self {
        let evaluation = cx.section::<Evaluation>();
        let (design, size) = (&evaluation.fitted.design, |case| evaluation.results.size(case));
        Self(match design.scores.measure {
            Measure::Width => Histogram::new(design.test(), BARS, cx.least_rows(), size),
            Measure::SetSize => {
                let (test, least) = (design.test(), cx.least_rows());
                let sketch = cx.is_pooled().then(|| Sketch::new(test, size)).flatten();
                let largest = match sketch {
                    Some(sketch) => Some(sketch.quantile(1.0 - least as f64 / test.total() as f64) as usize),
                    None => test.iter().map(|row| size(row.at) as usize).max(),
                };
                largest.map(|largest| {
                    Histogram::on(Grid::of_whole_numbers(largest.max(2), BARS), test, least, size)
                })
            }
            Measure::Deferred => None,
        })
    }
}

/// The width that would give every row the same guarantee, beside intervals that vary under one threshold.
pub fn constant_width(cx: &Context) -> Option<f64> {
    let design = design(cx);
    let varies = matches!(design.scores.score, Score::Cqr | Score::ScaledCqr | Score::Normalized);
    let rival = (varies && design.named_strata().is_none()).then(|| {
        cx.cached("constant width", || Fitted::new(design_for(cx, Score::Residual), cx.get(&ALPHA)))
    })?;
    Some(2.0 * rival.thresholds[0].value).filter(|width| width.is_finite())
}

/// Test rows with similar values of something known at prediction time.
pub struct Bin {
    /// The mean of that value.
    pub middle: f64,
    pub slice: Slice,
}

pub struct Conditional {
    /// Empty sets are left out, since they miss by definition.
    pub by_size: Vec<Bin>,
    /// By the event's probability, the top label's confidence or the predicted number.
    pub by_prediction: Vec<Bin>,
}

impl Section for Conditional {
    fn compute(cx: &Context) -> Self {
        let evaluation = cx.section::<Evaluation>();
        let size = |case| Some(evaluation.results.size(case)).filter(|&size| size > 0.0).unwrap_or(f64::NAN);
        let mut by_size = match evaluation.fitted.design.scores.measure {
            Measure::Deferred => Vec::new(),
            _ => bins(cx, &evaluation, size),
        };
        let (predicted, _) = cx.predicted_and_observed();
        let mut by_prediction = bins(cx, &evaluation, |case| predicted[case]);
        flag(
            by_size.iter_mut().chain(&mut by_prediction).map(|bin| &mut bin.slice),
            BINS_LEVEL,
            evaluation.results.widening,
        );
        Self { by_size, by_prediction }
    }
}

/// Near-equal bins of the test rows whose value is finite.
fn bins(cx: &Context, evaluation: &Evaluation, value: impl Fn(usize) -> f64) -> Vec<Bin> {
    let test = evaluation.fitted.design.test();
    let Some(sketch) = Sketch::new(test, &value) else { return Vec::new() };
    let mut cuts = sketch.cuts(BINS);
    if cx.is_pooled() {
        let place = |case| {
            Some(value(case)).filter(|own| own.is_finite()).map_or(usize::MAX, |own| part_of(&cuts, own))
        };
        let bars = tally(test, cuts.len() + 1, place).into_iter().enumerate().collect::<Vec<_>>();
        let ends = cx.runs(&bars, |(_, bar)| bar.rows).into_iter().map(|run| run[run.len() - 1].0);
        cuts = ends.filter_map(|end| cuts.get(end).copied()).collect();
    }
    let bin = |value: f64| value.is_finite().then(|| part_of(&cuts, value));
    let mut sums = vec![(0.0, 0.0); cuts.len() + 1];
    for (row, value) in test.iter().map(|row| (row, value(row.at))) {
        if let Some((sum, mass)) = bin(value).map(|bin| &mut sums[bin]) {
            *sum += row.mass() * value;
            *mass += row.mass();
        }
    }
    let code = |case| bin(value(case)).map_or(u32::MAX, |bin| bin as u32);
    let slices = evaluation.results.slices(sums.len(), code).into_iter().zip(sums);
    let filled = slices.filter(|(slice, _)| slice.rows >= cx.least_rows());
    filled.map(|(slice, (sum, mass))| Bin { middle: sum / mass, slice }).collect()
}

/// How one score fares on the test rows.
pub struct Contender {
    pub score: Score,
    pub overall: Slice,
    pub empty: StatResult<f64>,
    /// The least covered of the groups and classes that are large enough to tell.
    pub lowest: Option<Slice>,
}

/// Every score that the columns allow, with the same rows, α and strata.
pub struct Comparison(pub Vec<Contender>);

/// Coverage of fewer rows than this is mostly noise.
pub const ROWS_TO_TELL: u64 = 30;

impl Section for Comparison {
    fn compute(cx: &Context) -> Self {
        let contender = |score| {
            let evaluation = if score == chosen_score(cx) {
                cx.section::<Evaluation>()
            } else {
                let fitted = Fitted::new(design_for(cx, score), cx.get(&ALPHA));
                Arc::new(Evaluation::new(cx, Arc::new(fitted)))
            };
            let mut slices = evaluation.ranked_slices().into_iter().map(|(_, _, slice)| slice);
            let lowest = slices.find(|slice| slice.rows >= ROWS_TO_TELL).cloned();
            Contender { score, overall: evaluation.overall.clone(), empty: evaluation.empty.clone(), lowest }
        };
        Self(available(&cx.predictions.model).into_iter().map(contender).collect())
    }
}
