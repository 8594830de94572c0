//! JSON values with their keys in order, as Python writes them.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::table::cell::number::{EXACT_DIGITS, shortest};

pub enum Json<'a> {
    Number(f64),
    /// Also `true`, `false`, long whole numbers, and `null` as empty text.
    Text(Cow<'a, str>),
    List(Vec<Json<'a>>),
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
}

impl<'a> Json<'a> {
    /// A single value as text; nothing for a list or an object.
    pub fn text(&self) -> Cow<'a, str> {
        match self {
            Self::Number(value) => shortest(*value).into(),
            Self::Text(text) => text.clone(),
            _ => "".into(),
        }
    }

    fn whole(value: i128) -> Self {
        let is_exact = value.abs() < 10_i128.pow(EXACT_DIGITS as u32);
        if is_exact { Self::Number(value as f64) } else { Self::Text(value.to_string().into()) }
    }
}

/// Quotes the bare `NaN`, `Infinity` and `-Infinity` that Python writes and JSON forbids.
pub fn quote_non_finite(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text.into();
    }
    let (mut quoted, mut copied) = (String::new(), 0);
    let (mut in_string, mut escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        if !in_string && at >= copied && matches!(byte, b'N' | b'I' | b'-') {
            let word = ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| text[at..].starts_with(word));
            if let Some(word) = word {
                quoted.extend([&text[copied..at], "\"", word, "\""]);
                copied = at + word.len();
            }
        }
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
    }
    (quoted + &text[copied..]).into()
}

impl<'a> Deserialize<'a> for Json<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'a> Visitor<'a> for AnyValue {
    type Value = Json<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Json<'a>, E> {
        Ok(Json::Text("".into()))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json<'a>, E> {
        Ok(Json::Text(if value { "true" } else { "false" }.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json<'a>, E> {
        Ok(Json::whole(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json<'a>, E> {
        Ok(Json::whole(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json<'a>, E> {
        Ok(Json::Number(value))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Json<'a>, E> {
        Ok(Json::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json<'a>, E> {
        Ok(Json::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Json<'a>, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Json::List)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<Json<'a>, A::Error> {
        let mut object = Vec::new();
        while let Some((key, value)) = entries.next_entry::<Json, _>()? {
            object.push((key.text(), value));
        }
        Ok(Json::Object(object))
    }
}
