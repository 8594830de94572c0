//! The alerts and the last full window, in Prometheus's text format. Undefined figures have no sample.

use std::fmt::Write;

use super::monitored_group;
use crate::export::spreadsheet::number;
use crate::report::Context;
use crate::report::monitoring::{
    Alerts, Changes, Estimates, Extras, Reading, Rule, ScoreDrift, Severity, Timeline, Windows, decline,
    latest_by_group, require_log, status,
};
use crate::settings::export::SMALLEST_GROUP;
use crate::settings::monitoring::{LOG_NAME, MAX_AGE};
use crate::stats::monitoring::WindowSize;
use crate::{Choice, Error};

type Getter = fn(&Reading) -> Option<f64>;

/// The metrics that every group has.
const BY_GROUP: &[(&str, &str, Getter)] = &[
    ("rows", "Rows with an outcome in the window.", |reading| Some(reading.rows as f64)),
    ("predicted", "Mean prediction.", |reading| Some(reading.predicted)),
    ("observed", "Mean outcome.", |reading| Some(reading.observed.value)),
    ("ece", "Expected calibration error.", |reading| Some(reading.binned().ok()?.ece())),
    ("ece_noise", "Mean ECE of a calibrated model on these rows.", |reading| {
        Some(reading.binned().ok()?.noise_mean())
    }),
    ("ece_p_value", "Chance that a calibrated model shows so large an ECE.", |reading| {
        Some(reading.binned().ok()?.ece_p())
    }),
    (
        "squared_error",
        "Brier score (of the top label, with many classes), or mean squared error.",
        |reading| Some(reading.squared_error()),
    ),
    ("coverage", "Conformal coverage under the static threshold.", |reading| {
        Some(reading.share_covered().ok()?.value)
    }),
];

pub(super) fn metrics(cx: &Context) -> Result<String, Error> {
    let cx = &cx.shared()?;
    if cx.has_thin_log() {
        let message = "The reference or the rest of the log has fewer rows than “smallest-group”.";
        return Err(
            Error::new(message).with_choices([Choice::new("Hide nothing", [(SMALLEST_GROUP.name, 1)])])
        );
    }
    require_log(cx)?;
    let (windows, mut out) = (cx.section::<Windows>(), Exposition::new(cx));
    let (latest, group) = (windows.latest(), out.group.clone());
    // A watched group's window holds no one else's rows.
    let others = latest.filter(|_| group == "all").map_or(Vec::new(), |latest| latest_by_group(cx, latest));
    for (name, help, get) in BY_GROUP {
        let main = latest.and_then(|latest| windows.all[latest].judged()).map(|reading| (&group, reading));
        let readings = main.into_iter().chain(others.iter().map(|(group, reading)| (group, reading)));
        out.gauge(name, help, readings.filter_map(|(group, reading)| Some((group, get(reading)?))).collect());
    }
    add_alerts(cx, &mut out);
    let (extras, drift, log) = (cx.section::<Extras>(), cx.section::<ScoreDrift>(), &windows.timeline.log);
    out.own(
        "auc",
        "Area under the ROC curve.",
        latest.and_then(|at| Some(extras.auc[at].as_ref().ok()?.value)),
    );
    out.own(
        "set_size",
        "Mean size of the conformal sets or intervals.",
        latest.and_then(|at| extras.size[at].clone().ok()),
    );
    out.own(
        "score_psi",
        "PSI of the newest scores against the reference.",
        drift.latest.and_then(|at| drift.psi[at].clone().ok()),
    );
    let estimates = cx.section::<Estimates>();
    for (score, name) in ["estimated_accuracy", "estimated_auc", "estimated_brier"].into_iter().enumerate() {
        let value = drift.latest.and_then(|at| estimates.expected[at].each()[score].clone().ok());
        out.own(name, "From the newest scores alone, if they mean what they did.", value);
    }
    let pending: u64 = windows.all.iter().map(|window| window.period.pending).sum();
    out.own("pending_rows", "Rows of the log that are waiting for their outcome.", Some(pending as f64));
    let newest = |cases: &[u32]| cases.last().filter(|_| log.is_calendar).map(|&case| log.time(case));
    out.own(
        "latest_row_timestamp_seconds",
        "The time of the latest row with an outcome.",
        newest(&log.replayed),
    );
    let time = newest(&log.replayed).into_iter().chain(newest(&log.pending)).reduce(f64::max);
    out.own("latest_prediction_timestamp_seconds", "The time of the latest row.", time);
    let start = latest.and_then(|at| windows.timeline.times(at)).map(|(start, _)| start);
    out.own("window_timestamp_seconds", "When the window that the figures describe began.", start);
    let began = cx.section::<Changes>().timestamp(&windows.timeline).ok().map(|time| time.value);
    out.own("change_timestamp_seconds", "When the latest change began.", began);
    Ok(out.text)
}

fn add_alerts(cx: &Context, out: &mut Exposition) {
    const CODES: &str = "0 for none, 1 for a warning, 2 for critical.";
    let (alerts, event) = (cx.section::<Alerts>(), cx.predictions.model.event());
    let code = |severity: Option<Severity>| Some(Severity::code(severity) as f64);
    out.own(
        "alert",
        "The worst of the alerts: 0 for none, 1 for a warning, 2 for critical.",
        code(status(cx)),
    );
    out.own("ece_alert", CODES, event.and(code(alerts.now(Rule::Calibration))));
    out.own("bias_alert", CODES, alerts.bias_limit.and(code(alerts.now(Rule::Calibration))));
    out.own("coverage_alert", CODES, code(alerts.now(Rule::Coverage)));
    out.own("score_alert", CODES, code(alerts.now(Rule::Scores)));
    out.own(
        "decline_alert",
        "1 if a group, a class or the model's skill has plainly got worse.",
        code(decline(cx).map(|_| Severity::Warning)),
    );
    out.own("ece_limit", "The ECE warns above this.", event.map(|_| alerts.rules.ece_warning));
    out.own("coverage_target", "The coverage that was asked for.", Some(alerts.rules.target));
    out.own(
        "undercovered_windows",
        "Windows in a row with coverage too low.",
        alerts.runs.last().map(|&run| run.into()),
    );
}

/// What a scheduled job adds to the metrics, so that a rule can tell when it has stopped. `now` is in seconds.
pub fn heartbeat(cx: &Context, now: f64) -> String {
    let (timeline, mut out) = (cx.section::<Timeline>(), Exposition::new(cx));
    let window = match timeline.log.size {
        WindowSize::Calendar(span) => span.start(1) - span.start(0),
        WindowSize::Rows(_) => 86_400.0,
    };
    let age = cx.get(&MAX_AGE).map_or(2.0 * window, |hours| hours * 3_600.0);
    out.own("run_timestamp_seconds", "When the job last ran.", Some(now));
    out.own("max_age_seconds", "How long the job may go without running.", Some(age));
    out.own("window_seconds", "The length of a window; a day for windows of rows.", Some(window));
    out.text
}

struct Exposition {
    text: String,
    /// Those that come before the group's.
    labels: String,
    group: String,
}

impl Exposition {
    fn new(cx: &Context) -> Self {
        let log = cx.get(&LOG_NAME).map(|name| format!("log=\"{}\",", escaped(&name))).unwrap_or_default();
        let labels = format!("{log}model=\"{}\"", escaped(&cx.predictions.name));
        Self { text: String::new(), labels, group: monitored_group(cx) }
    }

    /// Of the monitored rows.
    fn own(&mut self, name: &str, help: &str, value: Option<f64>) {
        let group = self.group.clone();
        self.gauge(name, help, value.map(|value| (&group, value)).into_iter().collect());
    }

    fn gauge(&mut self, name: &str, help: &str, mut samples: Vec<(&String, f64)>) {
        samples.retain(|(_, value)| value.is_finite());
        if !samples.is_empty() {
            self.text += &format!("# HELP plumbline_{name} {help}\n# TYPE plumbline_{name} gauge\n");
        }
        for (group, value) in samples {
            let (labels, group, value) = (&self.labels, escaped(group), number(value));
            writeln!(self.text, "plumbline_{name}{{{labels},group=\"{group}\"}} {value}")
                .expect("writing to a string cannot fail");
        }
    }
}

/// The format has these three escapes and no others.
fn escaped(label: &str) -> String {
    label.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n")
}
