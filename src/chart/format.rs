//! How numbers are written, in sentences, tiles, tables and charts alike.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Any size, to three figures or the nearest whole: 0.000123, 2.08, 1,235.
    #[default]
    Number,
    /// 48,210.
    Count,
    /// Scores such as ECE, Brier and AUC: 0.018, and 0.00042 when three decimals would hide it.
    Score,
    /// A score that is compared with close ones: 0.1173.
    FineScore,
    /// A score with its sign: +0.018.
    Signed,
    /// A share: 90.2%, and 0.12% under one percent.
    Percent,
    /// A difference of shares: +1.2 pts.
    Points,
    /// 0.032, or < 0.001.
    PValue,
    /// Seconds since 1970 UTC as 2026-03-01.
    Date,
}

impl Format {
    pub fn show(self, value: f64) -> String {
        let size = value.abs();
        let digits = match self {
            _ if value.is_nan() => return "–".into(),
            _ if value.is_infinite() => "∞".into(),
            Self::Date => return date(value),
            Self::PValue if size < 0.001 => "< 0.001".into(),
            Self::Count => grouped(size, 0),
            Self::Number => figures(size, 3, 0),
            Self::Score | Self::Signed | Self::PValue if size >= 100.0 => figures(size, 3, 0),
            Self::Score | Self::Signed | Self::PValue if size < 0.001 && size > 1e-9 => figures(size, 2, 3),
            Self::Score | Self::Signed | Self::PValue => grouped(size, 3),
            Self::FineScore if size >= 10.0 => figures(size, 4, 0),
            Self::FineScore => figures(size, 2, 4),
            Self::Percent => percent(size) + "%",
            Self::Points => percent(size) + " pts",
        };
        let is_zero = !digits.contains(|c| matches!(c, '1'..='9' | '∞'));
        match self {
            _ if is_zero => digits,
            _ if value < 0.0 => format!("−{digits}"),
            Self::Signed | Self::Points => format!("+{digits}"),
            _ => digits,
        }
    }
}

fn percent(share: f64) -> String {
    let size = 100.0 * share;
    // Neither "0.0%" nor "100.0%" may stand for something that is not quite that.
    let distance = size.min((100.0 - size).abs());
    match distance {
        _ if distance < 1e-7 => grouped(size, 0),
        _ if size < 0.995 => figures(size, 2, 1),
        _ if distance < 0.05 => grouped(size, (-distance.log10()).ceil() as usize),
        _ => grouped(size, 1),
    }
}

/// At least this many significant figures and this many decimals.
fn figures(size: f64, figures: i32, decimals: i32) -> String {
    if size == 0.0 {
        return "0".into();
    }
    if !(1e-6..1e12).contains(&size) {
        return format!("{size:.*e}", figures as usize - 1).replace('-', "−");
    }
    grouped(size, (figures - 1 - size.log10().floor() as i32).max(decimals) as usize)
}

pub(super) fn grouped(size: f64, decimals: usize) -> String {
    let mut text = format!("{size:.decimals$}");
    let whole = text.find('.').unwrap_or(text.len());
    for at in (1..whole).rev().filter(|at| (whole - at).is_multiple_of(3)) {
        text.insert(at, ',');
    }
    text
}

fn date(seconds: f64) -> String {
    let moment = jiff::Timestamp::from_second(seconds.floor() as i64);
    moment.map_or_else(|_| "–".into(), |moment| jiff::tz::Offset::UTC.to_datetime(moment).date().to_string())
}
