//! `where`, and the values that the page offers for it.

use plumbline::settings::Settings;
use plumbline::view::{Facet, facet};

use crate::common::{context, refusal, session};

/// 300 rows. `age` runs from 0 to 99 and `day` through 2026's first 60 days at noon, again and again.
fn file() -> String {
    let line = |row: usize| {
        let region = ["North", "north", "north", "south", ""][row % 5];
        let day = if row % 60 < 31 {
            (1, row % 60 + 1)
        } else if row % 60 < 59 {
            (2, row % 60 - 30)
        } else {
            (3, 1)
        };
        let (p, y, store, age) = (0.1 + 0.1 * (row % 8) as f64, row % 3 % 2, row % 15, row % 100);
        format!(
            "{p:.1},{y},{region},s{store},{age},2026-{:02}-{:02} 12:00,c{row},{}\n",
            day.0,
            day.1,
            row % 2
        )
    };
    "probability,outcome,region,store,age,day,customer,a=b\n".to_owned()
        + &(0..300).map(line).collect::<String>()
}

fn pairs<'a>(conditions: &[&'a str]) -> Vec<(&'a str, &'a str)> {
    let roles = [("probability", "probability"), ("outcome", "outcome"), ("positive", "1")];
    conditions.iter().map(|condition| ("where", *condition)).chain(roles).collect()
}

fn kept(conditions: &[&str]) -> u64 {
    context(&file(), &pairs(conditions)).predictions.rows_used()
}

fn offered(column: &str, query: &str) -> Facet {
    let settings = Settings::default();
    facet(&session(&[("test.csv", &file())]).unwrap().table(&settings).unwrap(), &settings, column, query)
}

#[test]
fn a_range_of_numbers_includes_its_ends() {
    assert_eq!(kept(&["age=30..39"]), 30);
    assert_eq!(kept(&["age=90.."]), 30);
    assert_eq!(kept(&["age=..0.5"]), 3);
    assert_eq!(kept(&["age=-5..9", "age=50", "age=95..99"]), 48);
    assert_eq!(kept(&["probability=70%..80%"]), 74);
}

#[test]
fn a_range_of_dates_includes_all_of_its_last_day_month_or_year() {
    assert_eq!(kept(&["day=2026-01-10..2026-01-11"]), 10);
    assert_eq!(kept(&["day=2026-02..2026-02"]), 140);
    assert_eq!(kept(&["day=..2026"]), 300);
    assert_eq!(kept(&["day=2026-02-28T12:01.."]), 5);
}

#[test]
fn a_range_that_could_be_misread_is_refused() {
    for (range, why) in [
        ("age=40..30", "ends before it starts"),
        ("age=0...5", "two numbers"),
        ("age=young..old", "two numbers"),
        ("age=2026-01-01..", "two numbers"),
        ("day=01/02/2026..", "year first"),
        ("store=s1..s3", "No row has"),
        ("age=200..", "No row passes"),
    ] {
        let error = refusal(&file(), &pairs(&[range]));
        assert!(error.to_string().contains(why) && !error.choices().is_empty(), "{range}: {error}");
    }
}

#[test]
fn an_alternative_may_be_absent_among_the_rows_that_another_column_keeps() {
    assert_eq!(kept(&["store=s3", "region=south", "region=north"]), 20);
}

#[test]
fn empty_cells_and_each_spelling_are_offered() {
    let labels: Vec<String> = offered("region", "").values.into_iter().map(|value| value.1).collect();
    let wanted = [
        "Empty cells (60 rows)",
        "North or north (180 rows)",
        "only “North” (60 rows)",
        "only “north” (120 rows)",
        "south (60 rows)",
    ];
    assert_eq!(labels, wanted);
}

#[test]
fn every_offer_keeps_the_rows_that_it_counts() {
    for (column, count) in [("region", 5), ("store", 15), ("a=b", 2), ("age", 50), ("day", 50)] {
        let values = offered(column, "").values;
        assert_eq!(values.len(), count, "{column}");
        for (condition, label) in values {
            assert!(label.ends_with(&format!("({} rows)", kept(&[&condition]))), "{condition}: {label}");
        }
    }
}

#[test]
fn a_search_reaches_any_value_and_ranges_know_their_extent() {
    assert_eq!(offered("customer", "").note, "Search to find 250 more values.");
    assert_eq!(offered("customer", "C299").values, [("customer=c299".into(), "c299 (1 row)".into())]);
    assert_eq!(offered("customer", "").extent, None);
    assert_eq!(offered("age", "").extent, Some(["0".into(), "99".into()]));
    assert_eq!(offered("day", "").extent, Some(["2026-01-01".into(), "2026-03-01".into()]));
}
