//! The user's own rows, with results added.

use std::borrow::Cow;

use super::spreadsheet::csv;
use crate::predictions::Predictions;

/// The user's own columns for these cases, in this order, with more columns added on the right.
pub fn cases(
    predictions: &Predictions,
    cases: impl IntoIterator<Item = usize>,
    added_names: &[String],
    mut added: impl FnMut(usize) -> Vec<String>,
) -> String {
    let columns = predictions.table.columns();
    let mut header: Vec<Cow<str>> = columns.iter().map(|column| column.name().into()).collect();
    for name in added_names {
        // A downloaded file may be dropped again, and then has these columns already.
        let candidates = (1..).map(|copy| if copy == 1 { name.clone() } else { format!("{name}_{copy}") });
        let free = candidates.into_iter().find(|name| !header.contains(&name.into()));
        header.extend(free.map(Cow::from));
    }
    let lines = cases.into_iter().map(|case| {
        let row = predictions.table_rows[case] as usize;
        columns.iter().map(|column| column.text(row)).chain(added(case).into_iter().map(Cow::from)).collect()
    });
    csv([header].into_iter().chain(lines))
}

/// Every case, with or without an outcome, in the order of the file.
pub fn in_file_order(predictions: &Predictions) -> impl Iterator<Item = usize> {
    let row = |case: &usize| predictions.table_rows[*case];
    itertools::merge_join_by(
        0..predictions.known,
        predictions.known..predictions.table_rows.len(),
        move |a, b| row(a) <= row(b),
    )
    .map(itertools::Either::into_inner)
}
