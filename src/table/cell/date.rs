//! Dates and times in ISO, day-first and month-first forms.

use jiff::civil::Date;

use crate::settings::reading::DateOrder;

pub const DAY: f64 = 86_400.0;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A cell's seconds since 1970 UTC under each order. At least one is a date.
#[derive(Clone, Copy)]
pub struct Written {
    pub day_first: Option<f64>,
    pub month_first: Option<f64>,
}

impl Written {
    pub fn parse(text: &str) -> Option<Self> {
        if !(6..=48).contains(&text.len()) {
            return None;
        }
        let (date, clock) = split_clock(text);
        let seconds = clock.map_or(Some(0.0), clock_seconds)?;
        let [day_first, month_first] = midnights(date)?.map(|midnight| Some(midnight? + seconds));
        day_first.or(month_first).map(|_| Self { day_first, month_first })
    }

    pub fn value(self, order: DateOrder) -> Option<f64> {
        match order {
            DateOrder::DayFirst => self.day_first,
            DateOrder::MonthFirst => self.month_first,
        }
    }
}

/// The start of a day, in seconds since 1970 UTC.
pub fn midnight(year: i16, month: i8, day: i8) -> Option<f64> {
    let date = Date::new(year, month, day).ok()?;
    Some(date.duration_since(Date::constant(1970, 1, 1)).as_secs() as f64)
}

fn split_clock(text: &str) -> (&str, Option<&str>) {
    let Some(colon) = text.bytes().position(|byte| byte == b':') else { return (text, None) };
    let date = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    (date.trim_end_matches(['T', ' ', ',', '_']), Some(&text[date.len()..]))
}

/// The day, read day-first and month-first.
fn midnights(date: &str) -> Option<[Option<f64>; 2]> {
    let mut parts = date.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (first, second, third) = (parts.next()?, parts.next()?, parts.next());
    if parts.next().is_some() {
        return None;
    }
    let day = |y: &str, m: &str, d: &str| midnight(year(y)?, month(m)?, small(d)?);
    let is_named = |part: &str| part.starts_with(char::is_alphabetic);
    let certain = match third {
        None if first.len() == 4 && second.len() == 2 && date.contains(['-', '/']) => day(first, second, "1"),
        None if is_named(first) && second.len() == 4 => day(second, first, "1"),
        None => None,
        Some(third) if is_named(first) => day(third, first, second),
        Some(third) if first.len() == 4 => day(first, second, third),
        // No country writes the month first with dots.
        Some(third) if is_named(second) || date.contains('.') => day(third, second, first),
        Some(third) => return Some([day(third, second, first), day(third, first, second)]),
    };
    Some([certain; 2])
}

fn small(text: &str) -> Option<i8> {
    text.parse().ok().filter(|&value| text.len() <= 2 && value >= 0)
}

/// Two digits stand for 1969 to 2068, as in POSIX.
fn year(text: &str) -> Option<i16> {
    match (text.len(), text.parse().ok()?) {
        (4, year) => Some(year),
        (2, year @ 69..) => Some(1900 + year),
        (2, year) => Some(2000 + year),
        _ => None,
    }
}

fn month(text: &str) -> Option<i8> {
    let begins = |name: &&str| name.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text));
    if text.len() < 3 { small(text) } else { MONTHS.iter().position(begins).map(|index| index as i8 + 1) }
}

/// Seconds from midnight UTC to a time such as `14:30`, `2:30:05 PM` or `14:30:05.25+01:00`.
fn clock_seconds(text: &str) -> Option<f64> {
    let end = text.bytes().position(|byte| !matches!(byte, b'0'..=b':' | b'.')).unwrap_or(text.len());
    let mut parts = text[..end].splitn(3, ':');
    let (hour, minute) = (small(parts.next()?)?, small(parts.next()?)?);
    let second: f64 = parts.next().map_or(Some(0.0), |part| fast_float2::parse(part).ok())?;
    let rest = text[end..].trim_start();
    let (hour, zone) = match rest.split_at_checked(2) {
        Some((half, zone)) if half.eq_ignore_ascii_case("am") && hour <= 12 => (hour % 12, zone),
        Some((half, zone)) if half.eq_ignore_ascii_case("pm") && hour <= 12 => (hour % 12 + 12, zone),
        _ => (hour, rest),
    };
    let local = f64::from(hour) * 3600.0 + f64::from(minute) * 60.0 + second;
    (hour <= 24 && minute < 60 && second < 61.0).then_some(local - zone_seconds(zone.trim_start())?)
}

fn zone_seconds(zone: &str) -> Option<f64> {
    let offset = ["Z", "UTC", "GMT"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone);
    let (sign, digits) = match offset.split_at_checked(1) {
        Some(("+", digits)) => (1.0, digits),
        Some(("-", digits)) => (-1.0, digits),
        _ => return offset.is_empty().then_some(0.0),
    };
    let (hours, minutes) = digits.split_once(':').or(digits.split_at_checked(2)).unwrap_or((digits, ""));
    let minutes = if minutes.is_empty() { 0 } else { small(minutes)? };
    Some(sign * (f64::from(small(hours)?) * 3600.0 + f64::from(minutes) * 60.0))
}
