//! The dashboard's scores, on rows that are known to be there.

use crate::stats::calibration::{Binned, Edges, Forecasts, accuracy, auc, log_loss};
use crate::stats::conformal::{Coverage, Sums, Threshold};
use crate::stats::{Level, Rows, mean, sorted_by};

/// As in the dashboard.
const BINS: usize = 15;

/// Of a binary classifier.
#[derive(Clone)]
pub struct Grades {
    pub accuracy: f64,
    pub log_loss: f64,
    pub auc: f64,
    /// The mean probability of the predicted class.
    pub confidence: f64,
    pub binned: Binned,
}

impl Grades {
    pub fn new(forecasts: Forecasts) -> Self {
        const ENOUGH: &str = "there are hundreds of rows of each class";
        let rows = Rows::first(forecasts.y.len());
        Self {
            accuracy: accuracy(forecasts, rows).expect(ENOUGH),
            log_loss: log_loss(forecasts, rows).expect(ENOUGH).value,
            auc: auc(forecasts, rows.pick(&sorted_by(forecasts.ranking(), rows))).expect(ENOUGH).value,
            confidence: mean(rows, |at| forecasts.p[at].max(1.0 - forecasts.p[at])).expect(ENOUGH),
            binned: Binned::new(forecasts, rows, &Edges::equal_width(BINS)).expect(ENOUGH),
        }
    }

    pub fn ece(&self) -> f64 {
        self.binned.ece()
    }
}

/// The share of these rows that are covered, against what the threshold promises.
pub fn coverage(
    rows: Rows,
    is_covered: impl Fn(usize) -> bool,
    threshold: Threshold,
    alpha: Level,
) -> Coverage {
    let mut sums = Sums::default();
    rows.iter().for_each(|row| sums.add(row, is_covered(row.at), 0.0, None));
    Coverage::new(&sums, None, &[threshold], alpha).expect("there are hundreds of rows")
}

/// The mean of some values, of which there is at least one.
pub fn average(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    mean(Rows::first(values.len()), |at| values[at]).expect("there are values")
}
