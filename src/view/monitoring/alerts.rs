//! The alerts on a timeline, their rules, and taking them into production.

use itertools::Itertools;

use super::series::{Series, tone, when};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point};
use crate::report::Context;
use crate::report::monitoring::{Alerts, Severity, Windows};
use crate::settings::monitoring::{COVERAGE_MARGIN, COVERAGE_WINDOWS, ECE_CRITICAL, ECE_WARNING};
use crate::stats::Ordered;
use crate::view::words::counted;
use crate::view::{Control, Download, Finding, Heading, Input, Panel, Piece, Table, TableRow, Tone, Value};

const MOST_EPISODES: usize = 100;

/// Each rule that applies, with its name and its alerts by window.
fn rules<'a>(cx: &Context, alerts: &'a Alerts) -> Vec<(&'static str, &'a [Option<Severity>])> {
    let ece = cx.predictions.model.event().map(|_| ("High ECE", &alerts.ece[..]));
    ece.into_iter().chain([("Low coverage", &alerts.coverage[..])]).collect()
}

/// `None` unless the latest window has an alert.
pub(super) fn latest_finding(cx: &Context) -> Option<Finding> {
    let (windows, alerts) = (cx.section::<Windows>(), cx.section::<Alerts>());
    let latest = windows.latest()?;
    let (reading, severity) = (windows.all[latest].replayed()?, alerts.worst(latest)?);
    let ece = alerts.ece[latest].and(reading.binned().ok()).map(|binned| {
        format!(
            "ECE is {}, against {} by chance",
            Format::Score.show(binned.ece()),
            Format::Score.show(binned.noise_mean())
        )
    });
    let coverage = alerts.coverage[latest].and(reading.share_covered().ok()).map(|share| {
        let run = counted(alerts.runs[latest].into(), "window");
        format!("conformal coverage is {}, and has been low for {run}", Format::Percent.show(share.value))
    });
    let text = format!(
        "The latest window ({}) has an alert: {}.",
        when(&windows, latest),
        ece.into_iter().chain(coverage).join("; ")
    );
    Some(Finding::new(tone(Some(severity)), text).rows(reading.rows))
}

pub(super) fn panels(cx: &Context) -> Vec<Piece> {
    let (windows, alerts) = (cx.section::<Windows>(), cx.section::<Alerts>());
    let replayed = windows.all.iter().filter(|window| window.replayed().is_some()).count() as u64;
    if replayed == 0 {
        return Vec::new();
    }
    let raised = (0..windows.all.len()).filter(|&place| alerts.worst(place).is_some()).count();
    let finding = latest_finding(cx).unwrap_or_else(|| match raised {
        0 => Finding::new(Tone::Good, format!("No alert in {}.", counted(replayed, "window")))
            .advice(blind_spot(cx, &alerts).unwrap_or_default()),
        _ => Finding::new(
            Tone::Neutral,
            format!("No alert now, but {raised} of {} had one.", counted(replayed, "window")),
        ),
    });
    let mut panel = Panel::new("alerts", "Alerts").finding(finding).controls(controls(cx, &alerts));
    if raised > 0 {
        panel = panel.charts([timeline(cx, &windows, &alerts)]).table(episodes(cx, &windows, &alerts));
    }
    let production = Panel::new("production", "Run these alerts in production")
        .note(format!(
            "After each window closes, run “plumbline log.csv --window {} --format prometheus” with any other settings \
             you changed here. Write its output to the node exporter's textfile directory, and load the rules into \
             Prometheus. With “--gate warning” the job itself fails on an alert.",
            windows.timeline.size
        ))
        .downloads([
            Download::snippet("alert-rules", "Prometheus alert rules"),
            Download::snippet("prometheus", "The latest window's metrics"),
        ]);
    vec![panel.methods(&["alerts"]).into(), production.folded().into()]
}

/// A doubled risk has an ECE of the risk itself, which for rare events is under the limit.
fn blind_spot(cx: &Context, alerts: &Alerts) -> Option<String> {
    let predicted = cx.binned().as_ref().as_ref().ok()?.total.predicted();
    let rarer = predicted.min(1.0 - predicted);
    (rarer < alerts.rules.ece_warning).then(|| {
        format!(
            "One outcome is rare ({}), so its rate could double without passing the ECE limit. Lower the limit to \
             catch that.",
            Format::Percent.show(rarer)
        )
    })
}

fn controls(cx: &Context, alerts: &Alerts) -> Vec<Control> {
    let (rules, share) = (alerts.rules, || Input::Slider { min: 0.005, max: 0.3, step: 0.005 });
    let ece = cx.predictions.model.event().map(|_| {
        [
            Control::new(&ECE_WARNING, "ECE warns above", share(), rules.ece_warning),
            Control::new(&ECE_CRITICAL, "ECE is critical above", share(), rules.ece_critical),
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
    let (series, rules) = (Series::new(windows), rules(cx, alerts));
    let points = rules.iter().enumerate().flat_map(|(lane, (_, raised))| {
        series.points(|place, window| window.replayed().map(|_| ((lane as f64).into(), tone(raised[place]))))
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
    let places =
        (0..windows.all.len()).filter(|&place| windows.all[place].replayed().is_some()).collect_vec();
    let runs = rules(cx, alerts).into_iter().flat_map(|(name, raised)| {
        places
            .chunk_by(move |&a, &b| raised[a] == raised[b])
            .filter_map(move |run| Some((name, raised[run[0]]?, run)))
    });
    let runs = runs.ordered_by_key(|(.., run)| std::cmp::Reverse(run[run.len() - 1]));
    let caption = match runs.len() {
        0..=MOST_EPISODES => "Episodes, latest first.".into(),
        _ => format!("The latest {MOST_EPISODES} episodes."),
    };
    let rows = runs.take(MOST_EPISODES).map(|(name, severity, run)| {
        let [from, to] = [run[0], run[run.len() - 1]].map(|place| Value::text(when(windows, place)));
        let badge = Value::Badge(tone(Some(severity)), severity.as_ref().into());
        TableRow::new([Value::text(name), badge, from, to, Value::of(run.len() as u64)])
            .rows(run.iter().map(|&place| windows.all[place].rows()).sum())
    });
    let headings = ["Rule", "Severity", "From", "To"].map(Heading::text);
    let headings = headings.into_iter().chain([Heading::number("Windows", Format::Count)]);
    Table::new("alerts", caption, headings, rows)
}
