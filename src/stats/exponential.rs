//! The exponential function, on which a thousand classes or a million recalibrated rows spend most of their time.

use std::f64::consts::LOG2_E;

/// ln 2 in two parts. The first ends in zero bits, so its product with a small whole number is exact.
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// Adding this rounds a number to a whole one, and leaves that in the lowest bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// 1/n!, for n up to 13. The next term of the series is under 10⁻¹⁷.
const SERIES: [f64; 14] = {
    let (mut terms, mut n) = ([1.0; 14], 2);
    while n < terms.len() {
        terms[n] = terms[n - 1] / n as f64;
        n += 1;
    }
    terms
};

/// eˣ, to the last digit or so. The standard one for WebAssembly branches on the size and sign of x, and
/// mispredicting those branches takes longer than all this arithmetic: 8.8 ns against 4.2 in V8.
#[inline]
pub fn exp(x: f64) -> f64 {
    if x.abs() > 700.0 {
        return x.exp();
    }
    // eˣ = 2ᵏ·eʳ, where k is whole and |r| ≤ ½ ln 2.
    let rounded = x * LOG2_E + ROUNDER;
    let k = rounded - ROUNDER;
    let r = (x - k * LN_2_HIGH) - k * LN_2_LOW;
    let two_to_k = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    // In fours, which the processor can work on side by side.
    let square = r * r;
    let fourth = square * square;
    let two = |n: usize| SERIES[n] + SERIES[n + 1] * r;
    let four = |n: usize| two(n) + two(n + 2) * square;
    let from_square = four(2) + fourth * (four(6) + fourth * four(10));
    (1.0 + (r + square * from_square)) * two_to_k
}
