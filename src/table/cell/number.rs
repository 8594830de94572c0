//! Numbers as programs, spreadsheets and people write them.

use std::borrow::Cow;

use crate::settings::reading::Decimal;

/// Whole numbers with more digits than this may not survive as an `f64`.
pub const EXACT_DIGITS: usize = 15;

/// A cell's value under each decimal mark. At least one is a number.
#[derive(Clone, Copy)]
pub struct Written {
    pub with_point: Option<f64>,
    pub with_comma: Option<f64>,
    pub percent: bool,
}

impl Written {
    pub fn parse(text: &str) -> Option<Self> {
        let certain = |value| Self { with_point: Some(value), with_comma: Some(value), percent: false };
        if text.bytes().all(|byte| byte.is_ascii_digit()) {
            return fast_float2::parse(text).ok().map(certain);
        }
        if !text.chars().any(char::is_numeric) {
            return infinity(text).map(certain);
        }
        let text = to_ascii(text);
        let (negative, text) = split_sign(text.trim_matches(is_currency));
        let bare = text.strip_suffix('%').or_else(|| text.strip_prefix('%'));
        let digits = bare.unwrap_or(text).trim_matches(is_currency);
        let read = |mark, other| {
            let size = magnitude(digits, mark, other, bare.is_some())?;
            Some(if negative { -size } else { size })
        };
        let (with_point, with_comma) = (read('.', ','), read(',', '.'));
        with_point.or(with_comma).map(|_| Self { with_point, with_comma, percent: bare.is_some() })
    }

    pub fn value(self, mark: Decimal) -> Option<f64> {
        match mark {
            Decimal::Point => self.with_point,
            Decimal::Comma => self.with_comma,
        }
    }

    /// The decimal mark, if only one makes this a number.
    pub fn proves(self) -> Option<Decimal> {
        match (self.with_point, self.with_comma) {
            (Some(_), None) => Some(Decimal::Point),
            (None, Some(_)) => Some(Decimal::Comma),
            _ => None,
        }
    }
}

/// Digits with a leading zero, as in a postcode.
pub fn is_code(text: &str) -> bool {
    text.len() > 1 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Such as 1.10 or 2.30.
pub fn is_tenth_minor(text: &str) -> bool {
    text.split_once('.')
        .and_then(|(_, minor)| minor.parse::<u32>().ok())
        .is_some_and(|minor| minor > 0 && minor % 10 == 0)
}

/// A whole number too long for an `f64`, as in an id.
pub fn is_long_whole(text: &str) -> bool {
    text.len() > EXACT_DIGITS && text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit())
}

/// The shortest text that reads back as `value`.
pub fn shortest(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        1e-7..1e21 => value.to_string(),
        _ => format!("{value:e}"),
    }
}

fn is_currency(c: char) -> bool {
    matches!(c, '$' | '€' | '£' | '¥' | ' ')
}

fn infinity(text: &str) -> Option<f64> {
    let (negative, word) = split_sign(text);
    let infinite = ["inf", "infinity", "∞"].iter().any(|name| name.eq_ignore_ascii_case(word));
    infinite.then_some(if negative { f64::NEG_INFINITY } else { f64::INFINITY })
}

/// Replaces typographic and full-width forms.
fn to_ascii(text: &str) -> Cow<'_, str> {
    let plain = |c| match c {
        '−' | '–' => '-',
        '’' => '\'',
        '\u{a0}' | '\u{2009}' | '\u{202f}' => ' ',
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
        _ => c,
    };
    if text.is_ascii() { text.into() } else { text.chars().map(plain).collect() }
}

/// Also reads the negatives of accounts: `(5)` and `5-`.
fn split_sign(text: &str) -> (bool, &str) {
    let bracketed = || text.strip_prefix('(')?.strip_suffix(')');
    match text.strip_prefix('-').or_else(|| text.strip_suffix('-')).or_else(bracketed) {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn magnitude(text: &str, mark: char, other: char, percent: bool) -> Option<f64> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    if !is_grouped(whole, other) || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    // Moving the exponent, where dividing would round twice, makes 35.1% the very same number as 0.351.
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - if percent { 2 } else { 0 };
    let mut plain: String = whole.chars().filter(char::is_ascii_digit).collect();
    plain.push('.');
    plain.push_str(fraction);
    if exponent != 0 {
        plain.push('e');
        plain.push_str(&exponent.to_string());
    }
    fast_float2::parse(plain).ok()
}

/// Plain digits, or digits in thousands (or in lakhs: 12,34,567) with one kind of separator.
fn is_grouped(whole: &str, other: char) -> bool {
    let Some(separator) = whole.chars().find(|c| !c.is_ascii_digit()) else { return true };
    if ![other, ' ', '\''].contains(&separator) || whole.starts_with('0') {
        return false;
    }
    let fits = |group: &str, least| {
        (least..=3).contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    let mut groups = whole.split(separator);
    let least_inside = if separator == ',' { 2 } else { 3 };
    groups.next().is_some_and(|first| fits(first, 1))
        && groups.next_back().is_some_and(|last| fits(last, 3))
        && groups.all(|group| fits(group, least_inside))
}
