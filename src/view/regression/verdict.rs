//! The verdict on numeric predictions, and their headline figures.

use super::marks::{nominal, number, percent};
use crate::chart::Format;
use crate::predictions::Numeric;
use crate::report::Context;
use crate::report::calibration::overlap;
use crate::report::metrics::Metric;
use crate::report::regression::{
    Assessment, Flaw, Quarter, assessment, intervals, is_median, losses, overall, profiles,
};
use crate::report::uncertainty::lacks_noise;
use crate::settings::columns::LEAD;
use crate::stats::calibration::Grade;
use crate::stats::regression::{Claim, Fault, Rate, Verdict};
use crate::view::words::{BY_VALUE_ADVICE, SPIKE_ADVICE, counted, rows_would_do};
use crate::view::{Finding, Tile, Tone, Value};

/// A gap in a rate that should not pass as a mere want of rows.
const LOOKS_OFF: f64 = 0.25;

/// A few words, with no full stop.
pub fn verdict(cx: &Context, model: &Numeric) -> Finding {
    let found = assessment(cx, model);
    let overall = overall(cx, model);
    let (tone, far) =
        if overall.grade == Grade::Poor { (Tone::Critical, "far ") } else { (Tone::Warning, "") };
    let as_medians = if overall.may_be_median { ", unless they are medians" } else { "" };
    let (tone, text) = match (overall.flaw, found.verdict) {
        (Some(Flaw::Claims), Some(Verdict { fault, .. })) => {
            let spread = if is_only_of_sd(cx, model) {
                ["standard deviations are", "small", "large"]
            } else {
                ["intervals are", "narrow", "wide"]
            };
            let text = match fault {
                Fault::TooNarrow => format!("Overconfident: {} {far}too {}", spread[0], spread[1]),
                Fault::TooWide => format!("Underconfident: {} {far}too {}", spread[0], spread[2]),
                Fault::TooHigh => format!("Miscalibrated: predictions run {far}too high"),
                Fault::TooLow => format!("Miscalibrated: predictions run {far}too low"),
                Fault::HeavyTails => "Overconfident: very large errors come too often".into(),
                Fault::Mixed => "Miscalibrated: too narrow or too wide at some of the levels".into(),
                Fault::NotGaussian => {
                    "The spread is about right on average, but errors are not Gaussian".into()
                }
            };
            (tone, text)
        }
        (Some(Flaw::Backwards), _) => (tone, "The predictions run backwards".into()),
        (Some(Flaw::NoSkill), _) => (tone, "No better than the mean".into()),
        (Some(Flaw::Slope), _) => {
            let is_timid = overall.line.as_ref().is_ok_and(|line| line.slope.value > 1.0);
            (
                tone,
                format!(
                    "Miscalibrated: predictions vary too {}{as_medians}",
                    if is_timid { "little" } else { "much" }
                ),
            )
        }
        (Some(Flaw::Spike(_)), _) => (tone, "Far off at one value that many rows share".into()),
        (Some(Flaw::ByValue(_)), _) => (tone, "Biased value by value".into()),
        (Some(Flaw::End(_, is_highest)), _) => {
            (tone, format!("Far off for its {} predictions", end_word(is_highest)))
        }
        (Some(Flaw::Curve | Flaw::Small(_)), _) => (tone, "Biased at some levels of the prediction".into()),
        (Some(Flaw::Part(Quarter::End(name), _)), _) => {
            (tone, format!("Coverage is far too low for its {name}"))
        }
        (Some(Flaw::Part(Quarter::OfPrediction(_), _)), _) => {
            (tone, "Miscalibrated at some levels of the prediction".into())
        }
        (Some(Flaw::Part(Quarter::OfWidth(_), claim)), _) if !overall.do_widths_cross => (
            tone,
            format!(
                "Miscalibrated: some intervals are too {}",
                if claim.rate().gap() > 0.0 { "wide" } else { "narrow" }
            ),
        ),
        (Some(Flaw::Part(Quarter::OfWidth(_), _)), _) => {
            (tone, "Miscalibrated: some intervals are too wide, and others too narrow".into())
        }
        (Some(_), _) => {
            let is_low = found.mean_shift.as_ref().is_ok_and(|shift| shift.value > 0.0);

            (tone, format!("Biased: predictions run too {}{as_medians}", if is_low { "low" } else { "high" }))
        }
        (None, None) if model.interval.is_some() => {
            (Tone::Neutral, "Intervals with no stated level to judge them by".into())
        }
        _ if overall.wild == 1 => (Tone::Neutral, "Cannot tell: one row makes most of the error".into()),
        _ if overall.wild > 1 => (Tone::Neutral, "Cannot tell: a few rows make most of the error".into()),
        _ if overall.grade == Grade::TooFew
            && found.widening.of_mean.max(found.widening.of_rates) > 2.0
            && !cx.predictions.roles.has(&LEAD) =>
        {
            (
                Tone::Neutral,
                "Cannot tell whether it is right overall, as rows close in time err together".into(),
            )
        }
        (None, Some(own)) if overall.grade == Grade::TooFew && own.worst.gap() > LOOKS_OFF => {
            (Tone::Neutral, "It looks far off, but too few rows are independent to be sure".into())
        }
        _ if overall.grade == Grade::TooFew => (Tone::Neutral, "Too few rows to tell".into()),
        _ if overall.is_no_better => {
            (Tone::Neutral, "No clear fault, but little or no better than the mean".into())
        }
        (None, None) => (Tone::Good, "No clear bias overall".into()),
        _ if let Some(side) = lopsided(&found) => {
            (Tone::Neutral, format!("The intervals hold their stated share, but most misses lie {side} them"))
        }
        (None, Some(own)) if overcovers_by_ties(cx, own) => {
            (Tone::Good, "The intervals hold at least their stated share overall".into())
        }
        _ if overall.grade == Grade::Good => (Tone::Good, "Calibrated, as far as these rows can show".into()),
        _ => (Tone::Good, "Well calibrated overall".into()),
    };
    let scope = few_dates(cx, model).map(|dates| format!(", on just {}", counted(dates as u64, "date")));
    Finding::new(tone, text + &scope.unwrap_or_default())
}

/// Whether the fault is in the standard deviations, beside intervals or quantiles that show none.
fn is_only_of_sd(cx: &Context, model: &Numeric) -> bool {
    let found = assessment(cx, model);
    overall(cx, model).flaw == Some(Flaw::Claims) && !found.do_bounds_fail && !found.curves.stated.is_empty()
}

/// The side of a single interval on which over three quarters of the misses lie.
fn lopsided(found: &Assessment) -> Option<&'static str> {
    let [low, high] = &found.curves.stated[..] else { return None };
    let (below, above) = (low.strict, 1.0 - high.observed.value);
    match () {
        () if low.observed.value < above / 3.0 => Some("above"),
        () if 1.0 - high.strict < below / 3.0 => Some("below"),
        () => None,
    }
}

fn end_word(is_highest: bool) -> &'static str {
    if is_highest { "highest" } else { "lowest" }
}

/// For a fault that a shock to all the series could account for.
fn few_dates(cx: &Context, model: &Numeric) -> Option<usize> {
    matches!(overall(cx, model).flaw?, Flaw::Claims | Flaw::Bias).then_some(())?;
    (*overlap(cx)).as_ref()?.few_dates()
}

/// Outcomes that lie on a bound, as counts do, leave open whether such intervals are wider than they need be.
fn overcovers_by_ties(cx: &Context, verdict: Verdict) -> bool {
    matches!(verdict.worst, Claim::Interval(rate) if rate.gap() == 0.0 && rate.observed.value > rate.nominal + 2.0 * cx.limits().excellent)
}

/// The numbers behind the verdict, in a sentence or two.
pub(super) fn evidence(cx: &Context, model: &Numeric) -> String {
    let found = assessment(cx, model);
    let given = intervals(cx, model);
    let holds = |rate: Rate| {
        let without_ties = format!(", or {} without those on a bound", percent(rate.strict));
        let ties = if rate.observed.value - rate.strict > cx.limits().excellent { &without_ties } else { "" };
        format!(
            "The {} intervals hold {} of outcomes{ties}.",
            nominal(rate.nominal),
            percent(rate.observed.value)
        )
    };
    let own = (*given).as_ref().and_then(|given| match given.rate {
        Some(rate) => Some(holds(rate)),
        None => {
            Some(format!("The intervals hold {} of outcomes.", percent(given.coverage.as_ref().ok()?.value)))
        }
    });
    let is_own = |rate: Rate| {
        let level = (*given).as_ref().and_then(|given| given.level);
        level.is_some_and(|level| (level.value() - rate.nominal).abs() < 1e-9)
    };
    let is_of_sd = is_only_of_sd(cx, model);
    let says = |claim: Claim| match claim {
        Claim::Interval(rate) if is_of_sd => format!(
            "The {} intervals that the standard deviations imply hold {} of outcomes.",
            nominal(rate.nominal),
            percent(rate.observed.value)
        ),
        Claim::Interval(rate) => holds(rate),
        Claim::Quantile(rate) => format!(
            "The {} quantiles have {} of outcomes at or under them.",
            nominal(rate.nominal),
            percent(rate.observed.value)
        ),
    };
    let overall = overall(cx, model);
    let worst = match (overall.flaw, &overall.line) {
        (Some(Flaw::Spike(_) | Flaw::End(..) | Flaw::Part(Quarter::End(_), _)), _) if cx.is_pooled() => {
            Some("Its figures could give single rows away.".into())
        }
        (Some(Flaw::Part(_, claim)), _) if cx.is_too_few(claim.rate().size.round() as u64) => {
            Some("The fault is largest in a part of the rows that is too small to share.".into())
        }
        (Some(Flaw::Part(part, claim)), _) => Some(format!(
            "Among the {}, t{}{}",
            match part {
                Quarter::End(name) => name.into(),
                Quarter::OfPrediction(at) =>
                    format!("{} predictions", ["lowest", "low to middle", "middle to high", "highest"][at]),
                Quarter::OfWidth(at) =>
                    format!("{} intervals", ["narrowest", "fairly narrow", "fairly wide", "widest"][at]),
            },
            &says(claim)[1..],
            if claims_fail(&found) { "" } else { " The test of all the rows together does not show it." }
        )),

        (Some(Flaw::ByValue(error)), _) => Some(format!(
            "Rows with the same prediction are off together, by about {} on average.",
            number(error)
        )),
        (Some(Flaw::Spike(part)), _) => Some(format!(
            "In the {} where the model predicts exactly {}, outcomes average {}.",
            counted(part.rows, "row"),
            number(part.at),
            number(part.at + part.seen.value)
        )),
        (Some(Flaw::End(part, is_highest)), _) => Some(format!(
            "In the {} with the {} predictions, the model predicts {} on average, and outcomes average {}.",
            counted(part.rows, "row"),
            end_word(is_highest),
            number(part.at),
            number(part.at + part.seen.value)
        )),
        (Some(flaw @ (Flaw::Curve | Flaw::Small(_))), _) => {
            let profiles = profiles(cx, model);
            let worst = match flaw {
                Flaw::Small(place) => profiles.residuals.get(place),
                _ => {
                    profiles.residuals.iter().max_by(|a, b| a.seen.value.abs().total_cmp(&b.seen.value.abs()))
                }
            };
            worst.map(|part| {
                format!(
                    "Where the model predicts {}, outcomes average {}.",
                    number(part.at),
                    number(part.at + part.seen.value)
                )
            })
        }
        (Some(Flaw::Backwards | Flaw::NoSkill | Flaw::Slope), Ok(line)) => Some(format!(
            "Outcomes move by {} for each unit of prediction, where they should move by 1.",
            number(line.slope.value)
        )),
        _ => (found.verdict.map(|verdict| verdict.worst))
            .filter(|claim| !matches!(claim, Claim::Interval(rate) if is_own(*rate)))
            .map(says),
    };
    let bias = (overall.flaw == Some(Flaw::Bias) || (worst.is_none() && own.is_none()))
        .then(|| bias_sentence(&found));
    let base = overall
        .is_no_better
        .then(|| "Always predicting the mean outcome would do about as well, or better.".into());
    let own = own.filter(|_| claims_fail(&found) || !matches!(overall.flaw, Some(Flaw::Part(..))));
    let shock = few_dates(cx, model)
        .map(|_| "On so few dates, a surprise that all the series shared looks the same as a fault.".into());
    [worst, bias, own, base, shock].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn claims_fail(found: &Assessment) -> bool {
    found.verdict.is_some_and(|verdict| verdict.grade >= Grade::Miscalibrated)
}

/// Where no fault is found: what the rows rule out, or how many would do.
pub(super) fn tested(cx: &Context, model: &Numeric) -> String {
    let (overall, claims) = (overall(cx, model), assessment(cx, model).verdict);
    if overall.wild > 0 {
        return "Check the largest errors for slips. If they are real, outcomes this skewed need many more rows.".into();
    }
    if overall.grade == Grade::TooFew {
        return rows_would_do(overall.clearance.and_then(|own| own.rows_needed(cx.predictions.rows_used())));
    }
    let levels = claims.map(|verdict| {
        let gap = percent(
            2.0 * if model.inner_quantiles().is_empty() && model.sd.is_none() {
                verdict.clearance.tolerance
            } else {
                cx.limits().excellent
            },
        );
        let tested = if model.inner_quantiles().is_empty() && model.sd.is_none() {
            "the coverage"
        } else {
            "each stated level"
        };
        let rate = verdict.worst.rate();
        let has_ties = rate.observed.value - rate.strict > cx.limits().excellent;
        let ties = match lopsided(&assessment(cx, model)) {
   _ if has_ties => " Outcomes that lie exactly on a bound may count on either side, so narrower intervals might do too.",
   Some("above") => " If the intervals are meant to be central, they sit too low.",
   Some(_) => " If the intervals are meant to be central, they sit too high.",
   _ => "",
 };
        let fault = if overcovers_by_ties(cx, verdict) { "shortfall" } else { "gap" };
format!("Tests of {tested} rule out a {fault} over {gap}, and find no fault along the prediction.{ties}")
    });
    let means = overall.mean_bound.map(|bound| {
        format!(
            "Tests of the mean and the slope rule out an error in either over {} of the RMSE, and find no large bend.",
            percent(bound)
        )
    });
    levels.into_iter().chain(means).collect::<Vec<_>>().join(" ")
}

/// What to do about a bad verdict when no simple fix is recommended.
pub(super) fn remedy(cx: &Context, model: &Numeric) -> &'static str {
    let flaw = overall(cx, model).flaw;
    match assessment(cx, model).verdict.map(|verdict| verdict.fault).filter(|_| flaw == Some(Flaw::Claims)) {
        _ if crate::report::regression::would_spoil_the_rest(cx, model) => {
            "One group makes the bias, so a shift for everyone would spoil the other rows."
        }
        None if matches!(flaw, Some(Flaw::Backwards | Flaw::NoSkill)) => {
            "Check the sign of the predictions, and how outcomes were joined to them."
        }
        None if flaw == Some(Flaw::Slope) && !overall(cx, model).may_be_median => {
            "The predictions are on the wrong scale, and a few extreme ones can make it so. See in the Recalibrate tab whether a straight line helps."
        }
        None if matches!(flaw, Some(Flaw::Spike(_))) => SPIKE_ADVICE,
        None if matches!(flaw, Some(Flaw::ByValue(_))) => BY_VALUE_ADVICE,
        None if matches!(flaw, Some(Flaw::End(..))) => {
            "Do not act on the most extreme predictions as they stand. The model may be reaching beyond its training data there."
        }
        None if matches!(flaw, Some(Flaw::Curve | Flaw::Small(_))) => {
            "No shift or straight line mends that. The model may lack a curved term, or the outcome a transformation."
        }
        None if matches!(flaw, Some(Flaw::Part(Quarter::OfWidth(_), _)))
            && !overall(cx, model).do_widths_cross =>
        {
            "Do not take the stated levels at face value. A scale for the widths may mend them."
        }
        None if !matches!(flaw, Some(Flaw::Bias | Flaw::Slope)) => {
            "The fault differs from row to row, so one shift or scale for all of them will not do."
        }
        None if overall(cx, model).may_be_median => {
            "Half of the outcomes lie on each side, so as medians of a skewed outcome they need no fix. If they \
             are meant as means, add the mean gap to each."
        }
        Some(Fault::TooNarrow) if lacks_noise(&cx.predictions) => {
            "With no variance for each member, the spread is only their disagreement and leaves out the \
             noise. Add their variances, or use conformal intervals."
        }
        Some(Fault::NotGaussian | Fault::HeavyTails) => {
            "Intervals of so many standard deviations will not hold their stated share. Conformal intervals \
             assume no shape."
        }
        Some(_) => {
            "Do not take the stated levels at face value. Conformal intervals hold the share that you choose."
        }
        None if crate::report::regression::shifts_below_zero(cx, model) => {
            "The gap is not the same at every size: adding it to every prediction would make some negative."
        }
        None => {
            "Adding the mean gap to every prediction removes the bias on average. See in the Recalibrate tab whether that helps."
        }
    }
}

/// For errors that persist over time.
pub(super) fn persistence(cx: &Context, model: &Numeric) -> Option<Finding> {
    let widening = assessment(cx, model).widening;
    let factor = Some(widening.of_mean.max(widening.of_rates)).filter(|&factor| factor > 1.0)?;
    let rows = Format::Count.show(cx.predictions.rows_used() as f64);
    let text = format!(
        "Rows that are close in time have similar errors, so the {rows} rows tell about as much as {} \
         independent ones.",
        Format::Count.show((cx.predictions.rows().effective_size() / factor.powi(2)).max(1.0))
    );
    let advice = format!(
        "The verdict and the tests of groups allow for this. The margins of error on single figures do not, and \
         should be up to {factor:.1} times as wide."
    );
    // The errors of forecasts several steps ahead overlap, however good they are.
    let tone = if cx.predictions.roles.has(&LEAD) { Tone::Neutral } else { Tone::Warning };
    Some(Finding::new(tone, text).advice(advice))
}

pub(super) fn bias_sentence(found: &Assessment) -> String {
    let (Ok(shift), Ok(error)) = (&found.mean_shift, &found.rmse) else { return String::new() };
    let side = if shift.value < 0.0 { "below" } else { "above" };
    let (gap, error) = (number(shift.value.abs()), number(error.value));
    format!("Outcomes average {gap} {side} the predictions, while a typical error (RMSE) is {error}.")
}

/// The model's own intervals, then its error and its bias.
pub(super) fn tiles(cx: &Context, model: &Numeric) -> Vec<Tile> {
    let found = assessment(cx, model);
    let mut tiles = Vec::new();
    if let Some(given) = &*intervals(cx, model) {
        let stated = given
            .level
            .map_or("level not stated".into(), |level| format!("stated: {}", nominal(level.value())));
        let is_off = claims_fail(&found)
            && given.rate.is_some_and(|rate| rate.matters(cx.limits().excellent) && rate.p_value() < 0.05);
        let tile = Tile::new("Interval coverage", Value::of(&given.coverage), Format::Percent)
            .detail(format!("{stated} · mean width {}", Value::of(&given.width).show(Format::Number)))
            .tone(if is_off { verdict(cx, model).tone } else { Tone::Neutral });
        tiles.push(tile.term("coverage"));
    }
    if model.mean.is_some() {
        tiles.push(Tile::new("RMSE", Value::of(&found.rmse), Format::Number).term("point-error"));
    }
    if model.mean.is_some() && !is_median(model) {
        let tile = Tile::new("Mean gap", Value::of(&found.mean_shift), Format::Number)
            .detail("outcome − prediction");
        tiles.push(
            tile.tone(if overall(cx, model).is_biased { Tone::Warning } else { Tone::Neutral })
                .term("mean-consistency"),
        );
    }
    tiles
}

/// Every loss that the columns allow.
pub(super) fn loss_tiles(cx: &Context) -> Vec<Tile> {
    let losses = losses(cx);
    let tile =
        |(loss, value): (Metric, _)| Tile::new(loss.label, Value::of(value), loss.format).term(loss.term);
    losses.iter().filter(|(_, value)| value.is_ok()).map(tile).collect()
}
