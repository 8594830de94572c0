//! Columns that belong together, and what their rows have in common.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Fit, Profile, distance};

pub type Family<'a> = Vec<&'a Profile<'a>>;

pub fn columns<'a>(family: &[&Profile<'a>]) -> Vec<&'a crate::table::Column> {
    family.iter().map(|profile| profile.column).collect()
}

pub fn titles<'a>(family: &[&Profile<'a>]) -> Vec<&'a str> {
    family.iter().map(|profile| profile.title()).collect()
}

pub fn those<'a>(family: &[&'a Profile<'a>], test: impl Fn(&Profile) -> bool) -> Family<'a> {
    family.iter().copied().filter(|profile| test(profile)).collect()
}

pub fn holds(family: &[&Profile], column: &Profile) -> bool {
    family.iter().any(|own| own.place == column.place)
}

/// The sets of two or more columns that share a key, in file order.
pub fn families<'a>(
    profiles: &[&'a Profile<'a>],
    key: &dyn Fn(&Profile) -> Option<String>,
) -> Vec<Family<'a>> {
    let mut found = IndexMap::<String, Family>::new();
    for profile in profiles {
        if let Some(key) = key(profile) {
            found.entry(key).or_default().push(profile);
        }
    }
    found.into_values().filter(|family| family.len() > 1).collect()
}

/// Names that differ only in their numbers.
pub fn numbered<'a>(profiles: &[&'a Profile<'a>]) -> Vec<Family<'a>> {
    families(profiles, &|profile| profile.name.is_numbered().then(|| profile.name.pattern()))
}

/// Every way in which names say that columns belong together, each family once.
pub fn by_name<'a>(profiles: &[&'a Profile<'a>]) -> Vec<Family<'a>> {
    let all = [
        families(profiles, &|profile| Some(profile.column.element()?.list.clone())),
        numbered(profiles),
        families(profiles, &|profile| profile.name.words.first().cloned()),
        families(profiles, &|profile| profile.name.words.last().cloned()),
        families(profiles, &|profile| Some(profile.name.words.split_last()?.1.join(" "))),
    ];
    distinct(all.concat())
}

pub fn distinct(families: Vec<Family>) -> Vec<Family> {
    families
        .into_iter()
        .unique_by(|family| family.iter().map(|profile| profile.place).collect_vec())
        .collect()
}

/// Each sampled row's values.
pub fn rows<'a>(family: &'a [&Profile]) -> impl Iterator<Item = Vec<f64>> + 'a {
    let rows = family.iter().map(|profile| profile.numbers.len()).min().unwrap_or(0);
    (0..rows).map(|row| family.iter().map(|profile| profile.numbers[row]).collect())
}

/// The share of the sampled rows, among those where no column is missing, whose values pass a test.
pub fn share_of_rows(family: &[&Profile], test: &dyn Fn(&[f64]) -> bool) -> f64 {
    let complete = rows(family).filter(|values| !values.iter().any(|value| value.is_nan()));
    let (passed, all) =
        complete.fold((0, 0), |(passed, all), row| (passed + usize::from(test(&row)), all + 1));
    passed as f64 / all.max(1) as f64
}

/// Whether the first column mostly lies under the last. Quantiles may cross now and then.
pub fn is_ordered(family: &[&Profile]) -> bool {
    share_of_rows(family, &|values| values.first() <= values.last()) >= 0.75
}

/// The mean of the finite values of each row.
pub fn row_means(family: &[&Profile]) -> Vec<f64> {
    let mean = |mut values: Vec<f64>| {
        values.retain(|value| value.is_finite());
        values.iter().sum::<f64>() / values.len() as f64
    };
    rows(family).map(mean).collect()
}

/// The column that is the mean of the others, if there is one, and those others.
pub fn beside_their_mean<'a>(family: &[&'a Profile<'a>]) -> Option<(&'a Profile<'a>, Family<'a>)> {
    // If one column is the mean of the others, it is also the mean of all.
    let means = row_means(family);
    let gaps = family.iter().map(|profile| distance(&profile.numbers, &means)).collect_vec();
    let typical = gaps.iter().sum::<f64>() / gaps.len() as f64;
    let nearest = gaps.iter().position_min_by(|a, b| a.total_cmp(b))?;
    let mut others = family.to_vec();
    (family.len() > 2 && gaps[nearest] < 0.03 * typical).then(|| (others.remove(nearest), others))
}

/// Whether the columns rise and fall together, as predictions of one thing do.
pub fn go_together(family: &[&Profile]) -> bool {
    let agrees = |(a, b): (&&Profile, &&Profile)| {
        let fit = Fit::of_number(a.trimmed(), b.trimmed());
        fit.is_open() || fit.has_skill()
    };
    family.iter().take(10).tuple_windows().all(agrees)
}
