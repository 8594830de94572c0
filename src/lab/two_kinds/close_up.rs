//! The votes behind the maps: dropout's passes along a line, and the members at one point.

use itertools::Itertools;

use super::{PASSES, PLANE, RATE_OF_DROPOUT, Sampler, TwoKinds, X, Y};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::lab::experiment::slider;
use crate::lab::grades::average;
use crate::lab::learning::Data;
use crate::lab::parts::{line, mark, says, steps, tile};
use crate::lab::phrases::{percent, score};
use crate::lab::worlds::Plane;
use crate::settings::Settings;
use crate::stats::uncertainty::entropy;
use crate::view::regression::marks::level;
use crate::view::{Finding, Heading, Panel, Table, TableRow, Value};

/// The x₁ of the line along which passes are drawn.
const SLICE: f64 = 0.1;

/// `so_far` stands in for the finding while the networks train.
pub fn passes(run: &TwoKinds, settings: &Settings, so_far: Option<Finding>) -> Panel {
    let places = steps(-1.0, 1.0, 100);
    let line_up = Data::from_cases(places.clone().map(|along| ([SLICE, along], 0.0)));
    let votes = run.votes(Sampler::Dropout, &line_up.x, settings);
    let spread =
        |(at, mean): (usize, &f64)| average(votes.members.iter().map(|p| (p[at] - mean).powi(2))).sqrt();
    let spreads = votes.mean.iter().enumerate().map(spread).collect_vec();
    let band = places.clone().zip(&votes.mean).zip(&spreads);
    let band = band
        .map(|((x, &mean), sd)| Point::new(x, mean).interval(((mean - sd).max(0.0), (mean + sd).min(1.0))));
    let (x, y) = (Axis::new("x₂", Format::Number), Axis::new("Probability of class 1", Format::Percent));
    let mut chart = Chart::new("passes", "Along a line that crosses the boundary", x, y.range(0.0, 1.0))
        .shape(Shape::Wide)
        .mark(Mark::new(MarkKind::Band, "One standard deviation", Ink::Accent, band));
    for (number, pass) in votes.members.iter().enumerate() {
        let name = if number == 0 { "Single passes" } else { "" };
        chart.marks.push(line(name, Ink::Muted, places.clone().zip(pass.iter().copied())));
    }
    let (typical, widest) = (average(spreads.iter().copied()), spreads.iter().copied().fold(0.0, f64::max));
    let passes = votes.members.len();
    let text = format!(
        "With {} of units silenced, {passes} passes spread by {} on average, and by {} where they differ most.",
        percent(settings.get(&RATE_OF_DROPOUT)),
        score(typical),
        score(widest),
    );
    Panel::new("passes", "One network, many passes")
        .controls([
            slider(&PASSES, [2.0, 50.0, 1.0], settings),
            slider(&RATE_OF_DROPOUT, [0.0, 0.7, 0.05], settings),
        ])
        .charts([chart.mark(line("Their mean", Ink::Accent, places.zip(votes.mean.iter().copied())))])
        .tiles([
            tile("Spread of the passes", typical, Format::Score),
            tile("Standard error of their mean", typical / (passes as f64 - 1.0).sqrt(), Format::Score),
        ])
        .finding(so_far.unwrap_or_else(|| says(text)))
}

pub fn point(run: &TwoKinds, settings: &Settings, so_far: Option<Finding>) -> Panel {
    let place = [settings.get(&X), settings.get(&Y)];
    let votes = run.votes(Sampler::Ensemble, &Data::from_cases([(place, 0.0)]).x, settings);
    let (members, mean, parts) = (votes.members.concat(), votes.mean[0], votes.parts[0]);
    let map = Plane::map("point-map", "The point, among the training data")
        .shape(Shape::Square)
        .mark(PLANE.outline());
    let map = Plane::classes(MarkKind::Scatter, &run.training).into_iter().fold(map, Chart::mark);
    let x = Axis::categories("Member", (1..=members.len()).map(|number| number.to_string()).collect());
    let y = Axis::new("Probability of class 1", Format::Percent).range(0.0, 1.0);
    let bars = Chart::new("point-members", "What each member says there", x, y)
        .shape(Shape::Square)
        .mark(mark(MarkKind::Bars, "Members", Ink::Accent, (0..).map(f64::from).zip(members.iter().copied())))
        .mark(level("Their mean", mean));
    let text = format!(
        "The members average {}, whose entropy is {}. Their own entropies average {}, which leaves {} for disagreement.",
        percent(mean),
        score(parts.total),
        score(parts.aleatoric),
        score(parts.epistemic),
    );
    let cells = |name, figure: fn(f64) -> f64| {
        TableRow::new(
            [Value::text(name)]
                .into_iter()
                .chain(members.iter().map(|&p| Value::Number((figure(p) * 1e3).round() / 1e3))),
        )
    };
    let headings = (1..=members.len()).map(|number| Heading::number(number.to_string(), Format::Score));
    let rows = [cells("Probability", |p| p), cells("Entropy", |p| entropy(&[p, 1.0 - p]))];
    let upright = Mark::new(MarkKind::Upright, "", Ink::Accent, [Point::new(place[0], 0.0)]);
    let across = Mark::new(MarkKind::Level, "", Ink::Accent, [Point::new(0.0, place[1])]);
    Panel::new("point", "The arithmetic at one point")
        .controls([&X, &Y].map(|key| slider(key, [-1.0, 1.0, 0.05], settings)))
        .charts([
            map.mark(upright).mark(across).mark(mark(
                MarkKind::Dots,
                "The point",
                Ink::Accent,
                [(place[0], place[1])],
            )),
            bars,
        ])
        .tiles([
            tile("Total entropy", parts.total, Format::Score),
            tile("Expected entropy", parts.aleatoric, Format::Score).term("aleatoric"),
            tile("Mutual information", parts.epistemic, Format::Score).term("epistemic"),
        ])
        .finding(so_far.unwrap_or_else(|| says(text)))
        .table(Table::new(
            "point",
            "Each member, in nats",
            [Heading::text("Member")].into_iter().chain(headings),
            rows,
        ))
        .methods(&["decomposition"])
}
