//! The backtest of a rating scale: each grade in each period, tested for understated risk.

mod stability;
mod test;

use itertools::Itertools;
use std::sync::Arc;

pub use stability::{Stability, stability};
pub use test::{Light, Tested, Tester};

use super::calibration::{GradeSource, Grades, LEVEL, grade_column};
use super::{Context, Division, Facet, Figures, Scope, Section, WITH_OTHERS, compare};
use crate::predictions::find_column;
use crate::settings::calibration::GRADE;
use crate::settings::compare::PERIOD;
use crate::stats::Rows;
use crate::stats::calibration::Bin;
use crate::{Choice, Error};

/// The grades over all periods share half of the 5%, and every other test the rest.
pub const LEVEL_OF_GRADES: f64 = LEVEL / 2.0;

const FEWEST_IN_SEGMENT: u64 = 50;

/// Rows are the grades and then all of them together. Columns are the periods and then all of them together.
pub struct Backtest {
    /// By rising predicted risk. Empty unless the model is binary.
    pub grades: Vec<String>,
    /// Earliest first. Empty if there are not two.
    pub periods: Vec<String>,
    /// `None` where there are no rows.
    pub cells: Vec<Vec<Option<Cell>>>,
    /// Each value of each other group column, such as a portfolio: as a whole, in each grade and in each period.
    pub segments: Vec<Segment>,
    /// How many tests were made.
    pub tests: usize,
    /// The p-values under which a grade over all periods, and any other cell, is a finding.
    pub levels: [f64; 2],
    /// The worst light with nothing pooled, which may be in a cell that is too small to share.
    pub unpooled: Light,
}

#[derive(Clone)]
pub struct Cell {
    pub tested: Tested,
    pub light: Light,
    /// It is a pool, and has the light of one of its parts, which its own figures do not bear out.
    pub is_diluted: bool,
}

pub struct Segment {
    pub column: String,
    pub name: String,
    /// One grade and one period, each `None` for all of them.
    pub within: [Option<String>; 2],
    pub cell: Cell,
}

/// A cell with its grade and its period, each `None` for all of them.
pub type Named<'a> = (Option<&'a str>, Option<&'a str>, &'a Cell);

/// A name for each part, and each case's part.
struct Parts {
    names: Vec<String>,
    codes: Vec<u32>,
}

impl Parts {
    fn grades(cx: &Context) -> Self {
        let grades = cx.section::<Grades>();
        let code = grades.coder(cx);
        let names = grades.grades.iter().map(|grade| grade.name.clone()).collect();
        Self { names, codes: (0..cx.predictions.known).map(code).collect() }
    }

    /// Cases with no period come last. With fewer than two parts there are no names.
    fn periods(cx: &Context) -> Self {
        let periods = compare::periods(cx);
        let mut codes = vec![periods.len() as u32; cx.predictions.known];
        for (period, code) in periods.iter().zip(0..) {
            period.cx.predictions.rows().iter().for_each(|row| codes[row.at] = code);
        }
        let mut names: Vec<String> = periods.into_iter().map(|period| period.name).collect();
        if cx.predictions.rows().iter().any(|row| codes[row.at] as usize == names.len()) {
            names.push(crate::predictions::MISSING_GROUP.into());
        }
        Self { names: if names.len() > 1 { names } else { Vec::new() }, codes }
    }

    /// The cases of each part, and then all of them.
    fn divide(&self, rows: Rows) -> Vec<Vec<u32>> {
        let mut parts = rows.partition(self.names.len(), |case| self.codes[case]);
        parts.push(rows.filter(|_| true));
        parts
    }
}

impl Section for Backtest {
    fn compute(cx: &Context) -> Self {
        let (mut grades, mut periods, rows) = (Parts::grades(cx), Parts::periods(cx), cx.predictions.rows());
        if grades.names.is_empty() {
            return Self {
                grades: Vec::new(),
                periods: Vec::new(),
                cells: Vec::new(),
                segments: Vec::new(),
                tests: 0,
                levels: [0.0; 2],
                unpooled: Light::Clear,
            };
        }
        let exact = cx.is_pooled().then(|| Exact::new(cx));
        if let Some(exact) = exact.as_ref().filter(|_| !periods.names.is_empty()) {
            let codes = [&grades, &periods].map(|parts| |case: usize| parts.codes[case]);
            let divisions =
                [0, 1].map(|at| Division { names: &[&grades, &periods][at].names, code: &codes[at] });
            let is_off = |case: usize, are_all| exact.light(case, are_all).0.is_finding();
            let examples = rows.iter().map(|row| row.at).unique_by(|&case| grades.codes[case]);
            let kept: Vec<u32> =
                examples.filter(|&case| is_off(case, [false, true])).map(|case| grades.codes[case]).collect();
            let pools = cx.pools_keeping(&divisions, rows, &|case| is_off(case, [false; 2]), Some(&kept));
            for (parts, pools) in [&mut grades, &mut periods].into_iter().zip(pools) {
                parts
                    .codes
                    .iter_mut()
                    .for_each(|code| *code = *pools.places.get(*code as usize).unwrap_or(code));
                parts.names = pools.names;
            }
        }
        let tester = Tester::new(cx);
        let table: Vec<Vec<Vec<u32>>> =
            grades.divide(rows).iter().map(|cases| periods.divide(rows.pick(cases))).collect();
        let segments = segments(cx, &tester, [&grades, &periods]);
        let filled = table.iter().flatten().filter(|cases| !cases.is_empty()).count();
        let own = (grades.names.len(), filled + segments.len());
        let (grade_tests, tests) =
            exact.as_ref().map_or(own, |exact| (exact.all.grades.len(), exact.all.tests));
        let levels = [grade_tests, tests - grade_tests].map(|among| LEVEL_OF_GRADES / among as f64);
        let cell = |(row, column): (usize, usize)| {
            let cases = &table[row][column];
            let tested = tester.test(rows.pick(cases))?;
            let are_all = [row == grades.names.len(), column == periods.names.len()];
            let own = tested.light(levels[usize::from(are_all != [false, true])]);
            let light = exact.as_ref().map_or(own, |exact| exact.shown(cx, own, cases, are_all));
            Some(Cell { tested, light, is_diluted: light > own })
        };
        let row = |row: usize| (0..=periods.names.len()).map(|column| cell((row, column))).collect();
        let cells = (0..table.len()).map(row).collect();
        let segment = |Segment { column, name, within, cell: Cell { tested, .. } }| {
            // Pooling neither loses a finding about enough rows, nor makes one where there was none.
            let exact = exact.as_ref().map(|exact| {
                let same = exact.all.segments.iter().find(|own| {
                    own.column == column
                        && own.within == within
                        && own.name == name.trim_end_matches(WITH_OTHERS)
                });
                same.map_or(Light::Watch.min(tested.light(levels[1])), |own| own.cell.light)
            });
            let own = tested.light(levels[1]);
            Segment {
                cell: Cell { light: exact.unwrap_or(own), is_diluted: exact > Some(own), tested },
                column,
                name,
                within,
            }
        };
        Self {
            grades: grades.names,
            periods: periods.names,
            cells,
            segments: segments.into_iter().map(segment).collect(),
            tests,
            levels,
            unpooled: exact.as_ref().map_or(Light::Clear, |exact| exact.all.worst()),
        }
    }
}

/// Portfolios that err in opposite directions cancel in every cell of the grid. Their lights are yet to be set.
fn segments(cx: &Context, tester: &Tester, divisions: [&Parts; 2]) -> Vec<Segment> {
    let taken = [grade_column(cx), compare::period_column(cx).map(|own| own.column.clone())];
    let (rows, mut all) = (cx.predictions.rows(), Vec::new());
    let mut slices = vec![([None, None], rows.filter(|_| true))];
    for (side, parts) in divisions.into_iter().enumerate().filter(|(_, parts)| parts.names.len() > 1) {
        let within = |name: &String| [0, 1].map(|at| (at == side).then(|| name.clone()));
        slices.extend(parts.names.iter().map(within).zip(parts.divide(rows)));
    }
    for grouping in
        cx.groups().iter().filter(|own| !taken.iter().flatten().any(|column| *column == own.column))
    {
        for (within, cases) in &slices {
            let slice = rows.pick(cases);
            // With hardly any other rows, it would repeat a cell of the grid, and give those rows away.
            let is_apart = |tested: &Tested| {
                tested.sums.rows >= FEWEST_IN_SEGMENT
                    && (*within == [None, None] || slice.total() - tested.sums.rows >= FEWEST_IN_SEGMENT)
            };
            let test = |(name, cases): (&String, Vec<u32>)| {
                let cell = Cell {
                    tested: tester.test(rows.pick(&cases)).filter(is_apart)?,
                    light: Light::Clear,
                    is_diluted: false,
                };
                Some(Segment {
                    column: grouping.column.clone(),
                    name: name.clone(),
                    within: within.clone(),
                    cell,
                })
            };
            all.extend(
                grouping
                    .names
                    .iter()
                    .zip(slice.partition(grouping.names.len(), |case| grouping.code(case)))
                    .filter_map(test),
            );
        }
    }
    all
}

/// The backtest with nothing pooled.
struct Exact {
    all: Arc<Backtest>,
    parts: [Parts; 2],
}

impl Exact {
    fn new(cx: &Context) -> Self {
        let own = cx.unpooled();
        Self { all: own.section(), parts: [Parts::grades(&own), Parts::periods(&own)] }
    }

    /// Of the cell that holds a case, or of its margin, with the rows there.
    fn light(&self, case: usize, are_all: [bool; 2]) -> (Light, u64) {
        let [row, column] = [0, 1].map(|at| {
            let Parts { names, codes } = &self.parts[at];
            if are_all[at] { names.len() } else { names.len().min(codes[case] as usize) }
        });
        self.all.cells[row][column]
            .as_ref()
            .map_or((Light::Clear, 0), |own| (own.light, own.tested.sums.rows))
    }

    /// Pooling neither loses a finding about enough rows, nor makes one where there was none.
    fn shown(&self, cx: &Context, own: Light, cases: &[u32], are_all: [bool; 2]) -> Light {
        let kept = |&case: &u32| match self.light(case as usize, are_all) {
            (light, rows) if light.is_finding() && cx.is_too_few(rows) => own,
            (light, _) if light.is_finding() => light,
            _ => own.min(Light::Watch),
        };
        cases.iter().map(kept).max().unwrap_or(own)
    }
}

impl Backtest {
    /// Every cell that has rows.
    pub fn named(&self) -> impl Iterator<Item = Named<'_>> {
        self.cells.iter().enumerate().flat_map(move |(row, cells)| {
            cells.iter().enumerate().filter_map(move |(column, cell)| {
                let (grade, period) = (self.grades.get(row), self.periods.get(column));
                Some((grade.map(String::as_str), period.map(String::as_str), cell.as_ref()?))
            })
        })
    }

    pub fn has_finding(&self) -> bool {
        self.worst().is_finding()
    }

    fn worst(&self) -> Light {
        let cells = self.named().map(|(.., cell)| cell).chain(self.segments.iter().map(|own| &own.cell));
        cells.map(|cell| cell.light).fold(self.unpooled, Light::max)
    }

    /// All the rows together.
    pub fn total(&self) -> Option<&Bin> {
        Some(&self.cells.last()?.last()?.as_ref()?.tested.sums)
    }
}

/// Whether the file is of a rating scale, so that understated risk leads.
pub fn is_rating(cx: &Context) -> bool {
    cx.predictions.model.is_binary() && cx.predictions.known > 0 && super::calibration::has_scale(cx)
}

/// Refuses a table whose grades or periods are written once for each block of rows, as merged cells leave them.
pub(super) fn check(cx: &Context) -> Result<(), Error> {
    if !cx.predictions.roles.has_trials() {
        return Ok(());
    }
    let columns = [grade_column(cx), compare::period_column(cx).map(|periods| periods.column.clone())];
    for (name, key) in columns.into_iter().zip([&GRADE, &PERIOD]).filter_map(|(name, key)| Some((name?, key)))
    {
        let (table, column) = (&cx.predictions.table, find_column(&cx.predictions.table, &name)?);
        let empty = (0..table.rows()).filter(|&row| column.is_missing(row)).count();
        if 3 * empty >= table.rows() && !column.is_missing(0) {
            let message = format!(
                "“{name}” is empty in {empty} of the {} rows. If it is written once for each block, as in merged cells, \
                 fill it down so that every row has its own.",
                table.rows()
            );
            return Err(Error::new(message)
                .with_choices([Choice::new(format!("Go on without “{name}”"), [(key.name, "")])]));
        }
    }
    Ok(())
}

pub(super) fn figures(cx: &Context, out: &mut Figures) {
    if !is_rating(cx) {
        return;
    }
    let (backtest, stability) = (cx.section::<Backtest>(), stability(cx));
    for (grade, period, cell) in backtest.named() {
        let parts = [(Facet::Grade, grade), (Facet::Period, period)].into_iter();
        let scopes = parts.filter_map(|(facet, name)| Some(Scope::of(facet, name?)));
        let scope = scopes.fold(Scope::default(), |all, own| all.and(&own));
        out.add_for("backtest.p_value", &scope, cell.tested.p_value);
        out.add_for("backtest.understated", &scope, cell.light.is_finding());
    }
    for Segment { column, name, cell, .. } in
        backtest.segments.iter().filter(|own| own.within == [None, None])
    {
        let scope = Scope::group(column, name);
        out.add_for("backtest.p_value", &scope, cell.tested.p_value);
        out.add_for("backtest.understated", &scope, cell.light.is_finding());
    }
    out.add("backtest.herfindahl", stability.herfindahl);
    for period in &stability.periods {
        let scope = Scope::of(Facet::Period, &period.name);
        out.add_for("backtest.herfindahl", &scope, period.herfindahl);
        if let Some(mix) = &period.change {
            out.add_for("backtest.psi", &scope, mix.psi);
        }
    }
}

/// What the grades are called in a sentence: the column's name, or "grade".
pub fn grade_noun(cx: &Context) -> String {
    match &cx.section::<Grades>().source {
        GradeSource::Column(column) => column.clone(),
        GradeSource::Cuts | GradeSource::Tenths => "grade".into(),
    }
}
