//! The one place that chooses between readings, or asks.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::candidate::Candidate;
use super::evidence::family::holds;
use super::evidence::words::TRUTH_WORDS;
use super::evidence::{Fit, Grade, Profile, Survey, distance};
use crate::Error;
use crate::predictions::roles::Roles;
use crate::settings::columns::{CLASS_ID, MEMBER, OUTCOME, PredictionKind, QUANTILE_LEVEL};
use crate::stats::InOrder;

/// Readings that differ by fewer points than this are too close to call.
const MARGIN: f64 = 2.0;

/// What it costs an outcome to be exactly the hard prediction, when another column is predicted too.
const HARD_LABEL: f64 = 3.5;

const MOST_ANSWERS: usize = 8;

/// The readings that have an outcome and could be meant, best first.
pub struct Ranking<'a>(Vec<Candidate<'a>>);

impl<'a> Ranking<'a> {
    pub fn new(mut all: Vec<Candidate<'a>>) -> Self {
        let (predictions, with_bounds) = (predictions(&all, 1), predictions(&all, 2));
        let is_free = |own: &Candidate| {
            let outcome = own.outcome[0];
            (own.outcome_named > Grade::Hint || !predictions.contains(&outcome.place))
                && (outcome.naming.outcome > Grade::Hint
                    || own.named == Grade::Plain
                    || !with_bounds.contains(&outcome.place))
        };
        all.retain(|own| is_tenable(own) && is_free(own));
        let is_real = |other: &&Candidate| other.fit.is_forecast() && !other.fit.is_perfect;
        let predicted: FxHashSet<_> =
            all.iter().filter(is_real).map(|other| (other.columns[0].place, other.is_number())).collect();
        for own in all
            .iter_mut()
            .filter(|own| own.fit.is_perfect && predicted.contains(&(own.columns[0].place, own.is_number())))
        {
            own.support -= if own.outcome[0].name.has(TRUTH_WORDS) { 1.0 } else { HARD_LABEL };
        }
        let mut kept = absorb_parts(all);
        kept.order_by(|a, b| b.score().total_cmp(&a.score()).then_with(|| places(a).cmp(&places(b))));
        Self(kept)
    }

    pub fn all(&self) -> &[Candidate<'a>] {
        &self.0
    }

    /// Of the models that the top reading stands among, the best named, and then the first in the file. Which of
    /// them fits best is for the report to say.
    pub fn best(&self, survey: &Survey, roles: &Roles) -> Option<&Candidate<'a>> {
        let top = self.0.first()?;
        let fellows = self.0.iter().filter(|other| top.score() - other.score() < MARGIN && agree(top, other));
        let rank = |own: &Candidate| {
            let is_sure = own.doubt.is_none() && self.suspicion(own, survey, roles).is_none();
            (!is_sure, -(own.standing() * 100.0) as i64, places(own))
        };
        fellows.min_by_key(|own| rank(own))
    }

    /// Asks, unless the reading stands clear of the others and gives no cause for doubt.
    pub fn confirm(&self, best: &Candidate<'a>, survey: &Survey, roles: &Roles) -> Result<(), Error> {
        if roles.has_prediction() && !roles.is_open(&OUTCOME) {
            return Ok(());
        }
        let mut shown = vec![best];
        for other in self.0.iter().filter(|other| challenges(other, best)) {
            if shown.len() < MOST_ANSWERS && !shown.iter().any(|listed| agree(listed, other)) {
                shown.push(other);
            }
        }
        let doubt = best.doubt.as_ref().map(Error::to_string);
        let message = match (&shown[1..], doubt.or_else(|| self.suspicion(best, survey, roles))) {
            ([], None) => return Ok(()),
            ([], Some(doubt)) => {
                let others = self.0.iter().filter(|other| !agree(best, other));
                shown.extend(others.take(if best.doubt.is_some() { 0 } else { 3 }));
                doubt
            }
            (others, _) => rivalry(best, others),
        };
        let answers = shown.iter().flat_map(|own| own.answers(&label(own, &shown), survey, roles));
        Err(Error::new(message).with_choices(answers.unique_by(|answer| answer.settings.clone())))
    }

    /// Why a reading should not be reported unasked, even with no other in sight.
    fn suspicion(&self, own: &Candidate, survey: &Survey, roles: &Roles) -> Option<String> {
        let (fit, prediction, outcome) = (own.fit, own.prediction(), own.outcome[0].title());
        let is_named = own.named >= Grade::Qualified && own.outcome_named >= Grade::Qualified;
        let is_explained = |place: usize| {
            let mut fellows = self.0.iter().filter(|other| agree(own, other) && other.fit.is_forecast());
            let column = &survey.profiles[place];
            own.uses(column) || holds(&own.restating, column) || fellows.any(|other| other.uses(column))
        };
        let features = || {
            let spare = survey.numbers_where(roles, |column| column.has_over(2));
            spare.iter().filter(|column| !is_explained(column.place)).take(2).count()
        };
        let is_only_outcome =
            || survey.free_where(roles, |column| !column.is_index && !own.uses(column)).len() <= 1;
        let is_prediction = match own.named {
            Grade::Plain | Grade::Qualified => true,
            Grade::Hint => fit.has_skill() && fit.agreement >= 0.2 || !fit.lacks_skill() && features() == 0,
            _ if own.columns.len() > 1 => fit.is_forecast() || fit.is_open() && features() == 0,
            _ if fit.is_forecast() => features() < 2,
            _ => own.kind == PredictionKind::Binary && own.columns[0].is_fraction() && features() == 0,
        };
        let is_outcome = match own.outcome_named {
            Grade::Plain | Grade::Qualified => true,
            Grade::Hint if !own.is_number() => !fit.lacks_skill() || is_only_outcome(),
            _ => fit.has_skill() && fit.agreement >= 0.3 || !fit.lacks_skill() && is_only_outcome(),
        };
        let why = match () {
            () if fit.is_perfect && !(own.outcome_named == Grade::Plain && own.named >= Grade::Qualified) => {
                format!("“{outcome}” follows exactly from {prediction}, as the model's own hard label would.")
            }
            () if fit.lacks_skill() && survey.table.is_by_order => format!(
                "With the files' rows taken in the same order, {prediction} does not predict “{outcome}” better than chance, \
                 as if they were in another order. A column of ids in both would match them."
            ),
            () if own.named <= Grade::Hint
                && let Some(labels) = other_labels(own, survey, roles) =>
            {
                format!(
                    "{prediction} is not named as a probability, and is not what gives the labels in “{labels}”."
                )
            }
            () if fit.lacks_skill() && !is_named && !(own.named == Grade::Plain && is_outcome) => {
                format!("{prediction} does not predict “{outcome}” better than chance.")
            }
            () if !is_prediction => {
                format!("{prediction} is not named as a prediction, and may be a feature.")
            }
            () if !is_outcome => format!("“{outcome}” is not named as an outcome, and may be a feature."),
            () if own.named < Grade::Plain && is_mostly_empty(own) => {
                format!("{prediction} is empty on most of the rows that have an outcome.")
            }
            () => return None,
        };
        Some(format!("{why} Is this what you want checked? If not, choose other columns."))
    }
}

/// Columns that are some model's predictions, and so are not another's outcome.
fn predictions(all: &[Candidate], fewest_columns: usize) -> FxHashSet<usize> {
    let is_sound = |own: &&Candidate| match own.outcome.first() {
        None => own.named >= Grade::Qualified && own.columns.len() > 1,
        Some(outcome) if own.outcome_named.min(outcome.naming.outcome) < Grade::Qualified => false,
        Some(outcome) if own.named == Grade::Silent => own.fit.is_forecast() && !outcome.name.has("target"),
        Some(_) => own.fit.has_skill(),
    };
    all.iter()
        .filter(|own| own.columns.len() >= fewest_columns)
        .filter(is_sound)
        .flat_map(|own| &own.columns)
        .map(|column| column.place)
        .collect()
}

fn places(candidate: &Candidate) -> [usize; 2] {
    [candidate.columns[0].place, candidate.outcome[0].place]
}

/// Each side needs a name or skill to speak for it, unless the rows are too few to tell.
fn is_tenable(candidate: &Candidate) -> bool {
    let fit = candidate.fit;
    let sides = [candidate.named, candidate.outcome_named];
    let is_named = |grade: &Grade| *grade > Grade::Silent;
    !candidate.outcome.is_empty()
        && match sides.iter().filter(|grade| is_named(grade)).count() {
            2 => true,
            1 => fit.has_skill() || fit.is_open(),
            _ => fit.has_skill() && fit.agreement >= 0.3,
        }
}

/// A column of predicted labels that this probability does not explain.
fn other_labels<'a>(own: &Candidate, survey: &'a Survey, roles: &Roles) -> Option<&'a str> {
    let labels = survey.free_where(roles, |column| {
        column.naming.prediction == Grade::Plain && column.sides().is_some() && !own.uses(column)
    });
    let follows = |column: &&Profile| {
        column.sides().is_some_and(|sides| Fit::of_event(&own.centre, &sides.values).is_perfect)
    };
    let is_unexplained =
        own.kind == PredictionKind::Binary && !own.fit.is_open() && !labels.iter().any(follows);
    labels.first().filter(|_| is_unexplained).map(|column| column.title())
}

fn is_mostly_empty(candidate: &Candidate) -> bool {
    candidate.columns.iter().take(50).all(|column| 2.0 * column.fullness() < candidate.outcome[0].fullness())
}

/// Drops each reading that is only a part of another, such as one class of three. The whole takes over its name.
fn absorb_parts(mut all: Vec<Candidate>) -> Vec<Candidate> {
    let mut is_part = vec![false; all.len()];
    for whole in (0..all.len()).filter(|&at| all[at].columns.len() > 1).collect_vec() {
        let own = &all[whole];
        let [columns, outcome]: [FxHashSet<usize>; 2] = [&own.columns, &own.outcome]
            .map(|family| family.iter().chain(&own.restating).map(|column| column.place).collect());
        // In a long file a single row is no prediction, whatever its outcome.
        let is_long = own.value(&QUANTILE_LEVEL).or(own.value(&CLASS_ID)).is_some();
        let is_within = |part: &Candidate| {
            part.columns.len() < own.columns.len()
                && !(part.kind == PredictionKind::Classes
                    && own.kind == part.kind
                    && own.value(&MEMBER).is_none()
                    && holds(&own.columns, part.columns[0]))
                && part.columns.iter().all(|column| columns.contains(&column.place))
                && (is_long || part.outcome.iter().all(|column| outcome.contains(&column.place)))
                && (own.fit.has_skill() || !part.fit.has_skill())
                && own.fit.points() > part.fit.points() - MARGIN
        };
        let parts = all.iter().positions(is_within).collect_vec();
        all[whole].named = parts.iter().map(|&part| all[part].named).fold(own.named, Grade::max);
        parts.into_iter().for_each(|part| is_part[part] = true);
    }
    all.into_iter().zip(is_part).filter_map(|(candidate, is_part)| (!is_part).then_some(candidate)).collect()
}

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
fn agree(a: &Candidate, b: &Candidate) -> bool {
    let is_same_kind = a.kind == b.kind;
    let shares_a_column = || a.columns.iter().take(50).any(|column| holds(&b.columns, column));
    let outdoes = |own: Fit, other: Fit| own.has_skill() && other.lacks_skill();
    let is_one_family = a.kind != PredictionKind::Classes || a.columns.len() == b.columns.len();
    have_one_outcome(a, b)
        && (is_same_kind && is_one_family || a.is_number() == b.is_number() && !shares_a_column())
        && !outdoes(a.fit, b.fit)
        && !outdoes(b.fit, a.fit)
}

/// Close on points, or something that the best reading leaves unexplained.
fn challenges(other: &Candidate, best: &Candidate) -> bool {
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
    let is_left_over = is_real
        && (is_better_named
            || has_the_truth
            || grades_otherwise
            || has_the_skill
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
    let is_as_strong = if best.is_number() {
        // A target may be what was hoped for.
        let is_weakly_named = best.outcome_named == Grade::Hint
            || own.name.has("target") && own.naming.outcome == best.outcome_named;
        other.fit.strength > best.fit.strength
            && (is_unsettled && other.fit.agreement > 0.02 || is_weakly_named && other.fit.is_forecast())
    } else {
        // Features are often coded 1 and 2, and outcomes seldom.
        let is_coded =
            column.levels().is_some_and(|levels| levels.names.iter().all(|name| name.parse::<f64>().is_ok()));
        let is_like_an_outcome = column.has_usual_sides() || column.sides().is_some() && !is_coded;
        is_unsettled
            && is_like_an_outcome
            && !other.fit.is_reversed
            && other.fit.strength > 0.4 * best.fit.strength
    };
    is_same_prediction && other.fit.has_skill() && is_as_strong
}

/// A second outcome beside its own prediction.
fn is_second_task(other: &Candidate, best: &Candidate) -> bool {
    other.fit.is_forecast()
        && other.named >= Grade::Hint
        && other.named.max(other.outcome_named) >= Grade::Qualified
        && other.outcome_named >= Grade::Hint
        && !best.uses(other.columns[0])
        && !holds(&best.restating, other.columns[0])
        && !best.uses(other.outcome[0])
        && !have_one_outcome(other, best)
}

fn rivalry(best: &Candidate, others: &[&Candidate]) -> String {
    let next = others[0];
    let is_apart = |other: &&Candidate| {
        other.fit.has_skill()
            && other.kind == best.kind
            && !best.uses(other.columns[0])
            && !best.uses(other.outcome[0])
    };
    if best.fit.has_skill()
        && best.named.max(best.outcome_named) > Grade::Silent
        && others.iter().any(is_apart)
    {
        "Several outcomes each have a prediction of their own, and they are checked one at a time. Which one?"
            .into()
    } else if best.uses(next.columns[0]) && holds(&best.columns, next.outcome[0]) {
        format!(
            "{} and “{}” look like a prediction and its outcome. Which is which?",
            best.prediction(),
            best.outcome[0].title()
        )
    } else if others.iter().all(|other| places(other)[0] == places(best)[0] && places(other) != places(best))
    {
        let outcomes = [best, next].map(|own| own.outcome[0].title());
        format!(
            "“{}” and “{}” could each be the outcome of {}. Which is it?",
            outcomes[0],
            outcomes[1],
            best.prediction()
        )
    } else {
        "The file can be read in more than one way. Which do you mean?".into()
    }
}

/// The kind is named only where it tells the answers apart.
fn label(own: &Candidate, all: &[&Candidate]) -> String {
    if all.len() == 1 && own.doubt.is_some() {
        return String::new();
    }
    let kind = match own.kind {
        _ if all.iter().all(|other| other.kind == own.kind) => "",
        PredictionKind::Binary => ", as the probability of an event",
        PredictionKind::Classes => ", as scores for each class",
        PredictionKind::TopLabel => ", as the confidence in a predicted label",
        PredictionKind::Number => ", as a predicted number",
        PredictionKind::Labels | PredictionKind::Samples | PredictionKind::Survival => "",
    };
    format!("Check {}{kind}", own.description())
}
