//! What was read and how: kept in view above every tab.

use serde::{Deserialize, Serialize};

use super::words::{counted, listed};
use super::{Action, Finding, Tone};
use crate::predictions::{Model, Notice, PREDICTION_KEYS, Predictions, Roles, Skipped};
use crate::report::Context;
use crate::settings::columns::{COUNT, MEMBER_ID, MODEL, OUTCOME, PREDICTED, SD, VARIANCE, WEIGHT, WHERE};
use crate::settings::key::Spec;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// Rows used, counts summed.
    pub rows: u64,
    pub skipped: u64,
    /// Such as "binary" or "10 classes".
    pub kind: String,
    /// The guess in one line: the prediction and outcome columns, and the positive class.
    pub reading: String,
    /// Skipped rows, assumptions and other readings, some with one-click switches. Warnings should be
    /// seen at once; neutral ones may be folded. They quote cells and lines, so links leave them out.
    pub notices: Vec<Finding>,
}

pub fn summary(cx: &Context) -> Summary {
    let predictions = &cx.predictions;
    let skipped = predictions.skipped.iter().map(skipped_notice);
    let assumed = predictions.roles.notices.iter().chain(&predictions.notices).map(assumption);
    let read = predictions.table.notes().iter().map(|note| {
        let finding = Finding::new(if note.is_warning { Tone::Warning } else { Tone::Neutral }, &note.text);
        note.choices.iter().cloned().map(Action::from).fold(finding, Finding::action)
    });
    let merged = cx.groups().into_iter().filter_map(|grouping| {
        let [kept, other] = grouping.merged.as_ref()?;
        let text = format!(
            "In “{}”, spellings that differ only in case are one group: “{other}” is “{kept}”.",
            grouping.column
        );
        Some(Finding::new(Tone::Neutral, text))
    });
    Summary {
        rows: predictions.rows_used(),
        skipped: predictions.rows_skipped(),
        kind: kind(predictions),
        reading: reading(predictions),
        notices: skipped.chain(assumed).chain(read).chain(merged).collect(),
    }
}

fn kind(predictions: &Predictions) -> String {
    let kind = match &predictions.model {
        Model::Binary(_) => "binary".into(),
        Model::Classes(classes) => counted(classes.names.len() as u64, "class"),
        Model::TopLabel(_) => "top label".into(),
        Model::Numeric(_) => "regression".into(),
    };
    match &predictions.ensemble {
        Some(ensemble) => format!("{kind}, {}", counted(ensemble.names.len() as u64, "member")),
        None => kind,
    }
}

fn reading(predictions: &Predictions) -> String {
    let roles = &predictions.roles;
    let source = source(roles);
    let mut parts = vec![match (&predictions.model, roles.value(&OUTCOME)) {
        (_, None) => format!("Predictions in {source}, with no outcome"),
        (Model::Binary(binary), Some(outcome)) => {
            format!("Checking {source} against “{outcome}”, where {} is the event", binary.names[1])
        }
        (Model::TopLabel(_), Some(outcome)) if roles.has(&PREDICTED) => {
            format!(
                "Checking {source} against whether “{}” equals “{outcome}”",
                roles.titles(&PREDICTED).concat()
            )
        }
        (_, Some(outcome)) => format!("Checking {source} against “{outcome}”"),
    }];
    parts.extend(roles.value(&MODEL).map(|column| format!("for {column} = {}", predictions.name)));
    parts.extend(roles.value(&MEMBER_ID).map(|column| format!("averaged over “{column}”")));
    parts.extend(roles.value(&WEIGHT).map(|column| format!("weighted by “{column}”")));
    parts.extend(roles.value(&COUNT).map(|column| format!("counted by “{column}”")));
    parts.extend(roles.has(&WHERE).then(|| format!("only where {}", listed(&roles.values(&WHERE)))));
    parts.join(", ") + "."
}

/// The prediction's columns: “mean”, “sd” and “q10” to “q90”.
fn source(roles: &Roles) -> String {
    let spreads: [&dyn Spec; 2] = [&SD, &VARIANCE];
    let named = PREDICTION_KEYS.iter().chain(&spreads).flat_map(|key| match &roles.titles(*key)[..] {
        [first, _, _, .., last] => vec![format!("“{first}” to “{last}”")],
        few => few.iter().map(|column| format!("“{column}”")).collect(),
    });
    listed(&named.collect::<Vec<_>>())
}

fn skipped_notice(skipped: &Skipped) -> Finding {
    let mut lines: Vec<String> = skipped.lines.iter().map(u64::to_string).collect();
    lines.extend((skipped.count > lines.len() as u64).then(|| "more".into()));
    let example = skipped.example.as_ref().map(|cell| format!(", such as “{cell}”")).unwrap_or_default();
    let place = format!("{} {}", if skipped.count == 1 { "line" } else { "lines" }, listed(&lines));
    let text = format!("{} skipped: {}{example} ({place}).", counted(skipped.count, "row"), skipped.reason);
    if skipped.is_waiting {
        Finding::new(Tone::Neutral, text)
            .advice("Rows that only lack an outcome are still scored in downloads.")
    } else {
        Finding::new(Tone::Warning, text)
    }
}

fn assumption(notice: &Notice) -> Finding {
    let finding = Finding::new(if notice.is_warning { Tone::Warning } else { Tone::Neutral }, &notice.text);
    notice.choices.iter().cloned().map(Action::from).fold(finding, Finding::action)
}
