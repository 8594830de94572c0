//! What the report says only of censored outcomes.

use super::calibration::percent;
use super::subgroups::whom;
use super::words::{counted, listed};
use super::{Finding, Heading, Panel, Table, TableRow, Term, Tone, Value};
use crate::chart::Format;
use crate::predictions::Censored;
use crate::report::Context;
use crate::report::censored::uneven_censoring;
use crate::report::subgroups::survey;
use crate::settings::columns::DURATION;

const MOST_NAMED: usize = 5;

pub(super) const TERMS: &[Term] = &[
    Term {
        key: "censoring",
        name: "Censored outcomes",
        short: "A row is censored if its follow-up ends before the horizon with no event, so its outcome is not known. \
             The observed risk allows for that, by taking such a row to fare like those that stay.",
        method: &[
            "The observed risk is one minus the Kaplan-Meier curve at the horizon, or the Aalen-Johansen estimate where \
             events compete. Each bin and group has its own. A bin with under 10 rows, or with none followed until the \
             horizon, joins its neighbour.",
            "The Brier score and the AUC weight each row with a known outcome by the inverse of its chance of not being \
             censored. A row with a competing event is a non-event. The noise floor and the tests include the variance \
             that censoring adds.",
            "All of this takes censoring to be independent of the risk. It fails if, say, the sickest patients drop out.",
        ],
    },
    Term {
        key: "concordance",
        name: "Harrell’s C",
        short: "Among pairs in which one row is known to have had the event first, the share in which it had the higher \
             risk. Chance gives 0.5.",
        method: &[
            "Follow-up is cut at the horizon, and tied risks count as half. A row with a competing event is \
             taken never to have the event.",
        ],
    },
    Term {
        key: "cloglog",
        name: "Intercept and slope of the hazard",
        short: "Rescales every row’s hazard, which keeps the order of the rows. With the slope held at 1, only the \
             baseline hazard is updated.",
        method: &[
            "With x = ln(−ln(1 − p)), the new risk is 1 − exp(−exp(intercept + slope × x)). The slope is that of \
             Cox’s regression on x, with follow-up cut at the horizon, or of Fine and Gray’s where events compete. The \
             intercept is the logarithm of its baseline hazard at the horizon.",
        ],
    },
];

/// "5 years", or "time 5" where the column's name gives no unit.
pub(super) fn horizon(cx: &Context, model: &Censored) -> String {
    let name = cx.predictions.roles.value(&DURATION).unwrap_or_default().to_lowercase();
    match ["year", "month", "week", "day"].into_iter().find(|unit| name.contains(unit)) {
        Some(unit) => format!("{} {unit}{}", model.horizon, if model.horizon == 1.0 { "" } else { "s" }),
        None => format!("time {}", model.horizon),
    }
}

pub(super) fn estimator(model: &Censored) -> &'static str {
    if model.competing.is_empty() { "Kaplan-Meier" } else { "Aalen-Johansen" }
}

/// What each probability is, and how its observed risk was found.
pub(super) fn meaning(cx: &Context, model: &Censored) -> String {
    format!(
        "Each probability is the risk of the event “{}” by {}. Observed risks are {} estimates, which take censoring to \
         be independent of the risk.",
        model.event,
        horizon(cx, model),
        estimator(model)
    )
}

/// What the verdict cannot see.
pub(super) fn warnings(cx: &Context) -> impl Iterator<Item = Finding> {
    cx.predictions.model.censored().map(|_| [uneven(cx), unfollowed(cx)]).into_iter().flatten().flatten()
}

#[inline(never)]
fn unfollowed(cx: &Context) -> Option<Finding> {
    let survey = survey(cx);
    let alone = survey.as_ref().as_ref().ok()?.unfollowed.iter().filter(|own| own.0.len() == 1);
    let names: Vec<String> = alone.take(MOST_NAMED).map(whom).collect();
    let text = format!("Cannot tell for {}: no row there is followed until the horizon.", listed(&names));
    let advice = "The overall figures take those rows to fare like the others from then on.";
    (!names.is_empty()).then(|| Finding::new(Tone::Neutral, text).advice(advice))
}

#[inline(never)]
fn uneven(cx: &Context) -> Option<Finding> {
    let found = uneven_censoring(cx)?;
    let text = format!(
        "Rows with {} risks are censored more often, which can bias the AUC, the Brier score and the observed risk. That is {} over all rows at once, and {} \
         when put together from rows with like predictions.",
        if found.takes_high_risks { "higher" } else { "lower" },
        percent(found.observed[0]),
        percent(found.observed[1])
    );
    let advice =
        "Find out why rows leave follow-up. Trust the diagram’s bins and the curve over the overall figures.";
    Some(Finding::new(Tone::Warning, text).advice(advice))
}

pub(super) fn panel(cx: &Context) -> Option<Panel> {
    let (model, rows) = (cx.predictions.model.censored()?, cx.predictions.rows());
    let (tally, by) = (model.follow_up.tally(rows), horizon(cx, model));
    let competing = format!("Had a competing event ({})", listed(&model.competing));
    let labels = ["Had the event", &competing, "Censored earlier", "Still followed, with no event"];
    let row = |(label, count): (&str, u64)| {
        TableRow::new([Value::text(label), Value::of(count), Value::of(count as f64 / rows.total() as f64)])
            .rows(count)
    };
    let headings = [
        Heading::text(format!("By {by}")),
        Heading::number("Rows", Format::Count),
        Heading::number("Share", Format::Percent),
    ];
    let table = Table::new(
        "follow-up",
        "How follow-up ended",
        headings,
        labels.into_iter().zip(tally).filter(|own| own.1 > 0).map(row),
    );
    let is_shown = !tally.iter().any(|&count| cx.is_too_few(count));
    let [_, _, censored, _] = tally;
    let text = match censored {
        0 => format!("No row is censored before {by}, so every outcome is known."),
        _ if is_shown => format!(
            "Of {}, {} left follow-up before {by} with no event.",
            counted(rows.total(), "row"),
            Format::Count.show(censored as f64)
        ),
        _ => format!("Some rows left follow-up before {by} with no event."),
    };
    let advice = if censored > 0 {
        "Every figure allows for them, by taking them to fare like the rows that stayed."
    } else {
        ""
    };
    let panel = Panel::new("follow-up", "How complete is the follow-up?")
        .finding(Finding::new(Tone::Neutral, text).advice(advice));
    let panel = if is_shown { panel.table(table) } else { panel };
    let withheld = "Withheld, since each needs every row’s own outcome: the log loss and accuracy, the CORP, smooth and \
        cumulative diagrams, tests by rating grade, error rates by group, conformal sets, abstention and monitoring.";
    Some(panel.note(withheld).methods(&["censoring"]))
}
