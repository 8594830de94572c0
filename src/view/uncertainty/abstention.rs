//! The abstention rule: its threshold, its check, and whom it defers.

use super::curves::is_distinct;
use super::phrases::{charted, doubt_name, group_clause, group_label};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point};
use crate::report::Context;
use crate::report::conformal::ROWS_TO_TELL;
use crate::report::uncertainty::{Abstention, Certified, InGroup, Outcome, doubts};
use crate::settings::uncertainty::{
    ABSTAIN_BY, ABSTAIN_FOR, Doubt, Goal, TARGET_ACCURACY, TARGET_COVERAGE, TOLERANCE,
};
use crate::stats::uncertainty::Refusal;
use crate::stats::{Estimate, StatResult};
use crate::view::regression::marks::{nominal, number, percent, upright};
use crate::view::words::{counted, deployment_sentence, split_sentence};
use crate::view::{
    Action, Control, Finding, Heading, Input, Panel, Table, TableRow, Tile, Tone, Value, decision,
};

pub(super) fn panel(cx: &Context) -> Option<Panel> {
    let abstention = cx.section::<Abstention>();
    let panel = Panel::new("abstention", "When should it defer to a person?").methods(&["abstention"]);
    let rule = match &abstention.rule {
        Ok(rule) => rule,
        Err(refusal) => {
            return Some(
                panel
                    .finding(refused(&abstention, *refusal))
                    .controls(controls(cx, &abstention))
                    .note(split_sentence(cx))
                    .notes(deployment_sentence(cx)),
            );
        }
    };
    let panel = panel
        .finding(certified(cx, &abstention, rule))
        .controls(controls(cx, &abstention))
        .tiles(tiles(&abstention, rule));
    let panel = most_deferred(rule).into_iter().fold(panel, Panel::finding).charts(charts(&abstention, rule));
    let exports = ["uncertainty-rows", "abstention-rule", "abstention-python", "abstention-sql"];
    let panel = decision::take_home(cx, panel, "Every row, with its decision (CSV)", exports);
    Some(panel.note(split_sentence(cx)).notes(deployment_sentence(cx)).notes(decision::caveats(cx)))
}

/// The guarantee, within a sentence.
pub fn promise(abstention: &Abstention) -> String {
    match abstention.goal {
        Goal::Accuracy => {
            decision::certified(abstention.target, &format!("kept rows are {}", right(abstention)))
        }
        Goal::Coverage => decision::certified(abstention.target, "rows are kept"),
    }
}

/// "right", or "within 2.5 of the outcome".
fn right(abstention: &Abstention) -> String {
    abstention
        .tolerance
        .map_or("right".into(), |tolerance| format!("within {} of the outcome", number(tolerance)))
}

fn threshold_format(abstention: &Abstention) -> Format {
    if abstention.doubt == Doubt::Confidence { Format::Percent } else { Format::Number }
}

fn certified(cx: &Context, abstention: &Abstention, rule: &Certified) -> Finding {
    let side = if abstention.doubt == Doubt::Confidence { "under" } else { "over" };
    let name = doubt_name(cx, abstention.doubt).to_lowercase();
    let round = if abstention.doubt == Doubt::Confidence { f64::floor } else { f64::ceil };
    let threshold =
        decision::cut_point(abstention.in_own_terms(rule.threshold), round, threshold_format(abstention));
    let opening = match rule.keeps_all {
        true => format!(
            "Next to nothing need be deferred: only rows whose {name} is {side} {threshold}, as no \
             calibration row's was."
        ),
        false => format!("Defer when {name} is {side} {threshold}."),
    };
    let text = format!("{opening} Then {}.", promise(abstention));
    decision::rule_finding(cx, text, abstention.falls_short(rule))
}

fn refused(abstention: &Abstention, refusal: Refusal) -> Finding {
    let opening = format!(
        "A target of {} {} cannot be certified",
        nominal(abstention.target.value()),
        abstention.goal.as_ref()
    );
    let text = match refusal {
        Refusal::TooFewRows { needed } => {
            format!("{opening}: it needs at least {}.", counted(needed, "calibration row"))
        }
        Refusal::NotAccurateEnough { kept, wrong } => format!(
            "{opening}: of the {} that the model is surest of, {} are {}, which is not enough to show it.",
            counted(kept, "calibration row"),
            percent(1.0 - wrong as f64 / kept as f64),
            right(abstention)
        ),
    };
    let advice = match (refusal, abstention.rows_needed) {
        (Refusal::TooFewRows { .. }, _) => "Lower the target, or add rows.".into(),
        (_, Some(rows)) => {
            format!(
                "It would take {} like these, and perhaps many more. Or lower the target.",
                counted(rows, "calibration row")
            )
        }
        (_, None) => "Lower the target: not even the surest tenth of the rows reach it.".into(),
    };
    let finding = Finding::new(Tone::Neutral, text).advice(advice);
    match refusal {
        Refusal::TooFewRows { .. } => finding,
        Refusal::NotAccurateEnough { .. } => finding.action(
            Action::new("Set the share of rows to keep instead").set(&ABSTAIN_FOR, Goal::Coverage.as_ref()),
        ),
    }
}

fn controls(cx: &Context, abstention: &Abstention) -> Vec<Control> {
    let goals = Input::one([
        (Goal::Accuracy.as_ref(), "Accuracy of kept rows"),
        (Goal::Coverage.as_ref(), "Share of rows kept"),
    ]);
    let slider = |min| Input::Slider { min, max: 0.99, step: 0.01 };
    let mut controls = vec![
        Control::new(&ABSTAIN_FOR, "Guarantee", goals, abstention.goal.as_ref()),
        match abstention.goal {
            Goal::Accuracy => Control::new(&TARGET_ACCURACY, "Target", slider(0.5), abstention.target),
            Goal::Coverage => Control::new(&TARGET_COVERAGE, "Target", slider(0.05), abstention.target),
        },
    ];
    let mut measures = doubts(&cx.predictions);
    measures.retain(|&doubt| is_distinct(cx, doubt) || doubt == abstention.doubt);
    if measures.len() > 1 {
        let options = Input::one(measures.iter().map(|doubt| (doubt.as_ref(), doubt_name(cx, *doubt))));
        controls.push(Control::new(&ABSTAIN_BY, "Defer by", options, abstention.doubt.as_ref()));
    }
    let field = |tolerance: f64| {
        Control::new(
            &TOLERANCE,
            "Right means within",
            Input::Text("an error, in the outcome's units".into()),
            tolerance,
        )
    };
    controls.extend(abstention.tolerance.map(field));
    controls
}

fn tiles(abstention: &Abstention, rule: &Certified) -> [Tile; 3] {
    let Outcome { deferred, accuracy, baseline, .. } = &rule.overall;
    let kept = abstention
        .tolerance
        .map_or("Accuracy of the rest".into(), |within| format!("The rest within {}", number(within)));
    [
        Tile::new(
            "Threshold",
            Value::of(abstention.in_own_terms(rule.threshold)),
            threshold_format(abstention),
        )
        .term("abstention"),
        Tile::new("Deferred", Value::of(deferred), Format::Percent).detail("of test rows"),
        Tile::new(kept, Value::of(accuracy), Format::Percent).detail(
            baseline.as_ref().map_or(String::new(), |share| format!("deferring none: {}", percent(*share))),
        ),
    ]
}

fn deferred(outcome: &Outcome) -> f64 {
    outcome.deferred.as_ref().map_or(0.0, |share| share.value)
}

fn most_deferred(rule: &Certified) -> Option<Finding> {
    let large = rule.groups.iter().filter(|group| group.found.rows >= ROWS_TO_TELL);
    let group = large
        .max_by(|a, b| deferred(&a.found).total_cmp(&deferred(&b.found)))
        .filter(|group| deferred(&group.found) > deferred(&rule.overall))?;
    let (own, overall) = (percent(deferred(&group.found)), percent(deferred(&rule.overall)));
    let text = format!(
        "Of the larger groups, it defers most where {}: {own} of test rows, against {overall} overall.",
        group_clause(group)
    );
    Some(Finding::new(Tone::Neutral, text).rows(group.found.rows))
}

fn charts(abstention: &Abstention, rule: &Certified) -> Vec<Chart> {
    let shown = charted(&rule.groups, deferred);
    if shown.is_empty() {
        return Vec::new();
    }
    let chart =
        |id: &str, title: &str, name: &str, pick: fn(&Outcome) -> &StatResult<Estimate>| {
            let points = shown.iter().zip(0..).filter_map(|(group, line)| {
                let share = pick(&group.found).as_ref().ok()?;
                Some(Point::new(share.value, f64::from(line)).interval(share.interval).rows(group.found.rows))
            });
            let names = shown.iter().map(|group| group_label(group)).collect();
            Chart::new(id, title, Axis::new(name, Format::Percent), Axis::categories("", names))
                .mark(Mark::new(MarkKind::Dots, name, Ink::Accent, points))
        };
    let who = chart("deferred-by-group", "Who is deferred", "Share deferred", |outcome| &outcome.deferred);
    let mut rest =
        chart("kept-accuracy-by-group", "Accuracy of kept rows", "Accuracy", |outcome| &outcome.accuracy);
    rest.marks
        .extend((abstention.goal == Goal::Accuracy).then(|| upright("Target", abstention.target.value())));
    let charts = [
        who.mark(upright("All test rows", deferred(&rule.overall)))
            .caption("Groups to the right of the line wait for a person more often than others."),
        rest.caption("The guarantee is for all kept rows together, so a group can fall short of it."),
    ];
    charts.into_iter().filter(|chart| !chart.marks[0].points.is_empty()).collect()
}

pub(super) fn table(cx: &Context) -> Option<Panel> {
    let abstention = cx.section::<Abstention>();
    let groups = Some(&abstention.rule.as_ref().ok()?.groups).filter(|groups| !groups.is_empty())?;
    let shares = ["Deferred", "Accuracy of the rest", "Accuracy deferring none"]
        .map(|label| Heading::number(label, Format::Percent));
    let headings =
        [Heading::text("Group"), Heading::number("Test rows", Format::Count)].into_iter().chain(shares);
    let row = |group: &InGroup<Outcome>| {
        let Outcome { rows, deferred, accuracy, baseline } = &group.found;
        TableRow::new([
            Value::text(group_label(group)),
            Value::of(rows),
            Value::of(deferred),
            Value::of(accuracy),
            Value::of(baseline),
        ])
        .rows(*rows)
    };
    let table = Table::new(
        "abstention-by-group",
        "The rule on each group's test rows",
        headings,
        groups.iter().map(row),
    );
    Some(Panel::new("abstention-table", "Deferrals in every group").table(table).folded())
}
