//! Lists and maps written in one cell: as JSON, or as Python, NumPy, PostgreSQL and Spark print them.

use std::borrow::Cow;

use super::Value;
use crate::table::cell;

/// Deeper than any real value, and shallow enough for the stack.
const DEEPEST: usize = 16;

/// Calls that only wrap their first argument.
const WRAPPERS: [&str; 4] = ["array(", "tensor(", "DenseVector(", "np."];
const SPARSE: &str = "SparseVector(";

/// The list or map that is the whole of the text.
pub fn parse(text: &str) -> Option<Value<'_>> {
    // Other round brackets hold the negatives of accounts, or the ends of a range.
    let is_tuple = text.starts_with('(') && text.contains(['[', '\'', '"']);
    let is_call = || WRAPPERS.iter().chain(&[SPARSE]).any(|call| text.starts_with(call));
    if !(text.starts_with(['[', '{']) || is_tuple || is_call()) {
        return None;
    }
    let mut parser = Parser { rest: text };
    parser
        .value(0)
        .filter(|value| parser.rest.is_empty() && matches!(value, Value::List(_) | Value::Object(_)))
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn value(&mut self, depth: usize) -> Option<Value<'a>> {
        self.rest = self.rest.trim_ascii_start();
        match self.rest.bytes().next().filter(|_| depth < DEEPEST)? {
            b'[' => self.collection(']', depth),
            b'{' => self.collection('}', depth),
            b'(' => self.collection(')', depth).map(sparse_vector),
            quote @ (b'\'' | b'"') => self.string(quote.into()).map(Value::Text),
            b'0'..=b'9' | b'-' => self.bare(),
            _ if self.rest.starts_with(SPARSE) => {
                self.rest = &self.rest[SPARSE.len() - 1..];
                self.value(depth + 1)
            }
            _ if WRAPPERS.iter().any(|call| self.rest.starts_with(call)) => self.call(depth),
            _ => self.bare(),
        }
    }

    fn take(&mut self, wanted: char) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    /// Commas are optional, since NumPy prints none.
    fn collection(&mut self, close: char, depth: usize) -> Option<Value<'a>> {
        self.rest = &self.rest[1..];
        let (mut items, mut fields) = (Vec::new(), Vec::new());
        while !self.take(close) {
            let item = self.value(depth + 1)?;
            if close == '}' && self.take(':') {
                fields.push((item.text(), self.value(depth + 1)?));
            } else {
                items.push(item);
            }
            self.take(',');
        }
        if fields.is_empty() {
            Some(Value::List(items))
        } else {
            items.is_empty().then_some(Value::Object(fields))
        }
    }

    /// Passes over the further arguments, such as `dtype=float32` or `device='cuda:0'`.
    fn call(&mut self, depth: usize) -> Option<Value<'a>> {
        let name_end = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '.' | '_'));
        let (name, rest) = self.rest.split_at(name_end?);
        self.rest = rest;
        if let Some(truth) = name.strip_prefix("np.").and_then(|name| name.strip_suffix('_'))
            && matches!(truth, "True" | "False")
        {
            return Some(Value::Bare(truth.into()));
        }
        self.rest = self.rest.strip_prefix('(')?;
        let value = self.value(depth + 1)?;
        self.rest = self.rest.split_once(')')?.1;
        Some(value)
    }

    /// Other words would make lists of `[deleted]`, and of the `...` that stands for elements left out.
    fn bare(&mut self) -> Option<Value<'a>> {
        let ends = |byte: u8| matches!(byte, b',' | b':' | b']' | b'}' | b')') || byte.is_ascii_whitespace();
        let (word, rest) = self.rest.split_at(self.rest.bytes().position(ends)?);
        self.rest = rest;
        match word {
            "" => None,
            _ if fast_float2::parse::<f64, _>(word).is_ok() => Some(Value::Bare(word.into())),
            "True" | "False" | "true" | "false" => Some(Value::Bare(word.into())),
            _ => (word == "None" || cell::is_missing(word)).then(|| Value::Bare("".into())),
        }
    }

    fn string(&mut self, quote: char) -> Option<Cow<'a, str>> {
        let mut is_escaped = false;
        let closes = |&(_, letter): &(usize, char)| {
            let closes = letter == quote && !is_escaped;
            is_escaped = letter == '\\' && !is_escaped;
            closes
        };
        let (end, _) = self.rest.char_indices().skip(1).find(closes)?;
        let inside = &self.rest[1..end];
        self.rest = &self.rest[end + 1..];
        Some(if inside.contains('\\') {
            unescape(inside).map_or(inside.into(), Cow::Owned)
        } else {
            inside.into()
        })
    }
}

/// Python's escapes are JSON's, but for the single quote.
fn unescape(inside: &str) -> Option<String> {
    let as_json = inside.replace("\\'", "'").replace("\\\"", "\"").replace('"', "\\\"");
    serde_json::from_str(&format!("\"{as_json}\"")).ok()
}

/// Spark prints a sparse vector as `(3,[0,2],[0.1,0.9])`, and PySpark as `SparseVector(3, {0: 0.1, 2: 0.9})`.
fn sparse_vector(tuple: Value<'_>) -> Value<'_> {
    let Value::List(mut parts) = tuple else { return tuple };
    match parts.as_mut_slice() {
        [Value::Bare(_), Value::List(indices), Value::List(values)] if indices.len() == values.len() => {}
        [Value::Bare(_), Value::List(none)] if none.is_empty() => {}
        [Value::Bare(_), Value::Object(entries)] => {
            let (indices, values) =
                entries.drain(..).map(|(index, value)| (Value::Bare(index), value)).unzip();
            parts.splice(1.., [Value::List(indices), Value::List(values)]);
        }
        _ => return Value::List(parts),
    }
    Value::Object(["size", "indices", "values"].map(Cow::from).into_iter().zip(parts).collect())
}
