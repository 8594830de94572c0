//! What the Overview says about groups: only those that are served clearly worse than the rest.

use super::phrases::{advice, fault, finding, quantile_words, tone, whom};
use super::question::{doubted, proviso, with_question};
use super::slices::set_aside_finding;
use crate::chart::Format;
use crate::report::Context;
use crate::report::backtest::is_rating;
use crate::report::calibration::grade_column;
use crate::report::compare::period_column;
use crate::report::subgroups::{Assessment, Conditions, Detail, Fault, Slices, survey};
use crate::settings::calibration::ASSET_CORRELATION;
use crate::settings::subgroups::{AFTER_FIX, FOCUS};
use crate::view::words::counted;
use crate::view::{Action, Depth, Finding, Headline, Tab, Tile, Value};

const MOST_FINDINGS: usize = 2;

struct Failure<'a> {
    conditions: &'a Conditions,
    assessment: &'a Assessment,
    noun: &'static str,
    action: Action,
    doubted: Vec<&'a str>,
}

pub fn headline(cx: &Context, depth: Depth) -> Headline {
    let Ok(survey) = &*survey(cx) else { return Headline::default() };
    let slices = (depth == Depth::Full).then(|| cx.section::<Slices>());
    let mut failures: Vec<Failure> = (survey.distinct_failures().into_iter())
        .map(|group| Failure {
            conditions: &group.conditions,
            assessment: &group.assessment,
            noun: "row",
            doubted: doubted(cx, &group.conditions, false),
            action: (Action::new("See the group").set(&FOCUS, group.conditions.key()).set(&AFTER_FIX, "no"))
                .go(Tab::Subgroups, "groups"),
        })
        .collect();
    let named: Vec<&str> = failures.iter().flat_map(|failure| failure.conditions.columns()).collect();
    let adds_a_column =
        |conditions: &Conditions| conditions.columns().iter().any(|column| !named.contains(column));
    let confirmed = slices.iter().flat_map(|slices| slices.shown(cx));
    failures.extend(confirmed.filter(|slice| adds_a_column(&slice.conditions)).map(|slice| Failure {
        conditions: &slice.conditions,
        assessment: &slice.assessment,
        noun: "held-out row",
        doubted: doubted(cx, &slice.conditions, true),
        action: Action::new("See the slice").go(Tab::Subgroups, "slices"),
    }));
    // A rating's grade is not blamed for being prudent. The backtest names it.
    let grades = is_rating(cx).then(|| grade_column(cx)).flatten();
    let is_of_grades = |failure: &Failure| {
        let columns = failure.conditions.columns();
        grades.as_deref().is_some_and(|grades| columns.contains(&grades))
            && failure.assessment.gap.value < 0.0
    };
    // With an asset correlation, the backtest says whether a period is off by more than a bad year would be.
    let is_correlated = grades.is_some() && cx.get(&ASSET_CORRELATION).is_some_and(|own| own > 0.0);
    let periods = is_correlated.then(|| period_column(cx)).flatten();
    let is_of_periods = |failure: &Failure| {
        periods.as_ref().is_some_and(|own| failure.conditions.columns().contains(&own.column.as_str()))
    };
    failures.retain(|failure| !is_of_grades(failure) && !is_of_periods(failure));
    let worst = failures.first();
    let none_stands_out = (!survey.groups.is_empty() && grades.is_none()).then(|| {
        Tile::new("Weak groups", Value::Number(0.0), Format::Count)
            .detail(format!("of {} tested", counted(survey.groups.len() as u64, "group")))
            .term("group-verdict")
    });
    let findings = failures.iter().take(MOST_FINDINGS).map(|failure| failure.finding(cx));
    Headline {
        verdict: worst.map(|worst| {
            let (whom, fault) = (whom(worst.conditions), fault(cx, worst.assessment));
            Finding::new(tone(worst.assessment), format!("{whom} ({fault}){}", proviso(&worst.doubted)))
                .rows(worst.assessment.rows)
        }),
        findings: findings.chain(slices.iter().filter_map(|slices| hidden_groups(cx, slices))).collect(),
        tiles: worst.map(|worst| worst.tile()).or(none_stands_out).into_iter().collect(),
        chart: None,
    }
}

/// A column of labels that was set aside might be a true, very large failure, so the reader must hear of it.
fn hidden_groups(cx: &Context, slices: &Slices) -> Option<Finding> {
    let is_text = |column: &&String| cx.predictions.numbers(column).is_none();
    set_aside_finding(cx, &slices.set_aside.iter().filter(is_text).cloned().collect::<Vec<_>>())
}

impl Failure<'_> {
    fn finding(&self, cx: &Context) -> Finding {
        let finding = finding(cx, self.conditions, self.assessment, self.noun);
        with_question(cx, finding.advice(advice(self.assessment)).action(self.action.clone()), &self.doubted)
    }

    fn tile(&self) -> Tile {
        let tile = match &self.assessment.detail {
            Detail::Events { class: Some(_), .. } => {
                Tile::new("Weak group's rows", Value::of(self.assessment.rows), Format::Count)
                    .detail(whom(self.conditions))
            }
            Detail::Events { binned, noise, .. } => {
                Tile::new("Weak group's ECE", Value::of(binned.ece()), Format::Score)
                    .detail(format!("by chance: {}", Format::Score.show(*noise)))
            }
            Detail::Numbers {
                fault: Some(Fault::Undercovered | Fault::Overcovered),
                coverage: Some(coverage),
                ..
            } => Tile::new("Weak group's coverage", Value::of(coverage), Format::Percent)
                .detail(whom(self.conditions)),
            &Detail::Numbers { fault: Some(Fault::Quantile { level, is_too_low, share }), .. } => {
                let (name, allowed) = quantile_words(level, is_too_low);
                Tile::new("Weak group's outcomes on one side", Value::of(share), Format::Percent)
                    .detail(format!("of its {name}; should be {allowed}"))
            }
            Detail::Numbers { fault: Some(Fault::Slope(slope)), .. } => {
                Tile::new("Weak group's slope", Value::of(*slope), Format::Number).detail("should be 1")
            }
            Detail::Numbers { .. } => {
                Tile::new("Weak group's mean error", Value::of(self.assessment.gap), Format::Number)
                    .detail(whom(self.conditions))
            }
        };
        tile.tone(tone(self.assessment)).term("group-verdict").rows(self.assessment.rows)
    }
}
