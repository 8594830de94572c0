//! The report's scalars as one tidy list.

use itertools::Itertools;

use crate::stats::{Estimate, Maybe, Undefined};

/// One scalar of a report: a line of the figures CSV.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figure {
    /// Such as `calibration.ece`.
    pub name: String,
    /// The part of the data or the method, such as `age=young & income=low`; empty for the whole.
    pub slice: String,
    /// `None` when undefined, with the reason in `note`. It may be infinite, but is never NaN.
    pub value: Option<f64>,
    /// The 95% interval, where there is one.
    pub interval: Option<(f64, f64)>,
    pub note: String,
}

/// Anything that can stand as a figure, a tile or a cell.
pub trait Scalar {
    fn estimate(&self) -> Maybe<Estimate>;
}

impl Scalar for Estimate {
    fn estimate(&self) -> Maybe<Estimate> {
        if self.value.is_nan() {
            return Err(Undefined::new("the numbers are too large to compute with"));
        }
        let interval = self.interval.filter(|(low, high)| !low.is_nan() && !high.is_nan());
        Ok(Estimate { interval, ..*self })
    }
}

impl Scalar for f64 {
    fn estimate(&self) -> Maybe<Estimate> {
        Estimate::from(*self).estimate()
    }
}

impl Scalar for u64 {
    fn estimate(&self) -> Maybe<Estimate> {
        (*self as f64).estimate()
    }
}

impl Scalar for bool {
    fn estimate(&self) -> Maybe<Estimate> {
        u64::from(*self).estimate()
    }
}

impl<T: Scalar> Scalar for Maybe<T> {
    fn estimate(&self) -> Maybe<Estimate> {
        self.as_ref().map_err(Undefined::clone)?.estimate()
    }
}

impl<T: Scalar> Scalar for &T {
    fn estimate(&self) -> Maybe<Estimate> {
        (*self).estimate()
    }
}

#[derive(Default)]
pub struct Figures(Vec<Figure>);

impl Figures {
    /// Adds a figure of the whole, and returns it so that a note can be set.
    pub fn add(&mut self, name: &str, value: impl Scalar) -> &mut Figure {
        self.add_for(name, &[], value)
    }

    /// Adds a figure of a slice, such as `&[("age", "young"), ("income", "low")]`.
    pub fn add_for(&mut self, name: &str, slice: &[(&str, &str)], value: impl Scalar) -> &mut Figure {
        let estimate = value.estimate();
        self.0.push_mut(Figure {
            name: name.to_owned(),
            slice: slice.iter().map(|(key, value)| format!("{key}={value}")).join(" & "),
            value: estimate.as_ref().ok().map(|estimate| estimate.value),
            interval: estimate.as_ref().ok().and_then(|estimate| estimate.interval),
            note: estimate.err().map(|reason| reason.to_string()).unwrap_or_default(),
        })
    }

    pub(super) fn into_vec(self) -> Vec<Figure> {
        self.0
    }
}
