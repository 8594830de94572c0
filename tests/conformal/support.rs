//! Simulated files, and reading what a report gives back.

use std::collections::HashMap;

use itertools::Itertools;
use plumbline::report::Context;
use plumbline::stats::random::Generator;
use plumbline::stats::{Level, softmax};
use plumbline::view::{Action, Block, Finding, Tab};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::common;

pub type Pairs<'a> = &'a [(&'a str, &'a str)];

pub fn level(value: f64) -> Level {
    Level::new(value).unwrap()
}

pub fn normal(random: &mut Generator) -> f64 {
    random.sample(StandardNormal)
}

pub fn file(header: &str, rows: usize, line: impl FnMut(usize) -> String) -> String {
    format!("{header}\n{}\n", (0..rows).map(line).join("\n"))
}

pub fn side(is_calibration: bool) -> &'static str {
    if is_calibration { "calibration" } else { "test" }
}

pub fn sample_text(key: &str) -> String {
    std::fs::read_to_string(format!("{}/public/samples/{key}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A sample whose rows are calibration and test rows in turn, a split that other tools can repeat.
pub fn alternating(key: &str, pairs: Pairs) -> Context {
    let text = sample_text(key);
    let lines = text.lines().collect_vec();
    let line = |row: usize| format!("{},{}", lines[row + 1], side(row.is_multiple_of(2)));
    common::context(&file(&format!("{},split", lines[0]), lines.len() - 1, line), pairs)
}

/// Rows alternate between the groups "easy" and "hard".
pub fn group(row: usize) -> &'static str {
    ["easy", "hard"][row % 2]
}

/// Eight classes from an overconfident model that is much worse on the hard group.
pub fn classes(random: &mut Generator, calibration: usize, test: usize) -> String {
    let header = (0..8).map(|class| format!("logit_{class},")).join("") + "label,kind,split";
    file(&header, calibration + test, |row| {
        let label = row / 2 % 8;
        let signal = |class| if class == label { [3.0, 0.5][row % 2] } else { 0.0 };
        let logits = (0..8).map(|class| format!("{:.9}", 2.0 * (signal(class) + normal(random)))).join(",");
        format!("{logits},{label},{},{}", group(row), side(row < calibration))
    })
}

/// As [`classes`], but each row is drawn independently, so that calibration and test rows are exchangeable.
pub fn drawn_classes(random: &mut Generator, calibration: usize, test: usize) -> String {
    file("logit_0,logit_1,logit_2,label,split", calibration + test, |row| {
        let logits = [0; 3].map(|_| 2.0 * normal(random));
        let mut truth = logits.map(|logit| logit / 2.0);
        softmax(&mut truth);
        let luck: f64 = random.random();
        let label = usize::from(luck > truth[0]) + usize::from(luck > truth[0] + truth[1]);
        format!("{},{label},{}", logits.iter().join(","), side(row < calibration))
    })
}

/// A biased model of skewed errors, with spreads that are too small and do not know of the hard group.
pub fn numbers(random: &mut Generator, calibration: usize, test: usize, hardness: f64) -> String {
    file("y,mean,sd,q10,q90,kind,split", calibration + test, |row| {
        let (mean, sd) = (10.0 * normal(random), random.random_range(0.5..2.0));
        let y = mean + sd * [1.0, hardness][row % 2] * normal(random).exp();
        format!("{y},{mean},{sd},{},{},{},{}", mean - sd, mean + sd, group(row), side(row < calibration))
    })
}

/// Gaussian outcomes `bias` above the mean, with errors `factor` times the stated standard deviation.
pub fn gaussian(random: &mut Generator, rows: usize, bias: f64, factor: f64) -> String {
    file("y,mean,sd", rows, |_| {
        let (mean, sd) = (10.0 * normal(random), random.random_range(0.5..2.0));
        format!("{:.6},{mean:.6},{sd:.6}", mean + bias + factor * sd * normal(random))
    })
}

/// The mean of some trials, and its standard error.
pub fn mean_and_error(trials: &[f64]) -> (f64, f64) {
    let count = trials.len() as f64;
    let mean = trials.iter().sum::<f64>() / count;
    (mean, (trials.iter().map(|trial| (trial - mean).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt())
}

pub fn download(cx: &Context, name: &str) -> String {
    plumbline::export::download(cx, name).unwrap().text
}

pub fn downloaded_rows(cx: &Context, name: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(download(cx, name).as_bytes()).deserialize().try_collect().unwrap()
}

pub fn findings(cx: &Context, tab: Tab) -> Vec<Finding> {
    let blocks = common::panels(cx, tab).into_iter().flat_map(|panel| panel.blocks);
    blocks
        .filter_map(|block| if let Block::Finding(finding) = block { Some(finding) } else { None })
        .collect()
}

#[track_caller]
pub fn finding(cx: &Context, tab: Tab, words: &str) -> Finding {
    let all = findings(cx, tab);
    let found = all.iter().find(|finding| finding.text.contains(words));
    found.unwrap_or_else(|| panic!("no finding says “{words}”: {all:#?}")).clone()
}

pub fn settings_of(action: &Action) -> Vec<(&str, &str)> {
    action.settings.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect()
}
