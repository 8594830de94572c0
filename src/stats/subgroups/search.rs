//! Beam search for the rules whose rows are predicted worst.
//!
//! Its scores are inflated by the search itself, so a rule means nothing until other rows confirm it.

use crate::stats::Ordered;
use std::ops::{Add, Sub};

use itertools::Itertools;

const MOST_CONDITIONS: usize = 3;
const MOST_RULES: usize = 3;
const BEAM: usize = 16;
const LEAST_ROWS: f64 = 25.0;
/// A condition must raise z² by this many times the logarithm of the conditions it was chosen from.
const PRICE: f64 = 1.5;

/// A column as small whole numbers, one for each row of the search.
pub struct Levels {
    pub codes: Vec<u16>,
    pub count: usize,
    /// How many of the levels, from the first, are in order, so that a condition may span several.
    pub ordered: usize,
}

/// What a row, or a set of rows, adds to the evidence.
#[derive(Clone, Copy, Default)]
pub(super) struct Term {
    pub rows: f64,
    /// Observed less predicted.
    pub error: f64,
    /// The part of the error that all rows do not share.
    pub excess: f64,
    pub variance: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sides {
    Both,
    /// Only a positive error is a fault.
    Above,
}

/// A feature's level lies from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Condition {
    pub feature: usize,
    pub low: u16,
    pub high: u16,
}

#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// By feature, at most one on each.
    pub conditions: Vec<Condition>,
    /// z², less the price of the conditions.
    pub score: f64,
}

impl Add for Term {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.joined(other, 1.0)
    }
}

impl Sub for Term {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.joined(other, -1.0)
    }
}

impl Term {
    fn joined(self, other: Self, sign: f64) -> Self {
        Self {
            rows: self.rows + sign * other.rows,
            error: self.error + sign * other.error,
            excess: self.excess + sign * other.excess,
            variance: self.variance + sign * other.variance,
        }
    }

    /// z² in one direction. Rows must be both wrong and more wrong than the rest, so the lesser counts.
    fn evidence(self, sign: f64) -> f64 {
        let lesser = (sign * self.error).min(sign * self.excess).max(0.0);
        if self.variance > 0.0 { lesser * lesser / self.variance } else { 0.0 }
    }
}

impl Condition {
    pub fn admits(self, level: u16) -> bool {
        (self.low..=self.high).contains(&level)
    }
}

impl Rule {
    /// Orders the better first.
    pub(super) fn by_score(&self, other: &Self) -> std::cmp::Ordering {
        other.score.total_cmp(&self.score)
    }

    pub(super) fn holds(&self, features: &[Levels], place: usize) -> bool {
        self.conditions.iter().all(|condition| condition.admits(features[condition.feature].codes[place]))
    }
}

/// The best few rules, best first. Each is sought among the rows that the earlier ones left.
pub(super) fn search(features: &[Levels], terms: &[Term], sides: Sides) -> Vec<Rule> {
    let mut searcher = Searcher { features, terms, sides, pool: (0..terms.len() as u32).collect() };
    let mut rules = Vec::new();
    while rules.len() < MOST_RULES {
        let Some(rule) = searcher.best().filter(|rule| rule.score > 0.0) else { break };
        searcher.pool.retain(|&place| !rule.holds(features, place as usize));
        rules.push(rule);
    }
    rules
}

struct Searcher<'a> {
    features: &'a [Levels],
    terms: &'a [Term],
    sides: Sides,
    pool: Vec<u32>,
}

impl Searcher<'_> {
    fn best(&self) -> Option<Rule> {
        let mut beam = vec![Rule::default()];
        let mut leaders = Vec::new();
        for _ in 0..MOST_CONDITIONS {
            let children = beam.iter().flat_map(|parent| self.extensions(parent)).ordered_by(Rule::by_score);
            beam = children.unique_by(|rule| rule.conditions.clone()).take(BEAM).collect();
            leaders.extend(beam.first().cloned().map(|rule| self.polished(rule)));
        }
        leaders.into_iter().min_by(Rule::by_score)
    }

    /// Chooses each condition again given the others, since the first was chosen without them.
    fn polished(&self, rule: Rule) -> Rule {
        rule.conditions.clone().iter().fold(rule, |rule, old| {
            let mut rest = rule.clone();
            rest.conditions.retain(|condition| condition != old);
            self.extensions(&rest).into_iter().chain([rule]).min_by(Rule::by_score).unwrap_or_default()
        })
    }

    /// For each unused feature and each direction, the rule with the best condition added.
    fn extensions(&self, parent: &Rule) -> Vec<Rule> {
        let members: Vec<u32> =
            self.pool.iter().copied().filter(|&place| parent.holds(self.features, place as usize)).collect();
        let signs: &[f64] = if self.sides == Sides::Both { &[1.0, -1.0] } else { &[1.0] };
        let paid: f64 = parent.conditions.iter().map(|&condition| self.price(condition)).sum();
        let is_unused = |feature: &usize| parent.conditions.iter().all(|used| used.feature != *feature);
        let mut rules = Vec::new();
        for feature in (0..self.features.len()).filter(is_unused) {
            let options = self.options(feature, &members);
            for &sign in signs {
                let scored = options.iter().map(|&(condition, term)| {
                    (condition, term.evidence(sign) - paid - self.price(condition))
                });
                if let Some((condition, score)) = scored.max_by(|a, b| a.1.total_cmp(&b.1)) {
                    let conditions = parent.conditions.iter().copied().chain([condition]).ordered().collect();
                    rules.push(Rule { conditions, score });
                }
            }
        }
        rules
    }

    /// Every condition on a feature that keeps enough of these rows but not all, with their sum.
    fn options(&self, feature: usize, members: &[u32]) -> Vec<(Condition, Term)> {
        let levels = &self.features[feature];
        // Entry k + 1 gathers level k, and then becomes the sum of the levels up to it.
        let mut below = vec![Term::default(); levels.count + 1];
        for &place in members {
            let sum = &mut below[usize::from(levels.codes[place as usize]) + 1];
            *sum = *sum + self.terms[place as usize];
        }
        for level in 0..levels.count {
            below[level + 1] = below[level + 1] + below[level];
        }
        let spans =
            (0..levels.count).flat_map(|low| (low..levels.ordered.max(low + 1)).map(move |high| (low, high)));
        spans
            .map(|(low, high)| {
                (Condition { feature, low: low as u16, high: high as u16 }, below[high + 1] - below[low])
            })
            .filter(|(_, term)| term.rows >= LEAST_ROWS && term.rows < below[levels.count].rows)
            .collect()
    }

    /// A range with two ends is one of many more than a range with one.
    fn price(&self, condition: Condition) -> f64 {
        let levels = &self.features[condition.feature];
        let has_two_ends = condition.low > 0 && usize::from(condition.high) + 1 < levels.ordered;
        let choices = levels.count * if has_two_ends { levels.ordered / 2 } else { 1 };
        PRICE * ((self.features.len() * choices) as f64).ln()
    }
}
