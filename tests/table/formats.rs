//! Every format beside delimited text, on files written by pandas, Polars, PyArrow, NumPy and openpyxl.

use plumbline::settings::Settings;
use plumbline::table::{Failure, read};

use crate::support::{column, fixture, fixture_names, names, notes, refusal, summary, table};

#[test]
fn every_format_gives_the_same_table() {
    let expected = summary(&table(fixture("scores.csv")));
    let files: Vec<_> = fixture_names().into_iter().filter(|name| name.starts_with("scores.")).collect();
    assert_eq!(files.len(), 14);
    for name in files {
        let read = table(fixture(&name));
        assert_eq!(summary(&read), expected, "{name}");
        assert!(read.notes().is_empty() && read.problems().is_empty(), "{name}");
    }
}

#[test]
fn the_light_reader_takes_text_and_gzip_and_hands_on_the_rest() {
    for name in fixture_names() {
        match read(&name, fixture(&name).as_slice(), &Settings::default()) {
            Ok(_) => assert!(name.contains(".csv"), "{name}"),
            Err(Failure::NeedsHeavyReader) => assert!(!name.contains(".csv"), "{name}"),
            Err(Failure::Refused(error)) => panic!("{name}: {error}"),
        }
    }
}

#[test]
fn parquet_types_keep_their_meaning() {
    let types = table(fixture("types.parquet"));
    assert_eq!(
        summary(&types),
        "single=0.1||1 half=0.5|0.25|2 id=9007199254740993|18446744073709551615|7 \
         flag=true|false| price=0.35|-1.1| wide=100.57|-2.5| day=1969-07-20||2024-02-29 time=1969-07-20T12:30:00|| \
         key=000000000000000000000000000000ab|| p_0=|0.2|0.6 p_1=|0.8| tags_0=1|1| tags_1=2|2| tags_2=|3| model.name=a||b \
         spark_0=0.25|0.25|0.25 spark_1=0.75|0.75|0.75"
    );
    assert!(types.notes().is_empty());
    assert_eq!(summary(&table(fixture("int96.parquet"))), "time=1969-07-20T12:30:00");
}

#[test]
fn a_workbook_is_read_from_its_sheet_of_predictions() {
    let report = table(fixture("report.xlsx"));
    assert_eq!(summary(&report), "day=2024-02-01|2024-02-02 09:30:00 risk=0.35| defaulted=true|false");
    assert_eq!(report.line(0), 4);
    assert!(report.notes().last().unwrap().text.contains("“Scores” and not “About”"));
}

#[test]
fn float32_logits_widen_exactly_and_probabilities_are_what_they_print_as() {
    let logits = table(fixture("logits.npy"));
    let values = |name| column(&logits, name).numbers(&Settings::default()).unwrap().values;
    assert_eq!(*values("array_1"), [0.1, 0.4, 0.7, 1.0]);
    assert_eq!(*values("array_2"), [0.2_f32, 0.5, 0.8, 1.1].map(f64::from));
}

#[test]
fn every_float32_probability_is_what_it_prints_as() {
    let singles: Vec<f32> = (1..1_f32.to_bits())
        .step_by(9973)
        .chain((1..127).map(|power| power << 23))
        .map(f32::from_bits)
        .collect();
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({},), }}\n", singles.len());
    let mut file =
        [b"\x93NUMPY\x01\x00".as_slice(), &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat();
    file.extend(singles.iter().flat_map(|single| single.to_le_bytes()));
    let read = table(file).columns()[0].numbers(&Settings::default()).unwrap().values;
    for (single, &value) in singles.iter().zip(read.iter()) {
        // Two decimals may be equally short and equally near.
        assert_eq!(
            (value as f32, format!("{value:e}").len()),
            (*single, format!("{single:e}").len()),
            "{single}"
        );
    }
}

#[test]
fn a_parquet_page_with_the_wrong_checksum_is_refused() {
    let mut bytes = fixture("checksums.parquet");
    assert_eq!(summary(&table(&bytes)), "p=0.25|0.75");
    let at = bytes.windows(8).position(|value| value == 0.75_f64.to_le_bytes()).unwrap();
    bytes[at] ^= 1;
    assert!(refusal(bytes).contains("checksum"));
}

#[test]
fn periods_in_parquet_are_what_pandas_prints() {
    let [stored, printed] = ["periods.parquet", "periods.csv"].map(|name| table(fixture(name)));
    for (stored, printed) in stored.columns().iter().zip(printed.columns()) {
        let [found, wanted] =
            [stored, printed].map(|column| column.times(&Settings::default()).unwrap().unwrap());
        assert_eq!(found, wanted, "{}", stored.name());
    }
    assert_eq!(stored.columns().len(), 8);
}

#[test]
fn the_labels_show_which_axis_holds_rows_members_and_classes() {
    let first = table(fixture("members-first.npz"));
    assert_eq!(names(&first)[2..], ["logits_m0_2", "logits_m1_0", "logits_m1_1", "logits_m1_2", "labels"]);
    assert!(summary(&first).contains("logits_m1_1=13|16|19|22"));
    assert!(first.notes()[0].text.contains("“classes”") && first.notes()[1].text.contains("“seed”"));
    assert_eq!(summary(&table(fixture("members-last.npz"))), summary(&first));
    assert!(refusal(fixture("ambiguous.npz")).contains("ambiguous"));
}

#[test]
fn pickles_and_other_formats_are_refused_by_name() {
    assert!(refusal(fixture("pickled.npy")).contains("pickled"));
    assert!(refusal(b"\x80\x04\x95\x05\0\0\0").contains("pickle"));
    assert!(refusal(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1").contains("Excel"));
    assert!(refusal([0, 1, 2, 3].repeat(50)).contains("not text"));
}

#[test]
fn every_shape_of_json_gives_the_same_table() {
    for text in [
        r#"[{"p": 0.2, "y": 0}, {"y": 1, "p": "0.7"}]"#,
        "{\"p\":0.2,\"y\":0}\r\n\r\n{\"p\":0.7,\"y\":1}",
        "{\n\"p\":0.2,\"y\":0\n}\n{\n\"p\":0.7,\"y\":1\n}",
        r#"{"p": [0.2, 0.7], "y": [0, 1], "model": "a"}"#,
        r#"{"p": {"0": 0.2, "1": 0.7}, "y": {"0": 0, "1": 1}}"#,
        r#"{"0": {"p": 0.2, "y": 0}, "1": {"p": 0.7, "y": 1}}"#,
        r#"{"columns": ["p", "y"], "index": [0, 1], "data": [[0.2, 0], [0.7, 1]]}"#,
        r#"{"schema": {}, "data": [{"p": 0.2, "y": 0}, {"p": 0.7, "y": 1}]}"#,
        r#"{"run": {"p": [0.2, 0.7], "y": [0, 1]}}"#,
        r#"[["p", "y"], [0.2, 0], [0.7, 1]]"#,
    ] {
        assert_eq!(summary(&table(text)), "p=0.2|0.7 y=0|1", "{text}");
    }
}

#[test]
fn json_records_may_nest_lack_keys_and_hold_pythons_nan() {
    let text = r#"{"p": [0.2, NaN], "user": {"id": 9007199254740993}, "note": "a \" NaN"}
        {"p": null, "tags": ["a", "b"], "z": -Infinity}
        {"p": [0.1"#;
    let read = table(text);
    assert_eq!(summary(&read), "p_0=0.2| p_1=| user.id=9007199254740993| note=a \" NaN| tags=|a, b z=|-inf");
    assert_eq!(
        (read.problems()[0].reason.as_str(), &read.problems()[0].lines[..]),
        ("not valid JSON", &[3][..])
    );
    assert!(refusal("[{\"p\": 0.2},\n{\"p\" 1}]").contains("line 2"));
}

#[test]
fn json_copied_from_elsewhere_is_read_or_told_what_to_remove() {
    let lines = table("```json\n// scores\n{\"p\":0.2},\n{\"p\":0.7},\n```\n");
    assert_eq!(summary(&lines), "p=0.2|0.7");
    assert_eq!(notes(&lines), ["Passed over a comment (lines 1, 2, 5)."]);
    for document in ["```json\n[{\"p\":0.2}]\n```", "[\n// scores\n{\"p\":0.2}]"] {
        assert!(refusal(document).contains("Remove that line"), "{document}");
    }
}
