//! Reads one probability or logit for each class, and matches the columns to the outcome's labels.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::outcome::{MOST_CLASSES, positive_choice};
use super::scale::from_percent;
use super::screen::{Cells, Kept, Screen};
use super::{GatherModel, binary};
use crate::predictions::labels::{Levels, natural_order, same, truth};
use crate::predictions::names::{Grid, Name, distinguishing_parts};
use crate::predictions::roles::{Notice, quoted, reread};
use crate::predictions::{ClassScores, Classes, Ensemble, Event, Members, Model};
use crate::settings::columns::{LOGIT, MEMBER, OUTCOME, POSITIVE, PROBABILITY, SCALE, Scale};
use crate::table::Values;
use crate::{Choice, Error};

pub(super) fn read<'r>(screen: &mut Screen<'r>) -> Result<GatherModel<'r>, Error> {
    let (mut members, member_names, mut names) = arrange(screen)?;
    let are_logits = screen.roles.has(&LOGIT) || binary::members_are_logits(screen, &members.concat());
    for member in &mut members {
        if are_logits { screen_logits(screen, member) } else { screen_probabilities(screen, member)? }
    }
    let class_of_row = read_outcome(screen, &mut names)?;
    let positive = (names.len() == 2).then(|| positive_class(screen, &names)).transpose()?;
    Ok(Box::new(move |kept| {
        let y = kept.known_rows().iter().map(|&row| class_of_row(row));
        let Some(positive) = positive else {
            let scores = members.iter().map(|member| class_scores(member, kept, are_logits)).collect();
            return assemble(scores, member_names, names, y.collect());
        };
        let of_positive = |member: &Vec<Cells>| -> Values {
            let (own, other) = (kept.values(&member[positive]), kept.values(&member[1 - positive]));
            if are_logits {
                Rc::new(own.iter().zip(other.iter()).map(|(own, other)| own - other).collect())
            } else {
                own
            }
        };
        let y = Rc::new(y.map(|class| f64::from(class as usize == positive)).collect());
        let names = [names[1 - positive].clone(), names[positive].clone()];
        binary::assemble(members.iter().map(of_positive).collect(), are_logits, member_names, y, names)
    }))
}

/// Each member's cells for each class, the members' names if there is an ensemble, and the classes' names.
type Arranged<'r> = (Vec<Vec<Cells<'r>>>, Option<Vec<String>>, Vec<String>);

fn arrange<'r>(screen: &Screen<'r>) -> Result<Arranged<'r>, Error> {
    let roles = screen.roles;
    if let Some(grid) = Grid::new(&roles.values(&MEMBER)) {
        let columns = roles.columns(&MEMBER);
        let member = |cells: &Vec<usize>| cells.iter().map(|&at| screen.cells(columns[at])).try_collect();
        return Ok((grid.cells.iter().map(member).try_collect()?, Some(grid.members), grid.classes));
    }
    let columns = [roles.columns(&PROBABILITY), roles.columns(&LOGIT)].concat();
    let by_class: Vec<Vec<Cells>> = columns.iter().map(|column| screen.layered(column)).try_collect()?;
    let members =
        (0..by_class[0].len()).map(|member| by_class.iter().map(|layers| layers[member].clone()).collect());
    let names = class_names(&columns.iter().map(|column| column.name()).collect_vec());
    Ok((members.collect(), binary::member_names(screen, &[]), names))
}

pub(in crate::predictions) fn class_names(columns: &[&str]) -> Vec<String> {
    let parts = distinguishing_parts(columns);
    if parts.iter().all_unique() { parts } else { columns.iter().map(|column| column.to_string()).collect() }
}

/// Allows for rounding, which adds up over the classes.
pub(in crate::predictions) fn sums_to_one(sum: f64, classes: usize) -> bool {
    (sum - 1.0).abs() <= (0.005 * classes as f64).clamp(0.02, 0.1) + 1e-9
}

fn fold_cases(member: &[Cells], start: f64, step: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let mut folded = vec![start; member[0].rows.len()];
    for cells in member {
        folded.iter_mut().zip(cells.iter()).for_each(|(so_far, value)| *so_far = step(*so_far, value));
    }
    folded
}

fn screen_logits(screen: &mut Screen, member: &[Cells]) {
    member.iter().for_each(|cells| screen.require(cells, "a finite logit", |z| z < f64::INFINITY));
    for case in
        fold_cases(member, f64::NEG_INFINITY, f64::max).iter().positions(|largest| !largest.is_finite())
    {
        screen.reject(case, "every logit is −∞");
    }
}

fn screen_probabilities(screen: &mut Screen, member: &mut [Cells]) -> Result<(), Error> {
    let (roles, classes) = (screen.roles, member.len());
    let sums = fold_cases(member, 0.0, |sum, p| sum + p);
    let summing_to = |total: f64| sums.iter().filter(|&&sum| sums_to_one(sum / total, classes)).count();
    let is_percent = roles
        .settings
        .get(&SCALE)
        .map_or(summing_to(100.0) > summing_to(1.0), |scale| scale == Scale::Percent);
    let total = if is_percent { 100.0 } else { 1.0 };
    let is_off = |sum: &f64| !sum.is_nan() && !sums_to_one(sum / total, classes);
    if let Some(case) = sums
        .iter()
        .position(is_off)
        .filter(|_| sums.iter().filter(|sum| is_off(sum)).count() > summing_to(total))
    {
        let columns = || member.iter().map(|cells| cells.column.name());
        let message = format!(
            "{} are not one probability for each class: on line {} they sum to {:.3}, not 1. They are never renormalised unasked.",
            quoted(columns()),
            roles.table.line(member[0].rows[case] as usize),
            sums[case]
        );
        let choices: [Choice; 2] = [
            reread(roles, "Read them as logits", &LOGIT, columns()),
            reread(roles, "Read them as ensemble members", &MEMBER, columns()),
        ];
        return Err(Error::new(message).with_choices(choices));
    }
    let notice = Notice::note("The class probabilities are read as percentages, since they sum to 100.");
    if is_percent && !screen.notices.contains(&notice) {
        screen.notices.push(notice);
    }
    for cells in member {
        if is_percent {
            cells.map(from_percent);
        }
        screen.require(cells, "a probability", |p| (0.0..=1.0).contains(&p));
    }
    sums.iter()
        .positions(is_off)
        .for_each(|case| screen.reject(case, "the class probabilities do not sum to 1"));
    Ok(())
}

/// How the outcome's labels map to class columns.
pub(in crate::predictions) struct Matching {
    /// For each level of the outcome.
    pub classes: Vec<Option<usize>>,
    /// The labels are not in the columns' names, so this is what was assumed.
    pub assumption: Option<&'static str>,
}

pub(in crate::predictions) fn match_classes(levels: &Levels, names: &[String]) -> Option<Matching> {
    let loose = |name: &str| {
        truth(name).map_or_else(|| Name::new(name).joined().to_owned(), |truth| u8::from(truth).to_string())
    };
    let exact: FxHashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    let similar: FxHashMap<String, usize> = names.iter().map(|name| loose(name)).zip(0..).collect();
    let by_name = levels.names.iter().map(|label| {
        let is_safe = similar.len() == names.len() && (names.len() == 2 || truth(label).is_none());
        exact.get(label.as_str()).or_else(|| similar.get(&loose(label)).filter(|_| is_safe)).copied()
    });
    let by_name = Matching { classes: by_name.collect(), assumption: None };

    // Numbered columns count in their numbers' order, wherever they stand in the file.
    let is_numbered = names.iter().all(|name| name.parse::<u32>().is_ok());
    let order = (0..names.len())
        .sorted_by_key(|&class| names[class].parse::<u32>().ok().filter(|_| is_numbered))
        .collect_vec();
    let by_position = |first: usize, assumption| {
        let class = |label: &String| order.get(label.parse::<usize>().ok()?.checked_sub(first)?).copied();
        Matching { classes: levels.names.iter().map(class).collect(), assumption: Some(assumption) }
    };
    let mut sorted = Matching {
        classes: vec![None; levels.names.len()],
        assumption: Some("in sorted order, as scikit-learn lists them"),
    };
    if is_numbered && levels.names.len() == names.len() {
        let is_text = levels.names.iter().any(|label| label.parse::<f64>().is_err());
        let compare = |a: &String, b: &String| if is_text { a.cmp(b) } else { natural_order(a, b) };
        let ranked = (0..names.len()).sorted_by(|&a, &b| compare(&levels.names[a], &levels.names[b]));
        ranked.zip(&order).for_each(|(level, &class)| sorted.classes[level] = Some(class));
    }
    let mut readings = vec![
        by_name,
        by_position(0, "by position, counting from 0"),
        by_position(1, "by position, counting from 1"),
        sorted,
    ];
    let matched = |reading: &Matching| -> usize {
        reading
            .classes
            .iter()
            .zip(&levels.counts)
            .filter(|(class, _)| class.is_some())
            .map(|(_, count)| count)
            .sum()
    };
    let best = readings.iter().position_min_by_key(|reading| std::cmp::Reverse(matched(reading)))?;
    Some(readings.swap_remove(best))
        .filter(|reading| levels.nearly_all(|level| reading.classes[level].is_some()))
}

/// Returns each table row's class. Classes that occur take the outcome's spelling.
fn read_outcome<'r>(screen: &mut Screen<'r>, names: &mut [String]) -> Result<Box<dyn Fn(u32) -> u32>, Error> {
    let Some(column) = screen.roles.column(&OUTCOME) else { return Ok(Box::new(|_| Levels::MISSING)) };
    let levels = column.labels(MOST_CLASSES).map(|labels| Levels::of_classes(labels, &screen.layout.rows));
    let Some((levels, matching)) = levels
        .as_ref()
        .and_then(|levels| match_classes(levels, names))
        .and_then(|matching| Some((levels?, matching)))
    else {
        return Err(unmatched(screen, names));
    };
    if let Some(assumption) = matching.assumption {
        let (level, class) = matching
            .classes
            .iter()
            .enumerate()
            .find_map(|(level, class)| Some((level, (*class)?)))
            .unwrap_or_default();
        screen.notices.push(Notice::warning(format!(
            "The columns are not named for the values of “{}”, so they are matched {assumption}: “{}” is the column for “{}”.",
            column.name(),
            names[class],
            levels.names[level]
        )));
    }
    let unused = (0..names.len())
        .filter(|class| matching.assumption.is_some() && !matching.classes.contains(&Some(*class)))
        .collect_vec();
    for class in unused.into_iter().filter(|&class| levels.names.contains(&names[class])).collect_vec() {
        names[class] = format!("column {}", names[class]);
    }
    for (label, class) in levels.names.iter().zip(&matching.classes).rev() {
        class.iter().for_each(|&class| names[class].clone_from(label));
    }
    let class_of_row = move |row: u32| {
        matching
            .classes
            .get(levels.at(row) as usize)
            .copied()
            .flatten()
            .map_or(Levels::MISSING, |class| class as u32)
    };
    screen.require_outcome(column, "a class that has no column", |row| class_of_row(row) != Levels::MISSING);
    Ok(Box::new(class_of_row))
}

fn unmatched(screen: &Screen, names: &[String]) -> Error {
    let (roles, outcome) =
        (screen.roles, screen.roles.column(&OUTCOME).expect("only an outcome can be unmatched"));
    let is_odd =
        |row: &usize| !outcome.is_missing(*row) && !names.iter().any(|name| same(&outcome.text(*row), name));
    let row = screen.layout.rows.iter().map(|&row| row as usize).find(is_odd).unwrap_or(0);
    Error::new(format!(
        "On line {}, the outcome “{}” is “{}”, a class that has no column. The columns are for {}. \
         Name each column for its class, or choose another outcome.",
        roles.table.line(row),
        outcome.name(),
        outcome.text(row),
        quoted(names)
    ))
}

fn positive_class(screen: &Screen, names: &[String]) -> Result<usize, Error> {
    let Some(given) = screen.roles.value(&POSITIVE) else {
        return Ok(usize::from(
            truth(&names[0]) != Some(true) || truth(&names[1]).is_none() && names[0] == "1",
        ));
    };
    let is_given = |name: &String| same(given, name) || truth(given).is_some() && truth(given) == truth(name);
    names.iter().position(is_given).ok_or_else(|| {
        let message = format!("There is no class “{given}”. The classes are {}.", quoted(names));
        Error::new(message).with_choices(names.iter().map(|name| positive_choice(name)))
    })
}

fn class_scores(member: &[Cells], kept: &Kept, are_logits: bool) -> ClassScores {
    let columns = member.iter().map(|cells| Rc::clone(&cells.values)).collect();
    ClassScores { columns, rows: kept.rows(&member[0].rows), are_logits }
}

/// The mean of the members' probabilities, or the only member as it is.
fn mean_scores(members: &[ClassScores]) -> ClassScores {
    if let [only] = members {
        return only.clone();
    }
    let (cases, classes) = (members[0].rows.len(), members[0].classes());
    let mut sums = vec![vec![0.0; cases]; classes];
    let mut p = vec![0.0; classes];
    for (member, case) in members.iter().cartesian_product(0..cases) {
        member.probabilities(case, &mut p);
        sums.iter_mut().zip(&p).for_each(|(sum, p)| sum[case] += p);
    }
    sums.iter_mut().flatten().for_each(|sum| *sum /= members.len() as f64);
    ClassScores {
        columns: sums.into_iter().map(Rc::new).collect(),
        rows: Rc::new((0..cases as u32).collect()),
        are_logits: false,
    }
}

fn assemble(
    members: Vec<ClassScores>,
    member_names: Option<Vec<String>>,
    names: Vec<String>,
    y: Vec<u32>,
) -> (Model, Option<Ensemble>) {
    let scores = mean_scores(&members);
    let mut given = vec![0.0; scores.classes()];
    let top_of = |case: usize| {
        scores.as_given(case, &mut given);
        let top = (1..given.len()).fold(0, |top, class| if given[class] > given[top] { class } else { top });
        let confidence = if scores.are_logits {
            1.0 / given.iter().map(|z| (z - given[top]).exp()).sum::<f64>()
        } else {
            given[top]
        };
        (top as u32, confidence)
    };
    let (predicted, confidence): (Vec<u32>, Vec<f64>) = (0..scores.rows.len()).map(top_of).unzip();
    let is_right = y.iter().zip(&predicted).map(|(y, top)| f64::from(y == top)).collect();
    let top = Event { p: Rc::new(confidence), y: Rc::new(is_right), logit: None };
    let ensemble = member_names.map(|names| Ensemble { names, members: Members::Classes(members) });
    (Model::Classes(Classes { top, names, scores, y, predicted }), ensemble)
}
