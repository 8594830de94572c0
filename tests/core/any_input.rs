//! Tiny and degenerate files get a report or a message, on every tab and in every download.

use itertools::Itertools;
use plumbline::stats::random::generator;
use plumbline::view::{Block, Tab, term};
use plumbline::{export, report};
use rand::RngExt;
use rand::seq::IndexedRandom;
use strum::VariantArray;

use crate::common::{panels, try_context};

const PROBABILITY: &[&str] = &["0", "1", "0.5", "0.2", "0.9", "1e-300", "0.999999999999"];
const LABEL: &[&str] = &["0", "1", "1", "0", "0.5"];
const CLASS: &[&str] = &["0", "1", "2"];
const NUMBER: &[&str] = &["0", "1", "-3.5", "40", "1e30", "-800", "2.5"];
const POSITIVE: &[&str] = &["1", "2", "1000000", "3"];
const GROUP: &[&str] = &["a", "b", "c"];
const DATE: &[&str] = &["2026-01-01", "2026-01-02", "2026-03-01", "1931-07-04"];
const SIDE: &[&str] = &["calibration", "test"];

type Column = (&'static str, &'static [&'static str]);

const KINDS: &[&[Column]] = &[
    &[("probability", PROBABILITY), ("outcome", LABEL)],
    &[("probability", PROBABILITY), ("rival", PROBABILITY), ("outcome", LABEL)],
    &[("logit", NUMBER), ("outcome", LABEL)],
    &[("rating", NUMBER), ("outcome", LABEL)],
    &[("logit", NUMBER), ("logit", NUMBER), ("logit", NUMBER), ("outcome", CLASS)],
    &[("confidence", PROBABILITY), ("predicted", CLASS), ("outcome", CLASS)],
    &[("member", PROBABILITY), ("member", PROBABILITY), ("outcome", LABEL)],
    &[("member", NUMBER), ("member", NUMBER), ("outcome", NUMBER)],
    &[("member", PROBABILITY), ("member", PROBABILITY)],
    &[("mean", NUMBER), ("outcome", NUMBER)],
    &[("mean", NUMBER), ("sd", POSITIVE), ("outcome", NUMBER)],
    &[("lower", NUMBER), ("upper", NUMBER), ("outcome", NUMBER)],
    &[("quantile", NUMBER), ("quantile", NUMBER), ("outcome", NUMBER)],
];
const EXTRAS: &[Column] = &[
    ("group", GROUP),
    ("time", DATE),
    ("split", SIDE),
    ("weight", POSITIVE),
    ("count", POSITIVE),
    ("cluster", GROUP),
];

/// A file, with the settings that name its roles. Each column draws on a few of its kind's values.
fn degenerate(seed: u64) -> (String, Vec<(&'static str, String)>) {
    let mut random = generator(seed, "a degenerate file");
    let extras = EXTRAS.iter().filter(|_| random.random_bool(0.3)).collect_vec();
    let columns = KINDS[seed as usize % KINDS.len()].iter().chain(extras).collect_vec();
    let pools = columns.iter().map(|(_, values)| {
        let mut pool =
            (0..random.random_range(1..6)).map(|_| *values.choose(&mut random).unwrap()).collect_vec();
        pool.extend(random.random_bool(0.15).then_some(""));
        pool
    });
    let pools = pools.collect_vec();
    let name = |at: usize, key: &str| {
        if key == "quantile" { format!("q{}", 10 + 80 * at) } else { format!("{key}_{at}") }
    };
    let pairs = columns.iter().enumerate().map(|(at, (key, _))| (*key, name(at, key))).collect_vec();
    let rows = *[1, 2, 3, 8, 40].choose(&mut random).unwrap();
    let lines = (0..rows).map(|_| pools.iter().map(|pool| pool.choose(&mut random).unwrap()).join(","));
    ([pairs.iter().map(|(_, name)| name).join(",")].into_iter().chain(lines).join("\n"), pairs)
}

fn explained_terms(block: &Block) -> Vec<String> {
    match block {
        Block::Tiles(tiles) => tiles.iter().filter_map(|tile| tile.term.clone()).collect(),
        Block::Table(table) => table.headings.iter().filter_map(|heading| heading.term.clone()).collect(),
        _ => Vec::new(),
    }
}

/// Whether there was a report.
fn check(csv: &str, pairs: &[(&str, &str)]) -> bool {
    let Ok(cx) = try_context(csv, pairs) else { return false };
    for figure in report::figures(&cx) {
        assert!(figure.value.map_or(!figure.note.is_empty(), |value| !value.is_nan()), "{figure:?}");
    }
    for panel in Tab::VARIANTS.iter().flat_map(|tab| panels(&cx, *tab)) {
        let shown = format!("{panel:?}");
        assert!(!shown.contains("NaN"), "{shown}");
        for key in panel.blocks.iter().flat_map(explained_terms).chain(panel.methods) {
            assert!(term(&key).is_some(), "nothing explains {key}");
        }
    }
    for artifact in export::exports().filter_map(|export| export::download(&cx, export.name).ok()) {
        assert!(!artifact.text.is_empty(), "{}", artifact.file_name);
    }
    true
}

#[test]
fn nothing_panics_or_shows_nan() {
    let seeds = std::env::var("PLUMBLINE_SEEDS").map_or(260, |seeds| seeds.parse().unwrap());
    let (mut reports, mut failures) = (0, Vec::new());
    for (csv, pairs) in (0..seeds).map(degenerate) {
        let pairs = pairs.iter().map(|(key, column)| (*key, column.as_str())).collect_vec();
        // Guessing is only asked not to panic.
        match std::panic::catch_unwind(|| (try_context(&csv, &[]).is_ok(), check(&csv, &pairs))) {
            Ok((_, has_report)) => reports += u64::from(has_report),
            Err(_) => failures.push(csv),
        }
    }
    assert!(
        failures.is_empty(),
        "{} files fail, such as:\n{}",
        failures.len(),
        failures.iter().min_by_key(|csv| csv.len()).unwrap()
    );
    assert!(reports * 2 > seeds, "only {reports} files gave a report");
}
