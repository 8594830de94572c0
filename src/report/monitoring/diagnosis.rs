//! From what moved to the likeliest cause, and whether the recent rows are off.

use std::sync::Arc;

use itertools::Itertools;

use super::confined::Recent;
use super::group_shifts::{gap_change_from_mix, stuck_group};
use super::reading::{Errors, Meter, Reading};
use super::shifts::{Aspect, LEVEL, Shift, own_intervals, shifts, tolerated_change, widening};
use super::{Alerts, Changes, FEWEST_ROWS, Log, Rule, Windows};
use crate::report::Context;
use crate::report::calibration::forecasts;
use crate::report::regression::{given_interval, is_median, numeric};
use crate::settings::conformal::ALPHA;
use crate::settings::monitoring::COVERAGE_MARGIN;
use crate::stats::calibration::Binned;
use crate::stats::monitoring::Severity;
use crate::stats::monitoring::{Line, change_p};
use crate::stats::tails::widened_p;
use crate::stats::{Check, Difference, Estimate, StatResult, Undefined, mean, mean_with_interval};

const TOLERATED_SHORTFALL: f64 = 0.02;
const CUTS_TRIED: usize = 20;
const IN_STEP: f64 = 0.9;
const LEVEL_OF_MIXING: f64 = 0.001;

pub struct Diagnosis {
    /// The place of the first recent window.
    pub since: usize,
    pub reference: Reading,
    pub recent: Reading,
    pub shifts: Vec<Shift>,
    /// The aspect that accounts for the others, if any moved.
    pub cause: Option<Aspect>,
    /// The predictions no longer vary, for everyone or in `stuck_group`.
    pub is_stuck: bool,
    /// A number's errors have grown, and its outcomes have not grown more varied with them, as harder cases would.
    explains_less: bool,
    /// Every risk has moved by about as many points. That lowers the AUC, and leaves the ranking as good as any.
    is_only_lifted: bool,
    /// A column and its value.
    pub stuck_group: Option<(String, String)>,
    /// A group that is new since the reference, or whose errors have grown, without which nothing has got worse.
    pub faulty_group: Option<(String, String)>,
    pub is_group_new: bool,
    /// A class that has come to get a probability of 0.
    pub lost_class: Option<usize>,
    /// The predictions have come to take only a few values.
    pub is_rounded: bool,
    /// They have come to equal their outcomes.
    pub is_copied: bool,
    /// The newest rows have no event, or nothing else, where very many of the other kind were expected.
    pub has_one_outcome: bool,
    /// The newest rows lack their events or their large values, and none waits for its outcome: late ones may be logged as 0, or not yet.
    pub may_await_events: bool,
    /// A predicted class, and the other class that it has come to stand for.
    pub misplaced_class: Option<[usize; 2]>,
    /// The recent predictions are miscalibrated, whether or not they always were.
    pub is_miscalibrated: bool,
    /// They are, or an alert says that they may be.
    pub(super) is_off: bool,
}

impl Diagnosis {
    pub fn shift(&self, aspect: Aspect) -> Option<&Shift> {
        self.shifts.iter().find(|shift| shift.aspect == aspect)
    }

    pub fn moved(&self, aspect: Aspect) -> Option<&Shift> {
        self.shift(aspect).filter(|shift| shift.has_moved)
    }

    pub fn has_fallen(&self, aspect: Aspect) -> bool {
        self.moved(aspect).is_some_and(|shift| shift.change() < 0.0)
    }

    pub fn has_worsened(&self, aspect: Aspect) -> bool {
        self.shift(aspect).is_some_and(Shift::has_worsened)
    }

    /// Harder cases lower the AUC of a model that is as good as ever, but then it stays calibrated.
    pub(super) fn has_lost_touch(&self, cx: &Context) -> bool {
        let sign = if cx.predictions.model.is_about_top_label() { Aspect::Gap } else { Aspect::Confidence };
        let has_slipped = self.has_fallen(Aspect::Discrimination) && self.has_fallen(sign);
        self.is_stuck
            || self.explains_less && self.has_fallen(Aspect::Discrimination)
            || has_slipped
                && self.has_worsened(sign)
                && !self.is_only_lifted
                && !self.has_new_class_mix(cx)
                && !self.is_rescaled(cx)
    }

    /// Whether a number's slope has only fallen in step with its mean. Smaller counts are noisier, and rank as well as ever.
    fn is_rescaled(&self, cx: &Context) -> bool {
        let ratios = [&self.reference, &self.recent].map(|own| own.observed.value / own.predicted);
        let factor = ratios[1] / ratios[0];
        let is_in_step = |slope: &Shift| {
            let high =
                slope.after.as_ref().ok().and_then(|after| after.interval).map_or(0.0, |(_, high)| high);
            slope.before.as_ref().is_ok_and(|before| high > IN_STEP * factor * before.value)
        };
        numeric(cx).is_some()
            && factor > 0.0
            && factor < IN_STEP
            && self.shift(Aspect::Confidence).is_some_and(is_in_step)
    }

    /// Whether the AUC is now as far under a half as it was over, as when the other class's probability is logged.
    pub fn is_reversed(&self, cx: &Context) -> bool {
        let mirrors = |shift: &Shift| match (&shift.before, &shift.after) {
            (Ok(before), Ok(after)) => after.value < 0.45 && 0.5 - after.value > 0.75 * (before.value - 0.5),
            _ => false,
        };
        cx.predictions.model.is_binary() && self.moved(Aspect::Discrimination).is_some_and(mirrors)
    }

    /// It moves accuracy and confidence alike, although the model knows each class as well as before.
    pub(super) fn has_new_class_mix(&self, cx: &Context) -> bool {
        cx.predictions.model.is_about_top_label() && self.moved(Aspect::BaseRate).is_some()
    }

    /// Whether the fault lies in one group, or in what is logged, so that a refit for everyone would only hide it.
    pub(super) fn is_past_refitting(&self, cx: &Context) -> bool {
        self.faulty_group.is_some()
            || self.misplaced_class.is_some()
            || self.is_rounded
            || self.is_copied
            || self.is_reversed(cx)
            || self.has_new_class(cx)
    }

    pub fn has_new_class(&self, cx: &Context) -> bool {
        let was_absent = |shift: &Shift| shift.before.as_ref().is_ok_and(|before| before.value == 0.0);
        self.has_new_class_mix(cx)
            && self.moved(Aspect::BaseRate).is_some_and(was_absent)
            && self.has_fallen(Aspect::Discrimination)
    }

    /// One change drags others along, so they are tried from the deepest to the shallowest.
    fn find_cause(&self, cx: &Context, cases: [&[u32]; 2]) -> Option<Aspect> {
        let has_moved = |aspect| self.moved(aspect).is_some();
        let is_gap_unexplained = has_moved(Aspect::Gap) && !self.mix_explains_gap(cx, cases);
        let has_top_label_drifted =
            cx.predictions.model.is_about_top_label() && is_gap_unexplained && self.has_worsened(Aspect::Gap);
        let causes = [
            (Aspect::Discrimination, self.has_lost_touch(cx)),
            (Aspect::BaseRate, self.has_new_class_mix(cx)),
            (Aspect::Confidence, self.has_worsened(Aspect::Confidence)),
            (Aspect::ClassGap, self.has_worsened(Aspect::ClassGap) && has_top_label_drifted),
            (Aspect::Confidence, has_top_label_drifted),
            (Aspect::GroupGap, has_moved(Aspect::GroupGap)),
            (
                if self.is_group_new { Aspect::GroupMix } else { Aspect::GroupGap },
                self.faulty_group.is_some(),
            ),
            (Aspect::BaseRate, has_moved(Aspect::BaseRate) && is_gap_unexplained),
            (Aspect::GroupMix, has_moved(Aspect::GroupMix) && !is_gap_unexplained),
        ];
        let deep = causes.into_iter().find(|(_, applies)| *applies).map(|(aspect, _)| aspect);
        let shallow = [
            Aspect::ClassGap,
            Aspect::Scores,
            Aspect::Gap,
            Aspect::BaseRate,
            Aspect::Coverage,
            Aspect::Intervals,
            Aspect::Discrimination,
            Aspect::Confidence,
        ];
        deep.or_else(|| shallow.into_iter().find(|&aspect| has_moved(aspect)))
    }

    fn mix_explains_gap(&self, cx: &Context, cases: [&[u32]; 2]) -> bool {
        let subject = self.moved(Aspect::GroupMix).and_then(|shift| shift.subject.as_ref());
        let change = self.recent.gap.value - self.reference.gap.value;
        (subject.and_then(|(column, _)| cx.grouping(column).ok()))
            .is_some_and(|grouping| gap_change_from_mix(cx, &grouping, cases) / change > 0.5)
    }

    /// Only the spread of a number's errors has moved against its intervals, which no shift mends.
    pub(super) fn is_of_spread(&self, cx: &Context) -> bool {
        numeric(cx).is_some() && matches!(self.cause, Some(Aspect::Coverage | Aspect::Intervals))
    }

    /// Whether the model's own intervals have moved away from the coverage that they state.
    pub fn has_strayed_from_level(&self, cx: &Context) -> bool {
        let level = given_interval(cx).and_then(|bounds| bounds.level);
        self.moved(Aspect::Intervals).zip(level).is_some_and(|(shift, level)| {
            let [before, after] = [&shift.before, &shift.after]
                .map(|own| own.as_ref().map_or(0.0, |own| (own.value - level.value()).abs()));
            after > before
        })
    }

    fn is_off_now(&self, cx: &Context, recent: &[u32]) -> bool {
        let (gap, widening) = (self.recent.gap, widening(cx));
        match forecasts(cx).and_then(|all| Binned::for_verdicts(all, cx.predictions.rows().pick(recent))) {
            _ if [Aspect::Confidence, Aspect::GroupGap, Aspect::ClassGap]
                .into_iter()
                .any(|own| self.has_worsened(own)) =>
            {
                true
            }
            _ if self.has_strayed_from_level(cx) => true,
            Ok(binned) if widening > 1.0 => {
                binned.widened(widening).judge(cx.limits(), LEVEL).is_miscalibrated()
            }
            Ok(binned) => binned.judge(cx.limits(), LEVEL).is_miscalibrated(),
            // With skewed outcomes, even a perfect median has a mean error.
            Err(_) if numeric(cx).is_some_and(|model| model.mean.is_none() || is_median(model)) => {
                self.has_worsened(Aspect::Gap)
            }
            Err(_) => {
                let p_value = change_p(gap, Estimate::between(0.0, 0.0, 0.0), widening);
                Check { effect: gap.value.abs(), tolerance: tolerated_change(&self.reference), p_value }
                    .fails(LEVEL)
            }
        }
    }
}

pub fn diagnosis(cx: &Context) -> Arc<StatResult<Diagnosis>> {
    cx.cached("", || {
        let found = diagnose(
            cx,
            first_recent(cx).ok_or(Undefined::new("no later window has enough of its outcomes"))?,
        )?;
        Ok(recovery(cx, &found).and_then(|since| diagnose(cx, since).ok()).unwrap_or(found))
    })
}

/// The window since which a group that had got worse has been right again. All the rows together may show neither change.
fn recovery(cx: &Context, found: &Diagnosis) -> Option<usize> {
    let (column, value) = found.moved(Aspect::GroupGap).filter(|own| own.has_worsened())?.subject.as_ref()?;
    let (windows, grouping, (predicted, y)) =
        (cx.section::<Windows>(), cx.grouping(column).ok()?, cx.predicted_and_observed());
    let (code, last, rows) = (
        grouping.names.iter().position(|own| own == value)? as u32,
        windows.all.len() - 1,
        cx.predictions.rows(),
    );
    let gap = |from: usize, to: usize| {
        let cases = rows.pick(windows.timeline.judged(from, to)).filter(|case| grouping.code(case) == code);
        mean_with_interval(rows.pick(&cases), |case| y[case] - predicted[case])
            .ok()
            .filter(|_| cases.len() as u64 >= FEWEST_ROWS)
    };
    let chance = |cut: usize| {
        let (before, after) = (gap(found.since, cut - 1)?, gap(cut, last)?);
        (after.value.abs() < before.value.abs() / 3.0).then(|| (cut, change_p(before, after, widening(cx))))
    };
    let cuts = (found.since + 1..=last)
        .step_by((last - found.since) / CUTS_TRIED + 1)
        .filter(|&cut| windows.all[cut].judged().is_some());
    cuts.filter_map(chance)
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .filter(|own| own.1 < LEVEL_OF_MIXING)
        .map(|own| own.0)
}

fn diagnose(cx: &Context, since: usize) -> StatResult<Diagnosis> {
    let (windows, meter) = (cx.section::<Windows>(), Meter::new(cx));
    let (alerts, timeline) = (cx.section::<Alerts>(), &windows.timeline);
    let cases = [&timeline.log.reference[..], timeline.judged(since, windows.all.len() - 1)];
    let read = |cases| {
        let enough = meter.read(cases).ok().filter(|reading| reading.rows >= FEWEST_ROWS);
        enough.ok_or_else(|| {
            Undefined::new(format!("it needs {FEWEST_ROWS} reference rows and as many recent ones"))
        })
    };
    let (reference, recent) = (read(cases[0])?, read(cases[1])?);
    let mut shifts = shifts(cx, cases[1].len(), [&reference, &recent]).to_vec();
    shifts.push(coverage_shift(cx, &reference, &recent));
    shifts.extend(own_intervals(cx, [&reference, &recent]));
    // Predictions in smaller units hardly vary either, but they tell cases apart as well as ever.
    let still_ranks = |shift: &Shift| {
        shift.aspect == Aspect::Discrimination && shift.after.is_ok() && !shift.has_worsened()
    };
    let is_stuck = alerts.stuck().is_some_and(|alert| alert.since <= since)
        && !(numeric(cx).is_some() && shifts.iter().any(still_ranks));
    let is_only_lifted =
        shifts.iter().any(|own| own.aspect == Aspect::Gap && own.has_moved) && keeps_its_line(cx, cases);
    let stuck_group = stuck_group(cx, cases);
    let misplaced_class = misplaced_class(cx, cases);
    let worse = Recent::new(cx, cases, &shifts);
    let (newcomer, lost_class) = (worse.faulty_newcomer(), worse.lost_class());
    let mut diagnosis = Diagnosis {
        since,
        reference,
        recent,
        shifts,
        cause: None,
        lost_class,
        is_stuck: is_stuck || lost_class.is_some() || stuck_group.is_some() || worse.has_fallback(),
        is_group_new: newcomer.is_some(),
        faulty_group: newcomer.or_else(|| worse.failed_group()),
        is_rounded: worse.is_rounded(),
        is_copied: worse.is_copied(),
        explains_less: explains_less(cx, cases),
        is_only_lifted,
        stuck_group,
        has_one_outcome: has_one_outcome(cx, cases[1]) || has_group_of_one_outcome(cx, cases),
        may_await_events: may_await_events(cx, cases[1]),
        misplaced_class,
        is_miscalibrated: false,
        is_off: false,
    };
    diagnosis.cause = diagnosis.find_cause(cx, cases);
    diagnosis.is_miscalibrated = diagnosis.is_off_now(cx, cases[1]);
    diagnosis.is_off = diagnosis.is_miscalibrated
        || diagnosis.faulty_group.is_some()
        || alerts.calibration.last().is_some_and(Option::is_some);
    Ok(diagnosis)
}

fn explains_less(cx: &Context, cases: [&[u32]; 2]) -> bool {
    let Some((y, point)) = numeric(cx).and_then(|own| Some((&own.y, own.mean.as_ref()?))) else {
        return false;
    };
    let variances = |value: &dyn Fn(usize) -> f64| {
        cases.map(|cases| {
            let rows = cx.predictions.rows().pick(cases);
            let centre = mean(rows, value).unwrap_or(0.0);
            mean_with_interval(rows, |case| (value(case) - centre).powi(2))
                .unwrap_or_else(|_| f64::NAN.into())
        })
    };
    let ([before, after], outcomes) = (variances(&|case| y[case] - point[case]), variances(&|case| y[case]));
    let (lost, growth) = (after.value - before.value, Difference::unpaired(outcomes[0], outcomes[1]));
    // The spread of a series that wanders says nothing of its cases.
    let wanders = || crate::report::calibration::autocorrelation(cx, |case| point[case]).is_some();
    lost > before.value && growth.value < lost / 2.0 && growth.value + 2.0 * growth.error < lost && !wanders()
}

/// Whether events rise with a probability about as steeply as they did.
fn keeps_its_line(cx: &Context, cases: [&[u32]; 2]) -> bool {
    cx.predictions.model.binary().is_some_and(|model| {
        let [before, after] =
            cases.map(|cases| Line::fit(&model.event.p, &model.event.y, cx.predictions.rows().pick(cases)));
        before
            .iter()
            .zip(&after)
            .any(|(before, after)| after.slope.value > IN_STEP * before.slope.value.min(1.0))
    })
}

fn may_await_events(cx: &Context, recent: &[u32]) -> bool {
    let (model, (predicted, y)) = (&cx.predictions.model, cx.predicted_and_observed());
    let newest = cx.predictions.rows().pick(&recent[recent.len() - recent.len().div_ceil(4)..]);
    let [seen, expected] = [&y, &predicted].map(|own| mean(newest, |case| own[case]).unwrap_or(0.0));
    let is_amount = || model.numeric().is_some() && newest.iter().all(|row| y[row.at] >= 0.0);
    cx.section::<Log>().pending.is_empty()
        && (model.is_binary() && seen < 0.6 * expected
            || (0.15 * expected..0.8 * expected).contains(&seen) && is_amount())
}

fn has_group_of_one_outcome(cx: &Context, cases: [&[u32]; 2]) -> bool {
    cx.groups().iter().any(|grouping| {
        let [before, after] = cases.map(|cases| {
            cx.predictions.rows().pick(cases).partition(grouping.names.len(), |case| grouping.code(case))
        });
        before
            .iter()
            .zip(&after)
            .any(|(before, after)| has_one_outcome(cx, after) && !has_one_outcome(cx, before))
    })
}

fn has_one_outcome(cx: &Context, recent: &[u32]) -> bool {
    let Some((event, &last)) = cx.predictions.model.event().zip(recent.last()) else { return false };
    let outcome = event.y[last as usize];
    let run = cx.predictions.rows().pick(recent).iter().rev().take_while(|row| event.y[row.at] == outcome);
    let (cases, expected) =
        run.fold((0, 0.0), |sum, row| (sum.0 + 1, sum.1 + row.count * (outcome - event.p[row.at]).abs()));
    // The rows of one day may be sorted by outcome.
    3 * cases >= 2 * recent.len() && expected >= 20.0 && outcome.fract() == 0.0
}

/// Two or more predicted classes that used to be right now mostly turn out to be another, each a different one, as
/// when the columns or the labels are logged in a new order. A new mix of classes would draw them all to one.
fn misplaced_class(cx: &Context, cases: [&[u32]; 2]) -> Option<[usize; 2]> {
    let model = cx.predictions.model.classes()?;
    // By predicted class, the true one that most of its rows have, if it is twice as common as being right.
    let [before, after] = cases.map(|cases| {
        let rows = cx.predictions.rows().pick(cases);
        let parts = rows.partition(model.names.len(), |case| model.predicted[case]);
        let usual = |(class, cases): (usize, &Vec<u32>)| {
            let mut counts = vec![0.0; model.names.len()];
            rows.pick(cases).iter().for_each(|row| counts[model.y[row.at] as usize] += row.count);
            let most = (0..counts.len()).max_by(|&a, &b| counts[a].total_cmp(&counts[b]))?;
            (counts[most] >= FEWEST_ROWS as f64 && counts[most] > 2.0 * counts[class]).then_some(most)
        };
        parts.iter().enumerate().map(usual).collect_vec()
    });
    let moved = (0..after.len()).filter(|&class| before[class].is_none());
    let moved = moved.filter_map(|class| Some([class, after[class]?])).collect_vec();
    moved.first().copied().filter(|first| moved.iter().any(|other| other[1] != first[1]))
}

/// The recent rows start with the latest change. Without one, they are the last windows that hold a fifth of the
/// replayed rows, or fewer if an alert began later, so that calm windows do not dilute it. A shared report has
/// the same recent rows as the user's screen.
pub(super) fn first_recent(cx: &Context) -> Option<usize> {
    let windows = cx.section::<Windows>();
    let judged: Vec<usize> =
        (0..windows.all.len()).filter(|&place| windows.all[place].judged().is_some()).collect();
    if cx.is_pooled() {
        let exact = first_recent(&cx.unpooled())?;
        return judged.into_iter().find(|&place| windows.all[place].period.last_member >= exact);
    }
    let (alerts, changes) = (cx.section::<Alerts>(), cx.section::<Changes>());
    let last = *judged.last()?;
    let low_since =
        alerts.coverage[last].and(alerts.runs.iter().rposition(|&run| run == 0)).map(|place| place + 1);
    let raised = alerts.calibration[last].map(|alert| alert.since).or(low_since);
    let mut wanted = judged.iter().map(|&place| windows.all[place].rows()).sum::<u64>().div_ceil(5);
    let fifth = judged.iter().rev().find(|&&place| {
        wanted = wanted.saturating_sub(windows.all[place].rows());
        wanted == 0
    });
    let start = match (alerts.stuck().filter(|alert| alert.since <= last), changes.0.last()) {
        (Some(stuck), _) => stuck.since,
        // The early part of a drift, or of a recovery, is no guide to the present.
        (_, Some((_, change))) => {
            let since = raised.filter(|_| change.is_return).unwrap_or(0);
            change.start.max(change.end.unwrap_or(0).min(*fifth?)).max(since)
        }
        (_, None) => raised.unwrap_or(0).max(*fifth?),
    };
    // A spell of stuck scores that has ended is no guide to the present either.
    let was_stuck = |&place: &usize| {
        alerts.at(Rule::Scores, place) == Some(Severity::Critical)
            && alerts.scores[place].is_some_and(|own| own.seen.1 == place)
    };
    let spell = (start..last).rfind(was_stuck).filter(|_| alerts.stuck().is_none());
    let recent = &judged[judged.partition_point(|&place| place < spell.map_or(start, |end| end + 1))..];
    recent.get(usize::from(is_first_mixed(cx, &windows, recent))).copied()
}

/// A change may come in the middle of a window, whose earlier rows are then no guide to the present.
fn is_first_mixed(cx: &Context, windows: &Windows, recent: &[usize]) -> bool {
    let mut readings = recent.iter().filter_map(|&place| windows.all[place].judged());
    let (Some(first), Some(second)) = (readings.next(), readings.clone().next()) else { return false };
    readings.map(|own| own.rows).sum::<u64>() >= 2 * FEWEST_ROWS
        && first.gap.value.abs() < second.gap.value.abs()
        && change_p(first.gap, second.gap, widening(cx)) < LEVEL_OF_MIXING
}

/// The coverage of the model's own intervals on the recent rows, the level that they state and those rows, if it is
/// clearly more than the margin under that level.
pub fn short_intervals(cx: &Context) -> Option<(f64, f64, u64)> {
    let (found, stated) = (diagnosis(cx), given_interval(cx)?.level?.value());
    let recent = &found.as_ref().as_ref().ok()?.recent;
    let Errors::Numbers { interval_coverage: Some(held), .. } = recent.errors else { return None };
    let (_, high) = held.widened(widening(cx)).interval?;
    (high < stated - cx.get(&COVERAGE_MARGIN)).then_some((held.value, stated, recent.rows))
}

/// Only a fall counts, since ties in the scores can keep coverage above its target for good.
fn coverage_shift(cx: &Context, reference: &Reading, recent: &Reading) -> Shift {
    let floor = cx.get(&ALPHA).complement().value() - TOLERATED_SHORTFALL;
    let p_value = recent.coverage.as_ref().map_or(1.0, |coverage| widened_p(coverage.p_value, widening(cx)));
    let is_low =
        p_value < LEVEL && recent.coverage.as_ref().is_ok_and(|coverage| coverage.share.value < floor);
    let (before, after) = (reference.share_covered(), recent.share_covered());
    Shift {
        aspect: Aspect::Coverage,
        subject: None,
        before,
        after,
        psi: None,
        has_moved: is_low,
        tolerance: TOLERATED_SHORTFALL,
        p_value,
    }
}
