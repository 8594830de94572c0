//! How well one set of rows is predicted, and whether that sets it apart from the rest.

use super::events::Events;
use super::layout::GroupIndex;
use super::numbers::Numbers;
use super::persistence::Tempered;
use crate::report::Context;
use crate::report::calibration::risks;
use crate::stats::calibration::{Bin, Binned, Direction};
use crate::stats::{Estimate, Rows, StatResult};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    TooFew,
    Fine,
    /// Flagged, but not clearly worse than all rows together.
    LikeTheRest,
    StandsOut,
}

pub struct Assessment {
    pub rows: u64,
    pub predicted: f64,
    pub observed: Estimate,
    /// Observed less predicted.
    pub gap: Estimate,
    pub standing: Standing,
    /// Before any correction for the number of groups.
    pub p_value: f64,
    /// How far beyond chance the error is, in standard deviations. It ranks rows whose p-values are all 0.
    pub evidence: f64,
    pub detail: Detail,
}

pub enum Detail {
    Events {
        binned: Binned,
        /// The mean ECE by chance.
        noise: f64,
        direction: Direction,
        is_poor: bool,
        /// A class that is off, with its sums, where the top label is not.
        class: Option<(usize, Box<Bin>)>,
    },
    Numbers {
        rmse: f64,
        /// Of the model's own intervals.
        coverage: Option<Estimate>,
        fault: Option<Fault>,
    },
}

/// What is wrong with predictions of a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    TooLow,
    TooHigh,
    /// With the share of outcomes on the side that has too many.
    Quantile {
        level: f64,
        is_too_low: bool,
        share: f64,
    },
    /// With the slope of the outcome on the prediction.
    Slope(f64),
    Undercovered,
    /// Its intervals next to never miss.
    Overcovered,
}

impl Assessment {
    pub fn is_flagged(&self) -> bool {
        self.standing >= Standing::LikeTheRest
    }

    /// For a pool that has taken in a group with a finding, which a few more rows must not wash out.
    pub(super) fn keep_finding(&mut self, of: &Self) {
        (self.standing, self.evidence) = (of.standing, of.evidence);
        match (&mut self.detail, &of.detail) {
            (Detail::Numbers { fault: own @ None, .. }, Detail::Numbers { fault, .. }) => *own = *fault,
            (Detail::Events { direction: own, class: its, .. }, Detail::Events { direction, class, .. }) => {
                (*own, *its) = (*direction, class.clone())
            }
            _ => {}
        }
    }

    /// Orders the worse first.
    pub fn by_concern(&self, other: &Self) -> std::cmp::Ordering {
        let concern = |assessment: &Self| assessment.standing.max(Standing::Fine);
        concern(other).cmp(&concern(self)).then(other.evidence.total_cmp(&self.evidence))
    }
}

/// Assesses parts of some rows against the whole.
pub(super) trait Examiner {
    /// Rows that are predicted well are flagged with probability at most `level`.
    fn assess(&self, rows: Rows, level: f64) -> StatResult<Assessment>;

    fn overall_gap(&self) -> f64;

    /// Every group's share of the whole, in the layout's order.
    fn assess_groups(&self, layout: &GroupIndex, level: f64) -> Vec<StatResult<Assessment>>;
}

pub(super) fn examiner(cx: &Context) -> StatResult<Box<dyn Examiner + '_>> {
    Ok(Box::new(Tempered { cx, inner: of_kind(cx)? }))
}

fn of_kind(cx: &Context) -> StatResult<Box<dyn Examiner + '_>> {
    let rows = cx.predictions.rows();
    if let Some(model) = cx.predictions.model.numeric() {
        return Ok(Box::new(Numbers::new(cx, model, rows)?));
    }
    let top = Events::new(cx, risks(cx)?, rows, (*cx.verdict_binned()).clone()?);
    Ok(match cx.predictions.model.classes().filter(|own| own.names.len() <= super::classes::MOST_CLASSES) {
        Some(classes) => Box::new(super::classes::EachClass { cx, classes, top }),
        None => Box::new(top),
    })
}
