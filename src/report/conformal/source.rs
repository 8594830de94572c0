//! The predictions that sets and intervals are made from.

use std::rc::Rc;

use crate::predictions::{Model, Numeric};
use crate::report::Context;
use crate::table::Values;

/// Fills a slice with a case's class probabilities.
pub(super) type Probabilities = Rc<dyn Fn(usize, &mut [f64])>;

pub(super) enum Source<'a> {
    Classes(Probabilities),
    TopLabel { confidence: Values, is_right: Values },
    Numeric(&'a Numeric),
}

impl<'a> Source<'a> {
    pub(super) fn as_given(cx: &'a Context) -> Self {
        match &cx.predictions.model {
            Model::Binary(binary) => Self::binary(Rc::clone(&binary.event.p)),
            Model::Classes(classes) => {
                let scores = classes.scores.clone();
                Self::Classes(Rc::new(move |case, out| scores.probabilities(case, out)))
            }
            Model::TopLabel(label) => {
                Self::TopLabel { confidence: Rc::clone(&label.top.p), is_right: Rc::clone(&label.top.y) }
            }
            Model::Numeric(model) => Self::Numeric(model),
        }
    }

    fn binary(p: Values) -> Self {
        Self::Classes(Rc::new(move |case, out| out.copy_from_slice(&[1.0 - p[case], p[case]])))
    }
}
