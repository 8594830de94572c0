//! How the threshold was found, and what the other scores would give.

use itertools::Itertools;

use super::phrases::{recipe, regions, score_formula, score_name, score_words, size_format, size_label};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::report::conformal::{Comparison, Contender, Fitted, Measure, ScoreHistogram, Strata};
use crate::report::{Context, Division, Pools};
use crate::settings::conformal::{SCORE, Score};
use crate::stats::InOrder;
use crate::stats::conformal::{Threshold, rows_needed};
use crate::view::regression::marks::{bars, nominal, number, percent};
use crate::view::words::counted;
use crate::view::{Action, Finding, Heading, Panel, Table, TableRow, Tone, Value};

/// More thresholds than this would hide the histogram.
const MOST_LINES: usize = 6;

pub(super) fn threshold(cx: &Context, fitted: &Fitted) -> Panel {
    let panel = Panel::new("conformal-threshold", "Where the threshold comes from").methods(&["conformal"]);
    let Some((column, names)) = fitted.design.named_strata() else {
        return panel.finding(pooled(fitted, fitted.thresholds[0])).charts(histogram(cx, fitted));
    };
    let needed = rows_needed(fitted.alpha);
    let noun = if matches!(fitted.design.strata, Strata::Classes) {
        "class".into()
    } else {
        format!("{column} group")
    };
    let mut finding = Finding::new(
        Tone::Neutral,
        format!(
            "Each {noun} takes its threshold from its own calibration rows, so each has its own guarantee. That is an \
             average over calibration sets: after any one, a {noun} may fall a little short."
        ),
    );
    let short = fitted.thresholds.iter().filter(|threshold| !threshold.has_enough_rows()).count();
    if short > 0 {
        finding.tone = Tone::Warning;
        finding.advice = format!(
            "In {} of {} there are fewer than the {} that this α needs. Their threshold is infinite, so \
             nothing is ruled out for them.",
            Format::Count.show(short as f64),
            Format::Count.show(names.len() as f64),
            counted(needed, "calibration row")
        );
    }
    let headings = [
        Heading::text(column),
        Heading::number("Calibration rows", Format::Count),
        Heading::number("Rank", Format::Count),
        Heading::number("Threshold", Format::Number),
    ];
    let pools = strata_pools(cx, fitted, names);
    let row = |(place, name): (usize, &String)| {
        let members =
            pools.places.iter().positions(|&own| own as usize == place).map(|at| fitted.thresholds[at]);
        let (members, name) = (members.collect_vec(), Value::text(name));
        let rows: u64 = members.iter().map(|own| own.rows).sum();
        let own = members
            .iter()
            .exactly_one()
            .map_or([Value::Blank, Value::Blank], |own| [Value::of(own.rank), Value::of(own.value)]);
        (rows > 0 || !cx.is_pooled())
            .then(|| TableRow::new([name, Value::of(rows)].into_iter().chain(own)).rows(rows))
    };
    let rows = pools.names.iter().enumerate().filter_map(row);
    let table = Table::new("conformal-thresholds", format!("Thresholds by {column}"), headings, rows);
    panel.finding(finding).charts(histogram(cx, fitted)).table(table).methods(&["mondrian"])
}

/// The strata as they are shown. Each still has its own threshold, so a pool shows none.
fn strata_pools(cx: &Context, fitted: &Fitted, names: &[String]) -> Pools {
    let design = &fitted.design;
    let cases = design.calibration().flat_map(|rows| rows.iter()).map(|row| row.at as u32).collect_vec();
    let division = Division { names, code: &|case| design.stratum(case) as u32 };
    cx.pools(&[division], cx.predictions.rows().pick(&cases), &|_| false).remove(0)
}

fn pooled(fitted: &Fitted, threshold: Threshold) -> Finding {
    let finding = crate::view::worked::rank_sum(threshold, fitted.alpha);
    match threshold.has_enough_rows() {
        true => finding.advice(recipe(fitted.design.scores.score, threshold.value)),
        false => finding,
    }
}

fn histogram(cx: &Context, fitted: &Fitted) -> Option<Chart> {
    let histogram = cx.section::<ScoreHistogram>();
    let x = Axis::new(score_formula(fitted.design.scores.score), Format::Number);
    let chart = Chart::new("conformal-scores", "Calibration scores", x, Axis::new("Share of rows", Format::Percent))
        .shape(Shape::Wide)
        .mark(bars("Calibration rows", Ink::Muted, histogram.0.as_ref().filter(|own| own.bars.iter().any(|bar| bar.rows > 0))?))
        .caption(format!(
            "A score says how badly a prediction missed. At least {} of scores lie at or left of their threshold.",
            nominal(fitted.alpha.complement().value())
        ));
    let names = match fitted.design.named_strata() {
        None => vec![Some("Threshold".to_owned())],
        Some((_, names)) if names.len() <= MOST_LINES => {
            let pools = strata_pools(cx, fitted, names);
            names
                .iter()
                .enumerate()
                .map(|(at, name)| pools.is_alone(names, at).then(|| name.clone()))
                .collect()
        }
        Some(_) => Vec::new(),
    };
    let lines = names.into_iter().zip(&fitted.thresholds).zip(0..);
    let lines = lines
        .filter_map(|((name, own), series)| Some(((name.filter(|_| own.value.is_finite())?, own), series)));
    let line = |((name, own), series): ((String, &Threshold), u8)| {
        Mark::new(MarkKind::Upright, name, Ink::Series(series), [Point::new(own.value, 0.0).rows(own.rows)])
    };
    Some(lines.map(line).fold(chart, Chart::mark))
}

pub(super) fn comparison(cx: &Context, fitted: &Fitted) -> Option<Panel> {
    let (measure, chosen) = (fitted.design.scores.measure, fitted.design.scores.score);
    let comparison = cx.section::<Comparison>();
    if comparison.0.len() < 2 || fitted.design.test().is_empty() {
        return None;
    }
    let has_slices = comparison.0.iter().any(|found| found.lowest.is_some());
    let headings = [
        Heading::text("Score"),
        Heading::number("Coverage", Format::Percent).term("coverage"),
        Heading::number(size_label(measure), size_format(measure)),
        Heading::number("Empty", Format::Percent).term("empty-set"),
    ];
    let headings = headings
        .into_iter()
        .chain(has_slices.then(|| Heading::number("Least covered large group or class", Format::Percent)));
    let row = |found: &Contender| {
        let lowest = found.lowest.as_ref();
        let cells = [
            Value::text(score_name(found.score)),
            Value::of(found.overall.share()),
            Value::of(&found.overall.size),
            Value::of(&found.empty),
        ];
        let least = lowest.map(|slice| Value::of(slice.share().map(|share| share.value)));
        let row = TableRow::new(cells.into_iter().chain(least));
        let action =
            Action::new(format!("Use {}", score_name(found.score))).set(&SCORE, found.score.as_ref());
        row.rows(lowest.unwrap_or(&found.overall).rows).action(action).marked(found.score == chosen)
    };
    let table = Table::new(
        "conformal-comparison",
        "Each score on the same test rows",
        headings,
        comparison.0.iter().map(row),
    );
    let terms: Vec<&str> =
        comparison.0.iter().map(|found| super::terms::of_score(found.score)).dedup().collect();
    let panel = Panel::new("conformal-comparison", "Which score?").finding(sharpest(&comparison.0, measure));
    Some(panel.table(table).methods(&terms))
}

fn sharpest(contenders: &[Contender], measure: Measure) -> Finding {
    let sized = contenders.iter().filter_map(|found| Some((found.score, *found.overall.size.as_ref().ok()?)));
    let mut sized: Vec<(Score, f64)> = sized.collect();
    sized.order_by(|a, b| a.1.total_cmp(&b.1));
    sized.dedup_by_key(|(_, size)| *size);
    let text = match sized[..] {
        [(best, least), .., (worst, f64::INFINITY)] => format!(
            "{} gives the narrowest intervals: {} on average. With {}, some are unbounded.",
            score_name(best),
            number(least),
            score_words(worst),
        ),
        [(best, least), .., (worst, most)] if least < 0.99 * most => format!(
            "{} gives the {} {}: {} on average, {} less than with {}.",
            score_name(best),
            if measure == Measure::Width { "narrowest" } else { "smallest" },
            regions(measure),
            number(least),
            percent(1.0 - least / most),
            score_words(worst),
        ),
        _ => format!("The scores give {} of much the same size.", regions(measure)),
    };
    let shares = contenders.iter().filter_map(|found| Some(found.overall.share().ok()?.value));
    Finding::new(Tone::Neutral, text).advice(match shares.minmax().into_option() {
        Some((low, high)) if high - low > 0.03 => format!(
            "Their coverage on these test rows runs from {} to {}, so size alone does not settle it.",
            percent(low),
            percent(high)
        ),
        _ => "All carry the same guarantee. They differ in size, and in how evenly they cover easy and hard \
             rows."
            .into(),
    })
}
