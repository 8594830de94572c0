//! The coverage guarantee and the flags' error rate, by seeded simulation from file to result.

use itertools::Itertools;
use plumbline::report::conformal::{Conditional, Evaluation, Slice};
use plumbline::stats::random::{Generator, generator};
use rand::RngExt;

use crate::common::context;
use crate::support::{Pairs, classes, drawn_classes, file, mean_and_error, normal, numbers, side};

const TRIALS: usize = 400;

/// With 21 calibration rows and α = 0.1 the rank is 20, so mean coverage is 20/22. That is between 1 − α
/// and 1 − α + 1/(n + 1), and a rank that was off by one would not be.
const ROWS: usize = 21;
const EXPECTED: f64 = 20.0 / 22.0;

fn share(slice: &Slice) -> f64 {
    slice.share().unwrap().value
}

/// `pick` gives the coverages that are each guaranteed.
fn assert_guarantee(pairs: Pairs, make: fn(&mut Generator) -> String, pick: fn(&Evaluation) -> Vec<f64>) {
    let mut random = generator(1, &format!("{pairs:?}"));
    let trial = |seed: usize| {
        let seed = seed.to_string();
        pick(&context(&make(&mut random), &[pairs, &[("seed", &seed)]].concat()).section::<Evaluation>())
    };
    let trials = (0..TRIALS).map(trial).collect_vec();
    for slice in 0..trials[0].len() {
        let (mean, error) = mean_and_error(&trials.iter().map(|trial| trial[slice]).collect_vec());
        println!("{pairs:?}, slice {slice}: {mean:.4} ± {error:.4}");
        assert!(error < 0.006 && (mean - EXPECTED).abs() < 3.5 * error, "{pairs:?}: {mean} ± {error}");
    }
}

fn overall(evaluation: &Evaluation) -> Vec<f64> {
    vec![share(&evaluation.overall)]
}

fn by_group(evaluation: &Evaluation) -> Vec<f64> {
    evaluation.breakdowns[0].slices.iter().map(|(_, slice)| share(slice)).collect()
}

const SETS: Pairs =
    &[("logit", "logit_*"), ("outcome", "label"), ("raps-rank", "1"), ("raps-penalty", "0.1")];
const INTERVALS: Pairs =
    &[("outcome", "y"), ("mean", "mean"), ("sd", "sd"), ("quantile", "q10"), ("quantile", "q90")];

#[test]
fn every_set_score_covers_as_promised() {
    for score in ["lac", "aps", "raps"] {
        let pairs = [SETS, &[("score", score)]].concat();
        assert_guarantee(&pairs, |random| drawn_classes(random, ROWS, 30), overall);
    }
}

#[test]
fn every_interval_score_covers_as_promised() {
    for score in ["residual", "normalized", "cqr"] {
        let pairs = [INTERVALS, &[("score", score)]].concat();
        assert_guarantee(&pairs, |random| numbers(random, ROWS, 30, 1.0), overall);
    }
}

#[test]
fn a_threshold_for_each_group_covers_each_group() {
    for score in ["lac", "aps", "raps"] {
        let pairs = [SETS, &[("score", score), ("mondrian", "kind")]].concat();
        assert_guarantee(&pairs, |random| classes(random, 2 * ROWS, 40), by_group);
    }
    for score in ["residual", "normalized", "cqr"] {
        let pairs = [INTERVALS, &[("score", score), ("mondrian", "kind")]].concat();
        assert_guarantee(&pairs, |random| numbers(random, 2 * ROWS, 40, 5.0), by_group);
    }
}

#[test]
fn a_threshold_for_each_class_covers_each_class() {
    let make = |random: &mut Generator| {
        file("logit,label,split", 2 * ROWS + 40, |row| {
            format!("{},{},{}", (row % 2) as f64 - 3.0 + normal(random), row % 2, side(row < 2 * ROWS))
        })
    };
    assert_guarantee(&[("logit", "logit"), ("outcome", "label"), ("mondrian", "class")], make, by_group);
}

#[test]
fn recalibrating_first_keeps_the_guarantee() {
    let sets = [SETS, &[("recalibrate", "vector")]].concat();
    assert_guarantee(&sets, |random| drawn_classes(random, 2 * ROWS, 30), overall);
    let intervals = [INTERVALS, &[("recalibrate", "scale")]].concat();
    assert_guarantee(&intervals, |random| numbers(random, 2 * ROWS, 30, 1.0), overall);
}

#[test]
fn keeping_or_deferring_a_top_label_covers_as_promised() {
    let make = |random: &mut Generator| {
        file("confidence,is_right,split", ROWS + 30, |row| {
            format!("{},{},{}", random.random::<f64>(), u8::from(random.random_bool(0.5)), side(row < ROWS))
        })
    };
    assert_guarantee(&[("confidence", "confidence"), ("outcome", "is_right")], make, overall);
}

/// How many of 200 files of equally hard groups raise any flag, and how many leave the range by chance.
fn false_alarms(pairs: Pairs, cluster_size: usize) -> (usize, usize) {
    let mut random = generator(2, "false flags");
    let mut trial = |_| {
        let mut shared = 0.0;
        let csv = file("y,mean,shop,visit", 600, |row| {
            shared = if row % cluster_size == 0 { normal(&mut random) } else { shared };
            let (mean, visit) = (normal(&mut random), row / cluster_size);
            format!("{:.5},{mean:.5},s{},{visit}", mean + shared + 0.3 * normal(&mut random), visit % 8)
        });
        let cx = context(&csv, &[pairs, &[("outcome", "y"), ("mean", "mean"), ("group", "shop")]].concat());
        let (found, bins) = (cx.section::<Evaluation>(), cx.section::<Conditional>());
        let slices = found.ranked_slices().into_iter().map(|(.., slice)| slice).chain([&found.overall]);
        let is_flagged =
            slices.chain(bins.by_prediction.iter().map(|bin| &bin.slice)).any(|slice| slice.is_flagged);
        let (low, high) = found.overall.coverage.as_ref().unwrap().distribution.band(found.fitted.alpha);
        (is_flagged, !(low..=high).contains(&share(&found.overall)))
    };
    let trials = (0..200).map(&mut trial).collect_vec();
    (trials.iter().filter(|trial| trial.0).count(), trials.iter().filter(|trial| trial.1).count())
}

#[test]
fn flags_and_the_range_by_chance_seldom_cry_wolf() {
    for (pairs, cluster_size) in [(&[][..], 1), (&[("mondrian", "shop")], 1), (&[("cluster", "visit")], 5)] {
        let (flagged, outside) = false_alarms(pairs, cluster_size);
        println!("{pairs:?}: {flagged} flagged and {outside} outside, of 200");
        // 5% of 200, with two standard errors to spare.
        assert!(flagged <= 16 && outside <= 16, "{pairs:?}: {flagged}, {outside}");
    }
}
