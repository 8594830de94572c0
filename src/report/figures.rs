//! The report's scalars as one tidy list.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Facet, Scope};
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
pub struct Figures {
    all: Vec<(Scope, Figure)>,
    /// What every figure that is now added is about.
    outer: Scope,
}

impl Figures {
    /// Adds a figure of the whole, and returns it so that a note can be set.
    pub fn add(&mut self, name: &str, value: impl Scalar) -> &mut Figure {
        self.push(name, &Scope::default(), value.estimate())
    }

    pub fn add_for(&mut self, name: &str, scope: &Scope, value: impl Scalar) -> &mut Figure {
        self.push(name, scope, value.estimate())
    }

    fn push(&mut self, name: &str, scope: &Scope, estimate: Maybe<Estimate>) -> &mut Figure {
        let figure = Figure {
            name: name.to_owned(),
            slice: String::new(),
            value: estimate.as_ref().ok().map(|estimate| estimate.value),
            interval: estimate.as_ref().ok().and_then(|estimate| estimate.interval),
            note: estimate.err().map(|reason| reason.to_string()).unwrap_or_default(),
        };
        &mut self.all.push_mut((self.outer.clone().and(scope), figure)).1
    }

    /// Adds figures that are all about one model or period.
    pub(super) fn within(&mut self, facet: Facet, value: &str, add: &mut dyn FnMut(&mut Self)) {
        let inner = self.outer.clone().and(&Scope::of(facet, value));
        let outer = std::mem::replace(&mut self.outer, inner);
        add(self);
        self.outer = outer;
    }

    /// A group column gives way where it would make two figures share a key, as one called `class` can.
    pub(super) fn into_vec(self) -> Vec<Figure> {
        let mut uses = FxHashMap::<String, u32>::default();
        let key = |(scope, figure): &(Scope, Figure)| format!("{} {}", figure.name, scope.slice(&|_| false));
        self.all.iter().for_each(|entry| *uses.entry(key(entry)).or_default() += 1);
        let mut taken = FxHashSet::default();
        for (scope, figure) in self.all.iter().filter(|entry| uses[&key(entry)] > 1) {
            let facets = scope.0.iter().filter(|(facet, _)| !matches!(facet, Facet::Group(_)));
            taken.extend(facets.map(|(facet, _)| format!("{} {}", figure.name, facet.as_ref())));
        }
        let named = |(scope, figure): (Scope, Figure)| Figure {
            slice: scope.slice(&|column| taken.contains(&format!("{} {column}", figure.name))),
            ..figure
        };
        self.all.into_iter().map(named).collect()
    }
}
