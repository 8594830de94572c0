//! Tells files apart by their content, without delaying the first report.

use plumbline::Error;
use sha2::{Digest, Sha256};

use super::files::unreadable;
use super::protocol::Handle;
use super::slices;

/// A file of more pieces than these is sampled: its start, its end, and evenly between.
const PIECES: u32 = 4;
const PIECE_BYTES: f64 = (128 << 10) as f64;

/// A sample can miss an edit, so for a large file the time of its last change counts too. Thus a copy may be
/// taken for another file, which costs the reader one click.
pub fn fingerprint(files: &[Handle]) -> Result<String, Error> {
    let mut hasher = Sha256::new();
    for Handle(file) in files {
        let (size, whole) = (file.size(), f64::from(PIECES) * PIECE_BYTES);
        let mut take = |start: f64, length: f64| {
            let bytes = slices::bytes(file, start, start + length).map_err(|cause| unreadable(file, &cause));
            bytes.map(|bytes| hasher.update(bytes.to_vec()))
        };
        if size <= whole {
            take(0.0, whole)?;
        } else {
            let stride = (size - PIECE_BYTES) / f64::from(PIECES - 1);
            (0..PIECES).try_for_each(|piece| take((f64::from(piece) * stride).round(), PIECE_BYTES))?;
            hasher.update(file.last_modified().to_le_bytes());
        }
        hasher.update(size.to_le_bytes());
    }
    Ok(format!("{:x}", hasher.finalize()))
}
