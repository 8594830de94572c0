//! The samples teach what their titles promise, with no settings.

use plumbline::view::Tab;

use crate::common::{assert_near, sample, value, words};
use crate::simulated::failures;

#[test]
fn credit_hides_young_applicants_on_low_incomes() {
    let cx = sample("credit", &[]);
    assert_near(value(&cx, "calibration.ece"), 0.02, 0.005);
    assert_near(value(&cx, "subgroups.ece age=18-25 & income=low"), 0.09, 0.005);
    assert_eq!(failures(&cx), ["age=18-25 & income=low"]);
    assert!(words(&cx, Tab::Overview).contains("but not for age 18-25 and income low"));
}

#[test]
fn rare_defaults_are_understated_for_every_product_alike() {
    let cx = sample("rare-defaults", &[]);
    assert_near(value(&cx, "calibration.observed_expected"), 2.0, 0.2);
    assert!(failures(&cx).is_empty());
}

#[test]
fn digits_are_overconfident() {
    assert!(words(&sample("digits", &[]), Tab::Overview).to_lowercase().contains("overconfident"));
}
