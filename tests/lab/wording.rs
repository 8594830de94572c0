//! Sentences stay true when the controls take the effect away, and pictures can be drawn at any moment.

use plumbline::chart::{Drawing, Theme};
use plumbline::lab::{Bench, EXPERIMENTS};
use plumbline::view::{Block, Panel, Tone, term};

use crate::support::{assert_says, finding, finished};

#[test]
fn a_short_training_is_not_called_overconfident() {
    let panels = finished("width=4&epochs=10").panels();
    assert_says(&panels, "training", &["would not have stopped before epoch 10"]);
    assert_eq!(finding(&panels, "training").tone, Tone::Neutral);
}

#[test]
fn a_temperature_that_harms_is_said_to() {
    let panels = finished("epochs=40&temperature=0.3").panels();
    assert_says(&panels, "temperature", &["ECE rose", "log loss rose", "AUC stayed", "accuracy stayed"]);
}

#[test]
fn points_far_from_the_empty_region_get_no_credit_for_it() {
    let panels = finished("experiment=two-kinds&members=2&passes=2&added=-0.9,0.9").panels();
    assert_says(&panels, "ensemble", &["empty region barely moved", "added 0 in the empty region"]);
}

#[test]
fn even_noise_leaves_constant_width_blameless() {
    let panels = finished("experiment=regression&noise-ratio=1").panels();
    assert_says(&panels, "conformal", &["overall, and no zone clearly falls short"]);
}

#[test]
fn without_noise_entropy_is_not_said_to_waste_labels() {
    let panels = finished("experiment=active-learning&noise=0&repeats=3&rounds=6").panels();
    assert_says(&panels, "curves", &["No strategy spent a label on noise"]);
    assert!(!finding(&panels, "curves").text.contains("ahead of entropy"));
}

#[test]
fn only_a_shift_to_more_noise_is_a_warning() {
    for (shift, phrase) in [(1.0, "within the usual range"), (0.5, "over the usual range")] {
        let panels = finished(&format!("experiment=guarantee&shift={shift}")).panels();
        assert_says(&panels, "stream", &[phrase]);
        assert_eq!(finding(&panels, "stream").tone, Tone::Neutral);
    }
}

fn assert_drawable(panels: &[Panel]) {
    assert!(!format!("{panels:?}").contains("NaN"));
    for panel in panels {
        assert!(panel.methods.iter().all(|key| term(key).is_some()), "{:?}", panel.methods);
        for block in &panel.blocks {
            let Block::Charts(charts) = block else { continue };
            assert!(charts.iter().all(|chart| Drawing::new(chart, 300.0, Theme::Dark).height > 100.0));
        }
    }
}

#[test]
fn every_experiment_can_be_drawn_before_it_has_run() {
    for experiment in EXPERIMENTS {
        assert_drawable(&Bench::new(&format!("experiment={}", experiment.key)).unwrap().panels());
    }
}

#[test]
fn the_ends_of_the_ranges_give_a_picture() {
    for fragment in [
        "width=2&epochs=2&temperature=0.01",
        "experiment=regression&rows=20&alpha=0.02&noise-ratio=20",
        "experiment=active-learning&noise=0.7&rounds=1&repeats=2",
        "experiment=two-kinds&members=2&passes=2&dropout=0&x1=1&x2=-1",
        "experiment=forecasts&rows=10&bins=50&threshold=0.95&group=country&model=timid",
        "experiment=recalibrators&rows=20&fault=shifted",
        "experiment=ensembles&members=1&passes=1",
        "experiment=exchangeability&rows=10&case=shared",
        "experiment=conformal&rows=4&alpha=0.01&threshold=0.99&mondrian=yes",
        "experiment=conformal&rows=500&alpha=0.5&threshold=0.2",
        "experiment=deployment&window=7000&remedy=everyone",
        "experiment=deployment&window=200&remedy=threshold",
        "experiment=marginal&rows=10&bias=-0.2&q=0.05&sequence=adversary&step=0.5",
        "experiment=guarantee&rows=10&draws=10000&shift=3&aci=yes",
        "experiment=guarantee&rows=1000&draws=2&shift=0.5&aci=yes",
    ] {
        assert_drawable(&finished(fragment).panels());
    }
}
