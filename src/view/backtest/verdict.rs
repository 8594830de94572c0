//! What the backtest found, in words.

use std::cmp::Reverse;

use crate::chart::Format;
use crate::report::Context;
use crate::report::backtest::Cell;
use crate::report::backtest::{Backtest, LEVEL_OF_GRADES, Light, Named, Segment, grade_noun, is_rating};
use crate::report::calibration::grade_column;
use crate::settings::calibration::ASSET_CORRELATION;
use crate::stats::Ordered;
use crate::view::calibration::{grades_finding, percent};
use crate::view::subgroups::condition;
use crate::view::words::{counted, listed};
use crate::view::{Action, Finding, Headline, Tab, Tone};

const MOST_NAMED: usize = 4;
const TOO_SMALL: &str = "a part of the portfolio that is too small to share";

pub(super) fn tone(light: Light) -> Tone {
    match light {
        Light::Clear => Tone::Good,
        Light::Watch => Tone::Neutral,
        Light::Understated => Tone::Warning,
        Light::Severe => Tone::Critical,
    }
}

/// The cells and segments whose light is not clear, worst first, each with its place in words.
pub(super) fn lit<'a>(noun: &str, backtest: &'a Backtest) -> Vec<(String, &'a Cell)> {
    let cells = backtest.named().map(|named| (place(noun, &named), named.2));
    let segments = backtest.segments.iter().map(|own| (segment_place(noun, own), &own.cell));
    let lit = cells.chain(segments).filter(|(_, cell)| cell.light > Light::Clear);
    lit.ordered_by_key(|(_, cell)| (Reverse(cell.light), cell.tested.p_value.to_bits())).collect()
}

/// "rating BB in 2020", "all grades in 2020".
fn place(noun: &str, &(grade, period, _): &Named) -> String {
    match (grade, period) {
        (Some(grade), Some(period)) => format!("{noun} {grade} in {period}"),
        (Some(grade), None) => format!("{noun} {grade}"),
        (None, Some(period)) => format!("the whole portfolio in {period}"),
        (None, None) => "the whole portfolio".into(),
    }
}

fn segment_place(noun: &str, segment: &Segment) -> String {
    let whole = condition(&segment.column, &segment.name);
    match &segment.within {
        [Some(grade), _] => format!("{noun} {grade} of {whole}"),
        [_, Some(period)] => format!("{whole} in {period}"),
        _ => whole,
    }
}

/// A few names, and how many more.
fn few(mut names: Vec<String>) -> Option<String> {
    if names.len() > MOST_NAMED {
        let more = names.split_off(MOST_NAMED - 1).len();
        names.push(format!("{more} more"));
    }
    (!names.is_empty()).then(|| listed(&names))
}

/// Where risk is understated. A cell is not named again within a grade that is.
fn whom(cx: &Context, backtest: &Backtest) -> Option<String> {
    let found: Vec<Named> = backtest.named().filter(|(.., cell)| cell.light.is_finding()).collect();
    let has =
        |grade: Option<&str>, period: Option<&str>| found.iter().any(|own| (own.0, own.1) == (grade, period));
    let noun = grade_noun(cx);
    let names = |name: &dyn Fn(&Named) -> Option<String>| few(found.iter().filter_map(name).collect());
    let grades = names(&|&(grade, period, _)| grade.filter(|_| period.is_none()).map(String::from));
    let cells = names(&|&(grade, period, _)| {
        let (own, when) = grade.zip(period).filter(|_| !has(grade, None))?;
        Some(format!("{own} in {when}"))
    });
    let periods = names(&|&(grade, period, _)| period.filter(|_| grade.is_none()).map(String::from));
    let together = match has(None, None) {
        true => Some("the whole portfolio".into()),
        false => periods.map(|periods| format!("the whole portfolio in {periods}")),
    };
    let segments = backtest.segments.iter().filter(|own| own.cell.light.is_finding());
    // A part of a segment is named only if neither the segment nor that grade or period is.
    let is_news = |own: &&Segment| {
        own.within == [None, None]
            || !has(own.within[0].as_deref(), own.within[1].as_deref())
                && !segments.clone().any(|whole| {
                    whole.within == [None, None] && (&whole.column, &whole.name) == (&own.column, &own.name)
                })
    };
    let segments = few(segments.clone().filter(is_news).map(|own| segment_place(&noun, own)).collect());
    let cells_or_grades = grades.iter().chain(&cells).count();
    let parts = [grades, cells]
        .into_iter()
        .flatten()
        .map(|names| format!("{noun} {names}"))
        .chain(segments)
        .chain(together.filter(|_| backtest.grades.len() > 1 || cells_or_grades == 0));
    match &parts.collect::<Vec<String>>()[..] {
        [] => backtest.unpooled.is_finding().then(|| TOO_SMALL.into()),
        [only] => Some(only.clone()),
        [rest @ .., last] => Some(format!("{}, and for {last}", rest.join(", for "))),
    }
}

pub(super) fn finding(cx: &Context) -> Option<Finding> {
    let backtest = cx.section::<Backtest>();
    let (total, lit) = (backtest.total()?, lit(&grade_noun(cx), &backtest));
    let overall = format!(
        "Overall, {} is predicted and {} observed.",
        percent(total.predicted()),
        percent(total.observed())
    );
    let rest: Vec<String> = [Some(overall), prudent(cx, &backtest)].into_iter().flatten().collect();
    let Some(whom) = whom(cx, &backtest) else {
        let places = if backtest.periods.is_empty() { "grade" } else { "grade or period" };
        let text = format!("No {places} has clearly more events than predicted.");
        let watched = (!lit.is_empty()).then(|| {
            let (count, tests) = (lit.len(), counted(backtest.tests as u64, "test"));
            format!("Of {tests}, {count} would fail at 5% if taken alone; with so many, that may be chance.")
        });
        let power = (total.expected < 10.0).then(|| {
            let expected = Format::Number.show(total.predicted() * total.rows as f64);
            format!("Only {expected} events were expected, so even a doubled risk could pass.")
        });
        let advice: Vec<String> = rest.into_iter().chain(watched).chain(power).collect();
        return Some(Finding::new(Tone::Neutral, text).advice(advice.join(" ")));
    };
    let Some(worst) = lit.first().filter(|(_, cell)| cell.light.is_finding()) else {
        return Some(
            Finding::new(tone(backtest.unpooled), format!("Risk is understated for {whom}."))
                .advice(rest.join(" ")),
        );
    };
    let sums = &worst.1.tested.sums;
    let pool = if worst.1.is_diluted { ", once pooled with rows that hide it" } else { "" };
    let figures =
        format!("{} predicted, {} observed{pool}", percent(sums.predicted()), percent(sums.observed()));
    let text = match &worst.0 {
        only if *only == whom => format!("Risk is understated for {whom}: {figures}."),
        worst => format!("Risk is understated for {whom}. The clearest is {worst}: {figures}."),
    };
    Some(Finding::new(tone(worst.1.light), text).advice(rest.join(" ")).rows(sums.rows))
}

/// The test takes the events as independent, so it is not made with an asset correlation.
fn prudent(cx: &Context, backtest: &Backtest) -> Option<String> {
    let level = LEVEL_OF_GRADES / backtest.grades.len() as f64;
    let grades = backtest
        .named()
        .filter(|(_, period, cell)| period.is_none() && cell.tested.sums.gap_tails().0 < level);
    let names: Vec<&str> = grades.filter_map(|(grade, ..)| grade).collect();
    (!names.is_empty() && cx.get(&ASSET_CORRELATION).is_none_or(|own| own == 0.0)).then(|| {
        format!("Risk is overstated for {} {}, which errs on the safe side.", grade_noun(cx), listed(&names))
    })
}

/// Empty unless the file has grades, and risk is off in some. Only a rating scale's decide the verdict.
pub(in crate::view) fn headline(cx: &Context) -> Headline {
    if !is_rating(cx) {
        let has_grades = cx.predictions.model.is_binary() && grade_column(cx).is_some();
        let finding =
            has_grades.then(|| grades_finding(cx)).flatten().filter(|own| own.tone >= Tone::Warning);
        let finding =
            finding.map(|own| own.action(Action::new("See the grades").go(Tab::Calibration, "grades")));
        return Headline { findings: finding.into_iter().collect(), ..Headline::default() };
    }
    let backtest = cx.section::<Backtest>();
    let whom = whom(cx, &backtest);
    let Some(finding) = finding(cx).filter(|_| whom.is_some() || prudent(cx, &backtest).is_some()) else {
        return Headline::default();
    };
    Headline {
        verdict: whom.map(|whom| Finding::new(finding.tone, format!("Risk is understated for {whom}."))),
        findings: vec![finding.action(Action::new("See the backtest").go(Tab::Calibration, "backtest"))],
        ..Headline::default()
    }
}
