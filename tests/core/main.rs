//! From a file to predictions, the statistics that every analysis shares, the Overview and the command line.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;

mod accounting;
mod any_input;
mod command_line;
mod competing;
mod guessing;
mod layouts;
mod left_over;
mod manual;
mod overview;
mod questions;
mod reading;
mod requirements;
mod shapes;
mod signs;
mod simulated;
mod splits;
mod statistics;
mod trades;

#[path = "../common/decoding.rs"]
mod decoding;

#[test]
fn text_is_decoded_alike_wherever_its_blocks_end() {
    decoding::check_every_cut();
}
