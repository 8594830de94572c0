//! Error rates at a threshold.

use plumbline::report::subgroups::fairness;
use plumbline::stats::subgroups::{implied_fpr, implied_ppv, widest_gap};
use plumbline::stats::tails::wilson;
use plumbline::view::Tab;

use crate::common::{assert_near, context, figure, value, words};
use crate::simulated::*;

/// Both groups are exactly calibrated, with base rates of 56% and 26%.
const CALIBRATED: &str = "p,y,g,n\n.8,1,a,480\n.8,0,a,120\n.2,1,a,80\n.2,0,a,320\n\
                          .8,1,b,80\n.8,0,b,20\n.2,1,b,180\n.2,0,b,720\n";
const ROLES: [(&str, &str); 2] = [("group", "g"), ("count", "n")];

#[test]
fn rates_match_the_confusion_matrix_and_the_threshold_itself_is_positive() {
    let cx = context(CALIBRATED, &with(&[ROLES[0], ROLES[1], ("threshold", "0.8")]));
    assert_near(value(&cx, "subgroups.tpr g=a"), 480.0 / 560.0, 1e-12);
    assert_near(value(&cx, "subgroups.fpr g=b"), 20.0 / 740.0, 1e-12);
    assert_near(value(&cx, "subgroups.ppv g=b"), 0.8, 1e-12);
    assert_near(value(&cx, "subgroups.selection_rate g=a"), 0.6, 1e-12);
}

#[test]
fn the_default_threshold_is_the_base_rate_only_when_that_is_rare() {
    assert_eq!(value(&context(CALIBRATED, &with(&ROLES)), "subgroups.threshold"), 0.5);
    let rare = context("p,y,g,n\n.1,1,a,4\n.01,0,b,96\n", &with(&ROLES));
    assert_near(value(&rare, "subgroups.threshold"), 0.04, 1e-12);
}

#[test]
fn a_rate_with_no_cases_is_undefined_and_draws_are_left_out() {
    let cx = context("p,y,g\n.1,0,a\n.2,0,a\n.9,1,b\n.1,0,b\n.9,.5,b\n", &with(&ROLES[..1]));
    assert_eq!(figure(&cx, "subgroups.tpr g=a").note, "no positive outcomes");
    assert_eq!(figure(&cx, "subgroups.ppv g=a").note, "no positive decisions");
    assert_eq!(value(&cx, "subgroups.ppv g=b"), 1.0);
    assert!(words(&cx, Tab::Subgroups).contains("between 0 and 1: 1 row"));
}

#[test]
fn a_gap_between_two_groups_matches_statsmodels_newcombe_interval() {
    // confint_proportions_2indep(56, 70, 48, 80, method="newcomb")
    let (highest, lowest, gap) = widest_gap(&[wilson(48.0 / 80.0, 80.0), wilson(56.0 / 70.0, 70.0)]).unwrap();
    let (low, high) = gap.interval.unwrap();
    assert_eq!((highest, lowest), (1, 0));
    assert_near(low, 0.052_431_47, 1e-7);
    assert_near(high, 0.333_872_65, 1e-7);
}

#[test]
fn chouldechovas_identity_holds_in_every_group() {
    let fairness = fairness(&context(CALIBRATED, &with(&ROLES)));
    for (_, rates) in &fairness.as_ref().as_ref().unwrap().groups {
        let [base, tpr, fpr, ppv] =
            [&rates.base_rate, &rates.tpr, &rates.fpr, &rates.ppv].map(|rate| rate.clone().unwrap().value);
        assert_near(implied_fpr(base, ppv, tpr).unwrap(), fpr, 1e-12);
        assert_near(implied_ppv(base, tpr, fpr).unwrap(), ppv, 1e-12);
    }
    assert!(implied_fpr(0.9, 0.5, 0.9).is_err() && implied_fpr(0.5, 0.0, 0.0).is_err());
}

#[test]
fn the_conflict_is_stated_only_when_base_rates_differ() {
    let differing = words(&context(CALIBRATED, &with(&ROLES)), Tab::Subgroups);
    assert!(differing.contains("The base rate is 56.0% for g = a and 26.0% for g = b"), "{differing}");
    let alike =
        "p,y,g,n\n.8,1,a,80\n.8,0,a,20\n.2,0,a,80\n.2,1,a,20\n.8,1,b,80\n.8,0,b,20\n.2,0,b,80\n.2,1,b,20\n";
    assert!(words(&context(alike, &with(&ROLES)), Tab::Subgroups).contains("show no conflict"));
}

#[test]
fn calibrated_groups_have_the_error_rates_that_their_scores_imply() {
    let fairness = fairness(&context(CALIBRATED, &with(&ROLES)));
    for (_, rates) in &fairness.as_ref().as_ref().unwrap().groups {
        assert_near(rates.calibrated_tpr.clone().unwrap(), rates.tpr.clone().unwrap().value, 1e-12);
        assert_near(rates.calibrated_fpr.clone().unwrap(), rates.fpr.clone().unwrap().value, 1e-12);
    }
}
