//! Every sample and tab, so that a new analysis is shareable as soon as it exists.

use itertools::Itertools;
use plumbline::chart::{Chart, Format};
use plumbline::export::share::{FileStamp, Sharing, Snapshot, from_json, html, json, open_report, text};
use plumbline::report::Context;
use plumbline::view::samples::SAMPLES;
use plumbline::view::{Block, Panel, Tab, Tile, Value};
use strum::VariantArray;

use crate::common;
use crate::fixtures::{packed, snapshot_of};
use crate::pooling::{assert_pooled, warnings};

fn snapshot(cx: &Context) -> Snapshot {
    Snapshot::take(cx, vec![FileStamp::of("predictions.csv", &b""[..]).unwrap()], Tab::VARIANTS)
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
    let cx = common::sample(key, &[]);
    let (whole, shared) = (snapshot(&cx), snapshot(&cx.shared().unwrap()));
    assert!(from_json(&json(&whole)).unwrap() == whole, "{key}");
    assert_eq!(html(&shared).matches("<figure").count(), charts(&shared).count(), "{key}");

    let everything = Sharing { tabs: Tab::VARIANTS.to_vec(), folded: true, ..Sharing::default() };
    let rounded = Snapshot { assumed: whole.assumed.clone(), ..whole.for_link(&everything).unwrap() };
    assert_eq!(text(&rounded), text(&whole), "{key}");
    assert_pooled(&cx, key);

    let link = shared.for_link(&Sharing::default()).unwrap();
    assert!(open_report(&packed(&link)).unwrap() == link, "{key}");
    assert_eq!(link.blocks().next(), whole.blocks().next(), "{key} keeps its verdict");
    let has_chart = |panel: &Panel| panel.blocks.iter().any(|block| matches!(block, Block::Charts(_)));
    let told = |report: &Snapshot| -> Vec<(String, bool)> {
        let all = report.panels().flat_map(|panel| warnings(panel).map(move |finding| (finding, panel)));
        let first = all.unique_by(|(finding, _)| &finding.text);
        first.map(|(_, panel)| (panel.id.clone(), has_chart(panel))).collect()
    };
    assert_eq!(told(&link), told(&whole), "{key}");
    let lengths = [&link, &shared.for_link(&everything).unwrap()].map(|report| packed(report).len());
    println!("{key}: {lengths:?} characters");
    // The rest of the 4,000 is for the site's address.
    assert!(lengths[0] < 3_900, "{key}: {lengths:?}");
}

fn charts(snapshot: &Snapshot) -> impl Iterator<Item = &Chart> {
    snapshot.blocks().flat_map(|block| if let Block::Charts(charts) = block { &charts[..] } else { &[] })
}

#[test]
fn an_embed_of_one_chart_holds_only_that_chart() {
    let shared = snapshot(&common::context(&file("region", "north", ""), &[]).shared().unwrap());
    let of = |id: &str| Sharing {
        findings: false,
        tabs: vec![Tab::Calibration],
        folded: false,
        chart: Some(id.into()),
        panel: None,
    };
    for id in ["reliability", "decision-curve"] {
        let embed = shared.for_link(&of(id)).unwrap();
        assert_eq!(
            (embed.blocks().count(), charts(&embed).map(|chart| &*chart.id).collect_vec()),
            (1, vec![id])
        );
    }
    assert!(shared.for_link(&of("group-gaps")).is_err());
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
    let cx = common::context(&csv, &[("group", "region"), ("window", "day"), ("focus", "region=Lundy")]);
    let (whole, shared) = (snapshot(&cx), snapshot(&cx.shared().unwrap()));
    assert!(shared.pooling.contains("“region”") && shared.pooling.contains("windows"), "{}", shared.pooling);
    for trace in ["Lundy", "98.7%", "2026-06-17"] {
        assert!(html(&whole).contains(trace), "{trace}");
        let lines = text(&shared) + &html(&shared) + &json(&shared).replace('{', "\n");
        assert_eq!(lines.lines().filter(|line| line.contains(trace)).collect_vec(), [""; 0]);
    }
}

#[test]
fn hostile_names_stay_text() {
    let (column, group) = ("<b onclick='x'>", "</text></style><script>\u{1b}]0;x\u{1b}\\");
    let whole = snapshot(&common::context(&file(column, group, ""), &[("group", column)]));
    let reopened = open_report(&packed(&whole.for_link(&Sharing::default()).unwrap())).unwrap();
    for report in [whole, reopened] {
        let (page, terminal) = (html(&report), text(&report));
        assert!(page.contains("&lt;script&gt;") && page.contains("&lt;b onclick"));
        assert!(!page.contains("<script") && !page.contains("<b onclick"));
        assert!(terminal.contains("<script>") && !terminal.contains(|c: char| c.is_control() && c != '\n'));
    }
}

#[test]
fn a_shared_report_counts_skipped_rows_and_names_its_filter_but_quotes_no_cell() {
    let csv = file("region", "north", "oops,1,north,2026-03-01\n");
    let shared = |given| html(&snapshot(&common::context(&csv, given).shared().unwrap()));
    let report = shared(&[("where", "region=north")]);
    assert!(
        report.contains("1 row skipped: “probability” is not a number.") && report.contains("region=north")
    );
    assert!(!report.contains("oops") && shared(&[("smallest-group", "1")]).contains("“oops”"));
}

#[test]
fn a_warning_on_how_the_file_was_read_reaches_the_reader() {
    let line =
        |row: u32| format!("{},{},{}", row % 13, f64::from(row % 13) + f64::from(row % 5) / 3.0, row % 3);
    let cx = common::context(&format!("y_true,y_pred,log_sd\n{}", (0..200).map(line).join("\n")), &[]);
    let link = snapshot(&cx.shared().unwrap()).for_link(&Sharing::default()).unwrap();
    assert!(html(&link).contains("“log_sd” is a logarithm"), "{:?}", link.summary);
}

#[test]
fn numbers_keep_only_the_digits_shown() {
    let tile = |value| Panel::new("overview", "").tiles([Tile::new("ECE", value, Format::Score)]);
    let link = snapshot_of(tile(Value::Estimate(0.018_449, 0.000_421_7, 1.0))).for_link(&Sharing::default());
    assert_eq!(link.unwrap().tabs[0].panels, [tile(Value::Estimate(0.018, 0.000_42, 1.0))]);
}
