//! Accuracy against coverage, and the certified thresholds.

use itertools::Itertools;
use plumbline::stats::random::generator;
use plumbline::stats::uncertainty::{Refusal, RiskCurve, accuracy_threshold, coverage_threshold};
use plumbline::stats::{Rows, sorted_by};
use plumbline::view::Tab;
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::common::{assert_near, context, figure, sample, value};
use crate::support::{downloaded_rows, file, finding, level, settings_of};

const BINARY: &[(&str, &str)] = &[("probability", "p"), ("outcome", "y")];

#[test]
fn auacc_by_hand() {
    // From most to least confident: right, wrong, right, and a draw that is left out.
    let cx = context("p,y\n0.2,1\n0.9,1\n0.6,1\n0.7,0.5\n", BINARY);
    assert_near(value(&cx, "selective.auacc by=confidence"), (1.0 + 1.0 / 2.0 + 2.0 / 3.0) / 3.0, 1e-12);
    assert_near(value(&cx, "selective.auacc by=ideal"), (1.0 + 1.0 + 2.0 / 3.0) / 3.0, 1e-12);
}

#[test]
fn ties_count_as_the_mean_over_their_orders() {
    let mut random = generator(1, "ties");
    for _ in 0..40 {
        let mut rows =
            (0..6).map(|_| (f64::from(random.random_range(0..3u8)), random.random::<f64>())).collect_vec();
        let area = |order: Vec<&(f64, f64)>| {
            (1..=6).map(|kept| order[..kept].iter().map(|row| row.1).sum::<f64>() / kept as f64).sum::<f64>()
                / 6.0
        };
        let orders = rows.iter().permutations(6).filter(|order| order.is_sorted_by_key(|row| row.0));
        let areas = orders.map(area).collect_vec();
        rows.shuffle(&mut random);
        let (doubt, loss): (Vec<f64>, Vec<f64>) = rows.into_iter().unzip();
        let order = sorted_by(&doubt, Rows::first(6));
        let curve = RiskCurve::new(&doubt, Rows::first(6).pick(&order), &loss).unwrap();
        assert_near(curve.area, areas.iter().sum::<f64>() / areas.len() as f64, 1e-9);
    }
}

/// Of 2,000 calibration sets with uniform doubt: how many get a threshold, and how many of those miss 90%.
/// `chance` is a row's chance of being wrong, and `risk` its mean over the rows that a threshold keeps.
fn certificates(rows: usize, chance: fn(f64) -> f64, risk: fn(f64) -> f64) -> (usize, usize) {
    let mut random = generator(2, "certificates");
    let trial = |_| {
        let doubt = (0..rows).map(|_| random.random::<f64>()).sorted_by(f64::total_cmp).collect_vec();
        let is_wrong = doubt.iter().map(|&doubt| random.random_bool(chance(doubt))).collect_vec();
        accuracy_threshold(&doubt, Rows::first(rows), |at| is_wrong[at], level(0.9)).ok()
    };
    let thresholds = (0..2000).filter_map(trial).collect_vec();
    (thresholds.len(), thresholds.iter().filter(|&&threshold| risk(threshold) > 0.1).count())
}

#[test]
fn a_certified_accuracy_holds_nineteen_times_in_twenty() {
    let rising = certificates(1000, |doubt| 0.4 * doubt, |threshold| 0.2 * threshold);
    let just_short = certificates(1000, |_| 0.101, |_| 0.101);
    let worst_first = certificates(300, |doubt| 0.14 - 0.1 * doubt, |threshold| 0.14 - 0.05 * threshold);
    println!("certified and wrong, of 2,000: {rising:?}, {just_short:?}, {worst_first:?}");
    // 5% of 2,000, with two standard errors to spare.
    assert!([rising, just_short, worst_first].iter().all(|&(_, wrong)| wrong <= 120));
    assert!(rising.0 > 1800, "a target within reach is certified nine times in ten");
}

#[test]
fn a_certified_share_kept_is_the_binomial_tolerance_limit() {
    let doubt = (1..=1000).map(f64::from).collect_vec();
    let threshold = |rows| coverage_threshold(&doubt, Rows::first(rows), level(0.8));
    // scipy.stats.binom.ppf(0.95, n, 0.8) + 1
    assert_eq!([14, 100, 1000].map(threshold), [Ok(14.0), Ok(87.0), Ok(822.0)]);
    assert_eq!(threshold(13), Err(Refusal::TooFewRows { needed: 14 }));

    let mut random = generator(3, "kept");
    let falls_short = |_: &usize| {
        let doubt = (0..100).map(|_| random.random()).collect_vec();
        coverage_threshold(&doubt, Rows::first(100), level(0.8)).unwrap() < 0.8
    };
    assert!((0..2000).filter(falls_short).count() <= 120);
}

#[test]
fn the_rule_is_checked_on_test_rows_and_downloaded_as_stated() {
    let cx = sample("ensemble", &[("target-accuracy", "0.93"), ("abstain-by", "entropy")]);
    assert!(value(&cx, "selective.accuracy") > 0.93);
    assert!(value(&cx, "selective.deferred line=old") > 2.0 * value(&cx, "selective.deferred line=main"));
    let threshold = value(&cx, "selective.threshold");
    for row in downloaded_rows(&cx, "uncertainty-rows") {
        assert_eq!(row["deferred"] == "1", row["total_uncertainty"].parse::<f64>().unwrap() > threshold);
    }
    let kept = 1.0 - value(&sample("delivery", &[("target-coverage", "0.7")]), "selective.deferred");
    assert!((0.68..0.76).contains(&kept), "{kept}");
}

#[test]
fn a_target_out_of_reach_is_refused_with_its_reason() {
    let coin = file("p,y", 400, |row| format!("0.{},{}", 600 + row, row % 2));
    let at = |target| context(&coin, &[BINARY, &[("target-accuracy", target)]].concat());
    assert_eq!(figure(&at("0.9"), "selective.threshold").note, "the target cannot be certified");
    finding(&at("0.999"), Tab::Uncertainty, "needs at least 2,995 calibration rows");
    let refused = finding(&at("0.9"), Tab::Uncertainty, "cannot be certified");
    let instead = context(&coin, &[BINARY, &settings_of(&refused.actions[0])].concat());
    finding(&instead, Tab::Uncertainty, "at least 80% of rows are kept");
}

#[test]
fn the_default_target_is_one_that_the_rows_can_reach() {
    let flawless = context(&file("p,y", 600, |row| ["0.1,0", "0.9,1"][row % 2].into()), BINARY);
    assert_eq!(value(&flawless, "selective.target for=accuracy"), 0.99);
    assert_eq!(value(&flawless, "selective.deferred"), 0.0);
}

#[test]
fn intervals_of_one_width_rank_nothing() {
    let line = |row: usize| format!("{},{row}.1,{}.7", row + row * row % 97, row + 3);
    let cx = context(&file("y,lower,upper", 300, line), &[]);
    finding(&cx, Tab::Uncertainty, "by interval width");
    assert_eq!(value(&cx, "selective.error_auc by=width"), 0.5);
}

#[test]
fn rows_that_are_equally_sure_tie_and_large_logits_keep_their_order() {
    let classes = [("probability", "a"), ("probability", "b"), ("probability", "c")];
    let cases = [
        ("z,y\n2,1\n-2,1\n", &[("logit", "z")][..], 0.5),
        ("z,y\n-40,1\n50,1\n", &[("logit", "z")], 0.75),
        ("p,y\n.67,1\n.33,1\n", &[("probability", "p")], 0.5),
        ("a,b,c,y\n.7,.2,.1,a\n.1,.2,.7,a\n", &classes, 0.5),
    ];
    for (csv, roles, wanted) in cases {
        let figures = plumbline::figures(csv.as_bytes(), &[roles, &[("outcome", "y")]].concat()).unwrap();
        let areas = figures
            .iter()
            .filter(|figure| figure.name == "selective.auacc" && figure.slice.starts_with("by="));
        assert_eq!(areas.map(|figure| figure.value).take(2).collect::<Vec<_>>(), [Some(wanted); 2], "{csv}");
    }
}
