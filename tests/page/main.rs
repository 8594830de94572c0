//! The page's state machine in a simulated browser, and the filter.

#[path = "../common/mod.rs"]
mod common;

mod browser;
mod filter;
mod journeys;
mod sequences;
