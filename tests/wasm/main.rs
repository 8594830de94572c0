//! The worker's own code, run in a real browser worker.
#![cfg(all(target_arch = "wasm32", feature = "web"))]

#[path = "../../src/worker/delivery.rs"]
mod delivery;
#[path = "../../src/worker/files.rs"]
mod files;
#[path = "../../src/worker/fingerprint.rs"]
mod fingerprint;
#[path = "../../src/worker/held.rs"]
mod held;
#[path = "../../src/app/ui/order.rs"]
mod order;
#[path = "../../src/worker/protocol.rs"]
mod protocol;
#[path = "../../src/worker/rehearsal.rs"]
mod rehearsal;
#[path = "../../src/worker/report_service.rs"]
mod report_service;
#[path = "../../src/worker/service.rs"]
mod service;
#[path = "../../src/worker/slices.rs"]
mod slices;
#[path = "../../src/worker/unwritten.rs"]
mod unwritten;
#[path = "../../src/worker/wire.rs"]
mod wire;

mod jobs;
mod page;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_dedicated_worker);

#[path = "../common/decoding.rs"]
mod decoding;

#[wasm_bindgen_test::wasm_bindgen_test]
fn the_browser_decodes_text_as_the_command_line_does() {
    decoding::check_every_cut();
}

const APPLIES_MAPS: bool = true;
