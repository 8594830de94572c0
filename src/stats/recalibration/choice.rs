//! Choosing among methods by their losses on rows that they were not fitted on.

use crate::stats::{Rows, mean, variance_of_sum};

/// Every method's loss on the same rows, pooled over folds. Methods come simplest first.
pub struct Contest {
    mass: f64,
    /// By method, Σ w·loss.
    totals: Vec<f64>,
    /// By pair of methods, the variance of the difference of their totals.
    variances: Vec<Vec<f64>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    pub loss: f64,
    /// The standard error of its distance behind the best.
    pub error: f64,
}

impl Contest {
    pub fn new(methods: usize) -> Self {
        Self { mass: 0.0, totals: vec![0.0; methods], variances: vec![vec![0.0; methods]; methods] }
    }

    /// Takes each method's losses on one fold, by place in `held_out`.
    pub fn add_fold(&mut self, held_out: Rows, losses: &[Vec<f64>]) {
        // The losses are packed by place, so the counts, weights and clusters are packed to match.
        let (count, weight): (Vec<f64>, Vec<f64>) =
            held_out.iter().map(|row| (row.count, row.weight)).unzip();
        let cluster: Option<Vec<u32>> =
            held_out.cluster.map(|cluster| held_out.iter().map(|row| cluster[row.at]).collect());
        let mut rows = Rows::first(held_out.len());
        (rows.count, rows.weight) =
            (held_out.count.and(Some(&count[..])), held_out.weight.and(Some(&weight[..])));
        rows.cluster = cluster.as_deref();
        let mass = rows.mass();
        self.mass += mass;
        let means: Vec<f64> =
            losses.iter().map(|losses| mean(rows, |at| losses[at]).unwrap_or(0.0)).collect();
        for (first, its_losses) in losses.iter().enumerate() {
            self.totals[first] += means[first] * mass;
            for (second, other_losses) in losses.iter().enumerate().take(first) {
                // A fold of a few rows or clusters cannot estimate its own centre, so small gains count as noise.
                let (variance, units) = variance_of_sum(rows, |at| its_losses[at] - other_losses[at]);
                let explained =
                    if units >= 10.0 { ((means[first] - means[second]) * mass).powi(2) / units } else { 0.0 };
                self.variances[first][second] += (variance - explained).max(0.0);
                self.variances[second][first] = self.variances[first][second];
            }
        }
    }

    /// The method with the lowest loss.
    pub fn best(&self) -> usize {
        (0..self.totals.len()).min_by(|&a, &b| self.totals[a].total_cmp(&self.totals[b])).unwrap_or(0)
    }

    pub fn standing(&self, method: usize) -> Standing {
        Standing {
            loss: self.totals[method] / self.mass,
            error: self.variances[method][self.best()].sqrt() / self.mass,
        }
    }

    /// The simplest method within one standard error of the best (Breiman and others 1984).
    pub fn winner(&self) -> usize {
        self.winner_from(0)
    }

    /// The same, passing over the methods before `first` unless one of them is the best.
    pub fn winner_from(&self, first: usize) -> usize {
        let (best, least) = (self.best(), self.standing(self.best()).loss);
        let is_close = |standing: Standing| standing.loss - least <= standing.error + 1e-12;
        (first..best).find(|&method| is_close(self.standing(method))).unwrap_or(best)
    }
}
