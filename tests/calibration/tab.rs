//! What the Calibration tab and the Overview say.

use plumbline::chart::Scale;
use plumbline::report::Context;
use plumbline::stats::random::generator;
use plumbline::view::{Block, Tab};
use rand::RngExt;

use crate::common::{context, panels, refusal, sample, value, words};
use crate::files::{
    CLASSES, COMMON, DEGENERATE, PLAIN, World, csv, draw_class, normal, reference, reference_classes, with,
};

#[track_caller]
fn assert_says(cx: &Context, tab: Tab, phrase: &str) {
    assert!(words(cx, tab).contains(phrase), "{tab:?} does not say “{phrase}”");
}

#[test]
fn a_doubled_rare_risk_is_miscalibrated_despite_its_small_ece() {
    let cx = sample("rare-defaults", &[]);
    assert!(value(&cx, "calibration.ece") < 0.02);
    assert_says(&cx, Tab::Overview, "Miscalibrated: risk understated");
    assert_says(&cx, Tab::Overview, "times as often as predicted");
}

#[test]
fn rare_events_are_drawn_in_equal_mass_bins_and_on_log_axes_if_asked() {
    let diagram = |settings: &[(&str, &str)]| {
        let blocks = panels(&sample("rare-defaults", settings), Tab::Calibration).remove(0).blocks;
        blocks
            .into_iter()
            .find_map(
                |block| if let Block::Charts(mut charts) = block { Some(charts.remove(0)) } else { None },
            )
            .unwrap()
    };
    let points = |settings| {
        diagram(settings).marks.into_iter().find(|mark| mark.name == "Observed").unwrap().points.len()
    };
    assert!(points(&[("axes", "linear")]) == 15 && points(&[("binning", "width")]) < 5);
    assert_eq!(diagram(&[("axes", "log")]).x.scale, Scale::Log);
}

#[test]
fn the_verdicts_are_worded() {
    assert_says(&context(&COMMON.csv(20_000, 1), &PLAIN), Tab::Overview, "Well calibrated");
    assert_says(&context(&COMMON.csv(40, 1), &PLAIN), Tab::Overview, "Too few rows to tell");
    assert_says(
        &context(&World { slope: 0.3, ..COMMON }.csv(3000, 1), &PLAIN),
        Tab::Overview,
        "Poorly calibrated: overconfident",
    );
    assert_says(
        &context(&World { sd: 0.0, ..COMMON }.csv(3000, 1), &PLAIN),
        Tab::Overview,
        "Calibrated but uninformative",
    );
    assert_says(&sample("digits", &[]), Tab::Overview, "overconfident");
}

#[test]
fn the_limits_of_the_verdict_can_be_moved() {
    let file = World { bias: 0.25, ..COMMON }.csv(20_000, 1);
    let flagged = |settings| value(&context(&file, &with(&PLAIN, settings)), "calibration.miscalibrated");
    assert_eq!((flagged(&[]), flagged(&[("ece-excellent", "0.08")])), (1.0, 0.0));
    assert!(refusal(&file, &with(&PLAIN, &[("ece-excellent", "0.2")])).to_string().contains("ece-poor"));
}

#[test]
fn rivals_are_compared_as_columns_or_stacked() {
    let columns = context(&reference(3000), &with(&PLAIN, &[("rival", "q")]));
    assert_says(&columns, Tab::Compare, "“p” is better than “q”");
    let cells: Vec<Vec<String>> =
        reference(3000).lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect();
    let stacked = csv("id,model,p,y", 6000, |row| {
        let (case, (name, column)) = (row / 2, [("a", 0), ("b", 2)][row % 2]);
        format!("{case},{name},{},{}", cells[case][column], cells[case][1])
    });
    let stacked = context(&stacked, &with(&PLAIN, &[("model", "model"), ("id", "id")]));
    assert_eq!(
        value(&stacked, "calibration.brier_difference model=b"),
        value(&columns, "calibration.brier_difference model=q")
    );
}

#[test]
fn grades_come_from_a_column_or_from_cut_points() {
    let file = csv("p,y,rating_grade", 400, |row| {
        if row < 200 {
            format!(".015,{},A", u8::from(row < 12))
        } else {
            format!(".1,{},B", u8::from(row < 220))
        }
    });
    let by_column = context(&file, &PLAIN);
    assert_eq!(value(&by_column, "grades.events grade=A"), 12.0);
    assert_says(
        &by_column,
        Tab::Calibration,
        "Risk is understated in 1 of 2 grades. The clearest is “rating_grade A”",
    );
    let by_cuts = context(&file, &with(&PLAIN, &[("grade-cuts", "0.015, 0.05")]));
    assert_eq!(value(&by_cuts, "grades.binomial_p grade=1"), value(&by_column, "grades.binomial_p grade=A"));
    assert_eq!(value(&by_cuts, "grades.rows grade=3"), 200.0);
}

#[test]
fn the_one_wrong_class_among_many_is_named() {
    let (classes, mut random) = (60, generator(1, "classes"));
    let header = (0..classes).map(|class| format!("logit_{class},")).collect::<String>() + "y";
    let file = csv(&header, 3000, |_| {
        let mut logits: Vec<f64> =
            (0..classes).map(|_| (normal(&mut random) * 10.0).round() / 10.0).collect();
        let given: String = logits.iter().map(|logit| format!("{logit},")).collect();
        logits[17] += 1.2;
        format!("{given}{}", draw_class(&mut logits, random.random()))
    });
    assert_says(
        &context(&file, &[]),
        Tab::Calibration,
        "1 of 60 classes is miscalibrated. The worst is “17”",
    );
}

#[test]
fn a_class_opens_its_own_diagram() {
    assert_says(
        &context(&reference_classes(), &with(&CLASSES, &[("class", "2")])),
        Tab::Calibration,
        "\"class-reliability\", title: \"Class 2\"",
    );
    assert!(
        refusal(&reference_classes(), &with(&CLASSES, &[("class", "9")]))
            .to_string()
            .contains("no such class")
    );
}

#[test]
fn errors_that_persist_over_time_bring_a_warning() {
    let mut random = generator(1, "spells");
    let file = csv("p,y,step", 3000, |row| {
        format!(".5,{},{row}", u8::from(random.random_bool(if row / 200 % 2 == 0 { 0.3 } else { 0.7 })))
    });
    assert_says(&context(&file, &with(&PLAIN, &[("time", "step")])), Tab::Calibration, "times as wide");
}

#[test]
fn degenerate_files_draw_without_a_missing_number() {
    for file in DEGENERATE {
        for axes in ["linear", "log"] {
            let said = words(&context(file, &with(&PLAIN, &[("axes", axes)])), Tab::Calibration);
            assert!(
                said.contains("Reliability diagram") && !said.contains("NaN") && !said.contains("inf,"),
                "{file}"
            );
        }
    }
}
