//! Settings that say how cells are read. Each applies only to columns whose own values leave it open.

use strum::{EnumString, VariantNames};

use super::key::{Optional, Spec};
use super::parse;

pub const KEYS: &[&dyn Spec] = &[&DECIMAL, &DATE_ORDER];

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
