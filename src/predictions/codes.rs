//! Numbers that stand for "none": codes such as −100, and fill values such as −9999.

use super::Roles;
use crate::settings::Settings;
use crate::settings::key::Repeated;
use crate::settings::reading::{MISSING, NOT_MISSING};
use crate::table::{Column, MISSING_WORDS};
use crate::{Choice, Error};

const CODES: [f64; 17] = [
    -0.01, -1.0, -9.0, -99.0, -99.9, -100.0, -999.0, -999.9, -9999.0, -99999.0, -999_999.0, -32768.0, 999.0,
    999.9, 9999.0, 99999.0, 999_999.0,
];

/// From here on, a value is a format's fill value, such as NetCDF's 9.96921e36.
const HUGE: f64 = 1e19;

pub(super) fn is_code(value: f64) -> bool {
    CODES.contains(&value) || value.abs() >= HUGE && value.is_finite()
}

/// One end of some numbers: its value, how often that occurs, and the next value inward.
#[derive(Clone, Copy)]
struct End {
    value: f64,
    count: usize,
    next: f64,
}

impl End {
    const NONE: Self = Self { value: f64::NEG_INFINITY, count: 0, next: f64::NEG_INFINITY };

    fn add(&mut self, value: f64) {
        if value > self.value {
            *self = Self { value, count: 1, next: self.value };
        } else if value == self.value {
            self.count += 1;
        } else if value > self.next {
            self.next = value;
        }
    }
}

/// The least or the greatest value, if it is a usual code well apart from the others, or repeats far from them.
pub(super) fn far_outside(values: &[f64]) -> Option<f64> {
    let (mut top, mut bottom, mut filled) = (End::NONE, End::NONE, 0);
    for &value in values.iter().filter(|value| value.is_finite()) {
        top.add(value);
        bottom.add(-value);
        filled += 1;
    }
    [(top, bottom, 1.0), (bottom, top, -1.0)].into_iter().find_map(|(end, other, sign)| {
        let (value, gap, range) = (sign * end.value, end.value - end.next, end.next + other.value);
        let is_far = match is_code(value) {
            // Among values that are never negative, a negative code need not be far.
            true => {
                let are_signs = value == -1.0 && gap == 1.0 && range <= 4.0 && other.count * 20 > filled;
                gap > 2.0 * range || value < 0.0 && end.next <= 0.0 && end.count > 2 && !are_signs
            }
            false => gap > 20.0 * range && end.count > 2 && value != 0.0 && value.abs() > 1.0,
        };
        (is_far && range > 0.0 && filled - end.count >= 5).then_some(value)
    })
}

/// A code that is nearly the only whole number among measurements, though it need not be the least of them.
fn spike(values: &[f64]) -> Option<f64> {
    let whole = || values.iter().copied().filter(|value| *value == value.trunc() && *value != 0.0);
    let code = whole().take(20).find(|value| is_code(*value))?;
    let (count, all) = (whole().filter(|value| *value == code).count(), whole().count());
    (count >= 10 && count * 10 >= all * 9 && all * 2 < values.len()).then_some(code)
}

/// A sheet's formulas give 0 for the periods that are still to come, and a model for those before it has warmed up.
pub(super) fn ends_in_zeros(values: &[f64]) -> bool {
    let Some((first, last)) =
        values.iter().position(|value| *value != 0.0).zip(values.iter().rposition(|value| *value != 0.0))
    else {
        return false;
    };
    let rest = &values[first..=last];
    let starts_abruptly = || {
        first >= 20
            || first >= 3 && rest.iter().all(|value| value.is_nan() || value.abs() < 5.0 * rest[0].abs())
    };
    (values.len() - last > 3 && !values.is_sorted_by(|a, b| a >= b)
        || starts_abruptly() && !values.is_sorted())
        && rest.len() >= 20
        && !rest.contains(&0.0)
}

/// Adds to a key's values, so that an earlier answer stands.
fn adding(
    label: String,
    key: &Repeated<String>,
    (column, code): (&str, &str),
    settings: &Settings,
) -> Choice {
    Choice::new(
        label,
        settings.get(key).into_iter().chain([format!("{column}={code}")]).map(|value| (key.name, value)),
    )
}

pub(super) fn means_none(column: &str, code: &str, settings: &Settings) -> Choice {
    adding(format!("“{code}” means that there is no value"), &MISSING, (column, code), settings)
}

pub(super) fn means_itself(column: &str, code: &str, settings: &Settings) -> Choice {
    adding(format!("“{code}” is a real value"), &NOT_MISSING, (column, code), settings)
}

pub(super) fn is_a_name(word: &str, settings: &Settings) -> Choice {
    let kept = settings.get(&NOT_MISSING).into_iter().chain([word.to_owned()]);
    Choice::new(format!("“{word}” is the name of a class"), kept.map(|value| (NOT_MISSING.name, value)))
}

/// Asks about a value that looks like a code, unless the user has said that it is real.
pub(super) fn check(column: &Column, values: &[f64], roles: &Roles) -> Result<(), Error> {
    let Some(code) =
        far_outside(values).or_else(|| spike(values)).or_else(|| ends_in_zeros(values).then_some(0.0))
    else {
        return Ok(());
    };
    if is_real(column, code, roles) {
        return Ok(());
    }
    let rows: Vec<usize> = (0..values.len()).filter(|&row| values[row] == code).collect();
    let (name, code) =
        (column.name(), if code.abs() < HUGE { code.to_string() } else { format!("{code:e}") });
    let message = format!(
        "“{name}” is {code} in {} of its rows, first on line {}, well apart from its other values. Does that stand \
         for a missing value?",
        rows.len(),
        roles.table.line(rows[0])
    );
    Err(Error::new(message)
        .with_choices([means_none, means_itself].map(|answer| answer(name, &code, &roles.settings))))
}

pub(super) fn is_real(column: &Column, code: f64, roles: &Roles) -> bool {
    roles.settings.get(&NOT_MISSING).iter().any(|given| {
        let value =
            given.strip_prefix(column.name()).and_then(|rest| rest.strip_prefix('=')).unwrap_or(given);
        value.parse() == Ok(code)
    })
}

/// Asks about zeros that pad the scores of questions with fewer options: the last has many, and the first none.
pub(super) fn check_padding(options: &[(&Column, &[f64])], roles: &Roles) -> Result<(), Error> {
    let zeros = |values: &[f64]| values.iter().filter(|value| **value == 0.0).count();
    let [(_, first), _, .., (last, values)] = options else { return Ok(()) };
    let count = zeros(values);
    if count < 10
        || count < 20 * zeros(first)
        || count == values.len()
        || values.iter().any(|value| *value > 0.0)
        || is_real(last, 0.0, roles)
    {
        return Ok(());
    }
    let padded = options
        .iter()
        .filter(|(_, values)| zeros(values) > 0)
        .map(|(column, _)| format!("{}=0", column.name()));
    let rules = roles.settings.get(&MISSING).into_iter().chain(padded).map(|rule| (MISSING.name, rule));
    let message = format!(
        "“{}” is exactly 0 in {count} rows. Does that stand for an option that the row does not have?",
        last.name()
    );
    let is_real = adding("“0” is a real score".into(), &NOT_MISSING, (last.name(), "0"), &roles.settings);
    Err(Error::new(message).with_choices([Choice::new("Those options are absent", rules), is_real]))
}

/// Asks when a word that counts as missing, such as `NA`, seems to be one of the classes.
pub(super) fn check_class_word(
    labels: &Column,
    roles: &Roles,
    is_class: impl Fn(&str) -> bool,
) -> Result<(), Error> {
    let settings = &roles.settings;
    let mut rows = 0..roles.table.rows();
    let word = rows.find_map(|row| labels.missing_word(row).filter(|word| is_class(word)));
    let Some(word) = word.filter(|_| settings.get(&MISSING).is_empty()) else { return Ok(()) };
    let message = format!(
        "“{word}” in “{}” usually means that there is no value, but here it may be a class. Which is it?",
        labels.name()
    );
    Err(Error::new(message)
        .with_choices([is_a_name(&word, settings), means_none(labels.name(), &word, settings)]))
}

/// The same for classes or labels with these names. The rows are searched only if one is such a word.
pub(super) fn check_class_names(labels: &Column, roles: &Roles, names: &[String]) -> Result<(), Error> {
    if names.iter().any(|name| MISSING_WORDS.contains(&&*name.to_lowercase())) {
        check_class_word(labels, roles, |word| names.iter().any(|name| name == word))?;
    }
    Ok(())
}
