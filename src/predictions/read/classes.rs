//! Reads one probability or logit for each class.

use std::sync::Arc;

use itertools::Itertools;

use super::class_labels::{self, ClassLabels};
use super::layout::ABSENT;
use super::outcome::BinaryOutcome;
use super::scale::on_scale;
use super::screen::{Cells, Kept, Screen};
use super::{GatherModel, binary};
use crate::predictions::codes;
use crate::predictions::labels::is_grade;
use crate::predictions::matrix::{Matrix, WIDE};
use crate::predictions::names::{Grid, Name};
use crate::predictions::roles::{Notice, quoted, reread};
use crate::predictions::rounding::sums_to_one;
use crate::predictions::{ClassScores, Classes, Ensemble, Event, Members, Model, TopLabel, TopLabels};
use crate::settings::columns::*;
use crate::stats::calibration::RowScores;
use crate::stats::{softmax, top_label};
use crate::table::{Column, Values};
use crate::{Choice, Error};

pub(super) fn read<'r>(screen: &mut Screen<'r>) -> Result<GatherModel<'r>, Error> {
    let (mut members, member_names, columns) = arrange(screen)?;
    let are_logits = screen.roles.has(&LOGIT) || binary::members_are_logits(screen, &members.concat());
    screen.allow_gaps(members.iter_mut().map(Vec::as_mut_slice));
    let is_top_only = screen.roles.settings.get(&KIND) == Some(PredictionKind::TopLabel);
    if let [only] = &mut members[..] {
        if are_logits && screen.layout.layers.is_empty() {
            codes::check_padding(
                &only.iter().map(|cells| (cells.column, &cells.values[..])).collect_vec(),
                screen.roles,
            )?;
        }
        let absent = match screen.roles.settings.get(&SCALE) {
            Some(Scale::NegativeLog) => f64::INFINITY,
            scale if are_logits || scale == Some(Scale::Log) => f64::NEG_INFINITY,
            _ => 0.0,
        };
        fill_unlisted(screen, only, absent, is_top_only);
    }
    for member in &mut members {
        if are_logits {
            screen_logits(screen, member)
        } else {
            screen_probabilities(screen, member, is_top_only)?
        }
    }
    if is_top_only
        && screen.roles.column(&OUTCOME).is_some_and(|own| is_grade(own, screen.roles.table.rows()))
    {
        let outcome = BinaryOutcome::read(screen, None)?;
        return Ok(Box::new(move |kept| {
            let scores = members.iter().map(|member| class_scores(member, kept, are_logits)).collect();
            let (p, _) = assemble(scores, None, Vec::new(), Vec::new()).0.predicted_and_observed();
            (
                Model::TopLabel(TopLabel {
                    top: Event { p, y: outcome.gather(kept), logit: None },
                    labels: None,
                }),
                None,
            )
        }));
    }
    let ClassLabels { names, classes } = class_labels::read(screen, &columns, &members[0])?;
    if let ([only], true) = (&members[..], are_logits) {
        reject_past_the_options(screen, only, &classes);
    }
    let classes = Arc::new(classes);
    let positive =
        (names.len() == 2 && !is_top_only).then(|| class_labels::positive(screen, &names)).transpose()?;
    Ok(Box::new(move |kept| {
        let classes = if kept.known > 0 { kept.rows(&classes) } else { Arc::default() };
        let y = classes[..kept.known].iter().copied();
        let Some(positive) = positive else {
            let scores = members.iter().map(|member| class_scores(member, kept, are_logits)).collect();
            return match assemble(scores, member_names, names, y.collect()) {
                (Model::Classes(Classes { top, names, y, predicted, .. }), _) if is_top_only => {
                    (Model::TopLabel(TopLabel { top, labels: Some(TopLabels { names, y, predicted }) }), None)
                }
                whole => whole,
            };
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
    if roles.has(&MEMBER) {
        let wanted = || {
            Error::new(
                "Members with several classes need a column for each member and class, such as m0_cat.",
            )
        };
        let grid = Grid::new(&roles.values(&MEMBER)).ok_or_else(wanted)?;
        let columns = roles.columns(&MEMBER);
        let member = |cells: &Vec<usize>| cells.iter().map(|&at| screen.cells(columns[at])).try_collect();
        return Ok((grid.cells.iter().map(member).try_collect()?, Some(grid.members), grid.classes));
    }
    let columns = [roles.columns(&PROBABILITY), roles.columns(&LOGIT)].concat();
    if let ([column], true) = (&columns[..], roles.has(&CLASS_ID)) {
        if screen.layout.layers.len() < 2 {
            return Err(Error::new("The rows in use name only one class. Remove the filter on the classes."));
        }
        let mut classes = screen.layered(column)?;
        if roles.has(&LOGIT) && may_be_unlisted(column) {
            fill_absent(&mut classes);
        }
        return Ok((vec![classes], None, screen.layer_names()));
    }
    let by_class: Vec<Vec<Cells>> = columns.iter().map(|column| screen.layered(column)).try_collect()?;
    let members =
        (0..by_class[0].len()).map(|member| by_class.iter().map(|layers| layers[member].clone()).collect());
    let names = columns.iter().map(|column| column.name().to_owned()).collect();
    Ok((members.collect(), binary::member_names(screen, &[]), names))
}

/// Whether an empty cell may be a class that the row does not have: in a list, or among a question's options.
pub fn may_be_unlisted(column: &Column) -> bool {
    let name = Name::new(column.name());
    column.element().is_some() || name.is_log_probability() || name.has("option choice ll nll nlls")
}

/// A question with fewer options has no rows for the last ones. They point to one more value, past the table's rows.
fn fill_absent(options: &mut [Cells]) {
    let values: Values = Arc::new(options[0].values.iter().copied().chain([f64::NEG_INFINITY]).collect());
    let mut is_past_the_last = vec![true; options[0].rows.len()];
    for option in options.iter_mut().rev() {
        for (row, is_past) in Arc::make_mut(&mut option.rows).iter_mut().zip(&mut is_past_the_last) {
            *is_past &= *row == ABSENT;
            *row = if *is_past { values.len() as u32 - 1 } else { *row };
        }
        option.values = Arc::clone(&values);
    }
}

/// A list need not have every class: a question may have fewer options, or a row only its likeliest labels.
fn fill_unlisted(screen: &mut Screen, member: &mut [Cells], absent: f64, is_top_only: bool) {
    let is_listed = |cells: &Cells| may_be_unlisted(cells.column) || is_top_only;
    if !member.iter().all(is_listed)
        || !member.iter().any(|cells| cells.values.iter().any(|score| score.is_nan()))
    {
        return;
    }
    // A few gaps before a row's last score are faults. Many are those of a service that returns only its top options.
    let rows = member[0].values.len();
    let has_gap = |row: &usize| {
        member.windows(2).any(|own| own[0].values[*row].is_nan() && !own[1].values[*row].is_nan())
    };
    let is_by_label = is_top_only
        || (0..rows).filter(has_gap).count() > (rows / 20).max(2)
        || member
            .iter()
            .any(|cells| cells.column.element().is_some_and(|own| own.key.parse::<u32>().is_err()));
    let mut filled = 0;
    for row in 0..rows {
        let Some(last) = member.iter().rposition(|cells| !cells.values[row].is_nan()) else { continue };
        let unlisted = member.iter_mut().skip(if is_by_label { 0 } else { last + 1 });
        let gaps = unlisted.filter(|cells| cells.values[row].is_nan() && cells.column.is_missing(row));
        filled += usize::from(gaps.map(|cells| Arc::make_mut(&mut cells.values)[row] = absent).count() > 0);
    }
    let text =
        format!("In {filled} rows not every class has a score. Those without one get a probability of 0.");
    screen.notices.extend((filled > 0 && !is_top_only).then(|| Notice::note(text)));
}

/// The right option must be one of the question's own. Options are numbered, and a service's likeliest labels are not.
fn reject_past_the_options(screen: &mut Screen, options: &[Cells], classes: &[u32]) {
    if !options.iter().all(|own| own.column.element().is_some_and(|own| own.key.parse::<u32>().is_ok())) {
        return;
    }
    for (case, &class) in classes.iter().enumerate() {
        let is_absent =
            |own: &Cells| own.at(case) == f64::NEG_INFINITY && own.column.is_missing(own.rows[case] as usize);
        if options.get(class as usize..).is_some_and(|rest| !rest.is_empty() && rest.iter().all(is_absent)) {
            screen.reject_value(case, "the right option is past the end of the row's list");
        }
    }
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
    if member.iter().any(|cells| cells.iter().all(f64::is_finite)) {
        return;
    }
    for case in
        fold_cases(member, f64::NEG_INFINITY, f64::max).iter().positions(|largest| !largest.is_finite())
    {
        if !member.iter().any(|cells| cells.is_gap(case)) {
            screen.reject(case, "every logit is −∞");
        }
    }
}

fn screen_probabilities(screen: &mut Screen, member: &mut [Cells], is_top_only: bool) -> Result<(), Error> {
    let (roles, classes) = (screen.roles, member.len());
    let scale = roles.settings.get(&SCALE).unwrap_or_else(|| {
        // Over all rows, so that no filter changes the scale.
        let count = |test: fn(&f64) -> bool| {
            member.iter().map(|cells| cells.values.iter().filter(|p| test(p)).count()).sum::<usize>()
        };
        if 2 * count(|p| *p > 1.5) > count(|p| !p.is_nan()) / classes {
            Scale::Percent
        } else {
            Scale::Fraction
        }
    });
    let notice = Notice::note("The class probabilities are read as percentages.");
    if scale == Scale::Percent && !screen.notices.contains(&notice) {
        screen.notices.push(notice);
    }
    let as_given = fold_cases(member, 0.0, |sum, p| sum + p);
    let has_other_values = member.iter().any(|cells| cells.iter().any(|p| p < -0.5));
    member.iter_mut().for_each(|cells| on_scale(screen, cells, scale));
    let sums = fold_cases(member, 0.0, |sum, p| sum + p);
    if is_top_only {
        return Ok(());
    }
    if roles.settings.get(&NORMALIZE) == Some(true) {
        sums.iter()
            .positions(|sum| *sum == 0.0)
            .for_each(|case| screen.reject_value(case, "the class probabilities are all 0"));
        for cells in member {
            let values = Arc::make_mut(&mut cells.values);
            cells
                .rows
                .iter()
                .zip(&sums)
                .for_each(|(&row, sum)| values.get_mut(row as usize).into_iter().for_each(|p| *p /= sum));
        }
        return Ok(());
    }
    let normalize = Choice::new("Divide them by their sum", [(NORMALIZE.name, "yes")]);
    let off = sums.iter().positions(|sum| !sum.is_nan() && !sums_to_one(*sum, classes)).collect_vec();
    if off.len() * 2 > sums.iter().filter(|sum| !sum.is_nan()).count() {
        let columns = || member.iter().map(|cells| cells.column.name()).dedup();
        let is_ordered =
            |&case: &usize, sign: f64| member.iter().map(|cells| sign * cells.at(case)).is_sorted();
        if classes > 2
            && off.len() > 20
            && [1.0, -1.0].into_iter().any(|sign| off.iter().all(|case| is_ordered(case, sign)))
        {
            return Err(Error::new(format!(
                "{} are in order in every row, and do not sum to 1, as with cumulative probabilities. Give each class \
                 its own probability: the difference between neighbours.",
                quoted(columns())
            )));
        }
        let message = format!(
            "{} are not one probability for each class: on line {} they sum to {:.3}, not 1. They are never \
             renormalised unasked.",
            quoted(columns()),
            roles.table.line(screen.layout.rows[off[0]] as usize),
            as_given[off[0]]
        );
        let has_two_outcomes = roles.column(&OUTCOME).is_none_or(|outcome| outcome.labels(2).is_some());
        let choices = [
            (!has_other_values).then_some(normalize),
            Some(reread(roles, "Read them as logits", &LOGIT, columns())),
            has_two_outcomes.then(|| reread(roles, "Read them as ensemble members", &MEMBER, columns())),
        ];
        return Err(Error::new(message).with_choices(choices.into_iter().flatten()));
    }
    off.iter().for_each(|&case| screen.reject_value(case, "the class probabilities do not sum to 1"));
    screen.remedies.extend((!off.is_empty()).then_some(normalize));
    Ok(())
}

/// In a wide file the classes share their rows, and the table's own columns serve.
fn class_scores(member: &[Cells], kept: &Kept, are_logits: bool) -> ClassScores {
    if member.iter().all(|cells| Arc::ptr_eq(&cells.rows, &member[0].rows)) {
        let columns = member.iter().map(|cells| Arc::clone(&cells.values)).collect();
        return ClassScores {
            matrix: Matrix::new(columns).into(),
            rows: kept.rows(&member[0].rows),
            are_logits,
            fixed: None,
            scored: None,
        };
    }
    let rows = Arc::new((0..kept.table_rows.len() as u32).collect());
    ClassScores {
        matrix: Matrix::new(member.iter().map(|cells| kept.values(cells)).collect()).into(),
        rows,
        are_logits,
        fixed: None,
        scored: None,
    }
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
        matrix: Matrix::new(sums.into_iter().map(Arc::new).collect()).into(),
        rows: Arc::new((0..cases as u32).collect()),
        are_logits: false,
        fixed: None,
        scored: None,
    }
}

fn assemble(
    members: Vec<ClassScores>,
    member_names: Option<Vec<String>>,
    names: Vec<String>,
    y: Vec<u32>,
) -> (Model, Option<Ensemble>) {
    let mut scores = mean_scores(&members);
    let (mut given, mut scored) = (vec![0.0; scores.classes()], Vec::new());
    let is_wide = given.len() >= WIDE;
    let top_of = |case: usize| {
        scores.as_given(case, &mut given);
        let (top, _) = top_label(&given);
        match y.get(case).filter(|_| is_wide) {
            Some(&truth) => scored.push(RowScores::new(&mut given, scores.are_logits, truth as usize)),
            None if scores.are_logits => _ = softmax(&mut given),
            None => {}
        }
        (top as u32, given[top])
    };
    let (predicted, confidence): (Vec<u32>, Vec<f64>) = (0..scores.rows.len()).map(top_of).unzip();
    scores.scored = (!scored.is_empty()).then(|| Arc::new(scored));
    let is_right = y.iter().zip(&predicted).map(|(y, top)| f64::from(y == top)).collect();
    let top = Event { p: Arc::new(confidence), y: Arc::new(is_right), logit: None };
    let ensemble = member_names.map(|names| Ensemble { names, members: Members::Classes(members) });
    (Model::Classes(Classes { top, names, scores, y, predicted }), ensemble)
}
