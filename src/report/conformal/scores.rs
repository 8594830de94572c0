//! Each case's nonconformity score, and its set or interval at any threshold.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use rand::RngExt;

use crate::predictions::{FillCase, Interval, Model, Numeric};
use crate::report::Context;
use crate::report::forecasts::{nearest_interval, stated_intervals};
use crate::report::regression::{Band, centre};
use crate::settings::conformal::{ALPHA, CQR_LEVEL, RAPS_PENALTY, RAPS_RANK, SCORE, Score};
use crate::stats::InOrder;
use crate::stats::conformal::{SetRule, Threshold, uniform};
use crate::stats::{Level, Rows};
use crate::table::Values;

const MOST_STORED: usize = 2_000_000;

/// What the size of a prediction means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    SetSize,
    Width,
    /// 1 where a top label is withheld, and 0 where it is kept.
    Deferred,
}

/// What a case gets at its threshold.
#[derive(Clone, Debug, PartialEq)]
pub enum Region {
    /// Classes, likeliest first.
    Set(Vec<usize>),
    Interval(f64, f64),
    /// The ends of the interval crossed.
    NoInterval,
    TopLabel {
        is_kept: bool,
    },
}

pub struct Scores {
    pub score: Score,
    pub measure: Measure,
    /// By case with an outcome. A very large binary file does without, for as long as single scores will do.
    stored: OnceLock<Vec<f64>>,
    /// The outcomes that those are worked out from meanwhile.
    outcomes: Values,
    maker: Maker,
}

enum Maker {
    Sets(Sets),
    /// The top label's confidence. A right label scores 0 and a wrong one its confidence, so a label
    /// is kept when its confidence is above the threshold.
    TopLabel(Values),
    Intervals(Band),
}

struct Sets {
    probabilities: Arc<FillCase>,
    rule: SetRule,
    stream: u64,
    classes: usize,
}

thread_local! {
    /// One case's probabilities and their order, kept so that no case allocates.
    static SCRATCH: RefCell<(Vec<f64>, Vec<u64>)> = const { RefCell::new((Vec::new(), Vec::new())) };
}

/// The scores that the columns allow, the default first.
pub fn available(model: &Model) -> Vec<Score> {
    match model {
        Model::Binary(_) | Model::Classes(_) => vec![Score::Lac, Score::Aps, Score::Raps],
        Model::TopLabel(_) => vec![Score::Defer],
        Model::Censored(_) => Vec::new(),
        Model::Numeric(model) => {
            let has_ends = model.interval.is_some() || model.inner_quantiles().len() > 1;
            let allowed = [
                (Score::Cqr, has_ends),
                (
                    Score::Normalized,
                    model.sd.is_some() || model.draws.as_ref().is_some_and(|own| own.all_vary()),
                ),
                (Score::ScaledCqr, has_ends),
                (Score::Residual, true),
            ];
            allowed.into_iter().filter(|(_, allowed)| *allowed).map(|(score, _)| score).collect()
        }
    }
}

/// The interval that CQR corrects. With no symmetric pair of quantiles, it is the outermost two.
pub fn cqr_interval(cx: &Context, model: &Numeric) -> Option<Interval> {
    // With nothing to choose, the scores must not depend on α, or they would be made again whenever it changes.
    match (&stated_intervals(model)[..], model.inner_quantiles()) {
        ([], [low, .., high]) => {
            Some(Interval { lower: Arc::clone(&low.values), upper: Arc::clone(&high.values), level: None })
        }
        (one @ ([] | [_]), _) => one.first().cloned(),
        _ => nearest_interval(model, cx.get(&CQR_LEVEL).unwrap_or_else(|| cx.get(&ALPHA).complement())),
    }
}

pub fn chosen_score(cx: &Context) -> Score {
    cx.get(&SCORE).unwrap_or_else(|| available(&cx.predictions.model)[0])
}

/// The chosen score of this subject.
pub fn scores(cx: &Context) -> Arc<Scores> {
    scores_by(cx, chosen_score(cx))
}

pub(super) fn scores_by(cx: &Context, score: Score) -> Arc<Scores> {
    cx.cached(score.as_ref(), || Scores::new(cx, score))
}

impl Scores {
    fn new(cx: &Context, score: Score) -> Self {
        let (model, known) = (&cx.predictions.model, cx.predictions.known);
        let spared = model
            .binary()
            .filter(|_| known > MOST_STORED && score == Score::Lac && cx.predictions.count.is_none());
        let cases = 0..if spared.is_some() { 0 } else { known };
        let of_sets = |probabilities: Arc<FillCase>| {
            let sets = Sets::new(cx, probabilities, score);
            let kept = |case| model.classes().filter(|_| score == Score::Lac)?.scores.kept(case);
            let of_truth = |case| match kept(case) {
                Some(kept) => sets.rule.score(&[kept.own], 0.0, 0, &mut Vec::new()),
                None => model.true_class(case).map_or(f64::NAN, |class| sets.score(case, class)),
            };
            (Measure::SetSize, cases.clone().map(of_truth).collect(), Maker::Sets(sets))
        };
        let (measure, values, maker): (_, Vec<f64>, _) = match model {
            Model::Binary(binary) => {
                let p = Arc::clone(&binary.event.p);
                of_sets(Arc::new(move |case, out| (out[0], out[1]) = (1.0 - p[case], p[case])))
            }
            Model::Classes(classes) => {
                let scores = classes.scores.clone();
                of_sets(Arc::new(move |case, out| scores.probabilities(case, out)))
            }
            Model::TopLabel(label) => {
                let (confidence, is_right) = (&label.top.p, &label.top.y);
                let of_label = |case: usize| match is_right[case] {
                    1.0 => 0.0,
                    0.0 => confidence[case],
                    _ => f64::NAN,
                };
                (Measure::Deferred, cases.map(of_label).collect(), Maker::TopLabel(Arc::clone(confidence)))
            }
            Model::Censored(_) => unreachable!("conformal prediction is withheld from censored outcomes"),
            Model::Numeric(model) => {
                let band = match (
                    score,
                    cqr_interval(cx, model),
                    cx.cases().predictions.model.numeric().and_then(|own| own.draws.as_ref()),
                ) {
                    (Score::Cqr, Some(own), _) => Band::between(&own.lower, &own.upper),
                    (Score::ScaledCqr, Some(own), _) => Band::between(&own.lower, &own.upper).by_width(),
                    (Score::Normalized, _, Some(draws)) => {
                        let sd = (0..draws.cases()).map(|case| draws.sd(case)).collect();
                        Band::around(&centre(model), Some(&Arc::new(sd)))
                    }
                    (Score::Normalized, ..) => Band::around(&centre(model), model.sd.as_ref()),
                    _ => Band::around(&centre(model), None),
                };
                let values = cases.map(|case| band.reach_for(case, model.y[case])).collect();
                (Measure::Width, values, Maker::Intervals(band))
            }
        };
        let (stored, outcomes) = match spared {
            Some(binary) => (OnceLock::new(), Arc::clone(&binary.event.y)),
            None => (OnceLock::from(values), Values::default()),
        };
        Self { score, measure, stored, outcomes, maker }
    }

    /// How many cases have an outcome.
    pub fn cases(&self) -> usize {
        self.stored.get().map_or(self.outcomes.len(), Vec::len)
    }

    /// The score of a case that has an outcome; NaN for a draw, which is in neither class.
    #[inline]
    pub fn value(&self, case: usize) -> f64 {
        match (self.stored.get(), &self.maker) {
            (Some(all), _) => all[case],
            (None, Maker::Sets(sets)) if self.outcomes[case].fract() == 0.0 => {
                sets.score(case, self.outcomes[case] as usize)
            }
            (None, _) => f64::NAN,
        }
    }

    pub fn values(&self) -> &[f64] {
        self.stored.get_or_init(|| (0..self.cases()).map(|case| self.value(case)).collect())
    }

    pub fn has_draws(&self) -> bool {
        self.stored.get().map_or_else(
            || self.outcomes.iter().any(|y| y.fract() != 0.0),
            |all| all.iter().any(|score| score.is_nan()),
        )
    }

    pub fn threshold(&self, calibration: Rows, alpha: Level) -> Threshold {
        match self.stored.get() {
            Some(all) => Threshold::fit(all, calibration, alpha),
            None => Threshold::of_scores(calibration.iter().map(|row| self.value(row.at)).collect(), alpha),
        }
    }

    /// The positions of these rows that have a score.
    pub fn usable(&self, rows: Rows) -> Vec<u32> {
        rows.filter(|case| !self.value(case).is_nan())
    }

    /// The size of any case's prediction, at a threshold that may be infinite.
    pub fn size(&self, case: usize, threshold: f64) -> f64 {
        self.size_within(case, &[threshold])
    }

    /// `limits` holds one threshold, or one for each class.
    pub(super) fn size_within(&self, case: usize, limits: &[f64]) -> f64 {
        match &self.maker {
            Maker::Sets(sets) => {
                let mut size = 0_u32;
                sets.members(case, limits, |_, _| size += 1);
                size.into()
            }
            Maker::TopLabel(confidence) => f64::from(confidence[case] <= limits[0]),
            Maker::Intervals(band) => band.span(case, limits[0]).max(0.0),
        }
    }

    /// Visits the score of each class that is within its limit, or else the confidence. An interval has neither.
    pub(super) fn scores_within(&self, case: usize, limits: &[f64], visit: &mut dyn FnMut(usize, f64)) {
        match &self.maker {
            Maker::Sets(sets) => {
                let mut members = Vec::new();
                sets.members(case, limits, |class, _| members.push(class));
                members.into_iter().for_each(|class| visit(class, sets.score(case, class)));
            }
            Maker::TopLabel(confidence) => visit(0, confidence[case]),
            Maker::Intervals(_) => {}
        }
    }

    /// The case's own uniform number, where sets are randomised.
    pub fn draw(&self, case: usize) -> Option<f64> {
        match &self.maker {
            Maker::Sets(sets) => (sets.rule != SetRule::Lac).then(|| sets.uniform(case)),
            Maker::TopLabel(_) | Maker::Intervals(_) => None,
        }
    }

    pub(super) fn region_within(&self, case: usize, limits: &[f64]) -> Region {
        match &self.maker {
            Maker::Sets(sets) => {
                let mut members = Vec::new();
                sets.members(case, limits, |class, p| members.push((class, p)));
                members.order_by(|a, b| b.1.total_cmp(&a.1));
                Region::Set(members.into_iter().map(|(class, _)| class).collect())
            }
            Maker::TopLabel(confidence) => Region::TopLabel { is_kept: confidence[case] > limits[0] },
            Maker::Intervals(band) if band.span(case, limits[0]) < 0.0 => Region::NoInterval,
            Maker::Intervals(band) => {
                let (low, high) = band.at(case, limits[0]);
                Region::Interval(low, high)
            }
        }
    }
}

impl Sets {
    fn new(cx: &Context, probabilities: Arc<FillCase>, score: Score) -> Self {
        let rule = match score {
            Score::Aps => SetRule::Adaptive { penalty: 0.0, free_ranks: 0 },
            Score::Raps => {
                SetRule::Adaptive { penalty: cx.get(&RAPS_PENALTY), free_ranks: cx.get(&RAPS_RANK) }
            }
            _ => SetRule::Lac,
        };
        let classes = cx.predictions.model.class_names().len();
        Self { probabilities, rule, stream: cx.random("conformal sets").random(), classes }
    }

    fn uniform(&self, case: usize) -> f64 {
        if self.rule == SetRule::Lac { 0.0 } else { uniform(self.stream, case) }
    }

    fn with_case<T>(&self, case: usize, work: impl FnOnce(&[f64], &mut Vec<u64>) -> T) -> T {
        if self.classes == 2 && self.rule == SetRule::Lac {
            let mut p = [0.0; 2];
            (self.probabilities)(case, &mut p);
            return work(&p, &mut Vec::new());
        }
        SCRATCH.with_borrow_mut(|(p, ranked)| {
            p.resize(self.classes, 0.0);
            (self.probabilities)(case, p);
            work(p, ranked)
        })
    }

    fn score(&self, case: usize, class: usize) -> f64 {
        self.with_case(case, |p, ranked| self.rule.score(p, self.uniform(case), class, ranked))
    }

    /// Visits each class in the set, with its probability.
    fn members(&self, case: usize, limits: &[f64], mut visit: impl FnMut(usize, f64)) {
        self.with_case(case, |p, ranked| {
            self.rule.members(p, self.uniform(case), limits, ranked, |class| visit(class, p[class]));
        });
    }
}
