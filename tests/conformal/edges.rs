//! Infinite bounds, quantiles at the levels 0 and 1, and ensembles with gaps.

use plumbline::export;
use plumbline::report::{self, Context};
use plumbline::view::Tab;
use strum::VariantArray;

use crate::common::{assert_near, context, figure, refusal, value, words};

/// Every tab, figure and export runs, and none of them holds NaN.
#[track_caller]
fn assert_defined(cx: &Context) {
    for tab in Tab::VARIANTS {
        let said = words(cx, *tab);
        assert!(!said.contains("NaN") && !said.contains("too large to compute"), "{tab:?}: {said}");
    }
    for figure in report::figures(cx) {
        assert!(!figure.note.contains("too large to compute"), "{figure:?}");
    }
    for made in export::exports()
        .filter_map(|export| plumbline::export::download(cx, export.name).map(|artifact| artifact.text).ok())
    {
        assert!(!made.contains("NaN"), "{made}");
    }
}

/// Outcomes run evenly over the middle ± 10, and bounded intervals reach 8 either way.
fn intervals(unbounded: impl Fn(usize) -> Option<&'static str>) -> String {
    let line = |at: usize| {
        let (middle, miss) = ((at % 7) as f64, (at * 37 % 100) as f64 / 5.0 - 9.9);
        let ends = unbounded(at).map_or(format!("{},{}", middle - 8.0, middle + 8.0), String::from);
        format!("{},{ends},{},{at}\n", middle + miss, ["north", "south"][at / 3 % 2])
    };
    "y,lo,hi,region,step\n".to_owned() + &(0..1000).map(line).collect::<String>()
}

const BOUNDS: [(&str, &str); 5] =
    [("outcome", "y"), ("lower", "lo"), ("upper", "hi"), ("level", "0.9"), ("time", "step")];

#[test]
fn an_infinite_bound_covers_and_costs_no_row() {
    let cx = context(&intervals(|at| (at / 100 % 2 == 0).then_some("-inf,inf")), &BOUNDS);
    assert_eq!((value(&cx, "data.rows"), value(&cx, "data.skipped")), (1000.0, 0.0));
    assert_near(value(&cx, "intervals.coverage"), 0.9, 1e-12);
    assert_eq!(value(&cx, "regression.miscalibrated"), 0.0);
    assert_eq!(value(&cx, "intervals.width"), f64::INFINITY);
    assert_eq!(value(&cx, "regression.interval_score"), f64::INFINITY);
    assert_defined(&cx);
}

#[test]
fn open_empty_and_wholly_unbounded_intervals_leave_every_result_defined() {
    let kinds: [fn(usize) -> Option<&'static str>; 4] = [
        |_| Some("-inf,inf"),
        |_| Some("-inf,11"),
        |at| (at % 50 > 0).then_some("-inf,inf"),
        |at| [Some("inf,-inf"), Some("inf,inf"), Some("0,inf"), None, None][at % 5],
    ];
    for kind in kinds {
        for fix in ["none", "shift"] {
            let settings = [&BOUNDS[..], &[("recalibrate", fix)]].concat();
            let cx = context(&intervals(kind), &settings);
            assert_eq!(value(&cx, "data.rows"), 1000.0);
            assert!(value(&cx, "conformal.coverage") > 0.85);
            assert_defined(&cx);
        }
    }
}

#[test]
fn the_levels_0_and_1_count_in_the_pinball_loss_and_nowhere_else() {
    let wide = "y,a,b,c,d\n0,1,2,3,4\n2.5,-inf,2,3,inf\n9,1,2,3,4\n";
    let levels = ["a@0", "b@0.25", "c@0.75", "d@1"].map(|column| ("quantile", column));
    let long: String = [("0", "1 2 3 4"), ("2.5", "-inf 2 3 inf"), ("9", "1 2 3 4")]
        .iter()
        .flat_map(|(y, values)| {
            values
                .split(' ')
                .zip([0.0, 0.25, 0.75, 1.0])
                .map(move |(value, level)| format!("c{y},{y},{level},{value}\n"))
        })
        .collect();
    let long_settings = [("outcome", "y"), ("id", "case"), ("quantile-level", "tau"), ("quantile", "value")];
    for cx in [
        context(wide, &[&levels[..], &[("outcome", "y")]].concat()),
        context(&format!("case,y,tau,value\n{long}"), &long_settings),
    ] {
        // By row: 1 + 1.5 + 0.75 + 0, then 0 + 0.125 + 0.125 + 0, then 0 + 1.75 + 4.5 + 5.
        assert_near(value(&cx, "regression.pinball"), 14.75 / 12.0, 1e-12);
        assert_eq!((value(&cx, "intervals.level"), value(&cx, "intervals.width")), (0.5, 1.0));
        assert_eq!(value(&cx, "regression.miscalibrated"), 0.0);
        assert_defined(&cx);
    }
    let ends = refusal(wide, &[("outcome", "y"), levels[0], levels[3]]);
    assert!(ends.to_string().contains("levels 0 and 1 alone"), "{ends}");
}

#[test]
fn a_row_stays_in_an_ensemble_while_two_members_predict_it() {
    let wide = "y,m1,m2,m3\n1,0.2,0.4,0.9\n0,,0.1,0.3\n1,0.5,,\n0,0.5,oops,0.5\n";
    let long = "case,member,y,p\na,1,1,0.2\na,2,1,0.4\na,3,1,0.9\nb,2,0,0.1\nb,3,0,0.3\nc,1,1,0.5\n";
    for cx in [
        context(wide, &[("outcome", "y"), ("member", "m*")]),
        context(long, &[("outcome", "y"), ("probability", "p"), ("member-id", "member"), ("id", "case")]),
    ] {
        assert_eq!(value(&cx, "data.rows"), 2.0);
        assert_eq!(cx.predictions.skipped[0].reason, "fewer than two members have a value");
        assert_near(value(&cx, "calibration.brier"), (0.25 + 0.04) / 2.0, 1e-12);
        let entropy = |p: f64| -p * p.ln() - (1.0 - p) * (1.0 - p).ln();
        let noise = (entropy(0.2) + entropy(0.4) + entropy(0.9)) / 6.0 + (entropy(0.1) + entropy(0.3)) / 4.0;
        assert_near(value(&cx, "uncertainty.aleatoric"), noise, 1e-12);
        assert_defined(&cx);
    }
}

#[test]
fn members_of_classes_and_of_numbers_may_have_gaps_too() {
    let long = "case,member,y,a,b,c\n1,1,a,0.6,0.2,0.2\n1,2,a,0.8,0.1,0.1\n1,3,a,,,\n\
                2,2,b,0.2,0.4,0.4\n2,3,b,0.2,0.6,0.2\n3,1,c,0.1,0.1,0.8\n3,3,c,0.3,0.3,0.4\n";
    for key in ["probability", "logit"] {
        let stacked =
            [("outcome", "y"), ("member-id", "member"), ("id", "case"), (key, "a"), (key, "b"), (key, "c")];
        let cx = context(long, &stacked);
        assert_eq!(value(&cx, "data.rows"), 3.0);
        if key == "probability" {
            assert_near(value(&cx, "calibration.log_loss"), -(0.7_f64 * 0.5 * 0.6).ln() / 3.0, 1e-12);
        }
        assert_defined(&cx);
    }

    let wide = "y,m1,m2,m3,v1,v2,v3\n2.5,1,3,,1,3,9\n7.5,4,50,8,2,,4\n";
    let cx = context(wide, &[("outcome", "y"), ("member", "m*"), ("member-variance", "v*")]);
    assert_near(value(&cx, "regression.mae"), (0.5 + 1.5) / 2.0, 1e-12);
    assert_near(value(&cx, "uncertainty.aleatoric"), (2.0 + 3.0) / 2.0, 1e-12);
    assert_near(value(&cx, "uncertainty.epistemic"), (1.0 + 4.0) / 2.0, 1e-12);
    assert_near(value(&cx, "regression.z_spread"), ((0.25 / 3.0 + 2.25 / 7.0) / 2.0_f64).sqrt(), 1e-12);
    assert!(figure(&cx, "uncertainty.ensemble_crps").value.is_some());
    assert_defined(&cx);
}
