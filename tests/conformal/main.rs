//! Conformal prediction, regression and uncertainty, which share their simulated files.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;

mod abstention;
mod edges;
mod ensembles;
mod exports;
mod guarantees;
mod references;
mod regression;
mod support;
mod tabs;
mod threshold;
