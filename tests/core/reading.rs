//! Rows become predictions without anything being dropped or reinterpreted in silence.

use plumbline::view::summary;

use crate::common::{assert_near, context, refusal, session, settings, value};
use crate::simulated::file;

fn notices(csv: &str, pairs: &[(&str, &str)]) -> String {
    summary(&context(csv, pairs)).notices.iter().map(|notice| notice.text.clone() + "\n").collect()
}

#[test]
fn every_spelling_of_a_probability_and_an_outcome_gives_the_same_score() {
    let files = [
        "p,y\n.2,0\n.9,1\n.4,1\n.1,0\n",
        "p,y\n20,no\n90,YES\n40,Yes\n10,No\n",
        "p;y\n20%;FALSE\n90%;TRUE\n40%;TRUE\n10%;FALSE\n",
        "p;y\n0,2;-1\n0,9;1\n0,4;1\n0,1;-1\n",
        "p,y\n2e-1,0.0\n9e-1,1.0\n4e-1,1.0\n1e-1,0.0\n",
        "p,y\n.2,well\n.9,ill\n.4, Ill\n.1,well\n",
        "p_0,p_1,y\n.8,.2,0\n.1,.9,1\n.6,.4,1\n.9,.1,0\n",
        "p_0,p_1,y\n80,20,0\n10,90,1\n60,40,1\n90,10,0\n",
        "confidence,predicted,y\n.8,0,0\n.9,1,1\n.6,0,1\n.9,0,0\n",
    ];
    for csv in files {
        assert_near(value(&context(csv, &[]), "calibration.brier"), (0.04 + 0.01 + 0.36 + 0.01) / 4.0, 1e-12);
    }
}

#[test]
fn skipped_rows_are_counted_by_reason_with_their_lines() {
    let csv = format!("p,y,note\n1.2,1,\nNA,0,\nhigh,1,\n.5,,\n.5,maybe,\n{}", ".2,0,\n.8,1,x\n".repeat(40));
    let cx = context(&csv, &[]);
    assert_eq!((value(&cx, "data.rows"), value(&cx, "data.skipped")), (80.0, 5.0));
    assert_eq!(value(&cx, "data.waiting"), 1.0);
    let said = notices(&csv, &[]);
    for words in [
        "“p” is not between 0 and 1, such as “1.2” (line 2)",
        "(line 3)",
        "“p” is not a number, such as “high” (line 4)",
        "the outcome “y” is empty (line 5)",
        "“y” is neither 0 nor 1, such as “maybe” (line 6)",
    ] {
        assert!(said.contains(words), "{words} is not in {said}");
    }
}

#[test]
fn the_positive_class_can_be_chosen() {
    let csv = "p,y\n.2,a\n.9,b\n";
    assert_near(value(&context(csv, &[("positive", "a")]), "calibration.brier"), (0.64 + 0.81) / 2.0, 1e-12);
    assert!(refusal(csv, &[("positive", "c")]).to_string().contains("is never “c”"));
}

#[test]
fn a_prediction_for_the_other_class_is_questioned() {
    assert!(notices(&file("p:1-p, y:y", 300), &[]).contains("Is it about “0”?"));
}

#[test]
fn class_probabilities_are_never_renormalised() {
    for pairs in [&[("probability", "p_*"), ("outcome", "y")][..], &[]] {
        let error = refusal("p_a,p_b,p_c,y\n.7,.6,.1,a\n.1,.8,.7,b\n", pairs);
        assert!(error.to_string().contains("on line 2 they sum to 1.400"), "{error}");
    }
}

#[test]
fn filters_are_alternatives_within_a_column_and_combine_across_columns() {
    let csv = file("p:p, y:y, region:region, set:split", 60);
    let rows = |pairs: &[(&str, &str)]| context(&csv, pairs).predictions.known;
    assert_eq!(rows(&[("where", "region=North"), ("where", "region=east")]), 40);
    assert_eq!(rows(&[("where", "region=north"), ("where", "set=test")]), 10);
    assert!(refusal(&csv, &[("where", "region=west")]).to_string().contains("“north”, “south” and “east”"));
}

#[test]
fn a_rating_gets_a_probability_that_no_row_fitted_for_itself() {
    let cx = context(&file("score:scaled 10, y:y", 3000), &[("rating", "score")]);
    assert!(value(&cx, "calibration.ece") < 0.04);
    // With outcomes that are pure noise, a fit that saw its own rows would rank them better than chance.
    let cx = context(&file("score:scaled 10, y:coin", 100), &[("rating", "score"), ("outcome", "y")]);
    assert!(value(&cx, "calibration.brier") > 0.245);
}

#[test]
fn a_spread_read_the_wrong_way_is_questioned() {
    let csv = file("mean:at 0, spread:variance, y:value", 300);
    assert!(notices(&csv, &[("sd", "spread")]).contains("As a variance it fits far better"));
    assert!(!notices(&csv, &[("variance", "spread")]).contains("far better"));
}

#[test]
fn members_that_do_not_line_up_name_the_case() {
    let csv = "case,member,p,y\na,1,.2,0\na,2,.3,0\nb,1,.8,1\nb,2,.7,1\nc,1,.5,1\n";
    let error = refusal(csv, &[("id", ""), ("member-id", "member")]);
    assert!(error.to_string().contains("the case on line 6 has no row for member “2”"), "{error}");
}

#[test]
fn several_files_are_a_split_or_members_or_stand_side_by_side() {
    let open = |files: &[(&str, &str)]| session(files)?.context(&settings(&[]));
    let (first, second) = ("p,y\n.2,0\n.7,1\n.6,0\n", "p,y\n.3,1\n.8,1\n.1,0\n");
    let cx = open(&[("test.csv", first), ("calibration.csv", second)]).unwrap();
    assert_eq!(cx.split().calibration.cases, [3, 4, 5]);
    let same_cases = "p,y\n.4,0\n.9,1\n.2,0\n";
    let cx = open(&[("seed_1.csv", first), ("seed_2.csv", same_cases)]).unwrap();
    assert_eq!(cx.predictions.ensemble.as_ref().unwrap().names, ["seed_1.csv", "seed_2.csv"]);
    let cx = open(&[("challenger.csv", first), ("champion.csv", same_cases)]).unwrap();
    assert!(cx.predictions.ensemble.is_none() && cx.predictions.name == "champion.csv");
    let cx = open(&[("scores.csv", "p\n.2\n.9\n"), ("labels.csv", "y\n0\n1\n")]).unwrap();
    assert_near(value(&cx, "calibration.brier"), 0.025, 1e-12);
    let cx = open(&[("history.csv", first), ("future.csv", "p\n.3\n.8\n")]).unwrap();
    assert_eq!((cx.predictions.known, cx.predictions.accounting.waiting), (3, 2));
    assert!(cx.predictions.sides.is_none());
}

#[test]
fn a_rival_can_take_the_main_models_place() {
    let csv = file("xgb:p, forest_logit:z, net:member 0, y:y", 200);
    let pairs = [("probability", "xgb"), ("rival", "forest_logit"), ("rival", "net")];
    let cx = context(&csv, &[&pairs[..], &[("primary", "forest_logit")]].concat());
    assert_eq!(cx.predictions.name, "forest_logit");
    let names: Vec<String> = cx.models().iter().map(|model| model.predictions.name.clone()).collect();
    assert_eq!(names, ["xgb", "forest_logit", "net"]);
    assert!(cx.models_left_out().is_empty());
}

#[test]
fn a_rival_that_cannot_be_read_is_named() {
    let cx = context(&file("p:p, other:scaled 800, y:y", 50), &[("rival", "other")]);
    assert!(cx.models_left_out()[0].starts_with("“other” is left out."));
}

#[test]
fn a_failed_setting_leaves_the_session_as_it_was() {
    let mut session = session(&[("a.csv", "p,y\n.2,0\n.9,1\n")]).unwrap();
    let before = session.context(&settings(&[])).unwrap();
    assert!(session.context(&settings(&[("outcome", "nope")])).is_err());
    let after = session.context(&settings(&[("bins", "4")])).unwrap();
    assert!(std::sync::Arc::ptr_eq(&before.predictions, &after.predictions));
}
