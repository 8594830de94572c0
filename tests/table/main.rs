//! Reading files into tables.
#![cfg(not(target_arch = "wasm32"))]

mod layout;
mod support;
