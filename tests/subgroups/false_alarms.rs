//! A calibrated model must seldom have any group or slice flagged.

use plumbline::report::subgroups::CoverageSlices;

use crate::common::context;
use crate::simulated::*;

fn share_of_files_with_an_alarm(files: u64, rows_a_group: usize, centre: f64) -> f64 {
    let has_alarm = |seed: &u64| {
        let csv = file(*seed, "p,y,g,x", 40 * rows_a_group, |random, row| {
            let p = probability(random, centre, 1.0);
            format!("{p},{},g{},{:.2}", outcome(random, p), row % 40, normal(random))
        });
        let cx = context(&csv, &with(&[("group", "g")]));
        let coverage = cx.section::<CoverageSlices>();
        !(flagged_groups(&cx).is_empty() && confirmed_slices(&cx).is_empty() && coverage.confirmed.is_empty())
    };
    let alarms = (0..files).filter(has_alarm).count();
    println!("{rows_a_group} rows a group, logits around {centre}: alarms in {alarms} of {files} files");
    alarms as f64 / files as f64
}

#[test]
fn forty_groups_of_thirty_rows_with_two_percent_events() {
    assert!(share_of_files_with_an_alarm(400, 30, -4.35) <= 0.06);
}

#[test]
fn forty_groups_of_thirty_rows() {
    assert!(share_of_files_with_an_alarm(300, 30, -1.0) <= 0.06);
}

#[test]
fn forty_groups_of_two_hundred_rows() {
    assert!(share_of_files_with_an_alarm(150, 200, -1.0) <= 0.06);
}

#[test]
fn clusters_that_share_their_outcome() {
    let has_alarm = |seed: &u64| {
        let mut case = String::new();
        let csv = file(*seed, "p,y,g,c", 4_000, |random, row| {
            if row % 10 == 0 {
                let p = probability(random, -0.5, 1.0);
                case = format!("{p},{},g{},c{}", outcome(random, p), row / 10 % 8, row / 10);
            }
            case.clone()
        });
        !flagged_groups(&context(&csv, &with(&[("group", "g"), ("cluster", "c")]))).is_empty()
    };
    assert!((0..100).filter(has_alarm).count() <= 6);
}
