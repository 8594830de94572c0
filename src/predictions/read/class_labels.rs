//! Reads the outcome that goes with one column for each class.

use itertools::Itertools;

use super::binary::falls_with;
use super::outcome::{MOST_CLASSES, positive_choice};
use super::screen::{Cells, Screen};
use crate::Error;
use crate::predictions::labels::{Levels, same, truth};
use crate::predictions::matching::{Matching, class_names};
use crate::predictions::roles::{Notice, quoted};
use crate::settings::columns::{OUTCOME, POSITIVE};
use crate::table::Column;

pub(super) struct ClassLabels {
    /// One for each column. Classes that occur take the outcome's spelling.
    pub names: Vec<String>,
    /// A table row's index into `names`.
    pub class_of_row: Box<dyn Fn(u32) -> u32>,
}

pub(super) fn read(screen: &mut Screen, columns: &[String], scores: &[Cells]) -> Result<ClassLabels, Error> {
    let mut names = class_names(columns);
    let Some(outcome) = screen.roles.column(&OUTCOME) else {
        return Ok(ClassLabels { names, class_of_row: Box::new(|_| Levels::MISSING) });
    };
    let matched = outcome.labels(MOST_CLASSES).and_then(|labels| {
        let levels = Levels::of_classes(labels, &screen.layout.rows);
        Some((Matching::new(&levels, &columns.iter().map(String::as_str).collect_vec())?, levels))
    });
    let (Matching { mut classes, mut assumption }, levels) =
        matched.ok_or_else(|| unmatched(screen, outcome, &names))?;
    if let (Some(_), [_, second]) = (assumption, scores) {
        let class_at = |row: u32| classes.get(levels.at(row) as usize).copied().flatten();
        if falls_with(second, &screen.layout.rows, |row| class_at(row).map_or(f64::NAN, |class| class as f64))
        {
            classes.iter_mut().flatten().for_each(|class| *class = 1 - *class);
            assumption = Some("in the order that predicts it");
        }
    }
    let pairs =
        levels.names.iter().zip(&classes).filter_map(|(label, class)| Some((label, (*class)?))).collect_vec();
    if let Some((assumption, (label, class))) = assumption.zip(pairs.first()) {
        screen.notices.push(Notice::warning(format!(
            "The columns are not named for the values of “{}”, so they are matched {assumption}: “{}” is \
             the column for “{label}”.",
            outcome.name(),
            columns[*class]
        )));
        // A class that never occurs must not keep a name that now belongs to another.
        for name in names.iter_mut().filter(|name| levels.names.contains(name)) {
            *name = format!("column {name}");
        }
    }
    for (label, class) in pairs.into_iter().rev() {
        names[class].clone_from(label);
    }
    let class_of_row = move |row: u32| {
        let class = classes.get(levels.at(row) as usize).copied().flatten();
        class.map_or(Levels::MISSING, |class| class as u32)
    };
    screen.require_outcome(outcome, "a class that has no column", |row| class_of_row(row) != Levels::MISSING);
    Ok(ClassLabels { names, class_of_row: Box::new(class_of_row) })
}

fn unmatched(screen: &Screen, outcome: &Column, names: &[String]) -> Error {
    let is_odd =
        |row: &usize| !outcome.is_missing(*row) && !names.iter().any(|name| same(&outcome.text(*row), name));
    let row = screen.layout.rows.iter().map(|&row| row as usize).find(is_odd).unwrap_or(0);
    Error::new(format!(
        "On line {}, the outcome “{}” is “{}”, a class that has no column. The columns are for {}. \
         Name each column for its class, or choose another outcome.",
        screen.roles.table.line(row),
        outcome.name(),
        outcome.text(row),
        quoted(names)
    ))
}

/// Which of two classes is the event: the given one, the one that says yes, or else the second.
pub(super) fn positive(screen: &mut Screen, names: &[String]) -> Result<usize, Error> {
    if let Some(given) = screen.roles.value(&POSITIVE) {
        let is_given =
            |name: &String| same(given, name) || truth(given).is_some() && truth(given) == truth(name);
        return names.iter().position(is_given).ok_or_else(|| {
            let message = format!("There is no class “{given}”. The classes are {}.", quoted(names));
            Error::new(message).with_choices(names.iter().map(|name| positive_choice(name)))
        });
    }
    Ok(match (truth(&names[0]), truth(&names[1])) {
        (Some(true), Some(false)) => 0,
        (Some(false), _) | (_, Some(true)) => 1,
        (_, Some(false)) => 0,
        _ => {
            let text = format!("“{}” is taken as the event, since its column comes second.", names[1]);
            screen.notices.push(Notice::note(text).or(positive_choice(&names[0])));
            1
        }
    })
}
