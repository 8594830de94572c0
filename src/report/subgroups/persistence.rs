//! Tempers the tests of groups whose errors persist over time, so that their rows count for less.

use itertools::Itertools;

use super::assessment::{Assessment, Examiner, Standing};
use super::layout::GroupIndex;
use crate::report::Context;
use crate::report::calibration::overlap_within;
use crate::settings::columns::LEAD;
use crate::stats::calibration::autocorrelation;
use crate::stats::tails::widened_p;
use crate::stats::{Rows, StatResult};
use crate::stats::{mean, sorted_by};

/// In standard deviations of the errors, once the group's gap is taken out.
const BEYOND_LUCK: f64 = 5.0;
const ROWS_OF_A_CLUSTER: usize = 50;
/// As the correlation of successive errors.
const PERSISTENT: f64 = 0.3;
const ROWS_OF_A_HORIZON: usize = 200;

/// Persistence is measured with the group's own gap taken out, so a season that is simply off is still found.
pub(super) struct Tempered<'a> {
    pub cx: &'a Context,
    pub inner: Box<dyn Examiner + 'a>,
}

impl Tempered<'_> {
    fn time(&self) -> Option<&[f64]> {
        self.cx.predictions.time.as_ref().map(|time| &time.values[..])
    }

    /// A group that is one large cluster, such as a hospital or a series, is judged on its own rows. Their shared error is
    /// the very thing in question.
    fn assess_one_cluster(&self, mut rows: Rows, level: f64) -> Option<Assessment> {
        let (cluster, (predicted, y)) = (rows.cluster.take()?, self.cx.predicted_and_observed());
        let dates = |time: &[f64]| {
            rows.iter().map(|row| time[row.at].to_bits()).unique().take(ROWS_OF_A_CLUSTER).count()
        };
        let is_large = self.time().filter(|_| self.cx.predictions.roles.has(&LEAD)).map_or(rows.len(), dates)
            >= ROWS_OF_A_CLUSTER;
        let is_one = rows.iter().map(|row| cluster[row.at]).all_equal()
            && !rows.iter().map(|row| y[row.at]).all_equal();
        // A series whose errors persist may hold only a few independent paths.
        let persists = |time: &[f64]| {
            let by_time = sorted_by(time, rows.pick(&rows.filter(|case| !time[case].is_nan())));
            let errors =
                by_time.iter().map(|&case| y[case as usize] - predicted[case as usize]).collect_vec();
            let centre = errors.iter().sum::<f64>() / errors.len() as f64;
            let products = |lag: usize| {
                errors
                    .iter()
                    .zip(errors.iter().skip(lag))
                    .map(|(a, b)| (a - centre) * (b - centre))
                    .sum::<f64>()
            };
            products(1) > PERSISTENT * products(0)
        };
        (is_large && is_one && !self.time().is_some_and(persists))
            .then(|| self.inner.assess(rows, level).ok())?
    }

    fn temper(&self, found: &mut Assessment, rows: Rows, time: &[f64], level: f64) {
        let (all, (predicted, y)) = (self.cx.predictions.rows(), self.cx.predicted_and_observed());
        // Each of several series may have its own runs of errors, or all may share theirs.
        let residual = |case: usize| y[case] - predicted[case];
        // A few forecasts cannot show how far they overlap, so all of them have a say.
        let overlap = |rows: Rows, error: &dyn Fn(usize) -> f64| {
            overlap_within(self.cx, rows, error).map_or(1.0, |own| own.widening_at(level))
        };
        // One horizon's forecasts overlap less than all do, and enough of them show by how much.
        let leads = self.cx.predictions.roles.value(&LEAD).and_then(|lead| self.cx.predictions.numbers(lead));
        let stands_alone = rows.len() >= ROWS_OF_A_HORIZON
            && leads.is_some_and(|leads| rows.iter().map(|row| leads[row.at]).all_equal());
        let of_all = |error: &dyn Fn(usize) -> f64| if stands_alone { 1.0 } else { overlap(all, error) };
        let own = overlap(rows, &residual)
            .max(autocorrelation(rows, time, &residual).map_or(1.0, |own| own.widening));
        let overall = super::autocorrelation(self.cx).map_or(1.0, |all| all.widening);
        let widened = |factor: f64| 2.0 * widened_p(found.p_value / 2.0, factor);
        if widened(own.max(overall).max(of_all(&residual))) < level {
            return;
        }
        let mut is_own = vec![false; y.len()];
        rows.iter().for_each(|row| is_own[row.at] = true);
        let apart = found.gap.value - self.overall_gap();
        let apart = apart * all.mass() / (all.mass() - rows.mass()).max(f64::MIN_POSITIVE);
        let error = |case: usize| y[case] - predicted[case] - if is_own[case] { apart } else { 0.0 };
        // A test of signs or of coverage says no more when a gap grows, and no run of luck makes one this large.
        let spread = |rows: Rows| mean(rows, |case| error(case).powi(2)).map_or(f64::INFINITY, f64::sqrt);
        if apart.abs() > BEYOND_LUCK * spread(rows).max(spread(all)) && 2 * rows.len() < all.len() {
            return;
        }
        let left = (overall > 1.0).then(|| autocorrelation(all, time, &error)).flatten();
        let widening = own
            .max(of_all(&error))
            .max(left.filter(|_| !stands_alone).map_or(1.0, |left| left.of_part(all, rows, time)));
        found.p_value = widened(widening);
        found.evidence /= widening;
        if found.p_value >= level {
            found.standing = Standing::TooFew;
        }
    }
}

impl Examiner for Tempered<'_> {
    fn assess(&self, rows: Rows, level: f64) -> StatResult<Assessment> {
        let mut found = self.inner.assess(rows, level)?;
        if let Some(time) = self.time().filter(|_| found.is_flagged()) {
            self.temper(&mut found, rows, time, level);
        }
        Ok(found)
    }

    fn overall_gap(&self) -> f64 {
        self.inner.overall_gap()
    }

    fn assess_groups(&self, layout: &GroupIndex, level: f64) -> Vec<StatResult<Assessment>> {
        let (mut all, rows) = (self.inner.assess_groups(layout, level), self.cx.predictions.rows());
        if rows.cluster.is_some() {
            let mut each = all.iter_mut();
            layout.map(rows, |rows| {
                each.next().zip(self.assess_one_cluster(rows, level)).map(|(found, own)| *found = Ok(own))
            });
        }
        let is_flagged = |found: &StatResult<Assessment>| found.as_ref().is_ok_and(Assessment::is_flagged);
        if let Some(time) = self.time().filter(|_| all.iter().any(is_flagged)) {
            let mut each = all.iter_mut();
            layout.map(rows, |rows| match each.next() {
                Some(Ok(found)) if found.is_flagged() => self.temper(found, rows, time, level),
                _ => {}
            });
        }
        all
    }
}
