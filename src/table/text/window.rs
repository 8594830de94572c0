//! The part of a text stream that is being read.

use std::io::Read;

use encoding_rs::Encoding;

use crate::Error;
use crate::decoder::Decoder;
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
            decoder: Decoder::new(encoding),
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
        self.decoder.decode(&self.block, &mut self.text, self.is_last);
        Ok(())
    }
}
