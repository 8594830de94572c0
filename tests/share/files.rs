use plumbline::export::share::{FileStamp, chart_table, from_json, html, is_report_json, json, text};
use plumbline::export::spreadsheet;
use plumbline::view::Block;

use crate::fixtures::small_report;

/// The SHA-256 of "abc", from FIPS 180-2.
const HASH: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

#[test]
fn the_file_is_recognised_by_its_hash_alone() {
    let stamp = |name, bytes: &[u8]| [FileStamp::of(name, bytes).unwrap()];
    assert!(small_report().is_of(&stamp("renamed.csv", b"abc")));
    assert!(!small_report().is_of(&stamp("loans.csv", b"abd")));
}

#[test]
fn the_html_report_records_its_making_and_needs_nothing_else() {
    let page = html(&small_report());
    for part in
        ["loans.csv", HASH, "bins=10", "<dt>Seed</dt><dd>1</dd>", "Plumbline 0.1.0", "<svg", "one class only"]
    {
        assert!(page.contains(part), "{part}");
    }
    for part in ["<script", "<link", " src=", "url(", "href=\"http"] {
        assert!(!page.contains(part), "{part}");
    }
}

#[test]
fn report_json_reopens_even_after_an_editor_has_saved_it() {
    let written = json(&small_report());
    let edited = format!("\u{feff}{:#}", serde_json::from_str::<serde_json::Value>(&written).unwrap())
        .replace('\n', "\r\n");
    for text in [&written, &edited] {
        assert!(is_report_json(text.as_bytes()));
        assert_eq!(from_json(text).unwrap(), small_report());
    }
    assert!(!is_report_json(br#"{"p": 0.2, "y": 1}"#));
}

#[test]
fn cut_or_newer_report_json_is_named() {
    let refusal = |text: &str| from_json(text).unwrap_err().to_string();
    assert!(refusal(&json(&small_report())[..300]).contains("cut off or damaged"));
    assert!(refusal(r#"{"plumbline":2,"report":"anything"}"#).contains("newer version"));
}

#[test]
fn the_terminal_gets_findings_tiles_and_aligned_tables() {
    let shown = text(&small_report());
    assert!(shown.starts_with("loans.csv\n1,000 rows used, 0 skipped · binary\n"), "{shown}");
    assert!(shown.contains("ok Well calibrated overall.\n"), "{shown}");
    assert!(shown.contains("0.018  0.012 to 0.024; by chance: 0.006\n"), "{shown}");
    assert!(shown.contains("   Group  Rows\n   north   400\n   süd     600\n"), "{shown}");
}

#[test]
fn a_chart_is_also_a_table() {
    let report = small_report();
    let Some(Block::Charts(charts)) = report.blocks().nth(2) else { panic!() };
    let csv = spreadsheet::table(&chart_table(&charts[0]));
    let start = "Series,Predicted,Observed,Observed low,Observed high,Rows,Rows summed up\nModel,0.125,0.1,0.05,0.2,,200\n";
    assert!(csv.starts_with(start), "{csv}");
}
