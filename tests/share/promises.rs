//! What links, pages and programs may rely on. `released.txt` only ever gains lines.

use std::collections::BTreeSet;

use itertools::Itertools;
use plumbline::export::exports;
use plumbline::export::share::{Snapshot, from_json, json};
use plumbline::settings::VOCABULARY;
use plumbline::view::samples::SAMPLES;
use plumbline::view::{self, Block, Tab};
use serde_json::Value;
use strum::VariantArray;

use crate::common;

fn names_in_use() -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    names.extend(VOCABULARY.iter().flat_map(|(_, keys)| *keys).map(|key| format!("setting {}", key.name())));
    names.extend(exports().map(|export| format!("export {}", export.name)));
    names.extend(view::terms().map(|term| format!("term {}", term.key)));
    for sample in SAMPLES {
        let cx = common::sample(sample.key, &[]);
        names.insert(format!("sample {}", sample.key));
        names.extend(plumbline::report::figures(&cx).iter().map(|figure| format!("figure {}", figure.name)));
        for block in Snapshot::take(&cx, Vec::new(), Tab::VARIANTS).blocks() {
            let Block::Charts(charts) = block else { continue };
            names.extend(charts.iter().map(|chart| format!("chart {}", chart.id)));
        }
    }
    names
}

#[test]
fn released_names_are_still_in_use() {
    let in_use = names_in_use();
    let released = include_str!("released.txt").lines().map(String::from).collect::<BTreeSet<_>>();
    assert!(released.is_subset(&in_use), "gone: {}", released.difference(&in_use).join(", "));
    assert!(in_use.is_subset(&released), "add to released.txt:\n{}", in_use.difference(&released).join("\n"));
}

/// Whether all that `old` says is also in `new`, which may have more fields.
fn is_kept(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(_)) => old.iter().all(|(key, value)| is_kept(value, &new[key])),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_kept(old, new))
        }
        _ => old == new,
    }
}

#[test]
fn a_report_file_with_every_kind_of_part_opens_whole() {
    let file = include_str!("report-1.json");
    let [old, new] = [file, &json(&from_json(file).unwrap())].map(|text| serde_json::from_str(text).unwrap());
    assert!(is_kept(&old, &new), "{new}");
}

#[test]
fn what_links_leave_out_keeps_its_meaning() {
    let file = r#"{"plumbline":1,"report":{"tabs":[{"panels":[{"blocks":[{"finding":{}},{"charts":[{"marks":[{}]}]}]}]}]}}"#;
    let written = json(&from_json(file).unwrap());
    for field in [r#""tone":"neutral""#, r#""scale":"linear""#, r#""ink":"accent""#, r#""shape":"plain""#] {
        assert!(written.contains(field), "{field} in {written}");
    }
}
