//! An interval's coverage, where a tool writes it in a column of its own.

use itertools::Itertools;

use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::{Profile, Survey};
use crate::predictions::roles::{Notice, Roles, quoted};
use crate::settings::columns::{LEVEL, LOWER, WHERE};
use crate::stats::Level;
use crate::{Choice, Error};

const NAMES: &str = "level confidencelevel conflevel coverage nominalcoverage targetcoverage nominal width alpha intervalrange";
const MOST_LEVELS: usize = 12;

/// Intervals that promise different coverage are judged one level at a time, so there the filter gives the level.
pub fn state<'a>(own: &mut Candidate<'a>, survey: &'a Survey, roles: &Roles) {
    if own.value(&LOWER).is_none() && !roles.has(&LOWER) || own.value(&LEVEL).is_some() {
        return;
    }
    // Smoothing and penalties have an alpha too.
    let is_a_parameter = |alpha: &Profile| {
        alpha.range().0 > 0.25
            || survey.profiles.iter().any(|other| other.name.is("beta gamma lambda l1ratio phi"))
    };
    let is_level = |column: &Profile| {
        column.name.is(NAMES)
            && column.has_numbers()
            && (1..=MOST_LEVELS).contains(&column.level_count())
            && column.filled().all(|value| level(column, value).is_some())
            && !(column.name.is("alpha") && is_a_parameter(column))
    };
    let Some(column) = survey.find_for(roles, &LEVEL, is_level) else { return };
    own.restating.push(column);
    let (name, conditions) = (column.title(), roles.settings.get(&WHERE));
    let (wanted, others): (Vec<_>, Vec<_>) = conditions.iter().partition(|(filtered, _)| filtered == name);
    let names = column.levels().map_or(&[][..], |levels| &levels.names);
    let value = match (names, &wanted[..]) {
        ([only], _) | (_, [(_, only)]) => only.parse().ok(),
        _ => None,
    };
    if let Some(stated) = value.and_then(|value| level(column, value)) {
        let text = format!("The coverage that the intervals promise is taken from “{name}”.");
        own.notices.push(Notice::note(text).or(Choice::new("It says something else", [(LEVEL.name, "")])));
        return own.settings.push((LEVEL.name, stated.to_string()));
    }
    let only = |value: &String| {
        let kept = others.iter().map(|(column, value)| format!("{column}={value}"));
        let filter = kept.chain([format!("{name}={value}")]).map(|condition| (WHERE.name, condition));
        Choice::new(format!("Those where “{name}” is {value}"), filter.collect_vec())
    };
    let message = format!(
        "“{name}” holds {}, so the intervals do not all promise the same coverage. Which should be checked?",
        quoted(names)
    );
    own.doubt = Some(Error::new(message).with_choices(names.iter().map(only)));
}

/// A promise is a round number, where a coverage that was measured is not.
fn level(column: &Profile, value: f64) -> Option<Level> {
    let share = value / if column.range().1 > 1.0 { 100.0 } else { 1.0 };
    let is_round = [200.0, 1000.0]
        .iter()
        .take(1 + usize::from(!(0.01..0.99).contains(&share)))
        .any(|steps| ((share * steps).round() - share * steps).abs() < 1e-4);
    let share = Some(share).filter(|_| is_round)?;
    Level::new(if column.name.is("alpha") { 1.0 - share } else { share }).filter(|level| level.value() >= 0.5)
}
