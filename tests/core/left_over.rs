//! What the other columns say about the two that were read: which side won, what else is a model, what came afterwards.

use itertools::Itertools;
use plumbline::report::Context;
use plumbline::stats::sigmoid;
use rand::RngExt;

use crate::common::{assert_near, context, refusal, value};
use crate::trades::{file, normal};

fn notes(cx: &Context) -> String {
    cx.predictions.roles.notices.iter().map(|own| &own.text).join(" ")
}

#[test]
fn a_winner_names_one_of_two_sides() {
    let mut wins = 0.0;
    let csv = file("home,away,home_win_prob,winner", 600, |row, random| {
        let (home, away, p) = (row % 30, 30 + row % 23, sigmoid(normal(random)));
        let has_won = random.random_bool(p);
        wins += f64::from(has_won);
        format!("T{home},T{away},{p:.4},T{}", if has_won { home } else { away })
    });
    let cx = context(&csv, &[]);
    assert!(cx.predictions.model.is_binary());
    assert_near(value(&cx, "calibration.observed"), wins / 600.0, 1e-12);
}

#[test]
fn a_column_that_could_be_a_model_is_compared_or_named() {
    let csv = file("Truth,IMF,EC2 (refit),ar", 400, |_, random| {
        let z = normal(random);
        [z + 0.4 * normal(random), z, z + 0.2 * normal(random), 0.5 * z + 0.7 * normal(random)]
            .map(|own| format!("{own:.3}"))
            .join(",")
    });
    let said = notes(&context(&csv, &[("mean", "IMF")]));
    assert!(said.contains("“EC2 (refit)”") && said.contains("“ar”"), "{said}");
}

#[test]
fn a_side_of_a_line_is_no_group() {
    let csv = file("model_total,line,actual_total,side,venue", 500, |row, random| {
        let mean = 140.0 + 10.0 * normal(random);
        let (line, y) = (mean + 2.0 * normal(random), mean + 10.0 * normal(random));
        format!(
            "{mean:.2},{line:.2},{y:.2},{},{}",
            if y > line { "above" } else { "below" },
            ["in", "out"][row % 2]
        )
    });
    assert_eq!(
        context(&csv, &[("mean", "model_total"), ("outcome", "actual_total")]).predictions.roles.groups,
        ["venue"]
    );
}

#[test]
fn slices_of_one_patient_are_a_cluster() {
    for shares_outcome in [true, false] {
        let mut patient = (0.0, false);
        let csv = file("filename,probability,label", 1500, |row, random| {
            if row % 15 == 0 || !shares_outcome {
                let p = sigmoid(normal(random));
                patient = (p, random.random_bool(p));
            }
            let p = sigmoid((patient.0 / (1.0 - patient.0)).ln() + 0.1 * normal(random));
            format!("p{:03}_slice{:02}.png,{p:.5},{}", row / 15, row % 15, u8::from(patient.1))
        });
        let clusters = context(&csv, &[]).predictions.cluster.as_ref().map(|ids| ids.iter().unique().count());
        assert_eq!(clusters, shares_outcome.then_some(100));
    }
}

#[test]
fn draws_may_be_numbered_within_chains_or_have_no_name() {
    let long = file("id,chain,draw,predicted,observed", 1200, |row, random| {
        let centre = (20 + row / 20 * 7 % 60) as f64;
        format!(
            "c{},{},{},{:.3},{}",
            row / 20,
            row / 5 % 4,
            row % 5,
            centre + normal(random),
            centre + (row / 20 % 3) as f64 - 1.0
        )
    });
    let wide = file(&format!("y,{}", (1..=40).map(|at| format!("V{at}")).join(",")), 60, |_, random| {
        let centre = 3.0 * normal(random);
        (0..=40).map(|_| format!("{:.3}", centre + normal(random))).join(",")
    });
    for csv in [long, wide] {
        let cx = context(&csv, &[]);
        assert!(cx.predictions.model.numeric().unwrap().draws.is_some() && cx.predictions.known == 60);
    }
}

#[test]
fn each_horizon_has_its_own_quantiles() {
    let csv = file("y_h1,y_h2,q10_h1,q10_h2,q90_h1,q90_h2", 300, |_, random| {
        let [a, b] = [(); 2].map(|()| 5.0 * normal(random));
        [a + normal(random), b + normal(random), a - 1.28, b - 1.28, a + 1.28, b + 1.28]
            .map(|own| format!("{own:.3}"))
            .join(",")
    });
    let question = refusal(&csv, &[]);
    let answers = question
        .choices()
        .iter()
        .map(|own| own.settings.iter().map(|(_, value)| value).join(" "))
        .collect_vec();
    assert!(answers.contains(&"q10_h2@0.1 q90_h2@0.9 y_h2".to_owned()), "{answers:?}");
}

#[test]
fn a_third_grade_is_left_out_or_counted_as_wrong() {
    let csv = file("confidence,grade", 600, |row, random| {
        let p = random.random_range(0.3..1.0);
        format!(
            "{p:.2},{}",
            if row % 6 == 0 {
                "NOT_ATTEMPTED"
            } else if random.random_bool(p) {
                "CORRECT"
            } else {
                "INCORRECT"
            }
        )
    });
    let used = |answer: &plumbline::Choice| {
        let pairs = answer.settings.iter().map(|(key, value)| (&**key, &**value)).collect_vec();
        context(&csv, &pairs).predictions.known
    };
    assert_eq!(refusal(&csv, &[]).choices().iter().map(used).collect_vec(), [500, 600]);
}

#[test]
fn options_may_be_losses_or_rows_and_differ_in_number() {
    let (mut rows, mut brier) = (Vec::new(), 0.0);
    let lists = file("losses,gold", 300, |id, random| {
        let losses = (0..3 + id % 3).map(|_| 6.0 + normal(random)).collect_vec();
        let p = losses
            .iter()
            .map(|own| (-own).exp() / losses.iter().map(|all| (-all).exp()).sum::<f64>())
            .collect_vec();
        let mut left: f64 = random.random();
        let gold = p
            .iter()
            .position(|own| {
                left -= own;
                left < 0.0
            })
            .unwrap();
        brier +=
            p.iter().enumerate().map(|(at, own)| (own - f64::from(at == gold)).powi(2)).sum::<f64>() / 300.0;
        rows.extend(losses.iter().enumerate().map(|(at, own)| {
            format!("{id},{},{},{}", ["A", "B", "C", "D", "E"][at], -own, u8::from(at == gold))
        }));
        format!("\"{losses:?}\",{gold}")
    });
    for csv in [lists, format!("question_id,option,logprob,is_correct\n{}", rows.join("\n"))] {
        assert_near(value(&context(&csv, &[]), "calibration.brier"), brier, 1e-9);
    }
}

#[test]
fn expected_defaults_are_not_taken_for_a_predicted_number_unasked() {
    let csv = file("grade,accounts,expected_defaults,actual_defaults", 30, |row, _| {
        format!("G{},{},{}.5,{}", row % 6, 900 + row, 3 * (row % 6), 3 * (row % 6) + row % 2)
    });
    assert!(refusal(&csv, &[]).to_string().contains("divided by “accounts”"));
}

#[test]
fn another_outcomes_model_and_another_models_uncertainty_are_left_to_them() {
    let csv = file(
        "spy_actual,spy_arima_pred,spy_rf_pred,spy_rf_uncertainty,tlt_actual,tlt_ets_pred",
        400,
        |_, random| {
            let (spy, apart) = (normal(random), 0.5 * normal(random));
            [
                spy + 0.4 * normal(random),
                spy,
                spy + 0.1 * normal(random),
                random.random_range(0.3..0.5),
                spy + apart + 0.4 * normal(random),
                spy + apart,
            ]
            .map(|own| format!("{own:.3}"))
            .join(",")
        },
    );
    for (model, rival, has_uncertainty) in
        [("spy_arima_pred", "spy_rf_pred", false), ("spy_rf_pred", "spy_arima_pred", true)]
    {
        let cx = context(&csv, &[("mean", model), ("outcome", "spy_actual")]);
        assert_eq!(cx.predictions.roles.settings.raw("rival"), [rival]);
        assert_eq!(cx.predictions.given_uncertainty.is_some(), has_uncertainty);
    }
}

#[test]
fn the_p_of_a_chemist_is_no_probability() {
    for header in ["logP_true,logP_pred", "pKa_exp,pKa_pred"] {
        let csv = file(header, 200, |_, random| {
            let mean = 4.0 + 1.5 * normal(random);
            format!("{:.2},{mean:.2}", mean + 0.5 * normal(random))
        });
        assert_near(value(&context(&csv, &[]), "regression.rmse"), 0.5, 0.08);
    }
}

#[test]
fn what_only_defaults_have_is_no_weak_group() {
    let csv = file("pd,default_flag,recoveries", 1500, |_, random| {
        let p = sigmoid(normal(random) - 1.5);
        let y = random.random_bool(p);
        format!(
            "{p:.4},{},{:.1}",
            u8::from(y),
            f64::from(y && random.random_bool(0.5)) * random.random_range(10.0..900.0)
        )
    });
    assert!(context(&csv, &[]).predictions.spare_columns().is_empty());
}

#[test]
fn rows_of_one_game_are_a_cluster_under_any_name() {
    for (header, prefix) in [("game,win_prob,won", "g"), ("animal,prob,label", "")] {
        let mut game = (0.0, false);
        let csv = file(header, 2400, |row, random| {
            if row % 20 == 0 {
                let z = 0.5 * normal(random);
                game = (z, random.random_bool(sigmoid(z)));
            }
            format!("{prefix}{},{:.4},{}", row / 20, sigmoid(game.0 + 0.6 * normal(random)), u8::from(game.1))
        });
        assert!(context(&csv, &[]).predictions.cluster.is_some(), "{header}");
    }
}

#[test]
fn two_scales_in_one_column_and_padded_options_are_asked_about() {
    let mixed = file("confidence,correct", 400, |row, random| {
        let p: f64 = random.random_range(0.5..1.0);
        format!("{:.2},{}", if row % 7 == 0 { p } else { 100.0 * p }, random.random_bool(p))
    });
    assert!(refusal(&mixed, &[]).to_string().contains("one scale"));
    let padded = file("logprob_A,logprob_B,logprob_C,answer", 300, |row, random| {
        let answer = if row % 9 == 0 { 2 } else { row % 2 };
        let mut scores = [0, 1, 2].map(|at| -6.0 + 3.0 * f64::from(at == answer) + normal(random));
        scores[2] *= f64::from(row % 3 == 0);
        format!("{},{}", scores.iter().join(","), ["A", "B", "C"][answer])
    });
    let question = refusal(&padded, &[]);
    let answer = question.choices()[0].settings.iter().map(|(key, value)| (&**key, &**value)).collect_vec();
    assert!(value(&context(&padded, &answer), "calibration.accuracy") > 0.9);
}

#[test]
fn a_confidence_beside_a_mark_is_in_the_answer() {
    for (name, marks) in [("score", ["I", "C"]), ("passed", ["False", "True"])] {
        let mut right = 0.0;
        let csv = file(&format!("confidence,{name}"), 500, |_, random| {
            let p = random.random_range(0.05..0.95);
            let is_right = random.random_bool(p);
            right += f64::from(is_right) / 500.0;
            format!("{p:.2},{}", marks[usize::from(is_right)])
        });
        assert_near(value(&context(&csv, &[]), "calibration.accuracy"), right, 1e-9);
    }
}

#[test]
fn a_race_may_be_named_by_several_columns() {
    let mut random = plumbline::stats::random::generator(1, "races");
    let races = (0..40)
        .map(|_| normal(&mut random))
        .collect_vec()
        .into_iter()
        .map(|z| (z, random.random_bool(sigmoid(z))))
        .collect_vec();
    let csv = file("state,office,party,probwin,probwin_outcome", 2400, |row, random| {
        let (race, is_second) = (row / 2 % 40, row % 2 == 1);
        let z = races[race].0 + 0.2 * normal(random);
        format!(
            "S{},{},{},{:.4},{}",
            race / 2,
            ["upper", "lower"][race % 2],
            ["D", "R"][row % 2],
            sigmoid(if is_second { -z } else { z }),
            u8::from(races[race].1 != is_second)
        )
    });
    assert_eq!(context(&csv, &[]).predictions.roles.clustered_by, ["state", "office", "party"]);
}

#[test]
fn the_p_of_a_property_is_no_probability_in_any_of_its_columns() {
    let csv = file("logS_true,logP_true,logS,logP,logS_var,logP_var", 300, |_, random| {
        let [s, p] = [-3.0, 2.0].map(|mean| mean + 2.0 * normal(random));
        let [a, b] = [0, 1].map(|_| random.random_range(0.3..0.9_f64));
        [s + a.sqrt() * normal(random), p + b.sqrt() * normal(random), s, p, a, b].iter().join(",")
    });
    let offered = refusal(&csv, &[]).choices().iter().map(|own| own.label.clone()).join(" ");
    assert!(
        offered.contains("“logS” and “logS_var”") && offered.contains("“logP” and “logP_var”"),
        "{offered}"
    );
}

#[test]
fn a_text_that_only_events_have_is_no_group() {
    let csv = file("p,y,new_charge,sex", 800, |row, random| {
        let p = sigmoid(normal(random));
        let y = random.random_bool(p);
        let charge = if y && row % 5 > 0 { ["felony", "minor"][row % 2] } else { "" };
        format!("{p:.4},{},{charge},{}", u8::from(y), ["f", "m"][row % 2])
    });
    assert_eq!(context(&csv, &[]).predictions.roles.groups, ["sex"]);
}

#[test]
fn a_propensity_beside_a_treatment_gives_way_to_the_outcomes_chance() {
    let csv = file("treatment,propensity_score,outcome,outcome_prob", 900, |_, random| {
        let z = normal(random);
        let [e, p] = [z, z + normal(random)].map(sigmoid);
        format!("{},{e:.4},{},{p:.4}", u8::from(random.random_bool(e)), u8::from(random.random_bool(p)))
    });
    let said = match crate::common::try_context(&csv, &[]) {
        Ok(cx) => cx.predictions.name.clone(),
        Err(question) => question.choices().iter().map(|own| own.label.clone()).join(" "),
    };
    assert!(said.contains("outcome_prob"), "{said}");
}

#[test]
fn the_two_sides_of_a_game_are_one_cluster_and_a_class_in_file_names_is_none() {
    let (mut p, mut won) = (0.5, false);
    let games = file("game_id,win_prob,won", 600, |row, random| {
        p = if row % 2 == 0 { sigmoid(normal(random)) } else { 1.0 - p };
        won = if row % 2 == 0 { random.random_bool(p) } else { !won };
        format!("{},{p:.5},{}", row / 2, u8::from(won))
    });
    assert!(context(&games, &[]).predictions.cluster.is_some());
    let scans = file("filename,probability,label", 2000, |row, random| {
        let z = normal(random);
        match random.random_bool(sigmoid(z - 1.0)) {
            true => format!("person{row}_virus_{row}.png,{:.4},1", sigmoid(z)),
            false => format!("IM-{row}-1.png,{:.4},0", sigmoid(z)),
        }
    });
    assert_eq!(value(&context(&scans, &[]), "calibration.miscalibrated"), 1.0);
}

#[test]
fn probabilities_rounded_to_zero_raise_no_alarm() {
    let is_flagged = |file_number: &usize| {
        let csv = file("p,y", 5000, |row, random| {
            (0..usize::from(row == 0) * file_number * 7).for_each(|_| _ = normal(random));
            let p = sigmoid(1.3 * normal(random) - 4.8);
            format!("{p:.2},{}", u8::from(random.random_bool(p)))
        });
        value(&context(&csv, &[]), "calibration.miscalibrated") == 1.0
    };
    assert!((0..40).filter(is_flagged).count() <= 4);
}

#[test]
fn each_endpoint_goes_with_the_time_that_is_named_after_it() {
    for header in
        ["risk_cvd_5y,cvd,cvd_years,death,death_years", "cvd_risk_5y,cvd,years_to_cvd,death,years_to_death"]
    {
        let csv = file(header, 1500, |_, random| {
            let rate = 0.06 * (0.7 * normal(random)).exp();
            let [cvd, death] = [rate, 0.03].map(|rate| -random.random::<f64>().ln() / rate);
            let end = random.random_range(2.0..12.0_f64);
            let [own, other] =
                [cvd, death].map(|time| format!("{},{:.3}", u8::from(time < end), time.min(end)));
            format!("{:.4},{own},{other}", 1.0 - (-5.0 * rate).exp())
        });
        let cx = context(&csv, &[]);
        assert_near(value(&cx, "calibration.observed_expected"), 1.0, 0.1);
        assert!(!crate::common::words(&cx, plumbline::view::Tab::Subgroups).contains("death"));
    }
}

#[test]
fn follow_up_in_a_few_whole_years_is_follow_up() {
    let csv = file("risk_4y,followup_years,event", 1500, |_, random| {
        let rate = 0.08 * (0.7 * normal(random)).exp();
        let (time, end) =
            ((-random.random::<f64>().ln() / rate).ceil(), f64::from(random.random_range(1..=4)));
        format!("{:.4},{},{}", 1.0 - (-4.0 * rate).exp(), time.min(end), u8::from(time <= end))
    });
    assert_near(value(&context(&csv, &[]), "calibration.observed_expected"), 1.0, 0.15);
}

#[test]
fn a_vital_status_beside_deaths_of_one_cause_may_compete() {
    let csv = file("survival_months,vital_status,cause_status,risk_60m", 900, |row, random| {
        let (vital, cause) =
            [("Alive", "Alive or other"), ("Dead", "Alive or other"), ("Dead", "Dead")][row % 3];
        format!("{},{vital},{cause},{:.3}", random.random_range(1..120), random.random_range(0.1..0.4))
    });
    let given = [("duration", "survival_months"), ("outcome", "cause_status")];
    assert!(refusal(&csv, &given).to_string().contains("“vital_status” and not “cause_status”"));
    let cx = context(&csv, &[given[0], given[1], ("competing", "vital_status")]);
    assert!(!cx.predictions.model.censored().unwrap().competing.is_empty());
}

#[test]
fn forecasts_are_not_joined_on_the_day_that_they_were_made() {
    let made = file("reference_date,horizon,predicted", 60, |row, _| {
        format!("2024-01-{:02},{},{}.5", 1 + row / 3, 1 + row % 3, row / 3)
    });
    let seen = file("date,observed", 25, |row, _| format!("2024-01-{:02},{row}.25", row + 1));
    let opened = crate::common::session(&[("f.csv", &made), ("t.csv", &seen)]);
    let error =
        opened.and_then(|mut own| own.context(&crate::common::settings(&[])).map(|_| ())).unwrap_err();
    assert!(error.to_string().contains("the day on which a forecast was made"), "{error}");
}

#[test]
fn label_numbers_start_where_the_scores_say() {
    for first in [0, 1] {
        let csv = file("labels,probs_0,probs_1,probs_2,probs_3", 600, |_, random| {
            let mut p = [0; 4].map(|_| sigmoid(2.0 * normal(random)));
            p[3 * first] = 1e-4;
            let listed = (0..4).filter(|&at| random.random_bool(p[at])).map(|at| at + first).join(" ");
            format!("[{listed}],{}", p.iter().join(","))
        });
        let cx = context(&csv, &[("label", "probs_1")]);
        assert!(value(&cx, "calibration.auc") > 0.75);
    }
}

#[test]
fn a_value_that_means_unknown_is_not_an_empty_cell() {
    let csv = file("p,y", 400, |row, random| {
        format!("{:.3},{}", random.random::<f64>(), ["1", "", "0", "-1"][row % 4])
    });
    let cx = context(
        &csv,
        &[("probability", "p"), ("outcome", "y"), ("missing", "-1"), ("empty-outcome", "negative")],
    );
    assert_near(value(&cx, "calibration.observed"), 1.0 / 3.0, 1e-12);
}

#[test]
fn a_label_and_its_grade_say_which_came_true() {
    let mut rises = 0.0;
    let csv = file("prob_up,pred_dir,correct", 600, |_, random| {
        let p = sigmoid(normal(random));
        let is_up = random.random_bool(p);
        rises += f64::from(is_up);
        format!("{p:.4},{},{}", if p > 0.5 { "up" } else { "down" }, u8::from(is_up == (p > 0.5)))
    });
    assert_near(value(&context(&csv, &[]), "calibration.observed"), rises / 600.0, 1e-12);
    assert!(refusal(&csv, &[("outcome", "correct")]).to_string().contains("one label’s probability"));
}

#[test]
fn a_margin_is_no_confidence_and_minutes_are_no_model_of_points() {
    let mut random = plumbline::stats::random::generator(1, "margins");
    let mut rows = |line: &dyn Fn([f64; 3]) -> String| {
        (0..400).map(|_| line([(); 3].map(|()| random.random::<f64>()))).join("\n")
    };
    let margins = rows(&|[a, b, c]| {
        let label = (3.0 * a) as usize;
        format!(
            "{},{},{:.3}",
            ["H", "D", "A"][if c < 0.4 + 0.4 * b { label } else { (label + 1) % 3 }],
            ["H", "D", "A"][label],
            0.6 * b
        )
    });
    assert!(
        refusal(&format!("actual,predicted,confidence\n{margins}"), &[]).to_string().contains("under 1/3")
    );
    let points = rows(&|[a, b, c]| {
        format!("{:.2},{:.2},{:.2}", 40.0 * a + 5.0 * b, 40.0 * a + 2.5, 40.0 * a + 5.0 * c)
    });
    let cx = context(&format!("actual_points,predicted_points,predicted_minutes\n{points}"), &[]);
    assert!(cx.models().len() == 1 && notes(&cx).contains("about something other"));
}

#[test]
fn a_blend_is_no_member_and_the_sign_of_the_outcome_is_no_group() {
    let mut random = plumbline::stats::random::generator(1, "blends");
    let row = |_| {
        let [x, a, b, e] = [9.0, 1.0, 1.0, 5.0].map(|size| size * normal(&mut random));
        format!(
            "{},{},{},{},{},{}",
            x + e,
            x + a,
            x + b,
            x + (a + b) / 2.0,
            x + 0.494 * a + 0.506 * b,
            u8::from(x + e > 0.0)
        )
    };
    let csv = format!(
        "actual,rf_predictions,xgb_predictions,avg_ensemble,weighted_ensemble,home_up\n{}",
        (0..400).map(row).join("\n")
    );
    let cx = context(&csv, &[]);
    assert!(cx.predictions.model.numeric().unwrap().draws.is_none());
    assert!(cx.predictions.spare_columns().iter().all(|own| own.name() != "home_up"));
}

#[test]
fn sure_rows_of_two_classes_do_not_pair_up_into_cases() {
    let row = |at: u32| {
        let (y, slack) = (at * 7 / 3 % 2, f64::from(1 + at % 9) / 1e4);
        let p = (f64::from(y) - slack).abs();
        format!("{y},{y},{},{p}", 1.0 - p)
    };
    let cx =
        context(&format!("true_label,predicted_label,prob_0,prob_1\n{}", (0..240).map(row).join("\n")), &[]);
    assert!(cx.predictions.known == 240 && value(&cx, "calibration.brier") < 1e-5);
}

#[test]
fn two_models_beside_their_mean_are_rivals() {
    let lines = crate::simulated::file("actual:value, a:near 1, b:near 2", 300)
        .lines()
        .skip(1)
        .map(|line| {
            let cells = line.split(',').map(|cell| cell.parse::<f64>().unwrap()).collect_vec();
            format!("{line},{}", (cells[1] + cells[2]) / 2.0)
        })
        .join("\n");
    let cx = context(&format!("actual,lstm_pred,arima_pred,combined_pred\n{lines}"), &[]);
    assert!(cx.predictions.ensemble.is_none() && cx.models().len() == 3);
}

#[test]
fn probabilities_that_rise_together_are_models_and_not_classes() {
    let csv = crate::simulated::file(
        "actual:y, prob_lr:p, prob_knn:member 0, prob_rf:member 1, prob_gb:member 2, prob_xgb:member 3",
        400,
    );
    assert_eq!(context(&csv, &[("probability", "prob_lr"), ("outcome", "actual")]).models().len(), 5);
}

#[test]
fn the_outcome_at_another_horizon_is_not_searched() {
    let cx = context(
        &crate::simulated::file("risk_30d:p, readmit_30d:y, readmit_7d:rarer-y, smoker:coin", 800),
        &[("outcome", "readmit_30d")],
    );
    assert_eq!(cx.predictions.spare_columns().iter().map(|own| own.name()).collect_vec(), ["smoker"]);
}
