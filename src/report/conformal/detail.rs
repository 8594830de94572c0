//! What the Conformal tab adds to the headline: every level, every score, and coverage by size and prediction.

use std::rc::Rc;

use super::evaluation::{BINS_LEVEL, Evaluation, Slice, flag};
use super::fitted::{Design, Fitted, design};
use super::scores::{Measure, available, chosen_score};
use crate::predictions::Model;
use crate::report::regression::centre;
use crate::report::{Context, Section};
use crate::settings::conformal::{ALPHA, Score};
use crate::stats::conformal::coverage_at_levels;
use crate::stats::regression::{Grid, Histogram, equal_bins};
use crate::stats::{Level, Maybe, Rows, mean};

const BARS: usize = 24;
const BINS: usize = 8;

/// The coverage achieved at targets from 5% to 99%, each with its α. Empty without test rows.
pub struct Curve(pub Vec<(Level, f64)>);

impl Section for Curve {
    fn compute(cx: &Context) -> Self {
        let design = design(cx);
        if design.test().is_empty() {
            return Self(Vec::new());
        }
        let percents = [95, 90, 80, 70, 60, 50, 40, 30, 25, 20, 15, 10, 5, 2, 1];
        let alphas: Vec<Level> =
            percents.iter().filter_map(|&alpha| Level::new(f64::from(alpha) / 100.0)).collect();
        let stratum = |case| design.stratum(case);
        let achieved =
            coverage_at_levels(&design.scores.values, design.calibration(), design.test(), stratum, &alphas);
        Self(alphas.into_iter().zip(achieved).collect())
    }
}

/// The scores of all calibration rows.
pub struct ScoreHistogram(pub Option<Histogram>);

impl Section for ScoreHistogram {
    fn compute(cx: &Context) -> Self {
        let design = design(cx);
        let cases: Vec<u32> = design.calibration().flat_map(Rows::iter).map(|row| row.at as u32).collect();
        let rows = design.calibration().next().map(|rows| rows.pick(&cases));
        Self(rows.and_then(|rows| Histogram::new(rows, BARS, |case| design.scores.values[case])))
    }
}

/// Test rows with similar values of something known at prediction time.
pub struct Bin {
    /// The mean of that value.
    pub middle: f64,
    pub slice: Slice,
}

pub struct Conditional {
    /// The distribution of set sizes or widths.
    pub sizes: Option<Histogram>,
    /// Empty sets are left out, since they miss by definition.
    pub by_size: Vec<Bin>,
    /// By the event's probability, the top label's confidence or the predicted number.
    pub by_prediction: Vec<Bin>,
}

impl Section for Conditional {
    fn compute(cx: &Context) -> Self {
        let evaluation = cx.section::<Evaluation>();
        let (fitted, test) = (&evaluation.fitted, evaluation.fitted.design.test());
        let size = |case: usize| f64::from(evaluation.sizes[case]);
        let bins = |parts: Vec<Vec<u32>>, value: &dyn Fn(usize) -> f64| -> Vec<Bin> {
            let bin = |part: &Vec<u32>| {
                let rows = test.pick(part);
                Some(Bin { middle: mean(rows, value).ok()?, slice: Slice::measure(fitted, rows, size) })
            };
            parts.iter().filter_map(bin).collect()
        };
        let sized = test.filter(|case| size(case) > 0.0 && size(case).is_finite());
        let (sizes, parts) = match fitted.design.scores.measure {
            Measure::Width => (Histogram::new(test, BARS, size), equal_bins(test.pick(&sized), BINS, size)),
            Measure::SetSize => {
                let largest = test.iter().map(|row| size(row.at) as usize).max().unwrap_or(0);
                let parts = match largest {
                    ..=BINS => test.pick(&sized).partition(largest + 1, |case| size(case) as u32),
                    _ => equal_bins(test.pick(&sized), BINS, size),
                };
                (Some(Histogram::on(Grid::of_whole_numbers(largest.max(2), BARS), test, size)), parts)
            }
            Measure::Deferred => (None, Vec::new()),
        };
        let predicted = match &cx.predictions.model {
            Model::Numeric(model) => centre(model),
            model => Rc::clone(&model.event().expect("a classifier has an event").p),
        };
        let mut by_size = bins(parts, &size);
        let mut by_prediction = bins(equal_bins(test, BINS, |case| predicted[case]), &|case| predicted[case]);
        flag(by_size.iter_mut().chain(&mut by_prediction).map(|bin| &mut bin.slice), BINS_LEVEL);
        Self { sizes, by_size, by_prediction }
    }
}

/// How one score fares on the test rows.
pub struct Contender {
    pub score: Score,
    pub overall: Slice,
    pub empty: Maybe<f64>,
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
                let fitted = Fitted::new(Rc::new(Design::new(cx, score)), cx.get(&ALPHA));
                Rc::new(Evaluation::new(cx, Rc::new(fitted)))
            };
            let mut slices = evaluation.ranked_slices().into_iter().map(|(_, _, slice)| slice);
            let lowest = slices.find(|slice| slice.rows >= ROWS_TO_TELL).cloned();
            Contender { score, overall: evaluation.overall.clone(), empty: evaluation.empty.clone(), lowest }
        };
        Self(available(&cx.predictions.model).into_iter().map(contender).collect())
    }
}
