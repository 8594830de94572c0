//! Links carry charts, so any value at all must draw, within the picture.

use plumbline::chart::MarkKind::*;
use plumbline::chart::{Axis, Chart, Drawing, Format, Ink, Mark, Point, Scale, Theme, Tone};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn number() -> impl Strategy<Value = f64> {
    let edges =
        [0.0, 1.0, 1.0 + f64::EPSILON, 5e-324, 1e-300, 1.8e9, 3e11, 1e300, f64::MAX, f64::INFINITY, f64::NAN];
    let edge =
        (select(edges.to_vec()), any::<bool>()).prop_map(|(size, flip)| if flip { -size } else { size });
    prop_oneof![edge, -3.0..3.0, any::<f64>()]
}

fn axis() -> impl Strategy<Value = Axis> {
    let formats = vec![Format::Number, Format::Count, Format::Percent, Format::Points, Format::Date];
    let names = prop::collection::vec(".{0,40}", 0..5).prop_map(Scale::Categories);
    let scale = prop_oneof![Just(Scale::Linear), Just(Scale::Log), names];
    (".{0,80}", select(formats), scale, prop::option::of((number(), number())))
        .prop_map(|(label, format, scale, range)| Axis { label, format, scale, range })
}

fn marks() -> impl Strategy<Value = Vec<Mark>> {
    let maybe = || prop::option::of(number());
    let parts = (number(), number(), prop::option::of((number(), number())), maybe(), maybe(), any::<bool>());
    let point = parts.prop_map(|(x, y, interval, width, value, after_gap)| Point {
        x,
        y,
        interval,
        width,
        height: width,
        value,
        rows: None,
        tone: Tone::Warning,
        after_gap,
    });
    let kind = select(vec![Line, Steps, Dots, Trace, Scatter, Bars, Band, Cells, Level, Upright]);
    let mark = (kind, ".{0,9}", any::<u8>(), prop::collection::vec(point, 0..5)).prop_map(
        |(kind, name, n, points)| Mark { kind, name, ink: Ink::Series(n), points, ..Mark::default() },
    );
    prop::collection::vec(mark, 0..4)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_chart_draws(x in axis(), y in axis(), marks in marks(), strip in prop::option::of((axis(), marks())), width in number()) {
        let chart = Chart { x, y, marks, strip, ..Chart::default() };
        let drawing = Drawing::new(&chart, 300.0 * width, Theme::Light);
        prop_assert!(drawing.height < 2000.0);
        for stop in &drawing.stops {
            prop_assert!((0.0..=drawing.width).contains(&stop.x) && (0.0..=drawing.height).contains(&stop.y));
        }
        let svg = Drawing::titled(&chart, 400.0, Theme::Dark).svg();
        prop_assert!(svg.ends_with("</svg>\n") && svg.len() < 1_000_000);
    }
}

#[test]
fn a_dashed_scribble_and_endless_categories_stay_small() {
    let scribble =
        (0..50_000).map(|n| Point { after_gap: n % 8 == 0, ..Point::new(f64::from(n % 2), f64::from(n)) });
    let y = Axis::categories("", (0..50_000).map(|n| n.to_string()).collect());
    let chart = Chart::new("", "", Axis::default(), y).mark(Mark::new(Line, "", Ink::Series(2), scribble));
    let drawing = Drawing::new(&chart, 1000.0, Theme::Light);
    assert!(drawing.height < 1500.0);
    assert!(drawing.svg().matches('<').count() < 61_000);
}

#[test]
fn names_stay_text() {
    let name = "</text><script>\u{1b}\u{202e}";
    let chart =
        Chart::new("", name, Axis::new(name, Format::Number), Axis::categories(name, vec![name.into()]));
    let svg = Drawing::titled(&chart, 900.0, Theme::Light).svg();
    assert_eq!(svg.matches("&lt;/text&gt;&lt;script&gt;\u{fffd}\u{fffd}").count(), 4);
    assert!(!svg.contains("<script"));
}
