//! Takes the points of small groups, bins and windows out of a chart.

use std::collections::BTreeSet;

use super::small_cells::{Cell, Ledger};
use super::withhold::quotes;
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Scale};

pub(super) struct Outcome {
    pub lost_some: bool,
    pub lost_all: bool,
}

/// `total` is the number of rows in the report.
pub(super) fn withhold_points(chart: &mut Chart, total: u64, ledger: &mut Ledger) -> Outcome {
    let count = |chart: &Chart| -> usize {
        let marks = chart.layers().flat_map(|(_, marks)| marks);
        marks.filter(|mark| !is_guide(mark)).map(|mark| mark.points.len()).sum()
    };
    let before = count(chart);
    let Chart { x, y, marks, strip, caption, .. } = chart;
    let is_sideways = y.names().is_some();
    let has_categories = is_sideways || x.names().is_some();
    let place = |point: &Point| if is_sideways { point.y } else { point.x }.to_bits();

    let strip = strip.iter_mut().flat_map(|(y, marks)| marks.iter_mut().map(|mark| (&*y, mark)));
    let mut data: Vec<(&Axis, &mut Mark)> = marks.iter_mut().map(|mark| (&*y, mark)).chain(strip).collect();
    data.retain(|(_, mark)| !is_guide(mark));
    let mut vacated = BTreeSet::new();
    for (y, mark) in &mut data {
        let withheld = ledger.withhold(mark.points.iter().map(|point| cell(x, y, mark, point)).collect());
        for (point, _) in mark.points.iter().zip(&withheld).filter(|(_, withheld)| **withheld) {
            vacated.extend((mark.kind != MarkKind::Cells).then(|| place(point)));
            if point.rows != Some(0)
                && [x.show(point.x), y.show(point.y)].iter().any(|shown| quotes(caption, shown))
            {
                caption.clear();
            }
        }
        remove(mark, &withheld, has_categories);
    }
    for (_, mark) in &mut data {
        // A band or a guide for a withheld bin would give away its mean or its size.
        let goes_too = |point: &Point| point.rows.is_none() && vacated.contains(&place(point));
        remove(mark, &mark.points.iter().map(goes_too).collect::<Vec<_>>(), has_categories);
        if !has_categories && ledger.minimum > 1 {
            thin(mark, total / ledger.minimum);
        }
    }
    if count(chart) < before {
        close_up_categories(chart);
    }
    Outcome { lost_some: count(chart) < before, lost_all: before > 0 && count(chart) == 0 }
}

/// Targets and diagonals, which say nothing of the rows.
fn is_guide(mark: &Mark) -> bool {
    let is_ruled = matches!(mark.kind, MarkKind::Level | MarkKind::Upright) || mark.ink == Ink::Reference;
    is_ruled && mark.points.len() <= 2 && mark.points.iter().all(|point| point.rows.is_none())
}

fn cell(x: &Axis, y: &Axis, mark: &Mark, point: &Point) -> Option<Cell> {
    let rows = point.rows.or((mark.kind == MarkKind::Scatter).then_some(1));
    let is_histogram = mark.kind == MarkKind::Bars && y.format == Format::Count && y.names().is_none();
    let rows = rows.or(is_histogram.then_some(point.y as u64))?;
    Some(match (x.names(), y.names()) {
        _ if mark.kind == MarkKind::Cells => Cell::in_grid(rows, point.x, point.y),
        (_, Some(_)) => Cell::named(rows, y.show(point.y), &point.group),
        (Some(_), _) => Cell::named(rows, x.show(point.x), &point.group),
        (None, None) => Cell::named(rows, String::new(), &[]),
    })
}

/// A line breaks where a point went, so that it claims nothing there.
fn remove(mark: &mut Mark, withheld: &[bool], has_categories: bool) {
    if withheld.contains(&true) && !has_categories {
        mark.fix_sizes();
    }
    let mut is_after_gap = false;
    let mut flags = withheld.iter();
    let is_line = matches!(mark.kind, MarkKind::Line | MarkKind::Steps | MarkKind::Trace);
    mark.points.retain_mut(|point| {
        let goes = flags.next() == Some(&true);
        point.group.clear();
        point.after_gap |= is_after_gap && is_line;
        is_after_gap = goes;
        !goes
    });
}

/// On a small file, a curve such as the ROC has a step for each row. It keeps only `most` even points.
fn thin(mark: &mut Mark, most: u64) {
    let (count, most) = (mark.points.len(), usize::try_from(most).unwrap_or(usize::MAX));
    let is_curve = !matches!(mark.kind, MarkKind::Bars | MarkKind::Cells);
    if is_curve && count > most && mark.points.iter().all(|point| point.rows.is_none()) {
        let kept = (0..most).filter(|_| most > 1).map(|n| mark.points[n * (count - 1) / (most - 1)].clone());
        mark.points = kept.collect();
    }
}

/// Drops the names that have no point left, since a rare name is itself a disclosure.
fn close_up_categories(chart: &mut Chart) {
    let strip = chart.strip.iter_mut().flat_map(|(_, marks)| marks);
    close_up(&mut chart.x, chart.marks.iter_mut().chain(strip), MarkKind::Level, |point| &mut point.x);
    close_up(&mut chart.y, chart.marks.iter_mut(), MarkKind::Upright, |point| &mut point.y);
}

/// Marks of the kind `across` span the axis, and have no place on it.
fn close_up<'a>(
    axis: &mut Axis,
    marks: impl Iterator<Item = &'a mut Mark>,
    across: MarkKind,
    coordinate: fn(&mut Point) -> &mut f64,
) {
    let Scale::Categories(names) = &mut axis.scale else { return };
    let points = marks.filter(|mark| mark.kind != across).flat_map(|mark| &mut mark.points);
    let places: Vec<&mut f64> = points.map(coordinate).collect();
    let used: BTreeSet<usize> = places.iter().map(|place| place.round() as usize).collect();
    let used: Vec<usize> = used.into_iter().collect();
    for place in places {
        let index = place.round() as usize;
        *place -= (index - used.partition_point(|other| *other < index)) as f64;
    }
    *names = used.iter().filter_map(|at| names.get(*at).cloned()).collect();
}
