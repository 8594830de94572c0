//! Reads the rows under their roles.
//!
//! Reading has two passes. First each role checks its cells and marks the cases that cannot be used; what
//! it returns is a closure, which gathers its values once the cases that remain are known.

mod accounting;
mod answers;
mod binary;
mod censored;
mod class_labels;
mod classes;
mod draws;
mod errors;
mod extras;
mod fates;
mod future;
mod layout;
mod numeric;

mod outcome;
mod scale;
mod screen;
mod spread;
mod status;
mod subtotals;
mod time;
mod top_label;
mod totals;
mod training;
mod transform;
mod trials;

pub(super) use class_labels::count_as_missed;
use std::sync::Arc;

pub use accounting::Accounting;
pub use binary::LARGEST_LOGIT;
pub use classes::may_be_unlisted;
pub(super) use extras::cluster_ids;
pub(super) use layout::{case_count, case_ids, cases_of, first_of_runs, ids_of};
pub(super) use scale::looks_like_probability;
pub use screen::Skipped;
pub(super) use screen::gather;

use super::labels::is_grade;
use super::roles::{Notice, PREDICTION_KEYS, Roles, quoted};
use super::{Ensemble, Model, Multilabel, Predictions};
use crate::settings::columns::*;
use crate::{Choice, Error};
use screen::{Kept, Screen};

/// The second pass of one role.
type Gather<'r, T> = Box<dyn FnOnce(&Kept) -> T + 'r>;

type GatherModel<'r> = Gather<'r, (Model, Option<Ensemble>)>;

impl Predictions {
    pub fn new(roles: Roles) -> Result<Self, Error> {
        if roles.settings.get(&KIND) == Some(PredictionKind::Labels) {
            return Multilabel::new(roles)?.first();
        }
        let mut screen = Screen::new(&roles)?;
        let name = screen.layout.model.clone().unwrap_or_else(|| model_name(&roles));
        let model = read_model(&mut screen)?;
        screen.question_selection()?;
        let uncertainty = extras::uncertainty(&mut screen)?;
        let (weight, count) = (extras::weight(&mut screen)?, extras::count(&mut screen)?);
        let (kept, accounting, skipped, mut notices) = screen.finish(roles.needs_outcome())?;

        let (mut model, ensemble) = model(&kept);
        let mut given_uncertainty = uncertainty(&kept);
        if let Model::Numeric(numeric) = &mut model {
            notices.extend(spread::settle(&roles, numeric, given_uncertainty.as_mut()));
            notices.extend(ensemble.as_ref().and_then(|ensemble| numeric::unanimous(numeric, ensemble)));
        }
        if roles.is_given(&POSITIVE) && !model.is_risk() {
            let text = "The positive class has no effect here, since the prediction is not of one event.";
            notices.push(Notice::warning(text).or(Choice::new("Remove it", [(POSITIVE.name, "")])));
        }
        let is_outcome = |(column, _): &(String, String)| {
            let outcomes = roles.whole().values(&OUTCOME);
            roles.find(column).is_ok_and(|own| {
                outcomes.contains(&own.name())
                    || roles.value(&DURATION) == Some(own.name())
                    || is_grade(own, roles.table.rows())
            })
        };
        if roles.settings.get(&WHERE).iter().any(is_outcome) {
            let text = "The filter chooses rows by their outcome. On such rows even a perfect model looks miscalibrated.";
            notices.push(Notice::warning(text).or(Choice::new("Remove the filter", [(WHERE.name, "")])));
        }
        let mut predictions = Self {
            table: Arc::clone(&roles.table),
            known: kept.known,
            name,
            model,
            ensemble,
            given_uncertainty,
            weight: weight(&kept),
            count: kept.tallies.clone().map(|[_, count]| count).or_else(|| count(&kept)),
            cluster: roles.clusters(&kept.table_rows),
            time: time::read(&roles, &kept, &skipped, &mut notices)?,
            sides: extras::sides(&roles, &kept, &mut notices)?,
            skipped,
            accounting,
            notices,
            roles: with_varying_groups(&roles, &kept),
            table_rows: kept.table_rows,
            selection: None,
        };
        censored::check(&mut predictions)?;
        training::question(&predictions)?;
        future::question(&predictions).map_or(Ok(()), Err)?;
        predictions.notices.extend(predictions.duplicates());
        Ok(predictions)
    }
}

fn read_model<'r>(screen: &mut Screen<'r>) -> Result<GatherModel<'r>, Error> {
    let roles = screen.roles;
    let (scores, wanted) =
        (roles.values(&PROBABILITY).len() + roles.values(&LOGIT).len(), roles.settings.get(&KIND));
    let is_of_number = |kind| matches!(kind, PredictionKind::Number | PredictionKind::Samples);
    // Members alone do not say their kind, so the guess sets it.
    let kind = match wanted.filter(|_| roles.has(&MEMBER)) {
        Some(kind) => kind,
        None if roles.has_any(&[&DURATION, &SURVIVAL])
            && wanted.is_none_or(|kind| kind == PredictionKind::Survival) =>
        {
            PredictionKind::Survival
        }
        None if scores > 1 || scores == 1 && roles.has(&CLASS_ID) => PredictionKind::Classes,
        None if roles.has(&CONFIDENCE) => PredictionKind::TopLabel,
        None if scores == 1 || roles.has(&RATING) => PredictionKind::Binary,
        None => PredictionKind::Number,
    };
    if let Some(wanted) = wanted.filter(|&wanted| is_of_number(wanted) != is_of_number(kind)) {
        let message =
            format!("The columns chosen give a prediction of the kind “{kind}”, and not “{wanted}”.");
        return Err(Error::new(message).with_choices([Choice::new("Go by the columns", [(KIND.name, "")])]));
    }
    trials::check(screen, kind == PredictionKind::Binary)?;
    if roles.is_on_log_scale() && !is_of_number(kind) {
        let message = "“transform” is for predictions of a number, and these are probabilities.";
        return Err(Error::new(message).with_choices([Choice::new("Remove it", [(TRANSFORM.name, "")])]));
    }
    let outcomes = roles.values(&OUTCOME);
    if outcomes.len() > 1 && kind != PredictionKind::Classes {
        let only =
            |outcome: &&str| Choice::new(format!("The outcome is “{outcome}”"), [(OUTCOME.name, outcome)]);
        let message = format!(
            "Only scores for each class or label can have several outcome columns, and {} are chosen.",
            quoted(&outcomes)
        );
        return Err(Error::new(message).with_choices(outcomes.iter().take(8).map(only)));
    }
    match kind {
        PredictionKind::TopLabel if roles.has(&CONFIDENCE) => top_label::read(screen),
        PredictionKind::Classes | PredictionKind::TopLabel => classes::read(screen),
        PredictionKind::Binary => binary::read(screen),
        PredictionKind::Number | PredictionKind::Samples if roles.has(&DRAW) => draws::read(screen),
        PredictionKind::Number if roles.has(&ERROR) => errors::read(screen),
        PredictionKind::Number | PredictionKind::Samples => numeric::read(screen),
        PredictionKind::Survival => censored::read(screen),
        PredictionKind::Labels => {
            Err(Error::new(format!("Predictions of the kind “{kind}” cannot be judged.")))
        }
    }
}

/// A guessed group that the filter leaves with one value has nothing to show.
fn with_varying_groups(roles: &Roles, kept: &Kept) -> Roles {
    let varies = |column: &String| {
        let Ok(labels) = roles.find(column).map(|column| roles.labels(column)) else { return false };
        let mut codes = kept.table_rows.iter().map(|&row| labels.code(row as usize));
        codes.next().is_some_and(|first| codes.any(|code| code != first))
    };
    let mut roles = roles.clone();
    roles.groups.retain(varies);
    roles
}

fn model_name(roles: &Roles) -> String {
    let columns = PREDICTION_KEYS.iter().map(|key| roles.titles(*key)).find(|columns| !columns.is_empty());
    match columns.as_deref() {
        _ if let Some(name) = roles.set_name() => name,
        _ if roles.has(&MEMBER) || roles.has(&MEMBER_ID) => "ensemble".into(),
        _ if roles.has(&ERROR) => "model".into(),
        Some([only]) => only.to_string(),
        _ => "model".into(),
    }
}
