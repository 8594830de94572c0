//! Split conformal prediction for a number, one step at a time.

use super::{ALPHA, TEST_ROWS, alpha_slider};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point};
use crate::lab::experiment::slider;
use crate::lab::learning::Data;
use crate::lab::parts::{stream, tile};
use crate::lab::worlds::Curve;
use crate::settings::key::Defaulted;
use crate::settings::{Settings, parse};
use crate::stats::conformal::Threshold;
use crate::stats::{Rows, rate, sorted_by};
use crate::view::regression::marks::level;
use crate::view::{Panel, Value, worked};

pub const ROWS: Defaulted<u32> =
    Defaulted { name: "rows", default: "39", parse: parse::whole::<4, 500>, help: "Calibration rows" };

const CURVE: Curve = Curve { noise: 0.3, noise_ratio: 1.0, gap: 0.0 };

fn residuals(data: &Data) -> Vec<f64> {
    data.x.iter().zip(&data.y).map(|(&x, y)| (y - Curve::mean(x)).abs()).collect()
}

pub fn panel(settings: &Settings) -> Panel {
    let (rows, alpha) = (settings.get(&ROWS) as usize, settings.get(&ALPHA));
    let calibration = CURVE.draw(rows, &mut stream(settings, "calibration"));
    let (scores, test) =
        (residuals(&calibration), residuals(&CURVE.draw(TEST_ROWS, &mut stream(settings, "test"))));
    let threshold = Threshold::fit(&scores, Rows::first(rows), alpha);
    let order = sorted_by(&scores, Rows::first(rows));
    let bars = |name, ink, is_own: &dyn Fn(u64) -> bool| {
        let ranked = (1..).zip(&order).filter(|(rank, _)| is_own(*rank));
        Mark::new(
            MarkKind::Bars,
            name,
            ink,
            ranked.map(|(rank, &at)| Point::new(rank as f64, scores[at as usize]).width(0.8)),
        )
    };
    let (x, y) = (Axis::new("Rank", Format::Count), Axis::new("|outcome − prediction|", Format::Number));
    let sorted = Chart::new("residuals", "The residuals, sorted", x, y)
        .mark(bars("Residuals", Ink::Muted, &|rank| rank != threshold.rank))
        .mark(bars("The one at the rank", Ink::Accent, &|rank| rank == threshold.rank))
        .mark(level("Threshold", threshold.value));
    // An infinite interval fills the chart.
    let (means, reach) = (Curve::grid().mapv(Curve::mean), threshold.value.min(3.0));
    let intervals = Curve::chart("intervals", "The intervals")
        .mark(Curve::band("Interval", Ink::Accent, means.iter().map(|mean| (mean - reach, mean + reach))))
        .mark(Curve::scatter("Calibration rows", &calibration))
        .mark(Curve::line("Prediction", Ink::Accent, means));
    let coverage = rate(Rows::first(TEST_ROWS), |at| f64::from(threshold.covers(test[at])));
    let panel = Panel::new("residuals", "From residuals to an interval")
        .controls([alpha_slider(settings), slider(&ROWS, [4.0, 200.0, 1.0], settings)])
        .charts([sorted, intervals])
        .tiles([
            tile("Rank", threshold.rank, Format::Count).detail(format!("of {rows}")),
            tile("Threshold", threshold.value, Format::Score),
            tile("Coverage of new rows", coverage, Format::Percent).term("coverage"),
        ])
        .finding(worked::rank_sum(threshold, alpha))
        .methods(&["conformal"]);
    match rows as u64 <= worked::MOST_ROWS {
        true => panel
            .table(worked::rank_table(&scores, Rows::first(rows), threshold, &|at| Value::of(at as u64 + 1))),
        false => panel,
    }
}
