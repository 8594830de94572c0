//! The slice search finds what was planted.

use itertools::Itertools;
use plumbline::report::subgroups::{CoverageSlices, Slices};
use plumbline::stats::{logit, sigmoid};
use plumbline::view::Tab;
use rand::RngExt;

use crate::common::{context, value, words};
use crate::simulated::*;

/// Risk is understated by 0.09 where `kind` is k0 and `size` is in its top quarter: 5% of the rows.
fn planted(seed: u64) -> String {
    file(seed, "p,y,kind,size,a,b,c,d,e,f", 20_000, |random, _| {
        let (p, size) = (probability(random, -2.4, 0.7), random.random_range(0..1_000u32));
        let [kind, a, b, c, d, e, f] =
            [5u32, 3, 4, 8, 90, 500, 1_000].map(|values| random.random_range(0..values));
        let risk = p + if kind == 0 && size >= 750 { 0.09 } else { 0.0 };
        format!("{p},{},k{kind},{size},a{a},b{b},c{c},{d},{e},{f}", outcome(random, risk))
    })
}

/// The same on the tails of two numbers, whose ends fall between the search's cut points.
fn planted_in_numbers(seed: u64) -> String {
    file(seed, "p,y,a,b,c,d,e,f,g,h", 20_000, |random, _| {
        let (p, x) = (probability(random, -2.4, 0.7), [(); 8].map(|()| random.random_range(0..1_000u32)));
        let risk = p + if x[0] >= 776 && x[1] < 224 { 0.09 } else { 0.0 };
        format!("{p},{},{}", outcome(random, risk), x.iter().join(","))
    })
}

fn assert_found_in_four_files_of_five(make: fn(u64) -> String, conditions: [&str; 2]) {
    let is_found = |seed: &u64| {
        let slices = confirmed_slices(&context(&make(*seed), &BINARY));
        slices.iter().any(|slice| conditions.iter().all(|condition| slice.contains(condition)))
    };
    let found = (0..50).filter(is_found).count();
    println!("{conditions:?}: found in {found} of 50 files");
    assert!(found >= 40);
}

#[test]
fn a_slice_planted_on_a_label_and_a_number_is_found() {
    assert_found_in_four_files_of_five(planted, ["kind=k0", "size=over"]);
}

#[test]
fn a_slice_planted_on_two_numbers_is_found() {
    assert_found_in_four_files_of_five(planted_in_numbers, ["a=over", "b=up to"]);
}

#[test]
fn a_slice_is_reported_once_on_held_out_rows_and_reaches_the_overview() {
    let cx = context(&planted(1), &with(&[("group", "a")]));
    let slices = confirmed_slices(&cx);
    assert_eq!(slices.len(), 1, "{slices:?}");
    assert!((350.0..750.0).contains(&value(&cx, &format!("slices.rows {}", slices[0]))));
    assert!(words(&cx, Tab::Overview).contains("kind k0 and size over"));
}

#[test]
fn an_ignored_column_is_not_searched() {
    let slices = context(&planted(1), &with(&[("ignore", "size")])).section::<Slices>();
    assert_eq!(slices.searched, ["kind", "a", "b", "c", "d", "e", "f"]);
}

#[test]
fn overconfidence_with_no_mean_error_is_found_where_a_value_is_missing() {
    let csv = file(3, "p,y,x", 12_000, |random, row| {
        let (p, is_missing) = (probability(random, 0.0, 2.0), row % 7 == 0);
        let x = if is_missing { String::new() } else { format!("{:.3}", normal(random)) };
        format!("{p},{},{x}", outcome(random, if is_missing { sigmoid(logit(p) / 2.5) } else { p }))
    });
    assert_eq!(confirmed_slices(&context(&csv, &BINARY)), ["x=(missing)"]);
}

#[test]
fn hard_cases_of_a_calibrated_model_are_a_coverage_slice_only() {
    let csv = file(4, "p,y,g", 12_000, |random, row| {
        let p = if row % 5 == 0 { probability(random, 0.0, 0.3) } else { probability(random, -4.0, 0.5) };
        format!("{p},{},g{}", outcome(random, p), row % 5)
    });
    let cx = context(&csv, &BINARY);
    assert_eq!(cx.section::<CoverageSlices>().confirmed[0].conditions.key(), "g=g0");
    assert!(confirmed_slices(&cx).is_empty());
}

#[test]
fn identifiers_and_constants_are_not_searched() {
    let csv = file(5, "p,y,row,shuffled,name,year,amount", 2_000, |random, row| {
        let (p, amount) = (probability(random, 0.0, 1.0), random.random_range(0..50_000u32));
        format!("{p},{},{row},{},n{row},2018,{amount}", outcome(random, p), row * 7_919 % 20_011)
    });
    assert_eq!(context(&csv, &BINARY).section::<Slices>().searched, ["amount"]);
}
