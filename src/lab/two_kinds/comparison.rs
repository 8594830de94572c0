//! The quality and the cost of the two methods.

use super::{Region, STEPS, TwoKinds};
use crate::chart::Format;
use crate::lab::Grades;
use crate::lab::learning::Votes;
use crate::lab::phrases::score;
use crate::stats::calibration::Forecasts;
use crate::stats::{Rows, mean_with_interval};
use crate::view::{Finding, Heading, Panel, Table, TableRow, Tone, Value};

/// Takes the ensemble's votes on the test points, then the dropout network's.
pub fn fill(panel: Panel, run: &TwoKinds, votes: &[Votes; 2]) -> Panel {
    let forecasts = votes.each_ref().map(|votes| Forecasts::new(&votes.mean, &run.test.y));
    let grades = forecasts.map(Grades::new);
    let [members, passes] = votes.each_ref().map(|votes| votes.members.len());
    let row = |at: usize, name: &str, networks: usize| {
        let quality = [grades[at].accuracy, grades[at].log_loss, grades[at].ece()];
        let ignorance = run.within(Region::Empty, &votes[at]).epistemic;
        let costs = [networks * STEPS, networks * run.dropout.size(), votes[at].members.len()];
        let figures = quality.into_iter().chain([ignorance]).chain(costs.map(|cost| cost as f64));
        TableRow::new([Value::text(name)].into_iter().chain(figures.map(Value::Number)))
    };
    let headings = [
        Heading::text("Method"),
        Heading::number("Accuracy", Format::Percent).term("accuracy"),
        Heading::number("Log loss", Format::Score).term("log-loss"),
        Heading::number("ECE", Format::Score).term("ece"),
        Heading::number("Epistemic, empty region", Format::Score).term("epistemic"),
        Heading::number("Training steps", Format::Count),
        Heading::number("Weights kept", Format::Count),
        Heading::number("Passes per prediction", Format::Count),
    ];
    let rows = [row(0, "Deep ensemble", members), row(1, "MC dropout", 1)];
    let cost = format!(
        "The ensemble took {members} times the training and the memory. Each prediction takes it {members} \
         passes, and dropout {passes}. This is one run, and only the dropout network is held back from \
         overfitting. The Ensembles experiment trains both alike, and averages over seeds."
    );
    panel.finding(Finding::new(Tone::Neutral, winner(forecasts, &grades)).advice(cost)).table(Table::new(
        "methods",
        "On 1,000 test points over the whole square",
        headings,
        rows,
    ))
}

fn winner([ensemble, dropout]: [Forecasts; 2], grades: &[Grades; 2]) -> String {
    let excess = mean_with_interval(Rows::first(ensemble.y.len()), |at| dropout.loss(at) - ensemble.loss(at));
    let [ours, theirs] = grades.each_ref().map(|grades| score(grades.log_loss));
    match excess.ok().and_then(|excess| excess.interval) {
        Some((low, _)) if low > 0.0 => {
            format!("In this run the ensemble has the better log loss: {ours} against dropout’s {theirs}.")
        }
        Some((_, high)) if high < 0.0 => {
            format!("In this run dropout has the better log loss: {theirs} against the ensemble’s {ours}.")
        }
        _ => {
            format!("The log losses are too close to call: {ours} for the ensemble and {theirs} for dropout.")
        }
    }
}
