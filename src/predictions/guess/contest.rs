//! How two readings stand to each other: one model or another of the same outcome, or a real alternative.

use itertools::Itertools;

use super::candidate::Candidate;
use super::evidence::family::holds;
use super::evidence::words::{BASELINE_WORDS, FUTURE_WORDS};
use super::evidence::{Fit, Grade, distance};
use crate::settings::columns::PredictionKind;

/// Readings that differ by fewer points than this are too close to call.
pub const MARGIN: f64 = 2.0;
/// As a share of the best reading's agreement.
const AS_CLOSE: f64 = 0.85;

fn have_one_outcome(a: &Candidate, b: &Candidate) -> bool {
    let (own, other) = (a.outcome[0], b.outcome[0]);
    own.place == other.place || own.is_recoding_of(other) || are_two_sides(a, b)
}

/// One side's chance beside its outcome, and the other side's beside its own. A rare third result is allowed.
fn are_two_sides(a: &Candidate, b: &Candidate) -> bool {
    let opposite = |values: &[f64]| values.iter().map(|value| 1.0 - value).collect_vec();
    a.outcome[0].sides().zip(b.outcome[0].sides()).is_some_and(|(own, other)| {
        distance(&opposite(&a.centre), &b.centre) < 0.02
            && distance(&opposite(&own.values), &other.values) < 0.02
    })
}

/// Whether the choice between two readings is only which model to report on first.
pub fn agree(a: &Candidate, b: &Candidate) -> bool {
    let is_same_kind = a.kind == b.kind;
    let shares_a_column = || a.columns.iter().take(50).any(|column| holds(&b.columns, column));
    let outdoes = |own: Fit, other: Fit| own.has_skill() && other.lacks_skill();
    let is_one_family = a.kind != PredictionKind::Classes || a.columns.len() == b.columns.len();
    have_one_outcome(a, b)
        && (is_same_kind && is_one_family || a.is_number() == b.is_number() && !shares_a_column())
        && !outdoes(a.fit, b.fit)
        && !outdoes(b.fit, a.fit)
        && !are_on_other_rows(a, b)
}

/// As fitted values and forecasts are. Then neither can stand for the file, or be compared with the other.
fn are_on_other_rows(a: &Candidate, b: &Candidate) -> bool {
    let has_outcomes = |own: &Candidate| !distance(&own.centre, &own.outcome[0].numbers).is_nan();
    distance(&a.centre, &b.centre).is_nan() && has_outcomes(a) && has_outcomes(b)
}

/// Close on points, or something that the best reading leaves unexplained.
pub fn challenges(other: &Candidate, best: &Candidate) -> bool {
    let is_real = !other.fit.is_perfect && !other.outcome[0].is_constant() && !other.columns[0].is_constant();
    let is_better_named = other.named >= Grade::Qualified && best.named <= Grade::Silent
        || other.outcome_named == Grade::Plain
            && best.outcome_named <= Grade::Silent
            && other.named >= best.named;
    let has_the_truth = other.outcome[0].naming.outcome == Grade::Plain
        && best.outcome[0].naming.outcome < Grade::Plain
        && !best.uses(other.columns[0])
        && !holds(&best.restating, other.outcome[0])
        && other.fit.is_forecast();
    // A column that says whether each label was right, and does not match the labels.
    let grades_otherwise = best.kind == PredictionKind::TopLabel
        && other.kind == best.kind
        && other.columns.len() < best.columns.len()
        && other.outcome_named == Grade::Plain;
    let has_the_skill = best.fit.lacks_skill() && other.fit.is_forecast();
    // A model with no skill must not be passed over for its baseline.
    let is_the_model = best.columns[0].name.has(BASELINE_WORDS)
        && !other.columns[0].name.has(BASELINE_WORDS)
        && other.kind == best.kind
        && other.outcome[0].place == best.outcome[0].place
        && (other.named >= Grade::Qualified || other.columns[0].name.is_an_algorithm());
    let is_left_over = is_real
        && (is_the_model
            || is_better_named
            || has_the_truth
            || grades_otherwise
            || has_the_skill
            || other.named >= Grade::Qualified && are_on_other_rows(other, best)
            || could_be_the_outcome(other, best)
            || is_second_task(other, best));
    (best.score() - other.score() < MARGIN || is_left_over) && !agree(other, best)
}

/// A model that is badly calibrated can fit one of its own inputs better than its outcome. So where no name settles
/// it, the scale does not either, and any column that it predicts about as well could be meant.
fn could_be_the_outcome(other: &Candidate, best: &Candidate) -> bool {
    let (own, column) = (best.outcome[0], other.outcome[0]);
    let is_same_prediction = other.columns[0].place == best.columns[0].place && other.kind == best.kind;
    let is_unsettled = best.outcome_named <= other.outcome_named.min(Grade::Hint);
    let (fit, is_hinted) = (other.fit, other.outcome_named > best.outcome_named);
    let is_as_strong = if best.is_number() {
        // A target may be what was hoped for.
        let is_weakly_named = best.outcome_named == Grade::Hint
            || own.name.has("target") && own.naming.outcome == best.outcome_named;
        let is_shifted = fit.strength > best.fit.strength && (0.6..1.6).contains(&fit.slope);
        // `pred_new_salary` says more than `salary`, which may be an input.
        let predicted = &best.columns[0].name;
        let is_partly_named = own.naming.outcome == Grade::Silent
            && predicted.words_shared_with(&own.name) > 0
            && predicted.stem().len() > own.name.stem().len()
            && column.naming.prediction < Grade::Qualified;
        is_partly_named && fit.is_on_scale && fit.agreement > AS_CLOSE * best.fit.agreement
            || is_unsettled && (is_shifted || fit.agreement > 0.1 && fit.strength > 0.4 * best.fit.strength)
            || is_weakly_named
                && fit.is_forecast()
                && (is_shifted
                    || other.outcome_named == Grade::Hint
                    || own.name.is("target")
                        && best.columns[0].name.has("forecast")
                        && fit.agreement > 0.5 * best.fit.agreement)
    } else {
        // Features are often coded 1 and 2, and outcomes seldom.
        let is_coded =
            column.levels().is_some_and(|levels| levels.names.iter().all(|name| name.parse::<f64>().is_ok()));
        let is_like_an_outcome = column.has_usual_sides() || column.sides().is_some() && !is_coded;
        is_unsettled && is_like_an_outcome && !fit.is_reversed && fit.strength > 0.25 * best.fit.strength
    };
    // The model may also have no skill at all for its outcome.
    let needs_no_skill = best.outcome_named == Grade::Silent && is_hinted;
    let is_later = column.name.has(FUTURE_WORDS) != own.name.has(FUTURE_WORDS)
        && own.naming.outcome < Grade::Qualified
        && other.outcome_named == Grade::Plain;
    is_same_prediction && (fit.has_skill() && is_as_strong || needs_no_skill || is_later)
}

/// A second outcome beside its own prediction.
fn is_second_task(other: &Candidate, best: &Candidate) -> bool {
    // What fits the training rows may have no skill on the others.
    let is_held_out = best.columns[0].name.has("train training")
        && other.named.min(other.outcome_named) >= Grade::Qualified;
    (other.fit.is_forecast()
        || is_held_out
        || other.fit.has_skill() && other.named >= Grade::Qualified && other.outcome_named == Grade::Plain)
        && other.named >= Grade::Hint
        && other.named.max(other.outcome_named) >= Grade::Qualified
        && other.outcome_named >= Grade::Hint
        && !best.uses(other.columns[0])
        && !holds(&best.restating, other.columns[0])
        && !best.uses(other.outcome[0])
        && !have_one_outcome(other, best)
}
