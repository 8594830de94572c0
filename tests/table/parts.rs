//! Files that hold a table in several parts.

use crate::support::{fixture, names, notes, summary, table};

#[test]
fn a_json_document_of_parts_is_one_table() {
    for text in [
        r#"{"val": {"p": [0.1, 0.2], "y": [0, 1]}, "test": {"y": [1], "p": [0.3], "auc": 0.5}, "seed": 1}"#,
        r#"{"val": [{"p": 0.1, "y": 0}, {"p": 0.2, "y": 1}], "test": [{"p": 0.3, "y": 1}]}"#,
        r#"{"val": [["p", "y"], [0.1, 0], [0.2, 1]], "test": [{"p": 0.3, "y": 1}]}"#,
        r#"{"run": {"val": {"p": {"0": 0.1, "1": 0.2}, "y": {"0": 0, "1": 1}}, "test": {"p": [0.3], "y": [1]}}}"#,
        r#"{"val": {"columns": ["p", "y"], "data": [[0.1, 0], [0.2, 1]]}, "test": {"columns": ["p", "y"], "data": [[0.3, 1]]}}"#,
        r#"{"val_p": [0.1, 0.2], "val_y": [0, 1], "test_p": [0.3], "test_y": [1]}"#,
    ] {
        assert_eq!(summary(&table(text)), "p=0.1|0.2|0.3 y=0|1|1 (part)=val|val|test", "{text}");
    }
    let beside = table(r#"{"config": {"rate": 0.1}, "results": {"p": [0.1, 0.2], "y": [0, 1]}}"#);
    assert_eq!(summary(&beside), "p=0.1|0.2 y=0|1");
    assert_eq!(notes(&beside), ["Left out “config”, beside the table."]);
}

#[test]
fn columns_and_records_are_not_parts() {
    for (text, expected) in [
        (
            r#"{"a": [{"p": 0.1}, {"p": 0.2}], "b": [{"p": 0.3}, {"p": 0.4}], "y": [0, 1]}"#,
            vec!["a.p", "b.p", "y"],
        ),
        (r#"{"in": [{"y": 0}, {"y": 1}], "out": [{"p": 0.3}, {"p": 0.4}]}"#, vec!["in.y", "out.p"]),
        (
            r#"{"a_low": [1], "a_high": [2], "b_low": [1], "b_high": [3]}"#,
            vec!["a_low", "a_high", "b_low", "b_high"],
        ),
        (r#"{"p": [[0.1, 0.9]], "z": [[1, 2]]}"#, vec!["p_0", "p_1", "z_0", "z_1"]),
        (
            r#"{"x": {"p": [0.1, 0.9], "y": 1}, "z": {"p": [0.2, 0.8], "y": 0}, "w": {"p": [0.3, 0.7], "y": 1}}"#,
            vec!["p_0", "p_1", "y"],
        ),
    ] {
        assert_eq!(names(&table(text)), expected, "{text}");
    }
}

#[test]
fn arrays_named_by_part_are_one_table() {
    let read = table(fixture("parts.npz"));
    assert_eq!(
        summary(&read),
        "logits_0=0.5|2.5|4.5|6.5|8.5 logits_1=1.5|3.5|5.5|7.5|9.5 labels=0|1|1|0|1 (part)=val|val|test|test|test"
    );
    assert_eq!(notes(&read), ["Left out “seed”, beside the table."]);
}

#[test]
fn every_array_appended_to_a_file_is_read() {
    for name in ["appended.npy", "appended-single.npy"] {
        let bytes = fixture(name);
        let expected = "array_0=0.5|2.5|4.5|6.5|8.5 array_1=1.5|3.5|5.5|7.5|9.5 array2=0|1|1|0|1";
        assert_eq!(summary(&table(&bytes)), expected, "{name}");
        assert!(crate::support::refusal(&bytes[..bytes.len() - 4]).contains("cut short"));
    }
}
