//! The question that the rows cannot answer: was a column known when the prediction was made?

use crate::report::Context;
use crate::report::subgroups::{Conditions, is_suspect, is_trusted};
use crate::settings::general::IGNORE;
use crate::settings::subgroups::TRUST;
use crate::view::words::listed;
use crate::view::{Action, Finding};

/// The columns that a finding may owe to hindsight: any that a search chose, and a group's if they are suspect.
pub fn doubted<'a>(cx: &Context, conditions: &'a Conditions, is_searched: bool) -> Vec<&'a str> {
    let is_doubted =
        |column: &&str| if is_searched { !is_trusted(cx, column) } else { is_suspect(cx, column) };
    conditions.columns().into_iter().filter(is_doubted).collect()
}

/// Ends a sentence: ", if region was known when the prediction was made". Empty without columns.
pub(super) fn proviso(columns: &[&str]) -> String {
    let verb = match columns.len() {
        0 => return String::new(),
        1 => "was",
        _ => "were",
    };
    format!(", if {} {verb} known when the prediction was made", listed(columns))
}

/// Adds the proviso to a finding, and a button for each answer.
pub fn with_question(cx: &Context, mut finding: Finding, columns: &[&str]) -> Finding {
    if columns.is_empty() {
        return finding;
    }
    finding.text += &format!(" That is a fault of the model{}.", proviso(columns));
    for column in columns {
        let also = |label: String, key, mut names: Vec<String>| {
            names.push((*column).to_owned());
            names.iter().fold(Action::new(label), |action, name| action.set(key, name))
        };
        finding.actions.push(also(format!("Ignore {column}"), &IGNORE, cx.get(&IGNORE)));
        if is_suspect(cx, column) {
            finding.actions.push(also(format!("{column} was known"), &TRUST, cx.get(&TRUST)));
        }
    }
    finding
}
