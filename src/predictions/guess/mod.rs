//! Guesses the roles that the user did not give, from names and values together.

mod auxiliary;
mod binary;
mod bounds;
mod censoring;
mod classes;
mod event;
mod family;
mod groups;
mod numeric;
mod outcome;
mod profile;
mod quantiles;
mod rivals;
mod spread;
mod stacking;
mod survey;
mod top_label;
mod uncertainty;

use std::sync::Arc;

use super::filter::kept_rows;
use super::roles::{Roles, quoted};
use crate::Error;
use crate::settings::Settings;
use crate::settings::columns::*;
use crate::table::{Kind, Table};
use survey::Survey;

/// The roles, as far as they could be worked out, and the question or fault that stopped the guess, if any.
pub fn guess(table: Arc<Table>, given: &Settings) -> (Roles, Result<(), Error>) {
    let mut roles = Roles::new(Arc::clone(&table), given.clone());
    let result = complete(&table, &mut roles);
    (roles, result)
}

/// Each step takes columns from those that the later ones see.
fn complete(table: &Table, roles: &mut Roles) -> Result<(), Error> {
    roles.resolve()?;
    let survey = Survey::new(table, kept_rows(roles)?, &roles.settings);
    auxiliary::split(&survey, roles);
    auxiliary::weight(&survey, roles);
    uncertainty::columns(&survey, roles);
    if !roles.has_prediction() {
        prediction(&survey, roles)?;
    }
    bounds::complete(&survey, roles);
    numeric::complete(&survey, roles);
    quantiles::complete(&survey, roles);
    top_label::complete(&survey, roles);
    outcome::guess(&survey, roles)?;
    uncertainty::scale(&survey, roles);
    auxiliary::count(&survey, roles);
    stacking::guess(&survey, roles);
    rivals::guess(&survey, roles);
    auxiliary::time(&survey, roles);
    groups::guess(&survey, roles);
    Ok(())
}

/// Tries each kind of prediction, from the most distinctive to the least.
fn prediction(survey: &Survey, roles: &mut Roles) -> Result<(), Error> {
    let is_found = quantiles::long(survey, roles)
        || classes::member_grid(survey, roles)
        || classes::probabilities(survey, roles)
        || classes::logits(survey, roles)
        || top_label::guess(survey, roles)
        || numeric::by_name(survey, roles)
        || binary::guess(survey, roles)?
        || numeric::by_value(survey, roles);
    if is_found { Ok(()) } else { Err(no_prediction(survey, roles)) }
}

fn no_prediction(survey: &Survey, roles: &Roles) -> Error {
    let free = survey.free(roles);
    if let Some(doubt) = free.iter().find_map(|profile| profile.doubt.clone()) {
        return doubt;
    }
    let spoilt =
        free.iter().find(|profile| profile.is_named_probability() && profile.column.kind() != Kind::Number);
    if let Some(profile) = spoilt {
        let is_odd = |row: &usize| profile.column.text(*row).parse::<f64>().is_err();
        let row = (0..roles.table.rows()).find(is_odd).unwrap_or(0);
        return Error::new(format!(
            "“{}” does not hold numbers: line {} has “{}”. Write each probability as a number, such as 0.31 or 31%.",
            profile.title(),
            roles.table.line(row),
            profile.column.text(row)
        ));
    }
    if let Some(question) = numeric::unnamed_pair(survey, roles) {
        return question;
    }
    Error::new(format!(
        "No column looks like a probability, a logit or a predicted number. The file has {}. \
         Hard labels are not enough: export the model's probabilities, or name the column as “{}” or “{}”.",
        quoted(roles.table.columns().iter().map(|column| column.name())),
        PROBABILITY.name,
        MEAN.name
    ))
}
