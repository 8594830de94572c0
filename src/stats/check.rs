//! The rule behind a flag: an effect that is beyond chance, and large enough to matter.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Check {
    /// Positive in the direction that is a fault.
    pub effect: f64,
    /// The largest effect that does not matter.
    pub tolerance: f64,
    pub p_value: f64,
}

impl Check {
    /// Where there is no effect, this is true with probability at most `level`.
    pub fn fails(self, level: f64) -> bool {
        self.effect > self.tolerance && self.p_value < level
    }
}
