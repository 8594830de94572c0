//! The kinds of error that the slice search looks for, and the merging of what it finds.

use super::Baseline;
use super::search::{Levels, Rule, Sides, Term, search};
use crate::stats::{Ordered, Row, Rows, logit, mean};

/// Logits further than this from the middle pull no harder, so that a few sure predictions cannot decide.
const LONGEST_LEVER: f64 = 3.0;

/// One kind of error, with a term for each row of the search.
pub struct Signal {
    terms: Vec<Term>,
    sides: Sides,
}

/// The variance is halfway between the expected and the seen. The expected alone would make two events
/// in a handful of low-risk rows look decisive, and the seen alone a handful of rows with none.
fn term(row: Row, error: f64, excess: f64, expected_variance: f64) -> Term {
    Term {
        rows: row.count,
        error: row.mass() * error,
        excess: row.mass() * excess,
        variance: row.noise_mass() * expected_variance.midpoint(excess * excess),
    }
}

impl Signal {
    /// For errors whose mean should be 0.
    pub fn of_errors(rows: Rows, error: &dyn Fn(usize) -> f64, sides: Sides) -> Self {
        let usual = mean(rows, error).unwrap_or(0.0);
        let variance = mean(rows, |at| (error(at) - usual).powi(2)).unwrap_or(0.0);
        let terms = rows.iter().map(|row| term(row, error(row.at), error(row.at) - usual, variance));
        Self { terms: terms.collect(), sides }
    }
}

/// Probabilities that are too high or low, and probabilities that are too extreme or timid.
pub fn event_signals(p: &[f64], y: &[f64], rows: Rows, baseline: &Baseline) -> [Signal; 2] {
    let middle = logit(mean(rows, |at| p[at]).unwrap_or(0.5));
    let signal = |lever: &dyn Fn(f64) -> f64| {
        let terms = rows.iter().map(|row| {
            let (p, y) = (p[row.at], y[row.at]);
            let (usual, lever) = (baseline.adjust(p), lever(p));
            term(row, lever * (y - p), lever * (y - usual), lever * lever * usual * (1.0 - usual))
        });
        Signal { terms: terms.collect(), sides: Sides::Both }
    };
    [signal(&|_| 1.0), signal(&|p| (logit(p) - middle).clamp(-LONGEST_LEVER, LONGEST_LEVER))]
}

/// Two rules are near-duplicates when more than half of the smaller one's rows are in both.
pub fn are_near_duplicates([first, second]: [usize; 2], both: usize) -> bool {
    2 * both > first.min(second)
}

/// The best rules for any of the signals, best first, without near-duplicates.
pub fn candidates(features: &[Levels], signals: &[Signal]) -> Vec<Rule> {
    let places = 0..signals.first().map_or(0, |signal| signal.terms.len());
    let size = |rules: &[&Rule]| {
        places.clone().filter(|&place| rules.iter().all(|rule| rule.holds(features, place))).count()
    };
    let found = signals.iter().flat_map(|signal| search(features, &signal.terms, signal.sides));
    let mut kept: Vec<Rule> = Vec::new();
    for rule in found.ordered_by(Rule::by_score) {
        let repeats =
            |better: &Rule| are_near_duplicates([size(&[&rule]), size(&[better])], size(&[&rule, better]));
        if !kept.iter().any(repeats) {
            kept.push(rule);
        }
    }
    kept
}
