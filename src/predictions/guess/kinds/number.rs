//! A predicted number: a point, a band around it, its spread, or the members of an ensemble.

use itertools::Itertools;

use super::bands::{self, Band, Form};
use super::{level, members, spread};
use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::family::{self, holds, row_means, those, titles};
use crate::predictions::guess::evidence::words::{MEAN_WORDS, PREDICTION_WORDS, TRUTH_WORDS};
use crate::predictions::guess::evidence::{Family, Fit, Grade, Profile, Survey, distance};
use crate::predictions::names::Grid;
use crate::predictions::roles::{Notice, Roles, spanned};
use crate::settings::columns::*;
use crate::settings::key::Spec;
use crate::stats::Level;
use crate::{Choice, Error};

const NUMBER: PredictionKind = PredictionKind::Number;

/// Whole numbers with no more values than this may be classes.
const MOST_CLASSES: usize = 20;
const MOST_BANDS: usize = 24;

/// A prediction with no outcome yet, and the band among its columns.
type Forecast<'a> = (Candidate<'a>, Option<Band<'a>>);

pub fn propose<'a>(survey: &'a Survey, roles: &Roles) -> Vec<Candidate<'a>> {
    let numbers = survey.numbers_where(roles, |_| true);
    // In a handful of rows, a quantity can happen to take two values.
    let is_quantity = |column: &Profile| {
        column.has_numbers()
            && (column.sides().is_none()
                || are_small_counts(column)
                || !column.is_whole() && !column.has_usual_sides()
                || survey.sampled.len() <= 10)
    };
    let mut outcomes = survey.outcomes(roles, |column| {
        is_quantity(column) || roles.has_prediction() && column.naming.outcome == Grade::Plain
    });
    let is_quantile = |column: &Profile| column.name.has("q quantile") && bands::is_quantile(column);
    outcomes.retain(|column| roles.has(&OUTCOME) || !(column.naming.is_companion || is_quantile(column)));
    let bands = bands::find(&numbers, roles).into_iter().take(MOST_BANDS).collect_vec();
    let forecasts = if roles.has_prediction() {
        outcomes = if roles.has(&OUTCOME) { survey.outcomes(roles, |_| true) } else { outcomes };
        given(survey, roles).into_iter().collect()
    } else {
        let is_in_a_band = |column: &Profile| {
            bands.iter().any(|band| band.named > Grade::Silent && holds(&band.columns, column))
        };
        outcomes.retain(|column| !is_in_a_band(column) && !bands::is_price_range(column, &numbers));
        let points = those(&numbers, |column| could_be_point(column) && !is_in_a_band(column));
        let ensembles = members::find(&those(&points, |own| !is_quantile(own)), survey, roles)
            .into_iter()
            .map(|found| (ensemble(&found, &numbers), None))
            .collect_vec();
        let (points, kept) = Survey::shortlist(points, outcomes, |point, outcome| {
            Fit::of_number(&point.numbers, &outcome.numbers).points()
        });
        outcomes = kept;
        let with_points =
            points.iter().filter(|_| roles.is_open(&MEAN)).map(|point| with_point(point, &bands, &points));
        with_points.chain(bands.iter().map(alone)).chain(ensembles).collect_vec()
    };
    let (spreads, residuals) = (
        spread::find(&numbers),
        those(&numbers, |own| own.name.has("residual residuals resid error err diff")),
    );
    let is_feature = |own: &&&Profile| {
        own.naming.prediction == Grade::Silent
            && own.naming.outcome == Grade::Silent
            && !own.naming.is_companion
            && !own.is_constant()
    };
    let (mut all, has_features) = (Vec::new(), numbers.iter().filter(is_feature).count() > 1);
    for (forecast, band) in forecasts {
        let has_spread = forecast.value(&MEAN).is_some() && !roles.has_prediction();
        let finish = |mut own: Candidate<'a>| {
            if has_spread {
                spread::attach(&mut own, &spreads, has_features, roles);
                own.doubt = own.doubt.take().or_else(|| whose_spread(&own));
            } else if roles.has(&MEAN) && own.columns.len() == 1 {
                let mut whole = with_point(own.columns[0], &bands, &[]).0;
                whole.outcome.clone_from(&own.outcome);
                spread::attach(&mut whole, &spreads, has_features, roles);
                own.notices.extend(left_out(&whole, roles));
            }
            level::state(&mut own, survey, roles);
            own
        };
        let others = outcomes
            .iter()
            .filter(|outcome| !holds(&forecast.columns, outcome) && !holds(&forecast.restating, outcome));
        all.extend(
            others
                .filter_map(|outcome| pair(&forecast, band.as_ref(), outcome, &residuals, roles))
                .map(finish),
        );
        let is_label = forecast.columns.len() == 1 && forecast.columns[0].is_whole();
        if forecast.named >= Grade::Qualified && !is_label || roles.has_prediction() {
            let mut own = finish(forecast);
            // Fractions with no outcome are more likely probabilities.
            own.support -= 0.5 * f64::from(own.columns[0].is_fraction());
            all.push(own);
        }
    }
    all
}

/// A bare `sd` that follows the outcome, and comes before the prediction, is as likely that of repeated measurements.
fn whose_spread(own: &Candidate) -> Option<Error> {
    let (name, outcome) = (own.value(&SD)?, own.outcome.first()?);
    let sd = own.columns.iter().find(|column| column.title() == name)?;
    (sd.place == outcome.place + 1 && sd.place < own.columns[0].place && sd.name.words.len() == 1).then(
        || {
            Error::new(format!(
                "Is “{name}” the uncertainty of the prediction, or the spread of “{}”?",
                outcome.title()
            ))
            .with_choices([
                Choice::new::<&str>("The prediction’s", []),
                Choice::new("The outcome’s: leave it out", [(SD.name, "")]),
            ])
        },
    )
}

/// A point that the user named is read alone. `whole` is what would have been guessed with it.
fn left_out(whole: &Candidate, roles: &Roles) -> Option<Notice> {
    let is_open =
        [&SD as &dyn Spec, &VARIANCE, &LOWER, &UPPER, &QUANTILE].into_iter().all(|key| roles.is_open(key));
    let others = whole.columns.get(1..).filter(|others| !others.is_empty() && is_open)?;
    let text = format!(
        "Only “{}” is checked, as you named it. Its uncertainty seems to be in {}.",
        whole.columns[0].title(),
        spanned(&titles(others))
    );
    Some(Notice::warning(text).or(Choice::new("Check that too", whole.settings.clone())))
}

/// Mostly 0 and 1, but with larger whole numbers too, as counts of claims are.
fn are_small_counts(column: &Profile) -> bool {
    column.is_whole() && column.range().0 == 0.0 && column.share(|count| count == 2.0) > 0.002
}

fn could_be_point(column: &Profile) -> bool {
    let is_probability =
        column.naming.is_probability && column.is_within_hundred() && !column.name.has("risk pred predicted")
            || column.naming.is_probability && column.is_fraction();
    column.naming.prediction > Grade::Against
        && !column.naming.is_companion
        && !is_probability
        && !column.name.is_logit()
        && !column.is_hard()
}

fn given<'a>(survey: &'a Survey, roles: &Roles) -> Option<Forecast<'a>> {
    let (means, ends) =
        (survey.all_of(roles, &[&MEAN, &MEMBER, &DRAW]), survey.all_of(roles, &[&QUANTILE, &LOWER, &UPPER]));
    let is_members = roles.has(&MEMBER);
    let is_probability = || {
        let has_sides = survey.of(roles, &OUTCOME).is_some_and(|outcome| outcome.has_usual_sides());
        has_sides
            || roles.has(&SCALE)
            || Grid::new(&titles(&means)).is_some()
                && survey.of(roles, &OUTCOME).is_none_or(Profile::is_categorical)
    };
    if means.is_empty() && ends.is_empty()
        || is_members && !roles.has_any(&[&MEMBER_VARIANCE, &KIND]) && is_probability()
    {
        return None;
    }
    let centre = row_means(if means.is_empty() { &ends } else { &means });
    let mut own = Candidate::new(NUMBER, [means, ends].concat(), Grade::Plain, centre)
        .with(&KIND, is_members.then_some(NUMBER));
    let end = |key, is_end: fn(&_) -> bool| {
        let found = || survey.find_for(roles, key, |column| column.has_numbers() && is_end(&column.name));
        survey.of(roles, key).or_else(|| found().filter(|_| roles.has_any(&[&LOWER, &UPPER])))
    };
    if let Some((lower, upper)) = end(&LOWER, bands::is_lower).zip(end(&UPPER, bands::is_upper)) {
        let level =
            bands::level_of(lower, upper).and_then(|(_, level)| level).filter(|_| roles.is_open(&LEVEL));
        let (level, notice) = level.map(|level| bands::as_coverage(level, lower)).unzip();
        own = own.with(&LOWER, [lower.title()]).with(&UPPER, [upper.title()]).with(&LEVEL, level);
        own.columns.extend([lower, upper].into_iter().filter(|end| !holds(&own.columns, end)).collect_vec());
        own.notices.extend(notice.flatten());
    }
    if roles.has_any(&[&SD, &VARIANCE]) && roles.is_open(&MEAN) && !is_members {
        let named = survey.numbers_where(roles, |column| {
            could_be_point(column) && column.naming.prediction >= Grade::Qualified
        });
        let mean = named.into_iter().find(|column| !holds(&own.columns, column));
        own.columns.extend(mean);
        own = own.with(&MEAN, mean.map(Profile::title));
    }
    Some((own, None))
}

fn add_band<'a>(own: &mut Candidate<'a>, band: &Band<'a>) {
    own.settings.extend(band.settings());
    own.notices.extend(band.notice.clone());
    own.doubt.clone_from(&band.doubt);
    own.support += 0.25;
}

fn alone<'a>(band: &Band<'a>) -> Forecast<'a> {
    let mut own = Candidate::new(NUMBER, band.columns.clone(), band.named, band.centre());
    add_band(&mut own, band);
    own.support -= f64::from(band.is_for_the_mean()) / 2.0;
    (own, Some(band.clone()))
}

/// A point with the band that is named after it, or else with a nameless one that lies around it.
fn with_point<'a>(point: &'a Profile<'a>, bands: &[Band<'a>], points: &[&'a Profile<'a>]) -> Forecast<'a> {
    let stem = point.name.stem().concat();
    let lies_around = |band: &Band| {
        let (low, high) = (band.columns[0], band.columns[band.columns.len() - 1]);
        distance(&band.centre(), &point.numbers) < 0.15 * distance(&low.numbers, &high.numbers)
    };
    let follows = |band: &Band| {
        let fit = Fit::of_number(&band.centre(), &point.numbers);
        // A fixed range, such as a laboratory's, is no interval for a prediction that varies.
        fit.has_skill()
            || fit.is_open() && (point.is_constant() || !band.columns.iter().all(|own| own.is_constant()))
    };
    let is_its = |band: &&Band| match (
        band.stem == stem,
        point.naming.prediction >= Grade::Qualified || point.name.has(PREDICTION_WORDS),
    ) {
        (true, _) if !stem.is_empty() => true,
        (true, _) => follows(band),
        // A lone median beside named models is one more model.
        (false, true) if band.stem.is_empty() => follows(band) && band.columns.len() > 1,
        (false, is_named) => {
            (band.stem.is_empty() || is_named && (stem.is_empty() || stem.ends_with(&band.stem)))
                && lies_around(band)
        }
    };
    let own_bands = bands.iter().filter(is_its).collect_vec();
    let rank = |band: &&&Band| {
        let likeness = usize::MAX - band.columns[0].name.words_shared_with(&point.name);
        (band.stem != stem, band.is_for_the_mean(), likeness, usize::MAX - band.columns.len())
    };
    let mut own = Candidate::new(NUMBER, vec![point], point.naming.prediction, point.trimmed().to_vec());
    own.support += members::preference(&point.name);
    let Some(mut band) = own_bands.iter().min_by_key(rank).map(|band| (*band).clone()) else {
        return (own.with(&MEAN, [point.title()]), None);
    };
    // A median beside a central interval is a third quantile, and is scored as one.
    if let Form::Pair(Some(level)) = band.form
        && point.name.has("median")
        && let Some(tail) = Level::new(level.complement().value() / 2.0)
    {
        band.form = Form::Quantiles(vec![(band.columns[0], tail), (band.columns[1], tail.complement())]);
    }
    match &mut band.form {
        Form::Quantiles(all)
            if point.name.has("median") && all.iter().all(|(_, level)| *level != level.complement()) =>
        {
            let at = all.iter().position(|(_, level)| level.value() > 0.5).unwrap_or(all.len());
            all.insert(at, (point, Level::new(0.5).expect("a half is a level")));
        }
        _ => own = own.with(&MEAN, [point.title()]),
    }
    own.columns.extend(&band.columns);
    add_band(&mut own, &band);
    // A silent column is the band's point only if it sits in the middle of it.
    if own.named > Grade::Silent || lies_around(&band) {
        own.named = own.named.max(band.named.clamp(Grade::Hint, Grade::Qualified));
    }
    own.restating.extend(
        own_bands.iter().flat_map(|other| &other.columns).filter(|column| !holds(&band.columns, column)),
    );
    if let Some(other) = own_bands.iter().find(|other| other.stem != band.stem && !other.is_for_the_mean()) {
        let text =
            format!("{} bound the prediction too, but are not used.", spanned(&titles(&other.columns)));
        let settings = other.settings().into_iter().chain([(MEAN.name, point.title().into())]);
        own.notices.push(Notice::note(text).or(Choice::new("Report on them instead", settings)));
    }
    let is_sibling = |other: &&&Profile| {
        other.place != point.place
            && !stem.is_empty()
            && other.name.stem().concat() == stem
            && other.name.has(MEAN_WORDS)
    };
    own.restating.extend(points.iter().filter(is_sibling));
    (own, Some(band))
}

/// Members with any variances that are numbered alike.
fn ensemble<'a>(found: &members::Found<'a>, numbers: &[&'a Profile<'a>]) -> Candidate<'a> {
    let (means, mut own) = (&found.members, found.propose(NUMBER, row_means(&found.members), &MEAN));
    let mut numbered = family::numbered(&those(numbers, |column| column.name.is_spread())).into_iter();
    let Some(spreads) = numbered.find(|spreads| spreads.len() == means.len()) else {
        return found.as_draws(&own).unwrap_or(own);
    };
    let by_number: rustc_hash::FxHashMap<_, _> =
        spreads.iter().map(|spread| (spread.name.numbers().last(), *spread)).collect();
    let partners: Option<Family> =
        means.iter().map(|mean| by_number.get(&mean.name.numbers().last()).copied()).collect();
    if let Some(partners) = partners {
        own = own.with(&MEMBER_VARIANCE, titles(&partners));
        own.columns.extend(partners);
        own.doubt = None;
    }
    own
}

fn pair<'a>(
    forecast: &Candidate<'a>,
    band: Option<&Band<'a>>,
    outcome: &'a Profile<'a>,
    residuals: &[&'a Profile<'a>],
    roles: &Roles,
) -> Option<Candidate<'a>> {
    let main = forecast.columns[0];
    let mut own = forecast.against(&[outcome], Fit::of_number(&forecast.centre, outcome.trimmed()), roles);
    if outcome.name.has("target") && own.outcome_named == Grade::Qualified && !outcome.name.has(TRUTH_WORDS) {
        own.outcome_named = Grade::Hint;
    }
    own.fit.is_perfect |=
        forecast.columns.len() == 1 && Fit::of_number(&main.numbers, &outcome.numbers).is_perfect;
    if roles.has_prediction() {
        return Some(own);
    }
    let is_probability = forecast.columns.iter().all(|column| column.is_fraction()) && outcome.is_whole();
    let has_sides = outcome.sides().is_some()
        && !are_small_counts(outcome)
        && (is_probability || outcome.has_usual_sides());
    if has_sides || forecast.columns.len() == 1 && are_labels(main, outcome) {
        return None;
    }
    if let Some(band) = band {
        judge_band(&mut own, band, outcome)?;
    }
    let errors = outcome.numbers.iter().zip(&main.numbers).map(|(y, mean)| (y - mean).abs()).collect_vec();
    let size = distance(&outcome.numbers, &main.numbers);
    let is_residual = |column: &&&Profile| {
        distance(&column.numbers.iter().map(|value| value.abs()).collect_vec(), &errors) < 0.02 * size
    };
    if let Some(residual) = residuals.iter().take(10).find(is_residual) {
        own.support += if own.named.min(own.outcome_named) > Grade::Silent { 0.5 } else { 2.0 };
        own.outcome_named =
            own.outcome_named.max(if own.named > Grade::Silent { Grade::Qualified } else { Grade::Silent });
        own.restating.push(residual);
    }
    if is_probability && !outcome.has_over(MOST_CLASSES) && !own.fit.is_forecast() {
        own.support -= 2.0;
        let message = format!(
            "{} lies between 0 and 1, and “{}” has a few whole values. Is that a number, and not a class?",
            own.prediction(),
            outcome.title()
        );
        let as_class = [(PROBABILITY.name, main.title()), (MEAN.name, "")];
        let choices = [Choice::new::<&str>("It is a number", []), Choice::new("It is a class", as_class)];
        own.doubt = Some(
            Error::new(message)
                .with_choices(choices.into_iter().take(1 + usize::from(own.columns.len() == 1))),
        );
    }
    Some(own)
}

/// Two columns of whole numbers that have few values, or are often equal, are classes.
fn are_labels(predicted: &Profile, outcome: &Profile) -> bool {
    let pairs = || predicted.numbers.iter().zip(&outcome.numbers);
    let repeats = || outcome.numbers.len() > 2 * outcome.level_count();
    let has_classes = || !outcome.has_over(MOST_CLASSES) && (outcome.name.has("label class") || repeats());
    let often_equal =
        || pairs().filter(|(a, b)| a == b && **a != 0.0).count() * 3 > outcome.numbers.len().max(20);
    predicted.is_whole()
        && outcome.is_whole()
        && !predicted.name.has(MEAN_WORDS)
        && !predicted.name.has("forecast")
        && (has_classes() || often_equal())
}

/// Leaves out a band that is the outcome's own, and doubts one that hardly covers. `None` if nothing is left.
fn judge_band<'a>(own: &mut Candidate<'a>, band: &Band<'a>, outcome: &'a Profile<'a>) -> Option<()> {
    let (covered, names) = (band.covers(&outcome.numbers), spanned(&titles(&band.columns)));
    let point = Some(own.columns[0]).filter(|first| !holds(&band.columns, first));
    let width = distance(&band.columns[0].numbers, &band.columns[band.columns.len() - 1].numbers);
    let off = |column: &Profile| distance(&band.centre(), &column.numbers);
    // A band that is far too wide has everything near its middle.
    let is_centred = off(outcome) < 0.02 * width
        && band.columns.len() > 1
        && point.is_none_or(|point| off(outcome) < off(point));
    let is_named_for_it = !band.stem.is_empty() && band.stem == outcome.name.stem().concat();
    let is_its_own = covered == 1.0
        && outcome.numbers.len() >= 10
        && point.map_or(
            is_centred
                || is_named_for_it
                    && outcome.naming.outcome < Grade::Qualified
                    && outcome.numbers.len() > 100,
            |point| is_centred || band.covers(&point.numbers) < 0.9,
        );
    let band_settings = band.settings();
    let without = || band_settings.iter().map(|(key, _)| *key).dedup().map(|key| (key, String::new()));
    if is_its_own || band.columns[0].name.has("actual observed true measured") {
        let point = point?;
        own.settings = vec![(MEAN.name, point.title().into())];
        own.columns = vec![point];
        own.restating.extend(&band.columns);
        own.doubt = None;
        let text = format!(
            "{names} lie around the outcome itself, so they are taken as its error bars, and not as a prediction."
        );
        let settings = band_settings.iter().cloned().chain(own.settings.clone());
        own.notices = vec![Notice::warning(text).or(Choice::new("They are the prediction's", settings))];
        return Some(());
    }
    if is_named_for_it && point.is_none() {
        (own.named, own.outcome_named) = (own.named.max(Grade::Qualified), Grade::Plain);
    }
    let lower = band.columns[0];
    let is_plain =
        (lower.naming.prediction >= Grade::Qualified || lower.name.is("lower")) && !band.is_for_the_mean();
    let least = if band.is_for_the_mean() { 0.6 } else { 0.25 };
    if matches!(band.form, Form::Pair(_)) && covered < least && !is_plain && outcome.numbers.len() >= 20 {
        let message = format!(
            "{names} cover only {:.0}% of the outcomes. An interval for the mean does that, and is no prediction interval. Which are they?",
            100.0 * covered
        );
        let leave_out = point.map(|point| {
            Choice::new(format!("They are for the mean: check only “{}”", point.title()), without())
        });
        let keep = Choice::new::<&str>("They should cover the outcomes", []);
        own.doubt = Some(Error::new(message).with_choices(leave_out.into_iter().chain([keep])));
    }
    Some(())
}
