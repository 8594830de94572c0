//! Guesses the group columns.

use itertools::Itertools;

use super::survey::Survey;
use crate::predictions::labels::Levels;
use crate::predictions::roles::Roles;
use crate::settings::columns::{CONFIDENCE, LOGIT, MEAN, OUTCOME, PROBABILITY, RATING};
use crate::table::Kind;

const MOST_VALUES: usize = 20;

/// Under this many rows, a column's values can take turns along the prediction by luck.
const FEWEST_ROWS_TO_JUDGE: usize = 30;

/// Unused text columns with 2 to 20 values, unless they restate the outcome or the prediction.
pub(super) fn guess(survey: &Survey, roles: &mut Roles) {
    for profile in survey.free(roles) {
        let Some(levels) = profile.levels.as_ref().filter(|levels| levels.filled() > 0) else { continue };
        let varies = levels.names.len() > 1 || levels.filled() < survey.rows.len();
        let is_identifier = levels.names.len() == survey.rows.len() && survey.rows.len() > 3;
        let is_grouping =
            profile.column.kind() == Kind::Text && levels.names.len() <= MOST_VALUES && !is_identifier;
        let is_hard_prediction = profile.is_named_prediction() && profile.is_categorical();
        if is_hard_prediction || varies && restates_outcome(survey, roles, levels) {
            roles.restating.push(profile.title().into());
        } else if varies && is_grouping && !bands_prediction(survey, roles, levels) {
            roles.groups.push(profile.title().into());
        }
    }
}

/// Each of its values goes with one outcome only, and there are too few values for that to be luck.
fn restates_outcome(survey: &Survey, roles: &Roles, levels: &Levels) -> bool {
    let Some(outcomes) = survey.of(roles, &OUTCOME).and_then(|outcome| outcome.levels.as_ref()) else {
        return false;
    };
    let pairs = survey.codes(levels).into_iter().zip(survey.codes(outcomes));
    let pairs = pairs.filter(|&(_, outcome)| outcome != Levels::MISSING).collect_vec();
    let commonest = pairs.iter().counts_by(|(_, outcome)| outcome).into_values().max().unwrap_or(0);
    let distinct = pairs.iter().unique().collect_vec();
    pairs.len() - commonest >= 10
        && distinct.len() * 5 <= survey.sampled.len()
        && distinct.iter().map(|(level, _)| level).all_unique()
}

/// Its values take turns along the prediction, as rating grades or hard labels do.
fn bands_prediction(survey: &Survey, roles: &Roles, levels: &Levels) -> bool {
    let predictions = survey.all_of(roles, &[&PROBABILITY, &LOGIT, &CONFIDENCE, &RATING, &MEAN]);
    let Some(prediction) = predictions.first() else { return false };
    let pairs = survey.codes(levels).into_iter().zip(prediction.numbers.iter().copied());
    let by_level = pairs.filter(|(_, value)| !value.is_nan()).into_grouping_map();
    let ranges =
        by_level.minmax_by(|_, a, b| a.total_cmp(b)).into_values().filter_map(|range| range.into_option());
    let ranges = ranges.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
    // A model that gives each group one fixed probability is still worth checking by group.
    prediction.filled().count() >= FEWEST_ROWS_TO_JUDGE
        && ranges.iter().any(|(low, high)| low < high)
        && ranges.iter().tuple_windows().all(|(below, above)| below.1 <= above.0 && below.0 < above.1)
}
