//! Any bytes give a table whose columns can be read in every way, or a message.

#![no_main]

use plumbline::report::Session;
use plumbline::settings::Settings;
use plumbline::table::{Labels, read_any};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let settings = Settings::default();
    let session = read_any("file", bytes, &settings).and_then(Session::new);
    let Ok(table) = session.and_then(|session| session.table(&settings)) else { return };
    let last = table.rows() - 1;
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
