//! Guesses the cluster: an identifier that repeats, with errors that are alike within its values.

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;
use std::sync::Arc;

use super::groups::{is_topic, restates_outcome};
use crate::Choice;
use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::family::{columns, titles};
use crate::predictions::guess::evidence::{Grade, Profile, Survey};
use crate::predictions::labels::Levels;
use crate::predictions::read::{case_count, case_ids, cluster_ids};
use crate::predictions::roles::{Notice, Roles, quoted};
use crate::settings::columns::*;
use crate::stats::{part_of, quantile_cuts};
use crate::table::Kind;

const INDIVIDUALS: &str = "patient subject participant person user customer client borrower obligor account \
     household student speaker mrn pid";
/// Whole numbers under these names are codes.
const PLACES: &str = "hospital site centre center clinic practice ward school classroom store shop branch plant station county \
 district city zip zipcode postcode cluster batch team firm company";
/// With fewer values a column is a group, unless it is named for individuals.
const FEWEST_VALUES: u32 = 21;
const FEWEST_NUMBERS: usize = 100;
const FEWEST_INDIVIDUALS: u32 = 5;
/// Any other column of many names may be a feature that the model neglects, unless errors go together this closely.
const CORRELATION_IF_UNNAMED: f64 = 0.04;
const NEARLY_SETTLED: f64 = 0.7;
const LIKE_PREDICTIONS: f64 = 0.4;
const MOST_UNNAMED: usize = 4;
const MOST_IN_A_NAME: usize = 8;
const MOST_PARTS_DROPPED: usize = 3;
const MOST_LABELS_TRIED: usize = 4;
const FEWEST_CAMPAIGNS: usize = 40;
const MOST_ROWS: usize = 20_000;
const FEWEST_COPIES: usize = 200;
const FEWEST_RELOADED: usize = 30;
const STRATA: usize = 10;
/// One-sided 1%.
const BEYOND_CHANCE: f64 = 2.33;
const DESIGN_EFFECT_THAT_MATTERS: f64 = 1.1;

pub fn guess(reading: &Candidate, survey: &Survey, roles: &mut Roles) {
    // In a long file, one case has many rows.
    if !roles.is_open(&CLUSTER)
        || roles.has_any(&[&MEMBER_ID, &CLASS_ID])
        || roles.is_long_forecast()
        || roles.has_trials()
    {
        return;
    }
    let is_named =
        |column: &Profile| column.name.ends_with("id uuid key") || column.name.ends_with(INDIVIDUALS);
    let named = survey.free_where(roles, |column| is_named(column) && repeats(column, survey));
    let is_many =
        |own: &Profile| (FEWEST_VALUES as usize..=survey.table.rows() / 2).contains(&own.level_count());
    let is_code = |own: &Profile| {
        own.is_whole()
            && (own.name.ends_with(PLACES)
                || (own.name.has(PLACES) || own.name.has(INDIVIDUALS) || own.name.has("loan policy"))
                    && own.name.ends_with("code no nr number"))
    };
    let on_sample = std::cell::LazyCell::new(|| errors(reading, survey.sampled, survey, roles));
    // Shuffled rows show an entity's number by the errors that go with it.
    let settles_errors = |own: &Profile| {
        own.has_over(FEWEST_NUMBERS)
            && on_sample.as_ref().is_some_and(|[errors, _]| {
                likeness(&case_ids(&[own.column], survey.sampled), errors, LIKE_PREDICTIONS).is_some()
            })
    };
    let could_be_code = |own: &Profile| {
        own.is_whole()
            && own.naming.prediction == Grade::Silent
            && own.naming.outcome == Grade::Silent
            && (comes_in_runs(own, survey) || settles_errors(own))
    };
    let others = survey.free_where(roles, |own| {
        (own.column.kind() == Kind::Text || is_code(own) || could_be_code(own))
            && !is_named(own)
            && !own.name.has("label labels tags response reply completion answer note notes comment comments remarks reason explanation feedback")
    });
    let others = others.into_iter().filter(|own| repeats(own, survey) && is_many(own)).take(MOST_UNNAMED);
    let all = || (0..survey.table.rows() as u32).collect_vec();
    let effects =
        named.into_iter().chain(others).filter(|own| !is_topic(own, reading)).filter_map(|column| {
            let least = if is_named(column) { 0.0 } else { CORRELATION_IF_UNNAMED };
            let fewest = if column.name.has(INDIVIDUALS) { FEWEST_INDIVIDUALS } else { FEWEST_VALUES };
            let ids = Some(cluster_ids(column.column, &all()))
                .filter(|ids| column.fullness() >= 0.5 && ids.iter().any(|&id| id + 1 >= fewest))?;
            if least > 0.0 && !comes_in_runs(column, survey) && came_afterwards(&ids, reading, survey, roles)?
            {
                return None;
            }
            Some((column.title(), design_effect(&ids, least, reading, survey, roles)?))
        });
    let Some((name, _)) = effects.max_by(|a, b| a.1.total_cmp(&b.1)) else {
        let found = within_file_names(reading, survey, roles)
            .or_else(|| reloaded(reading, roles))
            .or_else(|| with_one_outcome(reading, survey, roles))
            .or_else(|| resampled(reading, survey, roles));
        return found.unwrap_or_else(|| copies(reading, survey, roles));
    };
    roles.assign(&CLUSTER, [name]);
    let text = format!(
        "Rows with the same “{name}” have like errors, so tests and intervals take them as one cluster."
    );
    announce(text, roles);
}

/// Slices, frames and patches are named for what they were cut from, as `patient12_slice03.png` is.
fn within_file_names(reading: &Candidate, survey: &Survey, roles: &mut Roles) -> Option<()> {
    let is_named = |own: &Profile| {
        own.column.kind() == Kind::Text
            && own.name.has("file filename filepath fname path image img slide patch tile frame clip")
    };
    let column = *survey
        .free_where(roles, is_named)
        .first()
        .filter(|_| reading.kind == PredictionKind::Binary || reading.is_number())?;
    let start = |row: usize, dropped: usize| {
        let name = column.column.text(row);
        name[..name.rmatch_indices(['_', '-', '/', '\\']).nth(dropped).map_or(name.len(), |(at, _)| at)]
            .to_owned()
    };
    let effect = |dropped: usize| {
        let starts = survey.sampled.iter().map(|&row| start(row as usize, dropped)).unique().count();
        (starts >= FEWEST_VALUES as usize && starts < survey.sampled.len()).then_some(())?;
        let mut seen = FxHashMap::default();
        let id = |row| {
            let next = seen.len() as u32;
            *seen.entry(start(row, dropped)).or_insert(next)
        };
        let ids = (0..survey.table.rows()).map(id).collect_vec();
        // A start that very many rows have names a class or a source.
        let largest = sizes(&ids).into_iter().max()?;
        (10 * largest <= ids.len()).then_some(())?;
        Some((dropped, design_effect(&ids, CORRELATION_IF_UNNAMED, reading, survey, roles)?))
    };
    let (dropped, _) = (0..MOST_PARTS_DROPPED).filter_map(effect).max_by(|a, b| a.1.total_cmp(&b.1))?;
    let name = format!("(start of {})", column.title());
    roles.set_table(Arc::new(
        roles.table.with_column(&name, (0..survey.table.rows()).map(|row| start(row, dropped))),
    ));
    roles.restating.push(name.clone());
    roles.clustered_by = vec![name];
    announce(
        format!(
            "Rows whose “{}” starts alike, as with “{}”, have like errors, so tests and intervals take them as one cluster.",
            column.title(),
            start(0, dropped)
        ),
        roles,
    );
    Some(())
}

/// A race or a game may be named by several columns together, and be forecast many times before its one outcome.
fn with_one_outcome(reading: &Candidate, survey: &Survey, roles: &mut Roles) -> Option<()> {
    let outcomes = reading.outcome.first().filter(|_| !reading.is_number())?.codes();
    let could_name = |own: &Profile| {
        (own.column.kind() == Kind::Text && repeats(own, survey) || own.name.ends_with("year season"))
            && own.naming.prediction <= Grade::Silent
            && !own.is_constant()
            && !restates_outcome(own, &outcomes)
    };
    let names = survey.free_where(roles, could_name).into_iter().take(MOST_IN_A_NAME).collect_vec();
    let (codes, mut seen) = (
        names.iter().map(|own| own.codes()).filter(|own| !own.is_empty()).collect_vec(),
        FxHashMap::default(),
    );
    let mut known = outcomes.iter().enumerate().filter(|(_, outcome)| **outcome != Levels::MISSING);
    let is_settled = known.all(|(row, outcome)| {
        *seen.entry(codes.iter().map(|own| own[row]).collect_vec()).or_insert(outcome) == outcome
    });
    (is_settled && names.len() > 1 && (FEWEST_VALUES as usize..outcomes.len() / 3).contains(&seen.len()))
        .then_some(())?;
    let ids = case_ids(&columns(&names), &(0..survey.table.rows() as u32).collect_vec());
    design_effect(&ids, CORRELATION_IF_UNNAMED, reading, survey, roles)
        .filter(|_| came_afterwards(&ids, reading, survey, roles) == Some(false))?;
    roles.clustered_by = titles(&names).into_iter().map(String::from).collect();
    announce(
        format!(
            "Rows with the same {} have one outcome, so tests and intervals take them as one cluster.",
            quoted(&roles.clustered_by)
        ),
        roles,
    );
    Some(())
}

/// Repeated cross-validation predicts every case equally often, so each outcome comes a multiple of that many times.
fn resampled(reading: &Candidate, survey: &Survey, roles: &mut Roles) -> Option<()> {
    let outcome =
        reading.outcome.first().filter(|own| reading.is_number() && own.has_over(FEWEST_NUMBERS))?;
    let counts_rounds =
        |own: &Profile| own.name.has("fold repeat repetition rep resample run iteration iter split");
    (!roles.has_any(&[&MODEL, &COUNT, &LEAD]) && survey.profiles.iter().any(counts_rounds)).then_some(())?;
    let counts = sizes(&case_ids(&[outcome.column], &(0..survey.table.rows() as u32).collect_vec()));
    let times =
        *counts.iter().min().filter(|&&least| least > 1 && counts.iter().all(|own| own % least == 0))?;
    roles.clustered_by = vec![outcome.title().into()];
    let text = format!(
        "Each value of “{}” comes {times} times, or a multiple of that, as in repeated cross-validation. Tests and intervals count its rows as one case.",
        outcome.title()
    );
    announce(text, roles);
    Some(())
}

/// How many rows have each id.
fn sizes(ids: &[u32]) -> Vec<usize> {
    let mut sizes = vec![0; ids.iter().max().map_or(0, |&last| last as usize + 1)];
    ids.iter().for_each(|&id| sizes[id as usize] += 1);
    sizes
}

fn announce(text: String, roles: &mut Roles) {
    roles
        .notices
        .push(Notice::note(text).or(Choice::new("Take the rows as independent", [(CLUSTER.name, "")])));
}

/// Where a join has repeated rows, a prediction of many digits tells the cases apart: it never recurs with another outcome.
fn copies(reading: &Candidate, survey: &Survey, roles: &mut Roles) {
    let (score, Some(outcome)) = (reading.columns[0], reading.outcome.first()) else { return };
    let rows = (0..survey.table.rows().min(MOST_ROWS) as u32).collect_vec();
    if roles.has_any(&[&MODEL, &COUNT, &LEAD]) || !score.has_over(100) || !repeats(score, survey) {
        return;
    }
    let counts = [&[score.column][..], &[score.column, outcome.column]].map(|key| case_count(key, &rows));
    let repeated = rows.len() - counts[0];
    // Rare events agree by chance, so many of the repeats must be of the rarer outcome.
    let is_varied = outcome.sides().is_none_or(|sides| {
        (0.05..0.95).contains(
            &(sides.values.iter().filter(|y| **y == 1.0).count() as f64 / sides.values.len() as f64),
        )
    });
    // One value that very many rows have, as 0 at night, is no case.
    let is_spread = || sizes(&case_ids(&[score.column], &rows)).iter().all(|size| 20 * size <= rows.len());
    if counts[0] == counts[1]
        && 5 * repeated > rows.len()
        && repeated >= FEWEST_COPIES
        && is_varied
        && is_spread()
    {
        roles.clustered_by = vec![score.title().into(), outcome.title().into()];
        let text = format!(
            "Many rows repeat another's “{}” and its outcome exactly, as after a join. Tests and intervals count each case once.",
            score.title()
        );
        announce(text, roles);
    }
}

/// A load that is tried again repeats some rows of a log, down to their time. So few may lie anywhere, so rows are
/// sampled by their prediction, which keeps copies together.
fn reloaded(reading: &Candidate, roles: &mut Roles) -> Option<()> {
    let (score, outcome, time) = (reading.columns[0], reading.outcome.first()?, roles.column(&TIME)?);
    (score.has_over(FEWEST_NUMBERS) && !roles.has_any(&[&MODEL, &COUNT, &LEAD, &ORIGIN])).then_some(())?;
    let values = score.column.numbers(&roles.settings).ok()?.values;
    let step = values.len().div_ceil(MOST_ROWS) as u64;
    // Floors and caps are whole or short numbers, and are shared by chance.
    let is_taken = |value: &f64| {
        (value * 100.0).fract() != 0.0
            && !value.is_nan()
            && (FxBuildHasher.hash_one(value.to_bits()) >> 8).is_multiple_of(step)
    };
    let rows = values.iter().positions(is_taken).map(|row| row as u32).take(2 * MOST_ROWS).collect_vec();
    let key = [score.column, time, outcome.column];
    let ids = case_ids(&key, &rows);
    let mut seen = sizes(&ids);
    let conflicts = seen.len() - case_count(&key[..2], &rows);
    let repeated = rows
        .iter()
        .zip(&ids)
        .filter(|(_, id)| std::mem::take(&mut seen[**id as usize]) > 1)
        .map(|(row, _)| *row)
        .collect_vec();
    // Rows that share a prediction by chance would differ in their outcomes more often than both have a rare one.
    let rarer = repeated.len() - sizes(&case_ids(&key[2..], &repeated)).into_iter().max()?;
    (case_count(&key[..1], &repeated) >= FEWEST_RELOADED && rarer > 2 * conflicts.max(1)).then_some(())?;
    let names = key.map(|own| own.name().to_owned()).to_vec();
    let text = format!(
        "Some rows repeat another's {} exactly, as after a second load. Tests and intervals count each case once.",
        quoted(&names)
    );
    roles.clustered_by = names;
    announce(text, roles);
    Some(())
}

/// From the sampled rows and the next of each, so that a unique identifier is never read whole.
fn repeats(column: &Profile, survey: &Survey) -> bool {
    let rows = survey.sampled.iter().flat_map(|&row| [row as usize, row as usize + 1]).dedup();
    let mut seen = FxHashSet::default();
    rows.filter(|&row| row < survey.table.rows()).any(|row| !seen.insert(column.column.text(row)))
}

/// The factor by which these clusters raise the variance of the mean error, or of a stated coverage, if it is beyond
/// chance and matters. `least` is the correlation within clusters that it takes.
fn design_effect(
    ids: &[u32],
    least: f64,
    reading: &Candidate,
    survey: &Survey,
    roles: &Roles,
) -> Option<f64> {
    let all = (0..survey.table.rows() as u32).collect_vec();
    let count = ids.iter().max()? + 1;
    let step = (all.len().div_ceil(MOST_ROWS) as u32).min(count.div_ceil(100));
    let models = roles.column(&MODEL).map(|model| case_ids(&[model], &all));
    let is_taken = |&row: &u32| {
        ids[row as usize].is_multiple_of(step) && models.as_ref().is_none_or(|own| own[row as usize] == 0)
    };
    let rows = all.iter().copied().filter(is_taken).collect_vec();
    let [mut errors, predicted] = errors(reading, &rows, survey, roles)?;
    let ids = rows.iter().map(|&row| ids[row as usize]).collect_vec();
    let of_mean = likeness(&ids, &errors, least);
    if !reading.is_number() {
        // The two sides of one game err in opposite ways, which cancels in the mean and doubles in the slope.
        errors.iter_mut().zip(predicted).for_each(|(error, own)| *error *= own.signum());
        return of_mean.or_else(|| likeness(&ids, &errors, NEARLY_SETTLED));
    }
    if reading.columns.len() == 1 {
        return of_mean;
    }
    let sizes = errors.iter().map(|error| error.abs()).filter(|size| size.is_finite()).collect_vec();
    let usual = sizes.iter().sum::<f64>() / sizes.len() as f64;
    errors.iter_mut().for_each(|error| *error = error.abs() - usual);
    of_mean.or_else(|| likeness(&ids, &errors, CORRELATION_IF_UNNAMED))
}

/// Whether most rows have the value of the row before, as one entity's visits do, and a feature's values do not.
fn comes_in_runs(column: &Profile, survey: &Survey) -> bool {
    let rows = survey
        .sampled
        .iter()
        .map(|&row| row as usize)
        .filter(|&row| row > 0)
        .step_by(survey.sampled.len().div_ceil(400));
    let (same, all) = rows.fold((0, 0), |(same, all), row| {
        (same + usize::from(column.column.text(row) == column.column.text(row - 1)), all + 1)
    });
    5 * same > 2 * all
}

/// A column that settles the outcome and says little of the prediction, as a match's score does, came afterwards.
fn came_afterwards(ids: &[u32], reading: &Candidate, survey: &Survey, roles: &Roles) -> Option<bool> {
    let [errors, predicted] = errors(reading, survey.sampled, survey, roles)?;
    let ids = survey.sampled.iter().map(|&row| ids[row as usize]).collect_vec();
    Some(
        likeness(&ids, &errors, NEARLY_SETTLED).is_some()
            && likeness(&ids, &predicted, LIKE_PREDICTIONS).is_none(),
    )
}

fn likeness(ids: &[u32], errors: &[f64], least: f64) -> Option<f64> {
    let mut sums = vec![[0.0; 4]; *ids.iter().max()? as usize + 1];
    for (&id, error) in ids.iter().zip(errors).filter(|(_, error)| error.is_finite()) {
        let terms = [*error, error.powi(2), error.powi(4), 1.0];
        sums[id as usize].iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    }
    // One value whose rows are far off is a weak group, which a cluster would hide.
    let offset = |own: &[f64; 4]| own[0] * own[0] / own[3].max(1.0);
    let furthest = sums.iter().position_max_by(|a, b| offset(a).total_cmp(&offset(b)))?;
    if sums.len() >= FEWEST_VALUES as usize && 2.0 * offset(&sums[furthest]) > sums.iter().map(offset).sum() {
        sums.swap_remove(furthest);
    }
    // The sum of products over pairs within clusters, and its variance if the errors were independent.
    let total = |term: fn(&[f64; 4]) -> f64| sums.iter().map(term).sum::<f64>();
    let (pairs, variance) =
        (total(|own| own[0] * own[0] - own[1]), total(|own| 2.0 * (own[1] * own[1] - own[2])));
    let effect = 1.0 + pairs / total(|own| own[1]);
    let correlation = (effect - 1.0) * total(|own| own[3]) / total(|own| own[3] * (own[3] - 1.0));
    (pairs > BEYOND_CHANCE * variance.sqrt() && effect > DESIGN_EFFECT_THAT_MATTERS && correlation > least)
        .then_some(effect)
}

/// Each row's outcome, less what is usual for like predictions. That needs neither the scale nor the positive class.
/// Beside it is the prediction, less its mean.
fn errors(reading: &Candidate, rows: &[u32], survey: &Survey, roles: &Roles) -> Option<[Vec<f64>; 2]> {
    let on_rows = |own: &Profile| {
        let numbers = own.column.numbers(&roles.settings).ok().filter(|_| own.has_numbers())?;
        Some(rows.iter().map(|&row| numbers.values[row as usize]).collect_vec())
    };
    let (outcome, label) = (*reading.outcome.first()?, survey.of(roles, &PREDICTED));
    let predicted =
        reading.columns.iter().find_map(|own| on_rows(own)).unwrap_or_else(|| vec![0.0; rows.len()]);
    let values = if reading.is_number() {
        on_rows(outcome)?.iter().zip(&predicted).map(|(y, predicted)| y - predicted).collect_vec()
    } else {
        let levels = outcome.levels()?;
        let value = |&row: &u32| match label {
            _ if outcome.column.is_missing(row as usize) => f64::NAN,
            Some(label) => f64::from(label.column.text(row as usize) == outcome.column.text(row as usize)),
            None => f64::from(levels.at(row) % 2),
        };
        rows.iter().map(value).collect_vec()
    };
    let cuts = quantile_cuts(predicted.iter().copied().filter(|value| value.is_finite()), STRATA);
    let mut strata = vec![(0.0, 0.0); cuts.len() + 1];
    for (value, &predicted) in values.iter().zip(&predicted).filter(|(value, _)| value.is_finite()) {
        let (sum, count) = &mut strata[part_of(&cuts, predicted)];
        (*sum, *count) = (*sum + value, *count + 1.0);
    }
    let usual = predicted.iter().map(|&predicted| strata[part_of(&cuts, predicted)]);
    let errors = values.iter().zip(usual).map(|(value, (sum, count))| value - sum / count).collect();
    let finite = predicted.iter().filter(|value| value.is_finite());
    let centre = finite.clone().sum::<f64>() / finite.count() as f64;
    Some([errors, predicted.iter().map(|value| value - centre).collect()])
}

/// Some labels may belong to the patient, though the first belongs to the image.
pub fn by_other_labels(reading: &Candidate, survey: &Survey, roles: &mut Roles) {
    let labels =
        reading.columns.iter().zip(&reading.outcome).filter(|_| reading.kind == PredictionKind::Labels);
    for (&score, &outcome) in labels.skip(1).take(MOST_LABELS_TRIED) {
        if roles.clustered_by.is_empty() {
            guess(
                &Candidate { columns: vec![score], outcome: vec![outcome], ..reading.clone() },
                survey,
                roles,
            );
        }
    }
}

/// Where each row of trials has a prediction of its own, as a campaign has, its true rate may scatter around that. Its
/// trials then err together.
pub fn rows_of_trials(reading: &Candidate, survey: &Survey, roles: &mut Roles) -> Option<()> {
    let (score, events, trials) = (reading.columns[0], *reading.outcome.first()?, survey.of(roles, &TRIALS)?);
    (roles.is_open(&CLUSTER)
        && events.is_whole()
        && score.has_over(FEWEST_CAMPAIGNS.max(score.numbers.len() / 2)))
    .then_some(())?;
    let square = |((p, events), trials): ((&f64, &f64), &f64)| {
        (events - p * trials).powi(2) / (trials * p * (1.0 - p))
    };
    let squares = reading
        .centre
        .iter()
        .zip(&events.numbers)
        .zip(&trials.numbers)
        .map(square)
        .filter(|own| own.is_finite())
        .collect_vec();
    // Half of such squares are under 0.455, if trials are independent.
    let over = squares.iter().filter(|own| **own > 0.455).count() as f64 - squares.len() as f64 / 2.0;
    (over > (squares.len() as f64).sqrt() && squares.iter().sum::<f64>() > 2.0 * squares.len() as f64)
        .then_some(())?;
    roles.clustered_by = [score, trials].map(|own| own.title().to_owned()).into();
    announce("The rows’ rates scatter more than independent trials would, so tests and intervals take each row as one cluster.".into(), roles);
    Some(())
}
