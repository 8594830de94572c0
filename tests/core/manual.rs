//! The manual keeps up with the program.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use plumbline::export::exports;
use plumbline::settings::VOCABULARY;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files =
        ["", "docs", "docs/methods"].into_iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let pages = files.map(|file| file.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref()));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_setting_and_export_is_described() {
    let manual = pages().into_iter().map(|(_, text)| text).join("\n").replace('\n', " ");
    let settings = VOCABULARY.iter().flat_map(|(_, keys)| *keys).map(|key| key.name());
    let names = settings.chain(exports().map(|export| export.name));
    let lacking = names
        .filter(|name| !["`", "`--export "].iter().any(|start| manual.contains(&format!("{start}{name}`"))))
        .collect_vec();
    assert!(lacking.is_empty(), "the docs never name {lacking:?}");
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let mut broken = Vec::new();
    for (path, text) in pages() {
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        let local =
            targets.filter(|target| !target.contains("://")).map(|target| path.with_file_name(target));
        broken.extend(local.filter(|target| !target.exists()));
    }
    assert!(broken.is_empty(), "{broken:?}");
}
