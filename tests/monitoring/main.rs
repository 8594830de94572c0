#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;

mod adaptive;
mod alerts;
mod diagnosis;
mod gate;
mod logs;
mod prometheus;
mod windows;
