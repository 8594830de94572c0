//! Faults that cancel over all the rows, or that large items hide.

use itertools::Itertools;
use plumbline::report::regression::{Flaw, numeric, overall};
use plumbline::stats::random::generator;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::common::context;

fn flaw(header: &str, rows: usize, line: impl Fn(f64, f64) -> Vec<f64>) -> Option<Flaw> {
    let mut random = generator(1, header);
    let lines = (0..rows)
        .map(|_| line(random.sample(StandardNormal), random.sample(StandardNormal)).iter().join(","))
        .join("\n");
    let cx = context(&format!("{header}\n{lines}"), &[]);
    overall(&cx, numeric(&cx).unwrap()).flaw
}

#[test]
fn ends_that_are_off_the_same_way_do_not_cancel() {
    let with = |tilt: f64, reach: f64| {
        flaw("y,q0.1,q0.9", 6000, |x, error| {
            let centre = 30.0 * x + tilt * x.signum();
            vec![30.0 * x + error, centre - reach, centre + reach]
        })
    };
    assert!(matches!(with(0.5, 1.44), Some(Flaw::Part(..))));
    assert_eq!(with(0.0, 1.2816), None);
}

#[test]
fn small_amounts_are_held_to_their_own_size() {
    let with = |added: f64| {
        flaw("actual,predicted", 20_000, |x, error| {
            let mean = (4.0 + 1.5 * x).exp();
            vec![mean * (0.3 * error - 0.045).exp(), mean + added]
        })
    };
    assert!(matches!(with(2.0), Some(Flaw::Small(0))));
    assert_eq!(with(0.0), None);
}

#[test]
fn a_fallback_value_is_tested_alone() {
    let with = |fallback: bool| {
        flaw("actual,predicted", 5000, |x, error| {
            let falls_back = fallback && (1.0..1.15).contains(&x.abs()) && x > 0.0;
            vec![50.0 + x + error, if falls_back { 50.0 } else { 50.0 + x }]
        })
    };
    assert!(matches!(with(true), Some(Flaw::Spike(seen)) if seen.at == 50.0));
    assert_eq!(with(false), None);
}

#[test]
fn a_lookup_table_is_tested_value_by_value() {
    let with = |reach: f64| {
        flaw("actual,predicted", 8000, |x, error| {
            let place = (30.0 * x).round();
            vec![place + reach * (place * 2.4).sin() + error, place]
        })
    };
    assert!(matches!(with(1.2), Some(Flaw::ByValue(size)) if (0.55..0.8).contains(&size)));
    assert_eq!(with(0.0), None);
}

#[test]
fn a_fallback_is_tested_for_each_class() {
    let with = |truth: [f64; 2]| {
        let mut random = generator(1, "fallback");
        let line = |row: usize| {
            let [a, b] = [(); 2].map(|()| random.random_range(0.05..0.45));
            let (p, chances) = if row < 400 { ([0.5, 0.4], truth) } else { ([a, b], [a, b]) };
            let luck = random.random::<f64>();
            let class = usize::from(luck > chances[0]) + usize::from(luck > chances[0] + chances[1]);
            format!("{},{},{},{class}", p[0], p[1], 1.0 - p[0] - p[1])
        };
        let cx = context(&format!("p0,p1,p2,label\n{}", (0..20_000).map(line).join("\n")), &[]);
        plumbline::report::calibration::overall(&cx).unwrap().spike.map(|(bin, class)| (bin.rows, class))
    };
    assert_eq!(with([0.5, 0.05]), Some((400, Some(1))));
    assert_eq!(with([0.5, 0.4]), None);
}
