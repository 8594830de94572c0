//! Each method's maps of uncertainty, and what they show in the two regions.

use std::f64::consts::LN_2;

use itertools::iproduct;

use super::{ADDED, EDGE, PLANE, Region, STEPS, Sampler, TwoKinds, close_up, comparison};
use crate::chart::{Chart, Format, Ink, Mark, MarkKind, Point};
use crate::lab::learning::{Data, Votes};
use crate::lab::link::more_places;
use crate::lab::parts::tile;
use crate::lab::phrases::{count, moved, score, unfinished};
use crate::lab::sheet::{with_download, with_opener};
use crate::lab::worlds::{Place, Plane};
use crate::settings::Settings;
use crate::stats::uncertainty::Parts;
use crate::view::{Action, Finding, Panel, Tile, Tone};

/// Cells along each side of a map.
const CELLS: u8 = 30;
/// A change of fewer nats is not worth a verb.
const SLIGHT: f64 = 0.05;
const ACROSS_THE_EMPTY_REGION: [Place; 4] = [[0.7, -0.75], [0.7, -0.25], [0.7, 0.25], [0.7, 0.75]];

pub fn panels(run: &TwoKinds, settings: &Settings) -> Vec<Panel> {
    let panel = |method: Sampler, title, finding, votes: Option<&Votes>| {
        let finding = with_opener(finding, method.key());
        let panel = Panel::new(method.key(), title)
            .finding(finding)
            .charts(maps(run, method, settings))
            .tiles(votes.into_iter().flat_map(|votes| tiles(run, votes)));
        with_download(panel, method.key())
    };
    let so_far = || unfinished(run.steps, STEPS, "training steps");
    let votes = run
        .is_finished()
        .then(|| [Sampler::Ensemble, Sampler::Dropout].map(|method| run.test_votes(method, settings)));
    let [first, second] = match &votes {
        Some([ensemble, dropout]) => [ensemble_finding(run, ensemble), dropout_finding(run, dropout)],
        None => [so_far(), so_far()],
    };
    let first = with_additions(first, settings);
    let comparison = Panel::new("comparison", "Quality and cost");
    vec![
        panel(Sampler::Ensemble, "", first, votes.as_ref().map(|votes| &votes[0])).methods(&[
            "decomposition",
            "aleatoric",
            "epistemic",
        ]),
        close_up::point(run, settings, votes.is_none().then(so_far)),
        panel(
            Sampler::Dropout,
            "MC dropout: one network, with dropout left on",
            second,
            votes.as_ref().map(|votes| &votes[1]),
        ),
        close_up::passes(run, settings, votes.is_none().then(so_far)),
        match votes {
            Some(votes) => comparison::fill(comparison, run, &votes),
            None => comparison.finding(so_far()),
        },
    ]
}

fn tiles(run: &TwoKinds, votes: &Votes) -> [Tile; 2] {
    [
        tile("Noise in the circle", run.within(Region::Noisy, votes).aleatoric, Format::Score)
            .term("aleatoric"),
        tile("Ignorance in the empty region", run.within(Region::Empty, votes).epistemic, Format::Score)
            .term("epistemic"),
    ]
}

/// "mostly aleatoric (0.580 of 0.593)".
fn make_up(parts: Parts) -> String {
    let Parts { total, aleatoric, epistemic } = parts;
    match epistemic / total {
        share if share > 0.6 => format!("mostly epistemic ({} of {})", score(epistemic), score(total)),
        share if share >= 0.4 => format!("about half epistemic ({} of {})", score(epistemic), score(total)),
        _ => format!("mostly aleatoric ({} of {})", score(aleatoric), score(total)),
    }
}

fn ensemble_finding(run: &TwoKinds, votes: &Votes) -> Finding {
    let (noisy, empty) = (run.within(Region::Noisy, votes), run.within(Region::Empty, votes));
    let Some(before) = run.votes_before() else {
        let text = format!(
            "The deep ensemble’s uncertainty is {} in the noisy circle, and {} in the empty region.",
            make_up(noisy),
            make_up(empty),
        );
        return Finding::new(Tone::Neutral, text).advice(
            "Aleatoric uncertainty is the doubt that each network has on its own. Epistemic uncertainty is \
             their disagreement. Both are in nats, and a coin flip is 0.693.",
        );
    };
    let text = format!(
        "With the added points, epistemic uncertainty in the empty region {}. Aleatoric uncertainty in the \
         noisy circle {}.",
        moved(run.within(Region::Empty, &before).epistemic, empty.epistemic, Format::Score, SLIGHT),
        moved(run.within(Region::Noisy, &before).aleatoric, noisy.aleatoric, Format::Score, SLIGHT),
    );
    let [in_empty, in_noise, elsewhere] =
        [Region::Empty, Region::Noisy, Region::Plain].map(|region| count(run.added_in(region)));
    Finding::new(Tone::Neutral, text).advice(format!(
        "You added {in_empty} in the empty region, {in_noise} in the circle and {elsewhere} elsewhere. The \
         comparison is with the same ensemble, trained without them."
    ))
}

fn with_additions(finding: Finding, settings: &Settings) -> Finding {
    let so_far = settings.raw(ADDED.name).concat();
    let add = |label, places: [Place; 4]| {
        let all = places.into_iter().fold(so_far.clone(), |all, [x, y]| more_places(&all, x, y));
        Action::new(label).set(&ADDED, all)
    };
    let finding = finding
        .action(add("Add 100 points to the empty region", ACROSS_THE_EMPTY_REGION))
        .action(add("Add 100 around the circle’s centre", [PLANE.centre; 4]));
    if so_far.is_empty() {
        finding
    } else {
        finding.action(Action::new("Remove added points").set(&ADDED, ""))
    }
}

fn dropout_finding(run: &TwoKinds, votes: &Votes) -> Finding {
    let text = format!(
        "Over {} passes, its uncertainty is {} in the noisy circle, and {} in the empty region.",
        votes.members.len(),
        make_up(run.within(Region::Noisy, votes)),
        make_up(run.within(Region::Empty, votes)),
    );
    Finding::new(Tone::Neutral, text)
}

fn maps(run: &TwoKinds, method: Sampler, settings: &Settings) -> Vec<Chart> {
    let centre = |cell: u8| (2.0 * f64::from(cell) + 1.0) / f64::from(CELLS) - 1.0;
    let grid = Data::from_cases(iproduct!(0..CELLS, 0..CELLS).map(|(x, y)| ([centre(x), centre(y)], 0.0)));
    let votes = run.votes(method, &grid.x, settings);
    // The page adds points where the reader picks on a chart whose id starts like this.
    let blank = |name: &str, title| Plane::map(&format!("map-{}-{name}", method.key()), title);
    let shaded = |name, title, caption, part: fn(&Parts) -> f64| {
        let cell = |([x, y], parts): (Place, &Parts)| Point { value: Some(part(parts)), ..Point::new(x, y) };
        let cells =
            Mark::new(MarkKind::Cells, "Nats", Ink::Accent, Plane::places(&grid).zip(&votes.parts).map(cell));
        blank(name, title).caption(caption).mark(cells.shades(0.0, LN_2))
    };
    let points =
        blank("points", "Training points").caption(format!("{} points.", count(run.training.rows())));
    let charts = [
        Plane::classes(MarkKind::Scatter, &run.training).into_iter().fold(points, Chart::mark),
        shaded("total", "Total", "The entropy of the mean prediction.", |parts| parts.total),
        shaded("aleatoric", "Aleatoric: noise", "The mean of the entropies.", |parts| parts.aleatoric),
        shaded("epistemic", "Epistemic: ignorance", "Total less aleatoric.", |parts| parts.epistemic),
    ];
    let edge = Mark::new(MarkKind::Upright, "", Ink::Reference, [Point::new(EDGE, 0.0)]);
    charts.into_iter().map(|chart| chart.mark(PLANE.outline()).mark(edge.clone())).collect()
}
