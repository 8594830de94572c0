use plumbline::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Tone};
use plumbline::export::share::{Sharing, Snapshot, json};
use plumbline::view::{Block, Finding, Panel, Tile, Value};

use crate::fixtures::{group_table, snapshot_of};

fn panel() -> Panel {
    Panel::new("panel", "Title")
}

fn shared(panel: Panel) -> Snapshot {
    snapshot_of(panel).for_link(&Sharing::default())
}

fn groups_left(groups: &[(&str, u64)]) -> Vec<String> {
    let snapshot = shared(panel().table(group_table(groups)));
    let Some(Block::Table(table)) = snapshot.blocks().next() else { return Vec::new() };
    table.rows.iter().map(|row| row.cells[0].show(Format::Number)).collect()
}

fn chart_left(mut snapshot: Snapshot) -> Option<Chart> {
    snapshot = snapshot.for_link(&Sharing::default());
    snapshot
        .blocks()
        .find_map(|block| if let Block::Charts(charts) = block { charts.first().cloned() } else { None })
}

#[test]
fn a_small_group_takes_the_next_smallest_with_it_unless_others_cover_it() {
    assert_eq!(groups_left(&[("a", 500), ("b", 10), ("c", 490)]), ["a", "b", "c"]);
    assert_eq!(groups_left(&[("a", 500), ("b", 3), ("c", 497)]), ["a"]);
    assert_eq!(groups_left(&[("a", 500), ("b", 3), ("c", 7), ("d", 490)]), ["a", "d"]);
    assert_eq!(groups_left(&[("a", 500), ("b", 0), ("c", 500)]), ["a", "c"]);
}

#[test]
fn each_column_of_a_mixed_table_is_covered_on_its_own() {
    let groups =
        [("age old", 600), ("age mid", 394), ("age teen", 6), ("sex f", 496), ("sex m", 497), ("sex x", 7)];
    assert_eq!(groups_left(&groups), ["age old", "sex m"]);
}

#[test]
fn no_line_of_a_grid_is_left_with_one_hole() {
    let sizes = [[2, 50, 90], [60, 70, 95], [80, 85, 99]];
    let cell = |(x, y): (usize, usize)| Point {
        value: Some(1.0),
        ..Point::new(x as f64, y as f64).rows(sizes[y][x])
    };
    let cells = Mark::new(MarkKind::Cells, "Gap", Ink::Accent, itertools::iproduct!(0..3, 0..3).map(cell));
    let left = chart_left(snapshot_of(panel().charts([Chart::default().mark(cells)]))).unwrap();
    let rows: Vec<_> = left.marks[0].points.iter().filter_map(|point| point.rows).collect();
    assert_eq!(rows, [80, 85, 90, 95, 99]);
}

#[test]
fn a_rare_name_leaves_the_axis_and_every_sentence() {
    let y = Axis::categories("", ["north", "Lundy", "isles", "south"].map(String::from).to_vec());
    let dots =
        [500, 2, 40, 458].into_iter().zip(0..).map(|(rows, n)| Point::new(0.5, f64::from(n)).rows(rows));
    let band = (0..4).map(|n| Point::new(0.5, f64::from(n)).interval((0.4, 0.6)));
    let chart = Chart::new("c", "Gaps", Axis::default(), y)
        .caption("Lundy is worst.")
        .mark(Mark::new(MarkKind::Band, "Chance", Ink::Muted, band))
        .mark(Mark::new(MarkKind::Dots, "Gap", Ink::Accent, dots));
    let mut snapshot = snapshot_of(
        panel()
            .charts([chart, Chart::new("own", "For isles", Axis::default(), Axis::default())])
            .finding(Finding::new(Tone::Warning, "In Lundy, both defaulted."))
            .finding(Finding::new(Tone::Warning, "The cover is off by 7%.").rows(40))
            .finding(Finding::new(Tone::Good, "Fine in the north.").rows(500))
            .tiles([Tile::new("MCE", Value::Number(0.977), Format::Score).rows(1)]),
    );
    snapshot.settings.push(("focus".into(), "region=Lundy".into()));
    let written = json(&snapshot.for_link(&Sharing::default()));
    assert!(!["Lundy", "isles", "7%", "0.977"].iter().any(|secret| written.contains(secret)), "{written}");
    assert!(written.contains("Fine in the north.") && written.contains("fewer than 10 rows"));
    let left = chart_left(snapshot).unwrap();
    assert_eq!(left.y.names().unwrap(), ["north", "south"]);
    assert!(left.marks.iter().all(|mark| mark.points.iter().map(|point| point.y).eq([0.0, 1.0])));
}

#[test]
fn a_filter_stays_so_that_the_file_gives_the_same_report_again() {
    let mut snapshot = snapshot_of(panel().table(group_table(&[("north", 500), ("Lundy", 2)])));
    snapshot.settings.push(("where".into(), "region=Lundy".into()));
    assert_eq!(snapshot.for_link(&Sharing::default()).settings, snapshot.settings);
}

#[test]
fn a_curve_keeps_a_point_for_every_ten_rows() {
    let points_left = |rows| {
        let steps = (0..=60).map(|n| Point::new(f64::from(n), f64::from(n / 3)));
        let chart = Chart::default().mark(Mark::new(MarkKind::Steps, "ROC", Ink::Accent, steps));
        let mut snapshot = snapshot_of(panel().charts([chart]));
        snapshot.summary.rows = rows;
        chart_left(snapshot).map(|chart| chart.marks[0].points.len())
    };
    assert_eq!([15, 60, 5000].map(points_left), [None, Some(6), Some(61)]);
}

#[test]
fn a_file_under_the_minimum_shares_no_figure() {
    let mut snapshot = snapshot_of(panel().tiles([Tile::new("Brier", Value::Number(0.123), Format::Score)]));
    snapshot.summary.rows = 9;
    assert!(!json(&snapshot.for_link(&Sharing::default())).contains("0.123"));
    assert!(json(&snapshot.for_link(&Sharing { minimum: 1, ..Sharing::default() })).contains("0.123"));
}

#[test]
fn numbers_keep_only_the_digits_shown() {
    let snapshot = shared(panel().tiles([Tile::new(
        "ECE",
        Value::Estimate(0.018_449, 0.000_421_7, 1.0),
        Format::Score,
    )]));
    let Some(Block::Tiles(tiles)) = snapshot.blocks().next() else { panic!() };
    assert_eq!(tiles[0].value, Value::Estimate(0.018, 0.000_42, 1.0));
}
