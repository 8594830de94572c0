//! The dashboard reads each experiment's predictions unaided, and finds the figures that the Lab printed.

use plumbline::chart::Format;
use plumbline::export::share::{Address, Source, open_data};
use plumbline::lab::Bench;
use plumbline::report::Context;
use plumbline::view::{self, Tab};

use crate::common::{assert_near, session, value};
use crate::support::{assert_says, finished};

/// Follows "Open in the dashboard", which must hold the same file as "Download predictions".
fn open(bench: &Bench, name: &str, tab: Tab) -> Context {
    let page = "https://example.org/site/lab.html";
    let url = bench.open(name, page).unwrap();
    let address = Address::parse(url.strip_prefix("https://example.org/site/").unwrap()).unwrap();
    let Source::Data(packed) = &address.source else { panic!("{:?}", address.source) };
    let (file_name, bytes) = open_data(packed).unwrap();
    let download = bench.make(name, page).unwrap();
    assert_eq!((&file_name, bytes.as_slice()), (&download.file_name, download.text.as_bytes()));
    let cx = session(&[(&file_name, &download.text)]).unwrap().context(&address.settings).unwrap();
    assert_eq!(address.tab, Some(tab));
    assert!(view::steps(&cx, tab).is_ok());
    assert_eq!(view::summary(&cx).skipped, 0);
    cx
}

#[test]
fn logits_at_the_chosen_temperature() {
    let bench = finished("epochs=60&temperature=1.5");
    let cx = open(&bench, "predictions", Tab::Calibration);
    let [ece, loss] =
        ["calibration.ece", "calibration.log_loss"].map(|name| Format::Score.show(value(&cx, name)));
    assert_says(&bench.panels(), "temperature", &[&format!("to {ece} and"), &format!("to {loss}.")]);
}

#[test]
fn ensemble_members_and_dropout_passes() {
    let bench = finished("experiment=two-kinds&members=3&passes=4");
    for (name, kind) in [("ensemble", "binary, 3 members"), ("dropout", "binary, 4 members")] {
        let cx = open(&bench, name, Tab::Uncertainty);
        assert_eq!(view::summary(&cx).kind, kind);
        assert_says(
            &bench.panels(),
            "comparison",
            &[&Format::Score.show(value(&cx, "calibration.log_loss"))],
        );
    }
}

#[test]
fn gaussians_and_quantiles() {
    let bench = finished("experiment=regression&alpha=0.15");
    let cx = open(&bench, "ensemble", Tab::Uncertainty);
    assert_eq!(view::summary(&cx).kind, "regression, 5 members");
    // The true noise has a mean variance of 0.081.
    assert_near(value(&cx, "uncertainty.aleatoric"), 0.081, 0.02);

    let cx = open(&bench, "quantiles", Tab::Conformal);
    let coverage = Format::Percent.show(value(&cx, "conformal.coverage"));
    let width = Format::Score.show(value(&cx, "conformal.size"));
    assert_says(&bench.panels(), "conformal", &[&format!("CQR covers {coverage}"), &format!("and {width}.")]);
}

#[test]
fn the_rest_of_the_pool() {
    let bench = finished("experiment=active-learning&repeats=2&rounds=2");
    let summary = view::summary(&open(&bench, "predictions", Tab::Uncertainty));
    assert_eq!((summary.rows, summary.kind.as_str()), (380, "binary, 4 members"));
}

#[test]
fn the_stream_after_its_calibration_set() {
    let bench = finished("experiment=guarantee&draws=3");
    let cx = open(&bench, "predictions", Tab::Monitor);
    let threshold = Format::Score.show(value(&cx, "conformal.threshold"));
    assert!(format!("{:?}", bench.panels()).contains(&format!("error 91 of 100 is {threshold}")));
    assert!(value(&cx, "monitoring.long_run_coverage method=static") < 0.86);
    assert_near(value(&cx, "monitoring.long_run_coverage method=aci"), 0.9, 0.015);
}
