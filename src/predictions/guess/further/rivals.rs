//! The readings that lost only because they came second: other models of the same outcome.

use itertools::Itertools;

use crate::Choice;
use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::choose::Ranking;
use crate::predictions::guess::derived::WINNING_SIDE;
use crate::predictions::guess::evidence::family::titles;
use crate::predictions::guess::evidence::words::{
    BASELINE_WORDS, LOGIT_WORDS, MODEL_WORDS, PROBABILITY_WORDS, TRUTH_WORDS,
};
use crate::predictions::guess::evidence::{Fit, Grade, Profile, Survey, distance};
use crate::predictions::guess::kinds;
use crate::predictions::guess::suspicion::{for_later_rows, other_scale};
use crate::predictions::names::{Name, quantile_at};
use crate::predictions::roles::{Notice, PREDICTION_KEYS, Roles, quoted, reread};
use crate::settings::columns::*;
use crate::stats::InOrder;
use rustc_hash::FxHashSet;

/// So many notes on columns that were passed over are enough.
const MOST_NOTES: usize = 2;
const MOST_OUTCOMES: usize = 3;
const MOST_TRIED: usize = 20;
const MOST_LEFT_OVER: usize = 100;

pub fn guess(reading: &Candidate, ranking: &Ranking, survey: &Survey, roles: &mut Roles) {
    let Some(outcome) = reading.outcome.first() else { return };
    // Where the user named the prediction, no other column has competed yet.
    let searched = PREDICTION_KEYS.iter().any(|key| roles.is_given(*key)).then(|| {
        let mut open = roles.clone();
        open.restating.extend(titles(&reading.columns).into_iter().map(String::from));
        for key in PREDICTION_KEYS.iter().chain(&[
            &RIVAL as _,
            &KIND as _,
            &SCALE as _,
            &PREDICTED as _,
            &SD as _,
            &VARIANCE as _,
        ]) {
            _ = open.settings.set_key(*key, Vec::new());
        }
        Ranking::new(kinds::propose(survey, &open))
    });
    let of_outcome = searched.as_ref().unwrap_or(ranking).all().iter();
    let of_outcome =
        of_outcome.filter(|other| other.outcome[0].place == outcome.place && other.doubt.is_none());
    let with_means =
        of_outcome.filter_map(|other| Some((other.value(&MEAN)?.to_owned(), other.settings.clone())));
    roles.readings = with_means.collect();
    let taken = roles.taken();
    let is_free = |other: &&Candidate| {
        other.outcome[0].place == outcome.place && !taken.contains(other.columns[0].title())
    };
    let mut others = searched.as_ref().unwrap_or(ranking).all().iter().filter(is_free).collect_vec();
    others.order_by_key(|other| (other.columns[0].place, other.kind != reading.kind));
    others.dedup_by_key(|other| other.columns[0].place);

    let main = roles
        .values(&MEAN)
        .into_iter()
        .chain(roles.values(&PROBABILITY))
        .chain(roles.values(&LOGIT))
        .exactly_one()
        .ok();
    let main = main
        .map(String::from)
        .filter(|_| roles.is_open(&RIVAL) && !roles.has_any(&[&MEMBER_ID, &CLASS_ID, &OUTPUT_TYPE]));
    let (mut rivals, mut features) = (Vec::new(), Vec::new());
    let (mut passed_over, mut doubts) = (Vec::new(), Vec::new());
    // The second likeliest class is no second model.
    others.retain(|other| !(other.columns[0].name.has("top rank") && other.columns[0].name.is_numbered()));
    let mut seen =
        others.iter().flat_map(|other| &other.columns).map(|column| column.place).collect::<FxHashSet<_>>();
    for other in others {
        if restates(other, reading) && !(reading.is_number() && other.columns.len() > 1) {
            roles.restating.extend(titles(&other.columns).into_iter().map(String::from));
        } else if let Some(why) =
            concern(other, reading, survey).or_else(|| for_later_rows(other, survey, roles))
        {
            if other.named >= Grade::Qualified && other.kind == reading.kind {
                doubts.push(Notice::note(format!("Not compared: {}. {why}", other.prediction())));
                if other.fit.is_forecast() {
                    roles.restating.push(other.columns[0].title().into());
                }
            }
        } else if let Some(lead) = lead_of_set(other, reading, roles) {
            rivals.push(lead);
            roles.restating.extend(titles(&other.columns).into_iter().map(String::from));
        } else if main.is_some() && is_rival(other, reading, roles) && may_be_a_feature(other, reading) {
            features.push(other.columns[0].title());
        } else if main.is_some() && is_rival(other, reading, roles) {
            rivals.push(other.columns[0].title());
            roles.restating.extend(titles(&other.columns[1..]).into_iter().map(String::from));
        } else if (other.named >= Grade::Qualified || other.columns.len() > 1 && other.fit.is_forecast())
            && !other.columns.iter().take(MOST_TRIED).any(|column| reading.uses(column))
            && other.is_number() == reading.is_number()
            && searched.is_none()
            && !other.columns[0].is_constant()
        {
            passed_over.push(other);
        } else if other.columns.len() == 1 || other.kind != reading.kind && !other.is_number() {
            other.columns.iter().for_each(|own| _ = seen.remove(&own.place));
        }
    }
    // No reading need have been made of a column that is one of very many, or that has no skill.
    for column in survey
        .numbers_where(roles, |own| {
            (main.is_some() || reading.is_number() && roles.is_open(&RIVAL)) && !seen.contains(&own.place)
        })
        .into_iter()
        .take(MOST_LEFT_OVER)
    {
        let is_namesake = column
            .title()
            .strip_prefix(reading.columns[0].title())
            .is_some_and(|rest| rest.starts_with(" ("));
        if is_namesake && main.is_some() {
            rivals.push(column.title());
        } else if could_be_a_model(column, reading) && !rivals.contains(&column.title()) {
            features.push(column.title());
        }
    }
    if !features.is_empty() {
        let text = format!("Not clearly other models, and so not compared: {}.", quoted(&features));
        let all = rivals.iter().chain(&features).map(|name| (RIVAL.name, name));
        let instead = || {
            reread(&roles.as_given(), format!("Report on “{}” instead", features[0]), &MEAN, [features[0]])
        };
        let choice = if main.is_some() { Choice::new("Compare them too", all) } else { instead() };
        roles.notices.push(Notice::note(text).or(choice));
    }
    roles.notices.extend(doubts.into_iter().take(MOST_NOTES));
    for other in passed_over.into_iter().take(MOST_NOTES) {
        let text = format!("Also named as a prediction, but not used: {}.", other.prediction());
        let choice = other.choice("Report on that instead", survey, &roles.as_given());
        roles.notices.push(Notice::note(text).or(choice));
    }
    roles.assign(&RIVAL, &rivals);
    let Some(main) = main.filter(|_| !rivals.is_empty() && !roles.is_set()) else { return };
    let mut as_members = reread(
        roles,
        "Treat them all as members of one ensemble",
        &MEMBER,
        [&*main].into_iter().chain(rivals.clone()),
    );
    as_members.settings.push((RIVAL.name.into(), String::new()));
    let text =
        format!("Taken as rivals of “{main}”: {}. The report is about one model at a time.", quoted(&rivals));
    roles.notices.push(Notice::note(text).or(as_members));
}

/// Says so when the outcome won by its fit: over a column that is plainly named as one, or with no name to back it.
pub fn other_outcome(reading: &Candidate, ranking: &Ranking, survey: &Survey, roles: &mut Roles) {
    let Some(own) = reading.outcome.first().filter(|_| !roles.is_given(&OUTCOME)) else { return };
    let is_passed_over = |other: &&Candidate| {
        other.columns[0].place == reading.columns[0].place
            && other.outcome[0].naming.outcome == Grade::Plain
            && own.naming.outcome < Grade::Plain
            && !own.is_recoding_of(other.outcome[0])
    };
    if let Some(other) = ranking.all().iter().find(is_passed_over) {
        let why = if other.fit.is_perfect {
            "follows exactly from the prediction"
        } else {
            "fits the prediction less well"
        };
        let text = format!("“{}” is not taken as the outcome, since it {why}.", other.outcome[0].title());
        roles.notices.push(Notice::note(text).or(other.choice(
            "It is the outcome",
            survey,
            &roles.as_given(),
        )));
    } else if reading.outcome_named == Grade::Silent {
        let is_on_scale = |column: &Profile| {
            let mut others =
                ranking.all().iter().filter(|other| other.columns[0].place == reading.columns[0].place);
            others.any(|other| other.outcome[0].place == column.place && other.fit.is_on_scale)
        };
        let others = survey.free_where(roles, |other| match reading.kind {
            _ if other.naming.outcome == Grade::Against || other.naming.prediction > Grade::Silent => false,
            PredictionKind::Binary => other.has_usual_sides() && !other.is_constant(),
            _ => is_on_scale(other),
        });
        let choose = |other: &&Profile| {
            Choice::new(format!("The outcome is “{}”", other.title()), [(OUTCOME.name, other.title())])
        };
        let text = format!(
            "No column is named as the outcome. “{}” is taken, since it is the one that the prediction fits.",
            own.title()
        );
        let choices = others.iter().take(MOST_OUTCOMES).map(choose).collect_vec();
        let has_features = !survey.free_where(roles, |other| !other.is_index).is_empty();
        roles.notices.extend(has_features.then(|| Notice { choices, ..Notice::note(text) }));
    }
}

/// Why another prediction would lose a comparison unfairly: it may be misread, or be about something else.
fn concern(other: &Candidate, reading: &Candidate, survey: &Survey) -> Option<String> {
    let (name, outcome) = (&other.columns[0].name, reading.outcome[0]);
    let is_its_subject = |own: &Profile| {
        (own.name.has(TRUTH_WORDS) || own.naming.prediction <= Grade::Silent && own.is_hard())
            && own.name.is_subject_of(name)
            && !outcome.name.is_subject_of(name)
            // The model's own labels bear its name too.
            && !own.sides().is_some_and(|sides| Fit::of_event(&other.centre, &sides.values).is_perfect)
    };
    // As `tlt_pred` is to `tlt_actual`, where `spy_pred` is checked against `spy_actual`.
    let is_parallel = |own: &Profile| {
        let differing = own.name.words.iter().zip(&outcome.name.words).filter(|(its, ours)| its != ours);
        own.name.words.len() == outcome.name.words.len()
            && own.place != other.columns[0].place
            && differing.exactly_one().is_ok_and(|(its, ours)| {
                name.words.contains(its)
                    && !name.words.contains(ours)
                    && reading.columns[0].name.words.contains(ours)
            })
    };
    let has_own_outcome = survey.profiles.iter().any(|own| {
        own.place != outcome.place
            && (own.name.is_outcome_of(name) || is_its_subject(own) || is_parallel(own))
    });
    let names_a_subject = name.stem().iter().any(|word| {
        !Name::is_number(word)
            && ![PROBABILITY_WORDS, LOGIT_WORDS, BASELINE_WORDS].iter().any(|words| Name::among(word, words))
    });
    // As `predicted_minutes` does, beside `predicted_points` and `actual_points`.
    let main = &reading.columns[0].name.words;
    let swaps_subject = main.len() == name.words.len()
        && main
            .iter()
            .zip(&name.words)
            .filter(|(ours, its)| ours != its)
            .exactly_one()
            .is_ok_and(|(ours, _)| !Name::is_number(ours) && outcome.name.words.contains(ours));
    let is_of_another = outcome.name.is_subject_of(&reading.columns[0].name)
        && !outcome.name.is_subject_of(name)
        && (names_a_subject || swaps_subject)
        && !name.has(MODEL_WORDS)
        && (!other.fit.is_forecast() || swaps_subject);
    let is_no_prediction = name.has("loss lgd ead percentile rank decile") && !reading.is_number()
        || other.is_of_an_extreme() && !reading.is_of_an_extreme();
    let elsewhere = (has_own_outcome || is_of_another || is_no_prediction)
        .then(|| format!("By its name, it is about something other than “{}”.", outcome.title()));
    let doubt = other
        .doubt
        .as_ref()
        .map(|_| "It can be read in more than one way: choose it as the prediction to say which.".into());
    // Where the file names two sides, a probability may be that of whichever was picked.
    let is_of_either = outcome.title().starts_with(WINNING_SIDE)
        && !other.fit.is_forecast()
        && Fit::of_number(&other.centre, &reading.centre).strength < 0.5;
    let side = is_of_either
        .then(|| "It hardly goes with the main model, so it may not always be for the first side.".into());
    other_scale(other).or(elsewhere).or(side).or(doubt)
}

/// The column that stands for another model, if that has a column like each of a set's.
fn lead_of_set<'a>(other: &Candidate<'a>, reading: &Candidate, roles: &Roles) -> Option<&'a str> {
    let (own, keys) = (titles(&other.columns), Roles::set_keys().collect_vec());
    let is_lead = |lead: &&&str| {
        roles.counterparts(&keys, lead).is_some_and(|set| {
            set.iter()
                .flat_map(|(_, values)| values)
                .take(MOST_TRIED)
                .all(|value| own.contains(&quantile_at(value).0))
        })
    };
    let is_model = other.kind == reading.kind && !other.fit.is_perfect && !other.fit.lacks_skill();
    let could_be = is_model && roles.is_set() && roles.is_open(&RIVAL) && own.len() == reading.columns.len();
    own.iter().take(MOST_TRIED).filter(|_| could_be).find(is_lead).copied()
}

/// A copy of the prediction on another scale, or its complement.
fn restates(other: &Candidate, reading: &Candidate) -> bool {
    let opposite = other.centre.iter().map(|p| 1.0 - p).collect_vec();
    let is_number = reading.is_number();
    // Two sigmoids, one for each class, sum to about 1.
    let is_other_side = || {
        other.kind == PredictionKind::Binary && Fit::of_number(&opposite, &reading.centre).agreement > 0.95
    };
    let reach = if is_number { 0.0 } else { 1e-3_f64.min(0.01 * reading.columns[0].mean().abs().max(1e-4)) };
    distance(&other.centre, &reading.centre) <= reach
        || !is_number && (distance(&opposite, &reading.centre) <= reach || is_other_side())
}

/// Where the file names its predictions as such, a column that follows the outcome under another name is an input.
fn may_be_a_feature(other: &Candidate, reading: &Candidate) -> bool {
    let (own, main) = (other.columns[0], reading.columns[0]);
    let is_named = own.naming.prediction > Grade::Silent && !own.name.is_only_a_share();
    main.naming.prediction >= Grade::Qualified && !is_named && own.name.pattern() != main.name.pattern()
}

/// Beside a column that is named as a prediction, one that is not must earn its place.
fn is_rival(other: &Candidate, reading: &Candidate, roles: &Roles) -> bool {
    let (column, fit) = (other.columns[0], other.fit);
    let is_single =
        other.value(&MEAN).is_some() || other.columns.len() == 1 && other.kind != PredictionKind::Number;
    let is_on_scale = match reading.kind {
        PredictionKind::Number => {
            column.name.is_an_algorithm()
                || !fit.has_skill()
                || fit.is_on_scale
                || fit.agreement >= 0.1_f64.min(reading.fit.agreement)
        }
        _ if matches!(roles.settings.get(&SCALE), Some(Scale::Log | Scale::NegativeLog))
            || column.is_log_probability() =>
        {
            false
        }
        _ => {
            other.value(&LOGIT).is_some()
                || column.is_fraction()
                || column.is_within_hundred() && !reading.columns[0].is_fraction()
        }
    };
    // Beside one class of several, the others are no rivals.
    let is_one_of_several = !reading.is_number()
        && !roles.has_trials()
        && other.outcome[0].sides().is_none()
        && !other.outcome[0].is_fraction();
    let is_sibling = column.name.is_numbered() && column.name.pattern() == reading.columns[0].name.pattern();
    let is_model = match other.named {
        _ if is_sibling || column.name.has("naive persistence climatology") && fit.is_on_scale => true,
        _ if column.name.is_an_algorithm() => true,
        Grade::Plain | Grade::Qualified => !fit.lacks_skill(),
        Grade::Hint => fit.has_skill() && fit.agreement >= 0.2 || column.is_constant(),
        _ => {
            fit.is_forecast() && (reading.kind != PredictionKind::Number || !column.name.ends_with_a_number())
        }
    };
    other.kind == reading.kind
        && is_single
        && !is_one_of_several
        && is_on_scale
        && is_model
        && !fit.is_perfect
        && (fit.is_reversed == reading.fit.is_reversed || !fit.has_skill())
 // One that falls as the first rises is about the other outcome.
 && (reading.is_number() || Fit::of_number(&other.centre, &reading.centre).strength > -0.5)
        && !column.is_hard()
        && !column.name.ends_with("min max width")
}

/// On the outcome's scale, and either named as a prediction or with skill for it.
fn could_be_a_model(column: &Profile, reading: &Candidate) -> bool {
    let (outcome, named) = (reading.outcome[0], column.naming.prediction);
    let (fit, is_on_scale) = match outcome.sides().filter(|_| !reading.is_number()) {
        Some(sides) => (Fit::of_event(&column.numbers, &sides.values), column.is_fraction()),
        None if reading.is_number() => {
            let fit = Fit::of_number(&column.numbers, &outcome.numbers);
            (fit, fit.is_on_scale)
        }
        None => return false,
    };
    let is_other = column.naming.is_companion
        || column.naming.outcome > Grade::Silent
        || column.is_hard()
        || fit.is_perfect
        || fit.is_reversed;
    let is_like_one =
        named >= Grade::Qualified || named > Grade::Against && fit.has_skill() && fit.agreement >= 0.2;
    is_on_scale && is_like_one && !is_other && !column.is_constant()
}
