//! What a link carries: `VERSION.PAYLOAD.CHECKSUM`.
//!
//! The payload is in base64url, compressed with 7-Zip's PPMd, which makes a report a quarter shorter than
//! deflate does. The checksum, a CRC-32 of the text before it, comes last, so a link that is cut off can be
//! told from one that is damaged.

use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ppmd_rust::{Ppmd7Decoder, Ppmd7Encoder};

use super::{Snapshot, Source, columnar, stored};
use crate::Error;

const VERSION: u32 = 1;
/// The decoder needs the encoder's order and memory, so both are part of the format.
const PPMD_ORDER: u32 = 10;
const PPMD_MEMORY: u32 = 8 << 20;
const CHECKSUM_DIGITS: usize = 8;
/// Browsers take about a megabyte.
const LONGEST: usize = 900_000;
const LARGEST_INFLATED: usize = 2_000_000;

impl Source {
    /// Packs the result of [`Snapshot::for_link`].
    pub fn report(snapshot: &Snapshot) -> Result<Self, Error> {
        let json = serde_json::to_string(snapshot).expect("views have only text keys");
        let packed =
            stored::admit(snapshot.clone()).ok().and_then(|_| pack(columnar::squeeze(&json).as_bytes()));
        let advice = "This report is too large for a link. Choose fewer sections, or send the HTML report.";
        packed.map(Self::Report).ok_or_else(|| Error::new(advice))
    }

    /// Packs a whole file, every row of it.
    pub fn data(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let fits = bytes.len() <= LARGEST_INFLATED;
        let packed =
            fits.then(|| pack(&[name.replace('\n', " ").as_bytes(), b"\n", bytes].concat())).flatten();
        let advice = "This file is too large to go in a link. Put it on a website and link to it there.";
        packed.map(Self::Data).ok_or_else(|| Error::new(advice))
    }
}

pub fn open_report(packed: &str) -> Result<Snapshot, Error> {
    let json = columnar::expand(&unpack(packed)?).map_err(|fault| match fault {
        columnar::Fault::Malformed => damaged(),
        columnar::Fault::TooManyPoints => too_large(),
    })?;
    // The checksum holds, so what cannot be read is a kind of block or mark that came later.
    let snapshot = serde_json::from_str(&json).map_err(|_| failure(stored::NEWER))?;
    stored::admit(snapshot).map_err(|problem| failure(&problem))
}

/// The name and bytes of the file in a link.
pub fn open_data(packed: &str) -> Result<(String, Vec<u8>), Error> {
    let bytes = unpack(packed)?;
    let end = bytes.iter().position(|byte| *byte == b'\n').ok_or_else(damaged)?;
    Ok((String::from_utf8_lossy(&bytes[..end]).into_owned(), bytes[end + 1..].to_vec()))
}

fn failure(problem: &str) -> Error {
    Error::new(format!("This link {problem}"))
}

fn too_large() -> Error {
    failure("holds more than the page will open. Ask the sender for the report file.")
}

fn damaged() -> Error {
    failure(
        "is damaged: some of its characters have changed. Ask the sender for it again, or for the report file.",
    )
}

fn checksum(text: &str) -> String {
    format!("{:0CHECKSUM_DIGITS$x}", crc32fast::hash(text.as_bytes()))
}

/// `None` past the limits.
fn pack(bytes: &[u8]) -> Option<String> {
    let mut encoder = Ppmd7Encoder::new(Vec::new(), PPMD_ORDER, PPMD_MEMORY).ok()?;
    encoder.write_all(bytes).ok()?;
    let body = format!("{VERSION}.{}", URL_SAFE_NO_PAD.encode(encoder.finish(true).ok()?));
    let packed = format!("{body}.{}", checksum(&body));
    (bytes.len() <= LARGEST_INFLATED && packed.len() <= LONGEST).then_some(packed)
}

fn unpack(packed: &str) -> Result<Vec<u8>, Error> {
    // Mail wraps long lines, and chat takes the sentence's last mark for part of the link.
    let packed = packed.replace(char::is_whitespace, "");
    let parts: Vec<&str> =
        packed.trim_end_matches(['.', ',', ';', '!', '?', ')', '>']).splitn(4, '.').collect();
    let (version, payload, check) = match parts[..] {
        [version, _, ..] if version.parse().is_ok_and(|version: u32| version > VERSION) => {
            return Err(failure(stored::NEWER));
        }
        _ if packed.len() > LONGEST => return Err(too_large()),
        [version, payload, check] if check.len() >= CHECKSUM_DIGITS => (version, payload, check),
        [_, _, _, _] => return Err(damaged()),
        _ => return Err(failure("is cut off. Copy the whole of it, or ask the sender for the report file.")),
    };
    if check != checksum(&format!("{version}.{payload}")) {
        return Err(damaged());
    }
    let compressed = URL_SAFE_NO_PAD.decode(payload).map_err(|_| damaged())?;
    let mut bytes = Vec::new();
    let decoder = Ppmd7Decoder::new(compressed.as_slice(), PPMD_ORDER, PPMD_MEMORY).map_err(|_| damaged())?;
    decoder.take(LARGEST_INFLATED as u64 + 1).read_to_end(&mut bytes).map_err(|_| damaged())?;
    if bytes.len() > LARGEST_INFLATED { Err(too_large()) } else { Ok(bytes) }
}
