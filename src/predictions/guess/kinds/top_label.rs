//! A predicted label with the confidence in it.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::binary::{as_probabilities, is_confidence};
use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::{Family, Fit, Grade, Profile, Survey, distance};
use crate::predictions::labels::{class_keys, says_if_right};
use crate::predictions::roles::Roles;
use crate::settings::columns::*;
use crate::{Choice, Error};

/// Each score is tried with each pair of these many columns of labels.
const MOST_SCORES: usize = 6;
const MOST_LABELS: usize = 12;

pub fn propose<'a>(survey: &'a Survey, roles: &Roles) -> Vec<Candidate<'a>> {
    let scores = match roles.has_prediction() || !roles.is_open(&CONFIDENCE) {
        true => survey.all_of(roles, &[&CONFIDENCE]),
        false => plainest(survey.numbers_where(roles, could_be_confidence), MOST_SCORES, |own| {
            own.naming.prediction
        }),
    };
    if scores.is_empty() {
        return Vec::new();
    }
    let is_labels = |column: &Profile| column.is_categorical() && !is_right_or_wrong(column);
    let labels = match roles.is_open(&PREDICTED) {
        true => survey.free_where(roles, |own| {
            !own.is_index && label_grade(own, &scores) > Grade::Against && is_labels(own)
        }),
        false => survey.all_of(roles, &[&PREDICTED]),
    };
    let labels = plainest(labels, MOST_LABELS, |own| label_grade(own, &scores));
    let outcomes = plainest(survey.outcomes(roles, is_labels), MOST_LABELS, |own| own.naming.outcome);
    let grades = survey
        .free_where(roles, |own| own.name.has("correct hit acc accuracy match") && is_right_or_wrong(own));
    let mut all = Vec::new();
    for (label, outcome) in labels.iter().cartesian_product(&outcomes).filter(|(a, b)| a.place != b.place) {
        let Some(matched) = Matched::new(label, outcome) else { continue };
        let others = scores.iter().filter(|score| score.place != label.place && score.place != outcome.place);
        all.extend(others.filter_map(|score| {
            let mut own = matched.propose(score, &grades, roles)?;
            // Among several models, each confidence goes with the label that is named most like it.
            let rivals = labels.iter().map(|other| shared_words(score, other));
            let mut rivals = rivals.chain(scores.iter().map(|other| shared_words(other, label)));
            own.support -= 0.5 * f64::from(rivals.any(|count| count > shared_words(score, label)));
            Some(own)
        }));
    }
    if roles.has(&CONFIDENCE) {
        all.push(Candidate::new(PredictionKind::TopLabel, scores, Grade::Plain, Vec::new()));
    }
    all
}

fn shared_words(score: &Profile, label: &Profile) -> usize {
    let stem = label.name.stem();
    if score.place == label.place {
        0
    } else {
        score.name.stem().iter().filter(|word| stem.contains(word)).count()
    }
}

fn plainest<'a>(family: Family<'a>, count: usize, grade: impl Fn(&Profile) -> Grade) -> Family<'a> {
    family.into_iter().k_largest_by_key(count, |own| (grade(own), usize::MAX - own.place)).collect()
}

fn could_be_confidence(column: &Profile) -> bool {
    let is_on_scale = column.is_fraction()
        || column.is_log_probability()
        || column.is_within_hundred() && column.naming.is_probability;
    let is_soft = !column.is_hard() || is_confidence(column);
    is_on_scale && is_soft && column.naming.prediction > Grade::Against && !column.naming.is_companion
}

fn is_right_or_wrong(column: &Profile) -> bool {
    column.levels().is_some_and(|levels| says_if_right(&column.name, levels))
}

/// A `label` beside a bare `score` is that score's own.
fn is_label_of(label: &Profile, score: &Profile) -> bool {
    let (own, other) = (label.name.words.split_last(), score.name.words.split_last());
    own.zip(other)
        .is_some_and(|((label, stem), (score, same))| label == "label" && score == "score" && stem == same)
}

fn label_grade(column: &Profile, scores: &[&Profile]) -> Grade {
    match column.naming.prediction {
        _ if scores.iter().any(|score| is_label_of(column, score)) => Grade::Qualified,
        _ if column.name.has("top argmax") || column.name.is("answer response output") => Grade::Qualified,
        _ if column.naming.is_probability || column.name.has("score") => Grade::Against,
        Grade::Against if column.name.has("label") && column.naming.outcome < Grade::Plain => Grade::Silent,
        grade => grade,
    }
}

/// Predicted and true labels on the sampled rows, under shared numbers.
struct Matched<'a> {
    label: &'a Profile<'a>,
    outcome: &'a Profile<'a>,
    pairs: Vec<Option<(u32, u32)>>,
    classes: usize,
    /// 1 where the label is right, and NaN where either is missing.
    right: Vec<f64>,
    hits: f64,
    chance: f64,
}

impl<'a> Matched<'a> {
    fn new(label: &'a Profile<'a>, outcome: &'a Profile<'a>) -> Option<Self> {
        let both = [label.levels()?, outcome.levels()?];
        let key = class_keys(&both.iter().flat_map(|levels| &levels.names).collect_vec());
        let mut numbers = FxHashMap::default();
        let [own, actual] = both.map(|levels| {
            let number = |name: &String| {
                let next = numbers.len() as u32;
                *numbers.entry(key(name)).or_insert(next)
            };
            levels.names.iter().map(number).collect_vec()
        });
        let pair = |(a, b): (u32, u32)| own.get(a as usize).copied().zip(actual.get(b as usize).copied());
        let pairs = label.codes().into_iter().zip(outcome.codes()).map(pair).collect_vec();
        let (filled, classes) = (pairs.iter().flatten().count() as f64, numbers.len());
        let mut shares = vec![[0.0; 2]; classes];
        for &(a, b) in pairs.iter().flatten() {
            shares[a as usize][0] += 1.0 / filled;
            shares[b as usize][1] += 1.0 / filled;
        }
        let right = pairs.iter().map(|pair| pair.map_or(f64::NAN, |(a, b)| f64::from(a == b))).collect_vec();
        let hits = right.iter().filter(|right| **right == 1.0).count() as f64 / filled;
        let chance = shares.iter().map(|[a, b]| a * b).sum();
        Some(Self { label, outcome, pairs, classes, right, hits, chance })
    }

    fn propose(
        &self,
        score: &'a Profile<'a>,
        grades: &[&'a Profile<'a>],
        roles: &Roles,
    ) -> Option<Candidate<'a>> {
        let (confidence, is_given) = (as_probabilities(score, false), roles.has(&CONFIDENCE));
        let named = if roles.has(&PREDICTED) { Grade::Plain } else { label_grade(self.label, &[score]) };
        let shares_a_number = score.name.numbers().eq(self.label.name.numbers());
        // `top1_prob` is not the confidence in `top2`.
        if !shares_a_number && score.name.is_numbered() && self.label.name.is_numbered() && !is_given {
            return None;
        }
        let least = 1.0 / self.classes as f64 - 0.005;
        let rows = self.pairs.iter().flatten().count() as f64;
        let side = |pick: fn((u32, u32)) -> u32| {
            self.pairs.iter().map(|pair| pair.map_or(f64::NAN, |pair| pick(pair).into())).collect_vec()
        };
        let predicted = side(|pair| pair.0);
        let of_one_class = confidence
            .iter()
            .zip(&predicted)
            .map(|(p, side)| if *side == 1.0 { *p } else { 1.0 - p })
            .collect_vec();
        // Where the threshold is not a half, the predicted one of two labels can be the less likely.
        let follows_a_threshold =
            self.classes == 2 && rows >= 20.0 && Fit::of_event(&of_one_class, &predicted).is_perfect;
        // So can a sampled answer, whose log-probability is its own unless it is named for a label.
        let names_a_label = self.label.levels().is_some_and(|levels| {
            levels.names.iter().any(|own| score.name.words.contains(&own.to_lowercase()))
        });
        let is_of_the_answer =
            self.classes == 2 && score.is_log_probability() && named > Grade::Silent && !names_a_label;
        let under = confidence.iter().filter(|p| **p < least).count();
        let is_bounded = follows_a_threshold || is_of_the_answer || under * 200 <= confidence.len();
        let on_right = Fit::of_event(&confidence, &self.right);
        let labels = Fit::of_labels(
            self.hits,
            self.chance,
            rows,
            if on_right.is_reversed { 0.0 } else { on_right.agreement.max(0.4) },
        );
        let is_named = named >= Grade::Qualified;
        let kappa = (self.hits - self.chance) / (1.0 - self.chance);
        if !(is_named || labels.has_skill() && is_bounded && kappa > 0.2) {
            return None;
        }
        // Nor are labels with no telling name, whose matches the confidence does not foresee.
        if self.outcome.naming.outcome <= Grade::Silent
            && roles.is_open(&OUTCOME)
            && on_right.lacks_skill()
            && self.classes > MOST_LABELS
        {
            return None;
        }
        // Labels that never match are no outcome, unless a name says so.
        if self.hits == 0.0 && self.outcome.naming.outcome < Grade::Qualified && roles.is_open(&OUTCOME) {
            return None;
        }
        // A score with no telling name must at least behave as a confidence does.
        let is_told = score.naming.is_probability || score.naming.prediction >= Grade::Qualified || is_given;
        let is_hinted = is_named && score.naming.prediction > Grade::Silent;
        if !(is_told || is_bounded && (is_hinted || on_right.is_forecast())) {
            return None;
        }
        // A score that gives the label by a threshold is one class's probability.
        let is_thresholded =
            self.label.sides().is_some_and(|sides| Fit::of_event(&confidence, &sides.values).is_perfect);
        if is_thresholded && !is_given {
            return None;
        }
        let mut fit = labels;
        if self.classes == 2 {
            let is_one_class = !is_bounded && (!is_confidence(score) || rows < 20.0)
                || self.label.is_constant() && !is_confidence(score);
            if is_one_class && !is_given {
                return None;
            }
            if is_bounded {
                fit = Fit::either_way(&of_one_class, &side(|pair| pair.1));
            }
        }
        let grade = if is_given { Grade::Plain } else { score.naming.prediction };
        let mut own = Candidate::new(PredictionKind::TopLabel, vec![score, self.label], grade, confidence)
            .with(&CONFIDENCE, [score.title()])
            .with(&PREDICTED, [self.label.title()])
            .with(&SCALE, score.is_log_probability().then_some(Scale::Log))
            .against(&[self.outcome], fit, roles);
        if self.classes == 2 && !is_bounded && !is_given && under * 5 > own.centre.len() {
            let message = format!(
                "“{}” is often under a half, which the chance of the likelier of two labels cannot be. If it is a margin, such as 2 × |p − ½|, add a column with (1 + it) / 2.",
                score.title()
            );
            own.doubt = Some(
                crate::Error::new(message)
                    .with_choices([crate::Choice::new::<&str>("It is the chance of being right", [])]),
            );
        }
        if is_label_of(self.outcome, score) && !is_named && roles.is_open(&OUTCOME) {
            own.outcome_named = Grade::Silent;
        }
        own.support += match (is_named, is_bounded) {
            _ if self.hits == 0.0 => -1.0,
            (true, true) => 3.0,
            (false, true) => 1.0,
            // The likelier of two labels has at least a half, so this is a margin.
            (_, false) if self.classes == 2 => -1.0,
            (_, false) => f64::from(is_confidence(score)),
        } + 0.25
            * (f64::from(is_confidence(score))
                + f64::from(shares_a_number)
                + f64::from(is_label_of(self.label, score)));

        if self.classes > 2 && rows >= 20.0 && 5 * under > own.centre.len() && !is_given {
            let message = format!(
                "“{}” is often under 1/{}, which the likeliest of so many classes cannot be. Is it a probability, and not a margin or a rescaled score?",
                score.title(),
                self.classes
            );
            own.doubt = Some(
                Error::new(message)
                    .with_choices([Choice::new::<&str>("It is the chance that the label is right", [])]),
            );
            own.support -= 3.0;
        }
        own.restating.extend(
            grades.iter().filter(|grade| {
                grade.sides().is_some_and(|sides| distance(&sides.values, &self.right) == 0.0)
            }),
        );
        Some(own)
    }
}
