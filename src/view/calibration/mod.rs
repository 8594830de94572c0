//! What the report says about calibration.

mod checks;
mod classes;
mod diagram;
mod main_panel;
mod phrases;
mod terms;
mod unbinned;
mod validation;
mod verdict;

pub use diagram::{Frame, bin_controls, ece_caption, reliability};
pub(super) use main_panel::persistence;
pub use phrases::{autocorrelation_finding, direction_words, fault_words, percent, score};
pub(super) use terms::TERMS;
pub(super) use validation::grades_finding;

use super::tabs::pieces;
use super::{Action, Depth, Finding, Headline, Locked, Step, Tab, Tile, Tone, Value};
use crate::chart::{Format, Shape};
use crate::predictions::Model;
use crate::report::Context;
use crate::report::calibration::{Scores, area_under_curve, overall_so_far, smooth};
use verdict::Judgement;

pub(super) fn steps(cx: &Context) -> Result<Vec<Step>, Locked> {
    let backtest = crate::report::backtest::is_rating(cx).then_some(super::backtest::STEP);
    let steps = [
        Step::quick("Measuring calibration", &["calibration"], |cx| pieces([main_panel::panel(cx)])),
        Step::quick("Counting the censored rows", &["follow-up"], |cx| pieces([super::censored::panel(cx)])),
        Step::quick("Writing out the arithmetic", &["worked-ece"], |cx| {
            super::worked::ece(cx).into_iter().collect()
        }),
        Step::quick("Comparing the classes", &["classes"], |cx| pieces([classes::panel(cx)])),
        Step::quick("Measuring without bins", &["without-bins", "calibration-tests"], |cx| {
            pieces([unbinned::panel(cx), checks::panel(cx)])
        }),
        Step::quick("Testing grades", &["grades", "decision-curve", "mean-consistency", "bins"], |cx| {
            pieces([
                validation::grades(cx),
                validation::decision(cx),
                checks::consistency(cx),
                main_panel::bins(cx),
            ])
        }),
        super::validation::STEP,
        Step::slow("Drawing each model", &["models"], |cx| pieces([super::compare::side_by_side(cx)])),
    ];
    Ok(backtest.into_iter().chain(steps).collect())
}

/// The verdict in a few words.
pub(super) fn verdict(cx: &Context) -> Option<Finding> {
    Some(Judgement::new(cx, cx.binned().as_ref().as_ref().ok()?)?.in_brief())
}

/// What an all-clear rests on.
pub(super) fn tested(cx: &Context) -> Option<String> {
    Some(Judgement::new(cx, cx.binned().as_ref().as_ref().ok()?)?.tested())
}

pub(super) fn headline(cx: &Context, depth: Depth) -> Headline {
    let (binned, drawn) = (cx.binned(), cx.diagram_binned());
    let (Ok(binned), Ok(drawn)) = (&*binned, &*drawn) else {
        return Headline::default();
    };
    let smooth =
        smooth(cx).iter().map(|smooth| format!(" · smooth: {}", score(smooth.ece))).collect::<String>();
    let is_ready = depth == Depth::Full || overall_so_far(cx).is_some();
    let (judgement, scores) =
        (is_ready.then(|| Judgement::new(cx, binned)).flatten(), cx.section::<Scores>());
    let judgement = judgement.as_ref();
    let ece = Tile::new("Calibration error (ECE)", Value::of(binned.ece()), Format::Score)
        .detail(format!("by chance: {}{smooth}", score(binned.noise_mean())))
        .tone(judgement.map_or(Tone::Neutral, Judgement::ece_tone))
        .term("ece");
    let ranking = match cx.predictions.model {
        Model::Binary(_) | Model::Censored(_) => {
            area_under_curve(cx).ok().map(|auc| format!("AUC {}", score(auc.value)))
        }
        Model::Classes(_) | Model::TopLabel(_) | Model::Numeric(_) => {
            Some(format!("accuracy {}", percent(binned.total.observed())))
        }
    };
    let log_loss = scores.log_loss.as_ref().ok().map(|loss| format!("log loss {}", score(loss.value)));
    let others: Vec<String> = log_loss.into_iter().chain(ranking).collect();
    let brier = Tile::new("Brier score", Value::of(&scores.brier), Format::Score)
        .detail(others.join(" · "))
        .term("brier");
    let evidence = Action::new("See calibration").go(Tab::Calibration, "calibration");
    let finding =
        judgement.filter(|found| found.needs_attention()).map(|found| found.evidence().action(evidence));
    let pending = || Finding::new(Tone::Neutral, "Checking each class");
    Headline {
        verdict: Some(judgement.map_or_else(pending, Judgement::in_brief)),
        findings: finding.into_iter().chain(super::censored::warnings(cx)).collect(),
        tiles: [
            judgement.filter(|found| found.leads_with_ratio()).and_then(Judgement::ratio_tile),
            Some(ece),
            Some(brier),
        ]
        .into_iter()
        .flatten()
        .collect(),
        chart: Some(reliability(cx, "overview-reliability", "Reliability", drawn, Shape::Plain)),
    }
}
