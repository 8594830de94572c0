//! The shift that puts a share q of outcomes under the prediction, which also minimises the pinball loss.

use rand::RngExt;
use rand_distr::Exp1;

use super::{ROWS, ROWS_SLIDER};
use crate::chart::{Axis, Chart, Format, Ink, MarkKind};
use crate::lab::experiment::{between, slider};
use crate::lab::grades::average;
use crate::lab::parts::{line, mark, says, steps, stream, tile};
use crate::lab::phrases::{count, moved, percent};
use crate::settings::key::Defaulted;
use crate::settings::{Settings, parse};
use crate::stats::regression::{pinball, quantile_shift};
use crate::stats::{Level, Rows};
use crate::view::Panel;
use crate::view::regression::marks::level;

pub const QUANTILE: Defaulted<Level> = Defaulted {
    name: "q",
    default: "0.9",
    parse: |text| between(text, 0.05, 0.95).and_then(|_| parse::level(text)),
    help: "Quantile, q",
};

pub fn panel(settings: &Settings) -> Panel {
    let (rows, q) = (settings.get(&ROWS) as usize, settings.get(&QUANTILE));
    let random = &mut stream(settings, "quantile");
    let residuals: Vec<f64> = (0..rows).map(|_| random.sample::<f64, _>(Exp1) - 1.0).collect();
    let shift = quantile_shift(&residuals, &vec![0.0; rows], q, Rows::first(rows)).expect("there are rows");
    let under = |shift: f64| average(residuals.iter().map(|&residual| f64::from(residual <= shift)));
    let loss = |shift: f64| average(residuals.iter().map(|residual| pinball(q.value(), residual - shift)));
    let chart = |id, title, y, figure: &dyn Fn(f64) -> f64| {
        Chart::new(id, title, Axis::new("Shift", Format::Number), y)
            .mark(line("", Ink::Accent, steps(-1.2, 3_f64.max(shift), 140).map(|at| (at, figure(at)))))
            .mark(mark(MarkKind::Dots, "As given", Ink::Muted, [(0.0, figure(0.0))]))
            .mark(mark(MarkKind::Dots, "Shifted", Ink::Series(1), [(shift, figure(shift))]))
    };
    let share = Axis::new("Share of outcomes", Format::Percent).range(0.0, 1.0);
    let text = format!(
        "As given, {} of {} outcomes lie at or under the prediction. A shift of {} makes that {}.",
        percent(under(0.0)),
        count(rows),
        Format::Signed.show(shift),
        percent(under(shift)),
    );
    let advice = format!(
        "The pinball loss {}, and no other shift gives less on these rows.",
        moved(loss(0.0), loss(shift), Format::Score, 0.0)
    );
    Panel::new("quantile", "Make a quantile right")
        .controls([slider(&QUANTILE, [0.05, 0.95, 0.05], settings), slider(&ROWS, ROWS_SLIDER, settings)])
        .charts([
            chart("share-under", "Outcomes under the prediction", share, &under).mark(level("q", q.value())),
            chart("pinball", "The pinball loss at every shift", Axis::new("Loss", Format::Score), &loss),
        ])
        .tiles([
            tile("Shift", shift, Format::Signed),
            tile("Share under", under(shift), Format::Percent)
                .detail(format!("as given: {}", percent(under(0.0)))),
            tile("Pinball loss", loss(shift), Format::Score).term("pinball"),
        ])
        .finding(says(text).advice(advice))
        .methods(&["quantile-consistency", "pinball"])
}
