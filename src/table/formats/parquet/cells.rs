//! Parquet's stored values as cells.

use std::fmt::Display;

use npyz::half::f16;
use num_bigint::BigInt;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::data_type::Int96;
use parquet::schema::types::ColumnDescriptor;

use super::broken;
use super::periods::Period;
use crate::Error;
use crate::table::cell::trim;
use crate::table::column::{Builder, Precision};
use crate::table::formats::{NANOSECONDS_A_DAY, iso_time};

/// In bytes: four times what any writer uses. Writing out digits takes time that grows as their square.
const LONGEST_DECIMAL: usize = 128;

/// What a column's integers or bytes stand for.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Plain,
    Unsigned,
    /// With its number of decimal places.
    Decimal(i32),
    /// With the nanoseconds in a tick.
    Time(i128),
    Period(Period),
    Half,
    /// Bytes that are not text, such as a UUID.
    Opaque,
}

impl Meaning {
    pub fn of(column: &ColumnDescriptor) -> Self {
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(time)), _) if time.unit == TimeUnit::NANOS => Self::Time(1),
            (Some(LogicalType::Float16), _) => Self::Half,
            (_, ConvertedType::TIMESTAMP_MICROS) => Self::Time(1_000),
            (_, ConvertedType::TIMESTAMP_MILLIS) => Self::Time(1_000_000),
            (_, ConvertedType::DATE) => Self::Time(NANOSECONDS_A_DAY),
            (_, ConvertedType::DECIMAL) => Self::Decimal(column.type_scale()),
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Self::Unsigned,
            _ if column.physical_type() == Type::FIXED_LEN_BYTE_ARRAY => Self::Opaque,
            _ => Self::Plain,
        }
    }

    /// Takes the value with and without a sign.
    pub fn push_integer(self, builder: &mut Builder, signed: i128, unsigned: u64) {
        match self {
            Self::Unsigned => builder.push_whole(unsigned.into()),
            Self::Period(period) => builder.push(&period.text(signed)),
            Self::Time(tick) => builder.push(&iso_time(signed.saturating_mul(tick))),
            Self::Decimal(places @ 1..) => push_decimal(builder, signed, places),
            _ => builder.push_whole(signed),
        }
    }

    pub fn push_bytes(self, builder: &mut Builder, bytes: &[u8], row: usize) -> Result<(), Error> {
        match (self, bytes) {
            (Self::Half, &[low, high]) => {
                builder.push_narrow(f16::from_le_bytes([low, high]).to_f64(), Precision::Half)
            }
            (Self::Decimal(_), _) if bytes.len() > LONGEST_DECIMAL => {
                return Err(broken("a decimal is too long"));
            }
            (Self::Decimal(places), [_, ..]) => {
                let value = BigInt::from_signed_bytes_be(bytes);
                match i128::try_from(&value) {
                    Ok(small) => self.push_integer(builder, small, 0),
                    Err(_) if places > 0 => push_decimal(builder, value, places),
                    Err(_) => builder.push(&value.to_string()),
                }
            }
            (Self::Opaque, _) => builder
                .push_string(&bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>(), row)?,
            _ => builder.push_string(trim(&String::from_utf8_lossy(bytes)), row)?,
        }
        Ok(())
    }
}

/// Parsing rounds once, and so gives the number that the same digits would in a text file.
fn push_decimal(builder: &mut Builder, digits: impl Display, places: i32) {
    builder.push_number(format!("{digits}e-{places}").parse().unwrap_or(f64::NAN));
}

/// Spark's timestamps: nanoseconds into a Julian day.
pub fn push_int96(builder: &mut Builder, value: &Int96) {
    const JULIAN_1970: i128 = 2_440_588;
    let [low, high, day] = [0, 1, 2].map(|index| i128::from(value.data()[index]));
    builder.push(&iso_time((day - JULIAN_1970) * NANOSECONDS_A_DAY + (high << 32 | low)));
}
