//! Conformal figures against MAPIE 1.6, NumPy and hand calculations.

use itertools::Itertools;
use plumbline::stats::conformal::SetRule;
use plumbline::stats::random::generator;
use rand::RngExt;

use crate::common::{assert_near, context, figure, refusal, value};
use crate::support::{alternating, classes, file, numbers};

#[test]
fn lac_sets_match_mapie() {
    let cx = alternating("digits", &[]);
    assert_eq!(value(&cx, "conformal.rank"), 765.0);
    assert_near(value(&cx, "conformal.threshold"), 0.5336048067998174, 1e-12);
    assert_near(value(&cx, "conformal.coverage"), 0.9198113207547169, 1e-12);
    assert_near(value(&cx, "conformal.size"), 0.9941037735849056, 1e-12);
}

#[test]
fn thresholds_by_class_match_numpy() {
    // Naming the outcome column must not let a set peek at its row's outcome.
    for mondrian in ["class", "label"] {
        let cx = alternating("digits", &[("mondrian", mondrian)]);
        assert_near(value(&cx, "conformal.threshold class=3"), 0.5504217146878644, 1e-12);
        assert_near(value(&cx, "conformal.coverage"), 0.9209905660377359, 1e-12);
        assert_near(value(&cx, "conformal.size"), 1.0271226415094339, 1e-12);
    }
}

#[test]
fn residual_and_cqr_intervals_match_mapie() {
    let residual = alternating("delivery", &[("score", "residual")]);
    assert_near(value(&residual, "conformal.size"), 14.0, 1e-9);
    assert_near(value(&residual, "conformal.coverage"), 0.9005, 1e-12);
    let cqr = alternating("delivery", &[("score", "cqr")]);
    assert_near(value(&cqr, "conformal.threshold"), 0.25, 1e-9);
    assert_near(value(&cqr, "conformal.size"), 10.148735, 1e-9);
}

#[test]
fn adaptive_scores_by_hand() {
    let (p, ranked) = ([0.2, 0.5, 0.3], &mut Vec::new());
    let aps = SetRule::Adaptive { penalty: 0.0, free_ranks: 0 };
    let raps = SetRule::Adaptive { penalty: 0.1, free_ranks: 1 };
    for (class, by_aps, by_raps) in [(1, 0.25, 0.25), (2, 0.65, 0.75), (0, 0.9, 1.1)] {
        assert_near(aps.score(&p, 0.5, class, ranked), by_aps, 1e-12);
        assert_near(raps.score(&p, 0.5, class, ranked), by_raps, 1e-12);
    }
}

#[test]
fn a_set_holds_exactly_the_classes_that_score_within_their_threshold() {
    let (mut random, ranked) = (generator(1, "sets"), &mut Vec::new());
    let rules = [0.0, 0.05].map(|penalty| SetRule::Adaptive { penalty, free_ranks: 2 });
    for rule in [SetRule::Lac, rules[0], rules[1]].into_iter().cycle().take(3000) {
        // Whole weights give ties and zeros.
        let weights = (0..12).map(|_| f64::from(random.random_range(0..4u32).pow(4))).collect_vec();
        let p = weights.iter().map(|weight| weight / weights.iter().sum::<f64>().max(1.0)).collect_vec();
        let u = random.random();
        let scores = (0..12).map(|class| rule.score(&p, u, class, ranked)).collect_vec();
        let thresholds = if random.random() { 1 } else { 12 };
        let limits = (0..thresholds).map(|_| scores[random.random_range(0..12)]).collect_vec();
        let mut set = Vec::new();
        rule.members(&p, u, &limits, ranked, |class| set.push(class));
        set.sort_unstable();
        assert_eq!(set, (0..12).filter(|&class| scores[class] <= limits[class % thresholds]).collect_vec());
    }
}

#[test]
fn a_negative_correction_can_empty_an_interval() {
    // Every calibration outcome is 3 inside its interval, so both ends move in by 3.
    let csv = file("y,lower,upper,split", 9, |_| "0,-3,3,calibration".into()) + "0,-1,1,test\n0,-5,5,test\n";
    let cx = context(&csv, &[("outcome", "y"), ("lower", "lower"), ("upper", "upper")]);
    let found =
        ["threshold", "coverage", "size", "empty"].map(|name| value(&cx, &format!("conformal.{name}")));
    assert_eq!(found, [-3.0, 0.5, 2.0, 0.5]);
}

#[test]
fn a_group_never_calibrated_gets_everything() {
    let csv = file("y,mean,split,shop", 30, |row| format!("{row},0,calibration,old")) + "99,0,test,new\n";
    let cx = context(&csv, &[("outcome", "y"), ("mean", "mean"), ("mondrian", "shop")]);
    assert_eq!(value(&cx, "conformal.threshold shop=old"), 27.0);
    assert_eq!(figure(&cx, "conformal.threshold shop=new").note, "needs 9 calibration rows");
    assert_eq!(value(&cx, "conformal.size shop=new"), f64::INFINITY);
    assert_eq!(value(&cx, "conformal.coverage shop=new"), 1.0);
}

#[test]
fn counts_are_repeated_rows_and_weights_leave_the_threshold_alone() {
    let plain = numbers(&mut generator(2, "counts"), 60, 60, 3.0);
    let lines = plain.lines().collect_vec();
    let with = |column: &str| {
        let csv = file(&format!("{},n", lines[0]), 120, |row| format!("{},{}", lines[row + 1], 1 + row % 3));
        context(&csv, &[(column, "n")])
    };
    let repeated = context(&file(lines[0], 120, |row| vec![lines[row + 1]; 1 + row % 3].join("\n")), &[]);
    let (counted, weighted) = (with("count"), with("weight"));
    let names = ["conformal.threshold", "conformal.coverage kind=hard", "conformal.size", "regression.crps"];
    for name in names.into_iter().chain(["consistency.quantile_shift level=0.9", "selective.aurc by=total"]) {
        let (found, wanted) = (figure(&counted, name), figure(&repeated, name));
        assert_near(found.value.unwrap(), wanted.value.unwrap(), 1e-9);
        assert_near(found.interval.unwrap_or_default().0, wanted.interval.unwrap_or_default().0, 1e-9);
    }
    assert_eq!(value(&weighted, "conformal.threshold"), value(&context(&plain, &[]), "conformal.threshold"));
    assert_eq!(figure(&weighted, "conformal.threshold").note, "weights do not enter the threshold");
}

#[test]
fn settings_that_do_not_fit_the_columns_are_refused_with_a_way_out() {
    let mut random = generator(3, "refusals");
    let (sets, intervals) = (classes(&mut random, 32, 32), numbers(&mut random, 20, 20, 1.0));
    for (csv, setting, words) in [
        (&sets, ("score", "cqr"), "allow lac, aps, raps"),
        (&intervals, ("score", "aps"), "needs a probability for each class"),
        (&intervals, ("mondrian", "class"), "needs a probability for each class"),
        (&intervals, ("mondrian", "y"), "is the outcome"),
        (&intervals, ("recalibrate", "platt"), "allow none, shift, scale"),
        (&sets, ("abstain-by", "epistemic"), "allow confidence, entropy"),
    ] {
        let error = refusal(csv, &[setting]);
        assert!(error.to_string().contains(words) && !error.choices().is_empty(), "{error}");
    }
}
