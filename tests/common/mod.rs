//! From CSV text and settings to a report, for every area's tests.
#![allow(dead_code, reason = "each test program uses its own share of these")]

use plumbline::report::{self, Context, Session};
use plumbline::settings::Settings;
use plumbline::view::{self, Panel, Tab};
use plumbline::{Error, Figure, table};

pub fn session(files: &[(&str, &str)]) -> Result<Session, Error> {
    let found = files.iter().map(|(name, text)| table::read_any(name, text.as_bytes(), &Settings::default()));
    Session::new(found.collect::<Result<Vec<_>, Error>>()?.concat())
}

pub fn settings(pairs: &[(&str, &str)]) -> Settings {
    Settings::from_pairs(pairs.iter().copied()).unwrap()
}

pub fn try_context(csv: &str, pairs: &[(&str, &str)]) -> Result<Context, Error> {
    session(&[("test.csv", csv)])?.context(&Settings::from_pairs(pairs.iter().copied())?)
}

#[track_caller]
pub fn context(csv: &str, pairs: &[(&str, &str)]) -> Context {
    try_context(csv, pairs).unwrap()
}

#[track_caller]
pub fn refusal(csv: &str, pairs: &[(&str, &str)]) -> Error {
    try_context(csv, pairs).err().expect("the input should be refused")
}

/// One of the page's samples, by its key.
pub fn sample(key: &str, pairs: &[(&str, &str)]) -> Context {
    let file = view::samples::sample(key).unwrap().file();
    let bytes = std::fs::File::open(format!("{}/public/samples/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let settings = settings(pairs);
    Session::new(table::read_any(&file, bytes, &settings).unwrap()).unwrap().context(&settings).unwrap()
}

/// The figure named "calibration.ece" or "subgroups.ece age=young".
#[track_caller]
pub fn figure(cx: &Context, name: &str) -> Figure {
    let (name, slice) = name.split_once(' ').unwrap_or((name, ""));
    let figures = cx.cached("every figure", || report::figures(cx));
    let found = figures.iter().find(|figure| figure.name == name && figure.slice == slice);
    found.unwrap_or_else(|| panic!("no figure {name} {slice}")).clone()
}

#[track_caller]
pub fn value(cx: &Context, name: &str) -> f64 {
    let figure = figure(cx, name);
    figure.value.unwrap_or_else(|| panic!("{name} is undefined: {}", figure.note))
}

#[track_caller]
pub fn assert_near(found: f64, wanted: f64, tolerance: f64) {
    assert!((found - wanted).abs() <= tolerance, "found {found}, wanted {wanted} ± {tolerance}");
}

/// A tab once all its steps have run, private panels included. Empty if the tab is locked.
pub fn panels(cx: &Context, tab: Tab) -> Vec<Panel> {
    let mut panels: Vec<Panel> = Vec::new();
    let steps = view::steps(cx, tab).unwrap_or_default();
    for (step, piece) in
        steps.iter().flat_map(|step| (step.run)(cx).into_iter().map(move |piece| (step, piece)))
    {
        let panel = piece.on_screen().clone();
        assert!(step.panels.contains(&panel.id.as_str()), "“{}” does not declare {}", step.label, panel.id);
        match panels.iter_mut().find(|known| known.id == panel.id) {
            Some(known) => *known = panel,
            None => panels.push(panel),
        }
    }
    panels
}

/// All that a tab says, for `contains`.
pub fn words(cx: &Context, tab: Tab) -> String {
    format!("{:?}", panels(cx, tab))
}

/// A Python with the packages of `tests/recalibration/requirements.txt`, which `scripts/test` installs.
pub fn python() -> std::process::Command {
    std::process::Command::new(std::env::var("PLUMBLINE_PYTHON").unwrap_or("python3".into()))
}
