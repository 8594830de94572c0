//! One ordinary file for each rule.

use plumbline::report::{recalibration, regression};
use plumbline::stats::calibration::{Edges, Forecasts, auc};
use plumbline::stats::random::{Generator, generator};
use plumbline::stats::recalibration::Method;
use plumbline::stats::regression::Line;
use plumbline::stats::tails::normal_above;
use plumbline::stats::{Rows, sigmoid, sorted_by};
use plumbline::view::Tab;
use rand::RngExt;

use crate::common::{assert_near, context, value, words};
use crate::worlds::{Condition, Fault, Kind, World, normal};

const BINARY: [(&str, &str); 2] = [("probability", "p"), ("outcome", "y")];

fn file(header: &str, rows: usize, mut line: impl FnMut(&mut Generator) -> String) -> String {
    let mut random = generator(1, header);
    (0..rows).fold(format!("{header}\n"), |text, _| text + &line(&mut random) + "\n")
}

#[test]
fn the_bins_of_verdicts_hold_their_upper_edges() {
    let edges = Edges::for_verdicts();
    let near =
        edges.uppers().iter().flat_map(|edge| [edge.next_down(), *edge, edge.next_up().min(1.0), 0.9 * edge]);
    for p in near.chain([0.0, -0.0, 1e-300]) {
        assert_eq!(edges.find(p), edges.uppers().partition_point(|&upper| upper < p), "{p}");
    }
}

#[test]
fn the_line_matches_least_squares_by_hand() {
    // The residuals are −0.8, 0.6, 1, −0.6 and −0.2, so the sandwich is 3.44/100, and t is 2.776445.
    let line =
        Line::fit(&[2.0, 4.0, 5.0, 4.0, 5.0], &[1.0, 2.0, 3.0, 4.0, 5.0], Rows::first(5), 1.0).unwrap();
    assert_near(line.intercept, 2.2, 1e-12);
    assert_near(line.rmse, 0.48f64.sqrt(), 1e-12);
    assert_near(line.slope.interval.unwrap().1, 0.6 + 2.776_445 * (0.0344f64 * 1.25).sqrt(), 1e-6);
}

#[test]
fn point_predictions_are_judged_by_their_slope() {
    for (slope, said, fix) in [
        (-1.0, "run backwards", Method::Line),
        (0.0, "No better than the mean", Method::None),
        (2.0, "vary too little", Method::Line),
    ] {
        let csv = file("m,y", 2000, |random| {
            let x = normal(random);
            format!("{x},{}", slope * x + normal(random))
        });
        let cx = context(&csv, &[("mean", "m"), ("outcome", "y")]);
        assert!(words(&cx, Tab::Overview).contains(said), "{said}");
        assert_eq!(regression::recommended(&cx, regression::numeric(&cx).unwrap()), fix);
        assert_near(value(&cx, "regression.slope"), slope, 0.1);
        assert_near(value(&cx, "recalibration.rmse method=line"), 1.0, 0.1);
    }
}

#[test]
fn a_model_without_skill_gets_no_fix() {
    let joined_wrongly = file("p,y", 3000, |random| {
        format!("{},{}", sigmoid(2.0 * normal(random)), random.random_range(0..2))
    });
    let swapped = file("a,b,c,y", 3000, |random| {
        let top = random.random_range(0..3);
        let y = if random.random_bool(0.8) { top } else { (top + random.random_range(1..3)) % 3 };
        format!("{},{}", [".8,.1,.1", ".1,.8,.1", ".1,.1,.8"][top], ["a", "c", "b"][y])
    });
    let classes = [("probability", "a"), ("probability", "b"), ("probability", "c"), ("outcome", "y")];
    for (cx, said) in [
        (context(&joined_wrongly, &BINARY), "No better than chance"),
        (context(&swapped, &classes), "do not line up"),
    ] {
        assert!(words(&cx, Tab::Overview).contains(said), "{said}");
        assert_eq!(recalibration::selected(&cx), Method::None);
    }
}

#[test]
fn repeated_entities_become_clusters_that_can_be_undone() {
    let world = World(Kind::Binary, Condition::Repeated, Fault::None);
    let csv = world.file(500, &mut generator(1, "entities"));
    assert_near(value(&world.read(&csv, &[]), "calibration.effective_rows"), 500.0, 50.0);
    assert_eq!(value(&world.read(&csv, &[("cluster", "")]), "calibration.effective_rows"), 1500.0);
    let unlike = file("p,y,patient_id", 2000, |random| {
        let p = random.random();
        format!("{p},{},{}", u8::from(random.random_bool(p)), random.random_range(0..200))
    });
    assert!(context(&unlike, &BINARY).predictions.cluster.is_none());
}

#[test]
fn a_certificate_counts_clusters() {
    let csv = file("p,y,ward", 2000, |random| {
        let y = random.random_range(0..2);
        format!("{},{y},{}", [0.01, 0.99][y], random.random_range(0..40))
    });
    let is_certified = |cluster| {
        let cx = context(&csv, &[&BINARY[..], &[("target-accuracy", "0.95"), ("cluster", cluster)]].concat());
        cx.section::<plumbline::report::uncertainty::Abstention>().rule.is_ok()
    };
    assert!(is_certified("") && !is_certified("ward"));
}

#[test]
fn members_that_never_differ_are_pointed_out() {
    let csv = file("a,b,y", 300, |random| {
        let p = random.random();
        format!("{p},{p},{}", u8::from(random.random_bool(p)))
    });
    let cx = context(&csv, &[("member", "a"), ("member", "b"), ("outcome", "y")]);
    assert!([Tab::Overview, Tab::Uncertainty].iter().all(|&tab| words(&cx, tab).contains("never differ")));
}

#[test]
fn the_auc_interval_holds_with_ten_events() {
    let (mut random, y) = (generator(1, "auc"), (0..300).map(|row| f64::from(row < 10)).collect::<Vec<_>>());
    for distance in [1.0, 1.8] {
        let truth = normal_above(-distance / 2f64.sqrt());
        let covers = |_: &usize| {
            let p: Vec<f64> = y.iter().map(|y| sigmoid(distance * y + normal(&mut random))).collect();
            let found =
                auc(Forecasts::new(&p, &y), Rows::first(300).pick(&sorted_by(&p, Rows::first(300)))).unwrap();
            found.interval.is_some_and(|(low, high)| (low..=high).contains(&truth))
        };
        let covered = (0..1000).filter(covers).count();
        println!("AUC {truth:.2}: covered in {covered} of 1000");
        assert!(covered >= 920);
    }
}

#[test]
fn errors_that_persist_over_time_raise_few_alarms() {
    let mut random = generator(1, "spells");
    let mut alarms = [0.0; 2];
    for _ in 0..60 {
        let mut level = normal(&mut random);
        let mut csv = String::from("p,y,step\n");
        for step in 0..2000 {
            level = 0.9 * level + 0.19f64.sqrt() * normal(&mut random);
            let p = sigmoid(normal(&mut random));
            csv += &format!("{p},{},{step}\n", u8::from(normal_above(level) < p));
        }
        for (count, time) in alarms.iter_mut().zip(["step", ""]) {
            let cx = context(&csv, &[&BINARY[..], &[("time", time)]].concat());
            *count +=
                f64::from(crate::worlds::grade(&cx) >= plumbline::stats::calibration::Grade::Miscalibrated);
        }
    }
    assert!(alarms[0] <= 6.0 && alarms[1] >= 15.0, "{alarms:?}");
}

#[test]
fn predictions_that_run_backwards_are_not_papered_over() {
    let reversed = file("p,y", 200, |random| {
        let p: f64 = random.random();
        format!("{p},{}", u8::from(p < 0.5))
    });
    let cx = context(&reversed, &BINARY);
    assert!(words(&cx, Tab::Overview).contains("run backwards"));
    assert_eq!(recalibration::selected(&cx), Method::None);
    let with_spread = file("m,s,y", 2000, |random| {
        let x = normal(random);
        format!("{x},1,{}", normal(random) - x)
    });
    let cx = context(&with_spread, &[("mean", "m"), ("sd", "s"), ("outcome", "y")]);
    assert_eq!(regression::recommended(&cx, regression::numeric(&cx).unwrap()), Method::None);
}

#[test]
fn a_bump_in_the_middle_is_neither_overconfidence_nor_underconfidence() {
    let cells = [(0.2, 14), (0.5, 62), (0.8, 74)].map(|(p, events)| {
        format!("{p},1\n").repeat(30 * events) + &format!("{p},0\n").repeat(30 * (100 - events))
    });
    let text = words(&context(&format!("p,y\n{}", cells.concat()), &BINARY), Tab::Overview);
    assert!(text.contains("too high in places and too low in others"), "{text}");
}
