//! Temperature, Platt and isotonic maps, fitted on calibration sets of many sizes.

use strum::{EnumString, VariantNames};

use super::Experiment;
use super::experiment::{Simulation, menu, slider};
use super::grades::average;
use super::parts::{estimate, line, normal, says, steps, stream, tile, toss};
use super::phrases::count;
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point};
use crate::settings::key::Defaulted;
use crate::settings::{Settings, parse};
use crate::stats::calibration::Forecasts;
use crate::stats::recalibration::{Curve, Method, Score};
use crate::stats::tails::normal_quantile;
use crate::stats::{Ordered, Rows, sigmoid};
use crate::view::Panel;
use crate::view::calibration::Frame;
use crate::view::regression::marks::{estimate_at, level};

#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
enum Fault {
    Overconfident,
    Shifted,
    Bent,
}

const ROWS: Defaulted<u32> =
    Defaulted { name: "rows", default: "50", parse: parse::whole::<20, 2000>, help: "Calibration rows" };
const FAULT: Defaulted<Fault> =
    Defaulted { name: "fault", default: "overconfident", parse: parse::choice, help: "The model’s fault" };

pub const EXPERIMENT: Experiment = Experiment {
    key: "recalibrators",
    title: "Which recalibration?",
    introduction: "A simulated model has a known fault. Three methods learn a map from its probabilities to \
                   better ones: a temperature has one number to fit, Platt scaling two, and isotonic regression \
                   any rising shape.",
    training_keys: &[],
    viewing_keys: &[&ROWS, &FAULT],
    controls: |_| Vec::new(),
    recipe: &[
        "True logits are Gaussian, with a standard deviation of 1.5. The overconfident model doubles them, the \
         shifted one adds 1.2, and the bent one multiplies the positive ones by 4 and the rest by 0.3.",
        "Each size is drawn 30 times. The test loss is the log loss expected on new cases, worked out from the \
         true chances. Probabilities are kept between 0.1% and 99.9%, or one sure mistake would make it infinite.",
    ],
    start: |_| Box::new(Simulation(&[panel])),
};

const METHODS: [(Method, &str); 3] =
    [(Method::Temperature, "Temperature"), (Method::Platt, "Platt"), (Method::Isotonic, "Isotonic")];
const SIZES: [usize; 6] = [20, 50, 120, 300, 800, 2000];
const DRAWS: usize = 30;
const SPREAD: f64 = 1.5;
const LEAST_CHANCE: f64 = 0.001;

impl Fault {
    /// What the model says when the true logit is `z`.
    fn says(self, z: f64) -> Score {
        Score::from_logit(match self {
            Self::Overconfident => 2.0 * z,
            Self::Shifted => z + 1.2,
            Self::Bent => z * if z > 0.0 { 4.0 } else { 0.3 },
        })
    }
}

fn fit(settings: &Settings, rows: usize, draw: usize) -> [Curve; 3] {
    let (fault, random) = (settings.get(&FAULT), &mut stream(settings, &format!("calibration {draw}")));
    let case = |_| {
        let z = SPREAD * normal(random);
        (fault.says(z).p, toss(sigmoid(z), random))
    };
    let (p, y): (Vec<f64>, Vec<f64>) = (0..rows).map(case).unzip();
    METHODS.map(|(method, _)| {
        Curve::fit(method, Forecasts::new(&p, &y), Rows::first(rows)).expect("there are rows")
    })
}

fn panel(settings: &Settings) -> Panel {
    let (rows, fault) = (settings.get(&ROWS) as usize, settings.get(&FAULT));
    let logits: Vec<f64> = steps(0.0025, 0.9975, 199).map(|share| SPREAD * normal_quantile(share)).collect();
    let truth: Vec<f64> = logits.iter().copied().map(sigmoid).collect();
    let loss = |predict: &dyn Fn(f64) -> f64| {
        let p: Vec<f64> =
            logits.iter().map(|&z| predict(z).clamp(LEAST_CHANCE, 1.0 - LEAST_CHANCE)).collect();
        average((0..p.len()).map(|at| Forecasts::new(&p, &truth).loss(at)))
    };
    // For each method, the loss of each draw.
    let losses = |rows| -> [Vec<f64>; 3] {
        let fits: Vec<_> = (0..DRAWS).map(|draw| fit(settings, rows, draw)).collect();
        [0, 1, 2].map(|at| fits.iter().map(|curves| loss(&|z| curves[at].apply(fault.says(z)).p)).collect())
    };
    let (by_size, here, raw) = (SIZES.map(losses), losses(rows), loss(&|z| fault.says(z).p));

    let (x, y) = (Frame::UNIT.axis("The model’s probability"), Frame::UNIT.axis("After the map"));
    let mut maps = Chart::new("maps", format!("Maps fitted on one draw of {} rows", count(rows)), x, y).mark(
        line("The true map", Ink::Reference, steps(-12.0, 12.0, 480).map(|z| (fault.says(z).p, sigmoid(z)))),
    );
    let (x, y) =
        (Axis::new("Calibration rows", Format::Count).log(), Axis::new("Test log loss", Format::Score));
    let mut curves = Chart::new("test-loss", "Test loss over 30 draws", x, y)
        .mark(level("Best possible", loss(&sigmoid)))
        .mark(Mark::new(MarkKind::Upright, "", Ink::Muted, [Point::new(rows as f64, 0.0)]));
    for (at, curve) in fit(settings, rows, 0).iter().enumerate() {
        let (name, ink) = (METHODS[at].1, Ink::Series(at as u8));
        maps.marks.push(line(name, ink, steps(0.002, 0.998, 200).map(|p| (p, curve.apply(p.into()).p))));
        let points =
            SIZES.iter().zip(&by_size).map(|(&size, own)| estimate_at(size as f64, estimate(&own[at])));
        curves.marks.push(Mark::new(MarkKind::Trace, name, ink, points));
    }

    let means = here.each_ref().map(|own| estimate(own));
    let order: Vec<usize> = (0..3).ordered_by(|&a, &b| means[a].value.total_cmp(&means[b].value)).collect();
    let lead: Vec<f64> = here[order[1]].iter().zip(&here[order[0]]).map(|(next, best)| next - best).collect();
    let text = format!(
        "With {} rows, the lowest mean test loss is that of “{}”, {} “{}”.",
        count(rows),
        METHODS[order[0]].1,
        match estimate(&lead) {
            lead if lead.interval.is_none_or(|(low, _)| low <= 0.0) => "within chance of",
            lead if lead.value < 0.001 => "ahead by under 0.001 of",
            _ => "clearly ahead of",
        },
        METHODS[order[1]].1,
    );
    let advice = format!(
        "With no map the loss is {}. Ranges are 95% intervals for the mean.",
        Format::Score.show(raw)
    );
    let faults = ["Overconfident", "Shifted upwards", "Bent"];
    Panel::new("recalibrators", "Three maps, and what each costs in rows")
        .controls([slider(&ROWS, [20.0, 2000.0, 10.0], settings), menu(&FAULT, &faults, settings)])
        .charts([maps, curves])
        .tiles([0, 1, 2].map(|at| tile(METHODS[at].1, means[at], Format::Score)))
        .finding(says(text).advice(advice))
        .methods(&["temperature", "platt", "isotonic", "log-loss"])
}
