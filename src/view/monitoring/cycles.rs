//! Errors that follow the week or the day, in words.

use crate::chart::Format;
use crate::report::Context;
use crate::report::monitoring::{Pattern, Recurring, pattern};
use crate::stats::monitoring::Cycle;
use crate::view::subgroups::Vocabulary;
use crate::view::{Finding, Tone};

const DAYS: [&str; 7] = ["Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays", "Saturdays", "Sundays"];
/// Each with its name for one phase, and for several.
const CYCLES: [(Cycle, &str, &str); 2] =
    [(Cycle::WEEK, "day of the week", "days of the week"), (Cycle::DAY, "time of day", "times of day")];

/// The phases of the first cycle that the errors follow, such as "days of the week".
pub(super) fn followed(cx: &Context) -> Option<&'static str> {
    CYCLES.iter().find(|own| pattern(cx, own.0).is_some()).map(|own| own.2)
}

/// What the Overview's headline makes an exception of.
pub(super) fn verdict(cx: &Context) -> Option<Finding> {
    Some(Finding::new(Tone::Warning, format!("some {}", followed(cx)?)))
}

pub(super) fn findings(cx: &Context) -> Vec<Finding> {
    let words = Vocabulary::of(cx);
    let finding = |&(cycle, name, phases): &(Cycle, &str, &str)| {
        let Pattern { measure, extremes } = pattern(cx, cycle)?;
        let (what, format) = match measure {
            Recurring::MeanError => (words.gap.to_lowercase(), words.difference),
            Recurring::Above => ("the share of outcomes above the median".into(), Format::Percent),
            Recurring::Below => ("the share of outcomes below the median".into(), Format::Percent),
            Recurring::Coverage => ("the coverage of the intervals".into(), Format::Percent),
        };
        let [low, high] = extremes.map(|(phase, gap)| {
            let figure = if cx.is_pooled() { String::new() } else { format!(" ({})", format.show(gap)) };
            let hour = |phase: usize| phase as f64 * cycle.seconds / 3600.0;
            match cycle == Cycle::WEEK {
                true => format!("on {}{figure}", DAYS[phase]),
                false => format!("from {:02}:00 to {:02}:00{figure}", hour(phase), hour(phase + 1)),
            }
        });
        let text = format!("The errors follow the {name}: {what} is lowest {low} and highest {high}.");
        let zone = if cycle == Cycle::DAY { " Times that state a zone are in UTC." } else { "" };
        let advice = format!(
            "One refit for all {phases} will not mend that. Give the model the {name}, or add it as a column and fix by group.{zone}"
        );
        Some(Finding::new(Tone::Warning, text).advice(advice))
    };
    CYCLES.iter().filter_map(finding).collect()
}
