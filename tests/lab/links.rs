//! Fragments, and the links and embeds made from them.

use plumbline::chart::{Drawing, Ink, Mark, MarkKind, Point, Theme};
use plumbline::lab::worlds::Plane;
use plumbline::lab::{Bench, Link};

use crate::common::assert_near;
use crate::support::finished;

const PAGE: &str = "https://example.org/plumbline/lab.html";

#[test]
fn a_link_repeats_the_run_and_another_seed_does_not() {
    let bench = finished("epochs=8&seed=7&temperature=2&embed=yes");
    let link = bench.make("link", PAGE).unwrap().text;
    assert_eq!(link, format!("{PAGE}#experiment=overconfidence&epochs=8&seed=7&temperature=2"));
    let predictions = |bench: &Bench| bench.make("predictions", PAGE).unwrap().text;
    let fragment = link.split_once('#').unwrap().1;
    assert_eq!(predictions(&finished(fragment)), predictions(&bench));
    assert_ne!(predictions(&finished(&fragment.replace("seed=7", "seed=8"))), predictions(&bench));
}

#[test]
fn an_embed_keeps_the_settings_and_the_theme() {
    let snippet = Bench::new("theme=dark&width=8").unwrap().make("embed", PAGE).unwrap().text;
    let start =
        format!("<iframe src=\"{PAGE}#experiment=overconfidence&amp;width=8&amp;embed=yes&amp;theme=dark\"");
    assert!(snippet.starts_with(&start), "{snippet}");
}

#[test]
fn only_a_change_to_the_training_trains_again() {
    let mut bench = finished("epochs=5");
    bench.change("epochs=5&temperature=3").unwrap();
    assert_eq!(bench.advance(), None);
    bench.change("epochs=5&seed=2").unwrap();
    assert!(bench.advance().is_some());
}

#[test]
fn a_bad_link_is_refused_by_name_and_changes_nothing() {
    let mut bench = finished("epochs=5");
    let panels = bench.panels();
    let too_many = format!("experiment=two-kinds&added={}", ["0,0"; 61].join("/"));
    for (fragment, wanted) in [
        ("experiment=alchemy", "no experiment called “alchemy”"),
        ("members=3", "no setting called “members”. It has width, epochs, temperature, seed."),
        ("width=100000", "a whole number from 2 to 128"),
        ("width=4&width=8", "takes one value"),
        ("temperature=NaN", "a number from 0.01 to 100"),
        ("theme=mauve", "one of light, dark"),
        ("experiment=two-kinds&added=3,0", "between −1 and 1"),
        (&too_many, "up to 60 places"),
    ] {
        let message = bench.change(fragment).unwrap_err().to_string();
        assert!(message.contains(wanted), "{message}");
    }
    assert_eq!(bench.panels(), panels);
}

#[test]
fn picked_places_pile_up_in_the_link() {
    let link = Link::parse("#experiment=two-kinds").with_place(0.7, -0.2333).with_place(0.7, -0.2333);
    assert_eq!(link.fragment(), "experiment=two-kinds&added=0.70,-0.23/0.70,-0.23");
    assert_eq!(link.with("added", "").fragment(), "experiment=two-kinds");
}

#[test]
fn a_spot_on_a_map_gives_back_its_place() {
    let point = Mark::new(MarkKind::Dots, "Point", Ink::Accent, [Point::new(0.7, -0.25)]);
    let drawing = Drawing::new(&Plane::map("map", "Map").mark(point), 300.0, Theme::Light);
    let (x, y) = drawing.place((drawing.stops[0].x, drawing.stops[0].y)).unwrap();
    assert_near(x, 0.7, 1e-9);
    assert_near(y, -0.25, 1e-9);
    assert_eq!(drawing.place((1.0, 1.0)), None);
}
