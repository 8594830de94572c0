//! Conformal coverage needs exchangeable rows, which is less than independent ones.

use strum::{EnumString, VariantNames};

use super::Experiment;
use super::experiment::{Simulation, menu, slider};
use super::parts::{estimate, mark, normal, says, stream, tile};
use super::phrases::{count, percent};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point};
use crate::settings::key::Defaulted;
use crate::settings::{Settings, conformal, parse};
use crate::stats::Rows;
use crate::stats::conformal::Threshold;
use crate::stats::tails::normal_above;
use crate::view::regression::marks::upright;
use crate::view::{Finding, Panel, Tone};

#[derive(Clone, Copy, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
enum Case {
    Independent,
    Shared,
    Shift,
}

const CASE: Defaulted<Case> =
    Defaulted { name: "case", default: "independent", parse: parse::choice, help: "How rows are related" };
const ROWS: Defaulted<u32> =
    Defaulted { name: "rows", default: "100", parse: parse::whole::<10, 1000>, help: "Calibration rows" };

pub const EXPERIMENT: Experiment = Experiment {
    key: "exchangeability",
    title: "What the guarantee needs",
    introduction: "Simulated errors set a 90% interval, which then meets new rows. The rows can be independent, \
                   tied together by a level that they all share, or parted by a shift.",
    training_keys: &[],
    viewing_keys: &[&CASE, &ROWS],
    controls: |_| Vec::new(),
    recipe: &[
        "Each error is a level plus standard Gaussian noise. For independent rows the level is 0. A shared \
         level is drawn once for all of a draw’s rows, with a standard deviation of 1.5. After a shift, the \
         level of the new rows alone is 1.5.",
        "There are 500 draws. The coverage of each is worked out exactly from the Gaussian distribution.",
    ],
    start: |_| Box::new(Simulation(&[panel])),
};

const DRAWS: usize = 500;
const LEVEL: f64 = 1.5;

struct Draw {
    errors: Vec<f64>,
    threshold: Threshold,
    /// That of the new rows.
    level: f64,
}

impl Draw {
    fn new(settings: &Settings, number: usize) -> Self {
        let random = &mut stream(settings, &format!("draw {number}"));
        let shared = LEVEL * normal(random);
        let (before, level) = match settings.get(&CASE) {
            Case::Independent => (0.0, 0.0),
            Case::Shared => (shared, shared),
            Case::Shift => (0.0, LEVEL),
        };
        let errors: Vec<f64> = (0..settings.get(&ROWS)).map(|_| before + normal(random)).collect();
        let scores: Vec<f64> = errors.iter().map(|error| error.abs()).collect();
        let alpha = Settings::default().get(&conformal::ALPHA);
        Self { threshold: Threshold::fit(&scores, Rows::first(scores.len()), alpha), errors, level }
    }

    fn coverage(&self) -> f64 {
        normal_above(-self.threshold.value - self.level) - normal_above(self.threshold.value - self.level)
    }

    fn chart(&self, settings: &Settings) -> Chart {
        let (rows, reach, random) =
            (self.errors.len() as f64, self.threshold.value, &mut stream(settings, "new"));
        let old = (1..).map(f64::from).zip(self.errors.iter().copied());
        let new = old.clone().map(|(row, _)| (rows + row, self.level + normal(random)));
        let band = [0.0, 2.0 * rows].map(|row| Point::new(row, 0.0).interval((-reach, reach)));
        let y = Axis::new("Error", Format::Number).range(-6.0, 6.0);
        Chart::new("one-draw", "One draw", Axis::new("Row", Format::Count), y)
            .mark(Mark::new(MarkKind::Band, "Interval", Ink::Accent, band))
            .mark(mark(MarkKind::Scatter, "Calibration rows", Ink::Accent, old))
            .mark(mark(MarkKind::Scatter, "New rows", Ink::Series(1), new))
    }
}

fn histogram(coverages: &[f64], promised: f64) -> Chart {
    const BINS: usize = 80;
    let mut seen = [0.0; BINS];
    for coverage in coverages {
        seen[((coverage * BINS as f64) as usize).min(BINS - 1)] += 1.0;
    }
    let width = 1.0 / BINS as f64;
    let bars = (0..BINS).filter(|&bin| seen[bin] > 0.0);
    let bars = bars.map(|bin| Point::new((bin as f64 + 0.5) * width, seen[bin]).width(width));
    let x = Axis::new("Coverage", Format::Percent)
        .range(coverages.iter().copied().fold(0.4, f64::min) - width, 1.0);
    Chart::new("coverages", "Coverage in 500 draws", x, Axis::new("Draws", Format::Count))
        .mark(Mark::new(MarkKind::Bars, "Draws", Ink::Accent, bars))
        .mark(upright("Promised on average", promised))
}

fn panel(settings: &Settings) -> Panel {
    let first = Draw::new(settings, 0);
    let coverages: Vec<f64> = (0..DRAWS).map(|number| Draw::new(settings, number).coverage()).collect();
    let Threshold { rank, rows, .. } = first.threshold;
    let (found, promised) = (estimate(&coverages), rank as f64 / (rows + 1) as f64);
    // Twice the interval, so that chance alone is all but never called a failure.
    let falls_short = found.widened(2.0).interval.is_some_and(|(_, high)| high < promised);
    let text = format!(
        "With {} calibration rows, coverage averages {}: {} the promised {}.",
        count(rows as usize),
        percent(found.value),
        if falls_short { "clearly short of" } else { "in line with" },
        percent(promised),
    );
    let advice = match settings.get(&CASE) {
        Case::Independent => "Any row is as likely as any other to have the largest error.",
        Case::Shared => {
            "One row tells you about the next, but their order tells you nothing: they are exchangeable."
        }
        Case::Shift => "These rows are independent, but their order matters: they are not exchangeable.",
    };
    let cases = ["Independent", "A level shared by all", "A shift after calibration"];
    Panel::new("exchangeability", "Three ways for rows to be related")
        .controls([menu(&CASE, &cases, settings), slider(&ROWS, [10.0, 1000.0, 10.0], settings)])
        .charts([first.chart(settings), histogram(&coverages, promised)])
        .tiles([
            tile("Mean coverage", found, Format::Percent).term("coverage"),
            tile("Promised", promised, Format::Percent).detail(format!("{rank} ÷ ({rows} + 1)")),
        ])
        .finding(Finding {
            tone: if falls_short { Tone::Warning } else { Tone::Neutral },
            ..says(text).advice(advice)
        })
        .methods(&["conformal", "coverage"])
}
