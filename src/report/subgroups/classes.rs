//! Assessing each class's probability within a group, where the top label shows no fault.

use std::cell::LazyCell;

use itertools::Itertools;

use super::assessment::{Assessment, Detail, Examiner, Standing};
use super::events::Events;
use super::layout::GroupIndex;
use crate::predictions::Classes;
use crate::report::Context;
use crate::report::calibration::ClassColumns;
use crate::stats::calibration::{Bin, Binned, Edges, SHARE_OF_RATE};
use crate::stats::tails::normal_quantile;
use crate::stats::{Check, Rows, StatResult, thinned};

pub(super) const MOST_CLASSES: usize = 20;
const FEWEST_ROWS: u64 = 200;
const MOST_ROWS: usize = 4_000;
/// The share of the level that these tests have besides.
const SHARE_OF_LEVEL: f64 = 0.05;
/// A class's gap matters at this many times what would matter for all the rows.
const MARGIN: f64 = 2.0;

pub(super) struct EachClass<'a> {
    pub cx: &'a Context,
    pub classes: &'a Classes,
    pub top: Events<'a>,
}

impl EachClass<'_> {
    fn totals(&self, columns: &mut ClassColumns, rows: Rows) -> Vec<Bin> {
        let (sample, edges) = (thinned(rows, MOST_ROWS), Edges::equal_width(1));
        let rows = rows.pick(&sample);
        let total = |class: usize| {
            Binned::new(columns.against_rest(class, rows), rows, &edges)
                .map(|own| own.total)
                .unwrap_or_default()
        };
        (0..self.classes.names.len()).map(total).collect()
    }
}

impl Examiner for EachClass<'_> {
    fn assess(&self, rows: Rows, level: f64) -> StatResult<Assessment> {
        self.top.assess(rows, level)
    }

    fn overall_gap(&self) -> f64 {
        self.top.overall_gap()
    }

    fn assess_groups(&self, layout: &GroupIndex, level: f64) -> Vec<StatResult<Assessment>> {
        let (mut all, everyone) = (self.top.assess_groups(layout, level), self.cx.predictions.rows());
        let (mut columns, mut each) = (ClassColumns::new(self.cx, self.classes), all.iter_mut());
        let usual = LazyCell::new(|| self.totals(&mut ClassColumns::new(self.cx, self.classes), everyone));
        let level = SHARE_OF_LEVEL * level / self.classes.names.len() as f64;
        layout.map(everyone, |rows| {
            let Some(found) = each
                .next()
                .and_then(|own| own.as_mut().ok())
                .filter(|own| !own.is_flagged() && own.rows >= FEWEST_ROWS)
            else {
                return;
            };
            let fails = |(class, own): &(usize, Bin)| {
                let tolerance = MARGIN
                    * self.cx.limits().excellent.min(SHARE_OF_RATE * own.predicted().max(own.observed()));
                Check { effect: own.gap().abs(), tolerance, p_value: own.gap_p() }.fails(level)
                    && usual[*class].gap() / own.gap() < 0.5
            };
            let failed = self.totals(&mut columns, rows).into_iter().enumerate().filter(fails).collect_vec();
            let Some(worst) = failed.into_iter().min_by(|a, b| a.1.gap_p().total_cmp(&b.1.gap_p())) else {
                return;
            };
            (found.standing, found.p_value) =
                (Standing::StandsOut, worst.1.gap_p() * self.classes.names.len() as f64 / SHARE_OF_LEVEL);
            found.evidence = -normal_quantile(worst.1.gap_p().max(f64::MIN_POSITIVE) / 2.0);
            if let Detail::Events { class, .. } = &mut found.detail {
                *class = Some((worst.0, Box::new(worst.1)));
            }
        });
        all
    }
}
