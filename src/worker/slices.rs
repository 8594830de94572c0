//! A browser's `File` as a stream of bytes.

use std::io::{self, Read};

use js_sys::Uint8Array;
use web_sys::{File, FileReaderSync};

/// Each read of a `File` has a fixed cost: slices of 1 MB take over twice as long as these.
const SLICE_BYTES: f64 = (16 << 20) as f64;

pub struct Slices<'a> {
    file: &'a File,
    /// Where in the file the next slice starts.
    position: f64,
    unread: Uint8Array,
    /// Hears how many bytes have been used up, before each slice.
    on_progress: &'a dyn Fn(f64),
}

impl<'a> Slices<'a> {
    pub fn new(file: &'a File, on_progress: &'a dyn Fn(f64)) -> Self {
        Self { file, position: 0.0, unread: Uint8Array::new_with_length(0), on_progress }
    }
}

/// The bytes of a file from `start` up to `end`, or up to its own end.
pub fn bytes(file: &File, start: f64, end: f64) -> io::Result<Uint8Array> {
    let slice = file.slice_with_f64_and_f64(start, end);
    let buffer = slice.and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice));
    buffer.map(|buffer| Uint8Array::new(&buffer)).map_err(|_| {
        io::Error::other("it is a folder, or it was moved or changed after it was chosen. Choose it again")
    })
}

impl Read for Slices<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.unread.length() == 0 && self.position < self.file.size() {
            (self.on_progress)(self.position);
            self.unread = bytes(self.file, self.position, self.position + SLICE_BYTES)?;
            self.position += SLICE_BYTES;
        }
        let available = self.unread.length();
        let taken = available.min(into.len() as u32);
        self.unread.subarray(0, taken).copy_to(&mut into[..taken as usize]);
        self.unread = self.unread.subarray(taken, available);
        Ok(taken as usize)
    }
}
