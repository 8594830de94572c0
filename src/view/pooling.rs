//! What a shared report has pooled, in a sentence.

use super::words::{counted, listed};
use crate::report::Context;
use crate::report::monitoring::Timeline;
use crate::report::subgroups::survey;

/// Empty where nothing may be pooled.
pub fn pooling(cx: &Context) -> String {
    if !cx.is_pooled() {
        return String::new();
    }
    let (own, has_outcomes) = (cx.unpooled(), cx.predictions.known > 0);
    let columns = cx.groups().into_iter().zip(own.groups()).filter(|(shown, all)| shown.names != all.names);
    let columns: Vec<String> = columns.map(|(shown, _)| format!("“{}”", shown.column)).collect();
    let combinations = |cx: &Context| {
        survey(cx)
            .iter()
            .flat_map(|survey| &survey.groups)
            .filter(|group| group.conditions.0.len() > 1)
            .count()
    };
    let has_small_bins = || cx.diagram_binned().iter().any(|all| cx.shown(all).bins.len() < all.bins.len());
    let has_small_windows = || cx.section::<Timeline>().periods.iter().any(|period| period.is_pool);
    let pooled = [
        (!columns.is_empty()).then(|| format!("the small groups of {}", listed(&columns))),
        (has_outcomes && combinations(cx) < combinations(&own))
            .then(|| "small combinations of groups".into()),
        (has_outcomes && has_small_bins()).then(|| "small bins".into()),
        (has_outcomes && cx.predictions.time.is_some() && has_small_windows())
            .then(|| "small windows".into()),
    ];
    let rule = format!("No figure stands on fewer than {}.", counted(cx.least_rows(), "row"));
    match &pooled.into_iter().flatten().collect::<Vec<String>>()[..] {
        [] => rule,
        pooled => format!("{rule} Pooled with others for that: {}.", listed(pooled)),
    }
}
