//! The one place that chooses between readings, or asks.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::candidate::Candidate;
use super::contest::{MARGIN, agree, challenges};
use super::evidence::family::holds;
use super::evidence::words::{BASELINE_WORDS, TRUTH_WORDS};
use super::evidence::{Grade, Profile, Survey};
use super::suspicion::suspicion;
use crate::Error;
use crate::predictions::roles::Roles;
use crate::settings::columns::{
    CLASS_ID, DRAW_ID, MEMBER, OUTCOME, OUTPUT_TYPE, PredictionKind, QUANTILE_LEVEL,
};
use crate::stats::InOrder;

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

    /// Of the models that the top reading stands among, the best named that is no baseline, and then the first in
    /// the file. Which of them fits best is for the report to say.
    pub fn best(&self, survey: &Survey, roles: &Roles) -> Option<&Candidate<'a>> {
        let top = self.0.first()?;
        let fellows = self.0.iter().filter(|other| {
            let is_of_a_model = other.named > Grade::Silent && other.fit.is_forecast();
            let is_after_baseline = is_of_a_model && top.columns[0].name.has(BASELINE_WORDS);
            (top.score() - other.score() < MARGIN || is_after_baseline) && agree(top, other)
        });
        let rank = |own: &Candidate| {
            let is_sure = own.doubt.is_none() && suspicion(own, &self.0, survey, roles).is_none();
            let is_baseline = own.columns[0].name.has(BASELINE_WORDS);
            (!is_sure, own.is_of_an_extreme(), is_baseline, -(own.standing() * 100.0) as i64, places(own))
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
        let message = match (&shown[1..], doubt.or_else(|| suspicion(best, &self.0, survey, roles))) {
            ([], None) => return Ok(()),
            ([], Some(doubt)) => {
                let others = self.0.iter().filter(|other| !agree(best, other));
                shown.extend(others.take(if best.doubt.is_some() { 0 } else { 3 }));
                doubt
            }
            (others, _) if best.outcome_named <= Grade::Hint => {
                rivalry(best, others)
                    + " If none is right, choose other columns, or add the file that has the outcomes."
            }
            (others, _) => rivalry(best, others),
        };
        let answers = shown.iter().flat_map(|own| own.answers(&label(own, &shown), survey, roles));
        Err(Error::new(message).with_choices(answers.unique_by(|answer| answer.settings.clone())))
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
    let horizon = |own: &[&Profile]| Some(own.first()?.name.horizon()?.to_owned());
    !candidate.outcome.is_empty()
        && horizon(&candidate.columns)
            .zip(horizon(&candidate.outcome))
            .is_none_or(|(own, other)| own == other)
        && match sides.iter().filter(|grade| is_named(grade)).count() {
            2 => true,
            1 => {
                fit.has_skill()
                    || fit.is_open()
                    || candidate.is_number() && candidate.named > Grade::Hint && fit.is_on_scale
            }
            _ => fit.has_skill() && fit.agreement >= 0.3,
        }
}

/// Drops each reading that is only a part of another, such as one class of three. The whole takes over its name.
fn absorb_parts(mut all: Vec<Candidate>) -> Vec<Candidate> {
    let mut is_part = vec![false; all.len()];
    for whole in (0..all.len()).filter(|&at| all[at].columns.len() > 1).collect_vec() {
        let own = &all[whole];
        let [columns, outcome]: [FxHashSet<usize>; 2] = [&own.columns, &own.outcome]
            .map(|family| family.iter().chain(&own.restating).map(|column| column.place).collect());
        // In a long file a single row is no prediction, whatever its outcome.
        let is_long = [&QUANTILE_LEVEL, &CLASS_ID, &DRAW_ID].iter().any(|key| own.value(*key).is_some())
            || own.value(&OUTPUT_TYPE).is_some();
        let is_one_of_several = |part: &Candidate| {
            own.kind == PredictionKind::Classes
                && own.columns.len() > 2
                && part.outcome[0].level_count() > 2
                && part.outcome[0].sides().is_none()
        };
        let is_within = |part: &Candidate| {
            part.columns.len() < own.columns.len()
                && !(part.kind == PredictionKind::Classes
                    && own.kind == part.kind
                    && own.value(&MEMBER).is_none()
                    && holds(&own.columns, part.columns[0]))
                && part.columns.iter().all(|column| columns.contains(&column.place))
                && (is_long || part.outcome.iter().all(|column| outcome.contains(&column.place)))
                && (is_one_of_several(part)
                    || (own.fit.has_skill() || !part.fit.has_skill())
                        && own.fit.points() > part.fit.points() - MARGIN)
        };
        // One label's score is no reading of its own, whatever it is held against.
        let is_within = |part: &Candidate| match (own.kind, part.kind) {
            (_, PredictionKind::Labels) => false,
            (PredictionKind::Labels, _) => {
                let is_plain_rival =
                    part.outcome[0].naming.outcome > own.outcome_named && part.fit.is_forecast();
                columns.contains(&part.columns[0].place)
                    && (outcome.contains(&part.outcome[0].place) || !is_plain_rival || own.support > 0.0)
            }
            _ => is_within(part),
        };
        let parts = all.iter().positions(is_within).collect_vec();
        all[whole].named = parts.iter().map(|&part| all[part].named).fold(own.named, Grade::max);
        parts.into_iter().for_each(|part| is_part[part] = true);
    }
    all.into_iter().zip(is_part).filter_map(|(candidate, is_part)| (!is_part).then_some(candidate)).collect()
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
        "Several outcomes each have a prediction of their own. Which is to be checked?".into()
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
        PredictionKind::Labels => ", as several labels a row",
        PredictionKind::Samples | PredictionKind::Survival => "",
    };
    format!("Check {}{kind}", own.description())
}
