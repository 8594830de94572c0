//! Logs as production writes them: quiet weekends, late outcomes, repeated users and rare events.

use plumbline::report::Context;
use plumbline::report::monitoring::{
    Alerts, Aspect, Changes, Log, NextStep, Rule, Severity, Windows, diagnosis, latest_alert, next_step,
};
use plumbline::stats::monitoring::{Span, WindowSize};
use plumbline::stats::random::generator;
use plumbline::stats::sigmoid;
use plumbline::view::Tab;
use rand::RngExt;

use crate::common::{context, value, words};
use crate::logs::*;

#[derive(Clone, Copy, Debug, Default)]
struct Traffic {
    /// A twentieth of the rows on two days in seven.
    weekends: bool,
    /// Events are known within 3 days, and non-events within 40.
    late: bool,
    /// 400 users, each with their own scores and their own error, come in bursts of 5 rows.
    users: bool,
    rare: bool,
    /// Each day has its own error, of about 5 points.
    moods: bool,
}

/// 200 rows a day. `shift` is added to the true logit, by day.
fn simulated(seed: u64, days: usize, traffic: Traffic, shift: impl Fn(usize) -> f64) -> String {
    let (mut random, mut text) = (generator(seed, "production"), String::from("date,p,y,user_id\n"));
    let users: Vec<[f64; 2]> = (0..400).map(|_| [normal(&mut random), normal(&mut random)]).collect();
    let mut visit = 0;
    for day in 0..days {
        let (date, mood) = (date(day), if traffic.moods { 0.3 * normal(&mut random) } else { 0.0 });
        let mut user = 0;
        for row in 0..if traffic.weekends && day % 7 >= 5 { 10 } else { 200 } {
            if row % 5 == 0 {
                user = random.random_range(0..users.len());
            }
            let [level, bias] = if traffic.users { users[user] } else { [normal(&mut random), 0.0] };
            let z = 0.9 * level + 0.5 * normal(&mut random) - if traffic.rare { 5.1 } else { 1.0 };
            // A user's error has mean zero on the scale of probabilities, so the model stays calibrated.
            let chance = sigmoid(z + mood + shift(day));
            let y = random.random_bool(chance + 0.7 * bias.tanh() * chance * (1.0 - chance));
            let is_known = !traffic.late || day + random.random_range(0..if y { 3 } else { 40 }) < days;
            visit += 1;
            let (y, id) = (
                if is_known { ["0", "1"][usize::from(y)] } else { "" },
                if traffic.users { user } else { visit },
            );
            text += &format!("{date},{:.4},{y},u{id}\n", sigmoid(z));
        }
    }
    text
}

const PLAIN: Traffic = Traffic { weekends: false, late: false, users: false, rare: false, moods: false };
const RARE: Traffic = Traffic { rare: true, ..PLAIN };

/// Only the columns are named: the time, the cluster, the window and the limits are left to the defaults.
fn read(csv: &str) -> Context {
    context(csv, &[("probability", "p"), ("outcome", "y")])
}

#[test]
fn a_stable_year_seldom_alerts_whatever_the_traffic() {
    let all = Traffic { weekends: true, late: true, users: true, rare: true, moods: false };
    let kinds = [
        PLAIN,
        Traffic { weekends: true, ..PLAIN },
        Traffic { late: true, ..PLAIN },
        Traffic { users: true, ..PLAIN },
        RARE,
        Traffic { moods: true, ..PLAIN },
        Traffic { rare: false, ..all },
        all,
    ];
    let (logs, mut total) = (logs(10), 0);
    for (kind, traffic) in kinds.into_iter().enumerate() {
        let (mut alarms, mut dates, mut by_rule) = (0, 0, [0; 3]);
        for seed in 0..logs {
            let cx = read(&simulated(1_000 * kind as u64 + seed, 393, traffic, |_| 0.0));
            let alerts = cx.section::<Alerts>();
            let has_any = |rule| (0..alerts.runs.len()).any(|place| alerts.at(rule, place).is_some());
            let raised = [Rule::Calibration, Rule::Coverage, Rule::Scores].map(has_any);
            alarms += u64::from(raised.contains(&true));
            by_rule = [0, 1, 2].map(|rule| by_rule[rule] + u64::from(raised[rule]));
            dates += cx.section::<Changes>().0.len().min(1);
        }
        println!(
            "{traffic:?}: an alert in {alarms} of {logs} years ({by_rule:?} by rule), and a date in {dates}"
        );
        assert!(logs < 100 || alarms * 20 <= logs, "{traffic:?}");
        total += alarms;
    }
    assert!(total * 20 <= logs * kinds.len() as u64);
}

#[test]
fn a_row_a_weekend_or_an_unfinished_day_clears_no_alert_and_recovery_does() {
    let log = simulated(1, 40, PLAIN, |day| if day >= 30 { 0.9 } else { 0.0 });
    let calm = |days: std::ops::Range<usize>, rows: usize| -> String {
        let line = |day| {
            (0..rows).map(move |row| {
                format!("{},0.{},{},v\n", date(day), 1 + row % 5, u8::from(row / 5 % 10 <= row % 5))
            })
        };
        days.flat_map(line).collect()
    };
    for tail in [
        String::new(),
        calm(40..41, 1),
        calm(40..42, 10),
        calm(40..41, 100),
        format!("{},0.3,,v\n", date(47)),
    ] {
        let cx = read(&(log.clone() + &tail));
        assert_eq!(latest_alert(&cx), Ok(Some(Severity::Critical)), "{tail}");
        assert_eq!(value(&cx, "monitoring.alert"), 2.0);
    }
    let cx = read(&(log.clone() + &calm(40..41, 1)));
    assert_eq!(cx.section::<Windows>().latest(), Some(39));
    assert!(words(&cx, Tab::Monitor).contains("The last full window is 2026-02-09"));
    assert_eq!(latest_alert(&read(&(log.clone() + &calm(40..50, 200)))), Ok(None));
    // Traffic that stays thin clears it too, once there are rows enough.
    assert_eq!(latest_alert(&context(&(log + &calm(40..80, 50)), &with(&[("window", "day")]))), Ok(None));
}

/// The day of the first ECE alert after a change on day 60, whether it then stayed up, and its last severity.
fn course(seed: u64, traffic: Traffic, shift: f64) -> (usize, bool, Option<Severity>) {
    let alerts =
        read(&simulated(seed, 120, traffic, |day| if day >= 60 { shift } else { 0.0 })).section::<Alerts>();
    let first = (60..120).find(|&day| alerts.calibration[day].is_some()).unwrap_or(120);
    (first - 60, alerts.calibration[first..].iter().all(Option::is_some), alerts.worst())
}

#[test]
fn small_windows_add_up_to_an_alert_that_stays() {
    let busy = Traffic { weekends: true, users: true, ..PLAIN };
    for (name, traffic, shift, days) in
        [("1% to 4%", RARE, 1.45, 10), ("8 points", PLAIN, 0.43, 14), ("16 points", busy, 0.85, 10)]
    {
        let mut courses: Vec<_> = (0..logs(20)).map(|seed| course(seed, traffic, shift)).collect();
        courses.sort();
        let (median, count) = (courses[courses.len() / 2].0, courses.len());
        let (stayed, critical) = (
            courses.iter().filter(|own| own.1 && own.2.is_some()).count(),
            courses.iter().filter(|own| own.2 == Some(Severity::Critical)).count(),
        );
        println!(
            "{name}: median delay {median} days; stayed up in {stayed} and critical in {critical} of {count}"
        );
        assert!(median <= days && stayed * 10 >= count * 7, "{name}");
        assert!(shift < 0.5 || critical * 10 >= count * 9, "{name}");
    }
}

#[test]
fn events_that_are_known_first_give_no_alert_diagnosis_or_refit() {
    let late = Traffic { late: true, ..PLAIN };
    let csv = simulated(2, 180, late, |_| 0.0);
    for window in ["", "week", "1000"] {
        let is_quiet = |seed: &u64| {
            let cx = context(&simulated(*seed, 180, late, |_| 0.0), &with(&[("window", window)]));
            let cause = diagnosis(&cx).as_ref().as_ref().unwrap().cause;
            (latest_alert(&cx), next_step(&cx), cause) == (Ok(None), NextStep::Nothing, None)
        };
        let quiet = (0..logs(20)).filter(is_quiet).count() as u64;
        println!("late outcomes, window “{window}”: nothing found in {quiet} of {}", logs(20));
        assert!(quiet * 10 >= logs(20) * 9);
    }
    let cx = read(&csv);
    assert_eq!(
        [100, 170].map(|day| value(&cx, &format!("monitoring.is_immature window={}", date(day)))),
        [0.0, 1.0]
    );
    assert!(words(&cx, Tab::Overview).contains("Outcomes are still arriving"));
    let shifted = read(&simulated(2, 180, late, |day| if day >= 110 { 0.9 } else { 0.0 }));
    assert_eq!(latest_alert(&shifted), Ok(Some(Severity::Critical)));
}

#[test]
fn a_log_of_which_only_a_sample_is_ever_labelled_is_still_judged() {
    let csv = log(3, "p,y", (30, 1_500), |random, day| {
        let z = normal(random);
        let cells = forecast(random, z, z + f64::from(day >= 20));
        if random.random_bool(0.3) { cells } else { cells[..cells.len() - 1].to_owned() }
    });
    assert_eq!(latest_alert(&read(&csv)), Ok(Some(Severity::Critical)));
    assert_eq!(context(&csv, &with(&[("maturity", "0.9")])).section::<Windows>().latest(), None);
}

#[test]
fn a_feed_that_loses_some_outcomes_hides_no_large_fault() {
    let status = |shift: f64| {
        latest_alert(&read(&log(8, "p,y", (60, 600), |random, day| {
            let z = normal(random) - 1.0;
            let cells = forecast(random, z, z + if day >= 48 { shift } else { 0.0 });
            if day < 40 || random.random_bool(0.8) { cells } else { cells[..cells.len() - 1].to_owned() }
        })))
    };
    assert_eq!([0.0, 1.0].map(status), [Ok(None), Ok(Some(Severity::Critical))]);
}

#[test]
fn a_model_stuck_on_the_base_rate_is_critical_and_gets_no_refit() {
    for (centre, constant, share) in [(-0.9, "0.325", 1.0), (-4.9, "0.012", 1.0), (-0.9, "0.325", 0.7)] {
        let cx = read(&log(4, "p,y", (40, 800), |random, day| {
            let z = normal(random) + centre;
            let cells = forecast(random, z, z);
            if day < 30 || !random.random_bool(share) { cells } else { format!("{constant}{}", &cells[6..]) }
        }));
        assert_eq!((latest_alert(&cx), next_step(&cx)), (Ok(Some(Severity::Critical)), NextStep::Retrain));
        assert_eq!(diagnosis(&cx).as_ref().as_ref().unwrap().cause, Some(Aspect::Discrimination));
        assert_eq!(value(&cx, "monitoring.moved aspect=discrimination"), 1.0);
        assert!(
            words(&cx, Tab::Overview).contains("The model is stuck")
                && !words(&cx, Tab::Monitor).contains("recent-map")
        );
    }
}

#[test]
fn the_reference_and_the_window_stay_as_the_log_grows() {
    for days in [150, 400] {
        let log = read(&simulated(5, days, PLAIN, |_| 0.0)).section::<Log>();
        assert_eq!((log.reference.len(), log.size), (28 * 200, WindowSize::Calendar(Span::Day)));
    }
}

#[test]
fn the_reference_ends_where_a_window_does() {
    // A fifth is 14 days, and the first two weeks end after 4 and 11.
    let cx = context(&simulated(6, 70, PLAIN, |_| 0.0), &with(&[("window", "week")]));
    assert_eq!(cx.section::<Log>().reference.len(), 11 * 200);
}

#[test]
fn alerts_do_not_depend_on_the_bins_that_are_shown() {
    let csv = log(7, "p,y", (30, 600), |random, day| {
        let z = 1.3 * normal(random);
        forecast(random, if day >= 15 { 1.7 * z } else { z }, z)
    });
    let decided = |bins, binning| {
        let cx = context(&csv, &with(&[("bins", bins), ("binning", binning)]));
        (cx.section::<Alerts>().calibration.clone(), next_step(&cx))
    };
    assert!(decided("15", "width").0[29].is_some());
    for (bins, binning) in [("1", "width"), ("1000", "width"), ("5", "mass")] {
        assert_eq!(decided(bins, binning), decided("15", "width"));
    }
}

#[test]
fn an_alert_stays_up_while_a_rare_event_stays_rarer() {
    for seed in 0..4 {
        let csv = log(seed, "p,y", (110, 700), |random, day| {
            let z = 0.8 * normal(random) - 4.15;
            forecast(random, z, if day >= 60 { z - 1.45 } else { z })
        });
        let cx = context(&csv, &with(&[("window", "day")]));
        let alerts = cx.section::<Alerts>();
        let raised = alerts.calibration.iter().position(Option::is_some).unwrap();
        assert!(alerts.calibration[raised..].iter().all(Option::is_some), "seed {seed}");
    }
}

/// A log of 200 rows a day. `waits` says from the day, the outcome and a uniform draw whether a row has none yet.
fn with_waiting(
    days: usize,
    shift: impl Fn(usize) -> f64,
    waits: impl Fn(f64, bool, f64) -> bool,
) -> Context {
    let csv = log(1, "p,y", (days, 200), |random, day| {
        let z = 1.2 * normal(random) - 0.7;
        let cells = forecast(random, z, z + shift(day));
        let is_waiting = waits(day as f64, cells.ends_with('1'), random.random());
        cells[..cells.len() - usize::from(is_waiting)].into()
    });
    context(&csv, &with(&[]))
}

#[test]
fn a_young_log_or_a_sparse_start_does_not_make_late_outcomes_look_complete() {
    let young =
        with_waiting(40, |_| 0.0, |day, y, u| day + if y { -5.0 * u.ln() } else { 10.0 + 50.0 * u } > 40.0);
    let sparse = with_waiting(90, |_| 0.0, |day, y, u| day < 10.0 && u < 0.8 || day >= 80.0 && !y && u < 0.6);
    for cx in [young, sparse] {
        assert_eq!((latest_alert(&cx).ok().flatten(), next_step(&cx)), (None, NextStep::Nothing));
    }
}

#[test]
fn outcomes_that_go_missing_at_random_hide_no_shift() {
    let cx = with_waiting(90, |day| f64::from(day >= 60), |day, _, u| day >= 50.0 && u < 0.3);
    assert_eq!(latest_alert(&cx), Ok(Some(Severity::Critical)));
    let numbers = log(1, "y_pred,y_true", (80, 100), |random, day| {
        let mean = 3.0 * normal(random);
        let y = format!("{:.3}", mean + normal(random) + 2.0 * f64::from(day >= 40));
        format!("{mean:.3},{}", if day >= 30 && random.random_bool(0.15) { "" } else { &y })
    });
    assert_eq!(latest_alert(&context(&numbers, &[])), Ok(Some(Severity::Critical)));
}

#[test]
fn intervals_that_are_or_grow_too_narrow_are_named_as_that() {
    for (from, said) in
        [(0, "intervals hold only"), (25, "stated uncertainty has changed against the errors")]
    {
        let csv = log(1, "y_pred,lower_90,upper_90,y_true", (40, 100), |random, day| {
            let (mean, reach) = (3.0 * normal(random), if day >= from { 0.6 } else { 1.645 });
            [mean, mean - reach, mean + reach, mean + normal(random)]
                .map(|value| format!("{value:.3}"))
                .join(",")
        });
        let words = words(&context(&csv, &[]), Tab::Monitor);
        assert!(words.contains(said) && !words.contains("errors have grown"), "{words}");
    }
}

#[test]
fn the_clock_is_that_of_the_prediction_and_none_of_it_is_lost_unasked() {
    let csv = log(1, "p,y,scored_at", (10, 50), |random, day| {
        format!("{},{}", forecast(random, 0.3, 0.3), date(day / 2))
    });
    let cx = context(&csv.replacen("date", "label_date", 1), &with(&[])[..2]);
    assert_eq!(cx.predictions.time.as_ref().unwrap().column, "scored_at");
    let mixed = csv.replace(&format!("{},", date(9)), "1768000000,");
    assert!(crate::common::refusal(&mixed, &with(&[])).to_string().contains("no time like the others"));
}

#[test]
fn two_episodes_in_a_few_weekly_windows_are_both_dated() {
    let dated = (0..10).filter(|&seed| {
        let csv = log(seed, "p,y", (120, 60), |random, day| {
            let z = 1.2 * normal(random) - 0.7;
            forecast(random, z, z + 1.1 * f64::from((39..60).contains(&day) || day >= 95))
        });
        let cx = context(&csv, &with(&[]));
        cx.section::<plumbline::report::monitoring::Changes>().0.len() >= 3
    });
    assert!(dated.count() >= 8);
}

#[test]
fn a_fault_in_a_few_rows_is_not_laid_on_the_model() {
    let canary = log(1, "p,y,version", (60, 300), |random, day| {
        let (z, is_new) = (1.5 * normal(random), day >= 40 && random.random_bool(0.2));
        format!("{},v{}", forecast(random, z, if is_new { 0.0 } else { z }), 1 + u8::from(is_new))
    });
    let fallback = log(1, "p,y", (60, 300), |random, day| {
        let (z, is_lost) = (normal(random) - 2.0, day >= 40 && random.random_bool(0.12));
        forecast(random, if is_lost { 0.0 } else { z }, z)
    });
    for (csv, said) in [(canary, "fails on the rows with version v2"), (fallback, "many have one value")] {
        let words = words(&context(&csv, &with(&[])), Tab::Monitor);
        assert!(words.contains(said) && !words.contains("Retrain on recent"), "{words}");
    }
}

#[test]
fn a_fault_is_seen_when_only_half_the_rows_get_a_label() {
    for seed in 0..5 {
        let csv = log(seed, "p,y", (100, 200), |random, day| {
            let z = normal(random) - 1.0;
            let cells = forecast(random, z, z + f64::from(day >= 85));
            if day >= 70 && random.random_bool(0.5) { cells[..cells.len() - 1].into() } else { cells }
        });
        assert_eq!(latest_alert(&context(&csv, &with(&[]))), Ok(Some(Severity::Critical)), "{seed}");
    }
}

#[test]
fn a_new_slope_is_refitted_with_its_intervals() {
    let csv = log(1, "y_pred,lower_90,upper_90,y_true", (60, 100), |random, day| {
        let mean = 20.0 + 5.0 * normal(random);
        let y = mean * if day >= 40 { 1.3 } else { 1.0 } + normal(random);
        [mean, mean - 1.645, mean + 1.645, y].map(|value| format!("{value:.3}")).join(",")
    });
    let cx = context(&csv, &[]);
    let Ok((_, plumbline::report::Fix::Numbers(fix))) = plumbline::report::monitoring::recent_fix(&cx) else {
        panic!("no refit")
    };
    let fixed = fix.apply(cx.predictions.model.numeric().unwrap());
    let (y, ends) = (&fixed.y, fixed.interval.as_ref().unwrap());
    for side in [
        ends.lower[4000..].iter().zip(&y[4000..]).filter(|(end, y)| y < end).count(),
        ends.upper[4000..].iter().zip(&y[4000..]).filter(|(end, y)| y > end).count(),
    ] {
        assert!((80..=120).contains(&side), "{side}");
    }
    assert!(words(&cx, Tab::Monitor).contains("with a straight line"));
}

#[test]
fn a_refit_that_a_drift_outruns_is_a_stopgap() {
    let csv = log(1, "p,y", (50, 2000), |random, day| {
        let z = normal(random) - 1.0;
        forecast(random, z, z + 0.15 * day.saturating_sub(42) as f64)
    });
    let words = words(&context(&csv, &with(&[])), Tab::Monitor);
    assert!(words.contains("only a stopgap") && !words.contains("no need to retrain"), "{words}");
}

#[test]
fn windows_that_wait_can_raise_an_alert_and_never_enter_a_refit() {
    let csv = log(1, "p,y", (100, 300), |random, day| {
        let z = normal(random) - 1.0;
        let cells = forecast(random, z, z + f64::from(day >= 60));
        if day >= 86 && cells.ends_with('0') { cells[..cells.len() - 1].into() } else { cells }
    });
    let cx = context(&csv, &with(&[]));
    assert_eq!(cx.section::<Changes>().0.iter().map(|(_, change)| change.start).collect::<Vec<_>>(), [60]);
    assert!(diagnosis(&cx).iter().all(|found| found.recent.observed.value < 0.53));
    assert_eq!(next_step(&cx), NextStep::Refit);
}

#[test]
fn a_queue_that_takes_high_scores_first_is_no_change() {
    for (shift, alert) in [(0.0, None), (1.0, Some(Severity::Critical))] {
        let csv = log(1, "p,y", (100, 300), |random, day| {
            let z = normal(random) - 1.0;
            let cells = forecast(random, z, z + if day >= 80 { shift } else { 0.0 });
            if day >= 80 && z < 0.0 { cells[..cells.len() - 1].into() } else { cells }
        });
        let cx = context(&csv, &with(&[]));
        assert!(diagnosis(&cx).iter().all(|found| found.cause.is_none()));
        assert_eq!(latest_alert(&cx), Ok(alert));
    }
}

#[test]
fn one_wild_row_neither_fakes_nor_hides_a_change() {
    for (shift, starts) in [(0.0, vec![]), (1.0, vec![55])] {
        let mut row = 0;
        let csv = log(1, "mean,y", (90, 80), |random, day| {
            let mean = 40.0 + 3.0 * normal(random);
            row += 1;
            let y = mean + normal(random) + if day >= 55 { shift } else { 0.0 };
            format!("{mean:.2},{:.2}", if row == 7000 { 100.0 * y } else { y })
        });
        let cx = context(&csv, &[("mean", "mean"), ("outcome", "y"), ("window", "day")]);
        assert_eq!(cx.section::<Changes>().0.iter().map(|(_, own)| own.start).collect::<Vec<_>>(), starts);
        assert!(words(&cx, Tab::Monitor).contains("Line 7001 is left out"));
    }
}

#[test]
fn scores_that_become_labels_are_stuck() {
    let csv = log(1, "p,y", (90, 120), |random, day| {
        let z = 1.2 * normal(random) - 0.3;
        if day < 75 { forecast(random, z, z) } else { format!("{},", u8::from(z > 0.0)) }
    });
    assert!(words(&context(&csv, &with(&[])), Tab::Monitor).contains("stuck"));
}

#[test]
fn a_step_in_the_mean_after_one_in_the_slope_is_a_change_of_its_own() {
    let csv = log(1, "p,y", (90, 300), |random, day| {
        let z = 1.3 * normal(random) - 1.0;
        let tilted = if day >= 35 { 0.55 * (z + 1.0) - 0.9 } else { z };
        forecast(random, z, tilted + f64::from(day >= 70))
    });
    let changes = context(&csv, &with(&[])).section::<Changes>();
    let starts = changes.0.iter().map(|(_, own)| own.start).collect::<Vec<_>>();
    assert!(starts.len() == 2 && starts[0].abs_diff(35) <= 3 && starts[1] == 70, "{starts:?}");
}

#[test]
fn a_new_sampling_rate_is_no_loss_of_coverage() {
    let csv = log(1, "p,y,weight", (90, 400), |random, day| {
        loop {
            let p = sigmoid(normal(random) - 2.6);
            let (y, is_sampled) = (random.random_bool(p), day >= 60);
            if y || !is_sampled || random.random_bool(0.2) {
                break format!("{p:.4},{},{}", u8::from(y), if is_sampled && !y { 5 } else { 1 });
            }
        }
    });
    assert_eq!(latest_alert(&context(&csv, &with(&[("weight", "weight")]))).unwrap(), None);
}

#[test]
fn intervals_that_collapse_have_a_start() {
    let csv = log(1, "mean,lower_90,upper_90,y", (90, 120), |random, day| {
        let (mean, reach) = (3.0 * normal(random), if day < 60 { 1.645 } else { 0.8 });
        format!("{mean:.2},{:.2},{:.2},{:.2}", mean - reach, mean + reach, mean + normal(random))
    });
    let changes = context(&csv, &[("outcome", "y"), ("window", "day")]).section::<Changes>();
    assert_eq!(changes.0.iter().map(|(_, own)| own.start).collect::<Vec<_>>(), [60]);
}

#[test]
fn late_events_that_are_logged_as_none_are_asked_about() {
    let csv = log(1, "p,y", (120, 300), |random, day| {
        let p = sigmoid(normal(random) - 1.5);
        format!("{p:.4},{}", u8::from(random.random_bool(p) && day + random.random_range(0..30) < 120))
    });
    assert!(words(&context(&csv, &with(&[])), Tab::Monitor).contains("Do events become known late"));
}

#[test]
fn certainties_that_are_right_are_not_stuck() {
    let csv = log(1, "p,y", (60, 120), |random, day| {
        let z = normal(random) - 1.0;
        if day < 50 { forecast(random, z, z) } else { ["0,0", "1,1"][usize::from(z > 0.0)].into() }
    });
    assert!(context(&csv, &with(&[])).section::<Alerts>().stuck().is_none());
}

#[test]
fn a_class_with_no_column_can_be_counted_as_missed() {
    for (from, share) in [(85, 0.4), (60, 0.4), (89, 0.35)] {
        let csv = log(1, "p_emu,p_cat,p_dog,label", (90, 200), |random, day| {
            let luck = random.random::<f64>();
            let label = ["cat", "dog", "emu"][usize::from(luck > 0.7) + usize::from(luck > 0.9)];
            let top = 0.7 + random.random_range(-0.01..0.01);
            format!(
                "0.1,{top},{},{}",
                0.9 - top,
                if day >= from && random.random_bool(share) { "fox" } else { label }
            )
        });
        let missed = crate::common::refusal(&csv, &[])
            .choices()
            .iter()
            .find(|own| own.label.contains("missed"))
            .cloned()
            .unwrap();
        let settings = missed.settings.iter().map(|(key, value)| (&**key, &**value)).collect::<Vec<_>>();
        assert_eq!(latest_alert(&context(&csv, &settings)), Ok(Some(Severity::Critical)));
    }
}

#[test]
fn outcomes_that_confirm_a_fault_do_not_clear_its_alert() {
    // Wildly off, and so little off that one window's coverage raises no alert.
    for shift in [500.0, 2.0] {
        let csv = log(1, "mean,y", (90, 200), |random, day| {
            let (mean, error) = (10.0 + normal(random), normal(random));
            let y = if day <= 80 { format!("{:.2}", mean + error) } else { String::new() };
            format!("{:.2},{y}", mean + if day >= 80 { shift } else { 0.0 })
        });
        let cx = context(&csv, &[("mean", "mean"), ("outcome", "y")]);
        assert!(latest_alert(&cx).unwrap().is_some(), "{shift}");
    }
}

#[test]
fn a_change_within_a_window_is_not_taken_for_lost_skill() {
    for start in 150..157 {
        let csv = log(1, "mean,y", (182, 30), |random, day| {
            let mean = 20.0 + 6.0 * normal(random);
            format!("{:.2},{:.2}", if day >= start { 2.2 * mean } else { mean }, mean + 3.0 * normal(random))
        });
        assert_eq!(
            next_step(&context(&csv, &[("mean", "mean"), ("outcome", "y")])),
            NextStep::Refit,
            "{start}"
        );
    }
}

#[test]
fn a_placeholder_date_is_no_window() {
    let csv = log(1, "p,y", (90, 200), |random, day| {
        let z = normal(random) - 1.0;
        forecast(random, z, z + f64::from(day >= 80))
    });
    for placeholder in ["9999-12-31", "1970-01-01"] {
        let csv = csv.replace(&format!("{},", date(40)), &format!("{placeholder},"));
        let cx = context(&csv, &with(&[]));
        assert_eq!((cx.section::<Log>().untimed, latest_alert(&cx)), (200, Ok(Some(Severity::Critical))));
    }
}

#[test]
fn a_group_a_class_or_lost_skill_raises_a_warning_that_no_window_would() {
    for is_faulty in [true, false] {
        let groups = log(1, "p,y,platform", (120, 250), |random, day| {
            let (z, is_ios) = (normal(random), random.random_bool(0.5));
            let shift = if is_faulty && day >= 90 { if is_ios { 0.5 } else { -0.5 } } else { 0.0 };
            format!("{},{}", forecast(random, z, z + shift), if is_ios { "ios" } else { "web" })
        });
        let classes = log(1, "p_ok,p_spam,p_fraud,label", (120, 300), |random, day| {
            let (fraud, spam) = (0.02 * random.random::<f64>(), 0.4 * random.random::<f64>());
            let (draw, times) = (random.random::<f64>(), if is_faulty && day >= 90 { 3.0 } else { 1.0 });
            let label = if draw < spam {
                "spam"
            } else if draw > 1.0 - times * fraud {
                "fraud"
            } else {
                "ok"
            };
            format!("{:.4},{spam:.4},{fraud:.4},{label}", 1.0 - spam - fraud)
        });
        let shuffled = log(1, "y_pred,y_true", (120, 150), |random, day| {
            let (mean, other) = (20.0 * normal(random), 20.0 * normal(random));
            let is_lost = is_faulty && day >= 90 && random.random_bool(0.06);
            format!("{:.2},{:.2}", if is_lost { other } else { mean }, mean + 5.0 * normal(random))
        });
        for csv in [groups, classes, shuffled] {
            assert_eq!(latest_alert(&context(&csv, &[])).unwrap().is_some(), is_faulty, "{}", &csv[..40]);
        }
    }
}

#[test]
fn a_retired_model_is_not_the_one_monitored() {
    let mut random = generator(1, "models");
    let mut csv = "id,date,model,p,y\n".to_owned();
    for id in 0..6000 {
        let z = normal(&mut random);
        let cells = forecast(&mut random, z, z);
        for model in &["old", "new"][usize::from(id >= 3000)..] {
            csv += &format!("{id},{},{model},{cells}\n", date(id / 100));
        }
    }
    assert_eq!(context(&csv, &[("model", "")]).predictions.rows_used(), 9000);
    assert_eq!(context(&csv, &[("model", "model")]).predictions.name, "new");
}

#[test]
fn a_fault_of_one_group_or_of_the_logging_gets_a_warning_and_no_refit() {
    let of_groups = |is_new: bool| {
        log(1, "p,y,country", (120, 200), |random, day| {
            let (z, is_it) = (1.5 * normal(random), random.random_bool(0.1) && (day >= 90 || !is_new));
            format!(
                "{},{}",
                forecast(random, z, if is_it && day >= 90 { -z } else { z }),
                if is_it { "jp" } else { "us" }
            )
        })
    };
    let leak = log(1, "p,y", (120, 200), |random, day| {
        let (z, y) = (normal(random), random.random_bool(0.4));
        if day >= 100 {
            format!("{:.4},{}", sigmoid(z / 4.0 + if y { 4.0 } else { -4.0 }), u8::from(y))
        } else {
            forecast(random, z, z)
        }
    });
    for (csv, said) in
        [(of_groups(true), "which are new"), (of_groups(false), "whose errors have grown"), (leak, "leaked")]
    {
        let cx = context(&csv, &[]);
        assert!(words(&cx, Tab::Monitor).contains(said), "{said}");
        assert!(
            latest_alert(&cx).unwrap().is_some()
                && plumbline::report::monitoring::advised_method(&cx).is_none(),
            "{said}"
        );
    }
}
