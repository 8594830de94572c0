//! Coverage and false alarms, by seeded simulation.

use plumbline::stats::calibration::{Binned, Direction, Forecasts, Grade, autocorrelation};
use plumbline::stats::random::{Generator, generator};
use plumbline::stats::{Rows, sigmoid};
use rand::RngExt;

use crate::files::{BINS, COMMON, LIMITS, RARE, Sample, World, normal, share};

const OVERCONFIDENT: World = World { slope: 0.5, ..COMMON };
const DOUBLED_RISK: World = World { bias: 0.72, ..RARE };

fn is_called_miscalibrated(sample: &Sample, rows: Rows) -> bool {
    Binned::for_verdicts(sample.forecasts(), rows).unwrap().judge(LIMITS, 0.05).is_miscalibrated()
}

#[test]
fn the_ece_interval_covers_at_least_93_percent() {
    for world in [COMMON, RARE, OVERCONFIDENT, DOUBLED_RISK, World { bias: 1.0, ..COMMON }] {
        let large = world.sample(200_000, &mut generator(3, "truth"));
        let truth = BINS.sum(Forecasts::new(&large.p, &large.truth), large.rows()).unwrap().ece();
        for size in [20, 200, 2000] {
            let coverage = share(400, |random| {
                let sample = world.sample(size, random);
                let (low, high) =
                    BINS.sum(sample.forecasts(), sample.rows()).unwrap().ece_estimate().interval.unwrap();
                (low..=high).contains(&truth)
            });
            println!("ECE interval, {world:?}, {size} rows: {coverage}");
            assert!(coverage >= 0.93);
        }
    }
}

#[test]
fn a_calibrated_model_is_called_miscalibrated_at_most_6_percent_of_the_time() {
    for world in [COMMON, RARE] {
        for size in [20, 200, 2000] {
            let alarms = share(2000, |random| {
                let sample = world.sample(size, random);
                is_called_miscalibrated(&sample, sample.rows())
            });
            println!("false alarms, {world:?}, {size} rows: {alarms}");
            assert!(alarms <= 0.06);
        }
    }
}

#[test]
fn uneven_weights_raise_no_more_false_alarms() {
    for world in [COMMON, RARE] {
        let alarms = share(1500, |random| {
            let sample = world.sample(300, random);
            let weights: Vec<f64> = (0..300).map(|_| normal(random).exp()).collect();
            let mut rows = sample.rows();
            rows.weight = Some(&weights);
            is_called_miscalibrated(&sample, rows)
        });
        assert!(alarms <= 0.06, "{world:?}: {alarms}");
    }
}

/// Calibrated row by row, while the rows of a cluster often share one random draw.
fn clustered(clusters: u32, random: &mut Generator) -> (Sample, Vec<u32>) {
    let mut sample = COMMON.sample(20 * clusters as usize, random);
    let draws: Vec<f64> = (0..clusters).map(|_| random.random()).collect();
    for (row, y) in sample.y.iter_mut().enumerate().filter(|(row, _)| row % 4 > 0) {
        *y = f64::from(draws[row / 20] < sample.p[row]);
    }
    (sample, (0..20 * clusters).map(|row| row / 20).collect())
}

#[test]
fn naming_the_clusters_stops_their_false_alarms() {
    let alarms = |are_named: bool| {
        share(500, |random| {
            let (sample, clusters) = clustered(60, random);
            let mut rows = sample.rows();
            rows.cluster = are_named.then_some(&clusters[..]);
            is_called_miscalibrated(&sample, rows)
        })
    };
    assert!(alarms(false) > 0.25);
    assert!(alarms(true) <= 0.06, "{}", alarms(true));
}

#[test]
fn faults_are_found_and_named() {
    let faults = [
        (OVERCONFIDENT, Direction::Overconfident),
        (World { slope: 2.0, ..COMMON }, Direction::Underconfident),
        (World { bias: -0.5, ..COMMON }, Direction::Overstated),
        (DOUBLED_RISK, Direction::Understated),
    ];
    for (world, direction) in faults {
        let found = share(50, |random| {
            let sample = world.sample(4000, random);
            let verdict =
                Binned::for_verdicts(sample.forecasts(), sample.rows()).unwrap().judge(LIMITS, 0.05);
            verdict.is_miscalibrated() && verdict.direction == direction
        });
        assert!(found >= 0.95, "{world:?}: {found}");
    }
}

#[test]
fn a_model_is_called_good_only_on_enough_rows() {
    for (world, size, grade) in
        [(COMMON, 60, Grade::TooFew), (RARE, 100, Grade::TooFew), (COMMON, 30_000, Grade::Excellent)]
    {
        let graded = share(30, |random| {
            let sample = world.sample(size, random);
            Binned::for_verdicts(sample.forecasts(), sample.rows()).unwrap().judge(LIMITS, 0.05).grade
                == grade
        });
        assert!(graded >= 0.8, "{world:?} on {size} rows: {graded}");
    }
}

#[test]
fn persistent_errors_are_found_and_independent_ones_are_not() {
    let time: Vec<f64> = (0..2000).map(f64::from).collect();
    let found = |memory: f64| {
        share(200, |random| {
            let mut level = 0.0;
            let mut next = |_| {
                level = memory * level + normal(random);
                sigmoid(level) - 0.5
            };
            let residuals: Vec<f64> = time.iter().map(&mut next).collect();
            autocorrelation(Rows::first(2000), &time, &|at| residuals[at]).is_some()
        })
    };
    assert!(found(0.0) <= 0.03);
    assert!(found(0.6) >= 0.95);
}
