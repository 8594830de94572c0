//! The Overview: one verdict, then what matters most from every tab.

use std::cmp::Reverse;

use super::{Finding, Panel, Piece, Step, Tile, Tone};
use super::{calibration, conformal, monitoring, recalibration, regression, subgroups, uncertainty};
use crate::chart::Chart;
use crate::report::Context;

/// The Overview is drawn twice: at once from point estimates, and again when the searches are done.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    Quick,
    Full,
}

/// What one analysis offers the Overview. It is empty where the analysis does not apply.
#[derive(Default)]
pub struct Headline {
    /// From calibration and regression: the verdict in a few words with no full stop, such as
    /// "Well calibrated overall". From subgroups: whom the model fails, such as "age young and income low".
    pub verdict: Option<Finding>,
    /// Each with its advice and an action that leads to its evidence. One or two at most.
    pub findings: Vec<Finding>,
    /// Mostly one.
    pub tiles: Vec<Tile>,
    pub chart: Option<Chart>,
}

pub(super) fn steps() -> Vec<Step> {
    vec![
        Step::quick("Measuring calibration", |cx| panels(cx, Depth::Quick)),
        Step::slow("Searching for weak slices and the best fix", |cx| panels(cx, Depth::Full)),
    ]
}

fn panels(cx: &Context, depth: Depth) -> Vec<Piece> {
    let with_outcomes = [
        calibration::headline,
        regression::headline,
        subgroups::headline,
        recalibration::headline,
        conformal::headline,
        monitoring::headline,
    ];
    let mut headlines: Vec<Headline> = with_outcomes
        .iter()
        .filter(|_| cx.predictions.known > 0)
        .map(|headline| headline(cx, depth))
        .collect();
    headlines.push(uncertainty::headline(cx, depth));
    let verdict = headlines.iter().find_map(|headline| headline.verdict.clone());
    let mut findings: Vec<Finding> =
        headlines.iter().flat_map(|headline| headline.findings.clone()).collect();
    findings.sort_by_key(|finding| Reverse(finding.tone));
    let panel = Panel::new("overview", "")
        .finding(verdict.unwrap_or_else(|| Finding::new(Tone::Neutral, "No outcomes yet.")))
        .tiles(headlines.iter().flat_map(|headline| headline.tiles.clone()))
        .charts(headlines.iter().filter_map(|headline| headline.chart.clone()).take(2));
    vec![panel.into(), findings.into_iter().fold(Panel::new("findings", "What to do"), Panel::finding).into()]
}
