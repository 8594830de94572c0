//! Coverage at every target, and the sizes that it costs.

use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::report::Context;
use crate::report::conformal::{Curve, Evaluation, Measure, Sizes, Target, constant_width};
use crate::view::regression::marks::{bars, diagonal, level, percent, upright};

pub(super) fn curve(cx: &Context) -> Option<Chart> {
    let curve = cx.section::<Curve>();
    let targets = Some(&curve.0).filter(|targets| !targets.is_empty())?;
    let marks = |origin: fn(&Target) -> f64| {
        let band = targets.iter().map(|target| {
            let (origin, (low, high)) = (origin(target), target.band);
            Point::new(target.wanted, target.wanted - origin).interval((low - origin, high - origin))
        });
        let achieved =
            targets.iter().map(|target| Point::new(target.wanted, target.achieved - origin(target)));
        (
            Mark::new(MarkKind::Band, "Range by chance (95%)", Ink::Muted, band),
            Mark::new(MarkKind::Trace, "Achieved", Ink::Accent, achieved),
        )
    };
    let axis = |label| Axis::new(label, Format::Percent).range(0.0, 1.0);
    let ((band, achieved), (gap_band, gap)) = (marks(|_| 0.0), marks(|target| target.wanted));
    let (x, y) = (axis("Target coverage (1 − α)"), axis("Achieved coverage"));
    let chart = Chart::new("coverage-curve", "Achieved against target", x, y)
        .shape(Shape::Square)
        .mark(band)
        .mark(diagonal("Target", 0.0, 1.0))
        .mark(achieved)
        .strip(Axis::new("Gap", Format::Points), vec![gap_band, level("", 0.0), gap]);
    Some(chart.caption(curve_caption(targets)))
}

fn curve_caption(targets: &[Target]) -> String {
    let under = targets.iter().filter(|target| target.achieved < target.band.0 - 1e-9).count();
    let over = targets.iter().filter(|target| target.achieved > target.band.1 + 1e-9).count();
    let places = match (under, over) {
        (0, 0) => return "At every target, coverage is within the range that chance allows.".into(),
        (_, 0) => format!("below the range that chance allows at {under}"),
        (0, _) => format!("above the range that chance allows at {over}"),
        _ => format!("above the range that chance allows at {over} and below it at {under}"),
    };
    let remark = match under + over {
        ..=3 => " The range is for one target at a time, so a few can stray.",
        _ if under == 0 => " Tied scores or easier test rows can cause that.",
        _ => "",
    };
    format!("Coverage is {places} of {} targets.{remark}", targets.len())
}

pub(super) fn sizes(cx: &Context, evaluation: &Evaluation) -> Option<Chart> {
    let sizes = cx.section::<Sizes>();
    let histogram = sizes.0.as_ref().filter(|found| found.grid.bins > 1)?;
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
            "Wider intervals mark the harder rows. The end bars also count every width beyond them.".into(),
        ),
    };
    let y = Axis::new("Share of test rows", Format::Percent);
    let mut chart = Chart::new("conformal-sizes", title, x, y).shape(Shape::Square).mark(mark);
    chart.marks.extend(constant_width(cx).map(|width| upright("One width for all", width)));
    Some(chart.caption(caption))
}
