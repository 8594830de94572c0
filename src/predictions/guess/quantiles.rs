//! Guesses quantile columns: one for each level, or a long file with a row for each.

use itertools::Itertools;

use super::bounds::is_bound;
use super::family::{Family, families, is_ordered, share_of_rows, titles};
use super::profile::Profile;
use super::survey::Survey;
use crate::predictions::names::{Name, around_number, quantile_levels};
use crate::predictions::roles::Roles;
use crate::settings::columns::{QUANTILE, QUANTILE_LEVEL};

/// Forecast hubs write a row for each level.
pub(super) fn long(survey: &Survey, roles: &mut Roles) -> bool {
    let Some(levels) = survey.of(roles, &QUANTILE_LEVEL).or_else(|| level_column(survey, roles)) else {
        return false;
    };
    let numbers = survey.numbers_where(roles, |profile| profile.title() != levels.title());
    let plain = numbers.iter().find(|profile| profile.name.is("value values"));
    let Some(values) = plain.or(numbers.iter().find(|profile| profile.is_named_prediction())) else {
        return false;
    };
    roles.assign(&QUANTILE_LEVEL, [levels.title()]);
    roles.assign(&QUANTILE, [values.title()]);
    roles.has(&QUANTILE)
}

/// Finds the column of levels for one column of values that the user named.
pub(super) fn complete(survey: &Survey, roles: &mut Roles) {
    let given = roles.values(&QUANTILE);
    if given.len() == 1 && quantile_levels(&given).is_none() {
        roles.assign(&QUANTILE_LEVEL, level_column(survey, roles).map(Profile::title));
    }
}

fn level_column<'a>(survey: &'a Survey, roles: &Roles) -> Option<&'a Profile<'a>> {
    survey.find_for(roles, &QUANTILE_LEVEL, |profile| {
        profile.name.is("quantile quantiles quantilelevel level tau q outputtypeid percentile")
            && profile.level_count() <= survey.rows.len() / 2
            && (profile.share(|level| level > 0.0 && level < 1.0) > 0.5 || profile.name.is("percentile"))
    })
}

/// A numbered family whose names do not say "quantile", but which rises with its numbers in every row.
pub(super) fn ordered<'a>(numbers: &[&'a Profile<'a>], roles: &mut Roles) -> bool {
    let unmarked = |profile: &Profile| {
        let (before, _, after) = around_number(profile.title()).filter(|_| stem(profile).is_none())?;
        (!is_bound(&profile.name)).then(|| format!("{before}#{after}"))
    };
    let rises = |family: &Family<'a>| {
        let rising = quantile_levels(&titles(family))?.into_iter().zip(family.clone());
        let (levels, columns): (Vec<_>, Vec<_>) = rising.sorted_by_key(|(level, _)| *level).unzip();
        let (lowest, highest) = (levels[0], levels[levels.len() - 1]);
        // Running totals, such as `spent_30` to `spent_90`, rise too.
        let is_forecast =
            lowest == highest.complement() || columns[0].is_named_prediction() && highest.value() >= 0.5;
        (is_forecast && share_of_rows(&columns, |values| values.is_sorted()) > 0.95).then_some(columns)
    };
    let found = families(numbers, unmarked).iter().find_map(rises);
    roles.assign(&QUANTILE, found.and_then(|family| with_levels(family, None)).unwrap_or_default());
    roles.has(&QUANTILE)
}

pub(super) fn wide<'a>(numbers: &[&'a Profile<'a>], roles: &mut Roles) -> bool {
    // A survey calls its answers q1, q2 and so on.
    let is_answer =
        |profile: &Profile| profile.is_whole() && profile.level_count() <= 11 && profile.numbers.len() > 20;
    let alone = numbers
        .iter()
        .filter(|profile| stem(profile).is_some() && profile.name.has("q quantile") && !is_answer(profile));
    let mut all = families(numbers, stem).into_iter().chain(alone.map(|profile| vec![*profile]));
    let median = numbers.iter().copied().find(|profile| profile.name.has("median"));
    roles.assign(&QUANTILE, all.find_map(|family| with_levels(family, median)).unwrap_or_default());
    roles.has(&QUANTILE)
}

/// The settings `COLUMN@LEVEL`, if the values rise with the levels that the names state.
fn with_levels<'a>(mut family: Family<'a>, median: Option<&'a Profile<'a>>) -> Option<Vec<String>> {
    let has_middle = quantile_levels(&titles(&family))?.iter().any(|level| *level == level.complement());
    family.extend(median.filter(|_| !has_middle));
    let levels = quantile_levels(&titles(&family))?;
    let rising = levels.into_iter().zip(family).sorted_by_key(|(level, _)| *level).collect_vec();
    let settings = rising.iter().map(|(level, profile)| format!("{}@{level}", profile.title()));
    is_ordered(&rising.iter().map(|(_, profile)| *profile).collect_vec()).then(|| settings.collect())
}

/// What stands around the level in a quantile's name.
pub(super) fn stem(profile: &Profile) -> Option<String> {
    let (before, number, after) = around_number(profile.title())?;
    let is_fraction = number.starts_with("0.") || number.starts_with('.');
    let is_marked = Name::new(before).ends_with("q p quantile quant pct percentile perc tau")
        || after.starts_with('%')
        || Name::new(after).has("th quantile percentile");
    (is_marked || is_fraction).then(|| format!("{before}#{after}").to_lowercase())
}
