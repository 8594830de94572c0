//! The state of the log at a glance: the first panel, and the Overview's share of it.

use super::cycles;
use itertools::Itertools;
use strum::VariantNames;

use super::advice::{errors, summary};
use super::alerts::{raised, status};
use super::changes::{marked, past_incident};
use super::series::{Series, level, size_words, tone};
use crate::chart::{Axis, Chart, Format, Ink};
use crate::report::Context;
use crate::report::monitoring::{
    Alerts, Aspect, NextStep, Rule, Windows, diagnosis, immature_bias, next_step, short_intervals,
    static_threshold,
};
use crate::settings::conformal::ALPHA;
use crate::settings::monitoring::{ROLLING, WATCH, WINDOW};
use crate::stats::conformal::rows_needed;
use crate::stats::monitoring::{Span, WindowSize};
use crate::view::conformal::alpha_control;
use crate::view::subgroups::{Vocabulary, condition};
use crate::view::words::counted;
use crate::view::{Action, Control, Depth, Finding, Headline, Input, Panel, Tab, Tile, Tone, Value};

const MOST_GROUPS_OFFERED: usize = 200;

/// The Overview is about all rows, so a watched group only adds its own findings.
pub fn headline(cx: &Context, depth: Depth) -> Headline {
    let mut headline = headline_as_watched(&cx.without(&WATCH), depth);
    if cx.get(&WATCH).is_some() {
        headline.findings.extend(headline_as_watched(cx, depth).findings);
    }
    headline
}

fn headline_as_watched(cx: &Context, depth: Depth) -> Headline {
    if cx.predictions.time.is_none() {
        return Headline::default();
    }
    let diagnosed = (depth == Depth::Full).then(|| diagnosis(cx));
    let mut diagnosed = diagnosed.iter().flat_map(|diagnosis| &**diagnosis);
    // An error that was there all along is the calibration verdict's to report.
    let change = diagnosed.find(|found| found.cause.is_some() && next_step(cx) != NextStep::Nothing);
    let (summary, alert) = (change.map(|found| summary(cx, &cx.section(), found)), raised(cx));
    let finding = match (summary, alert) {
        (Some(summary), alert) => {
            Some(Finding { tone: summary.tone.max(alert.map_or(summary.tone, |own| own.tone)), ..summary })
        }
        (None, alert) => alert.or_else(|| (depth == Depth::Full).then(|| past_incident(cx))?),
    };
    let tiles = change.zip(finding.as_ref()).map(|(found, finding)| {
        let (name, format, [before, after]) = match found.cause {
            Some(Aspect::Coverage) => {
                let shares = [&found.reference, &found.recent].map(|own| own.share_covered());
                ("coverage", Format::Percent, shares.map(|share| share.map_or(f64::NAN, |share| share.value)))
            }
            _ => errors(found),
        };
        let is_better = found.cause != Some(Aspect::Coverage) && after < before;
        Tile::new(format!("Recent {name}"), Value::of(after), format)
            .detail(format!("on the reference: {}", format.show(before)))
            .tone(if is_better { Tone::Neutral } else { finding.tone })
            .term("diagnosis")
            .rows(found.recent.rows.min(found.reference.rows))
    });
    let cyclic = if depth == Depth::Full { cycles::findings(cx) } else { Vec::new() };
    let is_failing = || {
        change.is_some_and(|found| found.is_miscalibrated) && crate::report::monitoring::status(cx).is_some()
    };
    let lately = is_failing().then(|| Finding::new(Tone::Warning, "its recent rows"));
    let verdict = lately.or_else(|| (depth == Depth::Full).then(|| cycles::verdict(cx))?);
    let findings = finding.into_iter().chain(cyclic).chain(early_events(cx)).map(|finding| {
        about_the_watched(cx, finding).action(Action::new("See it over time").go(Tab::Monitor, "monitor"))
    });
    Headline {
        verdict,
        findings: findings.collect(),
        tiles: tiles.into_iter().collect(),
        ..Headline::default()
    }
}

/// The other tabs take every row that has an outcome.
fn early_events(cx: &Context) -> Option<Finding> {
    let (windows, reading) = immature_bias(cx)?;
    let words = Vocabulary::of(cx);
    let text = format!(
        "Outcomes are still arriving in {}, and those known so far are not typical: {} observed, against {} predicted.",
        counted(windows, "window"),
        words.value.show(reading.observed.value),
        words.value.show(reading.predicted),
    );
    let advice = "The Monitor tab leaves those windows out, and the other tabs count them. If the outcomes are missing \
                  at random, this is a fault: set “maturity” to judge those windows too.";
    Some(Finding::new(Tone::Warning, text).advice(advice).rows(reading.rows))
}

/// Conformal coverage is that of intervals corrected on the reference, so it hides a fault that was always there.
fn own_intervals(cx: &Context) -> Option<Finding> {
    let (held, stated, rows) = short_intervals(cx)?;
    let [held, stated] = [held, stated].map(|share| Format::Percent.show(share));
    let text = format!("The model’s own {stated} intervals hold only {held} of the recent outcomes.");
    let advice = "The alerts watch conformal intervals, which are corrected on the reference. Use those, or mend the \
                  model’s own in the Recalibrate tab.";
    Some(Finding::new(Tone::Warning, text).advice(advice).rows(rows))
}

fn about_the_watched(cx: &Context, finding: Finding) -> Finding {
    match cx.get(&WATCH) {
        Some((column, value)) => {
            Finding { text: format!("For {}: {}", condition(&column, &value), finding.text), ..finding }
        }
        None => finding,
    }
}

pub(super) fn panel(cx: &Context) -> Panel {
    let (windows, alerts) = (cx.section::<Windows>(), cx.section::<Alerts>());
    let finding = match &*diagnosis(cx) {
        Ok(diagnosis) => summary(cx, &windows, diagnosis),
        Err(reason) => {
            Finding::new(Tone::Neutral, format!("It is too soon to say what has changed: {reason}."))
        }
    };
    let series = Series::new(&windows);
    let charts =
        windows.latest().map(|_| [error_chart(cx, &series, &alerts), coverage_chart(cx, &series, &alerts)]);
    let findings = status(cx)
        .into_iter()
        .chain([finding])
        .chain(own_intervals(cx))
        .chain(cycles::findings(cx))
        .chain(early_events(cx))
        .map(|finding| about_the_watched(cx, finding));
    findings
        .fold(Panel::new("monitor", "What has happened over time?"), Panel::finding)
        .controls(controls(cx, &windows))
        .charts(charts.into_iter().flatten().map(|chart| marked(cx, &series, chart)))
        .notes(notes(cx, &windows, &alerts))
        .methods(&["replay"])
}

fn each(series: &Series) -> String {
    match series.windows.timeline.log.size {
        WindowSize::Calendar(span) => span.as_ref().to_owned(),
        WindowSize::Rows(rows) => format!("window of {}", counted(rows, "row")),
    }
}

pub(super) fn gap_chart(cx: &Context, series: &Series) -> Chart {
    let words = Vocabulary::of(cx);
    let (y, caption) =
        (Axis::new(words.gap, words.difference), format!("The mean error of each {}.", each(series)));
    let band = series.band("95% interval", &|_, window| {
        let gap = window.reading.as_ref().ok()?.gap;
        gap.interval.map(|(low, high)| (gap.value, low, high))
    });
    let line =
        series.line("Mean error", Ink::Accent, &|_, window| Some(window.reading.as_ref().ok()?.gap.value));
    let chart = series.chart("error-over-time", "Mean error", y, &caption);
    chart.mark(band).mark(level("", Ink::Reference, 0.0)).mark(line)
}

fn error_chart(cx: &Context, series: &Series, alerts: &Alerts) -> Chart {
    if cx.predictions.model.event().is_none() {
        return gap_chart(cx, series);
    }
    let caption = format!(
        "The ECE of each {}, over the range that a perfect model would show 95% of the time. An alert needs an \
         error over the limit and beyond chance, in one window or in several together.",
        each(series)
    );
    let band = series.band("Range by chance", &|_, window| {
        let noise = window.reading.as_ref().ok()?.binned().ok()?.noise();
        Some((noise.mean, 0.0, noise.high))
    });
    let line = series.toned_line("ECE", Ink::Accent, &|place, window| {
        Some((window.reading.as_ref().ok()?.binned().ok()?.ece(), tone(alerts.at(Rule::Calibration, place))))
    });
    let chart = series.chart("ece-over-time", "Calibration error", Axis::new("ECE", Format::Score), &caption);
    chart.mark(band).mark(level("Warning limit", Ink::Reference, alerts.rules.ece_warning)).mark(line)
}

fn coverage_chart(cx: &Context, series: &Series, alerts: &Alerts) -> Chart {
    let threshold = static_threshold(cx);
    let band = series.band("Range by chance", &|_, window| {
        let (low, high) = threshold.band(window.reading.as_ref().ok()?.coverage.as_ref().ok()?.tested);
        Some((alerts.rules.target.clamp(low, high), low, high))
    });
    let line = series.toned_line("Coverage", Ink::Accent, &|place, window| {
        Some((window.reading.as_ref().ok()?.share_covered().ok()?.value, tone(alerts.coverage[place])))
    });
    let caption =
        "How often the conformal prediction held the outcome, with its threshold fixed on the reference.";
    let chart = series.chart(
        "coverage-over-time",
        "Conformal coverage",
        Axis::new("Coverage", Format::Percent),
        caption,
    );
    let floor = level("Alert limit", Ink::Muted, alerts.rules.coverage_floor().max(0.0));
    chart.mark(band).mark(level("Target", Ink::Reference, alerts.rules.target)).mark(floor).mark(line)
}

fn controls(cx: &Context, windows: &Windows) -> Vec<Control> {
    let size = windows.timeline.log.size.to_string();
    let spans =
        Span::VARIANTS.iter().filter(|_| windows.timeline.log.is_calendar).map(|span| span.to_string());
    let rows = ["100", "200", "500", "1000", "2000", "5000", "10000", "50000"].into_iter().map(String::from);
    let rows = rows.filter(|rows| rows.parse().is_ok_and(|rows: usize| rows * 2 <= cx.predictions.known));
    let sizes = spans.chain(rows).chain([size.clone()]).unique();
    let sizes = sizes.map(|size| (size.clone(), (WINDOW.parse)(&size).map_or(size, size_words)));
    let pooling = Input::Slider { min: 1.0, max: 31.0, step: 1.0 };
    let mut controls = vec![
        Control::new(&WINDOW, "Window", Input::one(sizes), size),
        Control::new(&ROLLING, "Rolling: windows pooled", pooling, windows.pooled),
    ];
    let (groups, watched) = (cx.groups(), cx.get(&WATCH));
    let offered =
        groups.iter().flat_map(|grouping| grouping.names.iter().map(|name| (&grouping.column, name)));
    let offered =
        offered.take(MOST_GROUPS_OFFERED).chain(watched.iter().map(|(column, name)| (column, name))).unique();
    let options =
        offered.map(|(column, name)| (format!("{column}={name}"), condition(column, name))).collect_vec();
    if !options.is_empty() {
        let options = Input::one([(String::new(), "All rows".into())].into_iter().chain(options));
        let value = watched.map(|(column, name)| format!("{column}={name}")).unwrap_or_default();
        controls.push(Control::new(&WATCH, "Rows", options, value));
    }
    controls.push(alpha_control(cx));
    controls
}

fn notes(cx: &Context, windows: &Windows, alerts: &Alerts) -> Vec<String> {
    let (log, rows) = (&windows.timeline.log, cx.predictions.all_rows());
    let total = |cases: &[u32]| rows.pick(cases).total();
    let source = if log.is_reference_given { "the calibration rows" } else { "the earliest rows" };
    let mut notes =
        vec![format!("The reference is {source} ({}).", counted(total(&log.whole_reference), "row"))];
    let empty = windows.all.iter().filter(|window| window.reading.is_err() && window.period.pending == 0);
    let immature = windows.all.iter().filter(|window| window.period.is_immature);
    let counts = [
        ("Still waiting for an outcome", total(&log.pending), "row"),
        ("Immature, and not judged", immature.count() as u64, "window"),
        ("Empty, and shown as gaps", empty.count() as u64, "window"),
        ("Left out for having no time", log.untimed, "row"),
    ];
    let counts = counts.into_iter().filter(|(_, count, _)| *count > 0);
    notes.extend(counts.map(|(what, count, noun)| format!("{what}: {}.", counted(count, noun))));
    notes.extend(log.wild.first().map(|&case| { let line = cx.predictions.table.line(cx.predictions.table_rows[case as usize] as usize);
match log.wild.len() {
1 => format!("Line {line} is left out here, since it alone makes most of the error: check it for a slip."),
count => format!("{count} rows are left out here, since they alone make most of the error: check them for slips. The worst is on line {line}."),
}
    }));
    if !static_threshold(cx).has_enough_rows() {
        let needed = counted(rows_needed(cx.get(&ALPHA)), "reference row");
        notes.push(format!("A finite threshold needs {needed}, so everything is covered."));
    }
    if windows.all.iter().any(|window| window.period.is_immature && window.rows() >= window.period.pending) {
        notes.push(
            "If outcomes go missing at random, set “maturity” to the share that a window needs.".into(),
        );
    }
    let mature = windows.all.iter().filter(|window| !window.period.is_immature);
    let [known, lost] = mature.fold([0, 0], |sums, window| {
        [sums[0] + window.period.known(log, rows), sums[1] + window.period.pending]
    });
    if 20 * lost > known + lost {
        let share = Format::Percent.show(known as f64 / (known + lost) as f64);
        notes.push(format!(
"Only about {share} of the rows get an outcome in the end. They are a fair test if chance or the score alone chose them."
));
    }
    if alerts.rules.autocorrelation.is_some() {
        notes.push("Rows that are close in time have like errors even in the reference, and the tests allow for that.".into());
    }
    if rows.weight.is_some() {
        notes.push("Weights enter the errors. Conformal coverage counts rows, and alerts only if it has also fallen under the weights.".into());
    }
    vec![notes.join(" ")]
}
