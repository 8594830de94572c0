//! Fixes by group and multicalibration.

use plumbline::report::Context;
use plumbline::report::recalibration::{GroupEffects, Map, fitted, selected};
use plumbline::stats::random::generator;
use plumbline::stats::recalibration::Method;
use plumbline::stats::sigmoid;
use plumbline::view::Tab;
use rand::RngExt;

use crate::common::{assert_near, context, sample, value, words};
use crate::files::{PLAIN, csv, normal, with};

/// Three group columns, whose values are `bias`'s arguments. Group 3 of the first is tiny.
fn grouped(rows: usize, seed: u64, bias: impl Fn([u32; 3]) -> f64) -> Context {
    let mut random = generator(seed, "groups");
    let file = csv("p,y,a,b,c", rows, |row| {
        let (z, mut groups) = (normal(&mut random) - 1.0, [3, 2, 2].map(|size| random.random_range(0..size)));
        groups[0] = if row < 30 { 3 } else { groups[0] };
        let [a, b, c] = groups;
        format!("{},{},a{a},b{b},c{c}", sigmoid(z), u8::from(random.random_bool(sigmoid(z + bias(groups)))))
    });
    context(&file, &with(&PLAIN, &[("group", "a"), ("group", "b"), ("group", "c")]))
}

#[test]
fn on_the_credit_sample_the_recommended_fix_brings_the_young_low_income_group_within_chance() {
    let cx = sample("credit", &[]);
    assert!(selected(&cx).uses_groups());
    let effects = GroupEffects::of(&cx);
    let effects = &effects.as_ref().as_ref().unwrap().effects;
    let is_within_chance = |method: Method| {
        let group = effects.iter().find(|effect| effect.method == method).unwrap().focus.as_ref().unwrap();
        assert_eq!(group.conditions.key(), "age=18-25 & income=low");
        group.binned.ece() <= group.binned.noise().high
    };
    assert_eq!([Method::None, Method::Platt, selected(&cx)].map(is_within_chance), [false, false, true]);
    assert!(words(&cx, Tab::Recalibrate).contains("which is within chance"));
}

#[test]
fn the_telling_column_is_found_and_a_small_group_falls_back() {
    let cx = grouped(12_000, 1, |[a, ..]| f64::from(a == 1));
    let fit = fitted(&cx, Method::GroupPlatt).unwrap();
    let Map::ByGroup(map) = &*fit.map else { panic!("not by group") };
    assert_eq!((&map.family[..], map.own.len(), map.small), (&[0][..], 3, 1));
    let global = fitted(&cx, Method::Platt).unwrap();
    assert_eq!(
        fit.apply(&cx.predictions, cx.predictions.rows()).forecasts().p[0],
        global.apply(&cx.predictions, cx.predictions.rows()).forecasts().p[0]
    );
}

#[test]
fn one_weak_cell_is_enough_to_cross_its_two_columns() {
    let crosses = |seed: &u64| {
        let cx = grouped(8_000, *seed, |[a, b, _]| 0.7 * f64::from(a == 1 && b == 1));
        matches!(&*fitted(&cx, Method::GroupShift).unwrap().map, Map::ByGroup(map) if map.family == [0, 1])
    };
    assert!((0..10).filter(crosses).count() >= 9);
}

#[test]
fn a_groups_shift_matches_its_log_odds_ratio() {
    let file = "p,y,g,split,n\n.2,1,a,calibration,40000\n.2,0,a,calibration,60000\n\
                .2,1,b,calibration,20000\n.2,0,b,calibration,80000\n.5,1,a,test,1\n";
    let cx = context(file, &with(&PLAIN, &[("group", "g"), ("split", "split"), ("count", "n")]));
    let odds = (0.4 / 0.6) / (0.2 / 0.8);
    let shifted =
        fitted(&cx, Method::GroupShift).unwrap().apply(&cx.predictions, cx.predictions.rows()).forecasts().p
            [4];
    assert_near(shifted, odds / (1.0 + odds), 1e-4);
}

#[test]
fn multicalibration_mends_overlapping_groups_that_no_pair_of_columns_can() {
    let cx = grouped(24_000, 1, |[a, b, c]| {
        0.7 * f64::from(a == 1) - 0.7 * f64::from(b == 1) + 0.7 * f64::from(c == 1)
    });
    assert_eq!(selected(&cx), Method::Multicalibration);
    assert!(value(&cx, "recalibration.groups_flagged method=platt") > 10.0);
    assert_near(value(&cx, "recalibration.groups_flagged method=multicalibration"), 0.0, 1.0);
}

#[test]
fn calibrated_groups_are_usually_left_alone() {
    let by_group = (0..20).filter(|&seed| selected(&grouped(2000, seed, |_| 0.0)).uses_groups());
    assert!(by_group.count() <= 2);
}
