//! The fitted map as a chart: what each probability becomes.

use std::f64::consts::PI;

use super::map_table::own_group;
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::report::Context;
use crate::report::recalibration::{Fitted, Map, change};
use crate::stats::Defined;
use crate::stats::Ordered;
use crate::stats::recalibration::{ByGroup, Curve};
use crate::view::subgroups::whom;

/// Besides the curve for everyone else.
const MOST_GROUP_CURVES: usize = 3;
const STEPS: u32 = 40;

pub(super) fn chart(cx: &Context, fitted: &Fitted) -> Option<Chart> {
    let highest = cx.shown(cx.diagram_binned().defined().ok()?).bins.last()?.predicted();
    let reach = if highest > 0.0 && highest < 0.4 { 1.25 * highest } else { 1.0 };
    let has_classes = cx.predictions.model.classes().is_some();
    let (caption, marks) = match &*fitted.map {
        // A step of such a map can be a single row's outcome.
        Map::One(Curve::Lines { .. } | Curve::Steps { .. }) if cx.is_pooled() => {
            ("What the probabilities of the test rows become, on average.", vec![confidence(cx, fitted)?])
        }
        Map::One(curve) if !has_classes => (
            "What each probability becomes.",
            vec![line("Fitted map", Ink::Accent, curve, fitted.rows, reach)],
        ),
        Map::Patched(map) => (
            "What each probability becomes before any patch.",
            vec![line("Everyone", Ink::Accent, &map.base, fitted.rows, reach)],
        ),
        Map::ByGroup(map) if !has_classes => (
            "What each probability becomes, in the groups that depart most from the rest.",
            group_lines(cx, fitted, map, reach)?,
        ),
        _ => ("The top label’s confidence on the test rows, on average.", vec![confidence(cx, fitted)?]),
    };
    let top = marks.iter().flat_map(|mark| &mark.points).map(|point| point.y).fold(reach, f64::max);
    let axis = |label: &str, high: f64| Axis::new(label, Format::Percent).range(0.0, high);
    let unchanged =
        Mark::new(MarkKind::Line, "Unchanged", Ink::Reference, [0.0, reach].map(|p| Point::new(p, p)));
    let chart =
        Chart::new("fitted-map", "The fitted map", axis("As given", reach), axis("Recalibrated", top));
    Some(marks.into_iter().fold(chart.shape(Shape::Square).caption(caption).mark(unchanged), Chart::mark))
}

/// Points crowd towards the ends, where maps on the logit bend most.
fn line(name: &str, ink: Ink, curve: &Curve, rows: u64, reach: f64) -> Mark {
    let grid = (0..=STEPS).map(|step| reach * (1.0 - (PI * f64::from(step) / f64::from(STEPS)).cos()) / 2.0);
    Mark::new(MarkKind::Line, name, ink, grid.map(|p| Point::new(p, curve.apply(p.into()).p).rows(rows)))
}

fn group_lines(cx: &Context, fitted: &Fitted, map: &ByGroup, reach: f64) -> Option<Vec<Mark>> {
    let typical = cx.binned().defined().ok()?.total.predicted().into();
    let departure = |(_, rows, curve): &(Vec<u32>, u64, Curve)| {
        (curve.apply(typical).p - map.fallback.apply(typical).p).abs() * (*rows as f64).sqrt()
    };
    let furthest = map.own.iter().ordered_by(|a, b| departure(b).total_cmp(&departure(a)));
    let own = furthest.take(MOST_GROUP_CURVES).zip(0..).map(|((codes, rows, curve), series)| {
        line(&whom(&own_group(fitted, map, codes)), Ink::Series(series), curve, *rows, reach)
    });
    Some([line("Everyone", Ink::Muted, &map.fallback, fitted.rows, reach)].into_iter().chain(own).collect())
}

/// A map over several classes is no single curve, so its effect is drawn instead.
fn confidence(cx: &Context, fitted: &Fitted) -> Option<Mark> {
    let change = change(cx, fitted.method);
    let bins = cx.shown(&change.defined().ok()?.moved).bins;
    let points = bins.iter().map(|bin| Point::new(bin.predicted(), bin.observed()).rows(bin.rows));
    Some(Mark::new(
        MarkKind::Trace,
        if cx.predictions.model.is_binary() { "Fitted map" } else { "Confidence" },
        Ink::Accent,
        points,
    ))
}
