//! A table of events among trials, such as defaults among the obligors of each grade and year.

use std::rc::Rc;

use itertools::{Itertools, iproduct};

use super::binary::as_probabilities;
use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::family::{holds, share_of_rows, those};
use crate::predictions::guess::evidence::words::TRUTH_WORDS;
use crate::predictions::guess::evidence::{Fit, Grade, Profile, Survey};
use crate::predictions::roles::Roles;
use crate::settings::columns::*;
use crate::settings::key::Spec;
use crate::{Choice, Error};

const EVENT_WORDS: &str = "default defaults defaulted defaulters def defs ndef ndefaults nb bad bads event events deaths died \
    successes clicks conversions claims positives losses";
pub const TRIAL_WORDS: &str = "n trials total obligors count attempts impressions size accounts loans patients borrowers \
    customers clients counterparties issuers firms companies contracts facilities observations population nobs \
    visits sessions number no num";
const NON_EVENT_WORDS: &str =
    "good goods non nondefault nondefaults nonevents survived survivors negatives performing";
/// Whole numbers that count nothing.
const OTHER_WORDS: &str = "class grade rating notch rank position type year month quarter period id score band bucket pool \
    ead amount balance exposure age days weight weights wt";
const MOST_TRIED: usize = 12;

/// Takes the place of the other readings where it has any, since they would take the counts for something else. A
/// column of yes and no that is named as an outcome comes first, though, if it is predicted.
pub fn prefer<'a>(others: Vec<Candidate<'a>>, survey: &'a Survey, roles: &Roles) -> Vec<Candidate<'a>> {
    let is_given = roles.has_trials();
    let is_ruled_out = !roles.is_open(&TRIALS)
        || roles.has(&COUNT)
        || roles.settings.get(&KIND).is_some_and(|kind| kind != PredictionKind::Binary);
    let mut own = if is_given || !is_ruled_out { propose(survey, roles, is_given) } else { Vec::new() };
    let is_sure = own.iter().any(|own| own.doubt.is_none());
    let is_explained =
        |outcome: &Profile| own.iter().any(|own| own.uses(outcome) || holds(&own.restating, outcome));
    let is_of_single_rows = |other: &&Candidate| {
        other.outcome.first().is_some_and(|outcome| {
            !is_explained(outcome) && outcome.has_usual_sides() && !outcome.is_constant()
        }) && other.outcome_named > Grade::Silent
    };
    let is_plainer = |other: &Candidate| match other.outcome.first() {
        None => false,
        Some(_) if is_sure => is_of_single_rows(&other) && other.fit.has_skill(),
        Some(outcome) if is_explained(outcome) => {
            other.is_number() && other.named >= Grade::Qualified && other.fit.is_forecast()
        }
        Some(outcome) => {
            other.outcome_named > Grade::Silent || other.fit.is_forecast() && !outcome.name.has(TRIAL_WORDS)
        }
    };
    if own.is_empty() || !is_given && others.iter().any(is_plainer) {
        return others;
    }
    if let Some(other) = others.iter().find(is_of_single_rows).filter(|_| !is_given) {
        own.iter_mut()
            .for_each(|own| own.doubt = own.doubt.take().or_else(|| Some(question(own, other.outcome[0]))));
    }
    own
}

/// Whether a column whose numbers are in doubt, as 1.200 is, stands beside a count of events.
pub fn could_be_trials(column: &Profile, survey: &Survey) -> bool {
    let counts_events = |own: &Profile| {
        own.has_numbers() && own.is_whole() && own.sides().is_none() && own.name.has(EVENT_WORDS)
    };
    column.doubt.is_some() && column.name.has(TRIAL_WORDS) && survey.profiles.iter().any(counts_events)
}

/// `otherwise` is the outcome if each row is one case.
fn question(own: &Candidate, otherwise: &Profile) -> Error {
    let (among, beside) = ((&TRIALS, "among the cases in"), (&NON_EVENTS, "beside the non-events in"));
    let readings = if own.value(&TRIALS).is_some() { vec![among, beside] } else { vec![beside] };
    let (key, relation) = readings[0];
    let (events, whole) = (own.outcome[0].title(), own.value(key).unwrap_or_default());
    let choice = |(key, relation): (&'static str, &str)| {
        let dropped = (key != readings[0].0.name).then_some((readings[0].0.name, ""));
        let settings = dropped.into_iter().chain([(key, whole)]);
        Choice::new(format!("“{events}” counts events {relation} “{whole}”"), settings)
    };
    Error::new(format!(
        "“{events}” looks like a count of events {relation} “{whole}”, whose risk is {}. Is it?",
        own.prediction()
    ))
    .with_choices(readings.iter().map(|(key, relation)| choice((key.name, relation))))
    .with_choices([Choice::new(
        "Each row is one case",
        [(TRIALS.name, ""), (NON_EVENTS.name, ""), (OUTCOME.name, otherwise.title())],
    )])
}

fn is_named(score: &Profile) -> bool {
    score.naming.is_probability || score.naming.prediction > Grade::Silent
}

fn propose<'a>(survey: &'a Survey, roles: &Roles, is_given: bool) -> Vec<Candidate<'a>> {
    let is_count = |own: &Profile| own.is_whole() && own.range().0 >= 0.0;
    let counts = |words: &'static str| {
        let found = survey.free_where(roles, |own| {
            own.has_numbers()
                && is_count(own)
                && (own.name.has(words) || !own.is_index && !own.name.has(OTHER_WORDS))
        });
        found
            .into_iter()
            .filter(|own| own.naming.prediction < Grade::Qualified && !own.name.has("expected exp"))
            .take(MOST_TRIED)
            .collect_vec()
    };
    let events = if roles.has(&OUTCOME) { survey.all_of(roles, &[&OUTCOME]) } else { counts(EVENT_WORDS) };
    let wholes = match is_given {
        true => survey.all_of(roles, &[&TRIALS, &NON_EVENTS]),
        false => those(&counts("obligors trials"), |own| own.range().1 > 1.0),
    };
    let has_named = !survey
        .numbers_where(roles, |own| is_named(own) && !own.is_whole() && !own.name.has("rate"))
        .is_empty();
    let scores = match roles.has_prediction() {
        true => survey.all_of(roles, &[&PROBABILITY, &LOGIT]),
        false => survey.numbers_where(roles, |own| {
            let is_named = is_named(own) || !has_named && own.naming.prediction == Grade::Silent;
            let is_on_scale = own.is_fraction() || own.is_within_hundred() && !own.is_whole();
            let is_percent = own.naming.is_probability || own.name.has("rate pct percent");
            let is_in_points = own.naming.is_probability && own.name.has("bps bp");
            (is_on_scale && (own.is_fraction() || is_percent) && (is_named || is_given) || is_in_points)
                && (!own.is_whole() || !own.is_hard() && own.naming.is_probability)
                && !own.name.has(TRUTH_WORDS)
                && !own.name.has("odr dr lgd min max lower upper low high")
        }),
    };
    // Counts of cases are tested against the mean over cases, and not over amounts.
    let by_case = those(&scores, |own| !own.name.has("exposure exposures ead"));
    let scores = if by_case.iter().any(|own| own.naming.is_probability) { by_case } else { scores };
    if roles.has_prediction() && scores.len() != 1 || scores.len() > MOST_TRIED {
        return Vec::new();
    }
    let all = iproduct!(&events, &wholes).filter(|(events, whole)| {
        let is_of_another_year = events.name.is_numbered()
            && whole.name.is_numbered()
            && !events.name.numbers().eq(whole.name.numbers());
        events.place != whole.place && (is_given || !is_of_another_year)
    });
    let mut all =
        all.flat_map(|(events, whole)| readings(&scores, [events, whole], survey, roles)).collect_vec();
    // Beside a total, the non-events only restate it.
    if all.iter().any(|own| own.doubt.is_none()) {
        all.retain(|own| own.doubt.is_none());
        if all.iter().any(|own| own.value(&TRIALS).is_some()) {
            all.retain(|own| own.value(&TRIALS).is_some());
        }
    }
    // The same events among two columns is a question, which the readings' outcomes cannot tell apart.
    let pairs = all
        .iter()
        .filter_map(|own| Some((own.outcome[0].place, own.value(&TRIALS)?.to_owned())))
        .unique()
        .collect_vec();
    for own in all.iter_mut().filter(|own| own.doubt.is_none()) {
        let wholes =
            pairs.iter().filter(|pair| pair.0 == own.outcome[0].place).map(|pair| &pair.1).collect_vec();
        let among = |whole: &String| Choice::new(format!("Among “{whole}”"), [(TRIALS.name, whole)]);
        let message = format!("“{}” counts events. Among which column’s cases?", own.outcome[0].title());
        own.doubt =
            (wholes.len() > 1).then(|| Error::new(message).with_choices(wholes.into_iter().map(among)));
    }
    all
}

/// One for each score, if the two columns can be events and trials, or events and non-events.
fn readings<'a>(
    scores: &[&'a Profile<'a>],
    [events, whole]: [&'a Profile<'a>; 2],
    survey: &'a Survey,
    roles: &Roles,
) -> Vec<Candidate<'a>> {
    let is_given = roles.has_trials();
    let is_rest = roles.has(&NON_EVENTS) || !is_given && whole.name.has(NON_EVENT_WORDS);
    let key: &dyn Spec = if is_rest { &NON_EVENTS } else { &TRIALS };
    let pairs = || events.numbers.iter().zip(&whole.numbers);
    let trials = pairs().map(|(events, whole)| if is_rest { events + whole } else { *whole }).collect_vec();
    let rates = events.numbers.iter().zip(&trials).map(|(events, trials)| events / trials).collect_vec();
    let are_events = events.name.has(EVENT_WORDS) && !events.name.has(NON_EVENT_WORDS) || roles.has(&OUTCOME);
    let are_trials = is_given || is_rest || whole.name.has(TRIAL_WORDS) && !whole.name.has(EVENT_WORDS);
    let are_within = is_rest || share_of_rows(&[events, whole], &|row| row[0] <= row[1]) >= 0.9;
    let is_count = events.has_numbers() && events.is_whole() && events.range().0 >= 0.0;
    if !(is_given && roles.has(&OUTCOME) || are_within && is_count && whole.mean() > events.mean()) {
        return Vec::new();
    }
    // The observed rate, as a fraction or a percentage, and perhaps rounded.
    let is_rate = |own: &Profile| {
        [1.0, 100.0].into_iter().any(|unit| {
            let gaps =
                own.numbers.iter().zip(&rates).map(|(own, rate)| (own / unit - rate).abs() - 0.02 * rate);
            gaps.filter(|gap| !gap.is_nan()).fold(f64::NAN, f64::max) < 6e-5
        })
    };
    let is_other_count = |own: &Profile| {
        let mut rows = own.numbers.iter().zip(&events.numbers).zip(&trials);
        rows.all(|((own, events), trials)| own + events == *trials || own.is_nan())
    };
    // A scale that was fitted to these very rows predicts their rates exactly.
    let is_predicted = |own: &Profile| {
        holds(scores, own) && (own.naming.prediction == Grade::Plain || roles.has_prediction())
    };
    let restating = survey.numbers_where(roles, |own| {
        own.place != whole.place
            && own.place != events.place
            && (is_rate(own) && !is_predicted(own) || is_other_count(own))
    });
    let reading = |score: &&'a Profile<'a>| {
        let is_logit = roles.has(&LOGIT);
        let centre = as_probabilities(score, is_logit);
        let expected: f64 = centre.iter().zip(&trials).map(|(p, n)| p * n).filter(|own| !own.is_nan()).sum();
        let ratio = events.filled().sum::<f64>() / expected;
        let fit = Fit::of_event(&centre, &rates);
        let is_yes_or_no = events.range().1 <= 1.0;
        // A table of frequencies has a row for the events of each cell, and another for the rest.
        let is_a_flag = is_yes_or_no
            && (events.name.has("flag ind indicator status") || ratio < 0.1 && events.mean() > 0.25);
        // A few grades with hardly a default look like rows with a yes or no, but for their tiny probabilities.
        let is_sure = is_given && are_events
            || are_events && are_trials && !is_yes_or_no && (ratio < 10.0 || score.naming.is_probability)
            || are_events
                && are_trials
                && whole.name.has("obligors trials")
                && score.naming.is_probability
                && !is_a_flag;
        // A name that only hints at a probability, as `pct` does, needs about the right total as well.
        let is_meant =
            score.naming.prediction >= Grade::Qualified || is_named(score) && (0.2..5.0).contains(&ratio);
        let is_sure = is_sure && (is_meant || is_given || roles.has_prediction());
        let is_likely = (0.3..3.0).contains(&ratio)
            && (are_trials && (are_events || is_named(score)) || is_named(score) && fit.has_skill())
            || are_events && are_trials && events.name.has("defaults") && score.naming.is_probability;
        let is_of_single_rows = is_yes_or_no
            && (!are_trials || centre.iter().filter(|p| !p.is_nan()).sum::<f64>() > 0.2 * expected);
        if !is_sure && (!is_likely || is_of_single_rows || is_a_flag && !is_given) {
            return None;
        }
        let alone = Candidate {
            centre: Rc::new(centre),
            support: 0.0,
            ..Candidate::new(
                PredictionKind::Binary,
                vec![score],
                score.naming.prediction.max(Grade::Qualified),
                Vec::new(),
            )
        };
        let is_in_points = score.name.has("bps bp") && !score.is_fraction();
        let mut own = (alone.against(&[events], fit, roles))
            .with(&PROBABILITY, (!is_logit).then(|| score.title()))
            .with(&SCALE, is_in_points.then_some(Scale::BasisPoints))
            .with(key, [whole.title()]);
        (own.outcome_named, own.restating) = (Grade::Plain, restating.clone());
        own.fit.is_perfect = false;
        own.doubt = (!is_sure).then(|| question(&own, events));
        if events.name.has("cum cumulative") && !score.name.has("cum cumulative") && roles.is_open(&OUTCOME) {
            let message = format!(
                "By its name, “{}” is a running total. If so, add a column with each row’s own events.",
                events.title()
            );
            own.doubt = Some(
                Error::new(message).with_choices([Choice::new::<&str>("Each row’s events are its own", [])]),
            );
        }
        Some(own)
    };
    scores.iter().filter(|score| !holds(&restating, score)).filter_map(reading).collect()
}
