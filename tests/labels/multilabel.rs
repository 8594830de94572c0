//! Files with several labels a row: reading them, and what the report says.

use itertools::Itertools;
use plumbline::export::download;
use plumbline::report::labels::Survey;
use plumbline::report::monitoring::latest_alert;
use plumbline::report::{self, Context};
use plumbline::stats::logit;
use plumbline::view::{self, Tab};
use strum::VariantArray;

use crate::common::{assert_near, context, figure, panels, refusal, sample, session, settings, value, words};
use crate::files::{Labelled, reference_labels};

const NAMES: [&str; 3] = ["toxic", "severe_toxic", "threat"];
const PLAIN: &str = "prob_toxic,prob_severe_toxic,prob_threat,toxic,severe_toxic,threat";

#[track_caller]
fn assert_read(cx: &Context, file: &Labelled, names: [&str; 3]) {
    assert_eq!(cx.label().expect("several labels").file.names, names);
    for (at, name) in names.iter().enumerate() {
        assert_near(value(cx, &format!("calibration.brier label={name}")), file.brier(at), 1e-9);
    }
}

fn listed(y: &[u8], names: [&str; 3], separator: &str) -> String {
    y.iter().zip(names).filter(|(y, _)| **y == 1).map(|(_, name)| name).join(separator)
}

#[test]
fn columns_are_paired_by_name_number_or_order() {
    let file = Labelled::usual();
    for (header, names) in [
        (PLAIN, NAMES),
        ("a_score,b_score,c_score,a,b,c", ["a", "b", "c"]),
        ("xgb_cat,xgb_dog,xgb_emu,is_cat,is_dog,is_emu", ["cat", "dog", "emu"]),
        ("y_pred_0,y_pred_1,y_pred_2,y_true_0,y_true_1,y_true_2", ["0", "1", "2"]),
        ("out_0,out_1,out_2,AF,RBBB,ST", ["AF", "RBBB", "ST"]),
        ("p1,p2,p3,y0,y1,y2", ["0", "1", "2"]),
    ] {
        assert_read(&context(&file.csv(header), &[]), &file, names);
    }
    let shuffled = file.lines(
        "threat,prob_toxic,toxic,prob_severe_toxic,prob_threat,severe_toxic,smoker,pred_toxic",
        |p, y| {
            format!(
                "{},{},{},{},{},{},{},{}",
                y[2] == 1,
                p[0],
                y[0],
                p[1],
                p[2],
                y[1],
                u8::from(p[2] > 0.9),
                u8::from(p[0] > 0.5)
            )
        },
    );
    assert_read(&context(&shuffled, &[]), &file, NAMES);
    let given =
        [("probability", "prob_*"), ("outcome", "threat"), ("outcome", "toxic"), ("outcome", "severe_toxic")];
    assert_read(&context(&shuffled, &given), &file, NAMES);
    assert!(context(&shuffled, &[("probability", "prob_toxic"), ("outcome", "toxic")]).label().is_none());
}

#[test]
fn logits_are_not_softmaxed_and_percentages_share_one_scale() {
    let file = Labelled::new(600, &[(0.0, 0.0), (-1.0, 0.0), (-10.0, 0.0)], 2);
    let written = |header: &str, score: fn(f64) -> f64| {
        file.lines(header, |p, y| format!("{},{}", p.iter().map(|p| score(*p)).join(","), y.iter().join(",")))
    };
    assert_read(&context(&written(&PLAIN.replace("prob", "logit"), logit), &[]), &file, NAMES);
    assert_read(&context(&written(PLAIN, |p| 100.0 * p), &[]), &file, NAMES);
}

#[test]
fn outcomes_may_be_lists_of_names_or_numbers() {
    let file = Labelled::usual();
    for separator in [", ", "|", " "] {
        let csv = file.lines("prob_toxic,prob_severe_toxic,prob_threat,labels", |p, y| {
            format!("{},\"{}\"", p.iter().join(","), listed(y, NAMES, separator))
        });
        assert_read(&context(&csv, &[]), &file, NAMES);
    }
    let as_lines = |line: &dyn Fn(&[f64], &[u8]) -> String| {
        session(&[("run.jsonl", file.lines("", line).trim())]).unwrap().context(&settings(&[])).unwrap()
    };
    let numbers =
        as_lines(&|p, y| format!(r#"{{"probs": {p:?}, "labels": [{}]}}"#, listed(y, ["0", "1", "2"], ",")));
    assert_read(&numbers, &file, ["0", "1", "2"]);
    assert_read(&as_lines(&|p, y| format!(r#"{{"probs": {p:?}, "labels": {y:?}}}"#)), &file, ["0", "1", "2"]);
    let pipeline = as_lines(&|p, y| {
        let scores =
            p.iter().zip(["a", "b", "c"]).map(|(p, name)| format!(r#"{{"label": "{name}", "score": {p}}}"#));
        format!(
            r#"{{"output": [{}], "gold": [{}]}}"#,
            scores.format(","),
            listed(y, ["\"a\"", "\"b\"", "\"c\""], ",")
        )
    });
    assert_read(&pipeline, &file, ["a", "b", "c"]);
}

#[test]
fn lists_may_have_awkward_names_words_for_none_and_labels_with_no_score() {
    let file = Labelled::usual();
    let csv = |names: [&str; 3], cell: &dyn Fn(&[u8]) -> String| {
        let header = format!("{},tags", names.map(|name| format!("\"prob_{name}\"")).join(","));
        file.lines(&header, |p, y| format!("{},\"{}\"", p.iter().join(","), cell(y)))
    };
    for names in [["C", "C++", "C#"], ["Arts, Culture", "Arts", "Pleural Effusion"], ["0", "1", "2"]] {
        assert_read(&context(&csv(names, &|y| listed(y, names, ",")), &[]), &file, names);
    }
    assert_read(
        &context(&csv(["0", "1", "2"], &|y| listed(y, ["1", "2", "3"], ";")), &[]),
        &file,
        ["0", "1", "2"],
    );
    let findings = |y: &[u8]| if y.contains(&1) { listed(y, NAMES, "|") } else { "No Finding".into() };
    let cx = context(&(csv(NAMES, &findings) + "0.5,0.5,0.5,\n"), &[]);
    assert_read(&cx, &file, NAMES);
    assert_eq!(value(&cx, "data.waiting"), 1.0);
    let misspelt = context(&csv(NAMES, &|y| listed(y, ["toxic", "severe_toxic", "threats"], ";")), &[]);
    assert!(
        view::summary(&misspelt)
            .notices
            .iter()
            .any(|own| own.text.contains("no score is named for it: “threats”"))
    );
    let record = |p: &[f64], labels: &str| {
        format!(r#"{{"p_a": {}, "p_b": {}, "p_c": {}, "labels": {labels}}}"#, p[0], p[1], p[2])
    };
    let lines = file.lines(&record(&[0.5; 3], "null"), |p, y| {
        record(p, &format!("[{}]", listed(y, ["\"a\"", "\"b\"", "\"c\""], ",")))
    });
    assert_read(
        &session(&[("run.jsonl", &lines)]).unwrap().context(&settings(&[])).unwrap(),
        &file,
        ["a", "b", "c"],
    );
}

#[test]
fn a_submission_is_joined_to_its_solution() {
    let file = Labelled::usual();
    let header = "id,toxic,severe_toxic,threat";
    let scores = format!(
        "{header}\n{}",
        file.p.iter().zip(0..).map(|(p, id)| format!("c{id},{}", p.iter().join(","))).join("\n")
    );
    let truth =
        file.y.iter().enumerate().rev().map(|(id, y)| format!("c{id},{}", y.iter().join(","))).join("\n");
    let mut files =
        session(&[("submission.csv", &scores), ("test_labels.csv", &format!("{header}\n{truth}"))]).unwrap();
    assert_read(&files.context(&settings(&[])).unwrap(), &file, NAMES);
}

#[test]
fn scores_in_another_order_than_their_labels_are_asked_about() {
    let file = Labelled::usual();
    let csv = file.lines("probs_0,probs_1,probs_2,c,a,b", |p, y| {
        format!("{},{},{},{}", p.iter().join(","), y[2], y[0], y[1])
    });
    let question = refusal(&csv, &[]);
    assert!(question.to_string().contains("their order seems not to"), "{question}");
    let answer = question.choices()[0].settings.iter().map(|(key, value)| (&**key, &**value)).collect_vec();
    assert_read(&context(&csv, &answer), &file, ["a", "b", "c"]);
}

#[test]
fn one_label_a_row_with_scores_that_sum_to_one_is_still_classes() {
    let csv = Labelled::usual().lines("p_a,p_b,p_c,a,b,c", |p, y| {
        let (sum, class) = (p.iter().sum::<f64>(), y.iter().position(|y| *y == 1).unwrap_or(2));
        format!(
            "{},{}",
            p.iter().map(|p| p / sum).join(","),
            (0..3).map(|at| u8::from(at == class)).join(",")
        )
    });
    assert!(context(&csv, &[]).predictions.model.classes().is_some());
    assert_eq!(context(&csv, &[("kind", "labels")]).label_count(), 3);
}

#[test]
fn a_gap_in_one_label_costs_the_others_no_row() {
    let file = Labelled::usual();
    let csv = file.lines(PLAIN, |p, y| {
        let threat = if p[0] < 0.3 { String::new() } else { y[2].to_string() };
        format!("{},{},{},{threat}", p.iter().join(","), y[0], y[1])
    });
    let (cx, known) =
        (context(&csv, &[("recalibrate", "platt")]), file.p.iter().filter(|p| p[0] >= 0.3).count());
    let rows = ["data.rows", "data.rows label=toxic", "data.rows label=threat"].map(|name| value(&cx, name));
    assert_eq!(rows, [600.0, 600.0, known as f64]);
    assert!(words(&cx, Tab::Conformal).contains("an outcome for every label"));
    assert!(!download(&cx, "label-sets-rows").unwrap().text.contains(",,,"));
}

#[test]
fn a_bad_cell_of_a_label_that_is_not_on_show_is_told() {
    let csv = Labelled::usual().csv(PLAIN) + "0.5,0.5,oops,1,0,1\n";
    let notices = view::summary(&context(&csv, &[])).notices;
    assert!(notices[0].text.starts_with("For the label “threat”: 1 row skipped"), "{notices:?}");
}

#[test]
fn macro_and_micro_figures_match_scikit_learn_and_a_label_that_never_occurs_spoils_none() {
    let mut file = reference_labels();
    file.p.iter_mut().zip(0..).for_each(|(p, row)| p.push(f64::from(row % 7) / 10_000.0));
    file.y.iter_mut().for_each(|y| y.push(0));
    let cx = context(&file.numbered(), &[]);
    assert_eq!(["labels.count", "labels.averaged"].map(|name| value(&cx, name)), [4.0, 3.0]);
    assert_near(value(&cx, "labels.macro_auc"), 0.877_890_705_460_918_4, 1e-12);
    assert_near(value(&cx, "labels.micro_auc"), 0.889_117_484_162_506_2, 1e-12);
    for name in ["labels.macro_brier", "labels.micro_brier"] {
        assert_near(value(&cx, name), 0.128_578_203_286_179_14, 1e-12);
    }
    assert_eq!(figure(&cx, "calibration.auc label=3").note, "no positive outcomes");
    assert!(
        ["Never true in these rows: “3”", "Never occurs"]
            .iter()
            .all(|own| words(&cx, Tab::Overview).contains(own))
    );
    let fixed = context(&file.numbered(), &[("recalibrate", "platt")]);
    assert_eq!(download(&fixed, "map-json").unwrap().text.matches("\"method\": \"platt\"").count(), 3);
}

#[test]
fn an_opened_label_has_the_figures_of_its_own_columns_in_every_tab() {
    let csv = Labelled::usual().csv(PLAIN);
    let (opened, alone) = (
        context(&csv, &[("label", "threat")]),
        context(&csv, &[("probability", "prob_threat"), ("outcome", "threat")]),
    );
    for name in [
        "calibration.ece",
        "conformal.threshold",
        "recalibration.platt_slope",
        "selective.aurc by=confidence",
    ] {
        assert_eq!(value(&opened, name), value(&alone, name));
    }
    for &tab in Tab::VARIANTS.iter().filter(|tab| !panels(&opened, **tab).is_empty()) {
        assert!(words(&opened, tab).contains("about “threat”, one of 3 labels"), "{tab:?}");
    }
    assert!(refusal(&csv, &[("label", "spam")]).to_string().contains("no label called “spam”"));
}

#[test]
fn no_label_passes_for_the_whole_file() {
    let cx = context(&Labelled::usual().csv(PLAIN), &[("time", "(row order)")]);
    assert!(
        report::figures(&cx)
            .iter()
            .all(|own| own.name != "calibration.ece" || own.slice.starts_with("label="))
    );
    assert_eq!(latest_alert(&cx).unwrap_err().choices().len(), 3);
}

#[test]
fn rivals_are_compared_on_each_label() {
    let file = Labelled::usual();
    let halved = |p: &[f64]| p.iter().map(|p| p / 2.0).join(",");
    let wide = file
        .lines("old_prob_a,old_prob_b,old_prob_c,new_prob_a,new_prob_b,new_prob_c,a,b,c", |p, y| {
            format!("{},{},{}", p.iter().join(","), halved(p), y.iter().join(","))
        });
    let stacked = file.lines("model,prob_a,prob_b,prob_c,a,b,c", |p, y| {
        format!("old,{},{1}\nnew,{2},{1}", p.iter().join(","), y.iter().join(","), halved(p))
    });
    for cx in [wide, stacked].map(|csv| context(&csv, &[])) {
        assert_near(value(&cx, "calibration.brier model=old & label=b"), file.brier(1), 1e-12);
        assert!(value(&cx, "labels.macro_brier model=new") > value(&cx, "labels.macro_brier") + 0.01);
        assert!(value(&cx, "calibration.brier_difference model=new & label=a") > 0.01);
    }
}

#[test]
fn twenty_sound_labels_share_one_chance_of_a_false_alarm_and_a_bad_one_is_found() {
    let flagged = |shift: f64, seed: u64| {
        let labels =
            (0..20).map(|at| (-f64::from(at) / 8.0, if at == 7 { shift } else { 0.0 })).collect_vec();
        let cx = context(&Labelled::new(400, &labels, seed).numbered(), &[]);
        cx.section::<Survey>().flagged().map(|label| label.name.clone()).collect_vec()
    };
    let alarms = (0..40).filter(|&seed| !flagged(0.0, seed).is_empty()).count();
    assert!(alarms <= 4, "{alarms} of 40");
    assert_eq!(flagged(1.5, 100), ["7"]);
}

#[test]
fn the_sample_has_its_two_faults_each_with_its_own_fix() {
    let cx = sample("tickets", &[]);
    assert!(words(&cx, Tab::Overview).contains("2 of 6 labels are miscalibrated, worst of all “urgent”"));
    assert!(words(&cx, Tab::Recalibrate).contains("a fix of its own for 2 of 6 labels"));
}

#[test]
fn columns_for_absence_and_the_models_own_labels_are_not_taken() {
    use crate::common::{context, refusal};
    let file = |header: &str, cells: &dyn Fn([f64; 3], [u8; 3]) -> String| {
        let mut random = plumbline::stats::random::generator(1, "pairs");
        let row = |_| {
            let p = [(); 3].map(|()| plumbline::stats::sigmoid(1.5 * crate::files::normal(&mut random)));
            cells(p, p.map(|p| rand::RngExt::random_bool(&mut random, p).into())) + "\n"
        };
        format!("{header}\n{}", (0..900).map(row).collect::<String>())
    };
    let both = file(
        "cat,dog,owl,cat_proba_0,cat_proba_1,dog_proba_0,dog_proba_1,owl_proba_0,owl_proba_1",
        &|p, [a, b, c]| format!("{a},{b},{c},{}", p.map(|p| format!("{},{p}", 1.0 - p)).join(",")),
    );
    assert!(crate::common::value(&context(&both, &[]), "calibration.auc label=dog") > 0.7);
    let own = file("prob_cat,prob_dog,prob_owl,labels", &|p, _| {
        let listed: Vec<&str> =
            (0..3).filter(|&at| p[at] > 0.5).map(|at| ["cat", "dog", "owl"][at]).collect();
        format!("{},{}", p.map(|p| p.to_string()).join(","), listed.join("|"))
    });
    assert!(refusal(&own, &[]).to_string().contains("own hard label"));
}

#[test]
fn a_label_may_be_called_anything() {
    let file = Labelled::usual();
    for odd in ["STD", "Bald", "upper", "right", "confidence", "uncertainty"] {
        assert_read(
            &context(&file.csv(&format!("prob_AF,prob_{odd},prob_PVC,AF,{odd},PVC")), &[]),
            &file,
            ["AF", odd, "PVC"],
        );
    }
    assert_read(
        &context(&file.csv("prob_PR+,prob_PR-,prob_HER,y_PR+,y_PR-,y_HER"), &[]),
        &file,
        ["PR+", "PR-", "HER"],
    );
}

#[test]
fn blanks_that_stand_for_no_are_asked_about() {
    let csv = Labelled::new(3000, &[(-0.5, 0.0); 3], 1).lines(PLAIN, |p, y| {
        let cell = |(p, y): (&f64, &u8)| {
            if *y == 0 && (p * 1e6).fract() < 0.6 { String::new() } else { y.to_string() }
        };
        format!("{},{}", p.iter().join(","), p.iter().zip(y).map(cell).join(","))
    });
    assert!(refusal(&csv, &[]).to_string().contains("What does an empty cell mean?"));
}

#[test]
fn one_logit_among_probabilities_is_asked_about() {
    let file = Labelled::usual();
    let csv = file.lines("prob_a,prob_b,logit_c,a,b,c", |p, y| {
        format!("{},{},{},{}", p[0], p[1], logit(p[2]), y.iter().join(","))
    });
    let asked = refusal(&csv, &[]);
    let given = asked.choices()[0].settings.iter().map(|(key, value)| (&**key, &**value)).collect_vec();
    assert_near(value(&context(&csv, &given), "calibration.brier label=b"), file.brier(1), 1e-9);
}

#[test]
fn few_calibration_rows_are_not_taken_for_unlike_test_rows() {
    use rand::RngExt;
    let is_doubted = |&seed: &u64| {
        let mut random = plumbline::stats::random::generator(seed, "sets");
        let row = |at: usize| {
            let p = [0; 3].map(|_| random.random::<f64>().powi(2));
            let y = p.map(|p| u8::from(random.random_bool(p)));
            format!(
                "{},{},{}",
                p.iter().join(","),
                y.iter().join(","),
                if at < 150 { "calibration" } else { "test" }
            )
        };
        let csv = format!("{PLAIN},split\n{}", (0..3150).map(row).join("\n"));
        words(&context(&csv, &[]), Tab::Conformal).contains("fall clearly short")
    };
    assert!((0..30).filter(is_doubted).count() <= 2);
}

#[test]
fn two_labels_in_a_list_are_not_a_third_that_is_named_like_both() {
    let file = Labelled::usual();
    let csv = file.lines("prob_Pop,prob_Rock,prob_Pop Rock,labels", |p, y| {
        let listed = ["Pop", "Rock", "Pop Rock"]
            .iter()
            .zip(y)
            .filter(|(_, y)| **y == 1)
            .map(|(name, _)| name)
            .join("|");
        format!("{},{}", p.iter().join(","), if listed.is_empty() { "none" } else { &listed })
    });
    assert_near(value(&context(&csv, &[]), "calibration.brier label=Rock"), file.brier(1), 1e-9);
}

#[test]
fn a_block_of_chances_of_absence_is_passed_over() {
    let file = Labelled::usual();
    let csv = file.lines("a,b,c,a_proba_0,b_proba_0,c_proba_0,a_proba_1,b_proba_1,c_proba_1", |p, y| {
        format!("{},{},{}", y.iter().join(","), p.iter().map(|p| 1.0 - p).join(","), p.iter().join(","))
    });
    assert_near(value(&context(&csv, &[]), "calibration.brier label=b"), file.brier(1), 1e-9);
}

#[test]
fn a_listed_label_may_look_like_a_decimal_or_a_missing_value() {
    let file = Labelled::usual();
    let csv = |names: [&str; 3]| {
        file.lines(&format!("prob_{},labels", names.join(",prob_")), |p, y| {
            let listed = names.iter().zip(y).filter(|(_, y)| **y == 1).map(|(name, _)| name).join(";");
            format!("{},{}", p.iter().join(","), if listed.is_empty() { "none" } else { &listed })
        })
    };
    assert_near(
        value(&context(&csv(["I10", "401.9", "E11.9"]), &[]), "calibration.brier label=401.9"),
        file.brier(1),
        1e-9,
    );
    assert!(
        refusal(&csv(["news", "N/A", "sport"]), &[])
            .to_string()
            .contains("usually means that there is no value")
    );
}

#[test]
fn rows_that_list_nothing_despite_their_scores_get_a_question() {
    let file = Labelled::new(1500, &[(1.0, 0.0), (0.5, 0.0), (0.0, 0.0)], 1);
    for nothing in ["", "[]"] {
        let csv = |labelled: usize| {
            let line = |(row, (p, y)): (usize, (&Vec<f64>, &Vec<u8>))| {
                let labels = Some(listed(y, NAMES, "|")).filter(|own| row < labelled && !own.is_empty());
                format!("{},{}", p.iter().join(","), labels.unwrap_or(nothing.into()))
            };
            let lines = file.p.iter().zip(&file.y).enumerate().map(line).join("\n");
            format!("prob_toxic,prob_severe_toxic,prob_threat,labels\n{lines}")
        };
        assert_read(&context(&csv(1500), &[]), &file, NAMES);
        assert!(refusal(&csv(900), &[]).to_string().contains("list no label"));
        assert!(value(&context(&csv(900), &[("empty-outcome", "waiting")]), "data.rows") <= 900.0);
    }
}

#[test]
fn rows_that_are_pending_or_have_no_match_wait() {
    let file = Labelled::usual();
    let scores =
        file.p.iter().enumerate().map(|(row, p)| format!("{row},{}", p.iter().join(","))).collect_vec();
    let labels = |row: usize| listed(&file.y[row], NAMES, "|");
    let header = "id,prob_toxic,prob_severe_toxic,prob_threat";
    let truth = (0..600).filter(|row| row % 5 > 0).map(|row| format!("{row},{}", labels(row))).join("\n");
    let files = [format!("{header}\n{}", scores.join("\n")), format!("id,labels\n{truth}")];
    let joined = session(&[("scores.csv", &files[0]), ("truth.csv", &files[1])])
        .unwrap()
        .context(&settings(&[]))
        .unwrap();
    assert_eq!(value(&joined, "data.rows"), 480.0);
    for (word, given) in [("pending", &[][..]), ("later", &[("missing", "later")])] {
        let line = |row: usize| {
            format!("{},{}", scores[row], if row.is_multiple_of(5) { word.into() } else { labels(row) })
        };
        let cx = context(&format!("{header},labels\n{}", (0..600).map(line).join("\n")), given);
        assert_eq!(
            value(&cx, "calibration.brier label=toxic"),
            value(&joined, "calibration.brier label=toxic")
        );
    }
}

#[test]
fn a_main_label_apart_from_the_others_is_asked_about() {
    let names = ["spam", "bill", "login", "refund"];
    let csv = Labelled::new(800, &[(0.0, 0.0); 4], 1).lines(
        "p_spam,p_bill,p_login,p_refund,primary_label,secondary_labels",
        |p, y| {
            let mut held = names.iter().zip(y).filter(|own| *own.1 == 1).map(|own| own.0).collect_vec();
            let turn = (1e4 * p[0]) as usize % held.len().max(1);
            held.rotate_left(turn);
            format!(
                "{},{},{}",
                p.iter().join(","),
                held.first().unwrap_or(&&""),
                held.iter().skip(1).join(";")
            )
        },
    );
    assert!(crate::common::refusal(&csv, &[]).to_string().contains("mostly leaves out"));
}

#[test]
fn a_mask_for_each_label_is_asked_about_as_a_whole() {
    for masks in ["mask_spam,mask_bill,mask_login", "spam_annotated,bill_annotated,login_annotated"] {
        let csv =
            Labelled::usual().lines(&format!("p_spam,p_bill,p_login,spam,bill,login,{masks}"), |p, y| {
                let known = p.iter().map(|p| u8::from((1e4 * p).fract() < 0.7)).collect_vec();
                let given = y.iter().zip(&known).map(|(y, known)| y * known);
                format!("{},{},{}", p.iter().join(","), given.format(","), known.iter().join(","))
            });
        assert!(
            crate::common::refusal(&csv, &[]).to_string().contains("Leave those outcomes empty"),
            "{masks}"
        );
    }
}
