//! The slice search: find rules on one half of the rows, and confirm them on the other.

use std::sync::Arc;

use super::feature::Feature;
use super::layout::Conditions;
use crate::predictions::Part;
use crate::report::Context;
use crate::stats::subgroups::{Condition, Levels, Rule, Signal, are_near_duplicates, candidates};
use crate::stats::{Rows, thinned};

/// The search looks at no more rows than this, and at fewer when there are many columns.
const MOST_ROWS: usize = 50_000;
const MOST_CELLS: usize = 1_000_000;
const LEAST_ROWS: usize = 2_000;
/// More rows would confirm no slice that matters.
const MOST_IN_HALVES: usize = 2_000_000;

pub(super) struct Search<'a> {
    cx: &'a Context,
    features: Vec<&'a Feature>,
    rows: Rows<'a>,
}

impl<'a> Search<'a> {
    pub fn new(cx: &'a Context, features: &'a [Arc<Option<Feature>>], rows: Rows<'a>) -> Self {
        Self { cx, features: features.iter().flat_map(|feature| &**feature).collect(), rows }
    }

    pub fn columns(&self) -> Vec<String> {
        self.features.iter().map(|feature| feature.column.clone()).collect()
    }

    /// How many rules were tried, and those confirmed. `confirm` tests a rule's unseen rows at its share of `level`.
    ///
    /// A faint slice may not show in one half, so where a half is small enough to be searched whole, the
    /// halves then change places. Each round has half the level, and the first round's figures take precedence.
    pub fn run<T>(
        &self,
        level: f64,
        signals: &dyn Fn(Rows) -> Vec<Signal>,
        confirm: impl Fn(Conditions, Rows, f64) -> Option<T>,
    ) -> (usize, Vec<T>) {
        let Some(most) = MOST_CELLS.checked_div(self.features.len()) else { return (0, Vec::new()) };
        let most = most.clamp(LEAST_ROWS, MOST_ROWS);
        let sample = (self.rows.len() > MOST_IN_HALVES).then(|| thinned(self.rows, MOST_IN_HALVES));
        let halves = Part::folds(
            sample.as_ref().map_or(self.rows, |cases| self.rows.pick(cases)),
            2,
            &mut self.cx.random("slice search"),
        );
        let rounds = if halves[0].cases.len() <= most { 2 } else { 1 };
        let (mut tried, mut kept, mut confirmed) = (0, Vec::new(), Vec::new());
        for round in 0..rounds {
            let [seen, unseen] = [round, 1 - round].map(|half| halves[half].of(self.rows));
            let rules = self.rules(seen.pick(&thinned(seen, most)), signals);
            let level = level / (rounds * rules.len()) as f64;
            tried += rules.len();
            for rule in rules {
                if let Some(slice) =
                    confirm(self.describe(&rule), unseen.pick(&self.select(&rule, unseen)), level)
                    && !kept.iter().any(|earlier| self.overlap(&rule, earlier))
                {
                    kept.push(rule);
                    confirmed.push(slice);
                }
            }
        }
        (tried, confirmed)
    }

    fn rules(&self, sample: Rows, signals: &dyn Fn(Rows) -> Vec<Signal>) -> Vec<Rule> {
        let levels: Vec<Levels> =
            self.features.iter().map(|feature| feature.levels(self.cx, sample)).collect();
        candidates(&levels, &signals(sample))
    }

    /// The cases among these rows that meet the rule.
    fn select(&self, rule: &Rule, rows: Rows) -> Vec<u32> {
        let mut cases = rows.filter(|_| true);
        for condition in &rule.conditions {
            let mut codes =
                self.features[condition.feature].levels(self.cx, rows.pick(&cases)).codes.into_iter();
            cases.retain(|_| codes.next().is_some_and(|code| condition.admits(code)));
        }
        cases
    }

    fn overlap(&self, a: &Rule, b: &Rule) -> bool {
        let [in_a, in_b] = [a, b].map(|rule| self.select(rule, self.rows));
        are_near_duplicates([in_a.len(), in_b.len()], self.select(b, self.rows.pick(&in_a)).len())
    }

    fn describe(&self, rule: &Rule) -> Conditions {
        let describe = |&condition: &Condition| {
            let feature = self.features[condition.feature];
            (feature.column.clone(), feature.describe(condition))
        };
        Conditions(rule.conditions.iter().map(describe).collect())
    }
}
