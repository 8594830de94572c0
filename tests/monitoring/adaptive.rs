//! The adaptive thresholds, and their bounds on any sequence.

use plumbline::stats::conformal::SortedScores;
use plumbline::stats::monitoring::{Aci, Featureless, OnlineThreshold, Tracker};
use plumbline::stats::{Level, Rows};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::common::{assert_near, context, figure, value};
use crate::logs::*;

const REFERENCE: [f64; 9] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];

fn level(alpha: f64) -> Level {
    Level::new(alpha).unwrap()
}

fn path(online: &mut impl OnlineThreshold, scores: &[f64]) -> Vec<f64> {
    let step = |&score: &f64| {
        online.meet(score);
        online.threshold()
    };
    scores.iter().map(step).collect()
}

#[test]
fn tracking_matches_a_hand_calculation() {
    let mut tracker = Tracker::new(0.5, 0.5, level(0.25));
    assert_eq!(path(&mut tracker, &[0.5, 0.5, 0.1]), [0.375, 0.75, 0.625]);
}

#[test]
fn aci_is_never_clipped() {
    let sorted = SortedScores::new(&REFERENCE, Rows::first(9));
    // αₜ goes 0.2, −0.2, −0.1, 0, 0.1, 0.2, 0.3.
    let infinite = f64::INFINITY;
    let mut aci = Aci::new(&sorted, 0.5, level(0.2));
    assert_eq!(
        path(&mut aci, &[1.0, 1.0, 1.0, 1.0, 0.0, 0.0]),
        [infinite, infinite, infinite, 0.9, 0.8, 0.7]
    );
    assert_eq!(path(&mut aci, &[0.0; 7])[6], f64::NEG_INFINITY);
}

/// The miss rate against an opponent who sees each threshold and then, as its plan says, picks the
/// lowest score, the highest, the threshold itself or a score just above it.
fn miss_rate(online: &mut impl OnlineThreshold, plan: &[(u8, usize)]) -> (f64, u64) {
    let moves = plan.iter().flat_map(|&(choice, times)| std::iter::repeat_n(choice, times));
    let (mut misses, mut rows) = (0.0, 0);
    for choice in moves {
        let score = [0.0, 1.0, online.threshold(), online.threshold() + 1e-9][usize::from(choice)];
        misses += f64::from(!online.meet(score.clamp(0.0, 1.0)));
        rows += 1;
    }
    (misses / rows as f64, rows)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn both_long_run_bounds_hold_against_an_opponent(
        plan in prop::collection::vec((0..4u8, 1..1_500usize), 1..12),
        alpha in 0.01..0.99f64,
        rate in 0.002..0.5f64,
        start in 0.0..1.0f64,
    ) {
        let alpha = level(alpha);
        let mut tracker = Tracker::new(start, rate, alpha);
        let (missed, rows) = miss_rate(&mut tracker, &plan);
        prop_assert!((missed - alpha.value()).abs() <= tracker.bound(1.0, rows));

        let sorted = SortedScores::new(&REFERENCE, Rows::first(9));
        let mut aci = Aci::new(&sorted, rate, alpha);
        let (missed, rows) = miss_rate(&mut aci, &plan);
        prop_assert!((missed - alpha.value()).abs() <= aci.bound(rows));
    }

    #[test]
    fn the_featureless_forecasts_keep_their_bounds(y in prop::collection::vec(-50.0..50.0f64, 10..400)) {
        let (reference, later): (Vec<u32>, Vec<u32>) = (0..y.len() as u32).partition(|&at| at < 5);
        let rows = Rows::first(y.len());
        let naive = Featureless::replay(&y, rows.pick(&reference), rows.pick(&later), level(0.1)).unwrap();
        prop_assert!(naive.mean_error.abs() <= naive.mean_bound + 1e-12);
        prop_assert!((naive.quantile_rate - 0.9).abs() <= naive.quantile_bound);
    }
}

#[test]
fn adaptive_thresholds_keep_their_coverage_when_the_noise_triples() {
    let csv = log(1, "m,y", (20, 500), |random, day| {
        let mean = normal(random);
        format!("{mean:.3},{:.3}", mean + normal(random) * if day < 8 { 1.0 } else { 3.0 })
    });
    let cx = context(&csv, &[("mean", "m"), ("outcome", "y"), ("time", "date")]);
    assert!(value(&cx, "monitoring.long_run_coverage method=static") < 0.6);
    for method in ["tracking", "aci"] {
        let bound = value(&cx, &format!("monitoring.long_run_bound method={method}"));
        assert!(bound < 0.03);
        assert_near(value(&cx, &format!("monitoring.long_run_coverage method={method}")), 0.9, bound);
    }
    assert!(value(&cx, "monitoring.unbounded method=aci") > 0.1);
    assert_eq!(value(&cx, "monitoring.unbounded method=tracking"), 0.0);
}

#[test]
fn huge_counts_are_not_replayed_one_by_one() {
    let csv = "date,p,y,split,n\n2026-01-01,.1,0,calibration,1e10\n2026-01-02,.2,1,test,1e10\n";
    let cx = context(csv, &with(&COUNTED));
    assert!(figure(&cx, "monitoring.long_run_coverage method=aci").note.contains("at most"));
    assert_eq!(value(&cx, "monitoring.coverage window=2026-01-02"), 0.0);
}
