//! Which forecaster is best, and which the rows cannot tell from it.

use itertools::Itertools;

use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::report::Context;
use crate::report::forecasts::{Dominance, Entry, Ranking, Standing, is_ranked, ranking};
use crate::report::metrics::{Metric, PENALTIES};
use crate::report::regression::{crossed_rows, numeric};
use crate::settings::columns::{PRIMARY, SERIES, TRANSFORM, Transform};
use crate::settings::forecasts::{BASELINE, SCALE_SERIES};
use crate::stats::Defined;
use crate::view::regression::marks::{percent, upright};
use crate::view::words::{counted, listed, metric_words};
use crate::view::{Action, Control, Finding, Heading, Input, Panel, Table, TableRow, Tone, Value};

const MOST_NAMED: usize = 3;
const ONE_ROUND: &str =
    "These forecasts are all of one round. If the series move together, the order may be that round’s luck.";

pub(in crate::view) fn panel(cx: &Context) -> Option<Panel> {
    let (standings, ranking) = (finding(cx)?, ranking(cx));
    let ranking = ranking.defined().ok()?;
    let dominance = ranking.dominance.map(|found| dominance(cx, found));
    let panel = dominance
        .into_iter()
        .fold(Panel::new("ranking", "Which forecaster is best?").finding(standings), Panel::finding);
    let panel = panel.controls(controls(cx, ranking)).charts([chart(cx, ranking)]).table(table(cx, ranking));
    Some(panel.notes(notes(cx, ranking)).methods(&["relative-skill", ranking.metric.term]))
}

/// `None` where the file calls for no ranking.
pub(in crate::view) fn finding(cx: &Context) -> Option<Finding> {
    let ranking = is_ranked(cx).then(|| ranking(cx))?;
    let ranking = ranking.defined().ok()?;
    let with =
        |standing: Standing| ranking.entries.iter().filter(|own| own.standing == standing).collect_vec();
    let (best, close, behind) = (&ranking.entries[0], with(Standing::Close), with(Standing::Behind));
    let (field, measure) = (
        counted((1 + close.len() + behind.len()) as u64, "model"),
        metric_words(ranking.metric.before_root()),
    );
    let text = match close.len() {
        0 if let Some(count) = best.skipped => format!(
            "“{}” has the best {measure} of {field}, but only without {} of its own that could not be scored.",
            best.name,
            counted(count, "row")
        ),
        0 => format!("“{}” is {} of {field} by {measure}.", best.name, the_best(ranking)),
        _ => format!(
            "“{}” has the best {measure} of {field}, but these rows do not show that it is better than {}.",
            best.name,
            names(&close)
        ),
    };
    let text = match &ranking.differing[..] {
        [] => text,
        left => format!(
            "{text} Left out, for giving the same cases other outcomes: {}.",
            crate::predictions::quoted(left)
        ),
    };
    let mut unranked = with(Standing::Unranked);
    unranked.retain(|own| !ranking.differing.contains(&own.name));
    let text = match unranked.is_empty() {
        true => text,
        false => format!(
            "{text} Not ranked, for want of shared cases, shared intervals or a finite score: {}.",
            names(&unranked)
        ),
    };
    let skill = best.skill.as_ref().ok().filter(|_| ranking.baseline.as_ref() != Some(&best.name)).map(|skill| {
            let other =
                ranking.baseline.as_ref().map_or("the average model".into(), |name| format!("“{name}”"));
            format!(
                "Its relative skill is {}, where {other} has 1. That comes from the {measure} of every pair of models, \
                 each on the cases that the pair shares.",
                Format::Number.show(skill.value)
            )
        });
    let rest = (!behind.is_empty() && !close.is_empty())
        .then(|| format!("Its relative skill is clearly better than that of {}.", names(&behind)));
    let round = ranking.is_one_round.then(|| ONE_ROUND.to_owned());
    let advice = skill.into_iter().chain(rest).chain(round).join(" ");
    Some(Finding::new(Tone::Neutral, text).advice(if advice.is_empty() {
        "No model beats the baseline.".into()
    } else {
        advice
    }))
}

pub(super) fn the_best(ranking: &Ranking) -> &'static str {
    if ranking.is_one_round { "this one round’s best" } else { "clearly the best" }
}

fn names(entries: &[&Entry]) -> String {
    match entries.len() {
        ..=MOST_NAMED => listed(&entries.iter().map(|own| format!("“{}”", own.name)).collect_vec()),
        many => format!("{many} others"),
    }
}

fn dominance(cx: &Context, found: Dominance) -> Finding {
    let text = format!(
        "The largest {} of {} series account{} for {} of the score, so the others hardly count in this ranking.",
        found.series,
        found.of,
        if found.series == 1 { "s" } else { "" },
        percent(found.share)
    );
    let log =
        can_take_logs(cx).then(|| Action::new("Score on the log scale").set(&TRANSFORM, Transform::Log));
    let finding =
        Finding::new(Tone::Warning, text).advice("To weigh the series alike, judge relative errors.");
    log.into_iter()
        .chain([Action::new("Scale each series").set(&SCALE_SERIES, "yes")])
        .fold(finding, Finding::action)
}

fn can_take_logs(cx: &Context) -> bool {
    let is_amount =
        |model: &crate::predictions::Numeric| model.sd.is_none() && model.y.iter().all(|&y| y > -1.0);
    !cx.predictions.roles.is_on_log_scale() && numeric(cx).is_some_and(is_amount)
}

fn controls(cx: &Context, ranking: &Ranking) -> Vec<Control> {
    let models = ranking.entries.iter().map(|own| (own.name.as_str(), own.name.as_str()));
    let models = Input::one([("", "The typical model")].into_iter().chain(models));
    let baseline = Control::new(&BASELINE, "Relative to", models, ranking.baseline.as_deref().unwrap_or(""));
    let is_log = cx.predictions.roles.is_on_log_scale();
    let scale = (is_log || can_take_logs(cx)).then(|| {
        let scales = Input::one([(Transform::None, "As given"), (Transform::Log, "ln(1 + x)")]);
        Control::new(&TRANSFORM, "Scale", scales, if is_log { Transform::Log } else { Transform::None })
    });
    let series = cx.predictions.roles.has(&SERIES).then(|| {
        let is_on = cx.get(&SCALE_SERIES) == Some(true);
        Control::new(&SCALE_SERIES, "Weigh the series alike", Input::Switch, if is_on { "yes" } else { "no" })
    });
    [baseline].into_iter().chain(scale).chain(series).collect()
}

fn chart(cx: &Context, ranking: &Ranking) -> Chart {
    let models = cx.models();
    let shown = ranking.entries.iter().filter_map(|own| Some((own, own.skill.as_ref().ok()?))).collect_vec();
    let points = shown.iter().zip(0..).map(|((own, skill), place)| {
        Point::new(skill.value, f64::from(place))
            .interval(skill.interval)
            .rows(models[own.place].predictions.rows_used())
    });
    let x = Axis::new("Relative skill (left is better)", Format::Number);
    let y = Axis::categories("", shown.iter().map(|(own, _)| own.name.clone()).collect());
    Chart::new("ranking", format!("Relative skill by {}", metric_words(ranking.metric.before_root())), x, y)
        .shape(Shape::Wide)
        .caption("Each with its own 95% interval. The table says which models are clearly behind the best.")
        .mark(upright("", 1.0))
        .mark(Mark::new(MarkKind::Dots, "Relative skill", Ink::Accent, points))
}

pub(super) fn badge(standing: Standing) -> Value {
    let words = match standing {
        Standing::Best => "best",
        Standing::Close => "cannot tell from the best",
        Standing::Behind => "behind",
        Standing::Unranked => "not ranked",
    };
    Value::Badge(if standing == Standing::Best { Tone::Good } else { Tone::Neutral }, words.into())
}

fn table(cx: &Context, ranking: &Ranking) -> Table {
    let (models, main) = (cx.models(), &cx.predictions);
    let parts = PENALTIES.into_iter().filter(|part| part.applies_to(&main.model));
    let metrics = [ranking.metric].into_iter().chain(parts).collect_vec();
    let row = |entry: &Entry| {
        let own = &models[entry.place].predictions;
        let score = |metric: &Metric| Value::of(metric.of(&own.model, own.rows()).map(|found| found.value));
        let cells = [
            Value::text(&entry.name),
            badge(entry.standing),
            Value::of(&entry.skill),
            Value::of(own.rows_used()),
        ];
        let row = TableRow::new(cells.into_iter().chain(metrics.iter().map(score))).rows(own.rows_used());
        row.action(Action::new("Report on it").set(&PRIMARY, &entry.name)).marked(entry.name == main.name)
    };
    let headings = [
        Heading::text("Model"),
        Heading::text("Standing"),
        Heading::number("Relative skill", Format::Number).term("relative-skill"),
        Heading::number("Forecasts", Format::Count),
    ];
    let scores = metrics.iter().map(|metric| Heading::number(metric.label, metric.format).term(metric.term));
    let caption = "The models from best to worst, and each one's scores on its own forecasts";
    Table::new(
        "ranking",
        caption,
        headings.into_iter().chain(scores),
        ranking.entries.iter().map(row).filter(|row| !cx.is_too_few(row.rows.unwrap_or(0))),
    )
}

fn notes(cx: &Context, ranking: &Ranking) -> Vec<String> {
    let crossed = |model: &Context| {
        let count = crossed_rows(model, numeric(model)?);
        (count > 0).then(|| format!("{} of “{}”", counted(count, "forecast"), model.predictions.name))
    };
    let crossed = cx.models().iter().filter_map(crossed).collect_vec();
    let skipped = |own: &Entry| Some(format!("{} of “{}”", counted(own.skipped?, "row"), own.name));
    let skipped = ranking.entries.iter().filter_map(skipped).collect_vec();
    let notes = [
        (!skipped.is_empty()).then(|| format!("Not scored: {}. Report on a model to see why.", listed(&skipped))),
        (ranking.cases[1] < ranking.cases[0] && ranking.differing.is_empty()).then(|| {
            "The models did not all forecast the same cases. Relative skill allows for that, and their own mean scores do not.".into()
        }),
        ranking.has_gaps.then(|| "Some pairs of models share no cases or no interval, and are left out of each other's mean. Their order is less sure.".into()),
        ranking.do_levels_differ.then(|| "The models state different quantiles. Each pair is compared at the levels that both state, if those are more than the median.".into()),
        (!crossed.is_empty()).then(|| format!("Quantiles cross in {}. They are scored as they stand.", listed(&crossed))),
    ];
    let duplicates = |model: Context| {
        Some(format!("“{}”: {}", model.predictions.name, model.predictions.duplicates()?.text))
    };
    notes.into_iter().chain(cx.models().into_iter().map(duplicates)).flatten().collect()
}
