//! The verdict and the main figures, as an abstract gives them.

use crate::chart::Format;
use crate::report::Context;
use crate::report::validation::{Measure, measures};
use crate::view::calibration::percent;
use crate::view::validation::with_interval;
use crate::view::words::listed;
use crate::view::{Block, Finding, Panel, Tab};

pub(super) fn panel(cx: &Context) -> Option<Panel> {
    let overview = crate::view::panel(cx, Tab::Overview, "overview")?;
    let Some(Block::Finding(verdict)) = overview.on_screen().blocks.first() else { return None };
    let finding = Finding { advice: figures(cx).unwrap_or_default(), ..verdict.clone() };
    Some(
        crate::view::censored::warnings(cx)
            .fold(Panel::new("summary", "Summary").finding(finding), Panel::finding),
    )
}

fn figures(cx: &Context) -> Option<String> {
    let measures = measures(cx);
    let measures = Option::as_ref(&measures)?;
    let risks = format!(
        "The observed risk was {}, against {} predicted.",
        with_interval(measures.estimate(Measure::Observed)?, Format::Percent),
        percent(measures.estimate(Measure::Predicted)?.value),
    );
    let named = [("calibration slope", Measure::Slope), ("ICI", Measure::Ici), ("AUC", Measure::Auc)];
    let found = named.into_iter().filter_map(|(name, measure)| Some((name, measures.estimate(measure)?)));
    let clause = |(at, (name, estimate)): (usize, (&str, _))| {
        format!("{name}{} {}", if at == 0 { " was" } else { "" }, with_interval(estimate, Format::Score))
    };
    let clauses = found.enumerate().map(clause).enumerate();
    let clauses: Vec<String> =
        clauses.map(|(at, own)| format!("{} {own}", if at == 0 { "The" } else { "the" })).collect();
    let rest = if clauses.is_empty() { String::new() } else { listed(&clauses) + ". " };
    Some(format!("{risks} {rest}Brackets hold 95% intervals."))
}
