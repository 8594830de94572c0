//! Reads predictions of a number: a mean and spread, bounds, quantiles or members.

use std::sync::Arc;

use itertools::Itertools;

use super::GatherModel;
use super::binary::{mean_of, member_names};
use super::draws::of_draws;
use super::screen::{Cells, Screen, gather};
use super::spread::convert;
use super::totals;
use super::transform::Scaling;
use crate::predictions::codes;
use crate::predictions::model::{central_intervals, inner};
use crate::predictions::names::{Name, quantile_at, quantile_levels};
use crate::predictions::roles::{Notice, quoted, spanned};
use crate::predictions::{Ensemble, Interval, Members, Model, Numeric, Quantile};
use crate::settings::columns::*;
use crate::settings::key::Spec;
use crate::stats::InOrder;
use crate::stats::Level;
use crate::table::Values;
use crate::{Choice, Error};

/// Larger numbers overflow when squared and summed.
pub(super) const LARGEST: f64 = 1e100;

pub(super) fn read<'r>(screen: &mut Screen<'r>) -> Result<GatherModel<'r>, Error> {
    let roles = screen.roles;
    let is_long_quantiles = roles.has(&QUANTILE_LEVEL);
    let mut means = cells_of(screen, &[&MEAN, &MEMBER], !is_long_quantiles)?;
    let members = member_names(screen, &means).filter(|_| !is_long_quantiles);
    let (mut spreads, are_variances) = find_spreads(screen, means.len())?;
    allow_gaps(screen, &mut means, &mut spreads);
    let (mut quantiles, mut bounds) = (read_quantiles(screen)?, cells_of(screen, &[&LOWER, &UPPER], false)?);
    for cells in &means {
        screen.require(cells, "a finite number", |value| value.abs() < LARGEST);
    }
    if let ([mean], None, false) = (&means[..], &members, is_long_quantiles) {
        let ends = quantiles.iter().map(|(_, cells)| cells.clone()).collect_vec();
        let [has_spread, has_bounds, has_quantiles] = [
            (&spreads, [&SD as &dyn Spec, &VARIANCE]),
            (&bounds, [&LOWER, &UPPER]),
            (&ends, [&QUANTILE, &QUANTILE]),
        ]
        .map(|(cells, keys)| goes_with(screen, mean, cells, &keys));
        spreads.retain(|_| has_spread);
        bounds.retain(|_| has_bounds);
        quantiles.retain(|_| has_quantiles);
    }
    let (wanted, least) = if members.is_some() { ("0 or more", 0.0) } else { ("above 0", f64::MIN_POSITIVE) };
    spreads
        .iter()
        .for_each(|cells| screen.require(cells, wanted, |spread| (least..LARGEST).contains(&spread)));
    for cells in quantiles.iter().map(|(_, cells)| cells).chain(&bounds) {
        screen.require(cells, "a usable number", |value| value.abs() < LARGEST || value.is_infinite());
    }
    if means.is_empty()
        && bounds.is_empty()
        && !quantiles.is_empty()
        && !quantiles.iter().any(|(level, _)| level.is_inner())
    {
        return Err(Error::new(
            "Quantiles at the levels 0 and 1 alone cannot be tested. Choose them as the lower and upper bounds.",
        ));
    }
    if bounds.len() == 1 {
        return Err(Error::new("An interval needs both its ends. Choose the lower and the upper bound."));
    }
    if members.is_some() && (means.is_empty() || !quantiles.is_empty() || !bounds.is_empty()) {
        return Err(Error::new(
            "Members of a regression ensemble need a mean each, and may have a variance, but no quantiles or bounds.",
        ));
    }
    let predicted = || means.iter().chain(quantiles.iter().map(|(_, cells)| cells)).chain(&bounds);
    let outcome = outcome_cells(screen, &mut predicted(), means.first())?;
    if let Some((mean, outcome)) = means.first().zip(outcome.as_ref()) {
        check_angles(mean, outcome)?;
    }
    let scaling = Scaling::new(screen, &mut predicted().chain(&outcome))?;
    if scaling.is_log && !means.is_empty() {
        screen.notices.push(Notice::note(
            "The logarithm of a right mean runs high. So where there is a median, it is the point prediction.",
        ));
    }
    Ok(Box::new(move |kept| {
        let all = |cells: &[Cells]| -> Vec<Values> {
            cells.iter().map(|cells| scaling.apply(kept.values(cells))).collect()
        };
        let in_form = |values| convert(values, are_variances, members.is_some());
        let spreads = all(&spreads).into_iter().map(in_form).collect_vec();
        let (means, spreads) = share_gaps(all(&means), spreads);
        let quantiles = quantiles
            .iter()
            .map(|(level, cells)| Quantile { level: *level, values: scaling.apply(kept.values(cells)) })
            .collect_vec();
        let given = all(&bounds).into_iter().collect_tuple().map(|(lower, upper)| Interval {
            lower,
            upper,
            level: roles.settings.get(&LEVEL),
        });
        let median = quantiles.iter().find(|quantile| quantile.level == quantile.level.complement());
        let median = median.filter(|median| median.values.iter().all(|value| value.is_finite()));
        let y =
            outcome.map(|cells| scaling.apply(gather(&cells.values, kept.known_rows()))).unwrap_or_default();
        // The logarithm of a mean is not the mean of the logarithms, while a median stays one.
        let is_mean_used = !(means.is_empty() || scaling.is_log && median.is_some());
        let mut numeric = Numeric {
            y,
            mean: is_mean_used
                .then(|| mean_of(&means))
                .or_else(|| median.map(|median| Arc::clone(&median.values))),
            sd: if members.is_some() { total_sd(&means, &spreads) } else { spreads.first().cloned() },
            interval: given.or_else(|| outermost_pair(inner(&quantiles))),
            quantiles,
            draws: None,
        };
        let differ = |own: &Values| own.iter().zip(means[0].iter()).any(|(a, b)| (a - b).abs() > 0.0);
        if members.is_some() && spreads.is_empty() && means.iter().any(differ) {
            numeric = Numeric { mean: numeric.mean, ..of_draws(numeric.y, &means) };
        }
        let variances = Some(spreads).filter(|variances| !variances.is_empty());
        (
            Model::Numeric(numeric),
            members.map(|names| Ensemble { names, members: Members::Numeric { means, variances } }),
        )
    }))
}

/// Directions wrap round, so that errors near a whole turn are commoner than those near half of one.
fn check_angles(mean: &Cells, outcome: &Cells) -> Result<(), Error> {
    let names = "dir direction wd wdir bearing heading azimuth angle deg degrees longitude lon";
    if ![mean, outcome].iter().any(|cells| Name::new(cells.column.name()).has(names)) {
        return Ok(());
    }
    let near = |size: f64| {
        mean.iter().zip(outcome.iter()).filter(|(a, b)| ((a - b).abs() - size).abs() <= 30.0).count()
    };
    let wrapped = near(330.0);
    if wrapped <= 2 + 2 * near(180.0) {
        return Ok(());
    }
    Err(Error::new(format!(
        "“{}” looks like an angle that wraps round: in {wrapped} rows it is nearly 360 from its prediction. Add or take away 360 so that each outcome is within 180 of its prediction.",
        outcome.column.name()
    )))
}

/// The outcome, once it and the predictions have been searched for codes and totals.
pub(super) fn outcome_cells<'r>(
    screen: &mut Screen<'r>,
    predicted: &mut dyn Iterator<Item = &Cells<'r>>,
    mean: Option<&Cells>,
) -> Result<Option<Cells<'r>>, Error> {
    let roles = screen.roles;
    let outcome = roles.column(&OUTCOME).map(|column| screen.cells(column)).transpose()?;
    for cells in outcome.iter().cloned().chain(predicted.cloned()).unique_by(|cells| cells.column.name()) {
        Result::clone(
            &roles.memo.get(cells.column.name(), &|| codes::check(cells.column, &cells.values, roles)),
        )?;
    }
    if let Some((outcome, mean)) = outcome.as_ref().zip(mean) {
        totals::leave_out(screen, outcome, mean)?;
    }
    if let Some(cells) = &outcome {
        screen.require_outcome(cells.column, "not a finite number", |row| {
            cells.values[row as usize].abs() < LARGEST
        });
    }
    Ok(outcome)
}

/// Whether a spread or a band is there at all. Where only some rows lack it, those would be lost to the point
/// prediction too, so doing without it is offered.
fn goes_with(screen: &mut Screen, mean: &Cells, cells: &[Cells], keys: &[&dyn Spec]) -> bool {
    let Some(first) = cells.first() else { return false };
    let names = spanned(&cells.iter().map(|cells| cells.column.name()).collect_vec());
    if cells.iter().all(|cells| cells.iter().all(f64::is_nan)) {
        screen.notices.push(Notice::note(format!("These rows have no values in {names}.")));
        return false;
    }
    let is_lacking =
        |case: &usize| !mean.at(*case).is_nan() && cells.iter().any(|cells| cells.at(*case).is_nan());
    let lacking = (0..screen.cases()).filter(is_lacking).collect_vec();
    let reason = format!("“{}” has a value, but not {names}", mean.column.name());
    lacking.iter().for_each(|&case| screen.reject_value(case, &reason));
    if !lacking.is_empty() || cells.len() == 1 && first.iter().any(|spread| spread <= 0.0) {
        let cleared = keys.iter().map(|key| key.name()).dedup().map(|key| (key, ""));
        screen.remedies.push(Choice::new(format!("Keep the rows, and do without {names}"), cleared));
    }
    true
}

fn cells_of<'r>(screen: &Screen<'r>, keys: &[&dyn Spec], by_layer: bool) -> Result<Vec<Cells<'r>>, Error> {
    let columns = keys.iter().flat_map(|key| screen.roles.columns(*key));
    let cells_of = |column| {
        if by_layer { screen.layered(column) } else { screen.cells(column).map(|cells| vec![cells]) }
    };
    columns.map(cells_of).flatten_ok().try_collect()
}

/// A member needs its mean and, if there are any, its spread.
fn allow_gaps<'r>(screen: &mut Screen<'r>, means: &mut Vec<Cells<'r>>, spreads: &mut Vec<Cells<'r>>) {
    let width = 1 + usize::from(!spreads.is_empty());
    let mut cells = means.drain(..).interleave(spreads.drain(..)).collect_vec();
    screen.allow_gaps(cells.chunks_mut(width));
    for member in cells.chunks(width) {
        means.push(member[0].clone());
        spreads.extend(member.get(1).cloned());
    }
}

/// A gap in a member's mean or spread becomes a gap in both.
fn share_gaps(mut means: Vec<Values>, mut spreads: Vec<Values>) -> (Vec<Values>, Vec<Values>) {
    for (mean, spread) in means.iter_mut().zip(&mut spreads) {
        for case in 0..mean.len() {
            if mean[case].is_nan() != spread[case].is_nan() {
                Arc::make_mut(mean)[case] = f64::NAN;
                Arc::make_mut(spread)[case] = f64::NAN;
            }
        }
    }
    (means, spreads)
}

/// One for each mean, or none; and whether they are variances.
pub(super) fn find_spreads<'r>(
    screen: &mut Screen<'r>,
    means: usize,
) -> Result<(Vec<Cells<'r>>, bool), Error> {
    let roles = screen.roles;
    if roles.has(&SD) && roles.has(&VARIANCE) {
        let only = |label: &str, cleared: &dyn Spec| Choice::new(label, [(cleared.name(), "")]);
        let choices = [only("Keep the standard deviation", &VARIANCE), only("Keep the variance", &SD)];
        return Err(Error::new("Give a standard deviation or a variance, not both.").with_choices(choices));
    }
    let cells = cells_of(screen, &[&SD, &VARIANCE, &MEMBER_VARIANCE], !roles.has(&QUANTILE_LEVEL))?;
    if !cells.is_empty() && cells.len() != means {
        let columns = quoted(cells.iter().map(|cells| cells.column.name()).unique());
        return Err(Error::new(format!(
            "Each spread belongs to one mean, but {columns} give {} for {means}. Choose a mean, or one \
             variance for each member.",
            cells.len()
        )));
    }
    let is_member_sd =
        roles.has(&MEMBER_VARIANCE) && cells.iter().all(|cells| Name::new(cells.column.name()).is_sd());
    if is_member_sd {
        screen.notices.push(Notice::note(
            "The members' spreads are named as standard deviations, so they are squared.",
        ));
    }
    Ok((cells, !roles.has(&SD) && !is_member_sd))
}

fn read_quantiles<'r>(screen: &mut Screen<'r>) -> Result<Vec<(Level, Cells<'r>)>, Error> {
    let roles = screen.roles;
    let (columns, given): (Vec<&str>, Vec<Option<Level>>) =
        roles.values(&QUANTILE).into_iter().map(quantile_at).unzip();
    let mut quantiles: Vec<(Level, Cells)> = if roles.has(&QUANTILE_LEVEL) {
        let [column] = columns[..] else {
            return Err(Error::new(
                "A long file of quantiles has one column of values. Choose only that one.",
            ));
        };
        let levels =
            screen.layer_names().into_iter().filter_map(|name| Level::of_quantile(name.parse().ok()?));
        levels.zip(screen.layered(roles.find(column)?)?).collect()
    } else {
        let unstated = columns
            .iter()
            .zip(&given)
            .filter(|(_, level)| level.is_none())
            .map(|(column, _)| *column)
            .collect_vec();
        let mut named = quantile_levels(&unstated)
            .ok_or_else(|| {
                Error::new(format!(
                    "The level of {} is not clear from the name. Put each level in its column's name, as in q0.1.",
                    quoted(&unstated)
                ))
            })?
            .into_iter();
        let levels = given.iter().filter_map(|level| level.or_else(|| named.next()));
        levels
            .zip(&columns)
            .map(|(level, column)| Ok((level, screen.cells(roles.find(column)?)?)))
            .collect::<Result<_, Error>>()?
    };
    quantiles.order_by_key(|(level, _)| *level);
    if let Some((level, _)) = quantiles.iter().duplicates_by(|(level, _)| *level).next() {
        return Err(Error::new(format!(
            "Two quantile columns have the level {level}. Put each one's level in its name, as in q0.1."
        )));
    }
    Ok(quantiles)
}

pub(super) fn outermost_pair(quantiles: &[Quantile]) -> Option<Interval> {
    central_intervals(quantiles).next()
}

/// The root of the members' mean variance plus the variance of their means; `None` if it is ever 0.
fn total_sd(means: &[Values], variances: &[Values]) -> Option<Values> {
    let centre = mean_of(means);
    let sd = |case: usize| {
        let present = || means.iter().map(|mean| mean[case]).filter(|mean| !mean.is_nan());
        let between: f64 = present().map(|mean| (mean - centre[case]).powi(2)).sum();
        let within: f64 =
            variances.iter().map(|variance| variance[case]).filter(|value| !value.is_nan()).sum();
        ((between + within) / present().count() as f64).sqrt()
    };
    Some(Arc::new((0..centre.len()).map(sd).collect::<Vec<f64>>())).filter(|sd| sd.iter().all(|&sd| sd > 0.0))
}

/// Says why an ensemble has no standard deviation.
pub(super) fn unanimous(model: &Numeric, ensemble: &Ensemble) -> Option<Notice> {
    (model.sd.is_none() && model.draws.is_none() && ensemble.names.len() > 1).then(|| {
        Notice::warning(
            "On some rows the members agree exactly, and no Gaussian has a spread of 0. So the ensemble’s spread \
             gives no intervals or log loss, though the Uncertainty tab still shows it.",
        )
    })
}
