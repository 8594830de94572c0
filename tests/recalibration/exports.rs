//! The exported Python and SQL are run, and must give the downloaded probabilities.

use std::process::Command;

use plumbline::export::download;
use plumbline::report::recalibration::offered;
use plumbline::stats::random::generator;
use plumbline::stats::{sigmoid, softmax};
use rand::RngExt;

use crate::common::{context, session, settings};
use crate::files::{COMMON, PLAIN, World, csv, draw_class, normal, with};

/// Names that would break out of a string or a comment, one spelt two ways, and a missing one.
const TEAMS: [&str; 5] =
    ["\"O'Neil \"\"\"\"\"\" -- \\\"", "\"two\nlines'); DROP TABLE predictions; --\"", "Ünion", "plain", ""];
const GROUPS: [(&str, &str); 2] = [("group", "the \"team\""), ("group", "age")];

/// Two group columns that matter, and a last few rows with no outcome.
fn file(score_columns: &str, mut scores_and_outcome: impl FnMut(f64, usize) -> (String, usize)) -> String {
    let (rows, mut random) = (3000, generator(1, "exports"));
    csv(&format!("{score_columns},y,\"the \"\"team\"\"\",age"), rows, |row| {
        let (team, age) = (row % TEAMS.len(), random.random_range(18..80_u32));
        let (scores, y) = scores_and_outcome(0.5 * team as f64 - 1.0 + f64::from(age > 48), row);
        let team = if row % 50 == 3 { "PLAIN " } else { TEAMS[team] };
        let age = if row % 11 == 0 { String::new() } else { age.to_string() };
        format!("{scores},{},{team},{age}", if row < rows - 20 { y.to_string() } else { String::new() })
    })
}

fn binary_file(written: impl Fn(f64) -> f64, extremes: [f64; 2]) -> String {
    let mut random = generator(2, "binary");
    file("score", |bias, row| {
        let z = 2.0 * normal(&mut random);
        let score = extremes.get(2999 - row).copied().unwrap_or_else(|| written(z));
        (score.to_string(), usize::from(random.random_bool(sigmoid(z / 2.0 + bias))))
    })
}

fn classes_file(as_probabilities: bool) -> String {
    let mut random = generator(2, "classes");
    file("s_0,s_1,s_2", |bias, row| {
        let mut z = [(); 3].map(|()| if row == 2999 { 900.0 } else { 2.0 } * normal(&mut random));
        let y = draw_class(&mut z.map(|z| z / (2.0 + bias)), random.random());
        if as_probabilities {
            softmax(&mut z);
        }
        (format!("{},{},{}", z[0], z[1], z[2]), y)
    })
}

/// Runs every method's exports through `run_exports.py`.
fn assert_reproduced(file: &str, given: &[(&str, &str)], inputs: &[&str], divisor: &str) {
    let (given, folder) = (with(given, &GROUPS), tempfile::tempdir().unwrap());
    let mut session = session(&[("test.csv", file)]).unwrap();
    let methods = offered(&session.context(&settings(&given)).unwrap());
    for method in &methods {
        let cx = session.context(&settings(&with(&given, &[("recalibrate", method.as_ref())]))).unwrap();
        let place = folder.path().join(method.as_ref());
        std::fs::create_dir(&place).unwrap();
        for name in ["recalibrated-rows", "map-json", "map-python", "map-sql"] {
            let artifact = download(&cx, name).unwrap();
            std::fs::write(place.join(artifact.file_name), artifact.text).unwrap();
        }
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/recalibration/run_exports.py");
    let run = Command::new("python3")
        .arg(script)
        .arg(folder.path())
        .arg(divisor)
        .args(inputs)
        .output()
        .expect("python3 is needed");
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    assert_eq!(
        String::from_utf8_lossy(&run.stdout).lines().filter(|line| line.ends_with(": 3000 rows")).count(),
        methods.len()
    );
}

#[test]
fn from_probabilities() {
    assert_reproduced(
        &binary_file(sigmoid, [0.0, 1.0]),
        &[("probability", "score"), ("outcome", "y")],
        &["score"],
        "1",
    );
}

#[test]
fn from_whole_percentages() {
    let file = binary_file(|z| (100.0 * sigmoid(z)).round(), [0.0, 100.0]);
    assert_reproduced(&file, &[("probability", "score"), ("outcome", "y")], &["score"], "100");
}

#[test]
fn from_logits() {
    assert_reproduced(
        &binary_file(|z| z, [-5000.0, 5000.0]),
        &[("logit", "score"), ("outcome", "y")],
        &["score"],
        "1",
    );
}

#[test]
fn from_class_logits_and_class_probabilities() {
    let columns = ["s_0", "s_1", "s_2"];
    for (key, as_probabilities) in [("logit", false), ("probability", true)] {
        assert_reproduced(
            &classes_file(as_probabilities),
            &with(&columns.map(|column| (key, column)), &[("outcome", "y")]),
            &columns,
            "1",
        );
    }
}

#[test]
fn exports_hold_the_recommended_fix_unless_one_is_named() {
    let file = World { slope: 0.4, ..COMMON }.csv(4000, 1);
    let method = |settings| {
        let text = download(&context(&file, &with(&PLAIN, settings)), "map-json").unwrap().text;
        serde_json::from_str::<serde_json::Value>(&text).unwrap()["method"].clone()
    };
    assert_eq!([method(&[]), method(&[("recalibrate", "isotonic")])], ["temperature", "isotonic"]);
}

#[test]
fn a_fix_that_cannot_be_fitted_says_why() {
    let cx = context("p,y\n.2,0\n.4,0\n.6,0\n", &with(&PLAIN, &[("recalibrate", "platt")]));
    assert!(download(&cx, "map-sql").unwrap_err().to_string().contains("same outcome"));
}
