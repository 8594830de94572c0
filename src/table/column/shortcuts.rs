//! A cache in front of a dictionary. Nearly every cell of a large file is looked up, and this takes a fraction
//! of a hash map's time.

/// A short text or a typed number, in a form that is quick to hash and compare.
#[derive(Clone, Copy, PartialEq)]
pub struct Key(u64, u64);

impl Key {
    /// A different key for each text of up to 15 bytes: its length, and its two ends, which may overlap.
    #[inline]
    pub fn of_text(bytes: &[u8]) -> Option<Self> {
        let length = bytes.len();
        let (start, end) = match length {
            0 => (0, 0),
            1..4 => (u16::from_le_bytes([bytes[0], bytes[length / 2]]).into(), bytes[length - 1].into()),
            4..8 => (
                u32::from_le_bytes(*bytes.first_chunk()?).into(),
                u32::from_le_bytes(*bytes.last_chunk()?).into(),
            ),
            8..16 => {
                (u64::from_le_bytes(*bytes.first_chunk()?), u64::from_le_bytes(*bytes.last_chunk()?) >> 8)
            }
            _ => return None,
        };
        Some(Self(start, end << 8 | length as u64))
    }

    #[inline]
    pub fn of_number(value: f64) -> Self {
        Self(value.to_bits(), u64::MAX)
    }
}

/// Each key has two slots that it may be in. When both are taken it evicts a key, which only costs that one
/// a slower look-up, so no file can make this slow.
#[derive(Default)]
pub struct Shortcuts {
    buckets: Vec<[Option<(Key, u16)>; 2]>,
}

impl Shortcuts {
    #[inline]
    pub fn get(&self, key: Key) -> Option<u16> {
        match *self.buckets.get(self.place(key))? {
            [Some((held, code)), _] if held == key => Some(code),
            [_, Some((held, code))] if held == key => Some(code),
            _ => None,
        }
    }

    /// Codes count up from 0, so they tell when to grow. Growing starts afresh.
    pub fn put(&mut self, key: Key, code: u16) {
        let wanted = (usize::from(code) + 1).next_power_of_two().max(16);
        if self.buckets.len() < wanted {
            self.buckets = vec![[None; 2]; wanted];
        }
        let place = self.place(key);
        self.buckets[place] = [Some((key, code)), self.buckets[place][0]];
    }

    #[inline]
    fn place(&self, Key(start, end): Key) -> usize {
        /// 2⁶⁴ over the golden ratio.
        const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
        let hash = (start.wrapping_mul(MIXER).rotate_left(29) ^ end).wrapping_mul(MIXER) >> 32;
        ((hash * self.buckets.len() as u64) >> 32) as usize
    }
}
