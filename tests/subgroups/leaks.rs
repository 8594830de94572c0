//! Columns that give the outcome away must not define groups or slices.

use plumbline::report::subgroups::{Slices, is_set_aside};
use plumbline::view::Tab;
use rand::RngExt;

use crate::common::{context, words};
use crate::simulated::*;

/// A calibrated model, with three columns that were filled in after the event and one that was not.
fn loans() -> String {
    file(1, "p,y,arrears,status,bailiff,region", 8_000, |random, row| {
        let p = probability(random, -1.0, 1.0);
        let y = outcome(random, p);
        let arrears = 1.5 * f64::from(y) + normal(random);
        let status = if outcome(random, [0.1, 0.7][usize::from(y)]) == 1 { "chased" } else { "quiet" };
        let bailiff = if y == 1 && random.random_bool(0.05) { "sent" } else { "unsent" };
        format!("{p},{y},{arrears:.2},{status},{bailiff},r{}", row % 4)
    })
}

#[test]
fn a_finding_on_a_suspect_column_carries_the_question() {
    let cx = context(&loans(), &BINARY);
    assert!(cx.section::<Slices>().set_aside.is_empty());
    assert!(flagged_groups(&cx).contains(&"status=chased".to_owned()));
    let said = words(&cx, Tab::Overview);
    assert!(said.contains("known when the prediction was made") && said.contains("Ignore status"));
    assert!(!plumbline::report::recalibration::selected(&cx).uses_groups());
}

#[test]
fn what_restates_the_outcome_is_set_aside_on_any_scale() {
    let csv = file(6, "p,y,loss,state", 4_000, |random, _| {
        let p = probability(random, -2.0, 1.0);
        let y = outcome(random, p);
        let is_right = (p > 0.5) == (y == 1);
        format!("{p},{y},{},{is_right}", (8.0 * f64::from(y) + normal(random)).exp())
    });
    let cx = context(&csv, &BINARY);
    assert!(is_set_aside(&cx, "loss") && is_set_aside(&cx, "state"));
    assert!(words(&cx, Tab::Subgroups).contains("Use loss anyway"));
}

#[test]
fn the_user_has_the_last_word() {
    let trusted =
        context(&loans(), &with(&[("trust", "arrears"), ("ignore", "status"), ("ignore", "bailiff")]));
    assert!(confirmed_slices(&trusted)[0].contains("arrears"));
    let named = context(&loans(), &with(&[("group", "status")]));
    assert!(!flagged_groups(&named).is_empty());
    assert!(words(&named, Tab::Subgroups).contains("can largely be read from status"));
}

#[test]
fn a_badly_served_group_is_no_leak() {
    let csv = file(2, "p,y,g", 6_000, |random, row| {
        let p = probability(random, -1.5, 0.7);
        format!("{p},{},g{}", outcome(random, p + if row % 3 == 0 { 0.25 } else { 0.0 }), row % 3)
    });
    assert_eq!(flagged_groups(&context(&csv, &BINARY)), ["g=g0"]);
}

#[test]
fn a_family_of_the_true_class_is_a_leak_but_one_of_the_predicted_class_is_not() {
    let csv = file(3, "truth,guess,confidence,true_family,guessed_family", 3_000, |random, _| {
        let (truth, confidence) = (random.random_range(0..6u32), probability(random, 1.5, 1.0));
        let guess =
            if outcome(random, confidence) == 1 { truth } else { (truth + random.random_range(1..6)) % 6 };
        format!("c{truth},c{guess},{confidence},f{},f{}", truth % 3, guess % 3)
    });
    let cx = context(&csv, &[("outcome", "truth"), ("predicted", "guess"), ("confidence", "confidence")]);
    assert!(is_set_aside(&cx, "true_family") && !is_set_aside(&cx, "guessed_family"));
}

#[test]
fn a_numbers_error_is_a_leak_but_what_drives_its_noise_is_not() {
    let csv = file(4, "m,y,miss,miss_size,noise", 4_000, |random, _| {
        let (mean, noise) = (10.0 * normal(random), random.random_range(0.2..3.0));
        let error: f64 = noise * normal(random);
        format!("{mean:.3},{:.3},{error:.3},{:.3},{noise:.3}", mean + error, error.abs())
    });
    assert_eq!(
        context(&csv, &[("mean", "m"), ("outcome", "y"), ("rival", "")]).section::<Slices>().set_aside,
        ["miss", "miss_size"]
    );
}

#[test]
fn a_group_where_the_model_already_expects_next_to_nothing_is_no_leak() {
    let csv = file(5, "p,y,stage", 20_000, |random, row| {
        if row % 10 == 0 {
            return "0.02,0,child".into();
        }
        let p = probability(random, 0.5, 1.0);
        format!("{p},{},adult", outcome(random, p))
    });
    assert!(!is_set_aside(&context(&csv, &BINARY), "stage"));
}
