//! Learning curves, and maps of what each strategy chose.

use super::student::labels;
use super::{ActiveLearning, PLANE, SHEET, Strategy};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point};
use crate::lab::parts::tile;
use crate::lab::phrases::{percent, unfinished};
use crate::lab::sheet::{with_download, with_opener};
use crate::lab::worlds::Plane;
use crate::stats::Estimate;
use crate::view::{Finding, Panel, Tone};

fn name(strategy: Strategy) -> &'static str {
    match strategy {
        Strategy::Information => "Mutual information",
        Strategy::Entropy => "Entropy",
        Strategy::Random => "Random",
    }
}

fn so_far(run: &ActiveLearning) -> Finding {
    unfinished(run.stages().saturating_sub(1), run.rounds, "rounds")
}

pub fn curves(run: &ActiveLearning) -> Panel {
    let caption = format!("The mean of {} seeds, with its 95% interval.", run.trials.len());
    let chart = |id, title, y, first_stage, figure: fn(&ActiveLearning, Strategy, usize) -> Estimate| {
        let x = Axis::new("Labels", Format::Count).range(labels(0) as f64, labels(run.rounds) as f64);
        let mut chart = Chart::new(id, title, x, y).caption(&caption);
        for strategy in Strategy::ALL {
            let points = (first_stage..run.stages()).map(|stage| {
                let Estimate { value, interval } = figure(run, strategy, stage);
                let interval = interval.map(|(low, high)| (low.max(0.0), high.min(1.0)));
                Point::new(labels(stage) as f64, value).interval(interval)
            });
            let (ink, bare) = (Ink::Series(strategy as u8), |point: Point| point.interval(None));
            chart.marks.insert(0, Mark::new(MarkKind::Band, "", ink, points.clone()));
            chart.marks.push(Mark::new(MarkKind::Line, name(strategy), ink, points.map(bare)));
        }
        chart
    };
    let accuracy = Axis::new("Accuracy outside the patch", Format::Percent).range(0.5, 1.0);
    let waste = Axis::new("Share of chosen labels", Format::Percent).range(0.0, 1.0);
    Panel::new("curves", "")
        .finding(if run.is_finished() { verdict(run) } else { so_far(run) })
        .charts([
            chart("learning", "Learning curves", accuracy, 0, ActiveLearning::accuracy),
            chart("waste", "Labels spent on noise", waste, 1, ActiveLearning::waste),
        ])
        .methods(&["label-next", "decomposition"])
}

fn verdict(run: &ActiveLearning) -> Finding {
    let accuracy = |strategy| percent(run.accuracy(strategy, run.rounds).value);
    let against = |rival| match run.lead(Strategy::Information, rival).interval {
        Some((low, _)) if low > 0.0 => "ahead of",
        Some((_, high)) if high < 0.0 => "behind",
        _ => "within chance of",
    };
    let text = format!(
        "With {} labels, mutual information reaches {} accuracy: {} entropy ({}) and {} random choice ({}).",
        labels(run.rounds),
        accuracy(Strategy::Information),
        against(Strategy::Entropy),
        accuracy(Strategy::Entropy),
        against(Strategy::Random),
        accuracy(Strategy::Random),
    );
    let waste = Strategy::ALL.map(|strategy| run.waste(strategy, run.rounds).value);
    let advice = if waste == [0.0; 3] {
        "No strategy spent a label on noise.".into()
    } else {
        let [information, entropy, random] = waste.map(percent);
        format!(
            "It spent {information} of its choices on pure noise, entropy {entropy} and random choice {random}. \
             A coin flip keeps its entropy however often it is labelled, but the members can come to agree on it."
        )
    };
    Finding::new(Tone::Neutral, text).advice(advice)
}

pub fn choices(run: &ActiveLearning) -> Panel {
    let trial = &run.trials[0];
    let boundary = (-40..=40).map(|step| f64::from(step) / 40.0).map(|x| Point::new(x, PLANE.boundary(x)));
    let boundary = Mark::new(MarkKind::Line, "", Ink::Muted, boundary);
    let labelled = |strategy| trial.problem.pool.select(&trial.student(strategy).labelled);
    let in_patch = |strategy| Plane::places(&labelled(strategy)).filter(|at| PLANE.is_noisy(*at)).count();
    let maps = Strategy::ALL.map(|strategy| {
        let (labelled, noisy) = (labelled(strategy), in_patch(strategy));
        let id = format!("labels-{}", name(strategy).to_lowercase().replace(' ', "-"));
        let map = Plane::map(&id, name(strategy))
            .caption(format!(
                "{noisy} of {} labels, counting those it started with, are in the patch. The line is the true boundary.",
                labelled.rows()
            ))
            .mark(boundary.clone())
            .mark(PLANE.outline());
        Plane::classes(MarkKind::Dots, &labelled).into_iter().fold(map, Chart::mark)
    });
    let [information, entropy, random] = Strategy::ALL.map(in_patch);
    let text = format!(
        "With the first seed, mutual information has {information} of its labels in the noisy patch, entropy \
         {entropy} and random choice {random}."
    );
    let advice =
        "The predictions on offer are those of this mutual-information ensemble, on the rest of the pool.";
    let finding = with_opener(Finding::new(Tone::Neutral, text).advice(advice), SHEET);
    let wasted = Strategy::ALL.into_iter().filter(|_| run.is_finished()).map(|strategy| {
        tile(name(strategy), run.waste(strategy, run.rounds).value, Format::Percent)
            .detail(format!("of its choices are noise, over {} seeds", run.trials.len()))
    });
    with_download(
        Panel::new("choices", "Where the labels went").finding(finding).charts(maps).tiles(wasted),
        SHEET,
    )
}
