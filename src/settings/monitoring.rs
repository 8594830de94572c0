//! Settings for monitoring.

use strum::VariantNames;

use super::key::{Defaulted, Optional, Spec};
use super::parse;
use crate::stats::monitoring::{Span, WindowSize};

#[rustfmt::skip]
pub(super) const KEYS: &[&dyn Spec] = &[
    &WINDOW, &ROLLING, &WATCH, &ECE_WARNING, &ECE_CRITICAL, &COVERAGE_MARGIN, &COVERAGE_WINDOWS, &STEP, &GAMMA,
    &MATURITY, &LOG_NAME, &MAX_AGE,
];

pub const WINDOW: Optional<WindowSize> = Optional {
    name: "window",
    parse: |text| {
        let rows = text.parse().ok().filter(|&rows| rows > 0).map(WindowSize::Rows);
        rows.or_else(|| parse::choice(text).ok().map(WindowSize::Calendar))
            .ok_or_else(|| format!("{} or a number of rows", Span::VARIANTS.join(", ")))
    },
    help: "hour, day, week, month, quarter, year or a number of rows; else chosen to suit the file",
};

pub const ROLLING: Defaulted<u32> = Defaulted {
    name: "rolling",
    default: "1",
    parse: parse::whole::<1, 31>,
    help: "Pool each window with those before it, this many in all",
};

pub const WATCH: Optional<(String, String)> = Optional {
    name: "watch",
    parse: |text| {
        let (column, value) = text.split_once('=').ok_or("COLUMN=VALUE")?;
        Ok((column.trim().into(), value.trim().into()))
    },
    help: "Monitor one group, as COLUMN=VALUE, against the threshold fitted on everyone",
};

pub const ECE_WARNING: Defaulted<f64> = Defaulted {
    name: "ece-warning",
    default: "0.05",
    parse: parse::share,
    help: "A window's ECE warns above this, if it is also beyond chance. Unless given, at most a fifth of a rare rate",
};

pub const ECE_CRITICAL: Defaulted<f64> = Defaulted {
    name: "ece-critical",
    default: "0.1",
    parse: parse::share,
    help: "A window's ECE is critical above this, if it is also beyond chance. Unless given, at most half a rare rate",
};

pub const COVERAGE_MARGIN: Defaulted<f64> = Defaulted {
    name: "coverage-margin",
    default: "0.05",
    parse: parse::share,
    help: "How far under its target a window's coverage may fall",
};

pub const COVERAGE_WINDOWS: Defaulted<u32> = Defaulted {
    name: "coverage-windows",
    default: "3",
    parse: parse::whole::<1, 100>,
    help: "How many under-covered windows in a row raise an alert",
};

pub const STEP: Optional<f64> = Optional {
    name: "step",
    parse: parse::positive,
    help: "Quantile tracking's step, in score units; a tenth of the reference scores' standard deviation",
};

pub const GAMMA: Defaulted<f64> = Defaulted {
    name: "gamma",
    default: "0.005",
    parse: parse::positive,
    help: "How fast adaptive conformal inference moves its level",
};

pub const MATURITY: Optional<f64> = Optional {
    name: "maturity",
    parse: parse::share,
    help: "A window is judged once this share of its outcomes is known; else nearly the share of the earliest rows",
};

pub const LOG_NAME: Optional<String> = Optional {
    name: "log-name",
    parse: parse::text,
    help: "The “log” label of Prometheus metrics, which tells jobs apart; the first file's or folder's full path",
};

pub const MAX_AGE: Optional<f64> = Optional {
    name: "max-age",
    parse: parse::positive,
    help: "Hours without a run, or a window and as many without a row, before Prometheus alerts; two windows",
};
