//! What to say when a text is not in the encoding that it was read in.

use encoding_rs::{Encoding, UTF_8};

use crate::settings::Settings;
use crate::settings::reading::ENCODING;
use crate::table::{Note, Table};
use crate::{Choice, Error};

/// The encodings that Windows saves text in, by where it is used most.
const COMMON: [(&str, &str); 7] = [
    ("Western European", "windows-1252"),
    ("Central European", "windows-1250"),
    ("Cyrillic", "windows-1251"),
    ("Chinese", "gbk"),
    ("Japanese", "shift_jis"),
    ("Korean", "euc-kr"),
    ("Unicode", "utf-8"),
];

pub fn chosen(settings: &Settings) -> &'static Encoding {
    settings.get(&ENCODING).unwrap_or(UTF_8)
}

fn choices(all: &[(&str, &str)], tried: &'static Encoding) -> Vec<Choice> {
    let others = all.iter().filter(|(_, label)| !label.eq_ignore_ascii_case(tried.name()));
    others
        .map(|(name, label)| Choice::new(format!("Read it as {name} ({label})"), [(ENCODING.name, label)]))
        .collect()
}

/// Adds a note if some bytes had to be replaced.
pub fn remark(table: Table, tried: &'static Encoding) -> Table {
    let note =
        table.lost_characters(tried.name()).map(|note| Note { choices: choices(&COMMON, tried), ..note });
    table.with_notes(note)
}

pub fn not_text(tried: &'static Encoding) -> Error {
    Error::new(format!(
        "The file is not text in {}, nor any other format that Plumbline reads. Save it as CSV in UTF-8, or as \
         Parquet, xlsx, JSON or NumPy arrays.",
        tried.name()
    ))
    .with_choices(choices(&[("Windows Unicode", "utf-16le"), ("big-endian Unicode", "utf-16be")], tried))
}
