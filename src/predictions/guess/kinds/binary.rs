//! The probability of one event: as it is, as a logit or a logarithm, or from the members of an ensemble.

use crate::predictions::guess::derived::TRUE_SIDE;
use itertools::Itertools;

use super::members;
use crate::predictions::Side;
use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::family::{holds, those, titles};
use crate::predictions::guess::evidence::words::{MODEL_WORDS, PREDICTION_WORDS};
use crate::predictions::guess::evidence::{Fit, Grade, Profile, Survey};
use crate::predictions::labels::{says_if_right, truth};
use crate::predictions::matching::level_in_name;
use crate::predictions::names::Grid;
use crate::predictions::roles::{Notice, Roles};
use crate::settings::columns::*;
use crate::settings::key::Spec;
use crate::stats::sigmoid;
use crate::{Choice, Error};

/// One probability may be about one of this many classes.
const MOST_CLASSES: usize = 20;
const MARK_WORDS: &str =
    "score grade graded mark judge judgement judgment verdict passed pass solved resolved success ok match";

pub fn propose<'a>(survey: &'a Survey, roles: &Roles) -> Vec<Candidate<'a>> {
    let mut outcomes = survey.outcomes(roles, |column| !roles.is_open(&OUTCOME) || could_be_outcome(column));
    let predictions = if roles.has_prediction() {
        given(survey, roles).into_iter().collect()
    } else {
        let numbers = survey.numbers_where(roles, |column| !column.naming.is_companion);
        let scores = those(&numbers, |column| could_be_score(column, numbers.len()));
        let merit = |score: &Profile, outcome: &Profile| {
            fit(&as_probabilities(score, is_logit(score)), outcome).points()
        };
        let (scores, kept) = Survey::shortlist(scores, outcomes, merit);
        outcomes = kept;
        let soft = those(&numbers, |column| (column.is_fraction() || is_logit(column)) && !column.is_hard());
        let ensembles = members::find(&soft, survey, roles).into_iter().map(|found| {
            let are_logits = !found.members[0].is_fraction();
            let key: &dyn Spec = if are_logits { &LOGIT } else { &PROBABILITY };
            found.propose(PredictionKind::Binary, mean_probability(&found.members, are_logits), key)
        });
        scores.into_iter().filter_map(|score| single(score, roles)).chain(ensembles).collect_vec()
    };
    let stated = survey.find_for(roles, &POSITIVE, |own| {
        own.name.is("positiveclass positivelabel poslabel") && own.is_constant()
    });
    let stated = stated.and_then(|own| own.levels()?.names.first());
    let (mut all, labels) = (Vec::new(), survey.predicted_sides(roles));
    for prediction in predictions {
        let is_opposed = labels
            .iter()
            .filter_map(|labels| labels.sides())
            .any(|sides| sides.are_usual && Fit::of_event(&prediction.centre, &sides.values).is_reversed);
        let gives = |labels: &&Profile| {
            labels.sides().is_some_and(|sides| Fit::of_event(&prediction.centre, &sides.values).is_perfect)
        };
        // That a label was right does not say which class came true, which one class's probability is about.
        let is_of_one_class = !roles.has_prediction() && labels.iter().any(gives);
        let is_a_grade = |own: &Profile| own.levels().is_some_and(|levels| says_if_right(&own.name, levels));
        let others = outcomes
            .iter()
            .filter(|outcome| !(is_of_one_class && roles.is_open(&OUTCOME) && is_a_grade(outcome)));
        let others = others.filter(|outcome| !holds(&prediction.columns, outcome));
        all.extend(others.filter_map(|outcome| {
            let stated = stated.or_else(|| event_of_labels(&prediction.centre, &labels, outcome));
            let own = pair(&prediction, outcome, stated, is_opposed, roles)?;
            Some(if is_of_one_class && is_a_grade(outcome) {
                Candidate { doubt: Some(not_of_a_grade(&own, survey)), ..own }
            } else {
                own
            })
        }));
        let main = prediction.columns[0];
        let is_on_scale =
            main.is_fraction() || main.naming.is_probability || prediction.value(&LOGIT).is_some();
        let can_stand_alone =
            prediction.named >= Grade::Qualified && is_on_scale || prediction.columns.len() > 1;
        all.extend((can_stand_alone || roles.has_prediction()).then_some(prediction));
    }
    all
}

/// The label that the model gives where this probability is high, if the outcomes alone would suggest the other.
fn event_of_labels<'a>(p: &[f64], labels: &[&'a Profile<'a>], outcome: &Profile) -> Option<&'a String> {
    let of = |column: &Profile, level: usize| {
        let is_it = |&code: &u32| if code < 2 { f64::from(code as usize == level) } else { f64::NAN };
        Fit::of_event(p, &column.codes().iter().map(is_it).collect_vec())
    };
    let known = outcome.levels().filter(|_| outcome.level_count() == 2 && !outcome.has_usual_sides())?;
    labels.iter().filter(|own| own.place != outcome.place).cartesian_product(0..2).find_map(|(own, level)| {
        let (fit, name) = (of(own, level), own.levels()?.names.get(level)?);
        (fit.is_perfect && !fit.is_reversed && of(outcome, known.position(name)?).is_reversed).then_some(name)
    })
}

fn given<'a>(survey: &'a Survey, roles: &Roles) -> Option<Candidate<'a>> {
    let scale = roles.settings.get(&SCALE);
    let members = survey.all_of(roles, &[&MEMBER]);
    if let Some(first) = members.first() {
        let are_logits =
            scale.map_or(!first.is_within_hundred() || is_logit(first), |scale| scale == Scale::Logit);
        let centre = mean_probability(&members, are_logits);
        let mut own = Candidate::new(PredictionKind::Binary, members.clone(), Grade::Plain, centre);
        // With no outcome to go by, members beyond 0 and 1 predict a number.
        own.support = if scale.is_some() || first.is_fraction() || is_logit(first) { 0.25 } else { -0.25 };
        return Grid::new(&titles(&members)).is_none().then(|| own.with(&KIND, [PredictionKind::Binary]));
    }
    let scores = survey.all_of(roles, &[&PROBABILITY, &LOGIT, &RATING, &CONFIDENCE]);
    let score = scores.into_iter().exactly_one().ok().filter(|_| !roles.has_any(&[&PREDICTED, &CLASS_ID]))?;
    let kind = if roles.has(&CONFIDENCE) { PredictionKind::TopLabel } else { PredictionKind::Binary };
    let centre = match scale {
        Some(Scale::Log) => score.numbers.iter().map(|value| value.exp()).collect(),
        Some(Scale::NegativeLog) => score.numbers.iter().map(|value| (-value).exp()).collect(),
        _ => as_probabilities(score, roles.has(&LOGIT)),
    };
    Some(Candidate::new(kind, vec![score], Grade::Plain, centre))
}

fn is_logit(column: &Profile) -> bool {
    let is_named = column.name.is_logit() || column.name.is("z decisionfunction") && column.range().0 < 0.0;
    let is_a_share = column.is_fraction() && (column.naming.is_probability || column.name.is("margin"));
    is_named && !is_a_share && !column.is_log_probability()
}

/// A column with no telling name must be on the scale of probabilities, unless there is nothing else.
fn could_be_score(column: &Profile, numeric_columns: usize) -> bool {
    let named = column.naming.prediction;
    let is_label = || match named {
        Grade::Plain | Grade::Qualified if column.naming.is_probability && column.is_fraction() => false,
        _ if column.is_hard() => true,
        _ => {
            let most = if column.name.has(PREDICTION_WORDS) { 3 } else { 2 };
            column.is_whole() && !column.has_over(most) && !column.naming.is_probability
        }
    };
    let is_on_scale = column.is_fraction() || column.is_within_hundred() && column.range().1 > 10.0;
    // A predicted amount in the thousands is no score.
    if column.mean() > 1000.0 && !column.naming.is_probability && !column.name.has("score") {
        return false;
    }
    named > Grade::Against && (named > Grade::Silent || is_on_scale || numeric_columns <= 2) && !is_label()
}

fn could_be_outcome(column: &Profile) -> bool {
    if column.sides().is_none() {
        let is_classes = || {
            let repeats = column.level_count() < column.numbers.len().max(1) || !column.has_over(5);
            column.is_categorical() && column.level_count() <= MOST_CLASSES && repeats
        };
        return column.naming.outcome > Grade::Silent && (column.is_fraction() || is_classes());
    }
    let first = column.levels().and_then(|levels| levels.names.first());
    column.has_usual_sides() || first.is_some_and(|name| Side::named(name) == Side::Neither)
}

fn single<'a>(score: &'a Profile<'a>, roles: &Roles) -> Option<Candidate<'a>> {
    let key: &dyn Spec = if is_logit(score) { &LOGIT } else { &PROBABILITY };
    let centre = as_probabilities(score, is_logit(score));
    // A confidence is first of all a belief in some label, and only then the probability of an event.
    // One that is qualified, as `ocr_confidence` is, is as often a feature.
    let named = match score.naming.prediction {
        Grade::Plain if is_confidence(score) => Grade::Qualified,
        Grade::Qualified if is_confidence(score) && !score.name.has(MODEL_WORDS) => Grade::Hint,
        named => named,
    };
    let mut own = Candidate::new(PredictionKind::Binary, vec![score], named, centre)
        .with(key, [score.title()])
        .with(&SCALE, scale_in_name(score));
    let is_of_negative = score.name.words.last().is_some_and(|word| truth(word) == Some(false));
    own.support +=
        members::preference(&score.name) - 0.1 * f64::from(is_of_negative) - 3.0 * f64::from(score.is_hard());
    if !score.naming.is_probability && !score.name.is_logit() {
        own.support -= if score.is_fraction() { 0.05 } else { 0.5 };
    }
    roles.is_open(key).then_some(own)
}

fn scale_in_name(column: &Profile) -> Option<Scale> {
    let is_in_points = column.naming.is_probability && column.name.has("bps bp") && !column.is_fraction();
    column.is_log_probability().then_some(Scale::Log).or(is_in_points.then_some(Scale::BasisPoints))
}

/// A unit in the name that no `Scale` reads.
fn other_unit(column: &Profile) -> Option<&'static str> {
    let name = &column.name;
    if name.has("odds") && !name.has("log prob probability implied pct percent") {
        return Some("odds");
    }
    let is_per_many = name.has("per") && name.has("1000 10000 100000 thousand million mille");
    (is_per_many || name.has("permille")).then_some("rates per thousand or more")
}

pub fn is_confidence(column: &Profile) -> bool {
    column.name.has("confidence conf certainty")
        || column.name.has("max top") && column.naming.is_probability
        || column.name.is("predictionscore")
}

/// The sampled values on a scale of 0 to 1.
pub fn as_probabilities(column: &Profile, is_logit: bool) -> Vec<f64> {
    let (low, high) = column.range();
    let values = column.numbers.iter().copied();
    if column.is_log_probability() {
        values.map(f64::exp).collect()
    } else if scale_in_name(column) == Some(Scale::BasisPoints) {
        values.map(|points| points / 1e4).collect()
    } else if is_logit || low < -1.0 && high > 1.0 {
        values.map(sigmoid).collect()
    } else if low > -1.0 && high < 2.0 || column.is_fraction() {
        values.map(|p| p.clamp(0.0, 1.0)).collect()
    } else if column.is_within_hundred() && (high > 10.0 || column.naming.is_probability) {
        values.map(|percent| percent / 100.0).collect()
    } else {
        values.map(|score| (score - low) / (high - low)).collect()
    }
}

fn mean_probability(members: &[&Profile], are_logits: bool) -> Vec<f64> {
    let each = members.iter().take(50).map(|member| as_probabilities(member, are_logits)).collect_vec();
    let mean = |row: usize| {
        let filled = each.iter().filter_map(|p| p.get(row)).filter(|p| !p.is_nan()).collect_vec();
        filled.iter().copied().sum::<f64>() / filled.len() as f64
    };
    (0..each[0].len()).map(mean).collect()
}

/// Against an outcome of several classes, the fit is that of the class that suits best.
fn fit(p: &[f64], outcome: &Profile) -> Fit {
    match outcome.sides() {
        Some(sides) if sides.are_usual => Fit::of_event(p, &sides.values),
        Some(sides) => Fit::either_way(p, &sides.values),
        None if outcome.is_fraction() => Fit::of_event(p, &outcome.numbers),
        None => {
            let codes = outcome.codes();
            let is = |level: u32| codes.iter().map(|&code| f64::from(code == level)).collect_vec();
            let each =
                (0..outcome.level_count().min(MOST_CLASSES) as u32).map(|level| Fit::of_event(p, &is(level)));
            each.filter(|fit| !fit.is_reversed)
                .max_by(|a, b| a.points().total_cmp(&b.points()))
                .unwrap_or_default()
        }
    }
}

/// `stated` is the event, if the file names it. `is_opposed` says that the predicted labels run against the probability.
fn pair<'a>(
    prediction: &Candidate<'a>,
    outcome: &'a Profile<'a>,
    stated: Option<&String>,
    is_opposed: bool,
    roles: &Roles,
) -> Option<Candidate<'a>> {
    let main = prediction.columns[0];
    let is_given = roles.has_prediction() && (!roles.has(&MEMBER) || roles.has(&SCALE));
    let is_probability = main.naming.is_probability && main.is_within_hundred() || is_given;
    let is_two_sided = outcome.sides().is_some();
    if !is_two_sided && !is_probability && (outcome.has_numbers() || !main.is_fraction()) {
        return None;
    }
    if roles.has(&MEMBER)
        && !is_given
        && outcome.has_numbers()
        && !outcome.has_usual_sides()
        && !main.is_fraction()
    {
        return None;
    }
    let mut own = prediction.against(&[outcome], fit(&prediction.centre, outcome), roles);
    // A bare confidence is in an answer, unless its outcome is named as an event or as the truth.
    let is_a_mark = is_confidence(main)
        && is_two_sided
        && (outcome.name.has(MARK_WORDS) || roles.settings.get(&KIND) == Some(PredictionKind::TopLabel));
    let is_right_or_wrong =
        is_a_mark || outcome.levels().is_some_and(|levels| says_if_right(&outcome.name, levels));
    // A language model's confidence in its answer comes as a logarithm.
    let is_of_answer =
        is_confidence(main) || main.is_log_probability() && !roles.has_any(&[&PROBABILITY, &LOGIT]);
    if is_right_or_wrong && prediction.columns.len() == 1 && (is_of_answer || roles.has(&CONFIDENCE)) {
        own.kind = PredictionKind::TopLabel;
        own.settings
            .iter_mut()
            .filter(|(key, _)| *key == PROBABILITY.name)
            .for_each(|(key, _)| *key = CONFIDENCE.name);
        (own.named, own.outcome_named) = (own.named.max(main.naming.prediction), Grade::Plain);
        own = own.with(&PREDICTED, [""]);
    } else if !is_two_sided || roles.has(&CONFIDENCE) {
        own.support -= 1.5;
    }
    let (low, high) = main.range();
    if own.named == Grade::Plain
        && own.value(&PROBABILITY).is_some()
        && low < -1.0
        && high > 1.0
        && own.fit.has_skill()
        && own.fit.agreement > 0.8
    {
        own.settings = vec![(LOGIT.name, main.title().into())];
        own.notices.push(Notice::note(format!(
            "“{}” has negative values, and fits the outcome as a logit.",
            main.title()
        )));
    }
    match stated.filter(|event| outcome.levels().is_some_and(|levels| levels.position(event).is_some())) {
        Some(event) => own = own.with(&POSITIVE, [event]),
        None => own.doubt = doubt(&own, is_opposed, roles),
    }
    Some(own)
}

fn doubt(own: &Candidate, is_opposed: bool, roles: &Roles) -> Option<Error> {
    let (main, outcome) = (own.columns[0], own.outcome[0]);
    let (name, levels) = (main.title(), outcome.levels()?);
    if roles.has_prediction() || own.columns.len() > 1 {
        return None;
    }
    let as_rating = || {
        Choice::new(
            format!("Fit a probability to “{name}”"),
            [(RATING.name, name), (PROBABILITY.name, ""), (LOGIT.name, "")],
        )
    };
    let is_a_loss =
        main.name.has("nll surprisal") || main.name.has("neg negative") && main.name.is_log_probability();
    if is_a_loss && main.range().0 >= 0.0 && roles.is_open(&SCALE) && own.value(&PROBABILITY).is_some() {
        let message = format!(
            "By its name, “{name}” is −ln p. Is p the model’s own chance that “{}” holds?",
            outcome.title()
        );
        return Some(Error::new(message).with_choices([
            Choice::new("Yes: read it so", [(SCALE.name, Scale::NegativeLog)]),
            as_rating(),
        ]));
    }
    if let Some(unit) = other_unit(main).filter(|_| own.value(&PROBABILITY).is_some()) {
        let as_it_is =
            Choice::new(format!("“{name}” is a probability or a percentage"), [(PROBABILITY.name, name)]);
        let message = format!(
            "By its name, “{name}” may hold {unit}. If so, turn them into probabilities to judge them as they stand."
        );
        let choices = [Some(as_rating()), main.is_within_hundred().then_some(as_it_is)];
        return Some(Error::new(message).with_choices(choices.into_iter().flatten()));
    }
    let is_percent = !main.is_fraction() && main.is_within_hundred() && main.range().1 > 10.0;
    let is_plain = own.named == Grade::Plain && own.outcome_named == Grade::Plain && !is_opposed;
    let side = |wanted: bool| levels.names.iter().find(|label| truth(label) == Some(wanted));
    let names_its_class =
        level_in_name(levels, name).is_some_and(|level| Some(&levels.names[level]) == side(false));
    if main.name.has("similarity cosine distance anomaly outlier decisionfunction")
        && !main.naming.is_probability
        && own.fit.has_skill()
        && !own.fit.is_reversed
        && own.fit.agreement < 0.8
    {
        let message =
            format!("By its name, “{name}” only ranks the rows. Is it meant to give a probability?");
        return Some(
            Error::new(message)
                .with_choices([as_rating(), Choice::new::<&str>("Yes: judge it as it is", [])]),
        );
    }
    if is_percent && !main.naming.is_probability && !main.name.has("pct percent") && !own.fit.is_forecast() {
        return Some(
            Error::new(format!(
                "“{name}” runs up to {}. Is it a percentage, or only a score?",
                main.range().1
            ))
            .with_choices([
                as_rating(),
                Choice::new(format!("Read “{name}” as percentages"), [(SCALE.name, Scale::Percent)]),
            ]),
        );
    }
    let is_on_scale = main.is_within_hundred() || own.value(&LOGIT).is_some();
    let is_asked =
        own.fit.is_reversed && is_on_scale && !is_plain && !names_its_class && roles.is_open(&POSITIVE);
    let (no, yes) = side(false).zip(side(true)).filter(|_| is_asked)?;
    let about = |label: &String| {
        Choice::new(
            format!("“{name}” is the probability that “{}” is {label}", outcome.title()),
            [(POSITIVE.name, label)],
        )
    };
    let message = format!(
        "“{name}” is lower where “{}” is {yes}. Which outcome is it the probability of?",
        outcome.title()
    );
    Some(Error::new(message).with_choices([about(no), about(yes)]))
}

fn not_of_a_grade(own: &Candidate, survey: &Survey) -> Error {
    let (name, grade) = (own.columns[0].title(), own.outcome[0].title());
    let message = format!(
        "“{name}” gives the predicted label, so it seems to be one label’s probability. “{grade}” only says whether that \
         label was right. What is “{name}” the chance of?"
    );
    let truth = survey.profiles.iter().find(|column| column.title() == TRUE_SIDE);
    let choices = [
        truth.map(|_| Choice::new("One label: check it against the true one", [(OUTCOME.name, TRUE_SIDE)])),
        Some(Choice::new(format!("Of “{grade}”"), [(PROBABILITY.name, name)])),
    ];
    Error::new(message).with_choices(choices.into_iter().flatten())
}
