//! Rows that a column marks as still open or as padding, though their outcome is filled in with a placeholder.

use itertools::Itertools;

use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::family::{by_name, titles};
use crate::predictions::guess::evidence::{Family, Profile, Survey};
use crate::predictions::labels::{Levels, is_pending, truth};
use crate::predictions::roles::Notice;
use crate::predictions::roles::Roles;
use crate::settings::columns::OUTCOME;
use crate::settings::general::IGNORE;
use crate::{Choice, Error};

const FEWEST_ROWS: usize = 10;
const MOST_LEVELS: usize = 6;

pub fn check(reading: &Candidate, survey: &Survey, roles: &mut Roles) -> Result<(), Error> {
    match masks_of_labels(reading, survey, roles).and_then(|()| question(reading, survey, roles)) {
        Err(doubt) if roles.is_given(&OUTCOME) => roles.notices.push(Notice::from(&doubt)),
        asked => asked?,
    }
    Ok(())
}

/// A list or a family of columns with a place for each label, whose zeros fall only on labels that are then always absent. No filter of rows
/// can follow it.
fn masks_of_labels(reading: &Candidate, survey: &Survey, roles: &Roles) -> Result<(), Error> {
    let (labels, ignored) = (&reading.outcome, roles.values(&IGNORE));
    let could_be = survey.free_where(roles, |own| {
        own.name
            .has("mask masks masked w weight weights valid annotated labeled labelled observed known rated")
            && !ignored.contains(&own.title())
    });
    let hides = |(mask, label): (&&Profile, &&Profile)| {
        let flags = mask.sides().map_or(&mask.numbers, |sides| &sides.values);
        let hidden = flags
            .iter()
            .zip(label.sides().map_or(&label.numbers, |sides| &sides.values))
            .filter(|(flag, y)| **flag == 0.0 && !y.is_nan());
        hidden.clone().count() >= FEWEST_ROWS && hidden.map(|(_, y)| *y).all_equal()
    };
    let is_mask = |family: &Family| {
        labels.len() > 1 && family.len() == labels.len() && family.iter().zip(labels).any(hides)
    };
    let Some(mask) = by_name(&could_be).into_iter().find(is_mask) else { return Ok(()) };
    let message = format!(
        "“{}” and its like seem to mark the labels that are not known, which the outcomes give as absent. Leave those outcomes empty, or NaN.",
        mask[0].title()
    );
    let all = ignored.iter().copied().chain(titles(&mask)).map(|own| (IGNORE.name, own));
    Err(Error::new(message).with_choices([Choice::new("Every outcome is known", all)]))
}

fn question(reading: &Candidate, survey: &Survey, roles: &Roles) -> Result<(), Error> {
    let Some(outcome) = reading.outcome.first() else { return Ok(()) };
    let ignored = roles.values(&IGNORE);

    let is_flag =
        |own: &Profile| own.name.has("resolved settled matured closed complete completed final finished");
    // Either side of a mask may be the one to leave out.
    let is_mask =
        |own: &Profile| own.name.has("mask masked pad padded padding valid mdv") && own.has_usual_sides();
    let marks = survey.free_where(roles, |own| {
        (is_flag(own) || is_mask(own) || own.name.has("status state"))
            && own.level_count() <= MOST_LEVELS
            && !ignored.contains(&own.title())
            && !roles.is_filtered(own.title())
    });
    let codes = || {
        outcome.codes().into_iter().map(|code| if code == Levels::MISSING { f64::NAN } else { code.into() })
    };
    for (mark, side) in marks.into_iter().cartesian_product([false, true]) {
        let (name, labels) = (mark.title(), mark.levels().map_or(&[][..], |levels| &levels.names));
        let is_open = |label: &&String| {
            is_pending(label) || (is_mask(mark) || is_flag(mark) && !side) && truth(label) == Some(side)
        };
        let values = if outcome.has_numbers() { outcome.numbers.to_vec() } else { codes().collect() };
        let rows = mark.codes().into_iter().zip(values).filter(|(_, own)| !own.is_nan());
        let (open, rest): (Vec<_>, Vec<_>) =
            rows.partition(|(level, _)| labels.get(*level as usize).is_some_and(|label| is_open(&label)));
        let varies = |rows: &[(u32, f64)]| !rows.iter().map(|(_, outcome)| outcome).all_equal();
        if open.len() >= FEWEST_ROWS && !varies(&open) && varies(&rest) {
            let settled = labels.iter().filter(|label| !is_open(label)).collect_vec();
            let message = format!(
                "“{name}” marks some rows as not yet settled or not in use, and all of those have the same “{}”. Is that only a placeholder?",
                outcome.title()
            );
            return Err(Error::new(message).with_choices([
                roles.keeping("Yes: leave those rows out", name, &settled),
                Choice::new(
                    "No: it is their outcome",
                    ignored.iter().copied().chain([name]).map(|own| (IGNORE.name, own)),
                ),
            ]));
        }
    }
    Ok(())
}
