//! Bins of censored rows. Each has its own Kaplan-Meier or Aalen-Johansen risk, and the variance of that estimate.

use super::dependence::widen_for_clusters;
use super::sampling::sampled_variance;
use super::{Bin, Binned, Edges, Forecasts};
use crate::stats::survival::{End, Timeline};
use crate::stats::{Row, StatResult};

/// The estimate is biased on fewer rows, since an early event is seen where a survivor is lost.
const FEWEST_ROWS: u64 = 10;

/// What a bin needs to stand alone.
#[derive(Clone, Copy, Default)]
struct Stock {
    rows: u64,
    has_survivor: bool,
    has_censored: bool,
}

/// One set of rows, read from the last to the first and then back. It gives what [`Timeline::outcomes`] would for that
/// set alone, for all the bins in the same two passes.
#[derive(Clone, Default)]
struct Sums {
    bin: Bin,
    /// On the way back: the mass of the later rows, their weighted events, and their predictions.
    mass: f64,
    events: f64,
    expected: f64,
    /// For each censored row: its mass over that of the later rows, and their observed risk.
    leavers: Vec<[f64; 2]>,
    /// On the way forward: 1/G − 1, and what the later rows' pseudo-values owe to the censored.
    raised: f64,
    paid: f64,
    squared_error: f64,
    /// Σ w²·(pseudo-value − observed risk)².
    greenwood: f64,
    /// What censoring adds to a sound model's variance: Σ w²·q(1 − q)/G², where q is the risk that a censored row had left.
    added: f64,
}

impl Binned {
    /// With the bins' events as the total. Where censoring follows the risk, only rows with like predictions give a fair observed risk.
    pub fn summed(&self) -> Self {
        let mut own = self.clone();
        own.total.events = self.bins.iter().map(|bin| bin.events).sum();
        own
    }
    /// A bin that is small, or is not followed until the horizon, joins its neighbour. The total is estimated from all
    /// the rows at once, so it is not the sum of the bins.
    pub(super) fn censored(timeline: &Timeline, given: &[f64], edges: &Edges) -> StatResult<Self> {
        let (rows, p) = (timeline.rows(), timeline.pack(given));
        let codes: Vec<u16> = p.iter().map(|&p| edges.find(p) as u16).collect();
        let (spans, runs) = joined(timeline, &codes, edges);
        let start =
            |&(low, high): &(f64, f64)| Sums { bin: Bin { low, high, ..Bin::default() }, ..Sums::default() };
        let mut each: Vec<Sums> = spans.iter().map(start).collect();
        let mut all = (each.len() > 1).then(|| start(&(spans[0].0, spans[spans.len() - 1].1)));
        for row in rows.iter().rev() {
            let (end, p) = (timeline.end(row.at), p[row.at]);
            each[runs[usize::from(codes[row.at])]].look_back(row.mass(), end, p);
            if let Some(all) = &mut all {
                all.look_back(row.mass(), end, p);
            }
        }
        let mut y = Vec::new();
        for row in rows.iter() {
            let outcome = each[runs[usize::from(codes[row.at])]].add(timeline, row, p[row.at]);
            if let Some(all) = &mut all {
                all.add(timeline, row, p[row.at]);
            }
            if rows.cluster.is_some() {
                y.push(outcome);
            }
        }
        // Where the weights follow the outcome, as in a case-cohort study, a sound model's variance is this share of
        // what fixed weights would give.
        let share = rows.weight.map(|_| {
            let events: Vec<f64> = (0..p.len()).map(|at| f64::from(timeline.end(at) == End::Event)).collect();
            let fixed: f64 = rows.iter().map(|row| row.noise_mass() * p[row.at] * (1.0 - p[row.at])).sum();
            sampled_variance(Forecasts::new(&p, &events), rows, |_| 1.0)
                .map_or(1.0, |own| (own / fixed).min(1.0))
        });
        let bins: Vec<Bin> = each.iter().map(|sums| sums.finish(share)).collect();
        let mut binned = Self { is_additive: false, ..Self::from_bins(bins.clone())? };
        binned.total = all.map_or(binned.total, |all| all.finish(share));
        if let Some(cluster) = rows.cluster {
            let edges = Edges::at(bins[..bins.len() - 1].iter().map(|bin| bin.high));
            widen_for_clusters(&mut binned, bins, Forecasts::new(&p, &y), rows, cluster, &edges);
        }
        Ok(binned)
    }
}

/// The edges of each run of bins that can stand alone, and each bin's run.
fn joined(timeline: &Timeline, codes: &[u16], edges: &Edges) -> (Vec<(f64, f64)>, Vec<usize>) {
    let mut stocks = vec![Stock::default(); edges.count()];
    for row in timeline.rows().iter() {
        let (stock, end) = (&mut stocks[usize::from(codes[row.at])], timeline.end(row.at));
        stock.rows += row.count as u64;
        stock.has_survivor |= end == End::Survived;
        stock.has_censored |= end == End::Censored;
    }
    let fewest = if stocks.iter().any(|stock| stock.has_censored) { FEWEST_ROWS } else { 1 };
    let (mut spans, mut runs, mut open) = (Vec::<(f64, f64)>::new(), Vec::new(), Stock::default());
    for (span, stock) in edges.spans().zip(stocks) {
        match spans.last_mut() {
            _ if stock.rows == 0 => {}
            Some(last) if open.rows > 0 => last.1 = span.1,
            _ => spans.push(span),
        }
        runs.push(spans.len().saturating_sub(1));
        open.rows += stock.rows;
        open.has_survivor |= stock.has_survivor;
        open.has_censored |= stock.has_censored;
        if open.rows >= fewest && (open.has_survivor || !open.has_censored) {
            open = Stock::default();
        }
    }
    // What is left at the top joins the runs below it, as far as the first survivor.
    let survivors = timeline.rows().iter().rev().take_while(|row| timeline.end(row.at) == End::Survived);
    let last = match open {
        Stock { rows: 0, .. } => spans.len() - 1,
        Stock { has_censored: true, has_survivor: false, .. } => {
            survivors.map(|row| runs[usize::from(codes[row.at])]).max().unwrap_or(0)
        }

        _ => spans.len().saturating_sub(2),
    };
    spans[last].1 = spans[spans.len() - 1].1;
    spans.truncate(last + 1);
    (spans, runs.into_iter().map(|run| run.min(last)).collect())
}

impl Sums {
    #[inline]
    fn look_back(&mut self, mass: f64, end: End, p: f64) {
        if end == End::Censored {
            let risk = self.events / self.mass;
            self.leavers.push([mass / self.mass, risk]);
            self.events += mass * risk;
        } else if end == End::Event {
            self.events += mass;
        }
        self.mass += mass;
        self.expected += mass * p;
    }

    /// Returns the row's pseudo-value.
    #[inline]
    fn add(&mut self, timeline: &Timeline, row: Row, p: f64) -> f64 {
        let (end, weight, paid) = (timeline.end(row.at), 1.0 + self.raised, self.paid);
        let mut y = if end == End::Event { 1.0 } else { 0.0 };
        if end == End::Censored
            && let Some([share, risk]) = self.leavers.pop()
        {
            let left = timeline.risk_left(row.at, self.expected / self.mass);
            y = risk;
            self.paid += weight * risk * share;
            self.raised += weight * share;
            self.added += row.noise_mass() * left * (1.0 - left) * weight * (1.0 + self.raised);
        } else {
            self.squared_error += row.mass() * weight * (y - p) * (y - p);
        }
        let outcome = weight * y - paid;
        let deviation = outcome - self.events / self.mass;
        self.greenwood += row.noise_mass() * deviation * deviation;
        self.bin.add(row, p, outcome);
        outcome
    }

    /// The sums act as those of fewer rows that each count for more, which is what censoring leaves.
    fn finish(&self, share: Option<f64>) -> Bin {
        let mut bin = Bin { events: self.events, squared_error: self.squared_error, ..self.bin };
        // Weights may follow the outcome, and then only the variance that is seen can be trusted.
        let seen = share.map_or(0.0, |_| bin.seen_variance - bin.gap().powi(2) * bin.noise_mass);
        if bin.independent_variance > 0.0 {
            let if_sound = share.unwrap_or(1.0) * (bin.independent_variance + self.added);
            let inflation = if_sound.max(seen) / bin.independent_variance;
            bin.independent_variance *= inflation;
            bin.step_sum *= inflation * inflation;
        }
        // The size behind Wilson's interval is the one that Greenwood's variance implies, or that a sound model's would.
        let per_unit = |variance: f64, risk: f64| match risk * (1.0 - risk) {
            spread if spread > 1e-12 => variance / spread,
            _ => 0.0,
        };
        if self.raised > 0.0 {
            let if_sound = bin.noise_mass + per_unit(self.added, bin.predicted());
            bin.noise_mass = if_sound.max(per_unit(self.greenwood, bin.observed()));
        }
        bin
    }
}
