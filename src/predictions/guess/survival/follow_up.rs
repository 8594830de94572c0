//! Finds the follow-up time and the status.

use crate::predictions::guess::evidence::words::TRAIT_WORDS;
use itertools::Itertools;

use super::horizon;
use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::Fit;
use crate::predictions::guess::evidence::distance;
use crate::predictions::guess::evidence::family::share_of_rows;
use crate::predictions::guess::evidence::family::titles;
use crate::predictions::guess::evidence::{Grade, Profile, Survey};
use crate::predictions::guess::further::set_aside_outcomes;

use crate::predictions::names::Name;
use crate::predictions::roles::{Notice, Roles};
use crate::settings::columns::PredictionKind;
use crate::settings::columns::{DURATION, OUTCOME};
use crate::stats::Ordered;
use crate::table::Kind;
use crate::{Choice, Error};

const TIME_WORDS: &str = "time times t duration years year months month days day weeks week yrs hours hrs minutes cycles zeit jahre monate tage";
pub const MOST_STATUSES: usize = 8;
const NEARLY_FULL: f64 = 0.95;
/// The correlation of a column with the prediction less the outcome, which no neglected feature is likely to have.
const PLAIN_SHORTFALL: f64 = 0.2;
const MOST_COLUMNS: usize = 100;
const MOST_TRIED: usize = 20;
const MOST_ANSWERS: usize = 8;

/// A follow-up time beside a status.
#[derive(Default)]
pub struct Sign<'a> {
    pub time: Option<&'a Profile<'a>>,
    pub status: Option<&'a Profile<'a>>,
    /// The time is named as follow-up, or the prediction as being for a horizon.
    pub is_strong: bool,
    /// The other reading takes one of the two as its outcome, or has none that is named as one.
    pub is_outcome: bool,
}

impl Sign<'_> {
    pub fn statement(&self) -> String {
        let [time, status] = [self.time, self.status].map(|column| column.map_or("", Profile::title));
        format!("“{time}” and “{status}” look like censored survival data.")
    }
}

pub fn sign<'a>(other: Option<&Candidate>, survey: &'a Survey) -> Option<Sign<'a>> {
    let (main, outcome) = (other.map(|own| own.columns[0]), other.and_then(|own| own.outcome.first()));
    let is_outcome =
        |column: &Profile| outcome.is_none_or(|own| own.place == column.place || own.is_recoding_of(column));
    let is_a_risk = |own: &Profile| {
        own.name.has("surv survival hazard cox cif") || horizon::stated(own.title()).is_some()
    };
    let is_for_a_horizon = main.is_some_and(is_a_risk)
        || other.is_none_or(Candidate::is_number)
            && survey.profiles.iter().any(|own| is_a_risk(own) && !own.is_whole() && own.is_fraction());
    let is_named_otherwise = other.is_some_and(|own| own.outcome_named >= Grade::Qualified);
    // An outcome such as `y_true` is more often settled, and the time a feature that the model neglects.
    let is_plain = outcome.is_some_and(|own| own.naming.outcome == Grade::Plain);
    let (least, mut found) = (if is_plain && !is_for_a_horizon { 0.3 } else { 0.1 }, None);
    for (time, grade) in times(survey) {
        if other.is_some_and(|other| grade < Grade::Qualified && ends_with_the_event(time, other, least)) {
            let is_strong = is_for_a_horizon && grade > Grade::Silent;
            return Some(Sign {
                time: Some(time),
                status: outcome.map(|own| &survey.profiles[own.place]),
                is_strong,
                is_outcome: true,
            });
        }
        let has_start = || survey.profiles.iter().any(|own| own.place != time.place && is_calendar(own));
        if grade == Grade::Silent && !is_for_a_horizon && !(is_calendar(time) && has_start()) {
            continue;
        }
        let is_strong = grade >= Grade::Qualified || is_for_a_horizon;
        for status in survey.profiles.iter().filter(|status| status.place != time.place) {
            // Beside a plain `event`, a `time` that only rises is a log's clock.
            let is_named = is_named_as_status(status)
                && !(!is_strong && status.name.is("event events observed") && time.numbers.is_sorted());
            let is_taken = outcome.is_some_and(|own| own.place == status.place);
            let is_status = (is_named
                || is_taken
                    && is_strong
                    && !status.name.has(TRAIT_WORDS)
                    && !status.name.is(TIME_WORDS)
                    && (status.naming.outcome < Grade::Plain || grade > Grade::Silent))
                && (2..=if is_named { MOST_STATUSES } else { 4 }).contains(&status.level_count())
                && !other.is_some_and(|other| names_the_columns(status, other));
            // An outcome such as `default_12m` or `y` is already known at the horizon, and `tenure` beside it is a feature.
            let is_settled = horizon::stated(status.title()).is_some()
                || status.naming.outcome == Grade::Plain && !is_named;
            if !is_status || grade == Grade::Silent && is_settled {
                continue;
            }
            // A plain `duration` beside a `default` is as often the term of a loan.
            let is_strong = is_strong && (grade >= Grade::Qualified || grade == Grade::Hint && is_named);
            let sign = |is_outcome| Sign { time: Some(time), status: Some(status), is_strong, is_outcome };
            if is_outcome(status)
                || is_outcome(time)
                || is_named && outcome.is_some_and(|own| is_taken_at_a_horizon(own, status))
            {
                return Some(sign(true));
            }
            found = found.or((is_strong && main.is_some_and(Profile::is_within_hundred))
                .then(|| sign(!is_named_otherwise)));
        }
    }
    // Under any name, a length of follow-up gives itself away.
    let is_hidden = |time: &&Profile| {
        let is_free = time.has_numbers()
            && time.range().0 >= 0.0
            && !time.is_fraction()
            && !time.is_index
            && horizon::stated(time.title()).is_none()
            && time.naming.prediction <= Grade::Silent;
        // Early censoring hides that sign, and puts the mean risk off.
        let may_be_cut_short = |other: &Candidate| {
            is_for_a_horizon
                && time.range().0 < time.range().1 / 20.0
                && time.has_over(20)
                && is_off_on_average(other)
        };
        is_free
            && other.is_some_and(|other| {
                !other.uses(time)
                    && (ends_with_the_event(
                        time,
                        other,
                        if is_for_a_horizon && time.name.has("los stay") { least } else { PLAIN_SHORTFALL },
                    ) || may_be_cut_short(other))
            })
    };
    let status = outcome
        .map(|own| &survey.profiles[own.place])
        .filter(|own| is_for_a_horizon || is_named_as_status(own));
    let hidden = status.and_then(|_| survey.profiles.iter().take(MOST_COLUMNS).find(is_hidden));
    found.or(hidden.map(|time| Sign { time: Some(time), status, is_strong: false, is_outcome: true }))
}

/// Whether a status has a tenth more events than the risks expect, or fewer, and beyond chance.
fn is_off_on_average(reading: &Candidate) -> bool {
    let status = reading.outcome.first().filter(|own| {
        horizon::stated(own.title()).is_none()
            && is_named_as_status(own)
            && reading.kind == PredictionKind::Binary
    });
    status.and_then(|own| own.sides()).is_some_and(|sides| {
        let known = reading.centre.iter().zip(&sides.values).filter(|(p, y)| !(*p + *y).is_nan());
        let (expected, events) = known.fold((0.0, 0.0), |sum: (f64, f64), (p, y)| (sum.0 + p, sum.1 + y));
        (events - expected).abs() > (0.1 * expected).max(2.5 * expected.sqrt())
    })
}

/// As `event_5y` is from `status`: all its events have one status.
fn is_taken_at_a_horizon(outcome: &Profile, status: &Profile) -> bool {
    let is_within = |sides: &[f64]| {
        status.codes().into_iter().zip(sides).filter(|(_, y)| **y == 1.0).map(|(code, _)| code).all_equal()
    };
    horizon::stated(outcome.title()).is_some()
        && outcome.sides().is_some_and(|sides| is_within(&sides.values))
}

/// Whether events come with shorter times than the prediction accounts for, as they do where an event ends the
/// follow-up. A feature would be in the prediction already, and a log's clock only rises.
fn ends_with_the_event(time: &Profile, reading: &Candidate, least: f64) -> bool {
    let is_open = |own: &&&Profile| horizon::stated(own.title()).is_none();

    let sides = reading.outcome.first().filter(is_open).and_then(|own| own.sides());
    let is_length =
        time.has_numbers() && !reading.uses(time) && !time.numbers.is_sorted() && time.has_over(12);
    sides.filter(|sides| sides.are_usual && is_length && reading.kind == PredictionKind::Binary).is_some_and(
        |sides| {
            let shortfalls = reading.centre.iter().zip(&sides.values).map(|(p, y)| p - y).collect_vec();
            let strength = Fit::of_number(time.trimmed(), &shortfalls).strength;
            strength > least && strength * (shortfalls.len() as f64).sqrt() > 4.0
        },
    )
}

/// Dates, calendar years, days since some epoch, or ages: none is a length of follow-up.
fn is_calendar(time: &Profile) -> bool {
    let is_a_moment = time.name.is("indexdt startdt enddt exitdt censdt eventdt")
        || time.name.has("age") && time.name.has("at entry exit");
    time.column.kind() == Kind::Date
        || is_a_moment && time.has_numbers()
        || time.is_whole() && time.range().0 > 1800.0 && time.range().1 < 2200.0
}

/// The time and the status, unless several pairs could be meant.
#[inline(never)]
pub fn choose<'a>(
    sign: &Sign<'a>,
    risks: &[&Profile],
    survey: &'a Survey,
    roles: &Roles,
) -> Result<(&'a Profile<'a>, &'a Profile<'a>), Error> {
    let is_risk = |column: &Profile| risks.iter().any(|risk| risk.place == column.place);
    let could_be_time = |own: &Profile| own.has_over(2) && own.range().1 > 0.0 && !is_risk(own);
    let could_be_status = |own: &Profile| own.is_categorical() && own.level_count() <= MOST_STATUSES;
    let mut times = survey.all_of(roles, &[&DURATION]);
    if times.is_empty() {
        let mut graded = self::times(survey);
        graded.retain(|(time, _)| !is_risk(time));
        let is_any_named = graded.iter().any(|(_, grade)| *grade > Grade::Silent);
        times = graded
            .into_iter()
            .filter(|(_, grade)| *grade > Grade::Silent || !is_any_named)
            .map(|(time, _)| time)
            .collect();
        if times.iter().any(|time| !is_calendar(time)) {
            times.retain(|time| !is_calendar(time));
        }
        if let Some((first, second)) =
            times.iter().tuple_combinations().find(|(a, b)| complete_each_other(a, b))
        {
            let whole = [first, second].into_iter().filter(|own| own.fullness() >= NEARLY_FULL);
            let choices = whole.map(|own| {
                Choice::new(format!("“{}” is that time already", own.title()), [(DURATION.name, own.title())])
            });
            return Err(Error::new(format!(
                "Only some rows have a time in both “{}” and “{}”. Add a column that has each row’s: \
 that of its event, or else of its last contact.",
                first.title(),
                second.title()
            ))
            .with_choices(choices));
        }
    }
    let is_date =
        |time: &&&Profile| time.column.kind() == Kind::Date || is_calendar(time) && !roles.has(&DURATION);
    if let Some(date) = times.iter().find(is_date) {
        return Err(Error::new(format!(
            "“{}” holds dates or ages. Add a column with the time from each prediction to its event or last contact, as a number.",
            date.title()
        )));
    }
    if let Some(text) = times.iter().find(|time| time.column.kind() == Kind::Text) {
        return Err(Error::new(format!(
            "“{}” holds text, such as “{}”. Write each follow-up time as a plain number.",
            text.title(),
            text.column.text(0)
        )));
    }
    if times.is_empty() {
        let offered = survey.numbers_where(roles, could_be_time).into_iter().take(MOST_ANSWERS);
        let choices =
            offered.map(|own| Choice::new(format!("“{}”", own.title()), [(DURATION.name, own.title())]));
        return Err(Error::new("Which column holds each row’s follow-up time? Name it with “duration”.")
            .with_choices(choices));
    }
    let mut statuses = survey.all_of(roles, &[&OUTCOME]);
    if statuses.is_empty() {
        let is_signed = |own: &Profile| {
            sign.status.is_some_and(|status| status.place == own.place) && !own.name.has(TRAIT_WORDS)
        };
        let is_named = |own: &Profile| {
            is_named_as_status(own)
                || own.naming.outcome >= Grade::Qualified
                || times.iter().any(|time| are_a_pair(time, own))
                || own.is_hard()
                    && own.naming.prediction <= Grade::Silent
                    && risks.iter().all(|risk| own.name.is_subject_of(&risk.name))
        };
        statuses = survey.free_where(roles, |own| is_signed(own) || is_named(own) && could_be_status(own));
    }
    // `event_5y` was worked out from `event`, and says less.
    if statuses.iter().any(|own| horizon::stated(own.title()).is_none()) {
        statuses.retain(|own| horizon::stated(own.title()).is_none());
    }
    let is_named = !statuses.is_empty();
    if !is_named {
        statuses = survey.free_where(roles, |own| could_be_status(own) && !own.is_constant());
    }
    let pairs = times.into_iter().cartesian_product(statuses.into_iter().take(MOST_TRIED));
    let pairs = pairs.filter(|(time, status)| time.place != status.place);
    // `os_months` goes with `os_status`, and both with `os_risk`.
    let kinship = |(time, status): &(&Profile, &Profile)| {
        let with_risk = |own: &Profile| {
            let mut subject = own.name.others(&[TIME_WORDS, "y"]);
            subject.any(|word| risks.iter().all(|risk| risk.name.words.iter().any(|own| own == word)))
        };
        (with_risk(status), with_risk(time) && with_risk(status))
    };
    let pairs = pairs.collect_vec();
    let closest = pairs.iter().map(kinship).max();
    let pairs = pairs.into_iter().filter(|pair| Some(kinship(pair)) == closest).collect_vec();
    // A time that is named for one status is no other's, and that status has no other time.
    let are_namesakes = |(time, status): &(&Profile, &Profile)| status.name.words_shared_with(&time.name) > 0;
    let is_claimed = |pair: &(&Profile, &Profile)| {
        pairs.iter().any(|other| {
            are_namesakes(other) && (other.1.place == pair.1.place || other.0.place == pair.0.place)
        })
    };
    let is_for_another = |time: &Profile| survey.profiles.iter().any(|other| are_a_pair(time, other));
    let pairs = pairs
        .iter()
        .copied()
        .filter(|pair| {
            are_namesakes(pair) || are_a_pair(pair.0, pair.1) || !is_claimed(pair) && !is_for_another(pair.0)
        })
        .collect_vec();
    match pairs[..] {
        [only] if is_named || survey.profiles.len() <= 4 => Ok(only),
        [] => Err(Error::new("There is no status column. Add one that says how each row’s follow-up ended.")),
        _ => {
            let choice = |(time, status): &(&Profile, &Profile)| {
                let (time, status) = (time.title(), status.title());
                Choice::new(
                    format!("“{time}” and “{status}”"),
                    [(DURATION.name, time), (OUTCOME.name, status)],
                )
            };
            let message = "Which columns are the follow-up time and the status that the prediction is about?";
            Err(Error::new(message).with_choices(pairs.iter().take(MOST_ANSWERS).map(choice)))
        }
    }
}

/// One lacks many rows, nearly every row has one of them, and neither just repeats the other.
fn complete_each_other(a: &Profile, b: &Profile) -> bool {
    let lacking = a.numbers.iter().zip(&b.numbers).filter(|(a, b)| a.is_nan() && b.is_nan()).count();
    let is_repeat = a.fullness().max(b.fullness()) >= NEARLY_FULL && distance(&a.numbers, &b.numbers) == 0.0;
    a.fullness().min(b.fullness()) < NEARLY_FULL && lacking * 50 < a.numbers.len() && !is_repeat
}

/// Every method here starts each row's clock at its prediction.
#[inline(never)]
pub fn check_entry(time: &Profile, survey: &Survey, roles: &mut Roles) -> Result<(), Error> {
    let is_entry = |own: &Profile| {
        own.name.has("start tstart entry enter begin")
            && own.range().1 > 0.0
            && share_of_rows(&[own, time], &|row| row[0] <= row[1]) == 1.0
    };
    let Some(entry) = survey.numbers_where(roles, is_entry).into_iter().next() else { return Ok(()) };
    let (entry, time) = (entry.title(), time.title());
    let message = format!(
        "“{entry}” looks like the time at which a row enters. Follow-up must be counted from each row’s prediction, so if that \
         was made on entry, add a column with “{time}” minus “{entry}”. Delayed entry cannot be judged otherwise."
    );
    if roles.is_given(&DURATION) {
        roles.notices.push(Notice::warning(message));
        return Ok(());
    }
    Err(Error::new(message).with_choices([Choice::new(
        format!("Every row was followed from a “{time}” of 0"),
        [(DURATION.name, time)],
    )]))
}

/// Another endpoint's time, or a column that follows from the status, was not known when the prediction was made.
#[inline(never)]
pub fn set_aside(status: &Profile, survey: &Survey, roles: &mut Roles) {
    let codes = status.codes();
    // Under any name, a flag that the status settles was made from it.
    let follows = |own: &Profile| {
        let is_a_flag = own.has_usual_sides() && !own.is_constant() && codes.len() >= 50;
        (is_named_as_status(own) || is_a_flag)
            && codes.iter().zip(own.codes()).unique().map(|pair| pair.0).all_unique()
    };
    let later = survey.free_where(roles, |own| {
        follows(own)
            || own.name.has("ipcw pseudo")
            || time_grade(own, survey) == Some(Grade::Qualified)
                && (!own.name.has("to until") || survey.profiles.iter().any(|other| are_a_pair(own, other)))
    });
    roles.restating.extend(later.into_iter().map(|own| own.title().to_owned()));
    // `os_event` beside `os_months`.
    let has_its_time = |own: &Profile| {
        let mut timed = times(survey).into_iter().filter(|(_, grade)| *grade >= Grade::Qualified);
        own.name.has("event death dead died relapse recurrence recur progression vital")
            || timed.any(|(time, _)| own.name.words_shared_with(&time.name) > 0)
    };
    let times = times(survey);
    let endpoints = survey.free_where(roles, |own| {
        is_named_as_status(own) && own.level_count() <= MOST_STATUSES && has_its_time(own)
            || times.iter().any(|(time, _)| are_a_pair(time, own))
    });
    set_aside_outcomes(&titles(&endpoints), roles);
}

/// As `ptime` and `pstat` are, or `years_to_relapse` and `relapse`. `smoking_years` is none, being 0 without `smoking`.
fn are_a_pair(time: &Profile, status: &Profile) -> bool {
    let start = time.name.joined().strip_suffix("time").filter(|start| !start.is_empty());
    let end = start.and_then(|start| status.name.joined().strip_prefix(start));
    let has_its_name = || {
        let subject = time.name.others(&[TIME_WORDS, "to until"]);
        subject.len() > 0 && subject.eq(status.name.others(&["event status ind flag"]))
    };
    let follows_everyone = || time.fullness() >= NEARLY_FULL && time.share(|own| own > 0.0) >= NEARLY_FULL;
    end.is_some_and(|end| ["stat", "status"].contains(&end))
        || status.is_hard() && time.name.has(TIME_WORDS) && has_its_name() && follows_everyone()
}

pub fn is_named_as_status(column: &Profile) -> bool {
    let name = &column.name;
    let is_a_trait = name.has(
        "marital smoking smoker employment node nodal er pr her hr receptor menopausal meno performance ecog hiv \
         insurance mutation pred predicted prior previous history",
    );
    let is_named = name.has(
        "status censored censor cens censoring censorship cnsr fustat fstat relapse recurrence progressed progression event incident ereignis",
    ) || name.is("events dead death died delta e d observed os pfs dfs rfs recur cause eventtype censrec censdead");
    let says_left = |label: &String| Name::new(label).has("censored withdrew withdrawn ltfu transferred");
    let has_leavers = || {
        column.column.kind() == Kind::Text
            && name.has("outcome")
            && column.levels().is_some_and(|levels| levels.names.iter().any(says_left))
    };
    (is_named || name.joined().len() <= 6 && name.joined().ends_with("stat") || has_leavers()) && !is_a_trait
}

/// The best named first. One that is `Silent` is only some length of time.
pub fn times<'a>(survey: &'a Survey) -> Vec<(&'a Profile<'a>, Grade)> {
    let graded = survey.profiles.iter().filter_map(|column| Some((column, time_grade(column, survey)?)));
    graded.take(MOST_TRIED).ordered_by_key(|(_, grade)| *grade == Grade::Silent).collect()
}

fn time_grade(column: &Profile, survey: &Survey) -> Option<Grade> {
    let name = &column.name;
    let is_follow_up = name.has("futime tte ttd fup followup survtime rfstime ostime pfstime stime survt studytime lenfol beobachtungsdauer nachbeobachtung beobachtungszeit nachbeobachtungszeit überlebenszeit suivi seguimiento")
 || name.starts_with("fu") && name.words.len() <= 2 && !name.has("status event")
        || name.has("survival surv follow fu os pfs dfs rfs efs event death censor censoring")
            && name.has(TIME_WORDS)
        || name.starts_with(TIME_WORDS) && name.has("to until")
        || name.has("person patient") && name.has(TIME_WORDS)
        || name.is("py pyr pyears pyrs persontime")
        || name.has("permth") || name.joined().ends_with("atrisk") && name.has(TIME_WORDS)
        || ["time", "timeto", "tto", "tt", "t"].iter().filter_map(|start| name.joined().strip_prefix(start)).any(|event| {
let is_its_event = |own: &Profile| own.name.joined() == event && own.is_hard();
event.len() > 1 && survey.profiles.iter().any(is_its_event)
})
        || (name.has(TIME_WORDS) || name.joined().ends_with("time"))
            && survey.profiles.iter().any(|own| are_a_pair(column, own))
|| name.is("os pfs dfs rfs efs ttdeath ttcancer ftime etime rtime dtime rectime reltime progtime deathtime");
    if is_calendar(column) {
        let is_last =
            name.has("followup censor censoring") || name.has("follow last") && name.has("up contact seen");
        return is_last
            .then_some(Grade::Qualified)
            .or(name.has("end exit stop enddt exitdt censdt").then_some(Grade::Silent));
    }
    let is_time = name.others(&[TIME_WORDS, "in of y true actual observed obs"]).next().is_none()
        && name.has(TIME_WORDS)
        || name.is("aval");
    let could_be = (name.has(TIME_WORDS) && !name.is("t")
        || name.has("tenure stop tstop exit lifetime mob mileage odometer")
        || name.is("survival surv"))
        && !name.has("since ago old prior previous last stay los term of per start entry horizon eval")
        && (!name.has("age") || name.has("exit stop") || name.has("days weeks months hours"));
    if !is_follow_up && !is_time && !could_be {
        return None;
    }
    if column.column.kind() == Kind::Text {
        // "14 days", or "14+" as R prints a censored time.
        let has_units = |&row: &u32| {
            column
                .column
                .text(row as usize)
                .split_once([' ', '+'])
                .is_some_and(|(number, _)| number.parse::<f64>().is_ok())
        };
        return ((is_follow_up || is_time && !name.is("t") || name.is("surv survival"))
            && survey.sampled.iter().take(20).any(has_units))
        .then_some(Grade::Qualified);
    }
    let (low, high) = column.range();
    // `surv_5_years` is a chance. A few negative times are for the reader to refuse.
    let has_horizon =
        || survey.profiles.iter().any(|own| own.is_fraction() && horizon::stated(own.title()).is_some());
    // Follow-up may be counted in a few whole years or waves.
    let is_length = (column.has_over(4)
        || high > 1.0 && column.has_over(1) && (is_follow_up || is_time) && has_horizon())
        && column.share(|time| time < 0.0) < 0.25
        // A data frame writes lengths of time in milliseconds or less. Moments in time lie far from 0.
&& (high < 1e5 || 10.0 * low < high && (is_follow_up || is_time && has_horizon()))
        && (column.naming.prediction < Grade::Hint
            || name.has("surv survival") && !name.is_numbered() && high > 1.0)
        && horizon::stated(column.title()).is_none_or(|_| !column.is_fraction());
    is_length.then_some(match () {
        () if is_follow_up => Grade::Qualified,
        () if is_time => Grade::Hint,
        () => Grade::Silent,
    })
}

/// A classifier has a column for each class, such as `.pred_good`. A survival model has none for "censored".
fn names_the_columns(status: &Profile, reading: &Candidate) -> bool {
    let mut labels = status.levels().into_iter().flat_map(|levels| &levels.names);
    !status.has_numbers()
        && labels.all(|label| reading.columns.iter().any(|column| column.title().contains(label.as_str())))
}
