//! Headlines, colours and advice follow the one verdict, whatever is displayed.

use itertools::iproduct;
use plumbline::report::{recalibration, regression};
use plumbline::stats::calibration::Grade;
use plumbline::stats::random::generator;
use plumbline::stats::recalibration::Method;
use plumbline::view::{Block, Panel, Tab, Tone};

use crate::common::{panels, value, words};
use crate::worlds::{Condition, FAULTS, KINDS, Kind, World, grade};

fn headline(panels: &[Panel]) -> (Tone, String) {
    let first = panels[0]
        .blocks
        .iter()
        .find_map(|block| if let Block::Finding(found) = block { Some(found) } else { None });
    first.map(|finding| (finding.tone, finding.text.clone())).unwrap()
}

#[test]
fn every_tab_follows_the_verdict() {
    for (kind, fault, size) in iproduct!(KINDS, FAULTS, [300, 5000]) {
        let world = World(kind, Condition::Plain, fault);
        let cx = world.read(&world.file(size, &mut generator(1, "agreement")), &[]);
        let (is_faulty, tab) = (grade(&cx) >= Grade::Miscalibrated, panels(&cx, Tab::Calibration));
        let (tone, text) = headline(&tab);
        assert_eq!(tone >= Tone::Warning, is_faulty, "{world:?}: {text}");
        assert_eq!(headline(&panels(&cx, Tab::Overview)).0, tone, "{world:?}");
        let (figure, fix) = match regression::numeric(&cx) {
            Some(model) => ("regression.miscalibrated", regression::recommended(&cx, model)),
            None => ("calibration.miscalibrated", recalibration::selected(&cx)),
        };
        assert_eq!(value(&cx, figure) == 1.0, is_faulty, "{world:?}");
        if !is_faulty {
            assert_eq!(fix, Method::None, "{world:?}");
            assert!(!format!("{:?}", tab[0]).contains("Warning"), "{world:?}");
            let owed = if grade(&cx) == Grade::TooFew { "rows would do" } else { "rule out" };
            assert!(words(&cx, Tab::Calibration).contains(owed), "{world:?}");
        }
    }
}

#[test]
fn bins_decide_nothing() {
    for (kind, fault) in iproduct!([Kind::Binary, Kind::Rare, Kind::Classes], FAULTS) {
        let world = World(kind, Condition::Plain, fault);
        let file = world.file(4000, &mut generator(2, "bins"));
        let said = |settings| headline(&panels(&world.read(&file, settings), Tab::Overview));
        for settings in [&[("bins", "5")][..], &[("bins", "1000")], &[("binning", "mass")]] {
            assert_eq!(said(settings), said(&[]), "{world:?}");
        }
    }
}

#[test]
fn on_every_tab_a_coloured_tile_has_its_finding_and_a_sound_model_is_offered_no_fix() {
    let tabs =
        [Tab::Overview, Tab::Calibration, Tab::Subgroups, Tab::Recalibrate, Tab::Conformal, Tab::Uncertainty];
    for (kind, condition, fault) in iproduct!(KINDS, [Condition::Plain, Condition::Weights], FAULTS) {
        let world = World(kind, condition, fault);
        let cx = world.read(&world.file(3000, &mut generator(3, "every tab")), &[]);
        for tab in tabs {
            let (mut of_findings, mut of_tiles, mut advice) = (Tone::Neutral, Tone::Neutral, String::new());
            for block in panels(&cx, tab).into_iter().flat_map(|panel| panel.blocks) {
                match block {
                    Block::Finding(found) => {
                        of_findings = of_findings.max(found.tone);
                        advice += &format!("{:?}", found.actions);
                    }
                    Block::Tiles(tiles) => {
                        of_tiles = tiles.iter().map(|tile| tile.tone).fold(of_tiles, Tone::max)
                    }
                    _ => {}
                }
            }
            assert!(of_tiles < Tone::Warning || of_tiles <= of_findings, "{world:?} {tab:?}");
            let is_sound = grade(&cx) <= Grade::Good;
            assert!(!is_sound || !advice.contains("\"recalibrate\""), "{world:?} {tab:?}: {advice}");
        }
    }
}
