//! Several numeric models in one file, side by side.

use std::sync::Arc;

use super::losses::{Loss, Losses};
use super::stated::Intervals;
use crate::predictions::{Model, Numeric, Predictions, Rival};
use crate::report::Context;
use crate::stats::{Estimate, Maybe, Undefined, mean_with_interval};

pub struct Entry {
    pub name: String,
    pub rows: u64,
    pub losses: Losses,
    pub intervals: Option<Intervals>,
    /// Its loss minus the main model's, on the cases that both predict. Absent for the main model.
    pub difference: Option<Maybe<Estimate>>,
}

pub struct Rivalry {
    /// The most telling loss that every model allows.
    pub loss: Loss,
    /// The main model first.
    pub entries: Vec<Entry>,
    /// Why any model is left out.
    pub remarks: Vec<String>,
}

pub fn rivalry(cx: &Context, model: &Numeric) -> Arc<Rivalry> {
    cx.cached("", || {
        let (rivals, remarks) = cx.predictions.rivals();
        let rivals: Vec<(&Rival, &Numeric)> = rivals
            .iter()
            .filter_map(|rival| match &rival.predictions.model {
                Model::Numeric(model) => Some((rival, model)),
                _ => None,
            })
            .collect();
        let is_shared = |loss: &Loss| {
            loss.by_case(model).is_ok() && rivals.iter().all(|(_, own)| loss.by_case(own).is_ok())
        };
        let loss = [Loss::Crps, Loss::Pinball].into_iter().find(is_shared).unwrap_or(Loss::Mae);
        let entry = |predictions: &Predictions, own: &Numeric, difference| Entry {
            name: predictions.name.clone(),
            rows: predictions.rows().total(),
            losses: Losses::new(own, predictions.rows()),
            intervals: Intervals::of(cx, own, predictions.rows()),
            difference,
        };
        let others = rivals.iter().map(|&(rival, own)| {
            entry(&rival.predictions, own, Some(difference(cx, loss, model, own, &rival.pairs)))
        });
        let entries = [entry(&cx.predictions, model, None)].into_iter().chain(others).collect();
        Rivalry { loss, entries, remarks }
    })
}

fn difference(
    cx: &Context,
    loss: Loss,
    main: &Numeric,
    rival: &Numeric,
    pairs: &[(u32, u32)],
) -> Maybe<Estimate> {
    if pairs.is_empty() {
        return Err(Undefined::new("no cases in common"));
    }
    let (main, rival) = (loss.by_case(main)?, loss.by_case(rival)?);
    let mut differences = vec![0.0; cx.predictions.known];
    for &(case, other) in pairs {
        differences[case as usize] = rival(other as usize) - main(case as usize);
    }
    let cases: Vec<u32> = pairs.iter().map(|&(case, _)| case).collect();
    mean_with_interval(cx.predictions.rows().pick(&cases), |case| differences[case])
}
