//! When each change began: in words, in a table and on the charts.

use super::series::{Series, when};
use super::status::gap_chart;
use crate::chart::{Chart, Format, Ink, Mark, MarkKind, Point};
use crate::report::Context;
use crate::report::monitoring::{Alerts, Changes, Symptom, Windows};
use crate::stats::monitoring::{Change, Span, WindowSize};
use crate::view::subgroups::Vocabulary;
use crate::view::words::counted;
use crate::view::{Finding, Heading, Panel, Table, TableRow, Tone, Value};

fn interval(windows: &Windows, change: &Change) -> String {
    let (first, last) = change.interval;
    let end = match (windows.timeline.log.size, windows.timeline.times(last)) {
        (WindowSize::Calendar(Span::Week), Some((_, end))) => Format::Date.show(end - 1.0),
        (WindowSize::Calendar(Span::Quarter), Some((_, end))) => {
            Span::Month.label(end - 1.0).trim_end_matches("01").trim_end_matches('-').to_owned()
        }
        (WindowSize::Rows(_), Some((_, end))) => Format::Date.show(end),
        (WindowSize::Rows(_), None) if last + 1 < windows.all.len() => when(windows, last + 1),
        _ => when(windows, last),
    };
    format!("{} to {end}", when(windows, first))
}

/// "A change began around 2026-03-02, as a step." `None` unless a change stands.
pub(super) fn beginning(cx: &Context, has_interval: bool) -> Option<String> {
    let (changes, windows) = (cx.section::<Changes>(), cx.section::<Windows>());
    let (_, change) = changes.0.last().filter(|(_, change)| !change.is_return)?;
    Some(format!(
        "{} began around {}{}, probably as a {}.",
        if changes.0.len() > 1 { "The latest change" } else { "A change" },
        when(&windows, change.start),
        if has_interval { format!(" (95% interval {})", interval(&windows, change)) } else { String::new() },
        if change.end.is_some() { "gradual drift" } else { "step" },
    ))
}

/// A sound probability's errors change in size with the mix of cases.
pub(super) fn is_only_in_size(cx: &Context) -> bool {
    cx.predictions.model.event().is_some()
        && cx.section::<Changes>().0.iter().all(|(symptom, _)| *symptom == Symptom::Size)
        && !cx.section::<Alerts>().has_been_up()
}

/// The latest departure that came to an end.
pub(super) fn past_incident(cx: &Context) -> Option<Finding> {
    let (changes, windows) = (cx.section::<Changes>(), cx.section::<Windows>());
    let incidents = changes.incidents();
    let (first, last) = incidents.last()?;
    let (from, to) = (when(&windows, first.start), when(&windows, last.end.unwrap_or(last.start)));
    let text = match incidents.len() {
        _ if is_only_in_size(cx) => format!(
            "The errors changed in size around {from}, and were back by {to}. They took no direction, so the cases may only have been harder or easier."
        ),
        1 => format!(
            "There was an incident: the errors changed around {from}, and were back to normal by {to}."
        ),
        many => format!("There were {many} incidents. The last began around {from}, and was over by {to}."),
    };
    Some(Finding::new(Tone::Neutral, text))
}

/// A line up the chart where each change began, and where the windows that still wait for outcomes do.
pub(super) fn marked(cx: &Context, series: &Series, chart: Chart) -> Chart {
    let (changes, all) = (cx.section::<Changes>(), &series.windows.all);
    let starts = |is_return: bool| {
        changes
            .0
            .iter()
            .filter(|(_, change)| change.is_return == is_return)
            .map(|(_, change)| change.start)
            .collect()
    };
    let after = all.iter().rposition(|window| window.judged().is_some()).map_or(0, |last| last + 1);
    let waiting = (after..all.len()).find(|&place| all[place].period.is_immature);
    let lines: [(_, _, Vec<usize>); 3] = [
        ("A change began", Ink::Warning, starts(false)),
        ("Back to normal", Ink::Series(2), starts(true)),
        ("Waiting for outcomes from here", Ink::Series(3), waiting.into_iter().collect()),
    ];
    let mut chart = series.with_reference(chart);
    for (name, ink, places) in lines {
        let points: Vec<Point> = places.into_iter().filter_map(|place| series.before(place)).collect();
        if !points.is_empty() {
            chart = chart.mark(Mark::new(MarkKind::Upright, name, ink, points));
        }
    }
    chart
}

pub(super) fn panel(cx: &Context) -> Option<Panel> {
    let (changes, windows, words) = (cx.section::<Changes>(), cx.section::<Windows>(), Vocabulary::of(cx));
    changes.0.first()?;
    let is_event = cx.predictions.model.event().is_some();
    let row = |(symptom, change): &(Symptom, Change)| {
        let moved = |name: &str, format: Format| {
            format!("{name}: {} to {}", format.show(change.before), format.show(change.after))
        };
        let what = match symptom {
            Symptom::Gap => moved(words.gap, words.difference),
            Symptom::Coverage => moved("Coverage of the model’s own intervals", Format::Percent),
            Symptom::Size if is_event => moved(words.brier, Format::Score),
            Symptom::Size => moved("Mean absolute error", Format::Number),
            Symptom::Tilt if change.after < change.before => {
                "Predictions more extreme, for their outcomes".into()
            }
            Symptom::Tilt => "Predictions less extreme, for their outcomes".into(),
        };
        let shape = change.end.map_or("Step".into(), |end| format!("Drift, until {}", when(&windows, end)));
        let shape = if change.is_return { shape + ", back to normal" } else { shape };
        TableRow::new(
            [when(&windows, change.start), shape, interval(&windows, change), what].map(Value::text),
        )
    };
    let headings = ["Began", "Shape", "95% interval", "What changed"].map(Heading::text);
    let rows: Vec<TableRow> = changes.0.iter().rev().map(row).collect();
    let series = Series::new(&windows);
    // For a number, the first panel has this chart.
    let has_gap = is_event && changes.0.iter().any(|(symptom, _)| *symptom == Symptom::Gap);
    let chart = has_gap.then(|| marked(cx, &series, gap_chart(cx, &series)));
    let caption = format!("{} beyond chance, latest first.", counted(rows.len() as u64, "change"));
    let findings = [beginning(cx, true).map(|text| Finding::new(Tone::Neutral, text)), past_incident(cx)];
    let panel =
        findings.into_iter().flatten().fold(Panel::new("changes", "When did it change?"), Panel::finding);
    Some(panel.charts(chart).table(Table::new("changes", caption, headings, rows)).methods(&["change-point"]))
}
