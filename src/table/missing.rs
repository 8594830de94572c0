//! The user's own word on which values mean "none".

use super::{Column, Table, cell};
use crate::Error;
use crate::settings::Settings;
use crate::settings::reading::{MISSING, NOT_MISSING};

/// One value of `missing` or `not-missing`.
struct Rule {
    /// `None` for every column.
    column: Option<usize>,
    value: String,
}

impl Table {
    /// A copy under the settings `missing` and `not-missing`. A rule for one column overrules one for all.
    /// Rules for columns that this table lacks are passed over, since another file may have them.
    pub fn with_missing(&self, settings: &Settings) -> Self {
        let rules = |given: Vec<String>| given.iter().filter_map(|text| self.rule(text)).collect::<Vec<_>>();
        let (missing, kept) = (rules(settings.get(&MISSING)), rules(settings.get(&NOT_MISSING)));
        let mut table = self.clone();
        for (index, column) in table.columns.iter_mut().enumerate() {
            let applies = |rule: &&Rule| rule.column.is_none_or(|column| column == index);
            let beats = |rule: &Rule, other: &Rule| {
                is_same(&rule.value, &other.value) && rule.column.is_some() && other.column.is_none()
            };
            let in_force = |own: &[Rule], others: &[Rule]| -> Vec<String> {
                let stands = |rule: &&Rule| !others.iter().filter(applies).any(|other| beats(other, rule));
                own.iter().filter(applies).filter(stands).map(|rule| rule.value.clone()).collect()
            };
            column.set_missing(&in_force(&missing, &kept), &in_force(&kept, &missing), settings);
        }
        table
    }

    /// Refuses a rule for a column that there is not, which would otherwise do nothing without a word.
    pub fn check_missing(&self, settings: &Settings) -> Result<(), Error> {
        for key in [&MISSING, &NOT_MISSING] {
            if let Some(text) = settings.get(key).iter().find(|text| self.rule(text).is_none()) {
                let column = text.rsplit_once('=').unwrap_or_default().0;
                return Err(Error::new(format!(
                    "“{}” cannot be “{text}”: there is no column called “{column}”.",
                    key.name
                )));
            }
        }
        Ok(())
    }

    /// Both a name and a value may hold an equals sign, so each is tried as the one between them.
    fn rule(&self, text: &str) -> Option<Rule> {
        let rule = |column, value: &str| Rule { column, value: cell::normalise(cell::trim(value)) };
        if text.starts_with('=') || !text.contains('=') {
            return Some(rule(None, text.strip_prefix('=').unwrap_or(text)));
        }
        text.rmatch_indices('=').find_map(|(at, _)| {
            let name = cell::normalise(cell::trim(&text[..at]));
            let loosely =
                || self.columns.iter().map(Column::name).position(|own| own.eq_ignore_ascii_case(&name));
            Some(rule(Some(self.position(&name).or_else(loosely)?), &text[at + 1..]))
        })
    }
}

fn is_same(a: &str, b: &str) -> bool {
    a == b || a.parse::<f64>().is_ok_and(|a| b.parse() == Ok(a))
}
