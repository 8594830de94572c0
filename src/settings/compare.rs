//! Settings for comparing models and periods.

use super::key::{Optional, Spec};
use super::parse;

pub(super) const KEYS: &[&dyn Spec] = &[&CHALLENGER, &PERIOD];

pub const CHALLENGER: Optional<String> = Optional {
    name: "challenger",
    parse: parse::text,
    help: "The rival that the Compare tab looks at closely; else the one that does best",
};

pub const PERIOD: Optional<String> = Optional {
    name: "period",
    parse: parse::text,
    help: "A column whose values are compared in order, such as the year or the release",
};
