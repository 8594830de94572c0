//! Each planted kind of shift gets the right diagnosis.

use plumbline::export::download;
use plumbline::report::Context;
use plumbline::report::monitoring::{Aspect, NextStep, diagnosis, next_step, remedy};
use plumbline::stats::Rows;
use plumbline::stats::monitoring::{Line, Mix};
use plumbline::stats::random::Generator;
use plumbline::view::Tab;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;

use crate::common::{assert_near, context, sample, value, words};
use crate::logs::*;

type Verdict = (Option<Aspect>, NextStep);

fn verdict(cx: &Context) -> Verdict {
    let diagnosis = diagnosis(cx);
    let diagnosis = diagnosis.as_ref().as_ref().unwrap();
    (diagnosis.cause, next_step(cx))
}

/// In 18 or more of 20 logs, which change on day 6 of 10.
#[track_caller]
fn assert_diagnosed(
    header: &str,
    roles: &[(&str, &str)],
    wanted: Verdict,
    cells: impl Fn(&mut Generator, bool) -> String,
) {
    let found: Vec<Verdict> = (0..20)
        .map(|seed| {
            verdict(&context(&log(seed, header, (10, 1_500), |random, day| cells(random, day >= 6)), roles))
        })
        .collect();
    let right = found.iter().filter(|&&found| found == wanted).count();
    println!("{wanted:?} in {right} of 20");
    assert!(right >= 18, "{found:?}");
}

/// `shift` turns a calibrated logit into the model's and the true one.
#[track_caller]
fn assert_binary(wanted: Verdict, shift: impl Fn(&mut Generator, f64) -> (f64, f64)) {
    assert_diagnosed("p,y", &with(&[]), wanted, |random, is_late| {
        let z = 1.3 * normal(random) - 0.6;
        let (predicted, truth) = if is_late { shift(random, z) } else { (z, z) };
        forecast(random, predicted, truth)
    });
}

#[test]
fn no_change() {
    assert_binary((None, NextStep::Nothing), |_, z| (z, z));
}

#[test]
fn a_new_base_rate() {
    assert_binary((Some(Aspect::BaseRate), NextStep::Refit), |_, z| (z, z + 0.7));
}

#[test]
fn other_scores_that_are_still_calibrated() {
    assert_binary((Some(Aspect::Scores), NextStep::Nothing), |_, z| (z - 1.0, z - 1.0));
}

#[test]
fn overconfidence() {
    assert_binary((Some(Aspect::Confidence), NextStep::Refit), |_, z| (1.8 * z, z));
}

#[test]
fn lost_discrimination() {
    assert_binary((Some(Aspect::Discrimination), NextStep::Retrain), |random, z| {
        (0.6 * (z + 0.6) + 0.8 * 1.3 * normal(random) - 0.6, z)
    });
}

#[test]
fn harder_cases_that_the_model_is_honest_about_need_no_fix() {
    assert_binary((Some(Aspect::Scores), NextStep::Nothing), |_, z| (0.5 * z, 0.5 * z));
}

#[test]
fn a_rare_event_that_the_model_loses_touch_with() {
    assert_diagnosed(
        "p,y",
        &with(&[]),
        (Some(Aspect::Discrimination), NextStep::Retrain),
        |random, is_late| {
            let [z, other] = [(); 2].map(|()| 1.5 * normal(random) - 4.2);
            forecast(random, z, if is_late { other } else { z })
        },
    );
}

#[test]
fn more_of_a_group_that_was_always_underrated() {
    assert_diagnosed("p,y,g", &with(&[]), (Some(Aspect::GroupMix), NextStep::Refit), |random, is_late| {
        let (z, is_new) = (1.3 * normal(random) - 0.6, random.random_bool(if is_late { 0.7 } else { 0.1 }));
        let (bias, group) = if is_new { (0.8, "new") } else { (0.0, "old") };
        format!("{},{group}", forecast(random, z, z + bias))
    });
}

#[test]
fn shifts_in_a_number() {
    let shifts = [
        ((1.0, 0.8, 1.0), (Aspect::BaseRate, NextStep::Refit)),
        ((1.0, 0.0, 1.6), (Aspect::Coverage, NextStep::Adapt)),
        ((0.4, 0.0, 2.0), (Aspect::Discrimination, NextStep::Retrain)),
    ];
    for (late, (cause, step)) in shifts {
        assert_diagnosed(
            "m,y",
            &[("mean", "m"), ("outcome", "y"), ("time", "date")],
            (Some(cause), step),
            |random, is_late| {
                let (mean, (slope, bias, sd)) =
                    (2.0 * normal(random), if is_late { late } else { (1.0, 0.0, 1.0) });
                format!("{mean:.3},{:.3}", slope * mean + bias + sd * normal(random))
            },
        );
    }
}

/// Three classes. Late rows have `sharpening` times the right logits, and a first class that is `boost` likelier.
fn assert_classes(wanted: Verdict, sharpening: f64, boost: f64) {
    let roles = [("logit", "a"), ("logit", "b"), ("logit", "c"), ("outcome", "y"), ("time", "date")];
    assert_diagnosed("a,b,c,y", &roles, wanted, |random, is_late| {
        let (sharpening, boost) = if is_late { (sharpening, boost) } else { (1.0, 0.0) };
        let logits = [(); 3].map(|()| 1.5 * normal(random));
        let odds = [logits[0] + boost, logits[1], logits[2]].map(f64::exp);
        let class = ["a", "b", "c"][random.sample(WeightedIndex::new(odds).unwrap())];
        let [a, b, c] = logits.map(|logit| sharpening * logit);
        format!("{a:.2},{b:.2},{c:.2},{class}")
    });
}

#[test]
fn shifts_among_classes() {
    assert_classes((Some(Aspect::Confidence), NextStep::Refit), 1.8, 0.0);
    assert_classes((Some(Aspect::BaseRate), NextStep::Refit), 1.0, 2.0);
}

#[test]
fn a_decay_in_one_group_names_it() {
    let csv = log(1, "p,y,g", (10, 1_500), |random, day| {
        let (z, is_app) = (1.3 * normal(random), random.random_bool(0.4));
        let predicted = if is_app && day >= 6 { 2.5 * z } else { z };
        format!("{},{}", forecast(random, predicted, z), if is_app { "app" } else { "web" })
    });
    let words = words(&context(&csv, &with(&[])), Tab::Monitor);
    assert!(words.contains("overconfident for g app") && words.contains("Watch this group"), "{words}");
}

#[test]
fn the_mix_and_the_line_match_scipy() {
    // chi2_contingency([[50, 30, 20], [20, 30, 30]]) and linregress(x, y)
    let counts = [50.0, 30.0, 20.0, 20.0, 30.0, 30.0];
    let mut rows = Rows::first(6);
    rows.count = Some(&counts);
    let mix = Mix::new([rows.pick(&[0, 1, 2]), rows.pick(&[3, 4, 5])], 3, &|at| at % 3);
    assert_near(mix.p_value, 0.001667502016, 1e-9);
    assert_near(mix.psi, 0.25 * 2f64.ln() + 0.075 * 1.25f64.ln() + 0.175 * 1.875f64.ln(), 1e-12);
    let line =
        Line::fit(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], &[1.1, 1.9, 3.4, 3.8, 5.5, 5.6], Rows::first(6)).unwrap();
    assert_near(line.slope.value, 0.962857142857, 1e-9);
    assert_near(line.correlation.value, 0.982273539197, 1e-9);
}

#[test]
fn the_clicks_sample_says_what_happened_and_the_fix_works_on_later_rows() {
    let cx = sample("clicks", &[]);
    assert_near(value(&cx, "monitoring.ece window=2026-03-06"), 0.015, 0.005);
    assert_near(value(&cx, "monitoring.ece window=2026-03-24"), 0.067, 0.005);
    assert_near(value(&cx, "monitoring.coverage window=2026-03-24"), 0.84, 0.005);
    for words in [Tab::Overview, Tab::Monitor].map(|tab| words(&cx, tab)) {
        assert!(words.contains("has grown overconfident") && words.contains("Refit the temperature"));
    }
    let remedy = remedy(&cx);
    let trial = remedy.as_ref().as_ref().unwrap().refit().unwrap();
    let map: serde_json::Value = serde_json::from_str(&download(&cx, "recent-map").unwrap().text).unwrap();
    assert_near(map["parameters"]["temperature"].as_f64().unwrap(), 1.55, 0.1);
    assert!(trial.error < 0.02);
}

#[test]
fn classes_in_a_new_order_get_no_refit() {
    let csv = log(1, "p_a,p_b,p_c,label", (40, 500), |random, day| {
        let mut odds = [0; 3].map(|_| (1.5 * normal(random)).exp());
        let [a, b, c] = odds.map(|own| own / odds.iter().sum::<f64>());
        if day >= 25 {
            odds.swap(0, 1);
        }
        format!("{a:.5},{b:.5},{c:.5},{}", ["a", "b", "c"][random.sample(WeightedIndex::new(odds).unwrap())])
    });
    let words = words(&context(&csv, &[]), Tab::Monitor);
    assert!(
        words.contains("A refit would only hide that") && !words.contains("no need to retrain"),
        "{words}"
    );
    assert!(
        words.contains("what is predicted as “a” is now mostly “b”") && !words.contains("favour"),
        "{words}"
    );
}

#[test]
fn groups_that_move_in_opposite_directions() {
    for seed in 0..5 {
        let csv = log(seed, "p,y,g", (20, 400), |random, day| {
            let (z, group) = (1.2 * normal(random) - 0.7, random.random_range(0..4_u32) as usize);
            let shift = if day >= 14 { [1.0, -1.0, 0.0, 0.0][group] } else { 0.0 };
            format!("{},{}", forecast(random, z, z + shift), ["east", "west", "north", "south"][group])
        });
        let cx = context(&csv, &with(&[]));
        assert_eq!(value(&cx, "monitoring.moved aspect=group-gap"), 1.0);
        assert_eq!(next_step(&cx), NextStep::Refit);
        assert!(
            words(&cx, Tab::Monitor).contains("more for some groups than for others, most clearly for g ")
        );
    }
}

#[test]
fn a_number_names_the_one_group_that_moved_and_none_when_all_did() {
    for moved in [1, 3] {
        let csv = log(1, "m,y,g", (20, 300), |random, day| {
            let (mean, group) = (3.0 * normal(random), random.random_range(0..3_u32));
            let y = mean + normal(random) + f64::from(day >= 14 && group < moved);
            format!("{mean:.3},{y:.3},{}", ["east", "west", "north"][group as usize])
        });
        let cx = context(&csv, &[("mean", "m"), ("outcome", "y"), ("time", "date")]);
        let words = words(&cx, Tab::Monitor);
        assert_eq!(verdict(&cx).0, Some(if moved == 1 { Aspect::GroupGap } else { Aspect::BaseRate }));
        assert_eq!(words.contains("most clearly for g east"), moved == 1, "{words}");
        assert_eq!(words.contains("no need to retrain"), moved == 3, "{words}");
    }
}

#[test]
fn a_new_version_of_the_model_is_named() {
    let csv = log(1, "p,y,version", (20, 400), |random, day| {
        let (z, is_new) = (1.2 * normal(random), day >= 14);
        format!("{},{}", forecast(random, z + f64::from(is_new), z), if is_new { "v2" } else { "v1" })
    });
    let words = words(&context(&csv, &with(&[("group", "version")])), Tab::Monitor);
    assert!(words.contains("with version v2 have arrived") && !words.contains("mix of groups"), "{words}");
}

#[test]
fn a_shared_report_has_the_recent_rows_of_the_screen() {
    for seed in 0..10 {
        let mut seen = [0; 6];
        let csv = log(seed, "p,y", (6, 120), |random, day| {
            let z = 1.2 * normal(random);
            seen[day] += 1;
            let is_kept = seen[day] <= [111, 93, 100, 6, 90, 5][day];
            if is_kept { forecast(random, z, z + f64::from(day >= 4)) } else { "drop".into() }
        });
        let csv: String = csv.split_inclusive('\n').filter(|line| !line.contains("drop")).collect();
        let cx = context(&csv, &with(&[("window", "day")]));
        let shared = cx.shared().unwrap();
        let recent = |cx: &Context| diagnosis(cx).as_ref().as_ref().unwrap().recent.rows;
        assert_eq!((verdict(&shared), recent(&shared)), (verdict(&cx), recent(&cx)));
    }
}

#[test]
fn the_status_names_a_group_that_has_got_worse() {
    let csv = log(1, "p,y,platform", (60, 200), |random, day| {
        let (z, is_ios) = (normal(random), random.random_bool(0.5));
        let shift = if is_ios { 0.6 } else { -0.6 } * f64::from(day >= 35);
        format!("{},{}", forecast(random, z, z + shift), if is_ios { "ios" } else { "android" })
    });
    let cx = context(&csv, &[]);
    assert_eq!(value(&cx, "monitoring.alert"), 1.0);
    assert!(words(&cx, Tab::Monitor).contains("recent rows, observed − predicted for platform"));
    assert!(value(&context(&csv, &[("watch", "platform=ios")]), "monitoring.alert") > 0.0);
}
