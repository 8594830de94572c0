//! Guesses the group columns.

use itertools::Itertools;

use super::survey::{Profile, Survey};
use crate::predictions::labels::Levels;
use crate::predictions::roles::Roles;
use crate::settings::columns::{CONFIDENCE, LOGIT, MEAN, OUTCOME, PROBABILITY, RATING};
use crate::table::Kind;

/// Under this many rows, a column can line up with the outcome by luck.
const FEWEST_ROWS_TO_JUDGE: usize = 30;

/// Unused text columns with 2 to 20 values, unless they restate the outcome or the prediction.
pub(super) fn guess(survey: &Survey, roles: &mut Roles) {
    for profile in survey.free(roles) {
        let Some(levels) = profile.levels.as_ref().filter(|levels| !levels.names.is_empty()) else {
            continue;
        };
        let values = levels.names.len() + usize::from(levels.filled() < survey.rows.len());
        let is_text = profile.column.kind() == Kind::Text;
        let is_hard_prediction = profile.is_named_prediction() && profile.is_categorical();
        if is_hard_prediction || values > 1 && restates_outcome(survey, roles, levels) {
            roles.restating.push(profile.title().into());
        } else if is_text
            && values > 1
            && levels.names.len() <= 20
            && !bands_prediction(survey, roles, levels)
        {
            let is_identifier = levels.names.len() == survey.rows.len() && survey.rows.len() > 3;
            roles.groups.extend((!is_identifier).then(|| profile.title().to_owned()));
        }
    }
}

/// Each of its values goes with one outcome only, and there are too few values for that to be luck.
fn restates_outcome(survey: &Survey, roles: &Roles, levels: &Levels) -> bool {
    let Some(outcomes) = survey.of(roles, &OUTCOME).and_then(|outcome| outcome.levels.as_ref()) else {
        return false;
    };
    let pairs = survey
        .codes(levels)
        .zip(survey.codes(outcomes))
        .filter(|&(_, outcome)| outcome != Levels::MISSING)
        .counts();
    let by_outcome = survey.codes(outcomes).filter(|&outcome| outcome != Levels::MISSING).counts();
    let minority = by_outcome.values().sum::<usize>() - by_outcome.values().max().unwrap_or(&0);
    minority >= 10
        && pairs.len() * 5 <= survey.sampled.len()
        && pairs.keys().map(|(level, _)| level).all_unique()
}

/// Its values take turns along the prediction, as rating grades or hard labels do.
fn bands_prediction(survey: &Survey, roles: &Roles, levels: &Levels) -> bool {
    let prediction = [&PROBABILITY, &LOGIT].into_iter().find_map(|key| survey.of(roles, key));
    let Some(Profile { numbers, .. }) = prediction
        .or_else(|| [&CONFIDENCE, &RATING, &MEAN].into_iter().find_map(|key| survey.of(roles, key)))
    else {
        return false;
    };
    let pairs =
        numbers.iter().copied().zip(survey.codes(levels)).filter(|(value, _)| !value.is_nan()).collect_vec();
    let ranges = pairs
        .iter()
        .map(|&(value, level)| (level, value))
        .into_grouping_map()
        .minmax_by(|_, a, b| a.total_cmp(b));
    let ranges = ranges
        .into_values()
        .filter_map(|range| range.into_option())
        .sorted_by(|a, b| a.0.total_cmp(&b.0))
        .collect_vec();
    // A model that gives each group one fixed probability is still worth checking by group.
    pairs.len() >= FEWEST_ROWS_TO_JUDGE
        && ranges.iter().any(|(low, high)| low < high)
        && ranges.iter().tuple_windows().all(|(below, above)| below.1 <= above.0 && below.0 < above.1)
}
