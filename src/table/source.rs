//! Recognises a file's format by its first bytes.

use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;

use super::{Found, limits, text};
use crate::Error;
use crate::settings::Settings;

#[derive(Debug)]
pub enum Failure {
    Refused(Error),
    /// A format that only `read_any` reads.
    NeedsHeavyReader,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

/// Streams the light formats: delimited text, plain or gzipped.
pub fn read(file: &str, mut source: impl Read, settings: &Settings) -> Result<Vec<Found>, Failure> {
    let (Format::Text, mut bytes) = open(&mut source)? else { return Err(Failure::NeedsHeavyReader) };
    let encoding = text::encoding::chosen(settings);
    let window = match text::open(&mut bytes, encoding) {
        Ok(window) if !text::is_json(&window.text) => window,
        Err(error) if error.choices().is_empty() => return Err(error.into()),
        // In another encoding, what is no text here may turn out to be JSON.
        _ => return Err(Failure::NeedsHeavyReader),
    };
    Ok(vec![Found::new(file, text::encoding::remark(text::delimited::read(window)?, encoding))])
}

/// The cells of delimited text as they were written. `None` for every other format.
pub fn records(
    file: &str,
    mut source: impl Read,
    settings: &Settings,
) -> Result<Option<text::Records>, Error> {
    let (Format::Text, mut bytes) = open(&mut source)? else { return Ok(None) };
    let window = text::open(&mut bytes, text::encoding::chosen(settings))?;
    (!text::is_json(&window.text)).then(|| text::Records::read(file, window)).transpose()
}

/// Refuses, from its first bytes and its size, a file that would have to be held whole and is too large.
pub fn check_size(start: &[u8], size: u64) -> Result<(), Error> {
    match recognise(Box::new(start)) {
        Ok((Format::Parquet | Format::Zip, _)) => limits::check_held(size),
        _ => Ok(()),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Text,
    Gzip,
    Parquet,
    Zip,
    Npy,
}

type Bytes<'a> = Box<dyn Read + 'a>;

/// The format under any gzip, and the bytes in that format.
pub(super) fn open(source: &mut dyn Read) -> Result<(Format, Bytes<'_>), Error> {
    let (format, bytes) = recognise(Box::new(source))?;
    if format != Format::Gzip {
        return Ok((format, bytes));
    }
    match recognise(Box::new(Limited::new(MultiGzDecoder::new(bytes))))? {
        (Format::Gzip, _) => Err(Error::new("The file is compressed twice. Unpack it once and try again.")),
        inner => Ok(inner),
    }
}

fn recognise(mut source: Bytes<'_>) -> Result<(Format, Bytes<'_>), Error> {
    let mut start = Vec::new();
    source.by_ref().take(8).read_to_end(&mut start).map_err(unreadable)?;
    let format = match start.as_slice() {
        [0x1f, 0x8b, ..] => Format::Gzip,
        [b'P', b'A', b'R', b'1', ..0x20, ..] => Format::Parquet,
        [b'P', b'K', 3 | 5, 4 | 6, ..] => Format::Zip,
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Format::Npy,
        other => refusal(other).map_or(Ok(Format::Text), Err)?,
    };
    Ok((format, Box::new(Cursor::new(start).chain(source))))
}

/// Names the formats that people bring and we do not read.
fn refusal(start: &[u8]) -> Option<Error> {
    const SAVE: &str = "Save the predictions as CSV or Parquet.";
    let (what, advice) = match start {
        [0x80, 2..=5, ..] => ("a Python pickle, which can run code and is never opened", SAVE),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            ("an old or password-protected Excel workbook", "Save it as .xlsx without a password, or as CSV.")
        }
        b"ARROW1\0\0" => ("an Arrow or Feather file", SAVE),
        [0x89, b'H', b'D', b'F', ..] => ("an HDF5 file", SAVE),
        b"SQLite f" => ("an SQLite database", SAVE),
        [b'%', b'P', b'D', b'F', ..] => ("a PDF document", SAVE),
        [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] => ("a picture", SAVE),
        [0x28, 0xb5, 0x2f, 0xfd, ..]
        | [0xfd, b'7', b'z', b'X', b'Z', ..]
        | [b'B', b'Z', b'h', _, b'1', b'A', ..] => {
            ("compressed with zstd, xz or bzip2", "Unpack it, or compress it with gzip.")
        }
        _ => return None,
    };
    Some(Error::new(format!("The file is {what}. {advice}")))
}

pub(super) fn unreadable(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|error| {
        Error::new(format!(
            "The file could not be read to its end ({error}). It may be damaged or cut short."
        ))
    })
}

/// Stops a decompressor at the limit on unpacked size.
pub(super) struct Limited<R> {
    inner: R,
    read: u64,
}

impl<R> Limited<R> {
    pub fn new(inner: R) -> Self {
        Self { inner, read: 0 }
    }
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.read += count as u64;
        limits::check_unpacked(self.read).map_err(io::Error::other)?;
        Ok(count)
    }
}
