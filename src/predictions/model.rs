//! The kinds of prediction.

use std::sync::Arc;

use super::matrix::Matrix;
use crate::stats::calibration::RowScores;
use crate::stats::forecasts::Draws;
use crate::stats::survival::FollowUp;
use crate::stats::{Level, finite_logits, softmax};
use crate::table::Values;

#[derive(Clone)]
pub enum Model {
    /// The probability of one event. Two class columns also come out as this.
    Binary(Binary),
    /// A score for each of three or more classes.
    Classes(Classes),
    /// Only the predicted class and its confidence.
    TopLabel(TopLabel),
    /// The risk of one event by a horizon, where some rows leave follow-up before it.
    Censored(Censored),
    /// A prediction of a number.
    Numeric(Numeric),
}

/// A probability and whether the thing happened.
#[derive(Clone)]
pub struct Event {
    /// In [0, 1].
    pub p: Values,
    /// In [0, 1]: mostly 0 or 1, but a binary outcome may be a draw, such as 0.5.
    pub y: Values,
    /// Finite logits, when a binary model came as logits.
    pub logit: Option<Values>,
}

impl Event {
    /// What to rank by. Logits come first, since 40 and 50 both round to p = 1.
    pub fn ranking(&self) -> &[f64] {
        self.logit.as_ref().unwrap_or(&self.p)
    }
}

#[derive(Clone)]
pub struct Binary {
    pub event: Event,
    /// The names of the negative and the positive class.
    pub names: [String; 2],
}

#[derive(Clone)]
pub struct Censored {
    /// Its `y` holds pseudo-values, which may lie outside 0 to 1. They serve searches and screens. A figure on part of
    /// the rows must allow for that part's own censoring, and so comes from `follow_up`.
    pub risk: Event,
    pub follow_up: Arc<FollowUp>,
    pub horizon: f64,
    /// The unit of which every time is a multiple, if so few reach the horizon that any rounding matters.
    pub step: Option<f64>,
    /// The status of the event, and those of any competing events.
    pub event: String,
    pub competing: Vec<String>,
}

#[derive(Clone)]
pub struct Classes {
    pub top: Event,
    pub names: Vec<String>,
    pub scores: ClassScores,
    /// The true class, as an index into `names`.
    pub y: Vec<u32>,
    /// The class with the highest score; the first of a tie.
    pub predicted: Vec<u32>,
}

#[derive(Clone)]
pub struct TopLabel {
    pub top: Event,
    /// Absent when the file only says whether each prediction was right.
    pub labels: Option<TopLabels>,
}

#[derive(Clone)]
pub struct TopLabels {
    pub names: Vec<String>,
    pub y: Vec<u32>,
    pub predicted: Vec<u32>,
}

/// One score for each class, read from the table's own columns a case at a time.
#[derive(Clone)]
pub struct ClassScores {
    pub(super) matrix: Arc<Matrix>,
    /// Each case's position in the columns.
    pub(super) rows: Arc<Vec<u32>>,
    pub are_logits: bool,
    /// After a fix, this gives a case's probabilities. Stored, they would take 400 MB at 1,000 classes.
    pub(super) fixed: Option<Arc<FillCase>>,
    /// By case with an outcome, where the classes are so many that a second pass over them would be felt.
    pub(super) scored: Option<Arc<Vec<RowScores>>>,
}

pub type FillCase = dyn Fn(usize, &mut [f64]) + Send + Sync;

impl ClassScores {
    pub fn classes(&self) -> usize {
        self.matrix.columns.len()
    }

    /// The same classes, with probabilities that are worked out on demand.
    pub fn fixed(&self, probabilities: Arc<FillCase>) -> Self {
        Self { fixed: Some(probabilities), are_logits: false, scored: None, ..self.clone() }
    }

    /// False where an ensemble's member has a gap.
    pub fn has(&self, case: usize) -> bool {
        let row = self.rows[case] as usize;
        self.matrix.columns.iter().all(|column| column.get(row).is_some_and(|score| !score.is_nan()))
    }

    /// One score as the file gives it.
    #[inline]
    pub fn score(&self, case: usize, class: usize) -> f64 {
        if self.fixed.is_none() {
            return self.matrix.columns[class][self.rows[case] as usize];
        }
        let mut scores = vec![0.0; self.classes()];
        self.as_given(case, &mut scores);
        scores[class]
    }

    /// Fills `out` with the scores as the file gives them. A logit may be −∞, but not all of a case's.
    pub fn as_given(&self, case: usize, out: &mut [f64]) {
        if let Some(probabilities) = &self.fixed {
            return probabilities(case, out);
        }
        self.matrix.row(self.rows[case] as usize, out);
    }

    /// Fills `out` with the class probabilities. Given ones are never renormalised.
    pub fn probabilities(&self, case: usize, out: &mut [f64]) {
        self.as_given(case, out);
        if self.are_logits {
            softmax(out);
        }
    }

    /// A case's scores, if they are kept.
    pub fn kept(&self, case: usize) -> Option<RowScores> {
        self.scored.as_ref().map(|scored| scored[case])
    }

    /// `room` has a place for each class.
    pub fn scored(&self, case: usize, truth: usize, room: &mut [f64]) -> RowScores {
        self.kept(case).unwrap_or_else(|| {
            self.as_given(case, room);
            RowScores::new(room, self.are_logits, truth)
        })
    }

    /// Fills `out` with finite logits: as given, or ln p with p clipped at f64 epsilon.
    pub fn logits(&self, case: usize, out: &mut [f64]) {
        self.as_given(case, out);
        finite_logits(out, self.are_logits);
    }
}

/// Holds at least one of `mean`, `quantiles` and `interval`. Only quantiles and bounds may be infinite.
#[derive(Clone)]
pub struct Numeric {
    pub y: Values,
    /// The point prediction: as given, or else the median among the quantiles, if that is finite.
    pub mean: Option<Values>,
    /// Above 0, and only with a mean.
    pub sd: Option<Values>,
    /// By rising level, from 0 to 1. They may cross.
    pub quantiles: Vec<Quantile>,
    /// Lower and upper as given, or else the outermost symmetric pair of inner quantiles. They may cross.
    pub interval: Option<Interval>,
    /// Samples from each forecast. The quantiles are then theirs, and there is no `sd`.
    pub draws: Option<Arc<Draws>>,
}

impl Numeric {
    /// Without the levels 0 and 1. Those only enter the pinball loss: a single outcome would fail any test of them.
    pub fn inner_quantiles(&self) -> &[Quantile] {
        inner(&self.quantiles)
    }

    /// The intervals between symmetric pairs of inner quantiles, widest first.
    pub fn central_intervals(&self) -> Vec<Interval> {
        central_intervals(self.inner_quantiles()).collect()
    }
}

pub(super) fn central_intervals(quantiles: &[Quantile]) -> impl Iterator<Item = Interval> {
    quantiles.iter().filter_map(|low| {
        let high =
            quantiles.iter().find(|high| high.level > low.level && high.level == low.level.complement())?;
        let level = Level::new(high.level.value() - low.level.value());
        Some(Interval { lower: Arc::clone(&low.values), upper: Arc::clone(&high.values), level })
    })
}

pub(super) fn inner(quantiles: &[Quantile]) -> &[Quantile] {
    let start = quantiles.partition_point(|quantile| quantile.level.value() == 0.0);
    &quantiles[start..quantiles.partition_point(|quantile| quantile.level.value() < 1.0)]
}

#[derive(Clone)]
pub struct Quantile {
    pub level: Level,
    pub values: Values,
}

#[derive(Clone)]
pub struct Interval {
    pub lower: Values,
    pub upper: Values,
    /// The nominal coverage, when it is known.
    pub level: Option<Level>,
}

/// The members behind a model that is their mean. There may be only one.
#[derive(Clone)]
pub struct Ensemble {
    pub names: Vec<String>,
    pub members: Members,
}

/// A member may have gaps, which are NaN, but at least two members predict each case.
#[derive(Clone)]
pub enum Members {
    /// Each member's probability of the positive class.
    Binary(Vec<Values>),
    Classes(Vec<ClassScores>),
    Numeric {
        means: Vec<Values>,
        variances: Option<Vec<Values>>,
    },
}

impl Members {
    pub fn has(&self, member: usize, case: usize) -> bool {
        match self {
            Self::Binary(values) | Self::Numeric { means: values, .. } => !values[member][case].is_nan(),
            Self::Classes(scores) => scores[member].has(case),
        }
    }
}

/// Per-case uncertainty from the file, finite. For a numeric model these are variances.
#[derive(Clone)]
pub struct GivenUncertainty {
    pub total: Option<Values>,
    pub aleatoric: Option<Values>,
    pub epistemic: Option<Values>,
}
