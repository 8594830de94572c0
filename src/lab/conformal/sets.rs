//! Single cases with their sets of classes.

use itertools::Itertools;

use super::animals::{CLASSES, Photo, photos};
use super::{ALPHA, TEST_ROWS, alpha_slider};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::lab::grades::average;
use crate::lab::parts::{categories, says, tile};
use crate::lab::phrases::percent;
use crate::settings::Settings;
use crate::stats::conformal::{SetRule, Threshold};
use crate::stats::{Rows, rate, sorted_by};
use crate::view::Panel;
use crate::view::regression::marks::level;

/// Each example's id and title, and the share of photos that the model is less sure of.
const EXAMPLES: [(&str, &str, f64); 3] = [
    ("set-easy", "An easy photo", 0.9),
    ("set-middling", "A harder one", 0.3),
    ("set-hard", "A very hard one", 0.02),
];

pub fn panel(settings: &Settings) -> Panel {
    let score = |photo: &Photo| SetRule::Lac.score(&photo.p, 0.0, photo.class, &mut Vec::new());
    let scores: Vec<f64> = photos(1000, settings, "calibration photos").iter().map(score).collect();
    let threshold = Threshold::fit(&scores, Rows::first(scores.len()), settings.get(&ALPHA));
    let set = |photo: &Photo| {
        let mut classes = Vec::new();
        SetRule::Lac.members(&photo.p, 0.0, &[threshold.value], &mut Vec::new(), |class| classes.push(class));
        classes
    };
    let (test, rows, cut) =
        (photos(TEST_ROWS, settings, "test photos"), Rows::first(TEST_ROWS), 1.0 - threshold.value);
    let order = sorted_by(&test.iter().map(Photo::confidence).collect_vec(), rows);
    let charts = EXAMPLES.map(|(id, title, place)| {
        let photo = &test[order[(place * TEST_ROWS as f64) as usize] as usize];
        let classes = set(photo);
        let bars = |name, ink, is_in| {
            let own = (0..CLASSES.len()).filter(|class| classes.contains(class) == is_in);
            Mark::new(
                MarkKind::Bars,
                name,
                ink,
                own.map(|class| Point::new(class as f64, photo.p[class]).width(0.7)),
            )
        };
        let title = format!("{title}: {{{}}}", classes.iter().map(|&class| CLASSES[class]).join(", "));
        Chart::new(
            id,
            title,
            categories("", &CLASSES),
            Axis::new("Probability", Format::Percent).range(0.0, 1.0),
        )
        .shape(Shape::Small)
        .caption(format!("Its true class is {}.", CLASSES[photo.class]))
        .mark(bars("", Ink::Accent, true))
        .mark(bars("", Ink::Muted, false))
        .mark(level("Needed to be in the set", cut))
    });
    let sizes: Vec<usize> = test.iter().map(|photo| set(photo).len()).collect();
    let share =
        |is_counted: fn(usize) -> bool| average(sizes.iter().map(|&size| f64::from(is_counted(size))));
    let text = format!(
        "A set holds every class given {} or more. Of 4,000 new photos, {} get one class and {} get three or more.",
        percent(cut),
        percent(share(|size| size == 1)),
        percent(share(|size| size >= 3)),
    );
    Panel::new("sets", "Which animal is in the photo?")
        .controls([alpha_slider(settings)])
        .charts(charts)
        .tiles([
            tile("Coverage", rate(rows, |at| f64::from(threshold.covers(score(&test[at])))), Format::Percent)
                .term("coverage"),
            tile("Mean set size", average(sizes.iter().map(|&size| size as f64)), Format::Number),
            tile("Empty sets", share(|size| size == 0), Format::Percent).term("empty-set"),
        ])
        .finding(says(text))
        .methods(&["set-scores"])
}
