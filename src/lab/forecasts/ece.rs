//! The ECE of a perfect forecaster, summed bin by bin.

use rand::RngExt;

use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::lab::experiment::slider;
use crate::lab::parts::{binned, diagram, stream, tile, toss};
use crate::settings::key::Defaulted;
use crate::settings::{Settings, parse};
use crate::view::calibration::Frame;
use crate::view::{Panel, worked};

pub const BINS: Defaulted<u32> =
    Defaulted { name: "bins", default: "5", parse: parse::whole::<1, 50>, help: "Bins" };
pub const ROWS: Defaulted<u32> =
    Defaulted { name: "rows", default: "200", parse: parse::whole::<10, 10_000>, help: "Rows" };

pub fn panel(settings: &Settings) -> Panel {
    let random = &mut stream(settings, "perfect");
    let case = |_| {
        let chance = random.random();
        (chance, toss(chance, random))
    };
    let (p, y): (Vec<f64>, Vec<f64>) = (0..settings.get(&ROWS)).map(case).unzip();
    let (binned, frame) = (binned(&p, &y, settings.get(&BINS) as usize), Frame::UNIT);
    let mut reliability = diagram("reliability", "A perfect forecaster");
    reliability.marks.insert(0, frame.chance_band(&binned));
    let terms = binned.bins.iter().map(|bin| {
        Point::new(bin.low.midpoint(bin.high), worked::ece_term(bin, &binned))
            .width(0.9 * (bin.high - bin.low))
    });
    let (x, y) = (frame.axis("Predicted probability"), Axis::new("Weight × gap", Format::Score));
    Panel::new("ece", "The ECE, bin by bin")
        .controls([slider(&BINS, [1.0, 30.0, 1.0], settings), slider(&ROWS, [10.0, 5000.0, 10.0], settings)])
        .charts([
            reliability
                .mark(frame.trace("Observed", Ink::Accent, &binned))
                .mark(frame.sparse(Ink::Muted, &binned)),
            Chart::new("ece-terms", "What each bin adds", x, y).shape(Shape::Square).mark(Mark::new(
                MarkKind::Bars,
                "Weight × gap",
                Ink::Accent,
                terms,
            )),
        ])
        .tiles([
            tile("ECE", binned.ece(), Format::Score).term("ece"),
            tile("Expected by chance", binned.noise_mean(), Format::Score).term("noise-floor"),
        ])
        .finding(worked::ece_sum(&binned))
        .table(worked::ece_table(&binned))
        .methods(&["ece", "noise-floor"])
}
