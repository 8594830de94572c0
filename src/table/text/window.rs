//! The part of a text stream that is being read.

use std::io::Read;

use encoding_rs::{Decoder, Encoding};

use crate::Error;
use crate::table::source::unreadable;

/// Small enough to stay in the processor's cache.
const BLOCK: usize = 1 << 18;

pub struct Window<'a> {
    source: &'a mut dyn Read,
    /// Honours a byte-order mark.
    decoder: Decoder,
    block: Vec<u8>,
    pub text: String,
    /// Nothing follows `text`.
    pub is_last: bool,
}

impl<'a> Window<'a> {
    pub fn new(source: &'a mut dyn Read, encoding: &'static Encoding) -> Self {
        Self {
            source,
            decoder: encoding.new_decoder(),
            block: Vec::new(),
            text: String::new(),
            is_last: false,
        }
    }

    /// Drops the first `used` bytes and reads on. What is left at least doubles, so that a long
    /// record is scanned only a few times.
    pub fn advance(&mut self, used: usize) -> Result<(), Error> {
        self.text.drain(..used);
        if self.is_last {
            return Ok(());
        }
        let wanted = BLOCK.max(self.text.len());
        self.block.clear();
        self.block.reserve(wanted);
        let count = self.source.take(wanted as u64).read_to_end(&mut self.block).map_err(unreadable)?;
        self.is_last = count < wanted;
        self.text.reserve(self.decoder.max_utf8_buffer_length(count).expect("a block fits in memory"));
        // With that much room, the whole block is decoded.
        _ = self.decoder.decode_to_string(&self.block, &mut self.text, self.is_last);
        Ok(())
    }
}
