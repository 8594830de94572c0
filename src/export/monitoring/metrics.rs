//! The latest window in Prometheus's text format. Undefined figures have no sample.

use std::fmt::Write;

use super::monitored_group;
use crate::export::spreadsheet::number;
use crate::report::Context;
use crate::report::monitoring::{
    Alerts, Errors, Extras, Reading, Severity, Windows, latest_by_group, latest_window,
};
use crate::settings::export::SMALLEST_GROUP;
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
        match reading.errors {
            Errors::Events { p_value, .. } => Some(p_value),
            Errors::Numbers { .. } => None,
        }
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
    let latest = latest_window(cx)?;
    let (windows, group) = (cx.section::<Windows>(), monitored_group(cx));
    // A watched group's window holds no one else's rows.
    let others = if group == "all" { latest_by_group(cx, latest) } else { Vec::new() };
    let mut out = Exposition { text: String::new(), model: escaped(&cx.predictions.name) };
    for (name, help, get) in BY_GROUP {
        let main = windows.all[latest].replayed().map(|reading| (&group, reading));
        let readings = main.into_iter().chain(others.iter().map(|(group, reading)| (group, reading)));
        out.gauge(name, help, readings.filter_map(|(group, reading)| Some((group, get(reading)?))).collect());
    }
    for (name, help, value) in of_the_monitored(cx, &windows, latest) {
        out.gauge(name, help, value.map(|value| (&group, value)).into_iter().collect());
    }
    Ok(out.text)
}

fn of_the_monitored(
    cx: &Context,
    windows: &Windows,
    latest: usize,
) -> [(&'static str, &'static str, Option<f64>); 8] {
    let (alerts, extras) = (cx.section::<Alerts>(), cx.section::<Extras>());
    let code = |severity: Option<Severity>| severity.map_or(0.0, |severity| f64::from(severity as u8));
    let (log, period) = (&windows.timeline.log, &windows.all[latest].period);
    let last_time = log.is_calendar.then(|| log.time(log.replayed[period.replayed.end - 1]));
    let pending: u64 = windows.all.iter().map(|window| window.period.pending).sum();
    let ece_alert = cx.predictions.model.event().map(|_| code(alerts.ece[latest]));
    [
        ("auc", "Area under the ROC curve.", extras.auc[latest].as_ref().ok().map(|auc| auc.value)),
        ("set_size", "Mean size of the conformal sets or intervals.", extras.size[latest].clone().ok()),
        ("coverage_target", "The coverage that was asked for.", Some(alerts.rules.target)),
        ("undercovered_windows", "Windows in a row with coverage too low.", Some(alerts.runs[latest].into())),
        ("ece_alert", "0 for none, 1 for a warning, 2 for critical.", ece_alert),
        (
            "coverage_alert",
            "0 for none, 1 for a warning, 2 for critical.",
            Some(code(alerts.coverage[latest])),
        ),
        ("pending_rows", "Rows of the log that are waiting for their outcome.", Some(pending as f64)),
        ("latest_row_timestamp_seconds", "The time of the latest row with an outcome.", last_time),
    ]
}

struct Exposition {
    text: String,
    model: String,
}

impl Exposition {
    fn gauge(&mut self, name: &str, help: &str, mut samples: Vec<(&String, f64)>) {
        samples.retain(|(_, value)| value.is_finite());
        if !samples.is_empty() {
            self.text += &format!("# HELP plumbline_{name} {help}\n# TYPE plumbline_{name} gauge\n");
        }
        for (group, value) in samples {
            let (model, group, value) = (&self.model, escaped(group), number(value));
            writeln!(self.text, "plumbline_{name}{{model=\"{model}\",group=\"{group}\"}} {value}")
                .expect("writing to a string cannot fail");
        }
    }
}

/// The format has these three escapes and no others.
fn escaped(label: &str) -> String {
    label.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n")
}
