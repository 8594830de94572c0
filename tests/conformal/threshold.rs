use plumbline::stats::Rows;
use plumbline::stats::conformal::{SortedScores, Threshold, rank, rows_needed};

use crate::support::level;

#[test]
fn the_rank_is_exact_where_floating_point_is_not() {
    assert_eq!(rank(24, level(0.44)), 14);
    for rows in 0..400 {
        for percent in 1..100 {
            assert_eq!(
                rank(rows, level(percent as f64 / 100.0)),
                ((rows + 1) * (100 - percent)).div_ceil(100)
            );
        }
    }
}

#[test]
fn too_few_rows_give_an_infinite_threshold() {
    assert_eq!([0.5, 0.1, 0.03, 0.001].map(|alpha| rows_needed(level(alpha))), [1, 9, 33, 999]);
    let scores: Vec<f64> = (1..=9).map(f64::from).collect();
    assert_eq!(Threshold::fit(&scores, Rows::first(9), level(0.1)).value, 9.0);
    for rows in [0, 8] {
        let threshold = Threshold::fit(&scores, Rows::first(rows), level(0.1));
        assert_eq!(threshold.value, f64::INFINITY);
        assert_eq!(threshold.band(50), (1.0, 1.0));
    }
}

#[test]
fn a_count_is_a_repeated_row() {
    let (scores, counts) = ([3.0, 1.0, 2.0], [2.0, 5.0, 3.0]);
    let repeated = [3.0, 3.0, 1.0, 1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0];
    let mut counted = Rows::first(3);
    counted.count = Some(&counts);
    let sorted = SortedScores::new(&scores, counted);
    for percent in 1..100 {
        let alpha = level(f64::from(percent) / 100.0);
        let expected = Threshold::fit(&repeated, Rows::first(10), alpha);
        assert_eq!(Threshold::fit(&scores, counted, alpha), expected);
        assert_eq!(sorted.threshold(alpha), expected);
    }
    assert_eq!([0.5, 1.0, 2.5, 3.0].map(|value| sorted.at_most(value)), [0, 5, 8, 10]);
}

#[test]
fn tails_and_bands_match_scipy_betabinom() {
    let cases = [
        (80, 100, 100, 0.0216158332131324, (81.0, 97.0)),
        (2, 5, 19, 0.018351214003387916, (3.0, 5.0)),
        (44_800, 50_000, 50_000, 0.018314524956194525, (44_813.0, 45_185.0)),
        (700, 1000, 19, 0.011025969830289762, (738.0, 988.0)),
        (0, 3, 9, 0.0045454545454545435, (1.0, 3.0)),
    ];
    for (covered, tested, rows, tail, (low, high)) in cases {
        let threshold = Threshold::of_rows(rows, level(0.1));
        assert!((threshold.chance_of_at_most(covered, tested) / tail - 1.0).abs() < 1e-8);
        assert_eq!(threshold.band(tested), (low / tested as f64, high / tested as f64));
    }
}

#[test]
fn endless_test_rows_leave_the_beta_law() {
    let tail = Threshold::of_rows(19, level(0.1)).chance_of_at_most(700_000_000_000, 1_000_000_000_000);
    // scipy.stats.beta(18, 2).cdf(0.7)
    assert!((tail - 0.010421847026626864).abs() < 1e-9);
    let (low, high) = Threshold::of_rows(2_000_000_000, level(0.1)).band(2_000_000_000);
    assert!(((high - low) / (2.0 * 1.96 * (0.09f64 / 1e9).sqrt()) - 1.0).abs() < 1e-3);
}

#[test]
fn scores_that_are_equal_on_paper_tie() {
    for (calibration, test) in [(".67,1", ".33,0"), (".3,0", ".7,1")] {
        let csv = format!("p,y,split\n{calibration},calibration\n{test},test\n");
        let cx = crate::common::context(&csv, &[("probability", "p"), ("outcome", "y"), ("alpha", "0.5")]);
        assert_eq!(
            ["conformal.coverage", "conformal.size"].map(|name| crate::common::value(&cx, name)),
            [1.0; 2]
        );
    }
}
