//! One chart for each kind of mark and scale.

use plumbline::chart::MarkKind::*;
use plumbline::chart::{Axis, Chart, Format, Ink, Mark, Point, Shape, Tone};

pub const MARCH_1_2026: f64 = 1_772_323_200.0;

fn along(count: u32, point: impl Fn(f64) -> Point) -> Vec<Point> {
    (0..count).map(|n| point(f64::from(n))).collect()
}

pub fn reliability() -> Chart {
    let share = |label| Axis::new(label, Format::Percent).range(0.0, 1.0);
    let middle = |n: f64| (n + 0.5) / 10.0;
    let observed = along(10, |n| {
        let tone = if n == 6.0 { Tone::Warning } else { Tone::Neutral };
        Point::new(middle(n), middle(n).powf(1.4)).rows(100).tone(tone)
    });
    let chance =
        along(10, |n| Point::new(middle(n), middle(n)).interval((middle(n) - 0.08, middle(n) + 0.08)));
    let histogram = along(20, |n| Point::new((n + 0.5) / 20.0, 9000.0 / (n + 1.0)));
    Chart::new("reliability", "Reliability", share("Predicted"), share("Observed"))
        .shape(Shape::Square)
        .mark(Mark::new(Band, "By chance", Ink::Muted, chance))
        .mark(Mark::new(Line, "Perfect", Ink::Reference, along(2, |n| Point::new(n, n))))
        .mark(Mark::new(Trace, "Model", Ink::Accent, observed))
        .strip(Axis::new("Rows", Format::Count), vec![Mark::new(Bars, "Rows", Ink::Muted, histogram)])
}

pub fn groups() -> Chart {
    let names =
        ["age 18 to 25 and income low", "north", "a_very_long_name_without_any_space_in_it_2", "南部"];
    let y = Axis::categories("Group", names.map(String::from).to_vec());
    let dot = |n: f64| Point::new(0.93 - 0.05 * n, n).interval((0.9 - 0.05 * n, 0.96 - 0.05 * n));
    Chart::new("groups", "Coverage by group", Axis::new("Coverage", Format::Percent), y)
        .mark(Mark::new(
            Band,
            "Expected",
            Ink::Muted,
            along(4, |n| Point::new(0.9, n).interval((0.87, 0.93))),
        ))
        .mark(Mark::new(Upright, "Target", Ink::Reference, [Point::new(0.9, 0.0)]))
        .mark(Mark::new(Dots, "Coverage", Ink::Accent, along(3, dot)))
        .mark(Mark::new(Dots, "Coverage", Ink::Accent, [dot(3.0).tone(Tone::Critical)]))
}

pub fn history(days: u32) -> Chart {
    let axes = (Axis::new("", Format::Date), Axis::new("ECE", Format::Score));
    let series = |k: u8| {
        let ece = |n: f64| 0.02 + 0.01 * f64::from(k) + 0.004 * (n / 4.0).sin();
        let point =
            |n: f64| Point { after_gap: n == 40.0, ..Point::new(MARCH_1_2026 + 86_400.0 * n, ece(n)) };
        Mark::new(
            if k == 0 { Steps } else { Line },
            format!("Method {k}"),
            Ink::Series(k),
            along(days, point),
        )
    };
    let chart = Chart::new("history", "Over time", axes.0, axes.1).shape(Shape::Wide);
    (0..5).map(series).fold(chart, Chart::mark).mark(Mark::new(
        Level,
        "Limit",
        Ink::Warning,
        [Point::new(0.0, 0.07)],
    ))
}

pub fn bars() -> Chart {
    let x = Axis::categories("Method", ["none", "temperature", "per-group Platt"].map(String::from).to_vec());
    let bars = |k: u8| along(3, move |n| Point::new(n, 0.05 - 0.03 * n + 0.01 * f64::from(k)));
    Chart::new("bars", "Gain", x, Axis::new("Gain", Format::Signed))
        .mark(Mark::new(Bars, "Before", Ink::Muted, bars(0)))
        .mark(Mark::new(Bars, "After", Ink::Accent, bars(1)))
}

pub fn cells() -> Chart {
    let axis =
        |label| Axis::categories(label, ["lowest quarter", "low", "high", "top"].map(String::from).to_vec());
    let cell = |n: f64| Point { value: Some((n - 6.0) / 100.0), ..Point::new(n % 4.0, (n / 4.0).floor()) };
    Chart::new("cells", "Gap", axis("Income"), axis("Age"))
        .mark(Mark::new(Cells, "Gap", Ink::Accent, along(16, cell)).format(Format::Points))
}

pub fn scatter() -> Chart {
    let point = |n: f64| Point::new(1e-4 * 1.03_f64.powf(n), 4e4 * (n * 1.7).sin() + 300.0 * n);
    Chart::new("scatter", "Rows", Axis::new("Risk", Format::Percent).log(), Axis::new("Loss", Format::Number))
        .mark(Mark::new(Scatter, "Rows", Ink::Accent, along(300, point)))
}

pub fn all() -> Vec<Chart> {
    vec![reliability(), groups(), history(90), bars(), cells(), scatter()]
}
