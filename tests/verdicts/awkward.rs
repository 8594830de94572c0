//! Files whose fault hides in an average, and sound files whose rows depend on each other.

use plumbline::report::subgroups::survey;
use plumbline::stats::calibration::Grade;
use plumbline::stats::random::{Generator, generator};
use plumbline::stats::sigmoid;
use plumbline::stats::tails::normal_above;
use plumbline::view::Tab;
use rand::RngExt;

use crate::common::{context, value, words};
use crate::worlds::{grade, normal};

fn file(
    header: &str,
    rows: usize,
    seed: u64,
    line: &mut dyn FnMut(usize, &mut Generator) -> Vec<String>,
) -> String {
    let mut random = generator(seed, header);
    (0..rows).fold(format!("{header}\n"), |text, row| text + &line(row, &mut random).join(",") + "\n")
}

#[test]
fn each_fault_gets_its_own_words() {
    type Line = fn(usize, f64, f64, f64) -> Vec<f64>;
    let cases: [(&str, &str, Line); 33] = [
        ("y_prob,y_true", "Well calibrated", |_, x, e, _| {
            let p = sigmoid(1.5 * x - 2.0);
            vec![(10.0 * p).round() / 10.0, f64::from(normal_above(e) < p)]
        }),
        ("y_pred,lower_99,upper_99,y_true", "too wide", |_, x, e, _| {
            vec![9.0 * x, 9.0 * x - 200.0, 9.0 * x + 200.0, 9.0 * x + e]
        }),
        ("y_pred,y_true", "little or no better than the mean", |_, x, e, _| {
            vec![9.0 + 0.1 * x, 9.0 + 0.1 * x + e]
        }),
        ("lower_90,upper_90,y_true", "its very highest predictions", |_, x, e, _| {
            vec![9.0 * x - 1.645, 9.0 * x + 1.645, 9.0 * x + e * if x > 2.3 { 4.0 } else { 1.0 }]
        }),
        ("lower_90,upper_90,y_true", "its very narrowest intervals", |row, x, e, _| {
            let reach = if row % 90 == 0 { 0.0 } else { 1.67 };
            vec![9.0 * x - reach, 9.0 * x + reach, 9.0 * x + e]
        }),
        ("y_pred,sd,y_true", "very large errors", |row, x, e, _| {
            vec![9.0 * x, 1.0, 9.0 * x + if row % 80 == 0 { 5.0 * e.signum() } else { e }]
        }),
        ("q10,q50,q90,y_true", "intervals are too wide", |row, x, e, _| {
            let sun = f64::from(row % 2 == 0) * (0.3 * x).exp();
            vec![15.0 * sun, 20.0 * sun, 25.0 * sun, (20.0 + e) * sun]
        }),
        ("y_pred,y_true", "Far off for its highest", |_, x, e, _| {
            vec![9.0 * x, 9.0 * x + e - if x > 2.3 { 1.8 } else { 0.0 }]
        }),
        ("lower_90,upper_90,y_true", "Far off for its highest", |_, x, e, _| {
            vec![9.0 * x - 1.645, 9.0 * x + 1.645, 9.0 * x + e - if x > 2.4 { 3.0 } else { 0.0 }]
        }),
        ("q10,q50,q90,y_true", "the mean outcome would do about as well", |_, x, e, _| {
            vec![0.05 * x - 1.2816, 0.05 * x, 0.05 * x + 1.2816, e]
        }),
        ("y_pred,y_true", "a few rows make most", |row, x, e, _| {
            vec![(50.0 + x) * if row % 700 == 0 { 100.0 } else { 1.0 }, 50.0 + x + e]
        }),
        ("y_prob,y_true", "its middling predictions", |row, x, e, _| {
            let (p, truth) = match row % 30 {
                0 => (0.5 + 0.05 * x, 0.15),
                1..4 => (0.99, 0.99),
                _ => (0.01, 0.01),
            };
            vec![p, f64::from(normal_above(e) < truth)]
        }),
        ("lower_90,upper_90,y_true", "Well calibrated", |_, x, e, _| {
            let of = |z: f64| (0.6 * x).exp() * (z.exp() - 0.5_f64.exp());
            vec![of(-1.645), of(1.645), of(e)]
        }),
        ("y_pred,y_true", "no better than the mean", |_, x, e, _| {
            vec![50.0 + 0.05 * x, 50.0 + 0.1 * x + 10.0 * e]
        }),
        ("y_prob,y_true", "its lowest predictions", |row, x, e, _| {
            let p = if row % 10 == 0 { 0.0 } else { 0.3 + 0.01 * x };
            vec![p, f64::from(normal_above(e) < p.max(0.04))]
        }),
        ("y_prob,y_true", "its lowest predictions", |row, _, e, _| {
            let (p, truth) = if row % 4 == 0 { (0.3, 0.3) } else { (0.002, 0.01) };
            vec![p, f64::from(normal_above(e) < truth)]
        }),
        ("y_pred,sd,y_true", "not Gaussian", |_, x, e, _| {
            vec![9.0 * x, 1.0, 9.0 * x - normal_above(e).ln() - 1.0]
        }),
        ("q01,q50,q99,y_true", "at some of the levels", |_, x, e, _| {
            vec![9.0 * x - 1.85, 9.0 * x, 9.0 * x + 3.5, 9.0 * x + e]
        }),
        ("y_pred,y_true", "unless they are medians", |_, x, e, _| vec![9.0 * x, 9.0 * x + e.exp() - 1.0]),
        ("predicted,confidence,label", "but not for predicted", |row, x, e, _| {
            let p = 0.55 + 0.3 * normal_above(x);
            let is_right = normal_above(e) < p + if row % 2 == 0 { 0.1 } else { -0.1 };
            vec![(row % 4) as f64, p, ((row + usize::from(!is_right)) % 4) as f64]
        }),
        ("y_pred,y_true", "run too low", |_, x, e, _| vec![0.1 + x / 99.0, if e > 1.5 { 2.0 } else { 0.0 }]),
        ("y_pred,sd,y_true", "very large errors", |row, x, e, _| {
            vec![9.0 * x, 1.0, 9.0 * x + if row % 99 == 0 { 15.0 * e } else { e }]
        }),
        ("y_prob,y_true", "its highest predictions", |row, x, e, _| {
            let p = if row % 50 == 0 { 0.7 } else { sigmoid(x - 2.0).min(0.4) };
            vec![p, f64::from(normal_above(e) < p.min(0.4))]
        }),
        ("member_0,member_1,member_2,y_true", "Too few rows", |row, x, e, other| {
            let mut random = generator(row as u64, "draws");
            [other, normal(&mut random), normal(&mut random), e].map(|noise| 30.0 * x + noise).to_vec()
        }),
        ("y_pred,y_true", "Biased at some levels", |_, x, e, _| vec![x, x + 0.5 * (x * x - 1.0) + e]),
        ("y_pred,y_true", "one row makes most", |row, x, e, _| {
            vec![x + 2.0, if row == 5 { 9e3 } else { x + e }]
        }),
        ("y_pred,y_true", "run too low", |_, x, e, _| {
            vec![2.0 + x / 9.0, if e > 1.645 { 80.0 } else { 0.0 }]
        }),
        ("lower_90,upper_90,y_true", "too high", |_, x, e, _| {
            vec![9.0 * x + 0.4, 9.0 * x + 3.7, 9.0 * x + e]
        }),
        ("lower_90,upper_90,y_true", "too wide, and others too narrow", |_, x, e, other| {
            let reach = if other > 0.0 { 1.28 } else { 4.0 };
            vec![9.0 * x - reach, 9.0 * x + reach, 9.0 * x + e]
        }),
        ("q10,q50,q90,y_true", "run backwards", |_, x, e, _| {
            vec![-5.0 * x - 1.3, -5.0 * x, 1.3 - 5.0 * x, 5.0 * x + e]
        }),
        ("q10,q50,q90,y_true", "No better than the mean", |_, x, e, _| vec![x - 0.3, x, x + 0.3, e]),
        ("q10,q50,q90,y_true", "no better than the mean", |_, _, e, _| vec![-1.2816, 0.0, 1.2816, e]),
        ("confidence,correct", "overconfident", |row, _, e, _| {
            vec![[0.8, 0.9, 0.95, 1.0][row % 4], f64::from(e < 0.52)]
        }),
    ];
    for (header, said, line) in cases {
        let csv = file(header, 6000, 1, &mut |row, random| {
            line(row, normal(random), normal(random), normal(random)).iter().map(f64::to_string).collect()
        });
        let roles: &[(&str, &str)] = match header {
            "y_pred,y_true" => &[("mean", "y_pred"), ("outcome", "y_true")],
            _ => &[],
        };
        let text = words(&context(&csv, roles), Tab::Overview);
        assert!(text.contains(said), "{said}: {}", &text[..text.len().min(400)]);
    }
}

/// Forty entities whose fifty rows share most of their luck. Some rows do not name theirs.
#[test]
fn entities_are_found_under_any_name_and_with_gaps() {
    for name in ["patient_id", "slide"] {
        let alarms = (0..20).filter(|&seed| {
            let mut luck = 0.0;
            let csv = file(&format!("{name},y_prob,y_true"), 2000, seed, &mut |row, random| {
                luck = if row % 50 == 0 { normal(random) } else { luck };
                let (p, draw) = (sigmoid(normal(random)), normal_above(0.8 * luck + 0.6 * normal(random)));
                let id = if row % 999 == 7 { String::new() } else { format!("E{}", row / 50) };
                vec![id, p.to_string(), u8::from(draw < p).to_string()]
            });
            let cx = context(&csv, &[]);
            assert_eq!(value(&cx, "data.rows"), 2000.0);
            grade(&cx) >= Grade::Miscalibrated
        });
        assert!(alarms.count() <= 2, "{name}");
    }
}

#[test]
fn errors_that_persist_flag_no_season_unless_one_is_off() {
    let flagged = |shift: f64, memory: f64| {
        let is_flagged = |&seed: &u64| {
            let mut luck = 0.0;
            let csv = file("date,season,y_prob,y_true", 2000, seed, &mut |row, random| {
                luck = memory * luck + (1.0 - memory * memory).sqrt() * normal(random);
                let (date, season) =
                    (jiff::civil::date(2020, 1, 1) + jiff::Span::new().days(row as i64), row / 91 % 4);
                let z: f64 = random.random_range(-2.0..2.0);
                let is_event = normal_above(luck) < sigmoid(z + if season == 0 { shift } else { 0.0 });
                vec![
                    date.to_string(),
                    format!("S{season}"),
                    sigmoid(z).to_string(),
                    u8::from(is_event).to_string(),
                ]
            });
            let cx = context(&csv, &[]);
            (*survey(&cx)).as_ref().unwrap().groups.iter().any(|group| group.assessment.is_flagged())
        };
        (0..20).filter(is_flagged).count()
    };
    assert!(flagged(0.0, 0.9) <= 2, "{}", flagged(0.0, 0.9));
    assert_eq!(flagged(1.0, 0.0), 20);
}

/// One non-event in ten is kept, and weighted up. Both statistics are then standard under a calibrated model.
#[test]
fn weights_that_follow_the_outcome_leave_the_unbinned_tests_their_scale() {
    let squares = (0..60).map(|seed| {
        let csv = file("p,y,sample_weight", 600, seed, &mut |_, random| loop {
            let p = sigmoid(normal(random) - 3.0);
            match random.random_bool(p) {
                true => break vec![p.to_string(), "1".into(), "1".into()],
                false if random.random_bool(0.1) => break vec![p.to_string(), "0".into(), "10".into()],
                false => {}
            }
        });
        value(&context(&csv, &[("probability", "p"), ("outcome", "y")]), "calibration.spiegelhalter_z")
            .powi(2)
    });
    let variance = squares.sum::<f64>() / 60.0;
    assert!((0.6..1.5).contains(&variance), "{variance}");
}

#[test]
fn a_dozen_clusters_raise_no_alarm_about_sound_intervals() {
    let alarms = (0..60).filter(|&seed| {
        let mut luck = 0.0;
        let csv = file("patient_id,lower_90,upper_90,y_true", 1200, seed, &mut |row, random| {
            luck = if row % 100 == 0 { normal(random) } else { luck };
            let x = (row / 100) as f64 * 5.0 + normal(random);
            let y = x + 0.8 * luck + 0.6 * normal(random);
            [(row / 100) as f64, x - 1.645, x + 1.645, y].map(|cell| cell.to_string()).to_vec()
        });
        grade(&context(&csv, &[("cluster", "patient_id")])) >= Grade::Miscalibrated
    });
    let alarms = alarms.count();
    assert!(alarms <= 5, "{alarms}");
}

#[test]
fn a_flag_for_coverage_is_no_group() {
    let csv = file("lower_90,upper_90,y_true,status", 2000, 1, &mut |_, random| {
        let (x, error) = (9.0 * normal(random), normal(random));
        let status = if error.abs() < 1.645 { "within" } else { "outside" };
        vec![(x - 1.645).to_string(), (x + 1.645).to_string(), (x + error).to_string(), status.into()]
    });
    assert!(!words(&context(&csv, &[]), Tab::Overview).contains("status outside"));
}

/// Stores that each have their own runs of errors, and stores that share each day's.
#[test]
fn a_panel_of_sound_series_raises_no_alarm() {
    for (stores, days, memory, shared) in [(10, 400, 0.7_f64, 0.0), (100, 30, 0.0, 0.5)] {
        let alarms = (0..20).filter(|&seed| {
            let (mut own, mut shock) = (vec![0.0; stores], 0.0);
            let levels: Vec<f64> =
                (0..stores).map(|at| shared * normal(&mut generator(seed, &at.to_string()))).collect();
            let csv = file("date,store_id,y_pred,y_true", stores * days, seed, &mut |row, random| {
                let (store, date) = (
                    row % stores,
                    jiff::civil::date(2020, 1, 1) + jiff::Span::new().days((row / stores) as i64),
                );
                shock = if store == 0 { shared * normal(random) } else { shock };
                own[store] = memory * own[store] + (1.0 - memory * memory).sqrt() * normal(random);
                let x = 9.0 * normal(random);
                vec![
                    date.to_string(),
                    format!("S{store}"),
                    x.to_string(),
                    (x + own[store] + shock + levels[store]).to_string(),
                ]
            });
            let cx = context(&csv, &[]);
            let is_flagged =
                (*survey(&cx)).as_ref().unwrap().groups.iter().any(|group| group.assessment.is_flagged());
            is_flagged || grade(&cx) >= Grade::Miscalibrated
        });
        let alarms = alarms.count();
        assert!(alarms <= 3, "{stores} stores: {alarms}");
    }
}

#[test]
fn a_filter_on_the_score_does_not_make_a_model_useless() {
    let csv = file("y_prob,y_true", 8000, 1, &mut |_, random| {
        let p = sigmoid(1.5 * normal(random));
        vec![p.to_string(), u8::from(random.random_bool(p)).to_string()]
    });
    assert!(!words(&context(&csv, &[("where", "y_prob=0.4..0.5")]), Tab::Overview).contains("than chance"));
}

#[test]
fn a_column_made_from_outcome_and_decision_is_no_weak_group() {
    let csv = file("y_prob,y_true,gain", 1200, 1, &mut |_, random| {
        let p = sigmoid(1.5 * normal(random));
        let y = random.random_bool(p);
        let gain = [[0.0, 0.0], [-0.3, 1.0]][usize::from(p > 0.4)][usize::from(y)];
        vec![p.to_string(), u8::from(y).to_string(), gain.to_string()]
    });
    assert!(!words(&context(&csv, &[]), Tab::Overview).contains("gain"));
}

#[test]
fn probabilities_that_are_rounded_to_zero_raise_no_alarm() {
    let alarms = (0..40).filter(|&seed| {
        let csv = file("y_prob,y_true", 5000, seed, &mut |_, random| {
            let p = sigmoid(1.3 * normal(random) - 4.2);
            vec![format!("{p:.2}"), u8::from(random.random_bool(p)).to_string()]
        });
        words(&context(&csv, &[]), Tab::Overview).contains("its lowest predictions")
    });
    assert_eq!(alarms.count(), 0);
}

/// Poisson quantiles at these levels, and an outcome whose mean is `factor` times theirs.
fn counts(header: &str, levels: &[f64], factor: f64) -> String {
    use statrs::distribution::{DiscreteCDF, Poisson};
    file(header, 5000, 1, &mut |_, random| {
        let mean = (0.8 * normal(random)).exp();
        let quantile = |mean: f64, level: f64| {
            (0..).find(|&k| Poisson::new(mean).unwrap().cdf(k) >= level).unwrap().to_string()
        };
        levels
            .iter()
            .map(|&level| quantile(mean, level))
            .chain([quantile(factor * mean, random.random())])
            .collect()
    })
}

#[test]
fn ties_neither_misname_a_fault_nor_vouch_for_a_width() {
    let low = counts("q05,q10,q25,q50,q75,q90,q95,actual", &[0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95], 1.5);
    assert!(words(&context(&low, &[]), Tab::Overview).contains("predictions run too low"));
    let wide = counts("lower_90,upper_90,actual", &[0.05, 0.95], 0.5);
    assert!(!words(&context(&wide, &[]), Tab::Overview).contains("Well calibrated"));
}

#[test]
fn intervals_that_fail_only_on_the_files_test_rows_get_no_all_clear() {
    let csv = file("lower_90,upper_90,y_true,split", 8000, 1, &mut |row, random| {
        let (x, (spread, side)) =
            (9.0 * normal(random), if row % 8 == 0 { (1.25, "test") } else { (0.97, "calibration") });
        vec![
            (x - 1.645).to_string(),
            (x + 1.645).to_string(),
            (x + spread * normal(random)).to_string(),
            side.into(),
        ]
    });
    assert!(words(&context(&csv, &[]), Tab::Overview).contains("The test rows are miscalibrated"));
}

#[test]
fn certainties_that_fail_get_no_all_clear_unless_they_were_rounded() {
    let csv = file("y_prob,y_true", 6000, 1, &mut |_, random| {
        let p = sigmoid(3.0 * normal(random));
        vec![if p < 0.05 { 0.0 } else { p }.to_string(), u8::from(random.random_bool(p)).to_string()]
    });
    assert!(words(&context(&csv, &[]), Tab::Overview).contains("Miscalibrated for its lowest predictions"));
}

#[test]
fn a_fix_for_everyone_is_not_advised_for_one_groups_fault_or_a_slipped_join() {
    let csv = file("y_prob,y_true,site", 5000, 1, &mut |row, random| {
        let (p, is_bad) = (sigmoid(normal(random) - 2.4), row % 12 == 0);
        vec![
            p.to_string(),
            u8::from(random.random_bool(if is_bad { 0.94 } else { p })).to_string(),
            if is_bad { "D" } else { ["A", "B"][row % 2] }.into(),
        ]
    });
    assert!(words(&context(&csv, &[]), Tab::Recalibrate).contains("would spoil the other rows"));
    let csv = file("y_prob,y_true", 5000, 1, &mut |row, random| {
        let [p, other] = [(); 2].map(|()| sigmoid(1.5 * normal(random)));
        vec![p.to_string(), u8::from(random.random_bool(if row < 600 { p } else { other })).to_string()]
    });
    assert!(words(&context(&csv, &[]), Tab::Overview).contains("how outcomes were joined"));
}

fn event(random: &mut Generator, p: f64) -> String {
    u8::from(random.random_bool(p.clamp(0.0, 1.0))).to_string()
}

#[test]
fn a_lookup_table_is_judged_value_by_value() {
    let is_faulted = |seed: u64, noise: f64| {
        let mut random = generator(seed, "cells");
        let errors: Vec<f64> = (0..150).map(|_| noise * normal(&mut random)).collect();
        let csv = file("y_prob,y_true", 5000, seed, &mut |row, random| {
            let p = 0.2 + 0.004 * (row % 150) as f64;
            vec![p.to_string(), event(random, p + errors[row % 150])]
        });
        plumbline::report::calibration::overall(&context(&csv, &[])).unwrap().by_value.is_some()
    };
    assert!((0..5).filter(|&seed| is_faulted(seed, 0.08)).count() >= 3);
    assert!((0..20).all(|seed| !is_faulted(seed, 0.0)));
}

#[test]
fn numbered_hospitals_are_clusters() {
    let csv = file("hospital,y_prob,y_true", 4500, 1, &mut |row, random| {
        let (site, z) = (row % 30, normal(random));
        vec![
            site.to_string(),
            sigmoid(z).to_string(),
            event(random, sigmoid(z + 0.25 * (site * 7 % 9) as f64 - 1.0)),
        ]
    });
    assert!(context(&csv, &[]).predictions.cluster.is_some());
}

#[test]
fn no_shift_is_advised_for_one_groups_bias() {
    let csv = file("y_pred,y_true,region", 5000, 1, &mut |row, random| {
        let (x, is_rural) = (50.0 + 9.0 * normal(random), row % 10 == 0);
        vec![
            x.to_string(),
            (x + 3.0 * normal(random) + 5.0 * f64::from(is_rural)).to_string(),
            if is_rural { "rural" } else { "urban" }.into(),
        ]
    });
    assert!(words(&context(&csv, &[]), Tab::Recalibrate).contains("one group makes the bias"));
}

#[test]
fn the_scores_of_a_match_are_no_weak_group() {
    let csv = file("home_win_prob,home_pts,away_pts,home_win", 4000, 1, &mut |_, random| {
        let (edge, away) = (normal(random), (100.0 + 10.0 * normal(random)).round());
        let margin = (10.0 * (edge + normal(random))).floor();
        let margin = margin + f64::from(margin >= 0.0);
        [normal_above(-edge), away + margin, away, f64::from(margin > 0.0)].map(|own| own.to_string()).into()
    });
    let text = words(&context(&csv, &[]), Tab::Overview);
    assert!(!text.contains("_pts"), "{text}");
}

#[test]
fn a_bad_year_of_quarters_fails_the_backtest() {
    let csv = file("quarter,grade,pd,obligors,defaults", 48, 1, &mut |row, _| {
        let (quarter, pd) = (row / 3, [0.01, 0.05, 0.2][row % 3]);
        let defaults = 1000.0 * pd * if quarter < 12 { 1.0 } else { 2.0 };
        vec![
            format!("{}Q{}", 2020 + quarter / 4, 1 + quarter % 4),
            ["A", "B", "C"][row % 3].into(),
            pd.to_string(),
            "1000".into(),
            defaults.to_string(),
        ]
    });
    assert!(words(&context(&csv, &[]), Tab::Overview).contains("Risk is understated"));
}

#[test]
fn a_fallback_probability_is_tested_alone() {
    let spike = |seed: u64, chance: f64| {
        let csv = file("y_prob,y_true", 8000, seed, &mut |row, random| {
            let p = random.random_range(0.05..0.95);
            let (p, chance) = if row % 40 == 0 { (0.5, chance) } else { (p, p) };
            vec![p.to_string(), event(random, chance)]
        });
        plumbline::report::calibration::overall(&context(&csv, &[])).unwrap()
    };
    assert!((0..5).all(|seed| spike(seed, 0.3).is_miscalibrated()));
    assert!((0..20).all(|seed| spike(seed, 0.5).spike.is_none()));
}

#[test]
fn opposite_errors_in_one_bin_are_found() {
    let scorecard = |seed: u64, error: f64| {
        file("y_prob,y_true", 10_000, seed, &mut |row, random| {
            let (p, sign) = [(0.05, 0.0), (0.21, 1.0), (0.26, -1.0), (0.45, 0.0), (0.7, 0.0)][row % 5];
            vec![p.to_string(), event(random, p + sign * error)]
        })
    };
    let is_found = |csv: String| {
        plumbline::report::calibration::overall(&context(&csv, &[])).unwrap().by_value.is_some()
    };
    assert!((0..5).all(|seed| is_found(scorecard(seed, 0.12))));
    assert!((0..20).all(|seed| !is_found(scorecard(seed, 0.0))));
}

#[test]
fn a_shuffled_panel_is_clustered_under_any_name() {
    let mut random = generator(1, "stays");
    let stays: Vec<(f64, String)> = (0..600)
        .map(|_| sigmoid(normal(&mut random)))
        .collect::<Vec<_>>()
        .into_iter()
        .map(|p| (p, event(&mut random, p)))
        .collect();
    let csv = file("encounter,y_prob,y_true", 4000, 1, &mut |_, random| {
        let stay = random.random_range(0..stays.len());
        let p = stays[stay].0 * random.random_range(0.99..1.0);
        vec![(10_000 + stay).to_string(), p.to_string(), stays[stay].1.clone()]
    });
    assert!(context(&csv, &[]).predictions.cluster.is_some());
}

#[test]
fn zeros_at_night_are_no_copies_and_repeated_folds_are() {
    let solar = file("y_pred,y_true", 2000, 1, &mut |row, random| {
        let sun = if row % 2 == 0 { 0.0 } else { random.random_range(50.0..900.0) };
        vec![sun.to_string(), (sun * (1.0 + 0.1 * normal(random))).to_string()]
    });
    assert!(context(&solar, &[]).predictions.cluster.is_none());
    let folds = |cases: usize| {
        file("fold,y_pred,y_true", 1500, 1, &mut |row, random| {
            let case = row % cases;
            let centre = case as f64 / 7.0;
            let predicted = centre + (case * 37 % 11) as f64 - 5.0 + 0.1 * normal(random);
            vec![(row / 100).to_string(), predicted.to_string(), centre.to_string()]
        })
    };
    assert!(context(&folds(300), &[]).predictions.cluster.is_some());
    assert!(context(&folds(1500), &[]).predictions.cluster.is_none());
}

#[test]
fn slight_predictions_can_run_backwards() {
    let csv = file("y_pred,y_true", 20_000, 1, &mut |_, random| {
        let x = normal(random);
        vec![(-0.04 * x).to_string(), (0.1 * x + normal(random)).to_string()]
    });
    assert!(words(&context(&csv, &[]), Tab::Overview).contains("backwards"));
}

#[test]
fn bounds_that_name_their_tails_are_held_to_them() {
    let is_faulted = |header: &str| {
        let csv = file(header, 5000, 1, &mut |_, random| {
            let centre = 5.0 * normal(random);
            [centre - 4.0, centre + 1.2816, centre + normal(random)].map(|own| own.to_string()).to_vec()
        });
        grade(&context(&csv, &[])) >= Grade::Miscalibrated
    };
    assert!(is_faulted("lower_5,upper_95,y_true") && !is_faulted("lower_90,upper_90,y_true"));
}

#[test]
fn one_bad_store_among_many_is_a_weak_group_and_no_cluster() {
    let csv = file("store,y_pred,y_true", 8000, 1, &mut |row, random| {
        let x = 20.0 * normal(random);
        let y = x + 5.0 * normal(random) + if row % 40 == 7 { 10.0 } else { 0.0 };
        vec![format!("S{}", row % 40), x.to_string(), y.to_string()]
    });
    let cx = context(&csv, &[("group", "store")]);
    assert!(cx.predictions.cluster.is_none() && words(&cx, Tab::Overview).contains("S7"));
}
