//! Any text, as an address, a report file or the content of a link, gives a report that can be drawn or a message.

#![no_main]

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::write::DeflateEncoder;
use plumbline::export::share::{self, Address};

/// Packs bytes as a link does. Otherwise hardly any input would get past the checksum.
fn packed(bytes: &[u8]) -> String {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(bytes).unwrap();
    let body = format!("1.{}", URL_SAFE_NO_PAD.encode(encoder.finish().unwrap()));
    format!("{body}.{:08x}", crc32fast::hash(body.as_bytes()))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    _ = Address::parse(&text).map(|address| address.fragment());
    _ = share::open_data(&text);
    let reports = [share::open_report(&packed(bytes)), share::from_json(&text)];
    for report in reports.into_iter().flatten() {
        share::html(&report);
    }
});
