//! Coverage at every target, and the sizes that it costs.

use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::report::Context;
use crate::report::conformal::{Conditional, Curve, Evaluation, Measure};
use crate::stats::conformal::Coverage;
use crate::view::regression::marks::{bars, diagonal, level, percent};

pub(super) fn curve(cx: &Context, coverage: &Coverage) -> Chart {
    let curve = cx.section::<Curve>();
    let levels: Vec<(f64, f64, (f64, f64))> = curve
        .0
        .iter()
        .map(|&(alpha, share)| (alpha.complement().value(), share, coverage.law.band(alpha)))
        .collect();
    let marks = |less: f64| {
        let band = levels.iter().map(|&(target, _, (low, high))| {
            Point::new(target, target - less * target).interval((low - less * target, high - less * target))
        });
        let achieved = levels.iter().map(|&(target, share, _)| Point::new(target, share - less * target));
        (
            Mark::new(MarkKind::Band, "Range by chance (95%)", Ink::Muted, band),
            Mark::new(MarkKind::Trace, "Achieved", Ink::Accent, achieved),
        )
    };
    let count = |test: fn(f64, (f64, f64)) -> bool| {
        levels.iter().filter(|&&(_, share, band)| test(share, band)).count()
    };
    let caption = match (
        count(|share, (low, _)| share < low - 1e-9),
        count(|share, (_, high)| share > high + 1e-9),
    ) {
        (0, 0) => "At every target, coverage on the test rows is within the range that chance allows.".into(),
        (0, over) => format!(
            "Coverage is never under the range that chance allows, and over it at {over} of {} targets, as tied scores can cause.",
            levels.len()
        ),
        (under, _) => {
            format!("Coverage is under the range that chance allows at {under} of {} targets.", levels.len())
        }
    };
    let axis = |label| Axis::new(label, Format::Percent).range(0.0, 1.0);
    let ((band, achieved), (gap_band, gap)) = (marks(0.0), marks(1.0));
    Chart::new(
        "coverage-curve",
        "Achieved against target",
        axis("Target coverage (1 − α)"),
        axis("Achieved coverage"),
    )
    .shape(Shape::Square)
    .mark(band)
    .mark(diagonal("Target", 0.0, 1.0))
    .mark(achieved)
    .strip(Axis::new("Achieved − target", Format::Points), vec![gap_band, level("", 0.0), gap])
    .caption(caption)
}

pub(super) fn sizes(cx: &Context, evaluation: &Evaluation) -> Option<Chart> {
    let conditional = cx.section::<Conditional>();
    let histogram = conditional.sizes.as_ref().filter(|found| found.grid.bins > 1)?;
    let mut mark = bars("Test rows", Ink::Accent, histogram);
    if mark.points.is_empty() {
        return None;
    }
    let grid = histogram.grid;
    let (title, x, caption) = match evaluation.fitted.design.scores.measure {
        Measure::SetSize if grid.width == 1.0 => {
            mark.points.iter_mut().for_each(|point| point.width = None);
            let x =
                Axis::categories("Classes in the set", (0..grid.bins).map(|size| size.to_string()).collect());
            ("Set sizes", x, format!("{} of sets name exactly one class.", percent(histogram.bars[1].share)))
        }
        Measure::SetSize => (
            "Set sizes",
            Axis::new("Classes in the set", Format::Count),
            "Larger sets mark the harder rows.".into(),
        ),
        _ => (
            "Interval widths",
            Axis::new("Width", Format::Number),
            "Wider intervals mark the harder rows. The end bars include all beyond them.".into(),
        ),
    };
    Some(
        Chart::new("conformal-sizes", title, x, Axis::new("Share of test rows", Format::Percent))
            .shape(Shape::Square)
            .mark(mark)
            .caption(caption),
    )
}
