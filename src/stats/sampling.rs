//! Few rows that stand for many, where an estimate will do.

use super::Rows;

/// At most `most` of the positions, spread evenly and in order. The offset within each stretch varies,
/// so that rows which come in a repeating pattern are not all caught at the same phase.
pub fn thinned(rows: Rows, most: usize) -> Vec<u32> {
    const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;
    if rows.len() <= most {
        return rows.filter(|_| true);
    }
    let start = |stretch: usize| (stretch as u64 * rows.len() as u64 / most as u64) as usize;
    let place = |stretch: usize| {
        let length = (start(stretch + 1) - start(stretch)) as f64;
        start(stretch) + ((stretch as f64 * GOLDEN_RATIO).fract() * length) as usize
    };
    (0..most).map(|stretch| rows.nth(place(stretch)).at as u32).collect()
}
