//! Answering only when sure enough: the accuracy-coverage curve, and where a threshold lands on it.

use super::TEST_ROWS;
use super::animals::photos;
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::lab::experiment::{between, slider};
use crate::lab::parts::{line, mark, says, tile};
use crate::lab::phrases::percent;
use crate::settings::Settings;
use crate::settings::key::Defaulted;
use crate::stats::uncertainty::RiskCurve;
use crate::stats::{Rows, rate, sorted_by};
use crate::view::Panel;
use crate::view::regression::marks::level;

pub const THRESHOLD: Defaulted<f64> = Defaulted {
    name: "threshold",
    default: "0.5",
    parse: |text| between(text, 0.2, 0.99),
    help: "Answer from this confidence up",
};

pub fn panel(settings: &Settings) -> Panel {
    let (test, all, threshold) =
        (photos(TEST_ROWS, settings, "test photos"), Rows::first(TEST_ROWS), settings.get(&THRESHOLD));
    let (doubt, wrong): (Vec<f64>, Vec<f64>) =
        test.iter().map(|photo| (1.0 - photo.confidence(), f64::from(!photo.is_right()))).unzip();
    let curve = RiskCurve::new(&doubt, all.pick(&sorted_by(&doubt, all)), &wrong).expect("there are rows");
    let kept = all.filter(|at| test[at].confidence() >= threshold);
    let accuracy =
        rate(all.pick(&kept), |at| 1.0 - wrong[at]).expect("hundreds of photos are all but certain");
    let (share, baseline) = (kept.len() as f64 / TEST_ROWS as f64, 1.0 - curve.overall());
    let points = curve.points.iter().map(|&(kept, loss)| (kept, 1.0 - loss));
    let area = points.clone().map(|(kept, right)| Point::new(kept, right).interval((0.0, right)));
    let x = Axis::new("Share answered, most confident first", Format::Percent).range(0.0, 1.0);
    let y = Axis::new("Accuracy of the answers", Format::Percent).range(0.6, 1.0);
    let chart = Chart::new("accuracy-coverage", "Accuracy against coverage", x, y)
        .shape(Shape::Wide)
        .mark(Mark::new(MarkKind::Band, "", Ink::Accent, area))
        .mark(level("Abstaining at random", baseline))
        .mark(line("By confidence", Ink::Accent, points))
        .mark(Mark::new(MarkKind::Upright, "", Ink::Series(1), [Point::new(share, 0.0)]))
        .mark(mark(MarkKind::Dots, "This threshold", Ink::Series(1), [(share, accuracy.value)]));
    let text = format!(
        "It answers {} of photos and gets {} of those right. Answering them all, it gets {}.",
        percent(share),
        percent(accuracy.value),
        percent(baseline),
    );
    Panel::new("abstention", "Answer, or pass to a person?")
        .controls([slider(&THRESHOLD, [0.2, 0.99, 0.01], settings)])
        .charts([chart])
        .tiles([
            tile("Answered", share, Format::Percent),
            tile("Accuracy of the answers", accuracy, Format::Percent),
            tile("Area under the curve", 1.0 - curve.area, Format::Score).term("auacc"),
        ])
        .finding(says(text))
        .methods(&["auacc"])
}
