//! Where the fault lies, and what each remedy mends.

use strum::{EnumString, VariantNames};

use super::{DAY, Log, WEEK, week};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point};
use crate::lab::experiment::menu;
use crate::lab::grades::average;
use crate::lab::parts::{categories, estimate, line, says, tile, whiskers};
use crate::lab::phrases::{moved, percent, score};
use crate::settings::key::Defaulted;
use crate::settings::{Settings, parse};
use crate::stats::calibration::Forecasts;
use crate::stats::recalibration::{Curve, Method};
use crate::stats::{Estimate, Rows};
use crate::view::Panel;
use crate::view::regression::marks::level;

#[derive(Clone, Copy, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Remedy {
    None,
    Threshold,
    Everyone,
    Segments,
}

pub const REMEDY: Defaulted<Remedy> =
    Defaulted { name: "remedy", default: "none", parse: parse::choice, help: "Remedy" };

/// The maps see the third week's first days, and the new threshold the rest, which no fit may have seen.
const FITTED_ON: usize = 4 * DAY;

/// The log, with the remedy's probabilities from the third week on.
fn recalibrated(log: &Log, remedy: Remedy) -> Log {
    let (all, start) = (Rows::first(log.p.len()), week(3).start);
    let curves = [false, true].map(|is_app| {
        let is_own = |at: usize| remedy == Remedy::Everyone || log.is_app[at] == is_app;
        let rows = all.filter(|at| (start..start + FITTED_ON).contains(&at) && is_own(at));
        let method =
            if matches!(remedy, Remedy::None | Remedy::Threshold) { Method::None } else { Method::Platt };
        Curve::fit(method, Forecasts::new(&log.p, &log.y), all.pick(&rows)).expect("there are rows")
    });
    let mut mended = log.clone();
    for at in start..log.p.len() {
        mended.p[at] = curves[usize::from(log.is_app[at])].apply(log.p[at].into()).p;
    }
    mended
}

/// Clicks less predictions in the fourth week, on the web and in the app.
fn gaps(log: &Log) -> [Estimate; 2] {
    [false, true].map(|is_app| {
        let own = week(4).filter(|&at| log.is_app[at] == is_app);
        estimate(&own.map(|at| log.y[at] - log.p[at]).collect::<Vec<_>>())
    })
}

pub fn panel(settings: &Settings) -> Panel {
    let (log, remedy) = (Log::new(settings), settings.get(&REMEDY));
    let (mended, old) = (recalibrated(&log, remedy), log.threshold(week(1)));
    let new =
        if remedy == Remedy::None { old } else { mended.threshold(week(3).start + FITTED_ON..week(3).end) };
    let daily = |log: &Log, number| -> Vec<(f64, f64)> {
        week(number)
            .step_by(DAY)
            .map(|start| ((start / DAY + 1) as f64, log.binned(start..start + DAY).ece()))
            .collect()
    };
    let ece = |log: &Log, number| average(daily(log, number).into_iter().map(|(_, ece)| ece));
    let coverage = |log: &Log, number, threshold| log.covered(week(number), threshold) as f64 / WEEK as f64;
    let (found, left) = (gaps(&log), gaps(&mended));

    let (x, y) = (Axis::new("Day", Format::Count), Axis::new("ECE", Format::Score).range(0.0, 0.12));
    let mut over_time = Chart::new("daily-ece", "The symptom: ECE by day", x, y)
        .mark(Mark::new(MarkKind::Upright, "Remedy starts", Ink::Reference, [Point::new(21.5, 0.0)]))
        .mark(line("As deployed", Ink::Accent, [2, 3, 4].into_iter().flat_map(|number| daily(&log, number))));
    let y = Axis::new("Clicks less predictions", Format::Points).range(-0.1, 0.2);
    let mut cause =
        Chart::new("segment-gaps", "The cause: the gap by segment", categories("", &["Web", "App"]), y)
            .mark(level("", 0.0))
            .mark(whiskers("As deployed", Ink::Accent, found));
    if remedy != Remedy::None {
        over_time.marks.push(line("With the remedy", Ink::Series(1), daily(&mended, 4)));
        cause.marks.push(whiskers("With the remedy", Ink::Series(1), left));
    }

    let (week_before, stage, threshold) = match remedy {
        Remedy::None => (2, "From the second week to the fourth", old),
        _ => (4, "With this remedy, in the fourth week", new),
    };
    let text = format!(
        "{stage}, the daily ECE {} and coverage {}.",
        moved(ece(&log, week_before), ece(&mended, 4), Format::Score, 0.01),
        moved(coverage(&log, week_before, old), coverage(&mended, 4, threshold), Format::Percent, 0.02),
    );
    let [web, app] = left.map(|gap| Format::Points.show(gap.value));
    let remedies =
        ["None", "A new conformal threshold", "Recalibrate everyone alike", "Recalibrate each segment"];
    Panel::new("diagnosis", "Symptom, cause and remedy")
        .controls([menu(&REMEDY, &remedies, settings)])
        .charts([over_time, cause])
        .tiles([
            tile("Daily ECE", ece(&mended, 4), Format::Score)
                .detail(format!("before the redesign: {}", score(ece(&log, 2)))),
            tile("Coverage", coverage(&mended, 4, threshold), Format::Percent)
                .detail(format!("before the redesign: {}", percent(coverage(&log, 2, old)))),
            tile("Largest gap in a segment", left[0].value.abs().max(left[1].value.abs()), Format::Percent),
        ])
        .finding(
            says(text)
                .advice(format!("Clicks less predictions come to {web} on the web and {app} in the app.")),
        )
        .methods(&["platt", "group-fix", "conformal"])
}
