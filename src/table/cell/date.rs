//! Dates and times in ISO, day-first and month-first forms, and periods, which count as their first day.

use jiff::civil::{Date, ISOWeekDate, Weekday};

use crate::settings::reading::DateOrder;

pub const DAY: f64 = 86_400.0;

pub const MONTHS: [&str; 12] = [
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
        Self::separated(text).or_else(|| {
            let certain = period(text).or_else(|| packed_iso(text)).or_else(|| packed_sas(text))?;
            Some(Self { day_first: Some(certain), month_first: Some(certain) })
        })
    }

    fn separated(text: &str) -> Option<Self> {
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

/// `2026Q1`, `Q1 2026`, `2024M01`, `2024-W05`, `2024-W05-3`, or a week as pandas prints it: two dates.
fn period(text: &str) -> Option<f64> {
    const GAPS: [char; 3] = [' ', '-', '/'];
    if let Some((first, last)) =
        text.split_once('/').filter(|(first, last)| first.len() == 10 && last.len() == 10)
    {
        return midnights(last)?[0].and(midnights(first)?[0]);
    }
    let (digits, rest) = match text.as_bytes()[0] {
        b'Q' | b'q' => {
            text.split_at_checked(2).map(|(quarter, year)| (year.trim_start_matches(GAPS), quarter))?
        }
        _ => text.split_at_checked(4)?,
    };
    // Codes look like this too, so only likely years count.
    let year = year(digits).filter(|year| digits.len() == 4 && (1800..=2200).contains(year))?;
    match rest.trim_start_matches(GAPS).split_at_checked(1)? {
        ("Q" | "q", quarter) => midnight(year, small(quarter).filter(|quarter| *quarter <= 4)? * 3 - 2, 1),
        ("M" | "m", month) => midnight(year, small(month)?, 1),
        ("W" | "w", week) => {
            let (week, day) = week.split_once('-').unwrap_or((week, "1"));
            let day = Weekday::from_monday_one_offset(small(day)?).ok()?;
            let date = ISOWeekDate::new(year, small(week)?, day).ok()?.date();
            midnight(date.year(), date.month(), date.day())
        }
        _ => None,
    }
}

/// ISO's basic form: `20260101T060000Z`.
fn packed_iso(text: &str) -> Option<f64> {
    let (date, clock) = text.split_once(['T', ' ']).filter(|(date, _)| date.len() == 8 && date.is_ascii())?;
    let day = midnight(year(&date[..4])?, small(&date[4..6])?, small(&date[6..])?)?;
    let seconds = match clock.bytes().take_while(u8::is_ascii_digit).count() {
        6 => clock_seconds(&format!("{}:{}:{}", &clock[..2], &clock[2..4], &clock[4..])),
        4 => clock_seconds(&format!("{}:{}", &clock[..2], &clock[2..])),
        _ => clock_seconds(clock),
    };
    Some(day + seconds?)
}

/// As SAS and Stata write: `01JAN2024`, `01JAN24:09:30:00`, `01jan2024 09:30:00`.
fn packed_sas(text: &str) -> Option<f64> {
    let (date, clock) = text.split_once([':', ' ']).unwrap_or((text, "0:00"));
    let (day, rest) = date.split_at(date.find(|c: char| c.is_ascii_alphabetic())?);
    let (name, digits) = rest.split_at_checked(3)?;
    Some(midnight(year(digits)?, month(name)?, small(day)?)? + clock_seconds(clock)?)
}

/// The first and last instant of a year, a month, a day or a time that is written with its year first.
pub fn iso_period(text: &str) -> Option<[f64; 2]> {
    let first = text.split('-').next().filter(|first| first.len() == 4).and_then(year)?;
    let start = if text.len() == 4 { midnight(first, 1, 1) } else { Written::parse(text)?.day_first }?;
    let length = match (text.matches(':').count(), text.split('-').collect::<Vec<_>>().as_slice()) {
        (0, [_]) if text.len() == 4 => DAY * f64::from(Date::new(first, 1, 1).ok()?.days_in_year()),
        (0, [_, named]) => DAY * f64::from(Date::new(first, month(named)?, 1).ok()?.days_in_month()),
        (0, _) => DAY,
        _ => return Some([start; 2]),
    };
    Some([start, (start + length).next_down()])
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
        None if first.len() == 4 && is_named(second) => day(first, second, "1"),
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
