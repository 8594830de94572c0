//! A running mean and a tracked quantile, which are consistent in the long run on any sequence.

use rand::RngExt;
use strum::{EnumString, VariantNames};

use crate::chart::{Axis, Chart, Format, Ink, MarkKind};
use crate::lab::experiment::{between, menu, slider};
use crate::lab::parts::{line, mark, says, stream, tile};
use crate::lab::phrases::{percent, score};
use crate::settings::key::Defaulted;
use crate::settings::{Settings, conformal, parse};
use crate::stats::monitoring::{OnlineThreshold, Tracker};
use crate::view::Panel;
use crate::view::regression::marks::level;

#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Sequence {
    Steady,
    Jump,
    Waves,
    /// It sees the tracked quantile, and lands just above it whenever it can.
    Adversary,
}

pub const SEQUENCE: Defaulted<Sequence> =
    Defaulted { name: "sequence", default: "jump", parse: parse::choice, help: "Sequence" };
pub const STEP: Defaulted<f64> =
    Defaulted { name: "step", default: "0.02", parse: |text| between(text, 0.001, 0.5), help: "Step" };

const ROUNDS: u32 = 1000;

/// An outcome, what was predicted for it, and the mean errors so far.
struct Round {
    outcome: f64,
    mean: f64,
    quantile: f64,
    mean_gap: f64,
    quantile_gap: f64,
}

pub fn panel(settings: &Settings) -> Panel {
    let (step, alpha) = (settings.get(&STEP), Settings::default().get(&conformal::ALPHA));
    let (target, sequence) = (alpha.complement().value(), settings.get(&SEQUENCE));
    let random = &mut stream(settings, "online");
    let (mut tracker, mut mean, mut errors, mut hits) = (Tracker::new(0.0, step, alpha), 0.0, 0.0, 0.0);
    let play = |round: u32| {
        let (noise, quantile) = (random.random_range(-0.15..0.15), tracker.threshold());
        let outcome = match sequence {
            Sequence::Steady => 0.5 + noise,
            Sequence::Jump => noise + if round <= ROUNDS / 2 { 0.25 } else { 0.75 },
            Sequence::Waves => 0.5 + 0.35 * (f64::from(round) / 50.0).sin() + noise,
            Sequence::Adversary if quantile < 1.0 => (quantile + 0.05).clamp(0.0, 1.0),
            Sequence::Adversary => 0.0,
        };
        errors += outcome - mean;
        hits += f64::from(tracker.meet(outcome));
        let (mean_gap, quantile_gap) = (errors / f64::from(round), hits / f64::from(round) - target);
        let played = Round { outcome, mean, quantile, mean_gap, quantile_gap };
        mean += step * (outcome - mean);
        played
    };
    let rounds: Vec<Round> = (1..=ROUNDS).map(play).collect();
    let path = |figure: fn(&Round) -> f64| (1..).map(f64::from).zip(rounds.iter().map(figure));
    let chart =
        |id, title, y| Chart::new(id, title, Axis::new("Round", Format::Count), Axis::new(y, Format::Number));
    let charts = [
        chart("sequence", "Outcomes, and the two predictions", "Outcome")
            .mark(mark(MarkKind::Scatter, "Outcomes", Ink::Muted, path(|round| round.outcome)))
            .mark(line("Running mean", Ink::Accent, path(|round| round.mean)))
            .mark(line("Tracked 90% quantile", Ink::Series(1), path(|round| round.quantile))),
        chart("gaps", "The gaps so far", "Gap")
            .mark(level("", 0.0))
            .mark(line("Mean error", Ink::Accent, path(|round| round.mean_gap)))
            .mark(line("Share under, less 90%", Ink::Series(1), path(|round| round.quantile_gap))),
    ];
    let last = &rounds[rounds.len() - 1];
    // The errors sum to the mean's whole journey over the step, and that journey is at most 1.
    let bounds = [1.0 / (step * f64::from(ROUNDS)), tracker.bound(1.0, ROUNDS.into())];
    let gap = |label, gap: f64, bound: f64| {
        tile(label, gap.abs(), Format::Score)
            .detail(format!("on any sequence, at most {}", score(bound.min(1.0))))
    };
    let text = format!(
        "After 1,000 rounds the running mean is off by {} on average, and {} of outcomes fell at or under the tracked quantile.",
        score(last.mean_gap.abs()),
        percent(target + last.quantile_gap),
    );
    let sequences = ["Steady", "A sudden jump", "Waves", "An adversary"];
    Panel::new("online", "Stay right on any sequence")
        .controls([menu(&SEQUENCE, &sequences, settings), slider(&STEP, [0.002, 0.2, 0.002], settings)])
        .charts(charts)
        .tiles([
            gap("Gap of the mean", last.mean_gap, bounds[0]),
            gap("Gap of the quantile", last.quantile_gap, bounds[1]),
        ])
        .finding(
            says(text).advice(
                "Both bounds shrink as one over the number of rounds, and assume nothing about chance.",
            ),
        )
        .methods(&["quantile-tracking", "long-run-bound"])
}
