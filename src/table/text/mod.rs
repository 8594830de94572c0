//! The formats that are text.

mod delimited;
mod split;
mod window;

use std::io::Read;

use super::{Table, header, limits};
use crate::Error;
use window::Window;

pub(super) fn read(bytes: &mut dyn Read) -> Result<Table, Error> {
    let mut window = Window::new(bytes);
    // The layout is judged from the first lines, however wide they are.
    let lines = |text: &str| memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).take(header::SAMPLE).count();
    while !window.is_last
        && lines(&window.text) < header::SAMPLE / 4
        && window.text.len() < limits::LINE_LENGTH
    {
        window.advance(0)?;
    }
    let start = &window.text.as_bytes()[..window.text.len().min(1000)];
    if start.iter().filter(|&&byte| byte < b'\t').count() * 100 > start.len() {
        return Err(Error::new(
            "The file is not text in UTF-8, nor any other format that Plumbline reads. Save it as CSV in \
             UTF-8, or as Parquet, xlsx, JSON or NumPy arrays.",
        ));
    }
    delimited::read(window)
}
