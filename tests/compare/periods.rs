//! One model across periods.

use plumbline::report::Context;
use plumbline::stats::sigmoid;
use plumbline::view::{self, Tab};

use crate::common::{assert_near, context, refusal, value, words};
use crate::files::{event, normal, simulated, with};
use crate::models::{assert_says, reference};

const PLAIN: [(&str, &str); 2] = [("probability", "p"), ("outcome", "y")];

#[test]
fn each_period_has_its_own_figures() {
    let csv = reference("p,y,year", |row, [u, v, w, _]| {
        format!("{},{},{}", (u + w) / 2.0, u8::from(v < u), 2024 + row / 250)
    });
    let cx = context(&csv, &with(&PLAIN, &[("period", "year")]));
    assert_near(value(&cx, "calibration.auc period=2025"), 0.6776315789473685, 1e-12);
    assert_near(value(&cx, "calibration.observed period=2024"), 0.52, 1e-12);
    assert_near(value(&cx, "calibration.brier_change period=2025"), 0.012273215327005704, 1e-12);
    let alone = context(&csv, &with(&PLAIN, &[("where", "year=2025")]));
    for name in ["data.rows", "calibration.ece", "calibration.slope", "calibration.mcb", "calibration.smece"]
    {
        assert_near(value(&cx, &format!("{name} period=2025")), value(&alone, name), 1e-12);
    }
}

/// In release 10, the true logit is `slope` times the model's plus `shift`.
fn releases(slope: f64, shift: f64) -> Context {
    let csv = simulated("p,y,release", 9000, 2, |row, random| {
        let (logit, release) = (1.5 * normal(random) - 1.0, 8 + row % 3);
        let truth = if release == 10 { slope * logit + shift } else { logit };
        format!("{},{},v{release}", sigmoid(logit), event(random, sigmoid(truth)))
    });
    context(&csv, &with(&PLAIN, &[("period", "release")]))
}

#[test]
fn the_last_period_is_tested_against_the_one_before() {
    assert_says(&releases(1.0, 0.0), Tab::Compare, "From v9 to v10, nothing changed beyond chance");
    assert_says(&releases(1.0, 0.8), Tab::Compare, "Recalibrate on the later period’s rows.");
    for tab in [Tab::Overview, Tab::Compare] {
        assert_says(&releases(0.4, 0.0), tab, "From v9 to v10, the model tells cases apart less well");
        assert_says(&releases(0.4, 0.0), tab, "cannot bring back discrimination");
    }
}

#[test]
fn a_likely_column_is_offered_and_one_with_too_many_values_is_refused() {
    let csv =
        simulated("p,y,year,day", 300, 1, |row, _| format!("0.4,{},{},{row}", row % 2, 2024 + row / 150));
    let locked = view::steps(&context(&csv, &PLAIN), Tab::Compare).err().unwrap();
    assert_eq!(locked.actions[0].settings, [("period".to_owned(), "year".to_owned())]);
    assert!(refusal(&csv, &with(&PLAIN, &[("period", "day")])).to_string().contains("at most 60 periods"));
}

#[test]
fn a_small_period_is_shared_with_its_neighbour_in_time() {
    let month = |row: usize| {
        ["Jan", "Feb", "Mar", "Apr", "May", ""][[100, 103, 200, 205, 210].partition_point(|&end| end <= row)]
    };
    let csv = simulated("p,y,month", 300, 1, |row, _| format!("0.4,{},{}", row % 2, month(row)));
    let shared = context(&csv, &with(&PLAIN, &[("period", "month")])).shared().unwrap();
    let periods = plumbline::report::compare::periods(&shared);
    let sizes: Vec<_> =
        periods.iter().map(|own| (own.name.as_str(), own.cx.predictions.rows_used())).collect();
    assert_eq!(sizes, [("Jan", 100), ("Mar (with others)", 100), ("(other)", 10)]);
}

#[test]
fn version_one_ten_comes_after_one_nine_and_is_not_one_one() {
    let rows: String =
        (0..90).map(|row| format!("0.4,{},{}\n", row % 2, ["1.10", "1.1", "1.9"][row % 3])).collect();
    let cx = context(&format!("p,y,model_version\n{rows}"), &[("period", "model_version")]);
    let names: Vec<_> =
        plumbline::report::compare::periods(&cx).into_iter().map(|period| period.name).collect();
    assert_eq!(names, ["1.1", "1.9", "1.10"]);
}

#[test]
fn dates_order_the_periods_and_errors_that_persist_show_no_change() {
    let has_changed = |&seed: &u64| {
        let mut error = 0.0;
        let csv = simulated("date,stage,y_pred,y_true", 730, seed, |row, random| {
            error = 0.8 * error + crate::files::normal(random);
            let (date, x) = (
                jiff::civil::date(2021, 1, 1) + jiff::Span::new().days(row as i64),
                9.0 * crate::files::normal(random),
            );
            format!("{date},{},{x},{}", ["pilot", "launch"][row / 365], x + error)
        });
        let said = words(&context(&csv, &[("period", "stage")]), Tab::Compare);
        assert!(said.contains("From pilot to launch"));
        !said.contains("nothing changed")
    };
    let changes = (0..40).filter(has_changed).count();
    assert!(changes <= 4, "{changes}");
}
