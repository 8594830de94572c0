//! Testing a quantile or an interval by how often outcomes fall inside it.

use super::{Bar, tally};
use crate::stats::tails::{Z_95, binomial_at_least, binomial_at_most, normal_quantile, wilson};
use crate::stats::{
    Clearance, Estimate, Rows, StatResult, Undefined, clustered_variance, independent_rows, likeness,
    rate_size, size_given_likeness, variance_of_sum,
};

const FEW_CLUSTERS: f64 = 10.0;

/// How often outcomes fell at or under a prediction, against how often they should.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    pub nominal: f64,
    /// With Wilson's interval.
    pub observed: Estimate,
    /// The share when ties count against. A true quantile of a discrete outcome has its level between the two.
    pub strict: f64,
    /// The effective number of rows.
    pub size: f64,
}

impl Rate {
    /// `margin` is positive where the event happened, and 0 on its edge.
    pub fn measure(rows: Rows, nominal: f64, margin: impl Fn(usize) -> f64) -> StatResult<Self> {
        Self::count(rows, nominal, |at| {
            let margin = margin(at);
            [f64::from(margin >= 0.0), f64::from(margin > 0.0)]
        })
    }

    /// Where ties are already spread, so that a row holds a share of the event.
    pub fn of_shares(rows: Rows, nominal: f64, share: &dyn Fn(usize) -> f64) -> StatResult<Self> {
        Self::count(rows, nominal, |at| [share(at); 2])
    }

    /// `shares` gives a row's share of the event with its ties, and without them.
    fn count(rows: Rows, nominal: f64, shares: impl Fn(usize) -> [f64; 2]) -> StatResult<Self> {
        let (mut within, mut strictly, mut whole) = (0.0, 0.0, 0.0);
        for row in rows.iter() {
            let [with_ties, without] = shares(row.at);
            within += row.mass() * with_ties;
            strictly += row.mass() * without;
            whole += row.mass();
        }
        if whole == 0.0 {
            return Err(Undefined::NO_ROWS);
        }
        let held = |at: usize| shares(at)[0];
        let mut size = rate_size(rows, within / whole, held);
        if rows.cluster.is_some() {
            // A few clusters that all happen to be covered show no spread around their own rate, only around the
            // nominal one.
            let gap = Self::new(nominal, within / whole, strictly / whole, size).gap();
            let variance = clustered_variance(rows, &|at| held(at) - within / whole + gap);
            // However alike its rows are, a cluster of right predictions varies no more than one row does.
            size =
                size.min((nominal * (1.0 - nominal) * whole * whole / variance).max(independent_rows(rows)));
            size = size.min(size_given_likeness(rows, likeness(rows, &|at| held(at) - within / whole)));
            let is_rare = |at: usize| if nominal > 0.5 { held(at) < 1.0 } else { held(at) > 0.0 };
            if gap * (nominal - 0.5) > 0.0 && is_in_few_clusters(rows, &is_rare) {
                size = size.min(independent_rows(rows));
            }
        }
        Ok(Self::new(nominal, within / whole, strictly / whole, size))
    }

    pub fn new(nominal: f64, share: f64, strict: f64, size: f64) -> Self {
        Self { nominal, observed: wilson(share.min(1.0), size), strict, size }
    }

    /// For rows that depend on each other, so that its interval is this many times as wide.
    pub fn widened(self, factor: f64) -> Self {
        Self::new(self.nominal, self.observed.value, self.strict, (self.size / factor.powi(2)).max(1.0))
    }

    /// Observed minus nominal, less whatever ties explain.
    pub fn gap(&self) -> f64 {
        self.nominal.clamp(self.strict.min(self.observed.value), self.observed.value) - self.nominal
    }

    /// Exact binomial and two-sided.
    pub fn p_value(&self) -> f64 {
        let trials = self.size.round().max(1.0);
        let events = (self.nominal + self.gap()) * trials;
        // A count that is not whole, from weights or clusters, is rounded towards the nominal rate.
        let tail = match self.gap() {
            0.0 => 1.0,
            gap if gap < 0.0 => binomial_at_most((events - 1e-6).ceil() as u64, trials as u64, self.nominal),
            _ => binomial_at_least((events + 1e-6).floor() as u64, trials as u64, self.nominal),
        };
        (2.0 * tail).min(1.0)
    }

    /// Where the rate of a right prediction falls 95% of the time, by the normal approximation.
    pub fn chance_band(&self) -> (f64, f64) {
        let reach = Z_95 * (self.nominal * (1.0 - self.nominal) / self.size).sqrt();
        ((self.nominal - reach).max(0.0), (self.nominal + reach).min(1.0))
    }

    /// What the rows rule out, where a gap over `limit`, or a tail that is half as large again, matters.
    pub fn clearance(&self, limit: f64) -> Clearance {
        let variance = |rate: f64| rate * (1.0 - rate);
        let error = (variance(self.nominal).max(variance(self.nominal + self.gap())) / self.size).sqrt();
        Clearance::new(self.gap(), error, limit.min(self.nominal / 2.0).min((1.0 - self.nominal) / 2.0))
    }

    /// A gap matters when it is over `limit`, or when a tail holds half what it should, or half as much again.
    pub fn matters(&self, limit: f64) -> bool {
        let seen = self.nominal + self.gap();
        let ratio =
            if self.nominal < 0.5 { seen / self.nominal } else { (1.0 - seen) / (1.0 - self.nominal) };
        self.gap().abs() > limit + 1e-12 || !(0.5..=1.5).contains(&ratio)
    }
}

/// Misses come in runs. Where only a few clusters have any, the long runs have not been seen, nor the spread that they make.
fn is_in_few_clusters(rows: Rows, is_rare: &dyn Fn(usize) -> bool) -> bool {
    let clusters = |rows: Rows| variance_of_sum(rows, |_| 1.0).1;
    clusters(rows.pick(&rows.filter(is_rare))) < FEW_CLUSTERS.min(clusters(rows) / 2.0)
}

pub fn largest_gap(rates: &[Rate]) -> f64 {
    rates.iter().map(|rate| rate.gap().abs()).fold(0.0, f64::max)
}

/// The rates of a Gaussian's quantiles at these rising levels, from each row's standardised residual.
pub fn gaussian_rates(rows: Rows, levels: &[f64], z: impl Fn(usize) -> f64) -> Vec<Rate> {
    let cuts: Vec<f64> = levels.iter().map(|&level| normal_quantile(level)).collect();
    if rows.cluster.is_some() || rows.is_empty() {
        let rate = |(&level, cut)| Rate::measure(rows, level, |at| cut - z(at)).ok();
        return levels.iter().zip(&cuts).filter_map(rate).collect();
    }
    // Without clusters every level has the same effective size, so one pass serves them all.
    let bars = tally(rows, cuts.len(), |at| {
        let z = z(at);
        cuts.partition_point(|&cut| cut < z)
    });
    let (size, mut under) = (rows.effective_size(), 0.0);
    let rate = |(&level, bar): (&f64, Bar)| {
        under += bar.share;
        Rate::new(level, under, under, size)
    };
    levels.iter().zip(bars).map(rate).collect()
}

/// The histogram of the probability integral transform, as (from, to, share of rows) between successive
/// levels. Right quantiles give each span a share equal to its length.
pub fn pit_spans(quantiles: &[Rate]) -> Vec<(f64, f64, f64)> {
    let ends = quantiles.iter().map(|rate| (rate.nominal, rate.nominal + rate.gap())).chain([(1.0, 1.0)]);
    let mut last = (0.0, 0.0);
    let span = |(level, under): (f64, f64)| {
        // Crossed quantiles can make the rates fall.
        let next = (level, under.max(last.1));
        let (from, before) = std::mem::replace(&mut last, next);
        (from, level, next.1 - before)
    };
    ends.map(span).collect()
}
