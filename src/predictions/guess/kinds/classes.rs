//! A probability or a logit for each class, against a column of labels or a column for each class.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::class_columns::{self, Found, are_losses, first_member, indicator, is_top_few, one_hot_families};
use super::class_order::{MOST_REORDERED, other_order, top};
use crate::predictions::guess::candidate::Candidate;
use crate::predictions::guess::evidence::family::{self, holds, titles};
use crate::predictions::guess::evidence::words::{LABEL_WORDS, MEMBER_WORDS, TRUTH_WORDS};
use crate::predictions::guess::evidence::{Family, Fit, Grade, Profile, Survey, distance};
use crate::predictions::labels::says_if_right;
use crate::predictions::matching::{Matching, indicator_order};
use crate::predictions::names::Grid;
use crate::predictions::roles::{Notice, Roles, spanned};
use crate::predictions::rounding::sums_to_one;
use crate::settings::columns::*;
use crate::stats::softmax;
use crate::{Choice, Error};

const MOST_OUTCOMES: usize = 16;

pub fn propose<'a>(survey: &'a Survey, roles: &Roles) -> Vec<Candidate<'a>> {
    let outcomes = || {
        // A win, a draw and a loss may be coded as 1, 0.5 and 0.
        let has_draws = |column: &Profile| column.has_usual_sides() && column.level_count() == 3;
        let all = survey.outcomes(roles, |column| {
            (column.is_categorical() || has_draws(column)) && !column.name.is(MEMBER_WORDS)
        });
        all.into_iter()
            .k_largest_by_key(MOST_OUTCOMES, |own| (own.naming.outcome, usize::MAX - own.place))
            .collect_vec()
    };
    let found = if roles.has_prediction() {
        given(survey, roles).into_iter().collect()
    } else {
        class_columns::search(survey, roles, &outcomes)
    };
    if found.is_empty() {
        return Vec::new();
    }
    let (outcomes, one_hot) = (outcomes(), one_hot_families(survey, roles));
    let spare = survey
        .free_where(roles, |own| own.naming.prediction > Grade::Silent || own.name.has("correct acc hit"));
    let mut all = Vec::new();
    for scores in found.into_iter().map(|found| Scores::new(found, roles)) {
        let labels = outcomes
            .iter()
            .filter(|labels| roles.values(&OUTCOME).len() < 2 && !holds(&scores.own.columns, labels));
        let (grades, labels): (Vec<&Profile>, Vec<&Profile>) = labels.partition(|own| {
            let is_of_two = scores.classes.len() == 2 && scores.own.kind == PredictionKind::Classes;
            !is_of_two && own.levels().is_some_and(|levels| says_if_right(&own.name, levels))
        });
        let mut labelled =
            labels.iter().filter_map(|labels| scores.against_labels(labels, &spare, roles)).collect_vec();
        let has_answers =
            labelled.iter().any(|own| own.fit.has_skill() || own.outcome_named >= Grade::Qualified);
        for own in labelled.iter_mut().filter(|own| own.doubt.is_none()) {
            own.doubt = grades.iter().find_map(|grade| may_be_chosen(own, grade, survey));
        }
        all.extend(
            grades.iter().filter(|_| !has_answers).map(|grade| scores.against_grade(grade, survey, roles)),
        );
        all.extend(labelled);
        all.extend(one_hot.iter().filter_map(|indicators| scores.against_indicators(indicators, roles)));
        let can_stand_alone =
            scores.own.named >= Grade::Qualified && (scores.sums_to_one || scores.are_logits);
        all.extend((can_stand_alone || roles.has_prediction()).then_some(scores.own));
    }
    all
}

/// A model's own sampled answers fit its scores perfectly. They show by a grade that no column accounts for.
fn may_be_chosen(own: &Candidate, grade: &Profile, survey: &Survey) -> Option<Error> {
    let labels = Some(own.outcome[0]).filter(|own| {
        !own.name.has(TRUTH_WORDS) && !own.name.has(LABEL_WORDS) && !own.name.has("y correct key")
    })?;
    let right = grade.sides().filter(|_| !holds(&own.restating, grade))?;
    let accounts_for_it = |other: &Profile| {
        let is_same =
            |&row: &u32| f64::from(other.column.text(row as usize) == labels.column.text(row as usize));
        other.is_categorical()
            && distance(&survey.sampled.iter().map(is_same).collect_vec(), &right.values) < 0.05
    };
    (!survey.profiles.iter().filter(|other| other.place != labels.place).take(4 * MOST_OUTCOMES).any(accounts_for_it)).then(|| {
let (labels, grade) = (labels.title(), grade.title());
Error::new(format!(
"“{grade}” does not say whether the likeliest option is “{labels}”, so that may be the model’s own answer. If it is, \
 add a column with the right answer, or with that option’s probability."
)).with_choices([Choice::new(format!("“{labels}” is the right answer"), [(OUTCOME.name, labels)])])
})
}

/// One model's scores, or the first member's.
struct Scores<'a> {
    own: Candidate<'a>,
    classes: Vec<String>,
    /// Each sampled row's probabilities, unless it has none.
    rows: Vec<Option<Vec<f64>>>,
    sums_to_one: bool,
    are_logits: bool,
}

fn given<'a>(survey: &'a Survey, roles: &Roles) -> Option<Found<'a>> {
    let columns = survey.all_of(roles, &[&PROBABILITY, &LOGIT, &MEMBER]);
    let grid = if roles.has(&MEMBER) { Some(Grid::new(&titles(&columns))?) } else { None };
    let is_loss = roles.settings.get(&SCALE) == Some(Scale::NegativeLog);
    let are_logits = roles.has(&LOGIT) || !columns.first()?.is_within_hundred() && !is_loss;
    (columns.len() > 1).then_some(Found { columns, grid, are_logits, named: Grade::Plain })
}

impl<'a> Scores<'a> {
    fn new(found: Found<'a>, roles: &Roles) -> Self {
        // Probabilities that the user has named stay that, even if they are logarithms.
        let key = if roles.has(&PROBABILITY) { &PROBABILITY } else { found.key() };
        let Found { columns, grid, are_logits, named } = found;
        let first = grid.as_ref().map_or_else(|| columns.clone(), |grid| first_member(grid, &columns));
        let are_losses = are_losses(&first) || roles.settings.get(&SCALE) == Some(Scale::NegativeLog);
        let as_probabilities = |mut row: Vec<f64>| {
            row.iter_mut().filter(|_| are_losses).for_each(|loss| *loss = (-*loss).exp());
            let absent = if are_logits { f64::NEG_INFINITY } else { 0.0 };
            row.iter_mut().filter(|score| score.is_nan()).for_each(|score| *score = absent);
            let sum: f64 = row.iter().sum();
            if are_logits {
                softmax(&mut row);
            } else {
                row.iter_mut().for_each(|p| *p /= sum)
            }
            row.iter().all(|p| p.is_finite()).then_some(row)
        };
        let rows = family::rows(&first).map(as_probabilities).collect_vec();
        let centre =
            rows.iter().map(|p| p.as_ref().map_or(f64::NAN, |p| p[if p.len() == 2 { 1 } else { top(p) }]));
        let is_top_few = !are_logits && is_top_few(&first);
        let is_top_only = is_top_few || roles.settings.get(&KIND) == Some(PredictionKind::TopLabel);
        let kind = if is_top_only { PredictionKind::TopLabel } else { PredictionKind::Classes };
        let mut own = Candidate::new(kind, columns.clone(), named, centre.collect())
            .with(key, titles(&columns))
            .with(&KIND, (grid.is_some() || is_top_only).then_some(kind));
        let total: f64 = first.iter().map(|own| own.mean()).sum();
        let adds_up = !are_logits
            && (is_top_few || sums_to_one(total, first.len()) || sums_to_one(total / 100.0, first.len()));
        own.support += if adds_up { 1.0 } else { 0.5 } + 0.25 * f64::from(first[0].naming.is_probability);
        let names = spanned(&titles(&columns));
        if are_losses && !roles.has_prediction() {
            own = own.with(&SCALE, [Scale::NegativeLog]).with(&NORMALIZE, ["yes"]);
            own.notices.push(Notice::note(format!(
                "{names} are read as −ln p, and each row's are scaled to sum to 1."
            )));
        }
        if are_logits && !first[0].name.is_logit() && !roles.has_prediction() {
            own.notices
                .push(Notice::note(format!("{names} are read as logits, since they have negative values.")));
        }
        if is_top_few {
            own.notices.push(Notice::note(
                "Each row lists only its likeliest classes, so the report is about the top one.",
            ));
        }
        let classes = grid
            .map_or_else(|| titles(&columns).into_iter().map(String::from).collect(), |grid| grid.classes);
        Self { own, classes, rows, sums_to_one: adds_up, are_logits }
    }

    /// The sampled rows that have both scores and a class.
    fn beside(&self, classes: &[Option<usize>]) -> Vec<(Vec<f64>, usize)> {
        self.rows.iter().zip(classes).filter_map(|(p, class)| Some((p.clone()?, (*class)?))).collect()
    }

    fn against_labels(
        &self,
        labels: &'a Profile<'a>,
        spare: &[&'a Profile<'a>],
        roles: &Roles,
    ) -> Option<Candidate<'a>> {
        let (levels, count) = (labels.levels().filter(|levels| levels.filled() > 0)?, self.classes.len());
        let matching = Matching::new(levels, &self.classes, &roles.values(&CLASS_NAME));
        let is_arbitrary = matching.is_none();
        let could_match = (3..=MOST_REORDERED).contains(&count)
            && levels.names.len() == count
            && self.sums_to_one
            && roles.is_open(&CLASS_NAME);
        let in_any_order =
            || Matching { classes: (0..count).map(Some).collect(), assumption: Some("in any order") };
        let matching = matching.or_else(|| could_match.then(in_any_order))?;
        let class = |code: u32| matching.classes.get(code as usize).copied().flatten();
        let classes = labels.codes().into_iter().map(class).collect_vec();
        let rows = self.beside(&classes);
        // Much weight on classes that never occur means that these labels are about something else.
        let occurring: FxHashSet<usize> = matching.classes.iter().flatten().copied().collect();
        let wasted: f64 =
            rows.iter().map(|(p, _)| 1.0 - occurring.iter().map(|&class| p[class]).sum::<f64>()).sum();
        let is_by_name = matching.assumption.is_none();
        let is_by_word = is_by_name && !labels.has_numbers() && !labels.has_usual_sides();
        let is_meant = is_by_word || is_by_name && self.sums_to_one && labels.naming.outcome == Grade::Plain;
        let is_other =
            wasted > 10.0 && wasted > 0.2 * rows.len() as f64 && levels.names.len() == 2 && !is_meant;
        let is_numbered = self.own.columns[0].name.is_numbered();
        // Two columns that are not named for the labels may be two sides, each with its own outcome, or two models.
        let is_paired = (is_by_name || is_numbered)
            && (self.sums_to_one || self.are_logits || is_by_name && !labels.has_numbers());
        // A draw is half an event, and no class of two.
        let is_pair_of_others =
            count == 2 && (!is_paired || labels.has_usual_sides() && levels.position("0.5").is_some());
        // Classes compete, so probabilities that all rise together are several models'.
        let rise_together = || {
            let mut neighbours = self.own.columns.iter().take(MOST_OUTCOMES).tuple_windows();
            !self.sums_to_one
                && !self.are_logits
                && !is_by_name
                && self.own.columns.len() == count
                && neighbours.all(|(a, b)| Fit::of_number(&a.numbers, &b.numbers).strength > 0.3)
        };
        if (is_other || is_pair_of_others || rise_together()) && !roles.has_prediction() {
            return None;
        }
        let second = classes.iter().map(|class| class.map_or(f64::NAN, |class| class as f64)).collect_vec();
        let fit = match count {
            2 if is_by_name => Fit::of_event(&self.own.centre, &second),
            2 => Fit::either_way(&self.own.centre, &second),
            _ => Fit::of_classes(&rows),
        };
        let mut own = self.own.against(&[labels], fit, roles);
        // Features can be named for the labels too, as `home_form` and `away_form` are.
        let is_telling =
            self.sums_to_one || own.named > Grade::Silent || self.own.columns[0].name.words.len() == 1;
        if is_by_name && !labels.has_numbers() && !is_telling {
            own.named = Grade::Hint;
        } else if is_by_name && !labels.has_numbers() {
            own.named = Grade::Plain;
            own.outcome_named =
                own.outcome_named.max(if is_by_word { Grade::Qualified } else { Grade::Silent });
        }
        own.support -= 0.5 * f64::from(!is_by_name)
            + 2.0
                * f64::from(wasted > 10.0 && wasted > 0.05 * rows.len() as f64 && (is_by_word || !is_meant));
        let hit = |(p, class): (&Option<Vec<f64>>, &Option<usize>)| {
            p.as_ref().zip(*class).map_or(f64::NAN, |(p, class)| f64::from(top(p) == class))
        };
        let right = self.rows.iter().zip(&classes).map(hit).collect_vec();
        own.restating =
            self.restating(spare, &right).into_iter().filter(|column| column.place != labels.place).collect();
        // Reading swaps two columns that no name holds in place.
        if roles.is_open(&CLASS_NAME) && (count > 2 || is_by_name) {
            let label = |class: usize| {
                matching.classes.iter().position(|own| *own == Some(class)).map(|level| &*levels.names[level])
            };
            let labels = (0..count.min(MOST_REORDERED + 1)).map(label).collect_vec();
            if let Some((doubt, fit)) = other_order(
                &rows,
                &labels,
                is_arbitrary || !is_by_name && !fit.has_skill() && !fit.is_open(),
                &own,
            ) {
                (own.doubt, own.fit, own.support) = (Some(doubt), fit, own.support - 1.0);
            }
        }
        own.doubt = own.doubt.take().or_else(|| self.sorted_scores(&own));
        Some(own)
    }

    /// Where the file says only whether the likeliest class was right.
    fn against_grade(&self, grade: &'a Profile<'a>, survey: &Survey, roles: &Roles) -> Candidate<'a> {
        let confidence = self.rows.iter().map(|p| p.as_ref().map_or(f64::NAN, |p| p[top(p)])).collect_vec();
        let fit = grade.sides().map(|sides| Fit::of_event(&confidence, &sides.values)).unwrap_or_default();
        let mut own = self.own.against(&[grade], fit, roles);
        own.settings.retain(|(key, _)| *key != KIND.name);
        (own.kind, own.outcome_named, own.centre) =
            (PredictionKind::TopLabel, Grade::Qualified, confidence.into());
        let is_another_answer = |labels: &&Profile| {
            let matching = labels.levels().and_then(|levels| Matching::new(levels, &self.classes, &[]));
            matching.filter(|own| own.assumption.is_none()).is_some_and(|matching| {
                let class = |code: u32| matching.classes.get(code as usize).copied().flatten();
                let rows = self.beside(&labels.codes().into_iter().map(class).collect_vec());
                20 * rows.iter().filter(|(p, class)| p[*class] < p[top(p)]).count() > rows.len()
            })
        };
        let answers = survey
            .profiles
            .iter()
            .filter(|own| own.naming.prediction >= Grade::Qualified && own.is_categorical());
        own.doubt = answers.take(MOST_OUTCOMES).find(is_another_answer).map(|labels| {
Error::new(format!(
"“{}” is often not the likeliest option. If “{}” grades it, add a column with the right answer, or with that option’s probability.",
labels.title(), grade.title()
)).with_choices([Choice::new("It grades the likeliest option: go on", [(KIND.name, PredictionKind::TopLabel)])])
});
        own.with(&KIND, [PredictionKind::TopLabel])
    }

    /// The columns that hold the top class, its probability, or whether it was right.
    fn restating(&self, spare: &[&'a Profile<'a>], right: &[f64]) -> Family<'a> {
        let own: FxHashSet<usize> = self.own.columns.iter().map(|column| column.place).collect();
        let tops = self.rows.iter().map(|p| p.as_ref().map(|p| top(p))).collect_vec();
        let confidence = self
            .rows
            .iter()
            .zip(&tops)
            .map(|(p, top)| p.as_ref().zip(*top).map_or(f64::NAN, |(p, top)| p[top]))
            .collect_vec();
        let restates = |column: &&Profile| {
            let is_top_class = || {
                let pairs = column.codes().into_iter().zip(&tops).filter(|(_, top)| top.is_some()).counts();
                let kept: usize = pairs
                    .iter()
                    .map(|((_, top), count)| (top, *count))
                    .into_grouping_map()
                    .max()
                    .values()
                    .sum();
                column.is_categorical()
                    && !column.is_constant()
                    && kept * 50 >= pairs.values().sum::<usize>() * 49
            };
            [&confidence[..], &self.own.centre, right]
                .iter()
                .any(|values| distance(&column.numbers, values) < 0.004)
                || column.sides().is_some_and(|sides| distance(&sides.values, right) == 0.0)
                || is_top_class()
        };
        spare
            .iter()
            .copied()
            .filter(|column| !own.contains(&column.place))
            .take(MOST_OUTCOMES)
            .filter(restates)
            .collect()
    }

    fn against_indicators(&self, indicators: &[&'a Profile<'a>], roles: &Roles) -> Option<Candidate<'a>> {
        let count = self.classes.len();
        // Two sides that each have a probability and an outcome are simply one event.
        if indicators.len() != count
            || count == 2 && !self.are_logits && roles.is_open(&OUTCOME)
            || holds(indicators, self.own.columns[0])
        {
            return None;
        }
        let by_name = indicator_order(&self.classes, &titles(indicators));
        let ordered = by_name
            .as_ref()
            .map_or_else(|| indicators.to_vec(), |order| order.iter().map(|&at| indicators[at]).collect());
        let class = |row: usize| ordered.iter().position(|own| indicator(own, row) == 1.0);
        let rows = self.beside(&(0..self.rows.len()).map(class).collect_vec());
        let mut own = self.own.against(&ordered, Fit::of_classes(&rows), roles);
        if by_name.is_some() && !self.own.columns[0].name.is_numbered() {
            own.outcome_named = Grade::Plain;
        }
        Some(own)
    }

    /// Scores sorted within each row belong to ranks, and not to classes.
    fn sorted_scores(&self, own: &Candidate) -> Option<Error> {
        let descend = self.rows.iter().flatten().all(|p| p.is_sorted_by(|a, b| a >= b));
        (descend && self.rows.len() >= 20 && !own.fit.is_forecast() && (self.classes.len() > 2 || !own.fit.is_open())).then(|| {
            Error::new(format!(
                "{} fall from first to last in every row, as scores sorted by rank do. Then each needs its label: choose \
                 the first as the confidence, and its label as the predicted class.",
                own.prediction()
            ))
            .with_choices([Choice::new("Each column is one class: go on", [(KIND.name, own.kind)])])
        })
    }
}
