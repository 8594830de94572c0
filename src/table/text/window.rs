//! The part of a text stream that is being read.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;
use crate::table::source::unreadable;

/// Small enough to stay in the processor's cache.
const BLOCK: usize = 1 << 18;

pub struct Window<'a> {
    source: Box<dyn Read + 'a>,
    /// Bytes on their way to `text`. Between reads, the start of a character that a block cut in two.
    block: Vec<u8>,
    pub text: String,
    /// Nothing follows `text`.
    pub is_last: bool,
}

impl<'a> Window<'a> {
    pub fn new(bytes: &'a mut dyn Read) -> Self {
        let source = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .strip_bom(true)
            .build_with_buffer(bytes, vec![0; BLOCK])
            .expect("the buffer holds a character");
        Self { source: Box::new(source), block: Vec::new(), text: String::new(), is_last: false }
    }

    /// Drops the first `used` bytes and reads on. What is left at least doubles, so that a long
    /// record is scanned only a few times.
    pub fn advance(&mut self, used: usize) -> Result<(), Error> {
        self.text.drain(..used);
        let wanted = BLOCK.max(self.text.len());
        self.block.reserve(wanted);
        let count =
            self.source.by_ref().take(wanted as u64).read_to_end(&mut self.block).map_err(unreadable)?;
        self.is_last = count < wanted;
        let whole = str::from_utf8(&self.block)
            .unwrap_or_else(|_| self.block.utf8_chunks().next().map_or("", |chunk| chunk.valid()));
        self.text.push_str(whole);
        self.block.drain(..whole.len());
        Ok(())
    }
}
