//! Assessing predictions of a number.

use std::cell::OnceCell;

use super::TOLERATED_SHORTFALL;
use super::assessment::{Assessment, Detail, Examiner, Fault, Standing};
use super::layout::GroupIndex;
use crate::predictions::{Numeric, Quantile};
use crate::report::Context;
use crate::report::regression::{Bounds, centre, is_median};
use crate::stats::regression::Line;
use crate::stats::subgroups::{bias_p, shortfall_p};
use crate::stats::tails::{Z_95, normal_above, normal_quantile};
use crate::stats::{Check, Difference, Estimate, Level, Rows, StatResult, mean, mean_with_interval, rate};
use crate::table::Values;

/// A mean error matters above this many standard deviations of all the errors.
const TOLERATED_BIAS: f64 = 0.1;
/// The same size of error for a quantile, as a share of outcomes on the wrong side of it.
const TOLERATED_IMBALANCE: f64 = 0.04;
/// A group is too small when it cannot rule out a mean error of this many.
const SERIOUS_BIAS: f64 = 0.5;
/// Or when its coverage is this far short, and that could still be chance.
const SERIOUS_SHORTFALL: f64 = 0.15;
/// Groups' slopes are tested where that of all the rows is over this.
const LEAST_SLOPE: f64 = 0.6;
/// A slope that is surely off by this is a fault, if it moves the predictions by this share of the error that a line leaves.
const LEAST_TILT: f64 = 0.15;
const TOLERATED_TILT: f64 = 0.25;
/// The share of the level that this test, and that of the width, each have besides.
const SHARE_OF_SLOPE: f64 = 0.02;
/// As a share of the misses that the level allows.
const FEW_MISSES: f64 = 0.15;
const FEWEST_FOR_SCALE: usize = 100;
const MARGIN_OF_SCALE: f64 = 4.0;
const FEWEST_FOR_SLOPE: usize = 30;
const ROWS_FOR_SLOPE: usize = 10_000;

pub(super) struct Numbers<'a> {
    model: &'a Numeric,
    rows: Rows<'a>,
    centre: Values,
    bounds: Option<Bounds>,
    bias: f64,
    variance: f64,
    coverage: f64,
    /// With skewed outcomes a perfect median has a mean error, and the middle of an interval promises nothing.
    has_mean: bool,
    slope: f64,
    line: OnceCell<Option<Line>>,
    /// Those that no interval tests, with the shares of outcomes above and below each.
    quantiles: Vec<(&'a Quantile, [f64; 2])>,
}

/// One test of a group.
struct GroupTest {
    fault: Fault,
    check: Check,
    /// The p-value against all rows together; 1 if the group is no worse.
    own_p_value: f64,
    evidence: f64,
}

impl<'a> Numbers<'a> {
    pub(super) fn new(cx: &Context, model: &'a Numeric, rows: Rows<'a>) -> StatResult<Self> {
        let (centre, bounds) = (centre(model), Bounds::of(cx, model));
        let (inner, has_mean) = (model.inner_quantiles(), model.mean.is_some() && !is_median(model));
        let is_tested = |(at, own): &(usize, &Quantile)| match own.level.value() {
            0.5 => !has_mean,
            _ => bounds.is_none() && model.draws.is_none() && [0, inner.len() - 1].contains(at),
        };
        let quantiles = inner
            .iter()
            .enumerate()
            .filter(is_tested)
            .filter_map(|(_, own)| Some((own, shares_beyond(model, own, rows)?)))
            .collect();
        let slope = model.mean.as_ref().map_or(0.0, |point| rough_slope(&model.y, point, rows));
        let mut this = Self {
            model,
            rows,
            centre,
            bounds,
            bias: 0.0,
            variance: 0.0,
            coverage: 0.0,
            has_mean,
            slope,
            line: OnceCell::new(),
            quantiles,
        };
        this.bias = mean(rows, |at| this.residual(at))?;
        this.variance = mean(rows, |at| (this.residual(at) - this.bias).powi(2))?;
        this.coverage = mean(rows, |at| f64::from(this.is_covered(at)))?;

        Ok(this)
    }

    fn residual(&self, at: usize) -> f64 {
        self.model.y[at] - self.centre[at]
    }

    fn is_covered(&self, at: usize) -> bool {
        self.bounds.as_ref().is_some_and(|bounds| bounds.covers(at, self.model.y[at]))
    }

    /// The sign test, or its like at another level. Outcomes equal to the quantile count for it on both sides.
    fn try_quantile(&self, rows: Rows, (quantile, overall): &(&Quantile, [f64; 2])) -> Option<GroupTest> {
        let level = quantile.level.value();
        let (shares, allowed) = (shares_beyond(self.model, quantile, rows)?, [1.0 - level, level]);
        let side = usize::from(shares[0] - allowed[0] <= shares[1] - allowed[1]);
        let (share, allowed, usual) = (shares[side], allowed[side], overall[side].max(allowed[side]));
        let is_within = |at: usize| [1.0, -1.0][side] * (self.model.y[at] - quantile.values[at]) <= 0.0;
        let p_against = |beyond: f64| 2.0 * shortfall_p(rows, is_within, 1.0 - beyond);
        Some(GroupTest {
            fault: Fault::Quantile { level, is_too_low: side == 0, share },
            check: Check {
                effect: share,
                tolerance: allowed + TOLERATED_IMBALANCE,
                p_value: p_against(allowed),
            },
            own_p_value: if share > usual + TOLERATED_IMBALANCE / 2.0 { p_against(usual) } else { 1.0 },
            evidence: (share - usual) * (rows.effective_size() / (level * (1.0 - level))).sqrt(),
        })
    }

    /// Outcomes that follow the predictions in all the rows, and at another slope in these.
    fn try_slope(&self, rows: Rows) -> Option<GroupTest> {
        let point = self
            .model
            .mean
            .as_ref()
            .filter(|_| self.slope > LEAST_SLOPE && rows.len() >= FEWEST_FOR_SLOPE)?;
        // The middle of a few draws moves by chance alone, and a skewed outcome's median need not move with its mean.
        (self.model.draws.is_none()
            && (self.has_mean || rough_slope(&self.model.y, point, rows) < LEAST_SLOPE / 2.0))
            .then_some(())?;
        // The slope is held against whichever is nearer: 1, or that of all the rows.
        let excess = |slope: f64| (slope - slope.clamp(self.slope.min(1.0), self.slope.max(1.0))).abs();
        (excess(rough_slope(&self.model.y, point, rows)) > LEAST_TILT).then_some(())?;
        let line = Line::fit(&self.model.y, point, rows, 1.0).ok()?;
        // With skewed outcomes, a group whose highest predictions happen to meet no large one has too small an error of its own.
        let whole =
            self.line.get_or_init(|| Line::fit(&self.model.y, point, self.rows, 1.0).ok()).as_ref()?;
        let error = |line: &Line| Difference::normal(line.slope).error;
        let pooled =
            error(whole) * (self.rows.effective_size() / rows.effective_size()).sqrt() * whole.spread
                / line.spread;
        let error = error(&line).max(pooled);
        let sure = Some(excess(line.slope.value) - Z_95 * error).filter(|sure| *sure > LEAST_TILT)?;
        let p_value = line.p_value.max(2.0 * normal_above(excess(line.slope.value) / error)) / SHARE_OF_SLOPE;
        Some(GroupTest {
            fault: Fault::Slope(line.slope.value),
            check: Check { effect: sure * line.spread, tolerance: TOLERATED_TILT * line.rmse, p_value },
            own_p_value: p_value,
            evidence: -normal_quantile(p_value.clamp(f64::MIN_POSITIVE, 1.0) / 2.0),
        })
    }

    /// What a group's bias is held against: the variance of all the errors, unless its own errors are far smaller. Skewed
    /// errors make a group's own variance too small by chance, so it needs many rows, and a margin.
    fn variance_for(&self, rows: Rows, bias: f64) -> f64 {
        let is_measured = || {
            rows.len() >= FEWEST_FOR_SCALE
                && rows.iter().filter(|row| self.model.y[row.at] != 0.0).nth(FEWEST_FOR_SCALE / 2).is_some()
        };
        let own = mean(rows, |at| (self.residual(at) - bias).powi(2)).unwrap_or(self.variance);
        if own > 0.0 && MARGIN_OF_SCALE * own < self.variance && is_measured() {
            MARGIN_OF_SCALE * own
        } else {
            self.variance
        }
    }

    fn try_mean(&self, rows: Rows, bias: f64) -> GroupTest {
        let variance = self.variance_for(rows, bias);
        // The bias of all rows is in the units of the large groups.
        let usual = self.bias * (variance / self.variance.max(f64::MIN_POSITIVE)).sqrt();
        let p_against = |usual: f64| bias_p(rows, |at| self.residual(at) - usual, variance);
        let (sd, own) = (variance.sqrt(), (bias - usual).abs());
        let is_worse = bias.abs() > usual.abs() && own > TOLERATED_BIAS * sd / 2.0;
        GroupTest {
            fault: if bias > 0.0 { Fault::TooLow } else { Fault::TooHigh },
            check: Check { effect: bias.abs(), tolerance: TOLERATED_BIAS * sd, p_value: p_against(0.0) },
            own_p_value: if is_worse { p_against(usual) } else { 1.0 },
            evidence: if sd > 0.0 { own / sd * rows.effective_size().sqrt() } else { 0.0 },
        }
    }

    /// Intervals of no stated level are held to the coverage of all rows.
    fn try_coverage(&self, rows: Rows, coverage: f64) -> Option<GroupTest> {
        let target = self.bounds.as_ref()?.level.map_or(self.coverage, Level::value);
        let usual = target.min(self.coverage);
        let p_against = |target: f64| shortfall_p(rows, |at| self.is_covered(at), target);
        let variance = (usual * (1.0 - usual)).max(f64::EPSILON) / rows.effective_size();
        Some(GroupTest {
            fault: Fault::Undercovered,
            check: Check {
                effect: target - coverage,
                tolerance: TOLERATED_SHORTFALL,
                p_value: p_against(target),
            },
            own_p_value: if coverage < usual - TOLERATED_SHORTFALL / 2.0 { p_against(usual) } else { 1.0 },
            evidence: (usual - coverage) / variance.sqrt(),
        })
    }

    /// Outcomes on a bound count as misses here, since intervals for counts must often hold more than their level.
    fn try_width(&self, rows: Rows) -> Option<GroupTest> {
        let bounds = self.bounds.as_ref()?;
        let (allowed, is_missed) =
            (1.0 - bounds.level?.value(), |at: usize| bounds.margin(at, self.model.y[at]) <= 0.0);
        let misses =
            mean(rows, |at| f64::from(is_missed(at))).ok().filter(|own| *own < FEW_MISSES * allowed)?;
        let p_against = |share: f64| shortfall_p(rows, is_missed, share) / SHARE_OF_SLOPE;
        let usual = allowed.min(1.0 - self.coverage);
        Some(GroupTest {
            fault: Fault::Overcovered,
            check: Check {
                effect: allowed - misses,
                tolerance: TOLERATED_SHORTFALL,
                p_value: p_against(allowed),
            },
            own_p_value: if misses < FEW_MISSES * usual { p_against(usual) } else { 1.0 },
            // Any other fault does more harm.
            evidence: 0.0,
        })
    }

    fn is_too_few(&self, gap: Estimate, coverage: Option<Estimate>) -> bool {
        let target = self.bounds.as_ref().and_then(|own| own.level).map_or(self.coverage, Level::value);
        if coverage.is_some_and(|own| own.value < target - SERIOUS_SHORTFALL) {
            return true;
        }
        // A quantile of a tail is meant to lie off the mean.
        let usual = if self.model.mean.is_none() && self.bounds.is_none() { self.bias } else { 0.0 };
        gap.interval.is_none_or(|(low, high)| {
            (low - usual).abs().max((high - usual).abs()) > SERIOUS_BIAS * self.variance.sqrt()
        })
    }
}

/// The shares of outcomes above a quantile, and below it.
fn shares_beyond(model: &Numeric, quantile: &Quantile, rows: Rows) -> Option<[f64; 2]> {
    let share = |sign: f64| mean(rows, |at| f64::from(sign * (model.y[at] - quantile.values[at]) > 0.0)).ok();
    Some([share(1.0)?, share(-1.0)?])
}

/// In one pass over some of the rows, to see whether a line is worth fitting.
fn rough_slope(y: &[f64], point: &[f64], rows: Rows) -> f64 {
    let (first, mut sums) = (rows.iter().next().map_or(0.0, |row| point[row.at]), [0.0; 5]);
    for row in rows.iter().step_by(rows.len() / ROWS_FOR_SLOPE + 1) {
        let (x, y) = (point[row.at] - first, y[row.at] - first);
        sums.iter_mut().zip([1.0, x, y, x * x, x * y]).for_each(|(sum, term)| *sum += row.mass() * term);
    }
    let [mass, x, y, xx, xy] = sums;
    (mass * xy - x * y) / (mass * xx - x * x)
}

impl Examiner for Numbers<'_> {
    fn overall_gap(&self) -> f64 {
        self.bias
    }

    fn assess_groups(&self, layout: &GroupIndex, level: f64) -> Vec<StatResult<Assessment>> {
        layout.map(self.rows, |rows| self.assess(rows, level))
    }

    fn assess(&self, rows: Rows, level: f64) -> StatResult<Assessment> {
        let gap = mean_with_interval(rows, |at| self.residual(at))?;
        let coverage =
            self.bounds.as_ref().map(|_| rate(rows, |at| f64::from(self.is_covered(at)))).transpose()?;
        let mut tests: Vec<GroupTest> = (self.has_mean.then(|| self.try_mean(rows, gap.value)).into_iter())
            .chain(self.quantiles.iter().filter_map(|own| self.try_quantile(rows, own)))
            .chain(coverage.and_then(|coverage| self.try_coverage(rows, coverage.value)))
            .collect();
        let shares = tests.len().max(1) as f64;
        tests.extend(self.try_slope(rows).into_iter().chain(self.try_width(rows)));
        let standing = |test: &GroupTest| match () {
            _ if !test.check.fails(level / shares) => Standing::Fine,
            _ if test.own_p_value * shares < level => Standing::StandsOut,
            _ => Standing::LikeTheRest,
        };
        let worst =
            tests.iter().max_by(|a, b| standing(a).cmp(&standing(b)).then(a.evidence.total_cmp(&b.evidence)));
        let failed = worst.filter(|test| standing(test) > Standing::Fine);
        Ok(Assessment {
            rows: rows.total(),
            predicted: mean(rows, |at| self.centre[at])?,
            observed: mean(rows, |at| self.model.y[at])?.into(),
            gap,
            standing: failed.map_or(
                if self.is_too_few(gap, coverage) { Standing::TooFew } else { Standing::Fine },
                standing,
            ),
            p_value: tests.iter().map(|test| test.check.p_value * shares).fold(1.0, f64::min),
            evidence: worst.map_or(0.0, |test| test.evidence),
            detail: Detail::Numbers {
                rmse: mean(rows, |at| self.residual(at).powi(2))?.sqrt(),
                coverage,
                fault: failed.map(|test| test.fault),
            },
        })
    }
}
