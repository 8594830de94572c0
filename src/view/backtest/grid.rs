//! The grid of lights, and the tests behind those that are not clear.

use std::ops::Range;

use super::count_headings;
use super::verdict::{finding, lit, tone};
use crate::chart::Format;
use crate::report::Context;
use crate::report::backtest::{Backtest, Cell, Light, grade_noun};
use crate::report::compare::{likely_period, period_column};
use crate::settings::calibration::ASSET_CORRELATION;
use crate::settings::compare::PERIOD;
use crate::view::calibration::percent;
use crate::view::words::listed;
use crate::view::words::{capitalised, counted};
use crate::view::{Action, Control, Heading, Input, Panel, Table, TableRow, Value};
use itertools::Itertools;

/// More columns would not fit a page.
const MOST_PERIODS: usize = 12;
const MOST_LISTED: usize = 8;

const KEY: &str = "No sign: passes. “?”: fails at 5% if taken alone. “!”: understated at 5%, allowing for the number of \
    tests. “!!”: so at 1% too, and by over a fifth.";

/// The sign repeats the colour, for print in grey.
fn badge(light: Light, text: &str) -> Value {
    let sign = match light {
        Light::Clear => "",
        Light::Watch => " ?",
        Light::Understated => " !",
        Light::Severe => " !!",
    };
    Value::Badge(tone(light), format!("{text}{sign}"))
}

/// Some periods' columns, and then that of all periods.
fn grid(cx: &Context, id: &str, backtest: &Backtest, periods: Range<usize>) -> Table {
    let shown = |cell: &Option<Cell>| {
        cell.as_ref().map_or(Value::Blank, |cell| badge(cell.light, &percent(cell.tested.sums.observed())))
    };
    let row = |(at, cells): (usize, &Vec<Option<Cell>>)| {
        let (name, all) = (backtest.grades.get(at).map_or("All", String::as_str), cells.last()?);
        let start = [Value::text(name), Value::of(all.as_ref()?.tested.sums.predicted())];
        let least = cells.iter().flatten().map(|cell| cell.tested.sums.rows).min()?;
        let lights = cells[periods.clone()].iter().chain([all]).map(shown);
        Some(TableRow::new(start.into_iter().chain(lights)).rows(least))
    };
    let last = if backtest.periods.is_empty() { "Observed" } else { "All" };
    let names = backtest.periods[periods.clone()].iter().map(String::as_str).chain([last]);
    let headings =
        [Heading::text(capitalised(&grade_noun(cx))), Heading::number("Predicted", Format::Percent)];
    let headings = headings.into_iter().chain(names.map(|name| Heading::number(name, Format::Percent)));
    let caption = match period_column(cx).filter(|_| !backtest.periods.is_empty()) {
        None => "The mean predicted risk and the observed rate of each grade".into(),
        Some(periods) => format!(
            "The observed rate of each grade in each “{}”, beside its mean predicted risk",
            periods.column
        ),
    };
    Table::new(id, caption, headings, backtest.cells.iter().enumerate().filter_map(row)).whole()
}

pub(super) fn panel(cx: &Context) -> Option<Panel> {
    let backtest = cx.section::<Backtest>();
    let (count, mut finding) = (backtest.periods.len(), finding(cx)?);
    if let Some(column) = likely_period(cx).filter(|_| period_column(cx).is_none()) {
        finding = finding.action(Action::new(format!("Test each {column}")).set(&PERIOD, column));
    }
    let earlier = count.saturating_sub(MOST_PERIODS);
    let given = cx.raw(ASSET_CORRELATION.name).to_vec();
    let dependence = match cx.get(&ASSET_CORRELATION).filter(|&own| own > 0.0) {
        Some(own) => format!("These tests, and no others, allow for an asset correlation of {own}."),
        None => {
            "No asset correlation is assumed, so a year that is bad for everyone can fail these tests.".into()
        }
    };
    let cut = (earlier > 0)
        .then(|| format!("Not shown here, but tested: {}.", counted(earlier as u64, "earlier period")));
    let pooled: Vec<String> =
        backtest.segments.iter().map(|own| format!("“{}”", own.column)).dedup().collect();
    let pooled = (!pooled.is_empty()).then(|| format!("The grid pools the values of {}. Each value is also tested as a whole, by grade and by period; filter to one for its own grid.", listed(&pooled)));
    let diluted = backtest.named().any(|(.., cell)| cell.is_diluted).then(|| {
        "A pool has the sign of its worst part, which the others in it may hide from its figures.".into()
    });
    let control = Control::with_values(
        &ASSET_CORRELATION,
        "Asset correlation",
        Input::Text("none; or 0.12".into()),
        given,
    );
    let panel = Panel::new("backtest", "Backtest")
        .finding(finding)
        .table(grid(cx, "backtest", &backtest, earlier..count))
        .note(
            [Some(KEY.into()), diluted, Some(dependence), pooled, cut]
                .into_iter()
                .flatten()
                .collect::<Vec<String>>()
                .join(" "),
        )
        .controls([control]);
    Some(panel.methods(&["backtest", "grade-tests", "asset-correlation"]))
}

pub(super) fn earlier(cx: &Context) -> Option<Panel> {
    let backtest = cx.section::<Backtest>();
    let count = backtest.periods.len().checked_sub(MOST_PERIODS).filter(|&count| count > 0)?;
    let table = grid(cx, "backtest-earlier", &backtest, 0..count);
    Some(Panel::new("backtest-earlier", "Earlier periods").table(table).note(KEY).folded())
}

pub(super) fn tests(cx: &Context) -> Option<Panel> {
    let (backtest, noun) = (cx.section::<Backtest>(), grade_noun(cx));
    let lit = Some(lit(&noun, &backtest)).filter(|lit| !lit.is_empty())?;
    let is_widened = lit.iter().any(|(.., cell)| cell.tested.p_value != cell.tested.tests.binomial);
    let row = |(place, Cell { tested, light, is_diluted }): &(String, &Cell)| {
        let (sums, tests) = (&tested.sums, tested.tests);
        let numbers = [sums.rows as f64, sums.event_count(), sums.predicted(), sums.observed()];
        let p_values =
            [tests.jeffreys, tests.binomial].into_iter().chain(is_widened.then_some(tested.p_value));
        let verdict = badge(
            *light,
            match (light.is_finding(), is_diluted) {
                (true, true) => "Understated in one part",
                (true, false) => "Understated",
                (false, _) => "Watch",
            },
        );
        let cells = [Value::text(capitalised(place))].into_iter();
        TableRow::new(cells.chain(numbers.into_iter().chain(p_values).map(Value::of)).chain([verdict]))
            .rows(sums.rows)
    };
    let [rows, events] = count_headings(cx).map(|label| Heading::number(label, Format::Count));
    let p_values = ["Jeffreys p", "Binomial p"].into_iter().chain(is_widened.then_some("Widened p"));
    let headings = [Heading::text("Where"), rows, events]
        .into_iter()
        .chain(["Predicted", "Observed"].map(|label| Heading::number(label, Format::Percent)))
        .chain(p_values.map(|label| Heading::number(label, Format::FineScore)))
        .chain([Heading::text("Verdict")]);
    let caption = match lit.len() {
        ..=MOST_LISTED => "Every test that fails at 5% if taken alone, the clearest first".into(),
        all => format!("The clearest {MOST_LISTED} of the {all} tests that fail at 5% if taken alone"),
    };
    let [of_grade, of_others] = backtest.levels.map(|level| Format::FineScore.show(level));
    let caption = format!(
        "{caption}. A finding needs p under {of_grade} for a whole grade, and {of_others} for the rest"
    );
    let table = Table::new("backtest-tests", caption, headings, lit.iter().take(MOST_LISTED).map(row));
    Some(Panel::new("backtest-tests", "Where risk may be understated").table(table).methods(&["grade-tests"]))
}
