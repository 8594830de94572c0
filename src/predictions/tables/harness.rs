//! The logs of lm-evaluation-harness: a file for each task of each run, whose `target` is an option's number or its text.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::source::Source;
use crate::Error;
use crate::predictions::roles::quoted;
use crate::settings::Settings;
use crate::stats::Ordered;
use crate::table::{Column, Kind, Note, Table, Values};

/// The columns that are added, which the table of layouts gives their roles.
pub const TASK: &str = "(task)";
pub const RUN: &str = "(run)";
pub const ANSWER: &str = "(answer)";
pub const RIGHT: &str = "(right)";

/// Ties between options may be broken in another way.
const MOST_DISPUTED: f64 = 0.02;

fn column<'t>(table: &'t Table, name: &str) -> Option<&'t Column> {
    table.columns().iter().find(|column| column.name() == name)
}

fn option(table: &Table, place: usize) -> Option<&Column> {
    column(table, &format!("filtered_resps_m{place}_0")).filter(|column| column.kind() == Kind::Number)
}

fn is_log(table: &Table) -> bool {
    column(table, "doc_id").is_some() && option(table, 0).is_some()
}

/// The task and the time of the run, from a name such as `samples_arc_easy_2025-01-31T09-30-00.123456.jsonl`.
pub fn task_and_time(file: &str) -> Option<(&str, &str)> {
    let name = file.rsplit(['/', '\\']).next()?.trim_end_matches(".gz");
    let parts = name.strip_prefix("samples_")?.strip_suffix(".jsonl")?.rsplit_once('_')?;
    Some(parts).filter(|(_, time)| time.starts_with("20") && time.contains('T'))
}

/// One table of all the logs. `None` unless that is what the user has opened.
pub(super) fn combine(sources: &[Source], settings: &Settings) -> Option<Result<Table, Error>> {
    let (logs, others): (Vec<&Source>, Vec<&Source>) =
        sources.iter().partition(|source| is_log(&source.table));
    (!logs.is_empty() && others.iter().all(|other| other.is_optional)).then(
        #[inline(never)]
        || {
            let (mut usable, mut notes, mut refusal) = (Vec::new(), Vec::new(), None);
            for log in logs {
                match Grading::new(&log.table, settings) {
                    Ok(grading) => usable.push((log, grading)),
                    Err(why) => {
                        notes.push(Note::warning(format!("Left out “{}”. {why}", log.name)));
                        refusal = Some(why);
                    }
                }
            }
            if let Some(why) = refusal.filter(|_| usable.is_empty()) {
                return Err(why);
            }
            let passed = quoted(others.iter().map(|other| &other.name));
            notes.extend(
                (!others.is_empty())
                    .then(|| format!("Passed over {passed}, with no log-likelihoods.").into()),
            );
            let (tasks, runs) = tasks_and_runs(&usable.iter().map(|(log, _)| *log).collect_vec())?;
            // The fullest run leads, and not a trial on a few questions.
            let rows_of = |run: &String| {
                runs.iter()
                    .zip(&usable)
                    .filter(|(own, _)| *own == run)
                    .map(|(_, (log, _))| log.table.rows())
                    .sum::<usize>()
            };
            let order = (0..usable.len()).ordered_by_key(|&at| usize::MAX - rows_of(&runs[at])).collect_vec();
            let logs =
                order.iter().map(|&at| (usable[at].0, tasks[at].clone(), runs[at].clone())).collect_vec();
            let gradings = order.iter().map(|&at| &usable[at].1).collect_vec();
            Ok(graded(only_options(stacked(&logs)?, &gradings), &gradings).with_notes(notes))
        },
    )
}

struct Question {
    options: usize,
    /// The likeliest option, and whether the log says that it is right.
    top: usize,
    grade: Option<bool>,
    /// The option that `target` names, as a place, as a text and as a letter.
    targets: [Option<usize>; 3],
}

impl Question {
    fn is_disputed(&self, way: usize) -> bool {
        self.targets[way].zip(self.grade).is_some_and(|(answer, is_right)| is_right != (answer == self.top))
    }

    fn graded_answer(&self) -> Option<usize> {
        if self.grade? { Some(self.top) } else { (self.options == 2).then(|| 1 - self.top) }
    }
}

/// By question.
struct Grading {
    /// The place of the right option, where the log tells it.
    answers: Vec<Option<usize>>,
    is_right: Vec<Option<bool>>,
    /// Whether `target` is that place.
    is_plain: bool,
    /// How many of its scores are those of options.
    options: Vec<usize>,
    is_doubled: bool,
}

impl Grading {
    fn new(table: &Table, settings: &Settings) -> Result<Self, Error> {
        let numbers = |column: &Column| column.numbers(settings).map(|numbers| numbers.values);
        let scores: Vec<Values> = (0..).map_while(|place| option(table, place)).map(numbers).try_collect()?;
        if scores.len() < 2 {
            return Err(Error::new(
                "This log has one log-likelihood for each question: that of the right answer. A model does not know \
                 that beforehand, so it is no confidence. Use a multiple-choice task.",
            ));
        }
        let grades = column(table, "acc").map(numbers).transpose()?;
        if grades.iter().flat_map(|grades| grades.iter()).any(|grade| grade.fract() > 0.0) {
            return Err(Error::new(
                "In this log “acc” is a share and not 0 or 1, as when a question has several right options. Use a task \
                 with one right option.",
            ));
        }
        let text = |name: String| column(table, &name);
        let texts =
            (0..scores.len()).map(|place| text(format!("arguments.gen_args_{place}.arg_1"))).collect_vec();
        // For mutual information, each option is scored again without the question.
        let (target, is_doubled) = (column(table, "target"), column(table, "acc_mutual_info").is_some());
        let question = |row: usize| {
            let options = scores.iter().take_while(|score| !score[row].is_nan()).count()
                / if is_doubled { 2 } else { 1 };
            let target = target.map(|column| column.text(row)).unwrap_or_default();
            let is_target = |text: &Option<&Column>| text.is_some_and(|text| text.text(row) == target);
            Question {
                options,
                top: (0..options)
                    .fold(0, |top, own| if scores[own][row] > scores[top][row] { own } else { top }),
                grade: grades
                    .as_ref()
                    .map(|grades| grades[row])
                    .filter(|own| !own.is_nan())
                    .map(|own| own == 1.0),
                targets: [
                    target.parse().ok().filter(|place| *place < options),
                    texts[..options].iter().positions(is_target).exactly_one().ok(),
                    target
                        .chars()
                        .exactly_one()
                        .ok()
                        .and_then(|letter| ('A'..='Z').take(options).position(|own| own == letter)),
                ],
            }
        };
        let all = (0..table.rows()).map(question).collect_vec();
        // Options such as “1” to “4” make a target both a place and a text, so the whole log decides which it is.
        let misfits = |way: &usize| {
            all.iter().filter(|own| own.targets[*way].is_none() || own.is_disputed(*way)).count()
        };
        // With no “acc” both may fit, and then the model's own choices follow the right one.
        let misses = |way: &usize| all.iter().filter(|own| own.targets[*way] != Some(own.top)).count();
        let way = (0..3).min_by_key(|way| (misfits(way), misses(way))).unwrap_or(0);
        let disputed = all.iter().filter(|own| own.is_disputed(way)).count();
        if disputed as f64 > MOST_DISPUTED * table.rows() as f64 {
            return Err(Error::new(format!(
                "For {disputed} questions, “acc” does not say whether the likeliest option is the “target”, so the task \
                 scores its options in another way. Save each answer's confidence beside whether it was right."
            )));
        }
        Ok(Self {
            answers: all.iter().map(|own| own.targets[way].or(own.graded_answer())).collect(),
            is_right: all
                .iter()
                .map(|own| own.grade.or(own.targets[way].map(|answer| answer == own.top)))
                .collect(),
            options: all.iter().map(|own| own.options).collect(),
            is_doubled,
            is_plain: way == 0 && all.iter().all(|own| own.targets[0].is_some() || own.grade.is_none()),
        })
    }

    /// A task that always lists its right option first would be mastered by a fix that favours that place.
    fn has_answers(&self) -> bool {
        let is_known =
            |(answer, is_right): (&Option<usize>, &Option<bool>)| answer.is_some() || is_right.is_none();
        self.answers.iter().zip(&self.is_right).all(is_known)
            && (self.answers.len() < 20 || !self.answers.iter().flatten().all_equal())
    }
}

fn only_options(table: Table, gradings: &[&Grading]) -> Table {
    let options = gradings.iter().flat_map(|own| &own.options).collect_vec();
    let places = (0..).map_while(|place| Some((place, option(&table, place)?.name())));
    let places = places.filter(|_| gradings.iter().any(|own| own.is_doubled));
    places.fold(table.clone(), |table, (place, name)| table.keeping(name, &|row| place < *options[row]))
}

/// With a column of outcomes, unless `target` is one.
fn graded(table: Table, gradings: &[&Grading]) -> Table {
    let cell = |value: Option<usize>| value.map(|value| value.to_string()).unwrap_or_default();
    if !gradings.iter().all(|own| own.has_answers()) {
        let grades =
            gradings.iter().flat_map(|own| &own.is_right).map(|is_right| cell(is_right.map(usize::from)));
        let note = format!(
            "The right option is not named, or is always in one place. So the report is about the likeliest option, \
             and “{RIGHT}” says whether that was right."
        );
        return table.with_column(RIGHT, grades).with_notes([note.into()]);
    }
    if gradings.iter().all(|own| own.is_plain) {
        return table;
    }
    let answers = gradings.iter().flat_map(|own| &own.answers).copied().map(cell).collect_vec();
    let note = format!("“{ANSWER}” is the place of the right option, from 0, as “target” and “acc” tell it.");
    table.with_column(ANSWER, answers).with_notes([note.into()])
}

/// Each log comes with its task and its run.
fn stacked(logs: &[(&Source, String, String)]) -> Result<Table, Error> {
    if let [(only, ..)] = logs {
        return Ok(only.table.clone());
    }
    let tables = logs.iter().map(|(log, ..)| (log.name.as_str(), &log.table)).collect_vec();
    let tasks = logs.iter().map(|(_, task, _)| task.clone()).collect_vec();
    let table = Table::stack_as(&tables, (!tasks.iter().all_equal()).then_some((TASK, &tasks)))?;
    if tasks.iter().all_unique() {
        let places = logs
            .iter()
            .map(|(log, task, _)| folders(log).filter(|own| !task.contains(own)).join("/"))
            .unique()
            .collect_vec();
        let doubt = format!(
            "Logs of different tasks are taken to be one model's, though they lie in {}.",
            quoted(&places)
        );
        return Ok(table.with_notes((places.len() > 1).then(|| Note::warning(doubt))));
    }
    let note = format!(
        "Logs of the same questions are different models: {}. The report is about one, and compares it with the rest.",
        quoted(logs.iter().map(|(.., run)| run).unique())
    );
    let cells = logs.iter().flat_map(|(log, _, run)| vec![run.clone(); log.table.rows()]);
    Ok(table.with_column(RUN, cells).with_notes([note.into()]))
}

fn folders<'a>(log: &'a Source) -> impl Iterator<Item = &'a str> {
    log.name.split(['/', '\\']).dropping_back(1)
}

/// A run is named by the folders that tell one task's logs apart, or else by its time, or else by its file.
fn tasks_and_runs(logs: &[&Source]) -> Result<(Vec<String>, Vec<String>), Error> {
    let tasks = tasks(logs);
    let varies_at = |depth: usize| {
        let pairs = logs.iter().zip(&tasks).map(|(log, task)| (task, folders(log).nth(depth)));
        pairs.unique().count() > tasks.iter().unique().count()
    };
    let varies =
        (0..logs.iter().map(|log| folders(log).count()).max().unwrap_or(0)).map(varies_at).collect_vec();
    let folder = |log: &Source| {
        Some(folders(log).enumerate().filter(|(depth, _)| varies[*depth]).map(|(_, own)| own).join("/"))
    };
    let time = |log: &Source| task_and_time(&log.name).map(|(_, time)| time.to_owned());
    let both = |log: &Source| Some([folder(log)?, time(log)?].join(" ").trim().to_owned());
    // Where one folder has a task twice, as after a trial, its tasks are still one model's: the fullest log of each.
    let is_fullest = |log: &Source| {
        let at = logs.iter().position(|own| std::ptr::eq(*own, log));
        let same = (0..logs.len()).filter(|&other| {
            at.is_some_and(|at| tasks[at] == tasks[other]) && folder(logs[other]) == folder(log)
        });
        same.max_by_key(|&other| logs[other].table.rows()) == at
    };
    let is_ragged = logs.iter().filter(|log| !is_fullest(log)).count() < logs.len() / 2 + logs.len() % 2
        && !tasks.iter().all_equal();
    let both = |log: &Source| {
        if is_ragged && is_fullest(log) {
            Some([folder(log)?, "fullest".into()].join(" ").trim().to_owned())
        } else {
            both(log)
        }
    };
    let file = |log: &Source| Some(log.stem().to_owned());
    let tells_apart = |name: &dyn Fn(&Source) -> Option<String>| {
        let names: Vec<String> = logs.iter().map(|log| name(log)).collect::<Option<_>>()?;
        let is_named = tasks.iter().all_unique() || names.iter().all(|name| !name.is_empty());
        (is_named && names.iter().zip(&tasks).all_unique()).then_some(names)
    };
    let runs = tells_apart(&folder).or_else(|| tells_apart(&both)).or_else(|| tells_apart(&file));
    let runs =
        runs.ok_or_else(|| Error::new("Two of the logs have the same name and the same questions."))?;
    Ok((tasks, runs))
}

/// By their names, or else logs with the same questions share the name of the first.
fn tasks(logs: &[&Source]) -> Vec<String> {
    if let Some(named) = logs.iter().map(|log| Some(task_and_time(&log.name)?.0.to_owned())).collect() {
        return named;
    }
    let questions = |log: &&Source| -> FxHashSet<String> {
        let is_of_question = |name: &str| name.starts_with("doc") || name == "target";
        let parts =
            log.table.columns().iter().filter(|own| is_of_question(own.name()) && own.name() != "doc_hash");
        let parts = parts.collect_vec();
        (0..log.table.rows()).map(|row| parts.iter().map(|own| own.text(row)).join("\n")).collect()
    };
    let all = logs.iter().map(questions).collect_vec();
    let first_alike = |own: &FxHashSet<String>| {
        all.iter()
            .position(|other| 2 * own.intersection(other).count() > own.len().min(other.len()))
            .unwrap_or(0)
    };
    all.iter().map(|own| logs[first_alike(own)].stem().to_owned()).collect()
}
