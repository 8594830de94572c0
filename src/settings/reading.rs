//! Settings that say how files become one table, and how its cells are read.

use encoding_rs::Encoding;
use strum::{EnumString, VariantNames};

use super::key::{Optional, Repeated, Spec};
use super::parse;

pub const KEYS: &[&dyn Spec] = &[&DECIMAL, &DATE_ORDER, &MISSING, &NOT_MISSING, &ENCODING, &SHEET, &JOIN];

#[derive(Clone, Copy, Debug, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

pub const DECIMAL: Optional<Decimal> = Optional {
    name: "decimal",
    parse: parse::choice,
    help: "The decimal mark, point or comma, for columns such as 1,234 that fit both",
};

pub const DATE_ORDER: Optional<DateOrder> = Optional {
    name: "date-order",
    parse: parse::choice,
    help: "day-first or month-first, for columns such as 01/02/2024 that fit both",
};

pub const MISSING: Repeated<String> = Repeated {
    name: "missing",
    parse: parse::text,
    help: "A further value that means none, such as -9999, or COLUMN=VALUE for one column",
};

pub const NOT_MISSING: Repeated<String> = Repeated {
    name: "not-missing",
    parse: parse::text,
    help: "A value that does not mean none, such as NA, or COLUMN=VALUE for one column",
};

pub const ENCODING: Optional<&Encoding> = Optional {
    name: "encoding",
    parse: |label| {
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| "the name of an encoding, such as windows-1252 or shift_jis".into())
    },
    help: "The encoding of a text file that is not in UTF-8, such as windows-1252",
};

pub const SHEET: Repeated<String> =
    Repeated { name: "sheet", parse: name, help: "A workbook's sheet, or a file in a zip, to read" };

pub const JOIN: Repeated<String> = Repeated {
    name: "join",
    parse: name,
    help: "A key column that matches the rows of two files: NAME, or NAME=OTHER, or (row order)",
};

fn name(text: &str) -> Result<String, String> {
    if text.is_empty() { Err("a name".into()) } else { Ok(text.to_owned()) }
}
