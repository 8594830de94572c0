//! Columns that a file gives only between two or three of its own. They are added before anything is guessed.

use crate::predictions::labels::{Levels, is_grade, truth};
use std::sync::Arc;

use itertools::Itertools;

use crate::predictions::names::{Name, PREDICTION_WORDS, PROBABILITY_WORDS};
use crate::predictions::roles::{Notice, Roles};
use crate::settings::columns::{CONFIDENCE, DRAW_ID, MEMBER_ID, MODEL, OUTCOME, PREDICTED};
use crate::settings::key::Spec;
use crate::table::{Column, Kind};

const ROWS_TRIED: usize = 300;
const MOST_COLUMNS: usize = 40;
const FEWEST_ROWS: usize = 20;
/// How the name of the column that says which side won begins.
pub const WINNING_SIDE: &str = "(outcome: ";
pub const TRUE_SIDE: &str = "(true label)";

/// Gives the columns that this shows to be neither predictions nor outcomes.
pub fn add(roles: &mut Roles) -> Vec<String> {
    draws_of_chains(roles);
    true_side(roles);
    let tokens = super::tokens::add_sums(roles);
    winning_side(roles).into_iter().flatten().chain(tokens).collect()
}

fn is_given(roles: &Roles, keys: &[&dyn Spec], columns: &[&str]) -> bool {
    keys.iter().filter_map(|key| roles.value(*key)).any(|given| columns.contains(&given))
}

/// A sampler numbers its draws within each chain.
fn draws_of_chains(roles: &mut Roles) {
    let table = Arc::clone(&roles.table);
    let named = |names| {
        table.columns().iter().take(MOST_COLUMNS).map(Column::name).find(|own| Name::new(own).is(names))
    };
    let both = named("chain").zip(named("draw").or_else(|| named("iteration iter"))).map(<[_; 2]>::from);
    if let Some(both) = both.filter(|both| !is_given(roles, &[&DRAW_ID, &MEMBER_ID, &MODEL], both)) {
        roles.combine(&both);
    }
}

/// A `winner` holds the name of one of its row's two sides, so none of its values is the event. That the first side won is.
fn winning_side(roles: &mut Roles) -> Option<[String; 2]> {
    let table = Arc::clone(&roles.table);
    let texts =
        table.columns().iter().filter(|own| own.kind() == Kind::Text).take(MOST_COLUMNS).collect_vec();
    let is_predicted = |own: &Column| {
        Name::new(own.name()).has("pred predicted prediction pick picked model favorite favourite")
    };
    let is_winner =
        |own: &&&Column| Name::new(own.name()).has("winner won result actual outcome") && !is_predicted(own);
    let with_sides = texts.iter().filter(is_winner).find_map(|&winner| {
        let rows = (0..table.rows()).filter(|&row| !winner.is_missing(row)).take(ROWS_TRIED).collect_vec();
        let wins = |side: &Column| rows.iter().map(|&row| side.text(row) == winner.text(row)).collect_vec();
        let sides = texts
            .iter()
            .filter(|own| own.name() != winner.name() && !is_predicted(own))
            .map(|&own| (own, wins(own)));
        let sides = sides.filter(|(_, wins)| wins.contains(&true)).collect_vec();
        let ((first, _), (second, _)) =
            sides.iter().tuple_combinations().find(|((a, own), (b, other))| {
                let is_decided = own.iter().zip(other).filter(|(own, other)| own != other).count() * 100
                    >= rows.len() * 97;
                is_decided && rows.iter().all(|&row| a.text(row) != b.text(row))
            })?;
        rows.iter().map(|&row| winner.text(row)).unique().nth(3).map(|_| [winner, *first, *second])
    });
    let [winner, first, second] = with_sides?;
    if is_given(roles, &[&OUTCOME], &[winner.name()]) || roles.has(&PREDICTED) {
        return None;
    }
    let name = format!("{WINNING_SIDE}{} won)", first.name());
    let cell = |row: usize| match winner.text(row) {
        _ if winner.is_missing(row) => String::new(),
        own if own == first.text(row) => "yes".into(),
        own if own == second.text(row) => "no".into(),
        own => own.to_string(),
    };
    roles.set_table(Arc::new(table.with_column(&name, (0..table.rows()).map(cell))));
    // Only a confidence in a predicted winner is about the winner itself.
    let has_confidence = table.columns().iter().take(MOST_COLUMNS).any(|own| {
        let name = Name::new(own.name());
        name.has("confidence conf") || name.has("winner pick") && name.has(PROBABILITY_WORDS)
    });
    if !(has_confidence && texts.iter().any(|own| is_predicted(own))) {
        roles.restating.push(winner.name().into());
    }
    roles.notices.push(Notice::note(format!(
        "“{}” holds the name in “{}” or in “{}”. The column “{name}” is added, which says which.",
        winner.name(),
        first.name(),
        second.name()
    )));
    Some([first, second].map(|side| side.name().into()))
}

/// One of two labels, and whether it was right, say which came true. One label's probability is about that.
fn true_side(roles: &mut Roles) -> Option<()> {
    let table = Arc::clone(&roles.table);
    let columns = table.columns().iter().take(MOST_COLUMNS);
    let named = |words| columns.clone().filter(move |own| Name::new(own.name()).has(words));
    let grade = named("correct hit right").find(|own| is_grade(own, table.rows()))?;
    let two_sides = |column: &Column| {
        let levels = Levels::of_all(column.labels(4)?, table.rows());
        (levels.names.len() == 2).then_some(levels)
    };
    let (label, sides) = named(PREDICTION_WORDS).find_map(|own| Some((own, two_sides(own)?)))?;
    let cell = |row: usize| {
        let side = Some(sides.at(row as u32) as usize).filter(|side| *side < 2)?;
        Some(&*sides.names[if truth(&grade.text(row))? { side } else { 1 - side }])
    };
    let rows = (0..table.rows()).filter(|&row| cell(row).is_some()).take(ROWS_TRIED).collect_vec();
    let gives_the_label = |column: &Column| {
        let of = |side: u32| {
            let own = rows.iter().filter(|&&row| sides.at(row as u32) == side);
            own.filter_map(|&row| column.text(row).parse::<f64>().ok()).minmax().into_option()
        };
        of(0).zip(of(1)).is_some_and(|(first, second)| first.1 <= second.0 || second.1 <= first.0)
    };
    let is_the_truth =
        |column: &Column| rows.iter().map(|&row| (column.text(row), cell(row))).unique().nth(2).is_none();
    let is_needed = named(PROBABILITY_WORDS).any(|own| own.name() != label.name() && gives_the_label(own))
        && !columns.clone().any(is_the_truth);
    if !is_needed || rows.len() < FEWEST_ROWS || roles.has_any(&[&PREDICTED, &CONFIDENCE]) {
        return None;
    }
    let cells = (0..table.rows()).map(|row| cell(row).unwrap_or_default().to_owned());
    roles.set_table(Arc::new(table.with_column(TRUE_SIDE, cells)));
    roles.notices.push(Notice::note(format!(
        "The column “{TRUE_SIDE}” is added: it is “{}” where “{}” says so, and otherwise the other label.",
        label.name(),
        grade.name()
    )));
    Some(())
}
