//! Any text, as an address, a report file or the content of a link, gives a report that can be drawn or a message.

#![no_main]

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use plumbline::export::share::{self, Address};
use ppmd_rust::Ppmd7Encoder;

/// Gives a payload its checksum, which hardly any input would get past otherwise.
fn sealed(payload: &[u8]) -> String {
    let body = format!("1.{}", URL_SAFE_NO_PAD.encode(payload));
    format!("{body}.{:08x}", crc32fast::hash(body.as_bytes()))
}

fn compressed(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = Ppmd7Encoder::new(Vec::new(), 10, 8 << 20).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish(true).unwrap()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    _ = Address::parse(&text).map(|address| address.fragment());
    _ = share::open_data(&text);
    _ = share::open_data(&sealed(bytes));
    assert!(
        share::open_data(&sealed(&compressed(&[b"\n", bytes].concat()))).is_ok_and(|file| file.1 == bytes)
    );
    let reports = [share::open_report(&sealed(&compressed(bytes))), share::from_json(&text)];
    for report in reports.into_iter().flatten() {
        share::html(&report);
    }
});
