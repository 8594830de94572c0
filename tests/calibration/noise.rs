//! The noise floor and the tail against chance, beside plain redraws of the outcomes.

use plumbline::stats::calibration::{CorpNoise, Forecasts, Ranked, Smooth};
use plumbline::stats::random::generator;
use plumbline::stats::{Rows, sorted_by};
use rand::RngExt;

use crate::common::assert_near;
use crate::files::{BINS, COMMON, LIMITS, RARE, normal, share};

fn redrawn(p: &[f64], draws: usize, statistic: impl Fn(Forecasts) -> f64) -> Vec<f64> {
    let mut random = generator(2, "redraws");
    let mut draw = || p.iter().map(|&p| f64::from(random.random_bool(p))).collect::<Vec<_>>();
    let mut values: Vec<f64> = (0..draws).map(|_| statistic(Forecasts::new(p, &draw()))).collect();
    values.sort_by(f64::total_cmp);
    values
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn the_floor_and_its_95th_percentile_match_redrawn_outcomes() {
    let mut random = generator(1, "floor");
    for (world, size, is_weighted) in
        [(COMMON, 50, false), (COMMON, 1000, false), (RARE, 1000, false), (COMMON, 400, true)]
    {
        let sample = world.sample(size, &mut random);
        let weights: Vec<f64> = (0..size).map(|_| (0.7 * normal(&mut random)).exp()).collect();
        let mut rows = sample.rows();
        rows.weight = is_weighted.then_some(&weights[..]);
        let noise = BINS.sum(sample.forecasts(), rows).unwrap().noise();
        let eces = redrawn(&sample.p, 4000, |forecasts| BINS.sum(forecasts, rows).unwrap().ece());
        assert_near(noise.mean / mean(&eces), 1.0, 0.04);
        assert_near(noise.high / eces[3800], 1.0, 0.08);
    }
}

#[test]
fn one_bin_has_the_binomials_exact_tail() {
    // SciPy: binom.sf(5, 30, 0.02).
    let y: Vec<f64> = (0..30).map(|row| f64::from(row < 6)).collect();
    let binned = BINS.sum(Forecasts::new(&[0.02; 30], &y), Rows::first(30)).unwrap();
    assert_near(binned.total.gap_tails().1 / 2.513e-5, 1.0, 0.01);
    assert_near(binned.ece_p() / 2.513e-5, 1.0, 0.15);
}

#[test]
fn tiny_levels_hold_on_small_groups_with_rare_events() {
    for (world, size) in [(RARE, 30), (COMMON, 12)] {
        let alarms = share(40_000, |random| {
            let sample = world.sample(size, random);
            plumbline::stats::calibration::Binned::for_verdicts(sample.forecasts(), sample.rows())
                .unwrap()
                .judge(LIMITS, 0.001)
                .is_beyond_chance
        });
        assert!(alarms <= 0.0012, "{world:?}: {alarms}");
    }
}

#[test]
fn a_failed_certainty_is_beyond_any_chance() {
    let binned = BINS.sum(Forecasts::new(&[0.0, 1.0], &[1.0, 1.0]), Rows::first(2)).unwrap();
    assert_eq!((binned.ece_p(), binned.noise().high), (0.0, 0.0));
}

#[test]
fn the_floors_without_bins_match_redrawn_outcomes() {
    let sample = COMMON.sample(2000, &mut generator(1, "unbinned"));
    let order = sorted_by(&sample.p, sample.rows());
    let sorted = sample.rows().pick(&order);
    let mcbs = redrawn(&sample.p, 200, |forecasts| Ranked::new(forecasts, sorted).unwrap().corp.mcb);
    assert_near(
        CorpNoise::simulate(sample.forecasts(), sorted, &mut generator(1, "band")).mcb / mean(&mcbs),
        1.0,
        0.2,
    );
    let smooth = redrawn(&sample.p, 40, |forecasts| Smooth::new(forecasts, sorted).unwrap().ece);
    assert_near(Smooth::new(sample.forecasts(), sorted).unwrap().noise() / mean(&smooth), 1.0, 0.1);
}
