//! One model in several periods.

use itertools::Itertools;

use super::curves::{MOST_CURVES, overlay};
use super::models::scores_table;
use crate::chart::{Axis, Chart, Ink, Mark, MarkKind, Point, Shape};
use crate::report::Context;
use crate::report::compare::{Period, change, periods};
use crate::report::monitoring::Aspect;
use crate::settings::compare::PERIOD;
use crate::stats::Defined;
use crate::view::monitoring::movement;
use crate::view::subgroups::Vocabulary;
use crate::view::words::{listed, metric_words};
use crate::view::{Control, Finding, Heading, Input, Panel, Tone, Value};

const FEWEST_ROWS: u64 = 30;

pub(super) fn panel(cx: &Context) -> Panel {
    let (periods, column) = (
        periods(cx),
        crate::report::compare::period_column(cx).map(|own| own.column.clone()).unwrap_or_default(),
    );
    let named = periods.iter().map(|period| (period.name.as_str(), &period.cx)).collect_vec();
    let alone = || {
        Finding::new(
            Tone::Neutral,
            format!("Only one value of “{column}” has outcomes, so there is nothing to compare."),
        )
    };
    let spare = cx.searchable_columns();
    let columns = spare.iter().chain([&column]).unique().map(|name| (name.as_str(), name.as_str()));
    let control =
        Control::new(&PERIOD, "Periods", Input::one([("", "None")].into_iter().chain(columns)), &column);
    let mut table = scores_table("periods", "Each period on its own rows", &column, &named);
    let words = Vocabulary::of(cx);
    if cx.predictions.model.risk().is_some() {
        table
            .headings
            .splice(2..2, [words.predicted, words.observed].map(|label| Heading::number(label, words.value)));
        for (row, period) in table.rows.iter_mut().zip(&periods) {
            let total = period.cx.binned().defined().map(|binned| binned.total);
            row.cells.splice(
                2..2,
                [total.clone().map(|all| all.predicted()), total.map(|all| all.observed())].map(Value::of),
            );
        }
    }
    let curves = overlay("period-reliability", &named[named.len().saturating_sub(MOST_CURVES)..]);
    Panel::new("periods", "Has it changed since the last period?")
        .finding(finding(cx, &periods).unwrap_or_else(alone))
        .controls([control])
        .charts(curves.into_iter().chain(scores(cx, &periods, &column)))
        .table(table)
        .methods(&["period-change"])
}

/// The last period against the one before.
pub(super) fn finding(cx: &Context, periods: &[Period]) -> Option<Finding> {
    // A period that has only begun would hide a change between the two before it.
    let full = periods.iter().filter(|period| period.cx.predictions.rows_used() >= FEWEST_ROWS).collect_vec();
    let [.., earlier, later] = (if full.len() > 1 { full } else { periods.iter().collect() })[..] else {
        return None;
    };
    let (change, span) = (change(cx, earlier, later), format!("From {} to {}", earlier.name, later.name));
    let change = match &*change {
        Ok(change) => change,
        Err(reason) => {
            return Some(Finding::new(Tone::Neutral, format!("{span}, no change can be tested: {reason}.")));
        }
    };
    let [before, after] = change.scores.map(|score| change.metric.format.show(score));
    let score = format!("{} went from {before} to {after}", metric_words(change.metric.before_root()));
    let moved = change.shifts.iter().filter(|shift| shift.has_moved).map(|shift| match shift.aspect {
        // Their spread can change while their mean stays.
        Aspect::Scores => "the distribution of the predictions changed".into(),
        _ => movement(cx, shift),
    });
    // For a top label, accuracy is both the score and a shift.
    let moved = (change.is_worse || change.is_better)
        .then(|| score.clone())
        .into_iter()
        .chain(moved)
        .unique()
        .collect_vec();
    let (tone, text, advice) = match () {
        _ if moved.is_empty() => {
            (Tone::Neutral, format!("{span}, nothing changed beyond chance: {score}."), "")
        }
        _ if change.has_lost(Aspect::Discrimination) => (
            Tone::Warning,
            format!("{span}, the model tells cases apart less well: {}.", listed(&moved)),
            "The model got worse, or the cases harder. Recalibration cannot bring back discrimination, so check the \
             cases and the features of the later period.",
        ),
        _ if change.has_decayed() => (
            Tone::Warning,
            format!("{span}, the model’s calibration got worse: {}.", listed(&moved)),
            "Recalibrate on the later period’s rows.",
        ),
        _ => (
            Tone::Neutral,
            format!("{span}, {}.", listed(&moved)),
            "The periods hold different cases, so a change need not be the model’s doing.",
        ),
    };
    Some(
        Finding::new(tone, text)
            .advice(advice)
            .rows(earlier.cx.predictions.rows_used().min(later.cx.predictions.rows_used())),
    )
}

fn scores(cx: &Context, periods: &[Period], column: &str) -> Option<Chart> {
    let [.., earlier, later] = periods else { return None };
    let metric = change(cx, earlier, later).defined().ok()?.metric;
    let points = periods.iter().zip(0..).filter_map(|(period, place)| {
        let predictions = &period.cx.predictions;
        let score = metric.of(&predictions.model, predictions.rows()).ok()?;
        Some(Point::new(f64::from(place), score.value).interval(score.interval).rows(predictions.rows_used()))
    });
    let x = Axis::categories(column, periods.iter().map(|period| period.name.clone()).collect());
    let chart =
        Chart::new("period-scores", format!("{} by {column}", metric.label), x, Axis::new("", metric.format))
            .shape(Shape::Square)
            .caption("With 95% intervals. The score also moves when the cases get easier or harder.");
    Some(chart.mark(Mark::new(MarkKind::Trace, metric.label, Ink::Accent, points)))
}
