//! The fitted map, and the ways to take it home.

use itertools::Itertools;

use super::names::{in_sentence, term};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::predictions::Model;
use crate::report::Context;
use crate::report::recalibration::{Fitted, Map, change, fitted, requested, selected};
use crate::report::subgroups::Conditions;
use crate::stats::recalibration::{ByGroup, Curve, Method, Patch};
use crate::view::calibration::{percent, score};
use crate::view::subgroups::whom;
use crate::view::words::{counted, listed};
use crate::view::{Download, Finding, Heading, Panel, Table, TableRow, Tone, Value};

/// Besides the curve for everyone else.
const MOST_GROUP_CURVES: usize = 3;

pub(super) fn panel(cx: &Context) -> Option<Panel> {
    let fitted = fitted(cx, selected(cx)).ok().filter(|fitted| fitted.method != Method::None)?;
    let finding = Finding::new(Tone::Neutral, description(cx, &fitted))
        .advice("The downloads hold this map exactly as it was judged, fitted on the calibration rows. Rows with no outcome yet get a probability too.");
    let downloads = [
        Download::file("recalibrated-rows", "Rows with recalibrated probabilities"),
        Download::snippet("map-json", "JSON"),
        Download::snippet("map-python", "Python"),
        Download::snippet("map-sql", "SQL"),
    ];
    let conformal = requested(cx).is_none().then(|| "The other tabs describe the predictions as given. Choose the fix by name to apply it before conformal prediction too.".into());
    let panel = Panel::new("fitted-map", format!("Take it home: {}", in_sentence(fitted.method)))
        .finding(finding)
        .downloads(downloads)
        .charts(chart(cx, &fitted));
    Some(
        table(cx, &fitted)
            .into_iter()
            .fold(panel, Panel::table)
            .notes(conformal)
            .methods(&[term(fitted.method)]),
    )
}

fn description(cx: &Context, fitted: &Fitted) -> String {
    match &*fitted.map {
        Map::One(curve) => formula(curve, matches!(cx.predictions.model, Model::Classes(_))),
        Map::Vector(_) => "Each class’s logit gets its own scale and bias before the softmax.".into(),
        Map::OneAgainstRest(_) => {
            "Each class’s probability goes through its own curve, and the results are divided by their sum."
                .into()
        }
        Map::ByGroup(map) => {
            let columns: Vec<String> =
                map.family.iter().map(|&column| format!("“{}”", fitted.groups[column].column)).collect();
            let small = if map.small > 0 {
                format!("{} too small for that, and new ones,", counted(map.small as u64, "group"))
            } else {
                "New groups".into()
            };
            format!(
                "There is a separate fit for each of {} by {}. {small} get the fit for everyone.",
                counted(map.own.len() as u64, "group"),
                listed(&columns)
            )
        }
        Map::Patched(map) if map.patches.is_empty() => {
            "No patch helped on the rows set aside, so this is plain Platt scaling.".into()
        }
        Map::Patched(map) => format!(
            "Platt scaling for everyone, then a shift of the logit for {} of the rows.",
            counted(map.patches.len() as u64, "part")
        ),
    }
}

fn formula(curve: &Curve, has_classes: bool) -> String {
    let (number, signed) = (
        |value: f64| Format::Number.show(value),
        |value: f64| format!("{} {}", if value < 0.0 { "−" } else { "+" }, score(value.abs())),
    );
    match *curve {
        Curve::Identity {} => "The predictions stay as they are.".into(),
        Curve::Shift { shift } => {
            format!("Add {} to every probability, and clip at 0 and 1.", Format::Signed.show(shift))
        }
        Curve::Temperature { temperature } => format!(
            "Divide every logit by {}, which makes predictions {} confident. {} stays the same.",
            number(temperature),
            if temperature > 1.0 { "less" } else { "more" },
            if has_classes { "Each row’s top class" } else { "The order of the rows" },
        ),
        Curve::Platt { slope, intercept } => {
            format!("New logit = {} × old logit {}.", score(slope), signed(intercept))
        }
        Curve::Beta { a, b, c } => {
            format!("New logit = {} × ln p {} × ln(1 − p) {}.", score(a), signed(-b), signed(c))
        }
        Curve::Lines { ref values, .. } => {
            format!("A rising curve through {}.", counted(values.iter().dedup().count() as u64, "level"))
        }
        Curve::Steps { ref values, .. } => {
            format!("A look-up table of {}.", counted(values.len() as u64, "step"))
        }
    }
}

fn group_name(fitted: &Fitted, groups: impl Iterator<Item = (usize, u32)>) -> String {
    let condition = |(column, code): (usize, u32)| {
        (fitted.groups[column].column.clone(), fitted.groups[column].names[code as usize].clone())
    };
    let conditions = Conditions(groups.map(condition).collect());
    if conditions.0.is_empty() { "everyone".into() } else { whom(&conditions) }
}

fn own_name(fitted: &Fitted, map: &ByGroup, codes: &[u32]) -> String {
    group_name(fitted, map.family.iter().copied().zip(codes.iter().copied()))
}

fn chart(cx: &Context, fitted: &Fitted) -> Option<Chart> {
    let highest = cx.diagram_binned().as_ref().as_ref().ok()?.bins.last()?.predicted();
    let reach = if highest > 0.0 && highest < 0.4 { 1.25 * highest } else { 1.0 };
    // Points crowd towards the ends, where maps on the logit bend most.
    let grid = || {
        (0..=40).map(move |step| reach * (1.0 - (f64::from(step) * std::f64::consts::PI / 40.0).cos()) / 2.0)
    };
    let line = |name: &str, ink: Ink, curve: &Curve, rows: u64| {
        Mark::new(
            MarkKind::Line,
            name,
            ink,
            grid().map(|p| Point::new(p, curve.apply(p.into()).p).rows(rows)),
        )
    };
    let (caption, marks) = match (&cx.predictions.model, &*fitted.map) {
        (Model::Classes(_), _) | (_, Map::Vector(_) | Map::OneAgainstRest(_)) => {
            let change = change(cx, fitted.method);
            let points = change
                .as_ref()
                .as_ref()
                .ok()?
                .moved
                .bins
                .iter()
                .map(|bin| Point::new(bin.predicted(), bin.observed()).rows(bin.rows));
            (
                "The top label’s confidence on the test rows, on average.",
                vec![Mark::new(MarkKind::Trace, "Confidence", Ink::Accent, points)],
            )
        }
        (_, Map::One(curve)) => {
            ("What each probability becomes.", vec![line("Fitted map", Ink::Accent, curve, fitted.rows)])
        }
        (_, Map::Patched(map)) => (
            "What each probability becomes before any patch.",
            vec![line("Everyone", Ink::Accent, &map.base, fitted.rows)],
        ),
        (_, Map::ByGroup(map)) => {
            let typical = cx.binned().as_ref().as_ref().ok()?.total.predicted().into();
            let departure = |(_, rows, curve): &(Vec<u32>, u64, Curve)| {
                (curve.apply(typical).p - map.fallback.apply(typical).p).abs() * (*rows as f64).sqrt()
            };
            let furthest = map
                .own
                .iter()
                .sorted_by(|a, b| departure(b).total_cmp(&departure(a)))
                .take(MOST_GROUP_CURVES);
            let own = furthest.zip(0..).map(|((codes, rows, curve), series)| {
                line(&own_name(fitted, map, codes), Ink::Series(series), curve, *rows)
            });
            (
                "What each probability becomes, in the groups that depart most from the rest.",
                [line("Everyone", Ink::Muted, &map.fallback, fitted.rows)].into_iter().chain(own).collect(),
            )
        }
    };
    let top = marks.iter().flat_map(|mark| &mark.points).map(|point| point.y).fold(reach, f64::max);
    let axes = [("As given", reach), ("Recalibrated", top)]
        .map(|(label, high)| Axis::new(label, Format::Percent).range(0.0, high));
    let [x, y] = axes;
    let unchanged =
        Mark::new(MarkKind::Line, "Unchanged", Ink::Reference, [0.0, reach].map(|p| Point::new(p, p)));
    Some(
        marks.into_iter().fold(
            Chart::new("fitted-map", "The fitted map", x, y)
                .shape(Shape::Square)
                .caption(caption)
                .mark(unchanged),
            Chart::mark,
        ),
    )
}

/// A curve's numbers, where it has only a few.
fn parameters(curve: &Curve) -> Vec<(&'static str, f64)> {
    match *curve {
        Curve::Shift { shift } => vec![("Shift", shift)],
        Curve::Temperature { temperature } => vec![("Temperature", temperature)],
        Curve::Platt { slope, intercept } => vec![("Slope", slope), ("Intercept", intercept)],
        _ => Vec::new(),
    }
}

fn table(cx: &Context, fitted: &Fitted) -> Option<Table> {
    let classes = if let Model::Classes(classes) = &cx.predictions.model { &classes.names[..] } else { &[] };
    let (first, entries): (&str, Vec<_>) = match &*fitted.map {
        Map::One(_) => return None,
        Map::Patched(map) => return (!map.patches.is_empty()).then(|| patches(fitted, &map.patches)),
        Map::OneAgainstRest(curves) => (
            "Class",
            classes
                .iter()
                .zip(curves)
                .map(|(name, curve)| (name.clone(), fitted.rows, parameters(curve)))
                .collect(),
        ),
        Map::Vector(map) => {
            let each = itertools::izip!(classes, &map.scales, &map.biases);
            (
                "Class",
                each.map(|(name, &scale, &bias)| {
                    (name.clone(), fitted.rows, vec![("Scale", scale), ("Bias", bias)])
                })
                .collect(),
            )
        }
        Map::ByGroup(map) => {
            let own = map
                .own
                .iter()
                .map(|(codes, rows, curve)| (own_name(fitted, map, codes), *rows, parameters(curve)));
            (
                "Group",
                [("everyone".into(), fitted.rows, parameters(&map.fallback))]
                    .into_iter()
                    .chain(own)
                    .collect(),
            )
        }
    };
    let labels = &entries.first().filter(|(.., parameters)| !parameters.is_empty())?.2;
    let numbers = labels.iter().map(|&(label, _)| Heading::number(label, Format::Score));
    let headings =
        [Heading::text(first), Heading::number("Fitted on", Format::Count)].into_iter().chain(numbers);
    let rows = entries.iter().map(|(name, rows, parameters)| {
        TableRow::new(
            [Value::text(name), Value::of(rows)]
                .into_iter()
                .chain(parameters.iter().map(|(_, value)| Value::of(value))),
        )
        .rows(*rows)
    });
    Some(Table::new("map-parameters", "The fitted parameters", headings, rows))
}

fn patches(fitted: &Fitted, patches: &[Patch]) -> Table {
    let row = |patch: &Patch| {
        let range =
            format!("{} to {}", percent(patch.above.unwrap_or(0.0)), percent(patch.up_to.unwrap_or(1.0)));
        let cells = [
            Value::text(group_name(fitted, patch.groups.iter().copied())),
            Value::text(range),
            Value::of(patch.rows),
            Value::of(patch.shift),
        ];
        TableRow::new(cells).rows(patch.rows)
    };
    let headings = [
        Heading::text("Group"),
        Heading::text("Predictions"),
        Heading::number("Fitted on", Format::Count),
        Heading::number("Shift of the logit", Format::Signed),
    ];
    Table::new(
        "map-patches",
        "The patches, in the order found. A row gets every one that covers it",
        headings,
        patches.iter().map(row),
    )
}
