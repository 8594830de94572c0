//! Recovery and the recommendation, by seeded simulation.

use plumbline::report::recalibration::selected;
use plumbline::stats::random::generator;
use plumbline::stats::recalibration::Method;
use plumbline::view::Tab;
use rand::RngExt;

use crate::common::{assert_near, context, sample, value, words};
use crate::files::{CLASSES, COMMON, PLAIN, RARE, World, csv, draw_class, normal, side, with};

fn share_recommended(world: World, rows: usize, trials: u64, is_wanted: impl Fn(Method) -> bool) -> f64 {
    (0..trials).filter(|&seed| is_wanted(selected(&context(&world.csv(rows, seed), &PLAIN)))).count() as f64
        / trials as f64
}

#[test]
fn a_true_temperature_of_2_1_is_recovered() {
    let binary = World { sd: 4.0, slope: 1.0 / 2.1, ..COMMON }.csv(40_000, 1);
    assert_near(value(&context(&binary, &PLAIN), "recalibration.temperature"), 2.1, 0.08);
    let mut random = generator(1, "three classes");
    let classes = csv("logit_0,logit_1,logit_2,y", 20_000, |_| {
        let z = [(); 3].map(|()| 4.0 * normal(&mut random));
        format!("{},{},{},{}", z[0], z[1], z[2], draw_class(&mut z.map(|z| z / 2.1), random.random()))
    });
    let cx = context(&classes, &CLASSES);
    assert_near(value(&cx, "recalibration.temperature"), 2.1, 0.08);
    assert_eq!(selected(&cx), Method::Temperature);
}

#[test]
fn a_calibrated_model_is_usually_left_alone() {
    for (world, rows) in [(COMMON, 100), (COMMON, 1500), (RARE, 1500)] {
        let left_alone = share_recommended(world, rows, 50, |method| method == Method::None);
        println!("left alone, {world:?}, {rows} rows: {left_alone}");
        assert!(left_alone >= 0.85);
    }
}

#[test]
fn the_simplest_fix_that_suffices_is_recommended() {
    let too_sure = World { sd: 3.0, slope: 0.5, ..COMMON };
    assert!(share_recommended(too_sure, 3000, 15, |method| method == Method::Temperature) >= 0.8);
    assert!(
        share_recommended(World { bias: 0.8, ..too_sure }, 6000, 10, |method| method == Method::Platt) >= 0.8
    );
}

#[test]
fn a_staircase_calls_for_a_method_that_goes_by_rank() {
    let mut random = generator(1, "stairs");
    let file = csv("p,y", 8000, |_| {
        let p: f64 = random.random();
        format!("{p},{}", u8::from(random.random_bool([0.05, 0.5, 0.5, 0.95][(4.0 * p) as usize])))
    });
    assert!(matches!(
        selected(&context(&file, &PLAIN)),
        Method::VennAbers | Method::Isotonic | Method::Histogram
    ));
}

#[test]
fn test_rows_play_no_part_in_fitting_or_choosing() {
    let drawn = World { slope: 0.5, ..COMMON }.sample(2000, &mut generator(1, "leak"));
    let figures = |flip_test_rows: bool| {
        let y = |row: usize| {
            if flip_test_rows && side(row) == "test" { 1.0 - drawn.y[row] } else { drawn.y[row] }
        };
        let cx = context(
            &csv("p,y,split", 2000, |row| format!("{},{},{}", drawn.p[row], y(row), side(row))),
            &with(&PLAIN, &[("split", "split")]),
        );
        ["temperature", "platt_slope", "cv_brier method=isotonic", "brier method=platt"]
            .map(|name| value(&cx, &format!("recalibration.{name}")))
    };
    let (plain, flipped) = (figures(false), figures(true));
    assert_eq!(plain[..3], flipped[..3]);
    assert!(flipped[3] > plain[3]);
}

#[test]
fn counted_rows_are_fitted_like_repeated_ones() {
    let lines = "p,y,n\n.1,0,7000\n.1,1,3000\n.5,0,5000\n.5,1,5000\n.9,0,3000\n.9,1,7000\n";
    let cx = context(lines, &with(&PLAIN, &[("count", "n")]));
    assert_near(value(&cx, "recalibration.temperature"), 9.0_f64.ln() / (7.0_f64 / 3.0).ln(), 0.15);
    assert_eq!(selected(&cx), Method::Temperature);
}

#[test]
fn the_samples_get_their_fixes_with_a_reason() {
    let digits = sample("digits", &[]);
    assert!(words(&digits, Tab::Recalibrate).contains("scaling. On the test rows the ECE falls"));
    assert_ne!(selected(&sample("rare-defaults", &[])), Method::None);
}
