//! Each lesson's effect, at the default settings, for each of several seeds.

use ndarray::array;
use plumbline::lab::Run;
use plumbline::lab::active_learning::{ActiveLearning, Strategy};
use plumbline::lab::guarantee::Guarantee;
use plumbline::lab::overconfidence::Overconfidence;
use plumbline::lab::regression::{self, Regression};
use plumbline::lab::two_kinds::{Region, Sampler, TwoKinds};
use plumbline::settings::Settings;
use statrs::distribution::ContinuousCDF;

use crate::common::assert_near;
use crate::support::{assert_says, finish, settings};

const SEEDS: u32 = 5;

fn over_seeds<R: Run>(fragment: &str, start: fn(&Settings) -> R) -> impl Iterator<Item = (R, Settings)> {
    (1..=SEEDS).map(move |seed| {
        let settings = settings(&format!("experiment={fragment}&seed={seed}"));
        (finish(start(&settings), &settings), settings)
    })
}

#[test]
fn long_training_spoils_the_probabilities_and_a_temperature_mends_them() {
    for (run, settings) in over_seeds("overconfidence", Overconfidence::new) {
        assert_says(&run.panels(&settings), "training", &["log loss rose", "ECE rose", "is overconfident"]);
        let (early, late) = (&run.best().test, &run.latest().test);
        assert_near(late.accuracy, early.accuracy, 0.05);
        assert!(late.log_loss > 2.0 * early.log_loss);
        assert!(late.ece() > early.ece() + 0.06);

        let mended = run.at_temperature(run.fitted_temperature());
        assert!(mended.ece() < late.ece() / 2.5);
        assert_eq!((mended.auc, mended.accuracy), (late.auc, late.accuracy));
    }
}

#[test]
fn a_wider_network_is_more_overconfident() {
    let narrow = over_seeds("overconfidence&width=4", Overconfidence::new);
    for ((narrow, _), (wide, _)) in narrow.zip(over_seeds("overconfidence", Overconfidence::new)) {
        let (narrow, wide) = (&narrow.latest().test, &wide.latest().test);
        assert_near(wide.accuracy, narrow.accuracy, 0.05);
        assert!(wide.log_loss > 1.5 * narrow.log_loss && wide.ece() > narrow.ece());
    }
}

#[test]
fn noise_is_aleatoric_and_emptiness_epistemic() {
    for (run, settings) in over_seeds("two-kinds", TwoKinds::new) {
        let panels = run.panels(&settings);
        assert_says(&panels, "ensemble", &["is mostly aleatoric"]);
        assert_says(&panels, "dropout", &["is mostly aleatoric"]);
        assert_says(&panels, "comparison", &["5 times the training"]);
        for (method, contrast) in [(Sampler::Ensemble, 5.0), (Sampler::Dropout, 1.5)] {
            let votes = run.test_votes(method, &settings);
            let (noisy, empty) = (run.within(Region::Noisy, &votes), run.within(Region::Empty, &votes));
            assert!(noisy.aleatoric > 0.5 && noisy.aleatoric > 1.5 * empty.aleatoric, "{noisy:?} {empty:?}");
            assert!(empty.epistemic > contrast * noisy.epistemic, "{noisy:?} {empty:?}");
        }
    }
}

#[test]
fn more_data_removes_ignorance_and_leaves_noise() {
    // What the two buttons add.
    let both = "two-kinds&added=0.7,-0.75/0.7,-0.25/0.7,0.25/0.7,0.75/-0.5,0/-0.5,0/-0.5,0/-0.5,0";
    for (run, settings) in over_seeds(both, TwoKinds::new) {
        assert_says(
            &run.panels(&settings),
            "ensemble",
            &["empty region fell", "added 100 in the empty region"],
        );
        let (before, after) = (run.votes_before().unwrap(), run.test_votes(Sampler::Ensemble, &settings));
        assert!(
            run.within(Region::Empty, &after).epistemic < run.within(Region::Empty, &before).epistemic / 4.0
        );
        assert!(
            run.within(Region::Noisy, &after).aleatoric > run.within(Region::Noisy, &before).aleatoric - 0.05
        );
    }
}

#[test]
fn the_ensemble_learns_the_noise_and_cqr_follows_it() {
    for (run, settings) in over_seeds("regression", Regression::new) {
        let panels = run.panels(&settings);
        assert_says(&panels, "ensemble", &["in the gap"]);
        assert_says(&panels, "conformal", &["on the far right. CQR"]);
        let probes = run.gaussians(&array![[-0.8], [0.0], [0.8]]);
        let [left, gap, right] = [0, 1, 2].map(|at| probes[at].0);
        assert_near(left.aleatoric.sqrt() / run.curve.sd(-0.8), 1.0, 0.3);
        assert_near(right.aleatoric.sqrt() / run.curve.sd(0.8), 1.0, 0.3);
        assert!(gap.epistemic > 4.0 * left.epistemic.max(right.epistemic));

        let (constant, cqr) =
            (run.assess(regression::IntervalMethod::Constant), run.assess(regression::IntervalMethod::Cqr));
        assert_near(constant.overall.share.value, 0.9, 0.035);
        assert_near(cqr.overall.share.value, 0.9, 0.035);
        assert!(constant.zones[0].share.value > 0.98 && constant.zones[3].share.value < 0.82);
        assert!(cqr.zones.iter().all(|zone| zone.share.value > constant.zones[3].share.value + 0.03));
        assert!(cqr.width < constant.width);
    }
}

#[test]
fn mutual_information_avoids_the_noise_that_entropy_seeks() {
    for (run, settings) in over_seeds("active-learning", ActiveLearning::new) {
        assert_says(&run.panels(&settings), "curves", &["ahead of entropy", "ahead of random"]);
        let [information, entropy, random] = Strategy::ALL.map(|strategy| run.waste(strategy, 12).value);
        assert!(information < entropy / 2.0 && information < random / 2.0);
        assert_near(random, 0.6, 0.1);
    }
}

#[test]
fn coverage_over_a_thousand_calibration_sets_follows_its_beta_law() {
    for (mut run, settings) in over_seeds("guarantee&draws=1000", Guarantee::new) {
        assert_says(
            &run.panels(&settings),
            "redraws",
            &["Over 1,000 calibration sets", "in theory is 90.1%"],
        );
        let law = run.law();
        assert_eq!((law.shape_a(), law.shape_b()), (91.0, 10.0));
        run.coverages.sort_by(f64::total_cmp);
        let gaps =
            run.coverages.iter().zip(1..).map(|(&at, rank)| (law.cdf(at) - f64::from(rank) / 1e3).abs());
        // Kolmogorov's statistic passes 1.95/√n once in a thousand.
        assert!(gaps.fold(0.0, f64::max) < 1.95 / 1e3_f64.sqrt());
    }
}

#[test]
fn a_shift_breaks_the_guarantee_and_aci_restores_it() {
    for (run, settings) in over_seeds("guarantee&aci=yes", Guarantee::new) {
        assert_says(&run.panels(&settings), "stream", &["under the usual range", "ACI covers"]);
        let [fixed, adaptive] = run.replays(&settings);
        assert!(fixed.after_shift() < 0.82);
        assert_near(adaptive.after_shift(), 0.9, 0.02);
    }
}
