//! A value that may hold others.

use std::borrow::Cow;

pub enum Value<'a> {
    #[cfg(feature = "formats")]
    Number(f64),
    /// Written without quotes, and read as a cell of a text file is. Empty for a null.
    Bare(Cow<'a, str>),
    /// A string, so that "NA" is a name.
    Text(Cow<'a, str>),
    List(Vec<Value<'a>>),
    /// With its keys in order.
    Object(Vec<(Cow<'a, str>, Value<'a>)>),
}

impl<'a> Value<'a> {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Bare(text) | Self::Text(text) if text.is_empty())
    }

    /// A single value as text; nothing for a list or an object.
    pub fn text(&self) -> Cow<'a, str> {
        match self {
            #[cfg(feature = "formats")]
            Self::Number(value) => crate::table::cell::number::shortest(*value).into(),
            Self::Bare(text) | Self::Text(text) => text.clone(),
            Self::List(_) | Self::Object(_) => "".into(),
        }
    }
}
