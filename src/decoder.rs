//! Bytes in any encoding to text, a block at a time.
//!
//! The tables of the East Asian encodings would add 120 KB to the first download. Browsers hold them already, and
//! follow the same standard as `encoding_rs`, so there the browser decodes whatever is not UTF-8.

use encoding_rs::{Encoding, UTF_8};

pub struct Decoder {
    /// Until the first block has been seen, since a byte-order mark overrules it.
    presumed: Option<&'static Encoding>,
    /// `None` for UTF-8.
    other: Option<platform::Decoder>,
    /// The start of a UTF-8 character that the last block cut off.
    held: Vec<u8>,
}

impl Decoder {
    pub fn new(encoding: &'static Encoding) -> Self {
        Self { presumed: Some(encoding), other: None, held: Vec::new() }
    }

    /// Adds a block's text, with U+FFFD for what is malformed. The first block must hold any byte-order mark whole.
    pub fn decode(&mut self, mut block: &[u8], text: &mut String, is_last: bool) {
        if let Some(presumed) = self.presumed.take() {
            let (encoding, mark) = Encoding::for_bom(block).unwrap_or((presumed, 0));
            self.other = (encoding != UTF_8).then(|| platform::Decoder::new(encoding));
            block = &block[mark..];
        }
        if let Some(other) = &mut self.other {
            return other.add(block, text, is_last);
        }
        let joined = (!self.held.is_empty()).then(|| [&self.held, block].concat());
        let bytes = joined.as_deref().unwrap_or(block);
        let may_be_cut = |&start: &usize| !is_last && bytes[start] >= 0xC0;
        let end = (bytes.len().saturating_sub(3)..bytes.len()).rfind(may_be_cut).unwrap_or(bytes.len());
        // The lossy conversion is several times slower.
        match str::from_utf8(&bytes[..end]) {
            Ok(valid) => text.push_str(valid),
            Err(_) => text.push_str(&String::from_utf8_lossy(&bytes[..end])),
        }
        self.held = bytes[end..].to_vec();
    }
}

#[cfg(not(all(target_arch = "wasm32", feature = "web")))]
mod platform {
    pub struct Decoder(encoding_rs::Decoder);

    impl Decoder {
        pub fn new(encoding: &'static encoding_rs::Encoding) -> Self {
            Self(encoding.new_decoder_without_bom_handling())
        }

        pub fn add(&mut self, block: &[u8], text: &mut String, is_last: bool) {
            text.reserve(self.0.max_utf8_buffer_length(block.len()).expect("a block fits in memory"));
            // With that much room, the whole block is decoded.
            _ = self.0.decode_to_string(block, text, is_last);
        }
    }
}

#[cfg(all(target_arch = "wasm32", feature = "web"))]
mod platform {
    use js_sys::{Object, Reflect};
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen]
    extern "C" {
        type TextDecoder;

        #[wasm_bindgen(constructor)]
        fn new(label: &str, options: &Object) -> TextDecoder;

        #[wasm_bindgen(method)]
        fn decode(this: &TextDecoder, bytes: &[u8], options: &Object) -> String;
    }

    fn option(name: &str, value: bool) -> Object {
        let options = Object::new();
        Reflect::set(&options, &name.into(), &value.into()).expect("a new object takes any property");
        options
    }

    pub struct Decoder(TextDecoder);

    impl Decoder {
        pub fn new(encoding: &'static encoding_rs::Encoding) -> Self {
            Self(TextDecoder::new(encoding.name(), &option("ignoreBOM", true)))
        }

        pub fn add(&mut self, block: &[u8], text: &mut String, is_last: bool) {
            text.push_str(&self.0.decode(block, &option("stream", !is_last)));
        }
    }
}
