//! The alert on a number's mean error.

use plumbline::report::Context;
use plumbline::report::monitoring::{Alerts, NextStep, Rule, Severity, next_step};
use plumbline::stats::random::Generator;
use plumbline::view::Tab;
use rand::RngExt;
use rand_distr::Poisson;

use crate::common::{context, words};
use crate::logs::{log, logs, normal};

/// An outcome with about this mean.
type Draw = fn(&mut Generator, f64) -> f64;

const SPEND: Draw = |random, mean| mean * (normal(random) - 0.5).exp();
const COUNT: Draw = |random, mean| random.sample(Poisson::new(mean).unwrap());
const RARE: Draw = |random, mean| COUNT(random, mean / 20.0) * 20.0;
const ABOUT_A_MEDIAN: Draw = |random, median| median * normal(random).exp();

/// Outcomes are multiplied by `factor` from day 70 on.
fn amounts(seed: u64, draw: Draw, factor: f64) -> Context {
    let csv = log(seed, "y_pred,y_true", (100, 150), |random, day| {
        let mean = (0.7 * normal(random)).exp();
        format!("{mean:.3},{:.3}", draw(random, mean * if day < 70 { 1.0 } else { factor }))
    });
    context(&csv, &[("mean", "y_pred"), ("outcome", "y_true")])
}

#[test]
fn stable_skewed_outcomes_raise_no_bias_alert() {
    let worlds = [SPEND, COUNT, RARE, ABOUT_A_MEDIAN];
    let alarms = worlds.map(|draw| {
        let has_any = |&seed: &u64| {
            amounts(seed, draw, 1.0).section::<Alerts>().calibration.iter().any(Option::is_some)
        };
        (0..logs(10)).filter(has_any).count() as u64
    });
    println!("bias alerts in {} logs: {alarms:?}", logs(10));
    assert!(20 * alarms.iter().sum::<u64>() <= 4 * logs(10), "{alarms:?}");
}

#[test]
fn a_new_level_raises_the_alert_and_calls_for_a_refit() {
    for (draw, factor) in [(SPEND, 0.5), (COUNT, 0.3), (COUNT, 2.0)] {
        let cx = amounts(1, draw, factor);
        assert!(cx.section::<Alerts>().now(Rule::Calibration) >= Some(Severity::Warning), "{factor}");
        assert!(next_step(&cx) == NextStep::Refit, "{factor}");
        assert!(words(&cx, Tab::Monitor).contains("the mean error has been large since"));
    }
}

#[test]
fn a_few_slips_neither_hide_a_bias_nor_fake_a_change() {
    for shift in [0.0, 5.0] {
        let mut row = 0;
        let csv = log(2, "y_pred,y_true", (100, 150), |random, day| {
            let mean = 100.0 + 20.0 * normal(random);
            let y = mean + 8.0 * normal(random) - if day < 70 { 0.0 } else { shift };
            row += 1;
            format!("{mean:.2},{:.2}", y * if row % 1900 == 0 { 100.0 } else { 1.0 })
        });
        let cx = context(&csv, &[]);
        assert_eq!(cx.section::<Alerts>().worst().is_some(), shift > 0.0);
        assert!(next_step(&cx) == if shift > 0.0 { NextStep::Refit } else { NextStep::Nothing });
        assert!(words(&cx, Tab::Monitor).contains("7 rows are left out"));
    }
}

#[test]
fn a_new_cap_is_laid_on_the_capped_rows() {
    let csv = log(3, "y_pred,y_true", (100, 150), |random, day| {
        let mean = 100.0 + 20.0 * normal(random);
        format!("{:.2},{:.2}", if day < 70 { mean } else { mean.min(120.0) }, mean + 8.0 * normal(random))
    });
    assert!(
        plumbline::report::monitoring::diagnosis(&context(&csv, &[])).as_ref().as_ref().unwrap().is_stuck
    );
}

#[test]
fn a_bad_day_in_the_reference_does_not_hide_a_later_bias() {
    let csv = log(4, "y_pred,y_true", (100, 150), |random, day| {
        let mean = 100.0 + 20.0 * normal(random);
        format!(
            "{:.2},{:.2}",
            mean * if day == 15 { 10.0 } else { 1.0 },
            mean + 8.0 * (normal(random) + f64::from(day >= 70))
        )
    });
    assert_eq!(context(&csv, &[]).section::<Alerts>().now(Rule::Calibration), Some(Severity::Critical));
}
