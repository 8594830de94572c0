//! Which model to trust at which horizon, or in which group.

use itertools::Itertools;

use super::ranking::{badge, the_best};
use crate::chart::{Axis, Chart, Format, Ink, Mark, MarkKind, Point, Shape};
use crate::report::Context;
use crate::report::forecasts::{
    Cell, Entry, Grid, Ranking, Standing, grid, grid_columns, is_ranked, ranking,
};
use crate::settings::forecasts::GRID;
use crate::stats::Defined;
use crate::view::regression::marks::{nominal, percent};
use crate::view::{Control, Finding, Heading, Input, Panel, Table, TableRow, Tone, Value};

const MOST_NAMED: usize = 4;

/// A cell, after its group's place and its model's rank.
type Placed<'a> = (usize, usize, &'a Cell);

/// The charts, and the table behind them.
pub(in crate::view) fn panel(cx: &Context) -> Option<[Panel; 2]> {
    let columns = is_ranked(cx).then(|| grid_columns(cx))?;
    let (ranking, grid) = (ranking(cx), grid(cx, columns.first()?));
    let (ranking, grid) = (ranking.defined().ok()?, grid.defined().ok()?);
    let entries = &ranking.entries;
    let cells = Some(placed(grid, entries)).filter(|cells| !cells.is_empty())?;
    let options = Input::one(columns.iter().map(|column| (column, column)));
    let unfit = cx.get(&GRID).filter(|own| !own.is_empty() && !own.eq_ignore_ascii_case(&grid.column));
    let panel = Panel::new("forecast-grid", format!("Which model, by {}?", grid.column))
        .finding(leaders(grid, ranking, &cells));
    let panel = shortfall(grid, entries, &cells)
        .into_iter()
        .fold(panel, Panel::finding)
        .controls((columns.len() > 1).then(|| Control::new(&GRID, "By", options, &grid.column)))
        .charts(charts(grid, entries, &cells))
        .notes(unfit.map(|column| format!("“{column}” has too few or too many values for a grid.")));
    let table = Panel::new("forecast-cells", format!("Every model by {}", grid.column))
        .table(table(grid, entries, &cells));
    Some([panel.methods(&["relative-skill"]), table.folded()])
}

/// For the Overview: who leads where, if that is not always the same model.
pub(in crate::view) fn rival_leaders(cx: &Context) -> Option<String> {
    let (ranking, grid) = (ranking(cx), grid(cx, grid_columns(cx).first()?));
    let (ranking, grid) = (ranking.defined().ok()?, grid.defined().ok()?);
    let entries = &ranking.entries;
    let cells = placed(grid, entries);
    wins(grid, &cells).iter().any(|(_, rank, _)| *rank > 0).then(|| leaders(grid, ranking, &cells).text)
}

fn placed<'a>(grid: &'a Grid, entries: &[Entry]) -> Vec<Placed<'a>> {
    let places = (0..grid.groups.len()).cartesian_product(0..entries.len());
    places
        .filter_map(|(group, rank)| Some((group, rank, grid.cells[group][entries[rank].place].as_ref()?)))
        .collect()
}

/// The cells whose model is clearly the best of its group.
fn wins<'a>(grid: &Grid, cells: &[Placed<'a>]) -> Vec<Placed<'a>> {
    cells
        .iter()
        .copied()
        .filter(|(group, _, cell)| cell.standing == Standing::Best && grid.has_clear_best[*group])
        .collect()
}

fn leaders(grid: &Grid, ranking: &Ranking, cells: &[Placed]) -> Finding {
    let wins = wins(grid, cells);
    let clause = |rank: usize| {
        let groups = wins.iter().filter(|own| own.1 == rank).map(|own| &grid.groups[own.0]).collect_vec();
        let place = match groups.len() {
            all if all == grid.groups.len() => format!("for every {}", grid.column),
            ..=MOST_NAMED => format!("where {} is {}", grid.column, groups.iter().join(" or ")),
            many => format!("for {many} values of {}", grid.column),
        };
        let (entry, best) = (&ranking.entries[rank], the_best(ranking));
        let standing = if entry.skipped.is_some() {
            "the best, without its rows that could not be scored,"
        } else {
            best
        };
        format!("“{}” is {standing} {place}", entry.name)
    };
    let clauses = wins.iter().map(|own| own.1).unique().map(clause).collect_vec();
    let open = grid.groups.len() - wins.len();
    match clauses.is_empty() {
        true => Finding::new(
            Tone::Neutral,
            format!("For no {} is one model clearly ahead of all the others.", grid.column),
        ),
        false if open == 0 => Finding::new(Tone::Neutral, clauses.join("; ") + "."),
        false => Finding::new(Tone::Neutral, clauses.join("; ") + ".").advice(format!(
            "For {open} of the {} values, these rows cannot tell the best from the next.",
            grid.groups.len()
        )),
    }
}

fn shortfall(grid: &Grid, entries: &[Entry], cells: &[Placed]) -> Option<Finding> {
    let off =
        cells.iter().filter(|own| own.2.is_off).filter_map(|own| Some((own, own.2.coverage?))).collect_vec();
    let ((group, rank, cell), rate) =
        off.iter().max_by(|a, b| a.1.gap().abs().total_cmp(&b.1.gap().abs()))?;
    let text = format!(
        "The {} intervals of “{}” hold {} of outcomes where {} is {}.",
        nominal(rate.nominal),
        entries[*rank].name,
        percent(rate.observed.value),
        grid.column,
        grid.groups[*group]
    );
    let advice =
        format!("Coverage is clearly off in {} of the {} cells, which are marked.", off.len(), cells.len());
    Some(Finding::new(Tone::Warning, text).advice(advice).rows(cell.rows))
}

fn charts(grid: &Grid, entries: &[Entry], cells: &[Placed]) -> [Chart; 2] {
    let chart = |id: &str, title: String, name: &str, value: fn(&Cell) -> Option<(f64, bool)>| {
        let points = cells.iter().filter_map(|&(group, rank, cell)| {
            let (value, is_off) = value(cell)?;
            let point = Point { value: Some(value), ..Point::new(group as f64, rank as f64) }.rows(cell.rows);
            Some(point.tone(if is_off { Tone::Warning } else { Tone::Neutral }))
        });
        let x = Axis::categories(&grid.column, grid.groups.clone());
        let y = Axis::categories("", entries.iter().map(|own| own.name.clone()).collect());
        let shape = if grid.groups.len() > 5 { Shape::Wide } else { Shape::Plain };
        Chart::new(id, title, x, y).shape(shape).mark(Mark::new(MarkKind::Cells, name, Ink::Accent, points))
    };
    let mut skill = chart("skill-grid", "Relative skill".into(), "Relative skill", |cell| {
        Some((cell.skill.as_ref().ok()?.value, false))
    });
    let title = format!(
        "Misses of the {} intervals",
        grid.level.map(|level| nominal(level.value())).unwrap_or_default()
    );
    let mut coverage = chart("coverage-grid", title, "Misses − allowed", |cell| {
        cell.coverage.map(|rate| (rate.nominal - rate.observed.value, cell.is_off))
    });
    coverage.marks[0].format = Format::Points;
    skill.marks[0].shades = skill.marks[0]
        .points
        .iter()
        .filter_map(|point| point.value)
        .minmax()
        .into_option()
        .filter(|(low, high)| low < high);
    [
        skill.caption("Lower is better. Each column is ranked on its own."),
        coverage.caption(
            "The share of outcomes missed, less the share allowed. Over 0, the intervals are too narrow.",
        ),
    ]
}

fn table(grid: &Grid, entries: &[Entry], cells: &[Placed]) -> Table {
    let row = |&(group, rank, cell): &Placed| {
        let names = [&grid.groups[group], &entries[rank].name].map(Value::text);
        let coverage =
            grid.level.map(|_| cell.coverage.map_or(Value::Blank, |rate| Value::of(rate.observed)));
        let figures = [badge(cell.standing), Value::of(cell.rows), Value::of(&cell.skill)];
        TableRow::new(names.into_iter().chain(figures).chain(coverage)).rows(cell.rows)
    };
    let headings = [
        Heading::text(&grid.column),
        Heading::text("Model"),
        Heading::text("Standing"),
        Heading::number("Forecasts", Format::Count),
        Heading::number("Relative skill", Format::Number).term("relative-skill"),
    ];
    let coverage = grid.level.map(|level| {
        Heading::number(format!("{} coverage", nominal(level.value())), Format::Percent).term("coverage")
    });
    Table::new(
        "forecast-cells",
        "Skill and coverage in each cell",
        headings.into_iter().chain(coverage),
        cells.iter().map(row),
    )
}
