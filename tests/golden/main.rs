//! Whole outputs for every sample, against the files in `expected/`.
//!
//! After a change that is meant to alter them, run `PLUMBLINE_BLESS=1 cargo test --test golden` and read the diff.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;

use std::fs;
use std::path::Path;

use itertools::Itertools;
use plumbline::export::share::{self, Snapshot};
use plumbline::report::{self, Context, Figure};
use plumbline::view::{self, Tab, samples::SAMPLES};
use strum::VariantArray;

/// Five figures, and nothing under a billionth, so that the last bits of a sum may differ between machines.
fn rounded(value: f64) -> String {
    if value.abs() < 1e-9 { "0".into() } else { format!("{value:.4e}").parse::<f64>().unwrap().to_string() }
}

fn figures(cx: &Context) -> String {
    let line = |figure: Figure| {
        let interval = figure.interval.map(|(low, high)| format!("[{}, {}]", rounded(low), rounded(high)));
        let parts =
            [Some(figure.name), Some(figure.slice), figure.value.map(rounded), interval, Some(figure.note)];
        parts.into_iter().flatten().filter(|part| !part.is_empty()).join("  ") + "\n"
    };
    report::figures(cx).into_iter().map(line).collect()
}

fn text(cx: &Context) -> String {
    let notices: String =
        view::summary(cx).notices.iter().map(|notice| format!("{}\n", notice.text)).collect();
    notices + &share::text(&Snapshot::take(cx, Vec::new(), Tab::VARIANTS))
}

/// The first line that differs, if any does.
fn difference(name: &str, found: &str) -> Option<String> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden/expected").join(name);
    if std::env::var_os("PLUMBLINE_BLESS").is_some() {
        fs::write(&path, found).unwrap();
    }
    let wanted = fs::read_to_string(path).unwrap();
    let mut lines = wanted.lines().zip_longest(found.lines()).map(|pair| pair.or("", "")).enumerate();
    let (at, (wanted, found)) = lines.find(|(_, (wanted, found))| wanted != found)?;
    Some(format!("{name}, line {}:\n- {wanted}\n+ {found}", at + 1))
}

#[test]
fn every_sample_gives_the_recorded_figures_and_text() {
    let differences = SAMPLES.iter().flat_map(|sample| {
        let cx = common::sample(sample.key, &[]);
        [("figures", figures(&cx)), ("text", text(&cx))]
            .map(|(kind, found)| difference(&format!("{}.{kind}.txt", sample.key), &found))
    });
    let differences = differences.flatten().collect_vec();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
