//! Any bytes give a table whose columns can be read in every way, or a message.

#![no_main]

use plumbline::settings::Settings;
use plumbline::table::{Labels, read_any};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(table) = read_any(bytes) else { return };
    let (settings, last) = (Settings::default(), table.rows() - 1);
    for column in table.columns() {
        if let Ok(numbers) = column.numbers(&settings) {
            assert_eq!(numbers.values.len(), table.rows());
        }
        if let Ok(Some(times)) = column.times(&settings) {
            assert_eq!(times.len(), table.rows());
        }
        let labels = column.labels(usize::MAX).unwrap();
        assert_eq!(labels.code(last) == Labels::MISSING, column.is_missing(last));
        assert_eq!(column.text(last).is_empty(), column.is_missing(last));
    }
});
