//! Two models on the same cases, and the paired difference in one score.

use crate::report::censored::uneven_censoring;
use std::sync::Arc;

use crate::predictions::{Censored, Model, Pairing};
use crate::report::Context;
use crate::report::calibration::{autocorrelation, forecasts};
use crate::report::censored::UNKNOWN;
use crate::report::metrics::{ACCURACY, AUC, BRIER, Metric, Scale};
use crate::report::subject::Subject;
use crate::stats::calibration::{auc, auc_difference};
use crate::stats::survival::End;
use crate::stats::{
    Check, Difference, Estimate, Row, Rows, StatResult, Undefined, mean, sorted_by, two_figures,
};

/// Two models score alike when the rows rule out a difference of this share of the score.
pub const NEGLIGIBLE: f64 = 0.01;
/// A verdict takes this share of its level, which leaves the rest for the questions that follow it.
pub(super) const VERDICT_SHARE: f64 = 0.9;
/// Fewer rows give no verdict, since the t interval leans on their mean being near normal.
pub const FEWEST_ROWS: f64 = 10.0;
/// With fewer cases of the rarer outcome, the rows understate how much a difference in Brier score varies.
const FEWEST_EVENTS: f64 = 100.0;

/// The main model and a rival, with the same cases, rows, split and groups.
pub struct Pair {
    pub sides: [Context; 2],
    /// How many cases are left out because the two disagree on what happened.
    pub disputed: u64,
}

/// What the rows say of the rival.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Better,
    Worse,
    /// Any difference is under this, which is too small to matter.
    Alike {
        within: f64,
    },
    /// With how many rows would show a difference like the one seen, where that can be said.
    CannotTell {
        rows_needed: Option<u64>,
    },
}

#[derive(Clone)]
pub struct Contrast {
    pub metric: Metric,
    pub rows: u64,
    /// The main model's, then the rival's.
    pub scores: [f64; 2],
    /// The rival's less the main model's, with its interval.
    pub difference: Estimate,
    pub verdict: Verdict,
    /// That the rival is worse.
    pub check: Check,
}

impl Pair {
    /// With the model at this place of [`Context::models`].
    pub fn new(cx: &Context, place: usize) -> StatResult<Self> {
        let (main, rival) = (&cx.predictions, &cx.models().swap_remove(place).predictions);
        let pairing = cx.cached(&place.to_string(), || main.pairing(rival));
        let pairing = pairing.as_ref().as_ref().map_err(Undefined::clone)?;
        let on_shared = |model| Ok(Arc::new(main.restricted(model, &cx.split(), &|case| pairing.has(case))));
        let own = match main.model.cut_down_to(&rival.model) {
            None if pairing.is_whole() => cx.clone(),
            cut => cx.about(Subject::SharedWith(place), &|| {
                on_shared(cut.as_ref().unwrap_or(&main.model).clone())
            })?,
        };
        let theirs = cx.about(Subject::Aligned(place), &|| {
            let aligned = pairing.align(main, rival);
            on_shared(aligned.cut_down_to(&main.model).unwrap_or(aligned))
        })?;
        Ok(Self { sides: [own, theirs], disputed: pairing.disputed })
    }

    /// A model of another file, and then this one, whose cases, groups and split both take.
    pub fn across(other: &Context, cx: &Context, pairing: &Pairing) -> Self {
        let (own, theirs) = (&cx.predictions.model, pairing.align(&cx.predictions, &other.predictions));
        let side = |model: &Model, beside: &Model| {
            let model = model.cut_down_to(beside).unwrap_or_else(|| model.clone());
            cx.apart(
                Subject::Across,
                cx.predictions.restricted(model, &cx.split(), &|case| pairing.has(case)),
            )
        };
        Self { sides: [side(&theirs, own), side(own, &theirs)], disputed: pairing.disputed }
    }

    /// On the test rows, with one fix fitted to each on the same calibration rows.
    pub fn after_one_fix(&self) -> StatResult<Self> {
        Ok(Self { sides: [self.sides[0].after_one_fix()?, self.sides[1].after_one_fix()?], ..*self })
    }

    pub fn rows(&self) -> Rows<'_> {
        self.sides[0].predictions.rows()
    }

    /// By the most telling proper score that both allow.
    pub fn overall(&self, level: f64) -> StatResult<Contrast> {
        let proper = Metric::proper_for(&self.sides[0].predictions.model).iter();
        let mut tried = proper.map(|&metric| self.contrast(metric, self.rows(), level));
        let interval = self.sides[0].predictions.model.numeric().and_then(|model| model.interval.as_ref());
        tried.find(Result::is_ok).unwrap_or(Err(Undefined::new(match interval {
            Some(interval) if interval.level.is_none() => {
                "the intervals have no stated level to score them by"
            }
            _ if uneven_censoring(&self.sides[0]).is_some() => UNEVEN,
            _ => "no proper score is finite for both",
        })))
    }

    /// The interval misses with probability `level`, and equal models are told apart less often than that.
    pub fn contrast(&self, metric: Metric, rows: Rows, level: f64) -> StatResult<Contrast> {
        let (scores, mut difference) =
            match self.sides.each_ref().map(|side| side.predictions.model.censored()) {
                [Some(own), Some(theirs)] => self.at_horizon([own, theirs], metric, rows)?,
                _ if metric == AUC => self.in_auc(rows)?,
                _ => self.in_mean(metric, rows)?,
            };
        let size = rows.effective_size();
        if size < FEWEST_ROWS {
            difference.error = f64::INFINITY;
        }
        let harm = if metric.scale == Scale::Share { -difference.value } else { difference.value };
        let check =
            Check { effect: harm, tolerance: NEGLIGIBLE * scores[0].abs(), p_value: difference.p_value() };
        let estimate = difference.estimate(level);
        let within = estimate.interval.map_or(f64::INFINITY, |(low, high)| high.max(-low));
        let verdict = match check.p_value < VERDICT_SHARE * level {
            true if harm > 0.0 => Verdict::Worse,
            true => Verdict::Better,
            false if within <= check.tolerance => Verdict::Alike { within },
            false => {
                let needed =
                    rows.total() as f64 * difference.growth_to_show(harm.abs().max(check.tolerance), level);
                Verdict::CannotTell { rows_needed: needed.is_finite().then(|| two_figures(needed)) }
            }
        };
        Ok(Contrast { metric, rows: rows.total(), scores, difference: estimate, verdict, check })
    }

    fn in_mean(&self, metric: Metric, rows: Rows) -> StatResult<([f64; 2], Difference)> {
        let (own, theirs) = (metric.values(&self.sides[0])?, metric.values(&self.sides[1])?);
        let scored = rows.filter(|case| !own[case].is_nan() && !theirs[case].is_nan());
        let rows = rows.pick(&scored);
        let scores = [mean(rows, |case| own[case])?, mean(rows, |case| theirs[case])?];
        if scores.iter().any(|score| score.is_infinite()) {
            return Err(Undefined::new("a loss is infinite"));
        }
        let mut difference = Difference::paired(rows, &|case| own[case], &|case| theirs[case])?;
        // For accuracy this is McNemar's correction. Otherwise it keeps rounding from counting as a difference.
        difference.slack =
            if metric == ACCURACY { 1.0 / rows.effective_size() } else { 1e-12 * scores[0].abs() };
        let [first, second] =
            self.sides.each_ref().map(|side| metric.share_from_few_draws(&side.predictions.model));
        if (first - second) * difference.value < 0.0 {
            difference.slack += (first - second).abs() * scores[0].min(scores[1]);
        }
        if metric == BRIER {
            difference.error = difference.error.max(self.rare_event_error(rows).unwrap_or(0.0));
        }
        difference.error *= *self.sides[1].cached(&format!("persistence of {}", metric.name), || {
            let gap =
                |case: usize| Some(theirs[case] - own[case]).filter(|gap| gap.is_finite()).unwrap_or(0.0);
            autocorrelation(&self.sides[0], gap).map_or(1.0, |found| found.widening)
        });
        Ok((scores, difference))
    }

    fn at_horizon(
        &self,
        models: [&Censored; 2],
        metric: Metric,
        rows: Rows,
    ) -> StatResult<([f64; 2], Difference)> {
        if uneven_censoring(&self.sides[0]).is_some() {
            return Err(Undefined::new(UNEVEN));
        }
        let (timeline, risks) = (models[0].follow_up.timeline(rows)?, models.map(|model| &model.risk.p[..]));
        let (scores, mut difference) = match metric {
            _ if metric == BRIER => timeline.brier_difference(risks)?,
            _ if metric == AUC => {
                let (own, difference) = (timeline.auc(risks[0])?.value, timeline.auc_difference(risks)?);
                ([own, own + difference.value], Difference::normal(difference))
            }
            _ => return Err(UNKNOWN),
        };
        if metric == BRIER {
            let known = timeline
                .rows()
                .iter()
                .filter(|row| timeline.end(row.at) != End::Censored)
                .map(Row::mass)
                .sum::<f64>();
            // Censoring leaves fewer outcomes to go by.
            let floor = self.rare_event_error(rows).unwrap_or(0.0) * (rows.mass() / known).sqrt();
            difference.error = difference.error.max(floor);
        }
        Ok((scores, Difference { slack: 1e-12, ..difference }))
    }

    /// The standard error if each event's true chance were halfway between its two predictions, where the two tie.
    /// Without it, the lower prediction would surely win on rows that happen to hold no event.
    fn rare_event_error(&self, rows: Rows) -> Option<f64> {
        let [own, theirs] =
            self.sides.each_ref().map(|side| Some(&side.predictions.model).filter(|model| model.is_risk()));
        let (own, theirs) = (own?.risk()?, theirs?.risk()?);
        let rate = mean(rows, |case| own.y[case]).ok()?;
        let variance = |case: usize| {
            let middle = own.p[case].midpoint(theirs.p[case]);
            4.0 * (own.p[case] - theirs.p[case]).powi(2) * middle * (1.0 - middle)
        };
        let is_rare = rate.min(1.0 - rate) * rows.effective_size() < FEWEST_EVENTS;
        is_rare.then(|| {
            rows.iter().map(|row| row.noise_mass() * variance(row.at)).sum::<f64>().sqrt() / rows.mass()
        })
    }

    fn in_auc(&self, rows: Rows) -> StatResult<([f64; 2], Difference)> {
        let models = [forecasts(&self.sides[0])?, forecasts(&self.sides[1])?];
        let orders = models.map(|model| sorted_by(model.ranking(), rows));
        let sorted = [0, 1].map(|side| (models[side], rows.pick(&orders[side])));
        let (own, difference) = (auc(sorted[0].0, sorted[0].1)?.value, auc_difference(sorted)?);
        Ok(([own, own + difference.value], Difference { slack: 1e-12, ..Difference::normal(difference) }))
    }
}

impl Contrast {
    pub fn tells_apart(&self) -> bool {
        matches!(self.verdict, Verdict::Better | Verdict::Worse)
    }

    /// Under 1% of the score, whether or not it is beyond chance.
    pub fn is_slight(&self) -> bool {
        self.check.effect.abs() <= self.check.tolerance
    }

    /// How much worse the rival is, as a share of the main model's score.
    pub fn relative_harm(&self) -> f64 {
        if self.check.effect == 0.0 { 0.0 } else { self.check.effect / self.scores[0].abs() }
    }
}

const UNEVEN: &str = "censoring goes with the risk, which can favour either model";
