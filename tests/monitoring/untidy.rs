//! Faults that hide from the usual rules: on some days, in one group, in the intervals, or in rows with no prediction.

use plumbline::report::Context;
use plumbline::report::monitoring::{Changes, NextStep, next_step};
use plumbline::stats::random::{Generator, generator};
use plumbline::view::Tab;

use crate::common::{context, value, words};
use crate::logs::{date, forecast, log, normal, with};

#[test]
fn a_fault_on_weekends_is_no_noise() {
    // The first day is a Thursday.
    let csv = log(1, "p,y", (116, 100), |random, day| {
        let z = 1.2 * normal(random) - 1.0;
        forecast(random, z, if [2, 3].contains(&(day % 7)) { z + 1.1 } else { z })
    });
    let cx = context(&csv, &with(&[]));
    assert!(value(&cx, "monitoring.alert") > 0.0);
    let text = words(&cx, Tab::Monitor);
    assert!(text.contains("highest on Saturdays") || text.contains("highest on Sundays"), "{text}");
}

#[test]
fn intervals_that_grow_far_too_wide_are_a_change() {
    let csv = log(1, "mean,sd,actual", (120, 60), |random, day| {
        let mean = 100.0 + 20.0 * normal(random);
        format!("{mean},{},{}", if day < 80 { 5 } else { 20 }, mean + 5.0 * normal(random))
    });
    assert!(words(&context(&csv, &[]), Tab::Monitor).contains("have become too wide"));
}

#[test]
fn a_group_that_is_stuck_gets_no_refit() {
    let csv = log(1, "p,y,channel", (120, 100), |random, day| {
        let (z, is_app) = (1.2 * normal(random) - 1.0, normal(random) > 0.4);
        let cells = forecast(random, if is_app && day >= 80 { 0.0 } else { z }, z);
        format!("{cells},{}", if is_app { "app" } else { "web" })
    });
    let text = words(&context(&csv, &with(&[])), Tab::Monitor);
    assert!(text.contains("stuck for channel app") && !text.contains("Refit on recent rows"), "{text}");
}

fn sound(is_scored: impl Fn(usize) -> bool) -> String {
    log(1, "p,y", (120, 100), |random, day| {
        let z = normal(random);
        if is_scored(day) { forecast(random, z, z) } else { ",1".into() }
    })
}

#[test]
fn predictions_that_have_stopped_raise_a_warning() {
    let alert = |csv: &str| value(&context(csv, &with(&[])), "monitoring.alert");
    assert_eq!(alert(&sound(|day| day < 118)), 1.0);
    assert_eq!(alert(&sound(|day| !(60..70).contains(&day))), 0.0);
}

#[test]
fn a_mistyped_year_is_not_the_newest_row() {
    let metrics = |csv: &str| {
        let text = plumbline::export::download(&context(csv, &with(&[])), "prometheus").unwrap().text;
        text.lines().find(|line| line.starts_with("plumbline_latest_prediction")).unwrap().to_owned()
    };
    let clean = sound(|_| true);
    assert_eq!(metrics(&clean.replacen("2026", "2062", 1)), metrics(&clean));
}

#[test]
fn a_step_within_a_window_is_one_change() {
    let csv = log(1, "prediction,actual", (120, 60), |random, day| {
        let mean = 100.0 + 20.0 * normal(random);
        format!("{mean},{}", mean + 5.0 * normal(random) + if day < 77 { 0.0 } else { 15.0 })
    });
    let found = context(&csv, &[("window", "week")]).section::<Changes>();
    assert_eq!(found.0.iter().filter(|(_, change)| change.start >= 10).count(), 1, "{:?}", found.0);
}

#[test]
fn a_fallback_score_is_a_stuck_model() {
    let csv = log(1, "p,y", (120, 100), |random, day| {
        let z = 1.2 * normal(random) - 1.0;
        let given = if day >= 100 && normal(random) > 0.4 { -0.8 } else { z };
        forecast(random, given, z)
    });
    assert_eq!(value(&context(&csv, &with(&[])), "monitoring.alert"), 2.0);
}

#[test]
fn a_sparse_log_need_not_wait_three_weeks_for_a_wrecked_model() {
    let csv = log(1, "prediction,actual", (90, 50), |random, day| {
        let mean = 100.0 + 20.0 * normal(random);
        format!("{mean},{}", mean + 5.0 * normal(random) + if day < 82 { 0.0 } else { 50.0 })
    });
    assert_eq!(value(&context(&csv, &[]), "monitoring.alert"), 2.0);
}

#[test]
fn outcomes_that_come_late_by_their_size_or_their_kind_raise_nothing() {
    use plumbline::report::monitoring::{NextStep, next_step};
    use rand::RngExt;
    let slow = (0..8).filter(|&seed| {
        let csv = log(seed, "predicted_days,actual_days", (120, 120), |random, day| {
            let mean = (2.8 + 0.3 * normal(random)).exp();
            let taken = -mean / 2.0 * (random.random::<f64>() * random.random::<f64>()).ln();
            format!(
                "{mean:.1},{}",
                if day as f64 + taken > 120.0 { String::new() } else { format!("{taken:.1}") }
            )
        });
        next_step(&context(&csv, &[])) != NextStep::Nothing
    });
    assert!(slow.count() <= 1);
    let rare = (0..8).filter(|&seed| {
        let csv = log(seed, "p,y", (120, 120), |random, day| {
            let z = normal(random) - 3.8;
            let cells = forecast(random, z, z);
            let is_unknown = random.random_bool(0.1) || day >= 95 && cells.ends_with('1');
            cells[..cells.len() - usize::from(is_unknown)].to_owned()
        });
        value(&context(&csv, &with(&[])), "monitoring.alert") > 0.0
    });
    assert!(rare.count() <= 1);
}

#[test]
fn a_renamed_outcome_is_asked_about() {
    let csv = log(1, "probability,outcome,label", (60, 50), |random, day| {
        let z = normal(random);
        let cells = forecast(random, z, z);
        if day < 50 { cells + "," } else { cells.replace(',', ",,") }
    });
    assert!(
        crate::common::refusal(&csv, &[("outcome", "outcome")])
            .to_string()
            .contains("If that column was renamed")
    );
}

/// Only scores under the cut-off get an outcome.
fn loans(cut_off: impl Fn(usize) -> f64, shift: f64) -> String {
    log(1, "p,y", (100, 150), |random, day| {
        let z = 1.2 * normal(random) - 1.5;
        let cells = forecast(random, z, if day < 70 { z } else { z + shift });
        cells[..cells.len() - usize::from(z > cut_off(day))].to_owned()
    })
}

#[test]
fn declined_loans_are_no_drift_and_hide_no_fault() {
    assert!(words(&context(&loans(|_| -0.4, 0.0), &with(&[])), Tab::Monitor).contains("no clear drift"));
    let alert = |shift| {
        value(
            &context(&loans(|day| if day < 50 { -0.4 } else { -0.7 }, shift), &with(&[])),
            "monitoring.alert",
        )
    };
    assert_eq!([alert(0.0), alert(1.5)], [0.0, 2.0]);
}

#[test]
fn times_that_stop_raise_a_warning_and_those_that_change_their_unit_are_read() {
    let rewritten = |time: &dyn Fn(usize) -> String| {
        let csv = sound(|_| true);
        let rows = csv
            .lines()
            .skip(1)
            .enumerate()
            .map(|(row, line)| format!("{}{}\n", time(row / 100), &line[10..]));
        context(&format!("date,p,y\n{}", rows.collect::<String>()), &with(&[]))
    };
    let stopped = rewritten(&|day| if day < 110 { crate::logs::date(day) } else { String::new() });
    assert_eq!(value(&stopped, "monitoring.alert"), 1.0);
    let in_units = |late: f64| {
        words(
            &rewritten(&|day| (crate::logs::seconds(day) * if day < 60 { 1.0 } else { late }).to_string()),
            Tab::Monitor,
        )
    };
    assert_eq!(in_units(1000.0), in_units(1.0));
}

#[test]
fn an_outage_in_the_reference_hides_no_later_fault() {
    let csv = log(1, "p,y", (120, 150), |random, day| {
        let z = 1.2 * normal(random) - 1.0;
        forecast(random, if (8..14).contains(&day) { -20.0 } else { z }, if day < 90 { z } else { z + 0.9 })
    });
    assert_eq!(value(&context(&csv, &with(&[])), "monitoring.alert"), 2.0);
}

#[test]
fn a_group_whose_scores_or_outcomes_stop_is_noticed() {
    let broken = |cells: fn(&str) -> String| {
        log(1, "p,y,region", (120, 150), |random, day| {
            let (z, is_eu) = (1.2 * normal(random) - 1.0, normal(random) > 0.25);
            let own = forecast(random, z, z);
            format!(
                "{},{}",
                if is_eu && day >= 100 { cells(&own) } else { own },
                if is_eu { "eu" } else { "us" }
            )
        })
    };
    let unscored = broken(|own| own[6..].into());
    assert_eq!(value(&context(&unscored, &with(&[("watch", "region=eu")])), "monitoring.alert"), 1.0);
    let unlabelled = broken(|own| format!("{},0", &own[..6]));
    assert!(words(&context(&unlabelled, &with(&[])), Tab::Monitor).contains("Check the feed of outcomes"));
}

#[test]
fn a_group_that_loses_its_outcomes_hides_no_fault_of_the_others() {
    let csv = log(1, "p,y,channel", (100, 150), |random, day| {
        let is_partner = normal(random) > 1.0;
        let z = 1.2 * normal(random) - 1.0 + 0.7 * f64::from(is_partner);
        let cells = forecast(random, z, if day < 75 { z } else { z + 0.9 });
        format!(
            "{},{}",
            &cells[..cells.len() - usize::from(is_partner && day >= 50)],
            if is_partner { "partner" } else { "web" }
        )
    });
    assert_eq!(value(&context(&csv, &with(&[])), "monitoring.alert"), 2.0);
}

#[test]
fn a_week_that_is_loaded_three_times_counts_once() {
    let once = log(1, "p,y", (120, 150), |random, _| {
        let z = normal(random);
        forecast(random, z, z)
    });
    let week = once.lines().skip(1 + 113 * 150).fold(String::new(), |all, line| all + line + "\n");
    assert!(context(&once, &[]).predictions.cluster.is_none());
    let cx = context(&format!("{once}{week}{week}"), &[]);
    assert!(cx.predictions.cluster.is_some());
    assert_eq!(value(&cx, "monitoring.alert"), 0.0);
}

#[test]
fn a_sixth_of_the_scores_going_missing_is_a_warning() {
    let csv = log(1, "p,y", (60, 150), |random, day| {
        let z = normal(random);
        if day >= 40 && z > 1.0 { ",1".into() } else { forecast(random, z, z) }
    });
    assert!(words(&context(&csv, &with(&[])), Tab::Monitor).contains("cannot be used"));
}

#[test]
fn a_drop_to_a_sample_of_outcomes_hides_no_later_fault() {
    let csv = log(1, "p,y", (120, 400), |random, day| {
        let (z, other) = (1.5 * normal(random), 1.5 * normal(random));
        let cells = forecast(random, z, if day < 90 { z } else { other });
        if day >= 60 && normal(random) > -0.85 { cells[..cells.len() - 1].into() } else { cells }
    });
    assert_eq!(value(&context(&csv, &with(&[])), "monitoring.alert"), 2.0);
}

#[test]
fn a_number_that_has_lost_an_input_is_not_put_down_to_harder_cases() {
    let step = |is_lost: bool| {
        let csv = log(1, "y_pred,y_true", (60, 200), |random, day| {
            let [main, minor, noise] = [10.0, 5.0, 3.0].map(|sd| sd * normal(random));
            match (day >= 40, is_lost) {
                (true, true) => format!("{minor},{}", main + minor + noise),
                (is_late, _) => {
                    format!("{},{}", main + minor, main + minor + noise * if is_late { 3.0 } else { 1.0 })
                }
            }
        });
        plumbline::report::monitoring::next_step(&context(&csv, &[]))
    };
    use plumbline::report::monitoring::NextStep;
    assert_eq!([step(true), step(false)], [NextStep::Retrain, NextStep::Adapt]);
}

/// Forty days with 40 rows an hour, and then six hours. `cells` gets the hour.
fn hourly(cells: impl Fn(&mut Generator, usize) -> String) -> Context {
    let mut random = generator(1, "hours");
    let line = |row: usize| {
        let hour = row / 40 % 24;
        format!("{} {hour:02}:{:02},{}\n", date(row / 960), row % 40, cells(&mut random, hour))
    };
    context(&("date,p,y\n".to_owned() + &(0..40 * 960 + 240).map(line).collect::<String>()), &with(&[]))
}

#[test]
fn errors_that_follow_the_hour_reach_the_headline() {
    let cx = hourly(|random, hour| {
        let z = normal(random);
        forecast(random, z, z + if hour < 12 { 1.0 } else { -1.0 })
    });
    let text = words(&cx, Tab::Overview);
    assert!(text.contains("some times of day") && text.contains("follow the time of day"), "{text}");
}

#[test]
fn an_unfinished_day_is_held_against_the_same_hours() {
    let cx = hourly(|random, hour| {
        let z = normal(random) - if hour < 6 { 0.0 } else { 1.5 };
        forecast(random, z, z)
    });
    assert!(value(&cx, &format!("monitoring.score_psi window={}", date(40))) < 0.1);
    assert!(!words(&cx, Tab::Overview).contains("times of day"));
}

#[test]
fn a_line_that_restores_the_errors_needs_no_retraining() {
    let csv = log(1, "mean,actual", (100, 100), |random, day| {
        let x = 20.0 * normal(random);
        format!("{},{}", 100.0 + x, 100.0 + x * if day < 60 { 1.0 } else { 0.6 } + 5.0 * normal(random))
    });
    assert_eq!(next_step(&context(&csv, &[])), NextStep::Refit);
}

#[test]
fn a_spell_of_harder_cases_is_no_incident() {
    let csv = log(1, "p,y", (120, 200), |random, day| {
        let z = normal(random) - if (50..75).contains(&day) { 0.75 } else { 1.25 };
        forecast(random, z, z)
    });
    let text = words(&context(&csv, &with(&[])), Tab::Monitor);
    assert!(text.contains("may only have been harder") && !text.contains("an incident"), "{text}");
}

#[test]
fn a_fault_that_has_faded_calls_for_nothing() {
    let csv = log(1, "p,y", (150, 200), |random, day| {
        let z = 1.2 * normal(random) - 0.9;
        forecast(random, z, z + if (50..120).contains(&day) { (120 - day) as f64 / 50.0 } else { 0.0 })
    });
    assert_eq!(next_step(&context(&csv, &with(&[]))), NextStep::Nothing);
}
