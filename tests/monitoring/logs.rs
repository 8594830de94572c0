//! Seeded logs.

use plumbline::stats::monitoring::Span;
use plumbline::stats::random::{Generator, generator};
use plumbline::stats::sigmoid;
use rand::RngExt;
use rand_distr::StandardNormal;

/// 2026-01-01.
const FIRST_DAY: i64 = 20_454;

pub fn seconds(day: usize) -> f64 {
    Span::Day.start(FIRST_DAY + day as i64)
}

pub fn date(day: usize) -> String {
    Span::Day.label(seconds(day))
}

/// How many logs a simulation takes: a few, unless `PLUMBLINE_FILES` asks for the full run.
pub fn logs(few: u64) -> u64 {
    std::env::var("PLUMBLINE_FILES").map_or(few, |count| count.parse().unwrap())
}

/// A log whose first column is `date`; `cells` gives the rest of a row from its day.
pub fn log(
    seed: u64,
    header: &str,
    (days, rows_a_day): (usize, usize),
    mut cells: impl FnMut(&mut Generator, usize) -> String,
) -> String {
    let (mut random, mut text) = (generator(seed, "test log"), format!("date,{header}\n"));
    for day in 0..days {
        let date = date(day);
        (0..rows_a_day).for_each(|_| text += &format!("{date},{}\n", cells(&mut random, day)));
    }
    text
}

pub fn normal(random: &mut Generator) -> f64 {
    random.sample(StandardNormal)
}

/// The cells `p,y`, from the model's logit and the true one.
pub fn forecast(random: &mut Generator, predicted: f64, truth: f64) -> String {
    format!("{:.4},{}", sigmoid(predicted), u8::from(random.random_bool(sigmoid(truth))))
}

pub fn with<'a>(more: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    [&[("probability", "p"), ("outcome", "y"), ("time", "date")], more].concat()
}

/// Daily counts with known coverage. The reference's threshold is 0.1, which covers exactly 90% of it;
/// a day is its number of covered rows out of 1,000, or `None` for a day with no rows.
pub fn coverage_log(days: &[Option<u32>]) -> String {
    let reference = "2025-12-31,.1,0,calibration,9001\n2025-12-31,.1,1,calibration,999\n";
    let lines = days.iter().enumerate().filter_map(|(day, covered)| {
        let (date, covered) = (date(day), (*covered)?);
        Some(format!("{date},.1,0,test,{covered}\n{date},.1,1,test,{}\n", 1_000 - covered))
    });
    format!("date,p,y,split,n\n{reference}{}", lines.collect::<String>())
}

pub const COUNTED: [(&str, &str); 3] = [("split", "split"), ("count", "n"), ("window", "day")];
