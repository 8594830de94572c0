//! Several files as one table.

use plumbline::settings::Settings;
use plumbline::table::Table;

use crate::support::{answers, column, fixture, names, notes, open, summary};

const SCORES: &str = "id,probability\n7,0.2\n8,0.7\n9,0.4\n";

fn files<'a>(texts: &[&'a str]) -> Vec<(&'static str, &'a [u8])> {
    ["a", "b", "c"].into_iter().zip(texts.iter().map(|text| text.as_bytes())).collect()
}

#[track_caller]
fn combined(texts: &[&str]) -> Table {
    open(&files(texts), &[]).unwrap_or_else(|error| panic!("{error}"))
}

fn refusal(texts: &[&str]) -> String {
    open(&files(texts), &[]).err().expect("the files are refused").to_string()
}

/// The outcomes under each answer.
fn answered(texts: &[&str]) -> Vec<String> {
    answers(&files(texts)).iter().map(outcomes).collect()
}

fn outcomes(table: &Table) -> String {
    crate::support::texts(column(table, "outcome"), table.rows()).join("|")
}

#[test]
fn stacked_cells_mean_what_they_meant_in_their_own_file() {
    let all = combined(&["p,y\n0.2,0\n0.1,1,9\n0.3,1\n", "Title\n\nY;p\n1,0;0,7\n"]);
    assert_eq!(summary(&all), "p=0.2|0.3|0.7 y=0|1|1 (file)=a|a|b");
    assert_eq!(*column(&all, "p").numbers(&Settings::default()).unwrap().values, [0.2, 0.3, 0.7]);
    assert_eq!([0, 1, 2].map(|row| all.place(row)), ["line 2 of a", "line 4 of a", "line 4 of b"]);
    assert_eq!(all.problems()[0].reason, "more fields than the header in a");
}

#[test]
fn future_rows_are_stacked_with_empty_outcomes() {
    let all = combined(&["id,probability\n3,0.5\n4,0.6\n", "id,probability,outcome\n1,0.2,0\n2,0.7,1\n"]);
    assert_eq!(summary(&all), "id=3|4|1|2 probability=0.5|0.6|0.2|0.7 outcome=||0|1 (file)=a|a|b|b");
    assert_eq!(notes(&all), ["“a” has no column “outcome”, so its rows are empty there."]);
}

#[test]
fn files_with_no_key_stand_side_by_side_and_say_so() {
    let arrays =
        open(&[("labels.npy", &fixture("labels.npy")), ("run/logits.npy", &fixture("logits.npy"))], &[])
            .unwrap();
    assert_eq!(names(&arrays), ["logits_0", "logits_1", "logits_2", "labels"]);
    assert!(notes(&arrays)[0].contains("side by side"));
    // Each file numbers its own rows, or keeps the numbers that they had before a split.
    for truth in [",outcome\n0,1\n1,0\n2,0\n", ",outcome\n2,1\n40,0\n0,0\n", "outcome\n1\n0\n0\n"] {
        assert_eq!(outcomes(&combined(&[",probability\n0,0.7\n1,0.2\n2,0.1\n", truth])), "1|0|0");
    }
    let models =
        combined(&["probability,g\n0.7,x\n0.2,y\n", "probability,g\n0.6,x\n0.1,y\n", "outcome\n1\n0\n"]);
    assert_eq!(outcomes(&models), "1|0|1|0");
    assert!(refusal(&["p,y\n0.2,0\n", "z,w\n0.2,0\n0.3,1\n"]).contains("rows, and no column that matches"));
}

#[test]
fn outcomes_are_joined_by_key_whichever_file_comes_first() {
    let truth = "outcome,id\n1,8\n1,5\n0,7\n";
    for texts in [[SCORES, truth], [truth, SCORES]] {
        let all = combined(&texts);
        assert_eq!(
            (summary(&all).as_str(), all.keys()),
            ("id=7|8|9 probability=0.2|0.7|0.4 outcome=0|1|", &["id".to_owned()][..])
        );
        assert!(notes(&all)[0].contains("2 of the 3 rows") && notes(&all)[0].contains("1 of the 3 rows"));
    }
    let all = combined(&[SCORES, truth]);
    assert_eq!([0, 2].map(|row| all.place_of(column(&all, "outcome"), row)), ["line 4 of b", "line 4 of a"]);
}

#[test]
fn several_submissions_meet_one_truth_on_keys_spelt_differently() {
    let submission = "place,date,target,probability\n01,2024-01-13,flu,0.2\n01,2024-01-20,flu,0.3\nUS,2024-01-13,flu,0.4\n01,2024-01-13,cold,0.5\n";
    for truth in [
        "date,place,target,outcome\n20/01/2024,1,flu,1\n13/01/2024,1,flu,0\n13/01/2024,us,flu,1\n",
        "day,place,target,outcome\n20240120,1,flu,1\n20240113,1,flu,0\n20240113,US,flu,1\n",
    ] {
        let all = combined(&[submission, truth, submission]);
        assert_eq!(outcomes(&all), "0|1|1||0|1|1|");
        assert_eq!((all.keys().len(), all.place(4).as_str()), (3, "line 2 of c"));
    }
}

#[test]
fn shared_columns_that_are_not_keys_leave_the_join_alone() {
    let scores =
        ",id,region,stage,amount,probability\n0,7,n,new,1.5,0.2\n1,8,s,new,2.5,0.7\n2,9,s,old,3.5,0.4\n";
    let truth = ",id,region,stage,amount,outcome\n0,9,s,old,3.5,0\n1,8,s,old,2.4,1\n2,7,n,paid,1.5,0\n";
    let all = combined(&[scores, truth]);
    assert_eq!((outcomes(&all).as_str(), all.keys().len()), ("0|1|0", 1));
    assert_eq!(names(&all)[6..], ["column 1 (b)", "stage (b)", "amount (b)", "outcome"]);
}

#[test]
fn a_key_under_another_name_is_joined_or_asked_about() {
    assert_eq!(outcomes(&combined(&[SCORES, "loan_id,outcome\n8,1\n9,0\n7,0\n"])), "0|1|0");
    assert_eq!(answered(&[SCORES, "account,outcome\n8,1\n9,0\n7,0\n"]), ["0|1|0", "1|0|0"]);
    let forecasts = "date,target_date,probability\n2024-01-01,2024-01-02,0.2\n2024-01-02,2024-01-03,0.7\n";
    assert_eq!(
        answered(&[forecasts, "date,outcome\n2024-01-01,1\n2024-01-02,0\n2024-01-03,1\n"]),
        ["1|0", "0|1"]
    );
    assert!(
        open(&files(&[SCORES, "id,outcome\n7,0\n"]), &[("join", "case")])
            .err()
            .unwrap()
            .to_string()
            .contains("“case”")
    );
}

#[test]
fn forecasts_and_truths_that_share_a_name_are_joined_not_stacked() {
    let forecasts = "date,horizon,value\n2024-01-01,1,10.5\n2024-01-01,2,11.5\n2024-01-02,1,12.5\n";
    let all = combined(&[forecasts, "date,value\n2024-01-02,13\n2024-01-01,9\n"]);
    assert!(summary(&all).ends_with("value=10.5|11.5|12.5 value (b)=9|9|13"), "{}", summary(&all));
    let next_days = combined(&["date,yhat,y\n2024-01-01,10.5,9\n", "date,yhat\n2024-01-02,12.5\n"]);
    assert_eq!((next_days.rows(), next_days.keys().len()), (2, 0));
}

#[test]
fn a_key_of_two_columns_may_have_other_names_in_both() {
    let cases = || (1..4).flat_map(|store| (1..3).map(move |day| (store, day)));
    let scores: String =
        cases().map(|(store, day)| format!("{store},2024-01-0{day},0.{store}{day}\n")).collect();
    let truth: String =
        cases().rev().map(|(store, day)| format!("{store},2024-01-0{day},{}\n", day - 1)).collect();
    let texts = [format!("store,date,probability\n{scores}"), format!("shop,day,outcome\n{truth}")];
    assert_eq!(answered(&[&texts[0], &texts[1]]), ["0|1|0|1|0|1", "1|0|1|0|1|0"]);
}

#[test]
fn keys_that_cannot_match_rows_are_never_passed_over() {
    let twice = ["id,probability\n7,0.2\n7,0.7\n8,0.4\n", "id,outcome\n8,0\n7,1\n7,0\n"];
    assert!(refusal(&twice).contains("“7” repeats in both (first on line 2 of a and line 3 of b)"));
    assert_eq!(answered(&twice), ["0|1|0"]);
    assert!(refusal(&[SCORES, "id,outcome\n1,0\n2,1\n3,0\n"]).contains("no value of “id” in common"));
    assert_eq!(answered(&[SCORES, "id,outcome\n7,0\n7,1\n8,1\n8,0\n"]), ["0|1|1|0|"]);
}

#[test]
fn files_named_by_part_are_joined_part_by_part() {
    let parts: [(&str, &[u8]); 4] = [
        ("val_probs.txt", b"0.2\n0.7\n"),
        ("test_probs.txt", b"0.9\n0.4\n"),
        ("test_labels.txt", b"1\n0\n"),
        ("val_labels.txt", b"0\n1\n"),
    ];
    assert_eq!(
        summary(&open(&parts, &[]).unwrap()),
        "probs=0.2|0.7|0.9|0.4 labels=0|1|1|0 (file)=val|val|test|test"
    );
}
