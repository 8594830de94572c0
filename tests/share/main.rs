#![cfg(not(target_arch = "wasm32"))]

mod addresses;
mod files;
mod fixtures;
mod links;
mod small_cells;
