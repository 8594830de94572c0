//! Seeded files, and what the report finds in them.

use plumbline::report::Context;
use plumbline::report::subgroups::{Slices, survey};
use plumbline::stats::random::{Generator, generator};
use plumbline::stats::sigmoid;
use rand::RngExt;
use rand_distr::StandardNormal;

pub const BINARY: [(&str, &str); 2] = [("probability", "p"), ("outcome", "y")];

pub fn file(
    seed: u64,
    header: &str,
    rows: usize,
    mut line: impl FnMut(&mut Generator, usize) -> String,
) -> String {
    let mut random = generator(seed, "test file");
    (0..rows).fold(format!("{header}\n"), |text, row| text + &line(&mut random, row) + "\n")
}

pub fn normal(random: &mut Generator) -> f64 {
    random.sample(StandardNormal)
}

/// A probability with four decimals, whose logit is normal.
pub fn probability(random: &mut Generator, centre: f64, sd: f64) -> f64 {
    (sigmoid(centre + sd * normal(random)) * 1e4).round() / 1e4
}

pub fn outcome(random: &mut Generator, risk: f64) -> u8 {
    u8::from(random.random::<f64>() < risk)
}

pub fn with<'a>(more: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    [&BINARY[..], more].concat()
}

pub fn flagged_groups(cx: &Context) -> Vec<String> {
    let survey = survey(cx);
    let groups = survey.as_ref().as_ref().unwrap().groups.iter();
    groups.filter(|group| group.assessment.is_flagged()).map(|group| group.conditions.key()).collect()
}

pub fn failures(cx: &Context) -> Vec<String> {
    let survey = survey(cx);
    survey.as_ref().as_ref().unwrap().distinct_failures().iter().map(|group| group.conditions.key()).collect()
}

pub fn confirmed_slices(cx: &Context) -> Vec<String> {
    cx.section::<Slices>().confirmed.iter().map(|slice| slice.conditions.key()).collect()
}
