#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;

mod fairness;
mod false_alarms;
mod leaks;
mod numbers;
mod samples;
mod simulated;
mod slices;
mod table;
