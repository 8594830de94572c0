//! Finds competing events that the status does not show, and causes that should not compete.

use itertools::Itertools;

use super::follow_up::{MOST_STATUSES, is_named_as_status, times};
use crate::predictions::guess::evidence::{Grade, Profile, Survey};
use crate::predictions::labels::{Levels, OR, says_dead};
use crate::predictions::names::Name;
use crate::predictions::roles::Roles;
use crate::settings::columns::{COMPETING, OUTCOME, POSITIVE};
use crate::table::Kind;
use crate::{Choice, Error};

/// Two flags exclude each other if no row has both, where this many would by chance.
const BOTH_BY_CHANCE: f64 = 8.0;

/// Deaths of several kinds would compete, where a risk for all causes counts each.
#[inline(never)]
pub fn check_causes(risk: &Profile, status: &Profile, roles: &Roles) -> Result<(), Error> {
    let is_death =
        |label: &&String| Name::new(label).has("died dead death") && !Name::new(label).has("alive");
    let deaths =
        status.levels().into_iter().flat_map(|levels| &levels.names).filter(is_death).cloned().collect_vec();
    let is_for_all = risk.name.has("allcause") || risk.name.has("all any") && risk.name.has("cause causes");
    match is_for_all && deaths.len() > 1 && !roles.has(&POSITIVE) {
        true => Err(Error::new(format!(
            "“{}” is for all causes, and “{}” tells them apart. Which are the event?",
            risk.title(),
            status.title()
        ))
        .with_choices([Choice::new("Any death", [(POSITIVE.name, deaths.join(OR))])])),
        false => Ok(()),
    }
}

/// For each sampled row, 1 where a column says yes, or dead.
fn marks(column: &Profile) -> Option<Vec<f64>> {
    if let Some(sides) = column.sides().filter(|sides| sides.are_usual) {
        return Some(sides.values.clone());
    }
    let levels = column.levels().filter(|levels| levels.names.len() == 2)?;
    let of_level: Vec<bool> = levels.names.iter().map(|name| says_dead(name)).collect::<Option<_>>()?;
    let mark = |code: u32| of_level.get(code as usize).map_or(f64::NAN, |&own| f64::from(own));
    Some(column.codes().into_iter().map(mark).collect())
}

/// A competing event may have a column of its own, and its rows would then pass for censored.
#[inline(never)]
pub fn find_competing(status: &Profile, survey: &Survey, roles: &mut Roles) -> Result<(), Error> {
    let Some(events) = marks(status).filter(|_| !status.name.has("cnsr censored censor cens censorship"))
    else {
        return Ok(());
    };
    let has_one_time = times(survey).iter().filter(|(_, grade)| *grade > Grade::Silent).count() < 2;
    let could_compete = |own: &Profile| {
        let is_final = own.name.has("competing compete death died dead vital prepaid prepayment");
        let Some(sides) = marks(own) else { return false };
        let has = |flag: f64, event: f64| sides.iter().zip(&events).any(|pair| pair == (&flag, &event));
        // Under any name, a flag that never comes with the event is no feature.
        let count = |marks: &[f64]| marks.iter().filter(|own| **own == 1.0).count() as f64;
        let is_apart = count(&sides) * count(&events) > BOTH_BY_CHANCE * events.len() as f64;
        (is_final || is_named_as_status(own) || is_apart)
            && has(1.0, 0.0)
            && has(0.0, 0.0)
            && (!has(1.0, 1.0) || is_final && has_one_time)
            && !own.name.has("cnsr censored censor cens")
    };
    // A fuller status says which of the rows with no event had another.
    let is_fuller = |own: &Profile| {
        let pairs =
            own.codes().into_iter().zip(&events).filter(|(code, y)| *code != Levels::MISSING && !y.is_nan());
        let pairs = pairs.map(|(code, y)| (code, *y == 1.0)).unique().collect_vec();
        let says_censored = |levels: &Levels| {
            levels
                .names
                .iter()
                .any(|name| Name::new(name).has("censor censored death died dead deceased competing prepaid"))
        };
        (own.name.has("event cause status outcome reason")
            || own.column.kind() == Kind::Text && own.levels().is_some_and(says_censored))
            && (3..=MOST_STATUSES).contains(&own.level_count())
            && pairs.iter().map(|pair| pair.0).all_unique()
            && pairs.iter().filter(|pair| !pair.1).count() > 1
    };
    if let Some(fuller) = survey.find_for(roles, &COMPETING, is_fuller).map(Profile::title) {
        let message = format!(
            "“{fuller}” tells apart the rows that have no “{}”. Can some of them no longer have it?",
            status.title()
        );
        return Err(Error::new(message).with_choices([
            Choice::new(format!("Yes: read “{fuller}” as the status"), [(OUTCOME.name, fuller)]),
            Choice::new("No: those rows are all censored", [(COMPETING.name, "")]),
        ]));
    }
    let Some(column) = survey.find_for(roles, &COMPETING, could_compete) else {
        return check_other_deaths(status, &events, survey, roles);
    };
    let (name, status) = (column.title(), status.title());
    if column.name.has("competing compete") {
        roles.assign(&COMPETING, [name]);
        return Ok(());
    }
    let message = format!(
        "Some rows have “{name}” and not “{status}”. Did their follow-up end with an event after which “{status}” cannot happen?"
    );
    Err(Error::new(message).with_choices([
        Choice::new(format!("“{name}” is a competing event"), [(COMPETING.name, name)]),
        Choice::new("Those rows are censored", [(COMPETING.name, "")]),
    ]))
}

/// A date or a cause of death is filled in only for those who died, some of them without the event.
fn check_other_deaths(status: &Profile, events: &[f64], survey: &Survey, roles: &Roles) -> Result<(), Error> {
    let tells_of_deaths = |own: &Profile| {
        let free = survey.sampled.iter().zip(events).filter(|(_, event)| **event == 0.0);
        own.name.has("death died dod cod")
            && own.column.kind() != Kind::Number
            && marks(own).is_none()
            && !free.map(|(&row, _)| own.column.is_missing(row as usize)).all_equal()
    };
    let Some(column) = survey.find_for(roles, &COMPETING, tells_of_deaths) else { return Ok(()) };
    let message = format!(
        "“{}” is filled in for some rows that have no “{}”. If their follow-up ended in death, add a 0/1 column that says so, and name it as “competing”.",
        column.title(),
        status.title()
    );
    Err(Error::new(message).with_choices([Choice::new("Those rows are censored", [(COMPETING.name, "")])]))
}
