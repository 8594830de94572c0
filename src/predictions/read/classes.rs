//! Reads one probability or logit for each class.

use std::sync::Arc;

use itertools::Itertools;

use super::class_labels::{self, ClassLabels};
use super::scale::from_percent;
use super::screen::{Cells, Kept, Screen};
use super::{GatherModel, binary};
use crate::predictions::names::Grid;
use crate::predictions::roles::{Notice, quoted, reread};
use crate::predictions::{ClassScores, Classes, Ensemble, Event, Members, Model};
use crate::settings::columns::{LOGIT, MEMBER, PROBABILITY, SCALE, Scale};
use crate::stats::exp;
use crate::table::Values;
use crate::{Choice, Error};

pub(super) fn read<'r>(screen: &mut Screen<'r>) -> Result<GatherModel<'r>, Error> {
    let (mut members, member_names, columns) = arrange(screen)?;
    let are_logits = screen.roles.has(&LOGIT) || binary::members_are_logits(screen, &members.concat());
    screen.allow_gaps(members.iter_mut().map(Vec::as_mut_slice));
    for member in &mut members {
        if are_logits { screen_logits(screen, member) } else { screen_probabilities(screen, member)? }
    }
    let ClassLabels { names, class_of_row } = class_labels::read(screen, &columns, &members[0])?;
    let positive = (names.len() == 2).then(|| class_labels::positive(screen, &names)).transpose()?;
    Ok(Box::new(move |kept| {
        let y = kept.known_rows().iter().map(|&row| class_of_row(row));
        let Some(positive) = positive else {
            let scores = members.iter().map(|member| class_scores(member, kept, are_logits)).collect();
            return assemble(scores, member_names, names, y.collect());
        };
        let of_positive = |member: &Vec<Cells>| -> Values {
            let (own, other) = (kept.values(&member[positive]), kept.values(&member[1 - positive]));
            if are_logits {
                Arc::new(own.iter().zip(other.iter()).map(|(own, other)| own - other).collect())
            } else {
                own
            }
        };
        let y = Arc::new(y.map(|class| f64::from(class as usize == positive)).collect());
        let names = [names[1 - positive].clone(), names[positive].clone()];
        binary::assemble(members.iter().map(of_positive).collect(), are_logits, member_names, y, names)
    }))
}

/// Each member's cells for each class, the members' names if there is an ensemble, and what names each class.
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
    let names = columns.iter().map(|column| column.name().to_owned()).collect();
    Ok((members.collect(), binary::member_names(screen, &[]), names))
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
        if !member.iter().any(|cells| cells.is_gap(case)) {
            screen.reject(case, "every logit is −∞");
        }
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
            "{} are not one probability for each class: on line {} they sum to {:.3}, not 1. They are never \
             renormalised unasked.",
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

fn class_scores(member: &[Cells], kept: &Kept, are_logits: bool) -> ClassScores {
    let columns = member.iter().map(|cells| Arc::clone(&cells.values)).collect();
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
    let mut present = vec![0.0; cases];
    for (member, case) in
        members.iter().cartesian_product(0..cases).filter(|(member, case)| member.has(*case))
    {
        member.probabilities(case, &mut p);
        sums.iter_mut().zip(&p).for_each(|(sum, p)| sum[case] += p);
        present[case] += 1.0;
    }
    sums.iter_mut().flat_map(|sums| sums.iter_mut().zip(&present)).for_each(|(sum, count)| *sum /= count);
    ClassScores {
        columns: sums.into_iter().map(Arc::new).collect(),
        rows: Arc::new((0..cases as u32).collect()),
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
            1.0 / given.iter().map(|z| exp(z - given[top])).sum::<f64>()
        } else {
            given[top]
        };
        (top as u32, confidence)
    };
    let (predicted, confidence): (Vec<u32>, Vec<f64>) = (0..scores.rows.len()).map(top_of).unzip();
    let is_right = y.iter().zip(&predicted).map(|(y, top)| f64::from(y == top)).collect();
    let top = Event { p: Arc::new(confidence), y: Arc::new(is_right), logit: None };
    let ensemble = member_names.map(|names| Ensemble { names, members: Members::Classes(members) });
    (Model::Classes(Classes { top, names, scores, y, predicted }), ensemble)
}
