//! Simulated rows to work through while the reader is still choosing a file.
//!
//! Browsers optimise a WebAssembly function only once it has run for a while, and never in the middle of its
//! loop. Without a rehearsal, the first file's long passes would all run unoptimised.

use plumbline::stats::random::generator;
use rand::RngExt;

/// Enough for Chromium to optimise a function that passes over them once.
const ROWS: u32 = 120_000;

pub fn csv() -> String {
    let mut random = generator(1, "rehearsal");
    let mut text = String::from("id,probability,outcome,region,channel,split\n");
    for id in 0..ROWS {
        let millionths = random.random_range(100_000..1_000_000_u32);
        let outcome = if random.random_ratio(millionths, 1_000_000) { "1" } else { "0" };
        let [region, channel, split] = [["north", "south"], ["web", "telephone"], ["calibration", "test"]]
            .map(|values| values[usize::from(random.random::<bool>())]);
        text += &format!("{id},0.{millionths},{outcome},{region},{channel},{split}\n");
    }
    text
}
