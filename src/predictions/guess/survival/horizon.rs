//! The time that the risk is for: from the settings, a column, or the names of the prediction and the follow-up time.

use itertools::Itertools;

use super::risks::{self, grade, never_cross};
use crate::predictions::guess::evidence::{Grade, Profile, Survey};
use crate::predictions::names::Name;
use crate::predictions::roles::{Notice, Roles, quoted};
use crate::settings::columns::{HORIZON, OUTCOME, SURVIVAL, WHERE};
use crate::{Choice, Error};

const MOST_ANSWERS: usize = 6;
/// The usual horizons in years, months and days.
const USUAL: [f64; 14] =
    [1.0, 2.0, 3.0, 5.0, 10.0, 12.0, 24.0, 30.0, 60.0, 120.0, 365.0, 730.0, 1826.0, 3652.0];

const NUMERALS: [(&str, f64); 16] = [
    ("half", 0.5),
    ("one", 1.0),
    ("two", 2.0),
    ("three", 3.0),
    ("four", 4.0),
    ("five", 5.0),
    ("six", 6.0),
    ("seven", 7.0),
    ("eight", 8.0),
    ("nine", 9.0),
    ("ten", 10.0),
    ("twelve", 12.0),
    ("fifteen", 15.0),
    ("twenty", 20.0),
    ("thirty", 30.0),
    ("ninety", 90.0),
];

#[derive(Clone, Copy)]
struct Unit {
    name: &'static str,
    words: &'static str,
    days: f64,
}

const UNITS: [Unit; 4] = [
    Unit { name: "years", words: "y yr yrs year years j jahr jahre jahren an ans", days: 365.25 },
    Unit {
        name: "months",
        words: "m mo mos mth month months monat monate monaten mois",
        days: 365.25 / 12.0,
    },
    Unit { name: "days", words: "d day days", days: 1.0 },
    Unit { name: "weeks", words: "w wk wks week weeks", days: 7.0 },
];

/// The units in which programs write a length of time, with how many make a second.
const TICKS: [(&str, f64); 4] =
    [("seconds", 1.0), ("milliseconds", 1e3), ("microseconds", 1e6), ("nanoseconds", 1e9)];

#[derive(Clone, Copy)]
pub struct Length {
    number: f64,
    unit: Unit,
}

impl Length {
    pub fn days(self) -> f64 {
        self.number * self.unit.days
    }

    /// Five years are 1,825 days to some and 1,826 to others, so follow-up that ends just short of it sets the horizon.
    fn in_unit(self, unit: Unit, last: f64) -> f64 {
        let exact = self.days() / unit.days;
        let rounded = if unit.days <= 1.0 { exact.round() } else { (exact * 1e4).round() / 1e4 };
        if last < rounded && unit.days != self.unit.days && is_same_length(last, rounded) {
            last
        } else {
            rounded
        }
    }
}

pub fn is_same_length(a: f64, b: f64) -> bool {
    (a - b).abs() <= 0.02 * a.max(b)
}

/// Each number in a name, with the unit beside it: `risk_5y`, `10-year risk` or `surv_month_60`.
fn numbers(title: &str) -> Vec<(f64, Option<Unit>)> {
    let is_numeral = |letter: char| letter.is_ascii_digit() || letter == '.';
    let runs = title.chars().chunk_by(|&letter| is_numeral(letter));
    let runs: Vec<String> = runs.into_iter().map(|(_, run)| run.collect()).collect();
    let number = |(at, run): (usize, &String)| {
        let number = run
            .trim_matches('.')
            .parse()
            .ok()
            .filter(|&number| number > 0.0 && run.starts_with(is_numeral))?;
        let [before, after] =
            [at.wrapping_sub(1), at + 1].map(|at| Name::new(runs.get(at).map_or("", String::as_str)));
        // A letter before a number counts models or members, as in `m1`.
        let precedes = |unit: &Unit| before.ends_with(unit.words) && !before.ends_with("y m d w");
        let unit =
            UNITS.into_iter().find(|unit| after.starts_with(unit.words)).or(UNITS.into_iter().find(precedes));
        Some((number, unit))
    };
    let spelt = |pair: &[String]| {
        let (_, number) = NUMERALS.into_iter().find(|(word, _)| *word == pair[0])?;
        Some((number, Some(UNITS.into_iter().find(|unit| Name::among(&pair[1], unit.words))?)))
    };
    let words = Name::new(title).words;
    runs.iter().enumerate().filter_map(number).chain(words.windows(2).filter_map(spelt)).collect()
}

/// The lengths that a name could give, from the likeliest. `risk_2_5y` is for two and a half years, or is a second model's.
fn lengths(title: &str) -> Vec<Length> {
    let Some(plain) =
        numbers(title).into_iter().find_map(|(number, unit)| Some(Length { number, unit: unit? }))
    else {
        return Vec::new();
    };
    let parts = title.split(['_', ',']).collect_vec();
    let decimal = parts.windows(3).find_map(|own| {
        let whole = own[1]
            .parse::<u8>()
            .ok()
            .filter(|_| !Name::new(own[0]).ends_with("cif cause event model fold"))?;
        (plain.number == 5.0 && own[2].starts_with('5'))
            .then_some(Length { number: f64::from(whole) + 0.5, ..plain })
    });
    decimal.into_iter().chain([plain]).collect()
}

pub fn stated(title: &str) -> Option<Length> {
    lengths(title).first().copied()
}

/// As `risk_1y` and `died_30d` are. The days in the name of a default are those past due.
pub fn are_for_other_times(risk: &Profile, outcome: &Profile) -> bool {
    let [own, theirs] = [risk, outcome].map(|column| lengths(column.title()));
    let mut pairs = own.iter().cartesian_product(&theirs).peekable();
    pairs.peek().is_some()
        && !outcome.name.has("dpd due default delinquent delinq late arrears bad")
        && !pairs.any(|(a, b)| is_same_length(a.days(), b.days()))
}

/// The status that a risk is named for, as 2 is by `cif2_5y`.
pub fn cause<'a>(risk: &Profile, status: &'a Profile) -> Option<&'a String> {
    let follows_word =
        |pair: &&[String]| Name::among(&pair[0], "cif cause event") && Name::is_number(&pair[1]);
    let number = &risk.name.words.windows(2).find(follows_word)?[1];
    let is_plain =
        numbers(risk.title()).iter().any(|(own, unit)| unit.is_none() && number.parse() == Ok(*own));
    let levels = status
        .levels()
        .filter(|levels| levels.names.len() > 2 && is_plain && stated(risk.title()).is_some())?;
    levels.names.iter().find(|name| *name == number)
}

/// A single letter is not enough here: `d` and `y` are usual names.
fn unit_in(name: &Name) -> Option<Unit> {
    UNITS.into_iter().find(|unit| name.has(unit.words.split_once(' ').unwrap_or_default().1))
}

/// The unit that a column's name gives to its lengths of time, and the days in it.
pub fn named_unit(title: &str) -> Option<(&'static str, f64)> {
    unit_in(&Name::new(title)).map(|unit| (unit.name, unit.days))
}

/// A column may give the unit on every row, as ADaM's `AVALU` does for `AVAL`.
fn unit_beside(time: &Profile, survey: &Survey) -> Option<Unit> {
    let is_of_units = |own: &&Profile| {
        own.name.has("unit units") && own.name.has("horizon") == time.name.has("horizon")
            || own.name.joined() == format!("{}u", time.name.joined())
    };
    let stated =
        survey.profiles.iter().filter(is_of_units).filter_map(|own| match &own.levels()?.names[..] {
            [only] => unit_in(&Name::new(only)),
            _ => None,
        });
    stated.exactly_one().ok()
}

struct Clock<'a> {
    title: &'a str,
    unit: Option<Unit>,
    /// The longest follow-up.
    last: f64,
}

impl Clock<'_> {
    /// The horizons that a column's name could mean, each with what it assumes.
    fn readings(&self, risk: &Profile) -> Vec<(f64, String)> {
        let lengths = lengths(risk.title());
        if lengths.is_empty() {
            // A number that is joined to the name, as in `qrisk3`, is a version.
            let is_version = risk.title().ends_with(|last: char| last.is_ascii_digit())
                && risk.title().chars().all(char::is_alphanumeric)
                && !risk.name.starts_with("risk p prob surv s cif pred");
            return numbers(risk.title())
                .into_iter()
                .filter(|_| !is_version)
                .map(|(number, _)| (number, String::new()))
                .collect();
        }
        let ticks = TICKS.map(|(name, count)| Unit { name, words: "", days: 1.0 / (86_400.0 * count) });
        let units = self.unit.map_or([&UNITS[..3], &ticks].concat(), |unit| vec![unit]);
        let reading = |(length, unit): (Length, Unit)| {
            (
                length.in_unit(unit, self.last),
                match self.unit {
                    Some(_) => format!(" {}", unit.name),
                    None => format!(" {0}, with “{1}” in {0}", unit.name, self.title),
                },
            )
        };
        lengths.into_iter().cartesian_product(units).map(reading).collect()
    }

    fn fits(&self, risk: &Profile, horizon: f64) -> bool {
        self.readings(risk).iter().any(|(own, _)| is_same_length(*own, horizon))
    }
}

/// Sets the horizon, and returns the column that is for it. Unless the reading `is_sure`, a name alone does not settle it.
#[inline(never)]
pub fn settle<'a>(
    all: &[&'a Profile<'a>],
    time: &Profile,
    is_sure: bool,
    survey: &Survey,
    roles: &mut Roles,
) -> Result<&'a Profile<'a>, Error> {
    let times = time.column.numbers(&roles.settings)?.values;
    let clock = Clock {
        title: time.title(),
        unit: unit_in(&time.name).or_else(|| unit_beside(time, survey)),
        last: times.iter().copied().filter(|time| time.is_finite()).fold(0.0, f64::max),
    };
    let all = &all[..if roles.has_prediction() { 1 } else { all.len() }];
    let first = *all.first().ok_or_else(|| risks::missing(roles))?;
    from_column(time, &clock, survey, roles)?;
    let is_one_horizon =
        all.iter().map(|own| stated(own.title()).map(|length| length.days().round())).all_equal();
    let named = lengths(first.title())
        .into_iter()
        .exactly_one()
        .ok()
        .zip(clock.unit)
        .filter(|_| is_sure && is_one_horizon && roles.is_open(&HORIZON));
    if let Some((length, unit)) = named {
        let exact = length.in_unit(unit, clock.last);
        // Two years are 731 days, but a study may close on day 730.
        let is_closing_day = |day: &f64| {
            unit.days == 1.0
                && exact > 300.0
                && times.iter().filter(|time| *time == day).count() * 20 > times.len()
        };
        let horizon =
            [exact, exact - 1.0, exact - 2.0, exact - 3.0].into_iter().find(is_closing_day).unwrap_or(exact);
        roles.assign(&HORIZON, [horizon]);
        let text = format!(
            "By {} “{}”, the horizon is {horizon} {}.",
            match unit_in(&time.name) {
                Some(_) => format!("the names “{}” and", first.title()),
                None => format!("the name “{}” and the unit of", first.title()),
            },
            clock.title,
            unit.name
        );
        roles.notices.push(Notice::note(text));
    }
    let Some(horizon) = roles.settings.get(&HORIZON) else { return Err(question(all, &clock, roles)) };

    // Numbered columns that never cross are one model at several times. Otherwise they are several models.
    let is_timed = |own: &Profile| {
        let is_sibling =
            |other: &&Profile| other.place != own.place && other.name.pattern() == own.name.pattern();
        stated(own.title()).is_some() || all.iter().any(|other| is_sibling(other) && never_cross(own, other))
    };
    let mut fitting =
        all.iter().copied().filter(|own| is_timed(own) && clock.fits(own, horizon)).collect_vec();
    if fitting.is_empty() {
        fitting.extend(all.iter().filter(|own| !is_timed(own)));
    }
    let is_given = roles.has_prediction();
    let choice = |own: &&Profile| {
        Choice::new(format!("Check “{}”", own.title()), [(risks::key(own).name(), own.title())])
    };
    let which = |among: &[&Profile], message: String| {
        Error::new(message).with_choices(among.iter().take(MOST_ANSWERS).map(choice))
    };
    let is_competing = survey.of(roles, &OUTCOME).is_some_and(|own| own.level_count() > 2);
    match fitting[..] {
        [] if is_given => {
            let text =
                format!("By its name, “{}” is for another time than the horizon, {horizon}.", first.title());
            roles.notices.push(Notice::warning(text));
            Ok(first)
        }
        [] => {
            let names = quoted(all.iter().map(|own| own.title()));
            let others = question(all, &clock, roles).choices().to_vec();
            let message = format!(
                "The horizon is {horizon}, which the name of {names} does not match. Change it, or choose a column."
            );
            Err(Error::new(message)
                .with_choices(others.into_iter().chain(all.iter().take(MOST_ANSWERS).map(choice))))
        }
        [only] if is_given || grade(only) > Grade::Silent || survey.profiles.len() <= 4 => Ok(only),
        [best, ..] if grade(best) <= Grade::Silent => {
            let as_survival = fitting.iter().take(2).map(|own| {
                Choice::new(
                    format!("“{}” is a chance of surviving", own.title()),
                    [(SURVIVAL.name, own.title())],
                )
            });
            Err(which(&fitting, "Which column is the predicted risk?".into()).with_choices(as_survival))
        }
        [best, ref rest @ ..]
            if is_competing && rest.iter().any(|other| !risks::are_of_one_cause(best, other)) =>
        {
            Err(which(
                &fitting,
                "There are several kinds of event, and several risks. Which risk should be checked?".into(),
            ))
        }
        [best, ..] => Ok(best),
    }
}

/// A file may give the horizon on every row, and have a row for each.
fn from_column(time: &Profile, clock: &Clock, survey: &Survey, roles: &mut Roles) -> Result<(), Error> {
    let is_horizon = |own: &Profile| {
        own.place != time.place
            && (own.name.has("horizon")
                || own.name.is("evaltime timepoint predictiontime predtime")
                || own.name.is("times") && !own.has_over(8))
    };
    let Some(column) = survey.numbers_where(roles, is_horizon).into_iter().next() else { return Ok(()) };
    let (name, given) = (column.title(), roles.settings.get(&HORIZON));
    let filter = roles.settings.get(&WHERE);
    let unit = unit_in(&column.name).or_else(|| unit_beside(column, survey));
    let on_clock = |number: f64| {
        unit.zip(clock.unit).map_or(number, |(unit, own)| Length { number, unit }.in_unit(own, clock.last))
    };
    let chosen = filter
        .iter()
        .filter(|(own, _)| own == name)
        .exactly_one()
        .ok()
        .and_then(|(_, value)| value.parse().ok());
    let Some(horizon) =
        chosen.or(column.is_constant().then_some(column.range().0)).filter(|&horizon| horizon > 0.0)
    else {
        let values = column.levels().into_iter().flat_map(|levels| &levels.names);
        let values = values.filter(|value| value.parse().is_ok_and(|value: f64| value > 0.0)).collect_vec();
        let wanted = values.iter().find(|value| value.parse().ok().map(on_clock) == given);
        let others =
            || filter.iter().filter(|(own, _)| own != name).map(|(own, value)| format!("{own}={value}"));
        let choice = |value: &&String| {
            let filter = others().chain([format!("{name}={value}")]).map(|condition| (WHERE.name, condition));
            Choice::new(
                format!("Check the risks by {value}"),
                filter.chain([(HORIZON.name, value.parse().map(on_clock).unwrap_or_default().to_string())]),
            )
        };
        let choices = wanted
            .map_or_else(|| values.iter().take(MOST_ANSWERS).map(choice).collect(), |own| vec![choice(own)]);
        let message = format!(
            "“{name}” holds several horizons, which are checked one at a time. Keep the rows of one."
        );
        return Err(Error::new(message).with_choices(choices));
    };
    roles.restating.push(name.into());
    if let Some(unit) = unit.filter(|_| clock.unit.is_none()) {
        let choice = |own: &Unit| {
            let horizon = Length { number: horizon, unit }.in_unit(*own, clock.last);
            (horizon <= clock.last)
                .then(|| Choice::new(format!("It is in {}", own.name), [(HORIZON.name, horizon)]))
        };
        let message = format!("“{name}” is in {}. In which unit is “{}”?", unit.name, clock.title);
        let choices =
            [unit].iter().chain(&UNITS).filter_map(choice).unique_by(|own| own.label.clone()).collect_vec();
        return given.map(drop).ok_or_else(|| Error::new(message).with_choices(choices));
    }
    let horizon = on_clock(horizon);
    roles.assign(&HORIZON, [horizon]);
    if let Some(given) = given.filter(|&given| !is_same_length(given, horizon)) {
        roles
            .notices
            .push(Notice::warning(format!("The horizon is set to {given}, but “{name}” gives another.")));
    }
    Ok(())
}

fn question(all: &[&Profile], clock: &Clock, roles: &Roles) -> Error {
    let is_within = |horizon: f64, parts: f64| horizon <= clock.last && horizon * parts >= clock.last;
    let mut choices = Vec::new();
    for risk in all {
        for (horizon, assumed) in
            clock.readings(risk).into_iter().filter(|(horizon, _)| is_within(*horizon, 100.0))
        {
            let column = (all.len() > 1 && !roles.has_prediction())
                .then(|| (risks::key(risk).name(), risk.title().into()));
            let assumed = if horizon == 1.0 { assumed.replacen("s,", ",", 1) } else { assumed };
            let label = format!("“{}” is for {horizon}{assumed}", risk.title());
            choices.push(Choice::new(label, [(HORIZON.name, horizon.to_string())].into_iter().chain(column)));
        }
    }
    if all.iter().all(|risk| stated(risk.title()).is_none()) {
        let usual = USUAL.into_iter().filter(|&horizon| is_within(horizon, 25.0));
        choices.extend(
            usual.map(|horizon| {
                Choice::new(format!("It is for the time {horizon}"), [(HORIZON.name, horizon)])
            }),
        );
    }
    let message = format!(
        "What time is the prediction for? Give it as the “horizon”, in the units of “{}”, which runs to {}.",
        clock.title, clock.last
    );
    Error::new(message).with_choices(choices.into_iter().unique_by(|choice| choice.settings.clone()).take(8))
}
