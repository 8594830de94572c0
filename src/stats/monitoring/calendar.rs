//! Windows of time. Times are seconds since 1970 UTC, and weeks start on Monday.

use std::fmt;

use jiff::{Timestamp, civil::Date, tz::Offset};
use strum::{AsRefStr, EnumString, VariantArray, VariantNames};

const HOUR: i64 = 3_600;
const DAY: i64 = 24 * HOUR;

#[derive(Clone, Copy, Debug, PartialEq, AsRefStr, EnumString, VariantArray, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Span {
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WindowSize {
    Calendar(Span),
    Rows(u64),
}

enum Length {
    /// A fixed length, and the start of period 0.
    Seconds(i64, i64),
    Months(i64),
}

impl Span {
    fn length(self) -> Length {
        match self {
            Self::Hour => Length::Seconds(HOUR, 0),
            Self::Day => Length::Seconds(DAY, 0),
            // 1970 began on a Thursday.
            Self::Week => Length::Seconds(7 * DAY, -3 * DAY),
            Self::Month => Length::Months(1),
            Self::Quarter => Length::Months(3),
            Self::Year => Length::Months(12),
        }
    }

    /// The number of the period that holds a time. Neighbouring periods have neighbouring numbers.
    pub fn period(self, time: f64) -> i64 {
        let second = (time.floor() as i64).clamp(Timestamp::MIN.as_second(), Timestamp::MAX.as_second());
        match self.length() {
            Length::Seconds(length, origin) => (second - origin).div_euclid(length),
            Length::Months(length) => {
                let date = Offset::UTC.to_datetime(Timestamp::from_second(second).unwrap_or_default());
                (i64::from(date.year()) * 12 + i64::from(date.month()) - 1).div_euclid(length)
            }
        }
    }

    /// When a period starts; infinite past the end of the calendar.
    pub fn start(self, period: i64) -> f64 {
        match self.length() {
            Length::Seconds(length, origin) => (origin + period * length) as f64,
            Length::Months(length) => {
                let month = period * length;
                Date::new(month.div_euclid(12) as i16, month.rem_euclid(12) as i8 + 1, 1)
                    .and_then(|date| Offset::UTC.to_timestamp(date.into()))
                    .map_or(f64::INFINITY, |start| start.as_second() as f64)
            }
        }
    }

    /// A time's date, with the hour where that is the span: 2026-03-01 or 2026-03-01T13:00.
    pub fn label(self, time: f64) -> String {
        let moment = Offset::UTC.to_datetime(Timestamp::from_second(time.floor() as i64).unwrap_or_default());
        match self {
            Self::Hour => format!("{}T{:02}:00", moment.date(), moment.hour()),
            _ => moment.date().to_string(),
        }
    }
}

impl WindowSize {
    /// How many windows share the allowance of false alerts: those of a year. Quarters and years are chosen
    /// for logs that run for decades, so they are held to the weekly level.
    pub fn tests_a_year(self) -> f64 {
        match self {
            Self::Calendar(Span::Hour) => 8_760.0,
            Self::Calendar(Span::Day) | Self::Rows(_) => 365.0,
            Self::Calendar(Span::Month) => 12.0,
            Self::Calendar(Span::Week | Span::Quarter | Span::Year) => 52.0,
        }
    }
}

/// As the `window` setting is written.
impl fmt::Display for WindowSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Calendar(span) => f.write_str(span.as_ref()),
            Self::Rows(rows) => rows.fmt(f),
        }
    }
}
