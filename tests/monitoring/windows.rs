//! Cutting a log into windows.

use plumbline::report::monitoring::{Log, Windows, latest_alert};
use plumbline::stats::monitoring::{Span, WindowSize};
use plumbline::view::{self, Tab};

use crate::common::{assert_near, context, figure, refusal, value, words};
use crate::logs::*;

const SMALL: &str = "date,p,y,g\n2026-03-09,.8,1,a\n2026-02-27,.2,0,a\n2026-03-02,.3,1,b\n2026-03-02,.6,1,a\n\
                     2026-03-08,.4,0,b\n2026-03-11,.5,,a\n,.5,1,b\n";

#[test]
fn periods_follow_the_calendar_on_both_sides_of_1970() {
    let start = |span: Span, time: f64| span.label(span.start(span.period(time)));
    // 1969-12-31T23:00, a Wednesday, and 2024-02-29T12:30, a Thursday.
    let (early, leap) = (-3_600.0, 1_709_209_800.0);
    assert_eq!(
        [Span::Day, Span::Week, Span::Month].map(|span| start(span, early)),
        ["1969-12-31", "1969-12-29", "1969-12-01"]
    );
    assert_eq!(
        [Span::Hour, Span::Week, Span::Quarter].map(|span| start(span, leap)),
        ["2024-02-29T12:00", "2024-02-26", "2024-01-01"]
    );
}

#[test]
fn rows_are_replayed_in_time_order_with_ties_in_file_order() {
    let log = context(SMALL, &with(&[])).section::<Log>();
    assert_eq!((&log.reference[..], &log.replayed[..], log.untimed), (&[1][..], &[2, 3, 4, 0][..], 1));
}

#[test]
fn figures_match_a_hand_calculation() {
    let cx = context(SMALL, &with(&[("window", "week")]));
    assert_eq!(value(&cx, "monitoring.rows window=2026-03-02"), 3.0);
    assert_near(value(&cx, "monitoring.ece window=2026-03-02"), (0.7 + 0.4 + 0.4) / 3.0, 1e-12);
    assert_near(value(&cx, "monitoring.auc window=2026-03-02"), 0.5, 1e-12);
    assert_eq!(value(&cx, "monitoring.pending window=2026-03-09"), 1.0);
}

#[test]
fn empty_windows_and_late_outcomes_are_shown_as_such() {
    let cx = context(SMALL, &with(&[("window", "day")]));
    assert_eq!(figure(&cx, "monitoring.ece window=2026-03-04").note, "no rows");
    assert_eq!(figure(&cx, "monitoring.coverage window=2026-03-11").note, "no outcomes yet");
    let words = words(&cx, Tab::Monitor);
    assert!(words.contains("Still waiting for an outcome: 1 row") && words.contains("no rows for 5 windows"));
    assert_eq!(latest_alert(&cx), Ok(None));
}

#[test]
fn a_rolling_window_pools_the_periods_before_it() {
    let cx = context(SMALL, &with(&[("window", "day"), ("rolling", "7")]));
    assert_eq!(value(&cx, "monitoring.rows window=2026-03-08"), 3.0);
    assert_eq!(value(&cx, "monitoring.rows window=2026-03-09"), 2.0);
}

#[test]
fn one_group_can_be_watched() {
    let cx = context(SMALL, &with(&[("window", "week"), ("watch", "g=b")]));
    assert_near(value(&cx, "monitoring.predicted window=2026-03-02"), 0.35, 1e-12);
    assert!(refusal(SMALL, &with(&[("watch", "g=c")])).to_string().contains("no group to watch"));
}

#[test]
fn the_default_window_suits_the_log() {
    let size = |shape| {
        let csv = log(1, "p,y", shape, |random, _| forecast(random, 0.0, 0.0));
        context(&csv, &with(&[])).section::<Windows>().timeline.log.size
    };
    assert_eq!(size((20, 150)), WindowSize::Calendar(Span::Day));
    assert_eq!(size((200, 20)), WindowSize::Calendar(Span::Week));
    assert_eq!(size((2, 500)), WindowSize::Rows(100));
    assert_eq!(size((200, 1)), WindowSize::Calendar(Span::Month));
}

#[test]
fn row_order_serves_as_time_when_the_user_says_so() {
    let csv = format!("p,y\n{}", ".2,0\n.7,1\n".repeat(25));
    let locked = view::steps(&context(&csv, &[]), Tab::Monitor).err().unwrap();
    let (key, order) = &locked.actions[0].settings[0];
    assert_eq!(value(&context(&csv, &[(key, order), ("window", "15")]), "monitoring.rows window=41"), 10.0);
    assert!(refusal(&csv, &[(key, order), ("window", "day")]).to_string().contains("not dates"));
    assert!(latest_alert(&context(&csv, &[])).unwrap_err().to_string().contains("time"));
}

#[test]
fn too_many_windows_are_refused() {
    let csv = "date,p,y\n1900-01-01,.2,0\n2026-01-01,.7,1\n";
    assert!(refusal(csv, &with(&[("window", "hour")])).to_string().contains("the most is"));
}

#[test]
fn degenerate_logs_give_words_and_never_nan() {
    let constant = log(1, "p,y", (10, 60), |_, _| "0,0".into());
    let draws = log(1, "p,y", (10, 60), |_, day| if day < 9 { ".5,.5" } else { ".4,1" }.into());
    let wrong = log(1, "p,y", (10, 60), |_, day| format!("1,{}", u8::from(day < 5)));
    for csv in ["date,p,y\n2026-01-01,.5,1\n", &constant, &draws, &wrong] {
        let cx = context(csv, &with(&[]));
        let words = words(&cx, Tab::Monitor);
        assert!(words.contains("What has happened") && !words.contains("NaN"), "{words}");
        figure(&cx, "monitoring.long_run_coverage method=aci");
    }
}

#[test]
fn a_split_without_calibration_rows_leaves_the_earliest_fifth_as_the_reference() {
    let rows = (1..=10).map(|day| format!("2026-03-{day:02},0.{},{},test\n", day % 9 + 1, day % 2));
    let csv = format!("date,p,y,s\n{}", rows.collect::<String>());
    assert_eq!(context(&csv, &with(&[("split", "s")])).section::<Log>().reference, [0, 1]);
}
