//! pandas' periods, which it stores as counts from 1970 and names only in its own metadata.

use parquet::file::metadata::FileMetaData;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::table::formats::{NANOSECONDS_A_DAY, iso_time};

#[derive(Clone, Copy, PartialEq)]
pub enum Period {
    Year,
    Quarter,
    Month,
    /// With the day that it ends on, from 0 for Sunday.
    Week(i128),
    BusinessDay,
    /// With its length in nanoseconds.
    Fixed(i128),
}

#[derive(Deserialize)]
struct Pandas {
    columns: Vec<Described>,
}

#[derive(Deserialize)]
struct Described {
    field_name: Option<String>,
    numpy_type: Option<String>,
}

/// The period of each column that has one, by the column's name.
pub fn by_column(file: &FileMetaData) -> FxHashMap<String, Period> {
    let entries = file.key_value_metadata().into_iter().flatten().filter(|entry| entry.key == "pandas");
    let described = entries.filter_map(|entry| serde_json::from_str::<Pandas>(entry.value.as_ref()?).ok());
    let columns = described.flat_map(|pandas| pandas.columns);
    columns.filter_map(|column| Some((column.field_name?, Period::named(&column.numpy_type?)?))).collect()
}

impl Period {
    /// From a type such as `period[Q-DEC]`.
    fn named(numpy_type: &str) -> Option<Self> {
        const DAYS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];
        let frequency = numpy_type.strip_prefix("period[")?.strip_suffix(']')?;
        let frequency = frequency.trim_start_matches(|c: char| c.is_ascii_digit());
        let (unit, anchor) = frequency.split_once('-').unwrap_or((frequency, "SUN"));
        Some(match unit {
            "Y" | "A" => Self::Year,
            "Q" => Self::Quarter,
            "M" => Self::Month,
            "W" => Self::Week(DAYS.iter().position(|day| *day == anchor)? as i128),
            "B" => Self::BusinessDay,
            "D" => Self::Fixed(NANOSECONDS_A_DAY),
            "h" | "H" => Self::Fixed(NANOSECONDS_A_DAY / 24),
            "min" | "T" => Self::Fixed(60_000_000_000),
            "s" | "S" => Self::Fixed(1_000_000_000),
            _ => return None,
        })
    }

    /// As pandas prints it.
    pub fn text(self, count: i128) -> String {
        let day = |day: i128| iso_time(day.saturating_mul(NANOSECONDS_A_DAY));
        let in_year = |each: i128| (1970 + count.div_euclid(each), count.rem_euclid(each) + 1);
        match self {
            Self::Year => in_year(1).0.to_string(),
            Self::Quarter => format!("{}Q{}", in_year(4).0, in_year(4).1),
            Self::Month => format!("{}-{:02}", in_year(12).0, in_year(12).1),
            // 1970 began on a Thursday, three days into week 1.
            Self::Week(last) => format!("{}/{}", day(count * 7 + last - 10), day(count * 7 + last - 4)),
            Self::BusinessDay => day((count + 3).div_euclid(5) * 7 + (count + 3).rem_euclid(5) - 3),
            Self::Fixed(length) => iso_time(count.saturating_mul(length)),
        }
    }
}
