//! What the tabs say, and where their buttons lead.

use std::sync::Arc;

use itertools::Itertools;
use plumbline::report::conformal::{Curve, Evaluation, constant_width, design};
use plumbline::stats::random::generator;
use plumbline::view::{Block, Input, Tab};
use rand::RngExt;

use crate::common::{assert_near, context, panels, sample, session, settings, value, words};
use crate::support::{Pairs, classes, file, finding, findings, numbers, settings_of};

#[test]
fn cqr_is_sharper_than_one_width_where_the_noise_varies() {
    let [cqr, residual] = ["cqr", "residual"].map(|score| sample("delivery", &[("score", score)]));
    assert!(value(&cqr, "conformal.size") < 0.8 * value(&residual, "conformal.size"));
    finding(&cqr, Tab::Conformal, "CQR gives the narrowest intervals");
    assert_near(constant_width(&cqr).unwrap(), value(&residual, "conformal.size"), 1e-9);
}

#[test]
fn one_click_gives_an_under_covered_group_or_class_its_own_threshold() {
    for (key, pairs, clause, slice) in [
        ("delivery", &[("score", "residual")][..], "Where traffic is rush hour", "traffic=rush hour"),
        ("rare-defaults", &[], "Where the true class is 1", "class=1"),
    ] {
        let (before, name) = (sample(key, pairs), format!("conformal.coverage {slice}"));
        assert!(value(&before, &name) < 0.6);
        let offer = finding(&before, Tab::Conformal, clause);
        let after = sample(key, &[pairs, &settings_of(&offer.actions[0])].concat());
        assert_near(value(&after, &name), 0.9, 0.07);
        assert_eq!(value(&after, &format!("conformal.flagged {slice}")), 0.0);
    }
}

#[test]
fn a_group_column_called_class_can_have_its_own_thresholds() {
    let csv = classes(&mut generator(1, "class"), 800, 800).replacen("kind", "class", 1);
    let offer = finding(
        &context(&csv, &[("group", "class"), ("outcome", "label")]),
        Tab::Conformal,
        "Where class is hard",
    );
    assert_near(
        value(
            &context(&csv, &[&settings_of(&offer.actions[0])[..], &[("outcome", "label")]].concat()),
            "conformal.coverage class=hard",
        ),
        0.9,
        0.05,
    );
}

#[test]
fn every_choice_on_offer_works() {
    let mut random = generator(2, "controls");
    for csv in [classes(&mut random, 160, 80), numbers(&mut random, 100, 50, 3.0)] {
        let (cx, mut tried) = (context(&csv, &[]), 0);
        for tab in [Tab::Conformal, Tab::Uncertainty] {
            for block in panels(&cx, tab).into_iter().flat_map(|panel| panel.blocks) {
                let Block::Controls(controls) = block else { continue };
                for control in controls {
                    let Input::One(options) = &control.input else { continue };
                    assert!(
                        options.iter().any(|(value, _)| control.values == [value.clone()]),
                        "{control:?}"
                    );
                    for (value, _) in options {
                        assert!(!findings(&context(&csv, &[(&control.key, value)]), tab).is_empty());
                        tried += 1;
                    }
                }
            }
        }
        assert!(tried >= 12, "{tried}");
    }
}

#[test]
fn the_curve_agrees_with_the_chosen_alpha_and_outlasts_it() {
    let csv = numbers(&mut generator(3, "curve"), 300, 300, 3.0);
    let mut session = session(&[("test.csv", &csv)]).unwrap();
    let mut at = |alpha| session.context(&settings(&[("alpha", alpha), ("mondrian", "kind")])).unwrap();
    let first = at("0.1");
    let (curve, scores) = (first.section::<Curve>(), design(&first));
    let second = at("0.25");
    assert!(Arc::ptr_eq(&curve, &second.section::<Curve>()) && Arc::ptr_eq(&scores, &design(&second)));
    let (target, found) =
        (curve.0.iter().find(|target| target.wanted == 0.75).unwrap(), second.section::<Evaluation>());
    let coverage = found.overall.coverage.as_ref().unwrap();
    assert_near(target.achieved, coverage.share.value, 1e-12);
    assert_eq!(target.band, coverage.distribution.band(found.fitted.alpha));
}

#[test]
fn too_few_rows_say_how_many_would_do() {
    let csv = numbers(&mut generator(4, "few"), 6, 6, 1.0);
    let found = finding(&context(&csv, &[]), Tab::Conformal, "needs 9 calibration rows");
    assert!(found.text.contains("unbounded"));
    assert!(value(&context(&csv, &settings_of(&found.actions[0])), "conformal.threshold").is_finite());
}

#[test]
fn tiny_and_degenerate_files_never_show_a_missing_number() {
    let forms: [Pairs; 8] = [
        &[("mean", "a")],
        &[("mean", "a"), ("sd", "s"), ("recalibrate", "scale")],
        &[("lower", "a"), ("upper", "b")],
        &[("lower", "a"), ("upper", "b"), ("level", "0.8"), ("weight", "s")],
        &[("quantile", "a@0.9")],
        &[("quantile", "a@0.1"), ("quantile", "b@0.6"), ("mondrian", "g"), ("count", "s")],
        &[("member", "a"), ("member", "b"), ("cluster", "g")],
        &[("member", "a"), ("member", "b"), ("member-variance", "s"), ("member-variance", "t")],
    ];
    let mut random = generator(5, "degenerate");
    for (form, (rows, values)) in forms.iter().cartesian_product([(1, 1), (2, 2), (5, 3), (40, 1), (40, 3)]) {
        let mut draw = || 3 + random.random_range(0..values);
        let line = |_| format!("{},{},{},{},1,g{}", draw(), draw(), draw(), draw(), draw());
        let cx = context(&file("y,a,b,s,t,g", rows, line), &[form, &[("outcome", "y")][..]].concat());
        for tab in [Tab::Overview, Tab::Calibration, Tab::Recalibrate, Tab::Conformal, Tab::Uncertainty] {
            let said = words(&cx, tab);
            assert!(!said.contains("NaN") && !said.contains(" –"), "{form:?}, {rows} rows: {said}");
        }
        assert!(plumbline::report::figures(&cx).iter().all(|figure| !figure.value.is_some_and(f64::is_nan)));
    }
}

#[test]
fn intervals_too_narrow_to_see_are_shown_about_their_prediction() {
    let far = file("y,mean", 200, |row| format!("{}.{:03},{}", 5000 + row, row * 37 % 100, 5000 + row));
    assert!(words(&context(&far, &[]), Tab::Conformal).contains("Lower − prediction"));
    assert!(!words(&sample("delivery", &[]), Tab::Conformal).contains("Lower − prediction"));
}

#[test]
fn a_rival_is_compared_case_by_case_and_can_take_the_lead() {
    let line = |row: usize| format!("{row}.5,{}.5,{}.5", row + 3 + row % 2, row + 1);
    let (csv, pairs) = (file("y,old,new", 100, line), [("outcome", "y"), ("mean", "old"), ("rival", "new")]);
    let cx = context(&csv, &pairs);
    finding(&cx, Tab::Compare, "“new” is better than “old”: its mean squared error is 1.00 against 12.5");
    let switched = [&pairs[..], &[("primary", "new")]].concat();
    assert_eq!(value(&context(&csv, &switched), "regression.mae"), 1.0);
}
