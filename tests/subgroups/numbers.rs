//! Groups, for predictions of a number.

use plumbline::stats::Rows;
use plumbline::stats::subgroups::{bias_p, shortfall_p};
use plumbline::view::Tab;
use rand::RngExt;

use crate::common::{assert_near, context, value, words};
use crate::simulated::*;

const ROLES: [(&str, &str); 4] = [("mean", "m"), ("sd", "s"), ("outcome", "y"), ("group", "g")];

#[test]
fn the_tests_match_scipy() {
    // ttest_1samp(errors, 0).pvalue and binom.cdf(15, 20, 0.9)
    let errors = [1.2, 0.4, -0.3, 2.1, 0.9, 1.5];
    assert_near(bias_p(Rows::first(6), |at| errors[at], 0.0), 0.037601779592, 1e-9);
    assert_near(shortfall_p(Rows::first(20), |at| at < 15, 0.9), 0.043_174_495_284, 1e-9);
}

#[test]
fn figures_match_a_hand_calculation() {
    let cx = context("m,s,y,g\n1,1,2,a\n2,1,5,a\n3,1,3,b\n", &ROLES);
    assert_near(value(&cx, "subgroups.gap g=a"), 2.0, 1e-12);
    assert_near(value(&cx, "subgroups.rmse g=a"), 5f64.sqrt(), 1e-12);
    assert_eq!(value(&cx, "subgroups.coverage g=a"), 0.5);
    assert!(!words(&cx, Tab::Subgroups).contains("NaN"));
}

#[test]
fn a_biased_group_and_a_noisy_group_are_told_apart() {
    let csv = file(1, "m,s,y,g", 8_000, |random, row| {
        let (mean, (bias, sd)) =
            (5.0 * normal(random), [(0.5, 1.0), (0.0, 1.6)].get(row % 8).copied().unwrap_or((0.0, 1.0)));
        format!("{mean:.3},1,{:.3},g{}", mean + bias + sd * normal(random), row % 8)
    });
    let cx = context(&csv, &ROLES);
    let mut found = failures(&cx);
    found.sort();
    assert_eq!(found, ["g=g0", "g=g1"]);
    let words = words(&cx, Tab::Subgroups);
    assert!(words.contains("predictions too low") && words.contains("intervals miss too often"));
}

#[test]
fn skewed_errors_in_small_groups_seldom_raise_an_alarm() {
    let has_alarm = |seed: &u64| {
        let csv = file(*seed, "m,y,g", 1_200, |random, row| {
            let mean = normal(random);
            format!("{mean:.3},{:.3},g{}", mean - random.random::<f64>().ln() - 1.0, row % 40)
        });
        !flagged_groups(&context(&csv, &[ROLES[0], ROLES[2], ROLES[3]])).is_empty()
    };
    assert!((0..200).filter(has_alarm).count() <= 6);
}

#[test]
fn a_median_is_judged_by_its_sides_and_not_by_the_mean_error() {
    let csv = file(5, "q10,q50,q90,y,g", 8_000, |random, row| {
        let (base, scale) = (10.0 * normal(random), [5.0, 1.0, 1.0, 1.0][row % 4]);
        let quantile = |level: f64| base - scale * (1.0 - level).ln();
        let median = quantile(if row % 4 == 1 { 0.4 } else { 0.5 });
        format!(
            "{:.3},{median:.3},{:.3},{:.3},g{}",
            quantile(0.1),
            quantile(0.9),
            quantile(random.random()),
            row % 4
        )
    });
    let cx = context(&csv, &[("outcome", "y"), ("group", "g")]);
    assert_eq!(flagged_groups(&cx), ["g=g1"]);
    assert_eq!(confirmed_slices(&cx), ["g=g1"]);
    assert!(words(&cx, Tab::Subgroups).contains("lie above the predicted median for g g1"));
}

/// The Overview of 6,000 rows, of which site A has one in twenty. `cells` takes the true mean, an error, and whether it is A.
fn overview(header: &str, cells: impl Fn(f64, f64, bool) -> String) -> String {
    let mut random = plumbline::stats::random::generator(1, header);
    let mut line = |row: usize| {
        let [x, error] = [(); 2].map(|()| random.sample::<f64, _>(rand_distr::StandardNormal));
        let site = if row.is_multiple_of(20) { "A" } else { ["B", "C"][row % 2] };
        format!("{},{site}", cells(2.0 * x, error, site == "A"))
    };
    let lines: Vec<String> = (0..6000).map(&mut line).collect();
    words(&context(&format!("{header},site\n{}", lines.join("\n")), &[]), Tab::Overview)
}

#[test]
fn a_quantile_with_no_partner_is_tested_in_each_group() {
    let with = |spread: f64| {
        overview("actual,q50,q90", |mean, error, is_a| {
            format!("{},{mean},{}", mean + error * if is_a { spread } else { 1.0 }, mean + 1.2816)
        })
    };
    assert!(with(4.0).contains("quantile for site = A"));
    assert!(!with(1.0).contains("site = A"));
}

#[test]
fn a_group_whose_predictions_run_backwards_stands_out() {
    let with = |sign: f64| {
        overview("actual,predicted", |mean, error, is_a| {
            format!("{},{mean}", error + mean * if is_a { sign } else { 1.0 })
        })
    };
    assert!(with(-1.0).contains("site = A (outcomes do not follow the predictions)"));
    assert!(!with(1.0).contains("site = A"));
}

#[test]
fn rare_claims_give_no_group_a_flat_slope() {
    let is_flagged = |seed: &u64| {
        let mut random = plumbline::stats::random::generator(*seed, "claims");
        let mut line = |_| {
            let mean = (0.6 * random.sample::<f64, _>(rand_distr::StandardNormal)).exp();
            let claim = f64::from(random.random_bool(0.1)) * -10.0 * mean * random.random::<f64>().ln();
            format!("{claim},{mean},r{}", random.random_range(0..18))
        };
        let lines: Vec<String> = (0..4000).map(&mut line).collect();
        words(&context(&format!("y_true,y_pred,region\n{}", lines.join("\n")), &[]), Tab::Overview)
            .contains("do not follow")
    };
    assert!((0..30).filter(is_flagged).count() <= 1);
}
