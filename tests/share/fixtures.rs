//! Snapshots made by hand.

use plumbline::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Tone};
use plumbline::export::share::{FileStamp, Snapshot, Source, TabView};
use plumbline::view::{Finding, Heading, Panel, Summary, Tab, Table, TableRow, Tile, Value};

pub fn snapshot_of(panel: Panel) -> Snapshot {
    Snapshot {
        version: "0.1.0".into(),
        files: vec![FileStamp::of("loans.csv", &b"abc"[..]).unwrap()],
        settings: vec![("bins".into(), "10".into())],
        seed: "1".into(),
        summary: Summary { rows: 1000, kind: "binary".into(), ..Summary::default() },
        tabs: vec![TabView { tab: Tab::Overview, panels: vec![panel], locked: None }],
        ..Snapshot::default()
    }
}

fn group_table(groups: &[(&str, u64)]) -> Table {
    let headings = [Heading::text("Group"), Heading::number("Rows", Format::Count)];
    let row = |(name, rows): &(&str, u64)| TableRow::new([Value::text(*name), Value::of(*rows)]).rows(*rows);
    Table::new("groups", "Groups", headings, groups.iter().map(row))
}

/// Holds every kind of block. The pinned link was made from it, so it must not change.
pub fn small_report() -> Snapshot {
    let share = |label| Axis::new(label, Format::Percent).range(0.0, 1.0);
    let bin = |n: f64| Point::new(n / 8.0, n / 10.0).interval((n / 20.0, n / 5.0)).rows(200);
    let bins = [bin(1.0), bin(2.0), bin(3.0).tone(Tone::Warning), Point { after_gap: true, ..bin(4.0) }];
    let chart = Chart::new("reliability", "Reliability", share("Predicted"), share("Observed"))
        .mark(Mark::new(MarkKind::Trace, "Model", Ink::Series(1), bins))
        .strip(Axis::new("Rows", Format::Count).log(), Vec::new());
    let tiles = [
        Tile::new("ECE", Value::Estimate(0.018, 0.012, 0.024), Format::Score).detail("by chance: 0.006"),
        Tile::new("Log loss", Value::Infinite { negative: false }, Format::Score),
        Tile::new("AUC", Value::Undefined("one class only".into()), Format::Score),
        Tile::new("Best fix", Value::text(""), Format::Number),
    ];
    let panel = Panel::new("overview", "").finding(Finding::new(Tone::Good, "Well calibrated overall."));
    snapshot_of(
        panel
            .tiles(tiles)
            .charts([chart])
            .table(group_table(&[("north", 400), ("süd", 600)]))
            .note("A note."),
    )
}

pub fn packed(snapshot: &Snapshot) -> String {
    match Source::report(snapshot).unwrap() {
        Source::Report(packed) => packed,
        other => panic!("{other:?}"),
    }
}
