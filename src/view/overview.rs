//! The Overview: one verdict, then what matters most from every tab.

use crate::settings::columns::{MODEL, RIVAL};
use std::cmp::Reverse;

use super::{Action, Finding, Panel, Piece, Step, Tab, Tile, Tone};
use super::{calibration, compare, conformal, monitoring, recalibration, regression, subgroups, uncertainty};
use crate::chart::{Chart, Format, Shape};
use crate::report::backtest::is_rating;
use crate::report::held_out::{HeldOutFault, held_out_fault};
use crate::report::{Context, OTHER, WITH_OTHERS};
use crate::stats::InOrder;

/// More would not fit one screen. Each tab has the rest.
const MOST_FINDINGS: usize = 4;

/// The Overview is drawn twice: at once from point estimates, and again when the searches are done.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    Quick,
    Full,
}

/// What one analysis offers the Overview. It is empty where the analysis does not apply.
#[derive(Default)]
pub struct Headline {
    /// From calibration and regression: the verdict in a few words with no full stop, such as
    /// "Well calibrated overall". From subgroups: whom the model fails and how, such as "age young (risk understated)".
    pub verdict: Option<Finding>,
    /// Each with its advice and an action that leads to its evidence. One or two at most.
    pub findings: Vec<Finding>,
    /// Mostly one.
    pub tiles: Vec<Tile>,
    pub chart: Option<Chart>,
}

type Part = fn(&Context, Depth) -> Headline;

pub(super) fn steps() -> Vec<Step> {
    vec![
        Step::quick("Measuring calibration", &["overview", "findings", "overview-more"], |cx| {
            panels(cx, Depth::Quick)
        }),
        Step::slow(
            "Searching for weak slices and the best fix",
            &["overview", "findings", "overview-more"],
            |cx| panels(cx, Depth::Full),
        ),
    ]
}

fn panels(cx: &Context, depth: Depth) -> Vec<Piece> {
    let has_outcomes = cx.predictions.known > 0;
    let is_censored = cx.predictions.model.censored().is_some();
    let parts: [(Tab, Part); 7] = [
        (Tab::Calibration, calibration::headline),
        (Tab::Calibration, regression::headline),
        (Tab::Subgroups, subgroups::headline),
        (Tab::Recalibrate, recalibration::headline),
        // Nobody acts on a rating's prediction sets.
        (
            Tab::Conformal,
            |cx, depth| if is_rating(cx) { Headline::default() } else { conformal::headline(cx, depth) },
        ),
        (Tab::Monitor, monitoring::headline),
        (Tab::Compare, compare::headline),
    ];
    let of = |tab: Tab, headline: Part| {
        let is_withheld = is_censored && matches!(tab, Tab::Conformal | Tab::Monitor);
        if has_outcomes && !is_withheld && !super::tabs::is_too_thin(cx, tab) {
            headline(cx, depth)
        } else {
            Headline::default()
        }
    };
    let mut found = cx.each(parts.len(), &|place| of(parts[place].0, parts[place].1)).into_iter();
    let [events, numbers, groups, fix, sets, drift, compared] =
        [(); 7].map(|()| found.next().unwrap_or_default());
    let compared = compared.findings;
    let doubt = if is_censored { Headline::default() } else { uncertainty::headline(cx, depth) };

    let backtest = of(Tab::Calibration, |cx, _| super::backtest::headline(cx));
    let held_out = of(Tab::Calibration, held_out);
    let worst = groups.verdict.clone().or(held_out.verdict.clone()).or(drift.verdict.clone());
    let overall = || verdict(events.verdict.clone().or(numbers.verdict.clone()), worst);
    let verdict = backtest.verdict.unwrap_or_else(overall);
    let shown = [&events, &numbers, &groups, &fix, &sets, &drift, &doubt];
    // Drift explains many other findings, so it leads among equals. It also makes errors alike over time.
    let mut findings = [&drift, &events, &numbers, &groups, &held_out, &sets, &doubt]
        .map(|part| part.findings.clone())
        .concat();
    if has_outcomes && drift.findings.is_empty() {
        findings.extend(calibration::persistence(cx));
    }
    findings.order_by_key(|finding| Reverse(finding.tone));
    // A sound model needs no fix, and one that drifts needs the Monitor tab's, which is fitted on recent rows.
    let fixes = if verdict.tone == Tone::Good || !drift.findings.is_empty() {
        Vec::new()
    } else {
        fix.findings.clone()
    };
    findings.truncate(MOST_FINDINGS.saturating_sub(fixes.len() + compared.len()));
    let is_calm = compared.iter().all(|finding| finding.tone < Tone::Warning);
    let after_the_problems = findings.partition_point(|finding| finding.tone >= Tone::Warning);
    findings.splice(after_the_problems..after_the_problems, fixes);
    if findings.is_empty()
        && backtest.findings.is_empty()
        && is_calm
        && depth == Depth::Full
        && verdict.tone == Tone::Good
    {
        findings.push(all_clear(cx));
    }

    // Whoever brings two models or periods has come for the comparison.
    findings.splice(0..0, compared);
    // Understated risk is what a validator fears.
    findings.splice(0..0, backtest.findings);
    findings.truncate(MOST_FINDINGS);

    // The page sets the findings beside the first chart, so that all of it fits one screen.
    let first_chart = shown.iter().find_map(|part| part.chart.clone());
    let summary = Panel::new("overview", "")
        .finding(verdict)
        .tiles(shown.iter().flat_map(|part| part.tiles.clone()))
        .charts(first_chart.map(|chart| chart.shape(Shape::Plain)));
    let steps = findings.into_iter().fold(Panel::new("findings", "What to do"), Panel::finding);
    // A second chart is evidence, so it needs a finding.
    let mut with_charts = shown.iter().filter(|part| part.chart.is_some()).skip(1);
    let more = with_charts
        .find(|part| !part.findings.is_empty())
        .and_then(|part| part.chart.clone())
        .map(|chart| Panel::new("overview-more", "").charts([chart]));
    [summary, steps].into_iter().chain(more).map(Piece::from).collect()
}

fn held_out(cx: &Context, depth: Depth) -> Headline {
    let Some((fault, rows)) = (depth == Depth::Full).then(|| held_out_fault(cx)).flatten() else {
        return Headline::default();
    };
    let percent = |share: f64| Format::Percent.show(share);
    let figures = match fault {
        HeldOutFault::Probabilities { predicted, observed } => format!(
            "On average they have {} predicted and {} observed",
            percent(predicted),
            percent(observed)
        ),
        HeldOutFault::Coverage(rate) => format!(
            "Their {} intervals hold {} of outcomes",
            percent(rate.nominal),
            percent(rate.observed.value)
        ),
        HeldOutFault::Bias(gap) => {
            format!("Their mean gap, outcome − prediction, is {}", Format::Number.show(gap))
        }
    };
    let panel = if cx.predictions.model.numeric().is_some() { "regression-fix" } else { "recalibration" };
    let text = format!("The test rows are miscalibrated, and the other rows hide it. {figures}.");
    let finding = Finding::new(Tone::Warning, text)
        .advice("The two sets differ, so a fix fitted on the others will not carry over. Refit on rows like those to come.")
        .action(Action::new("See the test rows").go(Tab::Recalibrate, panel));
    Headline {
        verdict: Some(Finding::new(Tone::Warning, "its test rows").rows(rows)),
        findings: vec![finding.rows(rows)],
        ..Headline::default()
    }
}

/// The verdict on all rows and on the worst group, as one sentence.
fn verdict(overall: Option<Finding>, group: Option<Finding>) -> Finding {
    match (overall, group) {
        (None, _) => {
            Finding::new(Tone::Neutral, "There are no outcomes yet, so only the uncertainty can be judged.")
        }
        (Some(overall), None) => Finding { text: overall.text + ".", ..overall },
        (Some(overall), Some(group)) => {
            let link = match overall.tone {
                Tone::Good if !overall.text.starts_with("No ") => ", but not for",
                Tone::Good | Tone::Neutral => ", but clearly off for",
                _ if group.text.starts_with("some ") || group.text.starts_with("its ") => {
                    ". It is clearly off for"
                }
                // The group may err the other way.
                Tone::Warning | Tone::Critical => ". The group that stands out most is",
            };
            let fault = overall.text.rsplit(": ").next().unwrap_or_default();
            let text = format!("{}{link} {}.", overall.text, group.text.replace(&format!(" ({fault})"), ""));
            Finding { text, tone: overall.tone.max(Tone::Warning), ..group }
        }
    }
}

fn all_clear(cx: &Context) -> Finding {
    let tested = calibration::tested(cx).or_else(|| regression::tested(cx)).unwrap_or_default();
    let is_pool = |name: &String| name == OTHER || name.ends_with(WITH_OTHERS);
    let has_pools = cx.is_pooled() && cx.groups().iter().any(|column| column.names.iter().any(is_pool));
    let scope = if has_pools { "in the groups that are large enough to share" } else { "on these rows" };
    let text = match cx.predictions.roles.has_any(&[&RIVAL, &MODEL]) {
        true => format!(
            "Nothing needs mending in “{}” {scope}. Each other model has a verdict of its own.",
            cx.predictions.name
        ),
        false => format!("Nothing needs mending {scope}."),
    };
    Finding::new(Tone::Good, text)
        .advice(format!("{tested} Check again as new outcomes come in."))
        .action(Action::new("See calibration").go(Tab::Calibration, "calibration"))
}
