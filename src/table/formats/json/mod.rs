//! JSON Lines, streamed, and JSON documents.

mod document;
mod parts;
mod records;
mod syntax;

use serde_json::Deserializer;

use crate::Error;
use crate::table::nested::Value;
use crate::table::text::{Window, is_json_remark};
use crate::table::{Table, limits};
use records::Records;
use syntax::mend_non_finite;

pub fn read(window: Window) -> Result<Table, Error> {
    let is_record = |line: &str| matches!(serde_json::from_str(&mend_non_finite(line)), Ok(Value::Object(_)));
    let mut lines = window.text.lines().map(bare).filter(|line| !line.is_empty() && !is_json_remark(line));
    let is_lines = lines.next().is_some_and(is_record) && lines.next().is_some();
    if is_lines { read_lines(window) } else { read_document(window) }
}

/// Lines copied out of a list keep their commas.
fn bare(line: &str) -> &str {
    line.trim().trim_end_matches(',')
}

fn read_lines(mut window: Window) -> Result<Table, Error> {
    let (mut records, mut line) = (Records::default(), 0);
    loop {
        let end =
            if window.is_last { window.text.len() } else { window.text.rfind('\n').map_or(0, |at| at + 1) };
        for text in window.text[..end].lines().map(bare) {
            line += 1;
            match serde_json::from_str(&mend_non_finite(text)) {
                Ok(record) => records.push_object(line, &record)?,
                Err(_) if text.is_empty() => {}
                Err(_) if is_json_remark(text) => records.noted.add("Passed over a comment", line),
                Err(_) => records.skipped.add("not valid JSON", line),
            }
        }
        if window.is_last {
            return records.finish();
        }
        if window.text.len() - end > limits::LINE_LENGTH {
            return Err(limits::long_line(line + 1));
        }
        window.advance(end)?;
    }
}

fn read_document(mut window: Window) -> Result<Table, Error> {
    while !window.is_last && window.text.len() <= limits::JSON_DOCUMENT {
        window.advance(0)?;
    }
    if window.text.len() > limits::JSON_DOCUMENT {
        let most = limits::spell(limits::JSON_DOCUMENT as u64);
        return Err(Error::new(format!(
            "The file is over the limit of {most} bytes for one JSON document. Save it as JSON Lines, CSV or Parquet."
        )));
    }
    let text = mend_non_finite(&window.text);
    let mut records = Records::default();
    if stream_list(&text, &mut records)? {
        return records.finish();
    }
    let values: Result<Vec<Value>, _> = Deserializer::from_str(&text).into_iter().collect();
    let mut values = values.map_err(|error| invalid(&text, &error))?;
    let document = if values.len() == 1 { values.remove(0) } else { Value::List(values) };
    document::read(&document)
}

fn invalid(text: &str, error: &serde_json::Error) -> Error {
    let is_remark = text.lines().nth(error.line().saturating_sub(1)).is_some_and(is_json_remark);
    let advice = if is_remark { " Remove that line: JSON has no comments or Markdown fences." } else { "" };
    Error::new(format!("The file is not valid JSON: {error}.{advice}"))
}

/// Reads a list of records one at a time, which takes far less memory. False for any other text.
fn stream_list(text: &str, records: &mut Records) -> Result<bool, Error> {
    let Some(mut rest) = text.trim_start().strip_prefix('[') else { return Ok(false) };
    loop {
        let mut values = Deserializer::from_str(rest).into_iter();
        let Some(Ok(record @ Value::Object(_))) = values.next() else { return Ok(false) };
        records.push_object(document::next_line(records), &record)?;
        let after = rest[values.byte_offset()..].trim_start();
        match after.strip_prefix(',') {
            Some(more) => rest = more,
            None => return Ok(after.trim_end() == "]"),
        }
    }
}
