//! Arithmetic that a student can check by hand, for files of few rows and for the Lab.

use itertools::Itertools;

use super::regression::marks::{number, percent, row_number};
use super::{Finding, Heading, Panel, Piece, Table, TableRow, Tone, Value};
use crate::chart::Format;
use crate::predictions::Members;
use crate::report::Context;
use crate::report::conformal::Fitted;
use crate::report::uncertainty::{Decomposition, described};
use crate::stats::calibration::{Bin, Binned};
use crate::stats::conformal::Threshold;
use crate::stats::uncertainty::entropy;
use crate::stats::{Level, Rows, sorted_by};

pub const MOST_ROWS: u64 = 30;
/// A longer sum is not written out.
const MOST_TERMS: usize = 15;

fn is_small(cx: &Context) -> bool {
    cx.predictions.rows_used() <= MOST_ROWS
}

fn fine(value: f64) -> String {
    Format::FineScore.show(value)
}

fn span(bin: &Bin) -> Value {
    Value::text(format!("{} to {}", percent(bin.low), percent(bin.high)))
}

/// What a bin adds to the ECE.
pub fn ece_term(bin: &Bin, binned: &Binned) -> f64 {
    bin.mass / binned.total.mass * bin.gap().abs()
}

pub fn ece_sum(binned: &Binned) -> Finding {
    let terms = match binned.bins.len() {
        ..=MOST_TERMS => binned.bins.iter().map(|bin| fine(ece_term(bin, binned))).join(" + "),
        terms => format!("the sum of {terms} terms"),
    };
    Finding::new(Tone::Neutral, format!("ECE = {terms} = {}.", fine(binned.ece()))).advice(
        "Each term is a bin’s share of the rows, times the gap between what it predicted and what happened.",
    )
}

pub fn ece_table(binned: &Binned) -> Table {
    let mut headings = vec![Heading::text("Bin"), Heading::number("Rows", Format::Count)];
    headings.extend(
        ["Predicted", "Observed", "Gap", "Weight", "Weight × gap"]
            .map(|label| Heading::number(label, Format::FineScore)),
    );
    let row = |bin: &Bin| {
        let figures = [
            bin.predicted(),
            bin.observed(),
            bin.gap().abs(),
            bin.mass / binned.total.mass,
            ece_term(bin, binned),
        ];
        TableRow::new([span(bin), Value::of(bin.rows)].into_iter().chain(figures.map(Value::Number)))
    };
    Table::new("worked-bins", "The sum, bin by bin", headings, binned.bins.iter().map(row))
}

pub(super) fn ece(cx: &Context) -> Option<Piece> {
    let (event, rows) = (cx.predictions.model.event().filter(|_| is_small(cx))?, cx.predictions.rows());
    let (binned, edges) = (cx.binned(), cx.bins().edges(&event.p, rows));
    let (binned, spans) = (binned.as_ref().as_ref().ok()?, edges.spans().collect_vec());
    let [p, y] =
        if cx.predictions.model.is_binary() { ["Probability", "Outcome"] } else { ["Confidence", "Right"] };
    let headings = vec![
        Heading::number("Row", Format::Count),
        Heading::number(p, Format::FineScore),
        Heading::number(y, Format::Number),
        Heading::text("Bin"),
        Heading::number("Weight", Format::Number),
    ];
    let order = sorted_by(&event.p, rows);
    let lines = rows.pick(&order).iter().map(|row| {
        let ((low, high), p) = (spans[edges.find(event.p[row.at])], event.p[row.at]);
        let bin = Value::text(format!("{} to {}", percent(low), percent(high)));
        TableRow::new(vec![
            row_number(cx, row.at),
            Value::Number(p),
            Value::Number(event.y[row.at]),
            bin,
            Value::Number(row.mass()),
        ])
    });
    let panel = Panel::new("worked-ece", "The ECE by hand")
        .finding(ece_sum(binned))
        .table(Table::new("worked-rows", "Each row, and its bin", headings, lines))
        .table(ece_table(binned))
        .note("A value on the edge between two bins goes in the lower one.");
    Some(Piece::private(panel))
}

pub fn rank_sum(threshold: Threshold, alpha: Level) -> Finding {
    let count = |value: u64| Format::Count.show(value as f64);
    let (rows, rank) = (count(threshold.rows), count(threshold.rank));
    let sum = format!("⌈({rows} + 1) × {}⌉ = {rank}", alpha.complement());
    let text = match threshold.has_enough_rows() {
        true => format!(
            "Of the {rows} calibration scores in rising order, the one at rank {sum} is {}.",
            number(threshold.value)
        ),
        false => format!(
            "The rank {sum} is past the last of the {rows} calibration scores, so the threshold is infinite."
        ),
    };
    Finding::new(Tone::Neutral, text)
}

/// The calibration scores in rising order, with the threshold's marked. A row that counts twice takes two ranks.
pub fn rank_table(scores: &[f64], rows: Rows, threshold: Threshold, name: &dyn Fn(usize) -> Value) -> Table {
    let headings = vec![
        Heading::number("Rank", Format::Count),
        Heading::number("Row", Format::Count),
        Heading::number("Score", Format::FineScore),
    ];
    let mut lines = Vec::new();
    for row in rows.pick(&sorted_by(scores, rows)).iter() {
        for _ in 0..row.count as u64 {
            let rank = lines.len() as u64 + 1;
            let cells = vec![Value::of(rank), name(row.at), Value::of(scores[row.at])];
            lines.push(TableRow::new(cells).marked(rank == threshold.rank));
        }
    }
    Table::new("worked-ranks", "The calibration scores, in rising order", headings, lines)
}

pub(super) fn threshold(cx: &Context, fitted: &Fitted) -> Option<Piece> {
    let (design, mut panel) = (&fitted.design, Panel::new("worked-threshold", "The threshold by hand"));
    let strata = design.calibration().zip(&fitted.thresholds).enumerate();
    for (at, (rows, &threshold)) in strata.filter(|(_, (rows, _))| is_small(cx) && !rows.is_empty()) {
        let mut table = rank_table(design.scores.values(), rows, threshold, &|case| row_number(cx, case));
        if let Some((column, names)) = design.named_strata() {
            table.id += &format!("-{}", at + 1);
            table.caption += &format!(", where {column} is {}", names[at]);
        }
        panel = panel.finding(rank_sum(threshold, fitted.alpha)).table(table);
    }
    let formula = super::conformal::score_formula(design.scores.score);
    (!panel.blocks.is_empty()).then(|| Piece::private(panel.note(format!("The score: {formula}."))))
}

pub(super) fn entropies(cx: &Context) -> Option<Piece> {
    let ensemble = cx.predictions.ensemble.as_ref().filter(|_| is_small(cx))?;
    let (members, parts) = (&ensemble.members, cx.section::<Decomposition>());
    let probabilities = |member: usize, case: usize| match members {
        Members::Binary(p) => vec![1.0 - p[member][case], p[member][case]],
        Members::Classes(scores) => {
            let mut p = vec![0.0; scores[member].classes()];
            scores[member].probabilities(case, &mut p);
            p
        }
        Members::Numeric { .. } => Vec::new(),
    };
    if matches!(members, Members::Numeric { .. }) {
        return None;
    }
    let parts = [&parts.total, &parts.aleatoric, &parts.epistemic];
    let mut headings = vec![Heading::number("Row", Format::Count)];
    headings.extend(["Members’ probabilities", "Their entropies"].map(Heading::text));
    headings.extend(
        ["Entropy of the mean", "Mean entropy", "Difference"]
            .map(|label| Heading::number(label, Format::FineScore)),
    );
    // With two classes, the second's probability says it all.
    let implied = usize::from(matches!(members, Members::Binary(_)));
    let line = |case: usize| {
        let (mut said, mut entropies) = (Vec::new(), Vec::new());
        for member in (0..ensemble.names.len()).filter(|&member| members.has(member, case)) {
            let p = probabilities(member, case);
            said.push(p[implied..].iter().map(|&p| fine(p)).join(" "));
            entropies.push(fine(entropy(&p)));
        }
        let mut cells =
            vec![row_number(cx, case), Value::text(said.join("; ")), Value::text(entropies.join("; "))];
        cells.extend(
            parts.map(|part| part.as_ref().map_or(Value::Blank, |values| Value::Number(values[case]))),
        );
        TableRow::new(cells)
    };
    let panel = Panel::new("worked-entropy", "The entropies by hand")
        .table(Table::new(
            "worked-entropy",
            "Each row, in nats",
            headings,
            described(&cx.predictions).iter().map(|row| line(row.at)),
        ))
        .note("An entropy is −Σ p ln p over the classes. The difference is the mutual information.");
    Some(Piece::private(panel))
}
