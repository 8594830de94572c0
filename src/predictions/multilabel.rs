//! Files with several labels a row. Each label is read as a binary model, under roles that name only its columns.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::label_lists::{Lists, are_label_numbers, key};
use super::labels::{is_pending, same};
use super::matching::class_names;
use super::names::{Name, PREDICTION_WORDS, PROBABILITY_WORDS};
use super::roles::{Notice, Roles};
use super::{Predictions, codes, quoted};
use crate::settings::columns::*;
use crate::settings::key::Spec;
use crate::{Choice, Error};

/// They say what a column holds, and not which label it is for.
const ROLE_WORDS: &str = "y is has of score scores logit logits sigmoid label labels target targets true truth actual gold gt \
    outcome observed";

/// The columns of every label.
pub struct Multilabel {
    /// The roles that name them all.
    pub whole: Roles,
    pub names: Vec<String>,
    /// By model, the first leading, and then by label.
    scores: Vec<Vec<String>>,
    /// The names of those models.
    models: Option<Vec<String>>,
    /// One for each label, unless there are `lists`.
    outcomes: Vec<String>,
    /// With what an empty cell counts as.
    lists: Option<(Lists, f64)>,
    columns: Vec<String>,
}

/// Which label some roles are about.
#[derive(Clone)]
pub struct Label {
    pub file: Arc<Multilabel>,
    pub place: usize,
}

impl Label {
    pub fn name(&self) -> &str {
        &self.file.names[self.place]
    }

    /// The model that a column of this label belongs to.
    pub(super) fn model_of(&self, column: &str) -> Option<String> {
        let place = self.file.scores.iter().position(|own| own[self.place] == column)?;
        Some(self.file.models.as_ref().map_or("model", |names| &names[place]).to_owned())
    }

    /// On a row of a file that lists each row's labels: 1 if it has this one, and NaN if they are not known.
    pub(super) fn listed(&self, row: u32) -> Option<f64> {
        let (lists, empty) = self.file.lists.as_ref()?;
        if lists.is_unknown(row as usize) {
            return Some(f64::NAN);
        }
        Some(lists.at(row as usize).map_or(*empty, |own| f64::from(own.contains(&self.place))))
    }
}

/// For each score, the outcome that is named for the same label: `prob_toxic` with `toxic` or `y_toxic`.
pub(super) fn pair_by_name<T: AsRef<str>>(scores: &[T], outcomes: &[T]) -> Vec<Option<usize>> {
    let spellings = |names: &[T]| {
        let bare = |name: &T| {
            Name::new(name.as_ref()).others(&[PROBABILITY_WORDS, PREDICTION_WORDS, ROLE_WORDS]).join("")
        };
        [
            names.iter().map(|name| key(name.as_ref())).collect_vec(),
            class_names(names).iter().map(|name| key(name)).collect(),
            names.iter().map(bare).collect(),
            // Signs can tell labels apart, as in `ER+` and `ER-`.
            class_names(names),
        ]
    };
    let (own, theirs) = (spellings(scores), spellings(outcomes));
    let pairs = |(own, theirs): (&Vec<String>, &Vec<String>)| {
        let uses = theirs.iter().chain(own).counts();
        let places: FxHashMap<&String, usize> = theirs.iter().zip(0..).collect();
        own.iter()
            .map(|key| places.get(key).copied().filter(|_| !key.is_empty() && uses[key] == 2))
            .collect_vec()
    };
    let all = own.iter().cartesian_product(&theirs).map(pairs);
    all.min_by_key(|pairs| pairs.iter().filter(|place| place.is_none()).count()).unwrap_or_default()
}

fn score_key(roles: &Roles) -> &'static dyn Spec {
    if roles.has(&LOGIT) { &LOGIT } else { &PROBABILITY }
}

impl Multilabel {
    pub(super) fn new(mut whole: Roles) -> Result<Arc<Self>, Error> {
        let owned = |names: Vec<&str>| names.into_iter().map(String::from).collect_vec();
        let (scores, given) = (owned(whole.values(score_key(&whole))), owned(whole.values(&OUTCOME)));
        let mut outcomes = given.clone();
        if outcomes.len() > 1 && are_label_numbers(&whole.columns(&OUTCOME)) {
            outcomes.truncate(1);
        }
        if scores.len() < 2 || outcomes.len() != 1 && outcomes.len() != scores.len() {
            let message = format!(
                "Several labels need a score for each, and an outcome for each or one column that lists them. There \
                 are {} score columns and {} outcome columns.",
                scores.len(),
                outcomes.len()
            );
            return Err(Error::new(message).with_choices([Choice::new("Guess the kind", [(KIND.name, "")])]));
        }
        if let Some(order) = pair_by_name(&scores, &outcomes).into_iter().collect::<Option<Vec<_>>>() {
            outcomes = order.into_iter().map(|at| outcomes[at].clone()).collect();
        }
        let mut names = label_names(&scores, &outcomes);
        if whole.values(&CLASS_NAME).len() == names.len() {
            names = owned(whole.values(&CLASS_NAME));
        }
        let lists = (outcomes.len() == 1).then(|| read_lists(&mut whole, &names)).transpose()?;
        // The places of a list are no names of the user's.
        let are_places = names[0] == "0" && whole.columns(score_key(&whole))[0].element().is_some();
        if are_places && lists.as_ref().is_some_and(|(own, _)| own.counts_from_one) {
            names = (1..=names.len()).map(|number| number.to_string()).collect();
        }
        let of_rival = |lead: &str| {
            let found = whole.counterparts(&[score_key(&whole)], lead).and_then(|mut set| set.pop());
            found.map(|(_, columns)| columns).ok_or_else(|| {
                Error::new(format!(
                    "The rival “{lead}” needs a column for each label, named like the main model's."
                ))
                .with_choices([Choice::new("Compare with no rival", [(RIVAL.name, "")])])
            })
        };
        let rivals: Vec<_> = whole.values(&RIVAL).into_iter().map(of_rival).try_collect()?;
        let scores = [vec![scores], rivals].concat();
        Ok(Arc::new(Self {
            lists,
            columns: [scores.concat(), given].concat(),
            models: whole.set_names(),
            whole,
            names,
            scores,
            outcomes,
        }))
    }

    /// The label with this name, or with a column of this name.
    pub fn position(&self, typed: &str) -> Result<usize, Error> {
        let among = |names: &Vec<String>| {
            names
                .iter()
                .position(|name| name == typed)
                .or_else(|| names.iter().position(|name| same(typed, name)))
        };
        [&self.names, &self.outcomes, &self.scores[0]].into_iter().find_map(among).ok_or_else(|| {
            Error::new(format!("There is no label called “{typed}”. The labels are {}.", quoted(&self.names)))
        })
    }

    /// Not cached.
    pub fn read(self: &Arc<Self>, place: usize) -> Result<Predictions, Error> {
        let mut roles = self.whole.clone();
        let key = score_key(&roles);
        let mut columns = self.scores.iter().map(|own| own[place].clone());
        roles.settings.set_key(key, columns.next().into_iter().collect())?;
        roles.settings.set_key(&RIVAL, columns.collect())?;
        roles.settings.set_key(&OUTCOME, vec![self.outcomes[place.min(self.outcomes.len() - 1)].clone()])?;
        roles.settings.set_key(&KIND, vec![PredictionKind::Binary.to_string()])?;
        // Otherwise `probs_0` would pass for the probability of a 0.
        roles.assign(&POSITIVE, [1]);
        roles.restating.extend_from_slice(&self.columns);
        roles.label = Some(Label { file: Arc::clone(self), place });
        Predictions::new(roles)
    }

    /// The first label that can be read stands for the file.
    pub(super) fn first(self: &Arc<Self>) -> Result<Predictions, Error> {
        let read = (0..self.names.len()).map(|place| self.read(place));
        read.find_or_first(Result::is_ok).expect("there are two labels or more")
    }
}

/// With what an empty cell counts as. What is assumed goes among the notices.
fn read_lists(roles: &mut Roles, names: &[String]) -> Result<(Lists, f64), Error> {
    for column in roles.columns(&OUTCOME) {
        codes::check_class_names(column, roles, names)?;
    }
    let mut lists =
        Lists::new(names, &roles.columns(&OUTCOME), &(0..roles.table.rows() as u32).collect_vec());
    let (columns, table) = (roles.columns(&OUTCOME), &roles.table);
    let (first, codes) = (columns[0], columns[0].missing_values());
    let is_unmatched = |row: usize| table.origin(first, row).is_some_and(|(_, line)| line == 0);
    // A file that lists rows with no label has left out those that it does not know.
    let lists_bare_rows =
        (0..table.rows()).any(|row| lists.at(row).is_none_or(<[_]>::is_empty) && !is_unmatched(row));
    let mut words = lists
        .strays
        .extract_if(.., |own| is_pending(own) || Name::new(own).is("unlabelled unlabeled"))
        .collect_vec();
    words.extend(codes);
    lists.set_unknown(&|row| {
        lists_bare_rows && is_unmatched(row)
            || !words.is_empty() && words.iter().any(|word| *word == first.stored(row))
    });
    let scores = || {
        let columns = roles.columns(score_key(roles)).into_iter();
        columns.map(|own| Some(own.numbers(&roles.settings).ok()?.values)).collect()
    };
    lists.settle_start(&scores);
    if lists.labels_seen() == 0 {
        return Err(Error::new(format!(
            "The outcome lists {}, but the scores are named for {}. Give each score's label in turn, as “class-name”.",
            quoted(&lists.strays),
            quoted(names)
        )));
    }
    let (given, may_wait) = (roles.settings.get(&EMPTY_OUTCOME), lists.spells_out_none());
    let is_waiting = given.map_or(may_wait, |given| given == EmptyOutcome::Waiting);
    let [none, unknown] = [
        ("It has no label", EmptyOutcome::Negative),
        ("Its labels are not known yet", EmptyOutcome::Waiting),
    ]
    .map(|(label, value)| Choice::new(label, [(EMPTY_OUTCOME.name, value)]));
    if given.is_none() && !(is_waiting && lists.has_empty_cells()) && lists.may_be_unlabelled(&scores) {
        let message = "Many rows list no label, and have scores as high as those that do. What does it mean when a row lists none?";
        return Err(Error::new(message).with_choices([unknown, none]));
    }
    if given == Some(EmptyOutcome::Waiting) && !lists.has_empty_cells() {
        lists.blank_the_empty();
    }
    let (empty, other) = if is_waiting { ("to be unlabelled", none) } else { ("to have no label", unknown) };
    let notices = [
        (given.is_none() && lists.has_empty_cells())
            .then(|| Notice::note(format!("A row with an empty outcome is taken {empty}.")).or(other)),
        lists
            .counts_from_one
            .then(|| Notice::note("The labels' numbers are taken to count the scores from 1.")),
        (!lists.strays.is_empty()).then(|| {
            Notice::warning(format!(
                "Listed, but not checked, as no score is named for it: {}.",
                quoted(&lists.strays)
            ))
        }),
    ];
    roles.notices.extend(notices.into_iter().flatten());
    Ok((lists, if is_waiting { f64::NAN } else { 0.0 }))
}

/// From the outcomes, unless only the scores have names.
fn label_names(scores: &[String], outcomes: &[String]) -> Vec<String> {
    let (of_scores, of_outcomes) = (as_codes(scores), as_codes(outcomes));
    let are_numbers = |names: &[String]| names.iter().all(|name| Name::is_number(name));
    let keys: FxHashSet<String> = of_scores.iter().map(|name| key(name)).collect();
    match () {
        () if outcomes.len() == 1 || are_numbers(&of_outcomes) && !are_numbers(&of_scores) => of_scores,
        () if outcomes.iter().all(|name| keys.contains(&key(name))) => outcomes.to_vec(),
        () => of_outcomes,
    }
}

/// The labels of `prob_E11` and `prob_E14` keep the capitals that they share.
fn as_codes(columns: &[String]) -> Vec<String> {
    let whole = |(column, part): (&String, String)| {
        let (_, letters) = column.strip_suffix(&part)?.rsplit_once(['_', '.', ' ', '-'])?;
        letters.bytes().all(|letter| letter.is_ascii_uppercase()).then(|| format!("{letters}{part}"))
    };
    columns
        .iter()
        .zip(class_names(columns))
        .map(whole)
        .collect::<Option<_>>()
        .unwrap_or_else(|| class_names(columns))
}
