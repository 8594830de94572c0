//! Coverage that holds overall and fails in a group, until each group has its own threshold.

use rand::RngExt;

use super::{ALPHA, TEST_ROWS};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point};
use crate::lab::experiment::switch;
use crate::lab::parts::{categories, mark, normal, says, stream, tile, whiskers};
use crate::lab::phrases::percent;
use crate::settings::key::Defaulted;
use crate::settings::{Settings, parse};
use crate::stats::conformal::Threshold;
use crate::stats::{Rows, rate};
use crate::view::Panel;
use crate::view::regression::marks::{level, number};

pub const MONDRIAN: Defaulted<bool> = Defaulted {
    name: "mondrian",
    default: "no",
    parse: parse::switch,
    help: "A threshold for each group (Mondrian)",
};

/// The standard deviation of the error in town and out of it, in minutes.
const NOISE: [f64; 2] = [3.0, 12.0];
/// How many deliveries of each group are drawn.
const SHOWN: [usize; 2] = [255, 45];

/// Each delivery's error, and the deliveries of each group.
fn deliveries(rows: usize, settings: &Settings, purpose: &str) -> (Vec<f64>, Vec<Vec<u32>>) {
    let random = &mut stream(settings, purpose);
    let groups: Vec<u32> = (0..rows).map(|_| random.random_bool(0.15).into()).collect();
    let errors = groups.iter().map(|&group| NOISE[group as usize] * normal(random)).collect();
    (errors, Rows::first(rows).partition(2, |at| groups[at]))
}

pub fn panel(settings: &Settings) -> Panel {
    let (alpha, (errors, groups)) = (settings.get(&ALPHA), deliveries(2000, settings, "past deliveries"));
    let (scores, all): (Vec<f64>, _) =
        (errors.iter().map(|error| error.abs()).collect(), Rows::first(errors.len()));
    let reach = [0, 1].map(|group| {
        Threshold::fit(&scores, if settings.get(&MONDRIAN) { all.pick(&groups[group]) } else { all }, alpha)
            .value
    });
    let ((errors, groups), all) = (deliveries(TEST_ROWS, settings, "new deliveries"), Rows::first(TEST_ROWS));
    let is_covered =
        |at: usize| errors[at].abs() <= reach[usize::from(groups[1].binary_search(&(at as u32)).is_ok())];
    let shares = [all, all.pick(&groups[0]), all.pick(&groups[1])]
        .map(|rows| rate(rows, |at| f64::from(is_covered(at))).expect("each group has hundreds of rows"));

    let shown = groups[0].iter().take(SHOWN[0]).chain(groups[1].iter().take(SHOWN[1]));
    let dots = |name, ink, wanted| {
        let placed = (1..).map(f64::from).zip(shown.clone().map(|&at| at as usize));
        mark(
            MarkKind::Scatter,
            name,
            ink,
            placed.filter(|(_, at)| is_covered(*at) == wanted).map(|(x, at)| (x, errors[at])),
        )
    };
    let (edge, end) = (SHOWN[0] as f64 + 0.5, (SHOWN[0] + SHOWN[1]) as f64);
    let band = [(0.0, reach[0]), (edge, reach[0]), (edge + 0.01, reach[1]), (end, reach[1])]
        .map(|(x, reach)| Point::new(x, 0.0).interval((-reach, reach)));
    let x = Axis::new("Deliveries: urban, then rural", Format::Count);
    let errors = Chart::new(
        "group-errors",
        "Errors and intervals",
        x,
        Axis::new("Minutes", Format::Number).range(-40.0, 40.0),
    )
    .mark(Mark::new(MarkKind::Band, "Interval", Ink::Accent, band))
    .mark(dots("Covered", Ink::Accent, true))
    .mark(dots("Missed", Ink::Warning, false));
    let (names, target) = (["Everyone", "Urban", "Rural"], alpha.complement().value());
    let y = Axis::new("Coverage", Format::Percent).range(0.0, 1.0);
    let coverage = Chart::new("group-coverage", "Coverage by group", categories("", &names), y)
        .mark(level("Target", target))
        .mark(whiskers("Coverage", Ink::Accent, shares));
    let text = format!(
        "Aiming at {}, the intervals cover {} of all deliveries and {} of rural ones.",
        percent(target),
        percent(shares[0].value),
        percent(shares[2].value),
    );
    let advice = format!(
        "They reach {} minutes each way in town, and {} outside it.",
        number(reach[0]),
        number(reach[1])
    );
    Panel::new("groups", "When will the parcel arrive?")
        .controls([switch(&MONDRIAN, settings)])
        .charts([errors, coverage])
        .tiles([0, 1, 2].map(|at| tile(names[at], shares[at], Format::Percent)))
        .finding(says(text).advice(advice))
        .methods(&["mondrian"])
}
