//! The browser's files, made and read.

use std::io;

use js_sys::{Array, Uint8Array};
use plumbline::Error;
use plumbline::export::share::FileStamp;
use web_sys::File;

use super::protocol::{Handle, Reply, Stage};
use super::slices::{self, Slices};

pub fn file(name: &str, bytes: &[u8]) -> Handle {
    let parts = Array::of1(&Uint8Array::from(bytes));
    Handle(File::new_with_u8_array_sequence(&parts, name).expect("any bytes make a file"))
}

pub fn stamps(files: &[Handle], send: &dyn Fn(Reply)) -> Result<Vec<FileStamp>, Error> {
    stream(files, "Fingerprinting", send, &|file, bytes| {
        FileStamp::of(&file.name(), bytes).map_err(|cause| unreadable(file, &cause))
    })
}

/// Passes each file's bytes to `consume`, and reports progress through them all.
pub fn stream<T, E>(
    files: &[Handle],
    verb: &str,
    send: &dyn Fn(Reply),
    consume: &dyn Fn(&File, &mut Slices) -> Result<T, E>,
) -> Result<Vec<T>, E> {
    let size = |files: &[Handle]| files.iter().map(|file| file.0.size()).sum::<f64>();
    let results = files.iter().enumerate().map(|(index, Handle(file))| {
        let on_progress = |bytes| {
            let done = Some((size(&files[..index]) + bytes) / size(files)).filter(|&done| done > 0.0);
            send(Reply::Stage(Stage { done, ..Stage::new(format!("{verb} {}", file.name())) }));
        };
        consume(file, &mut Slices::new(file, &on_progress))
    });
    results.collect()
}

pub fn start(file: &File, length: f64) -> Result<Vec<u8>, Error> {
    slices::bytes(file, 0.0, length).map(|bytes| bytes.to_vec()).map_err(|cause| unreadable(file, &cause))
}

pub fn unreadable(file: &File, cause: &io::Error) -> Error {
    Error::new(format!("“{}” could not be read: {cause}.", file.name()))
}
