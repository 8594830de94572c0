//! The formats that are text.

pub mod delimited;
pub mod encoding;
mod plain;
mod records;
mod split;
mod window;

use std::io::Read;

use encoding_rs::Encoding;

use super::{header, limits};
use crate::Error;
pub use records::Records;
pub use window::Window;

/// Decodes the start of a text.
pub fn open<'a>(bytes: &'a mut dyn Read, encoding: &'static Encoding) -> Result<Window<'a>, Error> {
    let mut window = Window::new(bytes, encoding);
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
        return Err(encoding::not_text(encoding));
    }
    Ok(window)
}

/// Whether the text opens as JSON does, and not as a title such as `[Export]` or a row such as `[0.2,0.8],1`.
pub fn is_json(text: &str) -> bool {
    let lines = text.lines().filter(|line| !is_json_remark(line));
    let mut start = lines.flat_map(str::bytes).filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (start.next(), start.next()),
        (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b'[' | b']' | b'"'))
    )
}

/// A comment, or a fence left from copying out of Markdown.
pub fn is_json_remark(line: &str) -> bool {
    ["//", "#", "```"].iter().any(|mark| line.trim_start().starts_with(mark))
}
