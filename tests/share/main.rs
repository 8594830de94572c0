#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;

mod addresses;
mod files;
mod fixtures;
mod links;
mod pooling;
mod promises;
mod rows;
mod samples;
