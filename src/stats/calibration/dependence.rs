//! Rows that are not independent: clusters, and errors that persist over time.

use statrs::function::gamma::gamma_ur;

use super::{Bin, Binned, Edges, Forecasts};
use crate::stats::tails::{normal_quantile, t_quantile};
use crate::stats::{Rows, few_clusters_factor, mean, variance_of_sum};

/// One cluster's rows in one bin.
#[derive(Clone, Copy)]
struct Share {
    cluster: u32,
    bin: u32,
    excess: f64,
    mass: f64,
}

/// Sums residuals by cluster to give each bin, the total and the tilt their variances. `bins` has the empty ones too.
pub(super) fn widen_for_clusters(
    binned: &mut Binned,
    mut bins: Vec<Bin>,
    forecasts: Forecasts,
    rows: Rows,
    cluster: &[u32],
    edges: &Edges,
) {
    let levers = binned.levers(&bins);
    let mut clusters = vec![0.0; bins.len() + 1];
    let mut places: Vec<u32> = (0..rows.len() as u32).collect();
    radsort::sort_by_cached_key(&mut places, |&place| cluster[rows.nth(place as usize).at]);
    let shares = places.iter().map(|&place| {
        let row = rows.nth(place as usize);
        let (bin, mass) = (edges.find(forecasts.p[row.at]) as u32, row.mass());
        Share { cluster: cluster[row.at], bin, excess: mass * forecasts.residual(row.at), mass }
    });
    let size = bins.len();
    let mut covariances = vec![0.0; size * size];
    let mut members: Vec<Share> = Vec::new();
    let mut shares = shares.peekable();
    while let Some(share) = shares.next() {
        match members.iter_mut().find(|member| member.bin == share.bin) {
            Some(member) => {
                (member.excess, member.mass) = (member.excess + share.excess, member.mass + share.mass)
            }
            None => members.push(share),
        }
        if shares.peek().is_some_and(|next| next.cluster == share.cluster) {
            continue;
        }
        for a in &members {
            add_cluster(&mut bins[a.bin as usize], a.excess, a.mass);
            clusters[a.bin as usize] += 1.0;
            for b in members.iter().filter(|b| b.bin > a.bin) {
                covariances[a.bin as usize * size + b.bin as usize] += a.excess * b.excess;
            }
        }
        binned.clustered_tilt +=
            members.iter().map(|a| levers[a.bin as usize] * a.excess).sum::<f64>().powi(2);
        clusters[size] += 1.0;
        let (excess, mass) = members.drain(..).fold((0.0, 0.0), |sum, a| (sum.0 + a.excess, sum.1 + a.mass));
        add_cluster(&mut binned.total, excess, mass);
    }
    for (bin, clusters) in bins.iter_mut().chain([&mut binned.total]).zip(clusters) {
        bin.clustered =
            bin.clustered.map(|(squares, centred)| (squares, centred * few_clusters_factor(clusters)));
    }
    binned.variance_inflation = variance_inflation(&bins, &covariances);
    bins.retain(|bin| bin.mass > 0.0);
    binned.bins = bins;
}

fn add_cluster(bin: &mut Bin, excess: f64, mass: f64) {
    let centred = excess - mass * bin.gap();
    let sums = bin.clustered.get_or_insert_default();
    *sums = (sums.0 + excess * excess, sums.1 + centred * centred);
}

/// For normals with correlation ρ, the correlation of their absolute values is at most ρ².
fn variance_inflation(bins: &[Bin], covariances: &[f64]) -> f64 {
    let own: f64 = bins.iter().map(Bin::variance).sum();
    let pairs = covariances.iter().enumerate().filter(|(_, covariance)| **covariance != 0.0);
    let shared = pairs.map(|(at, covariance)| {
        let scale = (bins[at / bins.len()].variance() * bins[at % bins.len()].variance()).sqrt();
        2.0 * covariance * covariance / scale
    });
    if own > 0.0 { 1.0 + shared.sum::<f64>() / own } else { 1.0 }
}

impl Binned {
    /// As if the rows came in clusters that make every interval this many times as wide.
    pub fn widened(&self, factor: f64) -> Self {
        let (mut wide, effect) = (self.clone(), factor * factor);
        let levers = self.bins.iter().zip(self.levers(&self.bins));
        let tilt: f64 = levers.map(|(bin, lever)| lever * lever * bin.seen_variance).sum();
        wide.clustered_tilt = effect * tilt.max(self.clustered_tilt);
        for bin in wide.bins.iter_mut().chain([&mut wide.total]) {
            let (squares, centred) = bin.clustered.unwrap_or_default();
            bin.clustered =
                Some((effect * squares.max(bin.seen_variance), effect * centred.max(bin.seen_variance)));
        }
        wide
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Autocorrelation {
    /// How many times wider an interval for the mean residual should be.
    pub widening: f64,
    /// Of that estimate.
    pub freedom: f64,
}

impl Autocorrelation {
    /// For a normal test at this two-sided level. The further out that is, the more the doubt in the estimate counts.
    pub fn widening_at(self, level: f64) -> f64 {
        self.widening * t_quantile(self.freedom.max(10.0), 1.0 - level / 2.0)
            / normal_quantile(1.0 - level / 2.0)
    }
}

/// Finds residuals that persist over time, by the method of batch means: √n equal spans of time, so that
/// the order of rows with the same time never matters. `None` unless it is beyond chance and large enough to matter.
pub fn autocorrelation(rows: Rows, time: &[f64], residual: &dyn Fn(usize) -> f64) -> Option<Autocorrelation> {
    let timed = rows.filter(|at| !time[at].is_nan());
    let rows = rows.pick(&timed);
    let centre = mean(rows, residual).ok()?;
    let (count, span_of) = spans(rows, time)?;
    let mut spans = vec![(0.0, 0.0); count];
    for row in rows.iter() {
        let span = &mut spans[span_of(row.at)];
        let centred = residual(row.at) - centre;
        *span = (span.0 + row.mass() * centred, span.1 + row.noise_mass() * centred * centred);
    }
    let independent: f64 = spans.iter().map(|span| span.1).sum();
    let batches = independent * independent / spans.iter().map(|span| span.1 * span.1).sum::<f64>();
    let ratio =
        spans.iter().map(|span| span.0 * span.0).sum::<f64>() / independent * batches / (batches - 1.0);
    let freedom = batches - 1.0;
    let is_found = freedom >= 2.0
        && ratio > 1.5
        && ratio.is_finite()
        && gamma_ur(freedom / 2.0, ratio * freedom / 2.0) < 0.01;
    is_found.then_some(())?;
    // Errors that outlast a span make its neighbour alike too.
    let shared = 2.0 * spans.windows(2).map(|pair| pair[0].0 * pair[1].0).sum::<f64>() / independent;
    let of_clusters =
        rows.cluster.map_or(1.0, |_| variance_of_sum(rows, |at| residual(at) - centre).0 / independent);
    let ratio = (ratio + shared.max(0.0)) / of_clusters.max(1.0);
    (ratio > 1.5).then(|| Autocorrelation { widening: ratio.sqrt(), freedom })
}

/// How many spans of time these rows have, and each position's.
fn spans<'t>(rows: Rows, time: &'t [f64]) -> Option<(usize, impl Fn(usize) -> usize + use<'t>)> {
    let times = rows.iter().map(|row| time[row.at]);
    let (first, last) = (times.clone().reduce(f64::min)?, times.reduce(f64::max)?);
    let count = rows.len().isqrt();
    let per_time = count as f64 / (last - first);
    Some((count, move |at: usize| (((time[at] - first) * per_time) as usize).min(count - 1)))
}

impl Autocorrelation {
    /// The widening for a part of the rows. It is whole for one that fills its spans of time, as a season does, and
    /// slight for one that is thinly spread among the others.
    pub fn of_part(self, all: Rows, part: Rows, time: &[f64]) -> f64 {
        let Some((count, span_of)) = spans(all, time) else { return 1.0 };
        let mut masses = vec![[f64::MIN_POSITIVE, 0.0]; count];
        for (side, rows) in [all, part].into_iter().enumerate() {
            rows.iter().for_each(|row| masses[span_of(row.at)][side] += row.mass());
        }
        let crowding = masses.iter().map(|[all, own]| own * own / all).sum::<f64>() / part.mass();
        (1.0 + (self.widening.powi(2) - 1.0) * crowding).sqrt()
    }
}
