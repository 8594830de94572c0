//! A saved map or decision rule, used on new rows. They need no outcomes, and nothing about them is guessed: the map names its columns.

#[cfg(feature = "cli")]
mod arrays;
pub(super) mod decisions;
mod numbers;
mod probabilities;

use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use super::rows::{Added, Results};
use super::{Content, Made};
use crate::Error;

use crate::predictions::names::Name;
use crate::settings::Settings;
use crate::settings::columns::{TAKE, WHERE};
use crate::settings::labels::LABEL;
use crate::table::{Column, Kind, Table};
use crate::view::words::{counted, listed};
use crate::view::{Download, Finding, Panel, Summary, Tone, reading_notes};
#[cfg(feature = "cli")]
pub use arrays::{Outputs, prediction_columns};

/// In bytes. A map of a thousand classes takes a few megabytes.
pub const LARGEST_MAP: usize = 32_000_000;

/// A saved map, bound to the columns of a table.
trait Rule {
    /// The export that gives the same rows where the map was fitted.
    fn export(&self) -> &'static str;
    /// Such as "the isotonic map".
    fn title(&self) -> String;
    fn columns(&self) -> Vec<String>;
    fn result_names(&self) -> Vec<String>;
    fn apply(&self, row: usize) -> Result<Results, Arc<str>>;

    /// Whether a map by group has no fit of its own for the row.
    fn falls_back(&self, _row: usize) -> bool {
        false
    }

    /// Whether a rule by group has no cut for the row's group.
    fn lacks_cut(&self, _row: usize) -> bool {
        false
    }

    /// Whether it gives decisions, rather than corrected predictions.
    fn decides(&self) -> bool {
        false
    }
}

pub struct Application {
    table: Arc<Table>,
    rule: Box<dyn Rule>,
    /// What chose the rows that it was fitted on, each as `COLUMN=VALUE`.
    filter: Vec<String>,
    /// A row with a score in one of these gets no result.
    further: Vec<Column>,
    /// These may be scores too.
    unused: Vec<Column>,
}

/// Whether a file that starts so is one that Plumbline exported, rather than predictions.
pub fn is_saved_map(first_bytes: &[u8]) -> bool {
    let start = String::from_utf8_lossy(first_bytes);
    let keys = ["\"calibration_rows\":", "\"add_to_mean\":", "\"format\": \"plumbline-"];
    start.trim_start_matches('\u{feff}').trim_start().starts_with('{')
        && keys.iter().any(|key| start.contains(key))
}

impl Application {
    pub fn new(map: &str, table: Arc<Table>, settings: &Settings) -> Result<Self, Error> {
        if settings.get(&TAKE).is_some() {
            return Err(Error::new("A saved map is applied to every row. Remove “take”."));
        }
        if !settings.get(&WHERE).is_empty() {
            return Err(Error::new("A saved map is applied to every row. Remove the filter."));
        }
        if settings.get(&LABEL).is_some() {
            return Err(Error::new("A saved map or rule names its own columns. Remove “label”."));
        }
        let json: Value = serde_json::from_str(map.trim_start_matches('\u{feff}'))
            .map_err(|cause| Error::new(format!("The saved map is cut off, or is not JSON ({cause}).")))?;
        let rule: Box<dyn Rule> = match json["format"].as_str() {
            _ if json.get(super::rules::KEY).is_some() => {
                Box::new(decisions::Bound::new(&json, &table, settings)?)
            }
            None | Some(super::recalibration::FORMAT) => {
                Box::new(probabilities::Bound::new(&json, &table, settings)?)
            }
            Some(super::regression::FORMAT) => Box::new(numbers::Bound::new(&json, &table, settings)?),
            Some(_) => {
                return Err(Error::new(
                    "That is not a saved map or rule. Take the JSON that stands beside one.",
                ));
            }
        };
        let (column, value) = (json["fitted_for"]["column"].as_str(), json["fitted_for"]["value"].as_str());
        let group = column.zip(value).map(|(column, value)| format!("{column}={value}"));
        let (further, unused) = further_scores(&rule.columns(), &table);
        let own = Self {
            table,
            rule,
            further,
            unused,
            filter: super::filter_of(&json).into_iter().chain(group).collect(),
        };
        if (0..own.table.rows()).any(|row| own.result(row).is_ok()) {
            return Ok(own);
        }
        let reason = own.result(0).err().unwrap_or_default();
        Err(Error::new(format!("The map fits no row. On {}, {reason}.", own.table.place(0))))
    }

    /// The name of the one export that it has.
    pub fn export(&self) -> &'static str {
        self.rule.export()
    }

    pub fn rows(&self) -> Made<'_> {
        let of_row = |row: usize| match self.result(row) {
            Ok(results) => (results, None),
            Err(reason) => (Vec::new(), Some(reason)),
        };
        let added = Added::new(&self.table, self.rule.result_names(), Box::new(of_row));
        let file_name = super::find(self.export()).expect("it names an export").file_name;
        Made { file_name, content: Content::Rows(added) }
    }

    pub fn summary(&self) -> Summary {
        let mut reasons: Vec<(Arc<str>, usize, u64)> = Vec::new();
        let (mut rows, mut general) = (0, 0);
        for row in 0..self.table.rows() {
            let Err(reason) = self.result(row) else {
                (rows, general) = (rows + 1, general + u64::from(self.rule.falls_back(row)));
                continue;
            };
            match reasons.iter_mut().find(|(known, ..)| *known == reason) {
                Some((.., count)) => *count += 1,
                None => reasons.push((reason, row, 1)),
            }
        }
        let left = reasons.iter().map(|(reason, first, count)| {
            let text = format!(
                "No result for {}: {reason} (first on {}).",
                counted(*count, "row"),
                self.table.place(*first)
            );
            Finding::new(Tone::Warning, text)
        });
        let broken = self.table.problems().iter().map(|problem| {
            Finding::new(
                Tone::Warning,
                format!("No result for {}: {}.", counted(problem.count, "row"), problem.reason),
            )
        });
        let fallback = (general > 0).then(|| {
            let text = format!(
                "The fit for everyone was used on {}, whose group has no fit of its own.",
                counted(general, "row")
            );
            Finding::new(if 2 * general > rows { Tone::Warning } else { Tone::Neutral }, text)
        });
        let uncut = (0..self.table.rows()).filter(|&row| self.rule.lacks_cut(row)).count() as u64;
        let uncut = (uncut > 0).then(|| {
            let text = format!(
                "Nothing is ruled out for {}, whose group the rule has not seen.",
                counted(uncut, "row")
            );
            Finding::new(Tone::Warning, text)
        });
        let filter = (!self.filter.is_empty()).then(|| {
            let text = format!(
                "The map was fitted only on rows where {}. It is applied to every row here, and may not suit the others.",
                listed(&self.filter)
            );
            Finding::new(Tone::Warning, text)
        });
        let columns: Vec<String> = self.rule.columns().iter().map(|column| format!("“{column}”")).collect();
        let columns = match &columns[..] {
            [first, _, _, .., last] => format!("{first} to {last}"),
            few => listed(few),
        };
        let unread: u64 = self.table.problems().iter().map(|problem| problem.count).sum();
        Summary {
            rows,
            skipped: self.table.rows() as u64 - rows + unread,
            kind: if self.rule.decides() { "saved rule" } else { "saved map" }.into(),
            reading: format!("Applying {} to {columns}.", self.rule.title()),
            notices: filter
                .into_iter()
                .chain(left)
                .chain(broken)
                .chain(fallback)
                .chain(uncut).chain(self.unused.first().map(|own| Finding::new(Tone::Warning, format!("“{}” is named like a score, but the map or rule was fitted without it, and leaves it out.", own.name()))))
                .chain(reading_notes(&self.table))
                .collect(),
            ..Summary::default()
        }
    }

    fn result(&self, row: usize) -> Result<Results, Arc<str>> {
        match self.further.iter().all(|column| column.is_missing(row)) {
            true => self.rule.apply(row),
            false => Err("the row has more scores than any that was fitted on".into()),
        }
    }

    pub fn panel(&self, summary: &Summary) -> Panel {
        let (done, label) = match self.rule.decides() {
            true => ("The saved rule has decided", "Rows with their decisions"),
            false => ("The saved map has corrected", "Corrected rows"),
        };
        let finding = Finding::new(Tone::Good, format!("{done} {}.", counted(summary.rows, "row")));
        let advice = "The download has every row as it was, with the results on the right. To check them once the \
                      outcomes are known, open it on its own.";
        Panel::new("applied-map", "")
            .finding(finding.advice(advice))
            .downloads([Download::file(self.export(), label)])
    }
}

/// The columns that are named like the several that a rule takes, and that it does not take. First come the rest of a
/// list or of some options, which change what the others mean.
fn further_scores(taken: &[String], table: &Table) -> (Vec<Column>, Vec<Column>) {
    let names = taken.iter().map(|name| Name::new(name).words).collect_vec();
    let Some(first) = names.first().filter(|_| names.len() > 1) else { return Default::default() };
    let start = (0..first.len())
        .rfind(|&count| names.iter().all(|own| own.starts_with(&first[..count])))
        .unwrap_or(0);
    let end = (start + 1..=first.len())
        .find(|&from| names.iter().all(|own| own.ends_with(&first[from..])))
        .unwrap_or(first.len());
    let middle =
        |words: &[String]| Some(words.strip_prefix(&first[..start])?.strip_suffix(&first[end..])?.concat());
    let is_place =
        |words: &[String]| middle(words).is_some_and(|own| own.len() == 1 || Name::is_number(&own));
    let words = |column: &Column| Name::new(column.name()).words;
    let is_left = |column: &&Column| {
        start > 0
            && column.kind() == Kind::Number
            && middle(&words(column)).is_some_and(|own| !own.is_empty())
            && !taken.iter().any(|name| name == column.name())
    };
    let are_places = names.iter().all(|own| is_place(own));
    table
        .columns()
        .iter()
        .filter(is_left)
        .cloned()
        .partition(|column| if are_places { is_place(&words(column)) } else { column.element().is_some() })
}
