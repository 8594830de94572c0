//! The groups in which the challenger does worse.

use itertools::Itertools;

use super::phrases::{difference_format, direction, margin, measure, scores};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::report::Context;
use crate::report::compare::{Comparison, Contrast, GroupContrast, Groups, Verdict, challenger, groups};
use crate::stats::{Defined, Ordered};
use crate::view::regression::marks::upright;
use crate::view::subgroups::{doubted, whom, with_question};
use crate::view::words::counted;
use crate::view::{Finding, Heading, Panel, Table, TableRow, Tone, Value};

const MOST_FINDINGS: usize = 3;
const MOST_CHARTED: usize = 14;

pub(super) fn panel(cx: &Context) -> Option<Panel> {
    let (comparison, groups) = (cx.section::<Comparison>(), groups(cx));
    let (rival, overall) = challenger(cx, &comparison)?;
    let groups = groups.defined().ok().filter(|groups| !groups.0.is_empty())?;
    let names = [cx.predictions.name.as_str(), rival.name.as_str()];
    // Of a model that loses overall, a loss in a group is no news.
    let tone = if overall.verdict == Verdict::Worse { Tone::Neutral } else { Tone::Warning };
    let panel = Panel::new("compare-groups", format!("Where is “{}” worse?", rival.name));
    let panel = findings(cx, names, overall, groups, tone).into_iter().fold(panel, Panel::finding);
    Some(
        panel
            .charts([chart(names, overall, groups, tone)])
            .table(table(names, overall, groups, tone))
            .methods(&["group-difference"]),
    )
}

/// For the Overview: where a challenger that does not lose overall is worse. It quotes no figure of the group.
pub(super) fn warning(cx: &Context) -> Option<String> {
    let comparison = cx.section::<Comparison>();
    let (rival, _) = challenger(cx, &comparison).filter(|(_, overall)| overall.verdict != Verdict::Worse)?;
    let groups = groups(cx);
    let worst = *groups.defined().ok()?.distinct_losses().first()?;
    Some(format!("But “{}” is worse for {}.", rival.name, whom(&worst.conditions)))
}

fn findings(
    cx: &Context,
    [main, rival]: [&str; 2],
    overall: &Contrast,
    groups: &Groups,
    tone: Tone,
) -> Vec<Finding> {
    let loss = |GroupContrast { conditions, contrast, .. }: &GroupContrast| {
        let text = format!(
            "“{rival}” is worse for {} ({}): its {} is {}, a difference of {}.",
            whom(conditions),
            counted(contrast.rows, "case"),
            measure(contrast),
            scores(contrast, true),
            margin(contrast)
        );
        with_question(cx, Finding::new(tone, text).rows(contrast.rows), &doubted(cx, conditions, false))
    };
    let most = if overall.verdict == Verdict::Worse { 1 } else { MOST_FINDINGS };
    let mut findings = groups.distinct_losses().into_iter().take(most).map(loss).collect_vec();
    match findings.first_mut() {
        Some(first) if overall.verdict != Verdict::Worse => {
            first.advice =
                format!("The overall result hides this. Mend it, or keep “{main}” for these cases.");
        }
        Some(first) => {
            let count = |fits: fn(&&GroupContrast) -> bool| groups.0.iter().filter(fits).count();
            first.advice = format!(
                "It is worse overall. Of {}, it is clearly worse in {} and clearly better in {}.",
                counted(groups.0.len() as u64, "group"),
                count(|group| group.is_worse),
                count(|group| group.is_better)
            );
        }
        None => {
            let text = format!(
                "In none of {} is “{rival}” clearly worse than “{main}”.",
                counted(groups.0.len() as u64, "group")
            );
            findings.push(
                Finding::new(Tone::Neutral, text)
                    .advice("A group with a wide interval could still hide a loss."),
            );
        }
    }
    findings
}

fn chart([main, rival]: [&str; 2], overall: &Contrast, groups: &Groups, tone: Tone) -> Chart {
    // The smallest groups would fill the chart with noise.
    let telling =
        groups.0.iter().ordered_by_key(|group| (!group.is_worse, std::cmp::Reverse(group.contrast.rows)));
    let by_harm =
        |a: &&GroupContrast, b: &&GroupContrast| b.contrast.check.effect.total_cmp(&a.contrast.check.effect);
    let shown = telling.take(MOST_CHARTED).ordered_by(by_harm).collect_vec();
    let points = shown.iter().zip(0..).map(|(group, place)| {
        let (found, tone) = (&group.contrast, if group.is_worse { tone } else { Tone::Neutral });
        let point = Point::new(found.difference.value, f64::from(place)).interval(found.difference.interval);
        point.rows(found.rows).tone(tone)
    });
    let which = if shown.len() < groups.0.len() {
        "The groups with a clear loss, and the largest others"
    } else {
        "Every group"
    };
    let x = Axis::new(direction(overall.metric), difference_format(overall.metric));
    let y = Axis::categories("", shown.iter().map(|group| whom(&group.conditions)).collect());
    Chart::new("compare-groups", format!("“{rival}” against “{main}”, by group"), x, y)
        .shape(Shape::Wide)
        .caption(format!("{which}. The intervals are widened for the number of groups."))
        .mark(upright("", 0.0))
        .mark(Mark::new(
            MarkKind::Upright,
            "All cases",
            Ink::Muted,
            [Point::new(overall.difference.value, 0.0)],
        ))
        .mark(Mark::new(MarkKind::Dots, "Difference", Ink::Accent, points))
}

fn table([main, rival]: [&str; 2], overall: &Contrast, groups: &Groups, tone: Tone) -> Table {
    let row = |group: &GroupContrast| {
        let (found, verdict) = (
            &group.contrast,
            match (group.is_worse, group.is_better) {
                (true, _) => Value::Badge(tone, "worse".into()),
                (_, true) => Value::Badge(Tone::Good, "better".into()),
                _ => Value::Badge(Tone::Neutral, "no clear difference".into()),
            },
        );
        let numbers = [
            Value::of(found.rows),
            Value::of(found.scores[0]),
            Value::of(found.scores[1]),
            Value::of(found.difference),
        ];
        let cells = [Value::text(whom(&group.conditions)), verdict].into_iter().chain(numbers);
        TableRow::new(cells).rows(found.rows)
    };
    let metric = overall.metric.before_root();
    let headings = [
        Heading::text("Group"),
        Heading::text("Verdict").term("group-difference"),
        Heading::number("Cases", Format::Count),
        Heading::number(main, metric.format),
        Heading::number(rival, metric.format),
        Heading::number("Difference", difference_format(metric)),
    ];
    Table::new(
        "compare-groups",
        format!("{} in each group, from where “{rival}” does worst", metric.label),
        headings,
        groups.0.iter().map(row),
    )
}
