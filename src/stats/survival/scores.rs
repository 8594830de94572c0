//! The Brier score (Graf and others 1999) and the AUC (Uno and others 2007), weighted for censoring.
//!
//! Every `p` here is by position in the data slices.

use super::{End, Timeline};
use crate::stats::calibration::{Forecasts, auc, auc_difference};
use crate::stats::{Difference, Estimate, Rows, StatResult, Undefined, mean, mean_with_interval, sorted_by};

/// The rows whose outcome is known, with weights that make up for the others.
struct Complete {
    places: Vec<u32>,
    y: Vec<f64>,
    weight: Vec<f64>,
}

impl Complete {
    fn new(timeline: &Timeline) -> Self {
        let rows = timeline.rows();
        Self {
            places: rows.filter(|place| timeline.end(place) != End::Censored),
            y: rows.iter().map(|row| f64::from(timeline.end(row.at) == End::Event)).collect(),
            weight: rows.iter().map(|row| row.weight * timeline.inverse[row.at]).collect(),
        }
    }

    fn rows<'a>(&'a self, timeline: &'a Timeline) -> Rows<'a> {
        let mut rows = timeline.rows().pick(&self.places);
        rows.weight = Some(&self.weight);
        rows
    }
}

impl Timeline<'_> {
    /// By place: pseudo-values whose mean is the Brier score.
    pub fn briers(&self, p: &[f64]) -> Vec<f64> {
        let p = self.pack(p);
        self.pseudo_values(&|place, y| (y - p[place]).powi(2))
    }

    /// The mean of values by place, over the rows whose outcome is known, under their weights.
    pub fn reweighted_mean(&self, values: &[f64]) -> StatResult<f64> {
        mean(Complete::new(self).rows(self), |place| values[place])
    }

    pub fn brier(&self, p: &[f64]) -> StatResult<Estimate> {
        let briers = self.briers(p);
        mean_with_interval(self.rows(), |place| briers[place])
    }

    /// Both Brier scores, and the second less the first.
    pub fn brier_difference(&self, models: [&[f64]; 2]) -> StatResult<([f64; 2], Difference)> {
        let ([first, second], rows) = (models.map(|p| self.briers(p)), self.rows());
        let scores = [mean(rows, |place| first[place])?, mean(rows, |place| second[place])?];
        Ok((scores, Difference::paired(rows, &|place| first[place], &|place| second[place])?))
    }

    /// 1 − Brier / (the Brier score of predicting the observed risk for all), with an interval by the delta method.
    pub fn scaled_brier(&self, p: &[f64]) -> StatResult<Estimate> {
        let (rows, briers) = (self.rows(), self.briers(p));
        let risk = mean(rows, |place| self.sides(place)[1])?;
        let base = Some(risk * (1.0 - risk)).filter(|&base| base > 1e-12);
        let base = base.ok_or(Undefined::new("every outcome is the same"))?;
        let (ratio, bases) =
            (mean(rows, |place| briers[place])? / base, self.pseudo_values(&|_, y| (y - risk).powi(2)));
        let error = mean_with_interval(rows, |place| (briers[place] - ratio * bases[place]) / base)?;
        let interval = error.interval.map(|(low, high)| (1.0 - ratio + low, (1.0 - ratio + high).min(1.0)));
        Ok(Estimate { value: 1.0 - ratio, interval })
    }

    /// The chance that a row with the event by the horizon is ranked above one without. Its interval takes the
    /// weights as known, which errs on the wide side.
    pub fn auc(&self, p: &[f64]) -> StatResult<Estimate> {
        let (complete, p) = (Complete::new(self), self.pack(p));
        let rows = complete.rows(self);
        auc(Forecasts::new(&p, &complete.y), rows.pick(&sorted_by(&p, rows)))
    }

    /// The second AUC less the first.
    pub fn auc_difference(&self, models: [&[f64]; 2]) -> StatResult<Estimate> {
        let (complete, models) = (Complete::new(self), models.map(|p| self.pack(p)));
        let rows = complete.rows(self);
        let orders = models.each_ref().map(|p| sorted_by(p, rows));
        auc_difference(
            [0, 1].map(|side| (Forecasts::new(&models[side], &complete.y), rows.pick(&orders[side]))),
        )
    }
}
