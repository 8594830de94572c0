//! Accuracy against coverage, for each measure of doubt.

use super::phrases::{doubt_name, is_numeric};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::report::Context;
use crate::report::uncertainty::{Abstention, Ranking, Rankings, doubts, lacks_noise};
use crate::settings::uncertainty::{ABSTAIN_BY, Doubt};
use crate::stats::pooling::Cuts;
use crate::stats::uncertainty::RiskCurve;
use crate::view::regression::marks::{level, number, percent, upright};
use crate::view::words::counted;
use crate::view::{Action, Finding, Heading, Panel, Tab, Table, TableRow, Tone, Value};

/// A mean loss as it is shown: the accuracy of a classifier, or the error of a number.
fn shown(cx: &Context, loss: f64) -> f64 {
    if is_numeric(cx) { loss } else { 1.0 - loss }
}

/// The points of a curve that are shown. Each step between two is of enough rows to be shared.
fn steps(cx: &Context, curve: &RiskCurve) -> Vec<(f64, f64)> {
    if !cx.is_pooled() {
        return curve.points.clone();
    }
    let total = cx.deployed().predictions.rows_used();
    let mut cuts = Cuts::new(total, cx.least_rows());
    let rank = |kept: f64| ((kept * total as f64) as u64).max(1);
    curve.points.iter().copied().filter(|&(kept, _)| cuts.admit(rank(kept))).collect()
}

/// With two classes, entropy ranks rows just as confidence does. Without variances, the epistemic part is the total.
pub(super) fn is_distinct(cx: &Context, doubt: Doubt) -> bool {
    match doubt {
        Doubt::Entropy => !cx.predictions.model.is_binary(),
        Doubt::Epistemic => !lacks_noise(&cx.predictions) || !doubts(&cx.predictions).contains(&Doubt::Total),
        _ => true,
    }
}

pub(super) fn panel(cx: &Context) -> Option<Panel> {
    let rankings = cx.section::<Rankings>();
    let ideal = rankings.ideal.as_ref().ok()?;
    let distinct = rankings.each.iter().filter(|ranking| is_distinct(cx, ranking.doubt));
    let curves: Vec<(&Ranking, &RiskCurve)> =
        distinct.filter_map(|ranking| Some((ranking, ranking.curve.as_ref().ok()?))).collect();
    let best = curves.iter().min_by(|a, b| a.1.area.total_cmp(&b.1.area))?;
    let draws = (rankings.draws > 0).then(|| {
        format!(
            "Draws are neither right nor wrong, so they are left out ({}).",
            counted(rankings.draws, "row")
        )
    });
    let fixed = cx
        .deployed()
        .is_fixed()
        .then(|| "After the recalibration, on the rows that it was not fitted on.".to_owned());
    let panel =
        Panel::new("selective", "Does the model know when it is wrong?").finding(finding(cx, best.0, best.1));
    Some(
        panel
            .charts((steps(cx, ideal).len() > 1).then(|| chart(cx, &curves, ideal)))
            .table(table(cx, &curves, ideal))
            .notes(draws)
            .notes(fixed)
            .methods(&["auacc", "error-detection"]),
    )
}

fn finding(cx: &Context, ranking: &Ranking, curve: &RiskCurve) -> Finding {
    if curve.overall() == 0.0 {
        return Finding::new(
            Tone::Neutral,
            "Every prediction is right, so there is nothing to gain by abstaining.",
        );
    }
    let points = steps(cx, curve);
    let (kept, loss) = points.iter().copied().rfind(|&(kept, _)| kept <= 0.8).unwrap_or(points[0]);
    let change = match is_numeric(cx) {
        true => format!("the mean absolute error from {} to {}", number(curve.overall()), number(loss)),
        false => format!("accuracy from {} to {}", percent(1.0 - curve.overall()), percent(1.0 - loss)),
    };
    let name = doubt_name(cx, ranking.doubt).to_lowercase();
    let finding = Finding::new(
        Tone::Neutral,
        format!(
            "Setting aside the least certain {:.0}% of rows, by {name}, takes {change}.",
            100.0 * (1.0 - kept)
        ),
    );
    match ranking.detection.as_ref().ok().map(|area| area.interval.map_or(area.value, |(low, _)| low)) {
        Some(low) if low <= 0.5 => {
            finding.advice("It does not pick out the errors clearly better than chance would.")
        }
        _ => finding,
    }
}

fn chart(cx: &Context, curves: &[(&Ranking, &RiskCurve)], ideal: &RiskCurve) -> Chart {
    let line = |name: &str, ink, curve: &RiskCurve| {
        Mark::new(
            MarkKind::Line,
            name,
            ink,
            steps(cx, curve).into_iter().map(|(kept, loss)| Point::new(kept, shown(cx, loss))),
        )
    };
    let (title, y) = match is_numeric(cx) {
        true => ("Error against coverage", Axis::new("Mean absolute error of kept rows", Format::Number)),
        false => ("Accuracy against coverage", Axis::new("Accuracy of kept rows", Format::Percent)),
    };
    let chart = Chart::new(
        "accuracy-coverage",
        title,
        Axis::new("Share of rows kept, most certain first", Format::Percent).range(0.0, 1.0),
        y,
    )
    .shape(Shape::Wide)
    .mark(level("At random", shown(cx, ideal.overall())))
    .mark(line("Ideal", Ink::Muted, ideal))
    .caption("The nearer a curve is to the ideal, the better that measure ranks the errors.");
    let lines = curves
        .iter()
        .zip(0..)
        .map(|((ranking, curve), series)| line(doubt_name(cx, ranking.doubt), Ink::Series(series), curve));
    let abstention = (!cx.has_thin_split()).then(|| cx.section::<Abstention>());
    let deferred = abstention.and_then(|own| own.rule.as_ref().ok()?.overall.deferred.clone().ok());
    let rule = deferred.map(|share| upright("Kept by the rule", 1.0 - share.value));
    lines.chain(rule).fold(chart, Chart::mark)
}

fn table(cx: &Context, curves: &[(&Ranking, &RiskCurve)], ideal: &RiskCurve) -> Table {
    let area = if is_numeric(cx) {
        Heading::number("AURC", Format::Number)
    } else {
        Heading::number("AUACC", Format::Score)
    };
    let headings = [
        Heading::text("Ranked by"),
        area.term("auacc"),
        Heading::number("AUC for errors", Format::Score).term("error-detection"),
    ];
    let row = |name: &str, area: f64, detection| {
        TableRow::new([Value::text(name), Value::of(shown(cx, area)), detection])
    };
    let measures = curves.iter().map(|(ranking, curve)| {
        let action = Action::new("Defer by this")
            .set(&ABSTAIN_BY, ranking.doubt.as_ref())
            .go(Tab::Uncertainty, "abstention");
        row(doubt_name(cx, ranking.doubt), curve.area, Value::of(&ranking.detection)).action(action)
    });
    let bounds =
        [row("At random", ideal.overall(), Value::of(0.5)), row("Ideal", ideal.area, Value::of(1.0))];
    Table::new("selective", "Each measure, on all rows with an outcome", headings, measures.chain(bounds))
}
