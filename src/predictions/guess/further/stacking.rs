//! Guesses how a file stacks its rows: several models, members, resamples or files over the same cases.

use itertools::Itertools;

use super::mismatch::check_overlap;
use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::family::{columns, those, titles};
use crate::predictions::guess::evidence::words::TRUTH_WORDS;
use crate::predictions::guess::evidence::{Family, Grade, Profile, Survey, distance};
use crate::predictions::guess::kinds::{are_draws, case_columns, draws_notice, names_draws};
use crate::predictions::labels::{all_labels, truth};
use crate::predictions::names::Name;
use crate::predictions::read::{case_count, case_ids};
use crate::predictions::roles::{FILE_COLUMN, Notice, Roles, quoted};
use crate::settings::columns::*;
use crate::stats::InOrder;
use crate::table::Kind;
use crate::{Choice, Error};

const MEMBER_NAMES: &str = "member memberid pass passid mcpass dropoutpass draw drawid sample sampleid mcsample seed run \
 ensemblemember replicate chaindraw chainiteration chainiter";
const MODEL_NAMES: &str = "model modelname modelid forecaster config wflowid learner learnerid";
const MODEL_HINTS: &str = "model version variant method algo algorithm estimator classifier system source forecaster config \
 learner checkpoint";
const RESAMPLE_WORDS: &str = "resample resamples fold repeat bootstrap boot iteration";
/// Under these names, enough whole numbers that each go over the same cases number draws.
const COUNTER_NAMES: &str = "ensemble parameter number iter runid scenario outputtypeid";
const FEWEST_COUNTED: usize = 8;
const WEEK: f64 = 7.0 * 86_400.0;
const MOST_HORIZONS: usize = 6;
const MOST_LAYERS: usize = 1000;

pub fn guess(reading: &Candidate, survey: &Survey, roles: &mut Roles) -> Result<(), Error> {
    if let Some(draws) = survey.of(roles, &DRAW_ID) {
        read_as_draws(draws, roles)?;
    }
    let types = roles.settings.get(&OUTPUT_TYPE).and_then(|(column, _)| survey.named(&column));
    let is_of_other_rows = |own: &Profile| {
        own.name.is("outputtype type outputtypeid quantile") || own.name.has(TRUTH_WORDS) && own.has_numbers()
    };
    let others = survey.free_where(roles, |own| types.is_some() && is_of_other_rows(own));
    roles.restating.extend(titles(&others).into_iter().map(String::from));
    let mut file = Stack {
        survey,
        rows: (0..survey.table.rows() as u32).collect(),
        layers: survey.all_of(roles, &[&QUANTILE_LEVEL, &CLASS_ID, &DRAW_ID]).first().copied().or(types),
    };
    if let Some(draws) = file.draw_column(reading, roles) {
        read_as_draws(draws, roles)?;
        roles.notices.push(draws_notice(&format!("The rows that “{}” numbers", draws.title())));
        file.layers = Some(draws);
    } else if let Some(member) = file.member_column(roles) {
        take_members(member, roles);
        let is_named = |own: &Profile| own.name.is(MODEL_NAMES) && own.level_count() > 1;
        // Several models may each have their members.
        if survey.find_for(roles, &MODEL, is_named).is_some() {
            file.layers = file.layers.or(Some(member));
        }
    }
    if let Some(model) = (!roles.has(&MEMBER_ID) || file.layers.is_some())
        .then(|| file.model_column(roles))
        .transpose()?
        .flatten()
    {
        roles.assign(&MODEL, [model.title()]);
        announce_models(model, survey, roles);
    }
    if let Some(model) = survey.of(roles, &MODEL).filter(|_| roles.is_given(&MODEL)) {
        choose_primary(model, survey, roles);
    }
    file.resamples(roles);
    file.check_repeats(reading, roles)?;
    if let Some(files) = survey.named(FILE_COLUMN).filter(|_| roles.has(&OUTCOME)) {
        check_overlap(survey, roles, |id| {
            let is_case =
                file.distinct(&[id, files]) == file.rows.len() && file.has_one_outcome(roles, &[id]);
            if is_case { file.rows.len() - file.distinct(&[id]) } else { 0 }
        })?;
    }
    survey.fill(roles, &SPLIT, |own| {
        own.title() == FILE_COLUMN && own.level_count() == 2 && each_has_outcomes(own, reading)
    });
    if roles.is_open(&ID) {
        let ids = match survey.all_of(roles, &[&MEMBER_ID, &MODEL]).first() {
            _ if file.layers.is_some() => {
                those(&case_columns(survey, roles, file.layers), |own| !describes_model(own, survey, roles))
            }
            Some(layers) => file.naming_columns(roles, layers),
            None => Vec::new(),
        };
        roles.assign(&ID, titles(&ids));
    }
    Ok(())
}

/// Each row's outcome as a number, and how far apart two files may write the same one: with other rounding, or one
/// as 1 and the other as True.
fn comparable(outcome: &Profile, roles: &Roles, rows: &[u32]) -> (Vec<f64>, f64) {
    if let Some(numbers) =
        outcome.has_numbers().then(|| outcome.column.numbers(&roles.settings).ok()).flatten()
    {
        let slack = 0.005 * distance(&outcome.numbers, &vec![outcome.mean(); outcome.numbers.len()]);
        return (numbers.values.to_vec(), if outcome.is_whole() { 0.0 } else { slack });
    }
    let labels = all_labels(outcome.column);
    let values =
        labels.names.iter().zip(2..).map(|(name, code)| truth(name).map_or(code, u32::from)).collect_vec();
    let value =
        |&row: &u32| values.get(labels.code(row as usize) as usize).map_or(f64::NAN, |&code| code.into());
    (rows.iter().map(value).collect(), 0.0)
}

/// History and its future are no split.
fn each_has_outcomes(files: &Profile, reading: &Candidate) -> bool {
    reading.outcome.first().zip(files.levels()).is_none_or(|(outcome, levels)| {
        let known = (0..levels.filled() as u32).filter(|&row| !outcome.column.is_missing(row as usize));
        !known.map(|row| levels.at(row)).all_equal()
    })
}

/// What was taken for a point prediction is then one draw.
fn read_as_draws(draws: &Profile, roles: &mut Roles) -> Result<(), Error> {
    let values = roles.value(&MEAN).map(String::from);
    roles.assign(&DRAW, values);
    roles.assign(&DRAW_ID, [draws.title()]);
    roles.settings.set(MEAN.name, Vec::new())
}

fn take_members(member: &Profile, roles: &mut Roles) {
    let name = member.title();
    roles.assign(&MEMBER_ID, [name]);
    let text =
        format!("Each value of “{name}” is taken as a member of one ensemble, whose mean is the prediction.");
    let as_models = Choice::new("Compare them as rival models", [(MEMBER_ID.name, ""), (MODEL.name, name)]);
    roles.notices.push(Notice::note(text).or(as_models));
}

/// Quantile forecasts can be neither averaged as members nor pooled.
#[inline(never)]
fn announce_models(model: &Profile, survey: &Survey, roles: &mut Roles) {
    let (column, names) = (model.title(), model.levels().map_or(&[][..], |levels| &levels.names));
    choose_primary(model, survey, roles);
    let what = if column == FILE_COLUMN {
        "The files go over the same cases, so each is a model".into()
    } else {
        format!("“{column}” names stacked models")
    };
    let mut notice = Notice::note(format!(
        "{what}: {}. The report is about one, and compares it with the rest.",
        quoted(names)
    ));
    if can_be_members(roles) && !roles.has(&MEMBER_ID) {
        let as_members = Choice::new(
            "Treat them as members of one ensemble",
            [(MODEL.name, ""), (MEMBER_ID.name, column)],
        );
        notice = notice.or(as_members).or(Choice::new("Pool the rows", [(MODEL.name, "")]));
    }
    roles.notices.push(notice);
}

fn choose_primary(model: &Profile, survey: &Survey, roles: &mut Roles) {
    let names = model.levels().filter(|_| !roles.has(&WHERE)).map_or(&[][..], |levels| &levels.names);
    let named = names.iter().find(|name| Name::new(name).has("champion production incumbent"));
    let is_baseline = |name: &&String| {
        let name = Name::new(name);
        name.has("baseline naive persistence climatology dummy majority constant") && !name.has("bayes")
            || name.is("random")
    };
    let first = model.levels().and_then(|levels| names.get(levels.at(0) as usize));
    let other = || first.filter(is_baseline).and(names.iter().find(|name| !is_baseline(name)));
    let primary = named.or_else(|| names.get(successor(model, survey, roles)?)).or_else(other);
    roles.assign(&PRIMARY, primary);
}

/// The first model that has rows at the end of the dates, if the very first has stopped well before.
fn successor(model: &Profile, survey: &Survey, roles: &Roles) -> Option<usize> {
    let dates =
        survey.profiles.iter().find(|own| own.column.kind() == Kind::Date && !roles.is_long_forecast())?;
    let (times, levels) = (dates.column.times(&roles.settings).ok()??, model.levels()?);
    let mut ends = vec![f64::NEG_INFINITY; levels.names.len()];
    for (row, time) in (0..).zip(times.iter()) {
        ends.get_mut(levels.at(row) as usize).into_iter().for_each(|end| *end = end.max(*time));
    }
    let (first, last) = times.iter().filter(|time| time.is_finite()).minmax().into_option()?;
    let is_live = |end: &f64| *end >= last - ((last - first) / 20.0).max(WEEK);
    let stopped = ends.get(levels.at(0) as usize).filter(|end| !is_live(end))?;
    // Models that are evaluated one after another never run side by side.
    let ran_beside = |level: &usize| {
        roles.is_given(&MODEL)
            || (0..).zip(times.iter()).any(|(row, time)| levels.at(row) as usize == *level && time < stopped)
    };
    ends.iter().position(is_live).filter(ran_beside)
}

/// Such as the team behind a forecaster. As a part of the case, it would keep any two models from sharing one.
fn describes_model(column: &Profile, survey: &Survey, roles: &Roles) -> bool {
    survey.of(roles, &MODEL).filter(|_| roles.is_long_forecast()).is_some_and(|model| {
        let pairs = model.codes().into_iter().zip(column.codes()).unique().collect_vec();
        column.column.kind() == Kind::Text
            && pairs.len() > 1
            && pairs.iter().map(|(model, _)| model).all_unique()
            && (column.name.has(MODEL_HINTS)
                || column.name.has("team designation")
                || column.title() == FILE_COLUMN)
    })
}

fn can_be_members(roles: &Roles) -> bool {
    !roles.has_any(&[&MEMBER, &QUANTILE, &CONFIDENCE, &LOWER, &CLASS_ID, &DRAW, &ERROR, &DURATION])
        && !roles.is_long_forecast()
}

struct Stack<'a> {
    survey: &'a Survey<'a>,
    rows: Vec<u32>,
    /// The column of quantile levels or classes, in a long file.
    layers: Option<&'a Profile<'a>>,
}

impl<'a> Stack<'a> {
    fn draw_column(&self, reading: &Candidate, roles: &Roles) -> Option<&'a Profile<'a>> {
        let could_be = reading.is_number()
            && can_be_members(roles)
            && roles.is_open(&MEMBER_ID)
            && !roles.has_any(&[&SD, &VARIANCE]);
        let is_named = |own: &Profile| {
            (names_draws(&own.name) || own.name.is(MEMBER_NAMES) || own.name.is("rep"))
                && [own, reading.columns[0]]
                    .iter()
                    .any(|either| are_draws(&either.name, own.level_count(), roles))
        };
        let counts_draws = |own: &Profile| {
            own.name.is(COUNTER_NAMES)
                && own.is_whole()
                && own.has_over(FEWEST_COUNTED - 1)
                && roles.is_open(&KIND)
        };
        self.survey.find_for(roles, &DRAW_ID, |own| {
            could_be
                && (is_named(own) || counts_draws(own))
                && roles.value(&MODEL) != Some(own.title())
                && self.repeats_cases(roles, own, true)
                || could_be && names_draws(&own.name) && self.numbers_every_draw(roles, own)
        })
    }

    /// Draws may be numbered across the whole file. The other columns then name each case many times over, with one outcome.
    fn numbers_every_draw(&self, roles: &Roles, draws: &Profile) -> bool {
        let mut ids = case_columns(self.survey, roles, None);
        ids.retain(|own| own.place != draws.place);
        let has_dates = ids.iter().any(|own| own.column.kind() == Kind::Date);
        has_dates
            && self.distinct(&ids) * FEWEST_COUNTED <= self.rows.len()
            && self.has_one_outcome(roles, &ids)
    }

    fn member_column(&self, roles: &Roles) -> Option<&'a Profile<'a>> {
        self.survey.find_for(roles, &MEMBER_ID, |own| {
            // Files are members only if they are named so. Otherwise they are a champion and its challenger.
            let is_member_file = |name: &String| Name::new(name).has("member seed fold pass dropout");
            let are_member_files =
                || own.levels().is_some_and(|levels| levels.names.iter().all(is_member_file));
            (own.name.is(MEMBER_NAMES) || own.title() == FILE_COLUMN && are_member_files())
                && roles.value(&MODEL) != Some(own.title())
                && can_be_members(roles)
                && self.repeats_cases(roles, own, true)
        })
    }

    /// In a forecast hub's file, the models need not cover the same cases. Elsewhere that is a question.
    fn model_column(&self, roles: &Roles) -> Result<Option<&'a Profile<'a>>, Error> {
        let is_list = |own: &Profile| {
            own.column.kind() != Kind::Date
                && !own.name.has("date time timestamp")
                && (own.column.kind() == Kind::Text || !own.has_over(100))
                && (2..=MOST_LAYERS.min(self.rows.len() / 2)).contains(&own.level_count())
        };
        let found = self.survey.find_for(roles, &MODEL, |own| {
            let is_plain = own.name.is(MODEL_NAMES);
            let is_file = own.title() == FILE_COLUMN;
            (is_plain || is_file || own.name.has(MODEL_HINTS))
                && is_list(own)
                && (is_plain && self.layers.is_some() && !roles.has(&MEMBER_ID)
                    || self.repeats_cases(roles, own, !is_plain))
        });
        let unsure = self.survey.find_for(roles, &MODEL, |own| {
            own.name.is("model modelname modeltype forecaster") && is_list(own) && own.level_count() <= 20
        });

        match unsure
            .filter(|own| found.is_none() && !roles.is_filtered(own.title()) && !roles.has(&MEMBER_ID))
        {
            Some(own) => Err(Error::new(format!(
                "“{}” holds {}. Are those the models that made the predictions, or a feature of the cases?",
                own.title(),
                quoted(own.levels().iter().flat_map(|levels| &levels.names))
            ))
            .with_choices([
                Choice::new("They are models: report on one, and compare", [(MODEL.name, own.title())]),
                Choice::new("It is a feature: pool the rows", [(MODEL.name, "")]),
            ])),
            None => Ok(found),
        }
    }

    /// Asks about any other column whose values each go over all the same cases, since pooling would count every case
    /// several times. Forecasts of one outcome from several horizons are meant to be pooled.
    fn check_repeats(&self, reading: &Candidate, roles: &Roles) -> Result<(), Error> {
        let outcome = reading
            .outcome
            .first()
            .filter(|_| roles.is_open(&MODEL) && roles.is_open(&MEMBER_ID) && !roles.has(&CLUSTER));
        let Some(outcome) = outcome.filter(|outcome| !outcome.is_constant()) else { return Ok(()) };
        let is_censored = reading.kind == PredictionKind::Survival;
        let is_even = |own: &Profile| {
            let could_be = own.column.kind() == Kind::Text
                || !own.has_over(if own.is_whole() { MOST_LAYERS } else { 50 });
            let levels = could_be.then(|| own.levels()).flatten();
            levels.is_some_and(|levels| (2..=MOST_LAYERS).contains(&levels.names.len()) && levels.counts.iter().all_equal() && levels.counts[0] >= 10)
                && !own.is_index
                && (is_censored || !own.name.has("horizon lead leadtime step ahead h origin cutoff day days week month year hour time date visit"))
        };
        let is_layers = |own: &&'a Profile<'a>| {
            let ids = self.naming_columns(roles, own);
            own.level_count() < self.rows.len() / own.level_count().max(1) * 2
                && !ids.is_empty()
                && self.has_one_outcome(roles, &ids)
                && self.distinct(&[&ids[..], self.layers.as_slice()].concat()) * own.level_count()
                    == self.rows.len()
        };
        let even = self.survey.free_where(roles, |own| own.place != outcome.place && is_even(own));

        let Some(layers) =
            even.into_iter().take(5).find(is_layers).filter(|own| !roles.is_filtered(own.title()))
        else {
            return Ok(());
        };
        let name = layers.title();
        let as_members = Choice::new("They are members of one ensemble", [(MEMBER_ID.name, name)]);
        let choices = [
            Some(Choice::new("They are models: report on one, and compare", [(MODEL.name, name)])),
            can_be_members(roles).then_some(as_members),
            (can_be_members(roles) && reading.is_number())
                .then(|| Choice::new("They are samples from each forecast", [(DRAW_ID.name, name)])),
            self.naming_columns(roles, layers)
                .into_iter()
                .exactly_one()
                .ok()
                .filter(|_| self.layers.is_none())
                .map(|id| {
                    Choice::new(
                        "They are repeats: pool them, and count each case once",
                        [(CLUSTER.name, id.title())],
                    )
                }),
            Some(Choice::new("Pool the rows", [(MODEL.name, "")])),
        ];
        let message = format!(
            "Every case comes once for each value of “{name}”, with the same outcome. What are those values?"
        );
        let horizons =
            layers.levels().filter(|_| is_censored && layers.has_numbers()).map_or(&[][..], |own| &own.names);
        let horizons = horizons
            .iter()
            .take(MOST_HORIZONS)
            .map(|time| roles.keeping(format!("They are horizons: keep the rows for {time}"), name, &[time]));
        Err(Error::new(message).with_choices(horizons.chain(choices.into_iter().flatten())))
    }

    /// Resampling names each row of the data, and repeats it for each tuning candidate and in each resample.
    fn resamples(&self, roles: &mut Roles) {
        let is_resample = |own: &Profile| {
            let is_named = |name: &String| Name::new(name).has(RESAMPLE_WORDS);
            own.name.has(RESAMPLE_WORDS)
                || own.name.starts_with("id")
                    && own.column.kind() == Kind::Text
                    && own.levels().is_some_and(|levels| levels.names.iter().all(is_named))
        };
        let resamples = self.survey.free_where(roles, is_resample);
        let is_row =
            |own: &Profile| own.name.is("rowindex row rowid rowids") || !resamples.is_empty() && own.is_index;
        let Some(row) =
            self.survey.free_where(roles, is_row).into_iter().find(|row| self.has_one_outcome(roles, &[row]))
        else {
            return;
        };
        let mut keys = [&[row][..], &self.survey.all_of(roles, &[&MODEL, &MEMBER_ID])].concat();
        keys.extend(self.layers);
        if self.distinct(&keys) == self.rows.len() {
            return;
        }
        let with_resamples = [&keys[..], &resamples].concat();
        let base = self.distinct(&with_resamples);
        let is_parameter = |own: &Profile| {
            (2..=100).contains(&own.level_count())
                && own.naming.prediction <= Grade::Silent
                && self.distinct(&[&with_resamples[..], &[own]].concat()) >= 2 * base
        };
        let parameters = those(&self.survey.free(roles).into_iter().take(50).collect_vec(), is_parameter);
        if roles.is_open(&MODEL)
            && !parameters.is_empty()
            && self.distinct(&[with_resamples, parameters.clone()].concat()) == self.rows.len()
        {
            let names = titles(&parameters);
            let combined = roles.combine(&names);
            roles.assign(&MODEL, [combined]);
            roles.assign(&ID, titles(&[&[row][..], &resamples].concat()));
            let text = format!(
                "{} tell tuning candidates apart, so each is a model. The report is about one, and compares it with the rest.",
                quoted(&names)
            );
            roles.notices.push(Notice::note(text).or(Choice::new("Pool the rows", [(MODEL.name, "")])));
            keys.extend(parameters);
        }
        if roles.is_open(&CLUSTER) && self.distinct(&keys) < self.rows.len() {
            if roles.has(&MODEL) {
                roles.assign(&ID, titles(&[&[row][..], &resamples].concat()));
            }
            roles.assign(&CLUSTER, [row.title()]);
            let text = format!(
                "“{}” repeats, as in resampling, so the rows that share it are not counted as independent.",
                row.title()
            );
            roles
                .notices
                .push(Notice::note(text).or(Choice::new("Count them as independent", [(CLUSTER.name, "")])));
        }
    }

    /// Whether each value of the column goes over the same cases: by their ids, or else by their run of outcomes.
    /// Models that are graded right or wrong, or that give only their errors, have outcomes of their own.
    fn repeats_cases(&self, roles: &Roles, layers: &'a Profile<'a>, shares_outcomes: bool) -> bool {
        let most = if names_draws(&layers.name) { usize::MAX } else { MOST_LAYERS };
        let Some(levels) = layers.levels().filter(|levels| (2..=most).contains(&levels.names.len())) else {
            return false;
        };
        // A column with another value in nearly every row names the cases.
        if levels.names.len() * 10 > self.rows.len() * 9 && self.rows.len() > 10 {
            return false;
        }
        let ids = self.naming_columns(roles, layers);
        if !ids.is_empty() {
            let is_graded = roles.has(&CONFIDENCE) && !roles.has(&PREDICTED) || roles.has(&ERROR);
            let is_named_id = ids.iter().any(|id| id.name.ends_with("id index idx"));
            if self.has_one_outcome(roles, &ids) || is_named_id && (is_graded || !shares_outcomes) {
                return true;
            }
        }
        let outcomes = roles.column(&OUTCOME).map(all_labels);
        let outcome = |&row: &u32| outcomes.as_ref().map(|labels| labels.code(row as usize));
        let runs = self.rows.iter().map(|row| (levels.at(*row), outcome(row))).into_group_map();
        runs.values().all_equal()
            && runs.values().all(|run| run.len() > 1 && (outcomes.is_none() || !run.iter().all_equal()))
    }

    fn has_one_outcome(&self, roles: &Roles, ids: &[&Profile]) -> bool {
        let Some(outcome) = self.survey.of(roles, &OUTCOME).filter(|_| !roles.has(&CLASS_ID)) else {
            return true;
        };
        let (values, slack) = comparable(outcome, roles, &self.rows);
        let mut firsts = vec![f64::NAN; self.rows.len()];
        let mut known =
            case_ids(&columns(ids), &self.rows).into_iter().zip(values).filter(|(_, own)| !own.is_nan());
        known.all(|(case, value)| {
            let first = &mut firsts[case as usize];
            *first = if first.is_nan() { value } else { *first };
            *first == value || (*first - value).abs() <= slack
        })
    }

    fn distinct(&self, ids: &[&Profile]) -> usize {
        case_count(&columns(ids), &self.rows)
    }

    /// One column, or else all the describing ones together, that names each case once within a layer and
    /// again in the others.
    fn naming_columns(&self, roles: &Roles, layers: &'a Profile<'a>) -> Family<'a> {
        if roles.has(&ID) {
            return self.survey.all_of(roles, &[&ID]);
        }
        let (describing, rows) = (case_columns(self.survey, roles, Some(layers)), self.rows.len());
        // A few repeated or missing rows must not hide the layout: reading then names the case at fault.
        let names_cases = |ids: &Family<'a>| {
            let with_layers = [ids, &[layers][..], self.layers.as_slice()].concat();
            !ids.is_empty()
                && self.distinct(&[ids, self.layers.as_slice()].concat()) * 4 <= rows * 3
                && self.distinct(&with_layers) * 10 >= rows * 9 - rows.min(10)
        };
        let fewest_values = rows / layers.level_count().max(1) / 2;
        let mut alone = those(&describing, |own| own.level_count() >= fewest_values);
        alone.order_by_key(|own| (!own.name.ends_with("id index idx row"), own.place));
        let mut ids = alone
            .into_iter()
            .take(10)
            .map(|own| vec![own])
            .chain([describing])
            .find(names_cases)
            .unwrap_or_default();
        // A column that follows from each layer's own prediction would part rows of one case.
        let rows_told_apart =
            |ids: &[&'a Profile<'a>]| self.distinct(&[ids, &[layers][..], self.layers.as_slice()].concat());
        let all = rows_told_apart(&ids);
        for at in (0..ids.len().min(30)).rev() {
            let fewer = [&ids[..at], &ids[at + 1..]].concat();
            if !fewer.is_empty() && rows_told_apart(&fewer) == all {
                ids = fewer;
            }
        }
        ids
    }
}
