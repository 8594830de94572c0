#![cfg(not(target_arch = "wasm32"))]

mod drawing;
mod gallery;
mod hostile;
