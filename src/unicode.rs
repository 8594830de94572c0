//! One spelling for accented letters: Unicode's normalisation form C.
//!
//! Browsers hold its tables already, so there the browser does it, and the first download goes without them.

#[cfg(not(all(target_arch = "wasm32", feature = "web")))]
fn normalize(text: &str) -> String {
    unicode_normalization::UnicodeNormalization::nfc(text).collect()
}

#[cfg(all(target_arch = "wasm32", feature = "web"))]
fn normalize(text: &str) -> String {
    js_sys::JsString::from(text).normalize("NFC").into()
}

pub fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { normalize(text) }
}
