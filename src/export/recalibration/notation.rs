//! How a file writes its numbers, in terms that Python and SQL can follow.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::settings::Settings;
use crate::table::Column;

/// What may stand in a number's text, and what to put in its place. The exponent divides by 100 with one rounding.
const REPLACEMENTS: [(&str, &str); 8] =
    [("%", "e-2"), ("−", "-"), (" ", ""), ("\u{a0}", ""), ("'", ""), ("$", ""), ("€", ""), ("£", "")];

/// The shortest decimal of a float32 has seven digits or more, nearly always.
const SINGLE_DIGITS: usize = 7;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::export) struct Notation {
    /// What turns a cell's text into a plain number.
    pub replace: Vec<(String, String)>,
    /// Numbers that mean none.
    pub missing: Vec<f64>,
    /// A float32 stands for the decimal that it prints as, which is how Plumbline reads one.
    pub float32: bool,
}

impl Notation {
    /// Judged from about `most` cells of each column. `has_edges` says that the last digit can decide a result.
    pub fn of(columns: &[&Column], settings: &Settings, most: usize, has_edges: bool) -> Result<Self, Error> {
        let (mut notation, mut fits_single, mut is_long, mut is_whole) = (Self::default(), true, false, true);
        for column in columns {
            let values = column.numbers(settings)?.values;
            let rows = (0..values.len()).step_by(values.len().div_ceil(most).max(1));
            for row in rows.filter(|&row| values[row].is_finite()) {
                let (text, value) = (column.text(row), values[row]);
                if !notation.learn(&text, value) {
                    return Err(Error::new(format!(
                        "Exported code cannot read numbers written as “{text}”, as in “{}”. Write them as plain \
                         numbers, or download the rows.",
                        column.name()
                    )));
                }
                let single = format!("{:e}", value.abs() as f32);
                fits_single &= single.parse() == Ok(value.abs());
                is_long |= single.find('e').is_some_and(|length| length > SINGLE_DIGITS);
                is_whole &= value.fract() == 0.0;
            }
            for code in column.missing_values().iter().filter_map(|text| text.parse::<f64>().ok()) {
                notation
                    .missing
                    .extend((code.is_finite() && !notation.missing.contains(&code)).then_some(code));
            }
        }
        notation.float32 = fits_single && !is_whole && (is_long || has_edges);
        Ok(notation)
    }

    /// Adds the replacements that this cell needs. False if none give its value.
    fn learn(&mut self, text: &str, value: f64) -> bool {
        if self.read(text) == Some(value) {
            return true;
        }
        let has_comma_rule = self.replace.iter().any(|(from, _)| from == ",");
        for comma in ["", "."] {
            let mut tried = self.clone();
            for (from, to) in REPLACEMENTS.into_iter().chain((!has_comma_rule).then_some((",", comma))) {
                let rule = (from.to_owned(), to.to_owned());
                tried.replace.extend((text.contains(from) && !tried.replace.contains(&rule)).then_some(rule));
            }
            if tried.read(text) == Some(value) {
                *self = tried;
                return true;
            }
        }
        false
    }

    fn read(&self, text: &str) -> Option<f64> {
        self.replace.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to)).parse().ok()
    }

    pub fn has_decimal_comma(&self) -> bool {
        self.replace.iter().any(|(from, to)| from == "," && to == ".")
    }

    pub fn has_percent_sign(&self) -> bool {
        self.replace.iter().any(|(from, _)| from == "%")
    }
}
