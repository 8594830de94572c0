//! The alerts that stand after each window.

use std::ops::RangeInclusive;

use super::Log;
use super::bias::BiasRule;
use super::reading::{Meter, reference_autocorrelation};
use super::{FEWEST_ROWS, Period, ScoreDrift, Timeline, Window, Windows};
use crate::predictions::{find_column, folded};
use crate::report::calibration::forecasts;
use crate::report::{Context, Section};
use crate::settings::conformal::ALPHA;
use crate::settings::key::Defaulted;
use crate::settings::monitoring::WATCH;
use crate::settings::monitoring::WINDOW;
use crate::settings::monitoring::{COVERAGE_MARGIN, COVERAGE_WINDOWS, ECE_CRITICAL, ECE_WARNING};
use crate::stats::calibration::{Binned, SHARE_OF_RATE};
use crate::stats::monitoring::{Alert, AlertRules, Coverage, Fault, Severity, standing};
use crate::stats::monitoring::{Span, WindowSize};
use crate::stats::tails::binomial_at_least;
use itertools::Itertools;

/// An error over this share of the rarer outcome's rate is critical.
const CRITICAL_SHARE: f64 = 0.5;
/// Rows that cannot be used are a warning once there is one for so many that can. The more the reference had, the fewer.
const USED_PER_UNUSED: RangeInclusive<usize> = 3..=9;
/// Coverage under this share of its target needs no second window.
const COLLAPSED: f64 = 0.25;
/// A run of low coverage ends once so much coverage would be this unlikely if the run went on.
const ENDS_A_RUN: f64 = 0.001;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// On the ECE, or on a number's mean error.
    Calibration,
    Coverage,
    Scores,
}

/// By window. A window that cannot be judged has the alerts of the one before.
pub struct Alerts {
    pub rules: AlertRules,
    /// The limits were lowered for this rate of the rarer outcome.
    pub rare_rate: Option<f64>,
    /// A number's mean error warns over this.
    pub bias_limit: Option<f64>,
    pub calibration: Vec<Option<Alert>>,
    pub coverage: Vec<Option<Severity>>,
    /// How many windows in a row were under-covered, up to and including each.
    pub runs: Vec<u32>,
    /// A warning that the scores have moved, or a critical alert that they no longer vary.
    pub scores: Vec<Option<Alert>>,
    /// One window is enough under this coverage: any, if the log is so sparse that a run would take weeks.
    enough_alone: f64,
    /// How many rows could not be used since that became the lot of many.
    pub unscored: Option<u64>,
    /// That of [`Timeline::early_gap`], which counts for the rule on the ECE.
    pub early_gap: Option<f64>,
    /// The alert on the scores, where it counts: until outcomes speak for scores that have moved as far.
    early: Option<Severity>,
}

impl Section for Alerts {
    fn compute(cx: &Context) -> Self {
        if cx.is_pooled() {
            return cx.unpooled().section::<Self>().pooled(&cx.section::<Timeline>().periods);
        }
        let (windows, drift) = (cx.section::<Windows>(), cx.section::<ScoreDrift>());
        let (timeline, rows) = (&windows.timeline, cx.predictions.rows());
        let bin = |cases: &[u32]| Binned::for_verdicts(forecasts(cx).ok()?, rows.pick(cases)).ok();
        let reference = bin(&timeline.log.reference).or_else(|| bin(&timeline.log.whole_reference));
        let rarer = |rate: f64| rate.min(1.0 - rate);
        let rate =
            reference.as_ref().map(|all| rarer(all.total.observed()).max(rarer(all.total.predicted())));
        let limit = |key: &Defaulted<f64>, share: f64| match rate {
            Some(rate) if rate > 0.0 && cx.raw(key.name).is_empty() => cx.get(key).min(share * rate),
            _ => cx.get(key),
        };
        let (warning, critical) = (limit(&ECE_WARNING, SHARE_OF_RATE), limit(&ECE_CRITICAL, CRITICAL_SHARE));
        let ece_warning = if cx.raw(ECE_WARNING.name).is_empty() { warning.min(critical) } else { warning };
        let rules = AlertRules {
            size: timeline.log.size,
            ece_warning,
            ece_critical: critical.max(ece_warning),
            target: cx.get(&ALPHA).complement().value(),
            margin: cx.get(&COVERAGE_MARGIN),
            run: cx.get(&COVERAGE_WINDOWS),
            autocorrelation: reference_autocorrelation(cx),
        };
        let bias = BiasRule::new(cx, rows.pick(&timeline.log.reference), &rules);
        let test = |places: RangeInclusive<usize>, level: f64, share: f64| {
            let cases = timeline.judged((places.start() + 1).saturating_sub(windows.pooled), *places.end());
            match &bias {
                Some(bias) => bias.fault(rows.pick(cases), level, share),
                None => rules.ece_fault(
                    &bin(cases).filter(|binned| binned.total.rows >= FEWEST_ROWS)?,
                    level,
                    share,
                ),
            }
        };
        let sizes: Vec<u64> =
            (0..windows.all.len()).map(|place| rows.pick(timeline.judged(place, place)).total()).collect();
        let enough = reference.map(|all| rules.rows_to_show(&rules.widened(&all), ece_warning, ece_warning));
        let enough = enough.or(bias.as_ref().map(BiasRule::enough)).unwrap_or(0.0);
        let mut alerts = Self {
            rules,
            rare_rate: rate.filter(|_| warning < cx.get(&ECE_WARNING)),
            bias_limit: bias.as_ref().map(|bias| bias.limits[0]),
            calibration: standing(&sizes, enough, rules.ece_level(), &test),
            coverage: Vec::new(),
            runs: Vec::new(),
            scores: unless_still_close(cx, &windows, &drift.alerts),
            enough_alone: match rules.size {
                _ if !cx.raw(COVERAGE_WINDOWS.name).is_empty() => 0.0,
                WindowSize::Calendar(span)
                    if cx.get(&WINDOW).is_none() && !matches!(span, Span::Hour | Span::Day) =>
                {
                    1.0
                }
                _ => COLLAPSED * rules.target,
            },
            unscored: unscored(cx, &timeline.log)
                .or(Some(timeline.log.untimed_last).filter(|&rows| rows >= FEWEST_ROWS)),
            early: None,
            early_gap: timeline.early_gap,
        };
        alerts.follow_coverage(&windows);
        if windows.pooled > 1 {
            alerts.keep_coverage_of(&Windows::new(cx, 1));
        }
        let judged =
            windows.latest().filter(|&place| drift.alerts[place].is_some() && alerts.runs[place] == 0);
        let vouched_for = judged.and_then(|place| drift.psi[place].clone().ok()).unwrap_or(0.0);
        let is_early = |alert: &Alert| {
            let is_waiting = windows.latest().is_none_or(|latest| alert.seen.1 > latest)
                && windows.all[alert.seen.1].period.is_immature;
            alert.fault.severity == Severity::Critical || is_waiting && alert.fault.effect > 2.0 * vouched_for
        };
        alerts.early = alerts
            .scores
            .last()
            .copied()
            .flatten()
            .filter(is_early)
            .map(|alert| alert.fault.severity)
            .max(alerts.unscored.map(|_| Severity::Warning));
        alerts
    }
}

/// Predictions of a number that has itself shrunk hardly vary either. Their errors then shrink too, where a stuck model's grow.
fn unless_still_close(cx: &Context, windows: &Windows, alerts: &[Option<Alert>]) -> Vec<Option<Alert>> {
    let reference = cx
        .predictions
        .model
        .numeric()
        .and_then(|_| Meter::without_coverage(cx).read(&windows.timeline.log.reference).ok());
    let mut is_close = false;
    let lower = |(window, alert): (&Window, &Option<Alert>)| {
        let errors = window
            .judged()
            .zip(reference.as_ref())
            .map(|(own, usual)| own.squared_error() < 0.8 * usual.squared_error());
        is_close = alert.is_some() && errors.unwrap_or(is_close);
        alert.map(|own| {
            if is_close {
                Alert { fault: Fault { severity: Severity::Warning, ..own.fault }, ..own }
            } else {
                own
            }
        })
    };
    windows.all.iter().zip(alerts).map(lower).collect()
}

/// A model that has stopped writing its predictions leaves no window to judge, and the last one would stand for ever.
fn unscored(cx: &Context, log: &Log) -> Option<u64> {
    let watched = cx.get(&WATCH).and_then(|(column, value)| {
        Some((find_column(&cx.predictions.table, &column).ok()?, folded(&value)))
    });
    let is_watched = |row: u32| {
        watched.as_ref().is_none_or(|(column, value)| folded(&column.text(row as usize)) == *value)
    };
    let unused = cx
        .predictions
        .time
        .as_ref()?
        .unused
        .iter()
        .filter(|own| is_watched(own.1))
        .map(|own| own.0)
        .collect_vec();
    let used_since = |time: f64| -> usize {
        [&log.replayed, &log.pending].map(|cases| cases.len() - log.places_before(cases, time)).iter().sum()
    };
    let unused_since = |time: f64| unused.len() - unused.partition_point(|&own| own < time);
    let lately = unused[unused.len().checked_sub(FEWEST_ROWS as usize)?];
    let end = log.time(*log.reference.last()?);
    let ratio = log.reference.len() / (4 * unused.partition_point(|&own| own <= end)).max(1);
    let (is_new, ratio) = (ratio >= *USED_PER_UNUSED.start(), ratio.min(*USED_PER_UNUSED.end()) as i64);
    let surplus = |&time: &f64| ratio * unused_since(time) as i64 - used_since(time) as i64;
    let start =
        unused.iter().copied().dedup().max_by_key(surplus).filter(|_| is_new && surplus(&lately) > 0)?;
    Some(unused_since(start) as u64)
}

impl Alerts {
    /// The same alerts, by the windows that a shared report has. Pooling must not move one.
    fn pooled(&self, periods: &[Period]) -> Self {
        let pool =
            |place: usize| periods.partition_point(|own| own.last_member < place).min(periods.len() - 1);
        let moved = |alert: Alert| Alert {
            since: pool(alert.since),
            seen: (pool(alert.seen.0), pool(alert.seen.1)),
            ..alert
        };
        let mut all = Self {
            calibration: Vec::new(),
            coverage: Vec::new(),
            runs: Vec::new(),
            scores: Vec::new(),
            ..*self
        };
        for &Period { last_member, .. } in periods {
            all.calibration.push(self.calibration[last_member].map(moved));
            all.coverage.push(self.coverage[last_member]);
            all.runs.push(self.runs[last_member]);
            all.scores.push(self.scores[last_member].map(moved));
        }
        all
    }

    fn follow_coverage(&mut self, windows: &Windows) {
        let reference = windows.all.iter().filter(|window| window.period.is_reference());
        let usual: Vec<&Coverage> =
            reference.filter_map(|window| window.reading.as_ref().ok()?.coverage.as_ref().ok()).collect();
        let dispersion = Coverage::dispersion(&usual);
        // The coverage of the last low windows, the rows that can end its run, and those covered and tested since.
        let (mut alert, mut run, mut low, mut enough, mut since) = (None, 0, 0.0, 0, (0, 0));
        let mut streak = (0, 0.0);
        for (place, reading) in windows.all.iter().map(Window::judged).enumerate() {
            let coverage = reading.and_then(|reading| reading.coverage.as_ref().ok());
            if let Some(coverage) = coverage.filter(|_| windows.pooled == 1) {
                streak = self
                    .rules
                    .shortfall(coverage, dispersion)
                    .map_or((0, 0.0), |own| (streak.0 + 1, streak.1 + own));
            }
            let is_streak = self.rules.is_low_streak(streak.0, streak.1);
            match coverage {
                Some(coverage) if is_streak || self.rules.is_undercovered(coverage, dispersion) => {
                    // Rolling windows overlap, so a run steps back to the last one that shares no row with this.
                    let before = place.checked_sub(windows.pooled).map_or(0, |before| self.runs[before]);
                    let length = if is_streak { streak.0 } else { 0 };
                    // One low window is lower by luck than the fault is.
                    let lately = if run > 0 {
                        low + (coverage.share.value - low) / f64::from(run.min(4) + 1)
                    } else {
                        coverage.share.value
                    };
                    (run, low, since) = (length.max(before + 1), lately, (0, 0));
                    enough = (coverage.tested / 2).max(2 * FEWEST_ROWS);
                    let is_run = alert.is_some()
                        || run >= self.rules.run
                        || low < self.enough_alone && self.rules.is_beyond_doubt(coverage, dispersion);
                    alert = is_run.then(|| self.rules.coverage_severity(coverage));
                }
                Some(coverage) if run > 0 => {
                    since = (since.0 + coverage.covered, since.1 + coverage.tested);
                    let is_back = since.0 as f64 >= (self.rules.coverage_floor() - 1e-12) * since.1 as f64;
                    if is_back && since.1 >= enough && binomial_at_least(since.0, since.1, low) < ENDS_A_RUN {
                        (alert, run) = (None, 0);
                    }
                }
                _ => {}
            }
            self.runs.push(run);
            self.coverage.push(alert);
        }
    }

    /// A run of rolling windows takes many times as long, which must not hide one that single windows show.
    fn keep_coverage_of(&mut self, single: &Windows) {
        let (coverage, runs) = (std::mem::take(&mut self.coverage), std::mem::take(&mut self.runs));
        self.follow_coverage(single);
        for place in 0..runs.len() {
            (self.coverage[place], self.runs[place]) =
                (self.coverage[place], self.runs[place]).max((coverage[place], runs[place]));
        }
    }

    pub fn at(&self, rule: Rule, place: usize) -> Option<Severity> {
        match rule {
            Rule::Calibration => self.calibration[place].map(|alert| alert.fault.severity),
            Rule::Coverage => self.coverage[place],
            Rule::Scores => self.scores[place].map(|alert| alert.fault.severity),
        }
    }

    /// What a rule adds to the status.
    pub fn now(&self, rule: Rule) -> Option<Severity> {
        let last = || self.at(rule, self.runs.len().checked_sub(1)?);
        match rule {
            Rule::Scores => self.early,
            Rule::Calibration => last().max(self.early_gap.map(|gap| {
                if gap.abs() > self.rules.ece_critical { Severity::Critical } else { Severity::Warning }
            })),
            Rule::Coverage => last(),
        }
    }

    pub fn worst(&self) -> Option<Severity> {
        [Rule::Calibration, Rule::Coverage, Rule::Scores].map(|rule| self.now(rule)).into_iter().max()?
    }

    pub fn has_been_up(&self) -> bool {
        self.calibration.iter().any(Option::is_some) || self.coverage.iter().any(Option::is_some)
    }

    /// The alert that the predictions no longer vary, if it is up.
    pub fn stuck(&self) -> Option<Alert> {
        self.scores.last()?.filter(|alert| alert.fault.severity == Severity::Critical)
    }
}
