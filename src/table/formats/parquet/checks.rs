//! Checks that a page's lengths and counts agree with its bytes.

use parquet::basic::{Encoding, Type};
use parquet::column::page::Page;
use parquet::schema::types::ColumnDescPtr;

pub struct Checker {
    column: ColumnDescPtr,
    has_dictionary: bool,
}

impl Checker {
    pub fn new(column: ColumnDescPtr) -> Self {
        Self { column, has_dictionary: false }
    }

    /// `None` for a damaged page.
    pub fn check(&mut self, page: &Page) -> Option<()> {
        let (mut bytes, count) = (page.buffer().as_ref(), page.num_values() as usize);
        let most = [self.column.max_rep_level(), self.column.max_def_level()];
        let mut filled = count;
        for (index, most) in most.into_iter().enumerate() {
            let length = match *page {
                Page::DictionaryPage { .. } => {
                    self.has_dictionary = true;
                    return self.check_plain(bytes, count);
                }
                Page::DataPageV2 { rep_levels_byte_len, def_levels_byte_len, .. } => {
                    [rep_levels_byte_len, def_levels_byte_len][index] as usize
                }
                Page::DataPage { .. } if most == 0 => 0,
                Page::DataPage { rep_level_encoding, def_level_encoding, .. } => {
                    holds([rep_level_encoding, def_level_encoding][index] == Encoding::RLE)?;
                    length_prefix(&mut bytes)?
                }
            };
            let levels = bytes.split_off(..length)?;
            let width = i16::BITS - most.leading_zeros();
            filled = if most > 0 { count_in_runs(levels, width, count, most as u64)? } else { count };
        }
        if let Page::DataPageV2 { num_nulls, .. } = *page {
            holds(count.checked_sub(num_nulls as usize)? >= filled)?;
        }
        self.check_values(bytes, page.encoding(), filled)
    }

    fn check_values(&self, mut bytes: &[u8], encoding: Encoding, count: usize) -> Option<()> {
        match encoding {
            Encoding::PLAIN => self.check_plain(bytes, count),
            Encoding::BYTE_STREAM_SPLIT => holds(Some(bytes.len()) == count.checked_mul(self.value_size()?)),
            Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => {
                let width = *bytes.split_off_first().filter(|&&width| self.has_dictionary && width <= 32)?;
                count_in_runs(bytes, width.into(), count, u64::MAX).map(drop)
            }
            Encoding::RLE => {
                let length = length_prefix(&mut bytes)?;
                count_in_runs(bytes.get(..length)?, 1, count, u64::MAX).map(drop)
            }
            Encoding::DELTA_BINARY_PACKED => deltas(&mut bytes, count).map(drop),
            Encoding::DELTA_LENGTH_BYTE_ARRAY => delta_lengths(bytes, count).map(drop),
            Encoding::DELTA_BYTE_ARRAY => {
                let prefixes = deltas(&mut bytes, count)?;
                let mut parts = prefixes.into_iter().zip(delta_lengths(bytes, count)?);
                let next = |before, (prefix, suffix)| (0..=before).contains(&prefix).then(|| prefix + suffix);
                parts.try_fold(0, next).map(drop)
            }
            _ => None,
        }
    }

    fn check_plain(&self, mut bytes: &[u8], count: usize) -> Option<()> {
        match self.column.physical_type() {
            Type::BOOLEAN => holds(count.div_ceil(8) <= bytes.len()),
            Type::BYTE_ARRAY => (0..count).try_for_each(|_| {
                let length = length_prefix(&mut bytes)?;
                bytes.split_off(..length).map(drop)
            }),
            _ => holds(count.checked_mul(self.value_size()?)? <= bytes.len()),
        }
    }

    fn value_size(&self) -> Option<usize> {
        match self.column.physical_type() {
            Type::INT32 | Type::FLOAT => Some(4),
            Type::INT64 | Type::DOUBLE => Some(8),
            Type::INT96 => Some(12),
            _ => usize::try_from(self.column.type_length()).ok().filter(|&size| size > 0),
        }
    }
}

fn holds(condition: bool) -> Option<()> {
    condition.then_some(())
}

fn length_prefix(bytes: &mut &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?) as usize)
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let last = bytes.iter().take(10).position(|byte| byte & 0x80 == 0)?;
    Some(bytes.split_off(..=last)?.iter().rfold(0, |value, byte| value << 7 | u64::from(byte & 0x7f)))
}

fn zigzag(bytes: &mut &[u8]) -> Option<i64> {
    varint(bytes).map(|value| (value >> 1) as i64 ^ -((value & 1) as i64))
}

/// The value at `index` among values of `width` bits.
fn packed(bytes: &[u8], width: usize, index: usize) -> u64 {
    let bit = |at: usize| u64::from(bytes.get(at / 8).map_or(0, |byte| byte >> (at % 8) & 1));
    (0..width).fold(0, |value, place| value | bit(index * width + place) << place)
}

/// Walks run-length coded values, and counts those equal to `wanted` (none, for `u64::MAX`).
fn count_in_runs(mut bytes: &[u8], width: u32, mut left: usize, wanted: u64) -> Option<usize> {
    let (width, mut found) = (width as usize, 0);
    while left > 0 {
        let header = u32::try_from(varint(&mut bytes)?).ok().filter(|&header| header > 1)? as usize;
        let is_repeat = header.is_multiple_of(2);
        let count = if is_repeat { header / 2 } else { (header / 2).checked_mul(8)? }.min(left);
        if is_repeat {
            let value = packed(bytes.split_off(..width.div_ceil(8))?, width.next_multiple_of(8), 0);
            holds(value >> width == 0)?;
            found += if value == wanted { count } else { 0 };
        } else {
            let run = bytes.split_off(..count.checked_mul(width)?.div_ceil(8))?;
            if wanted != u64::MAX {
                found += (0..count).filter(|&index| packed(run, width, index) == wanted).count();
            }
        }
        left -= count;
    }
    Some(found)
}

/// Decodes `count` delta-coded integers.
fn deltas(bytes: &mut &[u8], count: usize) -> Option<Vec<i64>> {
    let (block, parts) = (varint(bytes)?, varint(bytes)?);
    holds((1..=1 << 20).contains(&block) && varint(bytes)? == count as u64)?;
    let per_part = block.checked_div(parts).filter(|&length| length > 0)? as usize;
    let mut values = vec![zigzag(bytes)?];
    while values.len() < count {
        let least = zigzag(bytes)?;
        for &width in bytes.split_off(..parts as usize)? {
            let wanted = per_part.min(count - values.len());
            if wanted > 0 {
                holds(width <= 64)?;
                let run = bytes.split_off(..per_part * usize::from(width) / 8)?;
                for index in 0..wanted {
                    let step = least.wrapping_add_unsigned(packed(run, width.into(), index));
                    values.push(values[values.len() - 1].wrapping_add(step));
                }
            }
        }
    }
    values.truncate(count);
    Some(values)
}

/// The lengths of strings, if they fit in the bytes that follow them.
fn delta_lengths(mut bytes: &[u8], count: usize) -> Option<Vec<i64>> {
    let lengths = deltas(&mut bytes, count)?;
    lengths.iter().try_for_each(|&length| bytes.split_off(..usize::try_from(length).ok()?).map(drop))?;
    Some(lengths)
}
