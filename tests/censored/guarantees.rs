//! How often verdicts and intervals are wrong. Set `PLUMBLINE_FILES` to measure more finely, with `--nocapture`.

use plumbline::report::Context;
use plumbline::report::calibration::{Line, overall};
use plumbline::report::censored::uneven_censoring;
use plumbline::report::compare::Comparison;
use plumbline::report::subgroups::survey;
use plumbline::report::validation::{Measure, measures};
use plumbline::stats::tails::binomial_at_least;
use plumbline::stats::{Defined, Estimate};

use crate::cohorts::{COMPETING, Cohort, HORIZON, Patient, RARE, USUAL};
use crate::common::{assert_near, context};

fn files() -> u64 {
    std::env::var("PLUMBLINE_FILES").map_or(200, |files| files.parse().unwrap())
}

/// Fails if there are more than a rate of 5% gives 999 times in 1,000.
#[track_caller]
fn assert_rare(what: &str, count: usize) {
    println!("{what}: {count} of {}", files());
    assert!(binomial_at_least(count as u64, files(), 0.05) > 0.001, "{what}: {count} of {}", files());
}

fn is_flagged(cx: &Context) -> bool {
    overall(cx).unwrap().is_miscalibrated()
}

#[test]
fn with_two_rows_in_five_censored_a_sound_model_is_seldom_flagged() {
    let high = Cohort { rate: 0.3, leaving: 0.23, ..USUAL };
    let [small, large] = [150, 3000].map(|rows| Cohort { rows, ..USUAL });
    let cohorts = [
        ("usual", USUAL),
        ("small", small),
        ("large", large),
        ("competing", COMPETING),
        ("rare", RARE),
        ("high", high),
    ];
    for (name, cohort) in cohorts {
        let patients = Cohort { rows: 5000, ..cohort }.patients(0);
        let censored = patients.iter().filter(|own| own.status == 0 && own.time < HORIZON).count();
        assert_near(censored as f64 / 5000.0, 0.4, 0.03);
        assert_rare(name, (0..files()).filter(|&seed| is_flagged(&cohort.sound(seed))).count());
    }
}

#[test]
fn nor_is_one_whose_non_events_were_sampled_down() {
    let cohort = Cohort { rows: 2500, rate: 0.02, ..RARE };
    let flagged = (0..files()).filter(|&seed| {
        let line = |own: Patient| match (own.status == 1 && own.time <= HORIZON, own.noise[0] < 0.2) {
            (false, false) => String::new(),
            (is_case, _) => {
                format!("{:.4},{},{:.5},{}", own.time, own.status, own.risk, if is_case { 1 } else { 5 })
            }
        };
        is_flagged(&context(
            &cohort.csv(seed, "time,status,risk,w", line),
            &[("horizon", "5"), ("weight", "w")],
        ))
    });
    assert_rare("case-cohort", flagged.count());
}

#[test]
fn the_noise_floor_is_the_mean_ece_of_a_sound_model() {
    let (mut ece, mut noise) = (0.0, 0.0);
    for seed in 0..100 {
        let binned = COMPETING.sound(seed).binned().defined().unwrap().clone();
        (ece, noise) = (ece + binned.ece(), noise + binned.noise_mean());
    }
    assert_near(ece / noise, 1.0, 0.08);
}

#[test]
fn a_hazard_that_is_half_as_high_again_is_found() {
    let cohort = Cohort { rows: 1000, ..COMPETING };
    let is_found =
        |&seed: &u64| is_flagged(&cohort.context(seed, "risk", |own| own.scaled(1.5).to_string(), &[]));
    assert!((0..30).filter(is_found).count() >= 28);
}

#[test]
fn sound_groups_and_equal_models_are_seldom_told_apart() {
    let (mut groups, mut models) = (0, 0);
    for seed in 0..files() {
        let cells = |own: Patient| {
            let [a, b] = own.noise.map(|noise| own.scaled(0.75 + noise / 2.0));
            format!("{:.5},{a:.5},{b:.5},s{},{}", own.risk, own.row % 5, ["f", "m"][own.row % 2])
        };
        let given = |main, rival| [("probability", main), ("rival", rival), ("ignore", "c")];
        let [sound, noisy] = [given("c", ""), given("a", "b")]
            .map(|given| USUAL.context(seed, "c,a,b,site,sex", cells, &given));
        groups += usize::from(
            survey(&sound).defined().unwrap().groups.iter().any(|own| own.assessment.is_flagged()),
        );
        models +=
            usize::from(noisy.section::<Comparison>().rivals[0].overall.as_ref().unwrap().tells_apart());
    }
    assert_rare("groups", groups);
    assert_rare("models", models);
}

#[test]
fn intervals_hold_the_truth() {
    use Measure::*;
    let wanted = [
        Observed,
        ObservedExpected,
        Intercept,
        Slope,
        Auc,
        Concordance,
        Brier,
        ScaledBrier,
        Sensitivity,
        Ppv,
        NetBenefit,
    ];
    let cohort = Cohort { rows: 400, ..COMPETING };
    let estimates = |cohort: Cohort, seed: u64| {
        let found = measures(&cohort.context(
            seed,
            "risk",
            |own| format!("{:.5}", own.risk),
            &[("threshold", "0.3")],
        ));
        wanted.map(|measure| Option::as_ref(&found).unwrap().estimate(measure).unwrap())
    };
    let (truth, mut misses) = (estimates(Cohort { rows: 60_000, ..cohort }, 99_999), wanted.map(|_| 0));
    for seed in 0..files() {
        for (at, found) in estimates(cohort, seed).into_iter().enumerate() {
            let (low, high) = found.interval.unwrap();
            misses[at] += usize::from(!(low..=high).contains(&truth[at].value));
        }
    }
    wanted.into_iter().zip(misses).for_each(|(measure, misses)| assert_rare(&format!("{measure:?}"), misses));
}

#[test]
fn the_slope_recovers_a_known_distortion() {
    let flatter = |own: Patient| 1.0 - (-(-(1.0 - own.risk).ln()).powf(1.5)).exp();
    let cx = Cohort { rows: 8000, ..USUAL }.context(3, "risk", |own| flatter(own).to_string(), &[]);
    let Estimate { interval: Some((low, high)), .. } = cx.section::<Line>().slope.clone().unwrap() else {
        panic!()
    };
    assert!(low < 1.0 / 1.5 && 1.0 / 1.5 < high && high - low < 0.1, "{low} to {high}");
}

#[test]
fn censoring_that_follows_the_risk_gets_a_warning_and_other_censoring_none() {
    let cohort = Cohort { rows: 2000, ..USUAL };
    assert!(uneven_censoring(&Cohort { uneven: 1.0, ..cohort }.sound(1)).unwrap().takes_high_risks);
    assert_eq!((0..40).filter(|&seed| uneven_censoring(&cohort.sound(seed)).is_some()).count(), 0);
}

#[test]
fn a_fault_that_rounded_times_could_make_is_not_called_one() {
    let verdict = |round: fn(f64) -> f64, hazard: f64| {
        let line = |own: Patient| format!("{},{},{}", round(own.time), own.status, own.scaled(hazard));
        overall(&context(&Cohort { rows: 20_000, ..USUAL }.csv(1, "years,event,risk_5y", line), &[])).unwrap()
    };
    for round in [f64::floor, f64::ceil] {
        assert!(verdict(round, 1.0).may_be_rounding && !verdict(round, 1.0).is_miscalibrated());
        assert!(verdict(round, 1.6).is_miscalibrated() && verdict(round, 0.6).is_miscalibrated());
    }
}

#[test]
fn yearly_visits_are_as_coarse_in_months() {
    let line = |own: Patient| format!("{},{},{}", 12.0 * own.time.ceil(), own.status, own.risk);
    let cx = context(&Cohort { rows: 20_000, ..USUAL }.csv(1, "months,event,risk_5y", line), &[]);
    assert!(overall(&cx).unwrap().may_be_rounding);
}

#[test]
fn risks_that_are_rounded_to_zero_do_not_decide_the_slope() {
    let slope = |steps: f64| {
        let cx = Cohort { rows: 20_000, rate: 0.02, ..USUAL }.context(
            1,
            "risk",
            |own| ((own.risk * steps).round() / steps).to_string(),
            &[],
        );
        crate::common::value(&cx, "calibration.slope")
    };
    assert_near(slope(20.0), slope(1e6), 0.06);
}

#[test]
fn the_overview_names_a_site_that_is_never_followed_to_the_horizon() {
    let line = |own: Patient| match own.row % 5 {
        0 => format!("{},{},{},B", own.time.min(2.0), own.status * usize::from(own.time < 2.0), own.risk),
        _ => format!("{},{},{},A", own.time, own.status, own.risk),
    };
    let cx = context(&Cohort { rows: 6000, ..USUAL }.csv(1, "years,event,risk_5y,site", line), &[]);
    let said = crate::common::words(&cx, plumbline::view::Tab::Overview);
    assert!(said.contains("Cannot tell for site = B") && !said.contains("Nothing needs mending"));
}
