//! Columns that belong together, and what their rows have in common.

use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;

use super::profile::{Profile, distance};

pub(super) type Family<'a> = Vec<&'a Profile<'a>>;

pub(super) fn titles<'a>(family: &[&Profile<'a>]) -> Vec<&'a str> {
    family.iter().map(|profile| profile.title()).collect()
}

pub(super) fn those<'a>(family: &[&'a Profile<'a>], test: impl Fn(&Profile) -> bool) -> Family<'a> {
    family.iter().copied().filter(|profile| test(profile)).collect()
}

/// The sets of two or more columns that share a key, largest first and otherwise in file order.
pub(super) fn families<'a>(
    profiles: &[&'a Profile<'a>],
    key: impl Fn(&Profile) -> Option<String>,
) -> Vec<Family<'a>> {
    let mut found = IndexMap::<String, Family>::new();
    for profile in profiles {
        if let Some(key) = key(profile) {
            found.entry(key).or_default().push(profile);
        }
    }
    let several = found.into_values().filter(|family| family.len() > 1);
    several.sorted_by_key(|family| Reverse(family.len())).collect()
}

/// Names that differ only in their numbers.
pub(super) fn numbered<'a>(profiles: &[&'a Profile<'a>]) -> Vec<Family<'a>> {
    families(profiles, |profile| profile.name.is_numbered().then(|| profile.name.pattern()))
}

pub(super) fn by_first_word<'a>(profiles: &[&'a Profile<'a>]) -> Vec<Family<'a>> {
    families(profiles, |profile| profile.name.words.first().cloned())
}

fn sampled_rows<'a>(family: &'a [&Profile]) -> impl Iterator<Item = Vec<f64>> + 'a {
    let rows = family.iter().map(|profile| profile.numbers.len()).min().unwrap_or(0);
    (0..rows).map(|row| family.iter().map(|profile| profile.numbers[row]).collect())
}

/// The share of the sampled rows, among those where no column is missing, whose values pass a test.
pub(super) fn share_of_rows(family: &[&Profile], test: impl Fn(&[f64]) -> bool) -> f64 {
    let complete = sampled_rows(family).filter(|values| !values.iter().any(|value| value.is_nan()));
    let results = complete.map(|values| test(&values)).collect_vec();
    results.iter().filter(|&&passed| passed).count() as f64 / results.len().max(1) as f64
}

/// Whether the first column mostly lies under the last. Quantiles may cross now and then.
pub(super) fn is_ordered(family: &[&Profile]) -> bool {
    share_of_rows(family, |values| values.first() <= values.last()) >= 0.75
}

pub(super) fn row_means(family: &[&Profile]) -> Vec<f64> {
    sampled_rows(family).map(|values| values.iter().sum::<f64>() / values.len() as f64).collect()
}

/// The column that is the mean of the others, if there is one, and those others.
pub(super) fn beside_their_mean<'a>(family: &[&'a Profile<'a>]) -> Option<(&'a Profile<'a>, Family<'a>)> {
    // If one column is the mean of the others, it is also the mean of all.
    let means = row_means(family);
    let gaps = family.iter().map(|profile| distance(&profile.numbers, &means)).collect_vec();
    let typical = gaps.iter().sum::<f64>() / gaps.len() as f64;
    let nearest = gaps.iter().position_min_by(|a, b| a.total_cmp(b))?;
    let mut others = family.to_vec();
    (family.len() > 2 && gaps[nearest] < 0.03 * typical).then(|| (others.remove(nearest), others))
}
