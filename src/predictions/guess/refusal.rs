//! What to say when no reading stands, and the ways out.

use crate::predictions::labels::says_if_right;
use crate::predictions::read::count_as_missed;
use itertools::Itertools;

use super::candidate::Candidate;
use super::evidence::family::{share_of_rows, titles};
use super::evidence::{Grade, Profile, Survey};
use super::kinds::{TRIAL_WORDS, could_be_trials};
use crate::predictions::codes::means_none;
use crate::predictions::labels::truth;
use crate::predictions::matching::level_in_name;
use crate::predictions::names::Name;
use crate::predictions::roles::{Roles, quoted};
use crate::predictions::rounding::sums_to_one;
use crate::settings::columns::PROBABILITY;
use crate::settings::columns::{CLASS_ID, COUNT, MEAN, OUTCOME, POSITIVE, PredictionKind, TRIALS};
use crate::table::Kind;
use crate::{Choice, Error};

/// Past this many columns, a button for each is no help.
const MOST_CHOICES: usize = 6;
const ROWS_TRIED: usize = 2000;

/// A column that looks meant, but cannot be read without a setting, must not be passed over.
pub fn unreadable(survey: &Survey, roles: &Roles) -> Result<(), Error> {
    let is_meant = |profile: &Profile| {
        !roles.has_prediction() && profile.naming.prediction >= Grade::Qualified
            || roles.is_open(&OUTCOME) && profile.naming.outcome >= Grade::Qualified
            || roles.is_open(&TRIALS) && could_be_trials(profile, survey)
    };
    let meant =
        survey.free_where(roles, is_meant).into_iter().chain(survey.all_of(roles, &[&OUTCOME, &MEAN]));
    meant.filter_map(|profile| profile.doubt.clone()).next().map_or(Ok(()), Err)
}

/// Whether a column of predicted labels stands beside that of its outcome. The file's numbers are then its features.
pub fn has_hard_labels(survey: &Survey, roles: &Roles) -> bool {
    let is_labels = |own: &Profile| own.is_categorical() && (2..=MOST_CHOICES).contains(&own.level_count());
    let predicted =
        survey.free_where(roles, |own| own.naming.prediction >= Grade::Qualified && is_labels(own));
    predicted.iter().take(MOST_CHOICES).any(|labels| {
        let is_its =
            |own: &Profile| own.naming.outcome >= Grade::Qualified || own.name.is_subject_of(&labels.name);
        !survey.free_where(roles, |own| own.place != labels.place && is_its(own) && is_labels(own)).is_empty()
    })
}

#[inline(never)]
pub fn no_prediction(survey: &Survey, roles: &Roles) -> Error {
    let free = survey.free(roles);
    if let Some(doubt) = free.iter().find_map(|profile| profile.doubt.clone()) {
        return doubt;
    }
    let spoilt =
        free.iter().find(|profile| profile.naming.is_probability && profile.column.kind() == Kind::Text);
    if let Some(profile) = spoilt {
        let is_odd = |row: &usize| profile.column.text(*row).parse::<f64>().is_err();
        let row = (0..survey.table.rows()).find(is_odd).unwrap_or(0);
        return Error::new(format!(
            "“{}” does not hold numbers: line {} has “{}”. Write each probability as a number, such as 0.31 or 31%.",
            profile.title(),
            survey.table.line(row),
            profile.column.text(row)
        ));
    }
    let is_error =
        |own: &&&Profile| own.has_over(2) && (own.name.is("e") || own.name.has("err error errors residual"));
    if let Some(error) =
        free.iter().find(is_error).filter(|_| free.iter().all(|own| own.naming.prediction < Grade::Qualified))
    {
        return Error::new(format!(
            "No column looks like a prediction. If “{}” holds a model’s errors, they can be judged beside a standard \
             deviation or a variance. Take the root of a squared error first, and divide a 95% half-width by 1.96.",
            error.title()
        ));
    }
    // Whole numbers may be ratings or counts, and not classes.
    let is_graded = |profile: &Profile| profile.has_numbers() && profile.has_over(2);
    let predicted =
        free.iter().find(|profile| profile.naming.prediction >= Grade::Qualified && is_graded(profile));
    let outcome =
        survey.outcomes(roles, is_graded).into_iter().rev().max_by_key(|profile| profile.naming.outcome);
    let as_number = predicted.zip(outcome).filter(|(a, b)| a.place != b.place).map(|(mean, outcome)| {
        let (mean, outcome) = (mean.title(), outcome.title());
        let label = format!("“{mean}” is no label, but predicts the number “{outcome}”");
        Choice::new(label, [(MEAN.name, mean), (OUTCOME.name, outcome)])
    });
    Error::new(format!(
        "No column looks like a probability, a logit or a predicted number. The file has {}. \
         Hard labels are not enough: export the model's probabilities, or choose the column that holds them.",
        quoted(survey.profiles.iter().map(Profile::title)),
    ))
    .with_choices(as_number)
}

/// Takes a column that is plainly the outcome though it does not fit, since reading it says what is wrong.
#[inline(never)]
pub fn name_unfit_outcome(reading: &Candidate, survey: &Survey, roles: &mut Roles) {
    survey.fill(roles, &OUTCOME, |profile| {
        let has_other_classes = reading.kind == PredictionKind::Classes && profile.is_categorical();
        profile.naming.outcome == Grade::Plain && (profile.column.kind() == Kind::Empty || has_other_classes)
    });
}

/// One token's log-probability is not the answer's.
pub fn takes_one_token(reading: &Candidate, survey: &Survey, roles: &Roles) -> Result<(), Error> {
    let list = |own: &Profile| {
        own.column.element().filter(|own| Name::is_number(&own.key)).map(|own| own.list.clone())
    };
    let first = reading.columns[0];
    let is_of_tokens = !roles.has_prediction()
        && list(first).is_some()
        && (first.is_log_probability() && reading.kind == PredictionKind::TopLabel
            || first.name.has("token tokens"));
    let is_other = |own: &Profile| list(own) == list(first) && !reading.uses(own);
    match is_of_tokens && survey.profiles.iter().any(is_other) {
        true => Err(Error::new(format!(
            "“{}” is one of a list. If those are an answer's tokens, add a column with their sum as logarithms, which is \
 the answer's log-probability, and name that as the “confidence”.",
            first.title()
        ))),
        false => Ok(()),
    }
}

/// Log-likelihoods with one right row for each question are its options', which are compared within it.
pub fn takes_options_singly(reading: &Candidate, survey: &Survey, roles: &Roles) -> Result<(), Error> {
    let is_single =
        !roles.has_prediction() && reading.columns.len() == 1 && reading.columns[0].is_log_probability();
    let Some(outcome) = reading.outcome.first().filter(|own| is_single && own.has_usual_sides()) else {
        return Ok(());
    };
    let has_one_right = |id: &&Profile| {
        let rights = (0..survey.table.rows()).filter(|&row| truth(&outcome.column.text(row)) == Some(true));
        let rights = rights.map(|row| id.column.text(row)).collect_vec();
        // Ids may start again in each task.
        let runs = || (0..survey.table.rows()).map(|row| id.column.text(row)).dedup();
        (20..=survey.table.rows() / 2).contains(&rights.len())
            && (rights.len() == id.level_count() && rights.iter().all_unique()
                || runs().eq(rights.iter().cloned()))
    };
    let ids = survey.free_where(roles, |own| {
        own.name.has("id qid idx item question doc prompt") || own.is_whole() && own.numbers.is_sorted()
    });
    ids.into_iter().take(MOST_CHOICES).find(has_one_right).map_or(Ok(()), |id| Err(Error::new(format!(
"Each “{}” has several rows, of which one is right, so they look like its options. Add a column “option” that numbers them within each question.", id.title()))))
}

/// Of two log-likelihoods, as for a preferred answer and a rejected one, the grade may say only which is higher.
pub fn takes_one_of_a_pair(reading: &Candidate, survey: &Survey, roles: &Roles) -> Result<(), Error> {
    let first = Some(reading.columns[0])
        .filter(|own| own.is_log_probability() && !roles.has_prediction() && own.numbers.len() >= 20);
    let grade = reading
        .outcome
        .first()
        .filter(|own| own.levels().is_some_and(|levels| says_if_right(&own.name, levels)));
    let Some((first, right)) = first.zip(grade.and_then(|own| own.sides())) else { return Ok(()) };
    let settles_it = |other: &&Profile| {
        let rows = first
            .numbers
            .iter()
            .zip(&other.numbers)
            .zip(&right.values)
            .filter(|((a, b), y)| (*a - *b).abs() > 0.0 && !y.is_nan());
        other.is_log_probability()
            && right.values.contains(&0.0)
            && rows.map(|((a, b), y)| (a > b) == (*y == 1.0)).all_equal_value().is_ok()
    };
    survey.profiles.iter().find(settles_it).map_or(Ok(()), |other| Err(Error::new(format!(
"“{}” says which of “{}” and “{}” is higher, so they are two options. Add a column “confidence” with \
 1 / (1 + exp(−|their difference|)), and name that as the “confidence”.", reading.outcome[0].title(), first.title(), other.title()))))
}

/// Probabilities for several classes of an outcome that has others too. One of them alone would be read, unasked.
pub fn lacks_classes(reading: &Candidate, survey: &Survey, roles: &Roles) -> Result<(), Error> {
    let is_of_many = |own: &&&Profile| {
        reading.kind == PredictionKind::Binary
            && !roles.has_prediction()
            && own.sides().is_none()
            && !own.has_numbers()
    };
    let Some((outcome, levels)) =
        reading.outcome.first().filter(is_of_many).and_then(|own| Some((own, own.levels()?)))
    else {
        return Ok(());
    };
    let scores =
        survey.numbers_where(roles, |own| own.is_fraction() && level_in_name(levels, own.title()).is_some());
    let predicted = scores.iter().filter_map(|own| level_in_name(levels, own.title())).collect_vec();
    let lacking = (0..levels.names.len())
        .filter(|level| !predicted.contains(level))
        .map(|level| &levels.names[level])
        .collect_vec();
    if scores.len() < 2
        || lacking.is_empty()
        || !predicted.iter().all_unique()
        || !sums_to_one(scores.iter().map(|own| own.mean()).sum(), scores.len())
    {
        return Ok(());
    }
    let known = predicted.iter().map(|&level| &levels.names[level]).collect_vec();
    let with_columns = |mut choice: Choice| {
        let own = titles(&scores)
            .into_iter()
            .map(|own| (PROBABILITY.name, own))
            .chain([(OUTCOME.name, outcome.title())]);
        choice.settings.splice(0..0, own.map(|(key, column)| (key.into(), column.into())));
        choice
    };
    let message = format!(
        "The probabilities for the classes of “{}” sum to 1, but there is none for {}. If that class is new, the model needs retraining.",
        outcome.title(),
        quoted(lacking)
    );
    Err(Error::new(message).with_choices([
        with_columns(count_as_missed()),
        with_columns(roles.keeping("Check the rows of the other classes", outcome.title(), &known)),
        reading.choice(format!("Check {} alone", reading.prediction()), survey, roles),
    ]))
}

/// A column of yes and no that has a third value too, such as a grade for an answer that was not attempted.
fn third_value(column: &Profile, roles: &Roles) -> Option<Error> {
    let names = &column.levels().filter(|levels| !column.has_numbers() && levels.names.len() == 3)?.names;
    let of = |side: Option<bool>| names.iter().find(|name| truth(name) == side);
    let (yes, no, third, name) = (of(Some(true))?, of(Some(false))?, of(None)?, column.title());
    let left_out =
        Choice { label: "Leave those rows out".into(), ..means_none(name, third, &roles.settings) };
    let counted = Choice::new(format!("Count them as “{no}”"), [(OUTCOME.name, name), (POSITIVE.name, yes)]);
    let message = format!("If “{name}” is the outcome, what does “{third}” mean, beside “{yes}” and “{no}”?");
    Some(Error::new(message).with_choices([left_out, counted]))
}

#[inline(never)]
pub fn no_outcome(reading: &Candidate, survey: &Survey, roles: &Roles) -> Error {
    let could_be = |profile: &Profile| match reading.kind {
        PredictionKind::Number => profile.has_numbers(),
        PredictionKind::Binary => profile.sides().is_some() || profile.is_fraction(),
        _ => profile.is_categorical(),
    };
    let others = survey.free_where(roles, |profile| profile.column.kind() != Kind::Date && !profile.is_index);
    if let Some(question) = others
        .iter()
        .filter(|_| reading.kind == PredictionKind::Binary)
        .find_map(|own| third_value(own, roles))
    {
        return question;
    }
    let remedy = match others.len() {
        0 => "Add one".to_owned(),
        _ => format!("None of {} fits it. Choose one, or add one", quoted(titles(&others))),
    };
    let message = format!(
        "There is no outcome column for {}. {remedy} that says what really happened in each row, or open the \
         file of outcomes together with this one.",
        reading.prediction()
    );
    // Class columns and labels that fit would have been proposed.
    let is_choosable = matches!(reading.kind, PredictionKind::Binary | PredictionKind::Number);
    let offered = others.into_iter().filter(|profile| is_choosable && could_be(profile)).collect_vec();
    let choose = |profile: &&Profile| {
        Choice::new(format!("The outcome is “{}”", profile.title()), [(OUTCOME.name, profile.title())])
    };
    Error::new(message).with_choices(offered.iter().filter(|_| offered.len() <= MOST_CHOICES).map(choose))
}

/// Expected and actual defaults among some obligors would pass for a predicted number, and get no backtest.
pub fn expects_counts(reading: &Candidate, survey: &Survey, roles: &Roles) -> Result<(), Error> {
    let ([expected], [events], true) = (&reading.columns[..], &reading.outcome[..], reading.is_number())
    else {
        return Ok(());
    };
    let is_of_events = events.is_whole()
        && events.name.has("defaults events deaths bads")
        && expected.name.has("expected exp");
    let holds_them = |own: &Profile| {
        own.is_whole()
            && own.name.has(TRIAL_WORDS)
            && !reading.uses(own)
            && share_of_rows(&[events, own], &|row| row[0] <= row[1]) == 1.0
    };
    let trials =
        survey.find_for(roles, &TRIALS, |own| is_of_events && !roles.has_prediction() && holds_them(own));
    trials.map_or(Ok(()), |trials| Err(Error::new(format!(
"“{}” looks like a count of events among “{1}”. To test their probability, add a column “pd” with “{2}” divided by “{1}”.",
events.title(), trials.title(), expected.title()
)).with_choices([reading.choice("Check it as a predicted number", survey, roles)])))
}

/// A join to a table of tags repeats a case for each of its labels, and each copy would count against the others.
pub fn lists_labels_by_row(reading: &Candidate, survey: &Survey, roles: &Roles) -> Result<(), Error> {
    let (score, table) = (reading.columns[0], survey.table);
    let could_be = !reading.is_number() && !roles.has_any(&[&CLASS_ID, &COUNT]) && !roles.has_trials();
    let Some(label) = reading
        .outcome
        .iter()
        .exactly_one()
        .ok()
        .filter(|own| could_be && own.is_categorical() && own.level_count() > 2)
    else {
        return Ok(());
    };
    let rows = table.rows().min(ROWS_TRIED);
    let is_copy =
        |&row: &usize| reading.columns.iter().all(|own| own.column.text(row) == own.column.text(row - 1));
    let copies = (1..rows).filter(|&row| !score.column.is_missing(row)).filter(is_copy).collect_vec();
    let repeats = copies.iter().filter(|&&row| label.column.text(row) == label.column.text(row - 1)).count();
    let is_table_of_counts =
        survey.profiles.iter().any(|own| own.name.is("n count counts freq frequency weight"));
    if copies.len() < (rows / 20).max(30) || repeats * 50 > copies.len() || is_table_of_counts {
        return Ok(());
    }
    Err(Error::new(format!(
        "Many rows repeat the scores of the row above with another “{}”, as {} does. If a case can have several labels, give it one row that lists them, as in “a;b”.",
        label.title(),
        table.place(copies[0])
    )))
}
