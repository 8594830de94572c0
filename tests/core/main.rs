//! From a file to predictions, the statistics that every analysis shares, the Overview and the command line.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;

mod any_input;
mod command_line;
mod guessing;
mod manual;
mod overview;
mod reading;
mod simulated;
mod splits;
mod statistics;
