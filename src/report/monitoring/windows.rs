//! Each window's figures and alerts.

use std::sync::Arc;

use super::reading::{Errors, Meter, Reading, static_threshold};
use super::shifts::area_under_curve;
use super::{Period, Timeline};
use crate::report::conformal::scores;
use crate::report::{Context, Section};
use crate::settings::conformal::ALPHA;
use crate::settings::monitoring::{COVERAGE_MARGIN, COVERAGE_WINDOWS, ECE_CRITICAL, ECE_WARNING, ROLLING};
use crate::stats::monitoring::{AlertRules, Severity};
use crate::stats::{Estimate, Maybe, Undefined, mean};

pub struct Window {
    /// The window's own period: its last, when windows roll.
    pub period: Period,
    pub reading: Maybe<Reading>,
}

impl Window {
    pub fn rows(&self) -> u64 {
        self.reading.as_ref().map_or(0, |reading| reading.rows)
    }

    /// The reading, unless the window is empty or part of the reference.
    pub fn replayed(&self) -> Option<&Reading> {
        self.reading.as_ref().ok().filter(|_| !self.period.is_reference())
    }
}

pub struct Windows {
    pub timeline: Arc<Timeline>,
    /// How many periods each window pools.
    pub pooled: usize,
    /// One for each period.
    pub all: Vec<Window>,
}

impl Section for Windows {
    fn compute(cx: &Context) -> Self {
        let (timeline, pooled, meter) = (cx.section::<Timeline>(), cx.get(&ROLLING) as usize, Meter::new(cx));
        let window = |(place, period): (usize, &Period)| {
            let reason = || Undefined::new(if period.pending > 0 { "no outcomes yet" } else { "no rows" });
            Window {
                period: period.clone(),
                reading: meter.read(timeline.cases(place, pooled)).map_err(|_| reason()),
            }
        };
        Self { all: timeline.periods.iter().enumerate().map(window).collect(), timeline, pooled }
    }
}

impl Windows {
    /// The place of the last replayed window that has outcomes.
    pub fn latest(&self) -> Option<usize> {
        self.all.iter().rposition(|window| window.replayed().is_some())
    }
}

/// By window. The reference and empty windows raise none.
pub struct Alerts {
    pub rules: AlertRules,
    pub ece: Vec<Option<Severity>>,
    pub coverage: Vec<Option<Severity>>,
    /// How many windows in a row were under-covered, up to and including each.
    pub runs: Vec<u32>,
}

impl Section for Alerts {
    fn compute(cx: &Context) -> Self {
        let windows = cx.section::<Windows>();
        let rules = AlertRules {
            size: windows.timeline.size,
            ece_warning: cx.get(&ECE_WARNING),
            ece_critical: cx.get(&ECE_CRITICAL),
            target: cx.get(&ALPHA).complement().value(),
            margin: cx.get(&COVERAGE_MARGIN),
            run: cx.get(&COVERAGE_WINDOWS),
        };
        let mut alerts = Self { rules, ece: Vec::new(), coverage: Vec::new(), runs: Vec::new() };
        for (place, reading) in windows.all.iter().map(Window::replayed).enumerate() {
            alerts.ece.push(reading.and_then(|reading| match &reading.errors {
                Errors::Events { binned, p_value } => rules.ece_alert(binned.ece(), *p_value),
                Errors::Numbers { .. } => None,
            }));
            let coverage = reading.and_then(|reading| reading.coverage.as_ref().ok());
            let low = coverage.filter(|coverage| rules.is_undercovered(coverage));
            // Rolling windows overlap, so a run steps back to the last one that shares no row with this.
            let before = place.checked_sub(windows.pooled).map_or(0, |before| alerts.runs[before]);
            alerts.runs.push(low.map_or(0, |_| before + 1));
            alerts.coverage.push(low.and_then(|coverage| rules.coverage_alert(coverage, before + 1)));
        }
        alerts
    }
}

impl Alerts {
    pub fn worst(&self, place: usize) -> Option<Severity> {
        self.ece[place].max(self.coverage[place])
    }
}

/// By window, the figures that cost more and that no alert needs.
pub struct Extras {
    pub auc: Arc<Vec<Maybe<Estimate>>>,
    /// The mean size of the sets or intervals under the static threshold.
    pub size: Vec<Maybe<f64>>,
}

impl Section for Extras {
    fn compute(cx: &Context) -> Self {
        let (scores, threshold) = (scores(cx), static_threshold(cx).value);
        let mut rows = cx.predictions.rows();
        rows.weight = None;
        let size = each_window(cx, |cases| {
            mean(rows.pick(&scores.usable(rows.pick(cases))), |case| scores.size(case, threshold))
        });
        Self { auc: cx.cached("window auc", || each_window(cx, |cases| area_under_curve(cx, cases))), size }
    }
}

fn each_window<T>(cx: &Context, measure: impl Fn(&[u32]) -> T) -> Vec<T> {
    let (timeline, pooled) = (cx.section::<Timeline>(), cx.get(&ROLLING) as usize);
    (0..timeline.periods.len()).map(|place| measure(timeline.cases(place, pooled))).collect()
}

/// The reading of each `COLUMN=VALUE` group that has rows in the window at this place.
pub fn latest_by_group(cx: &Context, place: usize) -> Vec<(String, Reading)> {
    let (windows, meter) = (cx.section::<Windows>(), Meter::new(cx));
    let rows = cx.predictions.rows().pick(windows.timeline.cases(place, windows.pooled));
    let mut readings = Vec::new();
    for grouping in cx.groups_on(rows) {
        let parts = rows.partition(grouping.names.len(), |case| grouping.code(case));
        for (name, cases) in grouping.names.iter().zip(parts) {
            readings.extend(
                meter.read(&cases).ok().map(|reading| (format!("{}={name}", grouping.column), reading)),
            );
        }
    }
    readings
}
