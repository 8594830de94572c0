//! A saved map of probabilities.

use crate::predictions::matching::class_names;
use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::Rule;
use crate::export::recalibration::{Condition, Fault, GroupColumn, Input, Reads, Saved, Scale, Test};
use crate::export::rows::Results;
use crate::predictions::find_column;
use crate::predictions::folded;
use crate::settings::Settings;
use crate::settings::columns::{self, LOGIT, PROBABILITY, SCALE, SURVIVAL};
use crate::settings::reading::DECIMAL;
use crate::table::{Column, Kind, Table, Values};
use crate::{Choice, Error};

pub(super) struct Bound {
    saved: Saved,
    input: Input,
    scores: Vec<Values>,
    groups: BTreeMap<String, Groups>,
}

/// A group column of the new rows.
pub(super) struct Groups {
    numbers: Values,
    /// By row, an index into `tests`.
    codes: Vec<u32>,
    /// The test by name that each different cell passes, if any.
    tests: Vec<Option<Test>>,
}

impl Bound {
    pub fn new(json: &Value, table: &Table, settings: &Settings) -> Result<Self, Error> {
        let saved = Saved::from_json(json).ok_or_else(damaged)?;
        let Reads { scores: mut input, groups } = saved.reads.clone().unwrap_or_else(|_| assumed(&saved));
        let given =
            [settings.get(&PROBABILITY), settings.get(&LOGIT), settings.get(&SURVIVAL).into_iter().collect()]
                .concat();
        if !given.is_empty() {
            input.is_survival = settings.get(&SURVIVAL).is_some();
            input.columns = in_order_of(&input.columns, given);
        }
        if input.is_survival && (saved.horizon.is_none() || input.scale == Scale::Logit) {
            return Err(Error::new(
                "The map was not fitted on a risk by a horizon, so it cannot take a chance of surviving.",
            ));
        }
        // Every new question may have fewer options than the longest that was fitted on.
        let listed = input.columns.iter().take_while(|name| find_column(table, name).is_ok()).count();
        let listed = if input.has_options && listed > 1 { listed } else { input.columns.len() };
        check(&saved, &input, listed, table)?;
        let columns: Vec<&Column> =
            input.columns[..listed].iter().map(|name| find_column(table, name)).try_collect()?;
        let key = if input.scale == Scale::Logit { PROBABILITY.name } else { LOGIT.name };
        if !settings.raw(key).is_empty() {
            return Err(Error::new(format!("The map was not fitted on a {key}, so it cannot take one.")));
        }
        let settings = &match input.notation.has_decimal_comma() && settings.get(&DECIMAL).is_none() {
            true => settings.with([(DECIMAL.name, "comma")])?,
            false => settings.clone(),
        };
        let mut scores: Vec<Values> =
            columns.iter().map(|column| numbers(column, &input.notation.missing, settings)).try_collect()?;
        scores.resize_with(input.columns.len(), || Arc::new(vec![f64::NAN; table.rows()]));
        input.scale = match settings.get(&SCALE) {
            None if input.scale == Scale::Logit => check_logits(&scores)?,
            _ if input.scale == Scale::Logit => Scale::Logit,
            _ if columns[0].numbers(settings)?.had_percent_sign => Scale::Fraction,
            Some(columns::Scale::Logit) => return Err(Error::new("The map was not fitted on logits.")),
            Some(scale) => scale.into(),
            None => check_scale(&input, &scores)?,
        };

        let named = saved.conditions().map(|condition| &condition.column);
        let mut bound = BTreeMap::new();
        for name in named.chain(input.predicted.iter().map(|predicted| &predicted.column)).unique() {
            let own = groups.get(name).ok_or_else(damaged)?;
            bound.insert(name.clone(), Groups::new(find_column(table, name)?, own, settings)?);
        }
        Ok(Self { saved, input, scores, groups: bound })
    }

    fn meets(&self, row: usize, column: &str, test: &Test) -> bool {
        self.groups[column].meets(row, test)
    }

    pub fn probabilities(&self, row: usize) -> Result<Vec<f64>, Arc<str>> {
        let (mut cells, mut scores) =
            (self.scores.iter().map(|values| values[row]).collect_vec(), Vec::new());
        self.input.evaluate(&mut cells, &mut scores).map_err(|fault| match fault {
            Fault::Missing => "a score is missing, or is not a number",
            Fault::OutOfRange => "a score is out of range",
            Fault::WrongSum => "the class probabilities do not sum to 1",
        })?;
        if let Some(predicted) = &self.input.predicted {
            let is = |name: &String| self.meets(row, &predicted.column, &Test::Is(name.clone()));
            scores[0] = match (is(&predicted.positive), is(&predicted.negative)) {
                (true, _) => scores[0],
                (_, true) => 1.0 - scores[0],
                _ => return Err("the predicted class is missing, or is not one of the map's two".into()),
            };
        }
        self.saved.apply(&mut scores, &|condition| self.meets(row, &condition.column, &condition.test));
        Ok(scores)
    }
}

/// Columns that are named for the same labels as those of the fit pair with them by name. Any others pair in order.
pub(super) fn in_order_of(fitted: &[String], given: Vec<String>) -> Vec<String> {
    if given.len() != fitted.len() || given.len() < 2 {
        return given;
    }
    let [wanted, found] = [fitted, &given].map(class_names);
    let place = |label: &String| {
        found.iter().position(|own| folded(own) == folded(label)).filter(|_| label.parse::<f64>().is_err())
    };
    let places: Option<Vec<usize>> = wanted.iter().map(place).collect();
    places
        .filter(|own| own.iter().all_unique())
        .map_or_else(|| given.clone(), |own| own.iter().map(|&at| given[at].clone()).collect())
}

fn damaged() -> Error {
    Error::new("The saved map is damaged, or was made by a newer version of Plumbline. Export it again.")
}

/// For a map that does not describe its file. The user names the columns of the scores.
fn assumed(saved: &Saved) -> Reads {
    let scale = if saved.takes_logits { Scale::Logit } else { Scale::Fraction };
    let scores =
        Input { members: 1, scores_per_member: saved.classes.len().max(1), scale, ..Input::default() };
    let group = |own: &Condition| (own.column.clone(), GroupColumn::assumed(saved.tests_of(&own.column)));
    Reads { scores, groups: saved.conditions().unique_by(|own| &own.column).map(group).collect() }
}

fn check(saved: &Saved, input: &Input, listed: usize, table: &Table) -> Result<(), Error> {
    if let Some(column) = &input.long_by {
        return Err(Error::new(format!(
            "The map was fitted on a file with a row for each “{column}”, and can be applied only to one row a \
             case. Take the Python instead."
        )));
    }
    if !input.is_sound()
        || input.width() != saved.classes.len().max(1)
        || input.gives_logits() != saved.takes_logits
    {
        return Err(damaged());
    }
    let key = match input.scale {
        Scale::Logit => LOGIT.name,
        _ if input.is_survival => SURVIVAL.name,
        _ => PROBABILITY.name,
    };
    let wanted = input.members * input.scores_per_member;
    let problem = match input.columns[..listed].iter().find_map(|name| find_column(table, name).err()) {
        Some(absent) => absent.to_string(),
        None if input.columns.len() == wanted => return Ok(()),
        None => {
            format!("The map takes {wanted} of the file's columns, and {} are named.", input.columns.len())
        }
    };
    let numeric = table.columns().iter().filter(|column| wanted == 1 && column.kind() == Kind::Number);
    let choices =
        numeric.map(|column| Choice::new(format!("Use “{}”", column.name()), [(key, column.name())]));
    Err(Error::new(format!("{problem} Name the model's scores with “{key}”.")).with_choices(choices.take(8)))
}

/// Fewer scores than this can all lie in a narrow range by chance.
const FEWEST_SCORES: usize = 20;

fn check_logits(scores: &[Values]) -> Result<Scale, Error> {
    let filled = || scores.iter().flat_map(|values| values.iter()).filter(|value| !value.is_nan());
    if filled().nth(FEWEST_SCORES).is_none() || filled().any(|value| !(0.0..=1.0).contains(value)) {
        return Ok(Scale::Logit);
    }
    let message = "The map was fitted on logits, but every score here lies between 0 and 1. If they are \
                   probabilities, give their logits instead.";
    Err(Error::new(message)
        .with_choices([Choice::new("They are logits", [(SCALE.name, columns::Scale::Logit)])]))
}

/// Fractions would pass for small percentages, and give wrong results without a word.
fn check_scale(input: &Input, scores: &[Values]) -> Result<Scale, Error> {
    let count = |test: fn(&f64) -> bool| {
        scores.iter().flat_map(|values| values.iter()).filter(|value| test(value)).count()
    };
    let (above, within) = (count(|value| *value > 1.001), count(|value| *value > 0.0 && *value <= 1.001));
    let doubt = match input.scale {
        Scale::Percent if above == 0 && within > 0 => "percentages, but no score here is over 1",
        Scale::OutOfTen if above == 0 && within > 0 => "chances out of ten, but no score here is over 1",
        Scale::BasisPoints if above == 0 && within > 0 => "basis points, but no score here is over 1",
        Scale::BasisPoints if count(|value| *value > 100.0) == 0 && above >= FEWEST_SCORES => {
            "basis points, but no score here is over 100"
        }
        Scale::Fraction if above > 1 && 20 * above > within && !input.clamp => {
            "fractions, but many scores here are over 1"
        }
        Scale::Fraction if above > within => "fractions, but most scores here are over 1",
        scale => return Ok(scale),
    };
    let choices = [("They run from 0 to 1", "fraction"), ("They are percentages", "percent")];
    let own = match input.scale {
        Scale::BasisPoints => Some(("They are basis points", "basis-points")),
        Scale::OutOfTen => Some(("They are out of ten", "out-of-ten")),
        _ => None,
    };
    Err(Error::new(format!("The map was fitted on {doubt}. What are they?")).with_choices(
        choices.into_iter().chain(own).map(|(label, scale)| Choice::new(label, [(SCALE.name, scale)])),
    ))
}

pub(super) fn numbers(column: &Column, missing: &[f64], settings: &Settings) -> Result<Values, Error> {
    let mut values = column.numbers(settings)?.values;
    if !missing.is_empty() {
        Arc::make_mut(&mut values)
            .iter_mut()
            .filter(|value| missing.contains(value))
            .for_each(|code| *code = f64::NAN);
    }
    Ok(values)
}

impl Groups {
    pub fn meets(&self, row: usize, test: &Test) -> bool {
        match test {
            Test::Within(bounds) => bounds.holds(self.numbers[row]),
            _ => self.tests[self.codes[row] as usize].as_ref() == Some(test),
        }
    }

    pub fn new(column: &Column, own: &GroupColumn, settings: &Settings) -> Result<Self, Error> {
        let needs_numbers = own.is_cut || own.groups.values().any(|group| group.number.is_some());
        let numbers = match needs_numbers {
            true => numbers(column, &own.notation.missing, settings)?,
            false => Arc::new(vec![f64::NAN; column.rows()]),
        };
        let (mut seen, mut tests) = (FxHashMap::default(), Vec::new());
        let mut code = |row: usize| {
            // Among the many values of a cut column, only a gap has a name.
            let text =
                if own.is_cut { numbers[row].is_nan().to_string() } else { column.stored(row).into_owned() };
            *seen.entry(text).or_insert_with_key(|text| {
                let named = own.group_of(&folded(text), numbers[row]);
                tests.push(named.or_else(|| column.is_missing(row).then_some(Test::Missing)));
                tests.len() as u32 - 1
            })
        };
        let codes = (0..numbers.len()).map(&mut code).collect();
        Ok(Self { numbers, codes, tests })
    }
}

impl Rule for Bound {
    fn export(&self) -> &'static str {
        "recalibrated-rows"
    }

    fn title(&self) -> String {
        format!("the saved {} map", self.saved.method.as_ref())
    }

    fn columns(&self) -> Vec<String> {
        self.input.columns.clone()
    }

    fn result_names(&self) -> Vec<String> {
        self.saved.result_names()
    }

    fn apply(&self, row: usize) -> Result<Results, Arc<str>> {
        Ok(self.probabilities(row)?.into_iter().map(Into::into).collect())
    }

    fn falls_back(&self, row: usize) -> bool {
        let holds = |all: &[Condition]| all.iter().all(|own| self.meets(row, &own.column, &own.test));
        !self.saved.groups.is_empty() && !self.saved.groups.iter().any(|(conditions, _)| holds(conditions))
    }
}
