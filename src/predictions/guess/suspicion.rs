//! Suspects the reading before the model: signs that the best reading is still not the one meant.

use super::survival::are_for_other_times;
use crate::predictions::labels::says_if_right;
use itertools::Itertools;

use super::candidate::Candidate;
use super::contest::agree;
use super::evidence::family::holds;
use super::evidence::words::{INTENT_WORDS, OUTCOME_HINTS, RESCALED_WORDS, TRAIT_WORDS};
use super::evidence::{Fit, Grade, Profile, Survey, distance};
use crate::predictions::names::Name;
use crate::predictions::roles::Roles;
use crate::settings::columns::{MEAN, PredictionKind};
use crate::table::Kind;

const UNIT_WORDS: &str = "c f k celsius fahrenheit kelvin ms s sec seconds min mins minutes h hr hours days weeks months years mm cm m km \
    in inches ft feet mi miles g kg lb lbs t tonnes w kw mw gw wh kwh mwh gwh mph kmh kph knots usd eur gbp cents pct percent bps";
/// As a χ².
const PLAIN_GAIN: f64 = 8.0;
const TOO_STEEP: f64 = 1.6;
const ROWS_OF_A_SERIES: usize = 5000;
const FEWEST_IN_A_SERIES: usize = 50;
/// As a share of the mean absolute error.
const CLOSER: f64 = 0.7;

/// Why a reading should not be reported unasked, even with no other in sight.
pub fn suspicion(own: &Candidate, all: &[Candidate], survey: &Survey, roles: &Roles) -> Option<String> {
    let (fit, prediction, outcome) = (own.fit, own.prediction(), own.outcome[0].title());
    let is_named = own.named >= Grade::Qualified && own.outcome_named >= Grade::Qualified;
    let is_explained = |place: usize| {
        let mut fellows = all.iter().filter(|other| {
            let is_one_of_many = other.named == Grade::Silent && other.columns[0].name.is_numbered();
            agree(own, other) && other.fit.is_forecast() && !(is_one_of_many && own.is_number())
        });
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
        Grade::Hint if own.columns[0].name.is_only_a_share() => fit.has_skill() && features() < 2,
        Grade::Hint => fit.has_skill() && fit.agreement >= 0.2 || !fit.lacks_skill() && features() == 0,
        _ if own.columns.len() > 1 => fit.is_forecast() || fit.is_open() && features() == 0,
        _ if fit.is_forecast() => features() < 2,
        _ => own.kind == PredictionKind::Binary && own.columns[0].is_fraction() && features() == 0,
    };
    let is_outcome = match own.outcome_named {
        Grade::Plain | Grade::Qualified => true,
        _ if points_elsewhere(own, survey, roles) => false,
        Grade::Hint if !own.is_number() => !fit.lacks_skill() || is_only_outcome(),
        // A poor fit to a nameless outcome is as likely a good fit to one that is not in the file.
        _ => {
            fit.has_skill() && fit.agreement >= if own.is_number() || is_only_outcome() { 0.3 } else { 0.5 }
                || !fit.lacks_skill()
                    && is_only_outcome()
                    && (!own.is_number() || own.named >= Grade::Qualified || fit.is_on_scale || fit.is_open())
        }
    };
    let why = match () {
        () if fit.is_perfect
            && (own.outcome_named < Grade::Plain || own.named < Grade::Qualified || is_own_label(own)) =>
        {
            format!("“{outcome}” follows exactly from {prediction}, as the model's own hard label would.")
        }
        () if own.kind == PredictionKind::Binary
            && own.outcome[0].name.is("label class")
            && !fit.has_skill()
            && own.centre.len() >= 20
            && own.columns[0].range().0 >= 0.5 =>
        {
            format!(
                "{prediction} is never under a half, whichever “{outcome}” is, as the confidence in the model's own label would be."
            )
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
        () if own.columns[0].name.has("uplift cate ite")
            && !own.outcome[0].name.has("uplift cate ite effect tau") =>
        {
            format!(
                "By its name, {prediction} is the effect of a treatment, which no single row’s “{outcome}” shows."
            )
        }
        () if let Some(why) = other_scale(own).or_else(|| for_later_rows(own, survey, roles)) => why,
        () if let Some(exposure) = exposure(own, survey, roles) => format!(
            "{prediction} matches “{outcome}” far better once multiplied by “{exposure}”, as a rate would. To judge it \
             so, add a column with that product."
        ),
        () if let Some(side) = turned_by(own, survey, roles) => format!(
            "{prediction} predicts “{outcome}” for one value of “{side}”, and its opposite for the other. So one of them is about \
the side that was picked. Add a column that puts both on the same side."
        ),
        () if own.kind == PredictionKind::Binary && are_for_other_times(own.columns[0], own.outcome[0]) => {
            format!("By their names, {prediction} and “{outcome}” are for different lengths of time.")
        }
        () if own.kind == PredictionKind::Classes && is_first_of_several(own, survey) => format!(
            "“{outcome}” is one place in a list, and some rows have more answers there, which would count as wrong."
        ),
        () if let Some(closer) = exact_outcome(own, survey) => {
            format!(
                "{prediction} is far closer to “{closer}” than to “{outcome}”, which may be an input of the model."
            )
        }
        () if let Some(other) = other_end(own, survey) => format!(
            "“{outcome}” lies nearer the middle of {prediction} and “{other}”. If they are the ends of a range, choose them as “lower” and “upper”."
        ),
        () if own.kind == PredictionKind::Binary
            && own.outcome_named <= Grade::Silent
            && own.columns[0].naming.is_probability
            && fit.slope > TOO_STEEP
            && fit.strength > 0.5 =>
        {
            format!(
                "“{outcome}” follows {prediction} far more closely than those chances allow, as a decision taken on them would."
            )
        }
        () if is_a_grade(own) => format!(
            "“{outcome}” is likelier the further {prediction} is from a half, on either side, as if it said whether the pick was right. If it \
             does, add a column with what happened."
        ),
        () if is_of_true_class(own, survey, roles) => {
            format!(
                "{prediction} looks like the probability of whichever class came true, which is not known beforehand."
            )
        }
        () if own.is_number() && !fit.is_perfect && is_partly_copied(own) => format!(
            "On many rows {prediction} is an exact copy of “{outcome}”, as history often is. Those rows flatter the \
             model unless you filter them out."
        ),
        () if fit.lacks_skill() && !is_named && !(own.named == Grade::Plain && is_outcome) => {
            format!("{prediction} does not predict “{outcome}” better than chance.")
        }
        () if own.is_number()
            && own.named < Grade::Qualified
            && !fit.is_on_scale
            && own.columns[0].is_within_hundred()
            && own.outcome[0].share(|y| y == 0.0) > 0.2 =>
        {
            format!(
                "{prediction} is on another scale than “{outcome}”. If it is the chance of any at all, add a column that says whether “{outcome}” is over 0."
            )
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
    Some(format!(
        "{why} Is this what you want checked? If not, choose other columns, or add the file that has the outcomes."
    ))
}

/// Signs that the outcome is not in the file: it is named as a plan or a trait, or the prediction names another subject or has
/// other residuals.
fn points_elsewhere(own: &Candidate, survey: &Survey, roles: &Roles) -> bool {
    let is_other =
        |column: &Profile| column.name.is("residual residuals resid") && !holds(&own.restating, column);
    own.outcome[0].name.has(INTENT_WORDS)
        || own.outcome_named == Grade::Silent && own.outcome[0].name.has(TRAIT_WORDS)
        || own.outcome_named == Grade::Silent
            && (own.columns.len() == 1
                && own.columns[0].name.has(OUTCOME_HINTS)
                && !own.columns[0].name.has("y class")
                || own.is_number() && !survey.numbers_where(roles, is_other).is_empty())
}

/// Equal on a fifth of the rows, or on far more than are nearly so, where the values are too varied for that to be skill.
fn is_partly_copied(own: &Candidate) -> bool {
    let pairs = own.columns[0].numbers.iter().zip(&own.outcome[0].numbers);
    let copies = pairs.filter(|(a, b)| a == b && a.fract() != 0.0).map(|(a, _)| a.to_bits()).unique().count();
    let near = distance(&own.columns[0].numbers, &own.outcome[0].numbers) / 50.0;
    let nearly = own.columns[0]
        .numbers
        .iter()
        .zip(&own.outcome[0].numbers)
        .filter(|(a, b)| a != b && (*a - *b).abs() < near)
        .count();
    copies >= 20
        && (copies * 5 > own.centre.len()
            || copies * 25 > own.centre.len() && nearly > 0 && copies > 2 * nearly)
}

pub fn other_scale(own: &Candidate) -> Option<String> {
    (own.is_number() && !own.fit.is_on_scale).then_some(())?;
    let names = [own.columns[0], own.outcome[0]].map(|own| &own.name);
    let (prediction, outcome) = (own.prediction(), own.outcome[0].title());
    let forms = [("log ln", "a logarithm"), (RESCALED_WORDS, "rescaled")];
    if let Some((_, form)) = forms.iter().find(|(words, _)| names[0].has(words) != names[1].has(words)) {
        return Some(format!(
            "Only one of {prediction} and “{outcome}” is named as {form}, and their scales differ."
        ));
    }

    let units = names.map(|own| own.words.last().filter(|word| Name::among(word, UNIT_WORDS)));
    (units[0] != units[1] && units.iter().all(Option::is_some))
        .then(|| format!("{prediction} and “{outcome}” seem to be in different units."))
}

/// A forecast may stand in the row at which it was made, and not in that of its outcome.
pub fn for_later_rows(own: &Candidate, survey: &Survey, roles: &Roles) -> Option<String> {
    let (column, outcome) = (own.columns[0], own.outcome[0]);
    (own.value(&MEAN).is_some()).then_some(())?;
    let rows = survey.table.rows().min(ROWS_OF_A_SERIES);
    let dates = survey.profiles.iter().find(|own| own.column.kind() == Kind::Date);
    let forwards = match dates {
        Some(dates) => {
            let times = dates.column.times(&roles.settings).ok()??;
            times[..rows].iter().tuple_windows().map(|(a, b)| b.total_cmp(a) as isize).sum::<isize>().signum()
        }
        None => isize::from(column.name.has("next ahead lead h horizon step")),
    };
    let [predicted, y] = [column, outcome].map(|own| own.column.numbers(&roles.settings).ok());
    let (predicted, y) = (predicted?.values, y?.values);
    let error = |steps: usize| {
        let later = (0..rows).map(|row| {
            row.checked_add_signed(forwards * steps as isize)
                .and_then(|row| y.get(row))
                .map_or(f64::NAN, |y| *y)
        });
        distance(&predicted[..rows], &later.collect_vec())
    };
    let named = column
        .name
        .numbers()
        .filter_map(|own| own.parse::<usize>().ok())
        .flat_map(|own| [own.saturating_sub(1), own]);
    let steps = named
        .chain([1])
        .filter(|steps| steps + FEWEST_IN_A_SERIES <= rows)
        .min_by(|a, b| error(*a).total_cmp(&error(*b)))?;
    (error(steps) < CLOSER * error(0)).then(|| format!(
   "{} is far closer to “{}” {steps} rows later than in its own row. If that is what it forecasts, move it there.", own.prediction(), outcome.title()).replace(" 1 rows", " a row"))
}

/// A column of times at risk, by which the prediction must be multiplied to match the outcome's total.
fn exposure<'a>(own: &Candidate, survey: &'a Survey, roles: &Roles) -> Option<&'a str> {
    let gap = |factor: &dyn Fn(usize) -> f64| {
        let errors = own.outcome[0]
            .numbers
            .iter()
            .zip(&*own.centre)
            .enumerate()
            .map(|(row, (y, p))| y - p * factor(row));
        errors.filter(|error| error.is_finite()).sum::<f64>().abs()
    };
    let named =
        survey.numbers_where(roles, |column| own.is_number() && column.name.has("exposure expo personyears"));
    let total: f64 = own.outcome[0].filled().map(f64::abs).sum();
    let helps = |column: &&Profile| gap(&|_| 1.0) > (0.1 * total).max(2.0 * gap(&|row| column.numbers[row]));
    named.into_iter().find(helps).map(Profile::title)
}

/// Whether the outcome falls with the probability up to a half, and rises from there.
fn is_a_grade(own: &Candidate) -> bool {
    let sides = own.outcome[0].sides().filter(|_| {
        own.kind == PredictionKind::Binary && own.outcome_named < Grade::Plain
            || own.outcome[0].name.is("outcome")
    });
    sides.filter(|_| own.columns.len() == 1 && own.columns[0].is_fraction()).is_some_and(|sides| {
        let fit = |of: fn(f64) -> f64| {
            Fit::of_number(&own.centre.iter().map(|&p| of(p)).collect_vec(), &sides.values)
        };
        let halves =
            [fit(|p| if p < 0.5 { p } else { f64::NAN }), fit(|p| if p > 0.5 { p } else { f64::NAN })];
        let (plain, folded) = (fit(|p| p), fit(|p| p.max(1.0 - p)));
        let gain = (folded.strength.powi(2) - plain.strength.powi(2)) * own.centre.len() as f64;
        halves.iter().all(|half| !half.is_open())
            && halves[0].slope * halves[1].slope < 0.0
            && gain > PLAIN_GAIN
    })
}

/// A column that names the side of a pick or a bet, on one side of which the probability is of the opposite event.
fn turned_by<'a>(own: &Candidate, survey: &'a Survey, roles: &Roles) -> Option<&'a str> {
    let y = &own.outcome[0]
        .sides()
        .filter(|_| own.kind == PredictionKind::Binary && own.columns[0].is_fraction())?
        .values;
    let turns = |side: &&Profile| {
        // A column that restates the outcome parts the rows in that way too.
        let seen = side
            .codes()
            .into_iter()
            .zip(y)
            .filter(|(code, y)| *code < 2 && !y.is_nan())
            .map(|(code, y)| (code, *y > 0.5));
        if seen.unique().count() < 4 {
            return false;
        }
        let mut sums = [[0.0; 2]; 2];
        for ((code, p), y) in side.codes().into_iter().zip(&*own.centre).zip(y) {
            let agreement = (2.0 * p - 1.0) * (2.0 * y - 1.0);
            if let Some(sum) = sums.get_mut(code as usize).filter(|_| !agreement.is_nan()) {
                *sum = [sum[0] + agreement, sum[1] + agreement * agreement];
            }
        }
        sums[0][0] * sums[1][0] < 0.0 && sums.iter().all(|[sum, squares]| sum * sum > PLAIN_GAIN * squares)
    };
    let is_a_side = |side: &Profile| {
        side.name.has("pick picked side bet selection favourite favorite favored favoured")
            && side.level_count() == 2
    };
    survey.free_where(roles, is_a_side).into_iter().find(turns).map(Profile::title)
}

/// An exact match for a number whose outcome has no telling name.
fn exact_outcome<'a>(own: &Candidate, survey: &'a Survey) -> Option<&'a str> {
    (own.value(&MEAN).is_some() && own.outcome_named == Grade::Silent).then_some(())?;
    let is_exact = |other: &&Profile| {
        other.name.has("expected target true actual gold")
            && other.has_numbers()
            && !own.uses(other)
            && distance(&own.columns[0].numbers, &other.numbers) == 0.0
    };
    survey.profiles.iter().find(is_exact).map(Profile::title)
}

/// The least beside the most, or the reverse, if their middle is the better prediction.
fn other_end<'a>(own: &Candidate, survey: &'a Survey) -> Option<&'a str> {
    let (end, y) = (Some(own.columns[0]).filter(|_| own.is_of_an_extreme())?, &own.outcome[0].numbers);
    let is_other = |other: &&Profile| {
        let middle = || end.numbers.iter().zip(&other.numbers).map(|(a, b)| (a + b) / 2.0).collect_vec();
        other.name.has("min max minimum maximum")
            && other.place != end.place
            && distance(&middle(), y) < CLOSER * distance(&end.numbers, y)
    };
    survey.profiles.iter().find(is_other).map(Profile::title)
}

/// A question may accept several answers.
fn is_first_of_several(own: &Candidate, survey: &Survey) -> bool {
    let Some(element) = own.outcome[0].column.element().filter(|_| own.outcome.len() == 1) else {
        return false;
    };
    let mut others =
        survey.profiles.iter().filter(|other| !own.uses(other)).filter_map(|other| other.column.element());
    others.any(|other| other.list == element.list && other.key.parse::<u32>().is_ok())
}

/// Such a probability is high for events and non-events alike, and over a half just where the label is right.
fn is_of_true_class(own: &Candidate, survey: &Survey, roles: &Roles) -> bool {
    let name = &own.columns[0].name;
    let says_true = name.has("true gold actual gt");
    let says_class = name.has("class label") && (says_true || name.has("correct"));
    let tells_if_right = |labels: &&Profile| {
        let is_a_grade = labels.levels().is_some_and(|levels| says_if_right(&labels.name, levels));
        !is_a_grade
            && labels.sides().zip(own.outcome[0].sides()).is_some_and(|(labels, outcome)| {
                let right = labels.values.iter().zip(&outcome.values).map(|(a, b)| 1.0 - (a - b).abs());
                Fit::of_event(&own.centre, &right.collect_vec()).is_perfect
                    && !Fit::of_event(&own.centre, &labels.values).is_perfect
                    && !Fit::of_event(&own.centre, &outcome.values).is_perfect
            })
    };
    // The right option wins whenever it has over a half.
    let is_never_wrong = || {
        let outcome = own.outcome[0];
        let is_grade = outcome.levels().is_some_and(|levels| says_if_right(&outcome.name, levels));
        outcome.sides().filter(|_| is_grade).is_some_and(|right| {
            let sure = own.centre.iter().zip(&right.values).filter(|(p, y)| **p > 0.5 && !y.is_nan());
            let (expected, wrong) = sure.fold((0.0, 0.0), |sum, (p, y)| (sum.0 + 1.0 - p, sum.1 + 1.0 - y));
            expected > 15.0 && wrong < 0.02 * expected && right.values.contains(&0.0)
        })
    };
    match own.kind {
        PredictionKind::Binary | PredictionKind::TopLabel if is_never_wrong() => true,
        PredictionKind::Binary => {
            says_class && (own.fit.is_reversed || !own.fit.is_forecast())
                || survey.predicted_sides(roles).iter().any(tells_if_right)
        }
        PredictionKind::TopLabel => says_true,
        _ => false,
    }
}

/// A `label` may be the model's own. It is, if it turns at a half among predictions that expect many errors.
fn is_own_label(own: &Candidate) -> bool {
    let outcome = own.outcome[0];
    let expected_errors: f64 = own.centre.iter().map(|p| p.min(1.0 - p)).filter(|p| !p.is_nan()).sum();
    own.kind == PredictionKind::Labels
        || own.kind == PredictionKind::Binary
            && outcome.name.is("label class")
            && expected_errors > 20.0
            && own.centre.iter().filter(|p| (0.45..0.55).contains(*p)).count() >= 5
}

/// A column of predicted labels that this probability does not explain.
fn other_labels<'a>(own: &Candidate, survey: &'a Survey, roles: &Roles) -> Option<&'a str> {
    let mut labels = survey.predicted_sides(roles);
    labels.retain(|column| column.naming.prediction == Grade::Plain && !own.uses(column));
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
