//! Files whose values give away another meaning than their names suggest.

use plumbline::stats::random::{Generator, generator};
use plumbline::stats::sigmoid;
use plumbline::view::Tab;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::common::{context, refusal, value, words};

/// `line` gets the row, a standard normal, its sigmoid, and an outcome of that chance.
fn file(header: &str, line: impl Fn(usize, &mut Generator, (f64, f64, bool)) -> String) -> String {
    let mut random = generator(1, "signs");
    let row = |row: usize| {
        let z = normal(&mut random);
        let y = random.random_bool(sigmoid(1.5 * z));
        line(row, &mut random, (z, sigmoid(1.5 * z), y)) + "\n"
    };
    format!("{header}\n{}", (0..1500).map(row).collect::<String>())
}

fn normal(random: &mut Generator) -> f64 {
    random.sample(StandardNormal)
}

#[track_caller]
fn asks(csv: &str, said: &str) {
    let message = refusal(csv, &[]).to_string();
    assert!(message.contains(said), "{message}");
}

#[test]
fn a_number_with_two_likely_meanings_gets_a_question() {
    let of = |header: &str, cells: fn(f64, f64, f64) -> Vec<f64>| {
        file(header, |_, random, (z, ..)| {
            cells(50.0 + 10.0 * z, normal(random), normal(random))
                .iter()
                .map(|own| format!("{own:.3}"))
                .collect::<Vec<_>>()
                .join(",")
        })
    };
    asks(
        &of("salary,pred_new_salary,offer_amount", |m, a, b| vec![m + 3.0 * a, m, m + 3.0 * b]),
        "could each be the outcome",
    );
    asks(
        &of("target,forecast,units_sold", |m, a, b| vec![m + 2.0 + 3.0 * a, m, m + 3.0 * b]),
        "could each be the outcome",
    );
    asks(
        &of("forecast_max,forecast_min,actual_temp", |m, a, _| vec![m + 5.0, m - 5.0, m + 2.0 * a]),
        "ends of a range",
    );
    asks(&of("measured,sd,predicted", |m, a, b| vec![m + 3.0 * a, 0.3 + 0.01 * b, m]), "or the spread of");
    asks(
        &of("actual,pred_lstm,pred_naive", |m, a, b| vec![m + 3.0 * a, 40.0 + 5.0 * b, m]),
        "more than one way",
    );
    asks(
        &of("actual,forecast_0,forecast_1,forecast_2", |m, a, _| vec![m + 3.0 * a, m - 2.0, m, m + 2.0]),
        "look like quantiles",
    );
    asks(
        &of("sbp,dbp,sbp_pred,dbp_pred", |m, a, b| vec![m + 3.0 * a, 80.0 + 8.0 * b + a, m, 110.0 + 8.0 * b]),
        "Several outcomes",
    );
    let weak = context(&of("actual,Ridge,XGBoost", |m, a, b| vec![m + 3.0 * a, m, 40.0 + 5.0 * b]), &[]);
    assert_eq!(weak.models().len(), 2);
}

#[test]
fn the_event_follows_the_model_s_own_labels_and_its_name() {
    let name = |is_so: bool| if is_so { "malignant" } else { "benign" };
    let swapped = file("Actual,Predicted,Probability", |_, _, (_, p, y)| {
        format!("{},{},{p:.4}", name(!y), name(p > 0.5))
    });
    let flipped = file("status,churn_probability", |_, _, (_, p, y)| {
        format!("{},{p:.4}", if y { "Stayed" } else { "Churned" })
    });
    for csv in [swapped, flipped] {
        assert!(value(&context(&csv, &[]), "calibration.auc") < 0.3);
    }
}

#[test]
fn a_decision_is_not_taken_for_the_outcome() {
    let line = |_, random: &mut Generator, (z, ..): (f64, f64, bool)| {
        let grade = if random.random_bool(0.5) { "WIN" } else { "LOSS" };
        format!("{:.4},{},{grade}", sigmoid(z), if z + 0.2 * normal(random) > 0.3 { "BET" } else { "PASS" })
    };
    asks(&file("model_probability,decision,grade", line), "“decision”");
}

#[test]
fn an_id_beside_a_label_s_code_makes_no_ensemble() {
    let csv = file("sample_id,label,label_id,prob_cat,prob_dog", |row, _, (_, p, y)| {
        format!("{row},{},{},{:.4},{p:.4}", if y { "dog" } else { "cat" }, u8::from(y), 1.0 - p)
    });
    assert_eq!(context(&csv, &[]).predictions.known, 1500);
}

#[test]
fn a_right_answer_in_another_form_is_not_counted_as_wrong() {
    let forms: [fn(&str) -> [String; 2]; 3] = [
        |own| [format!("**{own}**"), own.into()],
        |own| [own.into(), format!("{own} or E")],
        |own| [format!("`{own}`"), own.into()],
    ];
    for form in forms {
        let csv = file("prediction,gold,confidence", |row, _, (_, p, y)| {
            let [said, gold] = [row % 4, (row + usize::from(!y)) % 4].map(|at| ["A", "B", "C", "D"][at]);
            let [said, gold] = if y && row % 5 == 0 { form(said) } else { [said.into(), gold.into()] };
            format!("{said},{gold},{:.3}", p.max(0.3))
        });
        asks(&csv, "would count as wrong");
    }
}

#[test]
fn lists_of_labels_keep_their_codes_under_any_joiner() {
    for joiner in [";", "+", " and ", "/"] {
        let mut random = generator(1, "labels");
        let (mut csv, mut events) = ("prob_96.04,prob_960.4,prob_401.9,labels\n".to_owned(), 0.0);
        for _ in 0..1500 {
            let p = [(); 3].map(|()| sigmoid(1.5 * normal(&mut random) - 0.5));
            let y = p.map(|p| random.random_bool(p));
            let listed: Vec<_> =
                ["96.04", "960.4", "401.9"].into_iter().zip(y).filter(|own| own.1).map(|own| own.0).collect();
            events += f64::from(y[0]);
            csv += &format!("{:.4},{:.4},{:.4},{}\n", p[0], p[1], p[2], listed.join(joiner));
        }
        let seen = value(&context(&csv, &[("label", "96.04")]), "calibration.observed");
        assert!((seen - events / 1500.0).abs() < 1e-9, "{joiner}: {seen}");
    }
}

#[test]
fn follow_up_under_any_name_is_not_read_as_binary() {
    for name in ["time_at_risk", "exposure", "TIMECVD"] {
        let csv = file(&format!("{name},event,risk_5y"), |_, random, (z, ..)| {
            let hazard = 0.07 * (0.6 * z).exp();
            let (event, left) = (-random.random::<f64>().ln() / hazard, 6.0 * random.random::<f64>());
            format!("{:.3},{},{:.4}", event.min(left), u8::from(event < left), 1.0 - (-5.0 * hazard).exp())
        });
        asks(&csv, "censored survival data");
    }
}

#[test]
fn faults_within_a_group_or_a_band_reach_the_headline() {
    let side = |row: usize| (["north", "south"][row % 2], [1.0, -1.0][row % 2]);
    let slopes = file("y_pred,y_true,region", |row, random, (z, ..)| {
        format!("{z:.3},{:.3},{}", z * (1.0 + 0.45 * side(row).1) + 0.4 * normal(random), side(row).0)
    });
    let scales = file("y_pred,y_true,region", |row, random, (z, ..)| {
        let (size, bias) = if row % 2 == 0 { (1.0, 2.0) } else { (100.0, 0.0) };
        format!("{:.3},{:.3},{}", size * z, size * (z + normal(random)) + bias, side(row).0)
    });
    let classes = file("p_a,p_b,p_c,label,region", |row, random, (z, ..)| {
        let (top, draw) = (0.6 + 0.3 * sigmoid(z), random.random::<f64>());
        let label = if draw < top {
            "a"
        } else if row % 2 == 0 {
            "b"
        } else {
            "c"
        };
        let share = (1.0 - top) * random.random_range(0.48..0.52);
        format!("{top:.4},{share:.4},{:.4},{label},{}", 1.0 - top - share, side(row).0)
    });
    let bounds = file("y,mean,sd,lower_95,upper_95", |_, random, (z, ..)| {
        format!("{:.3},{:.3},1,{:.3},{:.3}", 5.0 * z + normal(random), 5.0 * z, 5.0 * z - 1.0, 5.0 * z + 1.0)
    });
    let cases = [
        (slopes, "predictions vary too"),
        (scales, "region north (predictions too low)"),
        (classes, "one class is off"),
        (bounds, "intervals are far too narrow"),
    ];
    for (csv, said) in cases {
        let text = words(&context(&csv, &[]), Tab::Overview);
        assert!(text.contains(said), "{said}: {}", &text[..400]);
    }
}

#[test]
fn a_summary_of_the_draws_defines_no_weak_group() {
    let names = (0..10).map(|at| format!("sample_{at},")).collect::<String>();
    let csv = file(&format!("{names}sd,observed"), |_, random, (z, ..)| {
        let draws = [(); 10].map(|()| 5.0 * z + normal(random));
        let mean = draws.iter().sum::<f64>() / 10.0;
        let sd = (draws.iter().map(|own| (own - mean).powi(2)).sum::<f64>() / 9.0).sqrt();
        format!("{}{sd:.3},{:.3}", draws.map(|own| format!("{own:.3},")).concat(), 5.0 * z + normal(random))
    });
    assert!(!words(&context(&csv, &[]), Tab::Overview).contains("for sd"));
}

#[test]
fn angles_that_wrap_round_are_refused() {
    let csv = file("wind_dir_forecast,wind_dir_observed", |_, random, _| {
        let forecast = random.random_range(0.0..360.0);
        format!("{forecast:.1},{:.1}", f64::rem_euclid(forecast + 20.0 * normal(random), 360.0))
    });
    asks(&csv, "wraps round");
}

#[test]
fn the_names_of_benchmarks_are_no_split() {
    for (sets, is_split) in [(["boolq_valid", "sciq_test"], false), (["sciq_valid", "sciq_test"], true)] {
        let csv = file("probability,outcome,dataset", |row, _, (_, p, y)| {
            format!("{p:.4},{},{}", u8::from(y), sets[row % 2])
        });
        assert_eq!(context(&csv, &[]).predictions.roles.has(&plumbline::settings::columns::SPLIT), is_split);
    }
}
