//! Warning before outcomes arrive.

use plumbline::export::download;
use plumbline::report::Context;
use plumbline::report::monitoring::{Estimates, Severity, latest_alert};
use plumbline::stats::Rows;
use plumbline::stats::calibration::Forecasts;
use plumbline::stats::monitoring::Performance;
use plumbline::view::Tab;

use crate::common::{assert_near, context, value, words};
use crate::logs::*;

/// An overconfident model, whose cases get riskier on day 20. Outcomes are known before `known`.
fn drifting(known: usize, confidence: f64) -> Context {
    let csv = log(1, "p,y", (30, 2_000), |random, day| {
        let z = normal(random) - if day >= 20 { 0.5 } else { 1.7 };
        let cells = forecast(random, confidence * z, z);
        if day < known { cells } else { cells[..cells.len() - 1].to_owned() }
    });
    context(&csv, &with(&[]))
}

#[test]
fn expected_performance_matches_scikit_learn() {
    // Each row twice, as y = 1 with weight q and as y = 0 with weight 1 − q, in accuracy_score, roc_auc_score and
    // brier_score_loss.
    let (p, q) = ([0.1, 0.4, 0.4, 0.8], [0.2, 0.3, 0.5, 0.9]);
    let found = Performance::expected(Forecasts::new(&p, &[]), Rows::first(4), 0.5, &|at| q[at]);
    for (found, wanted) in found.each().into_iter().zip([0.725, 0.763157894737, 0.1875]) {
        assert_near(found.clone().unwrap(), wanted, 1e-9);
    }
}

#[test]
fn estimates_foretell_the_outcomes_of_a_miscalibrated_model() {
    let (blind, sighted) = (drifting(20, 1.6), drifting(30, 1.6));
    let at = |cx: &Context, name: &str| value(cx, &format!("monitoring.{name} window={}", date(29)));
    assert_near(at(&blind, "estimated_auc"), at(&sighted, "auc"), 0.025);
    assert_near(at(&blind, "estimated_brier"), at(&sighted, "brier"), 0.015);
    for record in sighted.section::<Estimates>().records.map(Option::unwrap) {
        assert_eq!(record.windows, 24);
        assert_near(record.expected, record.actual, 0.01);
    }
    let words = words(&blind, Tab::Monitor);
    assert!(
        words.contains("only if a score still means") && words.contains("their record on 16 windows"),
        "{words}"
    );
}

#[test]
fn scores_that_move_warn_until_their_outcomes_clear_them() {
    let cx = drifting(20, 1.0);
    assert_eq!(
        [19, 20].map(|day| value(&cx, &format!("monitoring.score_alert window={}", date(day)))),
        [0.0, 1.0]
    );
    assert_eq!(latest_alert(&cx), Ok(Some(Severity::Warning)));
    assert!(
        download(&cx, "prometheus")
            .unwrap()
            .text
            .contains("plumbline_score_alert{model=\"p\",group=\"all\"} 1")
    );
    assert_eq!([25, 30].map(|known| latest_alert(&drifting(known, 1.0))), [Ok(None), Ok(None)]);
}
