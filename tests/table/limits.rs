//! Input past a limit is refused without being read to its end.

use std::io::{Read, repeat};

use plumbline::table::limits;

use crate::support::{fixture, read_any, refusal};

#[test]
fn an_endless_line_is_refused() {
    let error = read_any(b"p,y\n".chain(repeat(b'7'))).err().unwrap();
    assert!(error.to_string().starts_with("Line 2 is over the limit of 16 million bytes"), "{error}");
}

#[test]
fn a_long_cell_is_refused_with_its_line() {
    let text = format!("p,note\n0.1,a\n0.2,{}\n", "x".repeat(limits::CELL_LENGTH + 1));
    assert!(refusal(text).starts_with("Line 3 has a cell over the limit"));
}

#[test]
fn too_many_columns_are_refused() {
    assert!(refusal(format!("{}1\n", "1,".repeat(limits::COLUMNS)).repeat(2)).contains("25,000 columns"));
}

#[test]
fn an_array_is_refused_on_its_header_alone() {
    let mut bytes = fixture("logits.npy");
    let (at, shape) = (bytes.windows(6).position(|window| window == b"(4, 3)").unwrap(), b"(9000000, 1000)}");
    bytes[at..at + shape.len()].copy_from_slice(shape);
    assert!(refusal(bytes).contains("250 million cells"));
}

#[test]
fn a_file_that_must_be_held_whole_is_refused_by_its_size() {
    use plumbline::table::check_size;
    let refusal = check_size(b"PAR1\x15", 1_000_000_001).unwrap_err();
    assert!(refusal.to_string().contains("limit of 1 billion bytes"));
    assert!(check_size(b"PAR1\x15", 1_000_000_000).is_ok() && check_size(b"p,y\n", 3_000_000_000).is_ok());
}
