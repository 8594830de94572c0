//! Every shape of one model's predictions gives the figures of the plain one.

use itertools::Itertools;

use crate::common::{assert_near, context, session, settings, value};
use crate::simulated::file;

const CLASSES: [&str; 3] = ["cat", "dog", "emu"];

fn plain() -> String {
    file("p_cat:prob 0, p_dog:prob 1, p_emu:prob 2, label:class name", 200)
}

/// Writes each case of the plain file anew, from its number, probabilities and label.
fn rewritten(header: &str, write: impl Fn(usize, &[&str], &str) -> String) -> String {
    let line = |(case, line): (usize, &str)| {
        let cells = line.split(',').collect_vec();
        write(case, &cells[..3], cells[3])
    };
    header.to_owned() + &plain().lines().skip(1).enumerate().map(line).join("\n")
}

#[test]
fn classes_may_come_one_hot_long_or_listed() {
    let each = |write: &dyn Fn(usize) -> String| (0..3).map(write).join("\n");
    let files = [
        file("p_0:prob 0, p_1:prob 1, p_2:prob 2, y_2:is-class 2, y_0:is-class 0, y_1:is-class 1", 200),
        file(
            "prob1:prob 0, prob1_outcome:is-class 0, probtie:prob 1, probtie_outcome:is-class 1, prob2:prob 2, prob2_outcome:is-class 2",
            200,
        ),
        rewritten("case,predicted_label,predicted,observed\n", |case, p, y| {
            each(&|at| format!("c{case},{},{},{y}", CLASSES[at], p[at]))
        }),
        rewritten("location,output_type,output_type_id,value,oracle_value\n", |case, p, y| {
            each(&|at| format!("c{case},pmf,{},{},{}", CLASSES[at], p[at], u8::from(CLASSES[at] == y)))
        }),
        rewritten("", |case, p, y| {
            let pairs = (0..3)
                .map(|at| (at + case) % 3)
                .map(|at| format!(r#"{{"label":"{}","score":{}}}"#, CLASSES[at], p[at]));
            format!(r#"{{"label":"{y}","preds":[{}]}}"#, pairs.format(","))
        }),
    ];
    let wanted = value(&context(&plain(), &[]), "calibration.brier");
    for csv in files {
        assert_near(value(&context(&csv, &[]), "calibration.brier"), wanted, 1e-12);
    }
}

#[test]
fn lists_of_only_the_likeliest_classes_are_judged_on_the_top_one() {
    let top_two = rewritten("", |_, p, y| {
        let ranked =
            (0..3).sorted_by(|a, b| p[*b].parse::<f64>().unwrap().total_cmp(&p[*a].parse().unwrap()));
        let pairs = ranked.take(2).map(|at| format!(r#"{{"label":"{}","score":{}}}"#, CLASSES[at], p[at]));
        format!(r#"{{"label":"{y}","preds":[{}]}}"#, pairs.format(","))
    });
    let cx = context(&top_two, &[]);
    assert_eq!(cx.predictions.known, 200);
    assert_near(value(&cx, "calibration.ece"), value(&context(&plain(), &[]), "calibration.ece"), 1e-12);
}

#[test]
fn a_question_may_have_fewer_options_than_the_others() {
    let lines = "{\"logits\":[0,0],\"label\":0}\n{\"logits\":[0,-1,-1,-1],\"label\":3}\n".repeat(2);
    let four = 1.0 / (1.0 + 3.0 * std::f64::consts::E.recip());
    assert_near(value(&context(&lines, &[]), "calibration.predicted"), (0.5 + four) / 2.0, 1e-9);
}

#[test]
fn a_logarithm_and_a_rounded_one_are_probabilities() {
    let wanted = value(&context(&file("p:p, y:y", 200), &[]), "calibration.brier");
    assert_near(value(&context(&file("logprob:log-p, y:y", 200), &[]), "calibration.brier"), wanted, 1e-12);
    let cx = context(&format!("probability,label\n{}", "1.00001,0\n.5,1\n-0.0002,0\n".repeat(9)), &[]);
    assert_near(value(&cx, "calibration.brier"), 1.25 / 3.0, 1e-12);
    assert!(cx.predictions.notices[0].text.contains("clamped"));
}

#[test]
fn tuning_candidates_are_models_and_a_repeated_row_is_a_cluster() {
    let cases = file("rowIndex:row, pred:at 0, obs:value", 60);
    let grid = [(1, 2), (1, 4), (3, 2), (3, 4)].into_iter().cartesian_product(1..3).flat_map(
        |((depth, size), repeat)| {
            cases.lines().skip(1).map(move |line| format!("{line},{depth},{size},Resample{repeat}"))
        },
    );
    let csv = format!("rowIndex,pred,obs,depth,size,Resample\n{}", grid.format("\n"));
    let cx = context(&csv, &[]);
    assert_eq!((cx.predictions.known, cx.predictions.stacked_models().len()), (120, 4));
    assert_eq!(cx.predictions.roles.settings.raw("cluster"), ["rowIndex"]);
    let other = &cx.predictions.stacked_models()[3];
    assert_eq!(&context(&csv, &[("model", "depth × size"), ("primary", other)]).predictions.name, other);
}

#[test]
fn the_outcomes_own_error_bars_are_no_interval() {
    let rows = file("observed:value, predicted:at 0", 100);
    let rows = rows.lines().skip(1).map(|line| {
        let observed: f64 = line.split(',').next().unwrap().parse().unwrap();
        format!("{line},{},{}", observed - 1.0, observed + 1.0)
    });
    let cx = context(&format!("observed,predicted,lower,upper\n{}", rows.format("\n")), &[]);
    assert!(cx.predictions.roles.settings.raw("lower").is_empty());
    assert!(cx.predictions.roles.notices[0].text.contains("its error bars"));
}

#[test]
fn a_submission_and_its_solution_may_call_their_column_alike() {
    let wanted = value(&context(&file("p:p, y:y", 200), &[]), "calibration.brier");
    let (scores, outcomes) = (file("id:row, target:p", 200), file("id:row, target:y", 200));
    let outcomes =
        outcomes.lines().take(1).chain(outcomes.lines().skip(1).collect_vec().into_iter().rev()).join("\n");
    for files in [[("a.csv", &*scores), ("b.csv", &*outcomes)], [("b.csv", &*outcomes), ("a.csv", &*scores)]]
    {
        assert_near(
            value(&session(&files).unwrap().context(&settings(&[])).unwrap(), "calibration.brier"),
            wanted,
            1e-12,
        );
    }
}

#[test]
fn a_date_that_only_events_have_is_no_clock() {
    let rows = file("probability:p, churned:y, churn_date:date", 200);
    let csv = rows
        .lines()
        .map(|line| line.split_once(",0,").map_or(line.into(), |(p, _)| format!("{p},0,")))
        .join("\n");
    assert!(context(&csv, &[]).predictions.time.is_none());
}
