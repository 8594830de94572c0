//! One whole reading of a table: a prediction, its outcome, and the evidence for the pair.

use std::rc::Rc;

use itertools::Itertools;

use super::evidence::family::{holds, titles};
use super::evidence::words::{MEAN_WORDS, PREDICTION_WORDS, SCORE_WORDS};
use super::evidence::{Family, Fit, Grade, Profile, Survey};
use crate::predictions::roles::{Notice, Roles, abridged, spanned};
use crate::settings::columns::{OUTCOME, PredictionKind};
use crate::settings::{self, key::Spec};
use crate::{Choice, Error};

/// What a constant costs a reading: it can win only where nothing varies.
const CONSTANT: f64 = 3.0;

#[derive(Clone)]
pub struct Candidate<'a> {
    pub kind: PredictionKind,
    /// The prediction's columns, the main one first.
    pub columns: Family<'a>,
    /// None if the prediction stands alone, and several if there is one for each class.
    pub outcome: Family<'a>,
    /// The prediction in one number for each sampled row.
    pub centre: Rc<Vec<f64>>,
    pub settings: Vec<(&'static str, String)>,
    pub named: Grade,
    pub outcome_named: Grade,
    pub fit: Fit,
    /// Points for what else it explains, such as columns that sum to 1.
    pub support: f64,
    /// Columns that follow from the prediction and the outcome.
    pub restating: Family<'a>,
    pub notices: Vec<Notice>,
    /// What must be asked if this reading wins. The choices are changes to its settings.
    pub doubt: Option<Error>,
}

impl<'a> Candidate<'a> {
    /// A prediction with no outcome yet.
    pub fn new(kind: PredictionKind, columns: Family<'a>, named: Grade, centre: Vec<f64>) -> Self {
        Self {
            kind,
            support: if columns.iter().all(|column| column.is_constant()) { -CONSTANT } else { 0.0 },
            columns,
            outcome: Vec::new(),
            centre: Rc::new(centre),
            settings: Vec::new(),
            named,
            outcome_named: Grade::Silent,
            fit: Fit::default(),
            restating: Vec::new(),
            notices: Vec::new(),
            doubt: None,
        }
    }

    pub fn with<V: ToString>(mut self, key: &dyn Spec, values: impl IntoIterator<Item = V>) -> Self {
        self.settings.extend(values.into_iter().map(|value| (key.name(), value.to_string())));
        self
    }

    /// The same prediction against an outcome. `x` beside `predicted_x` is plainly its outcome, whatever x is.
    pub fn against(&self, outcome: &[&'a Profile<'a>], fit: Fit, roles: &Roles) -> Self {
        let mut paired = Self { outcome: outcome.to_vec(), fit, ..self.clone() };
        let (main, first) = (self.columns[0], outcome[0]);
        let says_what = main.naming.prediction >= Grade::Qualified
            || main.naming.is_probability
            || [PREDICTION_WORDS, SCORE_WORDS, MEAN_WORDS].iter().any(|words| main.name.has(words));
        let is_a_score_too = first.naming.prediction > Grade::Silent && !main.name.has(PREDICTION_WORDS);
        let is_linked = says_what && !is_a_score_too && first.name.is_subject_of(&main.name);
        // `playoffs_outcome` belongs to `playoffs`, which is not thereby named as a prediction.
        let is_its_own = first.name.is_outcome_of(&main.name);
        paired.support += f64::from(is_its_own && !is_linked);
        paired.outcome_named =
            if is_linked || roles.has(&OUTCOME) { Grade::Plain } else { first.naming.outcome };
        if is_linked {
            paired.named = paired.named.max(Grade::Qualified);
            paired.support += 0.5;
        }
        if outcome.iter().all(|column| column.is_constant()) {
            paired.support -= CONSTANT;
        }
        paired
    }

    pub fn is_number(&self) -> bool {
        self.kind == PredictionKind::Number
    }

    /// Named as the least or the most of something, where the outcome is not.
    pub fn is_of_an_extreme(&self) -> bool {
        let says = |own: &&Profile| own.name.has("min max minimum maximum tmin tmax");
        self.is_number() && says(&self.columns[0]) && !self.outcome.iter().any(says)
    }

    /// The confidence in one of two labels gives the probability of an event.
    pub fn is_of_kind(&self, kind: PredictionKind) -> bool {
        let has_two_labels = || {
            self.columns.len() == 2
                && self.columns[1..].iter().chain(&self.outcome).all(|own| own.level_count() <= 2)
        };
        self.kind == kind
            || (self.kind, kind) == (PredictionKind::TopLabel, PredictionKind::Binary) && has_two_labels()
    }

    pub fn uses(&self, column: &Profile) -> bool {
        holds(&self.columns, column) || holds(&self.outcome, column)
    }

    pub fn value(&self, key: &dyn Spec) -> Option<&str> {
        self.settings.iter().find(|(own, _)| *own == key.name()).map(|(_, value)| value.as_str())
    }

    /// The points that do not depend on the fit.
    pub fn standing(&self) -> f64 {
        self.named.points() + self.outcome_named.points() + self.support
    }

    pub fn score(&self) -> f64 {
        self.standing() + self.fit.points()
    }

    pub fn prediction(&self) -> String {
        spanned(&titles(&self.columns))
    }

    /// Such as: “p” against “y”.
    pub fn description(&self) -> String {
        format!("{} against {}", self.prediction(), spanned(&titles(&self.outcome)))
    }

    /// The settings that give this reading with no further question about it.
    pub fn choice(&self, label: impl Into<String>, survey: &Survey, roles: &Roles) -> Choice {
        let mut settings = Vec::new();
        for (key, values) in self.by_key().into_iter().filter(|(key, _)| roles.is_open(*key)) {
            settings.extend(abridged(survey.table, &values).into_iter().map(|value| (key.name(), value)));
        }
        Choice::new(label, settings)
    }

    /// One answer for each way of settling its doubt, or else just itself. The label may be empty if it is the only
    /// reading in question.
    pub fn answers(&self, label: &str, survey: &Survey, roles: &Roles) -> Vec<Choice> {
        let whole = self.choice(label, survey, roles);
        let settle = |change: &Choice| {
            let is_kept =
                |(key, _): &&(String, String)| change.settings.iter().all(|(changed, _)| changed != key);
            let settings = whole.settings.iter().filter(is_kept).chain(&change.settings).cloned().collect();
            Choice {
                label: if label.is_empty() {
                    change.label.clone()
                } else {
                    format!("{label}. {}", change.label)
                },
                settings,
            }
        };
        self.doubt
            .as_ref()
            .map_or_else(|| vec![whole.clone()], |doubt| doubt.choices().iter().map(settle).collect())
    }

    /// Fills in the keys that the user left open.
    pub fn apply(&self, roles: &mut Roles) {
        self.by_key().into_iter().for_each(|(key, values)| roles.assign(key, values));
        roles.restating.extend(titles(&self.restating).into_iter().map(String::from));
        roles.notices.extend(self.notices.iter().cloned());
    }

    fn by_key(&self) -> Vec<(&'static dyn Spec, Vec<&str>)> {
        let names = self.settings.iter().map(|(name, _)| *name).dedup().unique();
        let values =
            |name| self.settings.iter().filter(|(own, _)| *own == name).map(|(_, value)| &**value).collect();
        let own = names.filter_map(|name| Some((settings::spec(name)?, values(name))));
        own.chain([(&OUTCOME as &dyn Spec, titles(&self.outcome))]).collect()
    }
}
