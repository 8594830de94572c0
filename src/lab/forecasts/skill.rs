//! Calibration is one virtue of a forecast, and skill another.

use rand::RngExt;
use strum::{EnumString, VariantNames};

use crate::chart::{Format, Ink};
use crate::lab::experiment::menu;
use crate::lab::parts::{binned, diagram, says, stream, tile, toss};
use crate::lab::phrases::{count, percent, score};
use crate::settings::key::Defaulted;
use crate::settings::{Settings, parse};
use crate::stats::{Rows, rate};
use crate::view::Panel;
use crate::view::calibration::Frame;

#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Forecaster {
    Skilled,
    Overconfident,
    Timid,
}

pub const MODEL: Defaulted<Forecaster> =
    Defaulted { name: "model", default: "skilled", parse: parse::choice, help: "The second forecaster" };

const DAYS: usize = 5000;
const BASE_RATE: f64 = 0.8;
/// What each forecaster says on each kind of day. The first says the truth.
const SAYS: [[f64; 5]; 3] =
    [[0.2, 0.4, 0.6, 0.8, 0.95], [0.05, 0.2, 0.8, 0.95, 0.99], [0.5, 0.6, 0.65, 0.7, 0.8]];
/// The kinds of day, each as often as makes the chances average the base rate.
const KINDS: [usize; 14] = [0, 1, 2, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4];
/// Enough for each thing said to have its own.
const BINS: usize = 100;

pub fn panel(settings: &Settings) -> Panel {
    let (model, random) = (settings.get(&MODEL) as usize, &mut stream(settings, "days"));
    let day = |_| {
        let kind = KINDS[random.random_range(0..KINDS.len() as u32) as usize];
        (SAYS[model][kind], toss(SAYS[0][kind], random))
    };
    let (p, y): (Vec<f64>, Vec<f64>) = (0..DAYS).map(day).unzip();
    let (constant, own) = (binned(&[BASE_RATE; DAYS], &y, BINS), binned(&p, &y, BINS));
    let given = Rows::first(DAYS).filter(|at| p[at] == BASE_RATE);
    let happened = rate(Rows::first(DAYS).pick(&given), |at| y[at]).expect("hundreds of days are given 80%");
    let names = ["Skilled", "Overconfident", "Timid"];
    let text = format!(
        "The {} forecaster said 80% on {} days, and {} of them stayed dry.",
        names[model].to_lowercase(),
        count(given.len()),
        percent(happened.value),
    );
    let advice = format!(
        "Saying 80% every day comes true {} of the time, with a Brier score that is {}.",
        percent(constant.total.observed()),
        if constant.brier() > own.brier() { "worse" } else { "no worse" },
    );
    let beside = |figure: f64| format!("always 80%: {}", score(figure));
    Panel::new("skill", "Will it stay dry?")
        .controls([menu(&MODEL, &names, settings)])
        .charts([
            diagram("no-skill", "Always says 80%").mark(Frame::UNIT.trace(
                "Observed",
                Ink::Series(1),
                &constant,
            )),
            diagram("skill", names[model]).mark(Frame::UNIT.trace("Observed", Ink::Accent, &own)),
        ])
        .tiles([
            tile("Dry, of days given 80%", happened, Format::Percent),
            tile("ECE", own.ece(), Format::Score).term("ece").detail(beside(constant.ece())),
            tile("Brier score", own.brier(), Format::Score).term("brier").detail(beside(constant.brier())),
        ])
        .finding(says(text).advice(advice))
        .methods(&["reliability", "brier"])
}
