//! Reads a predicted class with its confidence.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::outcome::BinaryOutcome;
use super::scale::to_probabilities;
use super::screen::{Cells, Screen};
use super::{GatherModel, binary};
use crate::Error;
use crate::predictions::labels::{Levels, all_labels, class_keys, natural_order, truth};
use crate::predictions::roles::{Notice, quoted};
use crate::predictions::rounding::ROUNDING;
use crate::predictions::{Event, Model, TopLabel, TopLabels};
use crate::settings::columns::{CONFIDENCE, OUTCOME, POSITIVE, PREDICTED};
use crate::stats::Ordered;
use crate::stats::complement;

pub(super) fn read<'r>(screen: &mut Screen<'r>) -> Result<GatherModel<'r>, Error> {
    let roles = screen.roles;
    if !screen.layout.layers.is_empty() {
        return Err(Error::new("Members need a probability or logit for every class, not only the top one."));
    }
    let mut confidence =
        screen.cells(roles.column(&CONFIDENCE).expect("this reader is chosen by its column"))?;
    to_probabilities(screen, std::slice::from_mut(&mut confidence), || 0.75)?;
    let Some((predicted_column, outcome)) = roles.column(&PREDICTED).zip(roles.column(&OUTCOME)) else {
        return only_right_or_wrong(screen, confidence);
    };
    let rows = Arc::clone(&screen.layout.rows);
    let has_confidence =
        |row: &usize| predicted_column.missing_word(*row).is_some() && !confidence.values[*row].is_nan();
    if (0..roles.table.rows()).filter(has_confidence).nth(5).is_some() {
        crate::predictions::codes::check_class_word(predicted_column, screen.roles, |_| true)?;
    }
    let [predicted, actual] =
        [predicted_column, outcome].map(|column| Levels::of_classes(all_labels(column), roles.table.rows()));
    for (case, &row) in rows.iter().enumerate().filter(|&(_, &row)| predicted.at(row) == Levels::MISSING) {
        screen.reject_cell(case, predicted_column, row, "empty");
    }
    // A code such as −100 is no class, unless the model predicts it too.
    let is_class =
        |level: usize| !actual.is_code(level) || predicted.position(&actual.names[level]).is_some();
    let known = || (0..actual.names.len()).filter(|&level| is_class(level)).map(|level| &actual.names[level]);
    let every = || known().chain(&predicted.names);
    let keys = class_keys(&every().collect_vec());
    let key = |label: &String| keys(label);
    let is_yes_or_no = every().all(|label| truth(&key(label)).is_some());
    let names =
        every().unique_by(|label| key(label)).cloned().ordered_by(|a, b| natural_order(a, b)).collect_vec();
    if names.len() > 2
        && names.len() == known().count() + predicted.names.len()
        && roles.table.rows() > 2 * names.len()
    {
        return Err(Error::new(format!(
            "“{}” and “{}” share no class: one holds {} and the other {}. Write both in the same way.",
            predicted_column.name(),
            outcome.name(),
            quoted(&predicted.names),
            quoted(&actual.names)
        )));
    }
    super::answers::check([&predicted, &actual], predicted_column.name(), roles.table.rows(), &key)?;
    let has_positive = is_yes_or_no || roles.has(&POSITIVE);
    if names.len() == 2 && has_positive && follows_a_threshold(&confidence, &predicted) {
        return as_binary(screen, confidence, &predicted, &key);
    }
    screen.require_outcome(outcome, "a class that is never predicted", |row| {
        actual.at(row) != Levels::MISSING && is_class(actual.at(row) as usize)
    });
    let classes: FxHashMap<String, u32> = names.iter().map(key).zip(0..).collect();
    let [class_of_predicted, class_of_actual] = [&predicted, &actual].map(|levels| {
        levels
            .names
            .iter()
            .map(|label| classes.get(&key(label)).copied().unwrap_or(Levels::MISSING))
            .collect_vec()
    });
    Ok(Box::new(move |kept| {
        let predicted =
            kept.table_rows.iter().map(|&row| class_of_predicted[predicted.at(row) as usize]).collect_vec();
        let y = kept.known_rows().iter().map(|&row| class_of_actual[actual.at(row) as usize]).collect_vec();
        let is_right = y.iter().zip(&predicted).map(|(y, top)| f64::from(y == top)).collect();
        let top = Event { p: kept.values(&confidence), y: Arc::new(is_right), logit: None };
        (Model::TopLabel(TopLabel { top, labels: Some(TopLabels { names, y, predicted }) }), None)
    }))
}

/// At a threshold t, one of two labels has a confidence of at least t, and the other of at least 1 − t.
fn follows_a_threshold(confidence: &Cells, predicted: &Levels) -> bool {
    let mut least = vec![f64::INFINITY; predicted.names.len()];
    for (row, &p) in (0..).zip(confidence.values.iter()).filter(|(_, p)| **p >= 0.0) {
        if let Some(least) = least.get_mut(predicted.at(row) as usize) {
            *least = least.min(p);
        }
    }
    least.iter().all(|&p| p >= 0.5) || least.len() == 2 && least[0] + least[1] >= 1.0 - ROUNDING
}

/// With no predicted class, the outcome must say whether the prediction was right.
fn only_right_or_wrong<'r>(screen: &mut Screen<'r>, confidence: Cells<'r>) -> Result<GatherModel<'r>, Error> {
    let outcome = BinaryOutcome::read(screen, Some(&confidence)).map_err(|_| {
        Error::new(
            "A confidence needs the predicted class, or an outcome that says whether \
             each prediction was right.",
        )
    })?;
    Ok(Box::new(move |kept| {
        let top = Event { p: kept.values(&confidence), y: outcome.gather(kept), logit: None };
        (Model::TopLabel(TopLabel { top, labels: None }), None)
    }))
}

/// With two classes, the top one's confidence gives the other's probability too.
fn as_binary<'r>(
    screen: &mut Screen<'r>,
    confidence: Cells<'r>,
    predicted: &Levels,
    key: &dyn Fn(&String) -> String,
) -> Result<GatherModel<'r>, Error> {
    let outcome = BinaryOutcome::read(screen, None)?;
    let positive = &outcome.names[1];
    let is_positive = predicted.names.iter().map(|label| key(label) == key(positive)).collect_vec();
    let says_positive = screen
        .layout
        .rows
        .iter()
        .map(|&row| u32::from(is_positive.get(predicted.at(row) as usize) == Some(&true)));
    let says_positive = Arc::new(says_positive.collect());
    screen.notices.push(Notice::note(format!(
        "“{}” belongs to the predicted class, so the probability of “{positive}” is 1 minus it where the \
         other class is predicted.",
        confidence.column.name()
    )));
    Ok(Box::new(move |kept| {
        let confidence = kept.values(&confidence);
        let says_positive = kept.rows(&says_positive);
        let p = says_positive
            .iter()
            .zip(confidence.iter())
            .map(|(&says, &p)| if says == 1 { p } else { complement(p) });
        binary::assemble(vec![Arc::new(p.collect())], false, None, outcome.gather(kept), outcome.names)
    }))
}
