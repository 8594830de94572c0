//! A file that can be read in two ways, or is of a kind that cannot be judged, is a question whose answers all work.

use itertools::Itertools;
use plumbline::report::Context;
use plumbline::settings::Settings;

use crate::common::{assert_near, refusal, session, value};
use crate::simulated::file;

/// The report that each answer leads to, through any further questions' first answers.
#[track_caller]
fn answers(csv: &str, words: &str) -> Vec<Context> {
    let question = refusal(csv, &[]);
    assert!(question.to_string().contains(words), "wanted “{words}” in: {question}");
    assert!(!question.choices().is_empty() && !question.to_string().contains("--"), "{question}");
    let follow = |choice: &plumbline::Choice| {
        let mut settings = Settings::from_pairs(choice.settings.clone()).unwrap();
        let mut open = session(&[("test.csv", csv)]).unwrap();
        if let Some(next) = open.context(&settings).err() {
            assert_ne!(next.to_string(), question.to_string());
            let first = next.choices().first().unwrap_or_else(|| panic!("“{}” gives: {next}", choice.label));
            settings = settings.with(first.settings.clone()).unwrap();
        }
        open.context(&settings).unwrap_or_else(|error| panic!("“{}” gives: {error}", choice.label))
    };
    question.choices().iter().map(follow).collect()
}

/// Changes one cell of every `step`-th row.
fn spoilt(csv: &str, column: usize, step: usize, cell: &str) -> String {
    let line = |(row, line): (usize, &str)| {
        line.split(',')
            .enumerate()
            .map(|(at, own)| if at == column && row % step == 1 { cell } else { own })
            .join(",")
    };
    csv.lines().enumerate().map(line).join("\n")
}

#[test]
fn what_is_left_over_or_suspect_is_asked_about() {
    let cases = [
        ("p_a:p, a:y, risk:other-p, outcome:other-y", "Several outcomes each have a prediction"),
        ("y_pred:uniform, y_true:y, x:p", "more than one way"),
        ("probability:p, label:coin, renewed:y", "could each be the outcome"),
        ("forecast:at 0, sales:value, yesterday:near 1", "could each be the outcome"),
        ("score:1-p, churn:y", "is lower where"),
        (
            "treatment:coin, conversion:arm-y, pred_control:p, pred_treatment:treated-p",
            "the two arms of “treatment”",
        ),
        ("w:coin, y_true:arm-y, y0_pred:p, y1_pred:treated-p", "the two arms of “w”"),
        ("probability:p, outcome:y, weight:y 20/1", "Do the rows count by it?"),
        ("model_type:region, prediction:at 0, actual:value", "Are those the models"),
        ("nll:loss, exact_match:y", "is −ln p"),
        ("confidence:scaled 10, correct:y", "runs up to 10"),
        ("score:p, flag:hard", "follows exactly"),
        ("x:near 1, a:noise 1, b:noise 2, y:value", "may be a feature"),
        ("fit:at 0, lwr:at -0.1, upr:at 0.1, mpg:value", "An interval for the mean"),
        ("p_0:ranked 0, p_1:ranked 1, p_2:ranked 2, label:class", "sorted by rank"),
        ("p_0:prob 1, p_1:prob 2, p_2:prob 0, species:class name", "in another order"),
        ("scores.cat:part 0, scores.dog:part 1, scores.emu:part 2, answer:class name", "never renormalised"),
        ("y_true:y, y_pred:coin, utilisation:member 0", "is not what gives the labels"),
        ("p_x:prob 1, p_y:prob 2, p_z:prob 0, species:class name", "Which class is each column?"),
        ("hypertension:y, renewed:rarer-y, y_prob:p", "could each be the outcome"),
        ("target:at 9, sales:value, forecast:at 0", "could each be the outcome"),
        ("AVAL:days, CNSR:y, risk_5y:p", "censored"),
        ("score:p, is_fraud:y /1", "What does an empty cell mean?"),
        ("q1:at -0.7, q2:at 0, q3:at 0.7, y:value", "do not give their levels"),
        ("model:region, probability:p, label:y", "Are those the models"),
        ("probability:p, label:y, count:days", "how many identical rows"),
        ("result:points, prob_win:prob 2, prob_draw:prob 1, prob_loss:prob 0", "Which class is each column?"),
        ("pop:scaled 100, precip_mm:z", "may be a feature"),
        ("exposure:uniform, claims:exposed, pred_frequency:at 0", "once multiplied by"),
        ("y_true:padded, y_pred:at 0, mask:alternate", "only a placeholder"),
        ("label:y, cosine_similarity:squeezed", "only ranks the rows"),
        ("senior:y, churn_probability:p", "may be a feature"),
        ("fitted:at 0, residual:noise 1, x:value", "may be a feature"),
        ("label:y, prob_true_class:1-p", "whichever class came true"),
        ("y_true:y, y_pred:hard, prob_true:true-p", "whichever class came true"),
        ("label:class, pred:top, prob_true:true-prob", "whichever class came true"),
        ("label:y, pred_label:hard, prob:1-p", "is lower where"),
        ("id:row, prob:p, label:hard", "follows exactly"),
        ("y:y, prob:overfit, split:alternate train/test", "marks training rows"),
        ("y:y, prob:overfit, is_train:alternate 1/0", "marks training rows"),
        ("list_price:value, predicted_price:at 0", "may be a feature"),
        ("y:value, y_pred:at 0, variance:uniform, a:noise 1, b:noise 2", "Is it the spread"),
        ("y:value, lower:at -1, upper:at 1, level:alternate 0.8/0.9", "same coverage"),
        ("smoker:rarer-y, age:days, predicted_probability:p", "may be a feature"),
        ("close:value, next_close:near 1, predicted_close:at 0", "could each be the outcome"),
        ("y:value, y_pred:at 0, lower:at -1, upper:at 1, level:alternate 0.8/0.9", "same coverage"),
        ("y_true:value, y_pred:at 0, wind_std:sd", "not named after the prediction"),
        ("rfstime:days, status:y, risk_5y:p", "censored"),
        ("time:days, event:y, surv:1-p", "censored"),
    ];
    let missed = cases.into_iter().filter(|(layout, words)| {
        std::panic::catch_unwind(|| answers(&file(layout, 400), words).len()).is_err()
    });
    assert_eq!(missed.collect_vec(), []);
}

#[test]
fn class_columns_in_another_order_are_matched_as_the_answer_says() {
    let right =
        crate::common::context(&file("p_cat:prob 0, p_dog:prob 1, p_emu:prob 2, y:class name", 400), &[]);
    let asked = answers(&file("p_0:prob 1, p_1:prob 2, p_2:prob 0, y:class name", 400), "in another order");
    assert_near(value(&asked[0], "calibration.brier"), value(&right, "calibration.brier"), 1e-12);
}

#[test]
fn probabilities_that_leave_some_mass_out_are_renormalised_only_when_asked() {
    let whole =
        crate::common::context(&file("p_cat:prob 0, p_dog:prob 1, p_emu:prob 2, y:class name", 400), &[]);
    let asked = answers(
        &file("p_cat:part 0, p_dog:part 1, p_emu:part 2, y:class name", 400),
        "never renormalised unasked",
    );
    assert_near(value(&asked[0], "calibration.brier"), value(&whole, "calibration.brier"), 1e-12);
}

#[test]
fn a_code_may_mean_none() {
    let cases = [
        ("forecast:at 0, observed:value", 1, "-9999", "stand for a missing value"),
        ("forecast:at 0, observed:value", 1, "9.96921e36", "stand for a missing value"),
        ("forecast:at 0, observed:value", 0, "-999", "stand for a missing value"),
        ("probability:p, label:y", 0, "-1", "stand for a missing value"),
        ("probability:p, label:y", 1, "-1", "Leaving out rows for their values"),
        (
            "logit_0:logit 0, logit_1:logit 1, logit_2:logit 2, label:class",
            3,
            "-100",
            "Leaving out rows for their values",
        ),
        ("confidence:confidence, predicted:top, label:class", 2, "-100", "Leaving out rows for their values"),
    ];
    for (layout, column, code, words) in cases {
        let asked = answers(&spoilt(&file(layout, 400), column, 4, code), words);
        assert_eq!(asked[0].predictions.known, 300, "{layout} with {code}");
    }
}

#[test]
fn rows_are_not_left_out_for_their_values_unasked() {
    let asked = answers(
        &spoilt(&file("probability:p, label:y", 400), 0, 40, "1.03"),
        "Leaving out rows for their values",
    );
    assert_eq!(asked.iter().map(|cx| cx.predictions.known).collect_vec(), [400, 390]);
    let asked = answers(&spoilt(&file("mu:at 0, sigma:sd, y:value", 400), 1, 40, "0"), "not above 0");
    assert_eq!(asked.iter().map(|cx| cx.predictions.known).collect_vec(), [400, 390]);
}

#[test]
fn rows_that_lack_only_their_bounds_are_not_lost_unasked() {
    let csv = file("y_pred:at 0, lower:at -2, upper:at 2, y:value", 400);
    let asked = answers(&spoilt(&csv, 1, 10, ""), "“y_pred” has a value, but not “lower” and “upper”");
    assert_eq!(asked.iter().map(|cx| cx.predictions.known).collect_vec(), [400, 360]);
}

#[test]
fn small_percentages_are_not_taken_for_fractions() {
    let rows = (0..3000).map(|row| format!("0.{},{}", 1 + row % 9, u8::from(row % 200 == 8))).join("\n");
    let named = crate::common::context(&format!("risk_percent,outcome\n{rows}"), &[]);
    assert_near(value(&named, "calibration.predicted"), 0.005, 1e-4);
    assert_near(
        value(&answers(&format!("risk,outcome\n{rows}"), "Is it in percent?")[0], "calibration.predicted"),
        0.005,
        1e-4,
    );
}

#[test]
fn limits_and_a_class_called_na_cost_no_rows_unasked() {
    let limits = answers(&spoilt(&file("probability:p, label:y", 400), 0, 20, "<0.01"), "only a limit");
    assert_eq!(limits.iter().map(|cx| cx.predictions.known).collect_vec(), [400, 380]);
    for layout in [
        "confidence:confidence, predicted:top name, label:class name",
        "p_cat:prob 0, p_dog:prob 1, p_emu:prob 2, label:class name",
    ] {
        assert_eq!(
            answers(&file(layout, 400).replace("emu", "NA"), "it may be a class")[0].predictions.known,
            400
        );
    }
}

#[test]
fn cases_that_come_once_for_each_value_of_a_column_are_not_pooled_unasked() {
    let cases = file("id:row, y:y, prob:p", 100);
    let rows = ["a", "b"]
        .iter()
        .flat_map(|name| cases.lines().skip(1).map(move |line| format!("{line},{name}")))
        .join("\n");
    let asked = answers(&format!("id,y,prob,variable\n{rows}"), "once for each value of “variable”");
    assert_eq!(asked.iter().map(|cx| cx.predictions.known).collect_vec(), [100, 100, 200, 200]);
    assert!(asked[2].predictions.cluster.is_some());
}

#[test]
fn files_set_side_by_side_with_no_skill_may_be_in_another_order() {
    let mut open =
        session(&[("a.csv", &file("probability:p", 300)), ("b.csv", &file("label:coin", 300))]).unwrap();
    assert!(open.context(&Settings::default()).err().unwrap().to_string().contains("in another order"));
}

#[test]
fn an_aggregated_table_is_asked_about_whatever_its_count_is_called() {
    let line = |row: usize| format!("0.{},{},{}", 1 + row / 2, row % 2, [90 - 5 * row, 5 + 5 * row][row % 2]);
    let csv = format!("prob,y,customers\n{}", (0..18).map(line).join("\n"));
    assert_eq!(value(&answers(&csv, "how many identical rows")[0], "data.rows"), 900.0);
}

#[test]
fn a_logarithm_is_not_checked_against_the_raw_outcome_unasked() {
    let line = |row: u32| format!("{},{}", 100 + 7 * row, f64::from(100 + 7 * row + row % 5).ln());
    let csv = format!("price,pred_log_price\n{}", (0..200).map(line).join("\n"));
    assert!(!answers(&csv, "named as a logarithm").is_empty());
}

#[test]
fn labels_are_not_checked_against_ids_or_as_numbers() {
    let no_outcome = "customerID,churn_pred,churn_proba\nA1,0,0.12\nA2,1,0.86\nA3,0,0.3\nA4,1,0.7\nA5,0,0.2";
    assert!(session(&[("test.csv", no_outcome)]).unwrap().context(&Settings::default()).is_err());
    let hard = "true_label,bert_pred\n0,1\n0,0\n1,1\n2,2\n2,1\n1,1";
    assert!(refusal(hard, &[]).to_string().contains("Hard labels are not enough"));
}

#[test]
fn files_on_two_scales_or_over_partly_the_same_cases_are_asked_about() {
    let file = |ids: std::ops::Range<u32>, scale: f64| {
        let line = |id: u32| {
            format!("{id},{},{}", u8::from(id * 7 % 10 < id % 9), scale * f64::from(1 + id % 9) / 10.0)
        };
        format!("id,y,prob\n{}", ids.map(line).join("\n"))
    };
    for (second, words) in [(file(0..300, 100.0), "one scale"), (file(220..500, 1.0), "80 cases come again")]
    {
        let mut open = session(&[("a.csv", &file(0..300, 1.0)), ("b.csv", &second)]).unwrap();
        let question = open.context(&Settings::default()).err().unwrap();
        assert!(question.to_string().contains(words), "{question}");
        for choice in question.choices() {
            open.context(&Settings::from_pairs(choice.settings.clone()).unwrap()).unwrap();
        }
    }
}

#[test]
fn subtotals_are_found_by_their_values() {
    let part = |first: u32| {
        let rows = (first..first + 20).map(|row| (100 + 3 * row + row % 7, 103 + 3 * row)).collect_vec();
        let total = rows.iter().fold((0, 0), |sum, row| (sum.0 + row.0, sum.1 + row.1));
        rows.iter().chain([&total]).map(|(actual, forecast)| format!("{actual},{forecast}")).join("\n")
    };
    let csv = format!("actual,forecast\n{}\n{}", part(0), part(20));
    let cx = &answers(&csv, "first on line 22")[0];
    assert_eq!([value(cx, "data.rows"), value(cx, "data.skipped")], [40.0, 2.0]);
}

#[test]
fn the_error_itself_is_no_spread() {
    for (name, power) in [("Variance", 1), ("deviation", 1), ("se", 2)] {
        let line = |row: i32| {
            format!("{},{},{}", 100 + row + row % 7 - 3, 100 + row, (row % 7 - 3).abs().pow(power))
        };
        let cx = crate::common::context(
            &format!("actual,forecast,{name}\n{}", (0..200).map(line).join("\n")),
            &[],
        );
        assert_eq!(crate::common::figure(&cx, "regression.crps").value, None, "{name}");
    }
}

#[test]
fn codes_and_copies_among_measurements_are_asked_about() {
    let table = |header: &str, outcome: fn(usize, f64) -> f64| {
        let line = |row: usize| format!("{},{}", outcome(row, row as f64 - 5.25), row as f64 - 5.25);
        format!("{header}\n{}", (0..200).map(line).join("\n"))
    };
    let coded = table("actual,forecast", |row, mean| if row % 10 == 9 { -1.0 } else { mean + 0.5 });
    assert_eq!(value(&answers(&coded, "stand for a missing value")[0], "data.rows"), 180.0);
    let copied =
        table("actual,forecast", |row, mean| if row < 120 { mean } else { mean + (row % 9) as f64 - 4.5 });
    assert!(!answers(&copied, "an exact copy").is_empty());
    let lagged = table("last_year_sales,predicted_sales", |row, mean| mean + (row % 9) as f64);
    assert!(refusal(&lagged, &[]).to_string().contains("There is no outcome column"));
}

#[test]
fn padded_percentages_are_not_thousandths() {
    let cx = |names: [&str; 3]| {
        let [low, middle, high] = names;
        crate::common::context(
            &file(&format!("{low}:at -1.6, {middle}:at 0, {high}:at 1.6, y:value"), 400),
            &[],
        )
    };
    let values =
        |names| plumbline::report::figures(&cx(names)).into_iter().map(|own| own.value).collect_vec();
    assert_eq!(values(["q_005", "q_050", "q_095"]), values(["q5", "q50", "q95"]));
}

#[test]
fn a_column_of_levels_gives_the_level_of_the_rows_kept() {
    let csv = file("y:value, lower:at -1, upper:at 1, alpha:alternate 0.2/0.1", 400);
    let level = |cx: &Context| {
        cx.predictions.model.numeric().unwrap().interval.clone().unwrap().level.unwrap().value()
    };
    assert_eq!(answers(&csv, "same coverage").iter().map(level).collect_vec(), [0.8, 0.9]);
}

#[test]
fn training_rows_are_left_out_or_kept_as_asked() {
    let csv = file("y:y, prob:overfit, split:alternate train/test", 400);
    let rows = answers(&csv, "marks training rows").iter().map(|cx| value(cx, "data.rows")).collect_vec();
    assert_eq!(rows, [200.0, 400.0]);
}

#[test]
fn fitted_values_and_forecasts_on_other_rows_are_not_rivals() {
    let csv = spoilt(&file("actual:value, fitted:at 0, forecast:at 0", 400), 1, 2, "");
    let rows = csv.lines().enumerate();
    let csv = rows
        .map(|(row, line)| if row > 0 && row % 2 == 0 { &line[..=line.rfind(',').unwrap()] } else { line });
    assert_eq!(answers(&csv.collect_vec().join("\n"), "more than one way").len(), 2);
}

#[test]
fn the_labels_minus_one_to_one_are_three_classes() {
    let csv = file("p_cut:prob 0, p_hold:prob 1, p_hike:prob 2, y:class", 400);
    let signed = [(",0\n", ",-1\n"), (",1\n", ",0\n"), (",2\n", ",1\n")];
    let signed = signed.iter().fold(csv.clone() + "\n", |text, (old, new)| text.replace(old, new));
    let [plain, signed] =
        [csv, signed].map(|csv| value(&crate::common::context(&csv, &[]), "calibration.brier"));
    assert_near(signed, plain, 1e-12);
}

#[test]
fn placeholders_and_rates_are_asked_about() {
    let open = (0..300)
        .map(|row| format!("0.{},{},{}\n", 1 + row % 8, u8::from(row < 200 && row % 8 > 3), row < 200));
    let rows = answers(&format!("prob,outcome,resolved\n{}", open.collect::<String>()), "only a placeholder");
    assert_eq!(rows.iter().map(|cx| value(cx, "data.rows")).collect_vec(), [200.0, 300.0]);

    let warming = (0..90)
        .map(|row| format!("{},{}\n", 100 + row % 7, if row < 9 { 0.0 } else { 99.5 + f64::from(row % 7) }));
    assert_eq!(
        value(
            &answers(&format!("actual,forecast\n{}", warming.collect::<String>()), "missing value")[0],
            "data.rows"
        ),
        81.0
    );

    let grades = (1..=12)
        .map(|at| format!("{},1000,{},{}\n", f64::from(at) / 50.0, 23 * at, f64::from(23 * at) / 1000.0));
    let csv = format!("pd,obligors,defaults,default_rate\n{}", grades.collect::<String>());
    assert_eq!(value(&crate::common::context(&csv, &[]), "data.rows"), 12_000.0);
    assert!(refusal(&csv, &[("outcome", "default_rate")]).to_string().contains("a rate among"));
}

#[test]
fn hard_labels_among_features_are_refused_as_such() {
    let csv = file("posts:value, length:at 0, fake:y, predicted_fake:hard", 400);
    assert!(refusal(&csv, &[]).to_string().contains("Hard labels are not enough"));
}

#[test]
fn what_no_setting_can_mend_is_refused_with_its_cause() {
    let refusal = refusal(&file("label:class, p_le_0:prob 0, p_le_1:up-to 1, p_le_2:same 1", 200), &[]);
    assert!(refusal.to_string().contains("cumulative") && refusal.choices().is_empty(), "{refusal}");
}

#[test]
fn only_a_standard_deviation_or_a_variance_is_taken_as_the_spread() {
    let cases = [
        ("loc:at 0, scale:sd, df:same 3", None),
        ("predicted:at 0, pred_2sigma:sd", None),
        ("predicted:at 0, uncertainty_95:sd", None),
        ("estimate:at 0, moe_90:sd", None),
        ("mu:at 0, sigma_sq:variance", Some("sigma_sq")),
        ("pred_0:at 0, pred_0_mve_uncal_var:variance", Some("pred_0_mve_uncal_var")),
    ];
    for (layout, variance) in cases {
        let cx = crate::common::context(&file(&format!("actual:value, {layout}"), 400), &[]);
        let roles = &cx.predictions.roles;
        assert_eq!(roles.value(&plumbline::settings::columns::VARIANCE), variance, "{layout}");
        assert_eq!(cx.predictions.model.numeric().unwrap().sd.is_some(), variance.is_some(), "{layout}");
        let says_so = roles.notices.iter().any(|notice| notice.text.contains("not a standard deviation"));
        assert_eq!(says_so, variance.is_none(), "{layout}");
    }
}

/// Daily rows of a series that swings widely. `cells` gives the rest of a line from its day and the series.
fn series(header: &str, cells: impl Fn(usize, &dyn Fn(usize) -> f64) -> String) -> Vec<String> {
    let level = |day: usize| 100.0 + 30.0 * (day as f64 * 0.9).sin() + (day as f64 * 7.3).sin();
    let date = |day: usize| jiff::civil::date(2024, 1, 1) + jiff::Span::new().days(day as i64);
    let lines = (0..200).map(|day| format!("{},{}", date(day), cells(day, &level)));
    [format!("date,{header}")].into_iter().chain(lines).collect()
}

#[test]
fn a_forecast_of_a_later_row_is_not_held_against_its_own() {
    let noise = |day: usize| (day as f64 * 11.7).cos();
    let ahead =
        series("actual,forecast_3d", |day, level| format!("{},{}", level(day), level(day + 3) + noise(day)));
    assert_eq!(answers(&ahead.join("\n"), "3 rows later").len(), 1);
    let both = series("actual,pred_0d,pred_8d", |day, level| {
        format!("{},{},{}", level(day), level(day) + noise(day), level(day + 8) + noise(day))
    });
    assert_eq!(crate::common::context(&both.join("\n"), &[]).models().len(), 1);
    // A forecast that lags is close to the next row of a file that runs backwards.
    let mut lagging = series("actual,forecast", |day, level| format!("{},{}", level(day + 1), level(day)));
    lagging[1..].reverse();
    assert_eq!(value(&crate::common::context(&lagging.join("\n"), &[]), "data.rows"), 200.0);
}

#[test]
fn zeros_on_all_the_latest_dates_may_be_outcomes_to_come() {
    let mut lines = series("actual,forecast", |day, level| {
        format!("{},{}", if day < 190 { level(day) } else { 0.0 }, level(day) + (day as f64).cos())
    });
    lines[1..].rotate_left(70);
    let rows = |lines: &[String]| {
        answers(&lines.join("\n"), "not known yet").iter().map(|cx| value(cx, "data.rows")).collect_vec()
    };
    assert_eq!(rows(&lines), [190.0, 200.0]);
    lines.push("2024-02-01,0,1.5".into());
    assert_eq!(rows(&lines), [191.0, 201.0]);
}

#[test]
fn a_bet_that_is_pending_is_no_loss() {
    let csv = spoilt(&file("win_prob:p, result:y loss/win", 600), 1, 5, "pending");
    let rows = answers(&csv, "“pending” mean").iter().map(|cx| value(cx, "data.rows")).collect_vec();
    assert_eq!(rows, [480.0, 600.0]);
}

#[test]
fn an_outcome_that_is_another_thing_than_was_predicted_is_asked_about() {
    let changed = |header: &str, layout: &str, line: &dyn Fn(f64, f64) -> String| {
        let line = |own: &str| {
            let (a, b) = own.split_once(',').unwrap();
            line(a.parse().unwrap(), b.parse().unwrap())
        };
        format!("{header}\n{}", file(layout, 1500).lines().skip(1).map(line).join("\n"))
    };
    let rain = changed("rain_probability,observed_rain", "p:p, y:y", &|p, y| {
        format!("{p},{}", y * (p * 1e3).fract() / 3.0)
    });
    assert_eq!(answers(&rain, "may be an amount").len(), 1);
    let trades = changed("prob_up,outcome", "p:p, y:y", &|p, y| {
        format!("{p},{}", if (p > 0.5) == (y == 1.0) { "WIN" } else { "LOSS" })
    });
    assert!(refusal(&trades, &[]).to_string().contains("whether the pick was right"));
    let heat = changed("forecast_temp_c,actual_temp_f", "m:at 0, y:value", &|mean, y| {
        format!("{mean},{}", 1.8 * y + 32.0)
    });
    assert_eq!(answers(&heat, "different units").len(), 1);
}

#[test]
fn a_second_label_for_the_event_can_be_counted_with_it() {
    let plain = file("prob_default:p, loan_status:y Fully Paid/Default", 900);
    let line = |(row, line): (usize, &str)| {
        if row % 2 == 1 { line.replace(",Default", ",Charged Off") } else { line.into() }
    };
    let both = &answers(&plain.lines().enumerate().map(line).join("\n"), "Which make the event")[0];
    assert_eq!(
        value(both, "calibration.brier"),
        value(&crate::common::context(&plain, &[]), "calibration.brier")
    );
}

#[test]
fn a_predicted_minimum_is_no_model_of_the_outcome_itself() {
    let cx = crate::common::context(
        &file("temp_min_pred:at -2, temp_max_pred:at 2, temp_pred:at 0, temp_actual:value", 400),
        &[],
    );
    assert_eq!((&*cx.predictions.name, cx.models().len()), ("temp_pred", 1));
}

#[test]
fn a_probability_of_another_side_or_another_time_is_asked_about() {
    let plain = file("p_yes:p, won:y 0/1", 900);
    let turned = |(row, line): (usize, &str)| match (row, line.split_once(',').unwrap()) {
        (0, _) => format!("side,{line}"),
        (_, (p, y)) if row % 3 == 0 => format!("no,{p},{}", u8::from(y == "0")),
        _ => format!("yes,{line}"),
    };
    assert_eq!(
        answers(&plain.lines().enumerate().map(turned).join("\n"), "the side that was picked").len(),
        1
    );
    assert_eq!(answers(&file("risk_1y:p, died_30d:y 0/1", 900), "different lengths of time").len(), 1);
    for names in [
        "risk_12m:p, died_1y:y 0/1",
        "pd_12m:p, default_90d:y 0/1",
        "favorite_probability:p, favorite_won:y 0/1",
    ] {
        assert!(crate::common::try_context(&file(names, 900), &[]).is_ok(), "{names}");
    }
}

#[test]
fn a_predicted_high_and_low_of_the_day_are_no_interval() {
    let csv = file("pred_high:at 1, pred_low:at -1, pred_close:at 0, high:at 2, low:at -2, close:value", 400);
    assert!(crate::common::context(&csv, &[]).predictions.model.numeric().unwrap().interval.is_none());
}

#[test]
fn an_input_does_not_beat_a_far_closer_column() {
    for (names, is_exact) in
        [("salary,pred_new_salary,offer_amount", false), ("receipts,predicted,expected", true)]
    {
        let line = |row: u32| {
            let [input, gain, noise] = [0.618, 0.414, 0.732].map(|step| (f64::from(row) * step).fract());
            let predicted = 50.0 + 100.0 * input + 20.0 * gain;
            format!(
                "{},{predicted},{}",
                50.0 + 100.0 * input,
                predicted + if is_exact { 0.0 } else { 8.0 * noise - 4.0 }
            )
        };
        let asked = refusal(&format!("{names}\n{}", (0..600).map(line).join("\n")), &[]);
        let said = asked.choices().iter().fold(asked.to_string(), |text, own| text + &own.label);
        assert!(said.contains(names.rsplit(',').next().unwrap()), "{said}");
    }
}
