//! Runs experiments to their end, and reads their panels.

use plumbline::lab::{Bench, Run};
use plumbline::settings::Settings;
use plumbline::view::{Block, Finding, Panel};

/// The settings that a fragment gives.
pub fn settings(fragment: &str) -> Settings {
    Bench::new(fragment).unwrap().settings().clone()
}

pub fn finish<R: Run>(mut run: R, settings: &Settings) -> R {
    while run.advance(settings).is_some() {}
    run
}

pub fn finished(fragment: &str) -> Bench {
    let mut bench = Bench::new(fragment).unwrap();
    while bench.advance().is_some() {}
    bench
}

/// The finding of the panel with this id.
#[track_caller]
pub fn finding(panels: &[Panel], id: &str) -> Finding {
    let mut blocks = panels.iter().filter(|panel| panel.id == id).flat_map(|panel| &panel.blocks);
    let found = blocks.find_map(|block| if let Block::Finding(found) = block { Some(found) } else { None });
    found.expect("the panel has a finding").clone()
}

#[track_caller]
pub fn assert_says(panels: &[Panel], id: &str, phrases: &[&str]) {
    let Finding { text, advice, .. } = finding(panels, id);
    let said = format!("{text} {advice}");
    println!("{said}");
    for phrase in phrases {
        assert!(said.contains(phrase), "“{phrase}” is not in “{said}”");
    }
}
