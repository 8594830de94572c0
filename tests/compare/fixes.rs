//! A fix is a subject, judged only on rows that it has not seen.

use plumbline::export::download;
use plumbline::report::subgroups::{Detail, survey};
use plumbline::stats::sigmoid;
use plumbline::view::Tab;
use serde_json::Value;

use crate::common::{assert_near, context, figure, value, words};
use crate::files::{event, normal, simulated, with};

#[test]
fn groups_after_one_fix_get_each_quantiles_own_shift() {
    let csv = simulated("lo,mid,hi,y,region", 6000, 1, |row, random| {
        let middle = normal(random);
        format!(
            "{},{middle},{},{},{}",
            middle - 0.8,
            middle + 0.8,
            middle + normal(random),
            ["north", "south"][row % 2]
        )
    });
    let given = [
        ("quantile", "lo@0.05"),
        ("quantile", "mid@0.5"),
        ("quantile", "hi@0.95"),
        ("outcome", "y"),
        ("group", "region"),
    ];
    let cx = context(&csv, &given);
    assert_near(value(&cx, "intervals.coverage"), 0.58, 0.02);
    let survey = survey(&cx.after_one_fix().unwrap());
    let coverages =
        survey.as_ref().as_ref().unwrap().groups.iter().map(|group| match group.assessment.detail {
            Detail::Numbers { coverage, .. } => coverage.unwrap().value * group.assessment.rows as f64,
            Detail::Events { .. } => unreachable!(),
        });
    let after = coverages.sum::<f64>() / 3000.0;
    assert_near(after, value(&cx, "recalibration.coverage method=shift"), 1e-12);
    assert_near(after, 0.9, 0.02);
}

const SHIFTED: [(&str, &str); 3] = [("probability", "p"), ("outcome", "y"), ("target-accuracy", "0.85")];

/// The model's logits are 2 too high, so it is unsure of the wrong rows.
fn shifted(rows: usize, seed: u64) -> String {
    simulated("p,y", rows, seed, |_, random| {
        let logit = 2.5 * normal(random);
        format!("{},{}", sigmoid(logit + 2.0), event(random, sigmoid(logit)))
    })
}

#[test]
fn abstention_comes_after_the_fix_and_its_download_holds_that_fix() {
    let csv = shifted(12_000, 1);
    let (given, fixed) =
        (context(&csv, &SHIFTED), context(&csv, &with(&SHIFTED, &[("recalibrate", "platt")])));
    assert!(value(&fixed, "selective.deferred") < value(&given, "selective.deferred") - 0.1);
    assert_eq!(value(&fixed, "calibration.ece"), value(&given, "calibration.ece"));
    assert!(words(&fixed, Tab::Uncertainty).contains("3,000 went to the recalibration"));

    let file = |name| serde_json::from_str::<Value>(&download(&fixed, name).unwrap().text).unwrap();
    let (rule, sets, whole) = (file("abstention-rule"), file("conformal-thresholds"), file("map-json"));
    assert_eq!(rule["recalibration"], sets["recalibration"]);
    assert_eq!(
        (&rule["recalibration"]["calibration_rows"], &whole["calibration_rows"]),
        (&3000.into(), &6000.into())
    );
    assert!([&rule, &sets].iter().all(|file| file["recalibration_note"].as_str().unwrap().contains("half")));

    // The rule alone gives the decisions in the rows' download.
    let [slope, intercept] =
        ["slope", "intercept"].map(|key| rule["recalibration"]["parameters"][key].as_f64().unwrap());
    let threshold = rule["threshold"].as_f64().unwrap();
    for line in download(&fixed, "uncertainty-rows").unwrap().text.lines().skip(1) {
        let p: f64 = line.split(',').next().unwrap().parse().unwrap();
        let confidence = sigmoid((slope * (p / (1.0 - p)).ln() + intercept).abs());
        assert!(
            line.ends_with("1,") == (confidence < threshold) || (confidence - threshold).abs() < 1e-9,
            "{line}"
        );
    }
}

#[test]
fn a_certificate_after_a_flexible_fix_still_holds() {
    let broken = (0..100).filter(|&seed| {
        let cx = context(&shifted(1200, seed), &with(&SHIFTED, &[("recalibrate", "isotonic")]));
        let kept = figure(&cx, "selective.accuracy");
        kept.interval.is_some_and(|(_, high)| high < 0.85)
    });
    assert!(broken.count() <= 5);
}

#[test]
fn a_fixed_subject_has_none_of_the_rows_that_the_fix_saw() {
    let csv = simulated("p,y,n", 200, 1, |row, random| {
        format!("{},{},{}", sigmoid(normal(random)), row % 2, 1 + row % 9)
    });
    for counts in ["", "n"] {
        let cx = context(
            &csv,
            &[("probability", "p"), ("outcome", "y"), ("count", counts), ("recalibrate", "platt")],
        );
        let (seen, all) = (cx.deployment().unwrap().unwrap().rows, cx.predictions.rows());
        assert_eq!(cx.deployed().predictions.rows_used(), all.total() - seen);
        assert_eq!(cx.after_one_fix().unwrap().predictions.rows_used(), cx.split().test.of(all).total());
    }
}
