//! Every sample and tab, so that a new analysis is shareable as soon as it exists.

use itertools::Itertools;
use plumbline::export::share::{FileStamp, Sharing, Snapshot, from_json, html, json, open_report, text};
use plumbline::report::Context;
use plumbline::view::samples::SAMPLES;
use plumbline::view::{Block, Tab};
use strum::VariantArray;

use crate::common;
use crate::fixtures::packed;

fn snapshot(cx: &Context) -> Snapshot {
    Snapshot::take(cx, vec![FileStamp::of("predictions.csv", &b""[..]).unwrap()], Tab::VARIANTS)
}

/// The sizes that points, table rows, tiles and findings say they sum up.
fn sizes(snapshot: &Snapshot) -> Vec<u64> {
    let written = json(snapshot);
    let numbers = written.split(r#""rows":"#).filter_map(|rest| rest.split([',', '}']).next()?.parse().ok());
    numbers.collect()
}

#[test]
fn every_sample_survives_every_format() {
    std::thread::scope(|scope| {
        for key in SAMPLES.iter().map(|sample| sample.key) {
            scope.spawn(move || survives(key));
        }
    });
}

fn survives(key: &str) {
    let whole = snapshot(&common::sample(key, &[]));
    assert!(from_json(&json(&whole)).unwrap() == whole, "{key}");
    let charts =
        whole.blocks().flat_map(|block| if let Block::Charts(charts) = block { &charts[..] } else { &[] });
    assert_eq!(html(&whole).matches("<figure").count(), charts.count(), "{key}");

    let mut everything = whole.for_link(&Sharing { folded: true, minimum: 0, ..Sharing::default() });
    everything.assumed = whole.assumed.clone();
    assert_eq!(text(&everything), text(&whole), "{key}");

    let shared = whole.for_link(&Sharing::default());
    assert!(open_report(&packed(&shared)).unwrap() == shared, "{key}");
    assert!(sizes(&shared).iter().all(|rows| *rows >= 10), "{key}");
    assert_eq!(shared.blocks().next(), whole.blocks().next(), "{key} keeps its verdict");

    let overview = whole.for_link(&Sharing { tabs: vec![Tab::Overview], ..Sharing::default() });
    let lengths = [packed(&overview).len(), packed(&shared).len()];
    println!("{key}: {lengths:?} characters");
    // The rest of each budget is for the site's address.
    assert!(key != "credit" || (lengths[0] < 3_900 && lengths[1] < 15_900), "{lengths:?}");
}

/// 900 rows in three groups, and then these.
fn file(column: &str, group: &str, more: &str) -> String {
    let line = |row: u32| {
        let (probability, luck) = (0.1 + 0.1 * f64::from(row % 7), f64::from(row) * 0.618_034 % 1.0);
        let (name, excess) = [(group, 0.3), ("south", 0.0), ("west", 0.0)][row as usize % 3];
        format!(
            "{probability:.1},{},{name},2026-03-{:02}",
            u8::from(luck < probability + excess),
            1 + row % 28
        )
    };
    format!("probability,outcome,{column},date\n{}\n{more}", (0..900).map(line).join("\n"))
}

#[test]
fn a_tiny_group_leaves_no_trace_in_a_link() {
    let csv = file("region", "north", "0.987,0,Lundy,2026-06-17\n0.987,0,Lundy,2026-06-17\n");
    let whole = snapshot(&common::context(&csv, &[("group", "region"), ("window", "day")]));
    let shared = whole.for_link(&Sharing { folded: true, ..Sharing::default() });
    for trace in ["Lundy", "98.7%", "2026-06-17"] {
        assert!(html(&whole).contains(trace), "{trace}");
        let lines = text(&shared) + &json(&shared).replace('{', "\n");
        assert_eq!(lines.lines().filter(|line| line.contains(trace)).collect_vec(), [""; 0]);
    }
}

#[test]
fn hostile_names_stay_text() {
    let (column, group) = ("<b onclick='x'>", "</text></style><script>\u{1b}]0;x\u{1b}\\");
    let whole = snapshot(&common::context(&file(column, group, ""), &[("group", column)]));
    let reopened = open_report(&packed(&whole.for_link(&Sharing::default()))).unwrap();
    for report in [whole, reopened] {
        let (page, terminal) = (html(&report), text(&report));
        assert!(page.contains("&lt;script&gt;") && page.contains("&lt;b onclick"));
        assert!(!page.contains("<script") && !page.contains("<b onclick"));
        assert!(terminal.contains("<script>") && !terminal.contains(|c: char| c.is_control() && c != '\n'));
    }
}

#[test]
fn report_files_keep_the_notes_on_reading_and_links_do_not() {
    let whole = snapshot(&common::context("probability,outcome\n0.2,0\n0.9,1\noops,1\n0.4,0\n", &[]));
    assert!(html(&whole).contains("“oops”") && json(&from_json(&json(&whole)).unwrap()).contains("“oops”"));
    assert!(!json(&whole.for_link(&Sharing::default())).contains("oops"));
}
