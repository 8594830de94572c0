//! Reliability without bins: the CORP curve and the smooth curve.

use itertools::Itertools;

use super::phrases::brier_words;
use super::{Frame, score};
use crate::chart::{Chart, Format, Ink, MarkKind, Point};
use crate::report::Context;
use crate::report::calibration::{corp_noise, ranked, smooth};
use crate::stats::calibration::{Block, Corp, CorpNoise, Smooth};
use crate::view::{Finding, Panel, Tile, Tone, Value};

const BAND: &str = "Range by chance (95%)";
/// More steps than a chart can show are thinned to this many.
const MOST_STEPS: usize = 40;

pub(super) fn panel(cx: &Context) -> Option<Panel> {
    let (ranked, noise, smooth, drawn) = (ranked(cx), corp_noise(cx), smooth(cx), cx.diagram_binned());
    let (Ok(ranked), Ok(noise), Ok(smooth), Ok(drawn)) = (&*ranked, &*noise, &*smooth, &*drawn) else {
        return None;
    };
    let (corp, frame, smooth_noise) = (&ranked.corp, Frame::around(cx, &[drawn]), smooth.noise());
    let text = format!(
        "The best possible recalibration of these rows would take {} off {} of {}; about {} of that is chance. \
         The smooth ECE is {}.",
        score(corp.mcb),
        brier_words(cx),
        score(corp.mcb - corp.dsc + corp.unc),
        score(noise.mcb.min(corp.mcb)),
        score(smooth.ece),
    );
    let tile = |label: &str, value: f64, detail: String, term: &str| {
        Tile::new(label, Value::of(value), Format::Score).detail(detail).term(term)
    };
    let clusters = cx.predictions.cluster.as_ref().map(|_| {
        "The ranges by chance in this panel take the \
         rows as independent, so with clusters they are too narrow."
            .to_owned()
    });
    let panel = Panel::new("without-bins", "Without bins")
        .finding(Finding::new(Tone::Neutral, text))
        .tiles([
            tile("Smooth ECE", smooth.ece, format!("by chance: {}", score(smooth_noise)), "smooth-ece"),
            tile("Miscalibration (MCB)", corp.mcb, format!("by chance: {}", score(noise.mcb)), "corp"),
            tile("Discrimination (DSC)", corp.dsc, "higher is better".into(), "corp"),
            tile("Uncertainty (UNC)", corp.unc, "Brier = MCB − DSC + UNC".into(), "corp"),
        ])
        .charts(corp_chart(cx, frame, corp, noise).into_iter().chain(smooth_chart(cx, frame, smooth)))
        .notes(clusters)
        .methods(&["corp", "smooth-ece"]);
    Some(panel)
}

/// The curve's steps. In a shared report, none is small, and none ends on a single row's prediction.
fn steps(cx: &Context, corp: &Corp) -> Vec<Block> {
    let runs = cx.curve_cuts().runs(&corp.curve.0, |block| block.rows);
    let blocks: Vec<Block> =
        runs.iter().filter_map(|run| run.iter().copied().reduce(Block::followed_by)).collect();
    let blurred = |(at, block): (usize, &Block)| {
        let mean = block.expected / block.mass;
        let low = blocks[..at].last().map_or(mean, |before| before.high.midpoint(block.low));
        Block { low, high: blocks.get(at + 1).map_or(mean, |after| block.high.midpoint(after.low)), ..*block }
    };
    if cx.is_pooled() { blocks.iter().enumerate().map(blurred).collect() } else { blocks }
}

fn corp_chart(cx: &Context, frame: Frame, corp: &Corp, noise: &CorpNoise) -> Option<Chart> {
    let blocks = &Some(steps(cx, corp)).filter(|blocks| blocks.len() > 1 || !cx.is_pooled())?;
    let stride = blocks.len().div_ceil(MOST_STEPS);
    let kept = blocks.iter().enumerate().filter(|(at, _)| at % stride == 0 || at + 1 == blocks.len());
    let mut steps: Vec<Point> = kept
        .flat_map(|(_, block)| [block.low, block.high].map(|p| Point::new(p, block.rate()).rows(block.rows)))
        .collect();
    steps.dedup();
    let kind = if steps.len() > 1 { MarkKind::Line } else { MarkKind::Dots };
    let places: Vec<f64> = match cx.is_pooled() {
        true => steps.iter().map(|step| step.x).dedup().collect(),
        false => noise.band.iter().map(|&(p, _)| p).collect(),
    };
    let nearest = |p: f64| noise.band.iter().min_by(|a, b| (a.0 - p).abs().total_cmp(&(b.0 - p).abs()));
    let band = places.into_iter().map(|p| Point::new(p, p).interval(nearest(p).map(|&(_, range)| range)));
    let chart = frame
        .chart(cx, "corp", "CORP diagram")
        .caption(
            "The rising curve that fits the outcomes best. Its steps come from the data, so there are no \
             bins to pick.",
        )
        .mark(frame.mark(MarkKind::Band, BAND, Ink::Muted, band))
        .mark(frame.diagonal(""))
        .mark(frame.mark(kind, "Isotonic fit", Ink::Accent, steps));
    Some(chart)
}

fn smooth_chart(cx: &Context, frame: Frame, smooth: &Smooth) -> Option<Chart> {
    let most = if cx.is_pooled() { cx.predictions.rows_used() / cx.least_rows() } else { u64::MAX };
    let mut curve = smooth.curve(most.clamp(2, 40) as usize, frame.high());
    curve.retain(|point| !cx.is_too_few(point.rows));
    if cx.is_pooled() && curve.len() < 2 {
        return None;
    }
    let band = curve.iter().map(|point| {
        let p = point.predicted;
        Point::new(p, p).interval(((p - point.reach).max(0.0), (p + point.reach).min(1.0))).rows(point.rows)
    });
    let line = curve.iter().map(|point| Point::new(point.predicted, point.observed).rows(point.rows));
    let kind = if curve.len() > 1 { MarkKind::Line } else { MarkKind::Dots };
    let chart = frame
        .chart(cx, "smooth-reliability", "Smooth diagram")
        .caption(format!(
            "Outcomes averaged over nearby predictions, with a Gaussian kernel of width {}.",
            score(smooth.ece)
        ))
        .mark(frame.mark(MarkKind::Band, BAND, Ink::Muted, band))
        .mark(frame.diagonal(""))
        .mark(frame.mark(kind, "Smoothed rate", Ink::Accent, line));
    Some(chart)
}
