//! Coverage and width along the stream, with a fixed threshold and with ACI.

use std::ops::Range;

use super::stream::{AFTER, BEFORE, WINDOW};
use super::{ACI, Guarantee, Replay, SHEET, SHIFT, STEP};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point};
use crate::lab::experiment::{slider, switch};
use crate::lab::parts::tile;
use crate::lab::phrases::percent;
use crate::lab::sheet::{with_download, with_opener};
use crate::settings::Settings;
use crate::view::{Finding, Panel, Tone};

/// Points of the stream between points of a line.
const STRIDE: usize = 10;
const FIXED: (&str, Ink) = ("Fixed threshold", Ink::Accent);
const ADAPTIVE: (&str, Ink) = ("ACI", Ink::Series(1));

/// A rule's name and ink, and how it fared.
type Shown<'a> = ((&'static str, Ink), &'a Replay);

pub fn panel(run: &Guarantee, settings: &Settings) -> Panel {
    let [fixed, adaptive] = run.replays(settings);
    let adaptive = settings.get(&ACI).then_some(&adaptive);
    let shown: Vec<_> =
        [(FIXED, &fixed)].into_iter().chain(adaptive.map(|replay| (ADAPTIVE, replay))).collect();
    let step = adaptive.map(|_| slider(&STEP, [0.0002, 0.03, 0.0002], settings));
    let covered = |((name, _), replay): &Shown| {
        tile(name, replay.after_shift(), Format::Percent).detail("covered after the shift")
    };
    let panel = Panel::new("stream", "Break exchangeability")
        .controls([slider(&SHIFT, [0.5, 3.0, 0.1], settings), switch(&ACI, settings)].into_iter().chain(step))
        .finding(with_opener(finding(run, settings.get(&SHIFT), &fixed, adaptive), SHEET))
        .charts([coverage(run, &shown), threshold(&shown)])
        .tiles(shown.iter().map(covered));
    with_download(panel, SHEET).methods(&["aci"])
}

/// Over three standard errors of a difference in coverage, between the two parts of the stream.
const PLAIN_CHANGE: f64 = 0.06;

fn finding(run: &Guarantee, shift: f64, fixed: &Replay, adaptive: Option<&Replay>) -> Finding {
    let (before, after) = (percent(fixed.share(BEFORE)), percent(fixed.after_shift()));
    let mut text = match shift == 1.0 {
        true => format!(
            "With no shift, the fixed threshold covers {before} of the first 1,000 points and {after} of the rest"
        ),
        false => format!(
            "The fixed threshold covers {before} before the noise is multiplied by {shift}, and {after} after"
        ),
    };
    let coverage = run.coverage_after(fixed);
    let (low, high) = coverage.distribution.band(run.alpha);
    let (side, tone) = match coverage.share.value {
        share if share < low => ("under", Tone::Warning),
        share if share > high => ("over", Tone::Neutral),
        // The range is across calibration sets, and a small one leaves room for a plain change.
        share if (share - fixed.share(BEFORE)).abs() > PLAIN_CHANGE => {
            ("a clear change, though within", Tone::Warning)
        }
        _ => ("within", Tone::Neutral),
    };
    text +=
        &format!(": {side} the usual range for exchangeable points, {} to {}.", percent(low), percent(high));
    let Some(adaptive) = adaptive else { return Finding::new(tone, text) };
    let price = match adaptive.unbounded() {
        0.0 => "and every one of its intervals there is finite".into(),
        share => format!("but {} of its intervals there are unbounded, and so say nothing", percent(share)),
    };
    Finding::new(tone, text)
        .advice(format!("ACI covers {} of the last 2,000 points, {price}.", percent(adaptive.after_shift())))
}

/// A line for each rule, of a figure over the last window.
fn along_stream(chart: Chart, shown: &[Shown], figure: fn(&Replay, Range<usize>) -> Option<f64>) -> Chart {
    let lines = shown.iter().map(|&((name, ink), replay)| {
        let point = |end: usize| Some(Point::new(end as f64, figure(replay, end - WINDOW..end)?));
        Mark::new(MarkKind::Line, name, ink, (WINDOW..=AFTER.end).step_by(STRIDE).filter_map(point))
    });
    let shift = Mark::new(MarkKind::Upright, "Shift", Ink::Muted, [Point::new(AFTER.start as f64, 0.0)]);
    lines.fold(chart, Chart::mark).mark(shift)
}

fn x_axis() -> Axis {
    Axis::new("Point of the stream", Format::Count).range(0.0, AFTER.end as f64)
}

fn coverage(run: &Guarantee, shown: &[Shown]) -> Chart {
    let target = Point::new(0.0, run.alpha.complement().value());
    let y = Axis::new("Coverage", Format::Percent);
    let chart = Chart::new("stream-coverage", "Coverage as points arrive", x_axis(), y)
        .caption(format!("The share of the last {WINDOW} points that were covered."))
        .mark(Mark::new(MarkKind::Level, "Target", Ink::Reference, [target]));
    along_stream(chart, shown, |replay, points| Some(replay.share(points)))
}

fn threshold(shown: &[Shown]) -> Chart {
    let chart = Chart::new(
        "stream-width",
        "The threshold as it moves",
        x_axis(),
        Axis::new("Threshold", Format::Number),
    )
    .caption("Intervals reach this far each way. Any that are unbounded are left out.")
    .mark(Mark::new(MarkKind::Level, "", Ink::Muted, [Point::new(0.0, 0.0)]));
    along_stream(chart, shown, |replay, points| replay.threshold(points.end - 1))
}
