//! Round values along an axis, and their labels.

use jiff::civil::{Date, DateTime};
use jiff::{Timestamp, tz::Offset};

use super::format::grouped;
use super::ruler::Ruler;
use super::{Axis, Format, Scale};

pub(super) type Tick = (f64, String);

const DAY: f64 = 86_400.0;
const MONTH: f64 = 30.44 * DAY;

/// At most about `most` ticks within the ruler's range.
pub(super) fn ticks(axis: &Axis, ruler: &Ruler, most: usize) -> Vec<Tick> {
    let (low, high, most) = (ruler.low, ruler.high, most.clamp(2, 12) as f64);
    let special = match (&axis.scale, axis.format) {
        (Scale::Log, format) => Some(logarithmic(low, high, most, format)),
        (_, Format::Date) => calendar(low, high, most),
        _ => None,
    };
    special.filter(|ticks| ticks.len() > 1).unwrap_or_else(|| linear(low, high, most, axis.format))
}

/// The smallest of 1, 2 and 5 times a power of ten that is at least this.
fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|digit| digit * power)
        .into_iter()
        .find(|step| *step >= 0.999 * least)
        .unwrap_or(10.0 * power)
}

fn multiples(step: f64, low: f64, high: f64) -> impl Iterator<Item = f64> {
    let first = (low / step - 1e-6).ceil();
    (0..40).map(move |n| (first + f64::from(n)) * step).take_while(move |value| *value <= high + 1e-6 * step)
}

fn linear(low: f64, high: f64, most: f64, format: Format) -> Vec<Tick> {
    let mut step = round_step((high - low) / most);
    if multiples(step, low, high).count() < 2 {
        step = round_step(step / 2.6);
    }
    if format == Format::Count {
        step = step.max(1.0);
    }
    multiples(step, low, high).map(|value| (value, label(value, step, format))).collect()
}

fn logarithmic(low: f64, high: f64, most: f64, format: Format) -> Vec<Tick> {
    let decades = high.log10() - low.log10();
    let digits: &[f64] = match most / decades {
        3.0.. => &[1.0, 2.0, 5.0],
        2.0.. => &[1.0, 3.0],
        _ => &[1.0],
    };
    let powers = multiples((decades / most).ceil(), low.log10().floor(), high.log10());
    let ticks = powers.flat_map(|power| digits.iter().map(move |digit| (digit, 10_f64.powf(power))));
    let within = ticks.filter(|(digit, power)| (low * 0.9999..=high * 1.0001).contains(&(*digit * power)));
    within.map(|(digit, power)| (digit * power, label(digit * power, power, format))).collect()
}

/// A tick's value with just the digits that its step needs.
fn label(value: f64, step: f64, format: Format) -> String {
    let (factor, unit) = match format {
        Format::Date => return format.show(value),
        Format::Percent => (100.0, "%"),
        Format::Points => (100.0, " pts"),
        _ if value.abs() < 0.5 * step => return "0".into(),
        _ if (1e9..1e12).contains(&step) => (1e-9, "bn"),
        _ if (1e6..1e9).contains(&step) => (1e-6, "M"),
        _ if (1e4..1e6).contains(&step) || (format == Format::Count && (1e3..1e4).contains(&step)) => {
            (1e-3, "k")
        }
        _ => (1.0, ""),
    };
    let (size, place) = (value.abs() * factor, ((step * factor).log10() + 1e-9).floor());
    let digits = if (-6.0..12.0).contains(&place) {
        grouped(size, (-place).max(0.0) as usize)
    } else {
        let decimals = ((size.log10() + 1e-9).floor() - place).clamp(0.0, 15.0) as usize;
        format!("{size:.decimals$e}").replace('-', "−")
    };
    let sign = match format {
        _ if value.abs() < 0.5 * step => "",
        _ if value < 0.0 => "−",
        Format::Signed | Format::Points => "+",
        _ => "",
    };
    format!("{sign}{digits}{unit}")
}

fn moment(seconds: f64) -> Option<DateTime> {
    Timestamp::from_second(seconds as i64).ok().map(|moment| Offset::UTC.to_datetime(moment))
}

/// Hours, days, Mondays, months or years. None outside the calendar.
fn calendar(low: f64, high: f64, most: f64) -> Option<Vec<Tick>> {
    let least = (high - low) / most;
    let short_steps = [1.0 / 24.0, 0.125, 0.25, 0.5, 1.0, 2.0, 7.0, 14.0].map(|days| days * DAY);
    if let Some(step) = short_steps.into_iter().find(|step| *step >= least) {
        let monday = 4.0 * DAY;
        let times = multiples(step, low - monday, high - monday).map(|time| time + monday);
        let tick = |(index, time): (usize, f64)| {
            let at = moment(time)?;
            let label = match (at.hour(), index) {
                (0, 0) => format!("{} {} {}", at.day(), month_name(at.month()), at.year()),
                (0, _) => format!("{} {}", at.day(), month_name(at.month())),
                (hour, _) => format!("{hour:02}:00"),
            };
            Some((time, label))
        };
        return times.enumerate().map(tick).collect();
    }
    let months = [1.0, 2.0, 3.0, 6.0].into_iter().find(|months| months * MONTH >= least);
    let step = months.unwrap_or_else(|| 12.0 * round_step(least / (12.0 * MONTH)).max(1.0));
    let index = |at: DateTime| 12.0 * f64::from(at.year()) + f64::from(at.month() - 1);
    let tick = |index: f64| {
        let date = Date::new(index.div_euclid(12.0) as i16, index.rem_euclid(12.0) as i8 + 1, 1).ok()?;
        let time = Offset::UTC.to_timestamp(date.into()).ok()?.as_second() as f64;
        let month = months.map(|_| format!("{} ", month_name(date.month()))).unwrap_or_default();
        (time >= low).then(|| (time, format!("{month}{}", date.year())))
    };
    Some(multiples(step, index(moment(low)?), index(moment(high)?)).filter_map(tick).collect())
}

fn month_name(month: i8) -> &'static str {
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"][month as usize - 1]
}
