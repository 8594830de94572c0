//! Guesses the group columns.

use crate::settings::columns::{CLUSTER, LEAD};
use itertools::Itertools;

use crate::Choice;
use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::Grade;
use crate::predictions::guess::evidence::words::{PREDICTION_WORDS, TRUTH_WORDS};
use crate::predictions::guess::evidence::{Fit, Profile, Survey, distance};
use crate::predictions::labels::{Levels, folded, says_if_right};
use crate::predictions::names::Name;
use crate::predictions::roles::Roles;
use crate::predictions::roles::{Notice, quoted};
use crate::settings::columns::{PREDICTED, PredictionKind};
use crate::settings::general::GROUP;
use crate::stats::InOrder;
use crate::table::Kind;

const MOST_CLUSTERS: usize = 50;
const MOST_VALUES: usize = 20;
const MOST_TOPICS: usize = 200;
const MOST_PAIRED: usize = 60;

/// Under this many rows, a column's values can take turns along the prediction by luck.
const FEWEST_ROWS_TO_JUDGE: usize = 30;

/// Unused text columns with 2 to 20 values, unless they restate the outcome or the prediction.
pub fn guess(reading: &Candidate, survey: &Survey, roles: &mut Roles) {
    let rows = survey.table.rows();
    let outcomes = reading.outcome.first().map(|outcome| outcome.codes()).unwrap_or_default();
    // A confidence can be right on average, and too high for some of the labels.
    let labels = survey.of(roles, &PREDICTED).filter(|own| (3..=MOST_VALUES).contains(&own.level_count()));
    roles.groups.extend(labels.map(|own| own.title().to_owned()));
    let mut topics: Vec<&Profile> = Vec::new();
    let (right, mut later) = (right_labels(reading, survey, roles), Vec::new());
    let margins = margins(reading, survey, roles);
    for column in survey.free(roles) {
        if is_an_error(column, reading) {
            roles.restating.push(column.title().into());
            continue;
        }
        if (is_another_outcome(column)
            || is_outcome_at_another_time(column, reading)
            || is_a_later_rating(column, reading, survey)
            || comes_with_one_outcome(column, reading, survey))
            && !column.is_constant()
            && !right.as_ref().is_some_and(|right| marks(column, right))
            && !restates_outcome(column, &outcomes)
        {
            later.push(column.title());
            continue;
        }
        let is_predicted =
            column.name.has(PREDICTION_WORDS) && !column.name.has("horizon date time week step type");
        let could_matter =
            is_predicted || column.column.kind() == Kind::Text || !column.has_over(survey.sampled.len() / 5);
        let Some(levels) =
            could_matter.then(|| column.levels()).flatten().filter(|levels| levels.filled() > 0)
        else {
            continue;
        };
        let varies = levels.names.len() > 1 || levels.filled() < rows;
        let is_identifier = levels.names.len() == rows && rows > 3;
        let is_topic = is_topic(column, reading);
        let is_again = is_topic && topics.iter().any(|other| column.is_recoding_of(other));
        topics.extend(is_topic.then_some(column));
        let is_few = levels.names.len() <= MOST_VALUES || is_topic;
        let is_grouping = column.column.kind() == Kind::Text && is_few && !is_identifier && !is_again;
        let is_graded = says_if_right(&column.name, levels);
        if is_graded
            || right.as_ref().is_some_and(|right| marks(column, right))
            || is_predicted && column.is_categorical()
            || varies && restates_outcome(column, &outcomes)
        {
            roles.restating.push(column.title().into());
        } else if varies
            && (is_grouping || column.is_hard())
            && reading.is_number()
            && (cuts_outcome(column, &margins) || names_the_closer(column, &margins))
        {
            later.push(column.title());
        } else if varies
            && is_grouping
            && (reading.is_number() && column.name.has("product store item sku site region country category")
                || bands(column, &reading.columns[0].numbers).is_none())
        {
            roles.groups.push(column.title().into());
        }
    }
    set_aside_outcomes(&later, roles);
    // Hospitals that differ make a cluster, and the ones that do are the finding.
    let clusters =
        survey.of(roles, &CLUSTER).filter(|own| own.level_count() <= MOST_CLUSTERS.min(rows / 200));
    roles.groups.extend(
        clusters.filter(|_| !roles.has(&LEAD) && !roles.is_given(&CLUSTER)).map(|own| own.title().to_owned()),
    );
}

/// Sets aside two columns of which the greater gives the outcome, as a match's scores do.
pub fn set_aside_scores(reading: &Candidate, survey: &Survey, roles: &mut Roles) {
    let Some(outcome) = reading.outcome.first().filter(|own| !reading.is_number() && own.level_count() <= 3)
    else {
        return;
    };
    let (codes, given) = (outcome.codes(), roles.values(&GROUP));
    let settle = |(a, b): &(&Profile, &Profile)| {
        let (mut seen, mut rows) = ([None; 2], [0; 2]);
        let pairs = a.numbers.iter().zip(&b.numbers).zip(&codes);
        let mut decided = pairs.filter(|((a, b), code)| (*a - *b).abs() > 0.0 && **code != Levels::MISSING);
        let is_function = decided.all(|((a, b), code)| {
            rows[usize::from(a > b)] += 1;
            *seen[usize::from(a > b)].get_or_insert(code) == code
        });
        is_function && seen[0] != seen[1] && rows[0].min(rows[1]) >= FEWEST_ROWS_TO_JUDGE / 2
    };
    let numbers = survey
        .numbers_where(roles, |own| own.has_over(3) && !own.is_fraction() && !given.contains(&own.title()));
    // Or two readings of one thing, of which the outcome says whether they agree.
    let agree = |(a, b): &(&Profile, &Profile)| {
        let mut rows = survey.sampled.iter().zip(&codes).filter(|(_, code)| **code != Levels::MISSING);
        let mut seen = [None; 2];
        rows.all(|(&row, code)| {
            *seen[usize::from(a.column.text(row as usize) == b.column.text(row as usize))].get_or_insert(code)
                == code
        }) && seen.iter().flatten().unique().count() == 2
            && codes.len() >= FEWEST_ROWS_TO_JUDGE
    };
    let texts = survey.free_where(roles, |own| {
        own.column.kind() == Kind::Text && own.column.labels(1).is_none() && !given.contains(&own.title())
    });
    let by_text = || texts.into_iter().take(MOST_VALUES).tuple_combinations().find(agree);
    let Some((a, b)) =
        numbers.into_iter().take(MOST_PAIRED).tuple_combinations().find(settle).or_else(by_text)
    else {
        return;
    };
    let names = [a.title(), b.title()];
    roles.restating.extend(names.map(String::from));
    let text = format!(
        "{} settle the outcome between them, so they are not searched for weak groups.",
        quoted(names)
    );
    roles.notices.push(Notice::note(text));
}

/// An amount that is over 0, or a text that is filled in, only after one of the two outcomes. What is recovered from a
/// default is one, and so is the charge at a new arrest.
fn comes_with_one_outcome(column: &Profile, reading: &Candidate, survey: &Survey) -> bool {
    let outcome = reading.outcome.first().filter(|_| reading.kind == PredictionKind::Binary);
    let Some(sides) = outcome.and_then(|own| own.sides()).filter(|sides| sides.are_usual) else {
        return false;
    };
    let is_one_sided = |is_marked: &dyn Fn(usize) -> bool| {
        let all = sides.values.iter().zip(&*reading.centre).enumerate();
        let rows = all.filter(|&(at, (y, p))| is_marked(at) && !(y + p).is_nan()).map(|(_, own)| own);
        rows.clone().map(|(y, _)| y).all_equal() && rows.map(|(y, p)| (y - p).abs()).sum::<f64>() >= 15.0
    };
    if column.column.kind() == Kind::Text {
        let is_empty = |at: usize| column.column.is_missing(survey.sampled[at] as usize);
        return is_one_sided(&is_empty) || is_one_sided(&|at| !is_empty(at)) && column.fullness() < 0.95;
    }
    column.has_over(15)
        && is_one_sided(&|at| column.numbers[at] > 0.0)
        && column.share(|amount| amount > 0.0) < 0.95
}

/// Beside the rating that gives the prediction, another is the current one, which follows the outcome.
fn is_a_later_rating(column: &Profile, reading: &Candidate, survey: &Survey) -> bool {
    let is_rating = |own: &Profile| {
        own.name.has("rating grade") && own.is_categorical() && reading.kind == PredictionKind::Binary
    };
    let gives_it = |own: &Profile| {
        own.codes()
            .into_iter()
            .zip(reading.centre.iter().map(|p| p.to_bits()))
            .unique()
            .map(|pair| pair.0)
            .all_unique()
    };
    is_rating(column)
        && !gives_it(column)
        && survey.profiles.iter().any(|own| is_rating(own) && gives_it(own))
}

/// Any model looks wrong on rows that are chosen by what happened to them.
fn is_another_outcome(column: &Profile) -> bool {
    let says_won =
        |levels: &Levels| levels.names.iter().any(|own| Name::new(own).is("win won hit over push w"));
    column.name.ends_with("result")
        && column.naming.outcome > Grade::Silent
        && column.levels().is_some_and(says_won)
        || column.naming.outcome >= Grade::Qualified
            && column.name.has("actual actuals outcome realized realised")
        || column.name.is("won win lost")
        || column.name.ends_with("won lost") && column.has_usual_sides()
        || column.name.starts_with("true") && column.name.words.len() > 1
        || column.name.has("profit pnl payout")
        || column.name.starts_with("beat beats outperformed") && column.has_usual_sides()
}

/// As `readmit_90d` is, beside `readmit_30d`.
fn is_outcome_at_another_time(column: &Profile, reading: &Candidate) -> bool {
    const TIME_WORDS: &str = "h hr hrs hours d day days w wk week weeks m mo month months y yr yrs year years within at by in ever any";
    fn subject<'a>(own: &'a Profile) -> Vec<&'a str> {
        own.name.others(&[TIME_WORDS, TRUTH_WORDS]).filter(|word| !Name::is_number(word)).collect()
    }
    let is_timed = |own: &Profile| own.name.has(TIME_WORDS) && own.name.is_numbered();
    reading.outcome.first().is_some_and(|outcome| {
        (is_timed(outcome) || is_timed(column))
            && outcome.has_usual_sides()
            && column.has_usual_sides()
            && subject(outcome) == subject(column)
    })
}

pub fn set_aside_outcomes(columns: &[&str], roles: &mut Roles) {
    let given = roles.values(&GROUP);
    let columns = columns.iter().copied().filter(|column| !given.contains(column)).collect_vec();
    let Some(first) = columns.first() else { return };
    let text = format!(
        "Named as an outcome or made from it, and so not searched for weak groups: {}.",
        quoted(&columns)
    );
    let also = given.iter().chain([first]).map(|column| (GROUP.name, column));
    let notice = Notice::note(text).or(Choice::new(format!("Group by “{first}”"), also));
    roles.restating.extend(columns.iter().map(|&column| column.to_owned()));
    roles.notices.push(notice);
}

/// The subjects or tasks of a benchmark's questions. A study's subjects have numbers.
pub fn is_topic(column: &Profile, reading: &Candidate) -> bool {
    let are_words = |levels: &Levels| {
        let numbered =
            levels.names.iter().filter(|name| name.contains(|letter: char| letter.is_ascii_digit()));
        levels.names.len() <= MOST_TOPICS
            && (!column.name.has("subject") || 2 * numbered.count() < levels.names.len())
    };
    (matches!(reading.kind, PredictionKind::Classes | PredictionKind::TopLabel))
        && column.name.ends_with("subject task subtask topic benchmark")
        && column.column.kind() == Kind::Text
        && column.levels().is_some_and(are_words)
}

/// For each sampled row, 1 if the predicted label is right: the one in a column, or else the likelier of two.
fn right_labels(reading: &Candidate, survey: &Survey, roles: &Roles) -> Option<Vec<f64>> {
    let outcome = reading.outcome.first()?;
    if let Some(labels) = survey.of(roles, &PREDICTED) {
        let is_same = |&row: &u32| {
            folded(&labels.column.text(row as usize)) == folded(&outcome.column.text(row as usize))
        };
        return Some(survey.sampled.iter().map(|row| f64::from(is_same(row))).collect());
    }
    let sides = outcome.sides().filter(|_| !reading.is_number())?;
    Some(
        reading
            .centre
            .iter()
            .zip(&sides.values)
            .map(|(p, y)| 1.0 - (f64::from(*p > 0.5) - y).abs())
            .collect(),
    )
}

/// Whether a column of two values, under whatever name, only says the same.
fn marks(column: &Profile, right: &[f64]) -> bool {
    let is_same = |sides: &[f64]| [0.0, 1.0].contains(&distance(sides, right));
    right.len() >= FEWEST_ROWS_TO_JUDGE
        && !column.is_constant()
        && column.sides().is_some_and(|own| is_same(&own.values))
}

/// Named as an error, and going with this model's: another model's, say, or the same in percent.
fn is_an_error(column: &Profile, reading: &Candidate) -> bool {
    let is_named = column.name.has("error errors err residual residuals resid ape mape smape accuracy diff")
        && !column.name.has("lag lagged prev previous last past rolling count rate");
    let Some(outcome) = reading.outcome.first().filter(|_| is_named && column.has_numbers()) else {
        return false;
    };
    let errors =
        outcome.numbers.iter().zip(&*reading.centre).map(|(y, predicted)| y - predicted).collect_vec();
    [errors.iter().map(|error| error.abs()).collect_vec(), errors].iter().any(|own| {
        Fit::of_number(column.trimmed(), own).strength.abs() > if column.name.has("diff") { 0.5 } else { 0.2 }
    })
}

/// Each of its values goes with one outcome only, and there are too few values for that to be luck.
pub fn restates_outcome(column: &Profile, outcomes: &[u32]) -> bool {
    let pairs = column
        .codes()
        .into_iter()
        .zip(outcomes.iter().copied())
        .filter(|&(_, outcome)| outcome != Levels::MISSING);
    let mut outcome_of = rustc_hash::FxHashMap::default();
    if !pairs.clone().all(|(level, outcome)| *outcome_of.entry(level).or_insert(outcome) == outcome) {
        return false;
    }
    let counts = pairs.counts_by(|(_, outcome)| outcome);
    counts.values().sum::<usize>() - counts.values().max().unwrap_or(&0) >= 10
        && outcome_of.len() * 5 <= outcomes.len()
}

/// The lowest and highest number for each of a column's values, in order, if the values take turns along the numbers,
/// as rating grades or hard labels do along a prediction.
fn bands(column: &Profile, numbers: &[f64]) -> Option<Vec<(f64, f64)>> {
    let (mut ranges, mut rows) = (rustc_hash::FxHashMap::<u32, (f64, f64)>::default(), 0);
    for (level, &value) in column.codes().into_iter().zip(numbers).filter(|(_, value)| !value.is_nan()) {
        let range = ranges.entry(level).or_insert((value, value));
        (*range, rows) = ((range.0.min(value), range.1.max(value)), rows + 1);
    }
    let mut ranges = ranges.into_values().collect_vec();
    ranges.order_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    // A model that gives each group one fixed probability is still worth checking by group.
    let take_turns = rows >= FEWEST_ROWS_TO_JUDGE
        && ranges.iter().any(|(low, high)| low < high)
        && ranges.iter().tuple_windows().all(|(below, above)| below.1 <= above.0 && below.0 < above.1);
    take_turns.then_some(ranges)
}

/// A numeric outcome, and how far it lies from the prediction or from another column on its scale, such as a line that
/// was bet on. Only made where there is a column of text or a flag to hold against them.
fn margins(reading: &Candidate, survey: &Survey, roles: &Roles) -> Vec<Vec<f64>> {
    let has_text = || {
        survey
            .profiles
            .iter()
            .any(|own| own.column.kind() == Kind::Text || own.is_hard() && !own.is_constant())
    };
    let Some(y) = reading.outcome.first().filter(|_| reading.is_number() && has_text()) else {
        return Vec::new();
    };
    let others = survey.profiles.iter().filter(|own| {
        own.has_numbers() && own.place != y.place && !roles.restating.iter().any(|name| name == own.title())
    });
    let mut all = vec![y.numbers.clone()];
    for (other, sign) in others.take(MOST_PAIRED).cartesian_product([1.0, -1.0]) {
        let line = other.numbers.iter().map(|value| sign * value).collect_vec();
        let fit = Fit::of_number(&line, &y.numbers);
        if fit.has_skill() && (fit.is_on_scale || fit.is_forecast()) {
            let margin = y.numbers.iter().zip(line).map(|(y, line)| y - line).collect_vec();
            all.extend([margin.iter().map(|own| own.abs()).collect(), margin]);
        }
    }
    all
}

/// Its values were made by cutting one of these: they take turns along it, with no room between them.
fn cuts_outcome(column: &Profile, margins: &[Vec<f64>]) -> bool {
    let touch = |(below, above): (&(f64, f64), &(f64, f64))| {
        let widths = [below.1 - below.0, above.1 - above.0].into_iter().filter(|width| *width > 0.0);
        above.0 - below.1 < 0.1 * widths.fold(f64::INFINITY, f64::min)
    };
    let mut each = margins.iter().filter_map(|numbers| bands(column, numbers));
    each.any(|ranges| {
        ranges.len() > 1
            && 2 * ranges.iter().tuple_windows().filter(|pair| touch(*pair)).count() >= ranges.len() - 1
    })
}

/// Its two values say which of two columns came closer to the outcome.
fn names_the_closer(column: &Profile, margins: &[Vec<f64>]) -> bool {
    let Some(sides) = column.sides().filter(|own| own.values.len() >= FEWEST_ROWS_TO_JUDGE) else {
        return false;
    };
    margins.iter().skip(1).step_by(2).take(MOST_VALUES).tuple_combinations().any(|(a, b)| {
        let is_closer = a
            .iter()
            .zip(b)
            .map(|(a, b)| if (a + b).is_nan() { f64::NAN } else { f64::from(a < b) })
            .collect_vec();
        let share = distance(&sides.values, &is_closer);
        share.min(1.0 - share) < 0.01 && is_closer.contains(&0.0) && is_closer.contains(&1.0)
    })
}
