//! Seeded random numbers that are the same on every platform.
//!
//! `usize` differs between native and wasm, so draw indices as `u32` or `u64`.

use rand::SeedableRng;

pub type Generator = rand::rngs::Xoshiro256PlusPlus;

/// A generator for one purpose. Each purpose has its own stream, so no analysis disturbs another.
pub fn generator(seed: u64, purpose: &str) -> Generator {
    let stream = u64::from(crc32fast::hash(purpose.as_bytes()));
    Generator::seed_from_u64(seed ^ stream.wrapping_mul(0x9e37_79b9_7f4a_7c15))
}
