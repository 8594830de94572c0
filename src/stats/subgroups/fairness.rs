//! Error rates at a decision threshold, and the identity that ties them to the base rate.

use itertools::{Itertools, MinMaxResult::MinMax};

use crate::stats::tails::{Z_95, normal_quantile};
use crate::stats::{Estimate, Maybe, Rows, Undefined, mean, rate};

/// A decision is positive when p ≥ threshold. Rows whose outcome is neither 0 nor 1 are left out.
pub struct ErrorRates {
    pub rows: u64,
    pub base_rate: Maybe<Estimate>,
    pub selection_rate: Maybe<Estimate>,
    pub tpr: Maybe<Estimate>,
    pub fpr: Maybe<Estimate>,
    pub ppv: Maybe<Estimate>,
    pub mean_among_positives: Maybe<f64>,
    pub mean_among_negatives: Maybe<f64>,
}

impl ErrorRates {
    pub fn new(p: &[f64], y: &[f64], rows: Rows, threshold: f64) -> Self {
        const NO_POSITIVES: &str = "no positive outcomes";
        const NO_NEGATIVES: &str = "no negative outcomes";
        let decided = rows.filter(|at| y[at] == 0.0 || y[at] == 1.0);
        let rows = rows.pick(&decided);
        let (positives, negatives) = (rows.filter(|at| y[at] == 1.0), rows.filter(|at| y[at] == 0.0));
        let (positives, negatives) = (rows.pick(&positives), rows.pick(&negatives));
        let is_selected = |at: usize| f64::from(p[at] >= threshold);
        let selected = rows.filter(|at| p[at] >= threshold);
        let because = |reason: &'static str| move |_| Undefined::new(reason);
        Self {
            rows: rows.total(),
            base_rate: rate(rows, |at| y[at]),
            selection_rate: rate(rows, is_selected),
            tpr: rate(positives, is_selected).map_err(because(NO_POSITIVES)),
            fpr: rate(negatives, is_selected).map_err(because(NO_NEGATIVES)),
            ppv: rate(rows.pick(&selected), |at| y[at]).map_err(because("no positive decisions")),
            mean_among_positives: mean(positives, |at| p[at]).map_err(because(NO_POSITIVES)),
            mean_among_negatives: mean(negatives, |at| p[at]).map_err(because(NO_NEGATIVES)),
        }
    }
}

/// The places of the highest and the lowest of two or more independent rates, and their difference.
/// Its interval is Newcombe's (1998), widened by Bonferroni for all the pairs that could have been picked.
pub fn widest_gap(rates: &[Estimate]) -> Option<(usize, usize, Estimate)> {
    let MinMax(lowest, highest) = rates.iter().position_minmax_by(|a, b| a.value.total_cmp(&b.value)) else {
        return None;
    };
    let (a, b) = (rates[highest], rates[lowest]);
    let pairs = rates.len() as f64 * (rates.len() - 1) as f64 / 2.0;
    let (value, widening) = (a.value - b.value, -normal_quantile(0.025 / pairs) / Z_95);
    let interval = a.interval.zip(b.interval).map(|((a_low, a_high), (b_low, b_high))| {
        let (down, up) =
            ((a.value - a_low).hypot(b_high - b.value), (a_high - a.value).hypot(b.value - b_low));
        ((value - widening * down).max(-1.0), (value + widening * up).min(1.0))
    });
    Some((highest, lowest, Estimate { value, interval }))
}

/// The false-positive rate that a base rate, PPV and TPR force (Chouldechova 2017).
pub fn implied_fpr(base_rate: f64, ppv: f64, tpr: f64) -> Maybe<f64> {
    let fpr = base_rate / (1.0 - base_rate) * (1.0 - ppv) / ppv * tpr;
    if fpr <= 1.0 { Ok(fpr) } else { Err(Undefined::new("no decision rule can reach these rates")) }
}

/// The PPV that a base rate, TPR and FPR force.
pub fn implied_ppv(base_rate: f64, tpr: f64, fpr: f64) -> Maybe<f64> {
    let selected = base_rate * tpr + (1.0 - base_rate) * fpr;
    if selected > 0.0 { Ok(base_rate * tpr / selected) } else { Err(Undefined::new("no positive decisions")) }
}
