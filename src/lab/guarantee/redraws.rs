//! The latest calibration set, and the coverage of all sets so far against the Beta law.

use statrs::distribution::{Beta, ContinuousCDF};

use super::{DRAWS, Guarantee, MOST_DRAWS};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point};
use crate::lab::grades::average;
use crate::lab::phrases::{count, percent, score};
use crate::lab::worlds::Curve;
use crate::view::{Action, Finding, Panel, Tone};

const BINS: usize = 36;

pub fn panel(run: &Guarantee) -> Panel {
    Panel::new("redraws", "")
        .finding(with_buttons(finding(run), run.coverages.len()))
        .charts([latest_set(run), histogram(run)])
        .methods(&["conformal", "coverage"])
}

fn finding(run: &Guarantee) -> Finding {
    let (law, target) = (run.law(), run.alpha.complement().value());
    let text = if let [only] = run.coverages[..] {
        format!(
            "This calibration set of {} points gives intervals that cover {} of the population, for a target of {}.",
            count(run.rows),
            percent(only),
            percent(target),
        )
    } else {
        format!(
            "Over {} calibration sets, coverage averaged {}, and {} of the sets fell short of {}.",
            count(run.coverages.len()),
            percent(average(run.coverages.iter().copied())),
            count(run.coverages.iter().filter(|&&coverage| coverage < target).count()),
            percent(target),
        )
    };
    Finding::new(Tone::Neutral, text).advice(format!(
        "The guarantee is about the average over sets, which in theory is {}. In theory {} of sets fall short, \
         and 19 in 20 land between {} and {}.",
        percent(law.shape_a() / (law.shape_a() + law.shape_b())),
        percent(law.cdf(target)),
        percent(law.inverse_cdf(0.025)),
        percent(law.inverse_cdf(0.975)),
    ))
}

fn with_buttons(finding: Finding, drawn: usize) -> Finding {
    let buttons = [("Redraw once", drawn + 1), ("Redraw 1,000 times", drawn + 1000), ("Start again", 1)];
    let useful = buttons.into_iter().filter(|&(_, draws)| draws != drawn && draws <= MOST_DRAWS as usize);
    useful.map(|(label, draws)| Action::new(label).set(&DRAWS, draws)).fold(finding, Finding::action)
}

fn latest_set(run: &Guarantee) -> Chart {
    let (threshold, means) = (run.threshold(), run.model.predict(&Curve::grid()).column(0).to_vec());
    let intervals = means.iter().map(|mean| (mean - threshold.value, mean + threshold.value));
    let caption = format!(
        "Ranked from the smallest, error {} of {} is {}. Intervals reach that far each way, and cover {}.",
        count(threshold.rank as usize),
        count(run.rows),
        score(threshold.value),
        percent(run.coverages[run.latest()]),
    );
    Curve::chart("calibration-set", "The latest calibration set")
        .caption(caption)
        .mark(Curve::band("Interval", Ink::Accent, intervals))
        .mark(Curve::scatter("Calibration points", &run.population.select(&run.set(run.latest()))))
        .mark(Curve::line("Prediction", Ink::Accent, means))
}

/// All but a sliver of the law, and every set drawn.
fn span(law: &Beta, coverages: &[f64]) -> (f64, f64) {
    let usual = (law.inverse_cdf(1e-4), law.inverse_cdf(1.0 - 1e-4));
    coverages.iter().fold(usual, |(low, high), &coverage| (low.min(coverage), high.max(coverage)))
}

fn histogram(run: &Guarantee) -> Chart {
    let (law, draws) = (run.law(), run.coverages.len());
    let (low, high) = span(&law, &run.coverages);
    let width = (high - low) / BINS as f64;
    let edge = |bin: usize| low + bin as f64 * width;
    let mut seen = [0.0; BINS];
    for coverage in &run.coverages {
        seen[(((coverage - low) / width) as usize).min(BINS - 1)] += 1.0;
    }
    let point = |bin: usize, sets: f64| Point::new(edge(bin) + width / 2.0, sets);
    let bars = (0..BINS).map(|bin| point(bin, seen[bin]).width(width));
    let expected =
        (0..BINS).map(|bin| point(bin, draws as f64 * (law.cdf(edge(bin + 1)) - law.cdf(edge(bin)))));
    let name = format!("Beta({}, {})", law.shape_a(), law.shape_b());
    let target = Point::new(run.alpha.complement().value(), 0.0);
    let (x, y) = (Axis::new("Coverage", Format::Percent).range(low, high), Axis::new("Sets", Format::Number));
    Chart::new("coverages", "Coverage, set by set", x, y)
        .caption(format!("The line is how many sets {name} expects in each bar."))
        .mark(Mark::new(MarkKind::Bars, "Sets drawn", Ink::Muted, bars))
        .mark(Mark::new(MarkKind::Line, name, Ink::Accent, expected))
        .mark(Mark::new(MarkKind::Upright, "Target", Ink::Reference, [target]))
}
