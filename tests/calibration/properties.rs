//! What must hold on any rows.

use plumbline::report::{self, Figure};
use plumbline::stats::random::generator;
use rand::RngExt;

use crate::common::{assert_near, context, figure, value};
use crate::files::{DEGENERATE, PLAIN, csv, with};

/// Coarse predictions with many ties and some certainties, each with an outcome and a small count.
fn random_rows(seed: u64) -> Vec<(f64, u8, usize)> {
    let mut random = generator(seed, "rows");
    let size = random.random_range(2..40_u32);
    let mut row = |_| {
        (
            f64::from(random.random_range(0..=20_u8)) / 20.0,
            random.random_range(0..2),
            random.random_range(1..4_u8) as usize,
        )
    };
    (0..size).map(&mut row).collect()
}

fn file(rows: &[(f64, u8, usize)]) -> String {
    csv("p,y,n", rows.len(), |at| format!("{},{},{}", rows[at].0, rows[at].1, rows[at].2))
}

fn figures(file: &str, settings: &[(&str, &str)]) -> Vec<Figure> {
    let is_ours = |figure: &Figure| {
        ["calibration.", "consistency.", "grades."].iter().any(|area| figure.name.starts_with(area))
    };
    report::figures(&context(file, &with(&PLAIN, settings))).into_iter().filter(is_ours).collect()
}

#[track_caller]
fn assert_same(left: &[Figure], right: &[Figure]) {
    let numbers = |figure: &Figure| {
        let (low, high) = figure.interval.unzip();
        [figure.value, low, high]
    };
    assert_eq!(left.len(), right.len());
    for (left, right) in left.iter().zip(right) {
        let is_close = |pair: (Option<f64>, Option<f64>)| {
            pair.0 == pair.1 || pair.0.zip(pair.1).is_some_and(|(a, b)| (a - b).abs() < 1e-5)
        };
        assert!(numbers(left).into_iter().zip(numbers(right)).all(is_close), "{left:?} against {right:?}");
    }
}

#[test]
fn a_count_is_a_repeated_row_in_any_order() {
    for seed in 0..20 {
        let rows = random_rows(seed);
        let repeated: Vec<_> = rows.iter().rev().flat_map(|&row| vec![row; row.2]).collect();
        let binning = ("binning", ["width", "mass"][seed as usize % 2]);
        assert_same(
            &figures(&file(&rows), &[("count", "n"), binning]),
            &figures(&file(&repeated), &[("count", ""), binning]),
        );
    }
}

#[test]
fn weights_give_the_estimates_of_counts_and_their_scale_does_not_matter() {
    for seed in 0..20 {
        let rows = random_rows(seed);
        let (counted, weighted) = (
            context(&file(&rows), &with(&PLAIN, &[("count", "n")])),
            context(&file(&rows), &with(&PLAIN, &[("weight", "n")])),
        );
        for name in
            ["ece", "brier", "log_loss", "mcb", "smece", "accuracy"].map(|name| format!("calibration.{name}"))
        {
            assert_near(value(&weighted, &name), value(&counted, &name), 1e-9);
        }
        let scaled: Vec<_> = rows.iter().map(|&(p, y, weight)| (p, y, 1024 * weight)).collect();
        let without_events = |rows: &[_]| -> Vec<Figure> {
            figures(&file(rows), &[("weight", "n")])
                .into_iter()
                .filter(|figure| figure.name != "grades.events")
                .collect()
        };
        assert_same(&without_events(&rows), &without_events(&scaled));
    }
}

#[test]
fn the_effective_size_is_kishs() {
    let cx = context("p,y,w\n.2,0,1\n.4,1,1\n.6,1,2\n", &with(&PLAIN, &[("weight", "w")]));
    assert_near(value(&cx, "calibration.effective_rows"), 16.0 / 6.0, 1e-12);
}

#[test]
fn the_corp_parts_add_up_to_the_brier_score() {
    for seed in 0..20 {
        let cx = context(&file(&random_rows(seed)), &with(&PLAIN, &[("count", "n")]));
        let [brier, mcb, dsc, unc] =
            ["brier", "mcb", "dsc", "unc"].map(|name| value(&cx, &format!("calibration.{name}")));
        assert_near(mcb - dsc + unc, brier, 1e-12);
    }
}

#[test]
fn degenerate_files_give_values_or_reasons() {
    for file in DEGENERATE {
        for figure in figures(file, &[]) {
            assert!(figure.value.is_some() || !figure.note.is_empty(), "{file}: {figure:?}");
            assert!(!figure.note.contains("too large"), "{file}: {figure:?} was not a number");
        }
    }
    let reason = |file: usize, name: &str| figure(&context(DEGENERATE[file], &PLAIN), name).note;
    assert_eq!(reason(1, "calibration.auc"), "no positive outcomes");
    assert_eq!(reason(3, "calibration.slope"), "every prediction is the same");
    assert_eq!(reason(5, "calibration.log_loss"), "rows clipped: 8");
    assert_eq!(reason(8, "calibration.slope"), "the predictions separate the outcomes perfectly");
}

#[test]
fn huge_counts_cost_no_more_than_their_lines() {
    let cx = context(
        "p,y,n\n.2,0,8000000000\n.2,1,2000000000\n.7,1,700000000\n.7,0,300000000\n",
        &with(&PLAIN, &[("count", "n")]),
    );
    assert!(value(&cx, "calibration.ece") < 1e-12);
    assert_near(value(&cx, "calibration.slope"), 1.0, 1e-9);
    assert_near(
        value(&cx, "calibration.ece_noise"),
        (1.6e9_f64.sqrt() + 2.1e8_f64.sqrt()) * std::f64::consts::FRAC_2_PI.sqrt() / 1.1e10,
        1e-12,
    );
}
