//! Settings for subgroups.

use super::key::{Defaulted, Optional, Repeated, Spec};
use super::parse;

pub(super) const KEYS: &[&dyn Spec] = &[&INTERSECT, &FOCUS, &AFTER_FIX, &TRUST, &THRESHOLD, &COMPARE_BY];

pub const INTERSECT: Defaulted<u32> = Defaulted {
    name: "intersect",
    default: "2",
    parse: parse::whole::<1, 3>,
    help: "How many group columns may combine into one group",
};

pub const FOCUS: Optional<String> = Optional {
    name: "focus",
    parse: parse::text,
    help: "The group whose diagram is open, such as age=18-25 & income=low; else the worst",
};

pub const AFTER_FIX: Defaulted<bool> = Defaulted {
    name: "after-fix",
    default: "no",
    parse: parse::switch,
    help: "Show the groups on test rows, after one fix for everyone",
};

pub const TRUST: Repeated<String> = Repeated {
    name: "trust",
    parse: parse::text,
    help: "A column known at prediction time, although it seems to reveal the outcome",
};

pub const THRESHOLD: Optional<f64> = Optional {
    name: "threshold",
    parse: parse::share,
    help: "A decision is positive from this probability up; 0.5, or the base rate if that is under 0.1",
};

pub const COMPARE_BY: Optional<String> = Optional {
    name: "compare-by",
    parse: parse::text,
    help: "The group column whose error rates are compared; else the first",
};
