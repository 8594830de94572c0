//! Reading files into tables.
#![cfg(not(target_arch = "wasm32"))]

mod cells;
mod combine;
mod damage;
mod formats;
mod layout;
mod limits;
mod lists;
mod missing;
mod parts;
mod sheets;
mod support;
