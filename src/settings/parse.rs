//! Parsers that many keys share. Each error completes "it takes …".

use std::str::FromStr;

use strum::VariantNames;

use crate::stats::Level;

/// Any text, such as a column's name. Empty text stands for "none".
pub fn text(text: &str) -> Result<String, String> {
    Ok(text.to_owned())
}

pub fn whole<const LOW: u32, const HIGH: u32>(text: &str) -> Result<u32, String> {
    let value = text.parse().ok().filter(|value| (LOW..=HIGH).contains(value));
    value.ok_or_else(|| format!("a whole number from {LOW} to {HIGH}"))
}

fn number_that(text: &str, test: impl Fn(f64) -> bool, wanted: &str) -> Result<f64, String> {
    text.parse().ok().filter(|&value: &f64| value.is_finite() && test(value)).ok_or_else(|| wanted.to_owned())
}

pub fn positive(text: &str) -> Result<f64, String> {
    number_that(text, |value| value > 0.0, "a number above 0")
}

/// A number from 0 to 1, ends included.
pub fn share(text: &str) -> Result<f64, String> {
    number_that(text, |value| (0.0..=1.0).contains(&value), "a number from 0 to 1")
}

/// A number between 0 and 1, ends excluded, held exactly.
pub fn level(text: &str) -> Result<Level, String> {
    text.parse()
}

/// Numbers separated by commas, returned in rising order without repeats.
pub fn cut_points(text: &str) -> Result<Vec<f64>, String> {
    let wanted = "numbers separated by commas, such as 0.1,0.5";
    let mut points: Vec<f64> =
        text.split(',').map(|point| number_that(point.trim(), |_| true, wanted)).collect::<Result<_, _>>()?;
    points.sort_by(f64::total_cmp);
    points.dedup();
    Ok(points)
}

pub fn switch(text: &str) -> Result<bool, String> {
    match text.to_lowercase().as_str() {
        "yes" | "true" | "on" | "1" => Ok(true),
        "no" | "false" | "off" | "0" => Ok(false),
        _ => Err("yes or no".into()),
    }
}

/// One of an enum's lower-case names, from strum's `EnumString` and `VariantNames`.
pub fn choice<T: FromStr + VariantNames>(text: &str) -> Result<T, String> {
    text.to_lowercase().parse().map_err(|_| format!("one of {}", T::VARIANTS.join(", ")))
}
