//! The shift that makes a mean right, what it gains, and what it leaves.

use rand::RngExt;

use super::{MOST_ROWS, ROWS, ROWS_SLIDER};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point};
use crate::lab::experiment::{between, slider};
use crate::lab::grades::average;
use crate::lab::parts::{line, mark, says, steps, stream, tile, toss};
use crate::lab::phrases::{count, score};
use crate::settings::Settings;
use crate::settings::key::Defaulted;
use crate::stats::calibration::{Forecasts, MeanConsistency};
use crate::stats::{Rows, hoeffding_reach};
use crate::view::Panel;
use crate::view::regression::marks::level;

pub const BIAS: Defaulted<f64> = Defaulted {
    name: "bias",
    default: "0.15",
    parse: |text| between(text, -0.2, 0.2),
    help: "The model’s bias",
};

pub fn panel(settings: &Settings) -> Panel {
    let (rows, bias) = (settings.get(&ROWS) as usize, settings.get(&BIAS));
    let random = &mut stream(settings, "mean");
    let case = |_| {
        let chance = random.random_range(0.2..0.8);
        (chance + bias, toss(chance, random))
    };
    let (p, y): (Vec<f64>, Vec<f64>) = (0..MOST_ROWS).map(case).unzip();
    let fit = |rows| MeanConsistency::new(Forecasts::new(&p, &y), Rows::first(rows)).expect("there are rows");
    let bound = |rows| hoeffding_reach(Rows::first(rows));
    let brier = |shift: f64| average((0..rows).map(|at| (y[at] - p[at] - shift).powi(2)));
    let (shift, rate) = (fit(rows).shift.value, average(y[..rows].iter().copied()));
    let (left, constant) = (bias + shift, rate * (1.0 - rate));

    let reach = 0.3_f64.max(1.2 * shift.abs());
    let (x, score_axis) = (Axis::new("Shift", Format::Number), Axis::new("Brier score", Format::Score));
    let parabola = Chart::new("brier-by-shift", "The Brier score at every shift", x, score_axis)
        .mark(level("One number for everyone", constant))
        .mark(line("", Ink::Accent, steps(-reach, reach, 60).map(|shift| (shift, brier(shift)))))
        .mark(mark(MarkKind::Dots, "As given", Ink::Muted, [(0.0, brier(0.0))]))
        .mark(mark(MarkKind::Dots, "Shifted by Δ", Ink::Series(1), [(shift, brier(shift))]));

    let sizes = steps(1.0, f64::from(MOST_ROWS).log10(), 60).map(|power| 10_f64.powf(power).round() as usize);
    let band = sizes.clone().map(|rows| Point::new(rows as f64, 0.0).interval((-bound(rows), bound(rows))));
    let (x, gap_axis) = (Axis::new("Rows", Format::Count).log(), Axis::new("True gap", Format::Number));
    let gaps = Chart::new("gap-by-rows", "The true gap that the shift leaves", x, gap_axis)
        .mark(Mark::new(MarkKind::Band, "Hoeffding’s bound (95%)", Ink::Muted, band))
        .mark(line("", Ink::Accent, sizes.map(|rows| (rows as f64, bias + fit(rows).shift.value))))
        .mark(mark(MarkKind::Dots, "These rows", Ink::Series(1), [(rows as f64, left)]));

    let fine = |value| Format::FineScore.show(value);
    let text = format!(
        "Adding Δ = {} to {} predictions takes the Brier score from {} to {}. The true gap left is {} Hoeffding’s bound.",
        Format::Signed.show(shift),
        count(rows),
        fine(brier(0.0)),
        fine(brier(shift)),
        if left.abs() <= bound(rows) { "inside" } else { "by rare chance outside" },
    );
    let advice = format!(
        "Giving everyone {} is just as consistent, tells no two cases apart, and scores {}.",
        score(rate),
        fine(constant)
    );
    Panel::new("mean", "Make the mean right")
        .controls([slider(&ROWS, ROWS_SLIDER, settings), slider(&BIAS, [-0.2, 0.2, 0.01], settings)])
        .charts([parabola, gaps])
        .tiles([
            tile("Shift, Δ", shift, Format::Signed),
            tile("Fall in Brier score", brier(0.0) - brier(shift), Format::FineScore)
                .detail(format!("Δ² = {}", fine(fit(rows).brier_gain()))),
            tile("True gap left", left.abs(), Format::Score),
            tile("Hoeffding’s bound", bound(rows), Format::Score),
        ])
        .finding(says(text).advice(advice))
        .methods(&["mean-shift", "brier"])
}
