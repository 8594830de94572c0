//! Calibration: figures against other tools, guarantees by simulation, and what the tab says.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;
mod files;

mod guarantees;
mod noise;
mod properties;
mod references;
mod tab;
