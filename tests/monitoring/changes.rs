//! When a change began.

use plumbline::report::Context;
use plumbline::report::monitoring::{Changes, NextStep, Symptom, latest_alert, next_step};
use plumbline::stats::monitoring::{Series, Total, changes};
use plumbline::view::Tab;
use rand::RngExt;

use crate::common::{assert_near, context, figure, words};
use crate::logs::*;

/// 120 days of 150 rows. `truth` gives the true logit from the model's and the time in days.
fn planted(seed: u64, window: &str, truth: impl Fn(f64, f64) -> f64) -> Context {
    let csv = log(seed, "p,y", (120, 150), |random, day| {
        let z = 1.2 * normal(random) - 0.9;
        forecast(random, z, truth(z, day as f64))
    });
    context(&csv, &with(&[("window", window)]))
}

#[test]
fn a_step_matches_a_hand_calculation() {
    let windows =
        [0.0, 1.0, -1.0, 0.0, 20.0, 21.0, 19.0].map(|sum| Total { mass: 100.0, sum, variance: 16.0 });
    let [step] = changes(&[Series::new(&windows, 0.02)], 0.05)[..] else { panic!() };
    assert_eq!((step.start, step.end, step.is_return), (4, None, false));
    assert_near(step.before, 0.0, 1e-12);
    assert_near(step.after, 0.2, 1e-12);
    assert!(changes(&[Series::new(&windows, 0.3)], 0.05).is_empty());
}

#[test]
fn the_interval_covers_the_planted_date() {
    type Shape = fn(f64, f64) -> f64;
    let shapes: [(&str, &str, bool, Shape); 6] = [
        ("a step of 5 points", "", false, |z, since| z + if since >= 0.0 { 0.28 } else { 0.0 }),
        ("a step of 15 points", "", false, |z, since| z + if since >= 0.0 { 0.8 } else { 0.0 }),
        ("the same, by the week", "week", false, |z, since| z + if since >= 0.0 { 0.8 } else { 0.0 }),
        ("overconfidence", "", false, |z, since| if since >= 0.0 { 0.6 * (z + 0.9) - 0.8 } else { z }),
        ("a slow drift", "", true, |z, since| z + 0.01 * since.max(0.0)),
        ("a fast drift", "", true, |z, since| z + 0.04 * since.clamp(0.0, 40.0)),
    ];
    let (logs, mut all) = (logs(20), (0, 0));
    for (name, window, is_drift, shape) in shapes {
        let (mut dated, mut covered, mut shaped, mut width) = (0, 0, 0, 0.0);
        for seed in 0..logs {
            let day = 45 + (seed as usize * 7) % 30;
            let cx = planted(seed, window, |z, time| shape(z, time - day as f64));
            let found = cx.section::<Changes>();
            let Ok(date) = found.timestamp(&cx.section()) else { continue };
            let (low, high) = date.interval.unwrap();
            (dated, width) = (dated + 1, width + (high - low) / 86_400.0);
            covered += u64::from((low..high).contains(&seconds(day)));
            shaped += u64::from(found.0.last().unwrap().1.end.is_some() == is_drift);
        }
        println!(
            "{name}: dated {dated} of {logs}, covered {covered}, right shape {shaped}, {:.0} days wide",
            width / dated as f64
        );
        assert!(dated * 10 >= logs * 8 && (logs < 100 || covered * 10 >= dated * 9), "{name}");
        all = (all.0 + covered, all.1 + dated);
    }
    assert!(all.0 * 10 >= all.1 * 9);
}

#[test]
fn a_stable_log_seldom_gets_a_date() {
    let dated = (0..logs(60))
        .filter(|&seed| !planted(seed, "", |z, _| z).section::<Changes>().0.is_empty())
        .count() as u64;
    println!("a date in {dated} of {} stable logs", logs(60));
    assert!(dated * 20 <= logs(60));
    assert_eq!(
        figure(&planted(0, "", |z, _| z), "monitoring.change_timestamp").note,
        "nothing has clearly changed"
    );
}

#[test]
fn a_past_incident_is_listed_and_calls_for_nothing() {
    let cx = planted(1, "", |z, day| if (50.0..60.0).contains(&day) { z + 1.0 } else { z });
    let [(began, ended)] = cx.section::<Changes>().incidents()[..] else { panic!() };
    assert_eq!(
        (began.start, ended.start, latest_alert(&cx), next_step(&cx)),
        (50, 60, Ok(None), NextStep::Nothing)
    );
    for words in [Tab::Overview, Tab::Monitor].map(|tab| words(&cx, tab)) {
        assert!(
            words.contains("changed around 2026-02-20, and were back to normal by 2026-03-02"),
            "{words}"
        );
    }
    assert!(words(&cx, Tab::Monitor).contains("A change began"));
}

#[test]
fn two_steps_far_apart_are_two_changes() {
    let cx = planted(2, "", |z, day| z + f64::from(day >= 40.0) + f64::from(day >= 90.0));
    let found: Vec<_> =
        cx.section::<Changes>().0.iter().map(|(_, change)| (change.start, change.end)).collect();
    assert_eq!(found, [(40, None), (90, None)]);
}

#[test]
fn errors_of_a_number_that_grow_are_dated() {
    let csv = log(3, "m,y", (60, 200), |random, day| {
        let mean = random.random_range(0.0..10.0);
        format!("{mean:.3},{:.3}", mean + if day >= 45 { 2.0 } else { 1.0 } * normal(random))
    });
    let found = context(&csv, &[("mean", "m"), ("outcome", "y")]).section::<Changes>();
    assert!(matches!(found.0[..], [(Symptom::Size, change)] if change.start == 45));
}
