//! Figures against scikit-learn, statsmodels, SciPy, relplot and hand calculations.

use plumbline::stats::Rows;
use plumbline::stats::calibration::{Bin, Forecasts, GradeTests, Kuiper, Passage, decision_curve};

use crate::common::{assert_near, context, figure, value};
use crate::files::{CLASSES, PLAIN, csv, reference, reference_classes, with};

#[track_caller]
fn assert_figures(file: &str, settings: &[(&str, &str)], wanted: &[(&str, f64)], tolerance: f64) {
    let cx = context(file, settings);
    for (name, wanted) in wanted {
        let found = value(&cx, name);
        assert!((found - wanted).abs() <= tolerance, "{name}: found {found}, wanted {wanted}");
    }
}

#[track_caller]
fn assert_interval(cx: &plumbline::report::Context, name: &str, wanted: (f64, f64), tolerance: f64) {
    let (low, high) = figure(cx, name).interval.unwrap();
    assert_near(low, wanted.0, tolerance);
    assert_near(high, wanted.1, tolerance);
}

#[test]
fn scores_match_scikit_learn_and_numpy() {
    let wanted = [
        ("calibration.ece", 0.09283950617283951),
        ("calibration.mce", 0.24140807474140807),
        ("calibration.brier", 0.22235703170638108),
        ("calibration.log_loss", 0.678041993814861),
        ("calibration.auc", 0.7236363636363636),
        ("calibration.accuracy", 0.67),
        ("calibration.mcb", 0.015998115749425917),
        ("calibration.dsc", 0.04114108404304484),
        ("calibration.unc", 0.2475),
        ("calibration.kuiper", 2.958275949080423),
        ("calibration.spiegelhalter_z", 5.353956332054418),
    ];
    assert_figures(&reference(300), &PLAIN, &wanted, 1e-12);
}

#[test]
fn ties_are_pooled_as_scikit_learn_pools_them() {
    let wanted = [
        ("calibration.log_loss", 0.6504500117592835),
        ("calibration.auc", 0.7346825037340913),
        ("calibration.mcb", 0.010231885627076914),
        ("calibration.kuiper", 23.284632076218795),
    ];
    assert_figures(&reference(20_000), &PLAIN, &wanted, 1e-10);
}

#[test]
fn equal_mass_bins_match_numpy_percentiles() {
    let settings = with(&PLAIN, &[("bins", "7"), ("binning", "mass")]);
    assert_figures(&reference(300), &settings, &[("calibration.ece", 0.0845045045045045)], 1e-12);
    assert_figures(&reference(20_000), &settings, &[("calibration.ece", 0.08310910910910911)], 1e-12);
}

#[test]
fn slope_and_intercept_match_statsmodels_on_rows_and_on_pooled_rows() {
    let small = context(&reference(300), &PLAIN);
    assert_near(value(&small, "calibration.slope"), 0.4678256249337577, 1e-9);
    assert_interval(&small, "calibration.slope", (0.30723961237188746, 0.6284116374956279), 1e-8);
    assert_interval(&small, "calibration.intercept", (-0.034084650265824745, 0.5233504586269195), 1e-5);
    let wanted = [("calibration.slope", 0.5357487362389237), ("calibration.intercept", 0.30249670633931464)];
    assert_figures(&reference(20_000), &PLAIN, &wanted, 2e-6);
}

#[test]
fn smooth_ece_matches_relplot() {
    assert_figures(&reference(300), &PLAIN, &[("calibration.smece", 0.086342733730193)], 1e-3);
    assert_figures(&reference(20_000), &PLAIN, &[("calibration.smece", 0.08191198823727984)], 1e-3);
}

#[test]
fn smooth_ece_gives_a_certain_prediction_its_full_weight() {
    let file = csv("p,y", 100, |row| format!("1,{}", u8::from(row < 80)));
    assert_figures(&file, &PLAIN, &[("calibration.smece", 0.2)], 1e-6);
}

#[test]
fn auc_intervals_match_delongs_placements_in_numpy() {
    let cx = context(&reference(300), &with(&PLAIN, &[("rival", "q")]));
    assert_interval(&cx, "calibration.auc", (0.6621597687045127, 0.7776820490929054), 1e-9);
    let (difference, reach) = (-0.060920314253647634, 0.04679765304153642);
    assert_interval(
        &cx,
        "calibration.auc_difference model=q",
        (difference - reach, difference + reach),
        1e-7,
    );
}

#[test]
fn a_rivals_brier_difference_matches_scipys_paired_t_interval() {
    let cx = context(&reference(300), &with(&PLAIN, &[("rival", "q")]));
    assert_interval(
        &cx,
        "calibration.brier_difference model=q",
        (-0.005431529511753255, 0.036096639391598656),
        1e-8,
    );
}

#[test]
fn class_scores_match_scikit_learn() {
    let wanted = [
        ("calibration.brier", 0.5870887785011766),
        ("calibration.log_loss", 0.9982498553267277),
        ("calibration.classwise_ece", 0.08951628000347879),
    ];
    assert_figures(&reference_classes(), &CLASSES, &wanted, 1e-12);
}

#[test]
fn grade_tests_match_scipy() {
    let cases = [
        (7.0, 200.0, 0.015, 0.03237109208652479, 0.019371438016543084, 1e-9),
        (0.0, 50.0, 0.02, 1.0, 0.845821418273208, 1e-9),
        (20_400.0, 1e6, 0.02, 0.0022172189575353288, 0.0021926401035442305, 2e-6),
    ];
    for (events, size, p, binomial, jeffreys, tolerance) in cases {
        let (mut grade, counts) = (Bin::default(), [size - events, events]);
        let mut rows = Rows::first(2);
        rows.count = Some(&counts);
        rows.iter().for_each(|row| grade.add(row, p, row.at as f64));
        let tests = GradeTests::new(&grade);
        assert_near(tests.binomial, binomial, tolerance);
        assert_near(tests.jeffreys, jeffreys, tolerance);
    }
}

#[test]
fn kuipers_critical_value_leaves_five_percent() {
    let highest = Passage { height: Kuiper::CRITICAL, ..Passage::default() };
    assert_near(Kuiper { path: Vec::new(), lowest: Passage::default(), highest }.p_value(), 0.05, 1e-5);
}

#[test]
fn edges_belong_to_the_lower_bin() {
    let ece = |file: &str, bins: &str, wanted: f64| {
        assert_figures(file, &with(&PLAIN, &[("bins", bins)]), &[("calibration.ece", wanted)], 1e-12)
    };
    ece("p,y\n.9,0\n1,1\n.95,1\n", "10", (0.9 + 0.05) / 3.0);
    ece("p,y\n0,1\n.1,0\n", "10", 0.45);
    // 0.28 × 25 and 0.56 × 25 both round up past their edge.
    ece("p,y\n.27,1\n.28,0\n.55,1\n.56,0\n", "25", (0.45 + 0.11) / 4.0);
}

#[test]
fn logits_are_neither_clipped_nor_rounded() {
    let wanted = [("calibration.log_loss", (800.0 + 900.0) / 4.0), ("calibration.auc", 2.0 / 3.0)];
    assert_figures("z,y\n800,0\n850,1\n-800,0\n900,0\n", &[("logit", "z"), ("outcome", "y")], &wanted, 1e-12);
}

#[test]
fn a_draw_enters_the_means_but_not_auc_or_accuracy() {
    let cx = context("p,y\n.2,0\n.8,1\n.9,.5\n", &PLAIN);
    assert_near(value(&cx, "calibration.brier"), (0.04 + 0.04 + 0.16) / 3.0, 1e-12);
    assert_near(value(&cx, "calibration.unc"), 0.5 / 3.0, 1e-12);
    assert_eq!((value(&cx, "calibration.auc"), value(&cx, "calibration.accuracy")), (1.0, 1.0));
    assert_eq!(figure(&cx, "calibration.auc").note, "draws left out: 1");
}

#[test]
fn the_mean_shift_has_hoeffdings_interval_and_gains_its_square() {
    let cx = context(&csv("p,y", 200, |row| format!(".4,{}", row % 2)), &PLAIN);
    let reach = (2.0 * 40.0_f64.ln() / 200.0).sqrt();
    assert_interval(&cx, "consistency.mean_shift", (0.1 - reach, 0.1 + reach), 1e-12);
    assert_near(value(&cx, "consistency.brier_gain"), 0.01, 1e-12);
}

#[test]
fn net_benefit_acts_on_a_prediction_equal_to_the_threshold() {
    let forecasts = Forecasts::new(&[0.1, 0.2, 0.2, 0.6], &[0.0, 1.0, 0.0, 1.0]);
    let point = decision_curve(forecasts, Rows::first(4), &[0.2])[0];
    assert_near(point.model, (2.0 - 0.25) / 4.0, 1e-12);
    assert_near(point.all, (2.0 - 2.0 * 0.25) / 4.0, 1e-12);
}

#[test]
fn the_exponential_matches_the_standard_library() {
    for x in (-750_000..=750_000).step_by(7).map(|step| f64::from(step) / 1000.0) {
        let (ours, theirs) = (plumbline::stats::exp(x), x.exp());
        assert!(ours.to_bits().abs_diff(theirs.to_bits()) <= 1, "{x}: {ours} against {theirs}");
    }
    assert_eq!([0.0, f64::NEG_INFINITY, f64::INFINITY].map(plumbline::stats::exp), [1.0, 0.0, f64::INFINITY]);
    assert!(plumbline::stats::exp(f64::NAN).is_nan());
}
