//! Each topic of the course does what its text says, for at least 19 of 20 seeds. The figures are read from the
//! page itself, and `topics.json` holds what to change and what must follow. The browser's test reads it too.

use std::sync::Arc;

use itertools::Itertools;
use plumbline::lab::{Bench, Link};
use plumbline::view::Block;
use serde_json::Value;

const PAGE: &str = include_str!("../../public/course/index.html");
const SEEDS: u32 = 20;

fn link(topic: &str) -> Link {
    let section = PAGE.split_once(&format!("<section id=\"{topic}\">")).unwrap().1;
    let section = section.split_once("</section>").unwrap().0;
    let attribute = |name| {
        section.split_once(&format!(" {name}=\"")).map_or("", |(_, rest)| rest.split('"').next().unwrap())
    };
    let settings = Link::parse(&attribute("settings").replace("&amp;", "&"));
    ["experiment", "panel", "controls"].into_iter().fold(settings, |link, key| link.with(key, attribute(key)))
}

fn tiles(bench: &mut Bench, link: &Link) -> Vec<(String, f64)> {
    bench.change(&link.fragment()).unwrap();
    while bench.advance().is_some() {}
    let (shown, missing) =
        link.presentation().unwrap().excerpt(&bench.results().into_iter().map(Arc::new).collect_vec());
    assert_eq!(missing, [""; 0]);
    let tiles = shown[0]
        .blocks
        .iter()
        .flat_map(|block| if let Block::Tiles(tiles) = block { &tiles[..] } else { &[] });
    tiles.map(|tile| (tile.label.clone(), tile.value.number().unwrap())).collect()
}

fn holds(claim: &Value, runs: &[Vec<(String, f64)>; 2]) -> bool {
    let read =
        |label: &Value| runs.each_ref().map(|tiles| tiles.iter().find(|tile| *label == tile.0).unwrap().1);
    let [before, after] = read(&claim[0]);
    let is_within = |value: f64, range: &Value| {
        range[0]
            .as_f64()
            .zip(range[1].as_f64())
            .is_none_or(|(low, high)| (low - 1e-9..=high + 1e-9).contains(&value))
    };
    let moves = match claim[1].as_str().unwrap() {
        "rises" => after > before,
        "falls" => after < before,
        "stays" => after == before,
        "holds" => (after - before).abs() < 0.05,
        "starts under" => before < read(&claim[2])[0],
        "ends under" => after < read(&claim[2])[1],
        "overtakes" => before > read(&claim[2])[0] && after < read(&claim[2])[1],
        verb => panic!("{verb}"),
    };
    moves && is_within(before, &claim[2]) && is_within(after, &claim[3])
}

/// The figures of each seed for which the lesson fails.
fn failures(topic: &str, lesson: &Value) -> Vec<String> {
    let run = |seed: u32| {
        let start = link(topic).with("seed", &seed.to_string());
        let changes = lesson["change"].as_object().unwrap().iter();
        let changed =
            changes.fold(start.clone(), |link, (key, value)| link.with(key, value.as_str().unwrap()));
        let mut bench = Bench::new(&start.fragment()).unwrap();
        let runs = [start, changed].map(|link| tiles(&mut bench, &link));
        let claims = lesson["expect"].as_array().unwrap();
        (!claims.iter().all(|claim| holds(claim, &runs))).then(|| format!("{topic}, seed {seed}: {runs:.3?}"))
    };
    (1..=SEEDS).filter_map(run).collect()
}

#[test]
fn every_lesson_holds_for_nineteen_seeds_of_twenty() {
    let topics: Value = serde_json::from_str(include_str!("topics.json")).unwrap();
    let topics = topics.as_object().unwrap();
    assert_eq!((topics.len(), PAGE.matches("<section ").count()), (23, 23));
    let failed = std::thread::scope(|scope| {
        let threads =
            topics.iter().map(|(topic, lesson)| scope.spawn(|| failures(topic, lesson))).collect_vec();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect_vec()
    });
    println!("{}", failed.concat().join("\n"));
    // A reader meets the first seed, so that one must never be the exception.
    assert!(
        failed.iter().all(|seeds| seeds.len() <= 1 && seeds.iter().all(|seed| !seed.contains("seed 1:")))
    );
}
