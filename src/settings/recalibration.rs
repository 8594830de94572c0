//! Settings for recalibration.

use super::key::{Defaulted, Repeated, Spec};
use super::parse;
use crate::stats::recalibration::Method;

pub(super) const KEYS: &[&dyn Spec] = &[&RECALIBRATE, &FIX_BY];

pub const RECALIBRATE: Defaulted<Method> = Defaulted {
    name: "recalibrate",
    default: "none",
    parse: parse::choice,
    help: "The fix to apply before conformal prediction, abstention and exports; if not given, recalibration exports \
         hold the recommended one",
};

pub const FIX_BY: Repeated<String> = Repeated {
    name: "fix-by",
    parse: parse::text,
    help: "A column whose groups the group fixes use; else the group columns that tell most",
};
