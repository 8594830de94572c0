//! The refit is chosen by trial, for every kind of model, and can be taken away.

use plumbline::export::apply::Application;
use plumbline::export::download;
use plumbline::report::Context;
use plumbline::report::monitoring::{NextStep, advised_method, next_step, remedy};
use plumbline::stats::recalibration::Method;
use plumbline::view::Tab;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use serde_json::Value;

use crate::common::{assert_near, context, settings, words};
use crate::logs::*;

fn map(cx: &Context) -> Value {
    serde_json::from_str(&download(cx, "recent-map").unwrap().text).unwrap()
}

#[test]
fn a_mean_error_that_moves_with_confidence_gets_more_than_a_temperature() {
    let csv = log(1, "p,y", (20, 1_000), |random, day| {
        let z = 1.2 * normal(random) - 0.6;
        forecast(random, if day >= 12 { 1.6 * z + 1.2 } else { z }, z)
    });
    let cx = context(&csv, &with(&[]));
    assert_eq!((next_step(&cx), advised_method(&cx)), (NextStep::Refit, Some(Method::Platt)));
    assert!(remedy(&cx).as_ref().as_ref().unwrap().refit().unwrap().error < 0.03);
    assert_near(map(&cx)["parameters"]["slope"].as_f64().unwrap(), 1.0 / 1.6, 0.05);
}

#[test]
fn a_shift_in_the_bias_of_one_class_is_a_refit_and_noise_is_not() {
    let read = |bias: f64, noise: f64| {
        let csv = log(2, "a,b,c,y", (20, 1_000), |random, day| {
            let logits = [(); 3].map(|()| 1.5 * normal(random));
            let class = ["a", "b", "c"][random.sample(WeightedIndex::new(logits.map(f64::exp)).unwrap())];
            let late = f64::from(day >= 12);
            let [a, b, c] = logits.map(|logit| logit + late * noise * normal(random));
            format!("{:.2},{b:.2},{c:.2},{class}", a + late * bias)
        });
        context(&csv, &[("logit", "a"), ("logit", "b"), ("logit", "c"), ("outcome", "y")])
    };
    for cx in [1.0, 2.5].map(|bias| read(bias, 0.0)) {
        assert_eq!(next_step(&cx), NextStep::Refit);
        assert!(words(&cx, Tab::Overview).contains("favour some classes"));
    }
    assert_eq!(next_step(&read(0.0, 1.5)), NextStep::Retrain);
}

#[test]
fn a_number_has_a_refit_that_applies_to_new_rows() {
    let csv = log(3, "m,s,y", (20, 1_000), |random, day| {
        let mean = 10.0 + 2.0 * normal(random);
        let (bias, sd) = if day >= 12 { (1.5, 2.0) } else { (0.0, 1.0) };
        format!("{mean:.3},1,{:.3}", mean + bias + sd * normal(random))
    });
    let cx = context(&csv, &[("mean", "m"), ("sd", "s"), ("outcome", "y")]);
    let map = map(&cx);
    assert_eq!((next_step(&cx), map["method"].as_str()), (NextStep::Refit, Some("scale")));
    assert_near(map["add_to_mean"].as_f64().unwrap(), 1.5, 0.1);
    assert_near(map["multiply_sd_by"].as_f64().unwrap(), 2.0, 0.1);
    assert!(words(&cx, Tab::Monitor).contains("recent-map"));
    let applied = Application::new(&map.to_string(), cx.predictions.table.clone(), &settings(&[])).unwrap();
    assert_eq!(applied.summary().rows, 20_000);
}

#[test]
fn a_watched_group_is_named_in_its_refit() {
    let csv = log(4, "p,y,g", (20, 1_000), |random, day| {
        let (z, is_app) = (normal(random), random.random_bool(0.5));
        format!(
            "{},{}",
            forecast(random, z, z + f64::from(is_app && day >= 12)),
            if is_app { "app" } else { "web" }
        )
    });
    let cx = context(&csv, &with(&[("watch", "g=app")]));
    assert_eq!(map(&cx)["fitted_for"], serde_json::json!({"column": "g", "value": "app"}));
    assert!(words(&cx, Tab::Monitor).contains("The refit for g app"));
    let applied =
        Application::new(&map(&cx).to_string(), cx.predictions.table.clone(), &settings(&[])).unwrap();
    assert!(applied.summary().notices[0].text.contains("only on rows where g=app"));
}

#[test]
fn no_refit_is_advised_that_did_worse_in_its_trial() {
    let mut advised = 0;
    for seed in 0..40 {
        // From no fault, through faults that a few rows can hardly mend, to one that changes sign.
        let csv = log(seed, "p,y", (20, 100), |random, day| {
            let (z, size) = (normal(random), (seed % 10) as f64 / 6.0);
            forecast(
                random,
                z,
                z + size * f64::from(day >= 14) * if seed >= 30 && day % 2 == 0 { -1.0 } else { 1.0 },
            )
        });
        let cx = context(&csv, &with(&[]));
        if next_step(&cx) == NextStep::Refit {
            let remedy = remedy(&cx);
            let remedy = remedy.as_ref().as_ref().unwrap();
            let (given, refit) = (&remedy.tried[0], remedy.refit().unwrap());
            assert!(refit.loss < given.loss && refit.error < given.error, "{seed}");
            advised += 1;
        } else if next_step(&cx) != NextStep::Retrain {
            assert_eq!(map(&cx)["method"], "none", "{seed}");
        }
    }
    assert!((10..40).contains(&advised), "{advised}");
}

#[test]
fn scores_that_turn_round_or_change_units_get_a_refit() {
    let turned = log(5, "p,y", (20, 1_000), |random, day| {
        let z = 1.2 * normal(random);
        forecast(random, if day >= 12 { -z } else { z }, z)
    });
    let cx = context(&turned, &with(&[]));
    assert_eq!(next_step(&cx), NextStep::Refit);
    assert!(words(&cx, Tab::Monitor).contains("turned round"));

    let in_dollars = log(6, "m,y", (20, 500), |random, day| {
        let mean = 100.0 + 20.0 * normal(random);
        format!("{:.4},{:.2}", if day >= 12 { mean / 100.0 } else { mean }, mean + 5.0 * normal(random))
    });
    let cx = context(&in_dollars, &[("mean", "m"), ("outcome", "y")]);
    assert_eq!((next_step(&cx), advised_method(&cx)), (NextStep::Refit, Some(Method::Line)));
}

#[test]
fn rare_events_that_are_confirmed_late_call_for_nothing() {
    let csv = log(7, "p,y", (90, 600), |random, day| {
        let z = normal(random) - 3.7;
        let cells = forecast(random, z, z);
        let is_open = cells.ends_with('1') && day + random.random_range(10..30_u32) as usize > 90;
        if is_open { cells.trim_end_matches('1').to_owned() } else { cells }
    });
    let cx = context(&csv, &with(&[]));
    assert_eq!((next_step(&cx), crate::common::value(&cx, "monitoring.alert")), (NextStep::Nothing, 0.0));
}

#[test]
fn watching_a_sound_group_leaves_everyones_change_in_the_overview() {
    let csv = log(8, "p,y,g", (20, 1_000), |random, day| {
        let (z, is_app) = (normal(random), random.random_bool(0.5));
        let group = if is_app { "app" } else { "web" };
        format!("{},{group}", forecast(random, z, z + f64::from(is_app && day >= 12)))
    });
    assert!(words(&context(&csv, &with(&[("watch", "g=web")])), Tab::Overview).contains("A change began"));
}

#[test]
fn one_groups_scores_that_move_get_a_fix_by_group_and_no_retraining() {
    let csv = log(9, "p,y,g", (20, 1_000), |random, day| {
        let (z, is_app) = (1.3 * normal(random) - 1.0, random.random_bool(0.4));
        let group = if is_app { "app" } else { "web" };
        format!("{},{group}", forecast(random, z + 2.0 * f64::from(is_app && day >= 12), z))
    });
    let cx = context(&csv, &with(&[]));
    assert_eq!((next_step(&cx), advised_method(&cx)), (NextStep::Refit, Some(Method::GroupShift)));
    assert!(map(&cx)["groups"].to_string().contains("app"));
}

#[test]
fn one_groups_rate_that_moves_gets_a_fix_by_group() {
    let csv = log(10, "p,y,g", (20, 1_000), |random, day| {
        let (z, group) =
            (normal(random) - 1.0, ["east", "north", "south"][random.random_range(0..3_u32) as usize]);
        format!("{},{group}", forecast(random, z, z + 1.3 * f64::from(group == "east" && day >= 12)))
    });
    assert_eq!(advised_method(&context(&csv, &with(&[]))), Some(Method::GroupShift));
}
