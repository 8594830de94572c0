//! A score for each of several labels, of which a row may have any number.

use itertools::Itertools;

use super::class_columns::indicator;
use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::family::{self, columns, share_of_rows, those, titles};
use crate::predictions::guess::evidence::{Family, Fit, Grade, Profile, Survey};
use crate::predictions::label_lists::{Lists, are_label_numbers};
use crate::predictions::labels::says_if_right;
use crate::predictions::matching::class_names;
use crate::predictions::multilabel::pair_by_name;
use crate::predictions::names::Name;
use crate::predictions::roles::{Notice, Roles, quoted, spanned};
use crate::predictions::rounding::{ROUNDING, sums_to_one};
use crate::settings::columns::*;
use crate::settings::key::Spec;
use crate::stats::{Ordered, sigmoid};
use crate::{Choice, Error};

const MOST_FAMILIES: usize = 6;

/// Each of so many scores is tried against every outcome, where only their order pairs them.
const MOST_CROSSED: usize = 30;

/// With one label in this share of the rows, or scores that sum to 1 in it, they are classes.
const SHARE_OF_CLASSES: f64 = 0.95;
const SHARE_OF_OPTIONS: f64 = 0.6;

pub fn propose<'a>(survey: &'a Survey, roles: &Roles) -> Vec<Candidate<'a>> {
    let is_wanted = roles.settings.get(&KIND) == Some(PredictionKind::Labels);
    let scores = match roles.has_prediction() {
        true => vec![survey.all_of(roles, &[&PROBABILITY, &LOGIT])],
        false => {
            largest(&survey.numbers_where(roles, |own| could_be_score(own) && !is_for_absence(own, survey)))
        }
    };
    let is_of_classes = roles.has(&CLASS_ID) || roles.settings.get(&NORMALIZE) == Some(true);
    if scores.iter().all(|family| family.len() < 2) || is_of_classes && !is_wanted {
        return Vec::new();
    }
    let outcomes = match roles.is_open(&OUTCOME) {
        true => outcome_families(survey, roles),
        false => vec![survey.all_of(roles, &[&OUTCOME])],
    };
    let mut found: Vec<Paired> = Vec::new();
    let all = scores
        .iter()
        .cartesian_product(&outcomes)
        .filter_map(|(own, theirs)| Paired::new(own, theirs, roles.has(&OUTCOME), survey));
    for own in all.ordered_by_key(|own| (usize::MAX - own.scores.len(), own.by, own.unpaired.len())) {
        let is_part = |whole: &Paired| {
            family::holds(&whole.scores, own.scores[0])
                && (whole.scores.len() > own.scores.len()
                    || whole.by < own.by
                    || family::holds(&whole.outcomes, own.outcomes[0]))
        };
        if !found.iter().any(is_part) {
            found.push(own);
        }
    }
    let proposed = found.iter().filter_map(|own| own.propose(is_wanted, survey, roles)).collect_vec();
    match &scores[..] {
        // What comes next says what these columns lack.
        [first, ..] if proposed.is_empty() && is_wanted => {
            let own =
                Candidate::new(PredictionKind::Labels, first.clone(), Grade::Plain, first[0].numbers.clone());
            vec![if roles.has_prediction() { own } else { own.with(&PROBABILITY, titles(first)) }]
        }
        _ => proposed,
    }
}

/// The first of a label's two columns, as scikit-learn gives them for several outputs.
fn is_for_absence(column: &Profile, survey: &Survey) -> bool {
    let namesake = || survey.named(&format!("{}1", column.title().strip_suffix('0')?));
    let beside = || survey.profiles.get(column.place + 1).filter(|next| next.name.ends_with("1"));
    let next = column.name.ends_with("0").then(|| namesake().or_else(beside)).flatten();
    next.is_some_and(|next| {
        next.name.pattern() == column.name.pattern()
            && share_of_rows(&[column, next], &|row| sums_to_one(row[0] + row[1], 2)) >= SHARE_OF_CLASSES
    })
}

fn could_be_score(column: &Profile) -> bool {
    let is_on_scale = column.is_within_hundred() || column.range().0 < 0.0;
    // A label that the model rules out may have only zeros.
    let is_soft =
        !column.is_hard() || column.naming.is_probability && column.naming.outcome < Grade::Qualified;
    is_on_scale && is_soft && !column.naming.is_companion
}

fn largest<'a>(columns: &[&'a Profile<'a>]) -> Vec<Family<'a>> {
    let named = those(columns, |own| own.naming.prediction >= Grade::Qualified);
    let fractions = those(columns, |own| own.is_fraction());
    let all = family::distinct([family::by_name(columns), vec![named, fractions]].concat());
    let all = all.into_iter().filter(|family| family.len() > 1);
    all.ordered_by_key(|family| usize::MAX - family.len()).take(MOST_FAMILIES).collect()
}

/// Columns of yes and no, lists of label numbers, and columns that may list labels.
fn outcome_families<'a>(survey: &'a Survey, roles: &Roles) -> Vec<Family<'a>> {
    let free = survey.free_where(roles, |own| own.naming.prediction < Grade::Qualified && !own.is_index);
    let flags = those(&free, |own| {
        own.has_usual_sides() && !own.levels().is_some_and(|levels| says_if_right(&own.name, levels))
    });
    let is_named =
        |own: &Profile| own.naming.outcome > Grade::Silent || own.name.has("tags genres topics categories");
    let lists =
        family::families(&those(&free, |own| is_named(own)), &|own| Some(own.column.element()?.list.clone()));
    let lists = lists.into_iter().filter(|family| are_label_numbers(&columns(family)));
    let texts = those(&free, |own| is_named(own) && own.column.element().is_none() && !own.has_usual_sides());
    let texts = texts.into_iter().take(MOST_FAMILIES).map(|own| vec![own]);
    let all = family::distinct([largest(&flags), vec![flags]].concat());
    all.into_iter().filter(|family| family.len() > 1).chain(lists).chain(texts).collect()
}

/// What says which outcome a score is for, from the surest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum By {
    Name,
    Number,
    Order,
}

struct Paired<'a> {
    scores: Family<'a>,
    outcomes: Family<'a>,
    /// By label, on the sampled rows.
    y: Vec<Vec<f64>>,
    by: By,
    unpaired: Family<'a>,
}

impl<'a> Paired<'a> {
    fn new(
        scores: &[&'a Profile<'a>],
        outcomes: &[&'a Profile<'a>],
        is_given: bool,
        survey: &Survey,
    ) -> Option<Self> {
        let is_apart = !outcomes.is_empty() && !outcomes.iter().any(|own| family::holds(scores, own));
        let spelt = |family: &[&Profile]| family.iter().map(|own| own.spelling.clone()).collect_vec();
        let names = Some(class_names(&spelt(scores))).filter(|_| is_apart)?;
        let by = if names.iter().all(|name| Name::is_number(name)) { By::Number } else { By::Name };
        if outcomes.len() == 1 || are_label_numbers(&columns(outcomes)) {
            let y = from_lists(&names, outcomes, survey)?;
            return Some(Self {
                scores: scores.to_vec(),
                outcomes: outcomes.to_vec(),
                y,
                by,
                unpaired: Vec::new(),
            });
        }
        let mut places = pair_by_name(&spelt(scores), &spelt(outcomes));
        let named = places.iter().flatten().count();
        // `p_1` to `p_3` beside `y_0` to `y_2` only count from elsewhere.
        let is_numbered = class_names(&spelt(outcomes)).iter().all(|name| Name::is_number(name));
        let is_by_order = scores.len() == outcomes.len()
            && if by == By::Number { named < scores.len() } else { named == 0 && (is_numbered || is_given) };
        if is_by_order {
            places = (0..scores.len()).map(Some).collect();
        }
        let (pairs, unpaired): (Vec<_>, Family) = (scores.iter().zip(places))
            .map(|(&own, place)| place.map(|at| (own, outcomes[at])).ok_or(own))
            .partition_result();
        let (scores, outcomes): (Family, Family) = pairs.into_iter().unzip();
        let sides = |own: &&Profile| {
            let rows = 0..scores[0].numbers.len();
            own.sides()
                .map_or_else(|| rows.map(|row| indicator(own, row)).collect(), |sides| sides.values.clone())
        };
        let (y, by) = (outcomes.iter().map(sides).collect(), if is_by_order { By::Order } else { by });
        (scores.len() > 1).then_some(Self { scores, outcomes, y, by, unpaired })
    }

    fn are_classes(&self) -> bool {
        let sums = (0..self.y[0].len()).map(|row| self.y.iter().map(|y| y[row]).sum::<f64>());
        let sums = sums.filter(|sum| !sum.is_nan()).collect_vec();
        let single = sums.iter().filter(|sum| **sum == 1.0).count();
        let adds_up = |row: &[f64]| {
            let sum = row.iter().sum::<f64>();
            [sum, sum / 100.0, row.iter().map(|own| own.exp()).sum()]
                .iter()
                .any(|sum| sums_to_one(*sum, row.len()))
        };
        let all = [&self.scores[..], &self.unpaired].concat();
        // A question's options come as log-likelihoods, and some questions accept two.
        let are_options = all.iter().all(|own| own.is_log_probability()) && !sums.contains(&0.0);
        !sums.is_empty()
            && single as f64
                >= if are_options { SHARE_OF_OPTIONS } else { SHARE_OF_CLASSES } * sums.len() as f64
            || share_of_rows(&all, &adds_up) >= SHARE_OF_CLASSES
    }

    /// One for all labels, since a rare label's percentages look like fractions.
    fn scale(&self, roles: &Roles) -> Scale {
        let share = |test: fn(f64) -> bool| {
            self.scores.iter().map(|own| own.share(test)).sum::<f64>() / self.scores.len() as f64
        };
        let (is_negative, first) = (share(|value| value < -ROUNDING) > 0.05, self.scores[0]);
        match roles.settings.get(&SCALE) {
            _ if roles.has(&LOGIT) => Scale::Logit,
            Some(scale) if scale != Scale::Logit || !roles.has(&PROBABILITY) => scale,
            _ if self.scores.iter().all(|own| own.is_log_probability()) => Scale::Log,
            _ if !roles.has(&PROBABILITY) && (is_negative || first.name.is_logit()) => Scale::Logit,
            _ if !is_negative && share(|value| value > 1.0 + ROUNDING) > 0.02 => Scale::Percent,
            _ => Scale::Fraction,
        }
    }

    fn propose(&self, is_wanted: bool, survey: &'a Survey, roles: &Roles) -> Option<Candidate<'a>> {
        if !is_wanted && self.are_classes() {
            return None;
        }
        let scale = self.scale(roles);
        let on_scale = |own: &&Profile| {
            let read = |value: &f64| match scale {
                Scale::Logit => sigmoid(*value),
                Scale::Log => value.exp(),
                Scale::Percent => value / 100.0,
                Scale::BasisPoints => value / 1e4,
                Scale::OutOfTen => value / 10.0,
                Scale::NegativeLog => (-value).exp(),
                Scale::Fraction => *value,
            };
            own.numbers.iter().map(read).collect_vec()
        };
        let p = self.scores.iter().map(on_scale).collect_vec();
        let fits = p.iter().zip(&self.y).map(|(p, y)| Fit::of_event(p, y)).collect_vec();
        let count = |test: fn(Fit) -> bool| fits.iter().filter(|fit| test(**fit)).count();
        let (skilled, judged) = (
            count(|fit| fit.has_skill() && !fit.is_reversed),
            count(|fit| fit.has_skill() || fit.lacks_skill()),
        );
        let middle = |family: &Family, grade: fn(&Profile) -> Grade| {
            family.iter().map(|own| grade(own)).ordered().nth(family.len() / 2).unwrap_or(Grade::Silent)
        };
        let named = if roles.has_prediction() {
            Grade::Plain
        } else {
            middle(&self.scores, |own| own.naming.prediction)
        };
        let outcome_named =
            if roles.has(&OUTCOME) { Grade::Plain } else { middle(&self.outcomes, |own| own.naming.outcome) };
        let reordered =
            (self.by == By::Order && roles.is_open(&OUTCOME)).then(|| self.better_order(&p, &fits)).flatten();
        let is_skilled = skilled >= 2 && 2 * skilled > judged || reordered.is_some();
        let is_told = named >= Grade::Qualified && (self.by == By::Name || outcome_named >= Grade::Qualified);
        let is_on_scale =
            scale == Scale::Fraction || named >= Grade::Qualified || 2 * count(Fit::is_forecast) > skilled;
        let are_hard_labels = 2 * count(|fit| fit.is_perfect) > skilled && outcome_named < Grade::Qualified;
        let is_in_order = self.by != By::Order || reordered.is_some() || 4 * skilled > 3 * judged;
        let is_one_outcome = self.outcomes.len() == 2 && self.outcomes[0].is_recoding_of(self.outcomes[1]);
        let is_given = roles.has_prediction() && roles.has(&OUTCOME);
        let is_meant = is_given
            || !is_one_outcome
                && !self.outcomes.iter().all(|own| own.is_constant())
                && is_in_order
                && (is_told || is_skilled && is_on_scale);
        if !is_wanted && (!is_meant || are_hard_labels) {
            return None;
        }

        let kind = PredictionKind::Labels;
        let key: &dyn Spec = if scale == Scale::Logit { &LOGIT } else { &PROBABILITY };
        let best = fits.iter().copied().max_by(|a, b| a.points().total_cmp(&b.points()))?;
        let mut own = Candidate::new(kind, self.scores.clone(), named.max(Grade::Qualified), p[0].clone())
            .with(key, titles(&self.scores))
            .with(&KIND, [kind])
            .with(&SCALE, Some(scale).filter(|scale| *scale != Scale::Logit));
        (own.outcome, own.fit) = (self.outcomes.clone(), best);
        let expected_errors: f64 = p.iter().flatten().map(|p| p.min(1.0 - p)).filter(|p| !p.is_nan()).sum();
        own.fit.is_perfect = (2 * count(|fit| fit.is_perfect) > skilled || self.are_the_top_few(&p))
            && expected_errors > 20.0 * p.len() as f64;
        own.outcome_named = outcome_named.max(Grade::Qualified);
        own.support = f64::from(self.by == By::Name);
        own.restating = self.unpaired.clone();
        own.restating.extend(self.hard_labels(survey, roles));
        own.restating.extend(survey.numbers_where(roles, |own| is_for_absence(own, survey)));
        own.notices = self.notices(scale, roles);
        own.doubt = reordered
            .map(|order| self.order_question(&order))
            .or_else(|| self.scale_question(scale, roles))
            .or_else(|| self.main_label_question(survey, roles))
            .or_else(|| self.confidence_question(roles));
        Some(own)
    }

    /// The confidence in each label's own yes or no is never under a half.
    fn confidence_question(&self, roles: &Roles) -> Option<Error> {
        let first = self.scores[0].title();
        (!roles.has_prediction() && self.scores.iter().all(|own| own.is_fraction() && own.range().0 >= 0.5)).then(|| {
        Error::new(format!("“{first}” and its like are never under a half, as the confidence in each label’s own yes or no would be. If so, give each label’s probability: 1 minus the confidence where it says no."))
            .with_choices([Choice::new::<&str>("They are the labels’ probabilities", [])])
    })
    }

    /// Whether each row's labels are just those with its highest scores, as a model's own choice is.
    fn are_the_top_few(&self, p: &[Vec<f64>]) -> bool {
        let scores = |row: usize, side: f64| {
            p.iter().zip(&self.y).filter(move |(_, y)| y[row] == side).map(move |(p, _)| p[row])
        };
        let in_order = (0..p[0].len())
            .filter_map(|row| Some(scores(row, 1.0).reduce(f64::min)? >= scores(row, 0.0).reduce(f64::max)?));
        let (sorted, all) = in_order.fold((0, 0), |sum, own| (sum.0 + usize::from(own), sum.1 + 1));
        // The rounds of a tournament are always in one order.
        let tops = (0..p[0].len()).filter_map(|row| {
            p.iter().position_max_by(|a, b| a[row].total_cmp(&b[row])).filter(|&top| p[top][row] > p[0][row])
        });
        all >= 100 && sorted == all && tops.unique().nth(1).is_some()
    }

    /// A row's main label may stand apart from the list of its others.
    fn main_label_question(&self, survey: &Survey, roles: &Roles) -> Option<Error> {
        let list = self.outcomes.iter().exactly_one().ok().filter(|_| roles.is_open(&OUTCOME))?;
        let names = class_names(&self.scores.iter().map(|own| own.spelling.clone()).collect_vec());
        let is_apart = |own: &&Profile| {
            let labels = Lists::new(&names, &[own.column], survey.sampled);
            let is_new = |&row: &usize| matches!(labels.at(row), Some([label]) if self.y[*label][row] == 0.0);
            10 * (0..survey.sampled.len()).filter(is_new).count() > 7 * survey.sampled.len()
        };
        let could_be = |own: &Profile| {
            own.place != list.place && !own.has_numbers() && own.naming.prediction < Grade::Qualified
        };
        let main = survey.free_where(roles, could_be).into_iter().find(is_apart)?;
        let (main, list) = (main.title(), list.title());
        let message = format!(
            "“{main}” names a label that “{list}” mostly leaves out. If a row has the labels of both, put them all in one column."
        );
        Some(Error::new(message).with_choices([Choice::new(
            format!("Only “{list}” holds the true labels"),
            [(OUTCOME.name, list)],
        )]))
    }

    /// The model's own yes or no for each label, or its list of labels, which would pass for groups.
    fn hard_labels(&self, survey: &'a Survey, roles: &Roles) -> Family<'a> {
        survey.free_where(roles, |own| {
            own.naming.prediction >= Grade::Qualified
                && (own.is_hard() || !own.has_numbers())
                && !own.naming.is_probability
        })
    }

    /// For each score the outcome that it fits best, if some fit another far better than their own.
    fn better_order(&self, p: &[Vec<f64>], fits: &[Fit]) -> Option<Vec<usize>> {
        let better = |at: usize| {
            let all = self.y.iter().map(|y| Fit::of_event(&p[at], y)).enumerate();
            let all = all.filter(|(_, fit)| fit.has_skill() && !fit.is_reversed);
            let (best, fit) = all.max_by(|a, b| a.1.points().total_cmp(&b.1.points()))?;
            (fit.points() > fits[at].points() + 1.0 && fit.strength > fits[at].strength).then_some(best)
        };
        let found = (0..p.len()).map(|at| (at < MOST_CROSSED).then(|| better(at)).flatten()).collect_vec();
        let moved = found.iter().flatten().count();
        (moved > 1).then(|| found.iter().zip(0..).map(|(best, own)| best.unwrap_or(own)).collect())
    }

    /// Scores that stay within 0 and 1 are no logits, whatever the others are.
    #[inline(never)]
    fn scale_question(&self, scale: Scale, roles: &Roles) -> Option<Error> {
        let is_probability = |own: &Profile| own.is_fraction() && own.has_over(10) && !own.name.is_logit();
        let (fractions, logits): (Vec<usize>, Vec<usize>) =
            (0..self.scores.len()).partition(|&at| is_probability(self.scores[at]));
        (scale == Scale::Logit && !roles.has_prediction() && !fractions.is_empty() && !logits.is_empty())
            .then_some(())?;
        let choice = |label: &str, key: &'static str, places: &[usize]| {
            let scores = places.iter().map(|&at| (key, self.scores[at].title()));
            let paired = places.iter().filter(|_| self.outcomes.len() == self.scores.len());
            let no_logits = Some((LOGIT.name, "")).filter(|_| key != LOGIT.name);
            Choice::new(
                label,
                scores.chain(paired.map(|&at| (OUTCOME.name, self.outcomes[at].title()))).chain(no_logits),
            )
        };
        let message = format!(
            "“{}” looks like a probability and “{}” like a logit, but one scale must hold for all labels. Which should be checked?",
            self.scores[fractions[0]].title(),
            self.scores[logits[0]].title()
        );
        Some(Error::new(message).with_choices([
            choice("The probabilities", PROBABILITY.name, &fractions),
            choice("The logits", LOGIT.name, &logits),
            choice("All of them, as logits", LOGIT.name, &(0..self.scores.len()).collect_vec()),
        ]))
    }

    #[inline(never)]
    fn order_question(&self, order: &[usize]) -> Error {
        let (scores, outcomes) = (titles(&self.scores), titles(&self.outcomes));
        let at = (0..order.len()).find(|&at| order[at] != at).unwrap_or(0);
        let message = format!(
            "No name says which label each score is for, and their order seems not to: “{}” fits “{}” better than “{}”. \
             Which is meant? For another order, give each “outcome” in the order of the scores.",
            scores[at], outcomes[order[at]], outcomes[at]
        );
        let choice = |label: &str, order: &[usize]| {
            Choice::new(label, order.iter().map(|&at| (OUTCOME.name, outcomes[at])))
        };
        let by_fit =
            order.iter().all_unique().then(|| choice("Pair each with the label that it fits best", order));
        let as_given = choice("Pair them in their order", &(0..order.len()).collect_vec());
        Error::new(message).with_choices(by_fit.into_iter().chain([as_given]))
    }

    fn notices(&self, scale: Scale, roles: &Roles) -> Vec<Notice> {
        let (scores, outcomes) = (titles(&self.scores), titles(&self.outcomes));
        let is_guessed = roles.is_open(&SCALE) && !roles.has(&LOGIT);
        let all = [
            (self.by == By::Order).then(|| {
                format!(
                    "Scores and labels are paired in their order: “{}” goes with “{}”.",
                    scores[0], outcomes[0]
                )
            }),
            (is_guessed && scale == Scale::Percent)
                .then(|| format!("{} are read as percentages.", spanned(&scores))),
            (is_guessed && scale == Scale::Logit && !self.scores[0].name.is_logit()).then(|| {
                format!("{} are read as logits, since they have negative values.", spanned(&scores))
            }),
        ];
        let unpaired = those(&self.unpaired, |own| own.naming.prediction >= Grade::Qualified);
        let unpaired = (!unpaired.is_empty()).then(|| {
            Notice::warning(format!(
                "Not checked, as no outcome is named for the same label: {}.",
                quoted(titles(&unpaired))
            ))
        });
        all.into_iter().flatten().map(Notice::note).chain(unpaired).collect()
    }
}

/// By label, whether each sampled row lists it. `None` unless many of the labels are listed, and some rows list several.
fn from_lists(names: &[String], outcomes: &[&Profile], survey: &Survey) -> Option<Vec<Vec<f64>>> {
    let lists = Lists::new(names, &columns(outcomes), survey.sampled);
    let rows = || (0..survey.sampled.len()).map(|row| lists.at(row).unwrap_or_default());
    let has = |label: usize| rows().map(|row| f64::from(row.contains(&label))).collect();
    let is_several = rows().filter(|row| row.len() > 1).count() * 50 > survey.sampled.len();
    (is_several && 4 * lists.labels_seen() > names.len().min(200))
        .then(|| (0..names.len()).map(has).collect())
}
