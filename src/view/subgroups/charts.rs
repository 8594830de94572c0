//! Charts of groups. Each shows a limited number, the worst first, so that it stays readable.

use itertools::Itertools;

use super::phrases::{Vocabulary, tone, whom};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::report::Context;
use crate::report::subgroups::{Detail, Group, Standing, Survey, error_profile, rebinned_for_diagram};
use crate::stats::Ordered;
use crate::view::calibration::{ece_caption, reliability};
use crate::view::words::counted;

const MOST_GAPS: usize = 18;
const MOST_DIAGRAMS: usize = 8;
const MOST_CELLS_A_SIDE: usize = 15;

pub(super) fn gaps(cx: &Context, survey: &Survey) -> Chart {
    let (words, ranked) = (Vocabulary::of(cx), survey.ranked());
    let by_gap = |a: &&&Group, b: &&&Group| b.assessment.gap.value.total_cmp(&a.assessment.gap.value);
    let shown = ranked.iter().take(MOST_GAPS).ordered_by(by_gap).collect_vec();
    let points = shown.iter().enumerate().map(|(place, Group { assessment, .. })| {
        let point = Point::new(assessment.gap.value, place as f64).interval(assessment.gap.interval);
        point.rows(assessment.rows).tone(tone(assessment))
    });
    let which = if shown.len() < ranked.len() {
        format!("The {MOST_GAPS} of {} with most sign of a fault", counted(ranked.len() as u64, "group"))
    } else {
        "Every group".into()
    };
    let names = shown.iter().map(|group| whom(&group.conditions)).collect();
    Chart::new(
        "group-gaps",
        "Each group's gap",
        Axis::new(words.gap, words.difference),
        Axis::categories("", names),
    )
    .caption(format!(
        "{which}, with 95% intervals. A few leave out 0 by chance alone, and the verdicts allow for that."
    ))
    .mark(Mark::new(MarkKind::Upright, "", Ink::Reference, [Point::new(0.0, 0.0)]))
    .mark(Mark::new(MarkKind::Upright, "All rows", Ink::Muted, [Point::new(survey.overall_gap, 0.0)]))
    .mark(Mark::new(MarkKind::Dots, "Gap", Ink::Accent, points))
}

/// The open group's reliability diagram or, for a number, its errors along the predictions.
pub(super) fn diagram(cx: &Context, group: &Group) -> Chart {
    let (id, title) = ("group-diagram", format!("For {}", whom(&group.conditions)));
    if let Detail::Events { binned, .. } = &group.assessment.detail {
        return reliability(
            cx,
            id,
            &title,
            rebinned_for_diagram(cx, group).as_ref().unwrap_or(binned),
            Shape::Square,
        );
    }
    let points = error_profile(cx, group).into_iter().map(|stretch| {
        Point::new(stretch.predicted, stretch.error.value).interval(stretch.error.interval).rows(stretch.rows)
    });
    Chart::new(
        id,
        title,
        Axis::new("Predicted", Format::Number),
        Axis::new(Vocabulary::of(cx).gap, Format::Number),
    )
    .caption("The group's mean error from its lowest predictions to its highest, with 95% intervals.")
    .mark(Mark::new(MarkKind::Level, "", Ink::Reference, [Point::new(0.0, 0.0)]))
    .mark(Mark::new(MarkKind::Trace, "Mean error", Ink::Accent, points))
}

/// A diagram for each value of the open group's first column.
pub(super) fn small_multiples(cx: &Context, survey: &Survey, open: &Group) -> Vec<Chart> {
    let column = &open.conditions.columns()[..1];
    let siblings = survey.ranked().into_iter().filter(|group| group.conditions.columns() == column);
    let shown = siblings.take(MOST_DIAGRAMS).ordered_by_key(|group| group.index).enumerate();
    let diagram = |(place, group): (usize, &Group)| {
        let Detail::Events { binned, .. } = &group.assessment.detail else { return None };
        Some(
            reliability(
                cx,
                &format!("group-diagram-{}", place + 1),
                &whom(&group.conditions),
                rebinned_for_diagram(cx, group).as_ref().unwrap_or(binned),
                Shape::Small,
            )
            .caption(ece_caption(binned)),
        )
    };
    shown.filter_map(diagram).collect()
}

/// The gaps for the open group's two columns, or else for the worst pair that includes its first.
pub(super) fn heat_map(cx: &Context, survey: &Survey, open: &Group) -> Option<Chart> {
    let pairs = survey.ranked().into_iter().filter(|group| group.conditions.0.len() == 2).collect_vec();
    let wanted = open.conditions.columns();
    let shared =
        |group: &&&Group| group.conditions.columns().iter().filter(|column| wanted.contains(column)).count();
    let columns = pairs.iter().rev().max_by_key(shared)?.conditions.columns();
    let cells = pairs.into_iter().filter(|group| group.conditions.columns() == columns).collect_vec();
    let values = survey.layout.values(&columns);
    let [down, across] = [0, 1].map(|side| axis_values(values[side], &cells, side));
    let point = |Group { conditions, assessment, .. }: &&Group| {
        let place =
            |names: &[String], side: usize| names.iter().position(|name| *name == conditions.0[side].1);
        let point = Point::new(place(&across, 1)? as f64, place(&down, 0)? as f64);
        Some(
            Point { value: Some(assessment.gap.value), ..point }.rows(assessment.rows).tone(tone(assessment)),
        )
    };
    let (words, points) = (Vocabulary::of(cx), cells.iter().filter_map(point).collect_vec());
    let weak = cells.iter().filter(|group| group.assessment.standing == Standing::StandsOut).count();
    let mut caption = format!(
        "Standing out from the rest: {weak} of {}. Small ones vary most by chance.",
        counted(cells.len() as u64, "combination")
    );
    if points.len() < cells.len() {
        caption += " Only the values with most sign of a fault are shown.";
    }
    if survey.layout.columns.len() > 2 {
        caption += " To map two other columns, open one of their pairs in the table.";
    }
    let title = format!("{} by {} and {}", words.gap, columns[0], columns[1]);
    let (x, y) = (Axis::categories(columns[1], across), Axis::categories(columns[0], down));
    let cells = Mark::new(MarkKind::Cells, words.gap, Ink::Accent, points).format(words.difference);
    Some(Chart::new("group-heat-map", title, x, y).caption(caption).mark(cells))
}

/// The values that the worst cells have on one side, in the column's own order.
fn axis_values(values: &[String], cells: &[&Group], side: usize) -> Vec<String> {
    let kept =
        cells.iter().map(|group| &group.conditions.0[side].1).unique().take(MOST_CELLS_A_SIDE).collect_vec();
    values.iter().filter(|name| kept.contains(name)).cloned().collect()
}
