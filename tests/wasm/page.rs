//! The parts of the page that need no document.

use plumbline::chart::Format;
use plumbline::view::{Heading, Table, TableRow, Value, samples::SAMPLES};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::order::{Sort, arrange};

fn table() -> Table {
    let rows = [
        ("class 10", Value::Number(0.2)),
        ("class 2", Value::Undefined("no rows".into())),
        ("Class 1", Value::Infinite { negative: false }),
        ("other", Value::Estimate(0.05, 0.0, 0.3)),
    ];
    let headings = [Heading::text("Group"), Heading::number("Rate", Format::Percent)];
    Table::new("t", "", headings, rows.map(|(name, value)| TableRow::new([Value::text(name), value])))
}

#[wasm_bindgen_test]
fn undefined_values_sort_last_in_both_directions() {
    assert_eq!(arrange(&table(), "", Some(Sort { column: 1, is_descending: true })), [2, 0, 3, 1]);
    assert_eq!(arrange(&table(), "", Some(Sort { column: 1, is_descending: false })), [3, 0, 2, 1]);
}

#[wasm_bindgen_test]
fn names_sort_by_the_numbers_in_them() {
    assert_eq!(arrange(&table(), "", Some(Sort { column: 0, is_descending: false })), [2, 1, 0, 3]);
}

#[wasm_bindgen_test]
fn a_search_needs_every_word_among_the_cells_as_shown() {
    assert_eq!(arrange(&table(), "CLASS", None), [0, 1, 2]);
    assert_eq!(arrange(&table(), "20.0% class", None), [0]);
}

#[wasm_bindgen_test]
fn a_third_click_on_a_heading_restores_the_first_order() {
    let first = Sort::next(None, 1, true);
    let second = Sort::next(first, 1, true);
    assert_eq!([first, second].map(|sort| sort.unwrap().is_descending), [true, false]);
    assert_eq!(Sort::next(second, 1, true), None);
}

#[wasm_bindgen_test]
fn the_first_screen_offers_exactly_the_samples() {
    let page = include_str!("../../index.html");
    for sample in SAMPLES {
        let (key, title, origin) = (sample.key, sample.title, sample.origin);
        let link = format!("href=\"#sample={key}\"><strong>{title}</strong> <small>{origin}</small>");
        assert!(page.contains(&link), "index.html lacks {link}");
    }
    assert_eq!(page.matches("#sample=").count(), SAMPLES.len());
}
