//! Damaged and truncated files give a table or a message, never a panic.

use std::panic::catch_unwind;

use plumbline::settings::Settings;
use plumbline::stats::random;
use plumbline::table::Labels;
use rand::RngExt;

use crate::support::{fixture, fixture_names, read_any, summary, table};

/// Reads the bytes, and every column in every way.
fn survives(bytes: &[u8]) -> bool {
    let use_table = || {
        let Ok(table) = read_any(bytes) else { return };
        for column in table.columns() {
            let numbers = column.numbers(&Settings::default());
            assert!(numbers.is_err() || numbers.is_ok_and(|numbers| numbers.values.len() == table.rows()));
            let unnamed = column.labels(usize::MAX).unwrap().code(table.rows() - 1) == Labels::MISSING;
            assert_eq!(unnamed, column.is_missing(table.rows() - 1));
            _ = column.times(&Settings::default());
            assert_eq!(column.text(table.rows() - 1).is_empty(), column.is_missing(table.rows() - 1));
        }
    };
    catch_unwind(use_table).is_ok()
}

#[test]
fn changed_bytes_never_panic() {
    let rounds = std::env::var("DAMAGE_ROUNDS").map_or(500, |rounds| rounds.parse().unwrap());
    let mut failures = Vec::new();
    for name in fixture_names() {
        let (original, mut rng) = (fixture(&name), random::generator(1, &name));
        for round in 0..rounds {
            let mut bytes = original.clone();
            for _ in 0..rng.random_range(1..4) {
                let at = rng.random_range(0..bytes.len());
                match rng.random_range(0..8) {
                    0 => _ = bytes.remove(at),
                    1 => bytes[at..].iter_mut().take(12).for_each(|byte| *byte = 0xff),
                    2..5 => bytes[at] ^= 1 << rng.random_range(0..8),
                    _ => bytes[at] = rng.random(),
                }
            }
            failures.extend((!survives(&bytes)).then(|| format!("{name}, round {round}")));
        }
    }
    assert!(failures.is_empty(), "{failures:?}");
}

#[test]
fn a_file_cut_anywhere_never_panics() {
    for name in fixture_names() {
        let bytes = fixture(&name);
        assert!((0..bytes.len()).step_by(7).all(|length| survives(&bytes[..length])), "{name}");
    }
}

#[test]
fn a_packed_file_cut_short_is_refused() {
    for name in
        ["scores.csv.gz", "scores.zip", "scores.xlsx", "scores.npy", "scores.npz", "scores.gzip.parquet"]
    {
        let bytes = fixture(name);
        for length in (16..bytes.len() - 1).step_by(13) {
            let message = read_any(&bytes[..length]).err().expect(name).to_string();
            assert!(message.contains("cut short"), "{name}: {message}");
        }
    }
}

#[test]
fn a_format_with_checksums_is_never_misread() {
    let expected = summary(&table(fixture("scores.csv")));
    for name in ["scores.csv.gz", "scores.zip", "scores.xlsx"] {
        let original = fixture(name);
        for at in (8..original.len()).step_by(5) {
            let mut bytes = original.clone();
            bytes[at] ^= 0x10;
            assert!(
                read_any(bytes.as_slice()).map_or(true, |read| summary(&read) == expected),
                "{name} at {at}"
            );
        }
    }
}
