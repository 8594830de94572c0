//! Fitted maps against scikit-learn, SciPy and statsmodels, and on rows that allow no ordinary fit.

use plumbline::report;
use plumbline::stats::Rows;
use plumbline::stats::calibration::Forecasts;
use plumbline::stats::recalibration::{Curve, Method};
use plumbline::view::Tab;

use crate::common::{assert_near, context, figure, refusal, value, words};
use crate::files::{CLASSES, DEGENERATE, PLAIN, csv, reference, reference_classes, side, with};

const SPLIT: [(&str, &str); 1] = [("split", "split")];

#[test]
fn binary_fits_match_on_rows_and_on_pooled_rows() {
    let names = [
        "temperature",
        "platt_slope",
        "platt_intercept",
        "brier method=beta",
        "brier method=isotonic",
        "brier method=shift",
    ];
    let small = [
        2.8733711869724283,
        0.3418593891549402,
        -0.16903090313058455,
        0.2200201568466995,
        0.22579974621021245,
        0.21758084223102722,
    ];
    let large = [
        1.8929858524871732,
        0.5341498234519001,
        0.23136278226821186,
        0.2076326100370078,
        0.2070709448698889,
        0.21406971016051266,
    ];
    for (rows, wanted) in [(300, small), (20_000, large)] {
        let cx = context(&reference(rows), &with(&PLAIN, &SPLIT));
        for (name, wanted) in names.iter().zip(wanted) {
            assert_near(value(&cx, &format!("recalibration.{name}")), wanted, 2e-6);
        }
    }
}

#[test]
fn class_fits_match() {
    let cx = context(&reference_classes(), &with(&CLASSES, &SPLIT));
    assert_near(value(&cx, "recalibration.temperature"), 1.5368984816189308, 1e-6);
    assert_near(value(&cx, "recalibration.brier method=isotonic"), 0.5972855012567784, 1e-9);
    assert_near(value(&cx, "recalibration.brier method=platt"), 0.5628806566201966, 1e-6);
    assert_near(value(&cx, "recalibration.brier method=vector"), 0.5645122082279195, 5e-4);
    assert_eq!(
        value(&cx, "recalibration.accuracy method=temperature"),
        value(&cx, "recalibration.accuracy method=none")
    );
}

const P: [f64; 8] = [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9];
const Y: [f64; 8] = [0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0];

fn mapped(method: Method, p: f64) -> f64 {
    Curve::fit(method, Forecasts::new(&P, &Y), Rows::first(8)).unwrap().apply(p.into()).p
}

#[test]
fn venn_abers_matches_two_refits_of_scikit_learns_isotonic() {
    let wanted = [0.25, 1.0 / 3.0, 9.0 / 19.0, 9.0 / 19.0, 10.0 / 19.0, 10.0 / 19.0, 2.0 / 3.0, 0.75];
    P.into_iter()
        .zip(wanted)
        .for_each(|(p, wanted)| assert_near(mapped(Method::VennAbers, p), wanted, 1e-12));
}

#[test]
fn isotonic_is_flat_in_a_block_straight_between_and_clipped_outside() {
    for (p, wanted) in [(0.0, 0.0), (0.25, 0.25), (0.5, 0.5), (0.72, 0.6), (1.0, 1.0)] {
        assert_near(mapped(Method::Isotonic, p), wanted, 1e-12);
    }
}

#[test]
fn histogram_binning_gives_each_bins_rate() {
    assert_eq!([0.0, 0.49, 0.51, 1.0].map(|p| mapped(Method::Histogram, p)), [0.25, 0.25, 0.75, 0.75]);
}

#[test]
fn temperature_keeps_the_auc_of_huge_logits() {
    let file = csv("z,y,split", 40, |row| {
        format!("{},{},{}", 40 + row, u8::from(row % 7 < 3 || row > 30), side(row))
    });
    let cx = context(&file, &[("logit", "z"), ("outcome", "y"), SPLIT[0]]);
    assert_eq!(
        value(&cx, "recalibration.auc method=temperature"),
        value(&cx, "recalibration.auc method=none")
    );
}

#[test]
fn separable_rows_run_the_temperature_to_its_bound_while_platt_stays_finite() {
    let file =
        csv("p,y,split", 80, |row| format!("{},{},{}", (row as f64 + 0.5) / 80.0, row / 40, side(row)));
    let cx = context(&file, &with(&PLAIN, &[SPLIT[0], ("recalibrate", "temperature")]));
    assert_eq!(figure(&cx, "recalibration.temperature").note, "at the bound of the search");
    assert!((1.0..10.0).contains(&value(&cx, "recalibration.platt_slope")));
    assert!(words(&cx, Tab::Recalibrate).contains("lower bound"));
}

#[test]
fn a_constant_prediction_is_moved_to_the_base_rate() {
    let file = csv("p,y,split", 2000, |row| format!(".6,{},{}", u8::from(row % 10 < 2), side(row)));
    let cx = context(&file, &with(&PLAIN, &SPLIT));
    for method in ["shift", "platt", "beta", "isotonic", "histogram", "venn-abers"] {
        assert!(value(&cx, &format!("recalibration.ece method={method}")) < 0.002, "{method}");
    }
}

#[test]
fn missing_rows_and_outcomes_give_plain_reasons() {
    let note = |file: &str, name: &str| figure(&context(file, &with(&PLAIN, &SPLIT)), name).note;
    assert_eq!(
        note("p,y,split\n.2,0,calibration\n.6,0,calibration\n.7,1,test\n", "recalibration.temperature"),
        "the calibration rows all have the same outcome"
    );
    let handful = "p,y,split\n.2,0,calibration\n.6,1,calibration\n.7,1,test\n";
    assert_eq!(
        note(handful, "recalibration.recommended method=none"),
        "choosing a fix needs 20 calibration rows"
    );
}

#[test]
fn degenerate_files_give_values_or_reasons() {
    for lines in DEGENERATE {
        for file in [lines.to_string(), format!("{lines}{}", lines["p,y\n".len()..].repeat(20))] {
            let cx = context(&file, &with(&PLAIN, &[("recalibrate", "beta")]));
            for figure in
                report::figures(&cx).iter().filter(|figure| figure.name.starts_with("recalibration."))
            {
                assert!(
                    figure.value.is_some_and(f64::is_finite) || !figure.note.is_empty(),
                    "{lines}: {figure:?}"
                );
                assert!(!figure.note.contains("too large"), "{lines}: {figure:?} was not a number");
            }
            assert!(!words(&cx, Tab::Recalibrate).contains("NaN"), "{lines}");
        }
    }
}

#[test]
fn a_method_that_does_not_fit_the_model_is_refused() {
    assert!(
        refusal(&reference_classes(), &with(&CLASSES, &[("recalibrate", "beta")]))
            .to_string()
            .contains("temperature, platt, vector")
    );
    assert!(
        refusal("p,y\n.2,0\n.7,1\n", &with(&PLAIN, &[("recalibrate", "group-platt")]))
            .to_string()
            .contains("“group” column")
    );
}
