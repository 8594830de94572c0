//! A map of three or more classes, as a query in steps.

use itertools::Itertools;

use super::Writer;
use super::curve::{EXP_LIMIT, Input, number, quoted};
use crate::predictions::Classes;
use crate::report::recalibration::Map;
use crate::stats::recalibration::Curve;

impl Writer<'_> {
    pub(super) fn query(&self, classes: &Classes) -> String {
        let count = classes.names.len();
        let found: Option<Vec<String>> =
            (0..count).map(|class| self.column_holding(&|case| classes.scores.score(case, class))).collect();
        let help = if found.is_none() {
            "-- Supply the model's scores as score_1, score_2 and so on, in the order of the results.\n"
        } else {
            ""
        };
        let given = found.unwrap_or_else(|| names("score", count));
        let mut layers = Layers(Vec::new());
        let logit = |score: &String| {
            let least = number(f64::EPSILON);
            if classes.scores.are_logits {
                score.clone()
            } else {
                format!("LN(CASE WHEN {score} < {least} THEN {least} ELSE {score} END)")
            }
        };
        let probabilities = |layers: &mut Layers| {
            if classes.scores.are_logits { layers.softmax("given", given.clone()) } else { given.clone() }
        };
        let cooled = |temperature: String| {
            given.iter().map(|score| format!("{} / {temperature}", logit(score))).collect()
        };
        let temperature = |curve: &Curve| number(curve.temperature().unwrap_or(1.0));
        let results = match &*self.fitted.map {
            Map::One(curve @ Curve::Temperature { .. }) => {
                layers.softmax("scaled", cooled(temperature(curve)))
            }
            Map::ByGroup(map) => {
                let own = layers.add("temperature", vec![self.by_group(map, temperature)]).remove(0);
                layers.softmax("scaled", cooled(own))
            }
            Map::Vector(scaling) => {
                let each = itertools::izip!(&given, &scaling.scales, &scaling.biases);
                layers.softmax(
                    "scaled",
                    each.map(|(score, &scale, &bias)| {
                        format!("{} * {} + {}", number(scale), logit(score), number(bias))
                    })
                    .collect(),
                )
            }
            Map::OneAgainstRest(curves) => {
                let probabilities = probabilities(&mut layers);
                let mapped = layers
                    .add("before", probabilities)
                    .into_iter()
                    .zip(curves)
                    .map(|(sql, curve)| Input { sql, is_logit: false }.through(curve));
                layers.shares("mapped", mapped.collect())
            }
            _ => probabilities(&mut layers),
        };
        let columns = results
            .iter()
            .zip(&classes.names)
            .map(|(result, name)| (result, quoted(&format!("recalibrated_{name}"), '"')));
        format!("-- Put your table's name in place of predictions.\n{help}{}", layers.finish(columns))
    }
}

fn names(stem: &str, count: usize) -> Vec<String> {
    (1..=count).map(|at| format!("{stem}_{at}")).collect()
}

/// Queries that each add columns to the one before.
struct Layers(Vec<String>);

impl Layers {
    fn select<'a>(&self, columns: impl Iterator<Item = (&'a String, String)>) -> String {
        let source = if self.0.is_empty() { "predictions".into() } else { format!("step_{}", self.0.len()) };
        format!(
            "SELECT {source}.*{}\nFROM {source}",
            columns.map(|(value, name)| format!(",\n  {value} AS {name}")).join("")
        )
    }

    /// Returns the new columns' names.
    fn add(&mut self, stem: &str, values: Vec<String>) -> Vec<String> {
        let names = names(&format!("plumbline_{stem}"), values.len());
        self.0.push(self.select(values.iter().zip(names.clone())));
        names
    }

    fn softmax(&mut self, stem: &str, logits: Vec<String>) -> Vec<String> {
        let logits = self.add(stem, logits);
        let (last, others) = logits.split_last().expect("there are classes");
        let beats_the_rest = |(at, logit): (usize, &String)| {
            format!(
                "\n    WHEN {} THEN {logit}",
                logits[at + 1..].iter().map(|other| format!("{logit} >= {other}")).join(" AND ")
            )
        };
        let top =
            format!("CASE{}\n    ELSE {last} END", others.iter().enumerate().map(beats_the_rest).join(""));
        let top = self.add(&format!("{stem}_top"), vec![top]).remove(0);
        let weight = |logit: &String| {
            format!("CASE WHEN {logit} - {top} < -{EXP_LIMIT} THEN 0.0 ELSE EXP({logit} - {top}) END")
        };
        self.shares(&format!("{stem}_weight"), logits.iter().map(weight).collect())
    }

    /// Each weight over their sum, or equal shares if that is 0.
    fn shares(&mut self, stem: &str, weights: Vec<String>) -> Vec<String> {
        let weights = self.add(stem, weights);
        let total = self.add(&format!("{stem}_total"), vec![weights.join(" + ")]).remove(0);
        let even = number(1.0 / weights.len() as f64);
        weights
            .iter()
            .map(|weight| format!("CASE WHEN {total} = 0 THEN {even} ELSE {weight} / {total} END"))
            .collect()
    }

    fn finish<'a>(self, columns: impl Iterator<Item = (&'a String, String)>) -> String {
        let steps =
            self.0.iter().zip(1..).map(|(query, step)| format!("step_{step} AS (\n{query}\n)")).join(", ");
        let with = if steps.is_empty() { steps } else { format!("WITH {steps}\n") };
        with + &self.select(columns)
    }
}
