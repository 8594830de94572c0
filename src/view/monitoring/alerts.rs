//! The alerts on a timeline, their rules, and taking them into production.

use itertools::Itertools;

use super::advice::movement;
use super::series::{Series, tone, when};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point};
use crate::report::Context;
use crate::report::monitoring::{
    Alerts, Aspect, Decline, NextStep, Rule, ScoreDrift, Severity, Windows, decline, diagnosis, next_step,
};
use crate::settings::monitoring::{COVERAGE_MARGIN, COVERAGE_WINDOWS, ECE_CRITICAL, ECE_WARNING, WATCH};
use crate::stats::Ordered;
use crate::stats::monitoring::{Span, WindowSize};
use crate::view::subgroups::condition;
use crate::view::words::{counted, listed};
use crate::view::{
    Action, Control, Download, Finding, Heading, Input, Panel, Piece, Tab, Table, TableRow, Tone, Value,
};

const MOST_EPISODES: usize = 100;
/// After so many immature windows, the last that was judged says little of the present.
const LONG_WAIT: u64 = 16;

/// Each rule that applies, with its name.
fn rules(cx: &Context) -> Vec<(&'static str, Rule)> {
    let name = cx
        .predictions
        .model
        .event()
        .map(|_| "High ECE")
        .or_else(|| cx.section::<Alerts>().bias_limit.map(|_| "Bias"));
    name.map(|name| (name, Rule::Calibration))
        .into_iter()
        .chain([("Low coverage", Rule::Coverage), ("Score drift", Rule::Scores)])
        .collect()
}

/// The windows in which a rule has something to look at.
fn watched(windows: &Windows, rule: Rule) -> Vec<usize> {
    let is_watched = |&place: &usize| {
        windows.all[place].judged().is_some() || rule == Rule::Scores && windows.all[place].period.is_immature
    };
    (0..windows.all.len()).filter(is_watched).collect()
}

/// `None` unless an alert on the windows is up.
pub(super) fn raised(cx: &Context) -> Option<Finding> {
    let (windows, alerts) = (cx.section::<Windows>(), cx.section::<Alerts>());
    let (severity, last) = (alerts.worst()?, windows.all.len() - 1);
    let ece = alerts.calibration[last].map(|alert| {
        let first = alerts.calibration.iter().rev().map_while(|own| *own).last().unwrap_or(alert);
        let (what, format, limit) = match alerts.bias_limit {
            Some(limit) => ("the mean error has been large", Format::Number, limit),
            None => ("the ECE has been high", Format::Score, alerts.rules.ece_warning),
        };
        // A run of windows that is tested together does not say where in it the fault began.
        let text = match first.seen {
            (from, to) if from == to => format!("{what} since {}", when(&windows, first.since)),
            (_, to) => format!("{what} since {} or earlier", when(&windows, to)),
        };
        // The rows that were tested may differ by a few from the pools that are shown.
        if windows.all[alert.seen.0..=alert.seen.1].iter().any(|window| window.period.is_pool) {
            return (text, u64::MAX);
        }
        let [ece, limit] = [alert.fault.effect, limit].map(|value| format.show(value));
        let measured = match windows.latest() {
            Some(latest) if latest > alert.seen.1 => {
                format!("{ece} when last tested, in {}", when(&windows, alert.seen.1))
            }
            _ => format!("lately {ece}"),
        };
        (format!("{text} ({measured}, against a limit of {limit})"), alert.rows)
    });
    let coverage = alerts.coverage[last].map(|_| {
        (
            format!("conformal coverage has been low in {}", counted(alerts.runs[last].into(), "window")),
            u64::MAX,
        )
    });
    let unscored = alerts.unscored.map(|rows| {
        (
            format!(
                "many of the newest rows cannot be used ({}), as when their predictions or times are missing",
                counted(rows, "row")
            ),
            u64::MAX,
        )
    });
    let early = alerts.early_gap.filter(|_| ece.is_none()).map(|gap| {
        (
            format!(
                "the windows that still wait for outcomes already have too {} events",
                if gap > 0.0 { "many" } else { "few" }
            ),
            u64::MAX,
        )
    });
    let scores = alerts.now(Rule::Scores).and(alerts.scores[last]).map(|alert| {
        let what = if alerts.stuck().is_some() { "been stuck" } else { "been unlike the reference's" };
        (format!("the scores have {what} since {}", when(&windows, alert.since)), alert.rows)
    });
    let (causes, rows): (Vec<String>, Vec<u64>) =
        [ece, early, coverage, scores, unscored].into_iter().flatten().unzip();
    let kind = if severity == Severity::Critical { "critical alert" } else { "warning" };
    let finding = Finding::new(tone(Some(severity)), format!("A {kind} is up: {}.", causes.join("; ")));
    Some(finding.rows(rows.into_iter().fold(cx.predictions.rows_used(), u64::min)))
}

fn declined(cx: &Context) -> Option<Finding> {
    let (text, group) = match decline(cx)? {
        Decline::Group(column, value) => {
            (format!("the predictions fail for {}", condition(&column, &value)), Some((column, value)))
        }
        Decline::Shift(shift) => (
            format!("from the reference to the recent rows, {}", movement(cx, &shift)),
            shift.subject.filter(|_| shift.aspect == Aspect::GroupGap),
        ),
        Decline::Copies => ("the newest predictions match their outcomes too well".into(), None),
        Decline::Wild(rows) => (
            format!(
                "{} of late have errors far beyond any before. The figures below leave them out",
                counted(rows, "row")
            ),
            None,
        ),
    };
    let rows = diagnosis(cx).iter().map(|found| found.recent.rows.min(found.reference.rows)).sum();
    let finding = Finding::new(Tone::Warning, format!("A warning is up: {text}.")).rows(rows);
    Some(match group.filter(|_| cx.get(&WATCH).is_none()) {
        Some((column, value)) => {
            finding.action(Action::new("Watch it").set(&WATCH, format!("{column}={value}")))
        }
        None => finding,
    })
}

/// Groups that err in opposite ways, or a small one, leave the alerts on all the rows quiet.
fn unwatched(cx: &Context) -> Option<Finding> {
    let found = diagnosis(cx);
    let shift = found.as_ref().as_ref().ok()?.moved(Aspect::GroupGap).filter(|own| own.has_worsened())?;
    let (column, value) = shift.subject.as_ref().filter(|_| cx.get(&WATCH).is_none())?;
    let text = format!(
        "No alert is up, but {} has got worse. Watch it to follow it window by window.",
        condition(column, value)
    );
    Some(
        Finding::new(Tone::Warning, text)
            .action(Action::new("Watch it").set(&WATCH, format!("{column}={value}"))),
    )
}

/// What `--gate` would see, and on which window.
pub(super) fn status(cx: &Context) -> Option<Finding> {
    let windows = cx.section::<Windows>();
    let Some(latest) = windows.latest() else { return raised(cx) };
    let later = &windows.all[latest + 1..];
    let immature = later.iter().filter(|window| window.period.is_immature).count() as u64;
    let thin = later.iter().filter(|window| window.judged().is_some()).count() as u64;
    let rest = [(thin, "with few rows"), (immature, "still waiting for outcomes")]
        .into_iter()
        .filter(|(count, _)| *count > 0);
    let rest = rest.map(|(count, what)| format!("{} {what}", counted(count, "window"))).collect_vec();
    let date = match windows.timeline.log.size {
        WindowSize::Calendar(Span::Week) => format!("the week of {}", when(&windows, latest)),
        WindowSize::Rows(_) => format!("the window from {}", when(&windows, latest)),
        _ => when(&windows, latest),
    };
    let (calm, advice) = match rest.is_empty() {
        true => (format!("No alert is up, as of {date}."), String::new()),
        false if immature > LONG_WAIT => (
            format!("No alert was up as of {date}. Cannot tell since then."),
            format!(
                "After it: {}. If only a sample ever gets an outcome, set “maturity” to judge those windows too.",
                listed(&rest)
            ),
        ),
        false => (
            "No alert is up.".into(),
            format!("The last full window is {date}. After it: {}.", listed(&rest)),
        ),
    };
    let is_due = matches!(next_step(cx), NextStep::Refit | NextStep::Retrain);
    let calm = if is_due {
        calm + " Alerts ask for more evidence than the diagnosis below does, since they are tested in every window."
    } else {
        calm
    };
    let finding = raised(cx)
        .or_else(|| declined(cx))
        .or_else(|| unwatched(cx))
        .unwrap_or_else(|| Finding::new(Tone::Neutral, calm))
        .advice(advice);
    Some(match cx.section::<Alerts>().now(Rule::Scores) {
        Some(_) => finding.action(Action::new("See the scores").go(Tab::Monitor, "scores")),
        None => finding,
    })
}

pub(super) fn panels(cx: &Context) -> Vec<Piece> {
    let (windows, alerts) = (cx.section::<Windows>(), cx.section::<Alerts>());
    if windows.latest().or(cx.section::<ScoreDrift>().latest).is_none() {
        return Vec::new();
    }
    let places = watched(&windows, Rule::Scores);
    let has_alert = |place: usize, rule: Rule| {
        alerts.at(rule, place).is_some() && (rule == Rule::Scores || windows.all[place].judged().is_some())
    };
    let raised =
        places.iter().filter(|&&place| rules(cx).iter().any(|&(_, rule)| has_alert(place, rule))).count();
    let (all, judged) = (counted(places.len() as u64, "window"), watched(&windows, Rule::Calibration).len());
    let finding = match raised {
        0 if alerts.worst().is_none() && decline(cx).is_some() => Finding::new(
            Tone::Neutral,
            format!("Taken one by one, with all their rows together, the {all} raise no alert."),
        ),
        0 if alerts.worst().is_some() => {
            Finding::new(Tone::Neutral, format!("The rows that can be used raise no alert in {all}."))
        }
        0 if judged < places.len() => Finding::new(
            Tone::Neutral,
            format!(
                "No alert in {all}, of which {} could be judged only by their scores.",
                places.len() - judged
            ),
        ),
        0 => Finding::new(Tone::Good, format!("No alert in {all}.")),
        _ => Finding::new(Tone::Neutral, format!("An alert was up in {raised} of {all}.")),
    };
    let scaled = alerts.rare_rate.map(|rate| {
        format!(
            "The rarer outcome has a rate of {}, so the ECE limits are lowered to suit it.",
            Format::Percent.show(rate)
        )
    });
    let mut panel = Panel::new("alerts", "Alerts")
        .finding(finding.advice(scaled.unwrap_or_default()))
        .controls(controls(cx, &alerts));
    if raised > 0 {
        panel = panel.charts([timeline(cx, &windows, &alerts)]).table(episodes(cx, &windows, &alerts));
    }
    let production = Panel::new("production", "Run these alerts in production")
        .note(
            "On a schedule, run “plumbline LOG --format prometheus --output DIR/NAME.prom” with any settings that you \
             changed here, where DIR is the node exporter's textfile directory. Load the rules into Prometheus once: \
             they also notice a job that has stopped. With “--gate warning” the job itself fails on an alert.",
        )
        .downloads([
            Download::snippet("alert-rules", "Prometheus alert rules"),
            Download::snippet("prometheus", "The latest metrics"),
        ]);
    vec![panel.methods(&["alerts"]).into(), production.folded().into()]
}

fn controls(cx: &Context, alerts: &Alerts) -> Vec<Control> {
    let (rules, share) = (alerts.rules, || Input::Slider { min: 0.005, max: 0.3, step: 0.005 });
    let step = if alerts.rules.ece_warning < 0.01 { 0.0005 } else { 0.005 };
    let limit = || Input::Slider { min: step, max: 60.0 * step, step };
    let rounded = |limit: f64| (limit * 1e5).round() / 1e5;
    let ece = cx.predictions.model.event().map(|_| {
        [
            Control::new(&ECE_WARNING, "ECE warns above", limit(), rounded(rules.ece_warning)),
            Control::new(&ECE_CRITICAL, "ECE is critical above", limit(), rounded(rules.ece_critical)),
        ]
    });
    let coverage = [
        Control::new(&COVERAGE_MARGIN, "Coverage may fall by", share(), rules.margin),
        Control::new(
            &COVERAGE_WINDOWS,
            "Low windows in a row",
            Input::Slider { min: 1.0, max: 10.0, step: 1.0 },
            rules.run,
        ),
    ];
    ece.into_iter().flatten().chain(coverage).collect()
}

fn timeline(cx: &Context, windows: &Windows, alerts: &Alerts) -> Chart {
    let (series, rules) = (Series::with_waiting(windows), rules(cx));
    let points = rules.iter().enumerate().flat_map(|(lane, &(_, rule))| {
        let places = watched(windows, rule);
        series.points(&|place, _| {
            places.binary_search(&place).ok().map(|_| ((lane as f64).into(), tone(alerts.at(rule, place))))
        })
    });
    let (raised, quiet): (Vec<Point>, Vec<Point>) = points.partition(|point| point.tone > Tone::Neutral);
    let y = Axis::categories("", rules.iter().map(|(name, _)| name.to_string()).collect());
    let chart = series.chart(
        "alert-timeline",
        "When each rule fired",
        y,
        "One mark for each window after the reference.",
    );
    chart.mark(Mark::new(MarkKind::Scatter, "No alert", Ink::Muted, quiet)).mark(Mark::new(
        MarkKind::Dots,
        "Alert",
        Ink::Warning,
        raised,
    ))
}

/// Runs of windows with the same alert, latest first. Empty windows do not end one.
fn episodes(cx: &Context, windows: &Windows, alerts: &Alerts) -> Table {
    let all = rules(cx).into_iter().map(|(name, rule)| (name, rule, watched(windows, rule))).collect_vec();
    let runs = all.iter().flat_map(|&(name, rule, ref places)| {
        let runs = places.chunk_by(move |&a, &b| alerts.at(rule, a) == alerts.at(rule, b));
        runs.filter_map(move |run| Some((name, alerts.at(rule, run[0])?, run)))
    });
    let runs = runs.ordered_by_key(|(.., run)| std::cmp::Reverse(run[run.len() - 1]));
    let caption = match runs.len() {
        0..=MOST_EPISODES => "Episodes, latest first.".into(),
        _ => format!("The latest {MOST_EPISODES} episodes."),
    };
    let rows = runs.take(MOST_EPISODES).map(|(name, severity, run)| {
        let [from, to] = [run[0], run[run.len() - 1]].map(|place| Value::text(when(windows, place)));
        let badge = Value::Badge(tone(Some(severity)), severity.as_ref().into());
        TableRow::new([Value::text(name), badge, from, to, Value::of(run.len() as u64)]).rows(
            run.iter().map(|&place| windows.all[place].rows() + windows.all[place].period.pending).sum(),
        )
    });
    let headings = ["Rule", "Severity", "From", "To"].map(Heading::text);
    let headings = headings.into_iter().chain([Heading::number("Windows", Format::Count)]);
    Table::new("alerts", caption, headings, rows)
}
