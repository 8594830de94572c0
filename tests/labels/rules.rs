//! Saved rules on new rows. tests/recalibration runs their Python and SQL.

use plumbline::Error;
use plumbline::export::apply::{Application, is_saved_map};
use plumbline::export::download;
use serde_json::{Value, json};

use crate::common::{sample, session, settings, value};

/// The notices, and then the rows.
fn applied(rule: &str, csv: &str) -> Result<String, Error> {
    let application =
        Application::new(rule, session(&[("new.csv", csv)])?.table(&settings(&[]))?, &settings(&[]))?;
    let notices: String =
        application.summary().notices.iter().map(|notice| format!("{}\n", notice.text)).collect();
    Ok(notices + &application.rows().text(&|| Ok(Vec::new()))?.0.text)
}

#[test]
fn a_threshold_decides_rows_with_no_outcome_and_single_precision_cannot_cross_it() {
    let cx = sample("credit", &[("target-recall", "0.8")]);
    let (rule, at) =
        (download(&cx, "threshold-rule").unwrap().text, value(&cx, "decision.certified_threshold"));
    assert!(is_saved_map(&rule.as_bytes()[..100]));
    let near = [at, (at as f32).next_down().into(), at - 0.0001];
    let found = applied(&rule, &format!("id,probability\na,{}\nb,{}\nc,{}\nd,\n", near[0], near[1], near[2]))
        .unwrap();
    let decisions: Vec<&str> = found.lines().skip(2).map(|line| line.split(',').nth(2).unwrap()).collect();
    assert_eq!(decisions, ["1", "1", "0", ""], "{found}");
}

#[test]
fn a_group_that_a_rule_has_not_seen_rules_nothing_out_and_is_told() {
    let rule = download(&sample("credit", &[("mondrian", "region")]), "conformal-thresholds").unwrap().text;
    let found = applied(&rule, "probability,region\n0.01,north\n0.01,moon\n").unwrap();
    assert!(
        found.starts_with("Nothing is ruled out for 1 row") && found.contains(r#"moon,"[""0"",""1""]",2"#),
        "{found}"
    );
    assert!(found.contains(r#"north,"[""0""]",1"#), "{found}");
}

#[test]
fn a_rule_that_was_edited_or_lacks_a_column_is_refused() {
    let rule: Value =
        serde_json::from_str(&download(&sample("tickets", &[]), "label-sets-rule").unwrap().text).unwrap();
    assert!(
        applied(&rule.to_string(), "prob_billing\n0.5\n").unwrap_err().to_string().contains("“prob_login”")
    );
    for (key, value) in
        [("cuts", json!([])), ("names", json!(["a"])), ("kind", json!("interval")), ("maps", json!([1]))]
    {
        let mut edited = rule.clone();
        edited["decision"][key] = value;
        assert!(
            applied(&edited.to_string(), "prob_billing\n0.5\n").unwrap_err().to_string().contains("damaged"),
            "{key}"
        );
    }
}

#[test]
fn a_rule_that_no_code_can_follow_says_so() {
    let cx = sample("ensemble-regression", &[]);
    for name in ["conformal-python", "abstention-sql"] {
        assert!(download(&cx, name).unwrap_err().to_string().contains("Download the rows instead"));
    }
    let rule = download(&cx, "conformal-thresholds").unwrap().text;
    assert!(applied(&rule, "x\n1\n").unwrap_err().to_string().contains("cannot be worked out"));
}

#[test]
fn named_columns_pair_with_the_rule_by_label() {
    let file = crate::files::Labelled::usual();
    let cx = crate::common::context(&file.csv("p_spam,p_bill,p_login,spam,bill,login"), &[]);
    let rule = download(&cx, "label-sets-rule").unwrap().text;
    let rows = |order: [&str; 3]| {
        let given = settings(&order.map(|name| ("probability", name)));
        let table = session(&[("new.csv", &file.csv("raw_spam,raw_bill,raw_login,a,b,c"))])
            .unwrap()
            .table(&settings(&[]))
            .unwrap();
        Application::new(&rule, table, &given).unwrap().rows().text(&|| Ok(Vec::new())).unwrap().0.text
    };
    assert_eq!(rows(["raw_bill", "raw_login", "raw_spam"]), rows(["raw_spam", "raw_bill", "raw_login"]));
}
