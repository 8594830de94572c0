//! A download of rows gives back every row, as it was written.

use itertools::Itertools;
use plumbline::export::{Originals, make};
use plumbline::settings::Settings;
use plumbline::table;

use crate::common::{python, session, settings};

const FIX: [(&str, &str); 3] = [("probability", "p"), ("outcome", "y"), ("recalibrate", "none")];

fn originals<'a>(files: &'a [(&str, &str)]) -> Box<Originals<'a>> {
    let read = |(name, text): &(&str, &str)| table::records(name, text.as_bytes(), &Settings::default());
    Box::new(move || files.iter().map(read).collect())
}

fn parsed(text: &str) -> Vec<Vec<String>> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(text.as_bytes())
        .deserialize()
        .try_collect()
        .unwrap()
}

fn downloaded(
    files: &[(&str, &str)],
    given: &[(&str, &str)],
    name: &str,
) -> (Vec<Vec<String>>, Option<String>) {
    let cx = session(files).unwrap().context(&settings(&[&FIX, given].concat())).unwrap();
    let (artifact, note) = make(&cx, name).unwrap().text(&originals(files)).unwrap();
    (parsed(&artifact.text), note)
}

/// Enough different numbers that the table keeps their values, and not their text.
fn filler() -> String {
    (0..5000)
        .map(|row| format!("{:05},0.{:04}0,{},{}.50,north\n", row + 10, row + 1, row % 2, row + 1))
        .join("")
}

#[test]
fn every_row_comes_back_in_order_with_its_cells_and_a_reason() {
    let odd =
        "007,0.50,1,NA,north\n008,oops,0,1e3,north\n009,.25,,-9999,\" north \"\n010,0.5,1,-0.10,south\n";
    let csv = format!("id,p,y,amount,region\n{}{odd}", filler());
    for name in ["recalibrated-rows", "conformal-rows", "uncertainty-rows"] {
        let (rows, note) =
            downloaded(&[("a.csv", &csv)], &[("where", "region=north"), ("missing", "-9999")], name);
        assert!(rows.iter().map(|row| &row[..5]).eq(&parsed(&csv)) && note.is_none(), "{name}");
        let ends =
            rows[5001..].iter().map(|row| (row[5].is_empty(), row[row.len() - 1].as_str())).collect_vec();
        let reasons = ["", "“p” is not a number", "the outcome “y” is empty", "left out by the filter"];
        assert_eq!(ends, [false, true, false, true].into_iter().zip(reasons).collect_vec(), "{name}");
    }
}

#[test]
fn broken_lines_come_back_too_and_titles_do_not() {
    let csv =
        format!("Scores for May\nid;p;y\n{}2;0,5;1;extra\n3;\"0,5;1\n4;0,75;0\n", "1;0,25;1\n".repeat(20));
    let (rows, _) = downloaded(&[("a.csv", &csv)], &[], "recalibrated-rows");
    assert_eq!(rows[0], ["id", "p", "y", "recalibrated_probability", "plumbline_note"]);
    assert_eq!(rows[21], ["2", "0,5", "1;extra", "", "more fields than the header"]);
    assert_eq!(rows[22], ["3;\"0,5;1", "", "", "", "a quote is never closed"]);
    assert_eq!(rows[23..], [["4", "0,75", "0", "0.75", ""]]);
}

#[test]
fn each_row_of_a_long_file_has_the_result_of_its_case() {
    let csv = "case,seed,p,y\na,1,0.25,1\nb,1,0.5,0\nc,1,x,0\na,2,0.75,1\nb,2,0.25,0\nc,2,0.5,0\n";
    let (rows, _) =
        downloaded(&[("a.csv", csv)], &[("member-id", "seed"), ("id", "case")], "recalibrated-rows");
    let ends = rows[1..].iter().map(|row| row[4..].concat()).collect_vec();
    assert_eq!(ends, ["0.5", "0.375", "“p” is not a number"].repeat(2));
}

#[test]
fn stacked_and_joined_files_keep_their_cells() {
    let (a, b) =
        (format!("id,p,y,amount,region\n{}", filler()), "p,y,id,amount,region\n0.50,1,007,NA,south\n");
    let (rows, _) = downloaded(&[("a.csv", &a), ("b.csv", b)], &[], "recalibrated-rows");
    assert_eq!(rows[1][..6], ["00010", "0.00010", "0", "1.50", "north", "a.csv"]);
    assert_eq!(rows[5001][..6], ["007", "0.50", "1", "NA", "south", "b.csv"]);
    let labels = (0..40).rev().map(|row| format!("k{row},{},{row}.10\n", row % 2)).join("");
    let scores = (0..40).map(|row| format!("k{row},0.{}0\n", row + 10)).join("");
    let files =
        [("scores.csv", &*format!("id,p\n{scores}")), ("labels.csv", &*format!("id,y,cost\n{labels}"))];
    assert_eq!(downloaded(&files, &[], "recalibrated-rows").0[2][..4], ["k1", "0.110", "1", "1.10"]);
}

#[test]
fn other_formats_keep_the_values_that_mean_none() {
    let lines = r#"{"p": 0.5, "y": 1, "code": "007", "n": -9999}
                   {"p": 0.25, "y": 0, "code": "NA", "n": 3}"#;
    let (rows, _) = downloaded(&[("a.jsonl", lines)], &[("missing", "-9999")], "recalibrated-rows");
    assert_eq!([&rows[1][..4], &rows[2][..4]], [["0.5", "1", "007", "-9999"], ["0.25", "0", "NA", "3"]]);
}

const FORMULAS: &str =
    "p,y,note\n0.5,1,=1+1\n0.25,0,@a <b>\n0.5,0,\"-1,5\"\n0.5,1,-\n0.5,0,007\n0.50,1,\" é\n_x0041_ \"\n";

#[test]
fn a_download_says_how_many_cells_it_guarded() {
    let (rows, note) = downloaded(&[("a.csv", FORMULAS)], &[], "recalibrated-rows");
    assert_eq!(rows[1..5].iter().map(|row| &row[2]).collect_vec(), ["'=1+1", "'@a <b>", "-1,5", "-"]);
    assert!(note.unwrap().starts_with("2 cells"));
}

#[test]
#[ignore = "needs Python packages"]
fn a_workbook_needs_no_guard() {
    let (files, folder) = ([("a.csv", FORMULAS)], tempfile::tempdir().unwrap());
    let cx = session(&files).unwrap().context(&settings(&FIX)).unwrap();
    let prepared = make(&cx, "recalibrated-rows").unwrap().prepare(&originals(&files), true).unwrap();
    let (name, bytes) = (prepared.artifact.file_name.clone(), prepared.bytes().unwrap());
    std::fs::write(folder.path().join(&name), bytes).unwrap();
    let read = "import json, openpyxl, sys; from openpyxl.utils.escape import unescape\n\
                rows = list(openpyxl.load_workbook(sys.argv[1]).active)\n\
                assert all(cell.data_type != 'f' for row in rows for cell in row) and rows[1][3].value == 0.5\n\
                print(json.dumps([[unescape(str(cell.value)) for cell in row[:3]] for row in rows]))";
    let run = python().args(["-c", read]).arg(folder.path().join(name)).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    assert_eq!(serde_json::from_slice::<Vec<Vec<String>>>(&run.stdout).unwrap(), parsed(FORMULAS));
}
