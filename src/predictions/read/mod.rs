//! Reads the rows under their roles.
//!
//! Reading has two passes. First each role checks its cells and marks the cases that cannot be used; what
//! it returns is a closure, which gathers its values once the cases that remain are known.

mod binary;
mod class_labels;
mod classes;
mod extras;
mod layout;
mod numeric;
mod outcome;
mod scale;
mod screen;
mod spread;
mod top_label;

use std::sync::Arc;

use itertools::Itertools;

pub(super) use classes::sums_to_one;
pub(super) use layout::case_ids;
pub(super) use scale::looks_like_probability;
pub use screen::Skipped;
pub(super) use screen::gather;

use super::names::Grid;
use super::roles::{PREDICTION_KEYS, Roles, quoted, reread};
use super::{Ensemble, Model, Predictions};
use crate::Error;
use crate::settings::columns::*;
use crate::settings::key::Spec;
use screen::{Kept, Screen};

/// The second pass of one role.
type Gather<'r, T> = Box<dyn FnOnce(&Kept) -> T + 'r>;

type GatherModel<'r> = Gather<'r, (Model, Option<Ensemble>)>;

impl Predictions {
    pub fn new(roles: Roles) -> Result<Self, Error> {
        check_one_kind(&roles)?;
        let mut screen = Screen::new(&roles)?;
        let name = screen.layout.model.clone().unwrap_or_else(|| model_name(&roles));
        let model = read_model(&mut screen)?;
        let uncertainty = extras::uncertainty(&mut screen)?;
        let (weight, count) = (extras::weight(&mut screen)?, extras::count(&mut screen)?);
        let cluster = extras::cluster(&mut screen);
        let (kept, skipped, mut notices) = screen.finish(roles.needs_outcome())?;

        let (mut model, ensemble) = model(&kept);
        let mut given_uncertainty = uncertainty(&kept);
        if let Model::Numeric(numeric) = &mut model {
            notices.extend(spread::settle(&roles, numeric, given_uncertainty.as_mut()));
            notices.extend(ensemble.as_ref().and_then(|ensemble| numeric::unanimous(numeric, ensemble)));
        }
        Ok(Self {
            table: Arc::clone(&roles.table),
            known: kept.known,
            name,
            model,
            ensemble,
            given_uncertainty,
            weight: weight(&kept),
            count: count(&kept),
            cluster: cluster(&kept),
            time: extras::time(&roles, &kept)?,
            sides: extras::sides(&roles, &kept, &mut notices)?,
            skipped,
            notices,
            table_rows: kept.table_rows,
            roles: roles.clone(),
        })
    }
}

fn read_model<'r>(screen: &mut Screen<'r>) -> Result<GatherModel<'r>, Error> {
    let roles = screen.roles;
    let scores = roles.values(&PROBABILITY).len() + roles.values(&LOGIT).len();
    let members = roles.values(&MEMBER);
    if scores > 1 || Grid::new(&members).is_some() && !outcome::is_numeric(screen) {
        classes::read(screen)
    } else if roles.has(&CONFIDENCE) {
        top_label::read(screen)
    } else if scores == 1
        || roles.has(&RATING)
        || !members.is_empty() && !numeric::has_numeric_members(screen)?
    {
        binary::read(screen)
    } else {
        numeric::read(screen)
    }
}

/// A mean, quantiles and bounds go together; every other kind of prediction stands alone.
fn check_one_kind(roles: &Roles) -> Result<(), Error> {
    let is_numeric =
        |key: &dyn Spec| [MEAN.name, QUANTILE.name, LOWER.name, UPPER.name].contains(&key.name());
    let given = PREDICTION_KEYS.iter().copied().filter(|key| roles.has(*key));
    let kinds: Vec<&dyn Spec> = given.dedup_by(|a, b| is_numeric(*a) && is_numeric(*b)).collect();
    if kinds.len() > 1 {
        let choice = |key: &&dyn Spec| {
            reread(
                roles,
                format!("Use {} as {}", quoted(roles.values(*key)), key.name()),
                *key,
                roles.values(*key),
            )
        };
        let names = quoted(kinds.iter().map(|key| key.name()));
        let message = format!("The settings {names} are different kinds of prediction. Choose one.");
        return Err(Error::new(message).with_choices(kinds.iter().map(choice)));
    }
    match roles.value(&OUTCOME).filter(|outcome| kinds.iter().any(|key| roles.values(*key).contains(outcome)))
    {
        Some(column) => Err(Error::new(format!("“{column}” cannot be both the prediction and the outcome."))),
        None => Ok(()),
    }
}

fn model_name(roles: &Roles) -> String {
    let columns = PREDICTION_KEYS.iter().map(|key| roles.titles(*key)).find(|columns| !columns.is_empty());
    match columns.as_deref() {
        _ if roles.has(&MEMBER) || roles.has(&MEMBER_ID) => "ensemble".into(),
        Some([only]) => only.to_string(),
        _ => "model".into(),
    }
}
